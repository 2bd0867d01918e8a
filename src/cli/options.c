#include "cli/options.h"

#include "base/text.h"
#include "base/version.h"

#include <getopt.h>
#include <strings.h>

#define FLAG(name) FS_OPTION_FLAG, offsetof(struct fs_options, name), NULL
#define TEXT(name, value) FS_OPTION_TEXT, offsetof(struct fs_options, name), value
#define LIST(name, value) FS_OPTION_LIST, offsetof(struct fs_options, name), value

const struct fs_option fs_option_table[] = {
    {"target", 't', FS_OPTIONS_TARGETS, LIST(targets, "GPUS"),
     "one or more of: 8.6, T4, T4@535, ampere, p5.48xlarge, local"},
    {"fleet", 0, FS_OPTIONS_TARGETS, LIST(fleets, "FILE"),
     "nvidia-smi's CSV, kubectl's nodes, sinfo's GRES, or a target a line"},
    {"driver", 0, FS_OPTIONS_TARGETS, TEXT(driver, "VERSION"),
     "535, 535.104.05 or 12.2; otherwise the newest for each GPU"},
    {"toolkit", 0, FS_OPTIONS_PLATFORM, TEXT(toolkit, "VERSION"),
     "the CUDA toolkit on the other machine"},
    {"host", 0, FS_OPTIONS_PLATFORM, TEXT(host, "PROCESSOR"), "x86_64, x86 or aarch64"},
    {"toolkit", 0, FS_OPTIONS_PLAN, TEXT(toolkit, "VERSION"),
     "build with this CUDA toolkit, and say which GPUs it cannot serve"},
    {"host", 0, FS_OPTIONS_PLAN, TEXT(host, "HOST"), "x86_64, aarch64, x86 (32-bit) or macos"},
    {"minimal", 0, FS_OPTIONS_PLAN, FLAG(minimal), "the fewest images that give each GPU SASS"},
    {"strict", 0, FS_OPTIONS_GATE, FLAG(strict),
     "every kernel must run on every GPU, launched or not"},
    {"third-party", 0, FS_OPTIONS_OWNERSHIP, FLAG(third_party),
     "the inputs are other people's: a package may pass with named exceptions"},
    {"own", 0, FS_OPTIONS_OWNERSHIP, LIST(own_packages, "PACKAGE"),
     "this package is yours: each function of it must work"},
    {"fail-on", 0, FS_OPTIONS_GATE, LIST(fail_on, "LEVEL"),
     "warning, jit or both: fail on these as well as on errors"},
    {"strict", 0, FS_OPTIONS_DIFF, FLAG(strict), "judge inputs as check --strict does"},
    {"accept", 0, FS_OPTIONS_DIFF, LIST(accepted, "KINDS"),
     "do not fail on these: turned-jit, driver-raised, ptx-dropped..."},
    {"allow-empty", 0, FS_OPTIONS_EMPTY, FLAG(allow_empty), "accept inputs without device code"},
    {"no-deps", 0, FS_OPTIONS_DEPENDENCIES, FLAG(no_deps),
     "do not follow the libraries that the inputs need"},
    {"lib-path", 0, FS_OPTIONS_DEPENDENCIES, LIST(library_paths, "DIR"),
     "also look for needed libraries here"},
    {"arch", 0, FS_OPTIONS_ARCH, LIST(archs, "ARCHS"), "only these: 86, sm_90a, compute_80"},
    {"filter", 0, FS_OPTIONS_KERNELS, LIST(kernels, "PATTERN"),
     "only kernels whose name has this text or matches this glob"},
    {"sort", 0, FS_OPTIONS_KERNELS, TEXT(sort, "KEY"),
     "size (the default), name, registers, shared or local"},
    {"reach", 0, FS_OPTIONS_KERNELS, FLAG(reach),
     "say for each target whether host code comes to each kernel"},
    {"top", 0, FS_OPTIONS_KERNELS, TEXT(top, "N"), "show the first N kernels; 0 for all"},
    {"output", 'o', FS_OPTIONS_EXTRACT, LIST(directories, "DIR"), "the folder to write into"},
    {"kind", 0, FS_OPTIONS_EXTRACT, TEXT(kind, "KIND"), "only sass, ptx or tile"},
    {"kernel", 0, FS_OPTIONS_EXTRACT, LIST(kernels, "PATTERN"),
     "only images with a kernel whose name has this text or matches this glob"},
    {"force", 0, FS_OPTIONS_EXTRACT, FLAG(force), "replace files that exist"},
    {"exclude", 0, FS_OPTIONS_INPUT, LIST(excludes, "GLOB"),
     "leave out matching files in folders and packages"},
    {"platform", 0, FS_OPTIONS_INPUT, TEXT(platform, "OS/ARCH"),
     "the platform of an image, or of pip's wheels: linux/arm64"},
    {"jobs", 'j', FS_OPTIONS_INPUT, TEXT(jobs, "N"), "threads; otherwise one for each processor"},
    {"requirement", 'r', FS_OPTIONS_REQUIREMENTS, LIST(requirement_files, "FILE"),
     "download and check what this requirements file names"},
    {"index-url", 0, FS_OPTIONS_PIP, LIST(index_urls, "URL"), "for pip: use this index instead"},
    {"extra-index-url", 0, FS_OPTIONS_PIP, LIST(extra_index_urls, "URL"),
     "for pip: use this index as well"},
    {"find-links", 0, FS_OPTIONS_PIP, LIST(find_links, "DIR"),
     "for pip: also take wheels from this folder or page"},
    {"python-version", 0, FS_OPTIONS_PIP, TEXT(python_version, "VERSION"),
     "for pip: take wheels for this Python, such as 3.12"},
    {"pre", 0, FS_OPTIONS_PIP, FLAG(prereleases), "for pip: take pre-releases too"},
    {"cache-size", 0, FS_OPTIONS_PIP, TEXT(cache_size, "SIZE"),
     "for pip: keep this much of the wheels; otherwise 10GB"},
    {"config", 0, FS_OPTIONS_CONFIG, TEXT(config, "FILE"),
     "settings and ignore entries; otherwise ./.fatscan.yaml"},
    {"no-config", 0, FS_OPTIONS_CONFIG, FLAG(no_config), "do not read ./.fatscan.yaml"},
    {"format", 'f', FS_OPTIONS_COMMON, TEXT(format, "FORMAT"), "the report's format"},
    {"output", 'o', FS_OPTIONS_REPORT, TEXT(output, "FILE"), "write the report to this file"},
    {"report", 0, FS_OPTIONS_COMMON, LIST(reports, "FORMAT=FILE"), "write a further report"},
    {"color", 0, FS_OPTIONS_COMMON, TEXT(color, "WHEN"), "auto (the default), always or never"},
    {"verbose", 'v', FS_OPTIONS_COMMON, FLAG(verbose), "show everything, with whole names"},
    {"quiet", 'q', FS_OPTIONS_QUIET, FLAG(quiet), "print only what fails"},
    {"help", 'h', FS_OPTIONS_COMMON, FLAG(help), "show this help"},
    {"version", 'V', FS_OPTIONS_COMMON, FLAG(version),
     "show the version, and the newest CUDA release that it knows"},
};
const size_t fs_option_count = FS_COUNT(fs_option_table);
_Static_assert(FS_COUNT(fs_option_table) <= 64, "fs_options.typed has a bit for each");

/* getopt_long's results for options that have no letter. */
enum { FIRST_LONG_CODE = 256, OPERAND_CODE = 1 };

static int code_of(const struct fs_option *option) {
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - fs_option_table);
}

static const struct fs_option *option_for(int code, unsigned groups) {
    for (size_t i = 0; i < fs_option_count; i++)
        if ((fs_option_table[i].group & groups) && code_of(&fs_option_table[i]) == code)
            return &fs_option_table[i];
    return NULL;
}

void fs_option_store(struct fs_arena *arena, const struct fs_option *option, const char *value,
                     struct fs_options *options) {
    void *field = (char *)options + option->field;
    if (option->type == FS_OPTION_FLAG)
        *(bool *)field = true;
    else if (option->type == FS_OPTION_TEXT)
        *(const char **)field = value;
    else
        *FS_PUSH(arena, *(fs_strings *)field) = value;
}

bool fs_option_is_typed(const struct fs_options *options, const struct fs_option *option) {
    for (size_t i = 0; i < fs_option_count; i++)
        if (fs_option_table[i].field == option->field && (options->typed >> i & 1))
            return true;
    return false;
}

/* Whether a later value may replace an earlier one, because the verdict depends on neither. */
static bool may_be_replaced(const struct fs_option *option) {
    return (option->group & (FS_OPTIONS_COMMON | FS_OPTIONS_REPORT | FS_OPTIONS_KERNELS)) ||
           option->field == offsetof(struct fs_options, jobs) ||
           option->field == offsetof(struct fs_options, cache_size);
}

static bool drops_no_value(const struct fs_option *option, const char *value,
                           const struct fs_options *options, struct fs_error *error) {
    if (option->type != FS_OPTION_TEXT || may_be_replaced(option))
        return true;
    const char *earlier = *(const char *const *)((const char *)options + option->field);
    return !earlier || strcmp(earlier, value) == 0 ||
           FS_FAIL(error, FS_CAUSE_USAGE, "--%s takes one value, and has '%.80s' and '%.80s'%s",
                   option->name, earlier, value,
                   option->field == offsetof(struct fs_options, driver)
                       ? "; give each target its own, as in --target A100@535,A100@580"
                       : "");
}

/* --strict=false undoes the configuration file's `strict: true`. */
static bool take(struct fs_arena *arena, const struct fs_option *option, const char *value,
                 struct fs_options *options, struct fs_error *error) {
    static const char *const states[] = {"true", "false", NULL};
    unsigned off = 0;
    if ((!option->value && !fs_option_choice(option->name, value, states, &off, error)) ||
        !drops_no_value(option, value, options, error))
        return false;
    options->typed |= UINT64_C(1) << (option - fs_option_table);
    if (off)
        *(bool *)((char *)options + option->field) = false;
    else
        fs_option_store(arena, option, value, options);
    return true;
}

/* The name of the command's option that "--word" or "--word=value" may be a slip for, or NULL. */
static const char *nearest_option(const char *word, unsigned groups) {
    enum { MOST_SLIPS = 2 };
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    word += strspn(word, "-");
    const char *typed = fs_copy_n(&scratch, word, strcspn(word, "="));
    const char *nearest = NULL;
    size_t least = MOST_SLIPS + 1;
    for (size_t i = 0; i < fs_option_count; i++) {
        size_t distance = fs_edit_distance(typed, fs_option_table[i].name);
        if ((fs_option_table[i].group & groups) && distance < least) {
            least = distance;
            nearest = fs_option_table[i].name;
        }
    }
    return nearest;
}

static bool refuse(const char *word, unsigned groups, struct fs_error *error) {
    const struct fs_option *option = option_for(optopt, groups);
    if (option)
        return FS_FAIL(error, FS_CAUSE_USAGE, "--%s needs a value", option->name);
    if (optopt)
        return FS_FAIL(error, FS_CAUSE_USAGE, "this command has no option '-%c'", optopt);
    const char *nearest = nearest_option(word, groups);
    return FS_FAIL(error, FS_CAUSE_USAGE, "this command has no option '%s'%s%s", word,
                   nearest ? "; nearest: --" : "", nearest ?: "");
}

fs_strings fs_options_paths_read(struct fs_arena *arena, const struct fs_options *options) {
    fs_strings paths = {0};
    FS_EACH(path, options->operands)
        *FS_PUSH(arena, paths) = *path;
    FS_EACH(path, options->fleets)
        *FS_PUSH(arena, paths) = *path;
    FS_EACH(path, options->requirement_files)
        *FS_PUSH(arena, paths) = *path;
    if (options->config)
        *FS_PUSH(arena, paths) = options->config;
    return paths;
}

/* Two readers would each get a part, and which part would be a matter of timing. */
static bool reads_standard_input_once(struct fs_arena *arena, const struct fs_options *options,
                                      struct fs_error *error) {
    fs_strings paths = fs_options_paths_read(arena, options);
    size_t readers = 0;
    FS_EACH(path, paths)
        readers += strcmp(*path, "-") == 0;
    return readers < 2 || FS_FAIL(error, FS_CAUSE_USAGE, "standard input can be read only once");
}

bool fs_options_parse(struct fs_arena *arena, unsigned groups, int count, char **arguments,
                      struct fs_options *options, struct fs_error *error) {
    FS_ARRAY(struct option) long_options = {0};
    /* "-" keeps operands in place even under POSIXLY_CORRECT; ":" silences getopt. */
    FS_AUTO_BUFFER struct fs_buffer letters = {0};
    fs_buffer_add(&letters, "-:");
    for (size_t i = 0; i < fs_option_count; i++) {
        const struct fs_option *option = &fs_option_table[i];
        if (!(option->group & groups))
            continue;
        *FS_PUSH(arena, long_options) =
            (struct option){option->name, option->value ? required_argument : optional_argument,
                            NULL, code_of(option)};
        if (option->letter)
            fs_buffer_printf(&letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    *FS_PUSH(arena, long_options) = (struct option){0};

    const char *short_options = fs_buffer_text(&letters);
    optind = 0;
    for (int code;
         (code = getopt_long(count, arguments, short_options, long_options.items, NULL)) != -1;) {
        const struct fs_option *option = option_for(code, groups);
        if (code == OPERAND_CODE)
            *FS_PUSH(arena, options->operands) = optarg;
        else if (!option)
            return refuse(arguments[optind - 1], groups, error);
        else if (!take(arena, option, optarg, options, error))
            return false;
    }
    while (optind < count)
        *FS_PUSH(arena, options->operands) = arguments[optind++];
    return !(groups & (FS_OPTIONS_INPUT | FS_OPTIONS_TARGETS)) ||
           reads_standard_input_once(arena, options, error);
}

bool fs_option_choice(const char *option, const char *text, const char *const *choices,
                      unsigned *index, struct fs_error *error) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    fs_strings all = {0};
    for (*index = 0; choices[*index]; (*index)++) {
        if (!text || strcasecmp(text, choices[*index]) == 0)
            return true;
        *FS_PUSH(&arena, all) = choices[*index];
    }
    return FS_FAIL(error, FS_CAUSE_USAGE, "--%s '%s': the choices are %s", option, text,
                   fs_enumerate(&arena, all, SIZE_MAX));
}

bool fs_option_number(const char *option, const char *text, unsigned *number,
                      struct fs_error *error) {
    if (!text)
        return true;
    struct fs_span rest = fs_span_of(text);
    int value = 0;
    if (!fs_take_number(&rest, &value) || rest.size)
        return FS_FAIL(error, FS_CAUSE_USAGE, "--%s '%s': not a whole number below a million",
                       option, text);
    *number = (unsigned)value;
    return true;
}

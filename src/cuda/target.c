#include "cuda/target.h"

#include "base/text.h"
#include "cuda/names.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_WORDS_IN_NAME = 10, CHOICES_SHOWN = 5 };

/* Quotes and brackets count as spaces, so that a list printed by Python can be pasted. */
static const char spaces[] = " \t\r\"'[]";

struct parser {
    struct fs_arena *arena;
    fs_local_finder *find_local;
    fs_targets *targets;
    struct fs_error *error;
};

enum outcome { NOT_A_NAME, ADDED, REFUSED };

static const char *description_of(struct fs_arena *arena, const struct fs_target *target) {
    struct fs_arch arch;
    if (fs_capability_named(target->name, &arch)) {
        const struct fs_architecture *row = fs_architecture_find(target->sm);
        return row ? fs_copy_n(arena, row->family, strcspn(row->family, " ")) : NULL;
    }
    const char *own = target->gpu ? fs_model_short_name(target->gpu->name) : "";
    const char *given = fs_model_short_name(fs_name_without_count(arena, target->name));
    const char *same = strcasestr(own, given);
    return same ? fs_copy_n(arena, same, strlen(given)) : given;
}

bool fs_target_complete(struct fs_arena *arena, struct fs_target *target, const char *driver,
                        struct fs_error *error) {
    const char *description = description_of(arena, target);
    target->label = fs_format(arena, "%s%s%s", FS_CAPABILITY_TEXT(target->sm),
                              description ? " " : "", description ?: "");
    target->beyond_tables = !fs_architecture_find(target->sm);
    if (target->gpu)
        target->machine = target->gpu->machine;
    if (driver)
        return fs_driver_parse(arena, driver, target->sm, &target->driver, error);
    target->driver = fs_driver_assumed(arena, target->sm);
    return true;
}

static enum outcome add(const struct parser *parser, struct fs_target target, const char *driver) {
    if (!fs_target_complete(parser->arena, &target, driver, parser->error))
        return REFUSED;
    *FS_PUSH(parser->arena, *parser->targets) = target;
    return ADDED;
}

static enum outcome add_architecture(const struct parser *parser, int sm, const char *driver) {
    const char *name = fs_copy(parser->arena, FS_CAPABILITY_TEXT(sm));
    return add(parser, (struct fs_target){.name = name, .sm = sm}, driver);
}

static enum outcome add_family(const struct parser *parser, const char *name, const char *driver) {
    enum outcome outcome = NOT_A_NAME;
    FS_EACH(row, fs_architectures)
        if (outcome != REFUSED && !row->isolated && fs_family_is_named(row, name))
            outcome = add_architecture(parser, row->sm, driver);
    return outcome;
}

bool fs_targets_add_model(struct fs_arena *arena, const char *name, fs_models models,
                          const char *driver, fs_targets *targets, struct fs_error *error) {
    const struct parser parser = {arena, NULL, targets, error};
    int sm = fs_models_capability(models);
    if (sm)
        return add(&parser, (struct fs_target){.name = name, .sm = sm, .gpu = models.items[0]},
                   driver) == ADDED;
    fs_strings choices = {0};
    for (size_t i = 0; i < models.count; i++)
        if (i == 0 || models.items[i]->sms[0] != models.items[i - 1]->sms[0])
            *FS_PUSH(arena, choices) = fs_model_text(arena, models.items[i]);
    return FS_FAIL(error, FS_CAUSE_USAGE,
                   "'%s' is ambiguous: %s. Give the whole name or the capability", name,
                   fs_enumerate(arena, choices, CHOICES_SHOWN));
}

static enum outcome add_model(const struct parser *parser, const char *name, const char *driver) {
    fs_models models = fs_models_named(parser->arena, name);
    if (!models.count)
        return NOT_A_NAME;
    return fs_targets_add_model(parser->arena, name, models, driver, parser->targets, parser->error)
               ? ADDED
               : REFUSED;
}

static enum outcome add_instance(const struct parser *parser, const char *name,
                                 const char *driver) {
    const struct fs_cloud *cloud = fs_cloud_named(parser->arena, name);
    if (!cloud)
        return NOT_A_NAME;
    if (!cloud->sm) {
        fs_error_set(parser->error, FS_CAUSE_USAGE, "'%s' has no NVIDIA GPU: it has %s", name,
                     cloud->gpu);
        return REFUSED;
    }
    fs_models models = fs_models_named(parser->arena, cloud->gpu);
    const struct fs_gpu *gpu = models.count ? models.items[0] : NULL;
    return add(parser, (struct fs_target){.name = name, .sm = cloud->sm, .gpu = gpu}, driver);
}

/* PyTorch's and CMake's endings say what to build, which does not change the GPU. */
static void cut_build_ending(char *name) {
    static const char *const endings[] = {"+ptx", "-real", "-virtual"};
    for (size_t i = 0; i < FS_COUNT(endings); i++) {
        char *ending = strcasestr(name, endings[i]);
        if (ending && ending != name && !ending[strlen(endings[i])])
            *ending = 0;
    }
}

/* `text` is one GPU, perhaps with "@DRIVER". */
static enum outcome add_named(const struct parser *parser, const char *text, const char *driver) {
    char *name = fs_copy_n(parser->arena, text, strcspn(text, "@"));
    const char *own_driver = strchr(text, '@') ? strchr(text, '@') + 1 : NULL;
    cut_build_ending(name);
    if (parser->find_local && strcasecmp(name, "local") == 0)
        return parser->find_local(parser->arena, own_driver ?: driver, parser->targets,
                                  parser->error)
                   ? ADDED
                   : REFUSED;
    driver = own_driver ?: driver;
    struct fs_arch arch;
    if (fs_capability_named(name, &arch))
        return add(parser, (struct fs_target){.name = name, .sm = arch.sm, .suffix = arch.suffix},
                   driver);
    return add_family(parser, name, driver) ?: add_model(parser, name, driver)
                                                   ?: add_instance(parser, name, driver);
}

/* "T4 @ 535" and "Orin@CUDA 12.6" are one word each. */
static bool continues(const char *word, const char *next) {
    const char *at = strchr(word, '@');
    return at ? !at[1] || strcasecmp(at + 1, "cuda") == 0 : *next == '@';
}

static fs_strings words_of(struct fs_arena *arena, char *item) {
    fs_strings words = {0};
    char *state = NULL;
    for (char *word; (word = strtok_r(item, spaces, &state)); item = NULL) {
        if (words.count && continues(*FS_NEWEST(words), word))
            *FS_NEWEST(words) = fs_format(arena, "%s%s", *FS_NEWEST(words), word);
        else
            *FS_PUSH(arena, words) = word;
    }
    return words;
}

static bool is_capability(struct fs_arena *arena, const char *word) {
    struct fs_arch arch;
    char *name = fs_copy_n(arena, word, strcspn(word, "@"));
    cut_build_ending(name);
    return fs_capability_named(name, &arch);
}

/*
 * A capability stands alone, or "50 60" would be an RTX 5060; but after letters it may be a model's
 * number, as in "GT 120". A driver ends a name.
 */
static size_t longest_name(struct fs_arena *arena, const char **words, size_t count) {
    size_t length = 1;
    while (length < FS_MIN(count, MOST_WORDS_IN_NAME) && !strchr(words[length - 1], '@') &&
           !is_capability(arena, words[0]) &&
           !(strpbrk(words[length - 1], "0123456789") && is_capability(arena, words[length])))
        length++;
    return length;
}

static bool refuse_number(const struct parser *parser, const char *name) {
    fs_strings known = {0};
    const char *digits = name + strcspn(name, "0123456789");
    FS_EACH(row, fs_architectures)
        if (FS_CAPABILITY_TEXT(row->sm)[0] == *digits)
            *FS_PUSH(parser->arena, known) = fs_copy(parser->arena, FS_CAPABILITY_TEXT(row->sm));
    return FS_FAIL(parser->error, FS_CAUSE_USAGE,
                   "no GPU has the capability '%.80s'%s%s. 'fatscan gpus' lists them all", name,
                   known.count ? "; nearest: " : "", fs_join(parser->arena, known, ", "));
}

static bool refuse_unknown(const struct parser *parser, const char *text) {
    const char *name = fs_copy_n(parser->arena, text, strcspn(text, "@"));
    bool is_model_number = strlen(name) == 4 && strspn(name, "0123456789") == 4;
    if ((isdigit((unsigned char)*name) && !is_model_number) || strncasecmp(name, "sm_", 3) == 0 ||
        strncasecmp(name, "compute_", strlen("compute_")) == 0)
        return refuse_number(parser, name);
    fs_strings near = fs_names_near(parser->arena, name);
    return FS_FAIL(parser->error, FS_CAUSE_USAGE,
                   "unknown GPU '%.80s'%s%s. Its compute capability will do as well, such as 8.6",
                   name, near.count ? "; nearest: " : "", fs_join(parser->arena, near, ", "));
}

/* Spaces both separate GPUs and stand inside names, so the longest name wins. */
static bool add_words(const struct parser *parser, fs_strings words, const char *driver) {
    for (size_t first = 0; first < words.count;) {
        size_t most = longest_name(parser->arena, words.items + first, words.count - first);
        fs_strings name = {words.items + first, most, 0};
        const char *whole = fs_join(parser->arena, name, " ");
        enum outcome outcome = add_named(parser, whole, driver);
        while (outcome == NOT_A_NAME && --name.count)
            outcome = add_named(parser, fs_join(parser->arena, name, " "), driver);
        if (outcome != ADDED)
            return outcome == NOT_A_NAME && refuse_unknown(parser, whole);
        first += name.count;
    }
    return true;
}

/* YAML writes 9.0 as 9. Among other words a digit may be a count, as in "4 x L4". */
static bool is_lone_digit(fs_strings words) {
    if (words.count != 1)
        return false;
    const char *word = words.items[0];
    return isdigit((unsigned char)*word) && (!word[1] || word[1] == '@');
}

/*
 * After a comma, a digit may be a decimal, as in "8,6" and "T4@12,8", or a count, as in "H100,8".
 * It is neither after a capability that has its point.
 */
static bool may_follow_comma(const struct parser *parser, const char *before, char digit) {
    if (strchr(before, '.') && !strchr(before, '@') && is_capability(parser->arena, before))
        return true;
    bool is_decimal = isdigit((unsigned char)*before) || strchr(before, '@');
    const char *meant = is_decimal ? fs_format(parser->arena, "%s.%c", before, digit) : before;
    return FS_FAIL(parser->error, FS_CAUSE_USAGE,
                   "'%s,%c' is ambiguous: write %s for one kind of GPU, or %c.0 for a second kind",
                   before, digit, meant, digit);
}

bool fs_targets_parse_here(struct fs_arena *arena, const char *text, const char *driver,
                           fs_local_finder *find_local, fs_targets *targets,
                           struct fs_error *error) {
    const struct parser parser = {arena, find_local, targets, error};
    size_t before = targets->count;
    char *copy = fs_copy(arena, text);
    const char *last_word = NULL;
    for (char *rest = copy, *item; (item = strsep(&rest, ",;\n"));) {
        fs_strings words = words_of(arena, item);
        const char *before_comma = last_word && text[item - copy - 1] == ',' ? last_word : NULL;
        last_word = words.count ? *FS_NEWEST(words) : NULL;
        if (is_lone_digit(words)) {
            const char *word = words.items[0];
            if (before_comma && !may_follow_comma(&parser, before_comma, *word))
                return false;
            words.items[0] = fs_format(arena, "%c.0%s", *word, word + 1);
        }
        if (!add_words(&parser, words, driver))
            return false;
    }
    return targets->count > before || FS_FAIL(error, FS_CAUSE_USAGE, "the list of GPUs is empty");
}

bool fs_targets_parse(struct fs_arena *arena, const char *text, const char *driver,
                      fs_targets *targets, struct fs_error *error) {
    return fs_targets_parse_here(arena, text, driver, NULL, targets, error);
}

bool fs_targets_add_all(struct fs_arena *arena, const char *driver, fs_targets *targets,
                        struct fs_error *error) {
    const struct parser parser = {arena, NULL, targets, error};
    FS_EACH(row, fs_architectures)
        if (add_architecture(&parser, row->sm, driver) == REFUSED)
            return false;
    return true;
}

bool fs_toolkit_parse(const char *text, const struct fs_toolkit **toolkit, struct fs_error *error) {
    const char *digits = fs_skip_any_case(text, "cuda");
    struct fs_span rest = fs_span_of(digits + strspn(digits, " -vV"));
    fs_version version = 0;
    int number = 0;
    *toolkit = NULL;
    if (fs_take_version(&rest, &version)) {
        bool whole = !fs_take_literal(&rest, ".") || fs_take_number(&rest, &number);
        *toolkit = whole ? fs_toolkit_find(version) : NULL;
    } else if (fs_take_number(&rest, &number)) {
        FS_EACH(row, fs_toolkits)
            if (FS_MAJOR(row->version) == number)
                *toolkit = row;
    }
    return (*toolkit && !rest.size) ||
           FS_FAIL(error, FS_CAUSE_USAGE,
                   "'%.80s' is not a CUDA release that fatscan knows; they run from %s to %s", text,
                   FS_VERSION_TEXT(fs_toolkits.items->version),
                   FS_VERSION_TEXT(FS_NEWEST(fs_toolkits)->version));
}

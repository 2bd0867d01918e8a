#include "judge/excuses/exemptions.h"

#include "base/demangle.h"
#include "base/glob.h"
#include "base/path.h"
#include "model/python_names.h"

#define WILDCARDS "*?[\\"

const struct fs_exemption *fs_assumption_for(const struct fs_excuse_query *query) {
    if (query->profile->is_strict)
        return NULL;
    FS_EACH(assumption, fs_assumptions)
        if (assumption->scope == query->scope && assumption->holds(query))
            return assumption;
    return NULL;
}

static bool matches(const char *glob, const char *text) {
    return strcmp(glob, text) == 0 || fs_glob_matches(glob, text, 0);
}

/*
 * The length of the path before the input's own name. Those folders differ between machines, so
 * globs skip them, unless the input is a relative path within the working folder.
 */
static size_t length_above_input(const struct fs_inventory *inventory, const struct fs_file *file) {
    const char *path = file->place->path;
    if (file->is_dependency)
        return (size_t)(fs_path_end(path, 1) - path);
    const char *input = inventory->arguments.items[file->place->argument];
    if (*input != '/' && !strstr(input, "../"))
        return 0;
    size_t length = FS_MIN(strlen(input), strlen(path));
    while (length && input[length - 1] == '/')
        length--;
    while (length && input[length - 1] != '/')
        length--;
    return length;
}

/*
 * A match must reach the end, or an entry for the program `app` would cover all of /app. It may
 * begin above the input only if the glob spells those folders out.
 */
static bool covers_file(const struct fs_judge *judge, const struct fs_exemption *entry,
                        const struct fs_file *file) {
    if (!entry->paths.count || !file)
        return !entry->paths.count;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const char *below = file->place->path;
    if (file->is_dependency || file->place->argument < judge->inventory->arguments.count)
        below += length_above_input(judge->inventory, file);
    for (const char *rest = file->place->path; *rest;) {
        FS_EACH(glob, entry->paths)
            if ((rest >= below || rest + strcspn(*glob, WILDCARDS) > below ||
                 (file->is_dependency && **glob == '/')) &&
                matches(*glob, fs_printable(&scratch, rest)))
                return true;
        rest += strcspn(rest, "/!");
        rest += *rest != '\0';
    }
    return false;
}

static bool covers_package(const struct fs_exemption *entry, const struct fs_file *file) {
    const struct fs_package *package = file ? file->place->package : NULL;
    if (!entry->packages.count || !package)
        return !entry->packages.count;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const char *name = fs_normalised_name(&scratch, fs_printable(&scratch, package->name));
    FS_EACH(glob, entry->packages)
        if (matches(fs_normalised_name(&scratch, *glob), name))
            return true;
    return false;
}

static bool covers_driver(const struct fs_driver *named, const struct fs_driver *driver) {
    bool is_whole_branch = !strchr(named->name, '.');
    return !named->given || strcmp(named->name, driver->name) == 0 ||
           (is_whole_branch && named->branch == driver->branch);
}

static bool covers_target(const struct fs_exemption *entry, const struct fs_target *target) {
    FS_EACH(named, entry->targets)
        if (named->sm == target->sm && covers_driver(&named->driver, &target->driver))
            return true;
    return !entry->targets.count;
}

/* What could not be read may hide anything, so only an entry that names the rule accepts it. */
static bool covers_rule(const struct fs_exemption *entry, const struct fs_statement *says) {
    FS_EACH(rule, entry->rules)
        if (*rule == says->rule)
            return true;
    return !entry->rules.count && !says->undecided && !fs_rule_rows[says->rule].is_doubt;
}

/*
 * The longest word of the glob that every matching mangled symbol must contain, or nothing. Looking
 * for it is a hundred times faster than demangling. Words that the demangler itself writes, such as
 * `unsigned`, are not in the symbol and cannot serve.
 */
static struct fs_span required_word_of(const char *glob) {
    static const char name_signs[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    static const char own_words[] =
        "void bool char8_t char16_t char32_t wchar_t short unsigned long __int128 __float128 half "
        "double decimal128 decimal64 decimal32 _Float16 _Float32 _Float64 const volatile restrict "
        "anonymous namespace operator lambda unnamed type decltype nullptr auto true false std "
        "allocator basic_string char_traits basic_istream basic_ostream basic_iostream __vector "
        "sizeof clone abi new delete noexcept _Complex default arg parm";
    struct fs_span longest = {0};
    for (const char *at = glob; *at && *at != '[';) {
        struct fs_span word = {(const uint8_t *)at, strspn(at, name_signs)};
        bool is_number = strspn(at, "0123456789ul") >= word.size;
        if (word.size > longest.size && !is_number && !fs_span_has(FS_LITERAL(own_words), word) &&
            !(at > glob && at[-1] == '\\'))
            longest = word;
        at += FS_MAX(word.size, 1);
    }
    return longest;
}

/* The names that a kernel or a function may be matched by, each worked out once. */
struct symbol_names {
    struct fs_arena arena;
    struct fs_map by_symbol;
};

struct pattern {
    const char *glob;
    struct fs_span required_word;
};
typedef FS_ARRAY(struct pattern) patterns;

/* An entry's globs for kernels and functions, made ready once. */
struct entry_patterns {
    patterns kernels, functions;
};

static patterns patterns_of(struct fs_arena *arena, fs_strings globs) {
    patterns all = {0};
    FS_EACH(glob, globs)
        *FS_PUSH(arena, all) = (struct pattern){*glob, required_word_of(*glob)};
    return all;
}

static bool names_symbol(struct symbol_names *cache, patterns all, const char *symbol) {
    FS_EACH(pattern, all) {
        if (pattern->required_word.size && !fs_span_has(fs_span_of(symbol), pattern->required_word))
            continue;
        void **slot = fs_map_slot(&cache->by_symbol, FS_KEY(symbol));
        if (!*slot) {
            const char **names = *slot = FS_NEW(&cache->arena, const char *, 2);
            names[0] = fs_printable(&cache->arena, fs_demangle(&cache->arena, symbol));
            names[1] = fs_template_name(&cache->arena, names[0]);
        }
        const char **names = *slot;
        if (matches(pattern->glob, symbol) || matches(pattern->glob, names[0]) ||
            matches(pattern->glob, names[1]))
            return true;
    }
    return false;
}

static struct fs_subject reached_only_from(struct fs_arena *arena, struct fs_subject subject,
                                           fs_strings functions) {
    if (functions.count == subject.route->entries.count)
        return subject;
    struct fs_route *route = FS_NEW(arena, struct fs_route, 1);
    *route = *subject.route;
    route->entries = functions;
    /* The path is that of the first function. */
    if (functions.items[0] != subject.route->entries.items[0])
        route->path.count = 0;
    subject.route = route;
    return subject;
}

/* A kernel stays a finding until the entry names every function that reaches it. */
static bool split_by_function(struct fs_arena *arena, struct symbol_names *cache,
                              patterns functions, struct fs_subject *subject, fs_subjects *named) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    size_t count = subject->route ? subject->route->entries.count : 0;
    bool *is_named = NULL;
    for (size_t i = 0; i < count; i++)
        if (names_symbol(cache, functions, subject->route->entries.items[i])) {
            is_named = is_named ?: FS_NEW(&scratch, bool, count);
            is_named[i] = true;
        }
    if (!is_named)
        return true;
    fs_strings taken = {0};
    fs_strings left = {0};
    for (size_t i = 0; i < count; i++) {
        fs_strings *list = is_named[i] ? &taken : &left;
        *FS_PUSH(arena, *list) = subject->route->entries.items[i];
    }
    *FS_PUSH(arena, *named) = reached_only_from(arena, *subject, taken);
    if (left.count)
        *subject = reached_only_from(arena, *subject, left);
    return left.count > 0;
}

/* Removes the kernels and functions that the entry names from the observation, and returns them. */
static fs_subjects take_named(struct fs_arena *arena, struct symbol_names *cache,
                              const struct entry_patterns *entry,
                              struct fs_observation *observation) {
    fs_subjects named = {0};
    size_t kept = 0;
    FS_EACH(subject, observation->subjects) {
        bool stays =
            entry->kernels.count &&
            !(subject->kernel && names_symbol(cache, entry->kernels, subject->kernel->symbol));
        if (!stays && entry->functions.count)
            stays = split_by_function(arena, cache, entry->functions, subject, &named);
        else if (!stays)
            *FS_PUSH(arena, named) = *subject;
        if (stays)
            observation->subjects.items[kept++] = *subject;
    }
    observation->subjects.count = kept;
    return named;
}

static void apply_to_observation(struct fs_judge *judge, struct symbol_names *cache,
                                 const struct entry_patterns *all_patterns, size_t index) {
    const struct fs_request *request = judge->request;
    FS_EACH(entry, request->ignores) {
        struct fs_observation *observation = &judge->observations.items[index];
        if (!covers_rule(entry, observation->says) ||
            !covers_target(entry, &request->targets.items[observation->target]) ||
            !covers_package(entry, observation->file) ||
            !covers_file(judge, entry, observation->file))
            continue;
        struct fs_observation covered = *observation;
        covered.ignored_by = entry;
        bool names_subjects = entry->kernels.count || entry->functions.count;
        if (names_subjects) {
            covered.subjects = take_named(
                judge->arena, cache, &all_patterns[entry - request->ignores.items], observation);
            if (!covered.subjects.count)
                continue;
        }
        judge->used_ignores[entry - request->ignores.items] = true;
        if (!names_subjects || !observation->subjects.count) {
            *observation = covered;
            return;
        }
        *FS_PUSH(judge->arena, judge->observations) = covered;
    }
}

void fs_apply_ignores(struct fs_judge *judge) {
    struct symbol_names cache = {0};
    fs_ignores ignores = judge->request->ignores;
    struct entry_patterns *all_patterns =
        FS_NEW(&cache.arena, struct entry_patterns, ignores.count);
    FS_EACH(entry, ignores)
        all_patterns[entry - ignores.items] = (struct entry_patterns){
            patterns_of(&cache.arena, entry->kernels), patterns_of(&cache.arena, entry->functions)};
    for (size_t i = judge->observations_ignored_to, end = judge->observations.count; i < end; i++)
        apply_to_observation(judge, &cache, all_patterns, i);
    judge->observations_ignored_to = judge->observations.count;
    fs_map_deinit(&cache.by_symbol);
    fs_arena_deinit(&cache.arena);
}

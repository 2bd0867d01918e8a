#include "judge/ignore.h"

#include "base/demangle.h"
#include "cuda/libraries.h"

#include <fnmatch.h>

static bool any_matches(fs_strings globs, const char *text) {
    FS_EACH(glob, globs)
        if (strcmp(*glob, text) == 0 || fnmatch(*glob, text, 0) == 0)
            return true;
    return false;
}

/* A match must reach the end, or an entry for the program `app` would cover all of /app. */
static bool covers_file(const struct fs_ignore *entry, const struct fs_file *file) {
    if (!entry->paths.count || !file)
        return !entry->paths.count;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    for (const char *rest = file->place->path; *rest;) {
        if (any_matches(entry->paths, fs_printable(&scratch, rest)))
            return true;
        rest += strcspn(rest, "/!");
        rest += *rest != '\0';
    }
    return false;
}

static bool covers_driver(const struct fs_driver *named, const struct fs_driver *driver) {
    bool is_whole_branch = !strchr(named->name, '.');
    return !named->given || strcmp(named->name, driver->name) == 0 ||
           (is_whole_branch && named->branch == driver->branch);
}

static bool covers_target(const struct fs_ignore *entry, const struct fs_target *target) {
    FS_EACH(named, entry->targets)
        if (named->sm == target->sm && covers_driver(&named->driver, &target->driver))
            return true;
    return !entry->targets.count;
}

/* What could not be read may hide anything, so only an entry that names the rule accepts it. */
static bool covers_rule(const struct fs_ignore *entry, const struct fs_fact *fact) {
    FS_EACH(rule, entry->rules)
        if (*rule == fact->rule)
            return true;
    return !entry->rules.count && !fact->undecided && fact->rule != FS_RULE_DAMAGED;
}

static bool covers_kernel(const struct fs_ignore *entry, const struct fs_kernel *kernel) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const char *name = fs_demangle(&scratch, kernel->symbol);
    return any_matches(entry->kernels, kernel->symbol) ||
           any_matches(entry->kernels, fs_printable(&scratch, name)) ||
           any_matches(entry->kernels, fs_printable(&scratch, fs_template_name(&scratch, name)));
}

/* A unit stays whole unless the entry names one of its kernels. */
static void split_subject(struct fs_arena *arena, const struct fs_ignore *entry,
                          struct fs_subject subject, fs_subjects *covered, fs_subjects *rest) {
    const struct fs_kernel *kernels = subject.kernel ?: subject.unit->kernels.items;
    size_t count = subject.kernel ? 1 : subject.unit->kernels.count;
    size_t covered_before = covered->count;
    size_t rest_before = rest->count;
    for (size_t i = 0; i < count; i++) {
        struct fs_subject one = {subject.unit, &kernels[i]};
        if (covers_kernel(entry, one.kernel))
            *FS_PUSH(arena, *covered) = one;
        else if (!fs_kernel_is_placeholder(one.kernel->symbol))
            *FS_PUSH(arena, *rest) = one;
    }
    if (covered->count == covered_before) {
        rest->count = rest_before;
        *FS_PUSH(arena, *rest) = subject;
    }
}

bool fs_ignore_fact(struct fs_judge *judge, struct fs_fact *fact) {
    const struct fs_request *request = judge->request;
    FS_EACH(entry, request->ignores) {
        if (!covers_rule(entry, fact) ||
            !covers_target(entry, &request->targets.items[fact->target]) ||
            !covers_file(entry, fact->file))
            continue;
        struct fs_fact ignored = *fact;
        fs_subjects rest = {0};
        if (entry->kernels.count) {
            ignored.subjects = (fs_subjects){0};
            FS_EACH(subject, fact->subjects)
                split_subject(judge->arena, entry, *subject, &ignored.subjects, &rest);
            if (!ignored.subjects.count)
                continue;
        }
        ignored.ignored_by = entry;
        *FS_PUSH(judge->arena, judge->facts) = ignored;
        judge->used_ignores[entry - request->ignores.items] = true;
        fact->subjects = rest;
        if (!rest.count)
            return false;
    }
    return true;
}

void fs_settle_ignored(const struct fs_judge *judge) {
    FS_EACH(fact, judge->facts) {
        if (!fact->ignored_by || !fact->file || !fact->verdict)
            continue;
        struct fs_result *result =
            &judge->report->files.items[fact->file->index].results[fact->target];
        if (result->verdict == FS_VERDICT_NO_CODE || result->ignored) {
            /* Nothing of the file runs, so no better verdict would be true. */
            result->verdict = FS_MAX(result->verdict, fact->verdict);
            result->ignored = true;
        } else if (fs_verdict_runs(result->verdict) &&
                   !fs_oldest_driver(&judge->report->targets.items[fact->target],
                                     result->oldest_driver)) {
            result->oldest_driver = result->demanded_driver;
        }
    }
}

void fs_find_idle_ignores(const struct fs_judge *judge) {
    FS_EACH(entry, judge->request->ignores)
        if (!judge->used_ignores[entry - judge->request->ignores.items])
            *FS_PUSH(judge->arena, judge->report->idle_ignores) = entry;
}

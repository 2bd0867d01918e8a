#include "cli/declared.h"

#include <errno.h>
#include <unistd.h>

enum { NAMES_SHOWN = 5 };

bool fs_names_declared(struct fs_arena *arena, fs_strings values, fs_strings *others) {
    static const char word[] = "declared";
    static const char separators[] = ",; \t\r\n\"'[]";
    bool found = false;
    *others = (fs_strings){0};
    FS_EACH(value, values) {
        char *text = fs_copy(arena, *value);
        bool found_here = false;
        for (char *at = text; (at = strcasestr(at, word)); at++) {
            const char *end = at + strlen(word);
            if ((at == text || strchr(separators, at[-1])) && (!*end || strchr(separators, *end))) {
                memset(at, ',', strlen(word));
                found_here = true;
            }
        }
        if (!found_here || text[strspn(text, separators)])
            *FS_PUSH(arena, *others) = text;
        found |= found_here;
    }
    return found;
}

bool fs_run_declared_targets(struct fs_run *run, const struct fs_inputs *inputs,
                             struct fs_request *request, fs_declarations *declarations) {
    struct fs_scan_options options = {.excludes = run->options.excludes,
                                      .platform = run->options.platform};
    fs_strings claimants = {inputs->paths.items, inputs->paths.count - inputs->dependency_count, 0};
    if (!fs_option_number("jobs", run->options.jobs, &options.jobs, &run->error))
        return false;
    *declarations = fs_claims_read(run->arena, claimants, &options);
    if (fs_declared_targets(run->arena, declarations, run->options.driver, request, &run->error))
        return true;
    /* An input that is not there is the likelier cause. */
    FS_EACH(unfetched, inputs->unfetched)
        fs_complain("%s: %s", unfetched->place, unfetched->error.message);
    FS_EACH(path, claimants)
        if (strcmp(*path, "-") != 0 && access(*path, R_OK) != 0)
            return FS_FAIL(&run->error, FS_CAUSE_UNREADABLE, "%s: %s", *path, strerror(errno));
    return false;
}

void fs_refuse_undeclared(struct fs_arena *arena, fs_strings undeclared, struct fs_report *report) {
    if (!undeclared.count)
        return;
    *FS_PUSH(arena, report->remarks) = fs_format(
        arena, "no GPUs are declared for %s, so the check cannot pass; check %s with --target GPUS",
        fs_enumerate(arena, undeclared, NAMES_SHOWN), undeclared.count > 1 ? "those" : "that");
    if (report->outcome == FS_OUTCOME_PASS)
        report->outcome = FS_OUTCOME_UNDECIDED;
}

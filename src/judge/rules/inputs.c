/* What could not be read or judged. */
#include "cuda/names.h"
#include "judge/common/judge.h"

static void judge_problems(struct fs_judge *judge, const struct fs_file *file) {
    FS_EACH(problem, file->problems)
        fs_judge_add(judge, file, FS_ALL_TARGETS,
                     (struct fs_statement){.rule = problem->cause == FS_CAUSE_DAMAGED
                                                       ? FS_RULE_DAMAGED
                                                       : FS_RULE_UNREADABLE,
                                           .severity = FS_SEVERITY_ERROR,
                                           .verdict = FS_VERDICT_UNKNOWN,
                                           .topic = FS_TOPIC_INPUTS,
                                           .inputs.reason = FS_INPUT_HAS_PROBLEM,
                                           .undecided = true,
                                           .inputs.problem = problem->message});
}

/*
 * In a package that has CUDA code, AMD's code is just the build for other machines. Elsewhere it
 * keeps its warning, since the wrong build may have been installed.
 */
static void judge_unchecked(struct fs_judge *judge) {
    FS_AUTO_MAP struct fs_map with_code = {0};
    FS_EACH(file, judge->inventory->files)
        if ((*file)->units.count && (*file)->place->package)
            fs_map_add(&with_code, FS_KEY((*file)->place->package));
    FS_EACH(file, judge->inventory->files) {
        fs_strings contents = {0};
        FS_EACH(name, (*file)->unchecked)
            if (strcmp(*name, FS_AMD_CODE) != 0 ||
                !fs_map_get(&with_code, FS_KEY((*file)->place->package)))
                *FS_PUSH(judge->arena, contents) = *name;
        if (contents.count)
            fs_judge_add(judge, *file, FS_ALL_TARGETS,
                         (struct fs_statement){.rule = FS_RULE_NOT_CHECKED,
                                               .severity = FS_SEVERITY_WARNING,
                                               .topic = FS_TOPIC_INPUTS,
                                               .inputs.reason = FS_INPUT_IS_NOT_CHECKED,
                                               .inputs.contents = contents});
    }
}

static struct fs_span release_of(struct fs_arena *arena, const struct fs_package *package) {
    return fs_span_of(
        fs_format(arena, "%s %s %s", package->name, package->version, package->platform ?: ""));
}

/* `sibling` is the path of a package of the same release that has code, or NULL. */
static void add_lack_of_code(struct fs_judge *judge, const struct fs_package *package,
                             const char *sibling) {
    fs_judge_add(judge, NULL, FS_ALL_TARGETS,
                 (struct fs_statement){.rule = FS_RULE_NO_DEVICE_CODE,
                                       .severity = FS_SEVERITY_ERROR,
                                       .verdict = FS_VERDICT_UNKNOWN,
                                       .topic = FS_TOPIC_INPUTS,
                                       .inputs.reason = FS_INPUT_LACKS_CODE,
                                       .undecided = true,
                                       .inputs.package = package,
                                       .inputs.sibling = sibling});
}

/* A release has a wheel for each Python version, and one of them may be built without CUDA. */
static void judge_empty_wheels(struct fs_judge *judge) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_MAP struct fs_map with_code = {0};
    FS_AUTO_MAP struct fs_map releases_with_code = {0};
    FS_EACH(package, judge->report->packages)
        FS_EACH(file, package->files) {
            if ((*file)->unit_count || (*file)->file->problems.count)
                fs_map_add(&with_code, FS_KEY(package->package));
            if ((*file)->unit_count)
                *fs_map_slot(&releases_with_code, release_of(&scratch, package->package)) = package;
        }
    FS_EACH(package, judge->inventory->packages) {
        const struct fs_package_report *sibling =
            fs_map_get(&releases_with_code, release_of(&scratch, *package));
        if (sibling && (*package)->kind == FS_PACKAGE_WHEEL && !(*package)->is_installed &&
            !fs_map_get(&with_code, FS_KEY(*package)))
            add_lack_of_code(judge, *package, sibling->package->path);
    }
}

static bool holds_or_links_code(const struct fs_file *file) {
    FS_EACH(need, file->needs)
        if (need->file && need->file->units.count)
            return true;
    return file->units.count || file->problems.count || file->unchecked.count;
}

/* Under --target declared, the code of one package must not hide that another has none. */
static void judge_empty_claimants(struct fs_judge *judge) {
    FS_AUTO_MAP struct fs_map claimants = {0};
    FS_AUTO_MAP struct fs_map with_code = {0};
    FS_EACH(target, judge->request->targets)
        FS_EACH(path, target->claimants)
            fs_map_add(&claimants, fs_span_of(*path));
    FS_EACH(file, judge->inventory->files)
        if (holds_or_links_code(*file))
            fs_map_add(&with_code, FS_KEY((*file)->place->package));
    FS_EACH(package, judge->inventory->packages)
        if (fs_map_get(&claimants, fs_span_of((*package)->path)) &&
            !fs_map_get(&with_code, FS_KEY(*package)))
            add_lack_of_code(judge, *package, NULL);
}

void fs_judge_inputs(struct fs_judge *judge) {
    FS_EACH(file, judge->inventory->files)
        judge_problems(judge, *file);
    judge_unchecked(judge);
    if (judge->request->allow_empty)
        return;
    judge_empty_wheels(judge);
    judge_empty_claimants(judge);
}

void fs_identify_inputs(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_inputs *about = &says->inputs;
    FS_IDENTIFY(&identity->cause, about->reason);
    fs_identify_text(&identity->cause, about->problem);
    fs_identify_texts(&identity->cause, about->contents);
    FS_IDENTIFY(&identity->cause, about->package);
    fs_identify_text(&identity->cause, about->sibling);
}

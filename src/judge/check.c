/* The steps of a check, in order. */
#include "judge/check.h"

#include "cuda/link.h"
#include "judge/excuses/exemptions.h"
#include "judge/excuses/products.h"
#include "judge/outline.h"
#include "judge/verdict/summary.h"

static void profile_files(struct fs_judge *judge) {
    const struct fs_inventory *inventory = judge->inventory;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_links *links = FS_NEW(&scratch, fs_links, inventory->files.count);
    judge->profiles = FS_NEW(judge->arena, struct fs_profile, inventory->files.count);
    judge->notes = FS_NEW(judge->arena, struct fs_file_notes *, inventory->files.count);
    FS_EACH(file, inventory->files) {
        size_t index = (*file)->index;
        judge->profiles[index] = fs_profile_file(judge->arena, judge->request, *file);
        judge->notes[index] =
            FS_NEW(judge->arena, struct fs_file_notes, judge->request->targets.count);
        FS_EACH(target, judge->request->targets)
            judge->notes[index][target - judge->request->targets.items].driver = &target->driver;
        links[index] = judge->profiles[index].links;
    }
    fs_links_find_inputs_elsewhere(inventory, links);
}

static bool is_claimant(const struct fs_target *target, const struct fs_file *file) {
    FS_EACH(path, target->claimants)
        if (file->place->package && strcmp(*path, file->place->package->path) == 0)
            return true;
    return false;
}

/* A target that only some packages declare applies only to their files and what those need. */
static void limit_to_claimants(const struct fs_judge *judge, size_t target) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_ARRAY(const struct fs_file *) judged = {0};
    FS_EACH(file, judge->inventory->files) {
        bool is_judged =
            is_claimant(&judge->request->targets.items[target], *file) || (*file)->problems.count;
        judge->notes[(*file)->index][target].is_not_judged = !is_judged;
        if (is_judged)
            *FS_PUSH(&scratch, judged) = *file;
    }
    for (size_t i = 0; i < judged.count; i++)
        FS_EACH(need, judged.items[i]->needs)
            if (need->file && judge->notes[need->file->index][target].is_not_judged) {
                judge->notes[need->file->index][target].is_not_judged = false;
                *FS_PUSH(&scratch, judged) = need->file;
            }
}

#define TOPIC(NAME, name, stages) {fs_judge_##name, stages},

static void run_rules(struct fs_judge *judge, enum fs_stage stage) {
    static const struct {
        fs_topic_judge *judge;
        unsigned stages;
    } topics[] = {FS_TOPICS(TOPIC)};
    judge->stage = stage;
    for (size_t i = 0; i < FS_COUNT(topics); i++)
        if (topics[i].stages & stage)
            topics[i].judge(judge);
    fs_apply_ignores(judge);
    fs_settle_results(judge);
}

static bool has_anything_to_judge(const struct fs_report *report) {
    FS_EACH(file, report->files)
        if (file->unit_count || file->file->problems.count)
            return true;
    FS_EACH(target, report->targets)
        if (fs_verdict_runs(target->verdict))
            return true;
    return false;
}

static bool has_exceptions(const struct fs_report *report) {
    FS_EACH(finding, report->findings)
        if (finding->assumed == &fs_package_chooses)
            return true;
    return false;
}

/* A misspelt --own name would leave the user's package under the milder rule for third parties. */
static bool doubts_own_packages(const struct fs_judge *judge) {
    struct fs_report *report = judge->report;
    fs_strings unknown = fs_unknown_own_packages(judge->arena, report);
    if (!unknown.count || !has_exceptions(report))
        return false;
    *FS_PUSH(judge->arena, report->remarks) = fs_format(
        judge->arena, "--own names %s, which is not among the packages, so the check cannot pass",
        fs_enumerate(judge->arena, unknown, SIZE_MAX));
    return true;
}

/* Device code that declares no GPUs has no targets of its own, so nothing shows that it works. */
static bool doubts_undeclared_inputs(const struct fs_judge *judge) {
    enum { NAMES_SHOWN = 5 };
    fs_strings names = judge->request->undeclared;
    if (!names.count)
        return false;
    *FS_PUSH(judge->arena, judge->report->remarks) = fs_format(
        judge->arena,
        "no GPUs are declared for %s, so the check cannot pass; check %s with --target GPUS",
        fs_enumerate(judge->arena, names, NAMES_SHOWN), names.count > 1 ? "those" : "that");
    return true;
}

static void conclude(const struct fs_judge *judge) {
    struct fs_report *report = judge->report;
    FS_EACH(entry, judge->request->ignores)
        if (!judge->used_ignores[entry - judge->request->ignores.items])
            *FS_PUSH(judge->arena, report->idle_ignores) = entry;
    bool fails = false;
    bool undecided = doubts_own_packages(judge);
    undecided |= doubts_undeclared_inputs(judge);
    FS_EACH(finding, report->findings) {
        fails |= finding->gates;
        undecided |= fs_finding_leaves_doubt(finding);
    }
    report->empty = !judge->request->allow_empty && !has_anything_to_judge(report);
    if (fails)
        report->outcome = FS_OUTCOME_FAIL;
    else if (undecided || report->empty)
        report->outcome = FS_OUTCOME_UNDECIDED;
}

static struct fs_report judge_inventory(struct fs_arena *arena,
                                        const struct fs_inventory *inventory,
                                        const struct fs_request *request) {
    struct fs_report report = {.request = request, .inventory = *inventory};
    struct fs_judge judge = {arena, request, inventory, .report = &report,
                             .used_ignores = FS_NEW(arena, bool, request->ignores.count)};
    profile_files(&judge);
    fs_outline_report(&judge);
    fs_find_products(&judge);
    for (size_t target = 0; target < request->targets.count; target++)
        if (request->targets.items[target].claimants.count)
            limit_to_claimants(&judge, target);
    run_rules(&judge, FS_STAGE_ALL_FILES);
    fs_settle_usage(&judge);
    /* An exception that is withdrawn is an error, and may change which files count. */
    fs_review_exceptions(&judge);
    fs_settle_results(&judge);
    fs_settle_usage(&judge);
    run_rules(&judge, FS_STAGE_FILES_THAT_COUNT);
    fs_sum_up(&judge);
    fs_fold_observations(&judge);
    conclude(&judge);
    fs_map_deinit(&judge.statements);
    fs_map_deinit(&judge.causes);
    return report;
}

/* Whether --third-party could change the outcome. It is not suggested for an editable install. */
static bool fails_in_a_given_package(const struct fs_report *report) {
    FS_EACH(finding, report->findings) {
        const struct fs_package *package = finding->file ? finding->file->place->package : NULL;
        if (finding->gates && package && package->provenance == FS_PROVENANCE_GIVEN &&
            !fs_product_of(report, finding->file)->is_third_party)
            return true;
    }
    return false;
}

struct fs_report fs_check(struct fs_arena *arena, const struct fs_inventory *inventory,
                          const struct fs_request *request) {
    struct fs_report report = judge_inventory(arena, inventory, request);
    if (request->third_party || request->strict || !fails_in_a_given_package(&report))
        return report;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_request milder = *request;
    milder.third_party = true;
    report.passes_as_third_party =
        judge_inventory(&scratch, inventory, &milder).outcome == FS_OUTCOME_PASS;
    return report;
}

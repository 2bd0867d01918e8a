#include "judge/check.h"

#include "base/map.h"
#include "judge/families.h"
#include "judge/ignore.h"
#include "judge/surroundings.h"

static int order_shares(const void *left, const void *right) {
    const struct fs_share *a = left;
    const struct fs_share *b = right;
    return FS_IMAGE_ORDER(a, b);
}

struct shares {
    struct fs_map by_label;
    FS_ARRAY(struct fs_share *) all;
};

static void add_shares(struct fs_arena *arena, const struct fs_unit *unit, struct shares *shares) {
    FS_EACH(image, unit->images) {
        const struct fs_entry *entry = &image->entry;
        const int key[] = {(int)entry->kind, entry->arch.sm, entry->arch.suffix};
        void **slot = fs_map_slot(&shares->by_label, FS_KEY(key));
        if (!*slot)
            *FS_PUSH(arena, shares->all) = *slot = FS_NEW(arena, struct fs_share, 1);
        struct fs_share *share = *slot;
        share->kind = entry->kind;
        share->arch = entry->arch;
        share->ptx_version = FS_MAX(share->ptx_version, fs_image_ptx_version(image));
        share->images++;
        share->stored_size += entry->stored_size;
        share->size += entry->size;
    }
}

static struct fs_file_report describe_file(const struct fs_judge *judge, const struct fs_file *file,
                                           const struct fs_profile *profile) {
    struct fs_file_report report = {
        .file = file,
        .unit_count = profile->units.count ? profile->units.count : profile->other_code.count,
        .results = FS_NEW(judge->arena, struct fs_result, judge->request->targets.count)};
    struct shares shares = {0};
    FS_EACH(counted, profile->units) {
        add_shares(judge->arena, counted->unit, &shares);
        FS_EACH(input, counted->inputs)
            add_shares(judge->arena, *input, &shares);
    }
    for (size_t i = 0; !profile->units.count && i < profile->other_code.count; i++)
        add_shares(judge->arena, profile->other_code.items[i], &shares);
    fs_map_deinit(&shares.by_label);
    FS_EACH(share, shares.all)
        *FS_PUSH(judge->arena, report.shares) = **share;
    FS_SORT(report.shares, order_shares);
    return report;
}

static void judge_problems(struct fs_judge *judge, const struct fs_file *file) {
    static const char *const fixes[] = {
        [FS_CAUSE_DAMAGED] = "build or download the file again",
        [FS_CAUSE_USAGE] = NULL,
    };
    FS_EACH(problem, file->problems)
        fs_judge_add(
            judge, file, FS_ALL_TARGETS,
            (struct fs_fact){
                .rule = problem->cause == FS_CAUSE_DAMAGED ? FS_RULE_DAMAGED : FS_RULE_UNREADABLE,
                .severity = FS_SEVERITY_ERROR,
                .verdict = FS_VERDICT_UNKNOWN,
                .undecided = true,
                .before = fs_format(judge->arena, "%s: %s", file->place->path, problem->message),
                .fix = fixes[problem->cause]});
}

static void judge_file(struct fs_judge *judge, const struct fs_file *file,
                       const struct fs_profile *profile) {
    judge_problems(judge, file);
    FS_EACH(target, judge->request->targets) {
        size_t index = (size_t)(target - judge->request->targets.items);
        struct fs_case on = {.judge = judge,
                             .arena = judge->arena,
                             .file = file,
                             .target = target,
                             .target_index = index,
                             .driver = fs_driver_in_effect(judge, file, index),
                             .result = &judge->report->files.items[file->index].results[index]};
        fs_judge_units(&on, profile);
        fs_judge_other_code(&on, profile);
        fs_judge_runtime(&on);
        if (file->problems.count)
            fs_case_rule_out_drivers(&on);
    }
    fs_judge_toolkit_use(judge, file);
    fs_judge_future(judge, file, profile);
}

/* Dependencies come after the files that need them, so `needed_by` leads back to an input. */
static void trace_needs(struct fs_report *report) {
    FS_EACH(user, report->files)
        FS_EACH(need, user->file->needs) {
            struct fs_file_report *needed =
                need->file ? &report->files.items[need->file->index] : NULL;
            if (!needed || needed == user || needed->need || needed->file->place->named)
                continue;
            needed->need = need;
            needed->needed_by = user->file;
        }
}

static void conclude(struct fs_report *report) {
    bool fails = false;
    bool undecided = false;
    FS_EACH(finding, report->findings) {
        fails |= finding->gates;
        undecided |= fs_finding_leaves_doubt(finding);
    }
    report->empty = !report->request->allow_empty;
    FS_EACH(file, report->files)
        report->empty &= !file->unit_count && !file->file->problems.count;
    if (fails)
        report->outcome = FS_OUTCOME_FAIL;
    else if (undecided || report->empty)
        report->outcome = FS_OUTCOME_UNDECIDED;
}

struct fs_report fs_check(struct fs_arena *arena, const struct fs_inventory *inventory,
                          const struct fs_request *request) {
    struct fs_report report = {.request = request, .inventory = *inventory};
    struct fs_judge judge = {arena, request, inventory, .report = &report,
                             .used_ignores = FS_NEW(arena, bool, request->ignores.count)};
    FS_EACH(remark, request->remarks)
        *FS_PUSH(arena, report.remarks) = *remark;
    FS_EACH(target, request->targets)
        *FS_PUSH(arena, report.targets) = (struct fs_target_report){
            .target = target, .drivers = fs_drivers_for(arena, target->sm)};
    struct fs_profile *profiles = FS_NEW(arena, struct fs_profile, inventory->files.count);
    FS_EACH(file, inventory->files) {
        profiles[(*file)->index] = fs_profile_file(arena, request, *file);
        *FS_PUSH(arena, report.files) = describe_file(&judge, *file, &profiles[(*file)->index]);
    }
    fs_profile_loose_links(inventory, profiles);
    trace_needs(&report);
    fs_judge_containers(&judge);
    FS_EACH(file, inventory->files)
        judge_file(&judge, *file, &profiles[(*file)->index]);
    for (size_t target = 0; target < request->targets.count; target++) {
        fs_judge_driver(&judge, target);
        fs_judge_toolkit_reach(&judge, target);
    }
    fs_judge_hosts(&judge);
    fs_settle_ignored(&judge);
    fs_settle_container_floors(&judge);
    fs_sum_up(&judge, profiles);
    fs_judge_dependencies(&judge);
    fs_judge_compilers(&judge);
    fs_fold_facts(&judge);
    fs_find_idle_ignores(&judge);
    conclude(&report);
    return report;
}

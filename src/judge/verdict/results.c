/* The verdicts of files, packages and targets. */
#include "cuda/load.h"
#include "judge/rules/containers.h"
#include "judge/verdict/summary.h"

/* The sum of the observations about one file on one target. */
struct total {
    enum fs_verdict worst, worst_ignored, worst_excused;
    struct fs_demand demand;
    bool no_driver_helps;
};

static void add_observation(struct total *total, const struct fs_observation *observation) {
    const struct fs_statement *says = observation->says;
    if (observation->ignored_by) {
        total->worst_ignored = FS_MAX(total->worst_ignored, says->verdict);
    } else if (observation->assumed) {
        total->worst_excused = FS_MAX(total->worst_excused, says->verdict);
    } else if (says->verdict > FS_VERDICT_JIT) {
        total->worst = FS_MAX(total->worst, says->verdict);
        total->demand = fs_demand_join(total->demand, says->demand);
        total->no_driver_helps |= !fs_demand_asks_anything(says->demand);
    }
}

static void settle_result(const struct fs_judge *judge, const struct fs_file *file, size_t target,
                          const struct total *total, bool gpu_has_no_driver) {
    const struct fs_file_notes *notes = &judge->notes[file->index][target];
    struct fs_result *result = fs_judge_result(judge, file, target);
    fs_drivers drivers = judge->report->targets.items[target].drivers;
    enum fs_verdict verdict = FS_MAX(notes->runs_as, total->worst);
    result->worst_exception = total->worst_excused;
    bool has_no_kernel = total->worst_excused == FS_VERDICT_FAILS;
    result->is_excepted = has_no_kernel && verdict <= FS_VERDICT_JIT && !gpu_has_no_driver;
    if (has_no_kernel)
        verdict = FS_VERDICT_FAILS;
    if (verdict != FS_VERDICT_NO_CODE && gpu_has_no_driver)
        verdict = FS_VERDICT_FAILS;
    /* Nothing of such a file runs, so no better verdict would be true. */
    result->ignored = verdict == FS_VERDICT_NO_CODE && total->worst_ignored != FS_VERDICT_NO_CODE;
    result->verdict = result->ignored ? total->worst_ignored : verdict;
    size_t oldest =
        total->no_driver_helps || result->ignored
            ? drivers.count
            : fs_first_driver_for(drivers, fs_demand_join(notes->demand, total->demand));
    result->oldest_driver = fs_host_driver_floor(judge, file, target, oldest);
}

void fs_settle_results(const struct fs_judge *judge) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    size_t targets = judge->request->targets.count;
    struct total *totals = FS_NEW(&scratch, struct total, judge->inventory->files.count * targets);
    bool *has_no_driver = FS_NEW(&scratch, bool, targets);
    FS_EACH(observation, judge->observations)
        if (observation->file)
            add_observation(&totals[observation->file->index * targets + observation->target],
                            observation);
        else if (observation->says->topic == FS_TOPIC_DRIVER && !observation->ignored_by)
            has_no_driver[observation->target] = true;
    FS_EACH(file, judge->inventory->files)
        for (size_t target = 0; target < targets; target++)
            settle_result(judge, *file, target, &totals[(*file)->index * targets + target],
                          has_no_driver[target]);
}

/* A file whose failure is ignored sets the verdict only if no other file has one. */
static void add_result(struct fs_sum *sum, const struct fs_result *result) {
    if (!fs_result_is_in_use(result))
        return;
    if (!result->ignored)
        sum->oldest_driver = FS_MAX(sum->oldest_driver,
                                    FS_MIN(result->oldest_driver, result->oldest_driver_of_builds));
    if (result->is_excepted)
        return;
    sum->jit_bytes += result->jit_bytes;
    if (result->verdict == FS_VERDICT_NO_CODE ||
        (result->ignored && sum->verdict != FS_VERDICT_NO_CODE && !sum->ignored))
        return;
    if (sum->ignored != result->ignored)
        sum->verdict = FS_VERDICT_NO_CODE;
    sum->ignored = result->ignored;
    sum->verdict = FS_MAX(sum->verdict, result->verdict);
}

static void finish_sum(struct fs_sum *sum, const struct fs_target_report *target) {
    if (sum->verdict == FS_VERDICT_NO_CODE || sum->ignored)
        sum->oldest_driver = target->drivers.count;
}

/* A little third-party PTX compiles in a moment, and leaves an environment native. */
static bool compiles_only_a_trifle(const struct fs_report *report, size_t target) {
    enum { TRIFLING_PTX_BYTES = 64 << 10 };
    uint64_t bytes = 0;
    bool has_native_file = false;
    FS_EACH(file, report->files) {
        const struct fs_result *result = &file->results[target];
        if (result->usage != FS_USAGE_COUNTS)
            continue;
        has_native_file |= result->verdict == FS_VERDICT_NATIVE;
        if (result->verdict == FS_VERDICT_JIT &&
            (!file->product->is_third_party || !result->jit_bytes))
            return false;
        bytes += result->jit_bytes;
    }
    return has_native_file && bytes <= TRIFLING_PTX_BYTES && report->packages.count > 1 &&
           !report->request->fails_on_jit;
}

void fs_sum_up(const struct fs_judge *judge) {
    struct fs_report *report = judge->report;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_sum *sums = FS_NEW(&scratch, struct fs_sum, report->targets.count);
    FS_EACH(observation, judge->observations)
        if (!observation->file && !observation->ignored_by)
            sums[observation->target].verdict =
                FS_MAX(sums[observation->target].verdict, observation->says->verdict);
    for (size_t i = 0; i < report->targets.count; i++) {
        struct fs_target_report *target = &report->targets.items[i];
        FS_EACH(file, report->files)
            add_result(&sums[i], &file->results[i]);
        finish_sum(&sums[i], target);
        target->verdict = sums[i].verdict == FS_VERDICT_JIT && compiles_only_a_trifle(report, i)
                              ? FS_VERDICT_NATIVE
                              : sums[i].verdict;
        target->ignored = sums[i].ignored;
        target->jit_bytes = sums[i].jit_bytes;
        target->oldest_driver = sums[i].oldest_driver;
        FS_EACH(package, report->packages) {
            FS_EACH(file, package->files)
                add_result(&package->results[i], &(*file)->results[i]);
            finish_sum(&package->results[i], target);
        }
    }
}

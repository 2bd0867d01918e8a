#include "judge/judge.h"

#include "judge/ignore.h"

void fs_judge_add(struct fs_judge *judge, const struct fs_file *file, size_t target,
                  struct fs_fact fact) {
    size_t end = target == FS_ALL_TARGETS ? judge->request->targets.count : target + 1;
    fact.file = file;
    for (fact.target = target == FS_ALL_TARGETS ? 0 : target; fact.target < end; fact.target++) {
        struct fs_fact rest = fact;
        if (!fs_ignore_fact(judge, &rest))
            continue;
        enum fs_verdict *verdict =
            file ? &judge->report->files.items[file->index].results[fact.target].verdict
                 : &judge->report->targets.items[fact.target].verdict;
        *verdict = FS_MAX(*verdict, fact.verdict);
        *FS_PUSH(judge->arena, judge->facts) = rest;
    }
}

void fs_case_add(const struct fs_case *on, struct fs_fact fact) {
    fs_judge_add(on->judge, on->file, on->target_index, fact);
}

bool fs_driver_meets(const struct fs_driver *driver, struct fs_demand demand) {
    bool knows_versions = driver->max_ptx >= demand.ptx && driver->cuda >= demand.cuda;
    return knows_versions && (driver->reads_zstd || !demand.zstd) &&
           (!demand.runtime || fs_driver_runs_runtime(driver, demand.runtime));
}

static const struct fs_target_report *target_of(const struct fs_case *on) {
    return &on->judge->report->targets.items[on->target_index];
}

static size_t first_that_meets(const struct fs_case *on, size_t first, struct fs_demand demand) {
    const fs_drivers *drivers = &target_of(on)->drivers;
    while (first < drivers->count && !fs_driver_meets(&drivers->items[first], demand))
        first++;
    return first;
}

const struct fs_driver *fs_case_driver_for(const struct fs_case *on, struct fs_demand demand) {
    return fs_oldest_driver(target_of(on), first_that_meets(on, 0, demand));
}

const char *fs_case_driver_advice(const struct fs_case *on, struct fs_demand demand) {
    const struct fs_driver *driver = fs_case_driver_for(on, demand);
    return driver ? fs_format(on->arena, "use %s or later", fs_driver_phrase(on->arena, driver))
                  : NULL;
}

void fs_case_require(const struct fs_case *on, struct fs_demand demand) {
    on->result->oldest_driver = first_that_meets(on, on->result->oldest_driver, demand);
    on->result->demanded_driver = first_that_meets(on, on->result->demanded_driver, demand);
}

void fs_case_rule_out_drivers(const struct fs_case *on) {
    on->result->oldest_driver = target_of(on)->drivers.count;
}

const char *fs_driver_phrase(struct fs_arena *arena, const struct fs_driver *driver) {
    if (!driver->jetpack)
        return fs_format(arena, "driver %s", driver->name);
    return fs_format(arena, "CUDA %s on JetPack %s", FS_VERSION_TEXT(driver->cuda),
                     driver->jetpack->name);
}

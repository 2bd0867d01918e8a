/* Groups the findings that have the same cause, across files and packages. */
#include "base/map.h"
#include "cuda/load.h"
#include "report/overview.h"

/* One driver mends all files that need it, but each package that lacks code needs its own fix. */
static void write_key(const struct fs_overview *overview, const struct fs_finding *finding,
                      struct fs_buffer *key) {
    bool is_one_packages_fault = overview->by_package &&
                                 fs_rule_rows[finding->says->rule].lacks_code &&
                                 !fs_demand_asks_anything(finding->says->demand);
    /* Its author must see each broken kernel, or one would pass for another that is meant. */
    bool is_told_by_kernel = finding->file && finding->gates && finding->subjects.count &&
                             fs_rule_rows[finding->says->rule].lacks_code &&
                             fs_reader_builds(overview->report, finding->file);
    const uintptr_t facts[] = {
        (uintptr_t)finding->says->cause,
        is_told_by_kernel ? finding->says->verdict : 0,
        is_told_by_kernel && finding->says->verdict == FS_VERDICT_PARTIAL ? (uintptr_t)finding : 0,
        finding->severity,
        finding->gates,
        is_one_packages_fault ? (uintptr_t)fs_package_to_replace(overview, finding->file) : 0,
        (uintptr_t)finding->assumed,
        (uintptr_t)finding->ignored_by,
        finding->file ? 1U + fs_reader_builds(overview->report, finding->file) : 0,
    };
    key->size = 0;
    fs_buffer_append(key, FS_KEY(facts));
}

/* The finding that names the most GPUs tells the cause best; then that of the foremost package. */
static bool tells_cause_better(const struct fs_overview *overview, const struct fs_finding *a,
                               const struct fs_finding *b) {
    if (!a->file || !b->file)
        return false;
    const struct fs_row *owner = overview->owners[a->file->index];
    const struct fs_row *other = overview->owners[b->file->index];
    if (owner && other && owner != other)
        return owner < other;
    if (a->targets.count != b->targets.count)
        return a->targets.count > b->targets.count;
    return owner && (!other || a->file->size > b->file->size);
}

static void put_best_first(const struct fs_overview *overview, fs_finding_list findings) {
    size_t best = 0;
    for (size_t i = 1; i < findings.count; i++)
        best = tells_cause_better(overview, findings.items[i], findings.items[best]) ? i : best;
    const struct fs_finding *chosen = findings.items[best];
    for (; best; best--)
        findings.items[best] = findings.items[best - 1];
    findings.items[0] = chosen;
}

/* Of two findings that are as grave, the one that tells of more targets weighs more. */
static uint64_t weight_of(const struct fs_finding *finding) {
    uint64_t gravity =
        finding->gates ? 2U + finding->says->verdict : fs_finding_leaves_doubt(finding);
    return gravity ? gravity << 32 | finding->targets.count : 0;
}

static void mark_deciders(const struct fs_overview *overview, fs_cause_groups groups) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    size_t count = overview->report->targets.count;
    struct fs_cause_group **deciders = FS_NEW(&scratch, struct fs_cause_group *, count);
    uint64_t *weights = FS_NEW(&scratch, uint64_t, count);
    FS_EACH(group, groups)
        FS_EACH(finding, group->findings)
            FS_EACH(target, (*finding)->targets)
                if (weight_of(*finding) > weights[*target]) {
                    weights[*target] = weight_of(*finding);
                    deciders[*target] = group;
                }
    for (size_t target = 0; target < count; target++)
        if (deciders[target])
            deciders[target]->decides = true;
}

fs_cause_groups fs_group_findings(const struct fs_overview *overview, fs_findings findings) {
    FS_AUTO_MAP struct fs_map by_key = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    fs_cause_groups groups = {.items =
                                  FS_NEW(overview->arena, struct fs_cause_group, findings.count)};
    FS_EACH(finding, findings) {
        write_key(overview, finding, &key);
        void **slot = fs_map_slot(&by_key, fs_buffer_span(&key));
        if (!*slot || overview->verbose)
            *slot = &groups.items[groups.count++];
        struct fs_cause_group *group = *slot;
        *FS_PUSH(overview->arena, group->findings) = finding;
    }
    FS_EACH(group, groups)
        put_best_first(overview, group->findings);
    mark_deciders(overview, groups);
    return groups;
}

struct fs_cause_group fs_group_of(struct fs_arena *arena, const struct fs_finding *finding) {
    struct fs_cause_group group = {0};
    *FS_PUSH(arena, group.findings) = finding;
    return group;
}

struct fs_finding fs_group_sum(const struct fs_overview *overview,
                               const struct fs_cause_group *group) {
    struct fs_finding sum = *group->findings.items[0];
    if (group->findings.count == 1)
        return sum;
    struct fs_statement *says = FS_NEW(overview->arena, struct fs_statement, 1);
    *says = *sum.says;
    bool *is_hit = FS_NEW(overview->arena, bool, overview->report->targets.count);
    FS_EACH(finding, group->findings) {
        says->demand = fs_demand_join(says->demand, (*finding)->says->demand);
        FS_EACH(target, (*finding)->targets)
            is_hit[*target] = true;
    }
    sum.says = says;
    memset(&sum.targets, 0, sizeof sum.targets);
    for (size_t target = 0; target < overview->report->targets.count; target++)
        if (is_hit[target])
            *FS_PUSH(overview->arena, sum.targets) = target;
    return sum;
}

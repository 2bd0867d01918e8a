#include "io/budget.h"

#include "base/limits.h"

static const struct {
    const char *name;
    uint64_t limit;
    uint64_t ratio; /* to the input's size; that many bytes are added to the limit */
} costs[FS_COSTS] = {
    [FS_COST_BYTES] = {"unpacked bytes", FS_LIMIT_EXPANSION_BYTES, FS_LIMIT_EXPANSION_RATIO},
    [FS_COST_IMAGE_BYTES] = {"bytes of opened images", FS_LIMIT_ALL_IMAGE_BYTES,
                             FS_LIMIT_IMAGE_EXPANSION},
    [FS_COST_MEMBERS] = {"members", FS_LIMIT_MEMBERS, 0},
    [FS_COST_NAME_BYTES] = {"bytes of names", FS_LIMIT_INDEX_BYTES, 0},
    [FS_COST_PATH_STEPS] = {"steps along paths and links", FS_LIMIT_PATH_STEPS, 0},
};

static uint64_t allowance(const struct fs_budget *budget, enum fs_cost cost) {
    return costs[cost].limit + costs[cost].ratio * budget->stored;
}

bool fs_budget_spend(struct fs_budget *budget, enum fs_cost cost, uint64_t amount) {
    unsigned none = 0;
    if (atomic_fetch_add(&budget->spent[cost], amount) + amount > allowance(budget, cost))
        atomic_compare_exchange_strong(&budget->overdrawn, &none, cost + 1);
    return !budget->overdrawn;
}

/* What was spent depends on the order of the threads, so the message leaves it out. */
static bool refuse(enum fs_cost cost, struct fs_error *error) {
    if (costs[cost].ratio)
        return FS_FAIL(error, FS_CAUSE_LIMIT,
                       "%s: past the limit of %" PRIu64 " MiB plus %" PRIu64
                       " times the input's size",
                       costs[cost].name, costs[cost].limit / FS_MIB, costs[cost].ratio);
    return FS_FAIL(error, FS_CAUSE_LIMIT, "%s: past the limit of %" PRIu64, costs[cost].name,
                   costs[cost].limit);
}

bool fs_budget_holds(const struct fs_budget *budget, struct fs_error *error) {
    return !budget->overdrawn || refuse(budget->overdrawn - 1, error);
}

bool fs_budget_admits(const struct fs_budget *budget, enum fs_cost cost, uint64_t amount,
                      struct fs_error *error) {
    return budget->is_growing || amount <= allowance(budget, cost) || refuse(cost, error);
}

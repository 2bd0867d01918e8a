#include "launch/walk/causes.h"

#include "cuda/tables.h"
#include "launch/walk/entries.h"

enum { OLDEST_TRIED = 30, STEPS_WORTH_REPEATING = 100000 };

/* Most tests look at the major version alone, so the first of each goes before the others. */
static fs_numbers capabilities_to_try(struct fs_arena *arena) {
    fs_numbers firsts = {0};
    fs_numbers others = {0};
    for (size_t i = fs_architectures.count; i-- > 0;) {
        int sm = fs_architectures.items[i].sm;
        fs_numbers *list = sm % 10 ? &others : &firsts;
        if (sm >= OLDEST_TRIED)
            *FS_PUSH(arena, *list) = sm;
    }
    FS_EACH(sm, others)
        *FS_PUSH(arena, firsts) = *sm;
    return firsts;
}

/* Walks for another capability, on which every kernel is taken to load. Gives the steps used. */
static uint64_t try_capability(struct fs_graph *graph, struct fs_reach_query *query, int sm) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_reach_query other = {.arena = &scratch,
                                   .sm = sm,
                                   .runtime = query->runtime,
                                   .is_program = query->is_program,
                                   .has_small_budget = query->has_small_budget,
                                   .wants_every_answer = query->wants_every_answer,
                                   .seeks_causes_of = query};
    FS_EACH(goal, query->goals)
        if (goal->seen.needs_cause)
            *FS_PUSH(&scratch, other.goals) =
                (struct fs_goal){.address = goal->address, .template_hash = goal->template_hash};
    if (!other.goals.count)
        return 0;
    fs_walk_to_goals(graph, &other);
    const struct fs_goal *tried = other.goals.items;
    FS_EACH(goal, query->goals)
        if (goal->seen.needs_cause && tried++->seen.is_touched) {
            goal->seen.needs_cause = false;
            goal->route->reach = FS_REACH_AVOIDED;
        }
    return other.steps;
}

/* Where a walk is long, one with the capability left open stands for those with each of them. */
void fs_walk_with_causes(struct fs_graph *graph, struct fs_reach_query *query) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    query->was_entered = FS_NEW(&scratch, bool, fs_node_count(graph));
    fs_walk_to_goals(graph, query);
    fs_numbers capabilities = capabilities_to_try(&scratch);
    uint64_t steps = query->steps;
    FS_EACH(sm, capabilities)
        if (*sm != query->sm && steps < STEPS_WORTH_REPEATING)
            steps = try_capability(graph, query, *sm);
    if (steps >= STEPS_WORTH_REPEATING)
        try_capability(graph, query, FS_OPEN_CAPABILITY);
    query->was_entered = NULL;
}

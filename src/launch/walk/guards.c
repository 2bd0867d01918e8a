#include "launch/walk/guards.h"

#include "launch/walk/start.h"

enum { ENOUGH_OPEN_INSTANCES = 6, ENOUGH_CLOSED_INSTANCES = 16 };

struct guard_checker {
    struct fs_walker *walker;
    bool *asks_aside; /* by node: it asks about the GPU in a call that leads to no goal */
    /* By a template's hash: how many of its instances in a row were found open, or closed. */
    struct fs_index open_runs, closed_runs;
};

/* The template of one of the goals just beneath a function, or 0. */
static uint64_t template_beneath(const struct fs_slice *slice, uint32_t node) {
    enum { DEEPEST = 4 };
    for (int depth = 0; depth < DEEPEST && !fs_goal_of(slice, node); depth++)
        node = fs_any_child(slice, node);
    return fs_goal_of(slice, node) ? fs_goal_of(slice, node)->template_hash : 0;
}

static bool is_mostly_open(const struct guard_checker *checker, uint64_t template_hash) {
    return template_hash &&
           fs_index_get(&checker->open_runs, template_hash) >= ENOUGH_OPEN_INSTANCES;
}

static void count_instance(struct guard_checker *checker, uint64_t template_hash, bool is_closed) {
    *fs_index_slot(is_closed ? &checker->open_runs : &checker->closed_runs, template_hash) = 0;
    ++*fs_index_slot(is_closed ? &checker->closed_runs : &checker->open_runs, template_hash);
}

static bool may_be_guard(const struct guard_checker *checker, uint32_t node) {
    const struct fs_slice *slice = &checker->walker->slice;
    bool leads_on = false;
    FS_EACH_CHILD(child, slice, node)
        leads_on |= fs_in_slice(slice, child->node);
    /* Closing a function without callers would spare nothing. */
    return leads_on && !fs_goal_of(slice, node) && fs_has_caller_in_slice(slice, node) &&
           (checker->asks_aside[node] ||
            fs_get_node(slice->graph, node)->ask_distance == FS_ASKS_DIRECTLY + 1);
}

/*
 * Instances of one template behave alike. After some that were open, the rest are not checked.
 * After some that were closed, a walk with a small budget leaves the rest undecided.
 */
static bool is_closed(struct guard_checker *checker, uint32_t node) {
    struct fs_walker *walker = checker->walker;
    uint64_t kernels = template_beneath(&walker->slice, node);
    if (kernels && walker->query->has_small_budget &&
        fs_index_get(&checker->closed_runs, kernels) >= ENOUGH_CLOSED_INSTANCES) {
        fs_mark_unexplored(&walker->slice, node, FS_DOUBT_BUDGET);
        return true;
    }
    uint64_t own = fs_template_of(fs_node_name(walker->graph, node));
    if ((fs_get_node(walker->graph, node)->names_kernel && is_mostly_open(checker, kernels)) ||
        is_mostly_open(checker, own) || walker->steps > walker->budget.all / 2)
        return false;
    uint64_t first_step = walker->steps;
    bool closes = !fs_start_at(walker, node, true, walker->budget.guard) &&
                  !walker->guard_is_open && walker->tested && !walker->has_refused;
    if (walker->steps - first_step > walker->budget.guard)
        walker->slice.nodes[node].flags |= FS_SLOW_GUARD;
    count_instance(checker, kernels, closes);
    if (own != kernels)
        count_instance(checker, own, closes);
    return closes;
}

/* A function that asks only through the calls that lead on has no guard of its own to check. */
static void find_askers(struct guard_checker *checker) {
    struct fs_graph *graph = checker->walker->graph;
    for (uint32_t node = 1; node < fs_node_count(graph); node++) {
        unsigned distance = fs_get_node(graph, node)->ask_distance;
        if (distance && distance < FS_NEAR_QUESTION && !fs_in_slice(&checker->walker->slice, node))
            FS_EACH_EDGE(edge, graph, node)
                if (fs_get_node(graph, edge->from)->ask_distance)
                    checker->asks_aside[edge->from] = true;
    }
}

void fs_close_guards(struct fs_walker *walker) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_slice *slice = &walker->slice;
    struct guard_checker checker = {
        .walker = walker, .asks_aside = FS_NEW(&scratch, bool, fs_node_count(walker->graph))};
    find_askers(&checker);
    walker->is_checking_guard = true;
    FS_EACH(node, slice->members)
        if (may_be_guard(&checker, *node) && is_closed(&checker, *node)) {
            *FS_PUSH(walker->query->arena, walker->query->closed_guards) = *node;
            fs_mark_beneath(slice, *node, FS_COVERED);
            fs_mark_beneath(slice, *node, FS_GUARDED);
            slice->nodes[*node].flags ^= FS_IN_SLICE | FS_CLOSED;
        }
    walker->is_checking_guard = false;
    fs_index_deinit(&checker.open_runs);
    fs_index_deinit(&checker.closed_runs);
    fs_slice_drop_closed(slice);
}

#include "launch/walk/core/exceptions.h"

/*
 * Whether the code from `pad` on calls into the slice, or jumps to a split-off part that is in it.
 */
static bool leads_to_slice(struct fs_walker *walker, uint64_t pad, uint32_t own) {
    enum { MOST_INSTRUCTIONS = 200, MOST_BRANCHES = 16 };
    struct fs_graph *graph = walker->graph;
    uint64_t branches[MOST_BRANCHES] = {pad};
    size_t count = 1;
    const struct fs_point *point = NULL;
    for (size_t seen = 0; seen < MOST_INSTRUCTIONS && (point || count); seen++) {
        point = point ? point : fs_point_at(&walker->flow, branches[--count]);
        const struct fs_operation *exit = point ? fs_point_exit(point) : NULL;
        walker->interpreter.sets.work++;
        if (exit && exit->a.kind == FS_OPERAND_NUMBER) {
            uint64_t target = (uint64_t)exit->a.number;
            if (exit->code != FS_OP_CALL && count < MOST_BRANCHES)
                branches[count++] = target;
            uint32_t node = fs_node_by_address(
                graph, exit->code == FS_OP_CALL ? fs_code_destination(graph->code, target)
                                                : fs_function_at(graph->program, target).start);
            if (node != own && fs_in_slice(&walker->slice, node))
                return true;
            if (exit->code == FS_OP_CALL && fs_node_call(graph, node) == FS_CALL_THROW)
                point = NULL;
        }
        point = point ? point->next : NULL;
    }
    return false;
}

static bool is_caught_above(struct fs_walker *walker, const struct fs_frame *frame) {
    for (const struct fs_frame *outer = frame->caller; outer; outer = outer->caller)
        if (outer->after_call && fs_landing_pad_of(&walker->flow, outer->after_call).catches)
            return true;
    return false;
}

/* In a small program every clean-up is run, since a destructor may also set a flag. */
uint64_t fs_useful_pad(struct fs_walker *walker, const struct fs_frame *frame) {
    enum { IS_USELESS = 1, IS_USEFUL };
    struct fs_landing_pad pad = frame->after_call
                                    ? fs_landing_pad_of(&walker->flow, frame->after_call)
                                    : (struct fs_landing_pad){0};
    if (!pad.address || pad.catches)
        return pad.address;
    bool is_in_slice = fs_in_slice(&walker->slice, frame->node);
    if (walker->query->has_small_budget || fs_checks_limits(walker))
        return 0;
    if (fs_is_small_program(walker))
        return is_in_slice || is_caught_above(walker, frame) ? pad.address : 0;
    if (!is_in_slice)
        return 0;
    uint32_t known = fs_index_get(&walker->useful_pads, pad.address);
    if (!known)
        known = *fs_index_slot(&walker->useful_pads, pad.address) =
            leads_to_slice(walker, pad.address, frame->node) ? IS_USEFUL : IS_USELESS;
    return known == IS_USEFUL ? pad.address : 0;
}

bool fs_has_useful_pad_above(struct fs_walker *walker, const struct fs_frame *frame) {
    for (const struct fs_frame *outer = frame->caller; outer; outer = outer->caller)
        if (fs_useful_pad(walker, outer))
            return true;
    return false;
}

bool fs_watches_exceptions(struct fs_walker *walker, const struct fs_frame *frame) {
    bool is_small = fs_is_small_program(walker) && !fs_checks_limits(walker);
    return (fs_in_slice(&walker->slice, frame->node) || is_small) && fs_useful_pad(walker, frame);
}

static bool never_returns(struct fs_graph *graph, const struct fs_operation *call) {
    uint64_t target = (uint64_t)call->a.number;
    target = call->a.kind == FS_OPERAND_MEMORY ? fs_pointer_at(graph->program, target)
                                               : fs_code_destination(graph->code, target);
    return fs_node_never_returns(graph, fs_node_by_address(graph, target));
}

static bool only_leads_to_ends(struct fs_walker *walker, const struct fs_point *point) {
    enum { MOST_INSTRUCTIONS = 120, MOST_BRANCHES = 4 };
    const struct fs_point *branches[MOST_BRANCHES];
    size_t count = 0;
    for (size_t steps = 0; point && steps < MOST_INSTRUCTIONS; steps++) {
        const struct fs_operation *exit = fs_point_exit(point);
        bool jumps = exit && exit->code < FS_OP_CALL;
        walker->interpreter.sets.work++;
        if (exit && (exit->code == FS_OP_STOP ||
                     (exit->code == FS_OP_CALL && never_returns(walker->graph, exit)))) {
            if (!count)
                return true;
            point = branches[--count];
        } else if (!jumps) {
            point = point->next;
        } else if (exit->a.kind != FS_OPERAND_NUMBER || count == MOST_BRANCHES) {
            return false;
        } else {
            if (point->next)
                branches[count++] = point->next;
            point = fs_point_at(&walker->flow, (uint64_t)exit->a.number);
        }
    }
    return false;
}

bool fs_is_dead_end(struct fs_walker *walker, uint64_t address) {
    enum { GOES_ON = 1, ENDS };
    struct fs_point *point = fs_point_at(&walker->flow, address);
    if (point && !point->ending)
        point->ending = only_leads_to_ends(walker, point) ? ENDS : GOES_ON;
    return point && point->ending == ENDS;
}

#include "launch/walk/calls/calls.h"

#include "launch/walk/calls/callees.h"
#include "launch/walk/calls/cuda_calls.h"
#include "launch/walk/calls/library_calls.h"
#include "launch/walk/calls/summaries.h"
#include "launch/walk/core/exceptions.h"
#include "launch/walk/core/function.h"
#include "launch/walk/core/replay.h"
#include "launch/walk/core/routes.h"
#include "launch/walk/core/sizes.h"
#include "launch/walk/core/writers.h"

enum { DEEPEST = 60, MOST_RECURSIONS = 3, STEPS_WORTH_A_SUMMARY = 150, STEPS_TO_SPARE = 200000 };

/* A call of one of the file's own functions. */
struct own_call {
    uint64_t address;
    uint32_t node;
    uint64_t key;   /* a hash of the function and its arguments */
    uint64_t steps; /* that it may take; 0 for all that its caller has left */
};

/* Turns the callee's last state into the caller's next one. */
static void leave(struct fs_walker *walker, struct fs_state *state, const struct fs_state *before,
                  unsigned depth) {
    enum { DEAD_STACK = 1 << 30 };
    const struct fs_convention *convention = walker->graph->program->convention;
    for (size_t i = 0; i < FS_TEMPORARY; i++) {
        bool is_result = i == convention->results[0] || i == convention->results[1];
        /* A compiler may know that its own function leaves other registers alone. */
        if (convention->preserved >> i & 1)
            state->registers[i] = before->registers[i];
        else if (!is_result && !fs_same_value(state->registers[i], before->registers[i]))
            state->registers[i] = FS_CLOBBERED;
    }
    struct fs_value stack = *fs_stack_pointer(&walker->interpreter, state);
    if (stack.base == FS_BASE_STACK)
        fs_erase_memory(&walker->interpreter, state, fs_offset_by(stack, -DEAD_STACK), DEAD_STACK);
    uint64_t own_test = (uint64_t)1 << depth;
    if (!(state->tests & own_test))
        return;
    /* A constant that is returned after a test of the GPU says something about the GPU. */
    struct fs_value *result = &state->registers[convention->results[0]];
    if (fs_is_listed(*result))
        result->marks |= FS_FROM_GPU;
    state->tests = (state->tests & ~own_test) | own_test >> 1;
}

/* Leaves `before` as it is. Gives why the function was given up, or 0. */
static enum fs_doubt enter(struct fs_walker *walker, const struct fs_state *before,
                           struct own_call call, struct fs_exits *exits) {
    struct fs_frame *caller = walker->frame;
    struct fs_frame frame = {
        .caller = caller,
        .node = call.node,
        .key = call.key,
        .entry = fs_entry_after_call(walker, call.node),
        .depth = caller->depth + 1,
        .optional_depth = fs_in_slice(&walker->slice, call.node) ? 0 : caller->optional_depth + 1,
        .name = fs_mix(walker->interpreter.name, call.address),
        .last_step =
            call.steps ? FS_MIN(caller->last_step, walker->steps + call.steps) : caller->last_step};
    unsigned recursions = 0;
    for (const struct fs_frame *outer = caller; outer; outer = outer->caller)
        recursions += outer->node == call.node;
    if (frame.depth > DEEPEST || recursions >= MOST_RECURSIONS)
        return FS_DOUBT_BUDGET;
    struct fs_state *state = fs_state_copy(&walker->interpreter, before);
    fs_stack_pointer(&walker->interpreter, state)->number -=
        walker->graph->program->processor->return_address_bytes;
    fs_run_function(walker, &frame, state, call.address);
    for (size_t i = 0; i < FS_TRACKS; i++) {
        if (frame.exits.returned[i])
            leave(walker, frame.exits.returned[i], before, frame.depth);
        if (frame.exits.thrown[i])
            leave(walker, frame.exits.thrown[i], before, frame.depth);
    }
    fs_forget_shared_stack(walker, fs_offset_of(frame.stack));
    if (frame.given_up)
        fs_exits_destroy(walker, &frame.exits);
    *exits = frame.exits;
    return frame.given_up;
}

/* Unlike a call that is not followed, this lets nothing escape, so other paths stay as precise. */
static void skip_call(struct fs_walker *walker, struct fs_state *state, struct fs_exits *exits) {
    fs_havoc(walker, state, 0, false);
    fs_return_with(walker, state, fs_unknown(walker->interpreter.name, FS_STALE), exits);
}

/* If the same call is already under way, it will find all that this one could. */
static bool skip_recursion(struct fs_walker *walker, struct fs_state *state, uint64_t key,
                           struct fs_exits *exits) {
    const struct fs_frame *frame = walker->frame;
    while (frame && frame->key != key)
        frame = frame->caller;
    if (!frame)
        return false;
    walker->skipped_recursions += frame != walker->frame;
    skip_call(walker, state, exits);
    return true;
}

static bool is_too_long(const struct fs_walker *walker, uint32_t node) {
    return fs_is_costly(walker, node) ||
           (walker->is_checking_guard && (walker->slice.nodes[node].flags & FS_SLOW_GUARD));
}

/* Whether a call is followed for the sake of the goals beneath it. */
static bool seeks_goals(struct fs_walker *walker, const struct fs_state *state, uint32_t node) {
    if (!fs_in_slice(&walker->slice, node) || is_too_long(walker, node) || walker->is_priming)
        return false;
    if (fs_checks_limits(walker) || (walker->query->is_program && walker->steps < STEPS_TO_SPARE))
        return true;
    /* After a long walk, the GPU counts as the cause for all that it never entered. */
    const struct fs_reach_query *first = walker->query->seeks_causes_of;
    if (first && first->steps > STEPS_TO_SPARE && !first->was_entered[node])
        fs_mark_beneath(&walker->slice, node, FS_SETTLED);
    /* An unsure path has nothing to add where other paths have come before. */
    return (state->scenarios == FS_ALL_SCENARIOS && !first) ||
           !fs_check_settled(&walker->slice, node, &walker->interpreter.sets.work);
}

static void note_cost(struct fs_walker *walker, struct own_call call, bool is_for_goals,
                      uint64_t steps_taken) {
    /* The check of a guard stops early by design, which says nothing about the function's cost. */
    bool is_costly = is_for_goals
                         ? !walker->is_checking_guard && steps_taken > walker->budget.entry / 2
                         : !fs_in_slice(&walker->slice, call.node) && steps_taken > call.steps;
    if (is_costly)
        fs_note_costly(walker, call.node);
}

/* A helper that has nothing to do with the GPU is better not followed if that brings in doubt. */
static bool has_needless_doubt(const struct fs_walker *walker, const struct fs_state *before,
                               uint32_t node, const struct fs_footprint *arguments,
                               const struct fs_exits *exits) {
    const struct fs_state *after = fs_first_returned(exits);
    return after && before->scenarios == FS_ALL_SCENARIOS &&
           after->doubt == FS_DOUBT_CHANGED_MEMORY && !arguments->gpu_marks &&
           !arguments->has_slice_node && after->tests == before->tests &&
           !fs_get_node(walker->graph, node)->ask_distance;
}

/*
 * A call just before a throw or an exit mostly builds an error message, and a library has very
 * many. A replay follows even those, since a fallback may end the program too.
 */
static bool precedes_dead_end(struct fs_walker *walker) {
    bool follows_all =
        fs_is_replaying(walker) || (walker->query->is_program && fs_is_small_program(walker));
    return !follows_all && walker->frame->after_call &&
           fs_is_dead_end(walker, walker->frame->after_call);
}

static void call_function(struct fs_walker *walker, struct fs_state *state, uint64_t address,
                          uint32_t node, struct fs_exits *exits) {
    struct fs_footprint arguments = fs_argument_footprint(walker, state);
    bool is_for_goals = seeks_goals(walker, state, node);
    struct own_call call = {address, node,
                            .key = fs_mix(arguments.digest, fs_mix(address, state->scenarios)),
                            .steps = is_for_goals ? 0 : fs_steps_worth(walker, node, &arguments)};
    if (fs_in_slice(&walker->slice, node) && is_too_long(walker, node))
        fs_give_up_beneath(walker, node, FS_DOUBT_BUDGET);
    bool is_optional = !is_for_goals && !arguments.has_slice_node;
    if ((!is_for_goals && !call.steps) ||
        (is_optional && fs_node_never_returns(walker->graph, node))) {
        fs_call_unfollowed(walker, state, node, 0, exits);
        return;
    }
    if (is_optional && precedes_dead_end(walker)) {
        walker->throwing_calls++;
        walker->has_skipped_code = true;
        fs_note_skipped(walker, node);
        skip_call(walker, state, exits);
        return;
    }
    uint64_t summary_key = fs_summary_key(walker, state, call.key);
    if (fs_summary_apply(walker, summary_key, node, state, exits) ||
        skip_recursion(walker, state, call.key, exits))
        return;

    uint64_t first_step = walker->steps;
    size_t first_arrival = fs_arrival_count(walker);
    uint64_t skipped_recursions = walker->skipped_recursions;
    struct fs_exits own = {0};
    enum fs_doubt given_up = enter(walker, state, call, &own);
    if (given_up) {
        if (is_for_goals)
            fs_give_up_beneath(walker, node, given_up);
        note_cost(walker, call, is_for_goals, walker->steps - first_step);
        fs_call_unfollowed(walker, state, node, 0, exits);
        return;
    }
    if (!is_for_goals && has_needless_doubt(walker, state, node, &arguments, &own)) {
        fs_exits_destroy(walker, &own);
        fs_note_costly(walker, node);
        fs_call_unfollowed(walker, state, node, 0, exits);
        return;
    }
    if (is_for_goals)
        fs_check_settled(&walker->slice, node, &walker->interpreter.sets.work);
    fs_note_visit(walker, node, walker->steps - first_step, own.returned[fs_track_of(state)]);
    if (walker->steps - first_step > STEPS_WORTH_A_SUMMARY &&
        walker->skipped_recursions == skipped_recursions &&
        (is_for_goals || !walker->query->is_program))
        fs_summary_add(walker, summary_key, state, first_arrival, &own);
    fs_state_destroy(&walker->interpreter, state);
    fs_add_exits(walker, exits, &own);
}

/* A retpoline only jumps through a register. Gives that register, or NULL for any other code. */
static const struct fs_operand *register_jumped_through(struct fs_walker *walker, uint64_t address,
                                                        struct fs_instruction *room) {
    const struct fs_instruction *first = fs_code_instruction(walker->graph->code, address, room);
    const struct fs_operation *jump = first && first->count == 1 ? first->operations : NULL;
    return jump && jump->code == FS_OP_JUMP && jump->a.kind == FS_OPERAND_REGISTER ? &jump->a
                                                                                   : NULL;
}

static void call_address(struct fs_walker *walker, struct fs_state *state, uint64_t address,
                         struct fs_exits *exits) {
    struct fs_graph *graph = walker->graph;
    address = fs_code_destination(graph->code, address);
    uint32_t node = fs_node_by_address(graph, address);
    if (!node)
        node = fs_node_by_address(graph, fs_function_at(graph->program, address).start);
    /* Running a stub would only show that it launches its kernel. */
    if (!fs_is_small_program(walker) && fs_get_node(graph, node)->address == address)
        node = fs_goal_of_stub(&walker->slice, node) ?: node;
    const struct fs_graph_node *callee = fs_get_node(graph, node);
    bool is_goal = fs_goal_of(&walker->slice, node);
    /* A function that leads to a goal is the program's own, whatever its name. */
    bool may_be_known =
        node && callee->address == address && (is_goal || !fs_in_slice(&walker->slice, node));
    enum fs_call_kind call = may_be_known ? fs_node_call(graph, node) : FS_CALL_UNKNOWN;
    const struct fs_value sizes = FS_NEXT_LAUNCH;
    if (is_goal)
        fs_use_goal(walker, state, node, &sizes);
    if (call)
        fs_call_known(walker, state, call, exits);
    else if (is_goal || callee->is_kernel)
        fs_call_known(walker, state, FS_CALL_KERNEL_STUB, exits);
    else if (node && callee->kind == FS_NODE_FUNCTION)
        call_function(walker, state, address, node, exits);
    else
        fs_call_unfollowed(walker, state, node, 0, exits);
}

/*
 * The scenarios in which a pointer that may depend on the GPU holds its candidate number `index`.
 * Surely one of them is called, so the first two candidates share all the scenarios between them.
 */
static uint64_t scenarios_of_candidate(struct fs_value target, size_t index) {
    if (target.count > 2 && index > 1)
        return 0;
    return fs_is_listed(target) && index ? ~fs_name_of(target) : fs_name_of(target);
}

void fs_make_call(struct fs_walker *walker, struct fs_state *state, struct fs_value target,
                  struct fs_exits *exits) {
    struct fs_instruction room;
    const struct fs_operand *through =
        fs_is_number(target) ? register_jumped_through(walker, target.number, &room) : NULL;
    if (through)
        target = fs_read(&walker->interpreter, state, through);
    walker->steps += 2;
    if (target.marks & FS_FROM_GPU)
        fs_note_test(walker, state);
    /* The pointer may by now hold any function whose address the program has stored. */
    walker->has_skipped_code |= (target.marks & FS_STALE) != 0;
    if (fs_is_number(target)) {
        call_address(walker, state, target.number, exits);
        return;
    }
    for (size_t i = 0; i < fs_number_count(target); i++) {
        walker->steps += 2;
        struct fs_state *own = fs_state_copy(&walker->interpreter, state);
        own->forks = fs_mix(own->forks, i);
        if (target.marks & FS_DOUBTFUL)
            fs_limit_scenarios(own, scenarios_of_candidate(target, i), fs_doubt_of(target.marks));
        call_address(walker, own, fs_number_at(&walker->interpreter.sets, target, i), exits);
    }
    if (fs_is_listed(target))
        fs_state_destroy(&walker->interpreter, state);
    else if (fs_looks_like_attribute_call(walker, state))
        fs_call_known(walker, state, FS_CALL_ATTRIBUTE, exits);
    else
        fs_call_unfollowed(walker, state, 0, target.marks & FS_DOUBTFUL, exits);
}

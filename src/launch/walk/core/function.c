#include "launch/walk/core/function.h"

#include "launch/walk/core/branches.h"
#include "launch/walk/core/exceptions.h"
#include "launch/walk/core/footprint.h"
#include "launch/walk/core/pending.h"
#include "launch/walk/core/replay.h"
#include "launch/walk/core/writers.h"

enum { MOST_STATE_BYTES = 48 << 20, MOST_SET_BYTES = 16 << 20, WORK_A_STEP = 8 };

static void lose_track(struct fs_walker *walker, struct fs_state *state) {
    walker->frame->given_up = FS_DOUBT_UNKNOWN_JUMP;
    fs_state_destroy(&walker->interpreter, state);
}

/* `is_unforeseen` says that the flow does not know of this way to the address. */
static void go_to(struct fs_walker *walker, struct fs_state *state, uint64_t address,
                  bool is_unforeseen) {
    size_t points = walker->flow.points.count;
    struct fs_point *point = fs_point_at(&walker->flow, address);
    walker->steps += walker->flow.points.count - points;
    if (!point) {
        lose_track(walker, state);
        return;
    }
    point->is_join |= is_unforeseen;
    fs_wait_at(walker, point, state);
}

/* Runs the handlers of an exception that the call which this frame is making has thrown. */
static void pass_exception(struct fs_walker *walker, struct fs_state *state) {
    struct fs_frame *frame = walker->frame;
    uint64_t pad = fs_useful_pad(walker, frame);
    if (pad) {
        fs_return_from_call(&walker->interpreter, state, fs_unknown(walker->interpreter.name, 0));
        go_to(walker, state, pad, true);
    } else if (fs_has_useful_pad_above(walker, frame)) {
        fs_add_exit(walker, frame->exits.thrown, state);
    } else {
        fs_state_destroy(&walker->interpreter, state);
    }
}

/* Gives the state that goes on to the next instruction, if there is one. */
static struct fs_state *make_call(struct fs_walker *walker, const struct fs_point *point,
                                  struct fs_state *state, struct fs_value target,
                                  bool is_tail_call) {
    struct fs_frame *frame = walker->frame;
    struct fs_exits exits = {0};
    frame->site = point->address;
    frame->after_call = is_tail_call ? 0 : point->address + point->length;
    struct fs_state *before =
        fs_watches_exceptions(walker, frame) ? fs_state_copy(&walker->interpreter, state) : NULL;
    uint64_t throwing_calls = walker->throwing_calls;
    if (is_tail_call)
        fs_stack_pointer(&walker->interpreter, state)->number +=
            walker->graph->program->processor->return_address_bytes;
    walker->on_call(walker, state, target, &exits);
    /* A function that was not followed may throw, but nothing shows that it ever does. */
    if (before && walker->throwing_calls != throwing_calls) {
        fs_limit_scenarios(before, 0, FS_DOUBT_EXCEPTION);
        fs_havoc(walker, before, 0, true);
        pass_exception(walker, before);
    } else {
        fs_state_destroy(&walker->interpreter, before);
    }
    for (size_t i = 0; i < FS_TRACKS; i++) {
        if (exits.thrown[i])
            pass_exception(walker, exits.thrown[i]);
        if (is_tail_call)
            fs_add_exit(walker, frame->exits.returned, exits.returned[i]);
        else if (!point->next)
            fs_state_destroy(&walker->interpreter, exits.returned[i]);
    }
    if (is_tail_call || !point->next)
        return NULL;
    struct fs_state *first = fs_first_returned(&exits);
    for (size_t i = 0; i < FS_TRACKS; i++)
        if (exits.returned[i] && exits.returned[i] != first)
            fs_wait_at(walker, point->next, exits.returned[i]);
    return first;
}

/*
 * A jump out of the function is a tail call if its frame has been popped. Otherwise it goes to a
 * part of the function that the compiler has split off.
 */
static void jump_to(struct fs_walker *walker, const struct fs_point *point, struct fs_state *state,
                    struct fs_value target, bool is_direct) {
    struct fs_graph *graph = walker->graph;
    bool is_popped =
        fs_same_value(*fs_stack_pointer(&walker->interpreter, state), walker->frame->stack);
    if (!fs_is_number(target)) {
        if (is_popped && !(target.marks & FS_FROM_TABLE))
            make_call(walker, point, state, target, true);
        else
            lose_track(walker, state);
        return;
    }
    struct fs_extent own = fs_function_at(graph->program, point->address);
    bool is_inside = target.number >= own.start && target.number < own.end;
    if (!is_inside && is_popped &&
        (fs_node_by_address(graph, target.number) ||
         fs_code_destination(graph->code, target.number) != target.number))
        make_call(walker, point, state, target, true);
    else
        go_to(walker, state, target.number, !is_inside || !is_direct);
}

static void jump(struct fs_walker *walker, const struct fs_point *point, struct fs_state *state,
                 const struct fs_operation *exit) {
    struct fs_interpreter *interpreter = &walker->interpreter;
    struct fs_value target = fs_read(interpreter, state, &exit->a);
    if (target.marks & FS_FROM_GPU)
        fs_note_test(walker, state);
    /* If a switch's value has changed, the table has other cases that this does not come to. */
    if (fs_is_stale_element(target) && !walker->frame->given_up)
        walker->frame->given_up = FS_DOUBT_CHANGED_MEMORY;
    if (target.base != FS_BASE_SET) {
        jump_to(walker, point, state, target, exit->a.kind == FS_OPERAND_NUMBER);
        return;
    }
    state->forks = fs_mix(state->forks, point->address);
    if (((target.marks & FS_DOUBTFUL) && !fs_is_sampling(walker)) ||
        fs_is_sparse(interpreter, state, target))
        fs_limit_scenarios(state, 0, FS_DOUBT_GPU_TEST);
    for (size_t i = 0; i < target.count; i++)
        jump_to(walker, point, fs_state_copy(interpreter, state),
                fs_known(fs_number_at(&interpreter->sets, target, i), 0), false);
    if (target.marks & FS_OPEN)
        jump_to(walker, point, state, fs_unknown(0, target.marks & FS_TAINTS), false);
    else
        fs_state_destroy(interpreter, state);
}

/* Gives the state that goes on to the next instruction, if it need not wait. */
static struct fs_state *branch(struct fs_walker *walker, const struct fs_point *point,
                               struct fs_state *state, const struct fs_operation *exit) {
    struct fs_interpreter *interpreter = &walker->interpreter;
    struct fs_cpu_flags flags;
    enum fs_condition condition = fs_jump_condition(interpreter, state, exit, &flags);
    struct fs_branch_sides sides = fs_decide_branch(walker, point, state, &flags, condition);
    if (!sides.is_taken[0])
        return state;
    if (sides.is_taken[1]) {
        /* A side that loses all scenarios goes on apart, so the other has not really divided. */
        if (!state->scenarios || (sides.scenarios[0] && sides.scenarios[1]))
            state->forks = fs_mix(state->forks, point->address);
        struct fs_state *other = fs_state_copy(interpreter, state);
        struct fs_state *both[] = {state, other};
        for (unsigned i = 0; i < 2; i++) {
            bool is_possible =
                fs_assume(interpreter, both[i], &flags, (enum fs_condition)(condition ^ i));
            if (!sides.scenarios[i])
                both[i]->forks = fs_mix(both[i]->forks, point->address);
            both[i]->refusal = sides.refusals[i];
            fs_limit_scenarios(both[i], sides.scenarios[i], sides.doubt);
            /* Memory may have changed unseen, so a contradiction only makes a path unsure. */
            if (!is_possible && (walker->tested || fs_checks_limits(walker)))
                fs_limit_scenarios(both[i], 0, FS_DOUBT_CHANGED_MEMORY);
        }
        if (point->next)
            fs_wait_at(walker, point->next, other);
        else
            fs_state_destroy(interpreter, other);
    }
    jump(walker, point, state, exit);
    return NULL;
}

/* Runs from a point until the path ends, divides or meets another. */
static void run_straight(struct fs_walker *walker, struct fs_point *point, struct fs_state *state) {
    struct fs_interpreter *interpreter = &walker->interpreter;
    struct fs_frame *frame = walker->frame;
    while (state) {
        const struct fs_operation *exit = fs_point_exit(point);
        interpreter->name = fs_mix(frame->name, point->address);
        frame->site = point->address;
        frame->order = point->order;
        walker->steps += 1 + interpreter->sets.work / WORK_A_STEP;
        interpreter->sets.work %= WORK_A_STEP;
        for (size_t i = 0; i + (exit != NULL) < point->count; i++)
            fs_execute(interpreter, state, &point->operations[i]);
        if (!exit) {
        } else if (exit->code == FS_OP_CALL) {
            state = make_call(walker, point, state, fs_read(interpreter, state, &exit->a), false);
        } else if (exit->code == FS_OP_RETURN) {
            fs_add_exit(walker, frame->exits.returned, state);
            return;
        } else if (exit->code == FS_OP_JUMP && exit->condition == FS_ALWAYS) {
            jump(walker, point, state, exit);
            return;
        } else if (exit->code != FS_OP_STOP) {
            state = branch(walker, point, state, exit);
        }
        point = point->next;
        if (!point || walker->steps > frame->last_step) {
            fs_state_destroy(interpreter, state);
            return;
        }
        if (state && point->is_join) {
            fs_wait_at(walker, point, state);
            return;
        }
    }
}

static bool is_past_budget(const struct fs_walker *walker) {
    return walker->steps > walker->frame->last_step ||
           walker->interpreter.state_bytes > MOST_STATE_BYTES ||
           walker->interpreter.sets.numbers.size > MOST_SET_BYTES;
}

void fs_run_function(struct fs_walker *walker, struct fs_frame *frame, struct fs_state *state,
                     uint64_t address) {
    struct fs_frame *outer = walker->frame;
    struct fs_pending pending = {0};
    uint64_t name = walker->interpreter.name;
    walker->frame = frame;
    frame->pending = &pending;
    fs_note_entered(walker, frame->node);
    if (walker->query->was_entered && !walker->is_priming)
        walker->query->was_entered[frame->node] = true;
    frame->stack = *fs_stack_pointer(&walker->interpreter, state);
    go_to(walker, state, address, false);
    while (pending.waiting.size && !is_past_budget(walker)) {
        struct fs_point *point;
        state = fs_take_pending(walker, &point);
        /* A program may loop for ever. Error checks that share one exit only look like a loop. */
        if (fs_is_replaying(walker) && point->is_loop_head &&
            fs_in_slice(&walker->slice, frame->node) && !fs_is_dead_end(walker, point->address))
            fs_replay_goes_on(walker, state);
        run_straight(walker, point, state);
    }
    if (pending.waiting.size || walker->steps > frame->last_step)
        frame->given_up = FS_DOUBT_BUDGET;
    fs_pending_deinit(walker, &pending);
    frame->pending = NULL;
    walker->frame = outer;
    walker->interpreter.name = name;
}

/* What an entry returns, or leaves in memory, may be called by later code. */
static void escape_results(struct fs_walker *walker, const struct fs_state *last) {
    fs_escape_value(walker, last, last->registers[walker->graph->program->convention->results[0]],
                    FS_AS_RESULT);
    for (size_t i = 0; i < last->cell_count; i++)
        if (last->cells[i].base != FS_BASE_STACK && last->cells[i].value.base <= FS_BASE_SET)
            fs_escape_value(walker, last, last->cells[i].value, FS_INTO_MEMORY);
}

enum fs_doubt fs_run_alone(struct fs_walker *walker, uint32_t node, bool is_sure, uint64_t steps) {
    uint64_t address = fs_get_node(walker->graph, node)->address;
    uint64_t name = walker->interpreter.name;
    struct fs_frame frame = {.node = node,
                             .entry = node,
                             .name = fs_mix(address, node),
                             .last_step = walker->steps + steps};
    walker->interpreter.name = frame.name;
    struct fs_state *state = fs_state_create(&walker->interpreter);
    fs_limit_scenarios(state, is_sure ? FS_ALL_SCENARIOS : 0, FS_DOUBT_UNSEEN_CALLER);
    const struct fs_convention *convention = walker->graph->program->convention;
    for (size_t i = 0; fs_is_sampling(walker) && i < convention->argument_count; i++)
        state->registers[convention->arguments[i]].marks |= FS_FROM_CALLER;
    fs_run_function(walker, &frame, state, address);
    for (size_t i = 0; i < FS_TRACKS; i++)
        if (frame.exits.returned[i]) {
            escape_results(walker, frame.exits.returned[i]);
            fs_replay_return(walker, frame.exits.returned[i], walker->query->is_program);
        }
    fs_exits_destroy(walker, &frame.exits);
    walker->interpreter.name = name;
    return frame.given_up;
}

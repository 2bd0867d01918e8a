#include "launch/walk/core/branches.h"

#include "cuda/tables.h"
#include "launch/domain/guess.h"
#include "launch/walk/core/exceptions.h"
#include "launch/walk/core/pending.h"
#include "launch/walk/core/replay.h"

/*
 * Code such as `if (is_bf16 && major < 8) throw` refuses this GPU for some input. The paths that go
 * on cannot have that input, but the walk may not recognise it when it is tested again, so their
 * later branches on input become doubtful. That ends at the nearest function in the slice, whose
 * callers are taken to choose between unrelated tasks.
 */
static void constrain_other_paths(struct fs_walker *walker) {
    for (struct fs_frame *frame = walker->frame; frame; frame = frame->caller) {
        fs_constrain_pending(walker, frame->pending);
        for (size_t track = 0; track < FS_TRACKS; track++)
            if (frame->exits.returned[track])
                frame->exits.returned[track]->input_is_constrained = true;
        if (fs_in_slice(&walker->slice, frame->node))
            break;
    }
}

/* A hash picks the scenarios, so that a doubtful condition comes out alike wherever it is met. */
static uint64_t scenarios_where(const struct fs_cpu_flags *flags, enum fs_condition condition) {
    uint64_t name = fs_mix(fs_mix(fs_name_of(flags->a), fs_name_of(flags->b)), condition / 2);
    return condition % 2 ? ~name : name;
}

/* Whether a condition that can go either way may be one that the GPU decides. */
static bool is_doubtful(struct fs_walker *walker, const struct fs_state *state, unsigned marks,
                        const uint64_t targets[2]) {
    return (marks & FS_DOUBTFUL) || (state->tested && (marks & FS_STALE)) ||
           (state->input_is_constrained && !fs_is_dead_end(walker, targets[0]) &&
            !fs_is_dead_end(walker, targets[1]));
}

/* Such as 80 or 800, or one less, as in `> 79`. */
static bool is_capability_bound(uint64_t number) {
    enum { OLDEST = 60 };
    FS_EACH(row, fs_architectures) {
        uint64_t sm = (uint64_t)row->sm;
        if (sm >= OLDEST && (sm - number <= 1 || 10 * sm - number <= 1))
            return true;
    }
    return false;
}

/*
 * A library is often handed the GPU's capability or limits by its caller, as plain input. A test
 * against a number like one of those must therefore not show that a launch exceeds a limit.
 */
static bool may_test_limit(const struct fs_cpu_flags *flags) {
    enum { LEAST_SHARED = 32 << 10, MOST_SHARED = 256 << 10 };
    struct fs_value bound = fs_is_number(flags->a) ? flags->a : flags->b;
    if (!fs_is_number(bound) || flags->code != FS_OP_COMPARE)
        return false;
    return (bound.number >= LEAST_SHARED && bound.number <= MOST_SHARED) ||
           is_capability_bound(bound.number);
}

static bool selects_one_value(const struct fs_cpu_flags *flags, enum fs_condition condition) {
    return fs_is_number(flags->b) && fs_signed(flags->b.number, flags->size) > 1 &&
           (condition == FS_IF_EQUAL || condition == FS_IF_NOT_EQUAL);
}

/* Whether a jump to the target begins another turn of a loop. */
static bool goes_back(struct fs_walker *walker, const struct fs_point *point, uint64_t target) {
    struct fs_extent function = fs_function_at(walker->graph->program, point->address);
    const struct fs_point *head = target >= function.start && target < function.end
                                      ? fs_point_at(&walker->flow, target)
                                      : NULL;
    return head && head->is_loop_head && head->order >= point->order;
}

/* The program tests the status of a call that the GPU refuses. */
static void split_refusal(struct fs_walker *walker, struct fs_state *state,
                          const struct fs_cpu_flags *flags, enum fs_condition condition,
                          struct fs_branch_sides *sides) {
    if (!(flags->a.marks & FS_REFUSAL) || !fs_is_number(flags->b) || !state->refusal)
        return;
    bool success_holds = fs_holds(condition, flags->code, 0, flags->b.number, flags->size);
    sides->refusals[!success_holds] = FS_REFUSAL_SUPPOSED_AWAY;
    sides->refusals[success_holds] = FS_REFUSAL_NOTICED;
    walker->tested = true;
}

struct fs_branch_sides fs_decide_branch(struct fs_walker *walker, const struct fs_point *point,
                                        struct fs_state *state, const struct fs_cpu_flags *flags,
                                        enum fs_condition condition) {
    struct fs_truth truth = fs_evaluate(&walker->interpreter.sets, flags, condition);
    const uint64_t targets[] = {(uint64_t)fs_point_exit(point)->a.number,
                                point->address + point->length};
    struct fs_branch_sides sides = {.is_taken = {truth.can_hold, truth.can_fail},
                                    .scenarios = {FS_ALL_SCENARIOS, FS_ALL_SCENARIOS},
                                    .doubt = fs_doubt_of(truth.marks),
                                    .refusals = {state->refusal, state->refusal}};
    bool is_open = truth.can_hold && truth.can_fail;
    fs_note_bound(&walker->interpreter, state, flags, condition);
    if (is_open && fs_checks_limits(walker) && may_test_limit(flags))
        truth.marks |= FS_DOUBTFUL;
    if (is_open && !fs_is_replaying(walker))
        split_refusal(walker, state, flags, condition, &sides);
    else if ((flags->a.marks & FS_REFUSAL) && state->refusal == FS_REFUSAL_UNTESTED &&
             fs_is_replaying(walker))
        state->refusal = sides.refusals[0] = sides.refusals[1] = FS_REFUSAL_NOTICED;
    if (!is_open && (truth.marks & FS_FROM_GPU)) {
        fs_note_test(walker, state);
        if (state->scenarios && fs_is_dead_end(walker, targets[truth.can_fail]))
            constrain_other_paths(walker);
    }
    if (!is_open && (truth.marks & FS_STALE)) {
        /*
         * The value may have changed. After a test of the GPU, it may also be that test's result.
         */
        sides.is_taken[0] = sides.is_taken[1] = true;
        if (state->tested || fs_checks_limits(walker))
            sides.scenarios[truth.can_hold] = 0;
    } else if (is_open && state->scenarios && !fs_is_sampling(walker) &&
               is_doubtful(walker, state, truth.marks, targets)) {
        sides.scenarios[0] = scenarios_where(flags, condition);
        sides.scenarios[1] = ~sides.scenarios[0];
        for (unsigned side = 0; side < 2 && !state->input_is_constrained; side++)
            if (fs_holds_for_guess(&walker->interpreter, flags,
                                   (enum fs_condition)(condition ^ side)))
                sides.scenarios[side] = FS_ALL_SCENARIOS;
        /* A loop is taken to end, however many turns the GPU may make it take. */
        for (unsigned side = 0; side < 2; side++)
            if (goes_back(walker, point, targets[side]) &&
                !goes_back(walker, point, targets[!side]))
                sides.scenarios[!side] = FS_ALL_SCENARIOS;
    } else if (is_open && fs_is_sparse(&walker->interpreter, state, flags->a) &&
               selects_one_value(flags, condition)) {
        /* A program may have a case for gcd(4, n) == 16, but its launch shows no excess. */
        sides.scenarios[condition == FS_IF_NOT_EQUAL] = 0;
    }
    walker->tested |= is_open && (truth.marks & FS_DOUBTFUL);
    return sides;
}

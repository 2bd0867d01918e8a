#include "launch/walk/core/replay.h"

/* What is known of one launch, which is a place, a chain of calls and the sizes. */
enum {
    MADE_ON_SUCCESS = 1,    /* some path makes it when no call fails */
    FOLLOWS_SUCCESS = 2,    /* and that path has surely made a call that is supposed to succeed */
    PRECEDES_REFUSAL = 4,   /* it comes first, as it does at the top of a loop */
    EXCEEDS_ON_FAILURE = 8, /* the GPU has refused it */
};

static bool takes_notes(const struct fs_walker *walker) {
    return fs_is_replaying(walker) && fs_is_on_real_path(walker);
}

/* The goal for which a call on this path has really failed, or NULL. */
static struct fs_goal *failed_goal(const struct fs_walker *walker, const struct fs_state *state) {
    return takes_notes(walker) && state->refusal >= FS_REFUSAL_UNTESTED
               ? fs_goal_of(&walker->slice, state->refused_goal)
               : NULL;
}

void fs_replay_goes_on(struct fs_walker *walker, const struct fs_state *state) {
    struct fs_goal *goal = failed_goal(walker, state);
    if (goal)
        goal->seen.survives_refusal = true;
}

void fs_replay_return(struct fs_walker *walker, const struct fs_state *state, bool is_main) {
    if (!state || !failed_goal(walker, state))
        return;
    struct fs_value status = state->registers[walker->graph->program->convention->results[0]];
    bool fails = is_main && fs_is_listed(status);
    for (size_t i = 0; i < fs_number_count(status); i++)
        fails &= (uint32_t)fs_number_at(&walker->interpreter.sets, status, i) != 0;
    if (!fails)
        fs_replay_goes_on(walker, state);
}

enum fs_refusal fs_replay_refusal(struct fs_walker *walker, const struct fs_state *state,
                                  uint32_t node) {
    /* A path remembers one refusal only, so the end of the earlier one will not be seen. */
    if (state->refused_goal != node)
        fs_replay_goes_on(walker, state);
    bool is_supposed =
        fs_is_replaying(walker) && (walker->query->replay->supposes_success ||
                                    fs_goal_of(&walker->slice, node)->supposes_success);
    return is_supposed ? FS_REFUSAL_SUPPOSED_AWAY : FS_REFUSAL_UNTESTED;
}

static uint32_t *notes_on(struct fs_walker *walker, struct fs_launch_sizes sizes) {
    uint64_t shape = fs_mix(fs_mix(sizes.threads, sizes.block_depth), sizes.grid_height);
    uint64_t digest = fs_mix(fs_mix(shape, sizes.dynamic_shared), sizes.cluster_blocks);
    return fs_index_slot(&walker->query->replay->launches,
                         fs_mix(walker->interpreter.name, digest));
}

/* Once the program has seen an error, a launch that success may not lead to counts too. */
static bool is_fallback(uint32_t notes, const struct fs_state *state) {
    if (notes & (FOLLOWS_SUCCESS | PRECEDES_REFUSAL))
        return false;
    return !(notes & MADE_ON_SUCCESS) || state->refusal == FS_REFUSAL_NOTICED;
}

/* Gives the notes on the launch. `own` is the goal that it cannot be a fallback for, or NULL. */
static uint32_t *note_launch(struct fs_walker *walker, const struct fs_state *state,
                             struct fs_launch_sizes sizes, const struct fs_goal *own) {
    uint32_t *notes = notes_on(walker, sizes);
    struct fs_goal *goal = failed_goal(walker, state);
    if (walker->query->replay->supposes_success)
        *notes |= MADE_ON_SUCCESS | (state->refusal ? FOLLOWS_SUCCESS : 0);
    else if (!walker->has_refused)
        *notes |= PRECEDES_REFUSAL;
    /* If a launch that was refused now fits, the program has come back with another kernel. */
    else if (goal && goal != own &&
             (is_fallback(*notes, state) || (!own && (*notes & EXCEEDS_ON_FAILURE))))
        goal->seen.has_fallback = goal->seen.survives_refusal = true;
    return notes;
}

void fs_replay_launch(struct fs_walker *walker, const struct fs_state *state,
                      struct fs_launch_sizes sizes) {
    if (takes_notes(walker))
        note_launch(walker, state, sizes, NULL);
}

void fs_replay_excess(struct fs_walker *walker, const struct fs_state *state, uint32_t node,
                      struct fs_launch_sizes sizes) {
    if (!takes_notes(walker))
        return;
    struct fs_goal *goal = fs_goal_of(&walker->slice, node);
    uint32_t *notes = note_launch(walker, state, sizes, goal);
    if (walker->query->replay->supposes_success)
        return;
    /* What the program did about an earlier error does not excuse this one. */
    if (!(*notes & EXCEEDS_ON_FAILURE))
        goal->seen.has_fallback = false;
    *notes |= EXCEEDS_ON_FAILURE;
}

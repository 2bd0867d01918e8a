#include "launch/walk/core/walker.h"

bool fs_approach_goal(struct fs_walker *walker) {
    if (walker->is_checking_guard && !walker->is_priming) {
        walker->guard_is_open = true;
        for (struct fs_frame *frame = walker->frame; frame; frame = frame->caller)
            frame->last_step = 0;
    }
    return fs_is_on_real_path(walker);
}

void fs_give_up_beneath(struct fs_walker *walker, uint32_t node, enum fs_doubt doubt) {
    if (fs_approach_goal(walker))
        fs_mark_unexplored(&walker->slice, node, doubt);
}

void fs_limit_scenarios(struct fs_state *state, uint64_t scenarios, enum fs_doubt doubt) {
    if (!state->doubt && (state->scenarios & ~scenarios))
        state->doubt = (uint8_t)doubt;
    state->scenarios &= scenarios;
}

void fs_note_test(struct fs_walker *walker, struct fs_state *state) {
    state->tests |= (uint64_t)1 << walker->frame->depth;
    state->tested = walker->tested = true;
}

bool fs_absorb_state(struct fs_walker *walker, struct fs_state *into, struct fs_state *state,
                     bool widens) {
    enum { CELLS_A_STEP = 16 };
    walker->steps += 2 + state->cell_count / CELLS_A_STEP;
    bool changed = fs_state_join(&walker->interpreter, into, state, widens);
    fs_state_destroy(&walker->interpreter, state);
    return changed;
}

void fs_add_exit(struct fs_walker *walker, struct fs_state *exits[FS_TRACKS],
                 struct fs_state *state) {
    if (!state)
        return;
    struct fs_state **exit = &exits[fs_track_of(state)];
    if (*exit)
        fs_absorb_state(walker, *exit, state, false);
    else
        *exit = state;
}

void fs_return_with(struct fs_walker *walker, struct fs_state *state, struct fs_value result,
                    struct fs_exits *exits) {
    fs_return_from_call(&walker->interpreter, state, result);
    fs_add_exit(walker, exits->returned, state);
}

void fs_add_exits(struct fs_walker *walker, struct fs_exits *exits, const struct fs_exits *from) {
    for (size_t i = 0; i < FS_TRACKS; i++) {
        fs_add_exit(walker, exits->returned, from->returned[i]);
        fs_add_exit(walker, exits->thrown, from->thrown[i]);
    }
}

void fs_exits_destroy(struct fs_walker *walker, struct fs_exits *exits) {
    for (size_t i = 0; i < FS_TRACKS; i++) {
        fs_state_destroy(&walker->interpreter, exits->returned[i]);
        fs_state_destroy(&walker->interpreter, exits->thrown[i]);
    }
    *exits = (struct fs_exits){0};
}

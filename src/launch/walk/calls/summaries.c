#include "launch/walk/calls/summaries.h"

#include "launch/walk/core/footprint.h"
#include "launch/walk/core/replay.h"
#include "launch/walk/core/routes.h"
#include "launch/walk/core/sizes.h"

struct call_summary {
    struct fs_value result;
    bool returns, tests_gpu;
    size_t first_arrival, end_arrival;
};

struct fs_summaries {
    FS_ARRAY(struct call_summary) all;
    struct fs_index numbers; /* a key to an index in `all`, from 1 */
};

static void release(void *value) {
    fs_index_deinit(&((struct fs_summaries *)value)->numbers);
}

struct fs_summaries *fs_summaries_create(struct fs_walker *walker) {
    return fs_alloc_owner(&walker->arena, sizeof(struct fs_summaries), release);
}

/* The sizes of the next launch count as well. */
static uint64_t digest_of_gpu_values(const struct fs_state *state) {
    uint64_t digest = 0;
    for (size_t i = 0; i < state->cell_count; i++) {
        const struct fs_memory_cell *cell = &state->cells[i];
        if ((cell->value.marks & (FS_FROM_GPU | FS_DOUBTFUL)) || cell->base == FS_NEXT_LAUNCH.base)
            digest += fs_mix(fs_is_number(cell->value) ? cell->value.number : 0, cell->size);
    }
    return digest;
}

uint64_t fs_summary_key(const struct fs_walker *walker, const struct fs_state *state,
                        uint64_t arguments) {
    if (fs_is_replaying(walker))
        arguments = fs_mix(arguments, fs_mix(state->refused_goal, state->refusal));
    return fs_mix(arguments, digest_of_gpu_values(state)) + state->tested +
           (uint64_t)2 * state->input_is_constrained + (uint64_t)4 * walker->is_priming +
           (uint64_t)8 * (state->refusal == FS_REFUSAL_NOTICED);
}

/*
 * A summary cannot tell of doubt that the call added, of what it allocated, or of what it cached.
 */
static bool can_summarise(const struct fs_state *before, const struct fs_state *after,
                          struct fs_value result) {
    return after->scenarios == before->scenarios &&
           after->input_is_constrained == before->input_is_constrained &&
           (fs_is_number(result) || (!fs_is_local_address(result) && result.base != FS_BASE_SET)) &&
           digest_of_gpu_values(after) == digest_of_gpu_values(before);
}

void fs_summary_add(struct fs_walker *walker, uint64_t key, const struct fs_state *before,
                    size_t first_arrival, const struct fs_exits *exits) {
    struct fs_summaries *summaries = walker->summaries;
    const struct fs_state *after = exits->returned[fs_track_of(before)];
    struct call_summary summary = {.returns = after != NULL,
                                   .tests_gpu = !after && walker->tested,
                                   .first_arrival = first_arrival,
                                   .end_arrival = fs_arrival_count(walker)};
    for (size_t track = 0; track < FS_TRACKS; track++) {
        const struct fs_state *other = exits->returned[track];
        if (other && (!after || other->refusal != after->refusal))
            return;
    }
    if (after) {
        summary.result = after->registers[walker->graph->program->convention->results[0]];
        summary.tests_gpu = after->tests >> walker->frame->depth & 1;
        if (!can_summarise(before, after, summary.result))
            return;
    }
    *FS_PUSH(&walker->arena, summaries->all) = summary;
    *fs_index_slot(&summaries->numbers, key) = (uint32_t)summaries->all.count;
}

bool fs_summary_apply(struct fs_walker *walker, uint64_t key, uint32_t callee,
                      struct fs_state *state, struct fs_exits *exits) {
    uint32_t number = fs_index_get(&walker->summaries->numbers, key);
    if (!number)
        return false;
    struct call_summary summary = walker->summaries->all.items[number - 1];
    fs_repeat_arrivals(walker, summary.first_arrival, summary.end_arrival, callee);
    if (summary.tests_gpu)
        fs_note_test(walker, state);
    walker->throwing_calls++;
    fs_havoc(walker, state, 0, false);
    if (!fs_is_number(summary.result))
        summary.result = fs_unknown(walker->interpreter.name, summary.result.marks & FS_TAINTS);
    if (summary.returns)
        fs_return_with(walker, state, summary.result, exits);
    else
        fs_add_exit(walker, exits->thrown, state);
    return true;
}

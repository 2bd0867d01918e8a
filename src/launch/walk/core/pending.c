#include "launch/walk/core/pending.h"

#include "base/map.h"

enum { JOINS_BEFORE_WIDENING = 3, MOST_UNROLLED = 48, MOST_RESTARTS = 4, PLACES_A_STEP = 16 };

struct waiting_place {
    struct fs_point *point;
    struct fs_state *state;
    unsigned joins, unrolled, restarts;
    bool waits;
};

static struct waiting_place *place_at(const struct fs_pending *pending, uint32_t number) {
    return (struct waiting_place *)(void *)pending->places.data + number;
}

static uint32_t *waiting_list(const struct fs_pending *pending, size_t *count) {
    *count = pending->waiting.size / sizeof(uint32_t);
    return (uint32_t *)(void *)pending->waiting.data;
}

void fs_pending_deinit(struct fs_walker *walker, struct fs_pending *pending) {
    for (uint32_t i = 0; i < pending->places.size / sizeof(struct waiting_place); i++)
        fs_state_destroy(&walker->interpreter, place_at(pending, i)->state);
    fs_buffer_deinit(&pending->places);
    fs_buffer_deinit(&pending->waiting);
    fs_index_deinit(&pending->place_numbers);
}

/* The list is kept sorted by the points' order. */
static void add_waiting(struct fs_walker *walker, struct fs_pending *pending, uint32_t number) {
    size_t count;
    fs_buffer_append(&pending->waiting, FS_KEY(number));
    uint32_t *list = waiting_list(pending, &count);
    uint32_t order = place_at(pending, number)->point->order;
    size_t at = count - 1;
    for (; at > 0 && place_at(pending, list[at - 1])->point->order > order; at--)
        list[at] = list[at - 1];
    list[at] = number;
    place_at(pending, number)->waits = true;
    walker->steps += (count - at) / PLACES_A_STEP;
}

/*
 * Without optimisation, `a && b` sets a byte to 0 or 1 on separate paths, which then meet and test
 * it. Joining them before that test would lose which path goes where.
 */
static bool tests_byte_at_once(const struct fs_point *point) {
    const struct fs_operation *test = point->operations;
    const struct fs_operation *exit = point->next ? fs_point_exit(point->next) : NULL;
    return point->is_join && point->count == 1 && test->a.kind == FS_OPERAND_REGISTER &&
           (test->code == FS_OP_TEST || test->code == FS_OP_COMPARE) && test->a.size == 1 && exit &&
           exit->code == FS_OP_JUMP;
}

static uint32_t find_place(const struct fs_frame *frame, struct fs_point *point,
                           const struct fs_state *state) {
    struct fs_pending *pending = frame->pending;
    uint64_t key = tests_byte_at_once(point) ? fs_mix(point->address, frame->site) : point->address;
    uint32_t *known = fs_index_slot(&pending->place_numbers, key * FS_TRACKS + fs_track_of(state));
    if (!*known) {
        struct waiting_place added = {.point = point};
        fs_buffer_append(&pending->places, FS_KEY(added));
        *known = (uint32_t)(pending->places.size / sizeof added);
    }
    return *known - 1;
}

/*
 * On each turn of an outer loop, an inner one can be run turn by turn again if it is not joined
 * with its last run. Only a small program can afford that.
 */
static bool starts_afresh(const struct fs_walker *walker, const struct waiting_place *place) {
    bool is_next_turn = place->point->is_loop_head && place->point->order >= walker->frame->order;
    return !place->waits && !is_next_turn && place->restarts < MOST_RESTARTS &&
           place->state->scenarios && walker->query->is_program && fs_is_small_program(walker);
}

/* A loop whose every branch is known is run turn by turn, as when a table is searched. */
void fs_wait_at(struct fs_walker *walker, struct fs_point *point, struct fs_state *state) {
    struct fs_frame *frame = walker->frame;
    /* In a sample, tests of the GPU cost no scenarios. No GPU would make this path a sure one. */
    if (!state->scenarios && fs_is_sampling(walker)) {
        fs_state_destroy(&walker->interpreter, state);
        return;
    }
    uint32_t number = find_place(frame, point, state);
    struct waiting_place *place = place_at(frame->pending, number);
    walker->interpreter.name = fs_mix(frame->name, point->address + 1);
    if (!place->state) {
        place->state = state;
    } else if (!place->waits && place->state->forks == state->forks &&
               place->unrolled++ < MOST_UNROLLED) {
        fs_state_destroy(&walker->interpreter, place->state);
        place->state = state;
    } else if (starts_afresh(walker, place)) {
        fs_state_destroy(&walker->interpreter, place->state);
        *place = (struct waiting_place){point, state, .restarts = place->restarts + 1};
    } else {
        place->joins += !place->waits;
        if (!fs_absorb_state(walker, place->state, state, place->joins >= JOINS_BEFORE_WIDENING))
            return;
    }
    if (!place->waits)
        add_waiting(walker, frame->pending, number);
}

/*
 * Where paths meet, the state stays behind too, to show whether a later path brings anything new.
 */
struct fs_state *fs_take_pending(struct fs_walker *walker, struct fs_point **point) {
    struct fs_pending *pending = walker->frame->pending;
    size_t count;
    const uint32_t *list = waiting_list(pending, &count);
    if (!count)
        return NULL;
    struct waiting_place *place = place_at(pending, list[count - 1]);
    struct fs_state *state = place->state;
    pending->waiting.size -= sizeof *list;
    place->waits = false;
    *point = place->point;
    if (place->point->is_join)
        return fs_state_copy(&walker->interpreter, state);
    place->state = NULL;
    return state;
}

void fs_constrain_pending(struct fs_walker *walker, const struct fs_pending *pending) {
    size_t count;
    const uint32_t *list = waiting_list(pending, &count);
    walker->steps += count / PLACES_A_STEP;
    for (size_t i = 0; i < count; i++)
        place_at(pending, list[i])->state->input_is_constrained = true;
}

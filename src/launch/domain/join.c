/* Joins the states of paths that meet into one state that covers them all. */
#include "launch/domain/state.h"

struct join {
    struct fs_interpreter *interpreter;
    const struct fs_state *first, *second;
    bool widens, changed;
    unsigned marks; /* for values that differ */
};

static bool is_capability(struct fs_value value) {
    enum { LOWEST_MAJOR = 3 };
    return fs_is_number(value) && (value.marks & FS_FROM_GPU) && value.number >= LOWEST_MAJOR;
}

/* Appends the value's numbers: all of them, or only the tracked addresses. Gives the new count. */
static size_t gather(const struct join *join, struct fs_value value, bool all, uint64_t *numbers,
                     size_t count) {
    struct fs_interpreter *interpreter = join->interpreter;
    for (size_t i = 0; i < fs_number_count(value); i++) {
        uint64_t number = fs_number_at(&interpreter->sets, value, i);
        if (!all &&
            !(interpreter->is_tracked && interpreter->is_tracked(interpreter->context, number)))
            continue;
        if (count < FS_LARGEST_SET)
            numbers[count++] = number;
        else if (interpreter->on_escape)
            interpreter->on_escape(interpreter->context, join->first, fs_known(number, 0));
    }
    return count;
}

static bool lists_same(const struct fs_sets *sets, struct fs_value a, struct fs_value b) {
    return a.base == FS_BASE_SET && b.base == FS_BASE_SET && a.count == b.count &&
           !memcmp(sets->numbers.data + a.number, sets->numbers.data + b.number,
                   a.count * sizeof(uint64_t));
}

static unsigned escape(const struct join *join, const struct fs_state *state,
                       struct fs_value value) {
    struct fs_interpreter *interpreter = join->interpreter;
    return fs_is_local_address(value) && interpreter->on_escape
               ? interpreter->on_escape(interpreter->context, state, value)
               : 0;
}

static void note_alias(const struct join *join, struct fs_value joined, struct fs_value old) {
    if (join->interpreter->on_alias)
        join->interpreter->on_alias(join->interpreter->context, joined, old);
}

/* Whether the file gives a variable a value of its own, which is no mere placeholder. */
static bool has_initial_value(const struct join *join, const struct fs_memory_cell *cell) {
    uint64_t word = 0;
    if (cell->base == FS_BASE_NUMBER && cell->size <= sizeof word)
        fs_code_word(join->interpreter->code, (uint64_t)cell->offset, cell->size, &word);
    return !fs_is_placeholder(fs_known(word, 0));
}

static struct fs_value unite(const struct join *join, struct fs_value a, struct fs_value b,
                             uint64_t name) {
    struct fs_sets *sets = &join->interpreter->sets;
    unsigned marks = ((a.marks | b.marks) & FS_TAINTS) | join->marks;
    uint64_t numbers[FS_LARGEST_SET];
    if (is_capability(a) ? fs_is_placeholder(b) : is_capability(b) && fs_is_placeholder(a))
        return is_capability(a) ? a : b;
    if (fs_is_listed(a) && fs_is_listed(b)) {
        struct fs_value both =
            fs_set_of(sets, numbers,
                      gather(join, b, true, numbers, gather(join, a, true, numbers, 0)), marks);
        if (both.count == a.count || (!join->widens && both.count <= FS_MOST_JOINED))
            return both;
        marks |= marks & FS_FROM_GPU ? FS_DOUBTFUL : 0;
    }
    /* An object or null. The code must test for null before it reads the object's fields. */
    if (fs_is_local_address(a) ? fs_is_placeholder(b)
                               : fs_is_local_address(b) && fs_is_placeholder(a))
        return fs_marked(fs_is_local_address(a) ? a : b, FS_MAY_BE_NULL);
    if (a.base == b.base && fs_is_local_address(a)) {
        if (!join->widens)
            note_alias(join, a, (int64_t)b.number < (int64_t)a.number ? a : b);
        a.count = 0;
        a.number = (int64_t)b.number < (int64_t)a.number && !join->widens ? b.number : a.number;
        return fs_marked(a, marks | FS_ANY_ELEMENT);
    }
    marks &= ~(unsigned)FS_STALE;
    marks |= (fs_is_local_address(a) ? 0 : fs_taints_for_unknown(a)) |
             (fs_is_local_address(b) ? 0 : fs_taints_for_unknown(b));
    marks |= escape(join, join->first, a) | escape(join, join->second, b);
    size_t count = gather(join, b, false, numbers, gather(join, a, false, numbers, 0));
    struct fs_value joined = count ? fs_set_of(sets, numbers, count, marks | FS_OPEN)
                                   : fs_unknown(name, marks | (a.marks & b.marks & FS_SCALED));
    note_alias(join, joined, a);
    note_alias(join, joined, b);
    return joined;
}

static struct fs_value join_values(struct join *join, struct fs_value a, struct fs_value b,
                                   uint64_t name) {
    struct fs_value joined = a;
    if (fs_same_value(a, b)) {
        joined.marks |= b.marks;
        joined.count = a.count == b.count && !((a.marks ^ b.marks) & FS_STRIDE_BITS) ? a.count : 0;
    } else {
        joined = unite(join, a, b, name);
    }
    /* An unknown that only gets a new name is no change, or a loop would never end. */
    bool is_alike = fs_same_value(joined, a) || lists_same(&join->interpreter->sets, joined, a) ||
                    (joined.base >= FS_FIRST_UNKNOWN_BASE && a.base >= FS_FIRST_UNKNOWN_BASE);
    join->changed |= !is_alike || (joined.marks & FS_TAINTS) != (a.marks & FS_TAINTS) ||
                     ((joined.marks ^ a.marks) & (FS_OPEN | FS_ANY_ELEMENT | FS_MAY_BE_NULL));
    return joined;
}

struct fs_value fs_either(struct fs_interpreter *interpreter, const struct fs_state *state,
                          struct fs_value a, struct fs_value b, uint64_t name) {
    struct join join = {.interpreter = interpreter, .first = state, .second = state};
    return join_values(&join, a, b, name);
}

/* Joins a cell with the other state's memory. False if the result is not worth keeping. */
static bool join_cell(struct join *join, struct fs_memory_cell *cell, bool is_first) {
    struct fs_value address = {.number = (uint64_t)cell->offset, .base = cell->base};
    const struct fs_state *other = is_first ? join->second : join->first;
    struct fs_value own = cell->value;
    size_t index = fs_cell_index(other, cell->base, cell->offset);
    bool is_alone = index == other->cell_count || other->cells[index].base != cell->base ||
                    other->cells[index].offset >= cell->offset + cell->size;
    if (is_alone && ((own.marks & FS_FROM_GPU) || fs_is_local_address(own)) &&
        (cell->base != FS_BASE_NUMBER || is_capability(own) || fs_is_local_address(own)) &&
        !has_initial_value(join, cell)) {
        join->changed |= !is_first;
        return true;
    }
    if (is_alone && cell->base == FS_BASE_STACK && own.base > FS_BASE_SET &&
        !(own.marks & FS_TAINTS))
        return false;
    struct fs_value theirs = fs_read_memory(join->interpreter, other, address, cell->size);
    uint64_t name = fs_mix(join->interpreter->name, fs_name_of(address));
    cell->value =
        is_first ? join_values(join, own, theirs, name) : join_values(join, theirs, own, name);
    return !is_alone || cell->value.base <= FS_BASE_SET || (cell->value.marks & FS_TAINTS);
}

/* Of two cells that begin together, the smaller is more precise, and so comes first. */
static int order_cells(const struct fs_memory_cell *a, const struct fs_memory_cell *b) {
    if (a->base != b->base)
        return FS_ORDER(a->base, b->base);
    return a->offset != b->offset ? FS_ORDER(a->offset, b->offset) : FS_ORDER(a->size, b->size);
}

/* A wide cell is cut short where a cell of the other state begins, so that that one survives. */
static void add_cell(struct join *join, struct fs_state *joined, struct fs_memory_cell cell,
                     const struct fs_memory_cell *next_of_other, bool is_first) {
    if (joined->cell_count) {
        const struct fs_memory_cell *last = &joined->cells[joined->cell_count - 1];
        if (last->base == cell.base && last->offset + last->size > cell.offset)
            return;
    }
    if (cell.size > sizeof(uint64_t) && next_of_other && next_of_other->base == cell.base &&
        next_of_other->offset > cell.offset && next_of_other->offset < cell.offset + cell.size)
        cell.size = (uint32_t)(next_of_other->offset - cell.offset);
    if (join_cell(join, &cell, is_first))
        joined->cells[joined->cell_count++] = cell;
}

static bool are_same(const struct fs_memory_cell *a, const struct fs_memory_cell *b) {
    return !memcmp(a, b, sizeof *a);
}

/* Two paths mostly differ in a few cells, so only those from the first such to the last move. */
static void join_cells(struct join *join, struct fs_state *into) {
    const struct fs_state *other = join->second;
    size_t first = 0, own_end = into->cell_count, other_end = other->cell_count;
    while (first < FS_MIN(own_end, other_end) &&
           are_same(&into->cells[first], &other->cells[first]))
        first++;
    while (first < FS_MIN(own_end, other_end) &&
           are_same(&into->cells[own_end - 1], &other->cells[other_end - 1]))
        own_end--, other_end--;
    if (first == own_end && first == other_end)
        return;
    struct fs_state *joined = fs_state_take(join->interpreter, own_end + other_end - 2 * first);
    for (size_t i = first, k = first; i < own_end || k < other_end;) {
        const struct fs_memory_cell *a = i < own_end ? &into->cells[i] : NULL;
        const struct fs_memory_cell *b = k < other_end ? &other->cells[k] : NULL;
        if (a && b && are_same(a, b)) {
            joined->cells[joined->cell_count++] = *a;
            i++, k++;
            continue;
        }
        int order = a && b ? order_cells(a, b) : a ? -1 : 1;
        if (a && order <= 0)
            add_cell(join, joined, *a, b, true);
        else if (b)
            add_cell(join, joined, *b, a, false);
        i += order <= 0;
        k += order >= 0;
    }
    size_t kept_after = into->cell_count - own_end;
    size_t joined_end = first + joined->cell_count;
    fs_cells_reserve(join->interpreter, into, joined_end + kept_after);
    if (joined_end != own_end)
        memmove(into->cells + joined_end, into->cells + own_end, kept_after * sizeof *into->cells);
    memcpy(into->cells + first, joined->cells, joined->cell_count * sizeof *into->cells);
    into->cell_count = joined_end + kept_after;
    fs_state_destroy(join->interpreter, joined);
}

static void join_facts(struct fs_state *into, const struct fs_state *other) {
    size_t kept = 0;
    for (size_t i = 0; i < into->fact_count; i++)
        for (size_t k = 0; k < other->fact_count; k++) {
            const struct fs_fact *a = &into->facts[i];
            const struct fs_fact *b = &other->facts[k];
            if (a->name == b->name && a->number == b->number && a->condition == b->condition) {
                into->facts[kept++] = *a;
                break;
            }
        }
    into->fact_count = kept;
}

static void join_flags(struct fs_cpu_flags *into, const struct fs_cpu_flags *other, uint64_t name) {
    if (into->code != other->code || !fs_same_value(into->a, other->a) ||
        !fs_same_value(into->b, other->b)) {
        unsigned marks = into->a.marks | into->b.marks | other->a.marks | other->b.marks;
        marks |= marks & FS_FROM_GPU ? FS_DOUBTFUL : 0;
        *into = (struct fs_cpu_flags){.a = fs_unknown(name, marks & FS_TAINTS)};
    }
}

/* A path that is only supposed stays so only if all that meet it are. */
static void join_refusals(struct fs_state *into, const struct fs_state *other) {
    bool is_alike = into->refusal == other->refusal && into->refused_goal == other->refused_goal;
    if (other->refusal > into->refusal) {
        into->refusal = other->refusal;
        into->refused_goal = other->refused_goal;
    }
    if (!is_alike && into->refusal == FS_REFUSAL_SUPPOSED_AWAY)
        into->refusal = FS_REFUSAL_NONE;
}

bool fs_state_join(struct fs_interpreter *interpreter, struct fs_state *into,
                   const struct fs_state *other, bool widens) {
    struct join join = {.interpreter = interpreter,
                        .first = into,
                        .second = other,
                        .widens = widens,
                        .marks = into->scenarios != other->scenarios ? FS_DOUBTFUL : 0};
    join.changed = (other->scenarios & ~into->scenarios) != 0;
    for (size_t i = 0; i < FS_REGISTERS; i++) {
        struct fs_value *value = &into->registers[i];
        if (i >= FS_TEMPORARY && i < FS_FIRST_LANE)
            continue;
        if (memcmp(value, &other->registers[i], sizeof *value) != 0)
            *value = join_values(&join, *value, other->registers[i], fs_mix(interpreter->name, i));
    }
    fs_stack_pointer(interpreter, into)->marks = 0;
    join_flags(&into->flags, &other->flags, interpreter->name);
    join_cells(&join, into);
    join_facts(into, other);
    join_refusals(into, other);
    into->scenarios |= other->scenarios;
    into->doubt = into->scenarios == FS_ALL_SCENARIOS ? 0 : into->doubt ?: other->doubt;
    into->forks = fs_mix(into->forks, other->forks);
    into->bounds |= other->bounds;
    into->tests |= other->tests;
    into->tested |= other->tested;
    into->input_is_constrained |= other->input_is_constrained;
    return join.changed;
}

/* A state's memory. Addresses with different bases are taken never to overlap. */
#include "launch/domain/state.h"

#include <stdlib.h>

enum { WORD = 8, LONGEST_COPY = 1 << 20, LONGEST_COPY_BY_WORDS = 512, LOWEST_TABLE = 4096 };

struct fs_state *fs_state_create(struct fs_interpreter *interpreter) {
    struct fs_state first = {.scenarios = FS_ALL_SCENARIOS,
                             .flags.a = fs_unknown(interpreter->name, 0)};
    for (size_t i = 0; i < FS_REGISTERS; i++)
        first.registers[i] = fs_unknown(fs_mix(interpreter->name, i), 0);
    *fs_stack_pointer(interpreter, &first) = (struct fs_value){.base = FS_BASE_STACK};
    return fs_state_copy(interpreter, &first);
}

void fs_cells_reserve(struct fs_interpreter *interpreter, struct fs_state *state, size_t count) {
    enum { SPARE = 16 };
    if (state->cells && count <= state->cell_capacity)
        return;
    size_t capacity = count + count / 4 + SPARE;
    interpreter->state_bytes += (capacity - state->cell_capacity) * sizeof *state->cells;
    state->cell_capacity = capacity;
    state->cells = fs_allocated(realloc(state->cells, state->cell_capacity * sizeof *state->cells));
}

static size_t bytes_of(const struct fs_state *state) {
    return sizeof *state + state->cell_capacity * sizeof *state->cells;
}

struct fs_state *fs_state_take(struct fs_interpreter *interpreter, size_t cell_count) {
    struct fs_state *state = interpreter->spare_count
                                 ? interpreter->spares[--interpreter->spare_count]
                                 : fs_allocated(calloc(1, sizeof *state));
    interpreter->state_bytes += bytes_of(state);
    state->cell_count = 0;
    fs_cells_reserve(interpreter, state, cell_count);
    return state;
}

struct fs_state *fs_state_copy(struct fs_interpreter *interpreter, const struct fs_state *state) {
    struct fs_state *copy = fs_state_take(interpreter, state->cell_count);
    interpreter->sets.work += 4 + state->cell_count / 8;
    memcpy(copy, state, offsetof(struct fs_state, cells));
    copy->cell_count = state->cell_count;
    if (state->cell_count)
        memcpy(copy->cells, state->cells, state->cell_count * sizeof *state->cells);
    return copy;
}

static void free_state(struct fs_state *state) {
    free(state->cells);
    free(state);
}

void fs_state_destroy(struct fs_interpreter *interpreter, struct fs_state *state) {
    if (!state)
        return;
    interpreter->state_bytes -= bytes_of(state);
    if (interpreter->spare_count < FS_COUNT(interpreter->spares))
        interpreter->spares[interpreter->spare_count++] = state;
    else
        free_state(state);
}

void fs_interpreter_deinit(struct fs_interpreter *interpreter) {
    while (interpreter->spare_count)
        free_state(interpreter->spares[--interpreter->spare_count]);
    fs_buffer_deinit(&interpreter->sets.numbers);
    fs_index_deinit(&interpreter->bounded);
    fs_index_deinit(&interpreter->guesses);
}

static bool ends_before(const struct fs_memory_cell *cell, uint32_t base, int64_t offset) {
    return (cell->base < base) | ((cell->base == base) & (cell->offset + cell->size <= offset));
}

size_t fs_cell_index(const struct fs_state *state, uint32_t base, int64_t offset) {
    size_t count = state->cell_count;
    /* Most cells are on the stack, and most other values that are looked up are no addresses. */
    if (!count || base < state->cells[0].base)
        return 0;
    if (base > state->cells[count - 1].base)
        return count;
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += ends_before(&state->cells[low + count / 2], base, offset) ? count / 2 : 0;
    return low + ends_before(&state->cells[low], base, offset);
}

static const struct fs_memory_cell *cell_before(const struct fs_state *state, size_t index,
                                                uint32_t base, int64_t end) {
    const struct fs_memory_cell *cell = index < state->cell_count ? &state->cells[index] : NULL;
    return cell && cell->base == base && cell->offset < end ? cell : NULL;
}

bool fs_has_written(const struct fs_state *state, struct fs_value address, unsigned size) {
    int64_t start = fs_offset_of(address);
    return cell_before(state, fs_cell_index(state, address.base, start), address.base,
                       start + size);
}

/* The part of a cell from `start` up to `end`. */
static struct fs_memory_cell slice(struct fs_interpreter *interpreter, struct fs_memory_cell cell,
                                   int64_t start, int64_t end) {
    start = FS_MAX(start, cell.offset);
    end = FS_MIN(end, cell.offset + cell.size);
    uint64_t skipped = (uint64_t)(start - cell.offset);
    struct fs_value value = cell.value;
    if (!fs_is_listed(value) && (skipped || cell.size > WORD))
        value = fs_unknown(fs_mix(fs_name_of(value), skipped), value.marks & FS_TAINTS);
    else if (skipped && cell.size <= WORD)
        value = fs_compute(&interpreter->sets, FS_OP_SHIFT_RIGHT, value, fs_known(8 * skipped, 0),
                           WORD);
    uint32_t size = (uint32_t)(end - start);
    return (struct fs_memory_cell){cell.base, size, start,
                                   fs_narrow(&interpreter->sets, value, size)};
}

static struct fs_value load_unwritten(struct fs_interpreter *interpreter,
                                      const struct fs_state *state, struct fs_value address,
                                      unsigned size) {
    struct fs_value value = fs_unknown(fs_name_of(address), 0);
    const struct fs_segment *segment =
        fs_is_number(address) ? fs_segment_at(interpreter->code->program, address.number) : NULL;
    uint64_t word;
    if (segment && !segment->writable && size <= WORD &&
        fs_code_word(interpreter->code, address.number, size, &word))
        return fs_known(word, 0);
    for (unsigned at = 0; segment && size > WORD && at < FS_MIN(size, LONGEST_COPY_BY_WORDS) &&
                          interpreter->on_escape;
         at += WORD)
        interpreter->on_escape(
            interpreter->context, state,
            fs_known(fs_pointer_at(interpreter->code->program, address.number + at), 0));
    if (address.base == FS_BASE_THREAD && !address.number)
        return address;
    if (address.base != FS_BASE_STACK && interpreter->recall)
        interpreter->recall(interpreter->context, state, address, size, &value);
    return value;
}

/*
 * For a read that spans several cells. Beside a value from the GPU, bytes that nothing wrote are
 * taken for the padding of a structure, and read as zeros.
 */
static struct fs_value load_pieces(struct fs_interpreter *interpreter, const struct fs_state *state,
                                   struct fs_value address, unsigned size, size_t index) {
    int64_t start = fs_offset_of(address);
    uint64_t number = 0;
    unsigned marks = 0;
    unsigned known = 0;
    unsigned written = 0;
    for (const struct fs_memory_cell *cell;
         (cell = cell_before(state, index, address.base, start + size)); index++) {
        struct fs_memory_cell piece = slice(interpreter, *cell, start, start + size);
        marks |= piece.value.marks & FS_TAINTS;
        written += piece.size;
        if (fs_is_number(piece.value) && size <= WORD) {
            number |= piece.value.number << 8 * (piece.offset - start);
            known += piece.size;
        } else if (interpreter->on_escape && size > WORD) {
            interpreter->on_escape(interpreter->context, state, piece.value);
        }
    }
    if (known == size ||
        (known == written && (marks & FS_FROM_GPU) && fs_is_local_address(address)))
        return fs_known(number, marks);
    marks |= marks & FS_FROM_GPU ? FS_DOUBTFUL : known ? FS_STALE : 0;
    return fs_unknown(fs_name_of(address) + 1, marks);
}

static struct fs_value load_exactly(struct fs_interpreter *interpreter,
                                    const struct fs_state *state, struct fs_value address,
                                    unsigned size) {
    int64_t start = fs_offset_of(address);
    size_t index = fs_cell_index(state, address.base, start);
    const struct fs_memory_cell *cell = cell_before(state, index, address.base, start + size);
    if (!cell)
        return load_unwritten(interpreter, state, address, size);
    if (cell->offset == start && cell->size == size)
        return cell->value;
    if (cell->offset <= start && cell->offset + cell->size >= start + size)
        return slice(interpreter, *cell, start, start + size).value;
    return load_pieces(interpreter, state, address, size, index);
}

/* Reads at each address of a set, or at each of `count` elements of an array. */
static struct fs_value load_each(struct fs_interpreter *interpreter, const struct fs_state *state,
                                 struct fs_value addresses, size_t count, unsigned size) {
    uint64_t numbers[FS_LARGEST_SET];
    size_t listed = 0;
    unsigned marks = addresses.marks & FS_OPEN;
    unsigned stride = fs_stride_of(addresses);
    interpreter->sets.work += 4 * count;
    for (size_t i = 0; i < count; i++) {
        struct fs_value address =
            addresses.base == FS_BASE_SET
                ? fs_known(fs_number_at(&interpreter->sets, addresses, i), 0)
                : (struct fs_value){.base = addresses.base,
                                    .number = addresses.number + (i << stride)};
        struct fs_value value = load_exactly(interpreter, state, address, size);
        marks |= value.marks & FS_TAINTS;
        if (fs_is_number(value)) {
            numbers[listed++] = value.number;
            continue;
        }
        marks |= FS_OPEN;
        if (interpreter->on_escape && (value.base == FS_BASE_SET || fs_is_local_address(value)))
            marks |= interpreter->on_escape(interpreter->context, state, value);
    }
    return listed ? fs_set_of(&interpreter->sets, numbers, listed, marks)
                  : fs_unknown(fs_name_of(addresses), marks & FS_TAINTS);
}

/* Turns an index plus the address of a table into any element of that table. */
static struct fs_value find_table(const struct fs_interpreter *interpreter,
                                  struct fs_value address) {
    if ((address.marks & FS_SCALED) && address.number >= LOWEST_TABLE &&
        fs_segment_at(interpreter->code->program, address.number)) {
        address.base = FS_BASE_NUMBER;
        address.marks |= FS_ANY_ELEMENT;
    }
    return address;
}

/*
 * Reads an array at an unknown index. All GPUs of a machine are taken to be alike, so in an array
 * of their properties the first element stands for the others.
 */
static struct fs_value load_any_element(struct fs_interpreter *interpreter,
                                        const struct fs_state *state, struct fs_value address,
                                        unsigned size) {
    struct fs_value first = load_exactly(interpreter, state, address, size);
    if (first.marks & FS_FROM_GPU)
        return first;
    unsigned marks = first.marks & (FS_DOUBTFUL | FS_MAYBE_CAPABILITY);
    if ((fs_is_number(address) || fs_is_local_address(address)) && address.count && size <= WORD)
        return fs_marked(load_each(interpreter, state, address, address.count, size),
                         FS_FROM_TABLE);
    if (interpreter->on_escape && (fs_is_number(address) || fs_is_local_address(address)))
        marks |= interpreter->on_escape(interpreter->context, state, address);
    return fs_unknown(interpreter->name, marks | (fs_is_number(address) ? FS_FROM_TABLE : 0));
}

struct fs_value fs_read_memory(struct fs_interpreter *interpreter, const struct fs_state *state,
                               struct fs_value address, unsigned size) {
    address = find_table(interpreter, address);
    struct fs_value value =
        address.base == FS_BASE_SET ? load_each(interpreter, state, address, address.count, size)
        : address.marks & FS_ANY_ELEMENT ? load_any_element(interpreter, state, address, size)
                                         : load_exactly(interpreter, state, address, size);
    unsigned marks = address.marks & (FS_FROM_GPU | FS_DOUBTFUL | FS_STALE);
    if (value.base == FS_BASE_SET && (value.marks & FS_FROM_TABLE))
        marks |= address.marks & FS_SPARSE;
    if ((value.marks & FS_FROM_GPU) || !fs_is_listed(value))
        marks &= ~(unsigned)FS_STALE;
    if (fs_is_stale_element(address) && !(value.marks & FS_FROM_GPU)) {
        marks |= FS_FROM_TABLE;
        if (interpreter->on_escape && fs_is_number(address))
            interpreter->on_escape(interpreter->context, state, address);
    }
    return fs_marked(value, address.base <= FS_BASE_SET || !fs_is_listed(value) ? marks : 0);
}

/* Puts `cell` in the place of all that it overlaps. Without `keeps`, leaves a hole there. */
static void replace(struct fs_interpreter *interpreter, struct fs_state *state,
                    struct fs_memory_cell cell, bool keeps) {
    int64_t end = cell.offset + cell.size;
    size_t first = fs_cell_index(state, cell.base, cell.offset);
    size_t past = first;
    while (cell_before(state, past, cell.base, end))
        past++;
    interpreter->sets.work += (state->cell_count - first) / 16;
    if (keeps && past == first + 1 && state->cells[first].offset == cell.offset &&
        state->cells[first].size == cell.size) {
        state->cells[first].value = cell.value;
        return;
    }
    struct fs_memory_cell added[3];
    size_t count = 0;
    if (past > first && state->cells[first].offset < cell.offset)
        added[count++] = slice(interpreter, state->cells[first], INT64_MIN, cell.offset);
    if (keeps)
        added[count++] = cell;
    if (past > first && state->cells[past - 1].offset + state->cells[past - 1].size > end)
        added[count++] = slice(interpreter, state->cells[past - 1], end, INT64_MAX);
    size_t total = state->cell_count - (past - first) + count;
    fs_cells_reserve(interpreter, state, total);
    if (past != first + count)
        memmove(state->cells + first + count, state->cells + past,
                (state->cell_count - past) * sizeof cell);
    for (size_t i = 0; i < count; i++)
        state->cells[first + i] = added[i];
    state->cell_count = total;
}

void fs_erase_memory(struct fs_interpreter *interpreter, struct fs_state *state,
                     struct fs_value address, uint64_t size) {
    if (size && address.base != FS_BASE_SET)
        replace(interpreter, state,
                (struct fs_memory_cell){address.base, (uint32_t)size, fs_offset_of(address), {0}},
                false);
}

static void mark_cell_stale(struct fs_memory_cell *cell) {
    if (fs_is_listed(cell->value) && !(cell->value.marks & FS_FROM_GPU))
        cell->value.marks |= FS_STALE;
}

void fs_mark_bytes_stale(struct fs_state *state, struct fs_value address, unsigned size) {
    int64_t start = fs_offset_of(address);
    for (size_t i = fs_cell_index(state, address.base, start);
         cell_before(state, i, address.base, start + size); i++)
        if (fs_is_listed(state->cells[i].value))
            state->cells[i].value.marks |= FS_STALE;
}

void fs_mark_stale(struct fs_state *state, struct fs_value address) {
    enum { LIKELY_EXTENT = 256 };
    int64_t start = fs_offset_of(address);
    fs_mark_bytes_stale(state, address, 1);
    for (size_t i = fs_cell_index(state, address.base, start);
         cell_before(state, i, address.base, start + LIKELY_EXTENT); i++)
        mark_cell_stale(&state->cells[i]);
}

void fs_mark_all_stale(struct fs_state *state, bool with_stack) {
    for (size_t i = 0; i < state->cell_count; i++)
        if (with_stack || state->cells[i].base != FS_BASE_STACK)
            mark_cell_stale(&state->cells[i]);
}

/* Any of the set's addresses may be written, and so each may also keep what it held. */
static void write_each(struct fs_interpreter *interpreter, struct fs_state *state,
                       struct fs_value addresses, unsigned size, struct fs_value value) {
    for (size_t i = 0; i < addresses.count; i++) {
        struct fs_value address =
            fs_known(fs_number_at(&interpreter->sets, addresses, i), FS_ANY_ELEMENT);
        interpreter->sets.work += 4;
        if (interpreter->on_store)
            interpreter->on_store(interpreter->context, state, address, size, value);
        fs_mark_stale(state, address);
        /* A set of addresses is mostly an array with one element for each GPU. */
        if (!i && size && (value.marks & FS_FROM_GPU) && state->cell_count < FS_MOST_CELLS)
            replace(interpreter, state,
                    (struct fs_memory_cell){FS_BASE_NUMBER, size, fs_offset_of(address), value},
                    true);
    }
    if ((addresses.marks & FS_OPEN) && interpreter->on_store)
        interpreter->on_store(interpreter->context, state, fs_unknown(interpreter->name, 0), size,
                              value);
    if (!(value.marks & FS_FROM_GPU) && interpreter->on_escape)
        interpreter->on_escape(interpreter->context, state, value);
}

void fs_write_memory(struct fs_interpreter *interpreter, struct fs_state *state,
                     struct fs_value address, unsigned size, struct fs_value value) {
    address = find_table(interpreter, address);
    if (address.base == FS_BASE_SET) {
        write_each(interpreter, state, address, size, value);
        return;
    }
    if (interpreter->on_store)
        value = fs_marked(value,
                          interpreter->on_store(interpreter->context, state, address, size, value));
    bool is_needed = address.base == FS_BASE_STACK || (value.marks & (FS_FROM_GPU | FS_DOUBTFUL));
    bool is_placed = !(address.marks & FS_ANY_ELEMENT) || (value.marks & FS_FROM_GPU);
    bool has_room = state->cell_count < (is_needed ? FS_MOST_CELLS : FS_MOST_CELLS / 2);
    if (!is_placed)
        fs_mark_stale(state, address);
    else if (size)
        replace(interpreter, state,
                (struct fs_memory_cell){address.base, size, fs_offset_of(address), value},
                has_room);
    if ((!is_placed || !has_room) && interpreter->on_escape &&
        interpreter->on_escape(interpreter->context, state, value) && is_placed)
        state->scenarios = 0;
}

static void copy_cells(struct fs_interpreter *interpreter, struct fs_state *state,
                       struct fs_value to, struct fs_value from, int64_t size) {
    struct fs_state *before = fs_state_copy(interpreter, state);
    int64_t start = fs_offset_of(from);
    fs_erase_memory(interpreter, state, to, (uint64_t)size);
    const struct fs_memory_cell *cell;
    for (size_t i = fs_cell_index(before, from.base, start);
         (cell = cell_before(before, i, from.base, start + size)); i++) {
        struct fs_memory_cell piece = slice(interpreter, *cell, start, start + size);
        fs_write_memory(interpreter, state, fs_offset_by(to, piece.offset - start), piece.size,
                        piece.value);
    }
    fs_state_destroy(interpreter, before);
}

/*
 * A compiler fills a local table by copying a template, which lies in writable data if it holds
 * pointers. So a long copy from there is taken to find the initial values, unless more is known.
 */
static struct fs_value copied_word(struct fs_interpreter *interpreter, const struct fs_state *state,
                                   struct fs_value address, uint64_t copied_bytes) {
    enum { SHORTEST_TEMPLATE = 128 };
    struct fs_value value = fs_read_memory(interpreter, state, address, WORD);
    const struct fs_segment *segment = fs_segment_at(interpreter->code->program, address.number);
    uint64_t word;
    if (fs_is_listed(value) || (value.marks & (FS_TAINTS | FS_OPEN)) ||
        copied_bytes < SHORTEST_TEMPLATE || !segment ||
        address.number - segment->address >= segment->stored ||
        fs_has_written(state, address, WORD) ||
        !fs_code_word(interpreter->code, address.number, WORD, &word))
        return value;
    return fs_known(word, FS_STALE);
}

void fs_copy_memory(struct fs_interpreter *interpreter, struct fs_state *state, struct fs_value to,
                    struct fs_value from, struct fs_value size) {
    enum { HALF = 4, MAJOR_IN_PROPERTIES = 360 };
    bool is_plain = to.base != FS_BASE_SET && from.base != FS_BASE_SET;
    if (!is_plain || !fs_is_number(size) || size.number > LONGEST_COPY) {
        unsigned marks =
            interpreter->on_escape ? interpreter->on_escape(interpreter->context, state, from) : 0;
        fs_mark_stale(state, to);
        fs_write_memory(interpreter, state, to, 1, fs_unknown(interpreter->name, marks));
        return;
    }
    copy_cells(interpreter, state, to, from, (int64_t)size.number);
    if (fs_is_local_address(from))
        return;
    /* What the path has not written may still be known: constants, and cached properties. */
    for (int64_t at = 0;
         at + WORD <= (int64_t)size.number && at < LONGEST_COPY_BY_WORDS && fs_is_number(from);
         at += WORD)
        fs_write_memory(interpreter, state, fs_offset_by(to, at), WORD,
                        copied_word(interpreter, state, fs_offset_by(from, at), size.number));
    if (interpreter->on_escape && size.number > LONGEST_COPY_BY_WORDS && fs_is_number(from))
        interpreter->on_escape(interpreter->context, state, from);
    for (int64_t at = MAJOR_IN_PROPERTIES;
         at <= MAJOR_IN_PROPERTIES + HALF && at + HALF <= (int64_t)size.number; at += HALF)
        fs_write_memory(interpreter, state, fs_offset_by(to, at), HALF,
                        fs_read_memory(interpreter, state, fs_offset_by(from, at), HALF));
}

void fs_fill_memory(struct fs_interpreter *interpreter, struct fs_state *state, struct fs_value to,
                    struct fs_value byte, struct fs_value size) {
    if (!fs_is_number(size) || size.number > LONGEST_COPY)
        fs_mark_stale(state, to);
    else if (fs_is_number(byte) && !byte.number)
        fs_write_memory(interpreter, state, to, (unsigned)size.number, byte);
    else
        fs_erase_memory(interpreter, state, to, size.number);
}

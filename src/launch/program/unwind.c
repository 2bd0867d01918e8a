/*
 * .eh_frame_hdr lists each function with its record in .eh_frame (Linux Standard Base, "Exception
 * Frames"). A record may point to a table of call sites, laid out as in the Itanium C++ ABI.
 */
#include "launch/program/unwind.h"

#include "launch/program/index.h"

enum { OMITTED = 0xff, RELATIVE_TO_ITSELF = 0x10, USUAL_TABLE = 0x3b, TABLE_ROW = 8 };
enum { RECORD_BYTES = 64, MOST_CALL_SITE_BYTES = 256 << 10, MOST_FUNCTIONS = 4 << 20 };

/* A linker groups records by their kind, so the table goes through several runs of them at once. */
enum { WINDOWS = 32, STRETCH = 8 << 10 };

struct table {
    uint64_t address;
    struct fs_span rows;
};

struct cursor {
    struct fs_span bytes;
    uint64_t address, at;
};

static struct cursor cursor_at(const struct fs_program *program, struct fs_arena *arena,
                               uint64_t address, uint64_t size) {
    const struct fs_segment *segment = fs_segment_at(program, address);
    struct cursor cursor = {.address = address};
    struct fs_error ignored;
    uint64_t within = segment ? address - segment->address : 0;
    if (!segment || within >= segment->stored)
        return cursor;
    size = FS_MIN(size, segment->stored - within);
    uint8_t *bytes = FS_NEW(arena, uint8_t, size);
    if (fs_source_copy(&program->source, segment->offset + within, size, bytes, &ignored))
        cursor.bytes = (struct fs_span){bytes, size};
    return cursor;
}

static uint64_t take(struct cursor *cursor, unsigned size) {
    cursor->at += size;
    return fs_span_uint(cursor->bytes, cursor->at - size, size, false);
}

static uint64_t take_leb128(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = take(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static uint64_t take_encoded(struct cursor *cursor, uint64_t encoding) {
    enum { LEB128 = 1, UNSIGNED_4 = 3, SIGNED_4 = 11 };
    uint64_t own_address = cursor->address + cursor->at;
    uint64_t form = encoding & 0xf;
    if (encoding == OMITTED)
        return 0;
    uint64_t value = form == LEB128       ? take_leb128(cursor)
                     : form == UNSIGNED_4 ? take(cursor, 4)
                     : form == SIGNED_4   ? (uint64_t)(int32_t)take(cursor, 4)
                                          : take(cursor, 8);
    return value && (encoding & 0x70) == RELATIVE_TO_ITSELF ? own_address + value : value;
}

struct encodings {
    uint64_t addresses, call_sites;
};

static struct encodings read_common_record(struct cursor cursor) {
    enum { AUGMENTATION = 9 };
    struct encodings encodings = {.call_sites = OMITTED};
    struct fs_span letters = fs_span_string(cursor.bytes, AUGMENTATION);
    cursor.at = AUGMENTATION + letters.size + 1;
    /* Two alignments, the return register, and the size of what follows. */
    for (int skipped = 0; skipped < 4; skipped++)
        take_leb128(&cursor);
    for (size_t i = 1; i < letters.size && fs_span_u8(letters, 0) == 'z'; i++) {
        uint8_t letter = fs_span_u8(letters, i);
        if (letter == 'P')
            take_encoded(&cursor, take(&cursor, 1));
        else if (letter == 'L')
            encodings.call_sites = take(&cursor, 1);
        else if (letter == 'R')
            encodings.addresses = take(&cursor, 1);
    }
    return encodings;
}

struct function_record {
    uint64_t function, call_sites;
};

static struct function_record read_record(const struct fs_program *program, uint64_t record) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct cursor own = cursor_at(program, &scratch, record, RECORD_BYTES);
    own.bytes = fs_span_first(own.bytes, 4 + take(&own, 4));
    struct encodings encodings =
        read_common_record(cursor_at(program, &scratch, record + 4 - take(&own, 4), RECORD_BYTES));
    uint64_t function = take_encoded(&own, encodings.addresses);
    take_encoded(&own, encodings.addresses);
    take_leb128(&own);
    return (struct function_record){function, take_encoded(&own, encodings.call_sites)};
}

void fs_unwind_landings(const struct fs_program *program, uint64_t record, struct fs_arena *arena,
                        fs_landings *landings) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct function_record own = read_record(program, record);
    uint64_t function = own.function, address = own.call_sites;
    if (!address)
        return;
    struct cursor head = cursor_at(program, &scratch, address, RECORD_BYTES);
    uint64_t pads = take_encoded(&head, take(&head, 1));
    if (take(&head, 1) != OMITTED)
        take_leb128(&head);
    uint64_t encoding = take(&head, 1);
    uint64_t size = take_leb128(&head);
    struct cursor sites =
        cursor_at(program, &scratch, address + head.at, FS_MIN(size, MOST_CALL_SITE_BYTES));
    while (sites.at < sites.bytes.size) {
        uint64_t start = function + take_encoded(&sites, encoding);
        uint64_t end = start + take_encoded(&sites, encoding);
        uint64_t pad = take_encoded(&sites, encoding);
        bool catches = take_leb128(&sites) != 0;
        *FS_PUSH(arena, *landings) =
            (struct fs_landing){start, end, (pads ? pads : function) + pad, catches && pad};
    }
}

static uint64_t cell_of(const struct table *table, size_t row, size_t column) {
    return table->address +
           (uint64_t)(int32_t)fs_span_u32(table->rows, row * TABLE_ROW + column * 4);
}

/* 0 if the function has none. */
static uint64_t record_of(const struct fs_program *program, uint64_t function) {
    const struct table *table = program->reader_data;
    size_t low = 0;
    size_t high = table->rows.size / TABLE_ROW;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cell_of(table, middle, 0) < function)
            low = middle + 1;
        else
            high = middle;
    }
    return cell_of(table, low, 0) == function ? cell_of(table, low, 1) : 0;
}

static void find_landings(const struct fs_program *program, uint64_t function,
                          struct fs_arena *arena, fs_landings *landings) {
    uint64_t record = record_of(program, function);
    if (record)
        fs_unwind_landings(program, record, arena, landings);
}

/* The function of the record that ends at `record` and begins within `reach` bytes, or 0. */
static uint64_t function_before(const struct fs_program *program, uint64_t record, uint64_t reach) {
    enum { LENGTH_BYTES = 4, SHORTEST_RECORD = 8 };
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const struct fs_segment *segment = fs_segment_at(program, record);
    reach = segment ? FS_MIN(record - segment->address, reach) : 0;
    struct fs_span before = cursor_at(program, &scratch, record - reach, reach).bytes;
    /* A record begins with its length, and the table confirms that one begins there. */
    for (uint64_t back = SHORTEST_RECORD; back <= before.size; back += LENGTH_BYTES) {
        if (fs_span_u32(before, before.size - back) != back - LENGTH_BYTES)
            continue;
        uint64_t function = read_record(program, record - back).function;
        if (record_of(program, function) == record - back)
            return function;
    }
    return 0;
}

uint64_t fs_unwind_predecessor(const struct fs_program *program, uint64_t function) {
    enum { USUAL_RECORD = 4096, LONGEST_RECORD = 1 << 20 };
    uint64_t within = function % FS_PART_SPACING;
    if (function / FS_PART_SPACING < program->parts.count)
        program = program->parts.items[function / FS_PART_SPACING];
    uint64_t record = program->find_landings == find_landings ? record_of(program, within) : 0;
    if (!record)
        return 0;
    uint64_t other = function_before(program, record, USUAL_RECORD)
                         ?: function_before(program, record, LONGEST_RECORD);
    return other ? function - within + other : 0;
}

/*
 * Reads the size of `function` from its record, and is false if the record is another's. The record
 * begins with the function's distance or address, and its size, each in 4 or 8 bytes. In the wider
 * form, the second word is a sign extension, which no size looks like.
 */
static bool read_size(const struct fs_program *program, struct fs_window *windows, uint64_t record,
                      uint64_t function, uint32_t *size) {
    enum { FUNCTION_AT = 8, READ_BYTES = 12 };
    uint64_t field = record + FUNCTION_AT;
    const struct fs_segment *segment = fs_segment_at(program, field);
    if (!segment)
        return false;
    uint64_t offset = segment->offset + (field - segment->address);
    struct fs_window *window = &windows[offset / STRETCH % WINDOWS];
    fs_window_peek(window, offset - offset % STRETCH, STRETCH + READ_BYTES);
    struct fs_span words = fs_window_peek(window, offset, READ_BYTES);
    uint32_t named = fs_span_u32(words, 0), second = fs_span_u32(words, 4);
    *size = second && second != UINT32_MAX ? second : fs_span_u32(words, 8);
    return words.size && (named == (uint32_t)(function - field) || named == (uint32_t)function);
}

/* A gap that only brings the next function to its alignment is padding. */
static void add_gap(struct fs_arena *arena, fs_extents *gaps, struct fs_extent gap) {
    enum { USUAL_ALIGNMENT = 16 };
    if (gap.end >= gap.start + FS_MIN(gap.end & -gap.end, USUAL_ALIGNMENT))
        *FS_PUSH(arena, *gaps) = gap;
}

/*
 * A function whose row is lost would seem to be the end of the one before it, and its kernels
 * might then look unused. So the rows must ascend, and each must agree with a record of its own.
 */
static bool add_functions(struct fs_program *program, const struct table *table,
                          struct fs_window *windows, fs_extents *gaps) {
    uint64_t listed_end = 0;
    for (size_t row = 0; row < table->rows.size / TABLE_ROW; row++) {
        uint64_t function = cell_of(table, row, 0), record = cell_of(table, row, 1);
        uint32_t size;
        if (!read_size(program, windows, record, function, &size) ||
            (row &&
             (function < cell_of(table, row - 1, 0) || record == cell_of(table, row - 1, 1))))
            return false;
        add_gap(program->arena, gaps, (struct fs_extent){listed_end, function});
        *FS_PUSH(program->arena, program->function_starts) = function;
        listed_end = FS_MAX(listed_end, function + size);
    }
    add_gap(program->arena, gaps, (struct fs_extent){listed_end, UINT64_MAX});
    return true;
}

bool fs_unwind_read(struct fs_program *program, struct fs_extent header, fs_extents *gaps) {
    if (header.end - header.start > RECORD_BYTES + (uint64_t)MOST_FUNCTIONS * TABLE_ROW)
        return false;
    struct cursor head =
        cursor_at(program, program->arena, header.start, header.end - header.start);
    if (fs_span_u8(head.bytes, 0) != 1 || fs_span_u8(head.bytes, 3) != USUAL_TABLE)
        return false;
    head.at = 4;
    take_encoded(&head, fs_span_u8(head.bytes, 1));
    uint64_t count = take_encoded(&head, fs_span_u8(head.bytes, 2));
    struct table *table = FS_NEW(program->arena, struct table, 1);
    table->address = header.start;
    /* A linker that drops rows leaves zeros after the last. Anything else is a wrong count. */
    if (!count || count > MOST_FUNCTIONS ||
        !fs_span_slice(head.bytes, head.at, count * TABLE_ROW, &table->rows) ||
        fs_span_u64(head.bytes, head.at + table->rows.size))
        return false;
    struct fs_window windows[WINDOWS];
    for (size_t i = 0; i < WINDOWS; i++)
        windows[i] = (struct fs_window){.source = &program->source};
    bool is_sound = add_functions(program, table, windows, gaps);
    for (size_t i = 0; i < WINDOWS; i++)
        fs_window_deinit(&windows[i]);
    program->reader_data = table;
    program->find_landings = find_landings;
    return is_sound;
}

#include "launch/program/program.h"

/* Large tables come nearly sorted, so this sorts only what follows the first run, and merges. */
static void sort_by_address(void *items, size_t count, size_t size) {
    char *bytes = items;
    size_t run = 1;
    while (run < count && fs_order_addresses(bytes + (run - 1) * size, bytes + run * size) <= 0)
        run++;
    if (run >= count)
        return;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    size_t rest = count - run;
    char *others = memcpy(fs_alloc(&scratch, rest, size), bytes + run * size, rest * size);
    fs_sort(others, rest, size, fs_order_addresses);
    while (rest) {
        bool from_run =
            run && fs_order_addresses(bytes + (run - 1) * size, others + (rest - 1) * size) > 0;
        const char *last = from_run ? bytes + --run * size : others + --rest * size;
        memcpy(bytes + (run + rest) * size, last, size);
    }
}
#define SORT(array) sort_by_address((array).items, (array).count, sizeof(*(array).items))

void fs_addresses_sort(fs_addresses *addresses) {
    SORT(*addresses);
    size_t kept = 0;
    FS_EACH(address, *addresses)
        if (!kept || addresses->items[kept - 1] != *address)
            addresses->items[kept++] = *address;
    addresses->count = kept;
}

void fs_program_sort(struct fs_program *program) {
    SORT(program->segments);
    SORT(program->pointers);
    SORT(program->symbols);
    fs_addresses_sort(&program->function_starts);
}

static void index_starts(struct fs_program *program, struct fs_segment *segment) {
    size_t steps = (size_t)(segment->stored / FS_STARTS_STEP) + 2;
    uint32_t *starts_before = FS_NEW(program->arena, uint32_t, steps);
    fs_addresses starts = program->function_starts;
    size_t count = segment->address ? FS_COUNT_UP_TO(starts, segment->address - 1) : 0;
    for (size_t i = 0; i < steps; i++) {
        while (count < starts.count && starts.items[count] < segment->address + i * FS_STARTS_STEP)
            count++;
        starts_before[i] = (uint32_t)count;
    }
    segment->starts_before = starts_before;
}

void fs_program_index(struct fs_program *program) {
    FS_EACH(segment, program->segments)
        if (segment->executable)
            *FS_PUSH(program->arena, program->function_starts) = segment->address;
    fs_program_sort(program);
    uint64_t indexed_end = 0; /* Segments of a damaged file may all cover the same bytes. */
    FS_EACH(segment, program->segments) {
        segment->starts_before = NULL;
        if (segment->executable && segment->offset >= indexed_end) {
            index_starts(program, segment);
            indexed_end = segment->offset + segment->stored;
        }
    }
}

void fs_program_add_unseen_entry(struct fs_program *program, uint64_t address) {
    const struct fs_segment *segment = fs_segment_at(program, address);
    if (address && segment)
        *FS_PUSH(program->arena, program->symbols) = (struct fs_symbol){
            .address = address, .is_function = segment->executable, .exported = true, .weak = true};
}

uint64_t fs_pointer_at(const struct fs_program *program, uint64_t address) {
    if (!program->pointers.count || address < program->pointers.items[0].address)
        return 0;
    size_t count = FS_COUNT_UP_TO(program->pointers, address);
    const struct fs_pointer *pointer = count ? &program->pointers.items[count - 1] : NULL;
    return pointer && pointer->address == address ? pointer->target : 0;
}

struct fs_extent fs_function_at(const struct fs_program *program, uint64_t address) {
    const struct fs_segment *segment = fs_segment_at(program, address);
    if (!segment || !segment->executable)
        return (struct fs_extent){0};
    struct fs_extent extent = {segment->address, segment->address + segment->size};
    size_t count = fs_function_number(program, segment, address);
    if (count)
        extent.start = FS_MAX(extent.start, program->function_starts.items[count - 1]);
    if (count < program->function_starts.count)
        extent.end = FS_MIN(extent.end, program->function_starts.items[count]);
    return extent;
}

const char *fs_import_at(const struct fs_program *program, uint64_t address) {
    uint64_t number = (address - FS_FIRST_IMPORT) / FS_IMPORT_SPACING;
    return number < program->imports.count ? program->imports.items[number] : NULL;
}

const struct fs_symbol *fs_symbol_at(const struct fs_program *program, uint64_t address) {
    enum { MOST_ALIASES = 8 };
    const struct fs_symbol *best = NULL;
    size_t count = FS_COUNT_UP_TO(program->symbols, address);
    for (size_t back = 1; back <= FS_MIN(count, MOST_ALIASES); back++) {
        const struct fs_symbol *symbol = &program->symbols.items[count - back];
        if (symbol->address == address && (!best || symbol->exported > best->exported))
            best = symbol;
    }
    return best;
}

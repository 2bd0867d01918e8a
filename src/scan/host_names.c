/*
 * Finds out which kernels the host code names.
 *
 * Start-up code registers each kernel by its symbol, so a kernel that host code can launch has its
 * symbol among the host's strings. That serves where start-up code was not understood. Linkers
 * merge a string into the tail of a longer one, which is why strings are matched from their ends.
 */
#include "base/limits.h"
#include "base/map.h"
#include "cuda/kernel_names.h"
#include "scan/part.h"

#define READ_BYTES (256 * FS_KIB)

struct name {
    struct fs_span symbol;
    struct fs_kernel *kernel;
};
typedef FS_ARRAY(struct name) names;

/* -1 before the start. */
static int byte_from_end(struct fs_span text, size_t depth) {
    return depth < text.size ? fs_span_u8(text, text.size - 1 - depth) : -1;
}

static int order_from_end(const void *a, const void *b) {
    for (size_t depth = 0;; depth++) {
        int left = byte_from_end(((const struct name *)a)->symbol, depth);
        int right = byte_from_end(((const struct name *)b)->symbol, depth);
        if (left != right || left < 0)
            return left - right;
    }
}

/* The first name in [low, high) whose byte at that depth is at least `byte`. */
static size_t first_from(names wanted, size_t low, size_t high, size_t depth, int byte) {
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (byte_from_end(wanted.items[middle].symbol, depth) < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void mark_tails(names wanted, struct fs_span string) {
    size_t low = 0;
    size_t high = wanted.count;
    for (size_t depth = 0; low < high; depth++) {
        size_t longer = first_from(wanted, low, high, depth, 0);
        /* Equal names are marked together, so the first tells whether that is done. */
        if (low < longer && !wanted.items[low].kernel->named_by_host)
            for (size_t i = low; i < longer; i++)
                wanted.items[i].kernel->named_by_host = true;
        int byte = byte_from_end(string, depth);
        low = first_from(wanted, longer, high, depth, byte);
        high = first_from(wanted, low, high, depth, byte + 1);
    }
}

/* Gives the bytes that it is done with. Most of a data section holds no string that long. */
static size_t search_bytes(names wanted, size_t shortest, struct fs_span bytes) {
    size_t done = 0;
    for (struct fs_span ahead; fs_span_slice(bytes, done, shortest, &ahead);) {
        const uint8_t *nul = memrchr(ahead.data, 0, ahead.size);
        if (nul) {
            done += (size_t)(nul - ahead.data) + 1;
            continue;
        }
        struct fs_span string = fs_span_string(bytes, done);
        if (done + string.size == bytes.size)
            break;
        mark_tails(wanted, string);
        done += string.size + 1;
    }
    return done;
}

static bool search(struct fs_window *window, names wanted, size_t shortest, uint64_t at,
                   uint64_t end, struct fs_error *error) {
    while (at < end) {
        struct fs_span bytes;
        if (!fs_window_at(window, at, FS_MIN(end - at, READ_BYTES), &bytes, error))
            return false;
        bytes = fs_span_first(bytes, end - at);
        size_t done = search_bytes(wanted, shortest, bytes);
        if (bytes.size == end - at)
            break;
        at += FS_MAX(done, bytes.size - FS_LIMIT_NAME_BYTES);
    }
    return true;
}

static void add_uneven_kernels(struct fs_arena *arena, struct fs_unit *unit, names *wanted) {
    size_t *definitions = FS_NEW(arena, size_t, unit->kernels.count);
    size_t opened = 0;
    FS_EACH(image, unit->images) {
        const struct fs_content *content = fs_image_content(image);
        opened += content != NULL;
        for (size_t i = 0; content && i < content->definitions.count; i++)
            definitions[content->definitions.items[i].kernel]++;
    }
    FS_EACH(kernel, unit->kernels)
        if (definitions[kernel - unit->kernels.items] < opened)
            *FS_PUSH(arena, *wanted) = (struct name){fs_span_of(kernel->symbol), kernel};
}

/* A registered kernel belongs to the unit even if no opened image has it. */
static void add_registered_kernels(struct fs_arena *arena, struct fs_unit *unit) {
    FS_AUTO_MAP struct fs_map unmet = {0};
    FS_EACH(symbol, unit->registration->kernels)
        *fs_map_slot(&unmet, fs_span_of(*symbol)) = unit;
    FS_EACH(kernel, unit->kernels) {
        void **slot = fs_map_slot(&unmet, fs_span_of(kernel->symbol));
        kernel->named_by_host = *slot != NULL;
        *slot = NULL;
    }
    FS_EACH(symbol, unit->registration->kernels) {
        void **slot = fs_map_slot(&unmet, fs_span_of(*symbol));
        if (*slot)
            *FS_PUSH(arena, unit->kernels) = (struct fs_kernel){
                *symbol, .named_by_host = true, .is_probe = fs_kernel_is_probe(*symbol)};
        *slot = NULL;
    }
}

void fs_find_host_names(struct fs_part *part) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    names wanted = {0};
    FS_EACH(unit, part->file->units)
        if (fs_unit_registration(unit))
            add_registered_kernels(part->arena, unit);
        else if (unit->role != FS_ROLE_OTHER && unit->images.count > 1)
            add_uneven_kernels(&scratch, unit, &wanted);
    if (!wanted.count)
        return;
    FS_SORT(wanted, order_from_end);
    size_t shortest = FS_LIMIT_NAME_BYTES;
    FS_EACH(name, wanted)
        shortest = FS_MIN(shortest, FS_MAX(name->symbol.size, 1));

    FS_AUTO_WINDOW struct fs_window window = {.source = part->source};
    struct fs_error error;
    size_t next = 0;
    uint64_t at = 0;
    bool read = true;
    FS_EACH(region, part->layout.regions) {
        /* A segment of code holds the strings too. */
        if (region->name && region->kind != FS_REGION_DATA)
            continue;
        uint64_t end = FS_MIN(region->offset + region->size, part->source->size);
        at = FS_MAX(at, region->offset);
        for (; next < part->file->units.count && part->file->units.items[next].offset < end;
             next++) {
            const struct fs_unit *unit = &part->file->units.items[next];
            read = read && search(&window, wanted, shortest, at, unit->offset, &error);
            at = FS_MAX(at, unit->offset + unit->size);
        }
        read = read && search(&window, wanted, shortest, at, end, &error);
        at = FS_MAX(at, end);
    }
    if (!read)
        fs_file_add_problem(part->arena, part->file, &error);
}

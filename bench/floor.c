/*
 * fatscan_floor FILE TARGETS: prints the least time, in seconds, in which all cores read and
 * decompress the images that a check of those targets picks and opens. No check can be quicker.
 */
#include "cuda/pick.h"
#include "cuda/target.h"
#include "fatbin/fatbin.h"
#include "judge/check.h"
#include "loader/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 5 };

struct work {
    struct fs_pool *pool;
    struct fs_source source;
    FS_ARRAY(struct fs_entry) entries;
};

static _Noreturn void give_up(const char *message) {
    fprintf(stderr, "fatscan_floor: %s\n", message);
    exit(1);
}

static void decompress(void *context, size_t index) {
    const struct work *work = context;
    const struct fs_entry *entry = &work->entries.items[index];
    struct fs_buffer stored = fs_pool_borrow(work->pool);
    struct fs_buffer expanded = fs_pool_borrow(work->pool);
    struct fs_span bytes;
    struct fs_error error;
    if (!fs_source_read(&work->source, entry->payload_offset, entry->stored_size, &stored, &bytes,
                        &error) ||
        !fs_entry_decompress(entry, bytes, &expanded, &bytes, &error))
        give_up(error.message);
    fs_pool_return(work->pool, &expanded);
    fs_pool_return(work->pool, &stored);
}

static bool is_picked(const struct fs_unit *unit, const struct fs_image *image,
                      fs_targets targets) {
    FS_EACH(target, targets)
        if (fs_pick(unit, target->sm, &target->driver, false) == image)
            return true;
    return false;
}

static int order_largest_first(const void *a, const void *b) {
    return FS_ORDER(((const struct fs_entry *)b)->size, ((const struct fs_entry *)a)->size);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double time_once(struct work *work) {
    double start = now();
    work->pool = fs_pool_create(0);
    fs_pool_for(work->pool, work->entries.count, decompress, work);
    fs_pool_destroy(work->pool);
    return now() - start;
}

int main(int count, const char **arguments) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    struct fs_request request = {0};
    struct work work = {0};
    struct fs_error error;
    if (count != 3)
        give_up("give a file and its targets");
    if (!fs_targets_parse(&arena, arguments[2], NULL, &request.targets, &error) ||
        !fs_source_open(arguments[1], &work.source, &error))
        give_up(error.message);
    struct fs_scan_options options = {.opening = fs_check_opening(&request)};
    struct fs_inventory inventory = fs_scan(&arena, (fs_strings){&arguments[1], 1, 0}, &options);
    FS_EACH(unit, inventory.files.items[0]->units)
        FS_EACH(image, unit->images)
            if (image->content && is_picked(unit, image, request.targets))
                *FS_PUSH(&arena, work.entries) = fs_entry_carrier(&image->entry);
    FS_SORT(work.entries, order_largest_first);
    double least = time_once(&work);
    for (int run = 1; run < RUNS; run++) {
        double seconds = time_once(&work);
        least = FS_MIN(least, seconds);
    }
    printf("%f\n", least);
    return 0;
}

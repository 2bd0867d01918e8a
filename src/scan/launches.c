/* Where the scan hands files to src/launch. */
#include "launch/host.h"
#include "scan/part.h"

void fs_registrations_read(struct fs_part *part) {
    if (part->options->studies_host && part->file->registered_units)
        fs_host_code_name_units(part->arena, part->file, part->source);
}

void fs_launches_follow(struct fs_part *whole) {
    (void)whole;
}

void fs_launches_connect(struct fs_arena *arena, struct fs_pool *pool,
                         const struct fs_scan_options *options, struct fs_inventory *inventory) {
    (void)arena, (void)pool, (void)options, (void)inventory;
}

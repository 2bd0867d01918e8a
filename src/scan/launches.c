/* Where the scan hands files to src/launch. */
#include "launch/follow.h"
#include "scan/part.h"

void fs_registrations_read(struct fs_part *part) {
    if ((part->options->studies_host || part->options->opening.find_gaps) &&
        part->file->registered_units)
        fs_host_code_name_units(part->arena, part->file, part->source);
}

void fs_launches_follow(struct fs_part *whole) {
    const struct fs_opening *opening = &whole->options->opening;
    if (!opening->find_gaps || !whole->file->host.machine)
        return;
    fs_launch_questions questions = opening->find_gaps(opening->context, whole->file, whole->arena);
    if (questions.count)
        fs_follow_file(whole->arena, whole->file, whole->source, questions);
}

void fs_launches_connect(struct fs_arena *arena, struct fs_pool *pool,
                         const struct fs_scan_options *options, struct fs_inventory *inventory) {
    (void)pool, (void)options;
    fs_follow_connections(arena, inventory);
}

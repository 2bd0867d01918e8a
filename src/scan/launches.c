/* Has src/launch follow a file's host code, to learn which kernels it registers and launches. */
#include "base/limits.h"
#include "cuda/libraries.h"
#include "launch/follow.h"
#include "launch/graph/capability.h"
#include "model/symbols.h"
#include "scan/part.h"

#define WORTH_OVERLAPPING_BYTES (8 * FS_MIB)
#define LARGEST_READ_WITHOUT_GAPS (8 * FS_MIB)

static bool is_nvidias(const struct fs_file *file) {
    return file->library && file->library->use != FS_USE_GUARDED;
}

static void read_names(void *argument) {
    struct fs_part *part = argument;
    bool may_be_followed = part->options->opening.find_gaps &&
                           fs_host_is_linked(&part->file->host) && !is_nvidias(part->file);
    part->host_names = fs_host_names_read(part->arena, part->file_scratch, part->file, part->source,
                                          may_be_followed);
}

/* Reading start-up code takes one thread, so the others open what is wanted whatever it says. */
static void read_names_while_opening(struct fs_part *part) {
    struct fs_group group = fs_group_start(part->pool);
    struct fs_part opener = *part;
    part->file->awaits_registrations = true;
    fs_group_run(&group, read_names, part);
    fs_units_open(&opener);
    fs_group_wait(&group, 0);
    part->file->awaits_registrations = false;
}

void fs_registrations_read(struct fs_part *part) {
    struct fs_file *file = part->file;
    if ((!part->options->reads_host_code && !part->options->opening.find_gaps) ||
        !file->registered_units)
        return;
    if (part->source->size > WORTH_OVERLAPPING_BYTES && fs_pool_jobs(part->pool) > 1 &&
        !part->options->opening.on_image)
        read_names_while_opening(part);
    else
        read_names(part);
    for (size_t i = 0; part->host_names && i < file->units.count; i++)
        file->units.items[i].registration = part->host_names->of_unit[i];
}

/* Such a file has kernels, and so must find the driver's functions at run time. */
static bool calls_driver_unseen(const struct fs_file *file) {
    if (!file->units.count || !file->symbols || file->runtime.linkage)
        return false;
    FS_EACH(import, file->symbols->imports)
        if (fs_is_cuda_name(import->name))
            return false;
    return true;
}

/* Most imports are ruled out by a word, which is much quicker than the table's patterns. */
static bool may_ask(const char *import) {
    return strstr(import, "Device") && fs_call_gives_capability(fs_call_named(fs_span_of(import)));
}

static bool can_ask_for_capability(const struct fs_file *file) {
    if (!file->symbols)
        return file->units.count;
    FS_EACH(import, file->symbols->imports)
        if (may_ask(import->name))
            return true;
    return file->runtime.linkage == FS_RUNTIME_STATIC;
}

/*
 * A file without questions matters as the part of its package that may be choosing among the
 * others, or as the chooser among the device code in its own data.
 */
static bool is_worth_a_graph(const struct fs_file *file) {
    uint64_t host_bytes = file->size;
    FS_EACH(unit, file->units)
        host_bytes -= FS_MIN(host_bytes, unit->size);
    bool may_choose = !file->place->named || file->units.count > file->registered_units;
    return may_choose && fs_host_is_linked(&file->host) && host_bytes <= LARGEST_READ_WITHOUT_GAPS;
}

void fs_launches_follow(struct fs_part *whole) {
    const struct fs_opening *opening = &whole->options->opening;
    struct fs_file *file = whole->file;
    if (!opening->find_gaps || !file->host.machine)
        return;
    fs_launch_questions questions = opening->find_gaps(opening->context, file, whole->arena);
    bool can_ask = !is_nvidias(file) && can_ask_for_capability(file);
    if (questions.count || (can_ask && is_worth_a_graph(file)))
        fs_follow_file(whole->arena, whole->pool, file, whole->source, whole->host_names,
                       questions);
    file->may_read_capability = (file->launches ? file->launches->asks_about_gpu : can_ask) ||
                                (!is_nvidias(file) && calls_driver_unseen(file));
}

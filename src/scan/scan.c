#include "loader/compat.h"
#include "loader/dependencies.h"
#include "package/installed.h"
#include "package/node.h"
#include "scan/part.h"

#include <pthread.h>

struct failure {
    struct fs_place *place;
    struct fs_problem problem;
};

struct scan {
    struct fs_arena *arena;
    struct fs_pool *pool;
    const struct fs_scan_options *options;
    pthread_mutex_t lock;
    struct fs_inventory inventory;
    FS_ARRAY(struct failure) failures;
    uint64_t bytes;
    struct fs_installed installed;
};

static void visit(void *context, struct fs_place *place, const struct fs_source *source) {
    struct scan *scan = context;
    struct fs_file *file = fs_scan_source(scan->arena, scan->pool, place, source, scan->options);
    pthread_mutex_lock(&scan->lock);
    place->result = file;
    *FS_PUSH(scan->arena, scan->inventory.files) = file;
    scan->bytes += source->size;
    if (scan->options->on_progress)
        scan->options->on_progress(scan->inventory.files.count, scan->bytes, place->path);
    pthread_mutex_unlock(&scan->lock);
}

static void fail(void *context, struct fs_place *place, const struct fs_error *error) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, scan->failures) =
        (struct failure){place, {error->cause, fs_copy(scan->arena, error->message)}};
    pthread_mutex_unlock(&scan->lock);
}

static void copy(void *context, struct fs_place *place) {
    struct scan *scan = context;
    struct fs_file *file = FS_NEW(scan->arena, struct fs_file, 1);
    *file = *(const struct fs_file *)place->result;
    file->place = place;
    place->result = file;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, scan->inventory.files) = file;
    pthread_mutex_unlock(&scan->lock);
}

static void meet_package(void *context, const struct fs_package *package) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, scan->inventory.packages) = package;
    pthread_mutex_unlock(&scan->lock);
}

static void meet_file_list(void *context, const char *path) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    fs_installed_add_list(&scan->installed, path);
    pthread_mutex_unlock(&scan->lock);
}

static int order_failures(const void *a, const void *b) {
    return strcmp(((const struct failure *)a)->problem.message,
                  ((const struct failure *)b)->problem.message);
}

/* Bytes that failed their checksum say nothing about the real file, so what they gave is dropped.
 */
static void record_failures(struct scan *scan) {
    FS_SORT(scan->failures, order_failures);
    FS_EACH(failure, scan->failures) {
        struct fs_place *place = failure->place;
        if (!place->result)
            place->result = *FS_PUSH(scan->arena, scan->inventory.files) =
                FS_NEW(scan->arena, struct fs_file, 1);
        *(struct fs_file *)place->result = (struct fs_file){.place = place};
    }
    FS_EACH(failure, scan->failures)
        *FS_PUSH(scan->arena, ((struct fs_file *)failure->place->result)->problems) =
            failure->problem;
}

static int order_files(const void *a, const void *b) {
    const struct fs_file *left = *(struct fs_file *const *)a;
    const struct fs_file *right = *(struct fs_file *const *)b;
    if (left->place->argument != right->place->argument)
        return FS_ORDER(left->place->argument, right->place->argument);
    int order = strcmp(left->place->path, right->place->path);
    return order ? order : FS_ORDER(left->size, right->size);
}

/* The file itself if it lies on disk, or else the outermost archive that holds it. */
static struct fs_place *place_on_disk(const struct fs_file *file) {
    struct fs_place *place = (struct fs_place *)file->place;
    while (place->tree && fs_node_at(place)->parent)
        place = &fs_node_at(place)->parent->place;
    return place;
}

/* For the files from `first` on. An archive that a package installs passes its owner on. */
static void find_owners_on_disk(struct scan *scan, const struct fs_inventory *inventory,
                                size_t first) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_disk_files files = {0};
    for (size_t i = first; i < inventory->files.count; i++) {
        const struct fs_file *file = inventory->files.items[i];
        if (!file->place->package)
            *FS_PUSH(&scratch, files) =
                (struct fs_disk_file){place_on_disk(file), file->units.count > 0};
    }
    fs_installed_find_owners(&scan->installed, files);
    for (size_t i = first; i < inventory->files.count; i++) {
        const struct fs_file *file = inventory->files.items[i];
        if (!file->place->package)
            ((struct fs_place *)file->place)->package = place_on_disk(file)->package;
    }
}

static int order_packages(const void *left, const void *right) {
    return strcmp((*(const struct fs_package *const *)left)->path,
                  (*(const struct fs_package *const *)right)->path);
}

static fs_packages all_packages(struct scan *scan) {
    fs_packages packages = {0};
    FS_EACH(package, scan->inventory.packages)
        *FS_PUSH(scan->arena, packages) = *package;
    FS_EACH(list, scan->installed.lists)
        if ((*list)->package)
            *FS_PUSH(scan->arena, packages) = (*list)->package;
    FS_SORT(packages, order_packages);
    return packages;
}

struct fs_inventory fs_scan(struct fs_arena *arena, fs_strings paths,
                            const struct fs_scan_options *options) {
    struct scan scan = {.arena = arena,
                        .pool = fs_pool_create(options->jobs),
                        .options = options,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    scan.installed = (struct fs_installed){.arena = arena, .pool = scan.pool};
    struct fs_walk walk = {
        .arena = arena,
        .pool = scan.pool,
        .visitor = {fs_scan_recognises, visit, fail, copy, &scan, meet_package, meet_file_list},
        .excludes = options->excludes,
        .platform = options->platform};
    fs_walk_paths(&walk, paths);
    record_failures(&scan);

    struct fs_inventory inventory = {.arguments = paths};
    FS_EACH(file, scan.inventory.files)
        if (!(*file)->place->superseded)
            *FS_PUSH(arena, inventory.files) = *file;
    FS_SORT(inventory.files, order_files);
    FS_EACH(file, inventory.files)
        (*file)->index = (size_t)(file - inventory.files.items);
    find_owners_on_disk(&scan, &inventory, 0);
    inventory.packages = all_packages(&scan);
    if (options->studies_host) {
        size_t inputs = inventory.files.count;
        fs_dependencies_follow(arena, scan.pool, options, &inventory);
        find_owners_on_disk(&scan, &inventory, inputs);
        inventory.packages = all_packages(&scan);
        fs_compat_find_uses(&inventory);
        fs_launches_connect(arena, scan.pool, options, &inventory);
    }
    fs_installed_deinit(&scan.installed);
    fs_pool_destroy(scan.pool);
    return inventory;
}

#include "scan/gather.h"

#include "package/contents/node.h"
#include "package/inputs.h"
#include "scan/importable.h"

#include <pthread.h>

struct failure {
    struct fs_place *place;
    struct fs_problem problem;
};

struct scan {
    struct fs_arena *arena;
    struct fs_gathering *gathering;
    pthread_mutex_t lock;
    FS_ARRAY(struct fs_file *) files;
    FS_ARRAY(struct failure) failures;
    uint64_t bytes;
};

static void visit(void *context, struct fs_place *place, const struct fs_source *source) {
    static const struct fs_scan_options only_listing = {0};
    struct scan *scan = context;
    const struct fs_gathering *gathering = scan->gathering;
    const struct fs_scan_options *options = gathering->options;
    struct fs_file *file = gathering->read(scan->arena, gathering->pool, place, source,
                                           place->is_left_out ? &only_listing : options);
    pthread_mutex_lock(&scan->lock);
    place->result = file;
    *FS_PUSH(scan->arena, scan->files) = file;
    scan->bytes += source->size;
    if (options->on_progress)
        options->on_progress(scan->files.count, scan->bytes, place->path);
    pthread_mutex_unlock(&scan->lock);
}

/* Makes one for a place that was never visited. */
static struct fs_file *file_at(struct scan *scan, struct fs_place *place) {
    if (!place->result) {
        struct fs_file *file = place->result = FS_NEW(scan->arena, struct fs_file, 1);
        file->place = place;
        *FS_PUSH(scan->arena, scan->files) = file;
    }
    return place->result;
}

static void fail(void *context, struct fs_place *place, const struct fs_error *error) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, scan->failures) =
        (struct failure){place, {error->cause, fs_copy(scan->arena, error->message)}};
    pthread_mutex_unlock(&scan->lock);
}

static void pass_over(void *context, struct fs_place *place, const char *what) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, file_at(scan, place)->unchecked) = what;
    pthread_mutex_unlock(&scan->lock);
}

static void copy(void *context, struct fs_place *place) {
    struct scan *scan = context;
    struct fs_file *file = FS_NEW(scan->arena, struct fs_file, 1);
    *file = *(const struct fs_file *)place->result;
    file->place = place;
    place->result = file;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, scan->files) = file;
    pthread_mutex_unlock(&scan->lock);
}

static void meet_package(void *context, const struct fs_package *package) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    *FS_PUSH(scan->arena, scan->gathering->in_archives) = package;
    pthread_mutex_unlock(&scan->lock);
}

static void meet_file_list(void *context, const char *path) {
    struct scan *scan = context;
    pthread_mutex_lock(&scan->lock);
    fs_installed_add_list(&scan->gathering->installed, path);
    pthread_mutex_unlock(&scan->lock);
}

static int order_failures(const void *a, const void *b) {
    return strcmp(((const struct failure *)a)->problem.message,
                  ((const struct failure *)b)->problem.message);
}

/*
 * Bytes that failed their checksum say nothing about the real file, so what they gave is dropped.
 */
static void record_failures(struct scan *scan) {
    FS_SORT(scan->failures, order_failures);
    FS_EACH(failure, scan->failures)
        *file_at(scan, failure->place) = (struct fs_file){.place = failure->place};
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
    while (place->tree && fs_file_node_at(place)->parent)
        place = &fs_file_node_at(place)->parent->place;
    return place;
}

static int order_packages(const void *left, const void *right) {
    return strcmp((*(const struct fs_package *const *)left)->path,
                  (*(const struct fs_package *const *)right)->path);
}

static void list_packages(const struct fs_gathering *gathering, fs_packages *packages) {
    packages->count = 0;
    FS_EACH(package, gathering->in_archives)
        *FS_PUSH(gathering->arena, *packages) = *package;
    FS_EACH(list, gathering->installed.lists)
        if ((*list)->package)
            *FS_PUSH(gathering->arena, *packages) = (*list)->package;
    FS_SORT(*packages, order_packages);
}

/* An archive that a package installs passes its owner on to its members. */
void fs_gather_owners(struct fs_gathering *gathering, struct fs_inventory *inventory,
                      size_t first) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_disk_files files = {0};
    for (size_t i = first; i < inventory->files.count; i++) {
        const struct fs_file *file = inventory->files.items[i];
        if (!file->place->package)
            *FS_PUSH(&scratch, files) =
                (struct fs_disk_file){place_on_disk(file), file->units.count > 0};
    }
    fs_installed_find_owners(&gathering->installed, files);
    fs_find_editable_owners(&gathering->options->importer, &gathering->installed, files);
    fs_mark_importable_packages(&gathering->options->importer, &gathering->installed);
    for (size_t i = first; i < inventory->files.count; i++) {
        const struct fs_file *file = inventory->files.items[i];
        if (!file->place->package)
            ((struct fs_place *)file->place)->package = place_on_disk(file)->package;
    }
    list_packages(gathering, &inventory->packages);
}

struct fs_inventory fs_gather(struct fs_gathering *gathering, fs_strings paths) {
    struct fs_arena *arena = gathering->arena;
    const struct fs_scan_options *options = gathering->options;
    gathering->pool = fs_pool_create(options->jobs);
    gathering->installed = (struct fs_installed){.arena = arena, .pool = gathering->pool};
    struct scan scan = {.arena = arena, .gathering = gathering, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct fs_traversal traversal = {.arena = arena,
                                     .pool = gathering->pool,
                                     .visitor = {fs_scan_recognises, visit, fail, copy, &scan,
                                                 meet_package, meet_file_list, pass_over},
                                     .excludes = options->excludes,
                                     .visits_excluded = options->names_left_out,
                                     .platform = options->platform,
                                     .reads_only_metadata = gathering->reads_only_metadata};
    fs_traverse_paths(&traversal, paths);
    record_failures(&scan);
    FS_SORT(scan.files, order_files);
    struct fs_inventory inventory = {0};
    FS_EACH(path, paths)
        *FS_PUSH(gathering->arena, inventory.arguments) = *path;
    FS_EACH(slot, scan.files) {
        struct fs_file *file = *slot;
        file->index = inventory.files.count;
        if (!file->place->superseded)
            *FS_PUSH(arena, inventory.files) = file;
        else if (file->place->is_left_out && file->units.count)
            *FS_PUSH(arena, inventory.left_out) = file->place->path;
    }
    /* Only verdicts and claims need owners, and reading an installer's lists takes time. */
    if (options->reads_host_code || gathering->reads_only_metadata)
        fs_gather_owners(gathering, &inventory, 0);
    return inventory;
}

void fs_gathering_deinit(struct fs_gathering *gathering) {
    fs_installed_deinit(&gathering->installed);
    fs_pool_destroy(gathering->pool);
}

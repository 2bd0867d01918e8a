/*
 * The search needs only a library's headers, so it runs on one thread, breadth first like the
 * loader, and its result does not depend on timing. The libraries are then scanned in parallel.
 */
#include "loader/dependencies.h"

#include "base/limits.h"
#include "base/path.h"
#include "cuda/host_libraries.h"
#include "loader/folders.h"
#include "loader/lookup.h"
#include "loader/placement.h"
#include "package/exclude.h"
#include "scan/part.h"
#include "scan/runtime.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

struct search {
    struct fs_finder finder;
    struct fs_arena *arena;
    struct fs_pool *pool;
    const struct fs_scan_options *options;
    struct fs_inventory *inventory;

    /* The rest is for the program or library being followed. */
    size_t root;
    FS_ARRAY(struct fs_loading *) queue;
    struct fs_map loaded; /* name to node */
};

static void remember(struct search *search, struct fs_candidate *node, const char *name) {
    void **slot = fs_map_slot(&search->loaded,
                              fs_finder_key(&search->finder, name, node->file->host.windows));
    *slot = *slot ?: node;
}

/* The kernel resolves the links that lead to a program; the loader keeps those to a library. */
static const char *own_origin(struct fs_arena *arena, const struct fs_file *file) {
    const char *path = file->place->inner;
    char real[PATH_MAX];
    if (file->place->tree)
        path = fs_format(arena, "/%s", path);
    else if (file->host.kind == FS_FILE_EXECUTABLE && realpath(path, real))
        path = real;
    return fs_path_folder(arena, path);
}

static void load(struct search *search, struct fs_candidate *node, const char *path,
                 const struct fs_loading *loader) {
    struct fs_arena *scratch = &search->finder.scratch;
    const struct fs_file *file = node->file;
    if (file->host.soname)
        remember(search, node, file->host.soname);
    /* Only named files search again what others have searched, which keeps the work linear. */
    if (node->root == search->root ||
        (node->resolved && loader && !loader->first->node->file->place->named))
        return;
    node->root = search->root;
    struct fs_loading *loading = *FS_PUSH(scratch, search->queue) =
        FS_NEW(scratch, struct fs_loading, 1);
    *loading = (struct fs_loading){.node = node,
                                   .origin = path ? fs_path_folder(scratch, path)
                                                  : own_origin(scratch, file),
                                   .first = loader ? loader->first : loading};
    if (loader)
        loading->rpath_above = loader->own_folders.count && !loader->node->file->host.runpath
                                   ? loader
                                   : loader->rpath_above;
}

/* Long lists are paid for like look-ups, which bounds their memory. */
static void find_own_folders(struct fs_finder *finder, struct fs_loading *loading) {
    enum { BYTES_PER_LOOKUP = 64 };
    const struct fs_host *host = &loading->node->file->host;
    FS_AUTO_ARENA struct fs_arena arena = {0};
    fs_strings folders = {0};
    fs_loader_expand(&arena, host->runpath ?: host->rpath, ":", loading->origin, host->machine,
                     &folders);
    for (size_t i = 0; i < folders.count && finder->lookups <= finder->allowance; i++) {
        finder->lookups += 1 + strlen(folders.items[i]) / BYTES_PER_LOOKUP;
        *FS_PUSH(&finder->scratch, loading->own_folders) =
            fs_copy(&finder->scratch, folders.items[i]);
    }
}

static void add_to_inventory(struct search *search, struct fs_candidate *node) {
    node->listed = true;
    node->file->is_dependency = true;
    node->file->index = search->inventory->files.count;
    *FS_PUSH(search->arena, search->inventory->files) = node->file;
    fs_finder_add(&search->finder, node);
}

/* Another program may have led this file to another copy, or to none. Every copy counts. */
static void record(struct search *search, struct fs_candidate *user, struct fs_need need) {
    if (user->resolved && !need.file)
        return;
    for (size_t i = 0; user->resolved && i < user->file->needs.count; i++) {
        struct fs_need *old = &user->file->needs.items[i];
        if (old->name != need.name || (old->file && old->file != need.file))
            continue;
        if (!old->file)
            *old = need;
        return;
    }
    *FS_PUSH(search->arena, user->file->needs) = need;
}

static bool is_excluded(const struct search *search, const char *path) {
    return fs_excluded(search->options->excludes, path, path);
}

static struct fs_lookup look_up(struct search *search, const struct fs_loading *user,
                                const char *name) {
    struct fs_lookup lookup = {&search->finder, user, name, .found_by = "name"};
    lookup.found = fs_map_get(&search->loaded,
                              fs_finder_key(lookup.finder, name, user->node->file->host.windows));
    if (!lookup.found)
        fs_look_up(&lookup);
    if (lookup.found)
        lookup.found->travels |= lookup.by_origin;
    return lookup;
}

/* This machine's own copy may be found first, but the other machine will have only the input. */
static bool is_shipped(struct fs_lookup lookup) {
    if (lookup.found && !lookup.found->travels)
        fs_look_among_inputs(&lookup);
    return lookup.found && lookup.found->travels;
}

static void follow(struct search *search, const struct fs_loading *user, const char *name) {
    bool is_runtime = fs_runtime_named(name).linkage;
    bool is_followed = search->options->follows_dependencies && !is_excluded(search, name);
    enum fs_host_library library = fs_host_library_named(name);
    if (library == FS_LIBRARY_SYSTEM || library == FS_LIBRARY_DRIVER ||
        !(is_followed || is_runtime))
        return;
    struct fs_lookup lookup = look_up(search, user, name);
    struct fs_candidate *found = lookup.found;
    user->node->file->runtime.shipped |= is_runtime && is_shipped(lookup);
    if (!is_followed || (found && !found->listed && is_excluded(search, found->file->place->path)))
        return;
    record(search, user->node,
           found ? (struct fs_need){name, found->file, .found_by = lookup.found_by}
                 : (struct fs_need){name, .unfit = lookup.unfit});
    if (!found)
        return;
    if (!found->listed)
        add_to_inventory(search, found);
    remember(search, found, name);
    load(search, found, lookup.path, user);
}

static void follow_all(struct search *search, struct fs_loading *user) {
    struct fs_finder *finder = &search->finder;
    struct fs_candidate *node = user->node;
    finder->allowance += FS_LIMIT_LOOKUPS_PER_FILE;
    find_own_folders(finder, user);
    FS_EACH(name, node->file->host.needed)
        follow(search, user, *name);
    struct fs_error error;
    if (!fs_within_limit(finder->lookups, finder->allowance, "look-ups of needed libraries",
                         &error))
        fs_file_add_problem(search->arena, node->file, &error);
    node->resolved = true;
}

static void search_from(struct search *search, struct fs_candidate *root) {
    search->root++;
    search->queue.count = 0;
    load(search, root, NULL, NULL);
    for (size_t i = 0; i < search->queue.count; i++)
        follow_all(search, search->queue.items[i]);
    fs_map_deinit(&search->loaded);
}

/* Programs go first, because a library may be found only by the RPATH of what loads it. */
static void search_all(struct search *search) {
    FS_AUTO_MAP struct fs_map needed = {0};
    struct fs_candidate *inputs = search->finder.inputs, *end = inputs + search->finder.input_count;
    for (struct fs_candidate *node = inputs; node < end; node++)
        FS_EACH(name, node->file->host.needed)
            fs_map_add(&needed, fs_span_of(*name));
    enum { PROGRAMS, UNNEEDED_LIBRARIES, THE_REST, TURNS };
    for (int turn = PROGRAMS; turn < TURNS; turn++)
        for (struct fs_candidate *node = inputs; node < end; node++) {
            const struct fs_file *file = node->file;
            if (node->resolved || !file->host.needed.count)
                continue;
            const char *name = file->host.soname ?: fs_file_name(file);
            if (file->host.kind == FS_FILE_EXECUTABLE || turn == THE_REST ||
                (turn == UNNEEDED_LIBRARIES && !fs_map_get(&needed, fs_span_of(name))))
                search_from(search, node);
        }
}

static void scan_dependency(void *context, size_t index) {
    const struct search *search = context;
    struct fs_file *file = search->inventory->files.items[search->finder.input_count + index];
    struct fs_file searched = *file;
    struct fs_source source;
    struct fs_error error;
    if (!fs_source_open(file->place->inner, &source, &error)) {
        fs_file_add_problem(search->arena, file, &error);
        return;
    }
    struct fs_budget budget = {.stored = source.size};
    struct fs_place place = *file->place;
    place.budget = &budget;
    struct fs_scan_options options = *search->options;
    options.reads_dependency = true;
    *file = *fs_scan_source(search->arena, search->pool, &place, &source, &options);
    close(source.fd);
    if (!fs_budget_holds(&budget, &error)) {
        *file = (struct fs_file){0};
        fs_file_add_problem(search->arena, file, &error);
    }
    file->place = searched.place;
    file->index = searched.index;
    file->is_dependency = true;
    file->needs = searched.needs;
    file->runtime.shipped = searched.runtime.shipped;
    FS_EACH(problem, searched.problems)
        *FS_PUSH(search->arena, file->problems) = *problem;
    if (!fs_host_is_linked(&file->host) && !file->problems.count)
        *FS_PUSH(search->arena, file->problems) = (struct fs_problem){
            FS_CAUSE_DAMAGED, "the loader would stop at this file, which is not a shared library"};
}

void fs_dependencies_follow(struct fs_arena *arena, struct fs_pool *pool,
                            const struct fs_scan_options *options, struct fs_inventory *inventory) {
    struct search search = {.finder = fs_finder_start(arena, inventory, options->library_paths),
                            .arena = arena,
                            .pool = pool,
                            .options = options,
                            .inventory = inventory};
    search_all(&search);
    fs_pool_for(pool, inventory->files.count - search.finder.input_count, scan_dependency, &search);
    fs_finder_deinit(&search.finder);
    fs_placement_record(inventory);
}

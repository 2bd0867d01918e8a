/*
 * The search needs only a library's headers, so it runs on one thread, breadth first like the
 * loader, and its result does not depend on timing. The libraries are then scanned in parallel.
 */
#include "loader/dependencies.h"

#include "base/limits.h"
#include "base/path.h"
#include "loader/binding.h"
#include "loader/folders.h"
#include "loader/placement.h"
#include "package/contents/exclude.h"
#include "scan/part.h"
#include "scan/runtime.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Each program searches afresh for the needs of its libraries, which its RPATH may change. */
#define LIMIT_REPEATED_LOOKUPS UINT64_C(40000000)
enum { LOOKUPS_PER_LOADING = 32 }; /* what its memory is charged as */

struct search {
    struct fs_finder finder;
    struct fs_arena *arena;
    struct fs_pool *pool;
    const struct fs_scan_options *options;
    struct fs_inventory *inventory;
    fs_processes processes;
    struct fs_map recorded; /* pairs of a wanted name and a file that it led to */
    uint64_t repeated_lookups;

    /* The rest is for the process being followed. */
    struct fs_process process;
    struct fs_map loaded; /* name to loading */
    struct fs_map missed; /* names */
};

static struct fs_span key_of(struct search *search, const struct fs_loading *user,
                             const char *name) {
    return fs_finder_key(&search->finder, name, user->node->file->host.windows);
}

static void remember(struct search *search, const struct fs_loading *loading, const char *name) {
    void **slot = fs_map_slot(&search->loaded, key_of(search, loading, name));
    if (*slot)
        return;
    *slot = (void *)loading;
    *FS_PUSH(&search->finder.scratch, search->process.aliases) = (struct fs_alias){name, loading};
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

/* Long lists are paid for like look-ups, which bounds their memory. */
static fs_strings find_own_folders(struct fs_finder *finder, const struct fs_loading *loading) {
    enum { BYTES_PER_LOOKUP = 64 };
    const struct fs_loading *earlier = loading->node->latest;
    if (earlier && strcmp(earlier->origin, loading->origin) == 0)
        return earlier->own_folders;
    const struct fs_host *host = &loading->node->file->host;
    FS_AUTO_ARENA struct fs_arena arena = {0};
    fs_strings folders = {0}, kept = {0};
    fs_loader_expand(&arena, host->runpath ?: host->rpath, ":", loading->origin, host->machine,
                     &folders);
    for (size_t i = 0; i < folders.count && finder->lookups <= finder->allowance; i++) {
        finder->lookups += 1 + strlen(folders.items[i]) / BYTES_PER_LOOKUP;
        *FS_PUSH(&finder->scratch, kept) = fs_copy(&finder->scratch, folders.items[i]);
    }
    return kept;
}

/* `lookup` is how the file was found, and has no user for the root. */
static const struct fs_loading *load(struct search *search, struct fs_candidate *node,
                                     const struct fs_lookup *lookup) {
    struct fs_arena *scratch = &search->finder.scratch;
    const struct fs_loading *loader = lookup->user;
    if (loader && node->latest && node->latest->root == loader->root)
        return node->latest;
    struct fs_loading *loading = *FS_PUSH(scratch, search->process.members) =
        FS_NEW(scratch, struct fs_loading, 1);
    *loading = (struct fs_loading){.node = node,
                                   .name = lookup->name,
                                   .step = lookup->step,
                                   .origin = lookup->origin ?: own_origin(scratch, node->file),
                                   .root = loader ? loader->root : loading,
                                   .loader = loader};
    if (loader)
        loading->rpath_above = loader->own_folders.count && !loader->node->file->host.runpath
                                   ? loader
                                   : loader->rpath_above;
    loading->own_folders = find_own_folders(&search->finder, loading);
    node->latest = loading;
    if (node->file->host.soname)
        remember(search, loading, node->file->host.soname);
    return loading;
}

static void want(struct search *search, struct fs_candidate *node, struct fs_wanted wanted) {
    wanted.library = fs_host_library_named(wanted.name);
    wanted.is_for_cuda = fs_library_is_for_cuda(wanted.name);
    wanted.is_runtime = fs_runtime_named(wanted.name).linkage;
    *FS_PUSH(&search->finder.scratch, node->wanted) = wanted;
}

/* A file that names several versions of a library needs one of them. */
static void want_opened(struct search *search, struct fs_candidate *node) {
    fs_strings names = node->file->host.opened;
    for (size_t first = 0, end = 0; first < names.count; first = end) {
        while (end < names.count && fs_same_library(names.items[first], names.items[end]))
            end++;
        want(search, node,
             (struct fs_wanted){.name = names.items[first],
                                .choices = {names.items + first, end - first, end - first},
                                .kind = FS_NEED_OPENED});
    }
}

/* The runtime opens the driver by itself, along the search path of the file that it lies in. */
static void list_wanted(struct search *search, struct fs_candidate *node) {
    const struct fs_file *file = node->file;
    const struct fs_host *host = &file->host;
    const char *own_name = fs_file_soname(file);
    for (size_t i = 0; i < host->needed.count; i++)
        want(search, node,
             (struct fs_wanted){.name = host->needed.items[i],
                                .kind = i + host->delayed_count < host->needed.count
                                            ? FS_NEED_LINKED
                                            : FS_NEED_DELAYED});
    fs_library_part_list parts = fs_library_parts(search->arena, own_name, file->tool_version);
    FS_EACH(part, parts)
        want(search, node,
             (struct fs_wanted){.name = part->name,
                                .kind = FS_NEED_PART,
                                .may_be_absent = !part->in_every_release});
    want_opened(search, node);
    if (!host->windows &&
        (file->runtime.linkage == FS_RUNTIME_STATIC || fs_runtime_named(own_name).linkage))
        want(search, node, (struct fs_wanted){.name = FS_DRIVER_SONAME, .kind = FS_NEED_OPENED});
}

static void add_to_inventory(struct search *search, struct fs_candidate *node) {
    node->listed = true;
    node->file->is_dependency = true;
    node->file->index = search->inventory->files.count;
    *FS_PUSH(search->arena, search->inventory->files) = node->file;
    fs_finder_add(&search->finder, node);
    list_wanted(search, node);
}

/* An input's RPATH that does not lead to a file that travels with it names a fixed folder. */
static bool is_this_machines(const struct fs_loading *found) {
    if (found->node->travels)
        return false;
    if (found->step == FS_STEP_RPATH || found->step == FS_STEP_RUNPATH)
        return found->loader->node->travels;
    return found->step == FS_STEP_VARIABLE || found->step == FS_STEP_CONFIGURATION ||
           found->step == FS_STEP_DEFAULT_FOLDER;
}

/* Another program may have led this file to another copy. Every copy counts. */
static void record_found(struct search *search, const struct fs_loading *user,
                         struct fs_wanted *wanted, const struct fs_loading *found) {
    const void *pair[] = {wanted, found->node};
    if (wanted->found == found->node)
        return;
    wanted->found = found->node;
    if (!fs_map_add(&search->recorded, FS_KEY(pair)))
        return;
    *FS_PUSH(search->arena, user->node->file->needs) = (struct fs_need){
        wanted->name, wanted->kind, found->node->file, fs_search_step_name(found->step),
        .on_this_machine = is_this_machines(found)};
}

static void note_miss(struct search *search, const struct fs_loading *user,
                      const struct fs_wanted *wanted) {
    *FS_PUSH(&search->finder.scratch, search->process.misses) = (struct fs_miss){user, wanted};
}

static void record_missing(struct search *search, struct fs_wanted *wanted,
                           const struct fs_lookup *lookup) {
    struct fs_file *user = lookup->user->node->file;
    if (wanted->was_missed)
        return;
    wanted->was_missed = true;
    wanted->has_other_fault = lookup->denied || lookup->unfit;
    if (lookup->denied)
        *FS_PUSH(search->arena, user->problems) = (struct fs_problem){
            FS_CAUSE_UNREADABLE,
            fs_format(search->arena, "it needs %s, which may lie in %s: Permission denied",
                      wanted->name, lookup->denied)};
    else if (wanted->kind != FS_NEED_OPENED || lookup->unfit)
        *FS_PUSH(search->arena, user->needs) =
            (struct fs_need){wanted->name, wanted->kind, .unfit = lookup->unfit};
}

/* A name that one program leads nowhere and another leads to a file is not missing. */
static void drop_settled_misses(struct fs_candidate *node) {
    FS_AUTO_MAP struct fs_map found = {0};
    FS_EACH(wanted, node->wanted)
        if (wanted->was_missed && wanted->found)
            fs_map_add(&found, fs_span_of(wanted->name));
    size_t kept = 0;
    FS_EACH(need, node->file->needs)
        if (need->file || !fs_map_get(&found, fs_span_of(need->name)))
            node->file->needs.items[kept++] = *need;
    node->file->needs.count = kept;
}

static bool is_excluded(const struct search *search, const char *path) {
    return fs_excluded(search->options->excludes, path, path);
}

/* This machine's own copy may be found first, but the other machine will have only the input. */
static bool is_shipped(struct fs_lookup lookup) {
    if (lookup.found && !lookup.found->travels)
        fs_look_among_inputs(&lookup);
    return lookup.found && lookup.found->travels;
}

static struct fs_lookup look_up(struct search *search, const struct fs_loading *user,
                                const struct fs_wanted *wanted) {
    struct fs_lookup lookup = {&search->finder, user, wanted->name, .library = wanted->library,
                               .is_part = wanted->kind == FS_NEED_PART};
    const struct fs_loading *loaded =
        fs_map_get(&search->loaded, key_of(search, user, lookup.name));
    search->finder.lookups++;
    if (loaded)
        lookup.found = loaded->node;
    else
        fs_look_up(&lookup);
    if (lookup.found)
        lookup.found->travels |= lookup.by_origin;
    return lookup;
}

/* Once the machine's own copy is taken for a name, it serves all who ask for that name. */
static bool is_taken_from_machine(struct search *search, const struct fs_loading *user,
                                  const struct fs_wanted *wanted) {
    return fs_comes_with_machine(wanted->library) &&
           fs_map_get(&search->missed, key_of(search, user, wanted->name));
}

/* A driver is not judged like other libraries, so it joins neither process nor inventory. */
static void follow_driver(struct search *search, const struct fs_loading *user,
                          const struct fs_wanted *wanted) {
    struct fs_process *process = &search->process;
    process->links_driver |= wanted->kind != FS_NEED_OPENED;
    if (!search->options->follows_dependencies || is_excluded(search, wanted->name) ||
        !fs_map_add(&search->missed, key_of(search, user, wanted->name)))
        return;
    struct fs_lookup lookup = look_up(search, user, wanted);
    if (lookup.found && !process->driver.file &&
        !is_excluded(search, lookup.found->file->place->path))
        process->driver = (struct fs_own_driver){lookup.found->file, user->node->file, lookup.step,
                                                 lookup.by_origin};
}

/* A library may get it from another package, which has loaded its own copy first. */
static bool is_lacking_on_this_machine(struct search *search, const struct fs_loading *user,
                                       const struct fs_wanted *wanted) {
    if (!fs_takes_from_this_system(&search->finder, user->node->file, wanted->name) ||
        fs_system_file(&search->finder.system, wanted->name))
        return false;
    struct fs_lookup lookup = {&search->finder, user, .name = wanted->name};
    if (!fs_started_by_program(user))
        fs_look_among_inputs(&lookup);
    return !lookup.found;
}

/* Takes a version that the inputs bring, or else any that is found. */
static void choose_version(struct search *search, const struct fs_loading *user,
                           struct fs_wanted *wanted) {
    const char *on_machine = NULL;
    FS_EACH(name, wanted->choices) {
        wanted->name = *name;
        const struct fs_candidate *found = look_up(search, user, wanted).found;
        if (found && found->travels)
            return;
        on_machine = on_machine ?: found ? *name : NULL;
    }
    wanted->name = on_machine ?: wanted->choices.items[0];
}

/* The other machine may have another of the versions or none, so this one's copy says nothing. */
static bool is_not_worth_judging(const struct fs_wanted *wanted, const struct fs_lookup *lookup) {
    return wanted->kind == FS_NEED_OPENED && !lookup->found->travels &&
           lookup->step != FS_STEP_GIVEN_FOLDER &&
           (wanted->choices.count > 1 || fs_library_is_commonly_optional(wanted->name));
}

static void note_borrowed(struct search *search, const struct fs_loading *user,
                          const struct fs_wanted *wanted) {
    if (user->node->travels && wanted->library != FS_LIBRARY_SYSTEM)
        *FS_PUSH(&search->finder.scratch, search->process.borrowed) =
            (struct fs_miss){user, wanted};
}

static void follow(struct search *search, const struct fs_loading *user, struct fs_wanted *wanted) {
    if (wanted->library == FS_LIBRARY_DRIVER) {
        follow_driver(search, user, wanted);
        return;
    }
    if (is_taken_from_machine(search, user, wanted))
        return;
    if (wanted->choices.count > 1)
        choose_version(search, user, wanted);
    bool is_followed = search->options->follows_dependencies && !is_excluded(search, wanted->name);
    struct fs_lookup lookup = {0};
    if (is_followed || wanted->is_runtime)
        lookup = look_up(search, user, wanted);
    struct fs_candidate *found = lookup.found;
    user->node->file->runtime.shipped |= wanted->is_runtime && is_shipped(lookup);
    is_followed &= found ? found->listed || !is_excluded(search, found->file->place->path)
                         : !lookup.may_be_excluded;
    if (is_followed && found && is_not_worth_judging(wanted, &lookup)) {
        note_borrowed(search, user, wanted);
    } else if (is_followed && found) {
        if (!found->listed)
            add_to_inventory(search, found);
        const struct fs_loading *loading = load(search, found, &lookup);
        remember(search, loading, wanted->name);
        record_found(search, user, wanted, loading);
        if (is_this_machines(loading))
            note_borrowed(search, user, wanted);
    } else if (!wanted->may_be_absent) {
        fs_map_add(&search->missed, key_of(search, user, wanted->name));
        note_miss(search, user, wanted);
        if (is_followed && (wanted->library != FS_LIBRARY_SYSTEM ||
                            is_lacking_on_this_machine(search, user, wanted)))
            record_missing(search, wanted, &lookup);
    }
}

static void cut_search(struct search *search, struct fs_file *file, const struct fs_error *error) {
    if (!search->process.was_cut)
        fs_file_add_problem(search->arena, file, error);
    search->process.was_cut = true;
}

static void follow_all(struct search *search, const struct fs_loading *user) {
    struct fs_finder *finder = &search->finder;
    struct fs_candidate *node = user->node;
    struct fs_error error;
    bool is_repeated = node->resolved;
    if (is_repeated && !fs_within_limit(search->repeated_lookups, LIMIT_REPEATED_LOOKUPS,
                                        "repeated look-ups of needed libraries", &error)) {
        cut_search(search, user->root->node->file, &error);
        return;
    }
    uint64_t lookups = finder->lookups, allowance = finder->allowance;
    finder->allowance += FS_LIMIT_LOOKUPS_PER_FILE;
    FS_EACH(wanted, node->wanted)
        follow(search, user, wanted);
    if (!fs_within_limit(finder->lookups, finder->allowance, "look-ups of needed libraries",
                         &error))
        cut_search(search, (is_repeated ? user->root : user)->node->file, &error);
    if (is_repeated) {
        search->repeated_lookups += LOOKUPS_PER_LOADING + finder->lookups - lookups;
        finder->allowance =
            allowance + FS_MIN(finder->lookups - lookups, FS_LIMIT_LOOKUPS_PER_FILE);
    }
    node->resolved = true;
}

/*
 * What a library finds only by its name must be in memory before it, as PyTorch is before its
 * extensions, and so has chosen its own libraries first. Returns how many members are then done.
 */
static size_t load_first(struct search *search, const struct fs_loading *root) {
    size_t done = 1;
    if (fs_started_by_program(root) || !search->options->follows_dependencies)
        return done;
    FS_EACH(wanted, root->node->wanted) {
        if (wanted->library != FS_LIBRARY_UNKNOWN)
            continue;
        struct fs_lookup lookup = look_up(search, root, wanted);
        if (lookup.found && lookup.step == FS_STEP_NAME)
            follow(search, root, wanted);
    }
    for (; done < search->process.members.count; done++)
        follow_all(search, search->process.members.items[done]);
    return done;
}

/* Makes the file the root of a process, unless an earlier process has loaded it. */
static void search_from(struct search *search, struct fs_candidate *node) {
    if (node->resolved || !fs_host_is_linked(&node->file->host))
        return;
    search->process = (struct fs_process){0};
    const struct fs_loading *root = load(search, node, &(struct fs_lookup){0});
    size_t done = load_first(search, root);
    follow_all(search, root);
    for (; done < search->process.members.count; done++)
        follow_all(search, search->process.members.items[done]);
    *FS_PUSH(&search->finder.scratch, search->processes) = search->process;
    fs_map_deinit(&search->loaded);
    fs_map_deinit(&search->missed);
}

/*
 * A library may be found only by the RPATH of what loads it. So programs go first, then the
 * libraries that no input needs, and then the rest.
 */
static void search_all(struct search *search) {
    FS_AUTO_MAP struct fs_map needed = {0};
    struct fs_candidate *inputs = search->finder.inputs, *end = inputs + search->finder.input_count;
    for (struct fs_candidate *node = inputs; node < end; node++)
        if (fs_host_is_linked(&node->file->host)) {
            list_wanted(search, node);
            FS_EACH(wanted, node->wanted)
                fs_map_add(&needed, fs_span_of(wanted->name));
        }
    for (struct fs_candidate *node = inputs; node < end; node++)
        if (node->file->host.kind == FS_FILE_EXECUTABLE)
            search_from(search, node);
    for (struct fs_candidate *node = inputs; node < end; node++)
        if (!fs_map_get(&needed, fs_span_of(fs_file_soname(node->file))))
            search_from(search, node);
    for (struct fs_candidate *node = inputs; node < end; node++)
        search_from(search, node);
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
    struct search search = {.finder = fs_finder_start(arena, inventory, options),
                            .arena = arena,
                            .pool = pool,
                            .options = options,
                            .inventory = inventory};
    search_all(&search);
    fs_pool_for(pool, inventory->files.count - search.finder.input_count, scan_dependency, &search);
    FS_EACH(process, search.processes)
        FS_EACH(member, process->members)
            if (*member == (*member)->node->latest)
                drop_settled_misses((*member)->node);
    fs_bind(&search.finder, inventory, search.processes);
    fs_map_deinit(&search.recorded);
    fs_finder_deinit(&search.finder);
    fs_placement_record(inventory);
}

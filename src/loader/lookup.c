#include "loader/lookup.h"

#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "loader/folders.h"
#include "package/contents/exclude.h"
#include "package/rooted.h"
#include "scan/symbols.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAMESAKES = 64, MOST_KNOWN_PATHS = 100000 };
typedef FS_ARRAY(struct fs_candidate *) nodes;

/* What a path leads to. */
struct target {
    struct fs_candidate *node; /* NULL for nothing */
    const char *folder;
    bool is_denied, is_in_default_folder;
};

struct fs_span fs_finder_key(struct fs_finder *finder, const char *name, bool windows) {
    return fs_span_of(windows ? fs_lower_case(&finder->scratch, name) : name);
}

static void index_name(struct fs_finder *finder, struct fs_candidate *node, const char *name) {
    void **slot =
        fs_map_slot(&finder->by_name, fs_finder_key(finder, name, node->file->host.windows));
    nodes *namesakes = *slot = *slot ? *slot : FS_NEW(&finder->scratch, nodes, 1);
    if (namesakes->count < MOST_NAMESAKES)
        *FS_PUSH(&finder->scratch, *namesakes) = node;
}

/* No file's name has a slash, so these keys can share the map of names. */
static const char *any_version_key(struct fs_finder *finder, const char *name) {
    return fs_format(&finder->scratch, "%.*s/", FS_SPAN_TEXT(fs_library_bare_name(name)));
}

void fs_finder_add(struct fs_finder *finder, struct fs_candidate *node) {
    const struct fs_file *file = node->file;
    if (file->host.kind != FS_FILE_SHARED_LIBRARY && !file->problems.count)
        return;
    index_name(finder, node, fs_file_name(file));
    if (file->host.soname && strcmp(file->host.soname, fs_file_name(file)) != 0)
        index_name(finder, node, file->host.soname);
    if (!file->is_dependency && fs_host_library_named(fs_file_name(file)) >= FS_LIBRARY_CUDA &&
        !fs_library_is_renamed(fs_file_name(file)))
        index_name(finder, node, any_version_key(finder, fs_file_name(file)));
}

/* NULL unless the path leads to a regular file. */
static void **identity_slot(struct fs_finder *finder, const char *path) {
    struct stat status;
    errno = 0;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    uint64_t identity[] = {status.st_dev, status.st_ino};
    return fs_map_slot(&finder->by_identity, FS_KEY(identity));
}

static void identify_inputs(struct fs_finder *finder) {
    finder->inputs_identified = true;
    for (struct fs_candidate *node = finder->inputs; node < finder->inputs + finder->input_count;
         node++) {
        const struct fs_place *place = node->file->place;
        void **slot = place->tree ? NULL : identity_slot(finder, place->inner);
        if (slot && !*slot)
            *slot = node;
    }
}

static bool is_default_folder(const char *folder, enum fs_machine machine) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    fs_strings defaults = {0};
    fs_loader_expand(&arena, FS_LOADER_DEFAULTS, ":", "", machine, &defaults);
    FS_EACH(usual, defaults)
        if (strcmp(*usual, folder) == 0)
            return true;
    return false;
}

/* A file that cannot be read gets no machine, so it is taken, and its scan says what is wrong. */
static struct fs_candidate *new_node(struct fs_finder *finder, const char *path, size_t argument) {
    struct fs_place *place = FS_NEW(finder->arena, struct fs_place, 1);
    struct fs_candidate *node = FS_NEW(&finder->scratch, struct fs_candidate, 1);
    node->file = FS_NEW(finder->arena, struct fs_file, 1);
    *place =
        (struct fs_place){.path = path, .inner = path, .argument = argument, .result = node->file};
    node->file->place = place;
    fs_file_peek(finder->arena, node->file, fs_host_library_named(path) == FS_LIBRARY_DRIVER);
    return node;
}

static struct target look_on_disk(struct fs_finder *finder, const char *path, size_t argument) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return (struct target){.is_denied = errno == EACCES};
    const char *rooted = S_ISLNK(status.st_mode) ? fs_rooted_path(finder->arena, NULL, path) : NULL;
    void **slot = identity_slot(finder, rooted ?: path);
    if (!slot)
        return (struct target){.is_denied = errno == EACCES};
    if (!finder->inputs_identified)
        identify_inputs(finder);
    char real[PATH_MAX];
    const char *folder = fs_path_folder(&finder->scratch, path);
    folder = realpath(folder, real) ? fs_copy(&finder->scratch, real) : folder;
    if (!*slot)
        *slot = new_node(
            finder, rooted ?: fs_format(finder->arena, "%s/%s", folder, basename(path)), argument);
    struct fs_candidate *node = *slot;
    return (struct target){
        node, folder, .is_in_default_folder = is_default_folder(folder, node->file->host.machine)};
}

/* The programs of one environment ask for the same few thousand paths again and again. */
static struct target target_on_disk(struct fs_finder *finder, const char *path, size_t argument) {
    const struct target *known = fs_map_get(&finder->by_path, fs_span_of(path));
    if (known)
        return *known;
    struct target target = look_on_disk(finder, path, argument);
    if (finder->known_paths++ < MOST_KNOWN_PATHS) {
        struct target *kept = FS_NEW(&finder->scratch, struct target, 1);
        *kept = target;
        *fs_map_slot(&finder->by_path, fs_span_of(path)) = kept;
    }
    return target;
}

static struct target target_in_tree(struct fs_finder *finder, const struct fs_tree *tree,
                                    const char *path) {
    const struct fs_place *place = *path == '/' ? fs_tree_find(tree, path) : NULL;
    const struct fs_file *file = place && !place->superseded ? place->result : NULL;
    if (!file)
        return (struct target){0};
    return (struct target){&finder->inputs[file->index],
                           .folder = fs_path_folder(&finder->scratch, path)};
}

/* The loader passes over a library for another processor or word size. */
static bool suits(const struct fs_host *library, const struct fs_host *user) {
    return !library->machine || !user->machine ||
           (library->machine == user->machine && library->bits == user->bits &&
            library->windows == user->windows);
}

static bool may_look(const struct fs_lookup *lookup) {
    return !lookup->found && lookup->finder->lookups <= lookup->finder->allowance;
}

static bool is_accepted(const struct fs_lookup *lookup, struct fs_candidate *node) {
    return !lookup->accepts || lookup->accepts(lookup->context, node);
}

/* Published files keep the folders of their builder, such as /root/build, which say nothing. */
static bool is_denial_a_fault(const struct fs_lookup *lookup, enum fs_search_step step) {
    return lookup->by_origin || step == FS_STEP_GIVEN_FOLDER || step == FS_STEP_VARIABLE ||
           lookup->user->root->node->file->place->named;
}

static void try_path(struct fs_lookup *lookup, const struct fs_tree *tree, const char *path,
                     enum fs_search_step step) {
    struct fs_finder *finder = lookup->finder;
    const struct fs_file *user = lookup->user->node->file;
    finder->lookups++;
    struct target target = tree ? target_in_tree(finder, tree, path)
                                : target_on_disk(finder, path, user->place->argument);
    lookup->may_be_excluded |= tree && fs_excluded(finder->excludes, path, path);
    if (target.is_denied && !lookup->denied && is_denial_a_fault(lookup, step))
        lookup->denied = fs_path_folder(&finder->scratch, path);
    if (!target.node || (target.is_in_default_folder && fs_comes_with_machine(lookup->library)))
        return;
    if (!suits(&target.node->file->host, &user->host)) {
        if (lookup->by_origin && !lookup->unfit)
            lookup->unfit = target.node->file;
        return;
    }
    if (!is_accepted(lookup, target.node))
        return;
    lookup->found = target.node;
    lookup->origin = target.folder;
    lookup->step = step;
}

/* The name of the folder's entry that differs from `name` only in letter case, or `name`. */
static const char *spelling_in(struct fs_finder *finder, const char *folder, const char *name) {
    bool is_new = fs_map_add(&finder->listings, fs_span_of(folder));
    DIR *entries = is_new ? opendir(folder) : NULL;
    if (is_new && !entries)
        fs_stop_if_out_of_memory();
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    for (const struct dirent *entry; entries && (entry = readdir(entries)); key.size = 0) {
        fs_buffer_printf(&key, "%s//%s", folder, fs_finder_key(finder, entry->d_name, true).data);
        void **slot = fs_map_slot(&finder->listings, fs_buffer_span(&key));
        if (!*slot || strcmp(entry->d_name, *slot) < 0)
            *slot = fs_copy(&finder->scratch, entry->d_name);
    }
    if (entries)
        closedir(entries);
    fs_buffer_printf(&key, "%s//%s", folder, fs_finder_key(finder, name, true).data);
    const char *spelling = fs_map_get(&finder->listings, fs_buffer_span(&key));
    return spelling ? spelling : name;
}

static void try_folders(struct fs_lookup *lookup, const struct fs_tree *tree, fs_strings folders,
                        enum fs_search_step step) {
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    bool any_case = !tree && lookup->user->node->file->host.windows;
    for (size_t i = 0; i < folders.count && may_look(lookup); i++) {
        path.size = 0;
        fs_buffer_printf(&path, "%s/%s", folders.items[i],
                         any_case ? spelling_in(lookup->finder, folders.items[i], lookup->name)
                                  : lookup->name);
        try_path(lookup, tree, fs_buffer_text(&path), step);
    }
}

static void try_own_folders(struct fs_lookup *lookup, const struct fs_loading *owner) {
    const struct fs_file *file = owner->node->file;
    const char *list = file->host.runpath ?: file->host.rpath;
    bool has_origin = list && strstr(list, "ORIGIN");
    for (size_t i = 0; i < owner->own_folders.count && may_look(lookup); i++) {
        const char **folder = &owner->own_folders.items[i];
        lookup->by_origin = has_origin && owner->node->travels &&
                            fs_span_starts(fs_span_of(*folder), fs_span_of(owner->origin));
        try_folders(lookup, file->place->tree, (fs_strings){folder, 1, 1},
                    file->host.runpath ? FS_STEP_RUNPATH : FS_STEP_RPATH);
    }
    lookup->by_origin &= lookup->found != NULL;
}

static void try_list(struct fs_lookup *lookup, const char *list, enum fs_search_step step) {
    const struct fs_file *file = lookup->user->node->file;
    FS_AUTO_ARENA struct fs_arena arena = {0};
    fs_strings folders = {0};
    if (may_look(lookup))
        fs_loader_expand(&arena, list, ":;", lookup->user->root->origin, file->host.machine,
                         &folders);
    try_folders(lookup, file->place->tree, folders, step);
}

static fs_strings configured_folders(struct fs_finder *finder, const struct fs_tree *tree) {
    void **slot = fs_map_slot(&finder->configured, FS_KEY(tree));
    if (!*slot) {
        *slot = FS_NEW(&finder->scratch, fs_strings, 1);
        *(fs_strings *)*slot = fs_loader_configured(&finder->scratch, tree);
    }
    return *(fs_strings *)*slot;
}

static bool is_in_package(void *package, struct fs_candidate *node) {
    return node->file->place->package == package;
}

/*
 * What a package's Python has loaded by its path is in memory, and so comes before the search
 * path. An RPATH that leads to another copy was its author's choice.
 */
static void try_preloaded(struct fs_lookup *lookup) {
    const struct fs_package *package = lookup->user->root->node->file->place->package;
    if (!package || lookup->accepts || fs_started_by_program(lookup->user))
        return;
    struct fs_lookup own = {lookup->finder, lookup->user, lookup->name, .accepts = is_in_package,
                            .context = (void *)package};
    if (package->loads_by_path.count)
        fs_look_among_inputs(&own);
    for (size_t i = 0; own.found && may_look(lookup) && i < package->loads_by_path.count; i++) {
        const char *glob = package->loads_by_path.items[i];
        lookup->finder->lookups++;
        if (fs_glob_matches(glob, lookup->name, 0) ||
            fs_glob_matches(glob, fs_file_name(own.found->file), 0)) {
            lookup->found = own.found;
            lookup->step = FS_STEP_NAME;
        }
    }
}

/*
 * The search for a file in an archive stays inside that archive. If the archive is to be installed
 * on this machine, the machine's folders can supply the library too.
 */
static void try_this_machine(struct fs_lookup *lookup) {
    const struct fs_file *file = lookup->user->node->file;
    if (!lookup->finder->is_for_this_machine || !file->place->tree || fs_in_container(file) ||
        file->host.windows)
        return;
    FS_AUTO_ARENA struct fs_arena arena = {0};
    fs_strings fixed = fs_split(&arena, file->host.runpath ?: file->host.rpath ?: "", ":");
    FS_EACH(folder, fixed)
        if (**folder == '/')
            try_folders(lookup, NULL, (fs_strings){folder, 1, 1}, FS_STEP_RUNPATH);
    try_folders(lookup, NULL, fs_loader_path(&arena, NULL, file->host.machine),
                FS_STEP_CONFIGURATION);
}

static void search_as_linux(struct fs_lookup *lookup) {
    const struct fs_loading *user = lookup->user;
    const struct fs_file *file = user->node->file;
    const struct fs_tree *tree = file->place->tree;
    for (const struct fs_loading *above = file->host.runpath ? NULL : user;
         above && may_look(lookup); above = above->rpath_above)
        try_own_folders(lookup, above);
    if (!file->host.runpath && !fs_started_by_program(user))
        try_folders(lookup, NULL, lookup->finder->opener_rpath, FS_STEP_RPATH);
    try_preloaded(lookup);
    try_folders(lookup, NULL, lookup->finder->given_folders, FS_STEP_GIVEN_FOLDER);
    try_list(lookup, fs_loader_variable(tree, "LD_LIBRARY_PATH"), FS_STEP_VARIABLE);
    if (file->host.runpath)
        try_own_folders(lookup, user);
    /* In a container, src/loader/compat.c knows where the host's driver comes in. */
    if (lookup->library == FS_LIBRARY_DRIVER || (lookup->library == FS_LIBRARY_SYSTEM && !tree))
        return;
    /* What loads a library may bring others; this machine's copies would be a worse guess. */
    if (may_look(lookup) && !tree && !fs_started_by_program(user))
        fs_look_among_inputs(lookup);
    if (!may_look(lookup))
        return;
    /* -z nodefaultlib leaves out the built-in folders, also where ld.so.conf lists them. */
    fs_strings configured = configured_folders(lookup->finder, tree);
    FS_EACH(folder, configured) {
        struct fs_span text = fs_span_of(*folder);
        fs_take_literal(&text, "/usr");
        if (!file->host.skips_default_folders || !fs_take_literal(&text, "/lib"))
            try_folders(lookup, tree, (fs_strings){folder, 1, 1}, FS_STEP_CONFIGURATION);
    }
    if (!file->host.skips_default_folders)
        try_list(lookup, FS_LOADER_DEFAULTS, FS_STEP_DEFAULT_FOLDER);
}

/* Python and LoadLibraryEx look beside the DLL, and a plain start beside the program. */
static void search_as_windows(struct fs_lookup *lookup) {
    const struct fs_loading *beside[] = {lookup->user, lookup->user->root};
    for (size_t i = 0; i < FS_COUNT(beside) && may_look(lookup); i++) {
        const char *folder = beside[i]->origin;
        lookup->by_origin = beside[i]->node->travels;
        try_folders(lookup, beside[i]->node->file->place->tree, (fs_strings){&folder, 1, 1},
                    FS_STEP_SAME_FOLDER);
    }
    lookup->by_origin &= lookup->found != NULL;
    try_folders(lookup, NULL, lookup->finder->given_folders, FS_STEP_GIVEN_FOLDER);
}

/* A name with a slash is a path, and is sought nowhere else. */
static void search_as_path(struct fs_lookup *lookup) {
    const struct fs_file *file = lookup->user->node->file;
    fs_strings paths = {0};
    fs_loader_expand(&lookup->finder->scratch, lookup->name, "", lookup->user->origin,
                     file->host.machine, &paths);
    lookup->by_origin = lookup->user->node->travels && strstr(lookup->name, "ORIGIN");
    FS_EACH(path, paths)
        if (may_look(lookup))
            try_path(lookup, file->place->tree, *path, FS_STEP_PATH);
}

static size_t shared_length(const char *a, const char *b) {
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/' || a[i] == '!')
            length = i + 1;
    return length;
}

static bool share_folder(const struct fs_file *a, const struct fs_file *b) {
    size_t shared = shared_length(a->place->path, b->place->path);
    return !strpbrk(a->place->path + shared, "/!") && !strpbrk(b->place->path + shared, "/!");
}

/*
 * Packages are installed side by side, launch scripts set LD_LIBRARY_PATH, and Python packages load
 * their libraries by hand first. Of several files with the name, the nearest wins.
 */
void fs_look_among_inputs(struct fs_lookup *lookup) {
    struct fs_finder *finder = lookup->finder;
    const struct fs_file *file = lookup->user->node->file;
    const nodes *namesakes =
        fs_map_get(&finder->by_name, fs_finder_key(finder, lookup->name, file->host.windows));
    size_t nearest = 0;
    for (size_t i = 0; namesakes && i < namesakes->count; i++) {
        const struct fs_file *other = namesakes->items[i]->file;
        size_t nearness = 1 + shared_length(file->place->path, other->place->path);
        bool apart = file->place->tree != other->place->tree &&
                     (fs_in_container(file) || fs_in_container(other) || other->is_dependency);
        apart |= lookup->is_part && !file->host.windows && !share_folder(file, other);
        if (apart || nearness <= nearest || !suits(&other->host, &file->host) ||
            !is_accepted(lookup, namesakes->items[i]))
            continue;
        nearest = nearness;
        lookup->found = namesakes->items[i];
        lookup->step = FS_STEP_NAME;
        lookup->origin = NULL;
    }
}

void fs_look_for_any_version(struct fs_lookup *lookup) {
    lookup->name = any_version_key(lookup->finder, lookup->name);
    fs_look_among_inputs(lookup);
}

/* A wheel's Python code often sets the search path for the programs that it starts. */
bool fs_search_path_is_known(const struct fs_finder *finder, const struct fs_loading *user) {
    const struct fs_file *root = user->root->node->file;
    const struct fs_place *place = root->place;
    if (!fs_started_by_program(user))
        return false;
    bool is_of_wheel = place->package && place->package->kind == FS_PACKAGE_WHEEL;
    return fs_in_container(root) || (finder->is_for_this_machine && !place->tree &&
                                     !root->host.windows && (place->named || !is_of_wheel));
}

void fs_look_up(struct fs_lookup *lookup) {
    if (strchr(lookup->name, '/'))
        search_as_path(lookup);
    else if (lookup->user->node->file->host.windows)
        search_as_windows(lookup);
    else
        search_as_linux(lookup);
    if (!lookup->found && !fs_search_path_is_known(lookup->finder, lookup->user) &&
        !fs_comes_with_machine(lookup->library))
        fs_look_among_inputs(lookup);
    if (!lookup->found && !fs_comes_with_machine(lookup->library))
        try_this_machine(lookup);
}

bool fs_takes_from_this_system(const struct fs_finder *finder, const struct fs_file *user,
                               const char *name) {
    return finder->is_for_this_machine && !fs_in_container(user) && !user->host.windows &&
           user->host.machine == fs_local_machine() &&
           fs_host_library_named(name) == FS_LIBRARY_SYSTEM &&
           !fs_glob_matches("@(ld|libpython)*", name, FNM_EXTMATCH);
}

struct fs_finder fs_finder_start(struct fs_arena *arena, const struct fs_inventory *inventory,
                                 const struct fs_scan_options *options) {
    struct fs_finder finder = {.arena = arena,
                               .input_count = inventory->files.count,
                               .allowance = FS_LIMIT_LIBRARY_LOOKUPS,
                               .given_folders = options->library_paths,
                               .opener_rpath = options->importer.rpath,
                               .is_for_this_machine = options->is_for_this_machine,
                               .system.arena = arena,
                               .excludes = options->excludes};
    finder.inputs = FS_NEW(&finder.scratch, struct fs_candidate, finder.input_count);
    for (size_t i = 0; i < finder.input_count; i++) {
        finder.inputs[i] = (struct fs_candidate){
            .file = inventory->files.items[i], .listed = true, .travels = true};
        fs_finder_add(&finder, &finder.inputs[i]);
    }
    return finder;
}

void fs_finder_deinit(struct fs_finder *finder) {
    fs_map_deinit(&finder->by_identity);
    fs_map_deinit(&finder->by_name);
    fs_map_deinit(&finder->by_path);
    fs_map_deinit(&finder->configured);
    fs_map_deinit(&finder->listings);
    fs_system_deinit(&finder->system);
    fs_arena_deinit(&finder->scratch);
}

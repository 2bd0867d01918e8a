#include "loader/compat.h"

#include "base/map.h"
#include "cuda/host_libraries.h"
#include "loader/folders.h"
#include "model/symbols.h"

#define COMPAT_FOLDER "/usr/local/cuda/compat" /* where NVIDIA's container runtime looks */
#define NGC_COMPAT_FOLDER COMPAT_FOLDER "/lib.real"

/* One container's copies of libcuda. */
struct drivers {
    const struct fs_tree *tree;
    FS_ARRAY(struct fs_file *) files;
};

static struct fs_file *file_in(const struct fs_tree *tree, const char *folder, const char *name) {
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    fs_buffer_printf(&path, "%s/%s", folder, name);
    const struct fs_place *place = fs_tree_find(tree, fs_buffer_text(&path));
    return place ? place->result : NULL;
}

/* The one that ldconfig would link libcuda.so.1 to. `count` is how many have a version. */
static struct fs_file *newest_in(const struct drivers *drivers, const char *folder, size_t *count) {
    struct fs_file *newest = NULL;
    *count = 0;
    FS_EACH(slot, drivers->files) {
        struct fs_file *file = *slot;
        const struct fs_file *there = file_in(drivers->tree, folder, fs_file_name(file));
        if (!there || there != file)
            continue;
        *count += file->compat.version != NULL;
        if (!newest || strverscmp(fs_file_name(file), fs_file_name(newest)) > 0)
            newest = file;
    }
    return newest;
}

/* The runtime mounts the host's driver beside libc: in Debian's folder, or else in lib64. */
static fs_strings host_driver_folders(struct fs_arena *arena, const struct fs_tree *tree,
                                      enum fs_machine machine) {
    fs_strings defaults = {0}, folders = {0};
    fs_loader_expand(arena, FS_LOADER_DEFAULTS, ":", "", machine, &defaults);
    const char *with_libc = NULL;
    FS_EACH(folder, defaults)
        if (!with_libc && file_in(tree, *folder, "libc.so.6"))
            with_libc = basename(*folder);
    FS_EACH(folder, defaults)
        if (with_libc ? strcmp(basename(*folder), with_libc) == 0
                      : strcmp(basename(*folder), "lib") != 0)
            *FS_PUSH(arena, folders) = *folder;
    return folders;
}

/* Without doubled or trailing slashes, and without . and .. */
static const char *tidy(struct fs_arena *arena, const char *folder) {
    fs_strings parts = fs_split(arena, folder, "/"), kept = {0};
    FS_EACH(part, parts)
        if (strcmp(*part, "..") == 0)
            kept.count -= kept.count > 0;
        else if (strcmp(*part, ".") != 0)
            *FS_PUSH(arena, kept) = *part;
    return fs_format(arena, "/%s", fs_join(arena, kept, "/"));
}

/* Only what comes before the host's driver wins. The runtime runs ldconfig, which adds links. */
static struct fs_file *forced_driver(struct fs_arena *arena, const struct drivers *drivers,
                                     fs_strings host_folders) {
    fs_strings folders = {0};
    fs_loader_expand(arena, fs_loader_variable(drivers->tree, "LD_LIBRARY_PATH"), ":;", "",
                     drivers->files.items[0]->host.machine, &folders);
    size_t from_variable = folders.count, count = 0;
    fs_strings configured = fs_loader_configured(arena, drivers->tree);
    FS_EACH(folder, configured)
        if (!drivers->tree->is_apptainer)
            *FS_PUSH(arena, folders) = *folder;
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i], *plain = tidy(arena, folder);
        FS_EACH(host_folder, host_folders)
            if (strcmp(*host_folder, plain) == 0)
                return NULL;
        struct fs_file *file = i < from_variable ? NULL : newest_in(drivers, folder, &count);
        file = file ?: file_in(drivers->tree, folder, FS_DRIVER_SONAME);
        if (file && *folder == '/')
            return file;
    }
    return NULL;
}

static void mark(struct fs_file *file, enum fs_compat_use use) {
    if (file && (file->compat.version || use == FS_COMPAT_FORCED))
        file->compat.use = FS_MAX(file->compat.use, use);
}

static void find_uses(struct fs_arena *arena, const struct drivers *drivers) {
    fs_strings host_folders =
        host_driver_folders(arena, drivers->tree, drivers->files.items[0]->host.machine);
    size_t count = 0;
    mark(forced_driver(arena, drivers, host_folders), FS_COMPAT_FORCED);
    /* Apptainer adds the host's driver to the end of LD_LIBRARY_PATH, and does nothing else. */
    if (drivers->tree->is_apptainer)
        return;
    FS_EACH(folder, host_folders)
        mark(newest_in(drivers, *folder, &count), FS_COMPAT_INSTALLED);
    /* The runtime takes neither of two. */
    struct fs_file *offered = newest_in(drivers, COMPAT_FOLDER, &count);
    mark(count == 1 ? offered : NULL, FS_COMPAT_OFFERED);
    mark(newest_in(drivers, NGC_COMPAT_FOLDER, &count), FS_COMPAT_TESTED);
}

void fs_compat_find_uses(const struct fs_inventory *inventory) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    FS_AUTO_MAP struct fs_map by_tree = {0};
    FS_ARRAY(struct drivers *) containers = {0};
    FS_EACH(slot, inventory->files) {
        struct fs_file *file = *slot;
        const struct fs_tree *tree = file->place->tree;
        bool is_driver = file->compat.version || (file->symbols && file->symbols->is_stub_driver);
        if (!is_driver || !tree || !tree->is_container)
            continue;
        void **known = fs_map_slot(&by_tree, FS_KEY(tree));
        if (!*known)
            *known = *FS_PUSH(&arena, containers) = FS_NEW(&arena, struct drivers, 1);
        struct drivers *drivers = *known;
        drivers->tree = tree;
        *FS_PUSH(&arena, drivers->files) = file;
    }
    FS_EACH(drivers, containers)
        find_uses(&arena, *drivers);
}

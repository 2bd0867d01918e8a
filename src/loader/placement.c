#include "loader/placement.h"

#include "base/map.h"
#include "base/path.h"
#include "loader/folders.h"

#include <sys/stat.h>

/* A library without a soname is linked by its name up to the major version: libk.so.1. */
static const char *link_name(struct fs_arena *arena, const struct fs_file *file) {
    if (file->host.soname)
        return basename(file->host.soname);
    const char *name = fs_file_name(file);
    struct fs_span rest = fs_span_after(fs_span_of(name), ".so.");
    int major = 0;
    return fs_take_number(&rest, &major) ? fs_copy_n(arena, name, strlen(name) - rest.size) : NULL;
}

static enum fs_soname_link follow_link(const struct fs_place *place, const char *link) {
    if (place->tree) {
        const struct fs_place *found = fs_tree_find(place->tree, link);
        if (!found)
            return FS_SONAME_UNLINKED;
        return found == place ? FS_SONAME_THIS_FILE : FS_SONAME_OTHER_FILE;
    }
    struct stat found, own;
    if (stat(link, &found) != 0 || stat(place->inner, &own) != 0)
        return FS_SONAME_UNLINKED;
    return found.st_dev == own.st_dev && found.st_ino == own.st_ino ? FS_SONAME_THIS_FILE
                                                                    : FS_SONAME_OTHER_FILE;
}

static bool lies_in(const struct fs_place *place, fs_strings folders, const char *name) {
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    FS_EACH(folder, folders) {
        path.size = 0;
        fs_buffer_printf(&path, "%s/%s", *folder, name);
        if (fs_tree_find(place->tree, fs_buffer_text(&path)) == place)
            return true;
    }
    return false;
}

static fs_strings library_path(struct fs_arena *arena, struct fs_map *known,
                               const struct fs_file *file) {
    const uintptr_t key[] = {(uintptr_t)file->place->tree, file->host.machine};
    void **slot = fs_map_slot(known, FS_KEY(key));
    if (!*slot) {
        *slot = FS_NEW(arena, fs_strings, 1);
        *(fs_strings *)*slot = fs_loader_path(arena, file->place->tree, file->host.machine);
    }
    return *(fs_strings *)*slot;
}

void fs_placement_record(const struct fs_inventory *inventory) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    FS_AUTO_MAP struct fs_map paths = {0};
    FS_EACH(slot, inventory->files) {
        struct fs_file *file = *slot;
        const struct fs_place *place = file->place;
        if (file->host.kind != FS_FILE_SHARED_LIBRARY || file->host.windows)
            continue;
        const char *name = link_name(&arena, file);
        if (name)
            file->host.soname_link = follow_link(
                place, fs_format(&arena, "%s/%s", fs_path_folder(&arena, place->inner), name));
        if (!place->tree || !place->tree->is_container)
            continue;
        fs_strings folders = library_path(&arena, &paths, file);
        file->host.on_library_path =
            lies_in(place, folders, fs_file_name(file)) || (name && lies_in(place, folders, name));
    }
}

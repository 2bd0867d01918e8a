#include "loader/compat.h"

#include "base/map.h"
#include "cuda/host_libraries.h"
#include "loader/folders.h"

#include <jansson.h>

#define COMPAT_NOTE ".note.cuda.fwd_compatibility"
#define COMPAT_FOLDER "/usr/local/cuda/compat" /* where NVIDIA's container runtime looks */
enum { NOTE_BYTES = 4096, MOST_BRANCH = 9999 };

/* The note's text is JSON: {"format":1,"CUDA version":"13.2","driver":[535,570],...}. */
static void read_bases(struct fs_arena *arena, const struct fs_source *source,
                       const struct fs_region *note, struct fs_compat *compat) {
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    struct fs_span bytes;
    struct fs_error ignored;
    if (!fs_source_read(source, note->offset, FS_MIN(note->size, NOTE_BYTES), &scratch, &bytes,
                        &ignored))
        return;
    struct fs_span text = fs_span_string(bytes, fs_span_find(bytes, FS_LITERAL("{\"")));
    json_t *root = json_loadb((const char *)text.data, text.size, 0, NULL);
    const json_t *branches = json_object_get(root, "driver");
    for (size_t i = 0; i < json_array_size(branches); i++) {
        json_int_t branch = json_integer_value(json_array_get(branches, i));
        if (branch > 0 && branch <= MOST_BRANCH)
            *FS_PUSH(arena, compat->bases) = (int)branch;
    }
    json_decref(root);
}

/* The container runtime too takes the version from the name. Jetson's is libcuda.so.1.1. */
void fs_compat_identify(struct fs_arena *arena, struct fs_file *file,
                        const struct fs_source *source, const struct fs_layout *layout) {
    struct fs_span version = fs_library_ending(fs_file_name(file));
    if (!fs_span_is(fs_library_stem(fs_file_name(file)), "libcuda") ||
        !fs_take_literal(&version, ".so."))
        return;
    struct fs_span rest = version;
    int branch = 0;
    if (!fs_take_number(&rest, &branch) || branch <= 1 || !fs_take_literal(&rest, "."))
        return;
    file->compat.version = fs_copy_n(arena, version.data, version.size);
    FS_EACH(region, layout->regions)
        if (region->name && strcmp(region->name, COMPAT_NOTE) == 0) {
            read_bases(arena, source, region, &file->compat);
            return;
        }
}

static struct fs_file *file_in(struct fs_arena *arena, const struct fs_tree *tree,
                               const char *folder, const char *name) {
    const struct fs_place *place = fs_tree_find(tree, fs_format(arena, "%s/%s", folder, name));
    return place ? place->result : NULL;
}

/* The host's driver is mounted in a default folder, so only what comes before those wins. */
static struct fs_file *forced_driver(struct fs_arena *arena, const struct fs_tree *tree,
                                     enum fs_machine machine) {
    fs_strings folders = {0};
    fs_strings defaults = {0};
    fs_loader_expand(arena, fs_loader_variable(tree, "LD_LIBRARY_PATH"), ":;", "", machine,
                     &folders);
    fs_loader_expand(arena, FS_LOADER_DEFAULTS, ":", "", machine, &defaults);
    fs_strings configured = fs_loader_configured(arena, tree);
    FS_EACH(folder, configured)
        *FS_PUSH(arena, folders) = *folder;
    FS_EACH(folder, folders) {
        FS_EACH(usual, defaults)
            if (strcmp(*usual, *folder) == 0)
                return NULL;
        struct fs_file *file = file_in(arena, tree, *folder, "libcuda.so.1");
        if (file)
            return file->compat.version ? file : NULL;
    }
    return NULL;
}

void fs_compat_find_uses(const struct fs_inventory *inventory) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_EACH(slot, inventory->files) {
        struct fs_file *file = *slot;
        const struct fs_tree *tree = file->place->tree;
        if (!file->compat.version || !tree || !tree->is_container)
            continue;
        if (file_in(&arena, tree, COMPAT_FOLDER, fs_file_name(file)) == file)
            file->compat.use = FS_MAX(file->compat.use, FS_COMPAT_OFFERED);
        struct fs_file *forced = fs_map_add(&seen, FS_KEY(tree))
                                     ? forced_driver(&arena, tree, file->host.machine)
                                     : NULL;
        if (forced)
            forced->compat.use = FS_COMPAT_FORCED;
    }
}

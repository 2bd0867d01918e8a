/* Recognises a copy of the user-mode driver, and the kernel drivers that it can run on. */
#include "cuda/host_libraries.h"
#include "scan/part.h"

#include <jansson.h>

#define COMPAT_NOTE ".note.cuda.fwd_compatibility"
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

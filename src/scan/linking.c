#include "scan/linking.h"

#include "base/limits.h"
#include "base/search.h"
#include "model/symbols.h"

#define READ_BYTES (256 * FS_KIB)
enum { LONGEST_NAME = 64 };

/*
 * Parts of the names of functions that link device code: the driver's, nvJitLink's and libgomp's.
 */
static const char *const linkers[] = {"cuLinkAdd", "nvJitLink", "GOMP_offload_register", NULL};
static const char *const loaders[] = {"cuModuleLoad", "cuLibraryLoad", NULL};

static bool imports_any(const struct fs_symbols *symbols, const char *const *parts) {
    for (; symbols && *parts; parts++)
        FS_EACH(import, symbols->imports)
            if (strstr(import->name, *parts))
                return true;
    return false;
}

static bool mentions_linker(const struct fs_source *source) {
    struct fs_needles needles = {0};
    for (const char *const *name = linkers; *name; name++)
        fs_needles_add(&needles, fs_span_of(*name));
    FS_AUTO_WINDOW struct fs_window window = {.source = source};
    struct fs_span bytes;
    struct fs_error ignored; /* the source keeps a failed read as its fault */
    size_t which = 0;
    for (uint64_t at = 0; at < source->size; at += READ_BYTES)
        if (fs_window_at(&window, at, READ_BYTES + LONGEST_NAME, &bytes, &ignored) &&
            fs_needles_find(&needles, bytes, &which) < bytes.size)
            return true;
    return false;
}

/* A program that does not import the driver's functions looks them up by their names. */
static bool can_link(const struct fs_part *part) {
    const struct fs_file *file = part->file;
    if (fs_host_awaits_link(&file->host) || imports_any(file->symbols, linkers))
        return true;
    return !imports_any(file->symbols, loaders) && mentions_linker(part->source);
}

void fs_mark_linked_at_run_time(struct fs_part *part) {
    bool is_known_to_link = false;
    FS_EACH(unit, part->file->units)
        FS_EACH(image, unit->images) {
            const struct fs_content *content = fs_image_content(image);
            if (unit->role != FS_ROLE_OTHER || !content || !content->module.unresolved.name)
                continue;
            if (!is_known_to_link && !can_link(part))
                return;
            is_known_to_link = image->entry.relocatable = true;
        }
}

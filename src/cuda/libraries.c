#include "cuda/libraries.h"

#include "base/glob.h"
#include "cuda/host_libraries.h"
#include "cuda/kernel_names.h"
#include "model/symbols.h"

#include <ctype.h>

enum { LONGEST_NAME = 127 };

static const struct fs_library libraries[] = {
#include "libraries.inc"
};
const fs_library_table fs_libraries = {libraries, FS_COUNT(libraries)};

static const struct fs_known_failure known_failures[] = {
#include "known-failures.inc"
};

static bool any_matches(const char *const *globs, struct fs_span name) {
    char text[LONGEST_NAME + 1] = {0};
    if (name.size)
        memcpy(text, name.data, FS_MIN(name.size, LONGEST_NAME));
    for (; *globs; globs++)
        if (fs_glob_matches(*globs, text, FNM_EXTMATCH))
            return true;
    return false;
}

const struct fs_library *fs_library_named(const char *name) {
    if (!name)
        return NULL;
    struct fs_span bare = fs_library_bare_name(name);
    FS_EACH(library, fs_libraries)
        if (any_matches(library->files, bare))
            return library;
    return NULL;
}

const struct fs_library *fs_library_of_kernel(const char *symbol) {
    struct fs_span name = fs_kernel_first_name(symbol);
    FS_EACH(library, fs_libraries)
        if (any_matches(library->kernels, name))
            return library;
    return NULL;
}

bool fs_library_may_have_kernel(const struct fs_library *library, const char *symbol) {
    return any_matches(library->kernels, fs_kernel_first_name(symbol)) ||
           any_matches(library->kernels_beside, fs_span_of(symbol));
}

/* Bindings and objects are often named after the library that they use: cublas.so, cudnn.o. */
static bool is_only_named_after(const struct fs_library *library, const struct fs_file *file) {
    const char *name = fs_file_name(file);
    if (!any_matches(library->files, fs_library_bare_name(name)))
        name = file->host.soname;
    if (file->host.kind == FS_FILE_SHARED_LIBRARY)
        return (file->symbols && file->symbols->is_python_module) ||
               (!file->host.windows && strncmp(name, "lib", strlen("lib")) != 0);
    return file->host.kind == FS_FILE_OBJECT || file->host.kind == FS_FILE_EXECUTABLE;
}

bool fs_library_fits_file(const struct fs_library *library, const struct fs_file *file) {
    if (library->use != FS_USE_TOOL)
        return !is_only_named_after(library, file);
    /* A tool's device code is data to it, and it registers no kernels of its own. */
    if (file->registered_units || fs_file_is_bare_code(file))
        return false;
    if (!*library->exports || !file->symbols || file->host.kind != FS_FILE_SHARED_LIBRARY)
        return true;
    for (const char *const *name = library->exports; *name; name++)
        if (fs_exports_shared_namespaces(&file->symbols->exports, *name))
            return true;
    return false;
}

bool fs_library_does_without(const struct fs_library *library, const char *name) {
    return any_matches(library->does_without, fs_library_bare_name(name));
}

const struct fs_known_failure *fs_known_failure_find(const struct fs_library *library,
                                                     fs_version release, int sm) {
    for (const struct fs_known_failure *row = known_failures;
         row < known_failures + FS_COUNT(known_failures); row++)
        if (strcmp(row->library, library->name) == 0 && release >= row->first_release &&
            release <= row->last_release && sm >= row->first_sm &&
            (!row->last_sm || sm <= row->last_sm))
            return row;
    return NULL;
}

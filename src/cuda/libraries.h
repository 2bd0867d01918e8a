/* The known libraries, such as cuBLAS, and how each picks its kernels. From data/libraries.tsv. */
#ifndef FS_CUDA_LIBRARIES_H
#define FS_CUDA_LIBRARIES_H

#include "cuda/errors.h"
#include "model/inventory.h"

enum fs_library_use {
    FS_USE_GUARDED,    /* it tests the GPU before most launches, in code that can be followed */
    FS_USE_DISPATCHER, /* it looks its kernels up in tables, for the GPU that it finds */
    FS_USE_TOOL,       /* its device code is material to work with, not a program */
};

struct fs_library {
    const char *name;
    const char *const *files; /* globs for the bare name of a file, or of its soname: cublas */
    /* Globs for a kernel's namespace or name, which mark it where it is linked statically. */
    const char *const *kernels;
    /* Globs for whole symbols that others may have too, and that mark it only beside those. */
    const char *const *kernels_beside;
    /* For a tool, some of its functions. A shared library must export such to be that tool. */
    const char *const *exports;
    enum fs_library_use use;
    /* Globs for libraries that it links, and calls only where they run. */
    const char *const *does_without;
    /* Two ways in which its PTX reaches GPUs that it is not meant for. See `stray-ptx`. */
    bool leaves_out_generations;  /* a unit skips those that have kernels of their own elsewhere */
    bool has_unit_per_generation; /* each has the same kernels, and PTX beside its SASS */
};
typedef FS_TABLE(struct fs_library) fs_library_table;
extern const fs_library_table fs_libraries;

/* The library that this name identifies, or NULL; `name` may be NULL. */
const struct fs_library *fs_library_named(const char *name);

/* The library whose mark the kernel bears, or NULL. */
const struct fs_library *fs_library_of_kernel(const char *symbol);

bool fs_library_may_have_kernel(const struct fs_library *library, const char *symbol);

/* Anyone may give a file a tool's name, so its content must bear that out. */
bool fs_library_fits_file(const struct fs_library *library, const struct fs_file *file);

bool fs_library_does_without(const struct fs_library *library, const char *name);

/* A release of a library that is known to fail on some GPUs, although its code loads there. */
struct fs_known_failure {
    const char *library;
    fs_version first_release, last_release;
    int first_sm, last_sm; /* the last is 0 where later GPUs fail too */
    const char *symptom;
};
const struct fs_known_failure *fs_known_failure_find(const struct fs_library *library,
                                                     fs_version release, int sm);

#endif

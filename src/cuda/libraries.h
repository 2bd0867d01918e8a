/* What the names of libraries and kernels tell about their purpose. */
#ifndef FS_CUDA_LIBRARIES_H
#define FS_CUDA_LIBRARIES_H

#include "cuda/tables.h"

enum fs_library_use {
    FS_USE_GUARDED,    /* its host code never launches its stubs */
    FS_USE_DISPATCHER, /* it also has units for only some GPUs, and chooses at run time */
    FS_USE_OPTIONAL,   /* a guarded back end that its package can do without */
    FS_USE_TOOL,       /* its device code is material to work with, not a program */
};

struct fs_library {
    const char *name;
    const char *const *files;   /* globs for the bare name of a file, or of its soname: cublas */
    const char *with_kernel;    /* for a common file name: text that one of its symbols must have */
    const char *const *kernels; /* texts that mark its kernels where it is linked statically */
    enum fs_library_use use;
    const char *const
        *does_without; /* globs for libraries that it links, and calls only where they run */
};
typedef FS_TABLE(struct fs_library) fs_library_table;
extern const fs_library_table fs_libraries;

/* The library that this name alone identifies, or NULL; `name` may be NULL. */
const struct fs_library *fs_library_named(const char *name);

/* Ignores with_kernel. */
bool fs_library_has_file(const struct fs_library *library, const char *name);
bool fs_library_does_without(const struct fs_library *library, const char *name);
bool fs_library_has_kernel(const struct fs_library *library, const char *symbol);

/* The architecture that a kernel's symbol names, or 0. */
int fs_kernel_named_sm(const char *symbol);

/* A kernel that a library puts in, and that the program never launches. */
bool fs_kernel_is_placeholder(const char *symbol);

#endif

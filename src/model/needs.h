/* What a host file needs from other files, and what the loader finds for it. */
#ifndef FS_MODEL_NEEDS_H
#define FS_MODEL_NEEDS_H

#include "base/text.h"

struct fs_file;

/* A library that a file needs. */
struct fs_need {
    const char *name;
    struct fs_file *file;        /* NULL if it was not found */
    const char *found_by;        /* "RUNPATH" */
    const struct fs_file *unfit; /* in its place lies this one, for another processor */
};

enum fs_compat_use {
    FS_COMPAT_UNUSED,
    FS_COMPAT_OFFERED, /* NVIDIA's container runtime puts it in place of an older driver */
    FS_COMPAT_FORCED,  /* the image's own library path leads to it, whatever the host's driver */
};

/* A user-mode driver that the file is: the libcuda of NVIDIA's cuda-compat packages. */
struct fs_compat {
    const char *version; /* "595.45.04"; NULL for any other file */
    fs_numbers bases;    /* the kernel drivers' branches that it accepts, if it says */
    enum fs_compat_use use;
};

#endif

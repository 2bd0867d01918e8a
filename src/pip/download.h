/* Gets the wheels of requirements through the user's own pip, with its indexes and credentials. */
#ifndef FS_PIP_DOWNLOAD_H
#define FS_PIP_DOWNLOAD_H

#include "pip/cache.h"
#include "pip/requirements.h"

struct fs_pip {
    struct fs_arena *arena;
    struct fs_wheel_cache *cache; /* its folder must only ever be used with the same options */
    fs_strings options;           /* indexes, Python version and platform, each as --NAME=VALUE */
    /* Optional. The first is told of each download as it starts, with pip's text for its size. */
    void (*on_download)(const char *name, const char *size);
    void (*on_progress)(uint64_t bytes);
};

struct fs_download {
    fs_strings wheels; /* paths, by name; they last until the next download with this cache */
    uint64_t bytes;
    const char *index_failure; /* why pip went on without one of the indexes, or NULL */
    /* After a failure: */
    bool pip_ran;
    const char *missing;     /* the project that had no wheel to match, or NULL */
    const char *invalid;     /* the project whose requirement pip could not parse, or NULL */
    bool other_wheels_exist; /* the missing project has wheels of other versions */
};

/* Reads the order's requirements, settings and constraints. */
bool fs_pip_download(const struct fs_pip *pip, const struct fs_pip_order *order,
                     bool with_dependencies, struct fs_download *download, struct fs_error *error);

#endif

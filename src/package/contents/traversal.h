/* The settings of one pass through the inputs, and the calls by which it hands out their files. */
#ifndef FS_PACKAGE_CONTENTS_TRAVERSAL_H
#define FS_PACKAGE_CONTENTS_TRAVERSAL_H

#include "base/pool.h"
#include "io/budget.h"
#include "io/source.h"
#include "model/place.h"

/* Any thread may call these, and in any order. */
struct fs_visitor {
    /* Whether a file that was not named is worth reading. `head` may be all of it. */
    bool (*wants)(struct fs_span head);
    /* The source lasts until this returns. */
    void (*visit)(void *context, struct fs_place *place, const struct fs_source *source);
    /* May come with or without a visit of the same place. */
    void (*fail)(void *context, struct fs_place *place, const struct fs_error *error);
    /* Two images share a file. `place` comes with the other's result, and needs one of its own. */
    void (*copy)(void *context, struct fs_place *place);
    void *context;
    /* Optional: a package that is an archive, or is installed in one. */
    void (*meet_package)(void *context, const struct fs_package *package);
    /* Optional: an installer's list of files, in a folder on disk. */
    void (*meet_file_list)(void *context, const char *path);
    /* Optional: the place holds something that cannot be read, such as "a RAR archive". */
    void (*pass_over)(void *context, struct fs_place *place, const char *what);
};

struct fs_traversal {
    struct fs_arena *arena;
    struct fs_pool *pool;
    struct fs_visitor visitor;
    fs_strings excludes;  /* globs */
    bool visits_excluded; /* what they match is visited all the same, as a place that is left out */
    const char *platform; /* os/architecture[/variant] to take from a multi-platform image */
    bool reads_only_metadata; /* only packages' descriptions are wanted, not their binaries */
};

/* After the traversal: the visited file at this path of the tree, through any links, or NULL. */
struct fs_place *fs_tree_find(const struct fs_tree *tree, const char *path);

#endif

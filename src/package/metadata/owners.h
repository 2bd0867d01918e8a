/*
 * Finds the package that owns each file, from the lists of files that installers keep. The lists
 * may lie on disk or in an archive.
 */
#ifndef FS_PACKAGE_METADATA_OWNERS_H
#define FS_PACKAGE_METADATA_OWNERS_H

#include "base/map.h"
#include "base/pool.h"
#include "model/place.h"
#include "package/metadata/metadata.h"

/* One installed package's list of files. */
struct fs_file_list {
    const char *path;           /* in the store */
    const char *shown_path;     /* for reports */
    struct fs_package *package; /* NULL until it has been described */
    bool was_read, has_read_python;
};
typedef FS_ARRAY(struct fs_file_list *) fs_file_lists;

struct fs_owner_search {
    struct fs_arena *arena; /* for the packages */
    struct fs_pool *pool;
    struct fs_metadata_store store;
    fs_file_lists lists;
    struct fs_map places; /* by their paths in the store */
    fs_strings names;     /* optional, for speed: the last part of each of those paths */
    uint64_t (*size_of)(struct fs_place *place);
    bool keeps_all; /* even a list that names no place gives a package, as in a wheel */
};

/* Sets the package of each place that a list names, and those that it displaced. */
void fs_owners_find(struct fs_owner_search *search);

#endif

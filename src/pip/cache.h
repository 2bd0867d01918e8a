/*
 * The wheels that earlier runs downloaded, and a private folder for this run's. A wheel passes
 * between the two as a hard link, so another run can evict it while this one still reads it.
 */
#ifndef FS_PIP_CACHE_H
#define FS_PIP_CACHE_H

#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

struct fs_wheel_cache {
    struct fs_arena *arena;
    const char *store;      /* the kept wheels; NULL where nothing can be kept */
    const char *run_folder; /* holds the next two, and the lock that says that it is in use */
    const char *scratch, *wheels;
    uint64_t most_bytes;
    int lock;
    pid_t cleaner;
};

/* The private folder is removed with the arena, or when the process dies. Start no thread first. */
struct fs_wheel_cache *fs_wheel_cache_open(struct fs_arena *arena, uint64_t most_bytes,
                                           struct fs_error *error);

/* Removes the private folder early. */
void fs_wheel_cache_close(struct fs_wheel_cache *cache);

/* Links each kept wheel into `wheels`, and gives the names of those that were not there before. */
fs_strings fs_wheel_cache_offer(const struct fs_wheel_cache *cache);

/* Keeps these files of `wheels`, and evicts those that have gone unused for longest. */
void fs_wheel_cache_keep(const struct fs_wheel_cache *cache, fs_strings names);

/* The names in a folder that match a glob, in order. */
fs_strings fs_folder_names(struct fs_arena *arena, const char *folder, const char *pattern);

#endif

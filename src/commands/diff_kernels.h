/* Which kernels worked in one release of a file, and do not in the next. */
#ifndef FS_COMMANDS_DIFF_KERNELS_H
#define FS_COMMANDS_DIFF_KERNELS_H

#include "commands/diff_pairing.h"

/* The kernels of a pair of files, by name. */
struct fs_kernel_matches {
    const struct fs_pair *pair;
    size_t *new_names, *old_names; /* by kernel: a number that equal names share */
    size_t name_count;
};
struct fs_kernel_matches fs_match_kernels(struct fs_arena *arena, const struct fs_pair *pair);

struct fs_lost_kernels {
    uint64_t count;
    fs_strings symbols; /* empty where a side has only counts */
    bool is_certain;    /* otherwise more kernels fail than did, but they may be new ones */
};

/* A kernel that is gone from the file altogether was renamed or removed on purpose. */
struct fs_lost_kernels fs_find_lost_kernels(struct fs_arena *arena,
                                            const struct fs_kernel_matches *matches,
                                            const struct fs_outlook *before,
                                            const struct fs_outlook *after);

#endif

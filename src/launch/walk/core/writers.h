/*
 * Who writes a variable that holds something from the GPU. The walk trusts such a variable across
 * calls that it does not follow, unless something else may write it too. It is then disputed.
 */
#ifndef FS_LAUNCH_WALK_CORE_WRITERS_H
#define FS_LAUNCH_WALK_CORE_WRITERS_H

#include "launch/walk/core/walker.h"

/* It lasts as long as the walker's arena. */
struct fs_writers *fs_writers_create(struct fs_walker *walker);

/* The walk runs this function, and so sees its stores; or it skips a call of it. */
void fs_note_entered(struct fs_walker *walker, uint32_t node);
void fs_note_skipped(struct fs_walker *walker, uint32_t node);
bool fs_was_entered(const struct fs_walker *walker, uint32_t node);

/* For each store to a variable, and each escape of a variable's address. */
void fs_note_variable_store(struct fs_walker *walker, struct fs_value address, unsigned size,
                            struct fs_value value);
void fs_note_variable_escape(struct fs_walker *walker, struct fs_value address);

bool fs_has_escaped(const struct fs_walker *walker, struct fs_value address);
bool fs_is_disputed(struct fs_walker *walker, struct fs_value address);

#endif

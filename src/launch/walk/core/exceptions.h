/* Which handlers of exceptions are worth running. */
#ifndef FS_LAUNCH_WALK_CORE_EXCEPTIONS_H
#define FS_LAUNCH_WALK_CORE_EXCEPTIONS_H

#include "launch/walk/core/walker.h"

/*
 * Where the frame goes on if the call that it is making throws, or 0. A pad that only cleans up
 * counts if it may lead to a goal, as a destructor that launches a kernel does.
 */
uint64_t fs_useful_pad(struct fs_walker *walker, const struct fs_frame *frame);

bool fs_has_useful_pad_above(struct fs_walker *walker, const struct fs_frame *frame);

/* Whether to allow for an exception from a function that the frame calls, and the walk skips. */
bool fs_watches_exceptions(struct fs_walker *walker, const struct fs_frame *frame);

/* Whether every way from there soon runs into a throw or an abort. */
bool fs_is_dead_end(struct fs_walker *walker, uint64_t address);

#endif

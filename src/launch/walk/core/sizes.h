/* Reads the sizes of launches, and holds them against what the kernel and the GPU allow. */
#ifndef FS_LAUNCH_WALK_CORE_SIZES_H
#define FS_LAUNCH_WALK_CORE_SIZES_H

#include "launch/walk/core/walker.h"

/* Where the sizes of the next launch are kept, in the layout of a cudaLaunchConfig_t. */
#define FS_NEXT_LAUNCH fs_unknown(0x4e455854, 0)

/* Keeps the grid, block and shared memory that a call is given, the grid being argument `first`. */
void fs_keep_sizes(struct fs_walker *walker, struct fs_state *state, unsigned first,
                   bool has_argument_array);

/* __cudaPopCallConfiguration, which hands the sizes to a kernel's stub. */
void fs_hand_back_sizes(struct fs_walker *walker, struct fs_state *state);
void fs_forget_sizes(struct fs_walker *walker, struct fs_state *state);

/* What the cudaLaunchConfig_t at `address` surely asks for. */
struct fs_launch_sizes fs_read_sizes(struct fs_walker *walker, const struct fs_state *state,
                                     struct fs_value address);

/*
 * cudaFuncSetAttribute for a goal. False if the GPU refuses what it asks for. `state` is NULL if
 * the call may be for another kernel instead.
 */
bool fs_opt_in(struct fs_walker *walker, struct fs_state *state, struct fs_goal *goal,
               struct fs_value attribute, struct fs_value value);

/* The least shared memory that this path has surely opted in to for the goal, or 0. */
uint64_t fs_opt_in_on_path(struct fs_walker *walker, const struct fs_state *state,
                           const struct fs_goal *goal);

#endif

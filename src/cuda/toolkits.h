/* Which CUDA toolkits can build for a GPU, and for a whole list of targets. */
#ifndef FS_CUDA_TOOLKITS_H
#define FS_CUDA_TOOLKITS_H

#include "cuda/driver.h"

typedef FS_ARRAY(const struct fs_toolkit *) fs_toolkit_list;

/* What the toolkit calls this architecture, which may have been renumbered; false if it lacks it.
 */
bool fs_toolkit_name_for(const struct fs_toolkit *toolkit, struct fs_arch arch,
                         struct fs_arch *name);

/* Whether a release's compilers know the GPU. Either of the two may be newer than the tables. */
bool fs_release_compiles_for(fs_version release, int sm);

/* The toolkits that compile for every GPU and whose runtime starts on every driver, oldest first.
 */
fs_toolkit_list fs_toolkits_serving(struct fs_arena *arena, fs_targets targets);

/*
 * The newest of the toolkits that no target's driver is older than, or else the oldest; NULL if the
 * list is empty. A toolkit past a driver's own version starts, but its PTX and newest calls fail.
 */
const struct fs_toolkit *fs_toolkit_preferred(fs_toolkit_list toolkits, fs_targets targets);

/* The newest CUDA release that the target's driver supports in full. */
fs_version fs_target_cuda(const struct fs_target *target);

/* "11.1 to 12.9", "11.8" or "none". */
const char *fs_toolkit_list_text(struct fs_arena *arena, fs_toolkit_list toolkits);

#endif

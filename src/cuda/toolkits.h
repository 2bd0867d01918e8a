/* Which CUDA toolkits can build for a GPU. */
#ifndef FS_CUDA_TOOLKITS_H
#define FS_CUDA_TOOLKITS_H

#include "cuda/driver.h"

typedef FS_ARRAY(const struct fs_toolkit *) fs_toolkit_list;

/* The toolkit's name for an architecture, which may have been renumbered; false if it lacks it. */
bool fs_toolkit_name_for(const struct fs_toolkit *toolkit, struct fs_arch arch,
                         struct fs_arch *name);

/* Whether a release's compilers know the GPU. Either of the two may be newer than the tables. */
bool fs_release_compiles_for(fs_version release, int sm);

/* "11.1 to 12.9", "11.8" or "none". */
const char *fs_toolkit_list_text(struct fs_arena *arena, fs_toolkit_list toolkits);

#endif

/* What a launch may ask of a GPU, as an H100 showed it. See docs/maintainers/launches.md. */
#ifndef FS_CUDA_LAUNCH_LIMITS_H
#define FS_CUDA_LAUNCH_LIMITS_H

#include "model/launch.h"

/* What a program has asked for with cudaFuncSetAttribute, for one kernel. */
struct fs_opt_ins {
    uint64_t dynamic_shared; /* the most bytes that it was granted; UINT64_MAX if not known */
    bool large_clusters;
    bool replaces_default; /* `dynamic_shared` is the limit even if it is below the default one */
};
#define FS_ALL_OPT_INS ((struct fs_opt_ins){.dynamic_shared = UINT64_MAX, .large_clusters = true})

/* The most dynamic shared memory that the kernel can opt in to; UINT64_MAX if that is not known. */
uint64_t fs_most_dynamic_shared(const struct fs_body *body, int sm);

/* The first limit that a launch exceeds. Its `kind` is FS_EXCESS_NONE if none is known to be. */
struct fs_excess fs_find_excess(const struct fs_launch_sizes *sizes, const struct fs_body *body,
                                int sm, struct fs_opt_ins opt_ins);

#endif

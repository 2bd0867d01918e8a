/* Signs that a unit is meant for other GPUs than the one in view. */
#ifndef FS_JUDGE_PURPOSE_H
#define FS_JUDGE_PURPOSE_H

#include "model/inventory.h"

bool fs_kernel_is_for_other_gpus(const struct fs_unit *unit, const char *symbol, int sm);

/* All its images have a suffix, or all its kernels are named for other architectures. */
bool fs_unit_is_specialised(const struct fs_unit *unit, int sm);

/*
 * PTX that reaches the GPU without being meant for it. cuBLASLt probes the GPU with an empty
 * kernel, and cuSPARSE has units that leave out the generations which have kernels of their own.
 */
bool fs_is_stray_ptx(const struct fs_unit *unit, const struct fs_image *picked, int sm);

#endif

/* Drivers: what one can run, and which ones exist for a GPU. */
#ifndef FS_CUDA_DRIVER_H
#define FS_CUDA_DRIVER_H

#include "base/error.h"
#include "cuda/tables.h"
#include "model/target.h"

/* 535, R535, 535-server, 535.104.05, Windows' 553.62, or a CUDA version. `sm` tells Jetson from the
 * rest. */
bool fs_driver_parse(struct fs_arena *arena, const char *text, int sm, struct fs_driver *driver,
                     struct fs_error *error);

/* The Linux branches that support the GPU, or the JetPack levels; oldest first, never empty. */
fs_drivers fs_drivers_for(struct fs_arena *arena, int sm);

/* The newest of those, marked as not given. */
struct fs_driver fs_driver_assumed(struct fs_arena *arena, int sm);

bool fs_driver_supports(const struct fs_driver *driver, int sm);

/* Whether programs with this CUDA runtime start, minor-version compatibility included. */
bool fs_driver_runs_runtime(const struct fs_driver *driver, fs_version runtime);

/* Whether it reads the PTX that the compilers of this CUDA release write. */
bool fs_driver_reads_ptx_of(const struct fs_driver *driver, fs_version release);

/* The oldest driver for a runtime, numbered as `like` is: "525.60.13", "527.41", "CUDA 12.0". */
const char *fs_runtime_floor(struct fs_arena *arena, const struct fs_driver *like,
                             fs_version runtime);

#endif

/* The versions of NVIDIA's compilers, read without running them. */
#ifndef FS_SCAN_COMPILERS_H
#define FS_SCAN_COMPILERS_H

#include "io/source.h"
#include "model/inventory.h"

/*
 * The CUDA release of nvcc, ptxas, NVRTC or nvJitLink, for Linux or Windows; 0 if it does not say.
 */
fs_version fs_compiler_version(const struct fs_source *source);

/* Sets file->tool_version, if the file is ptxas, NVRTC or nvJitLink. */
void fs_compiler_identify(struct fs_file *file, const struct fs_source *source);

#endif

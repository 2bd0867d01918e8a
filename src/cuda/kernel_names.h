/* What a kernel's symbol tells, without the cost of demangling it. */
#ifndef FS_CUDA_KERNEL_NAMES_H
#define FS_CUDA_KERNEL_NAMES_H

#include "base/mangled.h"
#include "model/module.h"

/* The architecture that a symbol or a source file's name carries, or 0. */
int fs_name_carries_sm(const char *name);

/* A kernel that a library puts in, and that the program never launches. */
bool fs_kernel_is_probe(const char *symbol);
bool fs_kernel_is_of_device_runtime(const char *symbol);

/* CUB and Thrust tune themselves to the GPU, which tells nothing of the code that uses them. */
bool fs_symbol_is_of_cub_or_thrust(struct fs_span symbol);

/* The CUDA version of the first driver with the features whose device functions it calls, or 0. */
fs_version fs_module_late_function_since(const struct fs_module *module);

#endif

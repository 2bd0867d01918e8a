/* What a kernel's symbol tells, without the cost of demangling it. */
#ifndef FS_CUDA_KERNEL_NAMES_H
#define FS_CUDA_KERNEL_NAMES_H

#include "base/buffer.h"
#include "model/module.h"

/* The architecture that a symbol or a source file's name carries, or 0. */
int fs_name_carries_sm(const char *name);

/* A kernel that a library puts in, and that the program never launches. */
bool fs_kernel_is_probe(const char *symbol);
bool fs_kernel_is_of_device_runtime(const char *symbol);

/* Whether it calls a device function that belongs to a feature of recent drivers. */
bool fs_module_calls_late_function(const struct fs_module *module);

/* The outermost namespace that has a name, or else the kernel's own name. */
struct fs_span fs_kernel_first_name(const char *symbol);

/*
 * Replaces `key` with the kernel's qualified name, without anonymous namespaces, which differ from
 * one unit to the next. Returns whether the kernel is an instance of a template of that name.
 */
bool fs_kernel_template(const char *symbol, struct fs_buffer *key);

#endif

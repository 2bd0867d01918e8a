/* Which CUDA release made a file. */
#ifndef FS_CUDA_RELEASES_H
#define FS_CUDA_RELEASES_H

#include "model/inventory.h"

/* The newest compiler that an image shows; 0 if none does. */
fs_version fs_unit_compiler(const struct fs_unit *unit);
fs_version fs_file_compiler(const struct fs_file *file);

#endif

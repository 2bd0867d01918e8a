/* Where paths lead on this machine, with links followed. */
#ifndef FS_IO_REAL_PATH_H
#define FS_IO_REAL_PATH_H

#include "base/memory.h"

#include <stdbool.h>

/* NULL if the path leads nowhere. */
const char *fs_real_path(struct fs_arena *arena, const char *path);

/* Whether both exist, and `path` is the folder or lies below it. */
bool fs_lies_within(const char *path, const char *folder);

#endif

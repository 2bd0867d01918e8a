/* Finds files on disk by a pattern. */
#ifndef FS_IO_GLOB_H
#define FS_IO_GLOB_H

#include "base/memory.h"

/* In order. The folder is taken as it stands; only `pattern` has wildcards and {a,b}. */
fs_strings fs_glob_in(struct fs_arena *arena, const char *folder, const char *pattern);

#endif

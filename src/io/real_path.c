#include "io/real_path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *fs_real_path(struct fs_arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? fs_copy(arena, real) : NULL;
}

bool fs_lies_within(const char *path, const char *folder) {
    char inner[PATH_MAX];
    char outer[PATH_MAX];
    if (!realpath(path, inner) || !realpath(folder, outer))
        return false;
    size_t length = strcmp(outer, "/") == 0 ? 0 : strlen(outer);
    return strncmp(inner, outer, length) == 0 && (inner[length] == '/' || !inner[length]);
}

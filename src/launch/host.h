/* A file's host code, opened, with the registration of each of its units. */
#ifndef FS_LAUNCH_HOST_H
#define FS_LAUNCH_HOST_H

#include "launch/registration.h"
#include "model/inventory.h"

struct fs_host_code {
    struct fs_program program;
    struct fs_code *code;
    bool is_linked_elf;
    struct fs_start_up start_up;
    const struct fs_registered *
        *of_unit; /* by a unit's place in the file; NULL if not understood */
};

/* NULL if the file's host code is of a kind that cannot be read. */
struct fs_host_code *fs_host_code_open(struct fs_arena *arena, const struct fs_file *file,
                                       const struct fs_source *source, enum fs_program_depth depth);

/* Sets each unit's registration, where start-up code is understood. */
void fs_host_code_name_units(struct fs_arena *arena, struct fs_file *file,
                             const struct fs_source *source);

#endif

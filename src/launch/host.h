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
    const struct fs_registered_unit *
        *of_unit; /* by a unit's place in the file; NULL if not understood */
};

/* What a file's start-up code registers. It is read before any image is opened. */
struct fs_host_names {
    const struct fs_registration **of_unit; /* by a unit's place in the file; NULL if unknown */
    struct fs_host_code *code;              /* NULL unless it was kept for following */
};

/* NULL if the host code is of a kind that cannot be read. Only the names go into `arena`. */
const struct fs_host_names *fs_host_names_read(struct fs_arena *arena, struct fs_arena *scratch,
                                               const struct fs_file *file,
                                               const struct fs_source *source, bool keeps_code);

/* NULL likewise. */
struct fs_host_code *fs_host_code_open(struct fs_arena *arena, const struct fs_file *file,
                                       const struct fs_source *source);

#endif

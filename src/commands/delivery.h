/* What each target gets of a file's units and kernels. */
#ifndef FS_COMMANDS_DELIVERY_H
#define FS_COMMANDS_DELIVERY_H

#include "judge/load.h"

/* From the worst to the best. */
enum fs_receipt {
    FS_GETS_NONE,    /* no image for the GPU */
    FS_GETS_REFUSED, /* the driver cannot load the image that it picks */
    FS_GETS_MISSING, /* the picked image lacks the kernel */
    FS_GETS_UNKNOWN, /* fatscan cannot look inside the picked image */
    FS_GETS_STUB,
    FS_GETS_CODE,
};
const char *fs_receipt_name(enum fs_receipt receipt);

struct fs_delivery {
    enum fs_receipt receipt;
    const struct fs_image *image; /* the picked one, or NULL */
};

/* For each of the file's units in turn, one load for each target. */
const struct fs_load *fs_file_loads(struct fs_arena *arena, const struct fs_request *request,
                                    const struct fs_file *file);

/* `kernel` is an index into the kernels of the load's unit. */
struct fs_delivery fs_delivery_of(const struct fs_load *load, uint32_t kernel);

#endif

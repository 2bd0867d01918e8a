#include "model/launch.h"

const struct fs_route *fs_route_find(const struct fs_file *file,
                                     struct fs_launch_question question) {
    (void)file, (void)question;
    return NULL;
}

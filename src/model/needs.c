#include "model/needs.h"

const char *fs_search_step_name(enum fs_search_step step) {
    static const char *const names[] = {
        [FS_STEP_NAME] = "name",
        [FS_STEP_PATH] = "its path",
        [FS_STEP_RPATH] = "RPATH",
        [FS_STEP_GIVEN_FOLDER] = "--lib-path",
        [FS_STEP_VARIABLE] = "LD_LIBRARY_PATH",
        [FS_STEP_RUNPATH] = "RUNPATH",
        [FS_STEP_CONFIGURATION] = "ld.so.conf",
        [FS_STEP_DEFAULT_FOLDER] = "default folder",
        [FS_STEP_SAME_FOLDER] = "the same folder",
    };
    return names[step];
}

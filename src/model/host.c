#include "model/host.h"

#include <strings.h>

/* The first spelling is the one that reports use. */
static const char *const spellings[][6] = {
    [FS_MACHINE_NONE] = {"none"},
    [FS_MACHINE_X86_64] = {"x86_64", "x86-64", "amd64", "x64"},
    [FS_MACHINE_X86] = {"x86", "i386", "i686", "386", "win32"},
    [FS_MACHINE_AARCH64] = {"aarch64", "arm64"},
    [FS_MACHINE_ARM] = {"arm", "armhf", "armv7l"},
    [FS_MACHINE_PPC64] = {"ppc64le", "ppc64el", "ppc64"},
    [FS_MACHINE_OTHER] = {"other"},
};

const char *fs_machine_name(enum fs_machine machine) {
    return spellings[machine][0];
}

enum fs_machine fs_machine_named(const char *name) {
    for (enum fs_machine machine = FS_MACHINE_X86_64; machine < FS_MACHINE_OTHER; machine++)
        for (const char *const *spelling = spellings[machine]; *spelling; spelling++)
            if (strcasecmp(*spelling, name) == 0)
                return machine;
    return FS_MACHINE_NONE;
}

const char *fs_file_kind_name(enum fs_file_kind kind) {
    static const char *const names[] = {
        [FS_FILE_DATA] = "data",
        [FS_FILE_EXECUTABLE] = "executable",
        [FS_FILE_SHARED_LIBRARY] = "shared library",
        [FS_FILE_OBJECT] = "object",
        [FS_FILE_STATIC_LIBRARY] = "static library",
        [FS_FILE_FATBIN] = "fatbin",
        [FS_FILE_CUBIN] = "cubin",
        [FS_FILE_PTX] = "PTX",
    };
    return names[kind];
}

#include "model/entry.h"

const char *fs_image_kind_name(enum fs_image_kind kind) {
    static const char *const names[] = {"sass", "ptx", "lto", "tile", "other"};
    return names[kind];
}

const char *fs_compression_name(enum fs_compression compression) {
    static const char *const names[] = {"none", "lz4", "zstd", "zlib", "gzip"};
    return names[compression];
}

struct fs_label fs_image_label(enum fs_image_kind kind, struct fs_arch arch) {
    static const char *const prefixes[] = {"sm_", "compute_", "lto_", "tile_", "other_"};
    return fs_arch_label(prefixes[kind], arch);
}

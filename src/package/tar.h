/* Archives that are read from front to back: tar, the cpio of an RPM, and the ar of a .deb. */
#ifndef FS_PACKAGE_TAR_H
#define FS_PACKAGE_TAR_H

#include "io/stream.h"
#include "package/tree.h"

enum fs_tar_format { FS_TAR_NONE, FS_TAR_TAR, FS_TAR_CPIO, FS_TAR_DEB };
enum fs_tar_format fs_tar_format_of(struct fs_span head);

/* A tar without members has no signature: it is a few blocks of zeros. Images hold such layers. */
bool fs_tar_is_empty(struct fs_stream *stream);

struct fs_tar_member {
    enum fs_path_kind kind;
    const char *name;
    /* Of a link. cpio stores a file under its last name, so a file's target is its first name. */
    const char *target;
    uint64_t size, hole_bytes;
    struct fs_stream *content; /* has a source if the archive's stream has one */
};

struct fs_tar_reader {
    /* The member lasts until this returns. False stops the reading. */
    bool (*visit)(void *context, const struct fs_tar_member *member);
    void *context;
    bool lacks_end_mark; /* set if the tar stops right after a member */
};

/* Goes on past a damaged header where it can, and fails with the first damage. */
bool fs_tar_read(enum fs_tar_format format, struct fs_stream *stream, struct fs_tar_reader *reader,
                 struct fs_error *error);

#endif

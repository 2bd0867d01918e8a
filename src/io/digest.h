/* SHA-256, which names the blobs of container images. */
#ifndef FS_IO_DIGEST_H
#define FS_IO_DIGEST_H

#include "io/stream.h"

/* In hexadecimal; empty if it is not known. */
struct fs_digest {
    char hex[65];
};

struct fs_digest fs_digest_of(struct fs_span bytes);

/* Passes `input` on unchanged. Nothing else may touch it until the stream is finished. */
struct fs_stream *fs_digest_stream_create(struct fs_stream *input);

/* Reads what is left, and destroys the stream. The digest is empty if the input failed. */
struct fs_digest fs_digest_stream_finish(struct fs_stream *stream);

#endif

/* Bytes that can be read once, in order: a pipe, a decompressor's output, a member of a tar. */
#ifndef FS_IO_STREAM_H
#define FS_IO_STREAM_H

#include "io/source.h"

/* Fits the second-level cache beside a decompressor's own state. */
enum { FS_CHUNK_BYTES = 256 << 10 };

#define FS_SIZE_UNKNOWN UINT64_MAX

/* Each kind of stream begins with one of these, and sets `produce`. */
struct fs_stream {
    /* Gives the next bytes, or none at the end. They last until the next call. */
    bool (*produce)(struct fs_stream *stream, struct fs_span *chunk, struct fs_error *error);
    void (*release)(
        struct fs_stream *stream);  /* optional: frees what else fs_stream_destroy must */
    const struct fs_source *source; /* the same bytes, where they can be read in any order */
    bool ended, failed;
    struct fs_error error; /* once failed */
    struct fs_buffer head; /* peeked, and followed by `unread` */
    struct fs_span unread;
    struct fs_buffer buffer; /* for `produce` */
};
void fs_stream_deinit(struct fs_stream *stream);

/* For a stream that a function named `create` made. It may be NULL. */
void fs_stream_destroy(struct fs_stream *stream);

/* False at the end and on failure. `chunk` is never empty, and lasts until the next call. */
bool fs_stream_next(struct fs_stream *stream, struct fs_span *chunk);

/* The next `size` bytes, which stay unread; fewer if the stream ends or fails first. */
struct fs_span fs_stream_peek(struct fs_stream *stream, size_t size);

/* False if fewer bytes remain. */
bool fs_stream_skip(struct fs_stream *stream, uint64_t size);

/* Reads to the end, where checksums are. False if the stream failed. */
bool fs_stream_drain(struct fs_stream *stream, struct fs_error *error);

/* False, with the stream's error, if it has failed. */
bool fs_stream_is_sound(const struct fs_stream *stream, struct fs_error *error);

/* Chunks start small and grow, because most streams are dropped after their first bytes. */
size_t fs_chunk_size(uint64_t done);

struct fs_source_stream {
    struct fs_stream stream;
    const struct fs_source *source;
    uint64_t offset;
};
struct fs_source_stream fs_stream_of_source(const struct fs_source *source);

#endif

/* The decompression libraries behind one interface. */
#ifndef FS_IO_CODEC_H
#define FS_IO_CODEC_H

#include "base/error.h"
#include "base/span.h"

struct fs_codec_step {
    struct fs_span input; /* what is left of it, afterwards */
    uint8_t *output;
    size_t room, written;
    bool frame_ended; /* and its checksum was right */
};

struct fs_codec {
    const char *name;
    bool has_frames; /* further frames may follow the first */
    void *(*create)(void);
    /* Before each frame. */
    void (*start)(void *state);
    bool (*step)(void *state, struct fs_codec_step *step, struct fs_error *error);
    void (*destroy)(void *state);
    /* Optional: before the first frame, if the library may start that many threads. */
    void (*use_threads)(void *state, unsigned count);
};
extern const struct fs_codec fs_deflate, fs_zlib, fs_gzip, fs_bzip2, fs_xz, fs_zstd;

/* The codec whose signature begins `head`, or NULL. */
const struct fs_codec *fs_codec_of(struct fs_span head);

#endif

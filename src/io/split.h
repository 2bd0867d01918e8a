/* Cuts a compressed stream into pieces that are each a whole stream of the same format. */
#ifndef FS_IO_SPLIT_H
#define FS_IO_SPLIT_H

#include "io/codec.h"
#include "io/stream.h"

/* Start with the first two fields. */
struct fs_splitter {
    const struct fs_codec *codec;
    struct fs_stream *input;
    uint64_t consumed;
    bool gave_up; /* what is left of the input must be decoded in one piece */

    /* For bzip2, whose blocks begin at any bit. */
    struct fs_buffer pending;
    uint64_t bit;
    uint8_t level; /* 0 between streams */
    uint32_t crc;  /* of the stream's blocks so far */
};

/* True for bzip2, and for zstd, which some tools write as many frames. */
bool fs_codec_splits(const struct fs_codec *codec);

/* Leaves `piece` empty at the end, or when it gives up. */
bool fs_split_next(struct fs_splitter *splitter, struct fs_buffer *piece, struct fs_error *error);
void fs_splitter_deinit(struct fs_splitter *splitter);

#endif

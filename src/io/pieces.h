/* Decompresses a stream on all cores, where its format can be cut into pieces. */
#ifndef FS_IO_PIECES_H
#define FS_IO_PIECES_H

#include "io/decoder.h"

/* As fs_decoder_create, to which it leaves the other formats. */
struct fs_stream *fs_pieces_create(const struct fs_codec *codec, struct fs_stream *input,
                                   struct fs_budget *budget, struct fs_pool *pool);

#endif

/*
 * Decompresses one stream into another. When the pool runs out of work, a long stream gets a thread
 * of its own, which works ahead.
 */
#ifndef FS_IO_DECODER_H
#define FS_IO_DECODER_H

#include "base/pool.h"
#include "io/budget.h"
#include "io/codec.h"
#include "io/stream.h"

/* Nothing else may touch `input` until the decoder is destroyed. */
struct fs_stream *fs_decoder_create(const struct fs_codec *codec, struct fs_stream *input,
                                    struct fs_budget *budget, struct fs_pool *pool);
void fs_decoder_destroy(struct fs_stream *stream);

#endif

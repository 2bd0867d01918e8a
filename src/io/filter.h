/* The rarer compression formats, which libarchive decodes: LZ4, LZMA, lzip and compress's .Z. */
#ifndef FS_IO_FILTER_H
#define FS_IO_FILTER_H

#include "io/budget.h"
#include "io/stream.h"

/* The format whose signature begins `head`, or NULL. */
const struct fs_filter *fs_filter_of(struct fs_span head);

/* Nothing else may touch `input` until the stream is destroyed. */
struct fs_stream *fs_filter_create(const struct fs_filter *filter, struct fs_stream *input,
                                   struct fs_budget *budget);

#endif

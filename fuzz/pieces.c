/* A bzip2 stream that is cut into its blocks must read as it does in one piece. */
#include "io/pieces.h"
#include "io/digest.h"
#include "support.h"

static struct fs_digest decompress(struct fs_span input, unsigned jobs) {
    struct fs_source source = fs_source_of_span(input);
    struct fs_source_stream reader = fs_stream_of_source(&source);
    struct fs_budget budget = {0};
    struct fs_pool *pool = fs_pool_create(jobs);
    struct fs_stream *decoded = fs_pieces_create(&fs_bzip2, &reader.stream, &budget, pool);
    struct fs_digest digest = fs_digest_stream_finish(fs_digest_stream_create(decoded));
    fs_stream_destroy(decoded);
    fs_stream_deinit(&reader.stream);
    fs_pool_destroy(pool);
    return digest;
}

void fuzz(struct fs_arena *arena, struct fs_span input) {
    (void)arena;
    if (fs_codec_of(input) == &fs_bzip2)
        PROMISE(strcmp(decompress(input, 1).hex, decompress(input, 2).hex) == 0);
}

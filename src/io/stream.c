#include "io/stream.h"

#include <stdlib.h>

enum { FIRST_CHUNK_BYTES = 4096 };

void fs_stream_deinit(struct fs_stream *stream) {
    fs_buffer_deinit(&stream->head);
    fs_buffer_deinit(&stream->buffer);
}

void fs_stream_destroy(struct fs_stream *stream) {
    if (!stream)
        return;
    if (stream->release)
        stream->release(stream);
    fs_stream_deinit(stream);
    free(stream);
}

static bool refill(struct fs_stream *stream) {
    if (!stream->unread.size && !stream->ended) {
        stream->failed = !stream->produce(stream, &stream->unread, &stream->error);
        if (stream->failed)
            stream->unread.size = 0;
        stream->ended = !stream->unread.size;
    }
    return stream->unread.size > 0;
}

bool fs_stream_next(struct fs_stream *stream, struct fs_span *chunk) {
    if (stream->head.size) {
        *chunk = fs_buffer_span(&stream->head);
        stream->head.size = 0;
        return true;
    }
    refill(stream);
    *chunk = stream->unread;
    stream->unread.size = 0;
    return chunk->size > 0;
}

struct fs_span fs_stream_peek(struct fs_stream *stream, size_t size) {
    while (stream->head.size < size && refill(stream)) {
        if (!stream->head.size && stream->unread.size >= size)
            return fs_span_first(stream->unread, size);
        struct fs_span part = fs_span_first(stream->unread, size - stream->head.size);
        fs_buffer_append(&stream->head, part);
        stream->unread = fs_span_from(stream->unread, part.size);
    }
    return fs_span_first(fs_buffer_span(&stream->head), size);
}

bool fs_stream_skip(struct fs_stream *stream, uint64_t size) {
    size_t peeked = FS_MIN(size, stream->head.size);
    if (peeked) {
        stream->head.size -= peeked;
        memmove(stream->head.data, stream->head.data + peeked, stream->head.size);
    }
    for (size -= peeked; size && refill(stream);) {
        size_t step = FS_MIN(size, stream->unread.size);
        stream->unread = fs_span_from(stream->unread, step);
        size -= step;
    }
    stream->source = NULL;
    return !size;
}

bool fs_stream_is_sound(const struct fs_stream *stream, struct fs_error *error) {
    if (stream->failed)
        *error = stream->error;
    return !stream->failed;
}

bool fs_stream_drain(struct fs_stream *stream, struct fs_error *error) {
    for (struct fs_span chunk; fs_stream_next(stream, &chunk);)
        continue;
    return fs_stream_is_sound(stream, error);
}

size_t fs_chunk_size(uint64_t done) {
    return done < FS_CHUNK_BYTES / 4 ? FS_MAX(FIRST_CHUNK_BYTES, (size_t)done * 4) : FS_CHUNK_BYTES;
}

static bool produce_from_source(struct fs_stream *stream, struct fs_span *chunk,
                                struct fs_error *error) {
    struct fs_source_stream *reader = (struct fs_source_stream *)stream;
    uint64_t offset = reader->offset;
    uint64_t size = FS_MIN(fs_chunk_size(offset), reader->source->size - offset);
    reader->offset += size;
    return fs_source_read(reader->source, offset, size, &stream->buffer, chunk, error);
}

struct fs_source_stream fs_stream_of_source(const struct fs_source *source) {
    return (struct fs_source_stream){.stream = {.produce = produce_from_source, .source = source},
                                     .source = source};
}

#include "io/decoder.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { SLOTS = 16, THREAD_AFTER_BYTES = 4 << 20 };

struct decoder {
    struct fs_stream stream;
    const struct fs_codec *codec;
    void *state;
    struct fs_stream *input;
    struct fs_budget *budget;
    struct fs_pool *pool;
    struct fs_span unused; /* of the input's last chunk */
    uint64_t consumed, produced;
    bool in_frame, finished, failed;
    struct fs_error error;

    /* A ring of chunks: the thread fills them in turn, and an empty one is the last. */
    bool may_start_thread, has_thread, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct fs_buffer slots[SLOTS];
    uint64_t filled, taken;
};

/* Tape blocking and xz put zeros between frames and after them. */
static void skip_padding(struct decoder *decoder) {
    size_t zeros = 0;
    while (zeros < decoder->unused.size && !fs_span_u8(decoder->unused, zeros))
        zeros++;
    decoder->unused = fs_span_from(decoder->unused, zeros);
    decoder->consumed += zeros;
}

static bool step_once(struct decoder *decoder, struct fs_buffer *output, size_t size,
                      struct fs_error *error) {
    const struct fs_codec *codec = decoder->codec;
    bool has_input = decoder->unused.size || fs_stream_next(decoder->input, &decoder->unused);
    if (decoder->in_frame) {
        struct fs_codec_step step = {decoder->unused, output->data + output->size,
                                     size - output->size, 0, false};
        if (!codec->step(decoder->state, &step, error))
            return FS_FAIL_AT(error, "%s stream", codec->name);
        decoder->consumed += decoder->unused.size - step.input.size;
        decoder->unused = step.input;
        output->size += step.written;
        decoder->in_frame = !step.frame_ended;
        decoder->finished = step.frame_ended && !codec->has_frames;
        if (has_input || step.written || step.frame_ended)
            return true;
    } else if (has_input) {
        skip_padding(decoder);
        decoder->in_frame = decoder->unused.size > 0;
        if (decoder->in_frame)
            codec->start(decoder->state);
        return true;
    }
    decoder->finished = true;
    if (!fs_stream_is_sound(decoder->input, error))
        return false;
    return !decoder->in_frame || FS_DAMAGED(error, "%s stream: cut short after %" PRIu64 " bytes",
                                            codec->name, decoder->consumed);
}

/* What came before a failure is still delivered; the failure follows with the empty chunk. */
static void fill(struct decoder *decoder, struct fs_buffer *output) {
    size_t size = fs_chunk_size(decoder->produced);
    if (!fs_buffer_try_reserve(output, size))
        fs_out_of_memory();
    while (output->size < size && !decoder->finished && !decoder->failed)
        decoder->failed = !step_once(decoder, output, size, &decoder->error);
    decoder->produced += output->size;
    if (!fs_budget_spend(decoder->budget, FS_COST_BYTES, output->size))
        decoder->failed = !fs_budget_holds(decoder->budget, &decoder->error);
}

static void *work_ahead(void *argument) {
    struct decoder *decoder = argument;
    pthread_mutex_lock(&decoder->lock);
    for (bool ended = false; !ended && !decoder->stopping;) {
        /* The reader still holds the slot that it took last. */
        if (decoder->filled - decoder->taken >= SLOTS - 1) {
            pthread_cond_wait(&decoder->changed, &decoder->lock);
            continue;
        }
        struct fs_buffer *slot = &decoder->slots[decoder->filled % SLOTS];
        pthread_mutex_unlock(&decoder->lock);
        fill(decoder, slot);
        ended = !slot->size;
        pthread_mutex_lock(&decoder->lock);
        decoder->filled++;
        pthread_cond_signal(&decoder->changed);
    }
    pthread_mutex_unlock(&decoder->lock);
    return NULL;
}

static const struct fs_buffer *take_slot(struct decoder *decoder) {
    pthread_mutex_lock(&decoder->lock);
    while (decoder->taken == decoder->filled)
        pthread_cond_wait(&decoder->changed, &decoder->lock);
    const struct fs_buffer *slot = &decoder->slots[decoder->taken++ % SLOTS];
    pthread_cond_signal(&decoder->changed);
    pthread_mutex_unlock(&decoder->lock);
    return slot;
}

static bool produce(struct fs_stream *stream, struct fs_span *chunk, struct fs_error *error) {
    struct decoder *decoder = (struct decoder *)stream;
    if (decoder->may_start_thread && decoder->produced >= THREAD_AFTER_BYTES &&
        fs_pool_is_drained(decoder->pool)) {
        decoder->may_start_thread = false;
        decoder->has_thread = pthread_create(&decoder->thread, NULL, work_ahead, decoder) == 0;
    }
    if (!decoder->has_thread)
        fill(decoder, &stream->buffer);
    *chunk = fs_buffer_span(decoder->has_thread ? take_slot(decoder) : &stream->buffer);
    if (chunk->size || !decoder->failed)
        return true;
    *error = decoder->error;
    return false;
}

static void release(struct fs_stream *stream) {
    struct decoder *decoder = (struct decoder *)stream;
    if (decoder->has_thread) {
        pthread_mutex_lock(&decoder->lock);
        decoder->stopping = true;
        pthread_cond_signal(&decoder->changed);
        pthread_mutex_unlock(&decoder->lock);
        pthread_join(decoder->thread, NULL);
    }
    for (size_t i = 0; i < SLOTS; i++)
        fs_buffer_deinit(&decoder->slots[i]);
    decoder->codec->destroy(decoder->state);
}

struct fs_stream *fs_decoder_create(const struct fs_codec *codec, struct fs_stream *input,
                                    struct fs_budget *budget, struct fs_pool *pool) {
    struct decoder *decoder = fs_allocated(malloc(sizeof *decoder));
    *decoder = (struct decoder){.stream = {.produce = produce, .release = release},
                                .codec = codec,
                                .state = codec->create(),
                                .input = input,
                                .budget = budget,
                                .in_frame = true,
                                .pool = pool,
                                .may_start_thread = pool && fs_pool_jobs(pool) > 1,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    if (codec->use_threads && decoder->may_start_thread && fs_pool_is_drained(pool))
        codec->use_threads(decoder->state, fs_pool_jobs(pool));
    codec->start(decoder->state);
    return &decoder->stream;
}

void fs_decoder_resume(struct fs_stream *stream, uint64_t consumed) {
    struct decoder *decoder = (struct decoder *)stream;
    decoder->consumed = consumed;
    decoder->in_frame = !consumed;
}

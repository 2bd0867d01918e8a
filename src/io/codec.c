#include "io/codec.h"

#include "base/limits.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

static void advance(struct fs_codec_step *step, size_t input_left, size_t room_left) {
    step->input = fs_span_from(step->input, step->input.size - input_left);
    step->written = step->room - room_left;
}

/* ISA-L and bzip2 count in 32 bits. */
static uint32_t input_size(const struct fs_codec_step *step) {
    return (uint32_t)FS_MIN(step->input.size, UINT32_MAX);
}

static bool past_window(struct fs_error *error) {
    return FS_FAIL(error, FS_CAUSE_LIMIT, "the window is past the limit of %" PRIu64 " bytes",
                   FS_LIMIT_WINDOW_BYTES);
}

struct inflater {
    struct inflate_state state;
    struct isal_gzip_header header;
    bool in_header;
};

static void *create_inflater(void) {
    return fs_allocated(malloc(sizeof(struct inflater)));
}

static void start_deflate(void *state) {
    struct inflater *inflater = state;
    isal_inflate_init(&inflater->state);
    inflater->in_header = false;
}

static void start_zlib(void *state) {
    start_deflate(state);
    ((struct inflater *)state)->state.crc_flag = ISAL_ZLIB;
}

/* isal_inflate would read the header too, but forgets its flags when it spans two chunks. */
static void start_gzip(void *state) {
    struct inflater *inflater = state;
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    inflater->header = (struct isal_gzip_header){0};
    inflater->in_header = true;
}

static bool step_inflater(void *argument, struct fs_codec_step *step, struct fs_error *error) {
    struct inflater *inflater = argument;
    struct inflate_state *state = &inflater->state;
    state->next_in = (uint8_t *)step->input.data;
    state->avail_in = input_size(step);
    state->next_out = step->output;
    state->avail_out = (uint32_t)step->room;
    int result = ISAL_DECOMP_OK;
    if (inflater->in_header) {
        result = isal_read_gzip_header(state, &inflater->header);
        inflater->in_header = result != ISAL_DECOMP_OK;
    }
    if (!inflater->in_header)
        result = isal_inflate(state);
    advance(step, step->input.size - input_size(step) + state->avail_in, state->avail_out);
    step->frame_ended = state->block_state == ISAL_BLOCK_FINISH;
    return result >= 0 ||
           FS_DAMAGED(error, result == ISAL_INCORRECT_CHECKSUM ? "wrong CRC" : "invalid data");
}

static void *create_bzip2(void) {
    return fs_allocated(calloc(1, sizeof(bz_stream)));
}

static void start_bzip2(void *state) {
    BZ2_bzDecompressEnd(state);
    if (BZ2_bzDecompressInit(state, 0, 0) != BZ_OK)
        fs_out_of_memory();
}

static bool step_bzip2(void *argument, struct fs_codec_step *step, struct fs_error *error) {
    bz_stream *state = argument;
    state->next_in = (char *)step->input.data;
    state->avail_in = input_size(step);
    state->next_out = (char *)step->output;
    state->avail_out = (unsigned)step->room;
    int result = BZ2_bzDecompress(state);
    if (result == BZ_MEM_ERROR)
        fs_out_of_memory();
    advance(step, step->input.size - input_size(step) + state->avail_in, state->avail_out);
    step->frame_ended = result == BZ_STREAM_END;
    return result >= 0 || FS_DAMAGED(error, "invalid data or wrong CRC");
}

static void destroy_bzip2(void *state) {
    BZ2_bzDecompressEnd(state);
    free(state);
}

struct xz {
    lzma_stream stream; /* first, so that the state is the stream too */
    unsigned threads;
};

static void *create_xz(void) {
    return fs_allocated(calloc(1, sizeof(struct xz)));
}

static void use_xz_threads(void *state, unsigned count) {
    ((struct xz *)state)->threads = count;
}

/* liblzma counts its own state with the window. Threads help with what `xz -T` wrote. */
static void start_xz(void *state) {
    struct xz *xz = state;
    lzma_mt options = {.threads = xz->threads,
                       .memlimit_threading = FS_LIMIT_WINDOW_BYTES,
                       .memlimit_stop = FS_LIMIT_WINDOW_BYTES + FS_MIB};
    if ((xz->threads ? lzma_stream_decoder_mt(state, &options)
                     : lzma_stream_decoder(state, options.memlimit_stop, 0)) != LZMA_OK)
        fs_out_of_memory();
}

static bool step_xz(void *argument, struct fs_codec_step *step, struct fs_error *error) {
    lzma_stream *state = argument;
    state->next_in = step->input.data;
    state->avail_in = step->input.size;
    state->next_out = step->output;
    state->avail_out = step->room;
    /* At the input's end, this waits for the threads. */
    lzma_ret result = lzma_code(state, step->input.size ? LZMA_RUN : LZMA_FINISH);
    if (result == LZMA_MEM_ERROR)
        fs_out_of_memory();
    advance(step, state->avail_in, state->avail_out);
    step->frame_ended = result == LZMA_STREAM_END;
    if (result == LZMA_MEMLIMIT_ERROR)
        return past_window(error);
    return result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR ||
           FS_DAMAGED(error, "invalid data or wrong checksum");
}

static void destroy_xz(void *state) {
    lzma_end(state);
    free(state);
}

static void *create_zstd(void) {
    return fs_allocated(ZSTD_createDCtx());
}

static void start_zstd(void *state) {
    ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax, __builtin_ctzll(FS_LIMIT_WINDOW_BYTES));
}

static bool step_zstd(void *state, struct fs_codec_step *step, struct fs_error *error) {
    ZSTD_inBuffer input = {step->input.data, step->input.size, 0};
    ZSTD_outBuffer output = {step->output, step->room, 0};
    size_t result = ZSTD_decompressStream(state, &output, &input);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        fs_out_of_memory();
    advance(step, input.size - input.pos, output.size - output.pos);
    step->frame_ended = result == 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return past_window(error);
    return !ZSTD_isError(result) || FS_DAMAGED(error, "%s", ZSTD_getErrorName(result));
}

static void destroy_zstd(void *state) {
    ZSTD_freeDCtx(state);
}

const struct fs_codec fs_deflate = {"deflate", false, create_inflater, start_deflate, step_inflater,
                                    free,      NULL};
const struct fs_codec fs_zlib = {"zlib", false, create_inflater, start_zlib, step_inflater,
                                 free,   NULL};
const struct fs_codec fs_gzip = {"gzip", true, create_inflater, start_gzip, step_inflater,
                                 free,   NULL};
const struct fs_codec fs_bzip2 = {"bzip2",    true,          create_bzip2, start_bzip2,
                                  step_bzip2, destroy_bzip2, NULL};
const struct fs_codec fs_xz = {"xz",    true,       create_xz,     start_xz,
                               step_xz, destroy_xz, use_xz_threads};
const struct fs_codec fs_zstd = {"zstd",    true,         create_zstd, start_zstd,
                                 step_zstd, destroy_zstd, NULL};

const struct fs_codec *fs_codec_of(struct fs_span head) {
    if (fs_span_starts(head, FS_LITERAL("\x1f\x8b\x08")))
        return &fs_gzip;
    if (fs_span_starts(head, FS_LITERAL("BZh")) &&
        fs_span_starts(fs_span_from(head, 4), FS_LITERAL("1AY&SY")))
        return &fs_bzip2;
    if (fs_span_starts(head, FS_LITERAL("\3757zXZ\0")))
        return &fs_xz;
    /* pzstd begins with a skippable frame. */
    bool skips = (fs_span_u32(head, 0) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    uint64_t first = skips ? UINT64_C(8) + fs_span_u32(head, 4) : 0;
    return fs_span_u32(head, first) == ZSTD_MAGICNUMBER ? &fs_zstd : NULL;
}

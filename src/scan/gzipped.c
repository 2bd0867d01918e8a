#include "scan/gzipped.h"

#include "base/limits.h"
#include "cubin/cubin.h"
#include "fatbin/fatbin.h"
#include "io/codec.h"
#include "ptx/ptx.h"

enum { FLAGS_AT = 3, RESERVED_FLAGS = 0xe0 };
/* Programs hold many other gzipped things, so the first look is a short one. */
enum { FIRST_BYTES = 256, STEP_BYTES = 16 << 10, LONGEST_PTX_PREAMBLE = 64 << 10 };

struct unpacking {
    struct fs_window *window;
    uint64_t offset;
    void *state;
    bool has_ended;
};

void fs_gzipped_deinit(struct fs_gzipped *gzipped) {
    fs_buffer_deinit(&gzipped->bytes);
}

static void end_unpacking(struct unpacking *unpacking) {
    fs_gzip.destroy(unpacking->state);
}

static bool unpack_more(struct unpacking *unpacking, size_t room, struct fs_gzipped *gzipped,
                        struct fs_error *error) {
    uint8_t output[STEP_BYTES];
    struct fs_span input;
    if (!fs_window_at(unpacking->window, unpacking->offset + gzipped->stored_size, 1, &input,
                      error))
        return false;
    input = fs_span_first(input, room);
    struct fs_codec_step step = {.input = input, .output = output, .room = room};
    bool is_sound = fs_gzip.step(unpacking->state, &step, error);
    gzipped->stored_size += input.size - step.input.size;
    fs_buffer_append(&gzipped->bytes, (struct fs_span){output, step.written});
    unpacking->has_ended = step.frame_ended;
    return is_sound && (step.frame_ended || step.written || step.input.size < input.size ||
                        FS_DAMAGED(error, "the file ends inside it"));
}

static enum fs_gzipped_kind kind_of(struct fs_span head) {
    if (fs_cubin_matches(head))
        return FS_GZIPPED_CUBIN;
    if (fs_span_starts(head, FS_FATBIN_MAGIC))
        return FS_GZIPPED_FATBIN;
    return fs_ptx_matches(head) == FS_PTX_YES ? FS_GZIPPED_PTX : FS_GZIPPED_OTHER;
}

static bool unpack_head(struct unpacking *unpacking, struct fs_gzipped *gzipped,
                        struct fs_error *error) {
    bool is_sound = true;
    for (size_t room = FIRST_BYTES;; room = FS_MIN(room * 4, STEP_BYTES)) {
        is_sound = unpack_more(unpacking, room, gzipped, error);
        struct fs_span head = fs_buffer_span(&gzipped->bytes);
        gzipped->kind = kind_of(head);
        if (!is_sound || gzipped->kind || unpacking->has_ended ||
            FS_MAX(head.size, gzipped->stored_size) >= LONGEST_PTX_PREAMBLE ||
            (head.size >= FS_CUBIN_HEADER_BYTES && fs_ptx_matches(head) == FS_PTX_NO))
            return is_sound || (!gzipped->kind && error->cause == FS_CAUSE_DAMAGED);
    }
}

bool fs_gzipped_read(struct fs_window *window, uint64_t offset, struct fs_budget *budget,
                     struct fs_gzipped *gzipped, struct fs_error *error) {
    struct fs_span header;
    if (!fs_window_at(window, offset, FLAGS_AT + 1, &header, error))
        return false;
    if (fs_span_u8(header, FLAGS_AT) & RESERVED_FLAGS)
        return true;
    __attribute__((cleanup(end_unpacking))) struct unpacking unpacking = {
        .window = window, .offset = offset, .state = fs_gzip.create()};
    fs_gzip.start(unpacking.state);
    bool is_sound = unpack_head(&unpacking, gzipped, error);
    bool is_image = gzipped->kind == FS_GZIPPED_PTX || gzipped->kind == FS_GZIPPED_CUBIN;
    while (is_sound && is_image && !unpacking.has_ended) {
        size_t before = gzipped->bytes.size;
        is_sound = unpack_more(&unpacking, STEP_BYTES, gzipped, error) &&
                   fs_within_limit(FS_MAX(gzipped->bytes.size, gzipped->stored_size),
                                   FS_LIMIT_IMAGE_BYTES, "bytes in an image", error) &&
                   (fs_budget_spend(budget, FS_COST_IMAGE_BYTES, gzipped->bytes.size - before) ||
                    fs_budget_holds(budget, error));
    }
    return is_sound || FS_FAIL_AT(error, "gzipped device code");
}

/*
 * A 96-byte lead, a signature header padded to 8 bytes, and the main header. A header has its magic
 * at 0, a big-endian count of 16-byte entries at 8, and the size of their data at 12.
 */
#include "package/rpm.h"

#include "package/tar.h"
#include "package/walk.h"

enum { LEAD_BYTES = 96, INTRO_BYTES = 16, ENTRY_BYTES = 16, SIGNATURE_ALIGNMENT = 8 };

bool fs_rpm_matches(struct fs_span head) {
    return fs_span_starts(head, FS_LITERAL("\xed\xab\xee\xdb"));
}

static bool cut_short(const struct fs_stream *stream, struct fs_error *error) {
    return fs_stream_is_sound(stream, error) && FS_DAMAGED(error, "cut short in the RPM's headers");
}

static bool skip_header(struct fs_stream *stream, uint64_t alignment, struct fs_error *error) {
    struct fs_span intro = fs_stream_peek(stream, INTRO_BYTES);
    if (intro.size < INTRO_BYTES)
        return cut_short(stream, error);
    if (!fs_span_starts(intro, FS_LITERAL("\x8e\xad\xe8\x01")))
        return FS_DAMAGED(error, "an RPM header has the wrong magic number");
    uint64_t size = INTRO_BYTES + ENTRY_BYTES * fs_span_uint(intro, 8, 4, true) +
                    fs_span_uint(intro, 12, 4, true);
    return fs_stream_skip(stream, size + -size % alignment) || cut_short(stream, error);
}

bool fs_rpm_skip_headers(struct fs_stream *stream, struct fs_error *error) {
    return (fs_stream_skip(stream, LEAD_BYTES) || cut_short(stream, error)) &&
           skip_header(stream, SIGNATURE_ALIGNMENT, error) && skip_header(stream, 1, error);
}

bool fs_rpm_check_payload(struct fs_stream *payload, struct fs_error *error) {
    struct fs_span head = fs_stream_peek(payload, FS_HEAD_BYTES);
    if (fs_tar_format_of(head) == FS_TAR_CPIO)
        return true;
    if (!fs_stream_is_sound(payload, error))
        return false;
    if (!head.size)
        return FS_DAMAGED(error, "cut short: the RPM has no payload");
    return FS_FAIL(error, FS_CAUSE_UNSUPPORTED,
                   "the RPM's payload is not cpio with gzip, bzip2, xz or zstd; unpack it with "
                   "rpm2archive");
}

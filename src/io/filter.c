#include "io/filter.h"

#include "base/limits.h"

#include <archive.h>
#include <stdlib.h>

struct fs_filter {
    const char *name;
    int (*support)(struct archive *archive);
};

/*
 * LZMA has no signature: only the usual properties, a window that is a power of two, a
 * length that is unknown or modest, and the zero with which every range coder begins.
 */
static bool is_lzma(struct fs_span head) {
    enum { USUAL_PROPERTIES = 0x5d, HEADER_BYTES = 13, MOST_LENGTH_BITS = 38 };
    uint32_t window = fs_span_u32(head, 1);
    uint64_t length = fs_span_u64(head, 5);
    return head.size > HEADER_BYTES && fs_span_u8(head, 0) == USUAL_PROPERTIES &&
           window >= 4 * FS_KIB && window <= FS_LIMIT_WINDOW_BYTES && !(window & (window - 1)) &&
           (length == UINT64_MAX || (length && !(length >> MOST_LENGTH_BITS))) &&
           !fs_span_u8(head, HEADER_BYTES);
}

const struct fs_filter *fs_filter_of(struct fs_span head) {
    static const struct fs_filter lz4 = {"LZ4", archive_read_support_filter_lz4};
    static const struct fs_filter lzma = {"LZMA", archive_read_support_filter_lzma};
    static const struct fs_filter lzip = {"lzip", archive_read_support_filter_lzip};
    static const struct fs_filter compress = {"compress", archive_read_support_filter_compress};
    enum { BLOCK_MODE = 0x80, FEWEST_BITS = 9, MOST_BITS = 16 };
    uint8_t flags = fs_span_u8(head, 2);
    if (fs_span_starts(head, FS_LITERAL("\x04\x22\x4d\x18")) ||
        fs_span_starts(head, FS_LITERAL("\x02\x21\x4c\x18")))
        return &lz4;
    if (fs_span_starts(head, FS_LITERAL("LZIP\1")))
        return &lzip;
    if (fs_span_starts(head, FS_LITERAL("\x1f\x9d")) && flags >= BLOCK_MODE + FEWEST_BITS &&
        flags <= BLOCK_MODE + MOST_BITS)
        return &compress;
    return is_lzma(head) ? &lzma : NULL;
}

struct filtered {
    struct fs_stream stream;
    const struct fs_filter *filter;
    struct fs_stream *input;
    struct fs_budget *budget;
    struct archive *archive;
};

static la_ssize_t give_input(struct archive *archive, void *context, const void **data) {
    (void)archive;
    struct fs_stream *input = context;
    struct fs_span chunk = {0};
    if (!fs_stream_next(input, &chunk) && input->failed)
        return ARCHIVE_FATAL;
    *data = chunk.data;
    return (la_ssize_t)chunk.size;
}

static int open_archive(struct filtered *filtered) {
    struct archive *archive = filtered->archive = fs_allocated(archive_read_new());
    struct archive_entry *entry = NULL;
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    /* A libarchive that was built without the format's library warns, and would run a program. */
    if (filtered->filter->support(archive) != ARCHIVE_OK ||
        archive_read_open(archive, filtered->input, NULL, give_input, NULL) != ARCHIVE_OK ||
        archive_filter_count(archive) < 2)
        return ARCHIVE_FATAL;
    return archive_read_next_header(archive, &entry);
}

static bool produce(struct fs_stream *stream, struct fs_span *chunk, struct fs_error *error) {
    struct filtered *filtered = (struct filtered *)stream;
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int result = filtered->archive ? ARCHIVE_OK : open_archive(filtered);
    if (result == ARCHIVE_OK)
        result = archive_read_data_block(filtered->archive, &data, &size, &offset);
    if (!fs_stream_is_sound(filtered->input, error))
        return false;
    if (result < 0)
        return FS_DAMAGED(error, "%s stream: %s", filtered->filter->name,
                          archive_error_string(filtered->archive) ?: "invalid data");
    *chunk = (struct fs_span){data, result == ARCHIVE_EOF ? 0 : size};
    return fs_budget_spend(filtered->budget, FS_COST_BYTES, chunk->size) ||
           fs_budget_holds(filtered->budget, error);
}

static void release(struct fs_stream *stream) {
    archive_read_free(((struct filtered *)stream)->archive);
}

struct fs_stream *fs_filter_create(const struct fs_filter *filter, struct fs_stream *input,
                                   struct fs_budget *budget) {
    struct filtered *filtered = fs_allocated(malloc(sizeof *filtered));
    *filtered =
        (struct filtered){{.produce = produce, .release = release}, filter, input, budget, NULL};
    return &filtered->stream;
}

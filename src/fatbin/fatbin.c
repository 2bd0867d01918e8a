#include "fatbin/fatbin.h"

#include "base/limits.h"

enum { FATBIN_SIZE_AT = 8 };

enum entry_field {
    KIND_AT = 0,
    TAG_AT = 2,
    HEADER_SIZE_AT = 4,
    STORED_SIZE_AT = 8,
    PACKED_SIZE_AT = 16,
    OPTIONS_AT = 20,
    MINOR_AT = 24,
    MAJOR_AT = 26,
    SM_AT = 28,
    IDENTIFIER_AT = 32,
    FLAGS_AT = 40,
    LEAST_HEADER_BYTES = 48,
    KEY_AT = 48,
    SIZE_AT = 56,
    FIXED_HEADER_BYTES = 64,
};

enum { ENTRY_TAG = 0x0101, MOST_SM = 9999 };
enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_LTO = 8,
    KIND_RELOCATABLE_PTX = 0x40,
    KIND_TILE = 0x80,
    KIND_CONCATENATED = 0x100,
};

enum {
    FLAG_DEBUG = 0x2,
    FLAG_ZLIB = 0x1000,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_OBFUSCATED = 0x10000,
    FLAG_A = 0x100000,
    FLAG_F = 0x200000,
};

/* Relocatable PTX is an input of nvcc's own link step, and the driver does not load it. */
static enum fs_image_kind kind_of(unsigned kind) {
    if (kind == KIND_CUBIN)
        return FS_IMAGE_SASS;
    if (kind == KIND_PTX)
        return FS_IMAGE_PTX;
    if (kind == KIND_TILE)
        return FS_IMAGE_TILE;
    return kind == KIND_LTO ? FS_IMAGE_LTO : FS_IMAGE_OTHER;
}

static enum fs_compression compression_of(uint64_t flags) {
    if (flags & FLAG_ZSTD)
        return FS_COMPRESSION_ZSTD;
    if (flags & FLAG_LZ4)
        return FS_COMPRESSION_LZ4;
    return flags & FLAG_ZLIB ? FS_COMPRESSION_ZLIB : FS_COMPRESSION_NONE;
}

/* The text that an offset and a length at `field` describe; empty if it is not in the header. */
static struct fs_span tail_text(struct fs_span header, uint64_t field) {
    struct fs_span text = {0};
    fs_span_slice(header, fs_span_u32(header, field), fs_span_u32(header, field + 4), &text);
    return fs_span_string(text, 0);
}

static struct fs_entry describe(struct fs_span header, uint64_t offset, struct fs_arena *arena) {
    uint64_t flags = fs_span_u64(header, FLAGS_AT);
    struct fs_entry entry = {
        .offset = offset,
        .payload_offset = offset + header.size,
        .stored_size = fs_span_u64(header, STORED_SIZE_AT),
        .header_size = (uint32_t)header.size,
        .packed_size = fs_span_u32(header, PACKED_SIZE_AT),
        .kind = kind_of(fs_span_u16(header, KIND_AT)),
        .compression = compression_of(flags),
        .arch.sm = (int)FS_MIN(fs_span_u32(header, SM_AT), MOST_SM),
        .debug = flags & FLAG_DEBUG,
        .obfuscated = flags & FLAG_OBFUSCATED,
    };
    entry.size = entry.compression ? fs_span_u64(header, SIZE_AT) : entry.stored_size;
    if (flags & (FLAG_A | FLAG_F))
        entry.arch.suffix = flags & FLAG_A ? 'a' : 'f';
    struct fs_span identifier = tail_text(header, IDENTIFIER_AT);
    entry.relocatable = fs_span_u16(header, KIND_AT) == KIND_RELOCATABLE_PTX;
    entry.from_lto = entry.kind == FS_IMAGE_SASS && fs_span_is(identifier, "lto");
    if (identifier.size && !entry.relocatable && !entry.from_lto)
        entry.identifier = fs_copy_n(arena, identifier.data, identifier.size);
    fs_version version = FS_VERSION(fs_span_u16(header, MAJOR_AT), fs_span_u16(header, MINOR_AT));
    entry.lto_version = entry.kind == FS_IMAGE_LTO ? version : 0;
    if (entry.kind == FS_IMAGE_TILE)
        entry.tile_version =
            FS_VERSION(fs_span_u8(header, MAJOR_AT + 1), fs_span_u8(header, MAJOR_AT));
    if (entry.kind == FS_IMAGE_PTX) {
        entry.obfuscated |= fs_span_u64(header, KEY_AT) != 0;
        uint32_t options = fs_span_u32(header, OPTIONS_AT);
        entry.ptx_version = version;
        entry.relocatable =
            options && fs_span_has(tail_text(header, options), FS_LITERAL("--compile-only"));
    }
    return entry;
}

static bool needs(const char *what, uint64_t size, uint64_t room, struct fs_error *error) {
    return size <= room ||
           FS_DAMAGED(error, "%s needs %" PRIu64 " bytes, %" PRIu64 " remain", what, size, room);
}

static bool add_entry(struct fs_arena *arena, struct fs_fatbin *fatbin, struct fs_entry entry,
                      struct fs_error *error) {
    if (!fs_within_limit(fatbin->entries.count + 1, FS_LIMIT_IMAGES_PER_FATBIN,
                         "images in a fatbin", error))
        return false;
    *FS_PUSH(arena, fatbin->entries) = entry;
    return true;
}

/* Where the text that `field` describes ends, with its terminator and padding; 0 if it has none. */
static uint64_t tail_end(struct fs_span header, uint64_t field) {
    enum { ALIGNMENT = 8 };
    uint64_t start = fs_span_u32(header, field);
    return start ? (start + fs_span_u32(header, field + 4) + ALIGNMENT) / ALIGNMENT * ALIGNMENT : 0;
}

/* A concatenated image's header has its start where its size would be, so its texts must tell. */
static uint64_t inner_header_size(struct fs_span header) {
    uint32_t options = fs_span_u32(header, OPTIONS_AT);
    uint64_t size = FS_MAX(FIXED_HEADER_BYTES, tail_end(header, IDENTIFIER_AT));
    if (options)
        size = FS_MAX(size, FS_MAX(options + 2 * sizeof(uint32_t), tail_end(header, options)));
    return size;
}

/* The part of the stored bytes that stands for the first `bytes` of the decompressed ones. */
static uint64_t stored_share(const struct fs_entry *whole, uint64_t bytes) {
    return whole->size
               ? (uint64_t)((double)whole->stored_size * ((double)bytes / (double)whole->size))
               : 0;
}

static struct fs_entry describe_inner(struct fs_span header, uint64_t offset,
                                      const struct fs_entry *whole, struct fs_arena *arena) {
    struct fs_entry entry = describe(header, offset, arena);
    struct fs_concatenation *concatenation = FS_NEW(arena, struct fs_concatenation, 1);
    *concatenation = (struct fs_concatenation){whole->stored_size, whole->size,
                                               fs_span_u32(header, HEADER_SIZE_AT)};
    entry.concatenation = concatenation;
    entry.size = entry.stored_size;
    entry.payload_offset = whole->payload_offset;
    entry.packed_size = whole->packed_size;
    entry.compression = whole->compression;
    entry.obfuscated |= whole->obfuscated;
    return entry;
}

/* The options field leads to a count, a size, and the headers of the images in the payload. */
static bool add_concatenated(struct fs_span header, const struct fs_entry *whole,
                             struct fs_arena *arena, struct fs_fatbin *fatbin,
                             struct fs_error *error) {
    uint64_t at = fs_span_u32(header, OPTIONS_AT);
    uint32_t count = fs_span_u32(header, at);
    if (at < FIXED_HEADER_BYTES || !count)
        return FS_DAMAGED(error, "it is concatenated, but lists no images");
    at += 2 * sizeof(uint32_t);
    uint64_t header_bytes_before = at;
    uint64_t previous_end = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct fs_span inner = fs_span_from(header, at);
        uint64_t size = inner_header_size(inner);
        if (!needs("a concatenated image's header", size, inner.size, error))
            return false;
        if (fs_span_u16(inner, TAG_AT) != ENTRY_TAG)
            return FS_DAMAGED(error, "concatenated image %" PRIu32 " has no header", i);
        struct fs_entry entry =
            describe_inner(fs_span_first(inner, size), whole->offset + at, whole, arena);
        uint64_t start = entry.concatenation->start;
        if (start < previous_end || !fs_fits(start, entry.size, whole->size))
            return FS_DAMAGED(error,
                              "concatenated image %" PRIu32
                              " overlaps another, or ends past the payload's %" PRIu64 " bytes",
                              i, whole->size);
        previous_end = start + entry.size;
        entry.stored_size = stored_share(whole, previous_end) - stored_share(whole, start);
        entry.header_size += i ? 0 : (uint32_t)header_bytes_before;
        if (!add_entry(arena, fatbin, entry, error))
            return false;
        at += size;
    }
    return true;
}

/* Moves `*at` past the entry. */
static bool read_entry(struct fs_window *window, uint64_t *at, uint64_t end, struct fs_arena *arena,
                       struct fs_fatbin *fatbin, struct fs_error *error) {
    uint64_t offset = *at;
    uint64_t room = end - offset;
    struct fs_span header;
    if (!needs("its header", LEAST_HEADER_BYTES, room, error) ||
        !fs_window_at(window, offset, LEAST_HEADER_BYTES, &header, error))
        return false;
    fatbin->plausible |= fs_span_u16(header, TAG_AT) == ENTRY_TAG;
    uint32_t header_size = fs_span_u32(header, HEADER_SIZE_AT);
    if (header_size < LEAST_HEADER_BYTES)
        return FS_DAMAGED(error, "its header claims %" PRIu32 " bytes, and needs at least %d",
                          header_size, LEAST_HEADER_BYTES);
    if (!needs("its header", header_size, room, error) ||
        !needs("its payload", fs_span_u64(header, STORED_SIZE_AT), room - header_size, error) ||
        !fs_within_limit(header_size, FS_LIMIT_NAME_BYTES, "bytes in an entry header", error) ||
        !fs_window_at(window, offset, header_size, &header, error))
        return false;
    header = fs_span_first(header, header_size);
    struct fs_entry entry = describe(header, offset, arena);
    *at = entry.payload_offset + entry.stored_size;
    return fs_span_u16(header, KIND_AT) == KIND_CONCATENATED
               ? add_concatenated(header, &entry, arena, fatbin, error)
               : add_entry(arena, fatbin, entry, error);
}

bool fs_fatbin_read(struct fs_window *window, uint64_t offset, struct fs_arena *arena,
                    struct fs_fatbin *fatbin, struct fs_error *error) {
    struct fs_span header;
    if (!fs_window_at(window, offset, FS_FATBIN_HEADER_BYTES, &header, error) ||
        !needs("the fatbin's header", FS_FATBIN_HEADER_BYTES, header.size, error))
        return false;
    uint64_t first = offset + FS_FATBIN_HEADER_BYTES;
    uint64_t claimed = fs_span_u64(header, FATBIN_SIZE_AT);
    uint64_t present = FS_MIN(claimed, window->source->size - first);
    fatbin->size = FS_FATBIN_HEADER_BYTES + present;
    for (uint64_t at = first; at < first + present;)
        if (!read_entry(window, &at, first + present, arena, fatbin, error))
            return needs("the fatbin", claimed, present, error) &&
                   FS_FAIL_AT(error, "entry %zu", fatbin->entries.count);
    return needs("the fatbin", claimed, present, error);
}

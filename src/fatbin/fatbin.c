#include "fatbin/fatbin.h"

#include "base/limits.h"

enum { CONTAINER_SIZE_AT = 8 };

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
};

enum { ENTRY_TAG = 0x0101, MOST_SM = 9999 };
enum { KIND_PTX = 1, KIND_CUBIN = 2, KIND_LTO = 8, KIND_RELOCATABLE_PTX = 0x40 };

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

static bool read_entry(struct fs_window *window, uint64_t offset, uint64_t room,
                       struct fs_arena *arena, struct fs_fatbin *fatbin, struct fs_error *error) {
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
        !fs_within_limit(fatbin->entries.count + 1, FS_LIMIT_IMAGES_PER_FATBIN,
                         "images in a fatbin", error) ||
        !fs_window_at(window, offset, header_size, &header, error))
        return false;
    *FS_PUSH(arena, fatbin->entries) = describe(fs_span_first(header, header_size), offset, arena);
    return true;
}

bool fs_fatbin_read(struct fs_window *window, uint64_t offset, struct fs_arena *arena,
                    struct fs_fatbin *fatbin, struct fs_error *error) {
    struct fs_span header;
    if (!fs_window_at(window, offset, FS_FATBIN_HEADER_BYTES, &header, error) ||
        !needs("the fatbin's header", FS_FATBIN_HEADER_BYTES, header.size, error))
        return false;
    uint64_t first = offset + FS_FATBIN_HEADER_BYTES;
    uint64_t claimed = fs_span_u64(header, CONTAINER_SIZE_AT);
    uint64_t present = FS_MIN(claimed, window->source->size - first);
    fatbin->size = FS_FATBIN_HEADER_BYTES + present;
    for (uint64_t at = first; at < first + present;) {
        if (!read_entry(window, at, first + present - at, arena, fatbin, error))
            return needs("the fatbin", claimed, present, error) &&
                   FS_FAIL_AT(error, "entry %zu", fatbin->entries.count);
        const struct fs_entry *entry = &fatbin->entries.items[fatbin->entries.count - 1];
        at = entry->payload_offset + entry->stored_size;
    }
    return needs("the fatbin", claimed, present, error);
}

/*
 * After a header of 12 bytes come sections, and then a zero. Numbers are LEB128. The layout is that
 * of NVIDIA's Tile IR specification, and of the writer in github.com/NVIDIA/cuda-tile.
 */
#include "tile/tile.h"

#include "base/limits.h"

enum { MAJOR_AT = 8, MINOR_AT = 9, HEADER_BYTES = 12, FIRST_MAJOR = 13, LAST_MAJOR = 63 };
enum { SECTION_END, SECTION_STRINGS, SECTION_FUNCTIONS, SECTION_GLOBALS = 6 };
enum { SECTION_IS_ALIGNED = 0x80, SECTION_KINDS = 32, MOST_ALIGNMENT = 4096 };
enum { FUNCTION_IS_KERNEL = 0x2, FUNCTION_HAS_HINTS = 0x4, FUNCTION_FORM = 0xc };
enum { TAG_INTEGER = 1, TAG_BOOL = 3, TAG_TYPE, TAG_STRING, TAG_ARRAY };
enum { TAG_DICTIONARY = 10, TAG_HINTS, MOST_NESTED_ATTRIBUTES = 8 };

/* From this version on, every function has argument attributes and every kernel has hints. */
#define ATTRIBUTES_ALWAYS FS_VERSION(13, 5)

/* The opcode of `return`, with no results and no operands. */
#define ONLY_RETURNS FS_LITERAL("\x5c\0\0")

/* Past the end it reads zeros, and `at` tells how far it wanted to go. */
struct cursor {
    struct fs_span bytes;
    uint64_t at;
};

struct sections {
    struct fs_span strings, functions, globals;
};

static bool ran_out(const struct cursor *cursor) {
    return cursor->at > cursor->bytes.size;
}

static uint8_t take_byte(struct cursor *cursor) {
    return fs_span_u8(cursor->bytes, cursor->at++);
}

static uint64_t take_number(struct cursor *cursor) {
    enum { DIGIT_BITS = 7, MORE_DIGITS = 0x80 };
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        uint8_t byte = take_byte(cursor);
        number |= (uint64_t)(byte & ~MORE_DIGITS) << shift;
        if (!(byte & MORE_DIGITS))
            break;
    }
    return number;
}

static struct fs_span take_bytes(struct cursor *cursor, uint64_t size) {
    struct fs_span bytes = fs_span_first(fs_span_from(cursor->bytes, cursor->at), size);
    cursor->at += FS_MIN(size, FS_LIMIT_IMAGE_BYTES + 1);
    return bytes;
}

static void align(struct cursor *cursor, uint64_t alignment) {
    cursor->at += (alignment - cursor->at % alignment) % alignment;
}

/*
 * Gives what fs_tile_extent does. Programs that read Tile IR have its magic in their code, so the
 * test is strict: each kind of section comes at most once.
 */
static uint64_t find_sections(struct fs_span bytes, struct sections *sections) {
    uint8_t major = fs_span_u8(bytes, MAJOR_AT);
    if (!fs_span_starts(bytes, FS_TILE_MAGIC) || major < FIRST_MAJOR || major > LAST_MAJOR)
        return 0;
    struct cursor cursor = {bytes, HEADER_BYTES};
    for (uint64_t seen = 0;;) {
        uint8_t id = take_byte(&cursor);
        if (ran_out(&cursor))
            return cursor.at <= FS_LIMIT_IMAGE_BYTES ? cursor.at : 0;
        if (id == SECTION_END)
            return sections->strings.size ? cursor.at : 0;
        unsigned kind = id & ~(unsigned)SECTION_IS_ALIGNED;
        if (kind >= SECTION_KINDS || (seen >> kind & 1))
            return 0;
        seen |= UINT64_C(1) << kind;
        uint64_t size = take_number(&cursor);
        uint64_t alignment = id & SECTION_IS_ALIGNED ? take_number(&cursor) : 1;
        if (ran_out(&cursor))
            return cursor.at;
        if (!alignment || alignment > MOST_ALIGNMENT)
            return 0;
        align(&cursor, alignment);
        struct fs_span content = take_bytes(&cursor, size);
        if (kind == SECTION_STRINGS)
            sections->strings = content;
        else if (kind == SECTION_FUNCTIONS)
            sections->functions = content;
        else if (kind == SECTION_GLOBALS)
            sections->globals = content;
    }
}

uint64_t fs_tile_extent(struct fs_span bytes) {
    return find_sections(bytes, &(struct sections){0});
}

/* The section is a count, a u32 offset for each string, and the texts. Empty if there is none. */
static struct fs_span string_at(struct fs_span strings, uint64_t index) {
    struct cursor cursor = {strings, 0};
    uint64_t count = take_number(&cursor);
    if (index >= count || count > strings.size)
        return (struct fs_span){0};
    align(&cursor, sizeof(uint32_t));
    struct fs_span offsets = take_bytes(&cursor, count * sizeof(uint32_t));
    struct fs_span texts = fs_span_from(strings, cursor.at);
    if (index + 1 < count)
        texts = fs_span_first(texts, fs_span_u32(offsets, (index + 1) * sizeof(uint32_t)));
    return fs_span_from(texts, fs_span_u32(offsets, index * sizeof(uint32_t)));
}

/* An attribute does not store its length, so this is false for a kind that is not known. */
static bool skip_attribute(struct cursor *cursor) {
    struct {
        uint64_t items_left;
        bool has_keys;
    } open[MOST_NESTED_ATTRIBUTES] = {{.items_left = 1}};
    for (size_t depth = 1; depth && !ran_out(cursor);) {
        if (!open[depth - 1].items_left--) {
            depth--;
            continue;
        }
        if (open[depth - 1].has_keys)
            take_number(cursor);
        uint8_t tag = take_byte(cursor);
        uint64_t number = take_number(cursor);
        if (tag == TAG_INTEGER) {
            take_number(cursor); /* the value, after its type */
        } else if (tag == TAG_ARRAY || tag == TAG_DICTIONARY || tag == TAG_HINTS) {
            if (depth == FS_COUNT(open))
                return false;
            open[depth].items_left = number;
            open[depth++].has_keys = tag != TAG_ARRAY;
        } else if (tag != TAG_BOOL && tag != TAG_TYPE && tag != TAG_STRING) {
            return false;
        }
    }
    return true;
}

static bool skip_attributes(struct cursor *cursor, uint8_t flags, fs_version version) {
    if (version < ATTRIBUTES_ALWAYS)
        return !(flags & FUNCTION_HAS_HINTS) || skip_attribute(cursor);
    return !(flags & FUNCTION_FORM) && (!(flags & FUNCTION_IS_KERNEL) || skip_attribute(cursor)) &&
           skip_attribute(cursor);
}

static bool read_functions(const struct sections *sections, fs_version version,
                           const struct fs_module_reader *reader, struct fs_error *error) {
    struct cursor cursor = {sections->functions, 0};
    uint64_t count = take_number(&cursor);
    size_t name_bytes_left = sections->strings.size;
    for (uint64_t i = 0; i < count; i++) {
        struct fs_span name = string_at(sections->strings, take_number(&cursor));
        take_number(&cursor); /* its type */
        uint8_t flags = take_byte(&cursor);
        take_number(&cursor); /* its place in the source */
        if (!name.size || name.size > name_bytes_left)
            return FS_DAMAGED(error, "Tile IR function %" PRIu64 " has no name of its own", i);
        if (!fs_within_limit(name.size, FS_LIMIT_NAME_BYTES, "bytes in a name", error))
            return false;
        name_bytes_left -= name.size;
        bool is_understood = skip_attributes(&cursor, flags, version);
        struct fs_span code = {0};
        if (is_understood)
            code = take_bytes(&cursor, take_number(&cursor));
        if (ran_out(&cursor))
            return FS_DAMAGED(error, "Tile IR function %" PRIu64 " runs past its section", i);
        struct fs_body body = {.size = (uint32_t)code.size,
                               .stub = fs_span_equals(code, ONLY_RETURNS) ? FS_STUB_EMPTY
                                                                          : FS_STUB_NONE};
        if (flags & FUNCTION_IS_KERNEL)
            reader->on_kernel(reader->context, name, &body);
        /* A function that is only declared is followed by more that has no known length. */
        if (!code.size)
            break;
    }
    return true;
}

bool fs_tile_read(struct fs_span bytes, const struct fs_module_reader *reader,
                  struct fs_module *module, struct fs_error *error) {
    struct sections sections = {0};
    uint64_t extent = find_sections(bytes, &sections);
    if (!extent)
        return FS_DAMAGED(error, "not Tile IR: its header or its sections are wrong");
    if (extent > bytes.size)
        return FS_DAMAGED(error, "the Tile IR needs at least %" PRIu64 " bytes, %zu remain", extent,
                          bytes.size);
    *module = (struct fs_module){
        .arch.sm = FS_TILE_LOWEST_SM,
        .tile_version = FS_VERSION(fs_span_u8(bytes, MAJOR_AT), fs_span_u8(bytes, MINOR_AT)),
        .has_variables = sections.globals.size > 0,
    };
    struct fs_span banner = fs_span_after(sections.strings, FS_COMPILER_BANNER);
    fs_take_version(&banner, &module->compiler);
    return read_functions(&sections, module->tile_version, reader, error);
}

/* Follows Microsoft's "PE Format": the .edata and .idata sections, and delay-load imports. */
#include "coff/symbols.h"

#include "base/limits.h"

#include <limits.h>
#include <stdio.h>

enum { IMPORT_SYMBOLS = 0, IMPORT_NAME = 12, IMPORT_ADDRESSES = 16, IMPORT_BYTES = 20 };
enum { DELAY_FLAGS = 0, DELAY_NAME = 4, DELAY_SYMBOLS = 16, DELAY_BYTES = 32 };
enum { DELAY_IS_RELATIVE = 1, HINT_BYTES = 2, MOST_ORDINALS = 1 << 16 };
enum {
    EXPORT_FIRST_ORDINAL = 16,
    EXPORT_ADDRESS_COUNT = 20,
    EXPORT_NAME_COUNT = 24,
    EXPORT_ADDRESSES = 28,
    EXPORT_NAMES = 32,
    EXPORT_BYTES = 40,
};

struct reader {
    struct fs_binary *binary;
    struct fs_symbols *symbols;
    unsigned word;
    uint64_t import_count;
};

/* Borland's linker left out the table of symbols, whose copy among the addresses then serves. */
static struct fs_coff_library ordinary_library(struct fs_span row) {
    return (struct fs_coff_library){.name = fs_span_u32(row, IMPORT_NAME),
                                    .symbols = fs_span_u32(row, IMPORT_SYMBOLS)
                                                   ?: fs_span_u32(row, IMPORT_ADDRESSES)};
}

/* Visual C++ 6 gave whole addresses. */
static struct fs_coff_library delayed_library(struct fs_span row, uint64_t base) {
    uint64_t name = fs_span_u32(row, DELAY_NAME), symbols = fs_span_u32(row, DELAY_SYMBOLS);
    uint64_t bias = name >= base && !(fs_span_u32(row, DELAY_FLAGS) & DELAY_IS_RELATIVE) ? base : 0;
    return (struct fs_coff_library){name - bias, symbols ? symbols - bias : 0, bias, true};
}

void fs_coff_each_library(struct fs_binary *binary, const struct fs_loader_tables *tables,
                          void (*visit)(void *context, const struct fs_coff_library *library),
                          void *context) {
    uint64_t count = 0;
    for (int delayed = 0; delayed < 2; delayed++) {
        unsigned size = delayed ? DELAY_BYTES : IMPORT_BYTES;
        struct fs_span row;
        for (uint64_t at = delayed ? tables->delayed_imports : tables->imports;
             at && fs_binary_read_at(binary, &binary->window, "import table", at, size, &row);
             at += size) {
            struct fs_coff_library library =
                delayed ? delayed_library(row, tables->base) : ordinary_library(row);
            if (!library.name ||
                !fs_binary_within(binary, ++count, FS_LIMIT_NEEDED_LIBRARIES, "needed libraries"))
                break;
            visit(context, &library);
        }
    }
}

static struct fs_label ordinal_name(uint64_t ordinal) {
    struct fs_label name;
    snprintf(name.text, sizeof name.text, "#%u", (unsigned)(uint16_t)ordinal);
    return name;
}

static bool read_name(struct fs_binary *binary, uint64_t address, struct fs_span *name) {
    return fs_binary_text(binary, "name of a symbol", address, FS_LIMIT_NAME_BYTES, name) &&
           fs_binary_count_name(binary, *name);
}

static void read_imports(void *context, const struct fs_coff_library *library) {
    struct reader *reader = context;
    struct fs_binary *binary = reader->binary;
    struct fs_import import = {
        .library = fs_binary_string(binary, "name of a needed library", library->name, PATH_MAX),
        .lazy = library->is_delayed};
    struct fs_span bytes;
    for (uint64_t at = library->symbols;
         at && !binary->failed &&
         fs_binary_read_at(binary, &binary->window, "imported symbols", at, reader->word, &bytes);
         at += reader->word) {
        uint64_t entry = fs_span_uint(bytes, 0, reader->word, false);
        if (!entry || !fs_binary_within(
                          binary, ++reader->import_count,
                          FS_MIN(FS_LIMIT_SYMBOLS, binary->source->size / reader->word), "imports"))
            return;
        struct fs_label ordinal = ordinal_name(entry);
        struct fs_span name = fs_span_of(ordinal.text);
        bool is_ordinal = entry >> (reader->word * CHAR_BIT - 1);
        if (is_ordinal || read_name(binary, entry - library->bias + HINT_BYTES, &name))
            fs_symbols_add_import(binary->arena, reader->symbols, name, import);
    }
}

/* An export that is forwarded to another DLL counts as defined. */
static void read_exports(struct reader *reader, uint64_t address) {
    struct fs_binary *binary = reader->binary;
    struct fs_symbols *symbols = reader->symbols;
    FS_AUTO_WINDOW struct fs_window first = {.source = binary->source};
    FS_AUTO_WINDOW struct fs_window second = {.source = binary->source};
    struct fs_span header, addresses, names;
    if (!fs_binary_read_at(binary, &binary->window, "export table", address, EXPORT_BYTES, &header))
        return;
    uint64_t address_count = FS_MIN(fs_span_u32(header, EXPORT_ADDRESS_COUNT), MOST_ORDINALS);
    uint64_t name_count = fs_span_u32(header, EXPORT_NAME_COUNT);
    if (!fs_binary_within(binary, name_count, FS_LIMIT_SYMBOLS, "exports") ||
        !fs_binary_read_at(binary, &first, "exported addresses",
                           fs_span_u32(header, EXPORT_ADDRESSES), address_count * sizeof(uint32_t),
                           &addresses) ||
        !fs_binary_read_at(binary, &second, "exported names", fs_span_u32(header, EXPORT_NAMES),
                           name_count * sizeof(uint32_t), &names))
        return;
    fs_exports_reserve(binary->arena, &symbols->exports, address_count + name_count);
    for (uint64_t i = 0; i < address_count; i++) {
        struct fs_label ordinal = ordinal_name(fs_span_u32(header, EXPORT_FIRST_ORDINAL) + i);
        if (fs_span_u32(addresses, i * sizeof(uint32_t)))
            fs_exports_add(&symbols->exports, fs_span_of(ordinal.text), FS_VERSION_NONE);
    }
    struct fs_span name;
    for (uint64_t i = 0;
         i < name_count && read_name(binary, fs_span_u32(names, i * sizeof(uint32_t)), &name); i++)
        fs_symbols_add_export(symbols, name, FS_VERSION_NONE);
}

bool fs_coff_read_symbols(const struct fs_source *source, struct fs_arena *arena,
                          const struct fs_host *host, const struct fs_layout *layout,
                          struct fs_symbols *symbols, struct fs_error *error) {
    FS_AUTO_BINARY struct fs_binary binary = fs_binary_resume(source, arena, layout, error);
    struct reader reader = {&binary, symbols, .word = host->bits == 64 ? 8 : 4};
    fs_coff_each_library(&binary, &layout->loader, read_imports, &reader);
    if (layout->loader.exports)
        read_exports(&reader, layout->loader.exports);
    return !binary.failed;
}

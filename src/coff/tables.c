/* Follows Microsoft's "PE Format": .idata, delay-load imports, .edata, .reloc and .pdata. */
#include "coff/tables.h"

#include "base/limits.h"

enum { IMPORT_SYMBOLS = 0, IMPORT_NAME = 12, IMPORT_ADDRESSES = 16, IMPORT_BYTES = 20 };
enum { DELAY_FLAGS = 0, DELAY_NAME = 4, DELAY_SLOTS = 12, DELAY_SYMBOLS = 16, DELAY_BYTES = 32 };
enum { DELAY_IS_RELATIVE = 1, HINT_BYTES = 2, MOST_ORDINALS = 1 << 16 };
enum {
    EXPORT_FIRST_ORDINAL = 16,
    EXPORT_ADDRESS_COUNT = 20,
    EXPORT_NAME_COUNT = 24,
    EXPORT_ADDRESSES = 28,
    EXPORT_NAMES = 32,
    EXPORT_INDEXES = 36,
    EXPORT_BYTES = 40,
};

void fs_pe_locate_tables(const struct fs_pe_image *image, struct fs_loader_tables *tables) {
    tables->base = image->base;
    tables->exports = image->directories[FS_PE_EXPORTS].address;
    tables->imports = image->directories[FS_PE_IMPORTS].address;
    tables->delayed_imports = image->directories[FS_PE_DELAYED_IMPORTS].address;
}

/* Borland's linker left out the table of symbols, whose copy among the addresses then serves. */
static struct fs_pe_library ordinary_library(struct fs_span row) {
    return (struct fs_pe_library){.name = fs_span_u32(row, IMPORT_NAME),
                                  .symbols = fs_span_u32(row, IMPORT_SYMBOLS)
                                                 ?: fs_span_u32(row, IMPORT_ADDRESSES),
                                  .slots = fs_span_u32(row, IMPORT_ADDRESSES)};
}

/* Visual C++ 6 gave whole addresses. */
static struct fs_pe_library delayed_library(struct fs_span row, uint64_t base) {
    uint64_t name = fs_span_u32(row, DELAY_NAME), symbols = fs_span_u32(row, DELAY_SYMBOLS);
    uint64_t bias = name >= base && !(fs_span_u32(row, DELAY_FLAGS) & DELAY_IS_RELATIVE) ? base : 0;
    return (struct fs_pe_library){.name = name - bias,
                                  .symbols = symbols ? symbols - bias : 0,
                                  .slots = fs_span_u32(row, DELAY_SLOTS) - bias,
                                  .bias = bias,
                                  .is_delayed = true};
}

static bool read_import_row(struct fs_binary *binary, uint64_t at, unsigned size,
                            struct fs_span *row) {
    return at && fs_binary_read_at(binary, &binary->window, "import table", at, size, row);
}

/* False at the row that ends a table, and past the limit for both tables together. */
static bool count_library(struct fs_binary *binary, const struct fs_pe_library *library,
                          uint64_t *count) {
    return library->name &&
           fs_binary_within(binary, ++*count, FS_LIMIT_NEEDED_LIBRARIES, "needed libraries");
}

void fs_pe_each_library(struct fs_binary *binary, const struct fs_loader_tables *tables,
                        void (*visit)(void *context, const struct fs_pe_library *library),
                        void *context) {
    uint64_t count = 0;
    struct fs_span row;
    for (uint64_t at = tables->imports; read_import_row(binary, at, IMPORT_BYTES, &row);
         at += IMPORT_BYTES) {
        struct fs_pe_library library = ordinary_library(row);
        if (!count_library(binary, &library, &count))
            break;
        visit(context, &library);
    }
    for (uint64_t at = tables->delayed_imports; read_import_row(binary, at, DELAY_BYTES, &row);
         at += DELAY_BYTES) {
        struct fs_pe_library library = delayed_library(row, tables->base);
        if (!count_library(binary, &library, &count))
            break;
        visit(context, &library);
    }
}

bool fs_pe_read_name(struct fs_binary *binary, uint64_t address, struct fs_span *name) {
    return fs_binary_text(binary, "name of a symbol", address, FS_LIMIT_NAME_BYTES, name) &&
           fs_binary_count_name(binary, *name);
}

bool fs_pe_read_import(struct fs_binary *binary, const struct fs_pe_library *library, unsigned word,
                       uint64_t index, struct fs_pe_import *import) {
    struct fs_span bytes;
    if (!library->symbols || binary->failed ||
        !fs_binary_read_at(binary, &binary->window, "imported symbols",
                           library->symbols + index * word, word, &bytes))
        return false;
    uint64_t entry = fs_span_uint(bytes, 0, word, false);
    *import = (struct fs_pe_import){.is_ordinal = entry >> (word == sizeof entry ? 63 : 31),
                                    .ordinal = (uint16_t)entry,
                                    .slot = library->slots + index * word};
    return entry && (import->is_ordinal ||
                     fs_pe_read_name(binary, entry - library->bias + HINT_BYTES, &import->name));
}

bool fs_pe_read_exports(struct fs_binary *binary, uint64_t address, struct fs_pe_exports *exports) {
    struct fs_span header;
    if (!fs_binary_read_at(binary, &binary->window, "export table", address, EXPORT_BYTES, &header))
        return false;
    *exports = (struct fs_pe_exports){
        .first_ordinal = fs_span_u32(header, EXPORT_FIRST_ORDINAL),
        .count = FS_MIN(fs_span_u32(header, EXPORT_ADDRESS_COUNT), MOST_ORDINALS),
        .name_count = fs_span_u32(header, EXPORT_NAME_COUNT),
        .indexes = fs_span_u32(header, EXPORT_INDEXES)};
    return fs_binary_within(binary, exports->name_count, FS_LIMIT_SYMBOLS, "exports") &&
           fs_binary_copy_at(binary, "exported addresses", fs_span_u32(header, EXPORT_ADDRESSES),
                             exports->count * sizeof(uint32_t), &exports->addresses) &&
           fs_binary_copy_at(binary, "exported names", fs_span_u32(header, EXPORT_NAMES),
                             exports->name_count * sizeof(uint32_t), &exports->names);
}

uint64_t fs_pe_export_address(const struct fs_pe_exports *exports, uint64_t index) {
    return fs_span_u32(exports->addresses, index * sizeof(uint32_t));
}

uint64_t fs_pe_export_name(const struct fs_pe_exports *exports, uint64_t number) {
    return fs_span_u32(exports->names, number * sizeof(uint32_t));
}

uint64_t fs_pe_export_named(struct fs_binary *binary, const struct fs_pe_exports *exports,
                            uint64_t number) {
    struct fs_span bytes;
    fs_binary_read_at(binary, &binary->window, "exported ordinals",
                      exports->indexes + number * sizeof(uint16_t), sizeof(uint16_t), &bytes);
    return fs_span_u16(bytes, 0);
}

/* A block is a page's address, its own size, and entries of a 4-bit type and a 12-bit offset. */
void fs_pe_each_pointer(struct fs_span relocations, void (*visit)(void *context, uint64_t address),
                        void *context) {
    enum { BLOCK_SIZE = 4, BLOCK_ENTRIES = 8, OFFSET_BITS = 12, TYPE_64_BITS = 10 };
    while (fs_span_u32(relocations, BLOCK_SIZE) >= BLOCK_ENTRIES) {
        struct fs_span block = fs_span_first(relocations, fs_span_u32(relocations, BLOCK_SIZE));
        for (size_t at = BLOCK_ENTRIES; at < block.size; at += sizeof(uint16_t)) {
            uint16_t entry = fs_span_u16(block, at);
            if (entry >> OFFSET_BITS == TYPE_64_BITS)
                visit(context, (uint64_t)fs_span_u32(block, 0) + entry % (1U << OFFSET_BITS));
        }
        relocations = fs_span_from(relocations, block.size);
    }
}

bool fs_pe_take_function(struct fs_span *table, struct fs_pe_function *function) {
    enum { START = 0, END = 4, UNWIND_DATA = 8 };
    if (table->size < FS_PE_FUNCTION_BYTES)
        return false;
    *function = (struct fs_pe_function){fs_span_u32(*table, START), fs_span_u32(*table, END),
                                        fs_span_u32(*table, UNWIND_DATA)};
    *table = fs_span_from(*table, FS_PE_FUNCTION_BYTES);
    return true;
}

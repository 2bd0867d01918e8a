/* The imports and exports of a PE image. */
#ifndef FS_COFF_SYMBOLS_H
#define FS_COFF_SYMBOLS_H

#include "io/binary.h"
#include "model/symbols.h"

/* One row of an import table. The addresses count from the image's base. */
struct fs_coff_library {
    uint64_t name, symbols;
    uint64_t bias; /* to be taken from the addresses among the symbols */
    bool is_delayed;
};

/* Visits the ordinary imports and then the delayed ones, up to the limit on needed libraries. */
void fs_coff_each_library(struct fs_binary *binary, const struct fs_loader_tables *tables,
                          void (*visit)(void *context, const struct fs_coff_library *library),
                          void *context);

/* `host` and `layout` are what fs_coff_read gave. */
bool fs_coff_read_symbols(const struct fs_source *source, struct fs_arena *arena,
                          const struct fs_host *host, const struct fs_layout *layout,
                          struct fs_symbols *symbols, struct fs_error *error);

#endif

/* The dynamic symbols of an ELF program or library. */
#ifndef FS_ELF_SYMBOLS_H
#define FS_ELF_SYMBOLS_H

#include "io/source.h"
#include "model/host.h"
#include "model/symbols.h"

/* `host` and `layout` are what fs_elf_read gave. */
bool fs_elf_read_symbols(const struct fs_source *source, struct fs_arena *arena,
                         const struct fs_host *host, const struct fs_layout *layout,
                         struct fs_symbols *symbols, struct fs_error *error);

#endif

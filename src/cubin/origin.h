/* What a cubin records of how it was built. Private to the cubin reader. */
#ifndef FS_CUBIN_ORIGIN_H
#define FS_CUBIN_ORIGIN_H

#include "cubin/file.h"
#include "model/module.h"

/* Fills arch, virtual_sm, compiler, address_bits and relocatable. */
bool fs_cubin_read_target(const struct fs_cubin *cubin, struct fs_module *module,
                          struct fs_error *error);

/* Gathers what symbols say of the source file. Start with {0}. */
struct fs_cubin_source {
    struct fs_span file;    /* from an STT_FILE symbol */
    struct fs_span mangled; /* as it stands inside names, with `_` for punctuation */
    bool several;           /* a device link has joined several files */
};
void fs_cubin_source_add(struct fs_cubin_source *source, const struct fs_cubin *cubin,
                         const struct fs_cubin_symbol *symbol);

/* NULL unless the cubin names exactly one source file. */
const char *fs_cubin_source_name(const struct fs_cubin_source *source, const struct fs_cubin *cubin,
                                 struct fs_arena *arena);

#endif

/* The forward-compatibility drivers that container images bring. */
#ifndef FS_LOADER_COMPAT_H
#define FS_LOADER_COMPAT_H

#include "io/source.h"
#include "model/inventory.h"

/* Sets file->compat's version and bases, if the file is a user-mode driver. */
void fs_compat_identify(struct fs_arena *arena, struct fs_file *file,
                        const struct fs_source *source, const struct fs_layout *layout);

/* Sets compat.use on the copies that each container might load, a stub among them. */
void fs_compat_find_uses(const struct fs_inventory *inventory);

#endif

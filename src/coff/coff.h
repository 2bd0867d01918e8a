/* Windows host files: PE images and COFF objects. */
#ifndef FS_COFF_COFF_H
#define FS_COFF_COFF_H

#include "io/source.h"
#include "model/host.h"

/* `head` is the first FS_HEAD_BYTES of a file, or all of it. */
bool fs_coff_matches(struct fs_span head);

/* Fills `host` and the regions, and resolves the wrappers. What was read before a failure stays. */
bool fs_coff_read(const struct fs_source *source, struct fs_arena *arena, struct fs_host *host,
                  struct fs_layout *layout, struct fs_error *error);

#endif

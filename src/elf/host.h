/* ELF host files: executables, shared libraries and objects. */
#ifndef FS_ELF_HOST_H
#define FS_ELF_HOST_H

#include "io/source.h"
#include "model/host.h"

/* `head` is the first FS_HEAD_BYTES of a file, or all of it. Cubins match too: ask for them first.
 */
bool fs_elf_matches(struct fs_span head);

/*
 * Fills `host` and the regions, and resolves the wrappers. What was read before a failure stays.
 * A separate debug file or a core dump is FS_FILE_DATA.
 */
bool fs_elf_read(const struct fs_source *source, struct fs_arena *arena, struct fs_host *host,
                 struct fs_layout *layout, struct fs_error *error);

#endif

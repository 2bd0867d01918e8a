/* Reads paths into an inventory, with the libraries that they would load. */
#ifndef FS_LOADER_LOAD_H
#define FS_LOADER_LOAD_H

#include "scan/scan.h"

/* Never fails: what cannot be read becomes a problem of its file. */
struct fs_inventory fs_scan(struct fs_arena *arena, fs_strings paths,
                            const struct fs_scan_options *options);

#endif

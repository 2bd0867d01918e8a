/* Follows DT_NEEDED and DLL imports, and loads nothing. See docs/maintainers/loader.md. */
#ifndef FS_LOADER_DEPENDENCIES_H
#define FS_LOADER_DEPENDENCIES_H

#include "scan/scan.h"

/*
 * Sets runtime.shipped. If the options say so, also fills each file's needs, and scans and appends
 * the libraries that were not among the inputs.
 */
void fs_dependencies_follow(struct fs_arena *arena, struct fs_pool *pool,
                            const struct fs_scan_options *options, struct fs_inventory *inventory);

#endif

/* Binds imports to exports, as ld.so and Windows do. Private to src/loader. */
#ifndef FS_LOADER_BINDING_H
#define FS_LOADER_BINDING_H

#include "loader/lookup.h"

typedef FS_ARRAY(struct fs_process) fs_processes;

/* Fills symbols->binding of the processes' files, once all of them have been scanned. */
void fs_bind(struct fs_finder *finder, const struct fs_inventory *inventory,
             fs_processes processes);

#endif

/* Lays a program and its libraries side by side, and binds their imports as the loader would. */
#ifndef FS_LAUNCH_LINK_H
#define FS_LAUNCH_LINK_H

#include "launch/host.h"

/* The parts are in the order of loading. Only the first keeps its exports. */
struct fs_host_code *fs_host_code_link(struct fs_arena *arena, struct fs_host_code **parts,
                                       size_t count);

#endif

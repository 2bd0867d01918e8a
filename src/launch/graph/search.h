/* Finds what each function of a program refers to, on all threads. */
#ifndef FS_LAUNCH_GRAPH_SEARCH_H
#define FS_LAUNCH_GRAPH_SEARCH_H

#include "base/pool.h"
#include "launch/graph/references.h"

struct fs_searched_function {
    struct fs_extent extent;
    uint32_t node;
    fs_destinations destinations;
};

/* NULL for a program whose search and walks end sooner than a thread would start. */
struct fs_pool *fs_pool_if_large(struct fs_pool *pool, const struct fs_program *program);

/*
 * Calls `take` for each function that has references, in ascending order and one call at a time,
 * until it gives false. Gives false if it was stopped, or if the program has too much code.
 */
bool fs_search_program(struct fs_pool *pool, struct fs_code *code,
                       const struct fs_start_up *start_up,
                       bool (*take)(void *context, const struct fs_searched_function *function),
                       void *context);

#endif

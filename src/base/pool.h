/*
 * Worker threads. A task may start a group of its own and wait for it: a waiting thread runs only
 * tasks that are nested at least as deeply, so stacks stay shallow and work in hand ends first.
 */
#ifndef FS_BASE_POOL_H
#define FS_BASE_POOL_H

#include "base/buffer.h"

/* `jobs` counts the calling thread; 0 means one for each processor. Threads start on demand. */
struct fs_pool *fs_pool_create(unsigned jobs);
void fs_pool_destroy(struct fs_pool *pool);
unsigned fs_pool_jobs(const struct fs_pool *pool);

/* Whether a new task would be the next to run. */
bool fs_pool_is_drained(struct fs_pool *pool);

struct fs_group {
    struct fs_pool *pool;
    const struct fs_group *parent; /* of the task that started it */
    unsigned depth;
    size_t pending;
};
struct fs_group fs_group_start(struct fs_pool *pool);
void fs_group_run(struct fs_group *group, void (*run)(void *argument), void *argument);

/* Works until at most `pending` of the group's tasks are unfinished. Every group ends with 0. */
void fs_group_wait(struct fs_group *group, size_t pending);

/* Calls `step` for each index below `count`, starting them in order. No pool means this thread. */
void fs_pool_for(struct fs_pool *pool, size_t count, void (*step)(void *context, size_t index),
                 void *context);

/* Large buffers are passed around, because touching fresh pages costs as much as filling them. */
struct fs_buffer fs_pool_borrow(struct fs_pool *pool);
void fs_pool_return(struct fs_pool *pool, struct fs_buffer *buffer);

/*
 * The same for very large buffers, of which there is one for every two jobs. Sleeps until one is
 * free, so whoever holds one must not wait for a group.
 */
struct fs_buffer fs_pool_borrow_scarce(struct fs_pool *pool);
void fs_pool_return_scarce(struct fs_pool *pool, struct fs_buffer *buffer);

#endif

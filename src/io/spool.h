/*
 * Holds a stream's bytes so that they can be read in any order: a few in memory, more in a
 * temporary file that has no name. Others may read the file while one thread writes it.
 */
#ifndef FS_IO_SPOOL_H
#define FS_IO_SPOOL_H

#include "io/stream.h"

#include <pthread.h>

struct fs_spool {
    struct fs_buffer memory;
    int fd; /* -1 while in memory */
    uint64_t expected;
    pthread_mutex_t lock;
    pthread_cond_t grown;
    uint64_t size, awaited;
    bool closed;
};

/* `expected` may be FS_SIZE_UNKNOWN. */
void fs_spool_init(struct fs_spool *spool, uint64_t expected);
void fs_spool_deinit(struct fs_spool *spool);

bool fs_spool_append(struct fs_spool *spool, struct fs_span bytes, struct fs_error *error);

/* No more will come. Readers that wait for more get an error. */
void fs_spool_close(struct fs_spool *spool);

/* Whether fs_spool_source may be called before the spool is closed. */
bool fs_spool_can_be_read_early(const struct fs_spool *spool);
struct fs_source fs_spool_source(struct fs_spool *spool);

#endif

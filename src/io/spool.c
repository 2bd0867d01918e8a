#include "io/spool.h"

#include "io/whole.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 2 << 20 };

void fs_spool_init(struct fs_spool *spool, uint64_t expected) {
    *spool = (struct fs_spool){.fd = -1,
                               .expected = expected,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .grown = PTHREAD_COND_INITIALIZER,
                               .awaited = UINT64_MAX};
    if (expected <= MOST_IN_MEMORY && !fs_buffer_try_reserve(&spool->memory, expected))
        fs_out_of_memory();
}

void fs_spool_deinit(struct fs_spool *spool) {
    fs_buffer_deinit(&spool->memory);
    if (spool->fd >= 0)
        close(spool->fd);
}

/* /tmp is often memory, but it is all that a read-only container has. */
static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    if (folder && *folder)
        return folder;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static bool cannot_write(struct fs_error *error) {
    int number = errno;
    return FS_FAIL(error, FS_CAUSE_UNREADABLE,
                   "cannot unpack into %s: %s; set TMPDIR to a folder with room for this file",
                   temporary_folder(), strerror(number));
}

static int open_temporary(void) {
    int fd = open(temporary_folder(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0 || errno != EOPNOTSUPP)
        return fd;
    /* NFS, where clusters keep scratch space, has no nameless files. */
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    fs_buffer_printf(&path, "%s/fatscan-XXXXXX", temporary_folder());
    fd = mkostemp((char *)path.data, O_CLOEXEC);
    if (fd >= 0)
        unlink((char *)path.data);
    return fd;
}

bool fs_spool_append(struct fs_spool *spool, struct fs_span bytes, struct fs_error *error) {
    uint64_t least =
        spool->expected == FS_SIZE_UNKNOWN ? spool->size + bytes.size : spool->expected;
    if (spool->fd < 0 && least > MOST_IN_MEMORY) {
        spool->fd = open_temporary();
        if (spool->fd < 0 || !fs_write_all(spool->fd, fs_buffer_span(&spool->memory)))
            return cannot_write(error);
        fs_buffer_deinit(&spool->memory);
    }
    if (spool->fd < 0)
        fs_buffer_append(&spool->memory, bytes);
    else if (!fs_write_all(spool->fd, bytes))
        return cannot_write(error);
    pthread_mutex_lock(&spool->lock);
    spool->size += bytes.size;
    if (spool->size >= spool->awaited) {
        spool->awaited = UINT64_MAX;
        pthread_cond_broadcast(&spool->grown);
    }
    pthread_mutex_unlock(&spool->lock);
    return true;
}

void fs_spool_close(struct fs_spool *spool) {
    pthread_mutex_lock(&spool->lock);
    spool->closed = true;
    pthread_cond_broadcast(&spool->grown);
    pthread_mutex_unlock(&spool->lock);
}

static bool await(void *context, uint64_t end, struct fs_error *error) {
    struct fs_spool *spool = context;
    pthread_mutex_lock(&spool->lock);
    while (spool->size < end && !spool->closed) {
        spool->awaited = FS_MIN(spool->awaited, end);
        pthread_cond_wait(&spool->grown, &spool->lock);
    }
    bool arrived = spool->size >= end;
    pthread_mutex_unlock(&spool->lock);
    return arrived || FS_DAMAGED(error, "the member could not be unpacked");
}

bool fs_spool_can_be_read_early(const struct fs_spool *spool) {
    return spool->fd >= 0 && spool->expected != FS_SIZE_UNKNOWN;
}

struct fs_source fs_spool_source(struct fs_spool *spool) {
    if (spool->fd < 0)
        return fs_source_of_span(fs_buffer_span(&spool->memory));
    if (!fs_spool_can_be_read_early(spool))
        return fs_source_of_fd(spool->fd, spool->size);
    /* Even if all of it is there by now: how a file is read must not depend on timing. */
    struct fs_source source = fs_source_of_fd(spool->fd, spool->expected);
    source.await = await;
    source.context = spool;
    return source;
}

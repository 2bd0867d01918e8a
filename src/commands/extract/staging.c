#include "commands/extract/staging.h"

#include "base/version.h"
#include "io/whole.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Wakes the thread that waits for signals. It is ignored by default, so strays do no harm. */
enum { WAKING_SIGNAL = SIGURG };

static struct {
    struct fs_arena arena;
    const char *folder;
    char *hidden;
    DIR *listing; /* of the hidden folder */
    bool made_folder, ended;
    int folder_fd;
    int first_failure; /* an errno */
    /* Held for reading to create or move a file, and for writing to clear them all away. */
    pthread_rwlock_t lock;
    sigset_t signals, signals_before;
    pthread_t watcher;
} staging = {.lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};

static struct fs_label name_of(const void *key) {
    struct fs_label name;
    snprintf(name.text, sizeof name.text, "%p", key);
    return name;
}

static void clear_away(void) {
    if (staging.listing) {
        rewinddir(staging.listing);
        for (const struct dirent *entry; (entry = readdir(staging.listing));)
            unlinkat(dirfd(staging.listing), entry->d_name, 0);
    }
    if (staging.hidden)
        rmdir(staging.hidden);
    if (staging.made_folder)
        rmdir(staging.folder); /* which fails once it has a file */
}

void fs_staging_abandon(void) {
    pthread_rwlock_wrlock(&staging.lock);
    clear_away();
}

/* A thread, because a handler could not wait for the others to stop creating files. */
static void *watch(void *unused) {
    int number = WAKING_SIGNAL;
    while (number == WAKING_SIGNAL && !__atomic_load_n(&staging.ended, __ATOMIC_RELAXED))
        sigwait(&staging.signals, &number);
    if (number != WAKING_SIGNAL) {
        fs_staging_abandon();
        pthread_sigmask(SIG_UNBLOCK, &staging.signals, NULL);
        raise(number);
    }
    return unused;
}

static void block_ending_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigemptyset(&staging.signals);
    sigaddset(&staging.signals, WAKING_SIGNAL);
    for (size_t i = 0; i < FS_COUNT(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&staging.signals, numbers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &staging.signals, &staging.signals_before);
}

static void make_parents(char *path) {
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')) && slash[1];) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
}

static void release(void) {
    clear_away();
    if (staging.listing)
        closedir(staging.listing);
    staging.listing = NULL;
    staging.hidden = NULL;
    close(staging.folder_fd);
    fs_arena_deinit(&staging.arena);
    pthread_sigmask(SIG_SETMASK, &staging.signals_before, NULL);
}

bool fs_staging_begin(const char *folder, struct fs_error *error) {
    block_ending_signals();
    staging.folder = folder;
    staging.hidden = fs_format(&staging.arena, "%s/.fatscan-XXXXXX", folder);
    make_parents(fs_copy(&staging.arena, folder));
    staging.made_folder = mkdir(folder, ACCESSPERMS) == 0;
    bool exists = staging.made_folder || errno == EEXIST;
    staging.folder_fd = exists ? open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (staging.folder_fd >= 0 && mkdtemp(staging.hidden))
        staging.listing = opendir(staging.hidden);
    staging.first_failure = staging.listing ? 0 : errno;
    if (fs_staging_is_sound(error) &&
        (pthread_create(&staging.watcher, NULL, watch, NULL) == 0 ||
         FS_FAIL(error, FS_CAUSE_UNREADABLE, "cannot start a thread: out of memory or processes")))
        return true;
    release();
    return false;
}

void fs_staging_end(void) {
    __atomic_store_n(&staging.ended, true, __ATOMIC_RELAXED);
    pthread_kill(staging.watcher, WAKING_SIGNAL);
    pthread_join(staging.watcher, NULL);
    release();
}

static void note_failure(void) {
    __atomic_compare_exchange_n(&staging.first_failure, &(int){0}, errno, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

void fs_staging_write(const void *key, struct fs_span bytes) {
    if (__atomic_load_n(&staging.first_failure, __ATOMIC_RELAXED))
        return;
    pthread_rwlock_rdlock(&staging.lock);
    int fd = openat(dirfd(staging.listing), name_of(key).text,
                    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    pthread_rwlock_unlock(&staging.lock);
    if (fd < 0 || !fs_write_all(fd, bytes))
        note_failure();
    if (fd >= 0 && close(fd) != 0)
        note_failure();
}

bool fs_staging_is_sound(struct fs_error *error) {
    int failure = __atomic_load_n(&staging.first_failure, __ATOMIC_RELAXED);
    return !failure || FS_FAIL(error, FS_CAUSE_UNREADABLE, "cannot write into %s: %s",
                               staging.folder, strerror(failure));
}

bool fs_staging_size(const void *key, uint64_t *size) {
    struct stat status;
    if (fstatat(dirfd(staging.listing), name_of(key).text, &status, 0) != 0)
        return false;
    *size = (uint64_t)status.st_size;
    return true;
}

bool fs_staging_is_taken(const char *name) {
    struct stat status;
    return fstatat(staging.folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

bool fs_staging_publish(const void *key, const char *name, bool replaces, struct fs_error *error) {
    struct fs_label staged = name_of(key);
    pthread_rwlock_rdlock(&staging.lock);
    bool done = renameat2(dirfd(staging.listing), staged.text, staging.folder_fd, name,
                          replaces ? 0 : RENAME_NOREPLACE) == 0;
    /* NFS does not know the flag; a hard link does not replace either. */
    if (!done && errno == EINVAL)
        done = linkat(dirfd(staging.listing), staged.text, staging.folder_fd, name, 0) == 0;
    pthread_rwlock_unlock(&staging.lock);
    return done || FS_FAIL(error, FS_CAUSE_UNREADABLE, "cannot write %s/%s: %s", staging.folder,
                           name, strerror(errno));
}

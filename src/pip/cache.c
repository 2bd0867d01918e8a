#include "pip/cache.h"

#include "base/glob.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a file with this ending, and a folder with this lock, is ever deleted. */
#define KEPT_ENDING ".fatscan"
#define LOCK_NAME "fatscan.lock"

enum { OPEN_FOLDERS = 16, INHERITED_FILES = 1024 };

fs_strings fs_folder_names(struct fs_arena *arena, const char *folder, const char *pattern) {
    struct dirent **entries = NULL;
    fs_strings names = {0};
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fs_glob_matches(pattern, entries[i]->d_name, FNM_PERIOD))
            *FS_PUSH(arena, names) = fs_copy(arena, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

/* The lock goes last, so that a removal that is cut short is finished by a later run. */
static void remove_run_folder(const char *folder) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    const char *work = fs_format(&arena, "%s/work", folder);
    nftw(work, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (access(work, F_OK) != 0 && unlink(fs_format(&arena, "%s/" LOCK_NAME, folder)) == 0)
        rmdir(folder);
}

static void remove_when_unlocked(struct fs_arena *arena, const char *folder, bool waits) {
    struct stat status;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    int lock = open(fs_format(arena, "%s/" LOCK_NAME, folder), O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        return;
    if (flock(lock, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0)
        remove_run_folder(folder);
    close(lock);
}

/* A run may hold gigabytes when it is interrupted or killed, so another process waits for that. */
static pid_t start_cleaner(const struct fs_wheel_cache *cache) {
    pid_t child = fork();
    if (child != 0)
        return child;
    setsid();
    close(cache->lock);
    for (int fd = 0; fd < INHERITED_FILES; fd++)
        close(fd);
    remove_when_unlocked(cache->arena, cache->run_folder, true);
    _exit(0);
}

static const char *make_store(struct fs_arena *arena) {
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (!base || *base != '/')
        base = home && *home == '/' ? fs_format(arena, "%s/.cache", home) : NULL;
    if (!base)
        return NULL;
    const char *store = fs_format(arena, "%s/fatscan", base);
    mkdir(base, S_IRWXU);
    mkdir(store, S_IRWXU);
    return store;
}

static bool make_run_folder(struct fs_wheel_cache *cache, const char *parent) {
    struct fs_arena *arena = cache->arena;
    char real[PATH_MAX];
    const char *folder =
        realpath(parent, real) ? mkdtemp(fs_format(arena, "%s/fatscan-run-XXXXXX", real)) : NULL;
    if (!folder)
        return false;
    /* The lock gets its name only once it is held, or another run could take it first. */
    const char *unnamed = fs_format(arena, "%s/new", folder);
    cache->lock = open(unnamed, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    cache->scratch = fs_format(arena, "%s/work", folder);
    cache->wheels = fs_format(arena, "%s/work/wheels", folder);
    if (cache->lock >= 0 && flock(cache->lock, LOCK_EX) == 0 &&
        rename(unnamed, fs_format(arena, "%s/" LOCK_NAME, folder)) == 0 &&
        mkdir(cache->scratch, S_IRWXU) == 0 && mkdir(cache->wheels, S_IRWXU) == 0) {
        cache->run_folder = folder;
        return true;
    }
    int cause = errno;
    if (cache->lock >= 0)
        close(cache->lock);
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    errno = cause;
    return false;
}

void fs_wheel_cache_close(struct fs_wheel_cache *cache) {
    if (!cache->run_folder)
        return;
    remove_run_folder(cache->run_folder);
    cache->run_folder = NULL;
    flock(cache->lock, LOCK_UN);
    close(cache->lock);
    if (cache->cleaner > 0)
        waitpid(cache->cleaner, NULL, 0);
}

/* The cache's texts have an arena of their own, so that they are still there when it is closed. */
struct owned_cache {
    struct fs_wheel_cache cache;
    struct fs_arena arena;
};

static void release(void *value) {
    struct owned_cache *owned = value;
    fs_wheel_cache_close(&owned->cache);
    fs_arena_deinit(&owned->arena);
}

struct fs_wheel_cache *fs_wheel_cache_open(struct fs_arena *arena, uint64_t most_bytes,
                                           struct fs_error *error) {
    struct owned_cache *owned = fs_alloc_owner(arena, sizeof *owned, release);
    struct fs_wheel_cache *cache = &owned->cache;
    *cache = (struct fs_wheel_cache){
        .arena = &owned->arena, .store = make_store(&owned->arena), .most_bytes = most_bytes};
    if (cache->store && !make_run_folder(cache, cache->store))
        cache->store = NULL;
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : P_tmpdir;
    if (!cache->store && !make_run_folder(cache, temporary)) {
        fs_error_set(error, FS_CAUSE_UNREADABLE, "cannot make a folder for downloads in %s: %s",
                     temporary, strerror(errno));
        return NULL;
    }
    cache->cleaner = start_cleaner(cache);
    fs_strings runs =
        cache->store ? fs_folder_names(arena, cache->store, "fatscan-run-*") : (fs_strings){0};
    FS_EACH(name, runs)
        remove_when_unlocked(arena, fs_format(arena, "%s/%s", cache->store, *name), false);
    return cache;
}

static fs_strings kept_names(const struct fs_wheel_cache *cache) {
    return cache->store ? fs_folder_names(cache->arena, cache->store, "*.whl" KEPT_ENDING)
                        : (fs_strings){0};
}

fs_strings fs_wheel_cache_offer(const struct fs_wheel_cache *cache) {
    struct fs_arena *arena = cache->arena;
    fs_strings kept = kept_names(cache);
    fs_strings offered = {0};
    FS_EACH(entry, kept) {
        const char *name = fs_copy_n(arena, *entry, strlen(*entry) - strlen(KEPT_ENDING));
        if (link(fs_format(arena, "%s/%s", cache->store, *entry),
                 fs_format(arena, "%s/%s", cache->wheels, name)) == 0)
            *FS_PUSH(arena, offered) = name;
    }
    return offered;
}

struct kept_wheel {
    const char *path;
    struct timespec used;
    uint64_t size;
};

static int order_by_last_use(const void *left, const void *right) {
    const struct kept_wheel *a = left;
    const struct kept_wheel *b = right;
    return FS_ORDER(b->used.tv_sec, a->used.tv_sec) ?: FS_ORDER(b->used.tv_nsec, a->used.tv_nsec);
}

static void evict(const struct fs_wheel_cache *cache) {
    fs_strings names = kept_names(cache);
    FS_ARRAY(struct kept_wheel) wheels = {0};
    FS_EACH(name, names) {
        const char *path = fs_format(cache->arena, "%s/%s", cache->store, *name);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
            *FS_PUSH(cache->arena, wheels) =
                (struct kept_wheel){path, status.st_mtim, (uint64_t)status.st_size};
    }
    FS_SORT(wheels, order_by_last_use);
    uint64_t room = cache->most_bytes;
    FS_EACH(wheel, wheels) {
        if (wheel->size <= room)
            room -= wheel->size;
        else
            unlink(wheel->path);
    }
}

/* A failure here only costs a later download. */
void fs_wheel_cache_keep(const struct fs_wheel_cache *cache, fs_strings names) {
    if (!cache->store)
        return;
    FS_EACH(name, names) {
        const char *path = fs_format(cache->arena, "%s/%s", cache->wheels, *name);
        const char *kept = fs_format(cache->arena, "%s/%s" KEPT_ENDING, cache->store, *name);
        unlink(kept);
        if (link(path, kept) == 0)
            utimensat(AT_FDCWD, kept, NULL, 0);
    }
    evict(cache);
}

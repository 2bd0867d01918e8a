#include "package/folder.h"

#include "base/map.h"
#include "package/contents/exclude.h"
#include "package/image/layers.h"
#include "package/image/manifest.h"
#include "package/metadata/metadata.h"
#include "package/rooted.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const struct fs_traversal *traversal;
    bool (*wants)(const struct fs_traversal *traversal, const char *path, struct fs_span head);
    size_t root_length;
    char real_root[PATH_MAX];
    struct fs_group group;
    pthread_mutex_t lock;
    fs_disk_entries entries;
    fs_strings folder_links; /* met, and not yet followed */
};

struct folder {
    struct search *search;
    char path[];
};

static bool is_excluded(const struct search *search, const char *path) {
    return fs_excluded(search->traversal->excludes, path,
                       path + FS_MIN(search->root_length, strlen(path)));
}

static void add(struct search *search, const char *path, struct fs_disk_entry found) {
    found.is_left_out = search->traversal->visits_excluded && is_excluded(search, path);
    if (found.is_left_out && found.error_number)
        return;
    found.path = fs_copy(search->traversal->arena, path);
    pthread_mutex_lock(&search->lock);
    *FS_PUSH(search->traversal->arena, search->entries) = found;
    pthread_mutex_unlock(&search->lock);
}

/* What was deleted during the search is not there to be judged. */
static void add_error(struct search *search, const char *path, int number) {
    if (number != ENOENT)
        add(search, path, (struct fs_disk_entry){.error_number = number});
}

static void try_file(struct search *search, int folder, const char *name, const char *path,
                     bool is_link) {
    uint8_t head[FS_HEAD_BYTES];
    struct stat status;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    ssize_t size = fd < 0 ? -1 : read(fd, head, sizeof head);
    bool wanted =
        size >= 0 && search->wants(search->traversal, path, (struct fs_span){head, (size_t)size});
    if (size < 0 || (wanted && fstat(fd, &status) != 0))
        add_error(search, path, errno);
    else if (wanted)
        add(search, path,
            (struct fs_disk_entry){.is_link = is_link,
                                   .device = status.st_dev,
                                   .inode = status.st_ino,
                                   .size = (uint64_t)status.st_size});
    if (fd >= 0)
        close(fd);
}

static void queue_folder(struct search *search, const char *path);

static bool lies_in(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static void try_link(struct search *search, const char *path) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct stat status;
    const char *rooted = fs_rooted_path(&scratch, search->real_root, path);
    /* What lies in the input is found under its own name. */
    if (rooted && lies_in(search->real_root, rooted))
        return;
    path = rooted ?: path;
    if (stat(path, &status) != 0) {
        if (errno != ELOOP && errno != ENOTDIR && errno != ENAMETOOLONG)
            add_error(search, path, errno);
    } else if (S_ISREG(status.st_mode) && status.st_size) {
        try_file(search, AT_FDCWD, path, path, true);
    } else if (S_ISDIR(status.st_mode)) {
        pthread_mutex_lock(&search->lock);
        *FS_PUSH(search->traversal->arena, search->folder_links) =
            fs_copy(search->traversal->arena, path);
        pthread_mutex_unlock(&search->lock);
    }
}

static void try_entry(struct search *search, int folder, const struct dirent *entry,
                      const char *path) {
    struct stat status;
    mode_t kind = DTTOIF((mode_t)entry->d_type);
    if (entry->d_type == DT_UNKNOWN) {
        if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            add_error(search, path, errno);
            return;
        }
        kind = status.st_mode;
    }
    if (S_ISDIR(kind)) {
        queue_folder(search, path);
    } else if (S_ISREG(kind)) {
        try_file(search, folder, entry->d_name, path, false);
    } else if (S_ISLNK(kind)) {
        try_link(search, path);
    }
}

static void read_entries(struct search *search, DIR *entries, const char *folder) {
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    fs_buffer_add(&path, folder);
    if (path.data[path.size - 1] != '/')
        fs_buffer_add(&path, "/");
    FS_AUTO_MAP struct fs_map image_files = {0};
    bool is_image_layout = fs_images_lie_in(dirfd(entries), folder, &image_files);
    if (is_image_layout)
        add(search, folder, (struct fs_disk_entry){.is_image_layout = true});
    for (size_t prefix = path.size;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            (is_image_layout && fs_images_own(&image_files, entry->d_name)))
            continue;
        path.size = prefix;
        fs_buffer_add(&path, entry->d_name);
        const char *text = fs_buffer_text(&path);
        const struct fs_visitor *visitor = &search->traversal->visitor;
        if (visitor->meet_file_list && fs_metadata_lists_files(fs_metadata_kind_of(text)))
            visitor->meet_file_list(visitor->context, text);
        if (search->traversal->visits_excluded || !is_excluded(search, text))
            try_entry(search, dirfd(entries), entry, text);
    }
    if (errno)
        add_error(search, folder, errno);
}

static void search_folder(void *argument) {
    struct folder *folder = argument;
    DIR *entries = opendir(folder->path);
    if (entries) {
        read_entries(folder->search, entries, folder->path);
        closedir(entries);
    } else {
        add_error(folder->search, folder->path, errno);
    }
    free(folder);
}

static void queue_folder(struct search *search, const char *path) {
    size_t size = strlen(path) + 1;
    struct folder *folder = fs_allocated(malloc(sizeof *folder + size));
    folder->search = search;
    memcpy(folder->path, path, size);
    fs_group_run(&search->group, search_folder, folder);
}

/* Whether `real`, or a folder above it, is in the set. */
static bool lies_within(const struct fs_map *folders, const char *real) {
    for (size_t end = 1; end <= strlen(real); end++)
        if ((end == 1 || real[end] == '/' || !real[end]) &&
            fs_map_get(folders, fs_span_first(fs_span_of(real), end)))
            return true;
    return false;
}

/* After the real folders and in order, so that each file gets the same path in every run. */
static void follow_folder_links(struct search *search) {
    const char *root = search->real_root;
    char real[PATH_MAX];
    if (!search->folder_links.count || !*root)
        return;
    FS_AUTO_MAP struct fs_map done = {0};
    const char *const closed[] = {root, "/proc", "/sys", "/dev"};
    for (size_t i = 0; i < FS_COUNT(closed); i++)
        fs_map_add(&done, fs_span_of(closed[i]));
    while (search->folder_links.count) {
        fs_strings links = search->folder_links;
        search->folder_links = (fs_strings){0};
        FS_SORT(links, fs_strings_order);
        FS_EACH(link, links) {
            if (!realpath(*link, real) || lies_within(&done, real))
                continue;
            bool leads_up = !real[1] || lies_in(real, root);
            if (!leads_up && fs_map_add(&done, fs_span_of(real)))
                queue_folder(search, *link);
        }
        fs_group_wait(&search->group, 0);
    }
}

/* The largest files start first, so that no thread is left alone with one at the end. */
static int found_order(const void *left, const void *right) {
    const struct fs_disk_entry *a = left, *b = right;
    if (a->size != b->size)
        return FS_ORDER(b->size, a->size);
    if (a->device != b->device)
        return FS_ORDER(a->device, b->device);
    if (a->inode != b->inode)
        return FS_ORDER(a->inode, b->inode);
    if (a->is_left_out != b->is_left_out)
        return FS_ORDER(a->is_left_out, b->is_left_out);
    return a->is_link != b->is_link ? FS_ORDER(a->is_link, b->is_link) : strcmp(a->path, b->path);
}

fs_disk_entries fs_folder_search(const struct fs_traversal *traversal, const char *folder,
                                 bool (*wants)(const struct fs_traversal *traversal,
                                               const char *path, struct fs_span head)) {
    struct search search = {.traversal = traversal,
                            .wants = wants,
                            .root_length = strlen(folder),
                            .group = fs_group_start(traversal->pool),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!realpath(folder, search.real_root))
        search.real_root[0] = '\0';
    queue_folder(&search, folder);
    fs_group_wait(&search.group, 0);
    follow_folder_links(&search);

    FS_SORT(search.entries, found_order);
    fs_disk_entries distinct = {.items = search.entries.items};
    FS_EACH(found, search.entries) {
        const struct fs_disk_entry *last =
            distinct.count ? &distinct.items[distinct.count - 1] : NULL;
        if (!last || !found->inode || found->inode != last->inode || found->device != last->device)
            distinct.items[distinct.count++] = *found;
    }
    return distinct;
}

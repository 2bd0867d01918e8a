#include "package/rooted.h"

#include "base/buffer.h"
#include "base/take.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* As in Linux. */
enum { MOST_LINKS = 40 };

static bool exists(struct fs_span folder, const char *name) {
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    struct stat status;
    fs_buffer_printf(&path, "%.*s%s", FS_SPAN_TEXT(folder), name);
    return lstat(fs_buffer_text(&path), &status) == 0;
}

static bool is_root(struct fs_span folder, const char *input, const char *link,
                    const char *target) {
    bool is_in_input = input && fs_span_starts(folder, fs_span_of(input)) &&
                       strchr("/", fs_span_u8(folder, strlen(input)));
    bool is_itself = strcmp(link + folder.size, target) == 0;
    if (is_in_input && !is_itself && exists(folder, target))
        return true;
    return exists(folder, "/usr") &&
           (is_in_input ? exists(folder, "/etc")
                        : exists(folder, "/etc/os-release") || exists(folder, "/etc/passwd") ||
                              exists(folder, "/etc/ld.so.conf"));
}

/* How much of the link's path names the outermost root above it; 0 for this machine's. */
static size_t root_length(const char *input, const char *link, const char *target) {
    for (size_t length = 1; link[length]; length++)
        if (link[length] == '/' &&
            is_root(fs_span_first(fs_span_of(link), length), input, link, target))
            return length;
    return 0;
}

const char *fs_rooted_path(struct fs_arena *arena, const char *input, const char *path) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_BUFFER struct fs_buffer done = {0};
    char target[PATH_MAX];
    if (*path != '/' && getcwd(target, sizeof target))
        path = fs_format(&scratch, "%s/%s", target, path);
    size_t root = 0;
    int links_left = MOST_LINKS;
    for (struct fs_span rest = fs_span_of(path); rest.size && links_left;) {
        struct fs_span name = fs_take_until(&rest, "/");
        size_t folder = done.size;
        if (fs_span_is(name, ".."))
            while (done.size > root && done.data[--done.size] != '/')
                continue;
        if (!name.size || fs_span_is(name, ".") || fs_span_is(name, ".."))
            continue;
        fs_buffer_printf(&done, "/%.*s", FS_SPAN_TEXT(name));
        ssize_t length = readlink(fs_buffer_text(&done), target, sizeof target - 1);
        if (length <= 0)
            continue;
        target[length] = '\0';
        if (*target == '/' && !root)
            root = root_length(input, fs_buffer_text(&done), target);
        done.size = *target == '/' ? root : folder;
        rest = fs_span_of(fs_format(&scratch, "%s/%.*s", target, FS_SPAN_TEXT(rest)));
        links_left--;
    }
    return !root ? NULL : links_left ? fs_buffer_copy(&done, arena) : "";
}

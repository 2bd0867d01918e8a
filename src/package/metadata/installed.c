#include "package/metadata/installed.h"

#include "base/glob.h"
#include "base/path.h"
#include "io/whole.h"
#include "python/capability.h"
#include "python/loading.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void fs_installed_deinit(struct fs_installed *installed) {
    fs_map_deinit(&installed->known_lists);
    fs_map_deinit(&installed->real_folders);
    fs_map_deinit(&installed->searched_folders);
}

/* Only the folder is resolved, because the file may itself be a link into an installer's cache. */
static const char *real_path(struct fs_installed *installed, struct fs_arena *arena,
                             const char *path) {
    const char *folder = fs_path_folder(arena, path);
    void **slot = fs_map_slot(&installed->real_folders, fs_span_of(folder));
    char real[PATH_MAX];
    if (!*slot)
        *slot = fs_copy(installed->arena, realpath(folder, real) && real[1] ? real : "");
    return fs_format(arena, "%s/%s", (const char *)*slot, basename(path));
}

void fs_installed_add_list(struct fs_installed *installed, const char *path) {
    struct fs_arena *arena = installed->arena;
    const char *real = real_path(installed, arena, path);
    if (!fs_metadata_lists_files(fs_metadata_kind_of(real)) ||
        !fs_map_add(&installed->known_lists, fs_span_of(real)))
        return;
    struct fs_file_list *list = FS_NEW(arena, struct fs_file_list, 1);
    *list = (struct fs_file_list){.path = real, .shown_path = fs_copy(arena, path)};
    *FS_PUSH(arena, installed->lists) = list;
}

/* Adds FOLDER/NAME followed by `ending`, for each name that matches. */
static void add_lists_in(struct fs_installed *installed, const char *folder, const char *pattern,
                         const char *ending) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    DIR *entries = opendir(folder);
    if (!entries) {
        fs_stop_if_out_of_memory();
        return;
    }
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (fs_glob_matches(pattern, entry->d_name, 0))
            fs_installed_add_list(installed,
                                  fs_format(&scratch, "%s/%s%s", folder, entry->d_name, ending));
    closedir(entries);
}

static bool exists(struct fs_arena *scratch, const char *folder, const char *name) {
    return access(fs_format(scratch, "%s/%s", folder, name), F_OK) == 0;
}

static bool is_new(struct fs_installed *installed, const char *path) {
    return fs_map_add(&installed->searched_folders, fs_span_of(path));
}

/* Any folder may be huge, so it is listed only if its name, or a Python package in it, invites. */
static void search_above(struct fs_installed *installed, const char *file, struct fs_map *folders) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    char *folder = fs_copy(&scratch, file);
    bool holds_python = false;
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if ((holds_python || fs_glob_matches("*-packages", folder, 0)) &&
            is_new(installed, fs_format(&scratch, "%s/*.dist-info", folder)))
            add_lists_in(installed, folder, "*.dist-info", "/RECORD");
        if (!fs_map_add(folders, fs_span_of(folder)))
            return;
        holds_python = exists(&scratch, folder, "__init__.py");
        if (!is_new(installed, folder))
            continue;
        add_lists_in(installed, fs_format(&scratch, "%s/conda-meta", folder), "*.json", "");
        if (exists(&scratch, folder, "info/index.json"))
            fs_installed_add_list(installed, fs_format(&scratch, "%s/info/files", folder));
    }
}

/*
 * Reading this machine's thousands of lists takes longer than checking a small program. dpkg dates
 * a file as its archive does, in whole seconds, which tells it from one that was just built.
 */
static void search_system(struct fs_installed *installed, const char *file) {
    static const char lists[] = "/var/lib/dpkg/info";
    struct stat status;
    if (fs_glob_matches("/@(usr|opt|lib*|bin|sbin)/*", file, FNM_EXTMATCH) &&
        stat(file, &status) == 0 && !status.st_mtim.tv_nsec && is_new(installed, lists))
        add_lists_in(installed, lists, "*.list", "");
}

static struct fs_span read_metadata(const void *context, const char *path, struct fs_arena *arena) {
    (void)context;
    FS_AUTO_BUFFER struct fs_buffer bytes = {0};
    return fs_metadata_condense(arena, path, fs_file_start(path, FS_MOST_METADATA_BYTES, &bytes));
}

static uint64_t size_on_disk(struct fs_place *place) {
    struct stat status;
    return stat(place->inner, &status) == 0 ? (uint64_t)status.st_size : 0;
}

const struct fs_metadata_store fs_disk_metadata = {read_metadata, NULL};

struct python_file {
    struct fs_package *package;
    const char *path;
    bool asks_about_gpu;
    fs_strings loads_by_path;
};

struct python_reading {
    struct fs_arena *arena, scratch;
    struct fs_package *package; /* of the list in hand */
    FS_ARRAY(struct python_file) files;
};

static void add_python_file(void *context, struct fs_listed_file file) {
    struct python_reading *reading = context;
    if (fs_is_python_source(file.path))
        *FS_PUSH(&reading->scratch, reading->files) = (struct python_file){
            reading->package, .path = fs_copy_n(&reading->scratch, file.path.data, file.path.size)};
}

static void read_python_file(void *context, size_t index) {
    const struct python_reading *reading = context;
    struct python_file *file = &reading->files.items[index];
    FS_AUTO_BUFFER struct fs_buffer text = {0};
    struct fs_span source = fs_file_start(file->path, FS_MOST_PYTHON_BYTES, &text);
    file->asks_about_gpu = fs_python_reads_capability(source);
    fs_python_add_loaded_libraries(reading->arena, source, &file->loads_by_path);
}

/* What a package's Python does matters only if it has device code. */
static void read_python_code(struct fs_installed *installed, fs_disk_files files) {
    FS_AUTO_MAP struct fs_map with_code = {0};
    struct python_reading reading = {.arena = installed->arena};
    FS_EACH(file, files)
        if (file->has_device_code && file->place->package)
            fs_map_add(&with_code, FS_KEY(file->place->package));
    FS_EACH(list, installed->lists) {
        if (!fs_map_get(&with_code, FS_KEY((*list)->package)) || (*list)->has_read_python)
            continue;
        (*list)->has_read_python = true;
        reading.package = (*list)->package;
        fs_metadata_each_file(fs_disk_metadata, (*list)->path, add_python_file, &reading);
    }
    fs_pool_for(installed->pool, reading.files.count, read_python_file, &reading);
    FS_EACH(file, reading.files) {
        file->package->asks_about_gpu |= file->asks_about_gpu;
        FS_EACH(name, file->loads_by_path)
            *FS_PUSH(installed->arena, file->package->loads_by_path) = *name;
    }
    fs_arena_deinit(&reading.scratch);
}

void fs_installed_find_owners(struct fs_installed *installed, fs_disk_files files) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_MAP struct fs_map folders = {0};
    struct fs_owner_search search = {.arena = installed->arena,
                                     .pool = installed->pool,
                                     .store = fs_disk_metadata,
                                     .size_of = size_on_disk};
    FS_EACH(file, files) {
        char target[PATH_MAX];
        const char *path = real_path(installed, &scratch, file->place->inner);
        if (file->place->named && realpath(path, target) && !strstr(path, "-packages/"))
            path = fs_copy(&scratch, target);
        *fs_map_slot(&search.places, fs_span_of(path)) = file->place;
        *FS_PUSH(&scratch, search.names) = basename(path);
        search_above(installed, path, &folders);
        if (file->has_device_code)
            search_system(installed, path);
    }
    /* A later search is for dependencies, which seldom lie where the inputs' packages do. */
    FS_EACH(list, installed->lists) {
        if (!(*list)->was_read || fs_map_get(&folders, fs_metadata_root((*list)->path)))
            *FS_PUSH(&scratch, search.lists) = *list;
        (*list)->was_read |= files.count > 0;
    }
    if (files.count)
        fs_owners_find(&search);
    fs_map_deinit(&search.places);
    read_python_code(installed, files);
}

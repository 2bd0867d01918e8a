#include "package/inputs.h"

#include "base/address.h"
#include "package/archive/unpack.h"
#include "package/folder.h"
#include "package/image/layers.h"
#include "package/rooted.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The most that Linux grants to anyone. */
enum { PIPE_BYTES = 1 << 20 };

struct job {
    const struct fs_traversal *traversal;
    struct fs_place place;
    uint64_t size; /* when the search of a folder found it */
};

static void fail(struct job *job, enum fs_cause cause, const char *message) {
    struct fs_error error;
    fs_error_set(&error, cause, "%s", message);
    /* The user may have given a URL for a path. */
    job->place.path = job->place.inner = fs_without_secrets(job->traversal->arena, job->place.path);
    job->traversal->visitor.fail(job->traversal->visitor.context, &job->place, &error);
}

static struct job *new_job(const struct fs_traversal *traversal, const char *path, size_t argument,
                           bool named) {
    struct job *job = FS_NEW(traversal->arena, struct job, 1);
    *job = (struct job){
        traversal, .place = {.path = path, .inner = path, .argument = argument, .named = named}};
    return job;
}

static void read_file(void *argument) {
    const struct job *job = argument;
    struct fs_input input;
    fs_input_start(&input, job->traversal, job->place);
    input.root->size = job->size;
    fs_unpack_path(input.root, job->place.inner);
    fs_input_finish(&input);
}

static void read_layout(void *argument) {
    const struct job *job = argument;
    struct fs_input input;
    fs_input_start(&input, job->traversal, job->place);
    fs_images_read_folder(input.root, fs_unpack_waiting);
    fs_input_finish(&input);
}

static void read_source(const struct job *job, const struct fs_source *source) {
    struct fs_input input;
    fs_input_start(&input, job->traversal, job->place);
    input.budget.stored = source->size;
    fs_unpack_source(input.root, source);
    fs_input_finish(&input);
}

struct pipe {
    struct fs_stream stream;
    int fd;
    struct fs_budget *budget;
};

static bool produce_from_pipe(struct fs_stream *stream, struct fs_span *chunk,
                              struct fs_error *error) {
    struct pipe *pipe = (struct pipe *)stream;
    if (!fs_buffer_try_reserve(&stream->buffer, FS_CHUNK_BYTES))
        fs_out_of_memory();
    ssize_t size = read(pipe->fd, stream->buffer.data, FS_CHUNK_BYTES);
    if (size < 0)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "%s", strerror(errno));
    pipe->budget->stored += (uint64_t)size;
    *chunk = (struct fs_span){stream->buffer.data, (size_t)size};
    return true;
}

static void read_pipe(const struct job *job, int fd) {
    struct fs_input input;
    fs_input_start(&input, job->traversal, job->place);
    input.budget.is_growing = true;
    input.root->size = FS_SIZE_UNKNOWN;
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    struct pipe pipe = {{.produce = produce_from_pipe}, fd, &input.budget};
    struct fs_group group = fs_group_start(job->traversal->pool);
    fs_unpack_stream(input.root, &pipe.stream, &group);
    fs_group_wait(&group, 0);
    fs_stream_deinit(&pipe.stream);
    fs_input_finish(&input);
}

static void read_standard_input(struct job *job) {
    struct stat status;
    if (isatty(STDIN_FILENO)) {
        fail(job, FS_CAUSE_USAGE, "standard input is a terminal; pipe a file into it");
    } else if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
               lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) {
        struct fs_source source = fs_source_of_fd(STDIN_FILENO, (uint64_t)status.st_size);
        read_source(job, &source);
    } else {
        read_pipe(job, STDIN_FILENO);
    }
}

static void read_named_pipe(struct job *job) {
    int fd = open(job->place.path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail(job, FS_CAUSE_UNREADABLE, strerror(errno));
        return;
    }
    read_pipe(job, fd);
    close(fd);
}

static void read_folder(const struct job *folder) {
    const struct fs_traversal *traversal = folder->traversal;
    fs_disk_entries entries = fs_folder_search(traversal, folder->place.path, fs_unpack_wants);
    struct fs_group group = fs_group_start(traversal->pool);
    FS_EACH(found, entries) {
        struct job *job = new_job(traversal, found->path, folder->place.argument, false);
        job->size = found->size;
        job->place.is_left_out = found->is_left_out;
        if (found->error_number)
            fail(job, FS_CAUSE_UNREADABLE, strerror(found->error_number));
        else
            fs_group_run(&group, found->is_image_layout ? read_layout : read_file, job);
    }
    fs_group_wait(&group, 0);
}

static void read_argument(void *argument) {
    struct job *job = argument;
    struct stat status;
    if (lstat(job->place.path, &status) == 0 && S_ISLNK(status.st_mode)) {
        const char *rooted = fs_rooted_path(job->traversal->arena, NULL, job->place.path);
        if (rooted && *rooted)
            job->place.path = job->place.inner = rooted;
    }
    if (strcmp(job->place.path, "-") == 0)
        read_standard_input(job);
    else if (stat(job->place.path, &status) != 0)
        fail(job, FS_CAUSE_UNREADABLE, strerror(errno));
    else if (S_ISDIR(status.st_mode))
        read_folder(job);
    else if (S_ISFIFO(status.st_mode))
        read_named_pipe(job);
    else
        read_file(job);
}

void fs_traverse_paths(const struct fs_traversal *traversal, fs_strings paths) {
    if (paths.count == 1) {
        read_argument(new_job(traversal, paths.items[0], 0, true));
        return;
    }
    struct fs_group group = fs_group_start(traversal->pool);
    for (size_t i = 0; i < paths.count; i++)
        fs_group_run(&group, read_argument, new_job(traversal, paths.items[i], i, true));
    fs_group_wait(&group, 0);
}

void fs_traverse_source(const struct fs_traversal *traversal, const char *path,
                        const struct fs_source *source) {
    read_source(new_job(traversal, path, 0, true), source);
}

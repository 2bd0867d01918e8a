#include "package/unpack.h"

#include "base/limits.h"
#include "io/decoder.h"
#include "io/spool.h"
#include "package/package.h"
#include "package/rpm.h"
#include "package/tar.h"
#include "package/zip.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_wrapped(struct fs_span head) {
    return fs_codec_of(head) || fs_zip_matches(head) || fs_rpm_matches(head) ||
           fs_tar_format_of(head);
}

bool fs_unpack_wants(const struct fs_walk *walk, struct fs_span head) {
    return is_wrapped(head) || walk->visitor.wants(head);
}

static void read_whole(struct fs_node *node, const struct fs_source *source, bool is_zip) {
    const struct fs_visitor *visitor = &node->input->walk->visitor;
    if (is_zip) {
        fs_package_read_zip(node, source);
        return;
    }
    node->is_visited = true;
    visitor->visit(visitor->context, &node->place, source);
}

/* A stream's bytes, shared by the thread that writes them and the task that reads them. */
struct copy {
    struct fs_node *node;
    bool is_zip;
    struct fs_spool spool;
    _Atomic unsigned users;
};

static void release_copy(struct copy *copy) {
    if (--copy->users)
        return;
    fs_spool_deinit(&copy->spool);
    free(copy);
}

static void read_copy(void *argument) {
    struct copy *copy = argument;
    struct fs_source source = fs_spool_source(&copy->spool);
    read_whole(copy->node, &source, copy->is_zip);
    release_copy(copy);
}

struct reading {
    struct fs_node *node;
    struct fs_group *group;
    uint64_t size;    /* of the stream in hand, if known */
    bool is_unpacked; /* that stream is a decoder's output */
};

static void start_reader(struct fs_group *group, struct copy *copy) {
    copy->users++;
    fs_group_run(group, read_copy, copy);
}

/*
 * A thread with nothing else to do may read the copy while it is written. This one must then not
 * wait for the pool, which could hand it that very task.
 */
static bool copy_and_read(struct reading reading, struct fs_stream *stream, bool is_zip,
                          uint64_t limit, struct fs_error *error) {
    struct copy *copy = fs_allocated(malloc(sizeof *copy));
    *copy = (struct copy){.node = reading.node, .is_zip = is_zip, .users = 1};
    fs_spool_init(&copy->spool, reading.size);
    bool sound = true, started = false;
    for (struct fs_span chunk; sound && fs_stream_next(stream, &chunk);) {
        sound = fs_spool_append(&copy->spool, chunk, error) &&
                (copy->spool.size <= limit ||
                 FS_FAIL(error, FS_CAUSE_LIMIT,
                         "a stream of no known kind: past the limit of %" PRIu64 " MiB",
                         limit / FS_MIB));
        if (sound && !started && !is_zip && fs_spool_can_be_read_early(&copy->spool) &&
            fs_pool_is_drained(reading.group->pool)) {
            start_reader(reading.group, copy);
            started = true;
        }
    }
    sound = sound && fs_stream_is_sound(stream, error);
    fs_spool_close(&copy->spool);
    if (sound && !started)
        start_reader(reading.group, copy);
    release_copy(copy);
    return sound;
}

static bool unpack(struct reading reading, struct fs_stream *stream, struct fs_error *error);

static bool go_deeper(struct fs_node *node, unsigned levels, struct fs_error *error) {
    return fs_within_limit(node->depth + levels, FS_LIMIT_NESTING, "levels of nesting", error);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by go_deeper
static bool decompress(struct reading reading, const struct fs_codec *codec,
                       struct fs_stream *stream, struct fs_error *error) {
    struct fs_input *input = reading.node->input;
    reading.node->depth += reading.is_unpacked;
    if (!go_deeper(reading.node, 0, error))
        return false;
    struct fs_stream *decoded = fs_decoder_create(codec, stream, &input->budget, input->walk->pool);
    reading.size = FS_SIZE_UNKNOWN;
    reading.is_unpacked = true;
    /*
     * Only the checksum at the end tells other data from a binary whose first bytes are damaged.
     * Text is neither, and a folder may hold gigabytes of it.
     */
    struct fs_span head = fs_stream_peek(decoded, FS_HEAD_BYTES);
    bool is_text = head.size == FS_HEAD_BYTES && !fs_span_has(head, FS_LITERAL("\0"));
    bool sound = unpack(reading, decoded, error) && (is_text || fs_stream_drain(decoded, error));
    fs_decoder_destroy(decoded);
    return sound;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by go_deeper
static bool read_rpm(struct reading reading, struct fs_stream *stream, struct fs_error *error) {
    reading.node->depth += reading.is_unpacked;
    struct fs_arena *arena = reading.node->input->walk->arena;
    struct fs_package *package = FS_NEW(arena, struct fs_package, 1);
    if (!go_deeper(reading.node, 0, error) || !fs_rpm_read_headers(stream, arena, package, error))
        return false;
    reading.node->package = package;
    const struct fs_codec *codec = fs_codec_of(fs_stream_peek(stream, FS_HEAD_BYTES));
    struct fs_input *input = reading.node->input;
    struct fs_stream *decoded =
        codec ? fs_decoder_create(codec, stream, &input->budget, input->walk->pool) : NULL;
    struct fs_stream *payload = decoded ? decoded : stream;
    bool sound = fs_rpm_check_payload(payload, error);
    if (sound)
        fs_package_read_tar(reading.node, FS_TAR_CPIO, payload);
    sound = sound && fs_stream_drain(payload, error);
    fs_decoder_destroy(decoded);
    return sound;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by go_deeper
static bool unpack(struct reading reading, struct fs_stream *stream, struct fs_error *error) {
    struct fs_node *node = reading.node;
    enum fs_tar_format format = fs_tar_is_empty(stream)
                                    ? FS_TAR_TAR
                                    : fs_tar_format_of(fs_stream_peek(stream, FS_HEAD_BYTES));
    struct fs_span head = fs_stream_peek(stream, FS_HEAD_BYTES);
    bool is_zip = !format && fs_zip_matches(head);
    if (!fs_stream_is_sound(stream, error) && !format)
        return false;
    if ((format || is_zip || fs_rpm_matches(head)) && !go_deeper(node, 1, error))
        return false;
    if (format) {
        fs_package_read_tar(node, format, stream);
        return true;
    }
    if (fs_codec_of(head))
        return decompress(reading, fs_codec_of(head), stream, error);
    if (fs_rpm_matches(head))
        return read_rpm(reading, stream, error);
    bool is_known = is_zip || node->input->walk->visitor.wants(head);
    if (!is_known && !node->place.named)
        return true;
    if (stream->source) {
        read_whole(node, stream->source, is_zip);
        return true;
    }
    return (reading.size == FS_SIZE_UNKNOWN ||
            fs_budget_admits(&node->input->budget, FS_COST_BYTES, reading.size, error)) &&
           copy_and_read(reading, stream, is_zip,
                         is_known ? UINT64_MAX : FS_LIMIT_UNRECOGNISED_BYTES, error);
}

void fs_unpack_stream(struct fs_node *node, struct fs_stream *stream, struct fs_group *group) {
    struct fs_error error;
    if (!unpack((struct reading){node, group, node->size, false}, stream, &error))
        fs_node_fail(node, &error);
}

void fs_unpack_source(struct fs_node *node, const struct fs_source *source) {
    struct fs_source_stream reader = fs_stream_of_source(source);
    struct fs_group group = fs_group_start(node->input->walk->pool);
    node->size = source->size;
    fs_unpack_stream(node, &reader.stream, &group);
    fs_group_wait(&group, 0);
    fs_stream_deinit(&reader.stream);
}

void fs_unpack_path(struct fs_node *node, const char *path) {
    struct fs_source source;
    struct fs_error error;
    if (!fs_source_open(path, &source, &error)) {
        fs_node_fail(node, &error);
        return;
    }
    /* A layout's blobs are all counted before the first is read. */
    if (!node->parent)
        node->input->budget.stored = source.size;
    /* What is left might pass for a file of no interest. */
    if (source.size < node->size) {
        fs_error_set(&error, FS_CAUSE_UNREADABLE, "the file shrank before it could be read");
        fs_node_fail(node, &error);
    } else {
        fs_unpack_source(node, &source);
    }
    close(source.fd);
}

static void unpack_waiting(void *argument) {
    struct fs_node *node = argument;
    if (node->waiting_path)
        fs_unpack_path(node, node->waiting_path);
    else if (node->waiting_source)
        fs_unpack_source(node, node->waiting_source);
    node->waiting_path = NULL;
    node->waiting_source = NULL;
}

static int order_largest_first(const void *left, const void *right) {
    const struct fs_node *a = *(struct fs_node *const *)left, *b = *(struct fs_node *const *)right;
    return a->size != b->size ? FS_ORDER(b->size, a->size) : FS_ORDER(a, b);
}

void fs_unpack_waiting(struct fs_input *input, fs_paths entries) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_ARRAY(struct fs_node *) nodes = {0};
    FS_EACH(entry, entries) {
        struct fs_node *node = fs_node_at(entry->place);
        if (node && node->is_kept && !node->is_unused &&
            (node->waiting_path || node->waiting_source))
            *FS_PUSH(&scratch, nodes) = node;
    }
    FS_SORT(nodes, order_largest_first);
    struct fs_group group = fs_group_start(input->walk->pool);
    FS_EACH(node, nodes)
        if (node == nodes.items || *node != node[-1])
            fs_group_run(&group, unpack_waiting, *node);
    fs_group_wait(&group, 0);
}

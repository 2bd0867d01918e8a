#include "package/package.h"

#include "base/limits.h"
#include "package/manifest.h"
#include "package/metadata.h"
#include "package/oci.h"
#include "package/unpack.h"
#include "package/wheel.h"
#include "package/zip.h"

#include <fnmatch.h>

/* Each unfinished member of a stream holds a temporary file or a buffer. */
enum { MOST_UNFINISHED = 8, MOST_SETTING_BYTES = 64 << 10 };

struct package {
    struct fs_node *node;
    struct fs_input *input;
    struct fs_group group;
    struct fs_arena scratch;
    _Atomic uint64_t document_bytes;
    const char *payload; /* a pattern for the member that holds what a .deb or .conda installs */
    const char *description; /* and for the one that holds its metadata */
    const struct fs_source *zip;
};

static void start(struct package *package, struct fs_node *node) {
    *package = (struct package){
        .node = node, .input = node->input, .group = fs_group_start(node->input->walk->pool)};
    node->contents = fs_tree_create(node->input->walk->arena);
}

/* Without a leading `/` or `./`, or a trailing `/`. */
static const char *plain_name(struct fs_arena *arena, const char *text) {
    while (text[0] == '/' || (text[0] == '.' && text[1] == '/'))
        text++;
    size_t length = strlen(text);
    while (length && text[length - 1] == '/')
        length--;
    return fs_copy_n(arena, text, length);
}

/* NULL past a limit. The entry moves when the next is added. */
static struct fs_path *add_entry(struct package *package, enum fs_path_kind kind, const char *name,
                                 const char *target) {
    struct fs_input *input = package->input;
    size_t name_size = strlen(name), target_size = target ? strlen(target) : 0;
    struct fs_error error;
    if (!fs_within_limit(FS_MAX(name_size, target_size), FS_LIMIT_PATH_BYTES, "bytes in a path",
                         &error)) {
        fs_node_fail(package->node, &error);
        return NULL;
    }
    if (!fs_budget_spend(&input->budget, FS_COST_MEMBERS, 1) ||
        !fs_budget_spend(&input->budget, FS_COST_NAME_BYTES, name_size + target_size))
        return NULL;
    struct fs_path *entry = FS_PUSH(&input->scratch, package->node->entries);
    *entry = (struct fs_path){kind, plain_name(&input->scratch, name),
                              target ? fs_copy(&input->scratch, target) : NULL, NULL};
    return entry;
}

static struct fs_node *node_of(struct package *package, struct fs_path *entry, uint64_t size) {
    if (!entry->place)
        entry->place =
            &fs_node_create(package->node, fs_copy(package->input->walk->arena, entry->name), size)
                 ->place;
    return fs_node_at(entry->place);
}

static struct fs_span whole_of(struct fs_stream *stream, uint64_t size, struct fs_arena *arena) {
    struct fs_span bytes = fs_stream_peek(stream, size);
    return (struct fs_span){(const uint8_t *)fs_copy_n(arena, bytes.data, bytes.size), bytes.size};
}

/* Keeps a small file that may turn out to say how the others are to be read. */
static bool keep_text(struct package *package, struct fs_path *entry, uint64_t size,
                      struct fs_stream *content) {
    struct fs_span head = fs_stream_peek(content, FS_HEAD_BYTES);
    struct fs_arena *arena = &package->scratch;
    if (fs_span_has(head, FS_LITERAL("\0")))
        return false;
    if (strstr(entry->name, FS_LOADER_FILE_NAME)) {
        /* It must outlast its layer. */
        arena = &package->input->scratch;
        if (size > MOST_SETTING_BYTES ||
            !fs_budget_spend(&package->input->budget, FS_COST_NAME_BYTES, size))
            return false;
    } else if (!fs_manifest_may_need(entry->name, head) || size > FS_LIMIT_DOCUMENT_BYTES ||
               atomic_fetch_add(&package->document_bytes, size) + size >
                   FS_LIMIT_ALL_DOCUMENT_BYTES) {
        return false;
    }
    node_of(package, entry, size)->text = whole_of(content, size, arena);
    return true;
}

static bool is_metadata(const struct package *package, const char *name) {
    return fs_metadata_kind_of(name) ||
           (package->node->holds_only_metadata && strcmp(name, "control") == 0);
}

/* Keeps what tells which package owns a file, and what that package does. */
static bool keep_metadata(struct package *package, struct fs_path *entry, uint64_t size,
                          struct fs_stream *content) {
    struct fs_input *input = package->input;
    bool is_python = fs_is_python_source(fs_span_of(entry->name));
    if (!(is_python || is_metadata(package, entry->name)) || size > FS_MOST_METADATA_BYTES ||
        fs_span_has(fs_stream_peek(content, FS_HEAD_BYTES), FS_LITERAL("\0")))
        return false;
    if (is_python) {
        if (fs_python_asks_about_gpu(fs_stream_peek(content, FS_MIN(size, FS_MOST_PYTHON_BYTES))))
            node_of(package, entry, size)->asks_about_gpu = true;
        return false;
    }
    struct fs_node *node = node_of(package, entry, size);
    node->metadata =
        fs_metadata_condense(&input->scratch, entry->name, fs_stream_peek(content, size));
    fs_budget_spend(&input->budget, FS_COST_NAME_BYTES, node->metadata.size);
    return true;
}

static bool is_description(const struct package *package, const char *name) {
    return package->description && fnmatch(package->description, name, FNM_PATHNAME) == 0;
}

static bool is_payload(const struct package *package, const char *name) {
    return package->payload && fnmatch(package->payload, name, FNM_PATHNAME) == 0;
}

static bool may_be_layer(const char *name) {
    struct fs_span folder;
    return fs_manifest_names_blob(name, &folder);
}

static bool is_excluded(const struct package *package, const char *name) {
    return fs_node_excludes(package->node, name) && !is_payload(package, name) &&
           !may_be_layer(name) && !fs_manifest_is_root(name) && !is_description(package, name) &&
           !is_metadata(package, name);
}

/* The member's node if its content is to be unpacked. */
static struct fs_node *take_file(struct package *package, struct fs_path *entry, uint64_t size,
                                 struct fs_stream *content) {
    if (keep_metadata(package, entry, size, content) || package->node->holds_only_metadata ||
        keep_text(package, entry, size, content) || is_excluded(package, entry->name))
        return NULL;
    bool describes = is_description(package, entry->name);
    bool is_needed = describes || is_payload(package, entry->name);
    if (!is_needed && package->payload)
        return NULL;
    if (!is_needed && !fs_tar_is_empty(content) &&
        !fs_unpack_wants(package->input->walk, fs_stream_peek(content, FS_HEAD_BYTES)))
        return NULL;
    struct fs_node *node = node_of(package, entry, size);
    node->is_wrapping = is_needed || may_be_layer(entry->name);
    node->holds_only_metadata = describes;
    return node;
}

static struct fs_place *keep(void *context, const char *name, struct fs_place *place) {
    struct package *package = context;
    struct fs_node *node = fs_node_at(place);
    /* A hard link outlives the name that it was made from. */
    if (!node->is_kept && strcmp(node->name, name) != 0)
        node->name = fs_copy(package->input->walk->arena, name);
    node->is_kept = true;
    return place;
}

static void check_payload(struct package *package) {
    struct fs_error error;
    bool found = false;
    FS_EACH(entry, package->node->entries) {
        struct fs_node *node = fs_node_at(entry->place);
        if (!node || !is_payload(package, entry->name))
            continue;
        found = true;
        fs_error_set(&error, FS_CAUSE_UNSUPPORTED, "not a tar with gzip, bzip2, xz or zstd");
        if (!node->contents)
            fs_node_fail(node, &error);
    }
    fs_error_set(&error, FS_CAUSE_DAMAGED, "the package has no %s", package->payload);
    if (package->payload && !found)
        fs_node_fail(package->node, &error);
}

static void finish(struct package *package) {
    struct fs_node *node = package->node;
    fs_group_wait(&package->group, 0);
    fs_tree_apply(node->contents, node->entries, false, &package->input->budget);
    fs_tree_each(node->contents, keep, package);
    fs_images_read_archive(node);
    fs_unpack_waiting(package->input, node->entries);
    check_payload(package);
    FS_EACH(entry, node->entries) {
        struct fs_node *member = fs_node_at(entry->place);
        if (member && fs_wheel_is_metadata(entry->name))
            node->contents->machine = fs_wheel_machine(node->place.path, member->metadata);
        if (member && member->holds_only_metadata)
            node->description = member;
        if (member && !strstr(entry->name, FS_LOADER_FILE_NAME))
            member->text = (struct fs_span){0};
    }
    fs_arena_deinit(&package->scratch);
}

static void read_tar_file(struct package *package, struct fs_path *entry,
                          const struct fs_tar_member *member) {
    struct fs_input *input = package->input;
    struct fs_node *node = take_file(package, entry, member->size, member->content);
    struct fs_error error;
    if (!node)
        return;
    if (member->content->source) {
        struct fs_source *source = FS_NEW(&package->scratch, struct fs_source, 1);
        *source = *member->content->source;
        node->waiting_source = source;
    } else if (!fs_within_limit(member->hole_bytes, FS_LIMIT_HOLE_BYTES,
                                "bytes of holes in a sparse file", &error)) {
        fs_node_fail(node, &error);
    } else if (fs_budget_spend(&input->budget, FS_COST_BYTES, member->hole_bytes)) {
        fs_unpack_stream(node, member->content, &package->group);
        unsigned jobs = fs_pool_jobs(input->walk->pool);
        fs_group_wait(&package->group, FS_MIN(2 * (jobs - 1), MOST_UNFINISHED));
    }
}

static bool take_tar_member(void *context, const struct fs_tar_member *member) {
    struct package *package = context;
    struct fs_path *entry = add_entry(package, member->kind, member->name, member->target);
    if (entry && member->size)
        read_tar_file(package, entry, member);
    if (entry && member->kind == FS_PATH_FILE && member->target)
        add_entry(package, FS_PATH_HARD_LINK, member->target, member->name);
    return !package->input->budget.overdrawn;
}

void fs_package_read_tar(struct fs_node *node, enum fs_tar_format format,
                         struct fs_stream *stream) {
    struct package package;
    start(&package, node);
    if (format == FS_TAR_DEB) {
        package.payload = "data.tar*";
        package.description = "control.tar*";
    }
    struct fs_tar_reader reader = {take_tar_member, &package, false};
    struct fs_error error;
    if (!fs_tar_read(format, stream, &reader, &error))
        fs_node_fail(node, &error);
    node->lacks_end_mark = reader.lacks_end_mark;
    finish(&package);
}

struct zip_task {
    struct package *package;
    const struct fs_zip_member *member;
    size_t entry;
};

/* Every member is read to its end: damage to its first bytes would hide that it is a binary. */
static void read_zip_member(void *argument) {
    const struct zip_task *task = argument;
    struct package *package = task->package;
    struct fs_input *input = package->input;
    struct fs_path *entry = &package->node->entries.items[task->entry];
    uint64_t size = task->member->size;
    struct fs_zip_content content;
    struct fs_error error;
    if (input->budget.overdrawn)
        return;
    bool sound = fs_zip_content_init(&content, package->zip, task->member, &input->budget,
                                     input->walk->pool, &error);
    struct fs_group group = fs_group_start(input->walk->pool);
    if (sound && entry->kind == FS_PATH_SYMBOLIC_LINK) {
        fs_budget_spend(&input->budget, FS_COST_NAME_BYTES, size);
        entry->target = (const char *)whole_of(&content.stream, size, &input->scratch).data;
    } else if (sound && take_file(package, entry, size, &content.stream)) {
        fs_unpack_stream(fs_node_at(entry->place), &content.stream, &group);
    }
    if (!sound || !fs_stream_drain(&content.stream, &error)) {
        entry->kind = FS_PATH_FILE;
        fs_node_fail(node_of(package, entry, size), &error);
    }
    fs_group_wait(&group, 0);
    fs_zip_content_deinit(&content);
}

static int order_largest_first(const void *left, const void *right) {
    const struct zip_task *a = left, *b = right;
    return FS_ORDER(b->member->size, a->member->size);
}

static bool read_zip_members(struct package *package, fs_zip_members members,
                             struct fs_error *error) {
    struct fs_budget *budget = &package->input->budget;
    FS_ARRAY(struct zip_task) tasks = {0};
    uint64_t declared = 0;
    FS_EACH(member, members) {
        struct fs_path *entry = add_entry(package, member->kind, member->name, NULL);
        if (!entry || member->kind == FS_PATH_FOLDER)
            continue;
        if (is_excluded(package, entry->name)) {
            entry->kind = FS_PATH_FILE;
            continue;
        }
        *FS_PUSH(&package->scratch, tasks) =
            (struct zip_task){package, member, package->node->entries.count - 1};
        /* One that is too large by itself is refused by itself. */
        if (fs_budget_admits(budget, FS_COST_BYTES, member->size, error))
            declared += member->size;
    }
    if (!fs_budget_admits(budget, FS_COST_BYTES, declared, error)) {
        package->node->entries.count = 0;
        return false;
    }
    FS_SORT(tasks, order_largest_first);
    FS_EACH(task, tasks)
        fs_group_run(&package->group, read_zip_member, task);
    return true;
}

static void recognise_conda(struct package *package, fs_zip_members members) {
    static const char payload[] = "pkg-*.tar.zst", description[] = "info-*.tar.zst";
    size_t payloads = 0;
    FS_EACH(member, members) {
        if (fnmatch(payload, member->name, FNM_PATHNAME) == 0)
            payloads++;
        else if (fnmatch(description, member->name, FNM_PATHNAME) != 0 &&
                 strcmp(member->name, "metadata.json") != 0)
            return;
    }
    if (payloads == 1) {
        package->payload = payload;
        package->description = description;
    }
}

void fs_package_read_zip(struct fs_node *node, const struct fs_source *source) {
    struct package package;
    start(&package, node);
    package.zip = source;
    fs_zip_members members = {0};
    struct fs_error error;
    if (!fs_zip_list(source, &package.scratch, &members, &error))
        fs_node_fail(node, &error);
    node->is_zip = true;
    recognise_conda(&package, members);
    if (!read_zip_members(&package, members, &error))
        fs_node_fail(node, &error);
    finish(&package);
}

/*
 * Follows calls from one file into the libraries that it loads. The files are read again, so this
 * is only for those that lie on disk.
 */
#include "launch/follow.h"
#include "launch/graph/known_calls.h"
#include "launch/link.h"
#include "launch/questions.h"
#include "model/symbols.h"

#include <unistd.h>

enum { MOST_PARTS = 48, MOST_LOADED = 1024, LARGEST_HELPER = 16 << 20 };
enum { MOST_CODE_BYTES = 32 << 20, MOST_CODE_BYTES_IN_ALL = 256 << 20 };
enum { LARGEST_HELPED_LIBRARY = 64 << 20, LARGEST_PART = 256 << 20, MOST_ROOTS = 2000 };

typedef FS_ARRAY(struct fs_file *) file_list;

struct connection {
    struct fs_arena *arena;
    struct fs_pool *pool;
    uint64_t code_bytes;
    size_t roots;
    FS_ARRAY(struct fs_launches *) unfollowed; /* of libraries that some program loads unseen */
};

static bool has_open_question(const struct fs_file *file) {
    if (file->launches)
        FS_EACH(answer, file->launches->answers)
            if (answer->route && answer->route->reach != FS_REACH_UNUSED && answer->question.sm)
                return true;
    return file->launches && file->launches->excesses.count;
}

/* A small library that may answer questions about the GPU for its users. */
static bool is_helper(const struct fs_file *file) {
    if (file->library || file->size > LARGEST_HELPER || !file->symbols)
        return false;
    FS_EACH(import, file->symbols->imports)
        if (import->name[0] == 'c' && fs_call_asks(fs_call_named(fs_span_of(import->name))))
            return true;
    return file->runtime.linkage == FS_RUNTIME_STATIC;
}

static bool lists_file(file_list files, const struct fs_file *file) {
    FS_EACH(each, files)
        if (*each == file)
            return true;
    return false;
}

static bool is_named_like_nvidias(const char *name) {
    return strncmp(name, "libcu", strlen("libcu")) == 0 ||
           strncmp(name, "libnv", strlen("libnv")) == 0;
}

/* In the order of loading. False if a library is missing that may call the others. */
static bool find_loaded(struct fs_arena *scratch, struct fs_file *root, file_list *loaded) {
    bool is_whole = true;
    *FS_PUSH(scratch, *loaded) = root;
    for (size_t next = 0; next < loaded->count; next++)
        FS_EACH(need, loaded->items[next]->needs) {
            is_whole &=
                (need->file || is_named_like_nvidias(need->name)) && loaded->count < MOST_LOADED;
            if (need->file && loaded->count < MOST_LOADED && !lists_file(*loaded, need->file))
                *FS_PUSH(scratch, *loaded) = need->file;
        }
    return is_whole;
}

/* The root, its helpers, and for a program the libraries with gaps and those that need them. */
static file_list choose_parts(struct fs_arena *scratch, file_list loaded) {
    bool is_program = loaded.items[0]->host.kind == FS_FILE_EXECUTABLE;
    file_list chosen = {0};
    for (size_t before = SIZE_MAX; before != chosen.count && chosen.count <= MOST_PARTS;) {
        before = chosen.count;
        FS_EACH(file, loaded) {
            bool is_wanted = file == loaded.items || is_helper(*file) ||
                             (is_program && has_open_question(*file));
            FS_EACH(need, (*file)->needs)
                is_wanted |= is_program && need->file && lists_file(chosen, need->file);
            if (is_wanted && !lists_file(chosen, *file))
                *FS_PUSH(scratch, chosen) = *file;
        }
    }
    file_list parts = {0};
    FS_EACH(file, loaded)
        if (lists_file(chosen, *file))
            *FS_PUSH(scratch, parts) = *file;
    return parts;
}

static void close_source(void *value) {
    const struct fs_source *source = value;
    if (source->fd >= 0)
        close(source->fd);
}

static struct fs_host_code *open_again(struct fs_arena *scratch, const struct fs_file *file,
                                       uint64_t *code_bytes) {
    struct fs_source *source = fs_alloc_owner(scratch, sizeof *source, close_source);
    struct fs_error ignored;
    source->fd = -1;
    if (!fs_source_open(file->place->inner, source, &ignored) || source->size != file->size)
        return NULL;
    struct fs_host_code *host = fs_host_code_open(scratch, file, source);
    if (host)
        FS_EACH(segment, host->program.segments)
            *code_bytes += segment->executable ? segment->stored : 0;
    return host;
}

static void take_routes(struct fs_arena *arena, const struct fs_asked_file *asked, bool is_root) {
    for (size_t i = 0; i < asked->answers.count; i++) {
        struct fs_route **own = &asked->answers.items[i].route;
        const struct fs_route *joined = asked->routes[i];
        if (!joined || !*own || !asked->answers.items[i].question.sm)
            continue;
        /* No host code can rule out what device code launches. */
        if ((*own)->doubt == FS_DOUBT_DEVICE_LAUNCH && fs_route_is_never_taken(joined))
            joined = *own;
        struct fs_route *changed = FS_NEW(arena, struct fs_route, 1);
        *changed = is_root ? *joined : **own;
        changed->from_programs = (*own)->from_programs;
        if (!is_root && fs_route_weight(joined) > fs_route_weight(changed->from_programs))
            changed->from_programs = joined;
        *own = changed;
    }
}

/* Asks the parts' questions again, those about limits or the others, of the parts together. */
static void ask_again(struct connection *connection, file_list parts, struct fs_host_code **hosts,
                      struct fs_graph *graph, bool checks_limits) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_asked_file *asked = FS_NEW(&scratch, struct fs_asked_file, parts.count);
    struct fs_reach_query model = {.arena = connection->arena,
                                   .is_program = parts.items[0]->host.kind == FS_FILE_EXECUTABLE,
                                   .checks_limits = checks_limits};
    for (size_t i = 0; i < parts.count; i++) {
        const struct fs_launches *launches = parts.items[i]->launches;
        asked[i] = (struct fs_asked_file){.host = hosts[i], .base = i * FS_PART_SPACING};
        if (launches && (model.is_program || !i))
            asked[i].answers = checks_limits ? launches->excesses : launches->answers;
        asked[i].routes = FS_NEW(&scratch, struct fs_route *, asked[i].answers.count);
        model.runtime = model.runtime ? model.runtime : parts.items[i]->runtime.version;
    }
    fs_follow_questions(connection->pool, graph, model, asked, parts.count);
    for (size_t i = 0; i < parts.count; i++)
        take_routes(connection->arena, &asked[i], !i);
}

static bool follow_parts(struct connection *connection, file_list parts) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_host_code **hosts = FS_NEW(&scratch, struct fs_host_code *, parts.count);
    uint64_t code_bytes = 0;
    FS_EACH(file, parts)
        if ((*file)->place->tree || (*file)->size > LARGEST_PART)
            return false;
    bool are_open = true;
    for (size_t i = 0; i < parts.count && are_open; i++) {
        hosts[i] = open_again(&scratch, parts.items[i], &code_bytes);
        are_open = hosts[i] && hosts[i]->program.processor == hosts[0]->program.processor &&
                   code_bytes <= MOST_CODE_BYTES;
    }
    connection->code_bytes += code_bytes;
    if (!are_open)
        return false;
    struct fs_host_code *whole = fs_host_code_link(&scratch, hosts, parts.count);
    struct fs_graph *graph = fs_graph_build(connection->pool, whole->code, &whole->start_up);
    if (!graph)
        return false;
    ask_again(connection, parts, hosts, graph, false);
    ask_again(connection, parts, hosts, graph, true);
    return true;
}

static void connect_root(struct connection *connection, struct fs_arena *lasting,
                         struct fs_file *root) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    bool is_program = root->host.kind == FS_FILE_EXECUTABLE;
    file_list loaded = {0};
    bool is_whole = find_loaded(&scratch, root, &loaded);
    /* Any export of a library may be called, so what the programs avoid proves nothing. */
    for (size_t i = 1; !is_program && i < loaded.count; i++)
        if (loaded.items[i]->launches && loaded.items[i]->is_dependency)
            *FS_PUSH(lasting, connection->unfollowed) = loaded.items[i]->launches;
    if (!is_program && (!has_open_question(root) || root->size > LARGEST_HELPED_LIBRARY))
        return;
    bool has_questions = false;
    FS_EACH(file, loaded)
        has_questions |= has_open_question(*file);
    if (!has_questions)
        return;
    bool has_budget =
        connection->code_bytes < MOST_CODE_BYTES_IN_ALL && connection->roots++ < MOST_ROOTS;
    file_list parts = has_budget ? choose_parts(&scratch, loaded) : (file_list){0};
    bool is_followed =
        parts.count > 1 && parts.count <= MOST_PARTS && follow_parts(connection, parts);
    for (size_t i = 1; is_program && (!is_followed || !is_whole) && i < loaded.count; i++)
        if (loaded.items[i]->launches)
            *FS_PUSH(lasting, connection->unfollowed) = loaded.items[i]->launches;
}

static int order_pointers(const void *a, const void *b) {
    return FS_ORDER((uintptr_t) * (void *const *)a, (uintptr_t) * (void *const *)b);
}

static void forget_programs(fs_launch_answers answers) {
    FS_EACH(answer, answers)
        if (answer->route && answer->route->from_programs &&
            answer->route->from_programs->reach != FS_REACH_REACHED)
            answer->route->from_programs = NULL;
}

void fs_follow_connections(struct fs_arena *arena, struct fs_pool *pool,
                           const struct fs_inventory *inventory) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct connection connection = {.arena = arena, .pool = pool};
    bool has_questions = false;
    FS_EACH(file, inventory->files)
        has_questions |= has_open_question(*file);
    FS_EACH(file, inventory->files)
        if (has_questions && fs_host_is_linked(&(*file)->host) && !(*file)->is_dependency)
            connect_root(&connection, &scratch, *file);
    /* A program that was not followed may reach what all the others avoid. */
    FS_SORT(connection.unfollowed, order_pointers);
    FS_EACH(launches, connection.unfollowed) {
        if (launches != connection.unfollowed.items && launches[-1] == *launches)
            continue;
        forget_programs((*launches)->answers);
        forget_programs((*launches)->excesses);
    }
}

#include "launch/walk/calls/cache.h"

#include "launch/domain/guess.h"
#include "launch/walk/core/footprint.h"
#include "launch/walk/core/function.h"
#include "launch/walk/core/gpu.h"
#include "launch/walk/core/routes.h"
#include "launch/walk/core/writers.h"

enum { WORD = 8, INT = 4, SHARE_OF_ONE_FUNCTION = 10 };
enum { OBJECT_REACH = 16384, MOST_USERS = 64, FIRST_RARE_OFFSET = 256 };

/* How priming with one function went. */
enum { STARTED = 1, FINISHED = 2, TESTS_GPU = 4 };

struct fs_cache {
    struct fs_interpreter plain; /* for `memory`; the walker's hooks would lead back here */
    struct fs_state *memory;     /* what priming stored; NULL until fs_cache_start */
    /*
     * By an offset and a size: the number from the GPU that some object was given there, plus 1.
     * UINT32_MAX stands for several numbers.
     */
    struct fs_index fields;
    struct fs_index halves;  /* the same for a half of a word that may be any other number */
    struct fs_index read;    /* the variables that the function now priming has read */
    struct fs_index written; /* those that any function has written while priming */
    uint8_t *primed;         /* by node */
    uint64_t steps;
    /*
     * In a program, a variable is known to be unfilled until the walk from main has written it, or
     * may have skipped the code that does.
     */
    struct fs_index filled; /* by address / WORD */
    bool may_all_be_filled;
    bool sees_all_filling;  /* it is a small program, so a variable not in `filled` is in doubt */
    bool runs_initializers; /* they are priming it, and what they store is there before main */
    bool is_incomplete;     /* the budget had no room for a function that may fill the variable */
};

static void release(void *value) {
    struct fs_cache *cache = value;
    fs_state_destroy(&cache->plain, cache->memory);
    fs_interpreter_deinit(&cache->plain);
    fs_index_deinit(&cache->fields);
    fs_index_deinit(&cache->halves);
    fs_index_deinit(&cache->read);
    fs_index_deinit(&cache->written);
    fs_index_deinit(&cache->filled);
}

struct fs_cache *fs_cache_create(struct fs_walker *walker) {
    struct fs_cache *cache = fs_alloc_owner(&walker->arena, sizeof *cache, release);
    cache->plain.code = walker->graph->code;
    cache->primed = FS_NEW(&walker->arena, uint8_t, fs_node_count(walker->graph));
    cache->may_all_be_filled = !walker->query->is_program;
    cache->sees_all_filling = walker->query->is_program && fs_is_small_program(walker);
    return cache;
}

void fs_cache_note_unseen_writer(struct fs_walker *walker) {
    walker->cache->may_all_be_filled |= !walker->is_priming;
}

static bool notes_filling(const struct fs_cache *cache) {
    return !cache->may_all_be_filled || cache->sees_all_filling;
}

static void note_filled(struct fs_cache *cache, uint64_t address, unsigned size) {
    enum { LARGEST_NOTED = 4096, MOST_WORDS = 1 << 18 };
    bool has_room = size <= LARGEST_NOTED && cache->filled.count < MOST_WORDS;
    cache->may_all_be_filled |= !has_room;
    cache->sees_all_filling &= has_room;
    for (uint64_t word = 0; notes_filling(cache) && word * WORD < address % WORD + size; word++)
        *fs_index_slot(&cache->filled, address / WORD + word) = 1;
}

static bool is_unfilled(const struct fs_walker *walker, uint64_t address) {
    return !walker->is_priming && !walker->cache->may_all_be_filled &&
           !fs_index_get(&walker->cache->filled, address / WORD);
}

static uint64_t field_key(struct fs_value address, unsigned size) {
    return address.number * 16 + size;
}

static void run_to_prime(struct fs_walker *walker, uint32_t node) {
    if (walker->is_priming || (walker->cache->primed[node] & STARTED) ||
        fs_get_node(walker->graph, node)->kind != FS_NODE_FUNCTION)
        return;
    if (walker->cache->steps > walker->budget.priming) {
        walker->cache->is_incomplete = true;
        return;
    }
    uint64_t first_step = walker->steps;
    bool tested = walker->tested;
    bool has_skipped_code = walker->has_skipped_code;
    walker->cache->primed[node] |= STARTED;
    walker->is_priming = true;
    walker->tested = false;
    fs_index_deinit(&walker->cache->read);
    if (!fs_run_alone(walker, node, true, walker->budget.priming / SHARE_OF_ONE_FUNCTION))
        walker->cache->primed[node] |= walker->tested ? FINISHED | TESTS_GPU : FINISHED;
    walker->is_priming = false;
    walker->cache->steps += walker->steps - first_step;
    walker->tested = tested;
    walker->has_skipped_code = has_skipped_code;
}

static void prime_with(struct fs_walker *walker, uint32_t node) {
    unsigned distance = fs_get_node(walker->graph, node)->ask_distance;
    if (distance >= FS_ASKS_DIRECTLY && distance <= FS_NEAR_QUESTION)
        run_to_prime(walker, node);
}

bool fs_cache_has_statics(struct fs_walker *walker) {
    uint32_t node = walker->frame->node;
    if (fs_in_slice(&walker->slice, node) || fs_is_small_program(walker))
        return false;
    fs_cache_note_unseen_writer(walker);
    prime_with(walker, node);
    return walker->cache->primed[node] & FINISHED;
}

static struct fs_value cached(const struct fs_walker *walker, struct fs_value address,
                              unsigned size) {
    address.marks = 0;
    return fs_read_memory(&walker->cache->plain, walker->cache->memory, address, size);
}

/* Where two functions store different numbers, neither is believed. */
static void keep(struct fs_walker *walker, struct fs_value address, unsigned size,
                 struct fs_value value) {
    address.marks = 0;
    if (value.base == FS_BASE_SET)
        value = fs_unknown(fs_name_of(address), FS_DOUBTFUL);
    if (size <= WORD && fs_has_written(walker->cache->memory, address, size)) {
        struct fs_value old = cached(walker, address, size);
        if (fs_is_number(old) && !fs_same_value(old, value))
            value = fs_unknown(fs_name_of(address), FS_DOUBTFUL);
        else if (fs_is_number(value) && fs_is_local_address(old))
            return;
        value.marks |= old.marks & FS_STALE;
    }
    fs_write_memory(&walker->cache->plain, walker->cache->memory, address, size, value);
}

static uint64_t initial_value(const struct fs_walker *walker, struct fs_value address,
                              unsigned size) {
    uint64_t word = 0;
    fs_code_word(walker->graph->code, address.number, FS_MIN(size, WORD), &word);
    return word;
}

/*
 * A constant that is stored after a test of the GPU may be the test's result. If the function has
 * read the variable first, it may as well be a flag that says that the work is done.
 */
static void note_constant(struct fs_walker *walker, struct fs_value address, unsigned size,
                          struct fs_value value) {
    bool is_flag = fs_index_get(&walker->cache->read, address.number) &&
                   !initial_value(walker, address, size) && value.number == 1;
    keep(walker, address, size,
         is_flag ? fs_unknown(fs_name_of(address), FS_DOUBTFUL) : fs_marked(value, FS_FROM_GPU));
}

static void note_field(struct fs_index *fields, struct fs_value address, unsigned size,
                       uint64_t number) {
    uint32_t *field = fs_index_slot(fields, field_key(address, size));
    uint32_t own = (uint32_t)number + 1;
    *field = (*field && *field != own) || number >= UINT32_MAX ? UINT32_MAX : own;
}

void fs_cache_note_store(struct fs_walker *walker, const struct fs_state *state,
                         struct fs_value address, unsigned size, struct fs_value value) {
    bool is_variable = fs_is_number(address) || address.base == FS_BASE_THREAD;
    if (fs_is_number(address) && (!walker->is_priming || walker->cache->runs_initializers))
        note_filled(walker->cache, address.number, size);
    if (!walker->is_priming)
        return;
    if (is_variable)
        *fs_index_slot(&walker->cache->written, address.number) = 1;
    bool is_table_of_new_object = !is_variable && (address.marks & FS_FRESH) && size == WORD &&
                                  fs_is_number(value) &&
                                  fs_segment_at(walker->graph->program, value.number);
    if ((value.marks & (FS_FROM_GPU | FS_DOUBTFUL)) || is_table_of_new_object)
        keep(walker, address, size, value);
    else if (is_variable && (value.marks & FS_FRESH))
        keep(walker, address, size, fs_marked(value, FS_MAY_BE_NULL));
    else if (is_variable && fs_is_number(value) && size <= WORD && state->tested)
        note_constant(walker, address, size, value);
    else if (!is_variable || fs_has_written(state, address, size))
        fs_mark_bytes_stale(walker->cache->memory, address, size); /* as when an option overrides */
    if (!is_variable && fs_is_number(value) && (value.marks & FS_FROM_GPU) && size <= WORD &&
        !walker->writes_other_properties) {
        note_field(&walker->cache->fields, address, size, value.number);
        /* A compiler stores the major version and the field after it with one instruction. */
        uint32_t low = (uint32_t)value.number;
        if (size == WORD && fs_capability_scale(low)) {
            bool is_major = (int)low == walker->query->sm / 10;
            note_field(is_major ? &walker->cache->fields : &walker->cache->halves, address, INT,
                       low);
            note_field(&walker->cache->halves, fs_offset_by(address, INT), INT,
                       value.number >> 8 * INT);
        }
    }
}

/* In a large file, functions that launch kernels, and long ones, are too many to prime with. */
static bool may_fill_cache(const struct fs_walker *walker, uint32_t number, bool is_number) {
    enum { LONGEST = 3000 };
    const struct fs_graph_node *node = fs_get_node(walker->graph, number);
    struct fs_extent function = fs_function_at(walker->graph->program, node->address);
    return is_number || fs_is_small_program(walker) ||
           (!node->names_kernel && function.end - function.start < LONGEST &&
            node->ask_distance < FS_NEAR_QUESTION - 1);
}

/*
 * Primes with the functions that write the variable or take its address. True if all of them write
 * it directly, and test the GPU.
 */
static bool prime_with_users(struct fs_walker *walker, uint32_t node, bool is_number) {
    bool only_tests = true;
    size_t seen = 0;
    FS_EACH_EDGE(edge, walker->graph, node) {
        if (++seen > MOST_USERS)
            return false;
        if (edge->kind == FS_REFERENCE_READ)
            continue;
        if (may_fill_cache(walker, edge->from, is_number))
            prime_with(walker, edge->from);
        only_tests &=
            (walker->cache->primed[edge->from] & TESTS_GPU) && edge->kind == FS_REFERENCE_WRITE;
    }
    return only_tests;
}

/*
 * What priming stored in a variable, stale if it may hold something else. Its other writers are run
 * too, since one that only resets it does no harm.
 */
static struct fs_value cached_variable(struct fs_walker *walker, struct fs_value address,
                                       unsigned size) {
    size_t seen = 0;
    FS_EACH_EDGE(edge, walker->graph, fs_node_by_address(walker->graph, address.number))
        if (++seen <= MOST_USERS && edge->kind == FS_REFERENCE_WRITE &&
            !fs_was_entered(walker, edge->from))
            run_to_prime(walker, edge->from);
    struct fs_value value = cached(walker, address, size);
    bool has_default =
        size <= INT && !fs_is_placeholder(fs_known(initial_value(walker, address, size), 0));
    bool may_be_unfilled = walker->cache->sees_all_filling && !walker->is_priming &&
                           !fs_index_get(&walker->cache->filled, address.number / WORD);
    bool is_in_doubt = (value.marks & FS_FROM_GPU) &&
                       (has_default || may_be_unfilled || fs_is_disputed(walker, address));
    return fs_marked(value, is_in_doubt ? FS_STALE : 0);
}

/* A callback or a thread may find an object changed through any pointer to its start. */
static struct fs_value cached_elsewhere(struct fs_walker *walker, const struct fs_state *state,
                                        struct fs_value address, unsigned size) {
    struct fs_value value = cached(walker, address, size);
    bool runs_out_of_order = !state->scenarios || walker->has_threads;
    bool is_in_doubt = address.base == FS_BASE_THREAD ? fs_is_disputed(walker, address)
                                                      : !address.number && runs_out_of_order;
    return fs_marked(value, is_in_doubt && (value.marks & FS_FROM_GPU) ? FS_STALE : 0);
}

static bool has_asking_writer(const struct fs_graph *graph, uint32_t node) {
    size_t seen = 0;
    FS_EACH_EDGE(edge, graph, node)
        if (++seen > MOST_USERS ||
            (edge->kind != FS_REFERENCE_READ && fs_get_node(graph, edge->from)->ask_distance))
            return true;
    return false;
}

static bool recall_variable(struct fs_walker *walker, const struct fs_state *state,
                            struct fs_value address, unsigned size, struct fs_value *value) {
    struct fs_graph *graph = walker->graph;
    uint32_t own = fs_node_by_address(graph, address.number);
    uint32_t object = fs_node_holding(graph, address.number);
    if (address.number - fs_get_node(graph, object)->address > OBJECT_REACH)
        object = 0;
    /* Host code reads such a variable only if it is __managed__, and that loads its unit. */
    if (fs_goal_of(&walker->slice, own) && walker->frame && !fs_checks_limits(walker))
        fs_arrive(walker, state, own, (struct fs_excess){0});
    walker->cache->is_incomplete = false;
    bool only_tests = prime_with_users(walker, own, size == INT);
    if (object != own && !fs_get_node(graph, own)->is_written)
        prime_with_users(walker, object, size == INT);
    if (walker->is_priming)
        *fs_index_slot(&walker->cache->read, address.number) = 1;
    bool is_written = own && fs_get_node(graph, own)->is_written;
    uint64_t pointer = size == WORD ? fs_pointer_at(graph->program, address.number) : 0;
    bool is_cached = fs_has_written(walker->cache->memory, address, size);
    /* An unknown flag such as "already asked" lets a path skip the code that fills a variable. */
    if (!is_cached && !walker->is_priming && notes_filling(walker->cache) &&
        has_asking_writer(graph, own)) {
        walker->cache->may_all_be_filled = true;
        walker->cache->sees_all_filling = false;
    }
    if (is_cached && size <= WORD && is_unfilled(walker, address.number))
        *value = fs_known(initial_value(walker, address, size), 0);
    else if (is_cached)
        *value = cached_variable(walker, address, size);
    else if (is_written && only_tests && !fs_index_get(&walker->cache->written, address.number))
        *value = fs_known(initial_value(walker, address, size),
                          FS_FROM_GPU | (fs_is_disputed(walker, address) ? FS_STALE : 0));
    else if (pointer && is_written)
        *value = fs_set_of(&walker->interpreter.sets, &pointer, 1, FS_OPEN);
    else if (pointer)
        *value = fs_known(pointer, 0);
    else if (walker->cache->is_incomplete)
        value->marks |= FS_DOUBTFUL;
    else
        return false;
    return true;
}

/*
 * For a field of an unknown object, where only the offset is known. A large offset is taken to tell
 * the object's type. Many types have a field at a small one, so that value is only tainted.
 */
static bool recall_field(struct fs_walker *walker, struct fs_value address, unsigned size,
                         struct fs_value *value) {
    int sm = walker->query->sm;
    uint32_t field = fs_index_get(&walker->cache->fields, field_key(address, size));
    bool is_version =
        size == INT && (address.number == FS_MAJOR_OFFSET || address.number == FS_MINOR_OFFSET);
    uint32_t half = fs_index_get(&walker->cache->halves, field_key(address, size));
    /* A library may be handed a cudaDeviceProp. A program must have filled one itself. */
    if (is_version && !walker->query->is_program && sm > 0)
        field = half = (uint32_t)(address.number == FS_MAJOR_OFFSET ? sm / 10 : sm % 10) + 1;
    bool is_rare = address.number >= FIRST_RARE_OFFSET;
    bool is_known = field && field != UINT32_MAX && (!half || half == field);
    if (half && !is_known)
        field = field ? UINT32_MAX : half;
    if ((is_version && !field && walker->graph->asks_about_gpu) ||
        (field && is_rare && (address.marks & FS_FOREIGN)) ||
        (fs_checks_limits(walker) && is_rare && fs_is_gpu_field(walker, address.number, size)))
        value->marks |= FS_DOUBTFUL;
    else if (!field)
        return false;
    else if (is_rare && is_known && size == INT && walker->graph->asks_about_gpu)
        *value = fs_known(field - 1, FS_FROM_GPU);
    else
        value->marks |= size == 1 ? FS_DOUBTFUL : FS_MAYBE_CAPABILITY;
    if ((value->marks & FS_MAYBE_CAPABILITY) && field != UINT32_MAX)
        fs_set_guess(&walker->interpreter, *value, field - 1);
    return true;
}

bool fs_cache_recall(void *context, const struct fs_state *state, struct fs_value address,
                     unsigned size, struct fs_value *value) {
    struct fs_walker *walker = context;
    if (fs_is_number(address) && fs_segment_at(walker->graph->program, address.number))
        return recall_variable(walker, state, address, size, value);
    if (fs_has_written(walker->cache->memory, address, size)) {
        *value = cached_elsewhere(walker, state, address, size);
        return true;
    }
    /* It may be a table's address with something unknown added. */
    uint32_t table = fs_slice_node_at(&walker->slice, address.number);
    if (table && fs_get_node(walker->graph, table)->kind == FS_NODE_DATA)
        fs_escape_node(walker, table, FS_INTO_MEMORY, false);
    return !fs_is_local_address(address) && !fs_is_number(address) &&
           recall_field(walker, address, size, value);
}

/* Hundreds of instances of one template may each ask only for a count of multiprocessors. */
static void prime_unless_template_is_idle(struct fs_walker *walker, uint32_t node,
                                          struct fs_index *idle) {
    enum { ENOUGH_IDLE = 4 };
    uint64_t template_hash = fs_template_of(fs_node_name(walker->graph, node));
    if (template_hash && fs_index_get(idle, template_hash) >= ENOUGH_IDLE)
        return;
    size_t kept = walker->cache->memory->cell_count + walker->cache->fields.count;
    prime_with(walker, node);
    bool is_idle = !(walker->cache->primed[node] & TESTS_GPU) &&
                   kept == walker->cache->memory->cell_count + walker->cache->fields.count;
    uint32_t *count = fs_index_slot(idle, template_hash);
    *count = is_idle ? *count + 1 : 0;
}

static void prime_with_initializers(struct fs_walker *walker) {
    struct fs_cache *cache = walker->cache;
    cache->runs_initializers = true;
    FS_EACH(initializer, walker->graph->program->initializers) {
        uint32_t node = fs_node_by_address(walker->graph, *initializer);
        if (!fs_get_node(walker->graph, node)->ask_distance)
            continue;
        cache->may_all_be_filled = true;
        if (cache->sees_all_filling)
            run_to_prime(walker, node);
    }
    cache->runs_initializers = false;
}

/* A variable's writers are found when it is read. An object's cannot be, so they are run now. */
void fs_cache_start(struct fs_walker *walker) {
    struct fs_graph *graph = walker->graph;
    if (walker->cache->memory)
        return;
    walker->cache->memory = fs_state_create(&walker->cache->plain);
    walker->is_priming = true;
    struct fs_state *state = fs_state_create(&walker->interpreter);
    fs_write_properties(walker, state, FS_KEPT_PROPERTIES);
    fs_state_destroy(&walker->interpreter, state);
    fs_index_deinit(&walker->cache->fields);
    fs_index_deinit(&walker->cache->halves);
    walker->is_priming = false;
    prime_with_initializers(walker);
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_INDEX struct fs_index idle_runs = {0};
    fs_node_list askers = {0};
    FS_EACH(function, graph->cuda_functions)
        if (fs_call_asks(fs_get_node(graph, function->node)->call) &&
            fs_get_node(graph, function->node)->call != FS_CALL_PROBE)
            *FS_PUSH(&scratch, askers) = function->node;
    for (size_t next = 0; next < askers.count; next++) {
        uint32_t node = askers.items[next];
        FS_EACH_EDGE(edge, graph, node) {
            if (walker->cache->steps > walker->budget.priming / 3 ||
                (fs_get_node(graph, edge->from)->names_kernel && !fs_is_small_program(walker)) ||
                (walker->cache->primed[edge->from] & STARTED))
                continue;
            prime_unless_template_is_idle(walker, edge->from, &idle_runs);
            if ((fs_get_node(graph, edge->from)->ask_distance == FS_ASKS_DIRECTLY ||
                 fs_is_small_program(walker)) &&
                (walker->cache->primed[edge->from] & STARTED))
                *FS_PUSH(&scratch, askers) = edge->from;
        }
    }
}

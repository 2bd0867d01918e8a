#include "launch/walk/core/writers.h"

enum { ENTERED = 1, SKIPPED = 2 };

struct variable_history {
    uint64_t number; /* the last that the GPU's answers gave it, */
    uint32_t writer; /* and the function that stored that; 0 before any */
    bool is_overwritten, has_escaped;
};

struct fs_writers {
    uint8_t *functions;      /* by node */
    struct fs_index numbers; /* an address's name to an index in `variables`, from 1 */
    FS_ARRAY(struct variable_history) variables;
};

static void release(void *value) {
    fs_index_deinit(&((struct fs_writers *)value)->numbers);
}

struct fs_writers *fs_writers_create(struct fs_walker *walker) {
    struct fs_writers *writers = fs_alloc_owner(&walker->arena, sizeof *writers, release);
    writers->functions = FS_NEW(&walker->arena, uint8_t, fs_node_count(walker->graph));
    return writers;
}

void fs_note_entered(struct fs_walker *walker, uint32_t node) {
    walker->writers->functions[node] |= ENTERED;
}

void fs_note_skipped(struct fs_walker *walker, uint32_t node) {
    walker->writers->functions[node] |= SKIPPED;
}

bool fs_was_entered(const struct fs_walker *walker, uint32_t node) {
    return walker->writers->functions[node] & ENTERED;
}

static struct variable_history *history_of(struct fs_walker *walker, struct fs_value address) {
    struct fs_writers *writers = walker->writers;
    uint32_t *number = fs_index_slot(&writers->numbers, fs_name_of(address));
    if (!*number) {
        FS_PUSH(&walker->arena, writers->variables);
        *number = (uint32_t)writers->variables.count;
    }
    return &writers->variables.items[*number - 1];
}

static struct variable_history known_history(const struct fs_walker *walker,
                                             struct fs_value address) {
    uint32_t number = fs_index_get(&walker->writers->numbers, fs_name_of(address));
    return number ? walker->writers->variables.items[number - 1] : (struct variable_history){0};
}

/*
 * Storing 0 or -1 only says that the answer is not known yet, but a bool has no value to spare for
 * that. One function may build its answer up in steps, and a constant that follows a test of the
 * GPU is an answer too.
 */
void fs_note_variable_store(struct fs_walker *walker, struct fs_value address, unsigned size,
                            struct fs_value value) {
    if ((fs_is_placeholder(value) && size > sizeof(bool)) || !walker->frame)
        return;
    struct variable_history *history = history_of(walker, address);
    bool is_answer =
        fs_is_number(value) && !(value.marks & FS_STALE) && !(address.marks & FS_ANY_ELEMENT);
    bool is_step = history->writer == walker->frame->node && (value.marks & FS_FROM_GPU);
    history->is_overwritten |= !(value.marks & FS_FROM_GPU) && !is_answer;
    history->is_overwritten |= history->writer && history->number != value.number && !is_step;
    history->number = value.number;
    history->writer = walker->frame->node;
}

void fs_note_variable_escape(struct fs_walker *walker, struct fs_value address) {
    history_of(walker, address)->has_escaped = true;
}

bool fs_has_escaped(const struct fs_walker *walker, struct fs_value address) {
    return known_history(walker, address).has_escaped;
}

/* Whether a function that the walk has not run may be run without the walk seeing it. */
static bool may_run_unseen(struct fs_walker *walker, uint32_t function) {
    enum { MOST_CALLERS = 32 };
    struct fs_graph *graph = walker->graph;
    uint32_t callers[MOST_CALLERS] = {function};
    for (size_t next = 0, count = 1; next < count; next++) {
        uint32_t node = callers[next];
        const struct fs_graph_node *own = fs_get_node(graph, node);
        const struct fs_symbol *symbol = fs_symbol_at(graph->program, own->address);
        walker->interpreter.sets.work += 4;
        if (walker->writers->functions[node] & SKIPPED)
            return true;
        if (fs_was_entered(walker, node))
            continue;
        if (own->is_in_table || (symbol && symbol->exported))
            return true;
        FS_EACH_EDGE(edge, graph, node) {
            if (edge->from == node || !fs_edge_is_real(graph, edge))
                continue;
            if (edge->kind == FS_REFERENCE_ADDRESS || count == MOST_CALLERS)
                return true;
            callers[count++] = edge->from;
        }
    }
    return false;
}

/*
 * In a large file, too many functions take the address of a variable only to read it, so there only
 * direct stores count.
 */
static bool has_unseen_writer(struct fs_walker *walker, uint32_t variable) {
    enum { MOST_USERS = 64 };
    size_t seen = 0;
    FS_EACH_EDGE(edge, walker->graph, variable) {
        bool may_write = edge->kind == FS_REFERENCE_WRITE ||
                         (edge->kind == FS_REFERENCE_ADDRESS && fs_is_small_program(walker));
        if (++seen > MOST_USERS)
            break;
        if (may_write && !fs_was_entered(walker, edge->from) && may_run_unseen(walker, edge->from))
            return true;
    }
    return false;
}

/* The graph has no edges to a thread's variables, so they are trusted only while all is seen. */
bool fs_is_disputed(struct fs_walker *walker, struct fs_value address) {
    struct variable_history history = known_history(walker, address);
    if (history.is_overwritten || history.has_escaped)
        return true;
    if (address.base == FS_BASE_THREAD)
        return walker->has_callbacks && fs_is_small_program(walker);
    return fs_is_number(address) &&
           has_unseen_writer(walker, fs_node_by_address(walker->graph, address.number));
}

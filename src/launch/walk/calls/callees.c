#include "launch/walk/calls/callees.h"

enum { DEEPEST_OPTIONAL = 8, MOST_IDLE_VISITS = 2 };
enum { TRIVIAL_STEPS = 24, STEPS_FOR_SMALL = 3000, STEPS_FOR_ASKER = 60000 };
/* In bytes. */
enum { TINY_FUNCTION = 64, SMALL_FUNCTION = 128, FUNCTION_OF_SMALL_PROGRAM = 2048 };

struct callee_history {
    uint8_t idle_visits; /* in a row, whose result told nothing about the GPU */
    bool is_costly;
};

struct fs_callees {
    struct callee_history *nodes;
};

struct fs_callees *fs_callees_create(struct fs_walker *walker) {
    struct fs_callees *callees = FS_NEW(&walker->arena, struct fs_callees, 1);
    callees->nodes = FS_NEW(&walker->arena, struct callee_history, fs_node_count(walker->graph));
    return callees;
}

bool fs_is_costly(const struct fs_walker *walker, uint32_t node) {
    return walker->callees->nodes[node].is_costly;
}

void fs_note_costly(struct fs_walker *walker, uint32_t node) {
    walker->callees->nodes[node].is_costly = true;
}

void fs_note_visit(struct fs_walker *walker, uint32_t node, uint64_t steps,
                   const struct fs_state *after) {
    uint8_t result = walker->graph->program->convention->results[0];
    uint8_t *idle_visits = &walker->callees->nodes[node].idle_visits;
    bool is_idle =
        after && steps > TRIVIAL_STEPS && !(after->registers[result].marks & FS_FROM_GPU);
    *idle_visits = is_idle ? (uint8_t)FS_MIN(*idle_visits + 1, MOST_IDLE_VISITS) : 0;
}

uint64_t fs_steps_worth(const struct fs_walker *walker, uint32_t node,
                        const struct fs_footprint *arguments) {
    const struct fs_graph_node *callee = fs_get_node(walker->graph, node);
    struct fs_extent function = fs_function_at(walker->graph->program, callee->address);
    uint64_t size = function.end - function.start;
    bool is_small_program = fs_is_small_program(walker);
    bool is_given_gpu_value = arguments->gpu_marks & FS_FROM_GPU;
    /* Without optimisation, the standard library is many layers of tiny functions. */
    bool may_go_deep = is_small_program || arguments->has_slice_node || size <= TINY_FUNCTION;
    if (walker->frame->optional_depth >= (may_go_deep ? 4 * DEEPEST_OPTIONAL : DEEPEST_OPTIONAL))
        return 0;
    if (fs_in_slice(&walker->slice, node) && !walker->is_priming)
        return 0;
    /* Code that launches kernels is long, and seldom the code that asks for the capability. */
    if (walker->is_priming && callee->kernel_distance &&
        !(is_small_program && walker->query->is_program))
        return 0;
    if (arguments->has_slice_node)
        return fs_is_sampling(walker) && !is_small_program ? STEPS_FOR_ASKER / 4 : STEPS_FOR_ASKER;
    if (fs_is_costly(walker, node))
        return 0;
    /* A sample needs little more than the constructor of dim3. */
    if (fs_is_sampling(walker))
        return size <= TINY_FUNCTION && walker->frame->optional_depth < 2 ? STEPS_FOR_SMALL : 0;
    if (callee->ask_distance && (callee->ask_distance <= FS_NEAR_QUESTION || is_small_program))
        return is_small_program || walker->is_priming ? STEPS_FOR_ASKER : STEPS_FOR_ASKER / 8;
    bool may_make_sizes = fs_checks_limits(walker) && size <= TINY_FUNCTION;
    if (!is_small_program && walker->callees->nodes[node].idle_visits >= MOST_IDLE_VISITS &&
        !is_given_gpu_value && !may_make_sizes)
        return 0;
    bool is_small = size <= (is_small_program ? FUNCTION_OF_SMALL_PROGRAM : SMALL_FUNCTION);
    return is_given_gpu_value || is_small ? STEPS_FOR_SMALL : 0;
}

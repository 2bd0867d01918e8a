/*
 * Classifies the graph's functions: CUDA's own, those that ask about the GPU, kernels' stubs, and
 * those that never return.
 */
#include "launch/graph/capability.h"
#include "launch/graph/graph.h"

enum { FARTHEST = UINT8_MAX, NEAR = 5 };
enum { LONGEST_CUDA_NAME = 80, LARGEST_EXAMINED = 2048 };

typedef FS_ARRAY(uint32_t) node_list;

struct fs_span fs_node_name(struct fs_graph *graph, uint32_t node) {
    return fs_code_name(graph->code,
                        fs_symbol_at(graph->program, fs_get_node(graph, node)->address));
}

enum fs_call_kind fs_node_call(struct fs_graph *graph, uint32_t number) {
    struct fs_graph_node *node = fs_get_node(graph, number);
    if (node->is_named || !number)
        return node->call;
    if (!node->late_call) {
        const char *import = fs_import_at(graph->program, node->address);
        enum fs_call_kind call =
            fs_call_named(import ? fs_span_of(import) : fs_node_name(graph, number));
        /* A program's own functions may be named like CUDA's. */
        bool is_by_prefix = call == FS_CALL_RUNTIME || call == FS_CALL_FILLS_STRUCTURE ||
                            call == FS_CALL_WRITES_ANYWHERE;
        node->late_call = (uint8_t)(1 + (is_by_prefix && !import ? FS_CALL_UNKNOWN : call));
    }
    return node->late_call - 1;
}

/* Stores the function's kind in its node. Only for use before threads share the graph. */
static enum fs_call_kind name_node(struct fs_graph *graph, uint32_t number) {
    struct fs_graph_node *node = fs_get_node(graph, number);
    node->call = (uint8_t)fs_node_call(graph, number);
    node->is_named = true;
    return node->call;
}

static bool has_no_way_out(struct fs_graph *graph, struct fs_extent function) {
    struct fs_instruction instruction;
    for (uint64_t at = function.start; at < function.end; at += instruction.length) {
        if (!fs_code_decode(graph->code, at, &instruction))
            return false;
        const struct fs_operation *last =
            instruction.count ? &instruction.operations[instruction.count - 1] : NULL;
        if (last && last->code >= FS_OP_JUMP && last->code != FS_OP_CALL &&
            last->code != FS_OP_STOP &&
            (last->a.kind != FS_OPERAND_NUMBER || (uint64_t)last->a.number < function.start ||
             (uint64_t)last->a.number >= function.end))
            return false;
    }
    return function.end > function.start;
}

/* A compiler ends a function with a call only where it knows that the call does not return. */
bool fs_node_never_returns(struct fs_graph *graph, uint32_t number) {
    enum { CALLS_FOR_EACH_FINAL = 16, RETURNS = 1, NEVER_RETURNS };
    struct fs_graph_node *node = fs_get_node(graph, number);
    if (!node->ending && number) {
        enum fs_call_kind call = fs_node_call(graph, number);
        struct fs_extent function = fs_function_at(graph->program, node->address);
        bool never_returns =
            call ? call == FS_CALL_STOP || call == FS_CALL_THROW
                 : (node->final_calls && node->final_calls >= node->calls / CALLS_FOR_EACH_FINAL) ||
                       (function.end - function.start <= LARGEST_EXAMINED &&
                        has_no_way_out(graph, function));
        node->ending = never_returns ? NEVER_RETURNS : RETURNS;
    }
    return node->ending == NEVER_RETURNS;
}

bool fs_node_is_stub_of(struct fs_graph *graph, uint32_t node, uint32_t kernel) {
    enum { MOST_CALLERS = 64 };
    /* Without optimisation, a template's stub has one more function before it. */
    size_t seen = 0;
    FS_EACH_EDGE(edge, graph, node) {
        uint32_t outer = fs_get_edge(graph, fs_get_node(graph, edge->from)->last_edge)->from;
        bool has_one_caller =
            !fs_get_edge(graph, fs_get_node(graph, edge->from)->last_edge)->previous &&
            outer == kernel;
        if (edge->kind <= FS_REFERENCE_JUMP && (edge->from == kernel || has_one_caller))
            return true;
        if (++seen == MOST_CALLERS)
            break;
    }
    return fs_span_has(fs_node_name(graph, node), FS_LITERAL("__device_stub__"));
}

struct naming {
    struct fs_graph *graph;
    uint32_t node;
    const char *name;
};

static void note_first_callee(void *context, struct fs_reference reference) {
    struct naming *naming = context;
    if (!naming->node && reference.kind == FS_REFERENCE_CALL)
        naming->node = fs_node_by_address(naming->graph, reference.target);
}

static void note_own_name(void *context, struct fs_reference reference) {
    struct naming *naming = context;
    if (naming->name || reference.kind != FS_REFERENCE_ADDRESS)
        return;
    struct fs_span text =
        fs_span_string(fs_code_bytes(naming->graph->code, reference.target, LONGEST_CUDA_NAME), 0);
    if (fs_span_starts(text, FS_LITERAL("cuda")) || fs_span_starts(text, FS_LITERAL("__cuda")))
        naming->name = fs_copy_n(naming->graph->program->arena, text.data, text.size);
}

static void name_cuda_function(struct fs_graph *graph, uint32_t node, const char *name) {
    fs_get_node(graph, node)->call =
        (uint8_t)(name ? fs_call_named(fs_span_of(name)) : FS_CALL_RUNTIME_INTERNAL);
    fs_get_node(graph, node)->is_named = fs_get_node(graph, node)->is_cudas = true;
    if (name)
        *FS_PUSH(graph->program->arena, graph->cuda_functions) =
            (struct fs_cuda_function){name, node};
}

/* Microsoft's incremental linker sends every call through a table of jumps. */
static uint64_t past_jump(struct fs_graph *graph, uint64_t address) {
    struct fs_instruction first;
    const struct fs_operation *jump = first.operations;
    return fs_code_decode(graph->code, address, &first) && first.count == 1 &&
                   jump->code == FS_OP_JUMP && jump->a.kind == FS_OPERAND_NUMBER
               ? (uint64_t)jump->a.number
               : address;
}

/*
 * Finds the functions of a static runtime without symbols. Each begins by fetching the runtime's
 * state, so they are the callers of the first function that __cudaRegisterFatBinary calls. Each
 * public one refers to its own name, which it hands to profilers.
 */
static void name_static_runtime(struct fs_graph *graph, uint64_t register_fatbin) {
    struct naming state = {.graph = graph};
    fs_code_search(graph->code, fs_function_at(graph->program, register_fatbin), note_first_callee,
                   &state);
    bool has_question = false;
    bool has_nameless = false;
    FS_EACH_EDGE(edge, graph, state.node) {
        struct naming naming = {.graph = graph};
        struct fs_graph_node *node = fs_get_node(graph, edge->from);
        if (node->is_named || edge->is_doubtful || node->kind != FS_NODE_FUNCTION)
            continue;
        fs_code_search(graph->code, fs_function_at(graph->program, node->address), note_own_name,
                       &naming);
        node->is_cudas = true;
        if (!naming.name && name_node(graph, edge->from))
            continue;
        name_cuda_function(graph, edge->from, naming.name);
        has_nameless |= !naming.name && !fs_node_name(graph, edge->from).size;
        has_question |= fs_call_gives_capability(node->call);
    }
    graph->has_nameless_runtime |= has_nameless && !has_question;
}

/*
 * The functions that keep a launch's sizes do not fetch the runtime's state. They lie shortly after
 * __cudaRegisterFatBinary, among others that do.
 */
static void name_neighbours(struct fs_graph *graph, uint32_t register_fatbin) {
    enum { FARTHEST_NEIGHBOUR = 16 };
    bool is_enclosed = false;
    for (uint32_t node = FS_MIN(register_fatbin + FARTHEST_NEIGHBOUR, fs_node_count(graph) - 1);
         register_fatbin && node > register_fatbin; node--) {
        is_enclosed |= fs_get_node(graph, node)->is_cudas;
        if (is_enclosed && !fs_node_name(graph, node).size && !name_node(graph, node))
            fs_get_node(graph, node)->call = FS_CALL_RUNTIME_INTERNAL;
    }
}

enum landmark { QUESTION, REGISTRAR, KERNEL };

static uint8_t *distance_of(struct fs_graph *graph, uint32_t number, enum landmark landmark) {
    struct fs_graph_node *node = fs_get_node(graph, number);
    return landmark == QUESTION    ? &node->ask_distance
           : landmark == REGISTRAR ? &node->registrar_distance
                                   : &node->kernel_distance;
}

/* Sets the distances of all callers of the nodes in `queue`, except through CUDA's functions. */
static void spread(struct fs_graph *graph, struct fs_arena *scratch, node_list queue,
                   enum landmark landmark) {
    for (size_t next = 0; next < queue.count; next++) {
        uint32_t node = queue.items[next];
        uint8_t *own = distance_of(graph, node, landmark);
        if (landmark == QUESTION && *own <= NEAR && fs_call_asks(name_node(graph, node)))
            *own = 1;
        if (landmark != QUESTION && *own >= NEAR)
            continue;
        FS_EACH_EDGE(edge, graph, node) {
            const struct fs_graph_node *from = fs_get_node(graph, edge->from);
            uint8_t *distance = distance_of(graph, edge->from, landmark);
            bool counts = edge->kind <= FS_REFERENCE_JUMP || landmark != REGISTRAR;
            if (*distance || !counts || from->kind != FS_NODE_FUNCTION || from->call ||
                (edge->is_doubtful &&
                 (landmark == KERNEL || *own > NEAR || !fs_edge_is_real(graph, edge))) ||
                (landmark == QUESTION && fs_edge_asks_only_for_input(graph, edge, node)))
                continue;
            *distance = (uint8_t)FS_MIN(*own + 1, FARTHEST);
            *FS_PUSH(scratch, queue) = edge->from;
            graph->asks_about_gpu |= landmark == QUESTION;
        }
    }
}

void fs_graph_name_nodes(struct fs_graph *graph, const struct fs_start_up *start_up) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_EACH(address, start_up->fatbin_registrars) {
        name_static_runtime(graph, past_jump(graph, *address));
        name_neighbours(graph, fs_node_by_address(graph, past_jump(graph, *address)));
    }
    node_list questions = {0};
    node_list registrars = {0};
    node_list kernels = {0};
    for (uint32_t number = 1; number < fs_node_count(graph); number++) {
        struct fs_graph_node *node = fs_get_node(graph, number);
        const char *import = fs_import_at(graph->program, node->address);
        if (import && fs_is_cuda_name(import))
            name_cuda_function(graph, number, import);
        enum fs_call_kind call = import ? name_node(graph, number) : node->call;
        if (fs_call_asks(call)) {
            node->ask_distance = 1;
            *FS_PUSH(&scratch, questions) = number;
        } else if (call == FS_CALL_REGISTRAR) {
            node->registrar_distance = 1;
            *FS_PUSH(&scratch, registrars) = number;
        } else if (node->is_kernel) {
            node->kernel_distance = 1;
            *FS_PUSH(&scratch, kernels) = number;
        }
    }
    spread(graph, &scratch, questions, QUESTION);
    spread(graph, &scratch, registrars, REGISTRAR);
    spread(graph, &scratch, kernels, KERNEL);
}

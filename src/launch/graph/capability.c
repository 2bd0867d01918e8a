#include "launch/graph/capability.h"

#include "cuda/kernel_names.h"
#include "cuda/properties.h"

static const struct {
    int64_t attribute;
} attributes[] = {
#include "capability-attributes.inc"
};

bool fs_call_gives_capability(enum fs_call_kind call) {
    return call == FS_CALL_PROPERTIES || call == FS_CALL_KEPT_PROPERTIES ||
           call == FS_CALL_ATTRIBUTE || call == FS_CALL_CAPABILITY;
}

/* The number of multiprocessors, for example, says nothing of the GPU's generation. */
static bool may_tell_capability(int64_t attribute) {
    for (size_t i = 0; i < FS_COUNT(attributes); i++)
        if (attributes[i].attribute == attribute)
            return true;
    return attribute < 0;
}

static bool may_follow_from_capability(int64_t attribute) {
    const struct fs_gpu_property *row = fs_gpu_property_find((uint64_t)attribute);
    return !row || row->property_kind != FS_PROPERTY_KIND_INPUT;
}

/*
 * The constant that the code before `site` last put into the second argument, or -1. It is also -1
 * if a nearby jump lands between the two, as when two branches share one call. Decoding that begins
 * in the middle of an instruction finds the true boundaries within a few more.
 */
static int64_t second_argument(struct fs_code *code, uint64_t function, uint64_t site) {
    enum { NEARBY = 128 };
    uint8_t wanted = code->program->convention->arguments[1];
    int64_t value = -1;
    uint64_t stored_at = 0, last_landing = 0;
    for (uint64_t at = site - FS_MIN(site - function, NEARBY); at < site + NEARBY;) {
        struct fs_instruction room;
        const struct fs_instruction *instruction = fs_code_instruction(code, at, &room);
        at += instruction ? instruction->length : 1;
        for (size_t i = 0; instruction && i < instruction->count; i++) {
            const struct fs_operation *step = &instruction->operations[i];
            bool is_constant = step->code == FS_OP_MOVE && step->a.kind == FS_OPERAND_NUMBER;
            if (step->code == FS_OP_JUMP && step->a.kind == FS_OPERAND_NUMBER &&
                (uint64_t)step->a.number <= site)
                last_landing = FS_MAX(last_landing, (uint64_t)step->a.number);
            if (at > site)
                continue;
            if (step->code >= FS_OP_CALL || (step->code == FS_OP_JUMP && !step->condition)) {
                value = -1;
            } else if (step->to.kind == FS_OPERAND_REGISTER && step->to.base == wanted) {
                value = is_constant ? step->a.number : -1;
                stored_at = at;
            }
        }
    }
    return last_landing < stored_at ? value : -1;
}

struct call_search {
    struct fs_arena arena;
    FS_ARRAY(struct fs_reference) calls;
    uint64_t last_site, target; /* an edge knows only its last call, which tells the target */
};

static void note_call(void *context, struct fs_reference reference) {
    struct call_search *search = context;
    if (reference.kind <= FS_REFERENCE_JUMP)
        *FS_PUSH(&search->arena, search->calls) = reference;
    if (reference.site == search->last_site)
        search->target = reference.target;
}

/* Whether an edge's calls may ask for an attribute that `matters`, where -1 stands for any. */
static bool may_ask_for(struct fs_graph *graph, const struct fs_edge *edge,
                        bool (*matters)(int64_t attribute)) {
    uint64_t start = fs_get_node(graph, edge->from)->address;
    struct call_search search = {.last_site = start + edge->site};
    if (edge->kind > FS_REFERENCE_JUMP ||
        matters(second_argument(graph->code, start, search.last_site)))
        return true;
    fs_code_search(graph->code, fs_function_at(graph->program, start), note_call, &search);
    bool is_asked = false;
    FS_EACH(call, search.calls)
        is_asked = is_asked || (call->target == search.target && call->site != search.last_site &&
                                matters(second_argument(graph->code, start, call->site)));
    fs_arena_deinit(&search.arena);
    return is_asked;
}

bool fs_edge_asks_only_for_input(struct fs_graph *graph, const struct fs_edge *edge,
                                 uint32_t callee) {
    return fs_get_node(graph, callee)->call == FS_CALL_ATTRIBUTE &&
           !may_ask_for(graph, edge, may_follow_from_capability);
}

static bool is_own_reading(struct fs_graph *graph, uint32_t callee, struct fs_edge *edge) {
    const struct fs_graph_node *caller = fs_get_node(graph, edge->from);
    if (caller->kind != FS_NODE_FUNCTION || caller->call ||
        fs_code_destination(graph->code, caller->address) != caller->address ||
        !fs_edge_is_real(graph, edge) ||
        fs_symbol_is_of_cub_or_thrust(fs_node_name(graph, edge->from)))
        return false;
    return fs_get_node(graph, callee)->call != FS_CALL_ATTRIBUTE ||
           may_ask_for(graph, edge, may_tell_capability);
}

bool fs_graph_reads_capability(struct fs_graph *graph) {
    for (uint32_t number = 1; number < fs_node_count(graph); number++) {
        if (!fs_call_gives_capability(fs_get_node(graph, number)->call))
            continue;
        FS_EACH_EDGE(edge, graph, number)
            if (is_own_reading(graph, number, edge))
                return true;
    }
    return graph->has_nameless_runtime;
}

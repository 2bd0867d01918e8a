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
static bool tells_capability(int64_t attribute) {
    for (size_t i = 0; i < FS_COUNT(attributes); i++)
        if (attributes[i].attribute == attribute)
            return true;
    return false;
}

static bool may_tell_capability(int64_t attribute) {
    return attribute < 0 || tells_capability(attribute);
}

static bool may_follow_from_capability(int64_t attribute) {
    const struct fs_gpu_property *row = fs_gpu_property_find((uint64_t)attribute);
    return !row || row->property_kind != FS_PROPERTY_KIND_INPUT;
}

/* What the code has last put into a register, if that is a constant; otherwise -1. */
static int64_t after_step(const struct fs_operation *step, uint8_t watched, int64_t value) {
    if (step->code == FS_OP_CALL)
        return -1;
    if (step->to.kind != FS_OPERAND_REGISTER || step->to.base != watched)
        return value;
    return step->code == FS_OP_MOVE && step->a.kind == FS_OPERAND_NUMBER ? step->a.number : -1;
}

static bool goes_to(struct fs_graph *graph, const struct fs_operation *step, uint64_t callee) {
    uint64_t target = (uint64_t)step->a.number;
    if (step->a.kind == FS_OPERAND_MEMORY)
        return fs_pointer_at(graph->program, target) == callee;
    return step->a.kind == FS_OPERAND_NUMBER && fs_code_destination(graph->code, target) == callee;
}

/*
 * Whether the function at the edge's start may ask `callee` for an attribute that `matters`, which
 * is given -1 for one that is no constant. Two calls may share their last instructions, so a
 * constant also counts where the code jumps with it.
 */
static bool may_ask_for(struct fs_graph *graph, const struct fs_edge *edge, uint32_t callee,
                        bool (*matters)(int64_t attribute)) {
    enum { FARTHEST_DECODED = 1 << 16 };
    if (edge->kind > FS_REFERENCE_JUMP || edge->site > FARTHEST_DECODED)
        return true;
    struct fs_extent function =
        fs_function_at(graph->program, fs_get_node(graph, edge->from)->address);
    uint64_t query = fs_get_node(graph, callee)->address;
    uint64_t end = FS_MIN(function.end, function.start + FARTHEST_DECODED);
    bool has_call = false;
    int64_t value = -1;
    for (uint64_t at = function.start; at < end;) {
        struct fs_instruction room;
        const struct fs_instruction *instruction = fs_code_instruction(graph->code, at, &room);
        if (!instruction)
            return true;
        at += instruction->length;
        for (size_t i = 0; i < instruction->count; i++) {
            const struct fs_operation *step = &instruction->operations[i];
            bool jumps = step->code == FS_OP_JUMP && step->condition == FS_ALWAYS;
            bool calls = (jumps || step->code == FS_OP_CALL) && goes_to(graph, step, query);
            if (calls ? matters(value) : jumps && tells_capability(value))
                return true;
            has_call |= calls;
            value = jumps ? -1 : after_step(step, graph->program->convention->arguments[1], value);
        }
    }
    return !has_call;
}

bool fs_edge_asks_only_for_input(struct fs_graph *graph, const struct fs_edge *edge,
                                 uint32_t callee) {
    return fs_get_node(graph, callee)->call == FS_CALL_ATTRIBUTE &&
           !may_ask_for(graph, edge, callee, may_follow_from_capability);
}

static bool is_own_reading(struct fs_graph *graph, uint32_t callee, struct fs_edge *edge) {
    const struct fs_graph_node *caller = fs_get_node(graph, edge->from);
    if (caller->kind != FS_NODE_FUNCTION || caller->call ||
        fs_code_destination(graph->code, caller->address) != caller->address ||
        !fs_edge_is_real(graph, edge) ||
        fs_symbol_is_of_cub_or_thrust(fs_node_name(graph, edge->from)))
        return false;
    return fs_get_node(graph, callee)->call != FS_CALL_ATTRIBUTE ||
           may_ask_for(graph, edge, callee, may_tell_capability);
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

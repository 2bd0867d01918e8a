#include "launch/graph/graph.h"

#include "base/map.h"
#include "launch/graph/search.h"

enum { MOST_EDGES = 16 << 20, MOST_NODES = 6 << 20, MOST_CHECKED_INSTRUCTIONS = 8 << 20 };
enum { USUAL_EDGES = 12, LOOK_AHEAD = 8, LONGEST_CALL = 5, WIDEST_LOAD = 32 };

struct graph_builder {
    struct fs_graph *graph;
    bool is_too_large;
};

static void release(void *value) {
    struct fs_graph *graph = value;
    fs_buffer_deinit(&graph->nodes);
    fs_buffer_deinit(&graph->edges);
    fs_index_deinit(&graph->data_nodes);
}

static uint32_t add_node(struct fs_graph *graph, uint64_t address, enum fs_node_kind kind) {
    struct fs_graph_node node = {.address = address, .kind = (uint8_t)kind};
    fs_buffer_append(&graph->nodes, FS_KEY(node));
    return fs_node_count(graph) - 1;
}

static uint32_t edge_count(const struct fs_graph *graph) {
    return (uint32_t)(graph->edges.size / sizeof(struct fs_edge));
}

/* No edge before `first_alike` comes from the same node, which spares looking at those. */
static void add_edge(struct graph_builder *builder, uint32_t to, struct fs_edge edge,
                     uint32_t first_alike) {
    struct fs_graph *graph = builder->graph;
    struct fs_graph_node *node = fs_get_node(graph, to);
    builder->is_too_large |= edge_count(graph) > MOST_EDGES;
    if (!to || !edge.from || builder->is_too_large)
        return;
    struct fs_edge *last = fs_get_edge(graph, node->last_edge);
    if (node->last_edge >= first_alike && last->from == edge.from && last->kind == edge.kind &&
        !last->is_doubtful) {
        last->site = edge.is_doubtful ? last->site : edge.site;
        return;
    }
    edge.previous = node->last_edge;
    node->last_edge = edge_count(graph);
    fs_buffer_append(&graph->edges, FS_KEY(edge));
}

/* Gives the destination's node, which for data may be a new one. */
static uint32_t node_for(struct graph_builder *builder, const struct fs_destination *destination) {
    struct fs_graph *graph = builder->graph;
    builder->is_too_large |= fs_node_count(graph) > MOST_NODES;
    if (!destination->data || builder->is_too_large)
        return destination->node;
    uint32_t *number = fs_index_slot(&graph->data_nodes, destination->data);
    if (!*number)
        *number = add_node(graph, destination->data, FS_NODE_DATA);
    struct fs_graph_node *node = fs_get_node(graph, *number);
    if (destination->is_anchor && !node->is_anchor)
        *FS_PUSH(graph->program->arena, graph->anchors) = destination->data;
    node->is_anchor |= destination->is_anchor;
    if (destination->is_direct) {
        node->is_read |= destination->reference_kind == FS_REFERENCE_READ;
        node->is_written |= destination->reference_kind == FS_REFERENCE_WRITE;
        node->is_indexed |= destination->is_indexed;
    }
    return *number;
}

static uint32_t pointed_node(struct graph_builder *builder, uint64_t address) {
    struct fs_destination destination = fs_pointed_at(builder->graph->program, address);
    return node_for(builder, &destination);
}

/* The callers of such an import are never sought. Leaving them out halves the edges. */
static bool is_plain_import(struct fs_graph *graph, uint32_t node) {
    enum fs_call_kind call = fs_node_call(graph, node);
    return call ? call > FS_CALL_RUNTIME && call != FS_CALL_REGISTRAR
                : !fs_is_cuda_name(fs_import_at(graph->program, fs_get_node(graph, node)->address));
}

static bool add_function(void *context, const struct fs_searched_function *function) {
    struct graph_builder *builder = context;
    struct fs_graph *graph = builder->graph;
    uint32_t first_edge = edge_count(graph);
    uint64_t size = function->extent.end - function->extent.start;
    FS_EACH(found, function->destinations)
        if (found->data)
            fs_index_prefetch(&graph->data_nodes, found->data);
        else
            __builtin_prefetch(fs_get_node(graph, found->node));
    FS_EACH(found, function->destinations) {
        uint32_t node = node_for(builder, found);
        graph->is_incomplete |= found->begins_large_model;
        if (!node)
            continue;
        struct fs_graph_node *to = fs_get_node(graph, node);
        if (to->is_kernel)
            fs_get_node(graph, function->node)->names_kernel = true;
        if (found->reference_kind == FS_REFERENCE_CALL && !found->is_doubtful) {
            to->calls++;
            to->final_calls += size - found->site <= LONGEST_CALL;
        }
        if (to->kind != FS_NODE_IMPORT || !is_plain_import(graph, node))
            add_edge(builder, node,
                     (struct fs_edge){.from = function->node,
                                      .site = found->site,
                                      .kind = found->edge_kind,
                                      .is_doubtful = found->is_doubtful},
                     first_edge);
    }
    return !builder->is_too_large;
}

uint32_t fs_node_by_address(const struct fs_graph *graph, uint64_t address) {
    return fs_code_node_at(graph->program, address) ?: fs_index_get(&graph->data_nodes, address);
}

uint32_t fs_node_holding(const struct fs_graph *graph, uint64_t address) {
    size_t count = FS_COUNT_UP_TO(graph->anchors, address);
    const struct fs_segment *segment = count ? fs_segment_at(graph->program, address) : NULL;
    return segment && graph->anchors.items[count - 1] >= segment->address
               ? fs_index_get(&graph->data_nodes, graph->anchors.items[count - 1])
               : 0;
}

/*
 * Adds edges from the objects that may hold the word at `pointer`. That is the nearest one before
 * it, and any that starts just before that: code refers to a virtual table by its header, and a
 * compiler may fold a constant index into a table's address.
 */
static void add_holders(struct graph_builder *builder, uint64_t pointer, uint32_t to) {
    enum { TABLE_HEADER = 16, FOLDED_INDEX = 128 };
    struct fs_graph *graph = builder->graph;
    struct fs_edge edge = {.from = fs_node_holding(graph, pointer), .kind = FS_REFERENCE_ADDRESS};
    uint64_t nearest = fs_get_node(graph, edge.from)->address;
    add_edge(builder, to, edge, 0);
    for (size_t count = edge.from ? FS_COUNT_UP_TO(graph->anchors, nearest - 1) : 0; count;
         count--) {
        uint64_t before = graph->anchors.items[count - 1];
        bool is_header = nearest - before <= TABLE_HEADER && !fs_pointer_at(graph->program, before);
        edge.from = fs_node_by_address(graph, before);
        if (nearest - before > (graph->program->absolute ? FOLDED_INDEX : TABLE_HEADER))
            break;
        if (before % sizeof pointer == 0 &&
            (is_header || fs_get_node(graph, edge.from)->is_indexed))
            add_edge(builder, to, edge, 0);
    }
}

/*
 * A pointer into the middle of a function is usually a case of a switch, whose table that function
 * reads itself. Otherwise the function hides another, whose start no table of the file gives.
 */
static void note_inner_pointer(struct fs_graph *graph, struct fs_pointer pointer) {
    enum { MOST_USERS = 16 };
    const struct fs_program *program = graph->program;
    uint32_t function = fs_node_by_address(graph, fs_function_at(program, pointer.target).start);
    size_t seen = 0;
    if (!function)
        return;
    FS_EACH_EDGE(edge, graph, fs_node_holding(graph, pointer.address))
        if (edge->from == function || ++seen == MOST_USERS)
            return;
    *FS_PUSH(program->arena, graph->hidden_entries) = pointer.target;
}

static void add_pointers(struct graph_builder *builder) {
    struct fs_graph *graph = builder->graph;
    const struct fs_program *program = graph->program;
    FS_EACH(symbol, program->symbols)
        if (!symbol->is_function)
            pointed_node(builder, symbol->address);
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    size_t count = program->pointers.count;
    uint32_t *pointed = FS_NEW(&scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        pointed[i] = pointed_node(builder, program->pointers.items[i].target);
    fs_addresses_sort(&graph->anchors);
    FS_EACH(pointer, program->pointers) {
        const struct fs_segment *segment = fs_segment_at(program, pointer->address);
        uint32_t to = segment && !segment->binds ? pointed[pointer - program->pointers.items] : 0;
        __builtin_prefetch(fs_get_node(
            graph,
            pointed[FS_MIN((size_t)(pointer - program->pointers.items) + LOOK_AHEAD, count - 1)]));
        /* A vector load reads the next pointers too. */
        for (uint64_t back = 0; to && back < WIDEST_LOAD; back += sizeof pointer->address) {
            uint32_t from = fs_index_get(&graph->data_nodes, pointer->address - back);
            if (!back || fs_get_node(graph, from)->is_read)
                add_edge(builder, to, (struct fs_edge){.from = from, .kind = FS_REFERENCE_ADDRESS},
                         0);
        }
        if (to) {
            fs_get_node(graph, to)->is_in_table = true;
            add_holders(builder, pointer->address, to);
        } else if (segment && !segment->binds) {
            note_inner_pointer(graph, *pointer);
        }
    }
}

struct fs_graph *fs_graph_build(struct fs_pool *pool, struct fs_code *code,
                                const struct fs_start_up *start_up) {
    const struct fs_program *program = code->program;
    struct fs_graph *graph = fs_alloc_owner(program->arena, sizeof *graph, release);
    struct graph_builder builder = {.graph = graph};
    static const uint8_t nothing[sizeof(struct fs_graph_node) + sizeof(struct fs_edge)];
    graph->code = code;
    graph->program = program;
    /* Such room comes in huge pages, and is paid for only as it is used. */
    size_t functions = FS_MIN(program->function_starts.count, MOST_NODES);
    fs_buffer_try_reserve(&graph->nodes, functions * 3 / 2 * sizeof(struct fs_graph_node));
    fs_buffer_try_reserve(&graph->edges, functions * USUAL_EDGES * sizeof(struct fs_edge));
    fs_buffer_append(&graph->nodes, (struct fs_span){nothing, sizeof(struct fs_graph_node)});
    fs_buffer_append(&graph->edges, (struct fs_span){nothing, sizeof(struct fs_edge)});
    if (program->function_starts.count + program->imports.count > MOST_NODES)
        return NULL;
    FS_EACH(start, program->function_starts)
        add_node(graph, *start, FS_NODE_FUNCTION);
    for (size_t i = 0; i < program->imports.count; i++)
        add_node(graph, FS_FIRST_IMPORT + i * FS_IMPORT_SPACING, FS_NODE_IMPORT);
    FS_EACH(wrapper, start_up->wrappers)
        FS_EACH(symbol, wrapper->symbols) {
            uint32_t node = symbol->is_variable ? 0 : pointed_node(&builder, symbol->handle);
            fs_get_node(graph, node)->is_kernel = node != 0;
        }
    builder.is_too_large |= !fs_search_program(pool, code, start_up, add_function, &builder);
    add_pointers(&builder);
    fs_addresses_sort(&graph->hidden_entries);
    if (builder.is_too_large)
        return NULL;
    fs_graph_name_nodes(graph, start_up);
    return graph;
}

static bool names_other_code(const struct fs_instruction *instruction, struct fs_extent own) {
    for (size_t i = 0; i < instruction->count; i++) {
        const struct fs_operation *operation = &instruction->operations[i];
        uint64_t target = (uint64_t)operation->a.number;
        if (operation->code == FS_OP_ADDRESS ||
            (operation->code >= FS_OP_JUMP && operation->a.kind == FS_OPERAND_NUMBER &&
             (target < own.start || target >= own.end)))
            return true;
    }
    return false;
}

/*
 * Decodes from some way before the site. x86 decoding that begins in the middle of an instruction
 * finds the true boundaries within a few more.
 */
static bool has_instruction(struct fs_graph *graph, const struct fs_edge *edge) {
    enum { RUN_UP = 96, LONGEST_OPCODE = 3 };
    struct fs_instruction instruction;
    uint64_t site = fs_get_node(graph, edge->from)->address + edge->site;
    for (uint64_t address = site - FS_MIN(edge->site, RUN_UP); address <= site;
         graph->checked_instructions++) {
        if (!fs_code_decode(graph->code, address, &instruction))
            address++;
        else if (address + instruction.length <= site)
            address += instruction.length;
        else
            return site - address <= (edge->kind == FS_REFERENCE_ADDRESS ? LONGEST_OPCODE : 1) &&
                   names_other_code(&instruction, fs_function_at(graph->program, site));
    }
    return true;
}

bool fs_edge_is_real(struct fs_graph *graph, struct fs_edge *edge) {
    enum { REAL = 1, CHANCE };
    if (!edge->is_doubtful || graph->checked_instructions > MOST_CHECKED_INSTRUCTIONS)
        return true;
    if (!edge->checked)
        edge->checked = has_instruction(graph, edge) ? REAL : CHANCE;
    return edge->checked == REAL;
}

bool fs_edge_is_hidden(const struct fs_graph *graph, const struct fs_edge *edge) {
    const struct fs_graph_node *from = fs_get_node(graph, edge->from);
    size_t count = FS_COUNT_UP_TO(graph->hidden_entries, from->address + edge->site);
    return from->kind == FS_NODE_FUNCTION && count &&
           graph->hidden_entries.items[count - 1] > from->address;
}

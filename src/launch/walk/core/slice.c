#include "launch/walk/core/slice.h"

uint32_t fs_slice_node_at(const struct fs_slice *slice, uint64_t address) {
    enum { LOWEST_ADDRESS = 256 };
    if (address < LOWEST_ADDRESS)
        return 0;
    uint32_t node = fs_index_get(&slice->by_address, address);
    if (!node && address >= slice->data.start && address < slice->data.end) {
        node = fs_node_holding(slice->graph, address);
        node = fs_goal_of(slice, node) ? 0 : node;
    }
    return fs_in_slice(slice, node) ? node : 0;
}

fs_node_list fs_launchers_of(struct fs_arena *arena, const struct fs_slice *slice,
                             const struct fs_goal *goal) {
    enum { MOST_STUBS = 16 };
    FS_AUTO_INDEX struct fs_index seen = {0};
    struct fs_graph *graph = slice->graph;
    fs_node_list launchers = {0};
    uint32_t stubs[MOST_STUBS] = {fs_node_by_address(graph, goal->address)};
    for (size_t next = 0, count = 1; next < count; next++)
        FS_EACH_EDGE(edge, graph, stubs[next]) {
            uint32_t node = edge->from;
            if (!fs_in_slice(slice, node) || fs_goal_of(slice, node) ||
                fs_get_node(graph, node)->kind != FS_NODE_FUNCTION ||
                !fs_edge_is_real(graph, edge) || (*fs_index_slot(&seen, node))++)
                continue;
            if (count < MOST_STUBS && fs_node_is_stub_of(graph, node, stubs[0]))
                stubs[count++] = node;
            else
                *FS_PUSH(arena, launchers) = node;
        }
    return launchers;
}

uint32_t fs_goal_of_stub(struct fs_slice *slice, uint32_t node) {
    struct fs_slice_node *own = &slice->nodes[node];
    const struct fs_child *child = &slice->children.items[own->last_child];
    if (!fs_goal_of(slice, child->node))
        return 0;
    if (!(own->flags & FS_STUB_CHECKED)) {
        bool is_stub = true;
        FS_EACH_CHILD(other, slice, node)
            is_stub &= other->node == child->node;
        is_stub = is_stub && fs_node_is_stub_of(slice->graph, node, child->node);
        own->flags |= FS_STUB_CHECKED | (is_stub ? FS_STUB : 0);
    }
    return own->flags & FS_STUB ? child->node : 0;
}

bool fs_has_caller_in_slice(const struct fs_slice *slice, uint32_t node) {
    FS_EACH_EDGE(edge, slice->graph, node)
        if (edge->from != node && fs_in_slice(slice, edge->from) &&
            fs_edge_is_real(slice->graph, edge))
            return true;
    return false;
}

size_t fs_count_uncovered(const struct fs_slice *slice, uint32_t first) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_INDEX struct fs_index seen = {0};
    fs_node_list found = {0};
    *FS_PUSH(&scratch, found) = first;
    for (size_t next = 0; next < found.count; next++)
        FS_EACH_CHILD(child, slice, found.items[next])
            if (!(slice->nodes[child->node].flags & FS_COVERED) &&
                !(*fs_index_slot(&seen, child->node))++)
                *FS_PUSH(&scratch, found) = child->node;
    return found.count;
}

static void mark_beneath(struct fs_slice *slice, uint32_t first, unsigned flag,
                         enum fs_doubt doubt) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_node_list pending = {0};
    *FS_PUSH(&scratch, pending) = first;
    while (pending.count) {
        uint32_t node = pending.items[--pending.count];
        if (slice->nodes[node].flags & flag)
            continue;
        slice->nodes[node].flags |= (uint16_t)flag;
        if (flag == FS_UNEXPLORED)
            slice->nodes[node].doubt = (uint8_t)doubt;
        if (flag == FS_SETTLED && fs_goal_of(slice, node))
            fs_touch(fs_goal_of(slice, node), doubt, true);
        FS_EACH_CHILD(child, slice, node)
            *FS_PUSH(&scratch, pending) = child->node;
    }
}

void fs_mark_beneath(struct fs_slice *slice, uint32_t first, unsigned flag) {
    mark_beneath(slice, first, flag, FS_DOUBT_NOT_FOLLOWED);
}

void fs_mark_unexplored(struct fs_slice *slice, uint32_t first, enum fs_doubt doubt) {
    mark_beneath(slice, first, FS_UNEXPLORED, doubt);
}

/* Opt-ins can lie anywhere, so a walk that checks limits never has enough of a goal. */
static bool is_wanted(const struct fs_reach_query *query, const struct fs_goal *goal) {
    if (query->seeks_causes_of)
        return !goal->seen.is_touched;
    return query->checks_limits || goal->route->reach != FS_REACH_REACHED;
}

void fs_mark_wanted(struct fs_slice *slice) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_node_list wanted = {0};
    FS_EACH(node, slice->members) {
        const struct fs_goal *goal = fs_goal_of(slice, *node);
        slice->nodes[*node].flags &= (uint16_t)~FS_WANTED;
        if (goal && is_wanted(slice->query, goal))
            *FS_PUSH(&scratch, wanted) = *node;
    }
    for (size_t next = 0; next < wanted.count; next++) {
        uint32_t node = wanted.items[next];
        FS_EACH_EDGE(edge, slice->graph, node)
            if ((slice->nodes[edge->from].flags & (FS_IN_SLICE | FS_WANTED)) == FS_IN_SLICE) {
                slice->nodes[edge->from].flags |= FS_WANTED;
                *FS_PUSH(&scratch, wanted) = edge->from;
            }
    }
}

bool fs_check_settled(struct fs_slice *slice, uint32_t node, uint64_t *work) {
    if (slice->nodes[node].flags & FS_SETTLED)
        return true;
    FS_EACH_CHILD(child, slice, node) {
        const struct fs_goal *goal = fs_goal_of(slice, child->node);
        ++*work;
        if (goal ? !goal->seen.is_touched : !(slice->nodes[child->node].flags & FS_SETTLED))
            return false;
    }
    slice->nodes[node].flags |= FS_SETTLED;
    return true;
}

/*
 * A library hands a function to Python or PyTorch by taking its address while it starts. Code that
 * asks about the GPU itself may choose what it hands over, so it has to be walked.
 */
static bool is_registration(const struct fs_slice *slice, uint32_t node,
                            const struct fs_edge *edge) {
    const struct fs_graph_node *from = fs_get_node(slice->graph, edge->from);
    return !slice->query->is_program && edge->kind == FS_REFERENCE_ADDRESS &&
           from->registrar_distance && !fs_goal_of(slice, node) &&
           from->ask_distance != FS_ASKS_DIRECTLY;
}

static void index_member(struct fs_slice *slice, uint32_t node) {
    const struct fs_graph_node *member = fs_get_node(slice->graph, node);
    const struct fs_segment *segment = fs_segment_at(slice->graph->program, member->address);
    struct fs_extent *data = &slice->data;
    *fs_index_slot(&slice->by_address, member->address) = node;
    if (segment && member->kind == FS_NODE_DATA && !fs_goal_of(slice, node))
        *data =
            (struct fs_extent){data->end ? FS_MIN(data->start, member->address) : member->address,
                               FS_MAX(data->end, segment->address + segment->size)};
}

static void add_member(struct fs_slice *slice, uint32_t node) {
    if (!fs_in_slice(slice, node))
        *FS_PUSH(&slice->arena, slice->members) = node;
    slice->nodes[node].flags |= FS_IN_SLICE;
}

/* The walk does not enter kernels' stubs or CUDA's own functions, so the slice ends at them. */
static bool extends_slice(const struct fs_slice *slice, uint32_t node, struct fs_edge *edge) {
    const struct fs_graph_node *from = fs_get_node(slice->graph, edge->from);
    return edge->from != node && !fs_goal_of(slice, edge->from) && !from->is_cudas &&
           !from->is_kernel && !(slice->nodes[edge->from].flags & FS_CLOSED) &&
           fs_edge_is_real(slice->graph, edge);
}

static void find_members(struct fs_slice *slice) {
    slice->children.count = slice->members.count = slice->registered.count = 0;
    FS_PUSH(&slice->arena, slice->children); /* Index 0 ends each list of children. */
    for (size_t i = 0; i < slice->query->goals.count; i++) {
        uint32_t node = fs_node_by_address(slice->graph, slice->query->goals.items[i].address);
        if (node) {
            slice->nodes[node].goal = (uint32_t)i + 1;
            add_member(slice, node);
        }
    }
    for (size_t next = 0; next < slice->members.count; next++) {
        uint32_t node = slice->members.items[next];
        index_member(slice, node);
        FS_EACH_EDGE(edge, slice->graph, node) {
            if (!extends_slice(slice, node, edge))
                continue;
            if (is_registration(slice, node, edge)) {
                *FS_PUSH(&slice->arena, slice->registered) = node;
                continue;
            }
            struct fs_slice_node *from = &slice->nodes[edge->from];
            *FS_PUSH(&slice->arena, slice->children) = (struct fs_child){node, from->last_child};
            from->last_child = (uint32_t)slice->children.count - 1;
            add_member(slice, edge->from);
        }
    }
}

void fs_slice_init(struct fs_slice *slice, struct fs_graph *graph, struct fs_reach_query *query) {
    *slice = (struct fs_slice){.graph = graph, .query = query};
    slice->nodes = FS_NEW(&slice->arena, struct fs_slice_node, fs_node_count(graph));
    find_members(slice);
}

void fs_slice_deinit(struct fs_slice *slice) {
    fs_index_deinit(&slice->by_address);
    fs_arena_deinit(&slice->arena);
}

void fs_slice_drop_closed(struct fs_slice *slice) {
    FS_EACH(node, slice->members) {
        slice->nodes[*node].flags &= (uint16_t)~FS_IN_SLICE;
        slice->nodes[*node].last_child = 0;
    }
    find_members(slice);
}

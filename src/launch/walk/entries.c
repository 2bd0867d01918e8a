#include "launch/walk/entries.h"

#include "launch/program/split_off.h"
#include "launch/walk/core/footprint.h"
#include "launch/walk/core/routes.h"
#include "launch/walk/guards.h"
#include "launch/walk/start.h"

/* One entry may lead to all of a library's kernels, as the function that runs a graph does. */
static uint64_t steps_for(const struct fs_walker *walker, uint32_t entry) {
    return walker->budget.entry + walker->budget.node * fs_count_uncovered(&walker->slice, entry);
}

static void walk_entry(struct fs_walker *walker, uint32_t node, bool is_sure) {
    struct fs_slice *slice = &walker->slice;
    if (fs_goal_of(slice, node)) {
        fs_escape_node(walker, node, FS_INTO_CALL, false);
        return;
    }
    if (fs_get_node(walker->graph, node)->kind == FS_NODE_DATA) {
        FS_EACH_CHILD(child, slice, node)
            fs_worklist_add(walker->worklist, child->node,
                            is_sure ? FS_SURE_ENTRY : FS_UNSURE_ENTRY);
        fs_mark_beneath(slice, node, FS_COVERED);
        return;
    }
    if (walker->query->seeks_causes_of && !walker->query->is_program) {
        is_sure = false; /* which lets calls be skipped once all beneath them is settled */
        if (!(slice->nodes[node].flags & FS_WANTED))
            return;
    }
    enum fs_doubt given_up = walker->query->sm == FS_ANY_GPU
                                 ? FS_DOUBT_BUDGET
                                 : fs_start_at(walker, node, is_sure, steps_for(walker, node));
    if (given_up)
        fs_mark_unexplored(slice, node, given_up);
    fs_mark_beneath(slice, node, FS_COVERED);
    if (walker->tested)
        fs_mark_beneath(slice, node, FS_GUARDED);
}

static void walk_listed(struct fs_walker *walker) {
    bool is_sure;
    for (uint32_t node; (node = fs_worklist_take(walker->worklist, &is_sure));)
        walk_entry(walker, node, is_sure);
}

static bool is_kernel_stub(struct fs_walker *walker, uint32_t node) {
    const struct fs_slice *slice = &walker->slice;
    uint32_t child = fs_any_child(slice, node);
    return fs_goal_of(slice, node) ||
           (fs_goal_of(slice, child) && fs_node_is_stub_of(walker->graph, node, child)) ||
           fs_span_has(fs_node_name(walker->graph, node), FS_LITERAL("__device_stub_"));
}

static bool is_exported(const struct fs_walker *walker, uint64_t address) {
    const struct fs_symbol *symbol = fs_symbol_at(walker->graph->program, address);
    return symbol && symbol->exported;
}

/*
 * A weak symbol is a template's instance, which other files may or may not call. If nothing in the
 * file refers to it, though, it was instantiated for them.
 */
static enum fs_entry_certainty certainty_as_export(struct fs_walker *walker, uint32_t node) {
    const struct fs_symbol *symbol =
        fs_symbol_at(walker->graph->program, fs_get_node(walker->graph, node)->address);
    if (!symbol || !symbol->exported || is_kernel_stub(walker, node))
        return FS_NO_ENTRY;
    bool may_be_internal = symbol->weak && fs_has_caller_in_slice(&walker->slice, node);
    return may_be_internal || !symbol->is_function ? FS_UNSURE_ENTRY : FS_SURE_ENTRY;
}

static void walk_outermost_exports(struct fs_walker *walker) {
    struct fs_slice *slice = &walker->slice;
    fs_mark_wanted(slice);
    FS_EACH(node, slice->members)
        if ((slice->nodes[*node].flags & (FS_COVERED | FS_WANTED)) == FS_WANTED &&
            !fs_has_caller_in_slice(&walker->slice, *node))
            fs_worklist_add(walker->worklist, *node, certainty_as_export(walker, *node));
    walk_listed(walker);
}

/* An export that the library itself calls behind a test of the GPU is taken to be internal. */
static void walk_inner_exports(struct fs_walker *walker) {
    struct fs_slice *slice = &walker->slice;
    fs_mark_wanted(slice);
    for (size_t i = slice->members.count; i-- > 0;) {
        uint32_t node = slice->members.items[i];
        unsigned flags = slice->nodes[node].flags;
        bool is_covered = flags & FS_COVERED;
        if ((flags & (FS_GUARDED | FS_UNEXPLORED)) || !(flags & FS_WANTED))
            continue;
        enum fs_entry_certainty certainty = certainty_as_export(walker, node);
        fs_name_only_first_entries(walker, is_covered);
        if (certainty == FS_SURE_ENTRY || !is_covered)
            fs_worklist_add(walker->worklist, node, certainty);
        walk_listed(walker);
    }
}

/*
 * A program exports a function because a library calls it, unless it was linked to export all. Its
 * entry point tells which. In that case, those that it calls itself are taken to be internal.
 */
static bool is_root_export(struct fs_walker *walker, uint32_t node) {
    bool exports_on_demand =
        walker->query->is_program && !is_exported(walker, walker->graph->program->entry);
    return is_exported(walker, fs_get_node(walker->graph, node)->address) &&
           (exports_on_demand || !(walker->slice.nodes[node].flags & FS_COVERED));
}

/*
 * Whether code that the graph lacks may call it: a function that has no node, or whatever reads a
 * table that nothing in the graph refers to. At a fixed address, code may reach a table from any
 * offset, even from its end, so there a table counts unless the walk has covered it. The graph also
 * lacks the table of a switch, which may be the only way to a part that was split off.
 */
static bool has_unseen_caller(struct fs_walker *walker, uint32_t node) {
    bool is_in_known_table = false;
    FS_EACH_EDGE(edge, walker->graph, node) {
        const struct fs_graph_node *from = fs_get_node(walker->graph, edge->from);
        if (fs_edge_is_hidden(walker->graph, edge) && fs_edge_is_real(walker->graph, edge))
            return true;
        is_in_known_table |=
            from->kind == FS_NODE_DATA && ((from->last_edge && !walker->graph->program->absolute) ||
                                           (walker->slice.nodes[edge->from].flags & FS_COVERED));
    }
    const struct fs_graph_node *own = fs_get_node(walker->graph, node);
    if (own->kind == FS_NODE_FUNCTION && !(walker->slice.nodes[node].flags & FS_COVERED) &&
        !fs_has_caller_in_slice(&walker->slice, node) &&
        fs_is_split_off_case(walker->graph->code, own->address))
        return true;
    return own->is_in_table && !is_in_known_table;
}

/*
 * Finalisers and the entries of tables that the linker gathers are called from outside the graph,
 * and so may any export be. No goal beneath them can be unused.
 */
static void walk_other_roots(struct fs_walker *walker) {
    struct fs_slice *slice = &walker->slice;
    fs_mark_wanted(slice);
    for (size_t i = slice->members.count; i-- > 0;) {
        uint32_t node = slice->members.items[i];
        bool is_wanted = (slice->nodes[node].flags & FS_WANTED) || fs_goal_of(slice, node);
        if (is_wanted && !fs_get_node(walker->graph, node)->is_cudas &&
            (is_root_export(walker, node) || has_unseen_caller(walker, node))) {
            fs_worklist_add(walker->worklist, node, FS_UNSURE_ENTRY);
            walk_listed(walker);
        }
    }
}

static void add_start(struct fs_walker *walker, uint64_t address) {
    uint32_t node =
        fs_node_by_address(walker->graph, fs_function_at(walker->graph->program, address).start);
    if (fs_in_slice(&walker->slice, node))
        fs_worklist_add(walker->worklist, node, FS_SURE_ENTRY);
}

/* A guard that was found closed on its own shows its cause on its own too. */
static void reopen_guards(struct fs_walker *walker, const struct fs_reach_query *first) {
    FS_EACH(node, first->closed_guards)
        if (fs_in_slice(&walker->slice, *node))
            fs_start_at(walker, *node, false, walker->budget.entry);
    fs_mark_wanted(&walker->slice);
}

void fs_walk_to_goals(struct fs_graph *graph, struct fs_reach_query *query) {
    struct fs_walker walker;
    fs_walker_init(&walker, graph, query);
    if (query->seeks_causes_of)
        reopen_guards(&walker, query->seeks_causes_of);
    else if (!query->is_program && query->sm != FS_ANY_GPU)
        fs_close_guards(&walker);
    FS_EACH(node, walker.slice.registered)
        fs_worklist_add(walker.worklist, *node, FS_SURE_ENTRY);
    add_start(&walker, graph->program->entry);
    FS_EACH(initializer, graph->program->initializers)
        add_start(&walker, *initializer);
    walk_listed(&walker);
    /* What a library registers is what its users call, so exports serve for the goals left. */
    if (!query->is_program) {
        walk_outermost_exports(&walker);
        walk_inner_exports(&walker);
    }
    walk_other_roots(&walker);
    while (walker.has_skipped_code && fs_worklist_add_deferred(walker.worklist))
        walk_listed(&walker);
    FS_EACH(goal, query->goals)
        fs_conclude(&walker, goal);
    query->steps = walker.steps;
    fs_walker_deinit(&walker);
}

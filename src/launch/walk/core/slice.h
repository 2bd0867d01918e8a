/*
 * The backward slice of the call graph: the functions and tables from which a goal can be reached.
 * The walk follows every call into the slice, and other calls only for their results.
 */
#ifndef FS_LAUNCH_WALK_CORE_SLICE_H
#define FS_LAUNCH_WALK_CORE_SLICE_H

#include "launch/walk/core/query.h"

typedef FS_ARRAY(uint32_t) fs_node_list;

/* A node lies beneath another if a chain of calls or references within the slice leads to it. */
enum {
    FS_IN_SLICE = 1 << 0,
    FS_COVERED = 1 << 1,    /* it lies beneath an entry that was walked */
    FS_GUARDED = 1 << 2,    /* and that walk met a test of the GPU */
    FS_UNEXPLORED = 1 << 3, /* it lies beneath code that the walk gave up on */
    FS_WANTED = 1 << 4,     /* it leads to a goal that is not reached yet */
    FS_CLOSED = 1 << 5,     /* a guard keeps it from every goal, whatever its arguments */
    FS_SETTLED = 1 << 6,    /* some path has come to each goal beneath it */
    FS_STUB_CHECKED = 1 << 7,
    FS_STUB = 1 << 8,       /* nvcc made it to launch its one goal */
    FS_SLOW_GUARD = 1 << 9, /* checking it as a guard took too long to do again for its callers */
};

struct fs_slice_node {
    uint32_t goal;       /* an index in the query, from 1; 0 if the node is no goal */
    uint32_t last_child; /* an index in `children` */
    uint16_t flags;
    uint8_t doubt; /* an fs_doubt: why it is unexplored */
};

/* A link in the list of the members that one node refers to. */
struct fs_child {
    uint32_t node, previous;
};

struct fs_slice {
    struct fs_graph *graph;
    struct fs_reach_query *query;
    struct fs_arena arena;
    struct fs_slice_node *nodes; /* one for each node of the graph */
    fs_node_list members;        /* the nodes in the slice, those nearest to a goal first */
    fs_node_list registered;     /* members that a library hands to Python or a framework */
    FS_ARRAY(struct fs_child) children;
    struct fs_index by_address;
    struct fs_extent data; /* no table in the slice lies outside this */
};

void fs_slice_init(struct fs_slice *slice, struct fs_graph *graph, struct fs_reach_query *query);
void fs_slice_deinit(struct fs_slice *slice);

/* Finds the slice again, without the closed nodes and those that led to goals only through them. */
void fs_slice_drop_closed(struct fs_slice *slice);

static inline bool fs_in_slice(const struct fs_slice *slice, uint32_t node) {
    return slice->nodes[node].flags & FS_IN_SLICE;
}

/* NULL if the node is no goal. */
static inline struct fs_goal *fs_goal_of(const struct fs_slice *slice, uint32_t node) {
    uint32_t number = slice->nodes[node].goal;
    return number ? &slice->query->goals.items[number - 1] : NULL;
}

/* One of the members that a node refers to, or 0. */
static inline uint32_t fs_any_child(const struct fs_slice *slice, uint32_t node) {
    return slice->children.items[slice->nodes[node].last_child].node;
}

/* `child` points to each member that the parent refers to. */
#define FS_EACH_CHILD(child, slice, parent)                                                        \
    for (const struct fs_child *child =                                                            \
             &(slice)->children.items[(slice)->nodes[parent].last_child];                          \
         (child)->node; (child) = &(slice)->children.items[(child)->previous])

/* The member that lies at the address, or the table in the slice that lies around it, or 0. */
uint32_t fs_slice_node_at(const struct fs_slice *slice, uint64_t address);

/* The functions that refer to a kernel, or to a stub that nvcc made for it. */
fs_node_list fs_launchers_of(struct fs_arena *arena, const struct fs_slice *slice,
                             const struct fs_goal *goal);

/* The kernel for which nvcc made this stub, or 0 if it is not the stub of a goal. */
uint32_t fs_goal_of_stub(struct fs_slice *slice, uint32_t node);

bool fs_has_caller_in_slice(const struct fs_slice *slice, uint32_t node);

/* How many nodes lie beneath this one that no entry has covered yet, itself included. */
size_t fs_count_uncovered(const struct fs_slice *slice, uint32_t first);

/* Sets one flag on a node and on all that lies beneath it. FS_SETTLED also touches the goals. */
void fs_mark_beneath(struct fs_slice *slice, uint32_t first, unsigned flag);

/* Sets FS_UNEXPLORED likewise. */
void fs_mark_unexplored(struct fs_slice *slice, uint32_t first, enum fs_doubt doubt);

/* Brings FS_WANTED up to date. */
void fs_mark_wanted(struct fs_slice *slice);

/* Sets FS_SETTLED if it has come true. Adds the children that it looked at to `*work`. */
bool fs_check_settled(struct fs_slice *slice, uint32_t node, uint64_t *work);

#endif

/* What all parts of one walk share: its inputs, its stack of calls, and its budget. */
#ifndef FS_LAUNCH_WALK_CORE_WALKER_H
#define FS_LAUNCH_WALK_CORE_WALKER_H

#include "launch/domain/state.h"
#include "launch/graph/flow.h"
#include "launch/walk/core/worklist.h"

/* A function this close to a question about the GPU is worth following for its answer. */
enum { FS_NEAR_QUESTION = 5 };

/*
 * Paths are joined only with others on the same track. One that is taken in no scenario would cost
 * the others precision. One that has seen an error would make their launches look like fallbacks.
 */
enum { FS_TRACKS = 4 };
static inline unsigned fs_track_of(const struct fs_state *state) {
    return (state->scenarios ? 0U : 1U) + (state->refusal == FS_REFUSAL_NOTICED ? 2U : 0U);
}

/* The states in which a call ends, by track; NULL for none. */
struct fs_exits {
    struct fs_state *returned[FS_TRACKS], *thrown[FS_TRACKS];
};

/* The state on the first track that has one, or NULL. */
static inline struct fs_state *fs_first_returned(const struct fs_exits *exits) {
    for (size_t track = 0; track < FS_TRACKS; track++)
        if (exits->returned[track])
            return exits->returned[track];
    return NULL;
}

/* One call that is being interpreted. */
struct fs_frame {
    struct fs_frame *caller;
    uint32_t node;
    uint32_t entry;            /* the function by which a user would know this path */
    unsigned depth;            /* of calls */
    unsigned optional_depth;   /* how many of the innermost calls lie outside the slice */
    uint64_t name;             /* a hash of the chain of calls */
    uint64_t key;              /* a hash of the function and its arguments */
    uint64_t site, after_call; /* the current instruction, and where its call returns to */
    uint32_t order;            /* of the current instruction */
    uint64_t last_step;        /* past which it is given up */
    struct fs_value stack;     /* the stack pointer at its start */
    bool calls_main;
    enum fs_doubt given_up; /* why the walk gave it up; 0 if it did not */
    struct fs_exits exits;
    struct fs_pending *pending; /* its paths that are still to be run */
};

/* In steps, each about one instruction. */
struct fs_step_budget {
    uint64_t all;     /* for the whole walk */
    uint64_t entry;   /* for one entry */
    uint64_t node;    /* and more, for each function that only it has led to so far */
    uint64_t guard;   /* for checking one guard */
    uint64_t priming; /* for priming the cache */
};

struct fs_walker {
    struct fs_graph *graph;
    struct fs_reach_query *query;
    struct fs_arena arena;
    struct fs_interpreter interpreter;
    struct fs_flow flow;
    struct fs_slice slice;

    /* Each of these belongs to the file of its name, and only that file can see inside it. */
    struct fs_worklist *worklist;
    struct fs_routes *routes;
    struct fs_cache *cache;
    struct fs_summaries *summaries;
    struct fs_callees *callees;
    struct fs_sharing *sharing;
    struct fs_writers *writers;

    /* What happens at a call instruction. It takes the state, and adds to the exits. */
    void (*on_call)(struct fs_walker *walker, struct fs_state *state, struct fs_value target,
                    struct fs_exits *exits);

    struct fs_frame *frame;
    struct fs_step_budget budget;
    uint64_t steps;
    uint64_t throwing_calls;     /* how many calls that may throw were not followed */
    uint64_t skipped_recursions; /* calls not made because an outer frame is making the same one */
    bool has_skipped_code;       /* some of the file's own code was not followed */

    bool has_callbacks;          /* some of it may be called from code that is not followed */
    bool has_threads;            /* other code may be running at the same time */
    struct fs_index useful_pads; /* by address: 1 if a clean-up leads to no goal, 2 if it does */

    bool writes_other_properties; /* see fs_write_properties */
    bool is_priming;              /* see cache.h */
    bool is_checking_guard;       /* see guards.h */

    /* These tell of the current entry. */
    bool tested;        /* the GPU has decided a branch, or may have */
    bool guard_is_open; /* the check of a guard came near a goal */
    bool has_refused;   /* the GPU has refused a call */

    /* The last launch that asked for too much. */
    struct fs_refused_launch {
        uint32_t node; /* of its goal; 0 for none */
        uint64_t call; /* the name of the instruction that makes it; 0 until a path comes there */
        struct fs_launch_sizes sizes;
    } refused_launch;
};

/* In such a program, nearly every call can be followed. */
static inline bool fs_is_small_program(const struct fs_walker *walker) {
    enum { MOST_NODES = 4000 };
    return fs_node_count(walker->graph) < MOST_NODES;
}

/* Priming and the check of a guard run a function whether or not anything calls it. */
static inline bool fs_is_on_real_path(const struct fs_walker *walker) {
    return !walker->is_priming && !walker->is_checking_guard;
}

/*
 * To be called when a path comes to a goal, or may do so unseen. False if that must go unrecorded,
 * as it must while the cache is primed or a guard is checked. Such a check then ends as open.
 */
bool fs_approach_goal(struct fs_walker *walker);

/* Leaves all that lies beneath the node undecided, unless another path reaches it. */
void fs_give_up_beneath(struct fs_walker *walker, uint32_t node, enum fs_doubt doubt);

static inline bool fs_checks_limits(const struct fs_walker *walker) {
    return walker->query->checks_limits;
}

/* See fs_sample_launches. */
static inline bool fs_is_sampling(const struct fs_walker *walker) {
    return fs_checks_limits(walker) && walker->query->sm == FS_ANY_GPU;
}

/* Leaves the path only those of its scenarios that are in `scenarios`. */
void fs_limit_scenarios(struct fs_state *state, uint64_t scenarios, enum fs_doubt doubt);

/* Why a choice by a value with these taints is in doubt. */
static inline enum fs_doubt fs_doubt_of(unsigned marks) {
    return (marks & (FS_DOUBTFUL | FS_STALE)) == FS_STALE ? FS_DOUBT_CHANGED_MEMORY
                                                          : FS_DOUBT_GPU_TEST;
}

/* Notes that the GPU has decided where this path goes. */
void fs_note_test(struct fs_walker *walker, struct fs_state *state);

/* Makes `into` stand for `state` too, and destroys that. True if `into` changed. */
bool fs_absorb_state(struct fs_walker *walker, struct fs_state *into, struct fs_state *state,
                     bool widens);

/* These take the state. It may be NULL for the first. */
void fs_add_exit(struct fs_walker *walker, struct fs_state *exits[FS_TRACKS],
                 struct fs_state *state);
void fs_return_with(struct fs_walker *walker, struct fs_state *state, struct fs_value result,
                    struct fs_exits *exits);

/* Moves the states of `from` into `exits`. */
void fs_add_exits(struct fs_walker *walker, struct fs_exits *exits, const struct fs_exits *from);
void fs_exits_destroy(struct fs_walker *walker, struct fs_exits *exits);

#endif

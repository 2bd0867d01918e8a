/* The control flow within functions. A point is one instruction, decoded when first needed. */
#ifndef FS_LAUNCH_GRAPH_FLOW_H
#define FS_LAUNCH_GRAPH_FLOW_H

#include "launch/program/code.h"

struct fs_point {
    uint64_t address;
    struct fs_point *next; /* NULL where control does not go straight on within the function */
    uint32_t order;        /* in postorder, so that higher ones run first, loops aside */
    uint8_t length, count;
    bool is_join; /* more than one way leads here */
    bool is_loop_head : 1;
    uint8_t ending : 2; /* what fs_is_dead_end found; 0 until it is needed */
    const struct fs_operation *operations;
};

/* Start with only `code` set. */
struct fs_flow {
    struct fs_code *code;
    struct fs_arena arena;
    struct fs_slab slab;
    struct fs_index stretch_numbers, functions_with_landings;
    FS_ARRAY(struct fs_stretch *) stretches;
    struct fs_stretch *latest;
    FS_ARRAY(struct fs_point *) points;
    FS_ARRAY(fs_landings) landings;
    uint32_t last_order;
    size_t landing_count;
};

/* Forgets all points. The flow can be used again. */
void fs_flow_deinit(struct fs_flow *flow);

/* NULL where there is no instruction, or past the limit on points. */
struct fs_point *fs_point_at(struct fs_flow *flow, uint64_t address);

/* Where the function goes on after an exception in the call that ends at `after_call`. */
struct fs_landing_pad {
    uint64_t address; /* 0 if it only passes the exception on */
    bool catches;     /* otherwise it cleans up, and then passes it on */
};
struct fs_landing_pad fs_landing_pad_of(struct fs_flow *flow, uint64_t after_call);

static inline const struct fs_operation *fs_point_exit(const struct fs_point *point) {
    const struct fs_operation *last = point->count ? &point->operations[point->count - 1] : NULL;
    return last && last->code >= FS_OP_JUMP ? last : NULL;
}

#endif

/* What the walk is asked: whether a program comes to certain addresses on one capability. */
#ifndef FS_LAUNCH_WALK_CORE_QUERY_H
#define FS_LAUNCH_WALK_CORE_QUERY_H

#include "cuda/launch_limits.h"
#include "launch/graph/graph.h"
#include "model/launch.h"

/* A kernel's host stub, a variable's host copy, or a function of CUDA. */
struct fs_goal {
    uint64_t address;
    uint64_t template_hash; /* see fs_template_of; 0 where the goal has no name */
    bool cannot_load;       /* this and the next two are as in fs_launch_question */
    int virtual_sm;
    const struct fs_body *body;
    struct fs_opt_ins opt_ins; /* what its launches are held against */
    bool supposes_success;     /* in a replay, the calls for it that the GPU refuses succeed */
    struct fs_route *route;    /* the answer */
    struct fs_goal_notes {
        bool is_touched;        /* some path came to it, or its address escaped */
        bool is_really_used;    /* on a path that does not suppose a refused call to succeed */
        enum fs_doubt doubt;    /* why the first such path proves nothing */
        uint32_t last_entry;    /* the entry from which a path last came to it, */
        uint64_t scenarios;     /* and in which scenarios paths from that entry have done so */
        bool is_refused;        /* the program had its unit loaded, which failed */
        bool has_fallback;      /* on noticing a refusal, the program made another launch */
        bool has_failed_opt_in; /* the GPU refused one */
        bool survives_refusal;  /* in a replay, such an error was not seen to be a dead end */
        bool needs_cause;       /* the graph leads here, yet the walk did not */
        struct fs_opt_ins opt_ins;
        struct fs_launch_sizes largest;
    } seen; /* filled during the walk */
};

/* Notes that the program may come to the goal, for a reason that does not prove it. */
void fs_touch(struct fs_goal *goal, enum fs_doubt doubt, bool is_real);

/* A hash that is the same for all instances of one template; 0 for an empty symbol. */
uint64_t fs_template_of(struct fs_span symbol);

/* As a query's capability: every test of the GPU goes both ways. */
enum { FS_OPEN_CAPABILITY = -1 };

struct fs_reach_query {
    struct fs_arena *arena; /* for the routes */
    int sm;
    fs_version runtime; /* 0 if it is not known */
    bool is_program;
    bool wants_every_answer; /* so the budget is large */
    /* Only a launch that exceeds a limit counts as coming to its goal. */
    bool checks_limits;
    struct fs_replay *replay; /* see replay.h; NULL in any other walk */
    /* Set in a walk that only asks whether any path comes to the goals that this query missed. */
    const struct fs_reach_query *seeks_causes_of;
    bool has_small_budget;            /* only the goals that are reached are of interest */
    FS_ARRAY(struct fs_goal) goals;   /* at different addresses */
    uint64_t steps;                   /* that the walk took */
    bool has_unknown_opt_in;          /* the walk met one for a kernel that it could not tell */
    FS_ARRAY(uint32_t) closed_guards; /* see guards.h */
    bool *was_entered; /* by node: the walk ran it in search of goals. NULL if nobody wants that */
};

#endif

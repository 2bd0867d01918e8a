/* What a file's host code does with its kernels. src/launch finds it out. */
#ifndef FS_MODEL_LAUNCH_H
#define FS_MODEL_LAUNCH_H

#include "base/text.h"
#include "model/module.h"

struct fs_file;

/* The names that start-up code registers for one unit. Only these can be used from the host. */
struct fs_registration {
    fs_strings kernels, variables;
};

/* Whether host code comes to a kernel, or to a unit's variables, on one capability. */
struct fs_launch_question {
    size_t unit;        /* index in the file */
    const char *symbol; /* NULL for the unit's variables, and for kernels without known names */
    int sm;

    /* Look-ups ignore the rest. */
    bool cannot_load;           /* the runtime refuses the kernel */
    int virtual_sm;             /* what the kernel that loads was compiled for, or 0 */
    bool is_for_listing;        /* the answer itself is shown, so it is worth more time */
    const struct fs_body *body; /* in a question about limits: the code that the GPU gets */
};

/*
 * An `sm` that asks about the call graph alone, whatever the GPU. The answer is unused or
 * undecided, and its entries are the functions that launch the kernel directly.
 */
enum { FS_ANY_GPU = 0 };

/* A `unit` that means `symbol` is a function of CUDA's runtime or driver, however it is linked. */
#define FS_CUDA_FUNCTION SIZE_MAX

typedef FS_ARRAY(struct fs_launch_question) fs_launch_questions;

/* docs/maintainers/launches.md says what each of these proves. */
enum fs_reach {
    FS_REACH_UNDECIDED,
    FS_REACH_UNUSED,  /* in the call graph, no root leads to it */
    FS_REACH_AVOIDED, /* the walk comes to it for some other capability, and not for this one */
    FS_REACH_REACHED, /* on some path to it, the GPU passes every test of the GPU */
};
const char *fs_reach_name(enum fs_reach reach);

/* Why an answer is undecided. */
enum fs_doubt {
    FS_DOUBT_NOT_FOLLOWED,
    FS_DOUBT_NO_PATH,
    FS_DOUBT_GPU_TEST,
    FS_DOUBT_CHANGED_MEMORY,
    FS_DOUBT_EXCEPTION,
    FS_DOUBT_MAY_NOT_RETURN,
    FS_DOUBT_UNSEEN_CALLER,
    FS_DOUBT_BUDGET,
    FS_DOUBT_UNKNOWN_JUMP,
    FS_DOUBT_INCOMPLETE_GRAPH,
    FS_DOUBT_ONLY_LOADED,
    FS_DOUBT_SHARED_STUB,
    FS_DOUBT_DEVICE_LAUNCH,
    FS_DOUBT_COUNT,
};
const char *fs_doubt_name(enum fs_doubt doubt);

/* A clause about one kernel, such as "a test of the GPU on the way could not be evaluated". */
const char *fs_doubt_text(enum fs_doubt doubt);

/* One function on the way to a launch. */
struct fs_step {
    const char *symbol; /* mangled; NULL where the file is stripped */
    uint64_t address;
    const char *source; /* NULL without line information */
    unsigned line;
    bool passes_gpu_test; /* the path goes on from here after a test that the GPU passes */
};

/* What a launch asks for. A figure is 0 unless the host code has a constant for it. */
struct fs_launch_sizes {
    uint64_t threads;     /* in a block */
    uint64_t block_depth; /* its z */
    uint64_t grid_height; /* the larger of the grid's y and z */
    uint64_t dynamic_shared, cluster_blocks;
    uint64_t opted_in_shared; /* the bytes that the path to the launch has surely opted in to */
    uint64_t largest_opt_in;  /* in a sample: the most that any path has opted in to */
    bool has_unknown;         /* the threads or the shared memory are not constant */
    bool may_be_constant; /* the GPU, or the launching function's caller, may fix one of those */
    bool may_opt_in;      /* the launch has attributes that may lift a limit */
};

/* Raises each figure of `largest` to that of `sizes`, and keeps the lesser opt-in. */
void fs_launch_sizes_cover(struct fs_launch_sizes *largest, const struct fs_launch_sizes *sizes);

/* Whether the threads, the shared memory and the cluster are the same. */
bool fs_launch_sizes_match(const struct fs_launch_sizes *a, const struct fs_launch_sizes *b);

enum fs_excess_kind {
    FS_EXCESS_NONE,
    FS_EXCESS_THREADS,
    FS_EXCESS_LAUNCH_BOUNDS,
    FS_EXCESS_REGISTERS, /* the figures are threads here too */
    FS_EXCESS_BLOCK_DEPTH,
    FS_EXCESS_GRID,
    FS_EXCESS_SHARED, /* the figures are bytes, static and dynamic together */
    FS_EXCESS_SHARED_WITHOUT_OPT_IN,
    FS_EXCESS_CLUSTER,
};

/* A limit that a launch exceeds. */
struct fs_excess {
    enum fs_excess_kind kind;
    uint64_t asked, allowed;
};

/* The answer to one question. Kernels may share one. */
struct fs_route {
    enum fs_reach reach;
    enum fs_doubt doubt; /* for an undecided one */
    bool from_main;      /* the path begins where a program does */
    /* Symbols of the outermost functions that surely reach it; "0x1f40" for one without any. */
    fs_strings entries;
    FS_ARRAY(struct fs_step) path; /* one sure path, from its entry to the launching function */
    /* For a question about limits, "reached" is said of a launch that exceeds this one. */
    struct fs_excess excess;
    const struct fs_launch_sizes *sizes; /* instead, for FS_ANY_GPU: the largest in any launch */
    /* For a library: what the scanned programs that load it do. NULL where that is not known. */
    const struct fs_route *from_programs;
};

/* Whether one of a route's entries is a function without a symbol. */
static inline bool fs_entry_is_address(const char *entry) {
    return fs_span_starts(fs_span_of(entry), FS_LITERAL("0x"));
}

static inline bool fs_route_is_never_taken(const struct fs_route *route) {
    return route->reach == FS_REACH_AVOIDED || route->reach == FS_REACH_UNUSED;
}

/* Orders routes from unused, through avoided and undecided, up to reached; 0 for NULL. */
int fs_route_weight(const struct fs_route *route);

struct fs_launch_answer {
    struct fs_launch_question question;
    struct fs_route *route;
};

typedef FS_ARRAY(struct fs_launch_answer) fs_launch_answers;

struct fs_launches {
    bool asks_about_gpu;        /* its own code reads the GPU's capability */
    fs_launch_answers answers;  /* in the order of fs_launch_answer_order */
    fs_launch_answers excesses; /* likewise, for the kernels of which a launch asks too much */
};

int fs_launch_answer_order(const void *a, const void *b);

/* NULL if the sorted answers lack the question. */
const struct fs_launch_answer *fs_answer_among(fs_launch_answers answers,
                                               struct fs_launch_question question);

/* NULL where host code was not followed for this question, which leaves it undecided. */
const struct fs_route *fs_route_find(const struct fs_file *file,
                                     struct fs_launch_question question);

/*
 * A library that is here only because programs need it does what those programs ask of it. Any
 * other does at least that. NULL gives NULL.
 */
const struct fs_route *fs_deciding_route(const struct fs_file *file, const struct fs_route *route);

#endif

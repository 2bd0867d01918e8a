/* What rules work with. A rule states facts; like facts are folded into findings afterwards. */
#ifndef FS_JUDGE_JUDGE_H
#define FS_JUDGE_JUDGE_H

#include "base/text.h"
#include "judge/report.h"

enum { FS_FACT_ERRORS = 2 };
#define FS_ALL_TARGETS SIZE_MAX

struct fs_fact {
    enum fs_rule rule;
    enum fs_severity severity;
    enum fs_verdict verdict; /* the best that the file can now get; 0 changes nothing */
    enum fs_cuda_error errors[FS_FACT_ERRORS];
    /* The message is `before`, the GPUs, and `after`. Without `after` it names no GPUs. */
    const char *before, *after;
    bool sass_mends; /* the fix begins with the -gencode flags for the GPUs */
    const char *fix;
    bool from_user_option; /* it gates even when no target was given */
    bool undecided;        /* fatscan could not tell */
    fs_subjects subjects;

    /* Filled in when the fact is added. */
    const struct fs_file *file;
    size_t target;
    const struct fs_ignore *ignored_by;
};

struct fs_judge {
    struct fs_arena *arena;
    const struct fs_request *request;
    const struct fs_inventory *inventory;
    struct fs_report *report;
    FS_ARRAY(struct fs_fact) facts;
    bool *used_ignores;               /* one for each of the request's */
    struct fs_container **containers; /* by file; NULL outside a container image */
};

/* One file on one target. */
struct fs_case {
    struct fs_judge *judge;
    struct fs_arena *arena;
    const struct fs_file *file;
    const struct fs_target *target;
    size_t target_index;
    const struct fs_driver *driver; /* the one that loads this file's code */
    struct fs_result *result;
};

/* `file` may be NULL, and `target` FS_ALL_TARGETS. */
void fs_judge_add(struct fs_judge *judge, const struct fs_file *file, size_t target,
                  struct fs_fact fact);
void fs_case_add(const struct fs_case *on, struct fs_fact fact);

/* What code asks of a driver; 0 asks nothing. */
struct fs_demand {
    fs_version ptx, cuda, runtime;
    bool zstd;
};
bool fs_driver_meets(const struct fs_driver *driver, struct fs_demand demand);

/* The oldest driver for the case's GPU that meets the demand, or NULL. */
const struct fs_driver *fs_case_driver_for(const struct fs_case *on, struct fs_demand demand);

/* "use driver 550 or later", or NULL if no driver for the GPU would do. */
const char *fs_case_driver_advice(const struct fs_case *on, struct fs_demand demand);

/* Raise the case's oldest driver: to one that meets the demand, or past them all. */
void fs_case_require(const struct fs_case *on, struct fs_demand demand);
void fs_case_rule_out_drivers(const struct fs_case *on);

/* "driver 535", or "CUDA 12.6 on JetPack 6.1". */
const char *fs_driver_phrase(struct fs_arena *arena, const struct fs_driver *driver);

#endif

/* A fleet's toolkits and compiler flags. */
#ifndef FS_COMMANDS_PLAN_H
#define FS_COMMANDS_PLAN_H

#include "cuda/target.h"
#include "cuda/toolkits.h"

enum fs_build_host { FS_BUILD_64_BIT, FS_BUILD_32_BIT, FS_BUILD_MACOS };

struct fs_plan_request {
    fs_targets targets;
    const struct fs_toolkit *toolkit; /* NULL lets the plan choose */
    enum fs_build_host host;
    bool minimal;
};

struct fs_flags {
    fs_strings gencode;
    const char *cmake, *torch;
};

/* One binary, for some or all of the targets. */
struct fs_build {
    FS_ARRAY(size_t) targets; /* ascending indexes */
    fs_toolkit_list toolkits; /* all that would do, ascending */
    const struct fs_toolkit *toolkit;
    const char *reason; /* for choosing that one; NULL if the user did */
    struct fs_flags flags;
};

struct fs_planned_target {
    const struct fs_target *target;
    fs_toolkit_list toolkits; /* those that suit the GPU, its driver and the host */
    /* Either these two, */
    const char *problem, *fix;
    /* or these three. */
    const char *gencode;    /* the flag that makes its SASS */
    const char *min_driver; /* the oldest that runs its build */
    size_t build;
};

struct fs_plan {
    const struct fs_plan_request *request;
    FS_ARRAY(struct fs_planned_target) targets;
    fs_toolkit_list toolkits;         /* those that suit every target */
    FS_ARRAY(struct fs_build) builds; /* as few as can be, the oldest toolkit first */
    bool whole;                       /* one build serves every target */
};

struct fs_plan fs_plan(struct fs_arena *arena, const struct fs_plan_request *request);

#endif

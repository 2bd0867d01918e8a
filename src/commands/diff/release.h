/* One side of a diff, read from a check's JSON report, whether that was saved or just made. */
#ifndef FS_COMMANDS_DIFF_RELEASE_H
#define FS_COMMANDS_DIFF_RELEASE_H

#include "base/error.h"
#include "base/version.h"
#include "model/rules.h"

/* What a file, or the whole release, does on one target. */
struct fs_release_result {
    enum fs_verdict verdict;
    bool ignored;
    bool is_unused;  /* another build is used instead, or it is for another processor */
    int branch;      /* the oldest driver; 0 if none would do, and on Jetson */
    fs_version cuda; /* the same as a CUDA version; 0 for a file */

    /* The rest is for a file. */
    bool counts;    /* its verdict is part of the release's */
    bool has_picks; /* the driver finds an image for the GPU in it */
    uint64_t working_kernels, failing_kernels;
    bool names_failures; /* reports before 0.3.0 lack the next two lists */
    fs_strings failing_templates, failing_functions;
    const char *kernel_states; /* a letter for each kernel; NULL without their names */
};

struct fs_release_target {
    const char *name;
    int sm;
    const char *driver; /* NULL if it was assumed */
    struct fs_release_result result;
};

struct fs_release_code {
    const char *arch; /* "sm_86" */
    bool is_ptx;
    uint64_t stored_size;
};

struct fs_release_file {
    const char *path;
    bool is_dependency;
    FS_ARRAY(struct fs_release_code) code;
    fs_strings kernels;                /* symbols, if the report was verbose */
    struct fs_release_result *results; /* one for each target */
};

/* What a check was run with. Sides that differ in these cannot be compared. */
struct fs_release_options {
    bool strict, no_deps, third_party;
    fs_strings excludes, own_packages;
    const char *toolkit, *host;
};

struct fs_release {
    const char *name; /* as the user gave it */
    bool survey;
    bool is_of_first_release; /* 0.1.0 recorded neither its options nor its kernels */
    bool predates_ownership; /* before 0.3.0, own code and third-party packages were judged alike */
    struct fs_release_options options;
    bool has_unread_input; /* some damage or unreadable input is not ignored */
    FS_ARRAY(struct fs_release_target) targets;
    FS_ARRAY(struct fs_release_file) files;
    fs_strings problems; /* "PATH: MESSAGE" */
};

/* Whether a file that begins so is a saved report, as against something to scan. */
bool fs_release_is_saved(struct fs_span head);

/* Reads the reports of every earlier release of fatscan too; a key added later must be optional. */
bool fs_release_parse(struct fs_arena *arena, struct fs_span json, struct fs_release *release,
                      struct fs_error *error);

#endif

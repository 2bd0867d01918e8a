/* What a check is asked, and what it answers. Every format renders this same report. */
#ifndef FS_JUDGE_REPORT_H
#define FS_JUDGE_REPORT_H

#include "base/text.h"
#include "cuda/errors.h"
#include "cuda/target.h"
#include "model/finding.h"

struct fs_request {
    fs_targets targets;
    bool survey; /* the user gave no targets: these are all architectures, and gate nothing */
    const struct fs_toolkit *toolkit; /* NULL if not given */
    enum fs_machine machine;          /* --host */
    bool strict, allow_empty;
    bool is_local; /* the targets are this machine's GPUs */
    /* These four shaped the scan, and are only recorded. */
    fs_strings excludes, library_paths;
    const char *platform;
    bool no_deps;
    bool fails_on_warning, fails_on_jit;
    const char *config; /* the configuration file that was used, or NULL */
    fs_ignores ignores;
    fs_strings remarks; /* the report's begin with these */
};

/* Whether a file's verdict is part of the target's. */
enum fs_standing {
    FS_STANDING_COUNTS,
    FS_STANDING_ALTERNATIVE,    /* another build of the same library is used */
    FS_STANDING_OPTIONAL,       /* its package, or the library that needs it, can do without */
    FS_STANDING_OTHER_PLATFORM, /* stored beside files for the right processor */
};

/* One file on one target. */
struct fs_result {
    const struct fs_support *support; /* NULL for a file without device code */
    enum fs_verdict verdict;
    bool ignored;          /* nothing runs, and all that says so is ignored */
    fs_strings picks;      /* "sm_86", "compute_80" */
    fs_numbers cuda_archs; /* the __CUDA_ARCH__ values of the picked images */
    uint64_t jit_bytes;
    size_t oldest_driver; /* index into the target's drivers; past the end if none would do */
    size_t oldest_driver_of_builds; /* of a build that an older driver could use instead, or
                                       SIZE_MAX */
    enum fs_standing standing;
    const struct fs_exemption *set_aside_by; /* the assumption behind the standing, or NULL */
};

/* All of a file's images for one architecture. */
struct fs_share {
    enum fs_image_kind kind;
    struct fs_arch arch;
    fs_version ptx_version; /* the highest */
    size_t images;
    uint64_t stored_size, size;
};

struct fs_package_report;

struct fs_file_report {
    const struct fs_file *file;
    FS_ARRAY(struct fs_share) shares;        /* by kind, then architecture; without empty units */
    const struct fs_need *need;              /* what first leads to it from an input, or NULL */
    const struct fs_file *needed_by;         /* the file that has that need */
    const struct fs_package_report *package; /* NULL if none owns it */
    size_t unit_count;                       /* of those that hold kernels or variables */
    size_t finding_count;
    struct fs_result *results; /* one for each target */
};

/* What several files come to on one target. */
struct fs_sum {
    enum fs_verdict verdict;
    bool ignored; /* the verdict is that of ignored files, for want of others */
    uint64_t jit_bytes;
    size_t oldest_driver;
};

struct fs_target_report {
    const struct fs_target *target;
    fs_drivers drivers; /* those that support the GPU, oldest first */
    enum fs_verdict verdict;
    bool ignored;
    uint64_t jit_bytes;
    size_t oldest_driver; /* these four are as in fs_sum */
};

/* A package that owns some of the files. */
struct fs_package_report {
    const struct fs_package *package;
    FS_ARRAY(const struct fs_file_report *) files;
    struct fs_sum *results; /* one for each target; what it needs from others is left to those */
};

enum fs_outcome { FS_OUTCOME_PASS, FS_OUTCOME_FAIL, FS_OUTCOME_UNDECIDED };
const char *fs_outcome_name(enum fs_outcome outcome);

struct fs_report {
    const struct fs_request *request;
    struct fs_inventory inventory;
    enum fs_outcome outcome;
    bool empty; /* no input has device code, and that was not allowed */
    FS_ARRAY(struct fs_target_report) targets;
    FS_ARRAY(struct fs_file_report) files; /* one for each of the inventory's, in its order */
    FS_ARRAY(struct fs_package_report) packages;
    fs_findings findings, ignored;                      /* the gravest first */
    FS_ARRAY(const struct fs_exemption *) idle_ignores; /* those that match nothing */
    fs_strings remarks; /* about the run, from the command that asked */
};

/* NULL where no driver would do. */
const struct fs_driver *fs_oldest_driver(const struct fs_target_report *target, size_t index);

/* Reports leave out the other files: those found by the way that have nothing to say. */
bool fs_file_is_reported(const struct fs_file_report *file);

/* It makes the outcome undecided, unless another finding gates. */
bool fs_finding_leaves_doubt(const struct fs_finding *finding);

/* The units and kernels that a finding is about. */
size_t fs_finding_unit_count(const struct fs_finding *finding);
fs_strings fs_finding_symbols(struct fs_arena *arena, const struct fs_finding *finding);

/* The symbols of the functions that surely reach those kernels, each once, in order. */
fs_strings fs_finding_functions(struct fs_arena *arena, const struct fs_finding *finding);

#endif

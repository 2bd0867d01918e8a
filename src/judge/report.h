/* What a check is asked, and what it answers. Every format renders this same report. */
#ifndef FS_JUDGE_REPORT_H
#define FS_JUDGE_REPORT_H

#include "base/text.h"
#include "cuda/errors.h"
#include "cuda/target.h"
#include "model/inventory.h"
#include "model/rules.h"

/* Findings that the user accepts. A list that is empty matches anything. */
struct fs_ignore {
    FS_ARRAY(enum fs_rule) rules;
    fs_strings paths, kernels; /* globs */
    fs_targets targets;
    const char *reason;
    size_t line; /* in the configuration file */
};
typedef FS_ARRAY(struct fs_ignore) fs_ignores;

struct fs_request {
    fs_targets targets;
    bool survey; /* the user gave no targets: these are all architectures, and gate nothing */
    const struct fs_toolkit *toolkit; /* NULL if not given */
    enum fs_machine machine;          /* --host */
    bool strict, allow_empty;
    bool fails_on_warning, fails_on_jit;
    const char *config; /* the configuration file that was used, or NULL */
    fs_ignores ignores;
    fs_strings remarks; /* the report's begin with these */
};

/* Whether a file's verdict is part of the target's. */
enum fs_standing {
    FS_STANDING_COUNTS,
    FS_STANDING_ALTERNATIVE,    /* another build of the same library does better */
    FS_STANDING_OPTIONAL,       /* a back end that nothing needs */
    FS_STANDING_OTHER_PLATFORM, /* stored beside files for the right processor */
};

/* One file on one target. */
struct fs_result {
    enum fs_verdict verdict;
    enum fs_standing standing;
    bool specialised;      /* all its units are meant for other GPUs */
    fs_strings picks;      /* "sm_86", "compute_80" */
    fs_numbers cuda_archs; /* the __CUDA_ARCH__ values of the picked images */
    uint64_t jit_bytes;
    size_t oldest_driver;   /* index into the target's drivers; past the end if none would do */
    size_t demanded_driver; /* the same for what does load, whatever else fails */
    bool ignored;           /* nothing runs, and all that says so is ignored */
};

/* All of a file's images for one architecture. */
struct fs_share {
    enum fs_image_kind kind;
    struct fs_arch arch;
    fs_version ptx_version; /* the highest */
    size_t images;
    uint64_t stored_size, size;
};

struct fs_file_report {
    const struct fs_file *file;
    FS_ARRAY(struct fs_share) shares; /* by kind, then architecture; without empty units */
    const struct fs_need *need;       /* what first leads to it from an input, or NULL */
    const struct fs_file *needed_by;  /* the file that has that need */
    size_t unit_count;                /* of those that hold kernels or variables */
    size_t finding_count;
    struct fs_result *results; /* one for each target */
};

struct fs_target_report {
    const struct fs_target *target;
    enum fs_verdict verdict;
    bool ignored; /* the verdict is that of ignored files, for want of others */
    uint64_t jit_bytes;
    fs_drivers drivers; /* those that support the GPU, oldest first */
    size_t oldest_driver;
};

/* A whole unit, or one of its kernels. */
struct fs_subject {
    const struct fs_unit *unit;
    const struct fs_kernel *kernel;
};
typedef FS_ARRAY(struct fs_subject) fs_subjects;

struct fs_finding {
    enum fs_rule rule;
    enum fs_severity severity;
    bool gates;                 /* it makes the check fail */
    bool undecided;             /* fatscan could not tell, rather than predicts a failure */
    const struct fs_file *file; /* NULL if it is about the targets alone */
    FS_ARRAY(size_t) targets;   /* ascending indexes */
    FS_ARRAY(const struct fs_cuda_error_row *) cuda_errors; /* the usual one first */
    fs_subjects subjects;                                   /* in file order */
    const char *message, *fix;                              /* fix may be NULL */
    bool names_gpus;                                        /* otherwise it would hold for any */
    const struct fs_ignore *ignored_by;
};

enum fs_outcome { FS_OUTCOME_PASS, FS_OUTCOME_FAIL, FS_OUTCOME_UNDECIDED };
const char *fs_outcome_name(enum fs_outcome outcome);

typedef FS_ARRAY(struct fs_finding) fs_findings;

struct fs_report {
    const struct fs_request *request;
    struct fs_inventory inventory;
    enum fs_outcome outcome;
    bool empty; /* no input has device code, and that was not allowed */
    FS_ARRAY(struct fs_target_report) targets;
    FS_ARRAY(struct fs_file_report) files; /* one for each of the inventory's, in its order */
    fs_findings findings, ignored;         /* the gravest first */
    FS_ARRAY(const struct fs_ignore *) idle_ignores; /* those that match nothing */
    fs_strings remarks; /* about the run itself, such as a GPU newer than the tables */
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

#endif

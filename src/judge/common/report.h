/* What a check is asked, and what it answers. Every format renders this same report. */
#ifndef FS_JUDGE_COMMON_REPORT_H
#define FS_JUDGE_COMMON_REPORT_H

#include "base/text.h"
#include "cuda/errors.h"
#include "cuda/target.h"
#include "model/finding.h"
#include "model/symbols.h"

struct fs_named_values {
    const char *name;
    fs_strings values; /* none for a switch that is on */
};

struct fs_request {
    fs_targets targets;
    /* No targets were given, so all architectures are shown, and none fails the check. */
    bool survey;
    const struct fs_toolkit *toolkit; /* NULL if not given */
    enum fs_machine machine;          /* --host */
    bool strict, allow_empty;
    bool third_party;        /* every input is somebody else's */
    fs_strings own_packages; /* but these, by name, are the user's */
    bool is_local;           /* the targets are this machine's GPUs */
    fs_strings undeclared;   /* under --target declared: inputs with device code and no claim */
    /* These four shaped the scan, and are only recorded. */
    fs_strings excludes, library_paths;
    const char *platform;
    bool no_deps;
    bool fails_on_warning, fails_on_jit;
    const char *config; /* the configuration file that was used, or NULL */
    fs_ignores ignores;
    FS_ARRAY(struct fs_named_values) settings; /* the options, as a configuration file gives them */
    fs_strings remarks;                        /* copied to the start of the report's remarks */
};

/* For these two, `package` is NULL for the files that none owns. */
bool fs_package_is_named_as_own(const struct fs_request *request, const struct fs_package *package);
bool fs_package_is_third_party(const struct fs_request *request, const struct fs_package *package);

/* Whether a file's verdict is part of the target's. */
enum fs_usage {
    FS_USAGE_COUNTS,
    FS_USAGE_ALTERNATIVE,    /* another build of the same library is used */
    FS_USAGE_OPTIONAL,       /* its package, or the library that needs it, can do without */
    FS_USAGE_OTHER_PLATFORM, /* stored beside files for the right processor */
};

/* A gap that is no finding, because host code never launches it on the target. */
struct fs_unlaunched {
    const struct fs_gap *gap;
    enum fs_reach reach; /* avoided or unused */
};

/* One file on one target. */
struct fs_result {
    const struct fs_support *support; /* NULL for a file without device code */
    enum fs_verdict verdict;
    enum fs_verdict worst_exception; /* the worst of the gaps that `package-chooses` excuses */
    bool ignored;                    /* nothing runs, and all that says so is ignored */
    bool is_excepted; /* none of its kernels works, and its package passes without it */
    FS_ARRAY(struct fs_unlaunched) unlaunched;
    fs_strings picks;      /* "sm_86", "compute_80" */
    fs_numbers cuda_archs; /* the __CUDA_ARCH__ values of the picked images */
    uint64_t jit_bytes;
    size_t oldest_driver; /* index into the target's drivers; past the end if none would do */
    /* The same for another build that an older driver could use instead, or SIZE_MAX. */
    size_t oldest_driver_of_builds;
    enum fs_usage usage;
    const struct fs_exemption *set_aside_by; /* the assumption behind the usage, or NULL */
};

/* A file that `package-chooses` excuses is still in use, since it fails if it is called. */
static inline bool fs_result_is_in_use(const struct fs_result *result) {
    return result->usage == FS_USAGE_COUNTS ||
           (result->set_aside_by && result->set_aside_by->scope == FS_SCOPE_PACKAGE);
}

/* All of a file's images for one architecture. */
struct fs_share {
    enum fs_image_kind kind;
    struct fs_arch arch;
    fs_version ptx_version; /* the highest */
    size_t images;
    uint64_t stored_size, size;
};

struct fs_package_report;
struct fs_product;

struct fs_file_report {
    const struct fs_file *file;
    FS_ARRAY(struct fs_share) shares;        /* by kind, then architecture; without empty units */
    const struct fs_need *need;              /* what first leads to it from an input, or NULL */
    const struct fs_file *needed_by;         /* the file that has that need */
    const struct fs_package_report *package; /* NULL if none owns it */
    const struct fs_product *product;
    size_t unit_count; /* of those that hold kernels or variables */
    size_t finding_count;
    struct fs_result *results; /* one for each target */
};

/* The combined result of several files on one target. */
struct fs_sum {
    enum fs_verdict verdict;
    bool ignored; /* only ignored files have code, so the verdict is theirs */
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
    struct fs_sum *results; /* one for each target; covers only the package's own files */
};

/* Why the gaps of a third-party product are errors, and not exceptions. */
enum fs_objection {
    FS_OBJECTION_NONE,
    FS_OBJECTION_TOO_LITTLE_WORKS,
    FS_OBJECTION_NEVER_READS_CAPABILITY,
    FS_OBJECTION_LINKS_FAILING_LIBRARY,  /* `user` links `library` */
    FS_OBJECTION_CALLS_FAILING_FUNCTION, /* `user` calls `function` of `library` */
};

/* A third-party product on one target. All is zero unless it has gaps that nothing else excuses. */
struct fs_product_result {
    bool has_gaps;
    int working_percent; /* of its own kernel templates, rounded down */
    enum fs_objection objection;
    const struct fs_file *user, *library;
    const char *function; /* a symbol, or NULL if it is not known */
};

/*
 * Files that pass or fail together, and have one author: those of a package, those of a framework
 * that lie in one folder, or else the rest of one input.
 */
struct fs_product {
    const char *name;
    const struct fs_package *package; /* NULL if it is none */
    bool is_third_party;
    FS_ARRAY(const struct fs_file_report *) files;
    struct fs_product_result *results; /* one for each target */
};

/* A library that the inputs leave to the machine. */
struct fs_machine_library {
    fs_strings names;           /* any one of them will do */
    const struct fs_file *user; /* the first file that needs it */
    bool is_optional;           /* only a feature or a plug-in needs it */
};

/* What the targets' machines must have beside the driver. In a closed world it is empty. */
struct fs_machine_needs {
    FS_ARRAY(struct fs_machine_library) libraries; /* each once, the optional ones last */
    const char *floors[FS_FLOOR_COUNT];            /* as in struct fs_symbols */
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
    FS_ARRAY(struct fs_product *) products;
    struct fs_machine_needs machine_needs;
    bool passes_as_third_party;    /* the check fails, but would pass with --third-party */
    fs_findings findings, ignored; /* the gravest first */
    FS_ARRAY(const struct fs_exemption *) idle_ignores; /* those that match nothing */
    fs_strings remarks; /* about the run, from the command that asked */
};

static inline const struct fs_product *fs_product_of(const struct fs_report *report,
                                                     const struct fs_file *file) {
    return report->files.items[file->index].product;
}

/* NULL where no driver would do. */
const struct fs_driver *fs_oldest_driver(const struct fs_target_report *target, size_t index);

/* Whether reports list the file: the user named it, or it has device code or a finding. */
bool fs_file_is_reported(const struct fs_file_report *file);

/* Whether it asks for action: it fails the check, or is a warning or error that is not ignored. */
bool fs_finding_is_pressing(const struct fs_finding *finding);

/* Whether it makes the outcome undecided, as long as no other finding fails the check. */
bool fs_finding_leaves_doubt(const struct fs_finding *finding);

/* Whether it is about kernels that do not work: an error, an exception or an unproved excuse. */
bool fs_finding_tells_of_failing_kernels(const struct fs_finding *finding);

/* The units and kernels that a finding is about. */
size_t fs_finding_unit_count(const struct fs_finding *finding);
fs_strings fs_finding_symbols(struct fs_arena *arena, const struct fs_finding *finding);

/* The symbols of the functions that surely reach those kernels, each once, in order. */
fs_strings fs_finding_functions(struct fs_arena *arena, const struct fs_finding *finding);

#endif

/*
 * What rules work with. A rule makes observations, each about one file on one target. Ignore
 * entries then mark some, the rest decide the verdicts, and equal ones are merged into findings.
 */
#ifndef FS_JUDGE_COMMON_JUDGE_H
#define FS_JUDGE_COMMON_JUDGE_H

#include "base/map.h"
#include "judge/common/profile.h"
#include "judge/common/report.h"

#define FS_ALL_TARGETS SIZE_MAX

struct fs_observation {
    const struct fs_statement *says; /* equal statements share one pointer */
    const struct fs_file *file;      /* NULL if it is about the target alone */
    size_t target;
    fs_subjects subjects;
    const struct fs_exemption *assumed, *ignored_by;
};
typedef FS_ARRAY(struct fs_observation) fs_observations;

/* What rules gather about one file on one target, beside their observations. */
struct fs_file_notes {
    const struct fs_driver *driver; /* the target's, or a newer one that its container brings */
    struct fs_demand demand;
    enum fs_verdict runs_as;               /* native or jit, if any of its code loads */
    const struct fs_exemption **set_aside; /* by unit: the assumption that it is never loaded */
    bool is_for_other_platform;
    bool is_not_judged; /* only packages that do not use this file declare the target */
};

/*
 * The keys by which statements are compared. Findings with the same `cause` are reported as a
 * group, and observations that also agree in `detail` are merged into one finding.
 */
struct fs_identity {
    struct fs_buffer cause, detail;
};
#define FS_IDENTIFY(key, field) fs_buffer_append(key, FS_KEY(field))
void fs_identify_text(struct fs_buffer *key, const char *text);
void fs_identify_texts(struct fs_buffer *key, fs_strings texts);

struct fs_judge;

/* The two functions of each file in src/judge/rules. */
typedef void fs_topic_judge(struct fs_judge *judge);
typedef void fs_topic_identifier(const struct fs_statement *says, struct fs_identity *identity);
#define FS_TOPIC_FUNCTIONS(NAME, name, stages)                                                     \
    fs_topic_judge fs_judge_##name;                                                                \
    fs_topic_identifier fs_identify_##name;
FS_TOPICS(FS_TOPIC_FUNCTIONS)

struct fs_judge {
    struct fs_arena *arena;
    const struct fs_request *request;
    const struct fs_inventory *inventory;
    struct fs_report *report;
    struct fs_profile *profiles;      /* by file */
    struct fs_file_notes **notes;     /* by file, then by target */
    struct fs_container **containers; /* by file; NULL outside a container image */
    fs_observations observations;
    size_t observations_ignored_to; /* ignore entries have been applied up to this index */
    enum fs_stage stage;
    struct fs_map statements, causes;
    bool *used_ignores; /* one for each of the request's */
};

/* One file on one target. */
struct fs_case {
    struct fs_judge *judge;
    struct fs_arena *arena;
    const struct fs_file *file;
    const struct fs_target *target;
    size_t target_index;
    const struct fs_driver *driver; /* the one that loads this file's code */
};
struct fs_case fs_case_of(struct fs_judge *judge, const struct fs_file *file, size_t target);

/* `file` may be NULL, and `target` FS_ALL_TARGETS. */
void fs_judge_add(struct fs_judge *judge, const struct fs_file *file, size_t target,
                  struct fs_statement statement);
void fs_case_add(const struct fs_case *on, struct fs_statement statement);

/* Like fs_case_add, but about some kernels or units. `assumed` is what excuses them, or NULL. */
void fs_case_add_about(const struct fs_case *on, struct fs_statement statement,
                       fs_subjects subjects, const struct fs_exemption *assumed);

/* Raises the file's oldest driver to one that meets the demand. */
void fs_case_require(const struct fs_case *on, struct fs_demand demand);

/* Says that some of the file's code runs, with the verdict native or jit. */
void fs_case_runs_as(const struct fs_case *on, enum fs_verdict verdict);

static inline struct fs_result *fs_judge_result(const struct fs_judge *judge,
                                                const struct fs_file *file, size_t target) {
    return &judge->report->files.items[file->index].results[target];
}

#endif

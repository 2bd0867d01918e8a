/* The names that users see and script against: rules, severities and verdicts. */
#ifndef FS_MODEL_RULES_H
#define FS_MODEL_RULES_H

#include "rules-keys.inc"

#include <stdbool.h>

/* The rows of data/rules.tsv, which are in the order of reports within one severity. */
#define FS_RULE_ENUMERATOR(enumerator, name) enumerator,
enum fs_rule { FS_RULE_KEYS(FS_RULE_ENUMERATOR) FS_RULE_COUNT };

struct fs_rule_row {
    enum fs_rule rule;
    /* Whether a check without targets (a survey) shows a finding that depends on the GPU. */
    enum { FS_IN_SURVEY_HIDDEN, FS_IN_SURVEY_SHOWN, FS_IN_SURVEY_WITH_DRIVER } in_survey;
    bool lacks_code; /* it says that the build left out code for the GPU */
    bool is_doubt;   /* what it reports could hide any fault, so the check cannot pass */
    /* The build that someone who did not make the file should look for. */
    enum {
        FS_OTHER_BUILD_NONE,
        FS_OTHER_BUILD_NOTHING_TO_DO,
        FS_OTHER_BUILD_OLDER_MAJOR,
        FS_OTHER_BUILD_UNCOMPRESSED,
        FS_OTHER_BUILD_WITH_SASS,
        FS_OTHER_BUILD_WITH_SUPPORT,
        FS_OTHER_BUILD_FOR_PROCESSOR,
    } other_build;

    /* The rest is what `explain` and the manual say. */
    const char *severity, *when;
    const char *const *codes; /* of CUDA's errors, the usual one first */
    const char *says;         /* what else the user sees; may be NULL */
    const char *fix, *next;
};
extern const struct fs_rule_row fs_rule_rows[FS_RULE_COUNT];

const char *fs_rule_name(enum fs_rule rule);
bool fs_rule_named(const char *name, enum fs_rule *rule);

enum fs_severity { FS_SEVERITY_NOTE, FS_SEVERITY_WARNING, FS_SEVERITY_ERROR };
const char *fs_severity_name(enum fs_severity severity);

/* From best to worst, so that the worst of several is their maximum. */
enum fs_verdict {
    FS_VERDICT_NO_CODE,
    FS_VERDICT_NATIVE,
    FS_VERDICT_JIT,
    FS_VERDICT_UNKNOWN,
    FS_VERDICT_PARTIAL,
    FS_VERDICT_FAILS,
};
const char *fs_verdict_name(enum fs_verdict verdict);

static inline bool fs_verdict_runs(enum fs_verdict verdict) {
    return verdict == FS_VERDICT_NATIVE || verdict == FS_VERDICT_JIT;
}

/* In part or wholly. An unknown verdict neither runs nor fails. */
static inline bool fs_verdict_fails(enum fs_verdict verdict) {
    return verdict == FS_VERDICT_PARTIAL || verdict == FS_VERDICT_FAILS;
}

#endif

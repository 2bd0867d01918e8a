/* The names that users see and script against: rules, severities and verdicts. */
#ifndef FS_MODEL_RULES_H
#define FS_MODEL_RULES_H

#include <stdbool.h>

/* In the order of reports, within one severity. */
enum fs_rule {
    FS_RULE_DAMAGED,
    FS_RULE_UNREADABLE,
    FS_RULE_NO_DEVICE_CODE,
    FS_RULE_HOST_MISMATCH,
    FS_RULE_UNDEFINED_SYMBOL,
    FS_RULE_STUB_DRIVER,
    FS_RULE_DRIVER_LACKS_GPU,
    FS_RULE_NO_KERNEL_IMAGE,
    FS_RULE_DEVICE_LINK_FAILS,
    FS_RULE_RUNTIME_TOO_NEW,
    FS_RULE_PTX_TOO_NEW,
    FS_RULE_PTX_INVALID,
    FS_RULE_COMPRESSION_TOO_NEW,
    FS_RULE_SASS_TOO_NEW,
    FS_RULE_TOOLKIT_MISMATCH,
    FS_RULE_LIBRARY_TOO_OLD,
    FS_RULE_KERNEL_MISSING,
    FS_RULE_STUB_KERNEL,
    FS_RULE_MIXED_ARCHITECTURES,
    FS_RULE_COMPAT_DRIVER,
    FS_RULE_MISSING_DEPENDENCY,
    FS_RULE_MIXED_RUNTIMES,
    FS_RULE_BUNDLED_COMPILER,
    FS_RULE_NOT_CHECKED,
    FS_RULE_JIT,
    FS_RULE_SPECIALISED_UNIT,
    FS_RULE_NO_FORWARD_PTX,
    FS_RULE_COUNT,
};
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

#endif

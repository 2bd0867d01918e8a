#include "model/rules.h"

#include <strings.h>

const char *fs_rule_name(enum fs_rule rule) {
    static const char *const names[] = {
        [FS_RULE_DAMAGED] = "damaged",
        [FS_RULE_UNREADABLE] = "unreadable",
        [FS_RULE_NO_DEVICE_CODE] = "no-device-code",
        [FS_RULE_HOST_MISMATCH] = "host-mismatch",
        [FS_RULE_UNDEFINED_SYMBOL] = "undefined-symbol",
        [FS_RULE_STUB_DRIVER] = "stub-driver",
        [FS_RULE_DRIVER_LACKS_GPU] = "driver-lacks-gpu",
        [FS_RULE_NO_KERNEL_IMAGE] = "no-kernel-image",
        [FS_RULE_DEVICE_LINK_FAILS] = "device-link-fails",
        [FS_RULE_RUNTIME_TOO_NEW] = "runtime-too-new",
        [FS_RULE_PTX_TOO_NEW] = "ptx-too-new",
        [FS_RULE_PTX_INVALID] = "ptx-invalid",
        [FS_RULE_COMPRESSION_TOO_NEW] = "compression-too-new",
        [FS_RULE_SASS_TOO_NEW] = "sass-too-new",
        [FS_RULE_TOOLKIT_MISMATCH] = "toolkit-mismatch",
        [FS_RULE_LIBRARY_TOO_OLD] = "library-too-old",
        [FS_RULE_KERNEL_MISSING] = "kernel-missing",
        [FS_RULE_STUB_KERNEL] = "stub-kernel",
        [FS_RULE_MIXED_ARCHITECTURES] = "mixed-architectures",
        [FS_RULE_COMPAT_DRIVER] = "compat-driver",
        [FS_RULE_MISSING_DEPENDENCY] = "missing-dependency",
        [FS_RULE_MIXED_RUNTIMES] = "mixed-runtimes",
        [FS_RULE_BUNDLED_COMPILER] = "bundled-compiler",
        [FS_RULE_NOT_CHECKED] = "not-checked",
        [FS_RULE_JIT] = "jit",
        [FS_RULE_SPECIALISED_UNIT] = "specialised-unit",
        [FS_RULE_NO_FORWARD_PTX] = "no-forward-ptx",
    };
    return names[rule];
}

bool fs_rule_named(const char *name, enum fs_rule *rule) {
    for (*rule = 0; *rule < FS_RULE_COUNT; (*rule)++)
        if (strcasecmp(name, fs_rule_name(*rule)) == 0)
            return true;
    return false;
}

const char *fs_severity_name(enum fs_severity severity) {
    static const char *const names[] = {
        [FS_SEVERITY_NOTE] = "note",
        [FS_SEVERITY_WARNING] = "warning",
        [FS_SEVERITY_ERROR] = "error",
    };
    return names[severity];
}

const char *fs_verdict_name(enum fs_verdict verdict) {
    static const char *const names[] = {
        [FS_VERDICT_NO_CODE] = "no-code", [FS_VERDICT_NATIVE] = "native",
        [FS_VERDICT_JIT] = "jit",         [FS_VERDICT_UNKNOWN] = "unknown",
        [FS_VERDICT_PARTIAL] = "partial", [FS_VERDICT_FAILS] = "fails",
    };
    return names[verdict];
}

#include "base/version.h"

#include "base/memory.h"

#include <stdio.h>

enum { MINORS_PER_MAJOR = FS_VERSION(1, 0) };

struct fs_label fs_version_label(fs_version version) {
    struct fs_label label;
    snprintf(label.text, sizeof label.text, "%d.%d", FS_MAJOR(version), FS_MINOR(version));
    return label;
}

bool fs_take_version(struct fs_span *text, fs_version *version) {
    struct fs_span rest = *text;
    int major = 0;
    int minor = 0;
    if (!fs_take_number(&rest, &major) || !fs_take_literal(&rest, ".") ||
        !fs_take_number(&rest, &minor) || minor >= MINORS_PER_MAJOR)
        return false;
    *text = rest;
    *version = FS_VERSION(major, minor);
    return true;
}

#include "model/support.h"

const char *fs_receipt_name(enum fs_receipt receipt) {
    static const char *const names[] = {
        [FS_GETS_NONE] = "none",       [FS_GETS_REFUSED] = "refused", [FS_GETS_MISSING] = "missing",
        [FS_GETS_UNKNOWN] = "unknown", [FS_GETS_STUB] = "stub",       [FS_GETS_CODE] = "code",
    };
    return names[receipt];
}

#include "cuda/kernel_names.h"

#include "cuda/device_names.h"
#include "cuda/tables.h"

#include <ctype.h>

enum meaning {
    FS_MEANS_NUMBER,
    FS_MEANS_FAMILY,
    FS_MEANS_PROBE,
    FS_MEANS_DEVICE_RUNTIME,
    FS_MEANS_LATE_FUNCTION
};

static const struct name_mark {
    const char *text;
    enum meaning means;
    int sm;
    fs_version since;
} marks[] = {
#include "kernel-names.inc"
};

/* In a mangled name, the length of the next part may follow without a break. */
static int leading_sm(const char *text) {
    for (size_t digits = strlen("100"); digits >= strlen("90"); digits--) {
        struct fs_span number = {(const uint8_t *)text, strnlen(text, digits)};
        int sm = 0;
        if (fs_take_number(&number, &sm) && fs_architecture_find(sm))
            return sm;
    }
    return 0;
}

/* Whole words only: trsm32 and voltage name no GPU. */
static int sm_at(const struct name_mark *mark, const char *symbol, const char *match) {
    if (match > symbol && islower((unsigned char)*match) && isalpha((unsigned char)match[-1]))
        return 0;
    const char *after = match + strlen(mark->text);
    if (mark->means == FS_MEANS_NUMBER)
        return leading_sm(after);
    return islower((unsigned char)*after) ? 0 : mark->sm;
}

int fs_name_carries_sm(const char *name) {
    for (const struct name_mark *mark = marks; mark < marks + FS_COUNT(marks); mark++)
        for (const char *match = name; (match = strstr(match, mark->text)); match++) {
            int sm = sm_at(mark, name, match);
            if (sm)
                return sm;
        }
    return 0;
}

static bool has_mark(const char *symbol, enum meaning meaning) {
    for (const struct name_mark *mark = marks; mark < marks + FS_COUNT(marks); mark++)
        if (mark->means == meaning && strstr(symbol, mark->text))
            return true;
    return false;
}

bool fs_kernel_is_of_device_runtime(const char *symbol) {
    return has_mark(symbol, FS_MEANS_DEVICE_RUNTIME);
}

bool fs_kernel_is_probe(const char *symbol) {
    return has_mark(symbol, FS_MEANS_PROBE) || fs_kernel_is_of_device_runtime(symbol);
}

bool fs_symbol_is_of_cub_or_thrust(struct fs_span symbol) {
    if (fs_span_u8(symbol, 0) == '?')
        return fs_span_has(symbol, FS_LITERAL("@cub@@")) ||
               fs_span_has(symbol, FS_LITERAL("@thrust@@"));
    return fs_symbol_lies_in(symbol, "cub") || fs_symbol_lies_in(symbol, "thrust");
}

fs_version fs_module_late_function_since(const struct fs_module *module) {
    fs_version since = 0;
    for (const struct name_mark *mark = marks; mark < marks + FS_COUNT(marks); mark++) {
        if (mark->means != FS_MEANS_LATE_FUNCTION)
            continue;
        uint32_t late = fs_link_name_hash(fs_span_of(mark->text));
        FS_EACH(import, module->imports)
            if (*import == late)
                since = FS_MAX(since, mark->since);
    }
    return since;
}

#include "cuda/functions.h"

#include "base/memory.h"

#include <stdlib.h>

/* Both are in the order of strcmp. */
static const struct fs_function driver_functions[] = {
#include "driver-functions.inc"
};
static const struct fs_function runtime_functions[] = {
#include "runtime-functions.inc"
};
const fs_function_table fs_runtime_functions = {runtime_functions, FS_COUNT(runtime_functions)};

static int order_by_name(const void *name, const void *row) {
    struct fs_span text = *(const struct fs_span *)name;
    const char *other = ((const struct fs_function *)row)->name;
    int order = strncmp((const char *)text.data, other, text.size);
    return order ? order : -(other[text.size] != 0);
}

const struct fs_function *fs_driver_function(const char *name) {
    struct fs_span text = fs_span_of(name);
    return bsearch(&text, driver_functions, FS_COUNT(driver_functions), sizeof *driver_functions,
                   order_by_name);
}

/* The forms for a per-thread default stream end in _ptsz or _ptds. */
const struct fs_function *fs_runtime_function(const char *name) {
    struct fs_span text = fs_span_of(name);
    text.size = fs_span_find(text, FS_LITERAL("_pt"));
    return bsearch(&text, runtime_functions, FS_COUNT(runtime_functions), sizeof *runtime_functions,
                   order_by_name);
}

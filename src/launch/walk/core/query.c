#include "launch/walk/core/query.h"

#include "base/mangled.h"

uint64_t fs_template_of(struct fs_span symbol) {
    return fs_span_hash(fs_symbol_stem(symbol), 0);
}

void fs_touch(struct fs_goal *goal, enum fs_doubt doubt, bool is_real) {
    if (!goal->seen.is_touched)
        goal->seen.doubt = doubt;
    goal->seen.is_touched = true;
    goal->seen.is_really_used |= is_real;
}

/* What happens when the driver loads one unit, and how to say it. */
#ifndef FS_JUDGE_LOAD_H
#define FS_JUDGE_LOAD_H

#include "judge/judge.h"
#include "judge/profile.h"

enum fs_fate {
    FS_FATE_LOADS,
    FS_FATE_NO_IMAGE,
    FS_FATE_UNKNOWN_KIND,
    FS_FATE_UNREAD,
    FS_FATE_UNSEEN, /* an input of LTO IR is left out, and nothing shows whether it has kernels */
    FS_FATE_DAMAGED,
    FS_FATE_MISLABELLED,
    FS_FATE_PTX_INVALID,
    /* A newer driver mends these four. */
    FS_FATE_SASS_TOO_NEW,
    FS_FATE_ZSTD_TOO_NEW,
    FS_FATE_PTX_TOO_NEW,
    FS_FATE_LINK_TOO_NEW,
    FS_FATE_LINK_LACKS_ALL,
    FS_FATE_LINK_LACKS_CALLEE,
    /* The rest of the link runs without the input: nvlink left it out, or the driver does. */
    FS_FATE_LEFT_OUT_OF_LINK,
    FS_FATE_LEFT_OUT_OF_RELINK,
    FS_FATE_COUNT,
};

struct fs_load {
    enum fs_fate fate;
    const struct fs_unit *unit;
    const struct fs_image *image; /* the picked one, or NULL */
    struct fs_demand demand;
    bool relinks; /* `unit` is an input that the driver links itself */
};
typedef FS_ARRAY(struct fs_load) fs_loads;

struct fs_load fs_load_unit(const struct fs_case *on, const struct fs_unit *unit, bool takes_lto);

/* For an input that the driver links itself. */
struct fs_load fs_load_input(const struct fs_case *on, const struct fs_unit *input);

/* What the driver loads for a link: its cubin, or else its inputs. */
fs_loads fs_load_link(const struct fs_case *on, const struct fs_load_unit *link,
                      struct fs_arena *arena);

static inline bool fs_fate_is_undecided(enum fs_fate fate) {
    return fate >= FS_FATE_UNKNOWN_KIND && fate <= FS_FATE_UNSEEN;
}

static inline bool fs_fate_stops_link(enum fs_fate fate) {
    return fate != FS_FATE_LOADS && fate < FS_FATE_LEFT_OUT_OF_LINK && !fs_fate_is_undecided(fate);
}

static inline bool fs_fate_is_the_drivers(enum fs_fate fate) {
    return fate >= FS_FATE_SASS_TOO_NEW && fate <= FS_FATE_LINK_TOO_NEW;
}

/* The rule, errors, message and fix for a load that fails; `what` is "app" or "2 units of app". */
struct fs_fact fs_describe_failure(const struct fs_case *on, const struct fs_load *load,
                                   const char *what);

#endif

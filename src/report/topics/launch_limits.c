/* The words for launches that ask for more than their kernel can have. */
#include "report/words/words.h"

#include <inttypes.h>

static const char *bytes_text(const struct fs_wording *wording, uint64_t bytes) {
    enum { KIB = 1024 };
    return bytes % KIB ? SAY("%" PRIu64 " bytes", bytes) : SAY("%" PRIu64 " KiB", bytes / KIB);
}

static const char *figure(const struct fs_wording *wording, uint64_t number) {
    enum fs_excess_kind kind = wording->says->launch_limits.kind;
    return kind == FS_EXCESS_SHARED || kind == FS_EXCESS_SHARED_WITHOUT_OPT_IN
               ? bytes_text(wording, number)
               : SAY("%" PRIu64, number);
}

/* The message is: FILE launches kernels with ASKED `what`, and on GPUS `limit` ALLOWED. */
static const struct {
    const char *what, *limit, *fix;
} phrases[] = {
    [FS_EXCESS_THREADS] = {"threads in a block", "a block can have", "launch smaller blocks"},
    [FS_EXCESS_LAUNCH_BOUNDS] = {"threads in a block", "its __launch_bounds__ allow",
                                 "launch smaller blocks, or raise the __launch_bounds__"},
    [FS_EXCESS_REGISTERS] = {"threads in a block", "there are registers for",
                             "launch smaller blocks, or give the kernel __launch_bounds__ so that "
                             "it is compiled with fewer registers"},
    [FS_EXCESS_BLOCK_DEPTH] = {"threads along a block's z", "the most is",
                               "put the block's long side along x or y"},
    [FS_EXCESS_GRID] = {"blocks along the grid's y or z", "the most is",
                        "put the grid's long side along x"},
    [FS_EXCESS_SHARED] = {"of static and dynamic shared memory", "a block can have",
                          "ask for cudaDevAttrMaxSharedMemoryPerBlockOptin, and use less shared "
                          "memory where that is too small"},
    [FS_EXCESS_SHARED_WITHOUT_OPT_IN] =
        {"of static and dynamic shared memory", "it must opt in to use more than",
         "first call cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize and the "
         "whole dynamic size"},
    [FS_EXCESS_CLUSTER] = {"blocks in a cluster", "a cluster can have",
                           "launch smaller clusters, or for 9 to 16 blocks set "
                           "cudaFuncAttributeNonPortableClusterSizeAllowed"},
};

struct fs_words fs_word_launch_limits(const struct fs_wording *wording) {
    const struct fs_about_launch_limits *about = &wording->says->launch_limits;
    const char *asked = figure(wording, about->least_asked);
    if (about->most_asked > about->least_asked)
        asked = SAY("%s to %s", asked, figure(wording, about->most_asked));
    const char *limit = SAY("%s %s", phrases[about->kind].limit, figure(wording, about->allowed));
    const char *fix = phrases[about->kind].fix;
    if (about->kind == FS_EXCESS_CLUSTER && about->allowed == 1) {
        limit = "there are no clusters";
        fix = "use clusters only from 9.0 on";
    }
    return (struct fs_words){SAY("%s launches a kernel with %s %s, and on %s %s", wording->name,
                                 asked, phrases[about->kind].what, wording->gpus, limit),
                             .fix = fix,
                             .fix_for_user = "avoid these functions on this GPU, or ask the "
                                             "software's authors for a launch that fits"};
}

/* Collects what happens to a file's code on one target, and states it as a few facts. */
#ifndef FS_JUDGE_TALLY_H
#define FS_JUDGE_TALLY_H

#include "judge/load.h"

/* Units that met one fate, and the one that speaks for them. */
struct fs_fate_group {
    struct fs_load example;
    fs_subjects subjects;
};

struct fs_tally {
    const struct fs_case *on;
    const struct fs_profile *profile;
    struct fs_fate_group failures[FS_FATE_COUNT];
    fs_subjects excused, compiled;
};

/* The image, its __CUDA_ARCH__ and what it asks of a driver. `counted` is NULL for other code. */
void fs_tally_pick(struct fs_tally *tally, const struct fs_load *load,
                   const struct fs_load_unit *counted);
void fs_tally_run(struct fs_tally *tally, const struct fs_load *load);
void fs_tally_failure(struct fs_tally *tally, const struct fs_load *load);
void fs_tally_excuse(struct fs_tally *tally, const struct fs_unit *unit);

void fs_tally_report_failures(const struct fs_tally *tally, enum fs_verdict verdict,
                              enum fs_severity severity);
void fs_tally_report_notes(const struct fs_tally *tally);

#endif

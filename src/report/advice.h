/* What to do about a finding, for whoever reads the report. It is raw text, not yet escaped. */
#ifndef FS_REPORT_ADVICE_H
#define FS_REPORT_ADVICE_H

#include "report/details.h"
#include "report/words.h"

/* The one toolkit that a run's advice names. */
struct fs_toolkit_choice {
    const struct fs_toolkit *toolkit; /* NULL if none serves all the targets */
    fs_version newest;                /* of those that serve them all */
    bool outruns_a_driver;            /* so its PTX will not do for every target */
    fs_targets targets;               /* with the drivers that the choice counts on */
};

/* Where old drivers and new GPUs leave no toolkit, it counts on raising those drivers. */
struct fs_toolkit_choice *fs_choose_for_run(struct fs_arena *arena, const struct fs_report *report);

/* "driver 525 or later on 7.0", if the choice raises the driver of a target of the finding. */
const char *fs_raised_drivers(const struct fs_telling *telling);

/* The run's choice. Where there is none, the one for the finding's own targets. */
const struct fs_toolkit_choice *fs_toolkit_for(const struct fs_telling *telling);

/* The "fix", and then the lines to type. Empty if there is nothing to advise. */
fs_details fs_group_advice(struct fs_arena *arena, const struct fs_overview *overview,
                           const struct fs_group *group);

/* The same for one finding, as one text; NULL if there is nothing to advise. */
const char *fs_finding_fix(struct fs_arena *arena, const struct fs_overview *overview,
                           const struct fs_finding *finding);

/* For those who build the file, and for those who install it. */
fs_details fs_advice_to_build(const struct fs_telling *telling, struct fs_words words);
fs_details fs_advice_to_install(const struct fs_telling *telling, const struct fs_group *group,
                                struct fs_words words);

/* "--target T4,V100 --driver 535": all of the run's targets, as a shell takes them. */
const char *fs_target_options(const struct fs_telling *telling);

#endif

/* What would mend the findings of a check: a toolkit, a list of architectures, or a driver. */
#ifndef FS_ADVICE_FIXES_H
#define FS_ADVICE_FIXES_H

#include "advice/architectures.h"
#include "judge/common/report.h"

typedef FS_ARRAY(size_t) fs_target_indexes;

/* The toolkit that a fix names. A check's fixes share one, so that a user can follow them all. */
struct fs_toolkit_choice {
    const struct fs_toolkit *toolkit; /* NULL if none serves all the targets */
    fs_version newest;                /* of those that serve them all */
    bool outruns_a_driver;            /* so its PTX will not do for every target */
    fs_targets targets;               /* with the drivers that the choice counts on */
};

/* Whether the user builds the file, and so can change its compiler's flags. */
typedef bool fs_builder_test(const struct fs_report *report, const struct fs_file *file);

/* Where old drivers and new GPUs leave no toolkit, the choice counts on raising those drivers. */
struct fs_toolkit_choice *fs_choose_for_run(struct fs_arena *arena, const struct fs_report *report,
                                            fs_builder_test *is_built_by_user);

/* One finding, and what its fix must agree with. */
struct fs_fix_request {
    struct fs_arena *arena;
    const struct fs_report *report;
    const struct fs_toolkit_choice *run_choice;
    const struct fs_finding *finding;
};

/* The run's choice. Where that has no toolkit, the choice for the finding's own targets. */
const struct fs_toolkit_choice *fs_fix_toolkit(const struct fs_fix_request *fix);

/*
 * The targets that a command in a fix should name. Each capability comes once, with its oldest
 * driver, since what runs there runs with the newer ones too.
 */
fs_targets fs_fix_targets(const struct fs_fix_request *fix, bool only_failing);

/* Whether other units of the file have SASS for the finding's targets. */
bool fs_file_is_built_for_targets(const struct fs_fix_request *fix);

/* Whether the finding's code is all for a or f targets, whose source seldom compiles for others. */
bool fs_code_is_for_single_gpus(const struct fs_finding *finding);

/* The -gencode flags that add SASS for the finding's targets. */
fs_strings fs_fix_gencodes(const struct fs_fix_request *fix);

/*
 * The flags for all that the finding's file has today, and for SASS on every target. The finding's
 * own targets get `suffix`, which is 'a' where the working code needs sm_90a, for example.
 */
struct fs_build_flags fs_fix_flags(const struct fs_fix_request *fix, char suffix);

/* The finding's targets whose driver the run's choice raises, and the newest that they need. */
struct fs_raised_drivers {
    fs_target_indexes targets;
    const struct fs_driver *newest; /* NULL if none is raised */
};
struct fs_raised_drivers fs_fix_raised_drivers(const struct fs_fix_request *fix);

/*
 * The oldest driver that meets the statement's demand on each of the finding's GPUs, and those of
 * the run's other findings there if any driver can; or NULL.
 */
const struct fs_driver *fs_mending_driver(const struct fs_report *report,
                                          const struct fs_finding *finding);

#endif

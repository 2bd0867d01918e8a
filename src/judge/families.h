/* The rules on device code, and the steps that sum them up. */
#ifndef FS_JUDGE_FAMILIES_H
#define FS_JUDGE_FAMILIES_H

#include "judge/load.h"

/* For one file on one target. */
void fs_judge_units(const struct fs_case *on, const struct fs_profile *profile);
void fs_judge_other_code(const struct fs_case *on, const struct fs_profile *profile);
void fs_judge_runtime(const struct fs_case *on);

/* An image that does load, with the unit that it counts as. */
struct fs_loaded {
    const struct fs_load_unit *counted;
    struct fs_load load;
};
typedef FS_ARRAY(struct fs_loaded) fs_loaded_list;
void fs_judge_kernels(const struct fs_case *on, const struct fs_profile *profile,
                      fs_loaded_list loaded);

/* For one file on all targets. */
void fs_judge_toolkit_use(struct fs_judge *judge, const struct fs_file *file);
void fs_judge_future(struct fs_judge *judge, const struct fs_file *file,
                     const struct fs_profile *profile);

/* For one target, whatever the files. */
void fs_judge_driver(struct fs_judge *judge, size_t target);
void fs_judge_toolkit_reach(struct fs_judge *judge, size_t target);

/* Decides which files count, and gives each target its verdict and oldest driver. */
void fs_sum_up(struct fs_judge *judge, const struct fs_profile *profiles);

/* Turns the facts into the report's findings. */
void fs_fold_facts(struct fs_judge *judge);

#endif

/* Which files a target uses: what the assumptions about whole files go by. */
#ifndef FS_JUDGE_CHOICE_H
#define FS_JUDGE_CHOICE_H

#include "judge/judge.h"

/* One file on one target. */
struct fs_choice {
    const struct fs_judge *judge;
    const struct fs_file *file;
    size_t target;
    const struct fs_package_view *package; /* NULL outside a package */

    /* These two include what the file needs. */
    enum fs_verdict verdict;
    size_t oldest_driver;

    bool is_passed_over;        /* another build of the same library is the one that is used */
    size_t least_oldest_driver; /* among those builds */
    bool is_spared;             /* a library that needs it can do without */
};

/* Appends what the builds of one library share of their paths. An image is a cubin, PTX or fatbin.
 */
void fs_append_without_tags(const char *path, bool is_image, struct fs_buffer *key);

/* For each file, the first of the builds that it is one of, as an index. A lone file has its own.
 */
size_t *fs_group_alternatives(struct fs_arena *arena, const struct fs_report *report);

/* Sets is_passed_over and least_oldest_driver. Both arrays are by file. */
void fs_choose_alternatives(const size_t *groups, struct fs_choice *choices, size_t count);

/* The files of one package that run on one target. */
struct fs_package_view {
    bool asks_about_gpu;
    bool has_running_image;            /* a cubin, fatbin or PTX file */
    FS_ARRAY(uint64_t) running_majors; /* of its modules, each value once */
};

/* Whether the Python code of the package asks, or host code of it that was followed. */
bool fs_package_asks_about_gpu(const struct fs_package_report *package);

struct fs_package_view fs_package_view_of(struct fs_arena *arena,
                                          const struct fs_package_report *package, size_t target);

bool fs_choice_is_optional_module(const struct fs_choice *choice);
bool fs_choice_is_image_for_other_gpus(const struct fs_choice *choice);
bool fs_choice_lies_in_cache(const struct fs_choice *choice);

#endif

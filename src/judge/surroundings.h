/* Rules about what surrounds device code: the processor, libraries, compilers and the container. */
#ifndef FS_JUDGE_SURROUNDINGS_H
#define FS_JUDGE_SURROUNDINGS_H

#include "judge/judge.h"

/* Before any file is judged: compat-driver, and an image's NVIDIA_REQUIRE_ variables. */
void fs_judge_containers(struct fs_judge *judge);

/* The driver that loads the file's code: the target's, or the newer one that its image brings. */
const struct fs_driver *fs_driver_in_effect(const struct fs_judge *judge,
                                            const struct fs_file *file, size_t target);

/* The host's oldest driver that gives the file the one that it needs, both as indexes. */
size_t fs_host_driver_floor(const struct fs_judge *judge, const struct fs_file *file, size_t target,
                            size_t needed);

/* Once it is known which files count. */
void fs_judge_dependencies(struct fs_judge *judge);
void fs_judge_compilers(struct fs_judge *judge);

#endif

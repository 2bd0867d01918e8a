/* For users who did not build a failing file: which other build to look for, or which driver. */
#ifndef FS_ADVICE_REPLACEMENT_H
#define FS_ADVICE_REPLACEMENT_H

#include "advice/fixes.h"

/* The major CUDA release that another build must be for; 0 if the newest will do. */
int fs_major_to_seek(const struct fs_fix_request *fix);

/*
 * Many projects publish a package for each major release: cupy-cuda12x beside cupy-cuda13x. Gives
 * `name` itself if that will do, and NULL if the other package's name cannot be told.
 */
const char *fs_package_to_seek(const struct fs_fix_request *fix, const char *name);

/*
 * The third-party packages that require this very version of the package, directly or through
 * others, and that nothing pins in turn. It cannot be replaced unless they are too.
 */
fs_packages fs_outermost_pinners(const struct fs_fix_request *fix,
                                 const struct fs_package *package);

/* Whether the other targets need the file's major release, so that only a driver can give way. */
bool fs_only_driver_can_change(const struct fs_fix_request *fix);

/*
 * The finding, narrowed to the targets on which some driver makes all the files of `alike` run.
 * `alike` are the `count` findings that it stands for.
 */
struct fs_finding fs_part_that_driver_mends(const struct fs_fix_request *fix,
                                            const struct fs_finding *const *alike, size_t count);

#endif

/* Inputs that pip must download first: pip:REQUIREMENT and -r FILE. */
#ifndef FS_CLI_FETCH_H
#define FS_CLI_FETCH_H

#include "cli/inputs.h"
#include "pip/download.h"

/* Those that can fail leave the reason in run->error. */

/* Whether the command line asks for a download. Nothing else can. */
bool fs_names_requirements(const struct fs_run *run, fs_strings paths);

/* Puts wheels in the place of requirements, without their dependencies. */
bool fs_fetch_alone(struct fs_run *run, struct fs_inputs *inputs);

/* Checks paths and requirements together, the latter with their dependencies. */
bool fs_fetch_and_check(struct fs_run *run, fs_strings paths, const struct fs_request *request,
                        struct fs_report *report);

/* Sets up pip with a new folder and all of the run's options but the URLs of indexes. */
bool fs_run_pip(struct fs_run *run, const struct fs_request *request, struct fs_pip *pip);

/* As fs_pip_download, with progress on standard error. */
bool fs_download_aloud(const struct fs_pip *pip, const struct fs_pip_order *order,
                       bool with_dependencies, struct fs_download *download,
                       struct fs_error *error);

/* The labels of the targets on which something will fail. */
fs_strings fs_failing_targets(struct fs_arena *arena, const struct fs_report *report);

#endif

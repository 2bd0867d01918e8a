/* Finds the configuration file and merges it with the command line, which takes precedence. */
#ifndef FS_CLI_CONFIG_H
#define FS_CLI_CONFIG_H

#include "cli/command.h"
#include "judge/common/report.h"

/* As fs_run_request, after filling in the run's options from the file. */
bool fs_run_configured_request(struct fs_run *run, struct fs_request *request);

/* The configuration files at hand and the fleets that they name, even if the run uses none. */
fs_strings fs_config_files(const struct fs_run *run);

/* Whether the excludes come from a configuration file that fatscan found by itself. */
bool fs_config_chose_excludes(const struct fs_run *run);

/* Whether a configuration file chose this fleet file from outside its own folder. */
bool fs_config_reached_out_for(const struct fs_run *run, const char *fleet);

/* Rewords run->error for a file whose text must not be shown. `option` would name it openly. */
void fs_withhold_text(struct fs_run *run, const char *path, const char *option);

#endif

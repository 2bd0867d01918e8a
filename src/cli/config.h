/* Finds the configuration file, and lays the command line over it. */
#ifndef FS_CLI_CONFIG_H
#define FS_CLI_CONFIG_H

#include "cli/command.h"
#include "judge/report.h"

/* As fs_run_request, after filling in the run's options from the file. */
bool fs_run_configured_request(struct fs_run *run, struct fs_request *request);

#endif

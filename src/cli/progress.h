/* One line on a terminal that is redrawn while something long goes on. */
#ifndef FS_CLI_PROGRESS_H
#define FS_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False unless standard error is a terminal. Nothing is drawn for the first moments. */
bool fs_progress_begin(void);
void fs_progress_end(void);

void fs_progress_of_scan(size_t files, uint64_t bytes, const char *path);
void fs_progress_of_download(uint64_t bytes);

#endif

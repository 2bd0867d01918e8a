/* Runs the user's pip, so that it can start no build. */
#ifndef FS_PIP_PROCESS_H
#define FS_PIP_PROCESS_H

#include "base/error.h"
#include "base/text.h"

struct fs_pip_process {
    fs_strings arguments; /* what follows "pip" */
    const char *scratch;  /* for its temporary files */
    /* Called with each line that pip prints, and with NULL several times a second between them. */
    void (*on_line)(void *context, const char *line);
    void *context;
};

enum fs_pip_ending { FS_PIP_SUCCEEDED, FS_PIP_FAILED, FS_PIP_WOULD_BUILD };

/* $FATSCAN_PYTHON, or python3. */
const char *fs_python_command(void);

/* False if pip could not be run at all. */
bool fs_pip_run(struct fs_arena *arena, const struct fs_pip_process *process,
                enum fs_pip_ending *ending, struct fs_error *error);

#endif

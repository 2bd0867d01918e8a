/* Runs helper.py in the user's Python, which runs pip without builds or answers a question. */
#ifndef FS_PIP_PROCESS_H
#define FS_PIP_PROCESS_H

#include "pip/pip.h"

#include <jansson.h>

struct fs_pip_process {
    fs_strings arguments; /* what follows "pip" */
    /* Called with each line that pip prints, and with NULL several times a second between them. */
    void (*on_line)(void *context, const char *line);
    void *context;
};

enum fs_pip_ending { FS_PIP_SUCCEEDED, FS_PIP_FAILED, FS_PIP_WOULD_BUILD };

/* False if pip could not be run at all. */
bool fs_pip_run(const struct fs_pip *pip, const struct fs_pip_process *process,
                enum fs_pip_ending *ending, struct fs_error *error);

/* Puts a question to one of helper.py's tasks. The caller owns the answer; NULL after a failure. */
json_t *fs_pip_ask(const struct fs_pip *pip, const char *task, const json_t *question,
                   struct fs_error *error);

/* A copy of a string of an answer, or NULL for any other value. */
const char *fs_answer_text(const struct fs_pip *pip, const json_t *value);

#endif

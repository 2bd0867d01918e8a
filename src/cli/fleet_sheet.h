/* A text table, as programs and spreadsheets save one, cut into rows and cells. */
#ifndef FS_CLI_FLEET_SHEET_H
#define FS_CLI_FLEET_SHEET_H

#include "base/error.h"
#include "base/span.h"

struct fs_row {
    size_t line;
    fs_strings cells; /* trimmed; the last is not empty */
    size_t filled;    /* how many are not empty; at least one */
};
typedef FS_ARRAY(struct fs_row) fs_rows;

/* UTF-8, or UTF-16 with a byte-order mark; commas, semicolons or tabs. Leaves out blank rows. */
bool fs_sheet_read(struct fs_arena *arena, struct fs_span bytes, fs_rows *rows,
                   struct fs_error *error);

#endif

/* A report being written in memory. Everything that goes through these calls is made printable. */
#ifndef FS_REPORT_PAGE_H
#define FS_REPORT_PAGE_H

#include "base/text.h"

enum fs_style {
    FS_STYLE_PLAIN,
    FS_STYLE_BOLD,
    FS_STYLE_DIM,
    FS_STYLE_GOOD,
    FS_STYLE_WARN,
    FS_STYLE_BAD,
};

struct fs_page {
    struct fs_buffer text;
    struct fs_arena *arena; /* for scratch text */
    bool color, verbose, quiet;
    bool markdown;    /* text is escaped for Markdown, and grids are its tables */
    bool wraps_prose; /* otherwise a message stays on one line, where grep can find it */
    size_t width;     /* what names are shortened to fit */
};

/* Each command has one for each of its formats; `subject` is what the command found out. */
typedef void fs_renderer(struct fs_page *page, const void *subject);

FS_PRINTF(3, 4)
void fs_page_print(struct fs_page *page, enum fs_style style, const char *format, ...);
FS_PRINTF(2, 3) void fs_page_line(struct fs_page *page, const char *format, ...);
void fs_page_break(struct fs_page *page);

/* Ends a line that has reached `column` with the text, broken at spaces to fit the page. */
void fs_page_wrap(struct fs_page *page, size_t column, size_t margin, const char *text);

/* Like fs_page_wrap if the page wraps its prose, and otherwise in one piece. */
void fs_page_prose(struct fs_page *page, size_t column, size_t margin, const char *text);

/* Each as a note on a line of its own, after a gap. */
void fs_page_remarks(struct fs_page *page, fs_strings remarks);

/* Only for the program's own markup. */
void fs_page_markup(struct fs_page *page, const char *markup);

/* A table, filled cell by cell; its first row is the heading. */
struct fs_cell {
    const char *text;
    enum fs_style style;
};
struct fs_grid {
    struct fs_page *page;
    const char *alignment; /* a letter a column: l or r */
    size_t indent;
    bool wraps_last_column; /* its texts go on in the next line, so that the table fits the page */
    FS_ARRAY(struct fs_cell) cells;
};
void fs_grid_add(struct fs_grid *grid, enum fs_style style, const char *text);
FS_PRINTF(2, 3) void fs_grid_printf(struct fs_grid *grid, const char *format, ...);
void fs_grid_add_row(struct fs_grid *grid, const char *const *texts, size_t count);
#define FS_GRID_ROW(grid, ...)                                                                     \
    fs_grid_add_row(grid, (const char *const[]){__VA_ARGS__},                                      \
                    FS_COUNT(((const char *const[]){__VA_ARGS__})))

/* Where the last column will begin, so that its texts can be shortened to fit the page. */
size_t fs_grid_last_column_start(const struct fs_grid *grid);

/* Leaves out columns that are empty below the heading. A NULL text is empty. */
void fs_grid_print(const struct fs_grid *grid);

#endif

#include "report/page.h"

#include <ctype.h>
#include <strings.h>

enum { COLUMN_GAP = 2, NARROWEST_WRAPPED_COLUMN = 16 };

static void add_markdown(struct fs_page *page, const char *text) {
    const char *start = text = fs_printable(page->arena, text);
    /* At a line's start, spaces, digits and signs would make a code block, a list or a rule. */
    bool begins_line = !page->text.size || page->text.data[page->text.size - 1] == '\n';
    if (begins_line && *text && (isdigit((unsigned char)*text) || strchr(" -+=:", *text)))
        fs_buffer_printf(&page->text, "&#%d;", *text++);
    for (; *text; text++) {
        /* `@` and `:` would make mentions, links and emoji on GitHub, even after a backslash. */
        bool links = *text == '@' || (*text == ':' && text[1] == '/') ||
                     (text - start >= 2 && strncasecmp(text - 2, "www.", 4) == 0);
        if (strchr("\\`*_[]<>|&#!~$", *text))
            fs_page_markup(page, "\\");
        fs_buffer_append(&page->text, (struct fs_span){(const uint8_t *)text, 1});
        if (links)
            fs_page_markup(page, "<!-- -->");
    }
}

static void add_styled(struct fs_page *page, enum fs_style style, const char *text) {
    static const char *const codes[] = {
        [FS_STYLE_BOLD] = "\033[1m",  [FS_STYLE_DIM] = "\033[2m",    [FS_STYLE_GOOD] = "\033[32m",
        [FS_STYLE_WARN] = "\033[33m", [FS_STYLE_BAD] = "\033[1;31m",
    };
    if (page->markdown) {
        add_markdown(page, text);
        return;
    }
    bool styled = page->color && style != FS_STYLE_PLAIN && *text;
    fs_page_markup(page, styled ? codes[style] : "");
    fs_buffer_add_printable(&page->text, text);
    fs_page_markup(page, styled ? "\033[0m" : "");
}

void fs_page_print(struct fs_page *page, enum fs_style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_styled(page, style, fs_format_v(page->arena, format, arguments));
    va_end(arguments);
}

void fs_page_line(struct fs_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_styled(page, FS_STYLE_PLAIN, fs_format_v(page->arena, format, arguments));
    va_end(arguments);
    fs_page_break(page);
}

void fs_page_break(struct fs_page *page) {
    fs_page_markup(page, "\n");
}

void fs_page_remarks(struct fs_page *page, fs_strings remarks) {
    FS_EACH(remark, remarks) {
        fs_page_markup(page, remark == remarks.items || page->markdown ? "\n" : "");
        fs_page_prose(page, 0, COLUMN_GAP, fs_format(page->arena, "note: %s", *remark));
    }
}

void fs_page_markup(struct fs_page *page, const char *markup) {
    fs_buffer_add(&page->text, markup);
}

void fs_grid_add(struct fs_grid *grid, enum fs_style style, const char *text) {
    *FS_PUSH(grid->page->arena, grid->cells) = (struct fs_cell){text ? text : "", style};
}

void fs_grid_printf(struct fs_grid *grid, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fs_grid_add(grid, FS_STYLE_PLAIN, fs_format_v(grid->page->arena, format, arguments));
    va_end(arguments);
}

void fs_grid_add_row(struct fs_grid *grid, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        fs_grid_add(grid, FS_STYLE_PLAIN, texts[i]);
}

static size_t width_of(const char *text, struct fs_buffer *scratch) {
    scratch->size = 0;
    return fs_buffer_add_printable(scratch, text);
}

/* 0 for a column that is left out. */
static const size_t *column_widths(const struct fs_grid *grid, size_t columns,
                                   struct fs_buffer *scratch) {
    size_t *widths = FS_NEW(grid->page->arena, size_t, columns);
    for (size_t i = grid->cells.count; i-- > 0;) {
        size_t width = width_of(grid->cells.items[i].text, scratch);
        if (i >= columns || widths[i])
            widths[i % columns] = FS_MAX(widths[i % columns], width);
    }
    return widths;
}

size_t fs_grid_last_column_start(const struct fs_grid *grid) {
    size_t columns = strlen(grid->alignment);
    if (!columns)
        return grid->indent;
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    const size_t *widths = column_widths(grid, columns, &scratch);
    size_t start = grid->indent;
    for (size_t column = 0; column + 1 < columns; column++)
        start += widths[column] ? widths[column] + COLUMN_GAP : 0;
    return start;
}

static void pad(struct fs_page *page, size_t count) {
    const struct fs_span spaces = FS_LITERAL("                                ");
    for (; count; count -= FS_MIN(count, spaces.size))
        fs_buffer_append(&page->text, fs_span_first(spaces, count));
}

static void add_wrapped(struct fs_page *page, enum fs_style style, size_t column, size_t margin,
                        const char *text) {
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    fs_strings words = fs_split(page->arena, text, " ");
    FS_EACH(word, words) {
        size_t width = width_of(*word, &scratch);
        if (word > words.items && column + 1 + width > page->width) {
            fs_page_break(page);
            pad(page, column = margin);
        } else if (word > words.items) {
            pad(page, 1);
            column++;
        }
        add_styled(page, style, *word);
        column += width;
    }
}

void fs_page_wrap(struct fs_page *page, size_t column, size_t margin, const char *text) {
    add_wrapped(page, FS_STYLE_PLAIN, column, margin, text);
    fs_page_break(page);
}

void fs_page_prose(struct fs_page *page, size_t column, size_t margin, const char *text) {
    if (page->wraps_prose)
        fs_page_wrap(page, column, margin, text);
    else
        fs_page_line(page, "%s", text);
}

/* A column that is squeezed to a word a line would be harder to read than a line that is long. */
static void add_last_cell(struct fs_page *page, struct fs_cell cell, size_t start, size_t width) {
    if (start + width > page->width && start + NARROWEST_WRAPPED_COLUMN <= page->width)
        add_wrapped(page, cell.style, start, start + COLUMN_GAP, cell.text);
    else
        add_styled(page, cell.style, cell.text);
}

static void print_text_row(const struct fs_grid *grid, const struct fs_cell *row,
                           const size_t *widths, struct fs_buffer *scratch) {
    size_t start = grid->indent;
    size_t owed = grid->indent;
    for (size_t column = 0; grid->alignment[column]; column++) {
        if (!widths[column])
            continue;
        struct fs_cell cell = {row[column].text,
                               row == grid->cells.items ? FS_STYLE_DIM : row[column].style};
        size_t width = width_of(cell.text, scratch);
        size_t slack = widths[column] - width;
        bool right = grid->alignment[column] == 'r';
        owed += right ? slack : 0;
        if (*cell.text) {
            pad(grid->page, owed);
            if (grid->wraps_last_column && !grid->alignment[column + 1])
                add_last_cell(grid->page, cell, start, width);
            else
                add_styled(grid->page, cell.style, cell.text);
            owed = 0;
        }
        owed += COLUMN_GAP + (right ? 0 : slack);
        start += widths[column] + COLUMN_GAP;
    }
    fs_page_break(grid->page);
}

/* Without a row, the rule under the heading. */
static void print_markdown_row(const struct fs_grid *grid, const struct fs_cell *row,
                               const size_t *widths) {
    for (size_t column = 0; grid->alignment[column]; column++) {
        if (!widths[column])
            continue;
        fs_page_markup(grid->page, "| ");
        if (row)
            add_markdown(grid->page, row[column].text);
        else
            fs_page_markup(grid->page, grid->alignment[column] == 'r' ? "--:" : "---");
        fs_page_markup(grid->page, " ");
    }
    fs_page_markup(grid->page, "|\n");
}

void fs_grid_print(const struct fs_grid *grid) {
    size_t columns = strlen(grid->alignment);
    if (!columns || grid->cells.count <= columns)
        return;
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    const size_t *widths = column_widths(grid, columns, &scratch);
    for (size_t first = 0; first + columns <= grid->cells.count; first += columns) {
        if (!grid->page->markdown) {
            print_text_row(grid, &grid->cells.items[first], widths, &scratch);
            continue;
        }
        print_markdown_row(grid, &grid->cells.items[first], widths);
        if (first == 0)
            print_markdown_row(grid, NULL, widths);
    }
}

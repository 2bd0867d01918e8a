#include "fleet/sheet.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/version.h"
#include "io/unicode.h"

#include <csv.h>
#include <ctype.h>

#define NO_BREAK_SPACE "\xc2\xa0"
enum { SAMPLE_BYTES = 16 << 10 };

/* Makes line ends and spaces plain, and drops all byte-order marks, as joined files have many. */
static void tidy(struct fs_span bytes, struct fs_buffer *text) {
    while (bytes.size) {
        if (fs_take_literal(&bytes, "\r\n") || fs_take_literal(&bytes, "\r")) {
            fs_buffer_add(text, "\n");
        } else if (fs_take_literal(&bytes, NO_BREAK_SPACE)) {
            fs_buffer_add(text, " ");
        } else if (!fs_take_literal(&bytes, FS_BYTE_ORDER_MARK)) {
            size_t plain = 1;
            while (plain < bytes.size && bytes.data[plain] != '\r' && isascii(bytes.data[plain]))
                plain++;
            fs_buffer_append(text, fs_span_first(bytes, plain));
            bytes = fs_span_from(bytes, plain);
        }
    }
}

struct splitter {
    struct fs_arena *arena;
    fs_sheet_rows rows;
    struct fs_sheet_row row;
    size_t line, filled, widest;
};

static void on_cell(void *bytes, size_t size, void *context) {
    struct splitter *splitter = context;
    if (splitter->row.cells.count > FS_LIMIT_FLEET_COLUMNS)
        return;
    char *cell = fs_copy_n(splitter->arena, size ? bytes : "", size);
    for (char *at = cell; (at = strpbrk(at, "\n\t"));) {
        splitter->line += *at == '\n';
        *at = ' ';
    }
    while (size && cell[size - 1] == ' ')
        cell[--size] = 0;
    *FS_PUSH(splitter->arena, splitter->row.cells) = cell + strspn(cell, " ");
    splitter->row.filled += size > 0;
}

static void on_row(int terminator, void *context) {
    (void)terminator;
    struct splitter *splitter = context;
    struct fs_sheet_row *row = &splitter->row;
    row->width = row->cells.count;
    splitter->widest = FS_MAX(splitter->widest, row->cells.count);
    while (row->cells.count && !*row->cells.items[row->cells.count - 1])
        row->cells.count--;
    if (row->filled)
        *FS_PUSH(splitter->arena, splitter->rows) = *row;
    splitter->filled += row->filled;
    *row = (struct fs_sheet_row){.line = ++splitter->line};
}

/* Semicolons count, since a spreadsheet may add them to a line of commas: "T4, 535;;". */
static int is_padding(unsigned char byte) {
    return byte == ' ' || byte == '\t' || byte == ';';
}

/* False if a quote is left open. */
static bool split(struct splitter *splitter, struct fs_span text, unsigned char separator) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_STRICT_FINI);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, is_padding);
    csv_set_blk_size(&parser, text.size + 1);
    splitter->line = splitter->row.line = 1;
    if (csv_parse(&parser, text.data, text.size, on_cell, on_row, splitter) != text.size)
        fs_out_of_memory();
    /* Strict only now: within the text, a quote inside a cell is just a character. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool closed = csv_fini(&parser, on_cell, on_row, splitter) == 0;
    csv_free(&parser);
    return closed;
}

/* The separator that gives the most cells. Commas lose a tie, since they may be decimal commas. */
static unsigned char separator_of(struct fs_span text) {
    unsigned char best = ',';
    size_t most = 0;
    for (const char *separator = "\t;,"; *separator; separator++) {
        FS_AUTO_ARENA struct fs_arena arena = {0};
        struct splitter trial = {.arena = &arena};
        split(&trial, fs_span_first(text, SAMPLE_BYTES), (unsigned char)*separator);
        if (trial.widest > 1 && trial.filled > most) {
            best = (unsigned char)*separator;
            most = trial.filled;
        }
    }
    return best;
}

bool fs_sheet_decode(struct fs_arena *arena, struct fs_span bytes, struct fs_buffer *text,
                     struct fs_error *error) {
    if (fs_span_starts(bytes, FS_LITERAL("PK\3\4")) ||
        fs_span_starts(bytes, FS_LITERAL("\xd0\xcf\x11\xe0")))
        return FS_FAIL(error, FS_CAUSE_USAGE, "this is a workbook; save the sheet as CSV");
    if (!fs_to_utf8(arena, &bytes, error))
        return false;
    size_t nul = fs_span_find(bytes, FS_LITERAL("\0"));
    if (nul < bytes.size)
        return FS_FAIL(error, FS_CAUSE_USAGE, "byte %zu is a NUL; save the file as UTF-8 text",
                       nul);
    tidy(bytes, text);
    return true;
}

bool fs_sheet_read(struct fs_arena *arena, struct fs_span text, fs_sheet_rows *rows,
                   struct fs_error *error) {
    struct splitter splitter = {.arena = arena};
    if (!split(&splitter, text, separator_of(text)))
        return FS_FAIL(error, FS_CAUSE_USAGE, "line %zu: a quote is not closed", splitter.row.line);
    *rows = splitter.rows;
    return splitter.widest <= FS_LIMIT_FLEET_COLUMNS ||
           FS_FAIL(error, FS_CAUSE_LIMIT, "a row is past the limit of %" PRIu64 " columns",
                   FS_LIMIT_FLEET_COLUMNS);
}

struct fs_sheet_row fs_sheet_row_cut_at_gaps(struct fs_arena *arena,
                                             const struct fs_sheet_row *row) {
    if (row->cells.count != 1)
        return *row;
    struct fs_sheet_row cut = {.line = row->line};
    for (struct fs_span rest = fs_span_of(row->cells.items[0]); rest.size;) {
        struct fs_span cell = fs_take_until(&rest, "  ");
        *FS_PUSH(arena, cut.cells) = fs_copy_n(arena, cell.data, cell.size);
        while (fs_take_literal(&rest, " "))
            continue;
    }
    cut.filled = cut.width = cut.cells.count;
    return cut.width > 1 && cut.width <= FS_LIMIT_FLEET_COLUMNS ? cut : *row;
}

/*
 * Fleet files that are tables: nvidia-smi's CSV as ssh, pdsh, clush or Ansible collect it from many
 * hosts, a saved spreadsheet, or typed rows. sheet.c cuts the text into cells, this file finds the
 * headers and the machine that each row belongs to, and columns.c reads a row's cells.
 */
#include "base/glob.h"
#include "base/text.h"
#include "fleet/reader.h"

#include <ctype.h>
#include <strings.h>

#define QUERY "nvidia-smi --query-gpu=name,driver_version,compute_cap --format=csv"

/* Parts of the error messages that stand in place of a machine's GPUs when its query failed. */
static const char *const failures[] = {
    "NVIDIA-SMI has failed",
    "Failed to initialize",
    "No devices were found",
    "Unable to determine",
    "not a valid field",
    "not found",
    "ssh:",
    "Permission denied",
    "Connection ",
    "UNREACHABLE",
    "FAILED",
    "[FAILURE]",
    "exited with exit code",
    "command timeout",
    "Host key verification failed",
};

/* What ssh and a login add to the answer of a machine that did give one. */
static const char *const chatter[] = {
    "*Warning: Permanently added *",
    "*Pseudo-terminal will not be allocated*",
    "*onnection to * closed.",
    "*Warning: No xauth data*",
    "*X11 forwarding request failed*",
    "*warning: setlocale: *",
    "*\\*\\* WARNING: connection is not using a post-quantum*",
    "*\\*\\* This session may be vulnerable to*",
    "*\\*\\* The server may need to be upgraded*",
};

enum { CAPTIONS_SHOWN = 3, MOST_CHATTER_BYTES = 512 };

struct table {
    struct fs_fleet_reader *reader;
    struct fs_sheet_header header;
    const char *section_host;
    bool has_prefixes;             /* a header has a host in front of it */
    fs_strings captions, comments; /* passed over: those without a GPU, and those with one */
};

/* What a first pass over the file learns of a row. The second pass needs to look ahead. */
struct mark {
    const char *host;              /* from a prefix */
    const char *section;           /* the hosts in a heading of clush -b */
    bool is_noise;                 /* a ruler, a remark of ssh or the like */
    bool is_failure;               /* an error message in place of a machine's GPUs */
    struct fs_sheet_header header; /* `known` is 0 unless the row is one */
};

static const char *text_of(const struct table *table, const struct fs_sheet_row *row) {
    return fs_join(&table->reader->scratch, row->cells, ", ");
}

/* kubectl's custom columns for a node without a GPU. */
static bool is_node_without_gpu(const struct fs_sheet_row *row) {
    for (size_t i = 1; i < row->cells.count; i++)
        if (strcmp(row->cells.items[i], "<none>") != 0)
            return false;
    return row->cells.count > 1;
}

static bool add_cells(struct table *table, const struct fs_sheet_row *row, const char *host) {
    struct fs_fleet_reader *reader = table->reader;
    struct fs_fleet_entry entry;
    if (is_node_without_gpu(row))
        return true;
    if (!fs_fleet_entry_of(&reader->cache, table->header.known ? &table->header : NULL, row, &entry,
                           reader->error))
        return false;
    entry.host = entry.host ?: host ?: table->section_host;
    if (entry.is_list) {
        entry.name =
            row->filled == 1 ? fs_join(&reader->scratch, row->cells, "") : text_of(table, row);
        entry.capability = NULL;
    }
    return fs_fleet_add(reader, &entry);
}

/* Runs of spaces part columns under a header, and otherwise only if the row fails as it stands. */
static bool add_row(struct table *table, const struct fs_sheet_row *row, const char *host) {
    struct fs_sheet_row cut = fs_sheet_row_cut_at_gaps(&table->reader->scratch, row);
    if (table->header.known > 1 || cut.cells.count == row->cells.count)
        return add_cells(table, &cut, host);
    return add_cells(table, row, host) ||
           (table->reader->error->cause == FS_CAUSE_USAGE && add_cells(table, &cut, host));
}

static bool is_numbered(const char *text) {
    return *text == '#' && isdigit((unsigned char)text[1]);
}

static size_t host_length(const char *text) {
    size_t length = is_numbered(text);
    while (text[length] && (!isascii(text[length]) || isalnum((unsigned char)text[length]) ||
                            strchr(length ? "._-/@[]," : "._-/@", text[length])))
        length++;
    return length;
}

/* The commas of "gpu[1,3],big: Tesla T4" belong to the list of hosts, and part no cells. */
static void rejoin_host_list(struct fs_arena *arena, struct fs_sheet_row *row) {
    size_t last = 0;
    while (last < row->cells.count && !strstr(row->cells.items[last], ": "))
        last++;
    if (!last || last == row->cells.count)
        return;
    const char *joined = fs_join(arena, (fs_strings){row->cells.items, last + 1, 0}, ",");
    const char *rest = joined + host_length(joined);
    if (strncmp(rest, ": ", 2) != 0 ||
        !(memchr(joined, '[', (size_t)(rest - joined)) || fs_cell_has_brand(rest + 2)))
        return;
    row->cells = (fs_strings){row->cells.items + last, row->cells.count - last, 0};
    row->cells.items[0] = joined;
    row->width -= last;
    row->filled = 0;
    FS_EACH(cell, row->cells)
        row->filled += **cell != 0;
}

/* pdsh and clush write "HOST: " before each line, and grep "FILE:". A PCI address is neither. */
static const char *take_host_prefix(struct fs_arena *arena, struct fs_sheet_row *row) {
    rejoin_host_list(arena, row);
    const char *first = row->cells.items[0];
    size_t length = host_length(first);
    const char *rest = first + length;
    if (!length || *rest++ != ':' || !*rest || (*rest != ' ' && strchr(rest, ':')))
        return NULL;
    row->cells.items[0] = rest + strspn(rest, " ");
    return fs_copy_n(arena, first, length);
}

/* "GPU 0: Tesla T4 (UUID: GPU-...)", from nvidia-smi -L. False for the line of a MIG slice. */
static bool take_listed_name(struct fs_arena *arena, struct fs_sheet_row *row) {
    const char *first = row->cells.items[0];
    const char *uuid = strstr(first, " (UUID: ");
    const char *colon = strstr(first, ": ");
    if (uuid && strncmp(first, "GPU ", strlen("GPU ")) == 0 && colon + 2 < uuid)
        row->cells.items[0] = fs_copy_n(arena, colon + 2, (size_t)(uuid - colon - 2));
    return !strstr(first, " (UUID: MIG-");
}

/* A comment may follow a typed target. */
static void cut_remark(struct fs_arena *arena, struct fs_sheet_row *row) {
    const char *first = row->cells.items[0];
    const char *remark = strstr(first, " # ");
    if (remark) {
        row->cells.items[0] = fs_copy_n(arena, first, (size_t)(remark - first));
        row->cells.count = row->filled = row->width = 1;
    }
}

/*
 * The machine that a line names for the rows below: "==> HOST <==" from head and tail,
 * "HOST | CHANGED | rc=0 >>" from Ansible, "[1] TIME [SUCCESS] HOST" from pssh, or "HOST:". Before
 * one of several headers, the bare name will do.
 */
static const char *section_host(struct fs_arena *arena, const struct fs_sheet_row *row,
                                bool before_header) {
    const char *line = row->cells.items[0];
    const char *success = strstr(line, "[SUCCESS] ");
    const char *name = success ? strchr(success, ' ') + 1 : line + strspn(line, "#=>-* ");
    size_t length = host_length(name);
    const char *rest = name + length;
    bool marked = success || *line == '=' || strcmp(rest, ":") == 0;
    bool named =
        strstr(rest, "| rc=0 >>") || ((marked || before_header) && !rest[strspn(rest, ":<=-* ")]);
    return row->filled == 1 && length && named ? fs_copy_n(arena, name, length) : NULL;
}

static bool is_chatter(const char *text) {
    for (size_t i = 0; strlen(text) < MOST_CHATTER_BYTES && i < FS_COUNT(chatter); i++)
        if (fs_glob_matches(chatter[i], text, 0))
            return true;
    return false;
}

/* Gives whether to go on, as fs_fleet_refuse_row does. */
static bool refuse_silence(const struct table *table, size_t line, const char *text) {
    fs_fleet_at_line(table->reader, line);
    fs_error_set(table->reader->error, FS_CAUSE_USAGE,
                 "a machine gave no list of GPUs ('%.120s'); query it again, or delete the line",
                 text);
    return fs_fleet_refuse_row(table->reader);
}

static bool is_comment(const char *text) {
    return *text == '#' && !is_numbered(text);
}

static bool tells_of_failure(const struct fs_sheet_row *row, const char *text) {
    for (size_t i = 0; row->filled <= 2 && i < FS_COUNT(failures); i++)
        if (strstr(text, failures[i]))
            return !is_comment(text);
    return false;
}

static bool rule_out_other_forms(const struct table *table, const char *text) {
    if (is_comment(text))
        return true;
    if (*text == '|' && strstr(text, "NVIDIA-SMI"))
        return FS_FAIL(table->reader->error, FS_CAUSE_USAGE,
                       "this is nvidia-smi's table, which cuts names short; save the output of: %s",
                       QUERY);
    if (strstr(text, "=NVSMI LOG=") || strstr(text, "<?xml"))
        return FS_FAIL(
            table->reader->error, FS_CAUSE_USAGE,
            "fatscan does not read XML, or the log of nvidia-smi -q; save the output of: %s",
            QUERY);
    return true;
}

static bool is_ruler(const struct fs_sheet_row *row) {
    const char *first = row->cells.items[0];
    return row->filled == 1 && strncmp(first, "---", 3) == 0 && !first[strspn(first, "- ")];
}

static bool is_total(const struct fs_sheet_row *row) {
    const char *const *cell = row->cells.items;
    while (!**cell && cell < FS_NEWEST(row->cells))
        cell++;
    return strcasecmp(*cell, "total") == 0 || strcasecmp(*cell, "sum") == 0;
}

static void pass_over(const struct table *table, const struct fs_sheet_row *row, fs_strings *list) {
    struct fs_arena *arena = &table->reader->scratch;
    *FS_PUSH(arena, *list) = fs_format(arena, "line %zu ('%.60s')", row->line, text_of(table, row));
}

/* "#1" is a machine's name, and "# a" and "#T4" begin comments. "#a" could be either. */
static bool read_marked_row(struct table *table, const struct fs_sheet_row *row, const char *host) {
    struct fs_name_cache *cache = &table->reader->cache;
    const char *name = row->cells.items[0] + 1;
    if (!fs_sheet_row_has_gpu(cache, row))
        return true;
    if (is_numbered(row->cells.items[0]) && row->filled > 1)
        return add_row(table, row, host);
    if (row->filled > 1 && fs_cell_may_be_host(name) && *name != '#' &&
        !fs_cell_names_gpu(cache, name))
        return FS_FAIL(
            table->reader->error, FS_CAUSE_USAGE,
            "'#%.80s' may be a machine or a comment; delete the # to check the row, or put "
            "a space after it to leave the row out",
            name);
    if (row->filled > 1)
        pass_over(table, row, &table->comments);
    return true;
}

/* A title above the header and a line of totals are passed over. */
static bool read_row(struct table *table, struct fs_sheet_row *row, const char *host,
                     bool may_be_title) {
    struct fs_fleet_reader *reader = table->reader;
    if (*row->cells.items[0] == '#')
        return read_marked_row(table, row, host);
    if (!table->header.known)
        cut_remark(&reader->scratch, row);
    if (!take_listed_name(&reader->scratch, row))
        return true;
    if (!is_total(row) || fs_sheet_row_has_gpu(&reader->cache, row)) {
        if (add_row(table, row, host))
            return true;
        if (!may_be_title || reader->error->cause != FS_CAUSE_USAGE ||
            fs_sheet_row_has_gpu(&reader->cache, row))
            return false;
    }
    pass_over(table, row, &table->captions);
    return true;
}

/* A heading that a tool wrote for a machine, unlike "old:", which a person may have. */
static bool is_tools_heading(const struct fs_sheet_row *row) {
    const char *first = row->cells.items[0];
    return strncmp(first, "==> ", strlen("==> ")) == 0 || strstr(first, "rc=0 >>") ||
           strstr(first, "[SUCCESS] ");
}

/* A heading with no row beneath it is an error if a tool wrote it, and otherwise gets a note. */
static bool settle_empty_section(struct table *table, const struct fs_sheet_row *heading) {
    if (!is_tools_heading(heading)) {
        pass_over(table, heading, &table->captions);
        return true;
    }
    return refuse_silence(table, heading->line, text_of(table, heading));
}

/* Once a header has named several columns, "n2,GPU" is a row with a vague cell, and no header. */
static bool starts_new_table(const struct table *table, const struct mark *mark) {
    return mark->header.known > 1 || (mark->header.known && table->header.known <= 1);
}

static bool read_rows(struct table *table, fs_sheet_rows rows, const struct mark *marks,
                      size_t headers) {
    struct fs_fleet_reader *reader = table->reader;
    const char *previous = NULL;
    const struct fs_sheet_row *empty_section = NULL; /* the last heading, until a row follows it */
    for (size_t i = 0; i < rows.count; i++) {
        struct fs_sheet_row *row = &rows.items[i];
        if (marks[i].is_noise)
            continue;
        if (marks[i].is_failure) {
            empty_section = NULL;
            if (!refuse_silence(table, row->line, text_of(table, row)))
                return false;
            continue;
        }
        const char *section =
            marks[i].section
                ?: section_host(&reader->scratch, row, headers > 1 && marks[i + 1].header.known);
        if (section && empty_section && !settle_empty_section(table, empty_section))
            return false;
        fs_fleet_at_line(reader, row->line);
        /* Where each line begins with its host, "b: Killed" is an answer and no title. */
        bool may_be_title =
            headers && !table->header.known && !(marks[i].host && table->has_prefixes);
        if (starts_new_table(table, &marks[i])) {
            table->header = marks[i].header;
            table->section_host = previous;
        } else if (section) {
            table->section_host = section;
            empty_section = row;
        } else if (read_row(table, row, marks[i].host, may_be_title) ||
                   fs_fleet_refuse_row(reader)) {
            empty_section = NULL;
        } else {
            return false;
        }
        previous = section;
    }
    return !empty_section || settle_empty_section(table, empty_section);
}

/* A machine that sent the header and nothing else would otherwise be left out. */
static bool each_header_has_rows(struct table *table, fs_sheet_rows rows,
                                 const struct mark *marks) {
    __attribute__((cleanup(fs_map_deinit))) struct fs_map answered = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (marks[i].host && !marks[i].header.known)
            fs_map_add(&answered, fs_span_of(marks[i].host));
    for (size_t i = 0; answered.root && i < rows.count; i++)
        if (marks[i].host && fs_map_add(&answered, fs_span_of(marks[i].host)) &&
            !refuse_silence(table, rows.items[i].line, marks[i].host))
            return false;
    return true;
}

/* clush -b and dshbak -c write "HOSTS (COUNT)" between two rulers. */
static const char *ruled_hosts(struct fs_arena *arena, fs_sheet_rows rows, size_t index) {
    if (!index || index + 1 == rows.count || !is_ruler(&rows.items[index - 1]) ||
        !is_ruler(&rows.items[index + 1]))
        return NULL;
    const char *line = fs_join(arena, rows.items[index].cells, ",");
    const char *rest = line + host_length(line);
    return rest > line && (!*rest || fs_cell_matches(" ([0-9]*)", rest))
               ? fs_copy_n(arena, line, (size_t)(rest - line))
               : NULL;
}

static bool mark_row(struct table *table, fs_sheet_rows rows, size_t index, struct mark *mark) {
    struct fs_arena *arena = &table->reader->scratch;
    struct fs_sheet_row *row = &rows.items[index];
    const char *text = text_of(table, row);
    mark->is_noise = is_chatter(text) || is_ruler(row) || strncmp(text, "```", 3) == 0 ||
                     strncasecmp(text, "sep=", strlen("sep=")) == 0;
    /* A block of one line lies between two rulers too, and must not be taken for a heading. */
    bool follows_heading = index > 1 && mark[-2].section;
    mark->section = follows_heading ? NULL : ruled_hosts(arena, rows, index);
    if (mark->is_noise || mark->section)
        return true;
    if (!rule_out_other_forms(table, text))
        return false;
    mark->is_failure = tells_of_failure(row, text);
    if (mark->is_failure)
        return true;
    mark->host = take_host_prefix(arena, row);
    struct fs_sheet_header header;
    struct fs_sheet_row cut = fs_sheet_row_cut_at_gaps(arena, row);
    if ((fs_sheet_header_of(arena, &cut, &header) && header.known > 1) ||
        (fs_sheet_header_of(arena, row, &header) && *row->cells.items[0] != '#'))
        mark->header = header;
    return true;
}

static void add_note(const struct table *table, const char *start, fs_strings lines) {
    struct fs_arena *arena = &table->reader->scratch;
    if (lines.count)
        fs_fleet_note(table->reader, fs_format(arena, "%s %s: passed over", start,
                                               fs_enumerate(arena, lines, CAPTIONS_SHOWN)));
}

bool fs_table_fleet_read(struct fs_fleet_reader *reader, struct fs_span text) {
    struct table table = {.reader = reader};
    fs_sheet_rows rows = {0};
    if (!fs_sheet_read(&reader->scratch, text, &rows, reader->error))
        return false;
    struct mark *marks = FS_NEW(&reader->scratch, struct mark, rows.count + 1);
    size_t headers = 0;
    for (size_t i = 0; i < rows.count; i++) {
        fs_fleet_at_line(reader, rows.items[i].line);
        if (!mark_row(&table, rows, i, &marks[i]))
            return false;
        headers += marks[i].header.known > 0;
        table.has_prefixes |= marks[i].header.known && marks[i].host;
    }
    if (!read_rows(&table, rows, marks, headers) || !each_header_has_rows(&table, rows, marks))
        return false;
    add_note(&table, "no GPU in", table.captions);
    add_note(&table, "a comment holds the GPU of", table.comments);
    return true;
}

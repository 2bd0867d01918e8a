#include "cli/fleet.h"

#include "base/limits.h"
#include "base/text.h"
#include "cli/fleet_columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define QUERY "nvidia-smi --query-gpu=name,driver_version,compute_cap --format=csv"

/* What stands in a joined file where a machine gave no answer. */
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
};

struct reader {
    struct fs_fleet *fleet;
    struct fs_arena scratch;
    struct fs_name_cache cache;
    struct fs_map resolved; /* a row's fields, to the fs_targets that they give */
    struct fs_header header;
    const char *section_host;
    struct fs_error *error;
};

static void reader_deinit(struct reader *reader) {
    fs_name_cache_deinit(&reader->cache);
    fs_map_deinit(&reader->resolved);
    fs_arena_deinit(&reader->scratch);
}

void fs_fleet_deinit(struct fs_fleet *fleet) {
    fs_map_deinit(&fleet->indexes);
    fs_map_deinit(&fleet->placed_hosts);
}

static const char *text_of(struct reader *reader, const struct fs_row *row) {
    return fs_join(&reader->scratch, row->cells, ", ");
}

static bool is_missing(const char *cell) {
    return !cell || !*cell || *cell == '[' || strcasecmp(cell, "N/A") == 0 ||
           strcmp(cell, "-") == 0;
}

/* 0 for a cell that is none. A spreadsheet writes 9.0 as 9, or 9,00, and 12.0 as 12. */
static int capability_in(struct fs_arena *arena, const char *cell) {
    char *text = fs_replace(arena, cell ?: "", ',', ".");
    char *end = NULL;
    double number = strtod(text, &end);
    /* From 20 on, a whole number is the usual spelling of a capability: 86. */
    if (!*end && number >= 1 && number < 20) {
        int hundredths = (int)(number * 100 + 0.5);
        text = hundredths % 10 ? text : fs_copy(arena, FS_CAPABILITY_TEXT(hundredths / 10));
    }
    struct fs_arch arch;
    return fs_capability_named(text, &arch) ? arch.sm : 0;
}

/* The capability settles a name that the tables lack, or that was sold on several chips. */
static bool resolve_model(struct reader *reader, const char *name, int sm, const char *driver,
                          fs_targets *targets) {
    struct fs_arena *arena = reader->fleet->arena;
    fs_models models = fs_cached_models(&reader->cache, name);
    struct fs_target target = {.name = fs_copy(arena, name), .sm = sm};
    target.gpu = fs_model_with_capability(models, sm);
    const struct fs_architecture *row = fs_architecture_find(sm);
    if (!row && sm > 2 * FS_NEWEST(fs_architectures)->sm)
        return FS_FAIL(reader->error, FS_CAUSE_USAGE, "%s is no GPU's capability",
                       FS_CAPABILITY_TEXT(sm));
    if (models.count && !target.gpu && !(row && fs_lists_sm(models.items[0]->sms, row->same_as)))
        return FS_FAIL(reader->error, FS_CAUSE_USAGE, "the capability %s contradicts the name: %s",
                       FS_CAPABILITY_TEXT(sm), fs_model_text(arena, models.items[0]));
    if (!fs_target_complete(arena, &target, driver, reader->error))
        return false;
    *FS_PUSH(arena, *targets) = target;
    return true;
}

static bool resolve(struct reader *reader, const struct fs_fields *fields, fs_targets *targets) {
    struct fs_fleet *fleet = reader->fleet;
    const char *driver = fleet->driver;
    const char *name = is_missing(fields->name) ? "" : fields->name;
    int sm = capability_in(&reader->scratch, fields->capability);
    if (!sm && !*name)
        return FS_FAIL(reader->error, FS_CAUSE_USAGE, "the row has no GPU name or capability");
    if (!is_missing(fields->driver))
        driver = fs_replace(&reader->scratch, fields->driver, ',', ".");
    else if (fields->driver && !driver && !strchr(name, '@'))
        return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                       "the driver is missing; fill it in, or give --driver for such rows");
    if (sm && !strchr(name, '@'))
        return resolve_model(reader, *name ? name : FS_CAPABILITY_TEXT(sm), sm, driver, targets);
    return fs_targets_parse(fleet->arena, name, driver, targets, reader->error);
}

static bool merge(struct reader *reader, const struct fs_target *target, const char *host) {
    struct fs_fleet *fleet = reader->fleet;
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    fs_buffer_printf(&key, "%s\n%.1s\n%s\n%d\n", target->label, &target->suffix,
                     target->driver.name, target->driver.given);
    void **slot = fs_map_slot(&fleet->indexes, fs_buffer_span(&key));
    if (!*slot) {
        size_t *index = *slot = FS_NEW(fleet->arena, size_t, 1);
        *index = fleet->targets.count;
        *FS_PUSH(fleet->arena, fleet->targets) = *target;
    }
    fs_buffer_add(&key, host ?: "");
    if (host && *host && fs_map_add(&fleet->placed_hosts, fs_buffer_span(&key)))
        *FS_PUSH(fleet->arena, fleet->targets.items[*(size_t *)*slot].hosts) =
            fs_copy(fleet->arena, host);
    return fs_within_limit(fleet->targets.count, FS_LIMIT_FLEET_TARGETS,
                           "pairs of GPU and driver in a fleet", reader->error);
}

static bool add_fields(struct reader *reader, const struct fs_fields *fields) {
    const char *key = fs_format(&reader->scratch, "%s\n%s\n%s", fields->name ?: "",
                                fields->capability ?: "", fields->driver ?: "\n");
    fs_targets *targets = fs_map_get(&reader->resolved, fs_span_of(key));
    if (!targets) {
        targets = FS_NEW(&reader->scratch, fs_targets, 1);
        if (!resolve(reader, fields, targets))
            return false;
        *fs_map_slot(&reader->resolved, fs_span_of(key)) = targets;
    }
    reader->fleet->driver_used |= is_missing(fields->driver) && !strchr(fields->name ?: "", '@');
    FS_EACH(target, *targets)
        if (!merge(reader, target, fields->host))
            return false;
    return true;
}

static bool add_row(struct reader *reader, const struct fs_row *row, const char *host) {
    struct fs_fields fields;
    if (!fs_fields_of(&reader->cache, reader->header.known ? &reader->header : NULL, row, &fields,
                      reader->error))
        return false;
    fields.host = fields.host ?: host ?: reader->section_host;
    if (fields.is_list)
        fields = (struct fs_fields){.name = text_of(reader, row), .host = fields.host};
    return add_fields(reader, &fields);
}

static size_t host_length(const char *text) {
    size_t length = 0;
    while (text[length] && (!isascii(text[length]) || isalnum((unsigned char)text[length]) ||
                            strchr("._-/@", text[length])))
        length++;
    return length;
}

/* pdsh and clush write "HOST: " before each line, and grep "FILE:". A PCI address is neither. */
static const char *take_host_prefix(struct fs_arena *arena, struct fs_row *row) {
    const char *first = row->cells.items[0];
    size_t length = host_length(first);
    const char *rest = first + length;
    if (!length || *rest++ != ':' || !*rest || (*rest != ' ' && strchr(rest, ':')))
        return NULL;
    row->cells.items[0] = rest + strspn(rest, " ");
    return fs_copy_n(arena, first, length);
}

/* "GPU 0: Tesla T4 (UUID: GPU-...)", from nvidia-smi -L. False for the line of a MIG slice. */
static bool take_listed_name(struct fs_arena *arena, struct fs_row *row) {
    const char *first = row->cells.items[0];
    const char *uuid = strstr(first, " (UUID: ");
    const char *colon = strstr(first, ": ");
    if (uuid && strncmp(first, "GPU ", strlen("GPU ")) == 0 && colon + 2 < uuid)
        row->cells.items[0] = fs_copy_n(arena, colon + 2, (size_t)(uuid - colon - 2));
    return !strstr(first, " (UUID: MIG-");
}

/* A comment may follow a typed target. */
static bool take_remark(struct fs_arena *arena, struct fs_row *row, bool has_header) {
    const char *first = row->cells.items[0];
    if (*first == '#' || strncmp(first, "```", 3) == 0 || strncasecmp(first, "sep=", 4) == 0)
        return true;
    const char *remark = strstr(first, " # ");
    if (remark && !has_header) {
        row->cells.items[0] = fs_copy_n(arena, first, (size_t)(remark - first));
        row->cells.count = row->filled = 1;
    }
    return false;
}

/*
 * The machine that a line names for the rows below: "==> HOST <==" from head and tail,
 * "HOST | CHANGED | rc=0 >>" from Ansible, "[1] TIME [SUCCESS] HOST" from pssh, or "HOST:". Before
 * one of several headers, the bare name will do.
 */
static const char *section_host(struct fs_arena *arena, const struct fs_row *row,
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

static bool refuse_failure(struct reader *reader, const struct fs_row *row) {
    const char *text = text_of(reader, row);
    if (*text == '#')
        return true;
    if (*text == '|' && strstr(text, "NVIDIA-SMI"))
        return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                       "this is nvidia-smi's table, which cuts names short; save the output of: %s",
                       QUERY);
    for (size_t i = 0; row->filled <= 2 && i < FS_COUNT(failures); i++)
        if (strstr(text, failures[i]))
            return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                           "a machine gave no list of GPUs ('%.120s'); query it again, or delete "
                           "the line",
                           text);
    return true;
}

/* What the first pass learns of a row. */
struct mark {
    const char *host;
    struct fs_header header; /* `known` is 0 unless the row is one */
};

static bool is_total(const struct fs_row *row) {
    const char *const *cell = row->cells.items;
    while (!**cell && cell < FS_NEWEST(row->cells))
        cell++;
    return strcasecmp(*cell, "total") == 0 || strcasecmp(*cell, "sum") == 0;
}

/* False if the row is neither GPUs nor a caption: a title above the header, or a line of totals. */
static bool read_row(struct reader *reader, struct fs_row *row, const char *host, bool above_header,
                     fs_strings *captions) {
    if (take_remark(&reader->scratch, row, reader->header.known) ||
        !take_listed_name(&reader->scratch, row))
        return true;
    if (!is_total(row) || fs_row_has_gpu(&reader->cache, row)) {
        if (add_row(reader, row, host))
            return true;
        if (!above_header || reader->error->cause != FS_CAUSE_USAGE ||
            fs_row_has_gpu(&reader->cache, row))
            return false;
    }
    *FS_PUSH(reader->fleet->arena, *captions) =
        fs_format(reader->fleet->arena, "line %zu ('%.60s')", row->line, text_of(reader, row));
    return true;
}

static bool read_rows(struct reader *reader, fs_rows rows, const struct mark *marks, size_t headers,
                      fs_strings *captions) {
    const char *previous = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        struct fs_row *row = &rows.items[i];
        const char *section =
            section_host(&reader->scratch, row, headers > 1 && marks[i + 1].header.known);
        if (marks[i].header.known) {
            reader->header = marks[i].header;
            reader->section_host = previous;
        } else if (section) {
            reader->section_host = section;
        } else if (!read_row(reader, row, marks[i].host, headers && !reader->header.known,
                             captions)) {
            return FS_FAIL_AT(reader->error, "line %zu", row->line);
        }
        previous = section;
    }
    return true;
}

bool fs_fleet_read(struct fs_fleet *fleet, struct fs_span bytes, fs_strings *captions,
                   struct fs_error *error) {
    __attribute__((cleanup(reader_deinit))) struct reader reader = {.fleet = fleet, .error = error};
    reader.cache.arena = &reader.scratch;
    fs_rows rows = {0};
    if (!fs_sheet_read(&reader.scratch, bytes, &rows, error))
        return false;
    struct mark *marks = FS_NEW(&reader.scratch, struct mark, rows.count + 1);
    size_t headers = 0;
    for (size_t i = 0; i < rows.count; i++) {
        struct fs_row *row = &rows.items[i];
        if (!refuse_failure(&reader, row))
            return FS_FAIL_AT(error, "line %zu", row->line);
        marks[i].host = take_host_prefix(&reader.scratch, row);
        struct fs_header header;
        if (fs_header_of(&reader.scratch, row, &header) &&
            (*row->cells.items[0] != '#' || header.known > 1)) {
            marks[i].header = header;
            headers++;
        }
    }
    return read_rows(&reader, rows, marks, headers, captions) &&
           (reader.resolved.root || FS_FAIL(error, FS_CAUSE_USAGE, "it lists no GPU"));
}

/*
 * Slurm's nodes, from the tables of sinfo, from `scontrol show nodes`, or from the node lines of
 * slurm.conf. A node's generic resources (GRES) are "(null)" or a list of
 * NAME[:TYPE][:no_consume]:COUNT[(S:SOCKETS)]. Slurm knows no driver.
 *
 * Where a format gives a column a width, as `sinfo -O` does by default, sinfo cuts longer values
 * without a mark. A cut can hide a GPU or give two nodes one name, so such a row is refused.
 */
#include "base/limits.h"
#include "base/text.h"
#include "fleet/host_list.h"
#include "fleet/reader.h"

#include <strings.h>

#define QUERY "sinfo -N -o '%N %G'"
#define SEPARATORS " \t|;"
#define NO_COLUMN SIZE_MAX

/* A word of a line, and where it stands. */
struct word {
    const char *text;
    size_t start, end;
};
typedef FS_ARRAY(struct word) word_list;

/* What the settings of one node say, which may take several lines. */
struct node_settings {
    const char *name, *resources, *processor, *place;
};

struct listing {
    struct fs_fleet_reader *reader;
    word_list header;
    size_t host_column;
    bool guessed_hosts;              /* the first of several columns was taken for the node */
    size_t padded_length;            /* of lines that end in padding; 0 if none did */
    struct node_settings node;       /* the one being read */
    const char *inherited_resources; /* from NodeName=DEFAULT */
};

/* "gpu:" must follow a node's name. Elsewhere it may be a host's prefix, or part of a comment. */
static bool lists_gpu_resource(struct fs_span line) {
    struct fs_span before = fs_take_until(&line, "gpu:");
    uint8_t last = fs_span_u8(before, before.size - 1);
    bool follows_name = last && (strchr(SEPARATORS "=", last) ||
                                 (last == ',' && fs_span_has(before, FS_LITERAL(":"))));
    return fs_span_u8(line, 0) > ' ' && follows_name && !fs_span_has(before, FS_LITERAL("#")) &&
           !fs_span_has(before, FS_LITERAL(", "));
}

static bool is_sinfo_header(struct fs_span line) {
    return fs_span_has(line, FS_LITERAL("NODELIST")) &&
           (fs_span_has(line, FS_LITERAL("GRES")) || fs_span_has(line, FS_LITERAL(" NODES ")));
}

bool fs_is_slurm_fleet(struct fs_span text) {
    while (text.size) {
        struct fs_span line = fs_take_until(&text, "\n");
        if (lists_gpu_resource(line) || is_sinfo_header(line) ||
            fs_span_starts(line, FS_LITERAL("NodeName=")))
            return true;
    }
    return false;
}

static bool refuse(const struct listing *listing, const char *text, const char *fault) {
    return FS_FAIL(listing->reader->error, FS_CAUSE_USAGE, "'%.80s' %s; save the output of: %s",
                   text, fault, QUERY);
}

static bool add_gpu(const struct listing *listing, struct fs_fleet_entry node,
                    const char *resource) {
    struct fs_fleet_reader *reader = listing->reader;
    fs_strings parts = fs_split(&reader->scratch,
                                fs_copy_n(&reader->scratch, resource, strcspn(resource, "(")), ":");
    bool is_cut = strchr(resource, '(') ? !strchr(resource, ')')
                                        : parts.count > 1 && !fs_cell_is_figure(*FS_NEWEST(parts));
    if (is_cut || parts.count < 2)
        return refuse(listing, resource, "is cut short");
    /* "gpu:v100:0(IDX:N/A)" counts the GPUs in use, so that node does have a V100. */
    bool is_usage = strstr(resource, "(IDX:") != NULL;
    if (strcmp(*FS_NEWEST(parts), "0") == 0 && !is_usage)
        return true;
    node.name = parts.items[1];
    if (parts.count == 2 || strcmp(node.name, "no_consume") == 0)
        return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                       "'%.80s' does not say which GPU it is; write its type, as in gpu:a100:4, or "
                       "collect nvidia-smi's output with clush -b",
                       resource);
    node.expects_driver = true;
    return fs_fleet_add(reader, &node);
}

static bool add_resources(const struct listing *listing, struct fs_fleet_entry node,
                          const char *list) {
    while (*list) {
        const char *item = fs_copy_n(&listing->reader->scratch, list, fs_list_item_length(list));
        list += strlen(item) + (list[strlen(item)] == ',');
        /* A column of fixed width may end in the middle of "gpu:". */
        if (*item && strncmp(item, "gpu:", FS_MIN(strlen(item), strlen("gpu:"))) == 0 &&
            !add_gpu(listing, node, item))
            return false;
    }
    return true;
}

/* Adds the node whose settings were being read, if there is one. */
static bool finish_node(struct listing *listing) {
    struct node_settings node = listing->node;
    listing->node = (struct node_settings){0};
    if (!node.name)
        return true;
    const char *resources = node.resources ?: listing->inherited_resources;
    if (strcasecmp(node.name, "DEFAULT") == 0) {
        listing->inherited_resources = resources;
        return true;
    }
    const char *current_place = listing->reader->place;
    listing->reader->place = node.place;
    struct fs_fleet_entry entry = {.host = node.name,
                                   .machine = fs_machine_named(node.processor ?: "")};
    if (!add_resources(listing, entry, resources ?: "") && !fs_fleet_refuse_row(listing->reader))
        return false;
    listing->reader->place = current_place;
    return true;
}

/* The value of "KEY=VALUE" without its quotes, or NULL for another key. */
static const char *value_of(struct fs_arena *arena, const char *setting, const char *key) {
    const char *value = fs_skip_any_case(setting, key);
    return value == setting ? NULL : fs_replace(arena, value, '"', "");
}

static bool read_settings(struct listing *listing, word_list words) {
    struct fs_arena *arena = &listing->reader->scratch;
    struct node_settings *node = &listing->node;
    FS_EACH(word, words) {
        if (*word->text == '#')
            break;
        const char *name = value_of(arena, word->text, "NodeName=");
        if (name && !finish_node(listing))
            return false;
        if (name)
            *node = (struct node_settings){.name = name, .place = listing->reader->place};
        /* The first wins, since a Reason or a Comment further down is free text. */
        node->resources = node->resources ?: value_of(arena, word->text, "Gres=");
        node->processor = node->processor ?: value_of(arena, word->text, "Arch=");
    }
    return true;
}

static word_list words_of(struct fs_arena *arena, const char *line) {
    word_list words = {0};
    for (size_t start = strspn(line, SEPARATORS); line[start];) {
        size_t end = start + strcspn(line + start, SEPARATORS);
        *FS_PUSH(arena, words) =
            (struct word){fs_copy_n(arena, line + start, end - start), start, end};
        start = end + strspn(line + end, SEPARATORS);
    }
    return words;
}

static size_t column_headed(word_list header, const char *pattern) {
    for (size_t i = 0; i < header.count; i++)
        if (fs_cell_matches(pattern, header.items[i].text))
            return i;
    return NO_COLUMN;
}

static bool is_header(word_list words) {
    return column_headed(words, "@(GRES|GRES_USED|*NODELIST*|HOSTNAMES)") != NO_COLUMN;
}

static bool read_header(struct listing *listing, word_list words, const char *line) {
    listing->header = words;
    listing->host_column = column_headed(words, "@(NODELIST|HOSTNAMES|node?(s)name|host?(name))");
    if (listing->host_column == NO_COLUMN)
        listing->host_column = column_headed(words, "@(node|name|NODE_ADDR)");
    return column_headed(words, "GRES") != NO_COLUMN ||
           refuse(listing, line, "has no column of its own for GRES, which lists the GPUs");
}

/* Whether the word reaches the end of a column of fixed width, so that more may have followed. */
static bool fills_column(const struct listing *listing, const struct word *word) {
    if (!listing->padded_length)
        return false;
    word_list header = listing->header;
    for (size_t i = 0; i + 1 < header.count; i++)
        if (header.items[i].start == word->start)
            return header.items[i + 1].start > header.items[i].end + 1 &&
                   word->end + 1 >= header.items[i + 1].start;
    return word->end == listing->padded_length;
}

static bool has_gpu_resource(const char *word) {
    return strstr(word, "gpu:") != NULL;
}

/* sinfo keeps a node's GPUs together, so none is lost once another resource has begun. */
static bool may_hide_gpus(const struct listing *listing, const struct word *word) {
    const char *last = word->text;
    while (last[fs_list_item_length(last)])
        last += fs_list_item_length(last) + 1;
    bool is_past_gpus = *last && has_gpu_resource(word->text) && !has_gpu_resource(last);
    return fills_column(listing, word) && !is_past_gpus && strcmp(word->text, "(null)") != 0;
}

static bool touches_neighbour(const char *word) {
    for (const char *at = word; (at = strstr(at, "gpu:")); at++)
        if (at != word && at[-1] != ',')
            return true;
    return false;
}

/* Resources, or the mark for none. Times such as 1-00:00:00 have colons too. */
static bool is_resource_list(const char *word) {
    return has_gpu_resource(word) || strcmp(word, "(null)") == 0 ||
           fs_cell_matches("[a-z]*:*[0-9]*", word);
}

/* The word that names the row's nodes; NULL in a table by partition. */
static const struct word *host_word(const struct listing *listing, word_list words) {
    if (!listing->header.count)
        return has_gpu_resource(words.items[0].text) ? NULL : &words.items[0];
    if (listing->host_column == NO_COLUMN)
        return NULL;
    /* A reason for draining has spaces, so the columns after it are counted from the end. */
    bool follows_text =
        column_headed(listing->header, "@(REASON|COMMENT|EXTRA)") < listing->host_column;
    return &words.items[listing->host_column +
                        (follows_text ? words.count - listing->header.count : 0)];
}

static bool read_row(struct listing *listing, word_list words, const char *line) {
    FS_EACH(word, words)
        if (touches_neighbour(word->text))
            return refuse(listing, word->text, "runs two columns together, so one was cut short");
    bool has_resources = false;
    FS_EACH(word, words)
        has_resources |= is_resource_list(word->text);
    if (!has_resources || words.count < listing->header.count)
        return refuse(listing, line, "is not a node and its GRES, such as 'node1 gpu:a100:4'");
    const struct word *host = host_word(listing, words);
    listing->guessed_hosts |= host && !listing->header.count && words.count > 2;
    /* A row may have both GRES and GRES_USED, in either order, so every list counts. */
    FS_EACH(word, words) {
        if (word == host || !is_resource_list(word->text))
            continue;
        if (!add_resources(listing, (struct fs_fleet_entry){.host = host ? host->text : NULL},
                           word->text))
            return false;
        if (may_hide_gpus(listing, word))
            return refuse(listing, word->text, "fills its column, so it may be cut short");
        if (host && has_gpu_resource(word->text) && fills_column(listing, host))
            return refuse(listing, host->text, "fills its column, so it may be cut short");
    }
    return true;
}

static bool read_line(struct listing *listing, const char *line) {
    word_list words = words_of(&listing->reader->scratch, line);
    /* `sinfo -M` names each cluster above its table. */
    if (!words.count || *words.items->text == '#' || strcmp(words.items->text, "CLUSTER:") == 0)
        return true;
    if (strchr(words.items->text, '=') || (listing->node.name && words.items->start))
        return read_settings(listing, words);
    if (!finish_node(listing) ||
        !fs_within_limit(words.count, FS_LIMIT_FLEET_COLUMNS, "columns", listing->reader->error))
        return false;
    if (is_header(words))
        return read_header(listing, words, line);
    return read_row(listing, words, line) || fs_fleet_refuse_row(listing->reader);
}

/* sinfo pads the last column too if it has a width, which a table typed by hand does not. */
static size_t padded_length_of(struct fs_span text) {
    while (text.size) {
        struct fs_span line = fs_take_until(&text, "\n");
        if (line.size > 2 && fs_span_is(fs_span_from(line, line.size - 2), "  "))
            return line.size;
    }
    return 0;
}

bool fs_slurm_fleet_read(struct fs_fleet_reader *reader, struct fs_span text) {
    struct listing listing = {.reader = reader, .padded_length = padded_length_of(text)};
    for (size_t number = 1; text.size; number++) {
        struct fs_span line = fs_take_until(&text, "\n");
        if (!line.size)
            continue;
        fs_fleet_at_line(reader, number);
        if (!read_line(&listing, fs_copy_n(&reader->scratch, line.data, line.size)))
            return false;
    }
    if (listing.guessed_hosts)
        fs_fleet_note(reader, "it has no header, so the first column is taken to name the nodes");
    return finish_node(&listing);
}

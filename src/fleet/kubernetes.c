/*
 * Kubernetes' nodes, from `kubectl get nodes` as JSON or as a table. `-L` leaves a cell blank where
 * `-o custom-columns` writes <none>. node_labels.c knows what the labels mean.
 */
#include "base/limits.h"
#include "base/text.h"
#include "fleet/node_labels.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>

#define QUERY "kubectl get nodes -o json"

enum { NODES_SHOWN = 3 };

struct cluster {
    struct fs_fleet_reader *reader;
    fs_strings without_gpu, of_other_maker; /* the nodes that were passed over, in quotes */
};

static bool add_node(struct cluster *cluster, const struct fs_cluster_node *node) {
    struct fs_arena *arena = &cluster->reader->scratch;
    enum fs_node_outcome outcome = fs_cluster_node_add(cluster->reader, node);
    if (outcome == FS_NODE_WITHOUT_GPU)
        *FS_PUSH(arena, cluster->without_gpu) = fs_format(arena, "'%.253s'", node->name);
    if (outcome == FS_NODE_OF_OTHER_MAKER)
        *FS_PUSH(arena, cluster->of_other_maker) = fs_format(arena, "'%.253s'", node->name);
    return outcome != FS_NODE_REFUSED || fs_fleet_refuse_row(cluster->reader);
}

static void note_nodes(const struct cluster *cluster, const char *cause, fs_strings nodes) {
    struct fs_arena *arena = &cluster->reader->scratch;
    if (nodes.count)
        fs_fleet_note(cluster->reader, fs_format(arena, "%s %s: passed over", cause,
                                                 fs_enumerate(arena, nodes, NODES_SHOWN)));
}

static json_t *member(json_t *object, const char *outer, const char *inner) {
    return json_object_get(json_object_get(object, outer), inner);
}

/* Learns from what the node offers to pods, such as "nvidia.com/gpu": "8". */
static void learn_resources(struct fs_cluster_node *node, json_t *resources) {
    long offered = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(resources, key, value) {
        long amount = (int)(json_is_string(value) ? strtol(json_string_value(value), NULL, 10)
                                                  : json_integer_value(value));
        if (amount <= 0 || !strchr(key, '/'))
            continue;
        /* Schedulers that divide GPUs have names of their own, such as aliyun.com/gpu-mem. */
        if (fs_cell_matches("@(amd.com|*intel.com)/*", key) && strstr(key, "gpu"))
            node->facts[FS_NODE_MAKER] = node->facts[FS_NODE_MAKER] ?: key;
        else
            node->has_gpus |= fs_cell_matches("@(nvidia.com/*|*/*gpu*)", key);
        if (fs_cell_matches("nvidia.com/gpu?(.shared)", key))
            offered += amount;
    }
    node->gpus_offered = FS_MAX(node->gpus_offered, offered);
}

static void learn_json(struct fs_arena *arena, struct fs_cluster_node *node, json_t *item) {
    const char *key = NULL;
    json_t *value = NULL;
    /* GKE gives the driver's version in annotations. */
    json_object_foreach(member(item, "metadata", "annotations"), key, value) {
        if (strstr(key, "/cuda.driver"))
            fs_cluster_node_learn_label(arena, node, key, json_string_value(value));
    }
    json_object_foreach(member(item, "metadata", "labels"), key, value) {
        fs_cluster_node_learn_label(arena, node, key, json_string_value(value));
    }
    learn_resources(node, member(item, "status", "capacity"));
    learn_resources(node, member(item, "status", "allocatable"));
    /* HAMi offers each GPU many times, and leaves NVIDIA's labels as they are. */
    if (json_object_get(member(item, "metadata", "annotations"), "hami.io/node-nvidia-register"))
        node->gpus_offered = 0;
    size_t index = 0;
    json_array_foreach(member(item, "spec", "taints"), index, value) {
        key = json_string_value(json_object_get(value, "key")) ?: "";
        node->has_gpus |= strcmp(key, "nvidia.com/gpu") == 0;
    }
    node->provider = json_string_value(member(item, "spec", "providerID"));
}

static bool read_json_node(struct cluster *cluster, json_t *item) {
    struct fs_fleet_reader *reader = cluster->reader;
    struct fs_cluster_node node = {.name = json_string_value(member(item, "metadata", "name"))};
    if (!node.name ||
        strcmp(json_string_value(json_object_get(item, "kind")) ?: "Node", "Node") != 0)
        return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                       "this JSON is not a list of nodes; save the output of: " QUERY);
    reader->place = fs_format(&reader->scratch, "node %.253s", node.name);
    learn_json(&reader->scratch, &node, item);
    return add_node(cluster, &node);
}

static bool read_json(struct cluster *cluster, struct fs_span text) {
    json_error_t fault;
    json_auto_t *root = json_loadb((const char *)text.data, text.size, 0, &fault);
    if (!root)
        return FS_FAIL(cluster->reader->error, FS_CAUSE_USAGE, "line %d: not valid JSON: %s",
                       fault.line, fault.text);
    json_t *items = json_is_array(root) ? root : json_object_get(root, "items");
    if (!items)
        return read_json_node(cluster, root);
    for (size_t i = 0; i < json_array_size(items); i++) {
        cluster->reader->place = NULL;
        if (!read_json_node(cluster, json_array_get(items, i)))
            return false;
    }
    return true;
}

struct column {
    size_t start;
    enum fs_node_fact fact;
};
typedef FS_ARRAY(struct column) column_list;

/* kubectl parts its columns with three spaces, and aligns each cell with its heading. */
static column_list columns_of(struct fs_arena *arena, struct fs_span header) {
    column_list columns = {0};
    for (struct fs_span rest = header; rest.size && columns.count <= FS_LIMIT_FLEET_COLUMNS;) {
        size_t start = header.size - rest.size;
        struct fs_span heading = fs_take_until(&rest, "  ");
        *FS_PUSH(arena, columns) = (struct column){
            start, fs_node_fact_headed(fs_copy_n(arena, heading.data, heading.size))};
        while (fs_take_literal(&rest, " "))
            continue;
    }
    return columns;
}

/* For a column whose heading says nothing, since the user may choose any. */
static enum fs_node_fact fact_shown_by(struct fs_arena *arena, const char *cell) {
    if (fs_cell_is_full_driver(cell))
        return FS_NODE_DRIVER;
    if (fs_cell_matches("@(NVIDIA|Tesla|Quadro|GeForce|GRID)[- ]*", cell))
        return FS_NODE_PRODUCT;
    bool is_instance = strpbrk(cell, "._") && fs_cloud_named(arena, cell);
    return is_instance ? FS_NODE_INSTANCE_TYPE : FS_NODE_NO_FACT;
}

static void learn_cell(struct fs_arena *arena, struct fs_cluster_node *node, enum fs_node_fact fact,
                       const char *cell) {
    if (fact == FS_NODE_NO_FACT) {
        fact = fact_shown_by(arena, cell);
        if (fact == FS_NODE_NO_FACT || node->facts[fact])
            return;
    }
    fs_cluster_node_learn(arena, node, fact, cell);
    fs_strings labels = fact == FS_NODE_LABELS ? fs_split(arena, cell, ",") : (fs_strings){0};
    FS_EACH(label, labels) {
        const char *equals = strchrnul(*label, '=');
        fs_cluster_node_learn_label(arena, node,
                                    fs_copy_n(arena, *label, (size_t)(equals - *label)),
                                    *equals ? equals + 1 : NULL);
    }
}

static bool is_aligned(column_list columns, struct fs_span line) {
    FS_EACH(column, columns)
        if (column->start && column->start < line.size &&
            fs_span_u8(line, column->start - 1) != ' ')
            return false;
    return true;
}

/* A table that was edited or pasted may have lost its alignment, and then needs every cell. */
static fs_strings cells_of(struct fs_arena *arena, column_list columns, struct fs_span line) {
    fs_strings words = fs_split(arena, fs_copy_n(arena, line.data, line.size), " ");
    if (!is_aligned(columns, line))
        return words.count == columns.count ? words : (fs_strings){0};
    fs_strings cells = {0};
    for (size_t i = 0; i < columns.count && columns.items[i].start < line.size; i++) {
        size_t end = i + 1 < columns.count ? columns.items[i + 1].start : line.size;
        struct fs_span part = fs_span_from(fs_span_first(line, end), columns.items[i].start);
        *FS_PUSH(arena, cells) =
            fs_join(arena, fs_split(arena, fs_copy_n(arena, part.data, part.size), " "), " ");
    }
    if (cells.count && strchr(cells.items[0], ' '))
        return words.count == columns.count ? words : (fs_strings){0};
    return cells;
}

static bool read_table_row(struct cluster *cluster, column_list columns, struct fs_span line) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_strings cells = cells_of(&scratch, columns, line);
    if (!cells.count)
        return FS_FAIL(cluster->reader->error, FS_CAUSE_USAGE,
                       "the row does not fit under the header; save the output of: " QUERY) ||
               fs_fleet_refuse_row(cluster->reader);
    struct fs_cluster_node node = {.name = cells.items[0]};
    for (size_t i = 1; i < cells.count; i++)
        learn_cell(&scratch, &node, columns.items[i].fact, cells.items[i]);
    return add_node(cluster, &node);
}

static bool is_header(struct fs_span line) {
    return (fs_span_starts(line, FS_LITERAL("NAME  ")) ||
            fs_span_starts(line, FS_LITERAL("NODE  "))) &&
           !fs_span_has(line, FS_LITERAL(",")) && !fs_span_has(line, FS_LITERAL(";")) &&
           !fs_span_has(line, FS_LITERAL("\t"));
}

static bool read_table(struct cluster *cluster, struct fs_span text, size_t number) {
    struct fs_fleet_reader *reader = cluster->reader;
    struct fs_span header = fs_take_until(&text, "\n");
    column_list columns = columns_of(&reader->scratch, header);
    while (text.size) {
        struct fs_span line = fs_take_until(&text, "\n");
        number++;
        if (!line.size)
            continue;
        fs_fleet_at_line(reader, number);
        /* The tables of several clusters may be joined. */
        if (is_header(line))
            columns = columns_of(&reader->scratch, line);
        else if (!fs_within_limit(columns.count, FS_LIMIT_FLEET_COLUMNS, "columns",
                                  reader->error) ||
                 !read_table_row(cluster, columns, line))
            return false;
    }
    reader->place = NULL;
    /* Unlike the JSON, a table may lack the one column that would show a node's GPUs. */
    note_nodes(cluster, "the table shows no GPU on", cluster->without_gpu);
    return reader->resolved.root ||
           FS_FAIL(reader->error, FS_CAUSE_USAGE, "it lists no GPU; save the output of: " QUERY);
}

static struct fs_span without_blank_start(struct fs_span text, size_t *line) {
    for (*line = 1; isspace(fs_span_u8(text, 0)); text = fs_span_from(text, 1))
        *line += fs_span_u8(text, 0) == '\n';
    return text;
}

static bool is_json(struct fs_span text) {
    size_t line = 0;
    if (fs_take_literal(&text, "["))
        text = without_blank_start(text, &line);
    return fs_span_starts(text, FS_LITERAL("{"));
}

/* YAML, or the output of `kubectl describe`. */
static bool is_other_form(struct fs_span text) {
    return fs_span_starts(text, FS_LITERAL("apiVersion:")) ||
           (fs_span_starts(text, FS_LITERAL("Name:  ")) &&
            fs_span_has(text, FS_LITERAL("\nRoles:")));
}

bool fs_is_kubernetes_fleet(struct fs_span text) {
    size_t line = 0;
    text = without_blank_start(text, &line);
    return is_json(text) || is_other_form(text) || is_header(fs_take_until(&text, "\n"));
}

bool fs_kubernetes_fleet_read(struct fs_fleet_reader *reader, struct fs_span text) {
    size_t line = 0;
    struct fs_span start = without_blank_start(text, &line);
    if (is_other_form(start))
        return FS_FAIL(
            reader->error, FS_CAUSE_USAGE,
            "fatscan does not read this form of kubectl's output; save the output of: " QUERY);
    struct cluster cluster = {.reader = reader};
    if (!(is_json(start) ? read_json(&cluster, text) : read_table(&cluster, start, line)))
        return false;
    note_nodes(&cluster, "another maker's GPU is on", cluster.of_other_maker);
    return true;
}

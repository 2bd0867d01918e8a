/* A target's verdict over many files: which of them count, and the worst of those. */
#include "base/map.h"
#include "judge/families.h"

#include <ctype.h>
#include <strings.h>

/* What may stand before the number in a tag. A bare number or "v2" may well be another library. */
static const char *const tag_words[] = {"cuda_v", "cuda-v", "cuda_", "cuda-", "cuda",
                                        "cu",     "sm_",    "sm-",   "sm",    "compute_",
                                        ".so.",   "64_",    "cc"};

enum direction { TO_USERS, TO_NEEDS, DIRECTIONS };
typedef FS_ARRAY(struct node *) nodes;

struct node {
    const struct fs_file_report *report;
    struct node *leader; /* the first of its alternatives; NULL if it is not a candidate at all */
    bool group_has_code;
    /* The rest is for one target. These two include what the file needs. */
    enum fs_verdict verdict;
    size_t oldest_driver;
    struct node *best;   /* in the leader */
    size_t least_oldest; /* in the leader */
    nodes neighbours[DIRECTIONS];
    bool counts, optional;
    bool spared; /* it fails, and a library that needs it can do without */
};

struct summary {
    struct fs_judge *judge;
    const struct fs_profile *profiles;
    struct node *nodes;
    size_t count, target;
};

static size_t tag_length(const char *path, const char *at) {
    for (size_t i = 0; i < FS_COUNT(tag_words); i++) {
        size_t length = strlen(tag_words[i]);
        bool inside_word =
            at > path && isalpha((unsigned char)*at) && isalpha((unsigned char)at[-1]);
        if (inside_word || strncasecmp(at, tag_words[i], length) != 0 ||
            !isdigit((unsigned char)at[length]))
            continue;
        while (isdigit((unsigned char)at[length]) ||
               ((at[length] == '.' || at[length] == '_') &&
                isdigit((unsigned char)at[length + 1]) &&
                (at[length] == '.' || tag_words[i][0] == '6')))
            length++;
        bool has_suffix =
            (at[length] == 'a' || at[length] == 'f') && !isalnum((unsigned char)at[length + 1]);
        return length + has_suffix;
    }
    return 0;
}

/* Each argument and each image is run by itself, so it cannot fall back on another. */
static struct fs_span write_scope(const struct fs_place *place, struct fs_buffer *key) {
    key->size = 0;
    fs_buffer_append(key, FS_KEY(place->argument));
    const struct fs_tree *image = place->tree && place->tree->is_container ? place->tree : NULL;
    fs_buffer_append(key, FS_KEY(image));
    return fs_buffer_span(key);
}

static void write_without_tags(const struct fs_place *place, struct fs_buffer *key) {
    write_scope(place, key);
    for (const char *at = place->path; *at;) {
        size_t length = tag_length(place->path, at);
        fs_buffer_append(key, length ? FS_LITERAL("\0") : (struct fs_span){(const uint8_t *)at, 1});
        at += FS_MAX(length, 1);
    }
}

static void group_alternatives(struct summary *summary) {
    FS_AUTO_MAP struct fs_map leaders = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    for (struct node *node = summary->nodes; node < summary->nodes + summary->count; node++) {
        node->report = &summary->judge->report->files.items[node - summary->nodes];
        const struct fs_file *file = node->report->file;
        if (file->is_dependency && !file->problems.count)
            continue;
        node->leader = node;
        if (!file->place->named && !file->problems.count) {
            write_without_tags(file->place, &key);
            void **leader = fs_map_slot(&leaders, fs_buffer_span(&key));
            node->leader = *leader = *leader ? *leader : node;
        }
        node->leader->group_has_code |= node->report->unit_count > 0;
    }
}

static struct fs_result *result_of(const struct summary *summary, const struct node *node) {
    return &node->report->results[summary->target];
}

static bool is_spared(const struct summary *summary, const struct node *user,
                      const struct fs_need *need) {
    if (need->file->problems.count ||
        result_of(summary, &summary->nodes[need->file->index])->verdict < FS_VERDICT_PARTIAL)
        return false;
    const struct fs_library *library = user->report->file->library;
    return library && fs_library_does_without(library, need->name);
}

static void link_nodes(const struct summary *summary, struct fs_arena *arena) {
    for (struct node *user = summary->nodes; user < summary->nodes + summary->count; user++)
        FS_EACH(need, user->report->file->needs) {
            struct node *needed = need->file ? &summary->nodes[need->file->index] : NULL;
            if (needed && is_spared(summary, user, need)) {
                needed->spared = true;
            } else if (needed) {
                *FS_PUSH(arena, user->neighbours[TO_NEEDS]) = needed;
                *FS_PUSH(arena, needed->neighbours[TO_USERS]) = user;
            }
        }
}

/* Calls `step` along every need until nothing changes; a node can change only a few times. */
static void spread(const struct summary *summary, enum direction direction,
                   bool (*step)(const struct node *from, struct node *to)) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    nodes changed = {0};
    for (size_t i = 0; i < summary->count || changed.count;) {
        const struct node *from =
            changed.count ? changed.items[--changed.count] : &summary->nodes[i++];
        FS_EACH(to, from->neighbours[direction])
            if (step(from, *to))
                *FS_PUSH(&scratch, changed) = *to;
    }
}

static bool inherit_faults(const struct node *needed, struct node *user) {
    bool changes = needed->verdict > user->verdict || needed->oldest_driver > user->oldest_driver;
    user->verdict = FS_MAX(user->verdict, needed->verdict);
    user->oldest_driver = FS_MAX(user->oldest_driver, needed->oldest_driver);
    return changes;
}

static bool pass_on_counting(const struct node *user, struct node *needed) {
    bool changes = user->counts && !needed->counts;
    needed->counts |= user->counts;
    return changes;
}

static void choose_alternatives(const struct summary *summary) {
    for (struct node *node = summary->nodes; node < summary->nodes + summary->count; node++) {
        struct node *leader = node->leader;
        /* A build without device code is no answer to one that fails. */
        if (!leader || (leader->group_has_code && !node->report->unit_count) ||
            result_of(summary, node)->standing == FS_STANDING_OTHER_PLATFORM)
            continue;
        /* Nor is one whose failure is ignored. */
        if (leader->best && result_of(summary, node)->ignored)
            continue;
        if (leader->best && result_of(summary, leader->best)->ignored) {
            leader->best = NULL;
            leader->least_oldest = SIZE_MAX;
        }
        struct node *best = leader->best;
        leader->least_oldest = FS_MIN(leader->least_oldest, node->oldest_driver);
        if (!best || node->verdict < best->verdict ||
            (node->verdict == best->verdict && node->oldest_driver < best->oldest_driver))
            leader->best = node;
    }
}

static bool may_be_optional(const struct summary *summary, const struct node *node) {
    const struct fs_file *file = node->report->file;
    const struct fs_library *library = summary->profiles[file->index].library;
    return !file->place->named && !file->problems.count && node->verdict >= FS_VERDICT_PARTIAL &&
           (result_of(summary, node)->specialised || node->spared ||
            (library && library->use == FS_USE_OPTIONAL));
}

static void decide_counting(const struct summary *summary) {
    struct node *end = summary->nodes + summary->count;
    FS_AUTO_MAP struct fs_map running = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    for (struct node *node = summary->nodes; node < end; node++)
        if (node->best && fs_verdict_runs(node->best->verdict))
            fs_map_add(&running, write_scope(node->report->file->place, &key));
    for (struct node *node = summary->nodes; node < end; node++) {
        if (!node->best)
            continue;
        /* The library that spares it may have come in another package. */
        bool others_run = node->best->spared
                              ? running.root
                              : fs_map_get(&running, write_scope(node->report->file->place, &key));
        node->best->optional = others_run && may_be_optional(summary, node->best);
        node->best->counts = !node->best->optional;
    }
    spread(summary, TO_NEEDS, pass_on_counting);
}

static void sum_up_target(struct summary *summary) {
    struct node *end = summary->nodes + summary->count;
    for (struct node *node = summary->nodes; node < end; node++)
        *node = (struct node){.report = node->report,
                              .leader = node->leader,
                              .group_has_code = node->group_has_code,
                              .verdict = result_of(summary, node)->verdict,
                              .oldest_driver = result_of(summary, node)->ignored
                                                   ? 0
                                                   : result_of(summary, node)->oldest_driver,
                              .least_oldest = SIZE_MAX};
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    link_nodes(summary, &scratch);
    spread(summary, TO_USERS, inherit_faults);
    choose_alternatives(summary);
    decide_counting(summary);

    struct fs_target_report *target = &summary->judge->report->targets.items[summary->target];
    enum fs_verdict ignored = FS_VERDICT_NO_CODE;
    for (struct node *node = summary->nodes; node < end; node++) {
        struct fs_result *result = result_of(summary, node);
        if (node->best && node->best->counts)
            target->oldest_driver = FS_MAX(target->oldest_driver, node->least_oldest);
        if (node->counts) {
            enum fs_verdict *sum = result->ignored ? &ignored : &target->verdict;
            *sum = FS_MAX(*sum, result->verdict);
            target->jit_bytes += result->jit_bytes;
            result->standing = FS_STANDING_COUNTS;
        } else if (result->standing != FS_STANDING_OTHER_PLATFORM) {
            result->standing =
                node->optional || node->spared ? FS_STANDING_OPTIONAL : FS_STANDING_ALTERNATIVE;
        }
    }
    if (target->verdict == FS_VERDICT_NO_CODE) {
        target->oldest_driver = target->drivers.count;
        target->verdict = ignored;
        target->ignored = ignored != FS_VERDICT_NO_CODE;
    }
}

void fs_sum_up(struct fs_judge *judge, const struct fs_profile *profiles) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct summary summary = {judge, profiles, .count = judge->report->files.count};
    summary.nodes = FS_NEW(&scratch, struct node, summary.count);
    group_alternatives(&summary);
    for (; summary.target < judge->report->targets.count; summary.target++)
        sum_up_target(&summary);
}

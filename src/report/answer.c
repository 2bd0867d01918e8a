/* Gathers what the verdicts leave out. answer_words.c tells it. */
#include "report/answer.h"

#include "base/map.h"

struct gathering {
    struct fs_answer *answer;
    struct fs_arena *arena;
    struct fs_map seen;
};

/* The list's own address is part of the key, so that one map serves all lists. */
static void add_once(struct gathering *gathering, fs_strings *list, const char *text) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    fs_buffer_append(&key, FS_KEY(list));
    fs_buffer_add(&key, text);
    if (fs_map_add(&gathering->seen, fs_buffer_span(&key)))
        *FS_PUSH(gathering->arena, *list) = text;
}

#define ADD_TO_BOTH(gathering, target, list, text)                                                 \
    (add_once(gathering, &(gathering)->answer->exceptions[target].list, text),                     \
     add_once(gathering, &(gathering)->answer->overall.list, text))

static struct fs_assumed *assumed_on(const struct gathering *gathering, size_t target,
                                     const struct fs_exemption *assumption) {
    struct fs_exceptions *exceptions = &gathering->answer->exceptions[target];
    FS_EACH(known, exceptions->assumed)
        if (known->assumption == assumption)
            return known;
    struct fs_assumed *added = FS_PUSH(gathering->arena, exceptions->assumed);
    added->assumption = assumption;
    return added;
}

static void gather_kernels(struct gathering *gathering, const struct fs_finding *finding,
                           size_t target, fs_subjects subjects) {
    FS_AUTO_MAP struct fs_map routes = {0};
    size_t unreached = 0;
    FS_EACH(subject, subjects) {
        unreached += !subject->route;
        if (!subject->route || !fs_map_add(&routes, FS_KEY(subject->route)))
            continue;
        FS_EACH(entry, subject->route->entries)
            ADD_TO_BOTH(gathering, target, functions, *entry);
    }
    if (unreached)
        assumed_on(gathering, target, finding->assumed)->kernels += unreached;
}

static void gather_finding(struct gathering *gathering, const struct fs_finding *finding) {
    const struct fs_overview *overview = gathering->answer->overview;
    size_t file = finding->file->index;
    bool excuses_kernels = finding->assumed && finding->assumed->scope != FS_SCOPE_FILE;
    for (size_t i = 0; i < finding->targets.count; i++) {
        size_t target = finding->targets.items[i];
        if (finding->says->rule == FS_RULE_NOT_CHECKED)
            ADD_TO_BOTH(gathering, target, unchecked, overview->labels[file]);
        else if (excuses_kernels && !overview->report->request->survey)
            gather_kernels(gathering, finding, target, finding->subjects_on[i]);
    }
}

static bool would_gate(const struct fs_request *request, const struct fs_finding *finding) {
    return finding->severity == FS_SEVERITY_ERROR ||
           (finding->severity == FS_SEVERITY_WARNING && request->fails_on_warning) ||
           (finding->says->rule == FS_RULE_JIT && request->fails_on_jit);
}

static void gather_ignored(struct gathering *gathering, const struct fs_finding *finding) {
    const struct fs_overview *overview = gathering->answer->overview;
    if (!would_gate(overview->report->request, finding) &&
        finding->says->rule != FS_RULE_NOT_CHECKED)
        return;
    FS_EACH(target, finding->targets)
        ADD_TO_BOTH(gathering, *target, ignored, overview->labels[finding->file->index]);
}

static void gather_set_aside(struct gathering *gathering, const struct fs_file_report *file) {
    const struct fs_overview *overview = gathering->answer->overview;
    const char *label = overview->labels[file->file->index];
    for (size_t target = 0; target < overview->report->targets.count; target++) {
        const struct fs_result *result = &file->results[target];
        if (!result->set_aside_by || result->verdict <= FS_VERDICT_JIT || result->ignored)
            continue;
        struct fs_assumed *assumed = assumed_on(gathering, target, result->set_aside_by);
        *FS_PUSH(gathering->arena, assumed->files) = label;
        /* Another build, or another cubin, does all that this one would have done. */
        if (result->standing == FS_STANDING_OPTIONAL && !fs_file_is_bare_code(file->file))
            ADD_TO_BOTH(gathering, target, optional, label);
    }
}

static void gather_machines(struct fs_arena *arena, struct fs_answer *answer) {
    const struct fs_report *report = answer->overview->report;
    FS_AUTO_MAP struct fs_map by_name = {0};
    size_t most = 0;
    FS_EACH(target, report->targets)
        most += target->target->hosts.count;
    answer->machines.items = FS_NEW(arena, struct fs_machine_verdict, most);
    FS_EACH(target, report->targets)
        FS_EACH(host, target->target->hosts) {
            void **slot = fs_map_slot(&by_name, fs_span_of(*host));
            *slot = *slot ?: &answer->machines.items[answer->machines.count++];
            struct fs_machine_verdict *machine = *slot;
            machine->name = *host;
            machine->verdict = FS_MAX(machine->verdict, target->verdict);
            *FS_PUSH(arena, machine->targets) = (size_t)(target - report->targets.items);
        }
}

struct fs_answer fs_answer_of(const struct fs_overview *overview) {
    const struct fs_report *report = overview->report;
    struct fs_answer answer = {overview, .exceptions = FS_NEW(overview->arena, struct fs_exceptions,
                                                              report->targets.count)};
    struct gathering gathering = {&answer, .arena = overview->arena};
    FS_EACH(finding, report->findings)
        if (finding->file)
            gather_finding(&gathering, finding);
    FS_EACH(finding, report->ignored)
        if (finding->file)
            gather_ignored(&gathering, finding);
    FS_EACH(file, report->files)
        if (!report->request->survey)
            gather_set_aside(&gathering, file);
    fs_map_deinit(&gathering.seen);
    gather_machines(overview->arena, &answer);
    return answer;
}

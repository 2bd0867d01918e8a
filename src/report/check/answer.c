/* Gathers the exceptions and assumptions behind each verdict. answer_words.c words them. */
#include "report/check/answer.h"

#include "base/map.h"

struct gathering {
    struct fs_answer *answer;
    struct fs_arena *arena;
    struct fs_map seen;
    struct fs_map products; /* by product and target */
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
        FS_EACH(entry, subject->route->entries) {
            ADD_TO_BOTH(gathering, target, functions, *entry);
            ADD_TO_BOTH(gathering, target, library_functions, *entry);
        }
    }
    if (unreached)
        assumed_on(gathering, target, finding->assumed)->kernels += unreached;
    gathering->answer->exceptions[target].is_unproved |= finding->assumed->is_unproved;
    gathering->answer->overall.is_unproved |= finding->assumed->is_unproved;
    FS_EACH(subject, subjects)
        if (finding->assumed->is_unproved && subject->kernel)
            add_once(gathering, &gathering->answer->exceptions[target].unproved_kernels,
                     subject->kernel->symbol);
}

static struct fs_product_exceptions *product_on(struct gathering *gathering,
                                                const struct fs_file *file, size_t target) {
    const struct fs_overview *overview = gathering->answer->overview;
    const struct fs_product *product = fs_product_of(overview->report, file);
    const uintptr_t key[] = {(uintptr_t)product, target};
    void **slot = fs_map_slot(&gathering->products, FS_KEY(key));
    if (!*slot) {
        struct fs_product_exceptions *added =
            FS_NEW(gathering->arena, struct fs_product_exceptions, 1);
        *added = (struct fs_product_exceptions){product, .label = fs_product_label(overview, file)};
        *FS_PUSH(gathering->arena, gathering->answer->exceptions[target].products) = *slot = added;
    }
    return *slot;
}

static void gather_exception(struct gathering *gathering, const struct fs_finding *finding,
                             size_t target) {
    struct fs_product_exceptions *product = product_on(gathering, finding->file, target);
    const char *label = gathering->answer->overview->labels[finding->file->index];
    if (finding->says->verdict == FS_VERDICT_FAILS) {
        add_once(gathering, &product->whole_files, label);
        ADD_TO_BOTH(gathering, target, failing_files, label);
        return;
    }
    fs_strings functions = fs_finding_functions(gathering->arena, finding);
    bool has_unnamed = false;
    FS_EACH(subject, finding->subjects)
        has_unnamed |= !subject->route;
    FS_EACH(function, functions) {
        bool is_address = fs_entry_is_address(*function);
        has_unnamed |= is_address;
        if (is_address)
            continue;
        add_once(gathering, &product->functions, *function);
        ADD_TO_BOTH(gathering, target, functions, *function);
    }
    if (has_unnamed) {
        add_once(gathering, &product->part_files, label);
        ADD_TO_BOTH(gathering, target, failing_files, label);
    }
}

static void gather_finding(struct gathering *gathering, const struct fs_finding *finding) {
    const struct fs_overview *overview = gathering->answer->overview;
    size_t file = finding->file->index;
    bool excuses_kernels = finding->assumed && !finding->assumed->loses_nothing &&
                           finding->assumed->scope != FS_SCOPE_FILE &&
                           !overview->report->request->survey;
    for (size_t i = 0; i < finding->targets.count; i++) {
        size_t target = finding->targets.items[i];
        if (finding->says->rule == FS_RULE_NOT_CHECKED)
            ADD_TO_BOTH(gathering, target, unchecked, overview->labels[file]);
        else if (excuses_kernels && finding->assumed->scope == FS_SCOPE_PACKAGE)
            gather_exception(gathering, finding, target);
        else if (excuses_kernels)
            gather_kernels(gathering, finding, target, finding->subjects);
    }
}

static void gather_ignored(struct gathering *gathering, const struct fs_finding *finding) {
    const struct fs_overview *overview = gathering->answer->overview;
    if (!finding->would_gate && finding->says->rule != FS_RULE_NOT_CHECKED)
        return;
    fs_strings functions = fs_finding_functions(gathering->arena, finding);
    bool names_functions = functions.count && finding->ignored_by->functions.count;
    FS_EACH(target, finding->targets)
        if (!names_functions)
            ADD_TO_BOTH(gathering, *target, ignored, overview->labels[finding->file->index]);
        else
            FS_EACH(function, functions)
                ADD_TO_BOTH(gathering, *target, accepted_functions, *function);
}

static void gather_set_aside(struct gathering *gathering, const struct fs_file_report *file) {
    const struct fs_overview *overview = gathering->answer->overview;
    const char *label = overview->labels[file->file->index];
    for (size_t target = 0; target < overview->report->targets.count; target++) {
        const struct fs_result *result = &file->results[target];
        if (!result->set_aside_by || fs_result_is_in_use(result) ||
            result->verdict <= FS_VERDICT_JIT || result->ignored)
            continue;
        struct fs_assumed *assumed = assumed_on(gathering, target, result->set_aside_by);
        *FS_PUSH(gathering->arena, assumed->files) = label;
        /* Another build, or another cubin, does all that this one would have done. */
        if (result->usage == FS_USAGE_OPTIONAL && !fs_file_is_bare_code(file->file))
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
    fs_map_deinit(&gathering.products);
    gather_machines(overview->arena, &answer);
    return answer;
}

/* Facts that differ only in their target become one finding. */
#include "cuda/reach.h"
#include "judge/families.h"

enum { FEW_GPUS = 3, MOST_GPUS_NAMED = 12 };

/* In a survey, a GPU that the file was not built for is a row of the table and no finding. */
static bool is_news_in_survey(const struct fs_judge *judge, const struct fs_fact *fact) {
    if (fact->from_user_option || fact->undecided || !fact->after)
        return true;
    if (fact->rule == FS_RULE_RUNTIME_TOO_NEW || fact->rule == FS_RULE_PTX_TOO_NEW ||
        fact->rule == FS_RULE_COMPRESSION_TOO_NEW || fact->rule == FS_RULE_SASS_TOO_NEW)
        return judge->request->targets.items[fact->target].driver.given;
    return fact->rule == FS_RULE_DAMAGED || fact->rule == FS_RULE_PTX_INVALID ||
           fact->rule == FS_RULE_KERNEL_MISSING || fact->rule == FS_RULE_STUB_KERNEL;
}

/* Lowers a fact about a file that does not count. False if nothing is left to say. */
static bool weigh(const struct fs_judge *judge, struct fs_fact *fact) {
    if (judge->request->survey && !is_news_in_survey(judge, fact))
        return false;
    if (!fact->file || fact->undecided)
        return true;
    enum fs_standing standing =
        judge->report->files.items[fact->file->index].results[fact->target].standing;
    if (standing == FS_STANDING_COUNTS)
        return true;
    if (standing == FS_STANDING_OTHER_PLATFORM)
        return fact->rule == FS_RULE_HOST_MISMATCH && fact->severity == FS_SEVERITY_WARNING;
    if (fact->severity != FS_SEVERITY_ERROR)
        return false;
    bool optional = standing == FS_STANDING_OPTIONAL;
    const char **end = fact->after ? &fact->after : &fact->before;
    fact->severity = optional ? FS_SEVERITY_WARNING : FS_SEVERITY_NOTE;
    *end = fs_format(judge->arena, "%s (%s)", *end,
                     optional ? "an optional back end" : "another build is used instead");
    return true;
}

static int order_kinds(const struct fs_fact *a, const struct fs_fact *b) {
    return FS_ORDER(b->severity, a->severity) ?: FS_ORDER(a->file ? a->file->index + 1 : 0, b->file ? b->file->index + 1 : 0) ?: FS_ORDER(a->rule, b->rule) ?: FS_ORDER((uintptr_t)a->ignored_by, (uintptr_t)b->ignored_by) ?: fs_text_order(a->before, b->before) ?: fs_text_order(a->after, b->after) ?: fs_text_order(a->fix, b->fix);
}

static int order_facts(const void *left, const void *right) {
    const struct fs_fact *a = left;
    const struct fs_fact *b = right;
    int order = order_kinds(a, b);
    return order ? order : FS_ORDER(a->target, b->target);
}

/* A whole unit comes before its kernels. */
static int order_subjects(const void *left, const void *right) {
    const struct fs_subject *a = left;
    const struct fs_subject *b = right;
    if (a->unit != b->unit)
        return FS_ORDER(a->unit->index, b->unit->index);
    return FS_ORDER((uintptr_t)a->kernel, (uintptr_t)b->kernel);
}

static void drop_repeated_subjects(fs_subjects *subjects) {
    FS_SORT(*subjects, order_subjects);
    size_t kept = 0;
    FS_EACH(subject, *subjects) {
        const struct fs_subject *last = kept ? &subjects->items[kept - 1] : NULL;
        if (!last || last->unit != subject->unit ||
            (last->kernel && last->kernel != subject->kernel))
            subjects->items[kept++] = *subject;
    }
    subjects->count = kept;
}

static void add_errors(struct fs_arena *arena, struct fs_finding *finding,
                       const struct fs_fact *fact) {
    for (size_t i = 0; i < FS_FACT_ERRORS && fact->errors[i]; i++) {
        bool known = false;
        FS_EACH(row, finding->cuda_errors)
            known |= (*row)->error == fact->errors[i];
        if (!known)
            *FS_PUSH(arena, finding->cuda_errors) = fs_cuda_error_find(fact->errors[i]);
    }
}

static const char *sass_fix(const struct fs_judge *judge, const struct fs_finding *finding,
                            const char *otherwise) {
    struct fs_arena *arena = judge->arena;
    fs_strings flags = {0};
    fs_strings ranges = {0};
    fs_strings ranges_by_gpu = {0};
    FS_EACH(target, finding->targets) {
        int sm = judge->request->targets.items[*target].sm;
        const char *range = fs_toolkit_range(arena, sm);
        fs_strings_add_once(arena, &flags, fs_gencode_for(arena, sm));
        fs_strings_add_once(arena, &ranges, range);
        fs_strings_add_once(arena, &ranges_by_gpu,
                            fs_format(arena, "%s: %s", FS_CAPABILITY_TEXT(sm), range));
    }
    bool is_foreign = finding->file && (finding->file->is_dependency || finding->file->library);
    bool in_link = finding->rule == FS_RULE_DEVICE_LINK_FAILS && !is_foreign;
    const char *step = fs_format(arena, "%s %s%s", is_foreign ? "use a build made with" : "add",
                                 fs_join(arena, flags, " "),
                                 in_link ? " to every -rdc compile and to the device link" : "");
    if (otherwise)
        return fs_format(arena, "%s, or %s", step, otherwise);
    return fs_format(arena, "%s (%s)", step,
                     fs_join(arena, ranges.count == 1 ? ranges : ranges_by_gpu, "; "));
}

static bool gates(const struct fs_request *request, const struct fs_fact *fact) {
    if (fact->undecided || fact->ignored_by || (request->survey && !fact->from_user_option))
        return false;
    return fact->severity == FS_SEVERITY_ERROR ||
           (fact->severity == FS_SEVERITY_WARNING && request->fails_on_warning) ||
           (fact->rule == FS_RULE_JIT && request->fails_on_jit);
}

static struct fs_finding fold(const struct fs_judge *judge, const struct fs_fact *first,
                              const struct fs_fact *end) {
    struct fs_arena *arena = judge->arena;
    struct fs_finding finding = {.rule = first->rule,
                                 .severity = first->severity,
                                 .gates = gates(judge->request, first),
                                 .undecided = first->undecided,
                                 .file = first->file,
                                 .message = first->before,
                                 .fix = first->fix,
                                 .names_gpus = first->after != NULL,
                                 .ignored_by = first->ignored_by};
    fs_strings gpus = {0};
    for (const struct fs_fact *fact = first; fact < end; fact++) {
        if (fact == first || fact->target != fact[-1].target)
            *FS_PUSH(arena, finding.targets) = fact->target;
        int sm = judge->request->targets.items[fact->target].sm;
        fs_strings_add_once(arena, &gpus, fs_copy(arena, FS_CAPABILITY_TEXT(sm)));
        add_errors(arena, &finding, fact);
        FS_EACH(subject, fact->subjects)
            *FS_PUSH(arena, finding.subjects) = *subject;
    }
    drop_repeated_subjects(&finding.subjects);
    if (first->severity == FS_SEVERITY_NOTE && gpus.count > FEW_GPUS &&
        finding.targets.count == judge->request->targets.count) {
        gpus.items[0] = fs_format(arena, "each of the %zu targets", finding.targets.count);
        gpus.count = 1;
    }
    if (first->after)
        finding.message = fs_format(arena, "%s%s%s", first->before,
                                    fs_enumerate(arena, gpus, MOST_GPUS_NAMED), first->after);
    if (first->sass_mends)
        finding.fix = sass_fix(judge, &finding, first->fix);
    return finding;
}

void fs_fold_facts(struct fs_judge *judge) {
    size_t kept = 0;
    FS_EACH(fact, judge->facts)
        if (weigh(judge, fact))
            judge->facts.items[kept++] = *fact;
    judge->facts.count = kept;
    FS_SORT(judge->facts, order_facts);
    const struct fs_fact *facts = judge->facts.items;
    for (size_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept && order_kinds(&facts[first], &facts[end]) == 0)
            end++;
        fs_findings *findings =
            facts[first].ignored_by ? &judge->report->ignored : &judge->report->findings;
        *FS_PUSH(judge->arena, *findings) = fold(judge, &facts[first], &facts[end]);
        if (facts[first].file)
            judge->report->files.items[facts[first].file->index].finding_count++;
    }
}

/* Observations that differ only in their target become one finding. */
#include "base/hash.h"
#include "judge/verdict/summary.h"

/* An observation, with the severity and the excuse that it ends up with in the report. */
struct weighed {
    const struct fs_observation *observation;
    size_t order; /* of the first observation with the same statement and subjects */
    enum fs_severity severity;
    const struct fs_exemption *assumed;
};

/* Whether a machine could have this GPU with the given driver, and the file's processor. */
static bool is_possible_machine(const struct fs_target *target, const struct fs_file *file) {
    bool is_for_pc =
        file && (file->host.machine == FS_MACHINE_X86_64 || file->host.machine == FS_MACHINE_X86);
    return target->driver.given && fs_driver_supports(&target->driver, target->sm) &&
           !(target->driver.jetpack && is_for_pc);
}

/* In a survey, a GPU that the file was not built for is shown in the table, not as a finding. */
static bool is_news_in_survey(const struct fs_judge *judge,
                              const struct fs_observation *observation) {
    const struct fs_statement *says = observation->says;
    if (says->from_user_option || says->undecided || !says->names_gpus)
        return true;
    if (fs_rule_rows[says->rule].in_survey == FS_IN_SURVEY_WITH_DRIVER)
        return is_possible_machine(&judge->request->targets.items[observation->target],
                                   observation->file);
    return fs_rule_rows[says->rule].in_survey == FS_IN_SURVEY_SHOWN;
}

/* Lowers the severity if it is excused or its file does not count. False if it is dropped. */
static bool weigh(const struct fs_judge *judge, struct weighed *weighed) {
    const struct fs_observation *observation = weighed->observation;
    if (judge->request->survey && !is_news_in_survey(judge, observation))
        return false;
    if (!observation->file || observation->says->undecided)
        return true;
    const struct fs_result *result = fs_judge_result(judge, observation->file, observation->target);
    if (observation->assumed && fs_result_is_in_use(result)) {
        if (!observation->assumed->keeps_warnings)
            weighed->severity = FS_SEVERITY_NOTE;
        return true;
    }
    if (result->usage == FS_USAGE_COUNTS)
        return true;
    if (result->usage == FS_USAGE_OTHER_PLATFORM)
        return observation->says->topic == FS_TOPIC_HOST &&
               weighed->severity == FS_SEVERITY_WARNING;
    if (weighed->severity != FS_SEVERITY_ERROR)
        return false;
    bool is_module = result->usage == FS_USAGE_OPTIONAL && !fs_file_is_bare_code(observation->file);
    weighed->severity = is_module ? FS_SEVERITY_WARNING : FS_SEVERITY_NOTE;
    weighed->assumed = result->set_aside_by;
    return true;
}

static size_t file_order(const struct fs_observation *observation) {
    return observation->file ? observation->file->index + 1 : 0;
}

static int order_kinds(const struct weighed *a, const struct weighed *b) {
    return FS_FIRST_ORDER(
        FS_ORDER(b->severity, a->severity),
        FS_ORDER(file_order(a->observation), file_order(b->observation)),
        FS_ORDER(a->observation->says->rule, b->observation->says->rule),
        FS_ORDER((uintptr_t)a->observation->ignored_by, (uintptr_t)b->observation->ignored_by),
        FS_ORDER((uintptr_t)a->assumed, (uintptr_t)b->assumed), FS_ORDER(a->order, b->order));
}

static int order_weighed(const void *left, const void *right) {
    const struct weighed *a = left;
    const struct weighed *b = right;
    return FS_FIRST_ORDER(order_kinds(a, b),
                          FS_ORDER(a->observation->target, b->observation->target),
                          FS_ORDER(a->observation, b->observation));
}

static int order_subjects(const void *left, const void *right) {
    const struct fs_subject *a = left;
    const struct fs_subject *b = right;
    if (a->unit != b->unit)
        return FS_ORDER(a->unit->index, b->unit->index);
    return FS_ORDER((uintptr_t)a->kernel, (uintptr_t)b->kernel);
}

static uint64_t hash_subjects(fs_subjects subjects) {
    uint64_t hash = 0;
    const struct fs_route *last = NULL;
    FS_EACH(subject, subjects) {
        const uintptr_t identity[] = {subject->unit->index, (uintptr_t)subject->kernel};
        hash = fs_span_hash(FS_KEY(identity), hash);
        for (size_t i = 0;
             subject->route && subject->route != last && i < subject->route->entries.count; i++)
            hash = fs_span_hash(fs_span_of(subject->route->entries.items[i]), hash);
        last = subject->route;
    }
    return hash;
}

static bool would_gate(const struct fs_request *request, const struct weighed *weighed) {
    return weighed->severity == FS_SEVERITY_ERROR ||
           (weighed->severity == FS_SEVERITY_WARNING && request->fails_on_warning) ||
           (weighed->observation->says->rule == FS_RULE_JIT && request->fails_on_jit);
}

static bool gates(const struct fs_request *request, const struct weighed *weighed) {
    const struct fs_statement *says = weighed->observation->says;
    return would_gate(request, weighed) && !says->undecided && !weighed->observation->ignored_by &&
           (!request->survey || says->from_user_option);
}

static struct fs_finding fold(const struct fs_judge *judge, const struct weighed *first,
                              const struct weighed *end) {
    struct fs_finding finding = {.says = first->observation->says,
                                 .severity = first->severity,
                                 .gates = gates(judge->request, first),
                                 .would_gate = would_gate(judge->request, first),
                                 .file = first->observation->file,
                                 .assumed = first->assumed,
                                 .ignored_by = first->observation->ignored_by};
    finding.subjects = first->observation->subjects;
    for (const struct weighed *weighed = first; weighed < end; weighed++)
        if (weighed == first || weighed->observation->target != weighed[-1].observation->target)
            *FS_PUSH(judge->arena, finding.targets) = weighed->observation->target;
    return finding;
}

void fs_fold_observations(struct fs_judge *judge) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_MAP struct fs_map first_observations = {0};
    struct weighed *all = FS_NEW(&scratch, struct weighed, judge->observations.count);
    size_t count = 0;
    FS_EACH(observation, judge->observations) {
        FS_SORT(observation->subjects, order_subjects);
        const uint64_t content[] = {(uintptr_t)observation->says,
                                    hash_subjects(observation->subjects)};
        void **first = fs_map_slot(&first_observations, FS_KEY(content));
        *first = *first ?: observation;
        all[count] = (struct weighed){
            observation, (size_t)((struct fs_observation *)*first - judge->observations.items),
            observation->says->severity, observation->assumed};
        count += weigh(judge, &all[count]);
    }
    fs_sort(all, count, sizeof *all, order_weighed);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order_kinds(&all[first], &all[end]) == 0)
            end++;
        const struct fs_observation *observation = all[first].observation;
        fs_findings *findings =
            observation->ignored_by ? &judge->report->ignored : &judge->report->findings;
        *FS_PUSH(judge->arena, *findings) = fold(judge, &all[first], &all[end]);
        if (observation->file)
            judge->report->files.items[observation->file->index].finding_count++;
    }
}

/* A check's report for people. It fits a screen unless it is verbose. */
#include "base/demangle.h"
#include "base/map.h"
#include "report/check/answer.h"
#include "report/check/check.h"
#include "report/words/details.h"
#include "report/words/ignores.h"
#include "report/words/phrases.h"
#include "report/words/words.h"

enum { INDENT = 2, KERNEL_MARGIN = 12, HEADING_MARGIN = 4 };

/* So many causes are told in full, and the rest in a line. */
enum { FEW_ERRORS = 5, FEW_WARNINGS = 3, MOST_OTHERS_NAMED = 5 };

static void print_group(struct fs_page *page, const struct fs_overview *overview,
                        const struct fs_cause_group *group, bool in_full) {
    static const enum fs_style styles[] = {FS_STYLE_DIM, FS_STYLE_WARN, FS_STYLE_BAD};
    const struct fs_finding *finding = group->findings.items[0];
    const char *tag = fs_finding_tag(page->arena, finding);
    const char *heading = fs_group_heading(overview, group);
    const char *others = in_full ? "" : fs_group_others(overview, group);
    if (*others)
        heading = fs_format(page->arena, "%s; likewise %s", heading, others);
    fs_page_print(page, finding->ignored_by ? FS_STYLE_DIM : styles[finding->severity], "%s", tag);
    fs_page_markup(page, " ");
    fs_page_prose(page, strlen(tag) + 1, HEADING_MARGIN, heading);
    if (!in_full)
        return;
    size_t margin = 0;
    fs_details details =
        fs_group_details(overview, group, page->verbose ? 0 : page->width - KERNEL_MARGIN);
    FS_EACH(detail, details) {
        if (*detail->label) {
            margin = INDENT + strlen(detail->label) + strlen(": ");
            fs_page_print(page, FS_STYLE_DIM, "%*s%s:", INDENT, "", detail->label);
        }
        fs_page_print(page, FS_STYLE_PLAIN, "%*s", *detail->label ? 1 : (int)margin, "");
        if (detail->is_code)
            fs_page_line(page, "%s", detail->text);
        else
            fs_page_prose(page, margin, margin, detail->text);
    }
}

/* What has been said, so that a package's second fault of the same kind can wait for -v. */
struct told {
    struct fs_map faults; /* by package, kind and target */
    size_t counts[FS_SEVERITY_ERROR + 1];
    bool rules[FS_RULE_COUNT];
};

/* Several rules tell of a driver that is too old, and several of code that a build lacks. */
static bool adds_a_fault(const struct fs_overview *overview, const struct fs_finding *sum,
                         struct told *told) {
    bool is_of_driver = fs_demand_asks_anything(sum->says->demand);
    if (!overview->by_package || (!is_of_driver && !fs_rule_rows[sum->says->rule].lacks_code))
        return true;
    bool is_new = false;
    FS_EACH(target, sum->targets) {
        const uintptr_t key[] = {
            *target, is_of_driver,
            is_of_driver ? 0 : (uintptr_t)fs_package_to_replace(overview, sum->file)};
        is_new |= fs_map_add(&told->faults, FS_KEY(key));
    }
    return is_new;
}

/* A note is shown only where it explains a verdict, or in a survey, which has nothing else. */
static bool explains_a_verdict(const struct fs_report *report, const struct fs_finding *sum) {
    if (sum->assumed)
        return false;
    if (sum->says->topic == FS_TOPIC_CONTAINERS)
        return sum->says->containers.reason == FS_CONTAINER_DRIVER_LIFTS;
    FS_EACH(target, sum->targets)
        if (sum->says->rule == FS_RULE_JIT &&
            report->targets.items[*target].verdict == FS_VERDICT_JIT)
            return true;
    return report->request->survey && report->files.count == 1;
}

static bool is_worth_telling(const struct fs_page *page, const struct fs_overview *overview,
                             const struct fs_finding *sum, struct told *told) {
    if (sum->gates || fs_finding_leaves_doubt(sum))
        return adds_a_fault(overview, sum, told);
    if (page->quiet)
        return false;
    if (sum->severity == FS_SEVERITY_NOTE)
        return !told->rules[sum->says->rule] && explains_a_verdict(overview->report, sum);
    bool would_distract =
        overview->by_package && (sum->assumed || overview->report->outcome == FS_OUTCOME_FAIL);
    return sum->severity == FS_SEVERITY_ERROR || !would_distract;
}

/* "no-kernel-image on V100: xformers 0.0.32 and vllm 0.11.0". */
static const char *groups_in_short(const struct fs_overview *overview, fs_cause_groups groups) {
    struct fs_arena *arena = overview->arena;
    FS_AUTO_MAP struct fs_map names_by_fault = {0};
    fs_strings faults = {0};
    FS_EACH(group, groups) {
        struct fs_finding sum = fs_group_sum(overview, group);
        const char *fault =
            fs_format(arena, "%s on %s", fs_rule_name(sum.says->rule),
                      fs_targets_phrase(overview, sum.targets.items, sum.targets.count));
        void **names = fs_map_slot(&names_by_fault, fs_span_of(fault));
        if (!*names) {
            *names = FS_NEW(arena, fs_strings, 1);
            *FS_PUSH(arena, faults) = fault;
        }
        const struct fs_row *package =
            overview->by_package ? fs_package_to_replace(overview, sum.file) : NULL;
        if (sum.file)
            fs_strings_add_once(arena, *names,
                                package ? package->label : overview->labels[sum.file->index]);
    }
    FS_EACH(fault, faults) {
        const fs_strings *names = fs_map_get(&names_by_fault, fs_span_of(*fault));
        if (names->count)
            *fault =
                fs_format(arena, "%s (%s)", *fault, fs_enumerate(arena, *names, MOST_OTHERS_NAMED));
    }
    return fs_enumerate(arena, faults, MOST_OTHERS_NAMED);
}

/* Whether to show the group. One that is worth telling, but is one too many, goes to `others`. */
static bool choose_group(const struct fs_page *page, const struct fs_overview *overview,
                         const struct fs_cause_group *group, struct told *told,
                         fs_cause_groups *others) {
    struct fs_finding sum = fs_group_sum(overview, group);
    if (!is_worth_telling(page, overview, &sum, told) && !group->decides)
        return false;
    size_t few = sum.severity == FS_SEVERITY_ERROR ? FEW_ERRORS : FEW_WARNINGS;
    bool is_new_rule = !told->rules[sum.says->rule] && !overview->by_package;
    bool is_shown = told->counts[sum.severity]++ < few || group->decides || is_new_rule;
    told->rules[sum.says->rule] = true;
    if (!is_shown)
        *FS_PUSH(page->arena, *others) = *group;
    return is_shown;
}

/* The causes that decide a target come first, so that others which only repeat them are dropped. */
static bool *choose_groups(const struct fs_page *page, const struct fs_overview *overview,
                           fs_cause_groups groups, fs_cause_groups *others) {
    struct told told = {0};
    bool *is_shown = FS_NEW(page->arena, bool, groups.count);
    for (size_t i = 0; i < groups.count; i++)
        if (groups.items[i].decides)
            is_shown[i] = choose_group(page, overview, &groups.items[i], &told, others);
    for (size_t i = 0; i < groups.count; i++)
        if (!groups.items[i].decides)
            is_shown[i] = choose_group(page, overview, &groups.items[i], &told, others);
    fs_map_deinit(&told.faults);
    return is_shown;
}

static void print_findings(struct fs_page *page, const struct fs_overview *overview) {
    const struct fs_report *report = overview->report;
    fs_cause_groups groups = fs_group_findings(overview, report->findings);
    fs_cause_groups others = {0};
    bool shows_all = page->verbose && !page->quiet;
    const bool *is_shown = shows_all ? NULL : choose_groups(page, overview, groups, &others);
    bool last_was_short = false;
    FS_EACH(group, groups) {
        const struct fs_finding *finding = group->findings.items[0];
        if (is_shown && !is_shown[group - groups.items])
            continue;
        bool in_full = page->verbose || fs_finding_is_pressing(finding);
        bool is_short = !in_full || fs_group_is_brief(overview, group);
        fs_page_markup(page, page->text.size && !(is_short && last_was_short) ? "\n" : "");
        print_group(page, overview, group, in_full);
        last_was_short = is_short;
    }
    if (others.count) {
        fs_page_markup(page, last_was_short ? "" : "\n");
        fs_page_wrap(
            page, 0, HEADING_MARGIN,
            fs_format(page->arena, "-v also tells of %s", groups_in_short(overview, others)));
    }
    for (size_t i = 0; shows_all && i < report->ignored.count; i++) {
        struct fs_cause_group group = fs_group_of(page->arena, &report->ignored.items[i]);
        fs_page_break(page);
        print_group(page, overview, &group, true);
    }
}

static void print_unlaunched(struct fs_page *page, const struct fs_overview *overview) {
    FS_EACH(file, overview->report->files)
        for (size_t target = 0; target < overview->report->targets.count; target++) {
            if (!file->results[target].unlaunched.count)
                continue;
            fs_page_break(page);
            fs_page_line(page, "Kernels of %s that do not work on %s, and are not launched there:",
                         overview->labels[file->file->index],
                         fs_brief_target_phrase(overview, target));
            FS_EACH(each, file->results[target].unlaunched)
                fs_page_line(
                    page, "  %s: %s", each->reach == FS_REACH_AVOIDED ? "avoided" : "unused",
                    each->gap->kernel ? fs_demangle(page->arena, each->gap->kernel->symbol)
                                      : fs_unit_phrase(page->arena, each->gap->load->unit));
        }
}

void fs_check_text(struct fs_page *page, const void *subject) {
    const struct fs_report *report = subject;
    struct fs_answer answer = fs_answer_of(fs_overview_of(page, report));
    page->wraps_prose = answer.overview->by_package && !page->verbose;
    if (page->quiet) {
        print_findings(page, answer.overview);
        if (report->outcome != FS_OUTCOME_PASS || report->request->survey)
            fs_page_remarks(page, fs_run_remarks(page->arena, report));
        return;
    }
    fs_print_verdicts(page, &answer);
    print_findings(page, answer.overview);
    fs_print_lines(page, fs_exception_lines(&answer));
    fs_page_remarks(page, fs_run_remarks(page->arena, report));
    if (page->verbose && !report->request->survey)
        print_unlaunched(page, answer.overview);
}

/* A check's report for people. It fits a screen unless it is verbose. */
#include "report/check.h"
#include "report/ignores.h"
#include "report/phrases.h"
#include "report/words.h"

enum { INDENT = 2, KERNEL_MARGIN = 12 };
static const size_t few_findings[] = {
    [FS_SEVERITY_NOTE] = 4, [FS_SEVERITY_WARNING] = 3, [FS_SEVERITY_ERROR] = 5};

static void print_finding(struct fs_page *page, const struct fs_report *report,
                          const struct fs_finding *finding, bool in_full) {
    static const enum fs_style styles[] = {FS_STYLE_DIM, FS_STYLE_WARN, FS_STYLE_BAD};
    fs_page_print(page, finding->ignored_by ? FS_STYLE_DIM : styles[finding->severity], "%s",
                  fs_finding_tag(page->arena, finding));
    fs_page_line(page, " %s", fs_finding_message(page->arena, report, finding));
    if (!in_full)
        return;
    int margin = 0;
    fs_details details = fs_finding_details(page->arena, report, finding,
                                            page->verbose ? 0 : page->width - KERNEL_MARGIN);
    FS_EACH(detail, details) {
        if (*detail->label) {
            margin = INDENT + (int)strlen(detail->label) + 1;
            fs_page_print(page, FS_STYLE_DIM, "%*s%s:", INDENT, "", detail->label);
        }
        fs_page_line(page, "%*s %s", *detail->label ? 0 : margin, "", detail->text);
    }
}

static void print_left_out(struct fs_page *page, enum fs_severity severity, const size_t *by_rule) {
    fs_strings rules = {0};
    size_t count = 0;
    for (enum fs_rule rule = 0; rule < FS_RULE_COUNT; rule++) {
        count += by_rule[rule];
        if (by_rule[rule])
            *FS_PUSH(page->arena, rules) =
                fs_format(page->arena, "%zu %s", by_rule[rule], fs_rule_name(rule));
    }
    if (!count)
        return;
    fs_page_break(page);
    fs_page_line(page, "%s (%s); -v shows all",
                 fs_counted(page->arena, count,
                            fs_format(page->arena, "more %s", fs_severity_name(severity))),
                 fs_join(page->arena, rules, ", "));
}

/* The first of each rule is always shown, so that many of one cause cannot hide another. */
static void print_severity(struct fs_page *page, const struct fs_report *report,
                           enum fs_severity severity) {
    size_t left_out[FS_RULE_COUNT] = {0};
    bool seen[FS_RULE_COUNT] = {0};
    size_t shown = 0;
    bool last_in_full = true;
    FS_EACH(finding, report->findings) {
        if (finding->severity != severity)
            continue;
        if (!page->verbose && seen[finding->says->rule] && shown >= few_findings[severity]) {
            left_out[finding->says->rule]++;
            continue;
        }
        bool in_full = page->verbose || finding->gates || severity > FS_SEVERITY_NOTE;
        fs_page_markup(page, in_full || last_in_full ? "\n" : "");
        print_finding(page, report, finding, in_full);
        last_in_full = in_full;
        seen[finding->says->rule] = true;
        shown++;
    }
    print_left_out(page, severity, left_out);
}

static void print_findings(struct fs_page *page, const struct fs_report *report) {
    print_severity(page, report, FS_SEVERITY_ERROR);
    print_severity(page, report, FS_SEVERITY_WARNING);
    print_severity(page, report, FS_SEVERITY_NOTE);
    for (size_t i = 0; page->verbose && i < report->ignored.count; i++) {
        fs_page_break(page);
        print_finding(page, report, &report->ignored.items[i], true);
    }
}

void fs_check_text(struct fs_page *page, const void *subject) {
    const struct fs_report *report = subject;
    fs_print_verdicts(page, report);
    fs_page_remarks(page, fs_run_remarks(page->arena, report));
    print_findings(page, report);
}

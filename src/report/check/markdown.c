/* A check's report for a job summary or a pull request: GitHub's and GitLab's Markdown. */
#include "report/check/answer.h"
#include "report/check/check.h"
#include "report/words/details.h"
#include "report/words/ignores.h"
#include "report/words/phrases.h"

/* GitHub refuses a job summary past 1 MiB. */
enum { MOST_FINDINGS_IN_SECTION = 40 };

/* Nothing is markup inside a code span whose fence is longer than any run of backticks in it. */
static void print_code(struct fs_page *page, const char *text) {
    size_t longest = 0;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = FS_MAX(longest, strspn(at, "`"));
    const char *fence = memset(FS_NEW(page->arena, char, longest + 2), '`', longest + 1);
    const char *gap = longest ? " " : "";
    fs_buffer_printf(&page->text, "%s%s%s%s%s", fence, gap, fs_printable(page->arena, text), gap,
                     fence);
}

static void print_group(struct fs_page *page, const struct fs_overview *overview,
                        const struct fs_cause_group *group) {
    const struct fs_finding *finding = group->findings.items[0];
    fs_buffer_printf(&page->text, "\n**%s** `%s` ", fs_severity_name(finding->severity),
                     fs_rule_name(finding->says->rule));
    fs_page_line(page, "%s", fs_group_heading(overview, group));
    fs_details details = fs_group_details(overview, group, page->verbose ? 0 : page->width);
    FS_EACH(detail, details) {
        if (*detail->label)
            fs_buffer_printf(&page->text, "\n- %s: ", detail->label);
        else
            fs_page_markup(page, "<br>");
        if (detail->is_code)
            print_code(page, detail->text);
        else
            fs_page_print(page, FS_STYLE_PLAIN, "%s", detail->text);
    }
    fs_page_markup(page, details.count ? "\n" : "");
}

static void print_groups(struct fs_page *page, const struct fs_overview *overview,
                         fs_cause_groups groups) {
    size_t shown = 0;
    FS_EACH(group, groups)
        if (page->verbose || group->decides || shown < MOST_FINDINGS_IN_SECTION) {
            print_group(page, overview, group);
            shown++;
        }
    if (shown < groups.count)
        fs_buffer_printf(&page->text, "\nand %zu more; -v shows them\n", groups.count - shown);
}

/* Under a line such as "3 notes", which opens them. */
static void print_folded(struct fs_page *page, const struct fs_overview *overview,
                         fs_cause_groups groups, const char *noun) {
    if (!groups.count)
        return;
    fs_buffer_printf(&page->text, "\n<details><summary>%s</summary>\n",
                     fs_counted(page->arena, groups.count, noun));
    print_groups(page, overview, groups);
    fs_page_markup(page, "\n</details>\n");
}

void fs_check_markdown(struct fs_page *page, const void *subject) {
    const struct fs_report *report = subject;
    const struct fs_overview *overview = fs_overview_of(page, report);
    struct fs_answer answer = fs_answer_of(overview);
    fs_cause_groups groups = fs_group_findings(overview, report->findings);
    fs_cause_groups pressing = {0};
    fs_cause_groups notes = {0};
    FS_EACH(group, groups) {
        fs_cause_groups *list =
            fs_finding_is_pressing(group->findings.items[0]) ? &pressing : &notes;
        *FS_PUSH(page->arena, *list) = *group;
    }
    fs_page_markup(page, "### fatscan: ");
    fs_page_line(page, "%s", fs_outcome_phrase(&answer));
    fs_page_break(page);
    fs_print_verdicts(page, &answer);
    print_groups(page, overview, pressing);
    fs_print_lines(page, fs_exception_lines(&answer));
    fs_page_remarks(page, fs_run_remarks(page->arena, report));
    print_folded(page, overview, notes, "note");
    print_folded(page, overview, fs_group_findings(overview, report->ignored), "ignored finding");
}

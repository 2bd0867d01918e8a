/* A check's findings as GitHub Actions' workflow commands: `::error title=T,file=F::MESSAGE`. */
#include "report/check/answer.h"
#include "report/check/check.h"
#include "report/words/details.h"
#include "report/words/ignores.h"

static void add_encoded(struct fs_page *page, const char *text, const char *signs) {
    for (text = fs_printable(page->arena, text); *text; text++)
        fs_buffer_printf(&page->text, strchr(signs, *text) ? "%%%02X" : "%c", *text);
}

static void add_data(struct fs_page *page, const char *text) {
    add_encoded(page, text, "%");
}

/* Leaves the line open for more data. `file` may be NULL, and `line` 0. */
static void begin_command(struct fs_page *page, const char *level, const char *title,
                          const char *file, size_t line, const char *message) {
    fs_buffer_printf(&page->text, "::%s title=%s", level, title);
    if (file) {
        fs_page_markup(page, ",file=");
        add_encoded(page, file, "%:,");
    }
    if (line)
        fs_buffer_printf(&page->text, ",line=%zu", line);
    fs_page_markup(page, "::");
    add_data(page, message);
}

static void print_group(struct fs_page *page, const struct fs_overview *overview,
                        const struct fs_cause_group *group) {
    const struct fs_finding *finding = group->findings.items[0];
    static const char *const levels[] = {"notice", "warning", "error"};
    const struct fs_place *place = finding->file ? finding->file->place : NULL;
    begin_command(page, finding->gates ? "error" : levels[finding->severity],
                  fs_format(page->arena, "fatscan %s", fs_rule_name(finding->says->rule)),
                  place ? place->path : NULL, 0, fs_group_heading(overview, group));
    fs_strings lines = fs_group_lines(overview, group, page->width);
    FS_EACH(line, lines) {
        fs_page_markup(page, "%0A");
        add_data(page, *line);
    }
    fs_page_break(page);
}

void fs_check_github(struct fs_page *page, const void *subject) {
    const struct fs_report *report = subject;
    struct fs_answer answer = fs_answer_of(fs_overview_of(page, report));
    /* First, because GitHub keeps only ten annotations of each level from a step. */
    begin_command(page, report->outcome == FS_OUTCOME_PASS ? "notice" : "error", "fatscan", NULL, 0,
                  fs_outcome_phrase(&answer));
    fs_strings remarks = fs_answer_lines(&answer);
    FS_EACH(remark, remarks) {
        fs_page_markup(page, "%0A");
        add_data(page, *remark);
    }
    fs_page_break(page);
    FS_EACH(entry, report->idle_ignores) {
        begin_command(page, "warning", "fatscan", report->request->config, (*entry)->line,
                      fs_idle_ignore_phrase(page->arena, report, *entry));
        fs_page_break(page);
    }
    fs_cause_groups groups = fs_group_findings(answer.overview, report->findings);
    FS_EACH(group, groups)
        if (page->verbose || fs_finding_is_pressing(group->findings.items[0]))
            print_group(page, answer.overview, group);
}

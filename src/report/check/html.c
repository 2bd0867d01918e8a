/* A check as one page. All of it is there without the script, which only filters. */
#include "base/demangle.h"
#include "base/map.h"
#include "report/check/answer.h"
#include "report/check/check.h"
#include "report/words/advice.h"
#include "report/words/details.h"
#include "report/words/ignores.h"
#include "report/words/machines.h"
#include "report/words/phrases.h"
#include "report/xml.h"

/* An environment has hundreds of thousands of kernels; only -v writes them all. */
enum { FEW_UNITS = 40, FEW_KERNELS = 8, NAME_WIDTH = 150, FEW_CAUSES = 3 };
enum { FEW_FILES = 500, FEW_GROUPS = 20, FEW_PACKAGES = 8 };

static const char style[] = {
#include "page.css.inc"
    0};
static const char script[] = {
#include "page.js.inc"
    0};

struct view {
    struct fs_page *page;
    const struct fs_report *report;
    const struct fs_overview *overview;
    struct fs_answer answer;
    fs_finding_list *findings; /* by file */
};

static void print_more(struct fs_page *page, const char *element, size_t count, size_t shown) {
    if (shown < count)
        fs_page_xml(page, "<%s class=\"dim\">and %s more; -v writes them all</%s>", element,
                    fs_decimal(page->arena, count - shown), element);
}

/* `count` subjects of one unit. */
static void print_unit(struct fs_page *page, struct fs_subject *subjects, size_t count) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    const struct fs_unit *unit = subjects->unit;
    fs_strings images = {0};
    FS_EACH(image, unit->images)
        fs_strings_add_once(&arena, &images, fs_copy(&arena, FS_IMAGE_TEXT(&image->entry)));
    fs_strings symbols =
        fs_finding_symbols(&arena, &(struct fs_finding){.subjects = {subjects, count, 0}});
    fs_page_xml(
        page,
        "<details class=\"unit\"><summary>%s <span class=\"dim\">%s · %s</span></summary><ul>",
        fs_unit_phrase(&arena, unit), images.count ? fs_join(&arena, images, " ") : "no images",
        symbols.count ? fs_counted(&arena, symbols.count, "kernel") : "no kernels seen");
    size_t shown = page->verbose ? symbols.count : FS_MIN(symbols.count, FEW_KERNELS);
    for (size_t i = 0; i < shown; i++) {
        const char *name = fs_demangle(&arena, symbols.items[i]);
        fs_page_xml(page, "<li>%s</li>",
                    page->verbose ? name : fs_shorten(&arena, name, NAME_WIDTH));
    }
    print_more(page, "li", symbols.count, shown);
    fs_page_markup(page, "</ul></details>\n");
}

static void print_units(struct fs_page *page, fs_subjects subjects, const char *which) {
    if (!subjects.count)
        return;
    size_t count = fs_finding_unit_count(&(struct fs_finding){.subjects = subjects});
    fs_page_xml(page, "<details class=\"units\"><summary>%s %s</summary>\n",
                fs_counted(page->arena, count, "unit"), which);
    size_t shown = 0;
    for (size_t first = 0, end = 0; first < subjects.count && (page->verbose || shown < FEW_UNITS);
         first = end, shown++) {
        while (end < subjects.count && subjects.items[end].unit == subjects.items[first].unit)
            end++;
        print_unit(page, &subjects.items[first], end - first);
    }
    print_more(page, "p", count, shown);
    fs_page_markup(page, "</details>\n");
}

/* With `lists_units`, the units and kernels follow in full, and so does the ignore entry. */
static void print_group(const struct view *view, const struct fs_cause_group *group,
                        bool lists_units) {
    struct fs_page *page = view->page;
    const struct fs_finding *finding = group->findings.items[0];
    fs_page_xml(page, "<div class=\"finding %s\"><p><b>%s</b> %s</p><dl>",
                finding->ignored_by ? "ignored" : fs_severity_name(finding->severity),
                fs_finding_tag(page->arena, finding), fs_group_heading(view->overview, group));
    fs_details details = fs_group_details(view->overview, group, page->width);
    const char *label = "";
    FS_EACH(detail, details) {
        label = *detail->label ? detail->label : label;
        if (lists_units &&
            fs_lists_text((const char *const[]){"units", "kernels", FS_IGNORE_ENTRY_LABEL, NULL},
                          label))
            continue;
        fs_page_xml(page, "<dt>%s</dt><dd class=\"%s\">%s</dd>", detail->label,
                    detail->is_code             ? "code"
                    : strcmp(label, "fix") == 0 ? "fix"
                                                : "",
                    detail->text);
    }
    if (lists_units && !finding->ignored_by)
        fs_page_xml(page, "<dt>%s</dt><dd class=\"code\">%s</dd>", FS_IGNORE_ENTRY_LABEL,
                    fs_ignore_entry_for(page->arena, view->overview, finding));
    fs_page_markup(page, "</dl>");
    if (lists_units)
        print_units(page, finding->subjects, "affected");
    fs_page_markup(page, "</div>\n");
}

static void print_verdict(struct fs_page *page, enum fs_verdict verdict, bool counts,
                          const char *title) {
    fs_page_xml(page, "<span class=\"cell %s%s\" title=\"%s\">%s %s</span>",
                fs_verdict_name(verdict), counts ? "" : " aside", title, fs_verdict_mark(verdict),
                fs_verdict_name(verdict));
}

static const char *usage_phrase(const struct fs_result *result) {
    static const char *const phrases[] = {
        [FS_USAGE_COUNTS] = "",
        [FS_USAGE_ALTERNATIVE] = "another build is used",
        [FS_USAGE_OPTIONAL] = "only optional files need it",
        [FS_USAGE_OTHER_PLATFORM] = "for another processor",
    };
    if (result->set_aside_by && !result->ignored)
        return result->set_aside_by->reason;
    return result->ignored ? "ignored" : phrases[result->usage];
}

static const char *jit_phrase(struct fs_arena *arena, uint64_t bytes) {
    return bytes ? fs_size_text(arena, bytes) : "";
}

static void print_results(const struct view *view, const struct fs_file_report *file) {
    struct fs_page *page = view->page;
    struct fs_arena *arena = page->arena;
    fs_page_markup(page,
                   "<details><summary>What each GPU loads</summary><table><tr><th>GPU<th>Picks"
                   "<th>__CUDA_ARCH__<th>Oldest driver<th>PTX to compile<th>\n");
    for (size_t i = 0; i < view->report->targets.count; i++) {
        const struct fs_result *result = &file->results[i];
        const struct fs_driver *oldest =
            fs_oldest_driver(&view->report->targets.items[i], result->oldest_driver);
        fs_page_xml(page, "<tr><td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n",
                    fs_target_phrase(view->overview, i), fs_join(arena, result->picks, " "),
                    fs_join(arena, fs_numbers_texts(arena, result->cuda_archs), " "),
                    oldest ? oldest->name : "", jit_phrase(arena, result->jit_bytes),
                    usage_phrase(result));
    }
    fs_page_markup(page, "</table></details>\n");
}

static void print_file(const struct view *view, const struct fs_file_report *described) {
    struct fs_page *page = view->page;
    const struct fs_file *file = described->file;
    const char *name = fs_file_name(file);
    const char *path = fs_short_path(view->report, file);
    fs_page_xml(page,
                "<details class=\"file\"><summary class=\"row\"><span class=\"name\"><b>%s</b> "
                "<span class=\"dim\">%s</span></span>",
                name, strcmp(name, path) == 0 ? "" : path);
    for (size_t i = 0; i < view->report->targets.count; i++) {
        const struct fs_result *result = &described->results[i];
        const char *usage = usage_phrase(result);
        print_verdict(page, result->verdict, !*usage,
                      *usage ? usage : fs_join(page->arena, result->picks, " "));
    }
    fs_page_xml(page, "</summary>\n<div class=\"inside\"><p>%s<br><code>%s</code></p>\n",
                fs_file_phrase(page->arena, file), fs_shares_phrase(page->arena, described));
    FS_EACH(finding, view->findings[file->index]) {
        struct fs_cause_group group = fs_group_of(page->arena, *finding);
        print_group(view, &group, true);
    }
    if (described->shares.count)
        print_results(view, described);
    fs_subjects units = {0};
    FS_EACH(unit, file->units) {
        FS_PUSH(page->arena, units)->unit = unit;
        FS_EACH(kernel, unit->kernels)
            *FS_PUSH(page->arena, units) = (struct fs_subject){unit, .kernel = kernel};
    }
    print_units(page, units, "in all");
    fs_page_markup(page, "</div></details>\n");
}

/* The model, the capability and the driver each have a line, so that the columns stay narrow. */
static void print_head(const struct view *view, const char *heading) {
    struct fs_page *page = view->page;
    fs_page_xml(page,
                "<div class=\"matrix\" style=\"--gpus:%s\"><div class=\"row head\"><span>%s</span>",
                fs_decimal(page->arena, view->report->targets.count), heading);
    FS_EACH(target, view->report->request->targets) {
        fs_page_xml(page, "<span><b>%s</b><br>%s<br>%s</span>", fs_model_phrase(target),
                    target->gpu ? FS_CAPABILITY_TEXT(target->sm) : "",
                    target->driver.given ? target->driver.name : "");
    }
    fs_page_markup(page, "</div>\n");
}

static void print_package_rows(const struct view *view, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const struct fs_row *row = &view->overview->packages.items[i];
        fs_page_xml(view->page, "<div class=\"row package\"><span>%s</span>", row->label);
        for (size_t target = 0; target < view->report->targets.count; target++) {
            bool counts = false;
            enum fs_verdict verdict = fs_row_verdict(row, target, &counts);
            print_verdict(view->page, verdict, counts, "");
        }
        fs_page_markup(view->page, "</div>\n");
    }
}

/* Only the first rows are open, so that the causes stay in sight. */
static void print_packages(const struct view *view) {
    struct fs_page *page = view->page;
    size_t count = view->overview->packages.count;
    fs_page_markup(page, "<h2>Packages</h2>\n");
    print_head(view, "Package");
    print_package_rows(view, 0, FS_MIN(count, FEW_PACKAGES));
    if (count > FEW_PACKAGES) {
        fs_page_xml(page, "<details><summary class=\"dim\">%s more</summary>\n",
                    fs_decimal(page->arena, count - FEW_PACKAGES));
        print_package_rows(view, FEW_PACKAGES, count);
        fs_page_markup(page, "</details>\n");
    }
    fs_page_markup(page, "</div>\n");
}

/* Findings about no file have no row of their own further down, so all of those are here. */
static void print_causes(const struct view *view, fs_findings findings, const char *heading) {
    fs_cause_groups groups = fs_group_findings(view->overview, findings);
    size_t shown = 0;
    FS_EACH(group, groups) {
        const struct fs_finding *finding = group->findings.items[0];
        if (finding->file && !group->decides &&
            (!fs_finding_is_pressing(finding) || shown >= FEW_GROUPS))
            continue;
        if (!shown++)
            fs_page_xml(view->page, "<h2>%s</h2>\n", heading);
        print_group(view, group, !finding->file);
    }
}

static void print_files(const struct view *view) {
    struct fs_page *page = view->page;
    const struct fs_report *report = view->report;
    fs_page_markup(page,
                   "<h2>Files</h2>\n<div id=\"filters\" hidden>"
                   "<input id=\"text\" type=\"search\" placeholder=\"File, rule or kernel\" "
                   "aria-label=\"Text to find\"><select id=\"verdict\" aria-label=\"Verdict\">"
                   "<option value=\"\">Any verdict"
                   "<option value=\"fails partial unknown\">Does not run, or unknown");
    for (enum fs_verdict verdict = FS_VERDICT_FAILS; verdict > FS_VERDICT_NO_CODE; verdict--)
        fs_page_xml(page, "<option>%s", fs_verdict_name(verdict));
    fs_page_markup(page, "</select><select id=\"gpu\" aria-label=\"GPU\"><option>on any GPU");
    for (size_t i = 0; i < report->targets.count; i++)
        fs_page_xml(page, "<option>on %s", fs_target_phrase(view->overview, i));
    fs_page_markup(page, "</select><output id=\"count\" class=\"dim\"></output></div>\n");
    print_head(view, "File");
    fs_rows files = view->overview->files;
    size_t shown = page->verbose ? files.count : FS_MIN(files.count, FEW_FILES);
    for (size_t i = 0; i < shown; i++)
        print_file(view, files.items[i].file);
    print_more(page, "p", files.count, shown);
    fs_page_markup(page, "</div>\n");
}

static void print_targets(const struct view *view) {
    struct fs_page *page = view->page;
    struct fs_arena *arena = page->arena;
    const struct fs_report *report = view->report;
    fs_page_xml(page,
                "<div class=\"wide\"><table><tr><th>GPU<th>%s<th>Verdict<th>Driver<th>Oldest driver"
                "<th>Because of\n",
                view->answer.machines.count ? "Machines" : "");
    for (size_t i = 0; i < report->targets.count; i++) {
        const struct fs_target_report *target = &report->targets.items[i];
        const struct fs_driver *oldest = fs_oldest_driver(target, target->oldest_driver);
        fs_page_xml(page, "<tr><td>%s<td class=\"ranges\">%s<td>", target->target->label,
                    fs_machines_phrase(arena, report, &i, 1));
        print_verdict(page, target->verdict, !target->ignored, target->ignored ? "ignored" : "");
        fs_page_xml(page, " %s<td>%s%s<td>%s<td>%s\n", fs_except_phrase(&view->answer, i) ?: "",
                    target->target->driver.name, target->target->driver.given ? "" : " (assumed)",
                    oldest ? oldest->name : "",
                    fs_enumerate(arena, fs_target_causes(view->overview, i), FEW_CAUSES));
    }
    fs_page_markup(page, "</table></div>\n");
}

/* Each fix once, with what it is for. */
static void print_actions(const struct view *view) {
    struct fs_page *page = view->page;
    const struct fs_overview *overview = view->overview;
    fs_cause_groups groups = fs_group_findings(overview, view->report->findings);
    FS_AUTO_MAP struct fs_map told = {0};
    size_t count = 0;
    FS_EACH(group, groups) {
        struct fs_finding sum = fs_group_sum(overview, group);
        fs_details advice =
            sum.gates ? fs_group_advice(page->arena, overview, group) : (fs_details){0};
        if (!advice.count || count == FEW_GROUPS ||
            !fs_map_add(&told, fs_span_of(advice.items->text)))
            continue;
        fs_page_markup(page, count++ ? "" : "<h2>What to do</h2>\n<ol class=\"actions\">\n");
        const char *machines =
            fs_machines_phrase(page->arena, view->report, sum.targets.items, sum.targets.count);
        fs_page_xml(page, "<li><span class=\"fix\">%s</span><br><span class=\"dim\">%s%s%s</span>",
                    advice.items->text, fs_group_heading(overview, group), *machines ? " · " : "",
                    machines);
        FS_EACH(detail, advice)
            if (detail->is_code)
                fs_page_xml(page, "<br><code>%s</code>", detail->text);
        fs_page_markup(page, "</li>\n");
    }
    fs_page_markup(page, count ? "</ol>\n" : "");
}

static void print_legend(struct fs_page *page) {
    static const char *const meanings[] = {[FS_VERDICT_NO_CODE] = "has no GPU code",
                                           [FS_VERDICT_NATIVE] = "runs",
                                           [FS_VERDICT_JIT] = "runs, after compiling on first use",
                                           [FS_VERDICT_UNKNOWN] = "could not be judged",
                                           [FS_VERDICT_PARTIAL] = "starts, but some kernels fail",
                                           [FS_VERDICT_FAILS] = "does not run"};
    fs_page_markup(page, "<p class=\"legend dim\">");
    for (enum fs_verdict verdict = FS_VERDICT_NO_CODE; verdict <= FS_VERDICT_FAILS; verdict++) {
        fs_page_markup(page, "<span>");
        print_verdict(page, verdict, true, "");
        fs_page_xml(page, " %s</span> ", meanings[verdict]);
    }
    fs_page_markup(page, "<span><span class=\"cell aside\">dashed</span> does not count toward the "
                         "verdict; point at it for the reason</span></p>\n");
}

static void print_lines(struct fs_page *page, const char *style_name, fs_strings lines) {
    FS_EACH(line, lines)
        fs_page_xml(page, "<p class=\"%s\">%s</p>\n", style_name, *line);
}

static void sort_by_file(const struct view *view, fs_findings findings) {
    FS_EACH(finding, findings)
        if (finding->file)
            *FS_PUSH(view->page->arena, view->findings[finding->file->index]) = finding;
}

void fs_check_html(struct fs_page *page, const void *subject) {
    const struct fs_report *report = subject;
    const struct fs_overview *overview = fs_overview_of(page, report);
    const struct view view = {page, report, overview, fs_answer_of(overview),
                              FS_NEW(page->arena, fs_finding_list, report->files.count)};
    sort_by_file(&view, report->findings);
    sort_by_file(&view, report->ignored);
    const char *outcome = fs_outcome_phrase(&view.answer);
    fs_page_xml(page,
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width\">\n"
                "<title>fatscan: %s</title>\n<style>\n",
                outcome);
    fs_page_markup(page, style);
    fs_page_xml(page, "</style></head><body>\n<h1>fatscan: %s</h1>\n", outcome);
    fs_page_xml(page, "<p class=\"machines\">%s</p>\n",
                fs_checked_phrase(overview, view.answer.machines.count));
    print_lines(page, "machines", fs_gate_lines(&view.answer));
    print_lines(page, "machines", fs_machine_lines(&view.answer, false));
    print_lines(page, "machines", fs_need_lines(&view.answer));
    print_actions(&view);
    fs_page_markup(page, "<h2>Verdicts</h2>\n");
    print_targets(&view);
    print_legend(page);
    print_lines(page, "dim", fs_exception_lines(&view.answer));
    print_lines(page, "dim", fs_run_remarks(page->arena, report));
    if (overview->by_package)
        print_packages(&view);
    print_causes(&view, report->findings, "Causes and fixes");
    print_causes(&view, report->ignored, "Ignored");
    if (overview->files.count)
        print_files(&view);
    fs_page_markup(page, "<p class=\"dim\">fatscan " FATSCAN_VERSION "</p>\n<script>\n");
    fs_page_markup(page, overview->files.count ? script : "");
    fs_page_markup(page, "</script></body></html>\n");
}

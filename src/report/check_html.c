/* A check as one page. All of it is there without the script, which only filters. */
#include "base/demangle.h"
#include "report/check.h"
#include "report/ignores.h"
#include "report/phrases.h"
#include "report/words.h"
#include "report/xml.h"

/* An environment has hundreds of thousands of kernels; only -v writes them all. */
enum { FEW_UNITS = 40, FEW_KERNELS = 8, NAME_WIDTH = 150, FEW_CAUSES = 2 };

static const char style[] = {
#include "page.css.inc"
    0};
static const char script[] = {
#include "page.js.inc"
    0};

typedef FS_ARRAY(const struct fs_finding *) finding_list;

struct view {
    struct fs_page *page;
    const struct fs_report *report;
    fs_file_reports files;
    finding_list *findings; /* by file; after the files, those about the targets alone */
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

static void print_finding(const struct view *view, const struct fs_finding *finding) {
    struct fs_page *page = view->page;
    fs_page_xml(page, "<div class=\"finding %s\"><p><b>%s</b> %s</p><dl>",
                finding->ignored_by ? "ignored" : fs_severity_name(finding->severity),
                fs_finding_tag(page->arena, finding),
                fs_finding_message(page->arena, view->report, finding));
    /* The units and kernels follow in full. */
    struct fs_finding brief = *finding;
    brief.subjects.count = 0;
    fs_details details = fs_finding_details(page->arena, view->report, &brief, page->width);
    FS_EACH(detail, details)
        if (strcmp(detail->label, FS_IGNORE_ENTRY_LABEL) != 0)
            fs_page_xml(page, "<dt>%s</dt><dd>%s</dd>", detail->label, detail->text);
    if (!finding->ignored_by)
        fs_page_xml(page, "<dt>%s</dt><dd><code>%s</code></dd>", FS_IGNORE_ENTRY_LABEL,
                    fs_ignore_entry_for(page->arena, view->report, finding));
    fs_page_markup(page, "</dl>");
    print_units(page, finding->subjects, "affected");
    fs_page_markup(page, "</div>\n");
}

static void print_verdict(struct fs_page *page, enum fs_verdict verdict, bool counts,
                          const char *title) {
    fs_page_xml(page, "<span class=\"cell %s%s\" title=\"%s\">%s %s</span>",
                fs_verdict_name(verdict), counts ? "" : " aside", title, fs_verdict_mark(verdict),
                fs_verdict_name(verdict));
}

static const char *standing_phrase(const struct fs_result *result) {
    static const char *const phrases[] = {
        [FS_STANDING_COUNTS] = "",
        [FS_STANDING_ALTERNATIVE] = "another build is used",
        [FS_STANDING_OPTIONAL] = "an optional back end",
        [FS_STANDING_OTHER_PLATFORM] = "for another processor",
    };
    return result->ignored ? "ignored" : phrases[result->standing];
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
                    fs_target_phrase(arena, view->report, i), fs_join(arena, result->picks, " "),
                    fs_join(arena, fs_numbers_texts(arena, result->cuda_archs), " "),
                    oldest ? oldest->name : "", jit_phrase(arena, result->jit_bytes),
                    standing_phrase(result));
    }
    fs_page_markup(page, "</table></details>\n");
}

static void print_file(const struct view *view, const struct fs_file_report *described) {
    struct fs_page *page = view->page;
    const struct fs_file *file = described->file;
    const char *name = fs_file_name(file);
    fs_page_xml(page,
                "<details class=\"file\"><summary class=\"row\"><span class=\"name\"><b>%s</b> "
                "<span class=\"dim\">%s</span></span>",
                name, strcmp(name, file->place->path) == 0 ? "" : file->place->path);
    for (size_t i = 0; i < view->report->targets.count; i++) {
        const struct fs_result *result = &described->results[i];
        const char *standing = standing_phrase(result);
        print_verdict(page, result->verdict, !*standing,
                      *standing ? standing : fs_join(page->arena, result->picks, " "));
    }
    fs_page_xml(page, "</summary>\n<div class=\"inside\"><p>%s<br><code>%s</code></p>\n",
                fs_file_phrase(page->arena, file), fs_shares_phrase(page->arena, described));
    FS_EACH(finding, view->findings[file->index])
        print_finding(view, *finding);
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

static void print_matrix(const struct view *view) {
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
        fs_page_xml(page, "<option>on %s", fs_target_phrase(page->arena, report, i));
    fs_page_xml(page,
                "</select><output id=\"count\" class=\"dim\"></output></div>\n"
                "<div id=\"matrix\" style=\"--gpus:%s\"><div class=\"row head\"><span>File</span>",
                fs_decimal(page->arena, report->targets.count));
    for (size_t i = 0; i < report->targets.count; i++)
        fs_page_xml(page, "<span>%s</span>", fs_target_phrase(page->arena, report, i));
    fs_page_markup(page, "</div>\n");
    FS_EACH(file, view->files)
        print_file(view, *file);
    fs_page_markup(page, "</div>\n<p class=\"dim\">A dashed cell does not count toward the GPU's "
                         "verdict; point at it for the reason.</p>\n");
}

static void print_targets(const struct view *view) {
    struct fs_page *page = view->page;
    const struct fs_report *report = view->report;
    fs_page_markup(page, "<table><tr><th>GPU<th>Verdict<th>Driver<th>Oldest driver"
                         "<th>PTX to compile<th>Because of\n");
    for (size_t i = 0; i < report->targets.count; i++) {
        const struct fs_target_report *target = &report->targets.items[i];
        const struct fs_driver *oldest = fs_oldest_driver(target, target->oldest_driver);
        fs_page_xml(page, "<tr><td>%s<td>", fs_target_phrase(page->arena, report, i));
        print_verdict(page, target->verdict, !target->ignored, target->ignored ? "ignored" : "");
        fs_page_xml(page, "<td>%s%s<td>%s<td>%s<td>%s\n", target->target->driver.name,
                    target->target->driver.given ? "" : " (assumed)", oldest ? oldest->name : "",
                    jit_phrase(page->arena, target->jit_bytes),
                    fs_enumerate(page->arena, fs_target_causes(page->arena, report, view->files, i),
                                 FEW_CAUSES));
    }
    fs_page_markup(page, "</table>\n");
}

static void sort_by_file(const struct view *view, fs_findings findings) {
    FS_EACH(finding, findings) {
        size_t index = finding->file ? finding->file->index : view->report->files.count;
        *FS_PUSH(view->page->arena, view->findings[index]) = finding;
    }
}

void fs_check_html(struct fs_page *page, const void *subject) {
    const struct fs_report *report = subject;
    const struct view view = {page, report, fs_files_worst_first(page->arena, report),
                              FS_NEW(page->arena, finding_list, report->files.count + 1)};
    sort_by_file(&view, report->findings);
    sort_by_file(&view, report->ignored);
    const char *outcome = fs_outcome_phrase(page->arena, report);
    fs_page_xml(page,
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width\">\n"
                "<title>fatscan: %s</title>\n<style>\n",
                outcome);
    fs_page_markup(page, style);
    fs_page_xml(page, "</style></head><body>\n<h1>fatscan: %s</h1>\n", outcome);
    print_targets(&view);
    fs_strings remarks = fs_run_remarks(page->arena, report);
    FS_EACH(remark, remarks)
        fs_page_xml(page, "<p class=\"dim\">%s</p>\n", *remark);
    FS_EACH(finding, view.findings[report->files.count])
        print_finding(&view, *finding);
    if (view.files.count)
        print_matrix(&view);
    fs_page_markup(page, "<p class=\"dim\">fatscan " FATSCAN_VERSION "</p>\n<script>\n");
    fs_page_markup(page, view.files.count ? script : "");
    fs_page_markup(page, "</script></body></html>\n");
}

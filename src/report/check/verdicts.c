/* The answer that a check's report begins with: what the files hold, and what each GPU gets. */
#include "report/check/answer.h"
#include "report/check/check.h"
#include "report/words/machines.h"
#include "report/words/phrases.h"

enum { FEW_FILES = 20, FEW_PACKAGES = 8, FEW_PICKS = 4, FEW_CAUSES = 4, INDENT = 2 };
enum {
    WORD_CELL_WIDTH = 12,
    MARK_CELL_WIDTH = 6,
    LEAST_PATH_WIDTH = 36,
    WIDEST_MACHINES_CELL = 36
};

/* Neighbouring targets that are shown as one. */
struct run {
    size_t first, last;
};

struct view {
    struct fs_page *page;
    const struct fs_report *report;
    const struct fs_answer *answer;
    const struct fs_overview *overview;
    FS_ARRAY(struct run) runs;
};

static bool fail_alike(const struct view *view, size_t a, size_t b) {
    const struct fs_target_report *targets = view->report->targets.items;
    if (fs_verdict_runs(targets[a].verdict) || targets[a].verdict != targets[b].verdict)
        return false;
    FS_EACH(row, view->overview->files)
        if (row->file->results[a].verdict != row->file->results[b].verdict)
            return false;
    return true;
}

/* A Jetson has an Arm processor, so its row would only puzzle those who survey x86 files. */
static bool is_worth_a_row(const struct view *view, size_t target) {
    const struct fs_architecture *row =
        fs_architecture_find(view->report->request->targets.items[target].sm);
    if (!view->report->request->survey || !row || !row->isolated)
        return true;
    FS_EACH(each, view->overview->files) {
        enum fs_machine machine = each->file->file->host.machine;
        if (machine != FS_MACHINE_X86_64 && machine != FS_MACHINE_X86)
            return true;
    }
    return false;
}

static void find_runs(struct view *view) {
    bool folds = view->report->request->survey && !view->page->verbose;
    struct run *last = NULL;
    for (size_t target = 0; target < view->report->targets.count; target++) {
        if (!is_worth_a_row(view, target))
            continue;
        if (!last || !folds || !fail_alike(view, last->last, target)) {
            last = FS_PUSH(view->page->arena, view->runs);
            last->first = target;
        }
        last->last = target;
    }
}

static const char *run_label(const struct view *view, const struct run *run, bool brief) {
    const struct fs_target *targets = view->report->request->targets.items;
    if (run->first != run->last)
        return fs_format(view->page->arena, brief ? "%s-%s" : "%s to %s",
                         FS_CAPABILITY_TEXT(targets[run->first].sm),
                         FS_CAPABILITY_TEXT(targets[run->last].sm));
    if (brief)
        return fs_brief_target_phrase(view->overview, run->first);
    const struct fs_architecture *row = fs_architecture_find(targets[run->first].sm);
    bool is_jetson = row && row->isolated && !targets[run->first].gpu;
    return fs_format(view->page->arena, "%s%s", fs_target_phrase(view->overview, run->first),
                     is_jetson ? " (Jetson)" : "");
}

static void add_verdict(struct fs_grid *grid, enum fs_verdict verdict, bool counts, bool brief) {
    const char *text = brief ? fs_verdict_mark(verdict)
                             : fs_format(grid->page->arena, "%s %s", fs_verdict_mark(verdict),
                                         fs_verdict_name(verdict));
    bool set_aside = !counts && verdict > FS_VERDICT_JIT;
    fs_grid_add(grid, set_aside ? FS_STYLE_DIM : fs_verdict_style(verdict),
                set_aside ? fs_format(grid->page->arena, "(%s)", text) : text);
}

/* Keeps the end, which tells files apart; each finding has the whole path. */
static const char *fitted_label(const struct view *view, const struct fs_row *row, size_t width) {
    struct fs_page *page = view->page;
    if (!row->file || page->verbose)
        return row->label;
    const char *path = row->label;
    const char *rest = path;
    size_t least = strlen(view->overview->labels[row->file->file->index]) + 1;
    while (strlen(rest) + 1 > width && strlen(rest) > least && strpbrk(rest + 1, "/!"))
        rest = strpbrk(rest + 1, "/!");
    return rest == path ? path : fs_format(page->arena, "…%s", rest);
}

static void print_legend(struct fs_page *page, bool brief, bool any_set_aside) {
    fs_strings entries = {0};
    for (enum fs_verdict verdict = FS_VERDICT_NO_CODE; brief && verdict <= FS_VERDICT_FAILS;
         verdict++)
        *FS_PUSH(page->arena, entries) =
            fs_format(page->arena, "%s %s", fs_verdict_mark(verdict), fs_verdict_name(verdict));
    if (any_set_aside)
        *FS_PUSH(page->arena, entries) = "( ) an exception, ignored, or another build is used";
    if (!entries.count)
        return;
    fs_page_markup(page, page->markdown ? "\n" : "  ");
    fs_page_print(page, FS_STYLE_DIM, "%s", fs_join(page->arena, entries, "   "));
    fs_page_break(page);
}

static void print_rest(struct fs_page *page, fs_rows rows, size_t shown) {
    size_t failing = 0;
    for (size_t i = shown; i < rows.count; i++)
        failing += rows.items[i].worst > FS_VERDICT_JIT;
    fs_page_markup(page, page->markdown ? "\n" : "  ");
    fs_page_line(page, "and %zu more%s; -v shows them", rows.count - shown,
                 failing ? fs_format(page->arena, " (%zu with errors)", failing) : " that run");
}

static void print_matrix(const struct view *view, const char *heading, fs_rows rows, size_t few) {
    struct fs_page *page = view->page;
    struct fs_grid grid = {.page = page, .indent = INDENT};
    grid.alignment =
        memset(FS_NEW(page->arena, char, view->runs.count + 2), 'l', view->runs.count + 1);
    fs_grid_add(&grid, FS_STYLE_PLAIN, heading);
    size_t words_width = 0;
    size_t marks_width = 0;
    FS_EACH(run, view->runs) {
        const char *label = run_label(view, run, true);
        fs_grid_add(&grid, FS_STYLE_PLAIN, label);
        words_width += FS_MAX(strlen(label) + INDENT, WORD_CELL_WIDTH);
        marks_width += FS_MAX(strlen(label) + INDENT, MARK_CELL_WIDTH);
    }
    bool brief = words_width + LEAST_PATH_WIDTH > page->width;
    size_t cells_width = FS_MIN(page->width, INDENT + (brief ? marks_width : words_width));
    size_t path_width = FS_MAX(page->width - cells_width, LEAST_PATH_WIDTH);

    size_t shown = page->verbose || rows.count == few + 1 ? rows.count : FS_MIN(rows.count, few);
    bool any_set_aside = false;
    for (size_t i = 0; i < shown; i++) {
        fs_grid_add(&grid, FS_STYLE_PLAIN, fitted_label(view, &rows.items[i], path_width));
        FS_EACH(run, view->runs) {
            bool counts = false;
            enum fs_verdict verdict = fs_row_verdict(&rows.items[i], run->first, &counts);
            add_verdict(&grid, verdict, counts, brief);
            any_set_aside |= !counts && verdict > FS_VERDICT_JIT;
        }
    }
    fs_grid_print(&grid);
    if (shown < rows.count)
        print_rest(page, rows, shown);
    print_legend(page, brief, any_set_aside);
}

static void print_file(const struct view *view, const struct fs_file_report *file) {
    struct fs_page *page = view->page;
    fs_page_print(page, FS_STYLE_BOLD, "%s", file->file->place->path);
    const char *system = page->verbose && file->file->symbols
                             ? fs_system_phrase(page->arena, file->file->symbols->floors)
                             : "";
    fs_page_line(page, "  %s%s%s",
                 file->file->host.kind == FS_FILE_DATA && file->file->problems.count
                     ? "could not be read"
                     : fs_file_phrase(page->arena, file->file),
                 *system ? ", " : "", system);
    if (file->shares.count)
        fs_page_line(page, page->markdown ? "with %s" : "  %s",
                     fs_shares_phrase(page->arena, file));
}

static const char *few_words(const struct view *view, fs_strings words) {
    size_t count = words.count;
    words.count = view->page->verbose ? count : FS_MIN(count, FEW_PICKS);
    const char *text = fs_join(view->page->arena, words, " ");
    return words.count < count ? fs_format(view->page->arena, "%s …", text) : text;
}

static void add_verdict_with_exceptions(const struct view *view, struct fs_grid *grid,
                                        size_t index) {
    const struct fs_target_report *target = &view->report->targets.items[index];
    add_verdict(grid, target->verdict, !target->ignored, false);
    const char *except = fs_except_phrase(view->answer, index);
    struct fs_cell *cell = &grid->cells.items[grid->cells.count - 1];
    if (except)
        cell->text = fs_format(view->page->arena, "%s, %s", cell->text, except);
}

static const char *oldest_driver_of(const struct view *view, const struct run *run) {
    const struct fs_target_report *target = &view->report->targets.items[run->first];
    const struct fs_driver *oldest = fs_oldest_driver(target, target->oldest_driver);
    return oldest && run->first == run->last ? oldest->name : NULL;
}

static void print_targets_of_one_file(const struct view *view) {
    struct fs_arena *arena = view->page->arena;
    struct fs_grid grid = {.page = view->page, .alignment = "lllllr", .indent = INDENT};
    FS_GRID_ROW(&grid, "GPU", "Verdict", "Picks", "__CUDA_ARCH__", "Oldest driver",
                "PTX to compile");
    FS_EACH(run, view->runs) {
        struct fs_result none = {0};
        const struct fs_result *result =
            view->overview->files.count && run->first == run->last
                ? &view->overview->files.items->file->results[run->first]
                : &none;
        fs_grid_add(&grid, FS_STYLE_PLAIN, run_label(view, run, false));
        add_verdict_with_exceptions(view, &grid, run->first);
        FS_GRID_ROW(&grid, few_words(view, result->picks),
                    few_words(view, fs_numbers_texts(arena, result->cuda_archs)),
                    oldest_driver_of(view, run),
                    result->jit_bytes && result->verdict != FS_VERDICT_FAILS
                        ? fs_size_text(arena, result->jit_bytes)
                        : NULL);
    }
    fs_grid_print(&grid);
}

/* As many names as fit in `room`, or else their number. */
static const char *causes_of(const struct view *view, size_t target, size_t room) {
    struct fs_arena *arena = view->page->arena;
    fs_strings names = fs_target_causes(view->overview, target);
    for (size_t most = FS_MIN(names.count, FEW_CAUSES); most; most--) {
        const char *text = fs_enumerate(arena, names, most);
        if (strlen(text) <= room || names.count < 2)
            return text;
    }
    return names.count
               ? fs_counted(arena, names.count, view->overview->by_package ? "package" : "file")
               : NULL;
}

/* Names that do not fold into ranges are too long for a cell, and follow the table instead. */
static const char *machines_cell(const struct view *view, const struct run *run, bool *is_cut) {
    const char *ranges = fs_machines_phrase(view->page->arena, view->report, &run->first, 1);
    if (strlen(ranges) <= WIDEST_MACHINES_CELL)
        return *ranges ? ranges : NULL;
    *is_cut = true;
    return fs_counted(view->page->arena,
                      view->report->request->targets.items[run->first].hosts.count, "machine");
}

/* Gives whether it names every machine. */
static bool print_targets_of_many_files(const struct view *view) {
    struct fs_page *page = view->page;
    struct fs_grid grid = {
        .page = page, .alignment = "lllll", .indent = INDENT, .wraps_last_column = true};
    bool is_cut = false;
    FS_GRID_ROW(&grid, "Machines", "GPU", "Driver", "Oldest driver", "Verdict");
    FS_EACH(run, view->runs) {
        const struct fs_target *target = &view->report->request->targets.items[run->first];
        bool is_survey = view->report->request->survey;
        FS_GRID_ROW(&grid, machines_cell(view, run, &is_cut),
                    is_survey ? run_label(view, run, false) : target->label,
                    target->driver.given && !is_survey ? target->driver.name : NULL,
                    oldest_driver_of(view, run));
        add_verdict_with_exceptions(view, &grid, run->first);
    }
    size_t room =
        page->width - FS_MIN(page->width, fs_grid_last_column_start(&grid) + WORD_CELL_WIDTH);
    for (size_t i = 0; i < view->runs.count; i++) {
        size_t target = view->runs.items[i].first;
        struct fs_cell *cell = &grid.cells.items[(i + 2) * strlen(grid.alignment) - 1];
        const char *causes = view->report->targets.items[target].verdict > FS_VERDICT_JIT
                                 ? causes_of(view, target, room)
                                 : NULL;
        if (causes)
            cell->text = fs_format(page->arena, "%s: %s", cell->text, causes);
    }
    fs_grid_print(&grid);
    return !is_cut;
}

void fs_print_lines(struct fs_page *page, fs_strings lines) {
    FS_EACH(line, lines) {
        size_t indent = strspn(*line, " ");
        fs_page_markup(page, line == lines.items || page->markdown ? "\n" : "");
        fs_page_markup(page, !indent ? "" : page->markdown ? "- " : "  ");
        if (page->markdown || page->verbose)
            fs_page_line(page, "%s", *line + indent);
        else
            fs_page_wrap(page, indent, indent + INDENT, *line + indent);
    }
}

static void print_many_files(const struct view *view) {
    struct fs_page *page = view->page;
    const struct fs_overview *overview = view->overview;
    bool is_detailed = page->verbose || view->report->request->survey;
    fs_page_prose(page, 0, INDENT, fs_checked_phrase(overview, view->answer->machines.count));
    fs_page_break(page);
    if (page->verbose && !page->markdown) {
        FS_EACH(row, overview->files)
            print_file(view, row->file);
        fs_page_break(page);
    }
    if (is_detailed && (!overview->by_package || page->verbose)) {
        print_matrix(view, "File", overview->files, FEW_FILES);
        fs_page_break(page);
    }
    if (is_detailed && overview->by_package) {
        print_matrix(view, "Package", overview->packages, FEW_PACKAGES);
        fs_page_break(page);
    }
    if (!print_targets_of_many_files(view))
        fs_print_lines(page, fs_machine_lines(view->answer, !page->verbose));
}

void fs_print_verdicts(struct fs_page *page, const struct fs_answer *answer) {
    const struct fs_overview *overview = answer->overview;
    struct view view = {page, overview->report, answer, .overview = overview};
    find_runs(&view);
    fs_strings gate = fs_gate_lines(answer);
    FS_EACH(line, gate) {
        fs_page_line(page, "%s", *line);
        fs_page_break(page);
    }
    if (overview->files.count > 1) {
        print_many_files(&view);
        fs_print_lines(page, fs_need_lines(answer));
        return;
    }
    if (overview->files.count)
        print_file(&view, overview->files.items->file);
    else
        fs_page_line(page, "No file has CUDA device code.");
    fs_page_break(page);
    print_targets_of_one_file(&view);
    fs_print_lines(page, fs_machine_lines(answer, false));
    fs_print_lines(page, fs_need_lines(answer));
}

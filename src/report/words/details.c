#include "report/words/details.h"

#include "base/demangle.h"
#include "base/map.h"
#include "base/path.h"
#include "report/words/advice.h"
#include "report/words/ignores.h"
#include "report/words/machines.h"
#include "report/words/phrases.h"

#include <inttypes.h>

enum {
    FEW_KERNELS = 3,
    KERNELS_SAMPLED = 32,
    FEW_UNITS = 3,
    FEW_FUNCTIONS = 4,
    FEW_FILES = 3,
    FEW_OWNERS = 3,
    FEW_TARGET_SETS = 3,
    FEW_ENTRIES = 5,
    STEPS_AT_EACH_END = 3,
    MOST_NEEDS_TRACED = 8,
};

void fs_add_detail(struct fs_arena *arena, fs_details *details, const char *label,
                   const char *text) {
    if (text && *text)
        *FS_PUSH(arena, *details) = (struct fs_detail){label, text, false};
}

void fs_add_code(struct fs_arena *arena, fs_details *details, const char *label, const char *text) {
    if (text && *text)
        *FS_PUSH(arena, *details) = (struct fs_detail){label, text, true};
}

/* "libb.so, for app; found by RUNPATH"; NULL if nothing needs the file. */
static const char *need_phrase(const struct fs_overview *overview, const struct fs_file *file) {
    const struct fs_file_report *files = overview->report->files.items;
    fs_strings chain = {0};
    for (const struct fs_file_report *at = &files[file->index];
         at->need && chain.count < MOST_NEEDS_TRACED; at = &files[at->needed_by->index]) {
        *FS_PUSH(overview->arena, chain) = overview->labels[at->needed_by->index];
        if (!at->needed_by->is_dependency)
            break;
    }
    if (!chain.count)
        return NULL;
    return fs_format(overview->arena, "%s; found by %s", fs_join(overview->arena, chain, ", for "),
                     files[file->index].need->found_by);
}

static const char *units_phrase(struct fs_arena *arena, const struct fs_finding *finding,
                                size_t most) {
    fs_strings names = {0};
    FS_EACH(subject, finding->subjects) {
        const struct fs_unit *unit = subject->unit;
        if (names.count == most || (subject > finding->subjects.items && unit == subject[-1].unit))
            continue;
        /* A bare number helps only those who go on to `fatscan list`. */
        if (most == SIZE_MAX || unit->member || fs_unit_source(unit))
            *FS_PUSH(arena, names) = fs_unit_phrase(arena, unit);
    }
    size_t others = fs_finding_unit_count(finding) - names.count;
    if (names.count && others)
        *FS_PUSH(arena, names) = fs_format(arena, "%zu more", others);
    return fs_enumerate(arena, names, SIZE_MAX);
}

static void add_kernels(struct fs_arena *arena, const struct fs_finding *finding, size_t width,
                        fs_details *details) {
    fs_strings symbols = fs_finding_symbols(arena, finding);
    fs_strings names = {0};
    /* Neighbours are mostly instances of one template, and look the same once shortened. */
    size_t step = width ? symbols.count / KERNELS_SAMPLED + 1 : 1;
    for (size_t i = 0; i < symbols.count && (!width || names.count < FEW_KERNELS); i += step) {
        const char *name = fs_demangle(arena, symbols.items[i]);
        if (width)
            fs_strings_add_once(arena, &names, fs_shorten(arena, name, width));
        else
            *FS_PUSH(arena, names) = name;
    }
    FS_EACH(name, names)
        fs_add_code(arena, details, name == names.items ? "kernels" : "", *name);
    if (symbols.count > names.count)
        fs_add_detail(arena, details, "",
                      fs_format(arena, "and %zu more", symbols.count - names.count));
}

static const char *function_name(struct fs_arena *arena, const char *symbol) {
    if (strcmp(symbol, "main") == 0 || fs_entry_is_address(symbol))
        return symbol;
    return fs_format(arena, "%s()", fs_template_name(arena, fs_demangle(arena, symbol)));
}

fs_strings fs_function_names(struct fs_arena *arena, fs_strings symbols) {
    FS_AUTO_MAP struct fs_map seen = {0};
    fs_strings names = {0};
    FS_EACH(symbol, symbols) {
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        const char *name = function_name(&scratch, *symbol);
        if (fs_map_add(&seen, fs_span_of(name)))
            *FS_PUSH(arena, names) = fs_copy(arena, name);
    }
    return names;
}

const char *fs_functions_phrase(struct fs_arena *arena, fs_strings symbols, size_t most) {
    return fs_enumerate(arena, fs_function_names(arena, symbols), most);
}

const struct fs_subject *fs_reached_subject(const struct fs_finding *finding) {
    const struct fs_subject *best = NULL;
    FS_EACH(subject, finding->subjects)
        if (subject->route && subject->route->path.count &&
            (!best || subject->route->from_main > best->route->from_main))
            best = subject;
    return best;
}

const char *fs_step_phrase(struct fs_arena *arena, const struct fs_step *step) {
    const char *name = step->symbol ? function_name(arena, step->symbol)
                                    : fs_format(arena, "0x%" PRIx64, step->address);
    return step->source && step->line
               ? fs_format(arena, "%s (%s:%u)", name, fs_path_end(step->source, 1), step->line)
               : name;
}

const char *fs_route_phrase(struct fs_arena *arena, const struct fs_report *report,
                            const struct fs_finding *finding) {
    const struct fs_subject *subject = fs_reached_subject(finding);
    size_t target = finding->targets.items[0];
    if (!subject)
        return NULL;
    fs_strings steps = {0};
    bool passes_test = false;
    bool skips = false;
    FS_EACH(step, subject->route->path) {
        size_t index = (size_t)(step - subject->route->path.items);
        bool is_shown = index < STEPS_AT_EACH_END || step->passes_gpu_test ||
                        index + STEPS_AT_EACH_END >= subject->route->path.count;
        if (is_shown || !skips)
            *FS_PUSH(arena, steps) = is_shown ? fs_step_phrase(arena, step) : "…";
        skips = !is_shown;
        passes_test |= step->passes_gpu_test;
    }
    *FS_PUSH(arena, steps) =
        subject->kernel
            ? fs_format(arena, "%s<<<>>>",
                        fs_template_name(arena, fs_demangle(arena, subject->kernel->symbol)))
            : "its device code";
    const char *path = fs_join(arena, steps, " → ");
    return passes_test ? fs_format(arena, "%s, after a test that %s passes", path,
                                   FS_CAPABILITY_TEXT(report->targets.items[target].target->sm))
                       : path;
}

static int order_pointers(const void *a, const void *b) {
    return FS_ORDER(*(const uintptr_t *)a, *(const uintptr_t *)b);
}

/* "b.so and c.so", or "56 files in torch 2.9.0, jax 0.7.0 and 9 more". */
static const char *files_phrase(const struct fs_overview *overview, fs_finding_list findings,
                                const struct fs_file *told) {
    const struct fs_row *own = told ? overview->owners[told->index] : NULL;
    struct fs_arena *arena = overview->arena;
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_ARRAY(const struct fs_row *) packages = {0};
    fs_strings loose = {0};
    size_t files = 0;
    bool are_few_siblings = findings.count <= FEW_FILES;
    FS_EACH(finding, findings)
        are_few_siblings &= (*finding)->file && overview->owners[(*finding)->file->index] == own;
    FS_EACH(finding, findings) {
        const struct fs_file *file = (*finding)->file;
        if (!file || !fs_map_add(&seen, FS_KEY(file)))
            continue;
        files++;
        const struct fs_row *owner = overview->by_package ? overview->owners[file->index] : NULL;
        if (!owner || are_few_siblings)
            *FS_PUSH(arena, loose) = overview->labels[file->index];
        else if (fs_map_add(&seen, FS_KEY(owner)))
            *FS_PUSH(arena, packages) = owner;
    }
    FS_SORT(packages, order_pointers);
    fs_strings names = {0};
    FS_EACH(package, packages)
        *FS_PUSH(arena, names) = (*package)->label;
    FS_EACH(label, loose)
        *FS_PUSH(arena, names) = *label;
    const char *list = fs_enumerate(arena, names, FEW_OWNERS + !packages.count);
    return packages.count ? fs_format(arena, "%s in %s", fs_counted(arena, files, "file"), list)
                          : list;
}

const char *fs_group_others(const struct fs_overview *overview,
                            const struct fs_cause_group *group) {
    fs_finding_list others = {0};
    const struct fs_file *told = group->findings.items[0]->file;
    FS_EACH(finding, group->findings)
        if ((*finding)->file != told)
            *FS_PUSH(overview->arena, others) = *finding;
    return files_phrase(overview, others, told);
}

static struct fs_span target_set(const struct fs_finding *finding) {
    return (struct fs_span){(const uint8_t *)finding->targets.items,
                            finding->targets.count * sizeof *finding->targets.items};
}

/* Sums up the group by file, without its first finding. That finding's file comes first. */
static fs_findings others_by_file(const struct fs_overview *overview,
                                  const struct fs_cause_group *group) {
    FS_AUTO_MAP struct fs_map by_file = {0};
    fs_cause_groups files = {
        .items = FS_NEW(overview->arena, struct fs_cause_group, group->findings.count), .count = 1};
    *fs_map_slot(&by_file, FS_KEY(group->findings.items[0]->file)) = files.items;
    for (size_t i = 1; i < group->findings.count; i++) {
        void **slot = fs_map_slot(&by_file, FS_KEY(group->findings.items[i]->file));
        struct fs_cause_group *own = *slot = *slot ?: &files.items[files.count++];
        *FS_PUSH(overview->arena, own->findings) = group->findings.items[i];
    }
    fs_findings others = {0};
    FS_EACH(own, files)
        if (own->findings.count)
            *FS_PUSH(overview->arena, others) = fs_group_sum(overview, own);
    return others;
}

/* The group's other findings, with a line for each set of targets. The last line takes the rest. */
static void add_others(const struct fs_overview *overview, const struct fs_cause_group *group,
                       fs_details *details) {
    struct fs_arena *arena = overview->arena;
    const struct fs_finding *told = group->findings.items[0];
    fs_findings others = others_by_file(overview, group);
    FS_AUTO_MAP struct fs_map by_targets = {0};
    struct fs_cause_group lines[FEW_TARGET_SETS] = {0};
    size_t sets = 0;
    FS_EACH(other, others) {
        void **slot = fs_map_slot(&by_targets, target_set(other));
        if (!*slot) {
            *slot = &lines[FS_MIN(sets, FEW_TARGET_SETS - 1)];
            sets++;
        }
        struct fs_cause_group *line = *slot;
        *FS_PUSH(arena, line->findings) = other;
    }
    bool are_as_told = sets == 1 && fs_map_get(&by_targets, target_set(told));
    for (size_t i = 0; i < FS_MIN(sets, FEW_TARGET_SETS); i++) {
        bool is_mixed = i + 1 == FEW_TARGET_SETS && sets > FEW_TARGET_SETS;
        struct fs_finding sum = fs_group_sum(overview, &lines[i]);
        const char *files = files_phrase(overview, lines[i].findings, told->file);
        const char *targets = fs_targets_phrase(overview, sum.targets.items, sum.targets.count);
        fs_add_detail(arena, details, i ? "" : "likewise",
                      are_as_told ? files
                                  : fs_format(arena, "%s%son %s%s", files, *files ? ", " : "",
                                              is_mixed ? "one or more of " : "", targets));
    }
}

static void add_errors(struct fs_arena *arena, const struct fs_finding *finding,
                       fs_details *details) {
    fs_strings errors = {0};
    for (size_t i = 0; i < FS_STATEMENT_ERRORS && finding->says->errors[i]; i++) {
        const struct fs_cuda_error_row *row = fs_cuda_error_find(finding->says->errors[i]);
        *FS_PUSH(arena, errors) = fs_format(arena, "%s (%d)", row->message, row->code);
    }
    fs_add_detail(arena, details,
                  finding->severity == FS_SEVERITY_ERROR ? "CUDA will say" : "CUDA would say",
                  fs_join(arena, errors, ", or "));
}

static void add_ignoring(const struct fs_overview *overview, const struct fs_cause_group *group,
                         bool in_full, fs_details *details) {
    struct fs_arena *arena = overview->arena;
    const struct fs_finding *first = group->findings.items[0];
    if (first->ignored_by)
        fs_add_detail(arena, details, "ignored",
                      fs_ignore_reason_phrase(arena, overview->report, first->ignored_by));
    if (first->ignored_by)
        return;
    if (!in_full && !(first->gates && overview->report->request->config)) {
        bool is_in_own_package = first->file && first->file->place->package &&
                                 fs_reader_builds(overview->report, first->file);
        if (first->gates && first->subjects.count && is_in_own_package)
            fs_add_detail(
                arena, details, "if it is meant",
                "--format ignores prints a .fatscan.yaml that accepts this, and nothing new");
        return;
    }
    size_t shown = FS_MIN(group->findings.count, FEW_ENTRIES);
    for (size_t i = 0; i < shown; i++)
        fs_add_code(arena, details, i ? "" : FS_IGNORE_ENTRY_LABEL,
                    fs_ignore_entry_for(arena, overview, group->findings.items[i]));
    if (shown < group->findings.count)
        fs_add_detail(
            arena, details, "",
            fs_format(arena, "and %zu more; -v shows them", group->findings.count - shown));
}

static const char *undecided_phrase(const struct fs_finding *finding) {
    FS_EACH(subject, finding->subjects) {
        if (!subject->is_undecided || !subject->unit->host_bits)
            continue;
        if (subject->unit->role == FS_ROLE_OTHER)
            return "the file loads this code by its own logic, which fatscan does not follow";
        if (subject->doubt != FS_DOUBT_NOT_FOLLOWED)
            return fs_doubt_text(subject->doubt);
        return finding->file->launches
                   ? "fatscan could not tell which host function stands for the kernel"
                   : "fatscan cannot read this file's host code, so it may launch any kernel";
    }
    return NULL;
}

/* Why a third-party product does not pass with these gaps as exceptions. */
static const char *objection_phrase(const struct fs_overview *overview,
                                    const struct fs_finding *finding) {
    struct fs_arena *arena = overview->arena;
    size_t target = finding->targets.items[0];
    const struct fs_product_result *result =
        &fs_product_of(overview->report, finding->file)->results[target];
    const char *product = fs_product_label(overview, finding->file);
    const char *user = result->user ? overview->labels[result->user->index] : NULL;
    const char *library = result->library ? overview->labels[result->library->index] : NULL;
    switch (result->objection) {
    case FS_OBJECTION_TOO_LITTLE_WORKS:
        return result->working_percent
                   ? fs_format(arena, "only %d%% of the kernels of %s work on %s",
                               result->working_percent, product,
                               fs_brief_target_phrase(overview, target))
                   : NULL;
    case FS_OBJECTION_NEVER_READS_CAPABILITY:
        return fs_format(arena,
                         "%s never reads the GPU's capability, so it cannot avoid these kernels",
                         product);
    case FS_OBJECTION_LINKS_FAILING_LIBRARY:
        return fs_format(arena, "%s links %s", user, library);
    case FS_OBJECTION_CALLS_FAILING_FUNCTION:
        return fs_format(arena, "%s calls %s of %s", user, function_name(arena, result->function),
                         library);
    case FS_OBJECTION_NONE:
        break;
    }
    return NULL;
}

static void add_gate_details(const struct fs_overview *overview, const struct fs_finding *finding,
                             fs_details *details) {
    if (!finding->gates || !finding->file || !finding->subjects.count ||
        finding->severity != FS_SEVERITY_ERROR)
        return;
    fs_add_detail(overview->arena, details, "undecided", undecided_phrase(finding));
    if (!fs_demand_asks_anything(finding->says->demand))
        fs_add_detail(overview->arena, details, "no exception",
                      objection_phrase(overview, finding));
}

static void add_place(const struct fs_overview *overview, const struct fs_finding *finding,
                      fs_details *details) {
    const struct fs_place *place = finding->file->place;
    const char *path =
        overview->verbose ? place->path : fs_short_path(overview->report, finding->file);
    if (!strstr(fs_finding_message(overview->arena, overview, finding), path) &&
        overview->files.count > 1)
        fs_add_code(overview->arena, details, "file", path);
    fs_add_detail(overview->arena, details, "needed by", need_phrase(overview, finding->file));
}

const char *fs_group_heading(const struct fs_overview *overview,
                             const struct fs_cause_group *group) {
    const struct fs_finding *finding = group->findings.items[0];
    /* Without its details, a fault's heading must name all the targets of the cause. */
    struct fs_finding sum =
        fs_group_is_brief(overview, group) && finding->severity > FS_SEVERITY_NOTE
            ? fs_group_sum(overview, group)
            : *finding;
    const char *message = fs_finding_message(overview->arena, overview, &sum);
    const struct fs_row *owner = finding->file ? overview->owners[finding->file->index] : NULL;
    if (owner && owner->required_by && fs_group_is_brief(overview, group))
        return fs_format(overview->arena, "%s, through %s: %s", owner->required_by->label,
                         owner->package->package->name, message);
    return owner && !strstr(message, finding->file->place->path) && !strstr(message, owner->label)
               ? fs_format(overview->arena, "%s: %s", owner->label, message)
               : message;
}

static void add_all(struct fs_arena *arena, fs_details more, fs_details *details) {
    FS_EACH(detail, more)
        *FS_PUSH(arena, *details) = *detail;
}

/* The other packages that have the same fault. */
static const char *other_packages_phrase(const struct fs_overview *overview,
                                         const struct fs_cause_group *group) {
    FS_AUTO_MAP struct fs_map seen = {0};
    fs_strings labels = {0};
    FS_EACH(finding, group->findings) {
        const struct fs_row *row = fs_package_to_replace(overview, (*finding)->file);
        const char *label = row ? row->label : overview->labels[(*finding)->file->index];
        if (fs_map_add(&seen, fs_span_of(label)) && finding > group->findings.items)
            *FS_PUSH(overview->arena, labels) = label;
    }
    return fs_enumerate(overview->arena, labels, FEW_OWNERS + 1);
}

/* Those who install many packages act on the package, and have no use for its insides. */
static fs_details brief_details(const struct fs_overview *overview,
                                const struct fs_cause_group *group) {
    const struct fs_finding *finding = group->findings.items[0];
    fs_details details = {0};
    if (finding->says->verdict == FS_VERDICT_PARTIAL &&
        !fs_demand_asks_anything(finding->says->demand)) {
        fs_add_detail(overview->arena, &details, "functions",
                      fs_functions_phrase(overview->arena,
                                          fs_finding_functions(overview->arena, finding),
                                          FEW_FUNCTIONS));
        fs_add_detail(overview->arena, &details, "no exception",
                      objection_phrase(overview, finding));
    }
    fs_add_detail(overview->arena, &details, "likewise", other_packages_phrase(overview, group));
    add_all(overview->arena, fs_group_advice(overview->arena, overview, group), &details);
    return details;
}

bool fs_group_is_brief(const struct fs_overview *overview, const struct fs_cause_group *group) {
    const struct fs_file *file = group->findings.items[0]->file;
    return !overview->verbose && file && overview->by_package && file->place->package &&
           !fs_reader_builds(overview->report, file) && !group->findings.items[0]->ignored_by;
}

fs_details fs_group_details(const struct fs_overview *overview, const struct fs_cause_group *group,
                            size_t width) {
    if (width && fs_group_is_brief(overview, group))
        return brief_details(overview, group);
    struct fs_arena *arena = overview->arena;
    const struct fs_finding *finding = group->findings.items[0];
    struct fs_finding sum = fs_group_sum(overview, group);
    fs_details details = {0};
    if (finding->file)
        add_place(overview, finding, &details);
    fs_add_detail(arena, &details, "units",
                  units_phrase(arena, finding, width ? FEW_UNITS : SIZE_MAX));
    add_kernels(arena, finding, width, &details);
    fs_strings functions = fs_function_names(arena, fs_finding_functions(arena, finding));
    const char *route = fs_route_phrase(arena, overview->report, finding);
    if (functions.count > 1 || !route)
        fs_add_detail(arena, &details, "functions",
                      fs_enumerate(arena, functions, width ? FEW_FUNCTIONS : SIZE_MAX));
    fs_add_code(arena, &details, "path", route);
    add_gate_details(overview, finding, &details);
    add_others(overview, group, &details);
    fs_add_detail(
        arena, &details, "machines",
        fs_machines_phrase(arena, overview->report, sum.targets.items, sum.targets.count));
    add_errors(arena, finding, &details);
    add_all(arena, fs_group_advice(arena, overview, group), &details);
    add_ignoring(overview, group, !width, &details);
    return details;
}

fs_strings fs_group_lines(const struct fs_overview *overview, const struct fs_cause_group *group,
                          size_t width) {
    fs_details details = fs_group_details(overview, group, width);
    fs_strings lines = {0};
    FS_EACH(detail, details)
        *FS_PUSH(overview->arena, lines) = fs_format(overview->arena, "%s%s%s", detail->label,
                                                     *detail->label ? ": " : "  ", detail->text);
    return lines;
}

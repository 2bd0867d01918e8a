#include "report/phrases.h"

#include "base/demangle.h"
#include "base/map.h"
#include "report/ignores.h"
#include "report/words.h"

enum {
    FEW_KERNELS = 3,
    KERNELS_SAMPLED = 32,
    FEW_UNITS = 3,
    FEW_MACHINES = 8,
    FEW_TARGETS = 6,
    MOST_NEEDS_TRACED = 8
};

const char *fs_file_phrase(struct fs_arena *arena, const struct fs_file *file) {
    const char *phrase = fs_file_kind_name(file->host.kind);
    if (file->host.machine)
        phrase = fs_format(arena, "%s%s %s", file->host.windows ? "Windows " : "",
                           fs_machine_name(file->host.machine), phrase);
    if (!file->runtime.linkage)
        return phrase;
    const char *version = fs_release_text(arena, file->runtime.version, file->runtime.exact);
    return fs_format(arena, "%s, %sCUDA %s%sruntime", phrase,
                     file->runtime.linkage == FS_RUNTIME_STATIC ? "static " : "", version ?: "",
                     version ? " " : "");
}

fs_strings fs_share_labels(struct fs_arena *arena, const struct fs_file_report *file,
                           enum fs_image_kind kind) {
    fs_strings labels = {0};
    FS_EACH(share, file->shares)
        if (share->kind == kind)
            *FS_PUSH(arena, labels) = fs_copy(arena, FS_IMAGE_TEXT(share));
    return labels;
}

const char *fs_shares_phrase(struct fs_arena *arena, const struct fs_file_report *file) {
    static const char *const names[] = {"SASS", "PTX", "LTO IR"};
    fs_version newest = 0;
    FS_EACH(share, file->shares)
        newest = FS_MAX(newest, share->ptx_version);
    fs_strings parts = {0};
    for (enum fs_image_kind kind = 0; kind < FS_COUNT(names); kind++) {
        fs_strings labels = fs_share_labels(arena, file, kind);
        if (kind == FS_IMAGE_PTX && newest)
            *FS_PUSH(arena, labels) = fs_format(arena, "(ISA %s)", FS_VERSION_TEXT(newest));
        if (labels.count)
            *FS_PUSH(arena, parts) =
                fs_format(arena, "%s %s", names[kind], fs_join(arena, labels, " "));
    }
    return fs_join(arena, parts, "    ");
}

/* "libb.so, for app; found by RUNPATH"; NULL if nothing needs the file. */
static const char *need_phrase(struct fs_arena *arena, const struct fs_report *report,
                               const struct fs_file *file) {
    const struct fs_file_report *first = &report->files.items[file->index];
    fs_strings chain = {0};
    for (const struct fs_file_report *at = first; at->need && chain.count < MOST_NEEDS_TRACED;
         at = &report->files.items[at->needed_by->index]) {
        *FS_PUSH(arena, chain) = fs_file_name(at->needed_by);
        if (!at->needed_by->is_dependency)
            break;
    }
    if (!chain.count)
        return NULL;
    return fs_format(arena, "%s; found by %s", fs_join(arena, chain, ", for "),
                     first->need->found_by);
}

const char *fs_unit_phrase(struct fs_arena *arena, const struct fs_unit *unit) {
    const char *source = fs_unit_source(unit);
    if (source && unit->member)
        return fs_format(arena, "%s in %s", source, unit->member);
    return source ?: unit->member ?: fs_format(arena, "fatbin %zu", unit->index);
}

const char *fs_verdict_mark(enum fs_verdict verdict) {
    static const char *const marks[] = {
        [FS_VERDICT_NO_CODE] = "-", [FS_VERDICT_NATIVE] = "✓",  [FS_VERDICT_JIT] = "~",
        [FS_VERDICT_UNKNOWN] = "?", [FS_VERDICT_PARTIAL] = "!", [FS_VERDICT_FAILS] = "✗",
    };
    return marks[verdict];
}

enum fs_style fs_verdict_style(enum fs_verdict verdict) {
    static const enum fs_style styles[] = {
        [FS_VERDICT_NO_CODE] = FS_STYLE_DIM, [FS_VERDICT_NATIVE] = FS_STYLE_GOOD,
        [FS_VERDICT_JIT] = FS_STYLE_WARN,    [FS_VERDICT_UNKNOWN] = FS_STYLE_WARN,
        [FS_VERDICT_PARTIAL] = FS_STYLE_BAD, [FS_VERDICT_FAILS] = FS_STYLE_BAD,
    };
    return styles[verdict];
}

static const char *given_driver(const struct fs_target *target) {
    return target->driver.given ? target->driver.name : NULL;
}

const char *fs_target_phrase(struct fs_arena *arena, const struct fs_report *report,
                             size_t target) {
    const struct fs_target *own = report->targets.items[target].target;
    FS_EACH(other, report->request->targets)
        if (own->driver.given && !report->request->survey &&
            fs_text_order(given_driver(other), own->driver.name) != 0)
            return fs_format(arena, "%s @%s", own->label, own->driver.name);
    return own->label;
}

const char *fs_outcome_phrase(struct fs_arena *arena, const struct fs_report *report) {
    if (report->outcome == FS_OUTCOME_UNDECIDED)
        return report->empty ? "? no input has CUDA device code"
                             : "? could not tell, because an input could not be read";
    bool fails = report->outcome == FS_OUTCOME_FAIL;
    if (report->request->survey)
        return fails ? "✗ fails" : "a survey of all GPUs, since no target was given";
    bool *gated = FS_NEW(arena, bool, report->targets.count);
    FS_EACH(finding, report->findings)
        FS_EACH(target, finding->targets)
            gated[*target] |= finding->gates;
    fs_strings names = {0};
    for (size_t target = 0; target < report->targets.count; target++)
        if (gated[target] == fails)
            *FS_PUSH(arena, names) = fs_target_phrase(arena, report, target);
    return fs_format(arena, "%s for %s%s", fails ? "✗ fails" : "✓ passes",
                     fs_enumerate(arena, names, FEW_TARGETS),
                     !fails && report->ignored.count ? ", with findings ignored" : "");
}

const char *fs_finding_tag(struct fs_arena *arena, const struct fs_finding *finding) {
    return fs_format(arena, "%s%s[%s]", finding->ignored_by ? "ignored " : "",
                     fs_severity_name(finding->severity), fs_rule_name(finding->says->rule));
}

static void add_detail(struct fs_arena *arena, fs_details *details, const char *label,
                       const char *text) {
    if (text && *text)
        *FS_PUSH(arena, *details) = (struct fs_detail){label, text, false};
}

static void add_code(struct fs_arena *arena, fs_details *details, const char *label,
                     const char *text) {
    *FS_PUSH(arena, *details) = (struct fs_detail){label, text, true};
}

static const char *units_phrase(struct fs_arena *arena, const struct fs_finding *finding,
                                size_t most) {
    fs_strings names = {0};
    FS_EACH(subject, finding->subjects) {
        const struct fs_unit *unit = subject->unit;
        /* A bare number helps only those who go on to `fatscan list`. */
        bool helps = most == SIZE_MAX || unit->member || fs_unit_source(unit);
        if (helps && names.count < most &&
            (subject == finding->subjects.items || unit != subject[-1].unit))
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
        add_code(arena, details, name == names.items ? "kernels" : "", *name);
    if (symbols.count > names.count)
        add_detail(arena, details, "",
                   fs_format(arena, "and %zu more", symbols.count - names.count));
}

static const char *machines_phrase(struct fs_arena *arena, const struct fs_report *report,
                                   const struct fs_finding *finding, size_t most) {
    FS_AUTO_MAP struct fs_map seen = {0};
    fs_strings machines = {0};
    FS_EACH(target, finding->targets)
        FS_EACH(host, report->targets.items[*target].target->hosts)
            if (fs_map_add(&seen, fs_span_of(*host)))
                *FS_PUSH(arena, machines) = *host;
    return fs_enumerate(arena, machines, most);
}

fs_details fs_finding_details(struct fs_arena *arena, const struct fs_report *report,
                              const struct fs_finding *finding, size_t width) {
    fs_details details = {0};
    const struct fs_file *file = finding->file;
    if (file && !strstr(fs_finding_message(arena, report, finding), file->place->path) &&
        !(file->place->named && report->files.count == 1))
        add_code(arena, &details, "file", file->place->path);
    if (file)
        add_detail(arena, &details, "needed by", need_phrase(arena, report, file));
    add_detail(arena, &details, "machines",
               machines_phrase(arena, report, finding, width ? FEW_MACHINES : SIZE_MAX));
    add_detail(arena, &details, "units",
               units_phrase(arena, finding, width ? FEW_UNITS : SIZE_MAX));
    add_kernels(arena, finding, width, &details);
    fs_strings errors = {0};
    for (size_t i = 0; i < FS_STATEMENT_ERRORS && finding->says->errors[i]; i++) {
        const struct fs_cuda_error_row *row = fs_cuda_error_find(finding->says->errors[i]);
        *FS_PUSH(arena, errors) = fs_format(arena, "%s (%d)", row->message, row->code);
    }
    add_detail(arena, &details,
               finding->severity == FS_SEVERITY_ERROR ? "CUDA will say" : "CUDA would say",
               fs_join(arena, errors, ", or "));
    add_detail(arena, &details, "fix", fs_finding_fix(arena, report, finding));
    if (finding->ignored_by)
        add_detail(arena, &details, "ignored",
                   fs_ignore_reason_phrase(arena, report, finding->ignored_by));
    else if (!width || (finding->gates && report->request->config))
        add_code(arena, &details, FS_IGNORE_ENTRY_LABEL,
                 fs_ignore_entry_for(arena, report, finding));
    return details;
}

fs_strings fs_finding_lines(struct fs_arena *arena, const struct fs_report *report,
                            const struct fs_finding *finding, size_t width) {
    fs_details details = fs_finding_details(arena, report, finding, width);
    fs_strings lines = {0};
    FS_EACH(detail, details)
        *FS_PUSH(arena, lines) =
            fs_format(arena, "%s%s%s", detail->label, *detail->label ? ": " : "  ", detail->text);
    return lines;
}

fs_strings fs_target_causes(struct fs_arena *arena, const struct fs_report *report,
                            fs_file_reports files, size_t target) {
    const struct fs_target_report *sum = &report->targets.items[target];
    fs_strings names = {0};
    FS_EACH(file, files) {
        const struct fs_result *result = &(*file)->results[target];
        if (sum->verdict > FS_VERDICT_NATIVE && !result->standing &&
            result->ignored == sum->ignored && result->verdict == sum->verdict)
            *FS_PUSH(arena, names) = fs_file_name((*file)->file);
    }
    return names;
}

enum fs_verdict fs_file_worst_verdict(const struct fs_report *report,
                                      const struct fs_file_report *file) {
    enum fs_verdict worst = FS_VERDICT_NO_CODE;
    for (size_t target = 0; target < report->targets.count; target++)
        if (file->results[target].standing == FS_STANDING_COUNTS)
            worst = FS_MAX(worst, file->results[target].verdict);
    return worst;
}

struct ranked {
    const struct fs_file_report *file;
    enum fs_verdict worst;
    size_t failures;
};

static int order_ranked(const void *left, const void *right) {
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->worst != b->worst)
        return FS_ORDER(b->worst, a->worst);
    return a->failures != b->failures ? FS_ORDER(b->failures, a->failures)
                                      : FS_ORDER(a->file, b->file);
}

fs_file_reports fs_files_worst_first(struct fs_arena *arena, const struct fs_report *report) {
    FS_ARRAY(struct ranked) ranking = {0};
    FS_EACH(file, report->files) {
        if (!fs_file_is_reported(file))
            continue;
        struct ranked *ranked = FS_PUSH(arena, ranking);
        *ranked = (struct ranked){.file = file, .worst = fs_file_worst_verdict(report, file)};
        for (size_t target = 0; target < report->targets.count; target++)
            ranked->failures += file->results[target].verdict > FS_VERDICT_JIT;
    }
    FS_SORT(ranking, order_ranked);
    fs_file_reports files = {0};
    FS_EACH(ranked, ranking)
        *FS_PUSH(arena, files) = ranked->file;
    return files;
}

#include "report/words/phrases.h"

#include "base/map.h"
#include "base/path.h"
#include "model/symbols.h"

#include <ctype.h>

enum { FEW_TARGETS = 6 };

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

const char *fs_system_phrase(struct fs_arena *arena, const char *const floors[FS_FLOOR_COUNT]) {
    static const char *const names[FS_FLOOR_COUNT] = {"glibc", "GLIBCXX", "CXXABI"};
    fs_strings parts = {0};
    for (size_t i = 0; i < FS_FLOOR_COUNT; i++)
        if (floors[i])
            *FS_PUSH(arena, parts) =
                fs_format(arena, "%s %s", names[i], strchr(floors[i], '_') + 1);
    return fs_join(arena, parts, ", ");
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

const char *fs_target_phrase(const struct fs_overview *overview, size_t target) {
    const struct fs_target *own = overview->report->targets.items[target].target;
    return own->driver.given && overview->drivers_differ && !overview->report->request->survey
               ? fs_format(overview->arena, "%s @%s", own->label, own->driver.name)
               : own->label;
}

const char *fs_model_phrase(const struct fs_target *target) {
    const char *space = strchr(target->label, ' ');
    return target->gpu && space ? space + 1 : target->label;
}

const char *fs_brief_model_phrase(struct fs_arena *arena, const struct fs_target *target) {
    const char *model = fs_model_phrase(target);
    const char *word =
        model + (fs_span_starts(fs_span_of(model), FS_LITERAL("Tesla ")) ? strlen("Tesla ") : 0);
    size_t length = strcspn(word, " -");
    bool is_number = isupper((unsigned char)*word) && strcspn(word, "0123456789") < length;
    return is_number ? fs_copy_n(arena, word, length) : model;
}

const char *fs_checked_phrase(const struct fs_overview *overview, size_t machines) {
    enum { FEW_INPUTS = 3 };
    struct fs_arena *arena = overview->arena;
    const struct fs_report *report = overview->report;
    size_t packages = 0;
    size_t files = 0;
    FS_EACH(row, overview->packages)
        packages += overview->by_package && row->package;
    fs_rows rows = packages ? overview->packages : overview->files;
    FS_EACH(row, rows)
        files += row->file && row->file->shares.count;
    fs_strings counts = {0};
    if (packages)
        *FS_PUSH(arena, counts) = fs_counted(arena, packages, "package");
    if (files || !packages)
        *FS_PUSH(arena, counts) = fs_counted(arena, files, "file");
    fs_strings inputs = {0};
    FS_EACH(input, report->inventory.arguments)
        *FS_PUSH(arena, inputs) =
            report->inventory.arguments.count > 1 ? fs_path_end(*input, 1) : *input;
    bool are_downloads = report->packages.count &&
                         report->packages.items->package->provenance == FS_PROVENANCE_FETCHED;
    const char *what = are_downloads ? "Downloaded" : fs_enumerate(arena, inputs, FEW_INPUTS);
    const char *purpose = machines ? fs_counted(arena, machines, "machine")
                                   : fs_counted(arena, report->targets.count, "target");
    return fs_format(
        arena, "%s: %s with CUDA code%s%s", what, fs_enumerate(arena, counts, SIZE_MAX),
        report->request->survey ? "" : ", checked for ", report->request->survey ? "" : purpose);
}

const char *fs_brief_target_phrase(const struct fs_overview *overview, size_t target) {
    const struct fs_target *own = overview->report->targets.items[target].target;
    bool needs_driver = own->driver.given && overview->has_twin[target];
    return fs_format(overview->arena, "%s%s%s",
                     overview->has_fleet && own->gpu ? fs_brief_model_phrase(overview->arena, own)
                                                     : FS_CAPABILITY_TEXT(own->sm),
                     needs_driver ? "@" : "", needs_driver ? own->driver.name : "");
}

const char *fs_targets_phrase(const struct fs_overview *overview, const size_t *targets,
                              size_t count) {
    if (count > 2 && count == overview->report->targets.count)
        return "every target";
    FS_AUTO_MAP struct fs_map seen = {0};
    fs_strings names = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = fs_brief_target_phrase(overview, targets[i]);
        if (fs_map_add(&seen, fs_span_of(name)))
            *FS_PUSH(overview->arena, names) = name;
    }
    return fs_enumerate(overview->arena, names, overview->verbose ? SIZE_MAX : FEW_TARGETS);
}

const char *fs_finding_tag(struct fs_arena *arena, const struct fs_finding *finding) {
    return fs_format(arena, "%s%s[%s]", finding->ignored_by ? "ignored " : "",
                     fs_severity_name(finding->severity), fs_rule_name(finding->says->rule));
}

fs_strings fs_target_causes(const struct fs_overview *overview, size_t target) {
    const struct fs_target_report *sum = &overview->report->targets.items[target];
    fs_rows rows = overview->by_package ? overview->packages : overview->files;
    fs_strings names = {0};
    FS_EACH(row, rows) {
        bool counts = false;
        enum fs_verdict verdict = fs_row_verdict(row, target, &counts);
        bool is_cause = verdict == sum->verdict ||
                        (verdict >= FS_VERDICT_PARTIAL && sum->verdict >= FS_VERDICT_PARTIAL);
        if (sum->verdict > FS_VERDICT_NATIVE && is_cause && counts != sum->ignored)
            *FS_PUSH(overview->arena, names) =
                row->file ? overview->labels[row->file->file->index] : row->label;
    }
    return names;
}

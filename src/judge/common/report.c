#include "judge/common/report.h"

#include "base/map.h"

const char *fs_outcome_name(enum fs_outcome outcome) {
    static const char *const names[] = {"pass", "fail", "undecided"};
    return names[outcome];
}

bool fs_package_is_named_as_own(const struct fs_request *request,
                                const struct fs_package *package) {
    FS_EACH(name, request->own_packages)
        if (package && fs_same_package_name(package->name, *name))
            return true;
    return false;
}

bool fs_package_is_third_party(const struct fs_request *request, const struct fs_package *package) {
    bool was_installed = package && package->provenance != FS_PROVENANCE_GIVEN &&
                         package->provenance != FS_PROVENANCE_EDITABLE;
    return !fs_package_is_named_as_own(request, package) && (request->third_party || was_installed);
}

const struct fs_driver *fs_oldest_driver(const struct fs_target_report *target, size_t index) {
    return index < target->drivers.count ? &target->drivers.items[index] : NULL;
}

bool fs_file_is_reported(const struct fs_file_report *file) {
    return file->file->place->named || file->shares.count || file->finding_count;
}

bool fs_finding_is_pressing(const struct fs_finding *finding) {
    return !finding->ignored_by && (finding->gates || finding->severity > FS_SEVERITY_NOTE);
}

bool fs_finding_leaves_doubt(const struct fs_finding *finding) {
    return (finding->says->undecided || fs_rule_rows[finding->says->rule].is_doubt) &&
           finding->severity == FS_SEVERITY_ERROR;
}

bool fs_finding_tells_of_failing_kernels(const struct fs_finding *finding) {
    return finding->says->verdict >= FS_VERDICT_PARTIAL ||
           (finding->assumed && finding->assumed->is_unproved);
}

size_t fs_finding_unit_count(const struct fs_finding *finding) {
    size_t count = 0;
    FS_EACH(subject, finding->subjects)
        count += subject == finding->subjects.items || subject->unit != subject[-1].unit;
    return count;
}

fs_strings fs_finding_symbols(struct fs_arena *arena, const struct fs_finding *finding) {
    fs_strings symbols = {0};
    FS_EACH(subject, finding->subjects)
        if (subject->kernel)
            *FS_PUSH(arena, symbols) = subject->kernel->symbol;
    return symbols;
}

fs_strings fs_finding_functions(struct fs_arena *arena, const struct fs_finding *finding) {
    FS_AUTO_MAP struct fs_map routes = {0};
    FS_AUTO_MAP struct fs_map seen = {0};
    fs_strings functions = {0};
    FS_EACH(subject, finding->subjects) {
        if (!subject->route || !fs_map_add(&routes, FS_KEY(subject->route)))
            continue;
        FS_EACH(entry, subject->route->entries)
            if (fs_map_add(&seen, fs_span_of(*entry)))
                *FS_PUSH(arena, functions) = *entry;
    }
    FS_SORT(functions, fs_strings_order);
    return functions;
}

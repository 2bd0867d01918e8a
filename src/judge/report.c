#include "judge/report.h"

#include "cuda/libraries.h"

const char *fs_outcome_name(enum fs_outcome outcome) {
    static const char *const names[] = {"pass", "fail", "undecided"};
    return names[outcome];
}

const struct fs_driver *fs_oldest_driver(const struct fs_target_report *target, size_t index) {
    return index < target->drivers.count ? &target->drivers.items[index] : NULL;
}

bool fs_file_is_reported(const struct fs_file_report *file) {
    return file->file->place->named || file->shares.count || file->finding_count;
}

bool fs_finding_leaves_doubt(const struct fs_finding *finding) {
    return (finding->undecided || finding->rule == FS_RULE_DAMAGED) &&
           finding->severity == FS_SEVERITY_ERROR;
}

size_t fs_finding_unit_count(const struct fs_finding *finding) {
    size_t count = 0;
    FS_EACH(subject, finding->subjects)
        count += subject == finding->subjects.items || subject->unit != subject[-1].unit;
    return count;
}

fs_strings fs_finding_symbols(struct fs_arena *arena, const struct fs_finding *finding) {
    fs_strings symbols = {0};
    FS_EACH(subject, finding->subjects) {
        const struct fs_kernel *kernels = subject->kernel ?: subject->unit->kernels.items;
        size_t count = subject->kernel ? 1 : subject->unit->kernels.count;
        for (size_t i = 0; i < count; i++)
            if (!fs_kernel_is_placeholder(kernels[i].symbol))
                *FS_PUSH(arena, symbols) = kernels[i].symbol;
    }
    return symbols;
}

#include "advice/replacement.h"

#include "base/map.h"
#include "model/version_ranges.h"

int fs_major_to_seek(const struct fs_fix_request *fix) {
    int major = FS_MAJOR(fs_fix_toolkit(fix)->newest);
    return major < FS_MAJOR(FS_NEWEST(fs_toolkits)->version) ? major : 0;
}

const char *fs_package_to_seek(const struct fs_fix_request *fix, const char *name) {
    int wanted = fs_major_to_seek(fix);
    for (const char *at = name; wanted && (at = strstr(at, "cu")); at++) {
        struct fs_span rest = fs_span_of(at + strlen("cu"));
        fs_take_literal(&rest, "da");
        const char *digits = (const char *)rest.data;
        int major = 0;
        if (at == name || !strchr("-_", at[-1]) || !fs_take_number(&rest, &major))
            continue;
        /* cu130 names a minor release too, and which ones a project builds for is not known. */
        bool has_minor = major >= 100;
        major = has_minor ? major / 10 : major;
        if (major > wanted && major <= FS_MAJOR(FS_NEWEST(fs_toolkits)->version))
            return has_minor ? NULL
                             : fs_format(fix->arena, "%.*s%d%s", (int)(digits - name), name, wanted,
                                         (const char *)rest.data);
    }
    return name;
}

static bool pins(const struct fs_package *pinner, const struct fs_package *package) {
    FS_EACH(need, pinner->requirements)
        if (need->range && strncmp(need->range, "==", strlen("==")) == 0 &&
            !strchr(need->range, '*') && !need->is_for_extra &&
            fs_same_package_name(need->name, package->name) &&
            fs_range_fit_of(need->range, package->version) == FS_RANGE_IS_MET)
            return pinner != package && fs_packages_share_environment(pinner, package);
    return false;
}

fs_packages fs_outermost_pinners(const struct fs_fix_request *fix,
                                 const struct fs_package *package) {
    enum { MOST_PACKAGES_FOLLOWED = 32 };
    FS_AUTO_MAP struct fs_map seen = {0};
    fs_packages worklist = {0};
    fs_packages outermost = {0};
    *FS_PUSH(fix->arena, worklist) = package;
    fs_map_add(&seen, FS_KEY(package));
    for (size_t i = 0; i < FS_MIN(worklist.count, MOST_PACKAGES_FOLLOWED); i++) {
        bool is_pinned = false;
        FS_EACH(other, fix->report->inventory.packages) {
            if (!pins(*other, worklist.items[i]) ||
                !fs_package_is_third_party(fix->report->request, *other))
                continue;
            is_pinned = true;
            if (fs_map_add(&seen, FS_KEY(*other)))
                *FS_PUSH(fix->arena, worklist) = *other;
        }
        if (!is_pinned && worklist.items[i] != package)
            *FS_PUSH(fix->arena, outermost) = worklist.items[i];
    }
    return outermost;
}

bool fs_only_driver_can_change(const struct fs_fix_request *fix) {
    const struct fs_statement *says = fix->finding->says;
    fs_version needed =
        says->rule == FS_RULE_SASS_TOO_NEW ? says->demand.cuda : says->demand.runtime;
    return needed && FS_MAJOR(needed) <= FS_MAJOR(fs_fix_toolkit(fix)->newest) &&
           fs_fix_raised_drivers(fix).newest;
}

struct fs_finding fs_part_that_driver_mends(const struct fs_fix_request *fix,
                                            const struct fs_finding *const *alike, size_t count) {
    const struct fs_report *report = fix->report;
    FS_AUTO_MAP struct fs_map beyond_help = {0};
    for (size_t i = 0; i < count; i++) {
        const struct fs_file_report *file = &report->files.items[alike[i]->file->index];
        FS_EACH(target, alike[i]->targets)
            if (!fs_oldest_driver(&report->targets.items[*target],
                                  file->results[*target].oldest_driver))
                fs_map_add(&beyond_help, FS_KEY(*target));
    }
    struct fs_finding part = *fix->finding;
    memset(&part.targets, 0, sizeof part.targets);
    FS_EACH(target, fix->finding->targets)
        if (!fs_map_get(&beyond_help, FS_KEY(*target)))
            *FS_PUSH(fix->arena, part.targets) = *target;
    return part;
}

/* overwritten-file, version-conflict and cpu-build: packages that do not go together. */
#include "cuda/frameworks.h"
#include "judge/common/judge.h"

static struct fs_statement statement(enum fs_rule rule, enum fs_severity severity,
                                     struct fs_about_environment about) {
    return (struct fs_statement){.rule = rule,
                                 .severity = severity,
                                 .verdict = severity == FS_SEVERITY_ERROR ? FS_VERDICT_FAILS
                                                                          : FS_VERDICT_NO_CODE,
                                 .topic = FS_TOPIC_ENVIRONMENT,
                                 .environment = about};
}

/* The files that showed it may be the very ones that are gone, which leaves only its metadata. */
static bool is_for_gpu(const struct fs_map *with_cuda_files, const struct fs_package *package) {
    if (fs_map_get(with_cuda_files, FS_KEY(package)) || fs_package_is_named_for_gpu(package->name))
        return true;
    FS_EACH(need, package->requirements)
        if (!need->is_for_extra && fs_package_is_named_for_gpu(need->name))
            return true;
    return false;
}

/* A GPU build that was installed over the CPU build works, until one of the two is removed. */
static void judge_overwritten_files(struct fs_judge *judge) {
    FS_AUTO_MAP struct fs_map with_cuda_files = {0};
    FS_EACH(file, judge->inventory->files)
        if (fs_file_uses_cuda(*file))
            fs_map_add(&with_cuda_files, FS_KEY((*file)->place->package));
    FS_EACH(file, judge->inventory->files) {
        const struct fs_place *place = (*file)->place;
        if (!place->displaced.count || !fs_host_is_linked(&(*file)->host))
            continue;
        const struct fs_package *loser = NULL;
        FS_EACH(displaced, place->displaced)
            if (!loser && is_for_gpu(&with_cuda_files, *displaced))
                loser = *displaced;
        if (loser || is_for_gpu(&with_cuda_files, place->package))
            fs_judge_add(judge, *file, FS_ALL_TARGETS,
                         statement(FS_RULE_OVERWRITTEN_FILE,
                                   loser ? FS_SEVERITY_ERROR : FS_SEVERITY_NOTE,
                                   (struct fs_about_environment){
                                       FS_ENVIRONMENT_HAS_OVERWRITTEN_FILE, .overwritten = place,
                                       .displaced = loser ?: place->displaced.items[0]}));
    }
}

/* The file that carries a fault of a whole package: one that counts, best with device code. */
static const struct fs_file *representative_of(const struct fs_judge *judge,
                                               const struct fs_package *package, size_t target) {
    const struct fs_file *representative = NULL;
    FS_EACH(described, judge->report->packages)
        for (size_t i = 0; described->package == package && i < described->files.count; i++) {
            const struct fs_file_report *file = described->files.items[i];
            if (file->results[target].usage != FS_USAGE_COUNTS)
                continue;
            if (file->unit_count)
                return file->file;
            representative = representative ?: file->file;
        }
    return representative;
}

static void judge_unmet_need(struct fs_judge *judge, const struct fs_unmet_need *unmet) {
    struct fs_statement says = statement(
        FS_RULE_VERSION_CONFLICT,
        unmet->is_breaking || unmet->explains_symbols ? FS_SEVERITY_ERROR : FS_SEVERITY_NOTE,
        (struct fs_about_environment){FS_ENVIRONMENT_HAS_UNMET_NEED, .unmet = unmet});
    for (size_t target = 0; target < judge->request->targets.count; target++) {
        const struct fs_file *representative = representative_of(judge, unmet->package, target);
        if (representative)
            fs_judge_add(judge, representative, target, says);
    }
}

void fs_judge_environment(struct fs_judge *judge) {
    const struct fs_environment *environment = &judge->inventory->environment;
    judge_overwritten_files(judge);
    FS_EACH(unmet, environment->unmet_needs)
        judge_unmet_need(judge, unmet);
    FS_EACH(mixed, environment->mixed_releases)
        fs_judge_add(judge, mixed->file, FS_ALL_TARGETS,
                     statement(FS_RULE_VERSION_CONFLICT,
                               mixed->is_breaking ? FS_SEVERITY_ERROR : FS_SEVERITY_NOTE,
                               (struct fs_about_environment){FS_ENVIRONMENT_HAS_MIXED_RELEASE,
                                                             .mixed = mixed}));
    FS_EACH(build, environment->cpu_builds)
        fs_judge_add(judge, build->dependent ?: build->core, FS_ALL_TARGETS,
                     statement(FS_RULE_CPU_BUILD,
                               build->dependent ? FS_SEVERITY_ERROR : FS_SEVERITY_WARNING,
                               (struct fs_about_environment){FS_ENVIRONMENT_HAS_CPU_BUILD,
                                                             .cpu_build = build}));
}

void fs_identify_environment(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_environment *about = &says->environment;
    FS_IDENTIFY(&identity->cause, about->reason);
    FS_IDENTIFY(&identity->cause, about->unmet);
    if (about->overwritten) {
        FS_IDENTIFY(&identity->cause, about->overwritten->package);
        FS_IDENTIFY(&identity->cause, about->displaced);
    }
    if (about->mixed)
        fs_identify_text(&identity->cause, about->mixed->family);
    if (about->cpu_build)
        FS_IDENTIFY(&identity->cause, about->cpu_build->core);
    FS_IDENTIFY(&identity->detail, about->overwritten);
    FS_IDENTIFY(&identity->detail, about->mixed);
    FS_IDENTIFY(&identity->detail, about->cpu_build);
}

/* Advice for those who did not build the file: which build to look for, or which driver. */
#include "base/map.h"
#include "cuda/toolkits.h"
#include "report/advice.h"

/* The packages that the findings are about. NVIDIA's are put down to those that bring them. */
struct culprits {
    const struct fs_package *first; /* NULL for a file outside any package */
    bool are_several;
};

static const struct fs_package *package_to_replace(const struct fs_overview *overview,
                                                   const struct fs_file *file) {
    const struct fs_row *owner = overview->owners[file->index];
    return owner ? (owner->required_by ?: owner)->package->package : NULL;
}

static struct culprits culprits_of(const struct fs_telling *telling, const struct fs_group *group) {
    const struct fs_file *first = telling->finding->file;
    struct culprits culprits = {.first = package_to_replace(telling->overview, first)};
    FS_EACH(finding, group->findings)
        culprits.are_several |=
            culprits.first
                ? package_to_replace(telling->overview, (*finding)->file) != culprits.first
                : (*finding)->file != first;
    return culprits;
}

/* The major release that a build must be for; 0 if the newest will do. */
static int major_to_seek(const struct fs_telling *telling) {
    int major = FS_MAJOR(fs_toolkit_for(telling)->newest);
    return major < FS_MAJOR(FS_NEWEST(fs_toolkits)->version) ? major : 0;
}

/* "for CUDA 12 that supports 7.0". NULL where another build is not the answer. */
static const char *wanted_build(const struct fs_telling *telling, struct fs_words words) {
    const struct fs_statement *says = telling->says;
    int major = major_to_seek(telling);
    const char *release = major ? SAY(" for CUDA %d", major) : "";
    switch (says->rule) {
    case FS_RULE_RUNTIME_TOO_NEW:
    case FS_RULE_SASS_TOO_NEW:
        return SAY(" for CUDA %d", major ?: FS_MAJOR(says->driver->cuda));
    case FS_RULE_COMPRESSION_TOO_NEW:
        return SAY("%s without zstd compression", release);
    case FS_RULE_PTX_TOO_NEW:
    case FS_RULE_JIT:
        return SAY("%s with SASS for %s", release, telling->gpus);
    case FS_RULE_HOST_MISMATCH:
        return says->machines[1] ? SAY(" for %s", fs_machine_name(says->machines[1])) : NULL;
    default:
        break;
    }
    bool is_about_code = words.sass_mends || says->topic == FS_TOPIC_CODE ||
                         says->topic == FS_TOPIC_MIXED ||
                         (says->topic == FS_TOPIC_LOAD && says->rule != FS_RULE_DAMAGED);
    return is_about_code && !says->undecided ? SAY("%s with support for %s", release, telling->gpus)
                                             : NULL;
}

/* A newer driver is advised only for the GPUs on which it makes these files run. */
static const char *with_driver_advice(const struct fs_telling *telling,
                                      const struct fs_group *group, const char *other_build) {
    const struct fs_report *report = telling->report;
    struct fs_demand demand = telling->says->demand;
    if (!demand.ptx && !demand.cuda && !demand.runtime && !demand.zstd)
        return other_build;
    FS_AUTO_MAP struct fs_map beyond_help = {0};
    FS_EACH(finding, group->findings)
        FS_EACH(target, (*finding)->targets) {
            const struct fs_file_report *file = &report->files.items[(*finding)->file->index];
            if (!fs_oldest_driver(&report->targets.items[*target],
                                  file->results[*target].oldest_driver))
                fs_map_add(&beyond_help, FS_KEY(*target));
        }
    struct fs_finding helped = *telling->finding;
    memset(&helped.targets, 0, sizeof helped.targets);
    FS_EACH(target, telling->finding->targets)
        if (!fs_map_get(&beyond_help, FS_KEY(*target)))
            *FS_PUSH(telling->arena, helped.targets) = *target;
    struct fs_telling there = fs_telling_of(telling->arena, telling->overview, &helped);
    const char *advice = fs_driver_advice(&there);
    if (!advice || helped.targets.count == telling->finding->targets.count)
        return fs_one_or_other(telling->arena, advice, other_build);
    return SAY("%s; or, for %s only, %s", other_build, there.gpus, advice);
}

/* Many projects publish a package for each major release: cupy-cuda12x beside cupy-cuda13x. */
static const char *name_to_find(const struct fs_telling *telling, const char *name) {
    int wanted = major_to_seek(telling);
    for (const char *at = name; wanted && (at = strstr(at, "cu")); at++) {
        struct fs_span rest = fs_span_of(at + strlen("cu"));
        fs_take_literal(&rest, "da");
        const char *digits = (const char *)rest.data;
        int major = 0;
        if (at > name && strchr("-_", at[-1]) && fs_take_number(&rest, &major) && major > wanted &&
            major <= FS_MAJOR(FS_NEWEST(fs_toolkits)->version))
            return SAY("%.*s%d%s", (int)(digits - name), name, wanted, (const char *)rest.data);
    }
    return name;
}

static void add_commands(const struct fs_telling *telling, struct culprits culprits,
                         fs_details *details) {
    const struct fs_package *package = culprits.first;
    /* A name from a package's metadata must not become an option. */
    if (!package || package->kind != FS_PACKAGE_WHEEL || *package->name == '-' ||
        telling->says->rule == FS_RULE_HOST_MISMATCH)
        return;
    fs_add_code(telling->arena, details, culprits.are_several ? "start with" : "to find one",
                SAY("fatscan find %s %s",
                    fs_shell_word(telling->arena, name_to_find(telling, package->name)),
                    fs_target_options(telling)));
}

/* The other targets need this major release, so only the driver can give way. */
static bool is_of_right_major(const struct fs_telling *telling) {
    const struct fs_statement *says = telling->says;
    fs_version needed =
        says->rule == FS_RULE_SASS_TOO_NEW ? says->demand.cuda : says->demand.runtime;
    return needed && FS_MAJOR(needed) <= FS_MAJOR(fs_toolkit_for(telling)->newest) &&
           fs_raised_drivers(telling);
}

fs_details fs_advice_to_install(const struct fs_telling *telling, const struct fs_group *group,
                                struct fs_words words) {
    fs_details details = {0};
    if (telling->says->rule == FS_RULE_NO_FORWARD_PTX)
        return details;
    const char *wanted = wanted_build(telling, words);
    if (!wanted) {
        fs_add_detail(telling->arena, &details, "fix", words.fix);
        return details;
    }
    if (is_of_right_major(telling)) {
        fs_add_detail(telling->arena, &details, "fix", fs_driver_advice(telling));
        return details;
    }
    struct culprits culprits = culprits_of(telling, group);
    const char *verb = culprits.first ? "install" : "use";
    const char *step = culprits.are_several
                           ? SAY("%s builds%s", verb, wanted)
                           : SAY("%s a build of %s%s", verb,
                                 culprits.first ? culprits.first->name : telling->name, wanted);
    fs_add_detail(telling->arena, &details, "fix", with_driver_advice(telling, group, step));
    add_commands(telling, culprits, &details);
    return details;
}

/* Advice for those who did not build the file: which build to look for, or which driver. */
#include "advice/replacement.h"
#include "report/words/advice.h"

/* The packages that the findings are about. NVIDIA's are put down to those that bring them. */
struct culprits {
    const struct fs_package *first; /* NULL for a file outside any package */
    bool are_several;
    const char *because_of_pins; /* a clause to end the advice with; may be empty */
};

static const struct fs_package *package_to_replace(const struct fs_overview *overview,
                                                   const struct fs_file *file) {
    const struct fs_row *row = fs_package_to_replace(overview, file);
    return row ? row->package->package : NULL;
}

/*
 * A package that one other pins is replaced through that one. Several, such as PyTorch's add-ons,
 * follow the package instead.
 */
static void follow_pins(const struct fs_wording *wording, struct culprits *culprits) {
    enum { FEW_PINNERS = 3 };
    struct fs_fix_request fix = fs_fix_request_of(wording);
    const struct fs_package *pinned = culprits->first;
    fs_packages pinners = fs_outermost_pinners(&fix, pinned);
    if (pinners.count == 1) {
        culprits->first = pinners.items[0];
        culprits->because_of_pins = SAY(" (%s pins %s)", culprits->first->name, pinned->name);
    } else if (pinners.count) {
        fs_strings names = {0};
        FS_EACH(pinner, pinners)
            *FS_PUSH(wording->arena, names) = (*pinner)->name;
        culprits->because_of_pins =
            SAY(" (%s pin %s, so they must change too)",
                fs_enumerate(wording->arena, names, FEW_PINNERS), pinned->name);
    }
}

static struct culprits culprits_of(const struct fs_wording *wording,
                                   const struct fs_cause_group *group) {
    const struct fs_file *first = wording->finding->file;
    struct culprits culprits = {package_to_replace(wording->overview, first),
                                .because_of_pins = ""};
    FS_EACH(finding, group->findings)
        culprits.are_several |=
            culprits.first
                ? package_to_replace(wording->overview, (*finding)->file) != culprits.first
                : (*finding)->file != first;
    if (culprits.first)
        follow_pins(wording, &culprits);
    return culprits;
}

/* "for CUDA 12 that supports 7.0". NULL where another build is not the answer. */
static const char *wanted_build(const struct fs_wording *wording) {
    const struct fs_statement *says = wording->says;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    int major = fs_major_to_seek(&fix);
    const char *release = major ? SAY(" for CUDA %d", major) : "";
    switch (fs_rule_rows[says->rule].other_build) {
    case FS_OTHER_BUILD_OLDER_MAJOR:
        return SAY(" for CUDA %d", major ?: FS_MAJOR(says->judged_driver->cuda));
    case FS_OTHER_BUILD_UNCOMPRESSED:
        return SAY("%s without zstd compression", release);
    case FS_OTHER_BUILD_WITH_SASS:
        return SAY("%s with SASS for %s", release, wording->gpus);
    case FS_OTHER_BUILD_WITH_SUPPORT:
        return says->undecided ? NULL : SAY("%s with support for %s", release, wording->gpus);
    case FS_OTHER_BUILD_FOR_PROCESSOR:
        return says->host.wanted ? SAY(" for %s", fs_machine_name(says->host.wanted)) : NULL;
    default:
        return NULL;
    }
}

/* A newer driver is advised only for the GPUs on which it makes these files run. */
static const char *with_driver_advice(const struct fs_wording *wording,
                                      const struct fs_cause_group *group, const char *other_build) {
    struct fs_demand demand = wording->says->demand;
    if (!fs_demand_asks_anything(demand))
        return other_build;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    struct fs_finding helped =
        fs_part_that_driver_mends(&fix, group->findings.items, group->findings.count);
    struct fs_wording there = fs_wording_of(wording->arena, wording->overview, &helped);
    const char *advice = fs_driver_advice(&there);
    if (!advice || helped.targets.count == wording->finding->targets.count)
        return fs_one_or_other(wording->arena, advice, other_build);
    return SAY("%s; or, for %s only, %s", other_build, there.gpus, advice);
}

static void add_commands(const struct fs_wording *wording, struct culprits culprits,
                         fs_details *details) {
    const struct fs_package *package = culprits.first;
    /* A name from a package's metadata must not become an option. */
    if (!package || package->kind != FS_PACKAGE_WHEEL || *package->name == '-' ||
        wording->says->topic == FS_TOPIC_HOST)
        return;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    const char *name = fs_package_to_seek(&fix, package->name);
    if (!name)
        return;
    fs_add_code(wording->arena, details, culprits.are_several ? "start with" : "to find one",
                SAY("fatscan find %s %s", fs_shell_word(wording->arena, name),
                    fs_failing_target_options(wording)));
}

fs_details fs_advice_to_install(const struct fs_wording *wording,
                                const struct fs_cause_group *group, struct fs_words words) {
    fs_details details = {0};
    if (fs_rule_rows[wording->says->rule].other_build == FS_OTHER_BUILD_NOTHING_TO_DO)
        return details;
    const char *wanted = wanted_build(wording);
    if (!wanted) {
        fs_add_detail(wording->arena, &details, "fix", words.fix_for_user ?: words.fix);
        return details;
    }
    struct fs_fix_request fix = fs_fix_request_of(wording);
    if (fs_only_driver_can_change(&fix)) {
        fs_add_detail(wording->arena, &details, "fix", fs_driver_advice(wording));
        return details;
    }
    struct culprits culprits = culprits_of(wording, group);
    const char *verb = culprits.first ? "install" : "use";
    const char *name = culprits.first ? culprits.first->name : wording->name;
    const char *step = SAY("%s a build of %s%s", verb, name, wanted);
    if (culprits.are_several)
        step = SAY("%s builds%s", verb, wanted);
    else if (culprits.first && fs_package_to_seek(&fix, name) != name)
        step = SAY("replace %s with its project's package%s", name, wanted);
    step = SAY("%s%s", step, culprits.because_of_pins);
    fs_add_detail(wording->arena, &details, "fix", with_driver_advice(wording, group, step));
    add_commands(wording, culprits, &details);
    return details;
}

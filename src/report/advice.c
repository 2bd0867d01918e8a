/* What all advice shares: one toolkit and one list of targets for the whole run. */
#include "report/advice.h"

#include "base/map.h"
#include "cuda/releases.h"
#include "cuda/toolkits.h"
#include "report/phrases.h"

enum { MOST_MODELS_NAMED = 3 };

/* What the files that the reader builds are made with and for. */
struct present_build {
    fs_version compiler;
    struct fs_arch newest;
};

static struct present_build present_build_of(const struct fs_report *report) {
    struct present_build build = {0};
    FS_EACH(file, report->files) {
        if (!fs_reader_builds(report, file->file))
            continue;
        FS_EACH(share, file->shares)
            build.newest.sm = FS_MAX(build.newest.sm, share->arch.sm);
        fs_version compiler = fs_file_compiler(file->file);
        build.compiler = FS_MAX(build.compiler, compiler);
    }
    return build;
}

/* The least change comes first: the toolkit in use, then one that keeps the files' newest GPU. */
static struct fs_toolkit_choice *
choose_toolkit(struct fs_arena *arena, const struct fs_report *report, fs_targets targets) {
    struct fs_toolkit_choice *choice = FS_NEW(arena, struct fs_toolkit_choice, 1);
    choice->targets = targets;
    fs_toolkit_list serving = fs_toolkits_serving(arena, targets);
    if (!serving.count)
        return choice;
    struct present_build build = present_build_of(report);
    fs_version in_use =
        report->request->toolkit ? report->request->toolkit->version : build.compiler;
    fs_toolkit_list keeping = {0};
    FS_EACH(toolkit, serving) {
        if ((*toolkit)->version == in_use)
            choice->toolkit = *toolkit;
        if (build.newest.sm && fs_release_compiles_for((*toolkit)->version, build.newest.sm))
            *FS_PUSH(arena, keeping) = *toolkit;
    }
    choice->toolkit =
        choice->toolkit ?: fs_toolkit_preferred(keeping.count ? keeping : serving, targets);
    choice->newest = (*FS_NEWEST(serving))->version;
    FS_EACH(target, targets)
        choice->outruns_a_driver |= fs_target_cuda(target) < choice->toolkit->version;
    return choice;
}

static fs_targets copy_of(struct fs_arena *arena, fs_targets targets) {
    fs_targets copy = {0};
    FS_EACH(target, targets)
        *FS_PUSH(arena, copy) = *target;
    return copy;
}

struct fs_toolkit_choice *fs_choose_for_run(struct fs_arena *arena,
                                            const struct fs_report *report) {
    fs_targets targets = report->request->targets;
    struct fs_toolkit_choice *choice = choose_toolkit(arena, report, targets);
    if (choice->toolkit || report->request->survey)
        return choice;
    fs_targets newest = copy_of(arena, targets);
    FS_EACH(target, newest)
        target->driver = fs_driver_assumed(arena, target->sm);
    fs_toolkit_list serving = fs_toolkits_serving(arena, newest);
    if (!serving.count)
        return choice;
    fs_targets raised = copy_of(arena, targets);
    FS_EACH(target, raised)
        FS_EACH(driver, report->targets.items[target - raised.items].drivers)
            if (!fs_driver_runs_runtime(&target->driver, serving.items[0]->version)) {
                target->driver = *driver;
                target->driver.given = true;
            }
    return choose_toolkit(arena, report, raised);
}

const char *fs_raised_drivers(const struct fs_telling *telling) {
    const struct fs_target *counted_on = telling->overview->toolkit->targets.items;
    const struct fs_driver *newest = NULL;
    FS_ARRAY(size_t) raised = {0};
    FS_EACH(index, telling->finding->targets) {
        const struct fs_driver *driver = &counted_on[*index].driver;
        if (driver->cuda == telling->report->request->targets.items[*index].driver.cuda)
            continue;
        *FS_PUSH(telling->arena, raised) = *index;
        newest = newest && newest->cuda >= driver->cuda ? newest : driver;
    }
    return newest ? SAY("%s or later on %s", fs_driver_phrase(telling->arena, newest),
                        fs_targets_phrase(telling->overview, raised.items, raised.count))
                  : NULL;
}

/* A survey's targets are no fleet, so its advice is for the GPUs that the finding names. */
static fs_targets targets_to_serve(const struct fs_telling *telling, bool only_own) {
    const struct fs_request *request = telling->report->request;
    if (!only_own && !request->survey)
        return telling->overview->toolkit->targets;
    fs_targets targets = {0};
    FS_EACH(index, telling->finding->targets)
        *FS_PUSH(telling->arena, targets) = request->targets.items[*index];
    return targets;
}

const struct fs_toolkit_choice *fs_toolkit_for(const struct fs_telling *telling) {
    if (telling->overview->toolkit->toolkit)
        return telling->overview->toolkit;
    /* Without the report's files, which would be gone through again for each finding. */
    const struct fs_report bare = {.request = telling->report->request};
    return choose_toolkit(telling->arena, &bare, targets_to_serve(telling, true));
}

const char *fs_toolkit_advice(const struct fs_telling *telling) {
    const struct fs_toolkit_choice *choice = fs_toolkit_for(telling);
    if (!choice->toolkit)
        return SAY("several toolkits, as `fatscan plan %s` shows", fs_target_options(telling));
    return SAY("CUDA %s%s", FS_VERSION_TEXT(choice->toolkit->version),
               choice->outruns_a_driver ? " and SASS for every target" : "");
}

static const char *driver_word(struct fs_arena *arena, const struct fs_driver *driver) {
    if (!driver->given)
        return NULL;
    return driver->jetpack ? fs_copy(arena, FS_VERSION_TEXT(driver->cuda)) : driver->name;
}

/* What runs on a GPU with its oldest driver runs with the newer ones too. */
static fs_targets hardest_targets(struct fs_arena *arena, fs_targets all) {
    FS_AUTO_MAP struct fs_map by_capability = {0};
    fs_targets hardest = {.items = FS_NEW(arena, struct fs_target, all.count)};
    FS_EACH(target, all) {
        void **slot = fs_map_slot(&by_capability, FS_KEY(target->sm));
        struct fs_target *known = *slot;
        if (known && known->driver.cuda <= target->driver.cuda)
            continue;
        *slot = known = known ?: &hardest.items[hardest.count++];
        *known = *target;
    }
    return hardest;
}

const char *fs_target_options(const struct fs_telling *telling) {
    struct fs_arena *arena = telling->arena;
    fs_targets targets = hardest_targets(arena, targets_to_serve(telling, false));
    const char *common = driver_word(arena, &targets.items->driver);
    FS_EACH(target, targets)
        common = fs_text_order(common, driver_word(arena, &target->driver)) ? NULL : common;
    fs_strings words = {0};
    FS_EACH(target, targets) {
        bool keeps_name =
            target->gpu && targets.count <= MOST_MODELS_NAMED && !strpbrk(target->name, ",;@");
        const char *gpu = keeps_name ? target->name : SAY("%s", FS_CAPABILITY_TEXT(target->sm));
        const char *driver = common ? NULL : driver_word(arena, &target->driver);
        *FS_PUSH(arena, words) = driver ? SAY("%s@%s", gpu, driver) : gpu;
    }
    return SAY("--target %s%s%s", fs_shell_word(arena, fs_join(arena, words, ",")),
               common ? " --driver " : "", common ? fs_shell_word(arena, common) : "");
}

fs_details fs_group_advice(struct fs_arena *arena, const struct fs_overview *overview,
                           const struct fs_group *group) {
    struct fs_finding sum = fs_group_sum(overview, group);
    if (sum.assumed && sum.assumed->scope != FS_SCOPE_FILE)
        return (fs_details){0};
    struct fs_telling telling = fs_telling_of(arena, overview, &sum);
    struct fs_words words = fs_words_of(&telling);
    fs_details advice = !sum.file || fs_reader_builds(overview->report, sum.file)
                            ? fs_advice_to_build(&telling, words)
                            : fs_advice_to_install(&telling, group, words);
    bool is_about_build = words.sass_mends || sum.says->demand.runtime || sum.says->demand.cuda;
    const char *raised = advice.count && is_about_build ? fs_raised_drivers(&telling) : NULL;
    if (raised)
        fs_add_detail(
            arena, &advice, "in any case",
            fs_format(arena,
                      "use %s, since no one build serves older drivers and the other targets",
                      raised));
    return advice;
}

const char *fs_finding_fix(struct fs_arena *arena, const struct fs_overview *overview,
                           const struct fs_finding *finding) {
    struct fs_group group = fs_group_of(arena, finding);
    fs_details advice = fs_group_advice(arena, overview, &group);
    fs_strings parts = {0};
    FS_EACH(detail, advice)
        *FS_PUSH(arena, parts) = detail == advice.items
                                     ? detail->text
                                     : fs_format(arena, "%s: %s", detail->label, detail->text);
    return parts.count ? fs_join(arena, parts, "; ") : NULL;
}

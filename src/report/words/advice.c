/* The words that all fixes share. src/advice works out what they say. */
#include "report/words/advice.h"

#include "report/words/phrases.h"

enum { MOST_MODELS_NAMED = 3 };

struct fs_fix_request fs_fix_request_of(const struct fs_wording *wording) {
    return (struct fs_fix_request){wording->arena, wording->report, wording->overview->toolkit,
                                   wording->finding};
}

const struct fs_toolkit_choice *fs_toolkit_for(const struct fs_wording *wording) {
    struct fs_fix_request fix = fs_fix_request_of(wording);
    return fs_fix_toolkit(&fix);
}

/* "driver 525 or later on 7.0", if the choice raises the driver of a target of the finding. */
static const char *raised_drivers(const struct fs_wording *wording) {
    struct fs_fix_request fix = fs_fix_request_of(wording);
    struct fs_raised_drivers raised = fs_fix_raised_drivers(&fix);
    if (!raised.newest)
        return NULL;
    return SAY("%s or later on %s", fs_driver_phrase(wording->arena, raised.newest),
               fs_targets_phrase(wording->overview, raised.targets.items, raised.targets.count));
}

const char *fs_toolkit_advice(const struct fs_wording *wording) {
    const struct fs_toolkit_choice *choice = fs_toolkit_for(wording);
    if (!choice->toolkit)
        return SAY("several toolkits, as `fatscan plan %s` shows", fs_target_options(wording));
    return SAY("CUDA %s%s", FS_VERSION_TEXT(choice->toolkit->version),
               choice->outruns_a_driver ? " and SASS for every target" : "");
}

static const char *given_driver(struct fs_arena *arena, const struct fs_driver *driver) {
    return driver->given ? fs_driver_word(arena, driver) : NULL;
}

static const char *target_options(const struct fs_wording *wording, bool only_failing) {
    struct fs_arena *arena = wording->arena;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    fs_targets targets = fs_fix_targets(&fix, only_failing);
    const char *common = given_driver(arena, &targets.items->driver);
    FS_EACH(target, targets)
        common = fs_text_order(common, given_driver(arena, &target->driver)) ? NULL : common;
    fs_strings words = {0};
    FS_EACH(target, targets) {
        bool keeps_name =
            target->gpu && targets.count <= MOST_MODELS_NAMED && !strpbrk(target->name, ",;@ ");
        const char *gpu = keeps_name ? target->name : SAY("%s", FS_CAPABILITY_TEXT(target->sm));
        const char *driver = common ? NULL : given_driver(arena, &target->driver);
        *FS_PUSH(arena, words) = driver ? SAY("%s@%s", gpu, driver) : gpu;
    }
    return SAY("--target %s%s%s", fs_shell_word(arena, fs_join(arena, words, ",")),
               common ? " --driver " : "", common ? fs_shell_word(arena, common) : "");
}

const char *fs_target_options(const struct fs_wording *wording) {
    /* A survey has every GPU that there is, and only the reader knows which of them matter. */
    return wording->report->request->survey ? "--target GPUS" : target_options(wording, false);
}

const char *fs_failing_target_options(const struct fs_wording *wording) {
    return target_options(wording, true);
}

fs_details fs_group_advice(struct fs_arena *arena, const struct fs_overview *overview,
                           const struct fs_cause_group *group) {
    struct fs_finding sum = fs_group_sum(overview, group);
    if (sum.assumed && sum.assumed->scope != FS_SCOPE_FILE)
        return (fs_details){0};
    struct fs_wording wording = fs_wording_of(arena, overview, &sum);
    struct fs_words words = fs_words_of(&wording);
    fs_details advice = !sum.file || fs_reader_builds(overview->report, sum.file)
                            ? fs_advice_to_build(&wording, words)
                            : fs_advice_to_install(&wording, group, words);
    bool is_about_build = words.sass_mends || sum.says->demand.runtime || sum.says->demand.cuda;
    const char *raised =
        advice.count && sum.gates && is_about_build ? raised_drivers(&wording) : NULL;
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
    struct fs_cause_group group = fs_group_of(arena, finding);
    fs_details advice = fs_group_advice(arena, overview, &group);
    fs_strings parts = {0};
    FS_EACH(detail, advice)
        *FS_PUSH(arena, parts) = detail == advice.items
                                     ? detail->text
                                     : fs_format(arena, "%s: %s", detail->label, detail->text);
    return parts.count ? fs_join(arena, parts, "; ") : NULL;
}

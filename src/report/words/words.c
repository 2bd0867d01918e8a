#include "report/words/words.h"

#include "advice/fixes.h"
#include "report/words/details.h"
#include "report/words/machines.h"
#include "report/words/phrases.h"

enum { FEW_GPUS = 3, MOST_GPUS_NAMED = 12 };

const char *fs_driver_phrase(struct fs_arena *arena, const struct fs_driver *driver) {
    if (!driver->jetpack)
        return fs_format(arena, "driver %s", driver->name);
    return fs_format(arena, "CUDA %s on JetPack %s", FS_VERSION_TEXT(driver->cuda),
                     driver->jetpack->name);
}

const char *fs_driver_word(struct fs_arena *arena, const struct fs_driver *driver) {
    return driver->jetpack ? fs_copy(arena, FS_VERSION_TEXT(driver->cuda)) : driver->name;
}

const char *fs_one_or_other(struct fs_arena *arena, const char *first, const char *second) {
    return first && second ? fs_format(arena, "%s, or %s", first, second) : first ?: second;
}

const char *fs_driver_advice(const struct fs_wording *wording) {
    enum { LONGEST_MACHINE_LIST = 50 };
    const struct fs_finding *finding = wording->finding;
    const struct fs_driver *driver = fs_mending_driver(wording->report, finding);
    if (!driver)
        return NULL;
    const char *machines = fs_machines_phrase(wording->arena, wording->report,
                                              finding->targets.items, finding->targets.count);
    bool names_machines = *machines && strlen(machines) <= LONGEST_MACHINE_LIST;
    return SAY("use %s or later%s%s", fs_driver_phrase(wording->arena, driver),
               names_machines ? " on " : "", names_machines ? machines : "");
}

static const char *gpus_of(struct fs_arena *arena, const struct fs_overview *overview,
                           const struct fs_finding *finding) {
    const struct fs_report *report = overview->report;
    fs_strings gpus = {0};
    FS_EACH(index, finding->targets) {
        const struct fs_target *target = report->targets.items[*index].target;
        fs_strings_add_once(arena, &gpus,
                            overview->has_fleet && target->gpu
                                ? fs_brief_model_phrase(arena, target)
                                : fs_copy(arena, FS_CAPABILITY_TEXT(target->sm)));
    }
    if (finding->severity == FS_SEVERITY_NOTE && gpus.count > FEW_GPUS &&
        finding->targets.count == report->targets.count)
        return fs_format(arena, "each of the %zu targets", finding->targets.count);
    return fs_enumerate(arena, gpus, MOST_GPUS_NAMED);
}

struct fs_wording fs_wording_of(struct fs_arena *arena, const struct fs_overview *overview,
                                const struct fs_finding *finding) {
    return (struct fs_wording){arena,
                               overview,
                               overview->report,
                               finding,
                               finding->says,
                               finding->file ? overview->labels[finding->file->index] : NULL,
                               gpus_of(arena, overview, finding)};
}

#define WORDS(NAME, name, stages) fs_word_##name,

struct fs_words fs_words_of(const struct fs_wording *wording) {
    static fs_topic_words *const wordings[] = {FS_TOPICS(WORDS)};
    return wordings[wording->says->topic](wording);
}

/* That a function launches a kernel is known. Only what its callers do is assumed. */
static const char *with_excuse(const struct fs_wording *wording, const char *message) {
    const struct fs_finding *finding = wording->finding;
    size_t reached = 0;
    FS_EACH(subject, finding->subjects)
        reached += subject->route != NULL;
    if (!reached)
        return SAY("%s; assumed unused there, since %s", message, finding->assumed->reason);
    size_t functions =
        fs_function_names(wording->arena, fs_finding_functions(wording->arena, finding)).count;
    return SAY("%s; %s %s %s, and %s assumed not to be called there, since %s", message,
               fs_counted(wording->arena, functions, "function"),
               functions == 1 ? "launches" : "launch",
               reached < finding->subjects.count ? "some of these kernels" : "these kernels",
               functions == 1 ? "is" : "are", finding->assumed->reason);
}

const char *fs_finding_message(struct fs_arena *arena, const struct fs_overview *overview,
                               const struct fs_finding *finding) {
    const struct fs_wording wording = fs_wording_of(arena, overview, finding);
    const char *message = fs_words_of(&wording).message;
    const struct fs_exemption *assumed = finding->assumed;
    if (!assumed)
        return finding->severity < finding->says->severity
                   ? fs_format(arena, "%s (only files that are not used need it)", message)
                   : message;
    if (assumed->scope == FS_SCOPE_PACKAGE)
        return fs_format(arena, "%s; it is an exception, since %s", message, assumed->reason);
    return assumed->scope == FS_SCOPE_FILE
               ? fs_format(arena, "%s (assumed: %s)", message, assumed->reason)
               : with_excuse(&wording, message);
}

#include "report/words.h"

#include "cuda/load.h"
#include "cuda/reach.h"

enum { FEW_GPUS = 3, MOST_GPUS_NAMED = 12 };

const char *fs_driver_phrase(struct fs_arena *arena, const struct fs_driver *driver) {
    if (!driver->jetpack)
        return fs_format(arena, "driver %s", driver->name);
    return fs_format(arena, "CUDA %s on JetPack %s", FS_VERSION_TEXT(driver->cuda),
                     driver->jetpack->name);
}

const char *fs_one_or_other(struct fs_arena *arena, const char *first, const char *second) {
    return first && second ? fs_format(arena, "%s, or %s", first, second) : first ?: second;
}

const struct fs_driver *fs_mending_driver(const struct fs_telling *telling) {
    const struct fs_driver *newest = NULL;
    FS_EACH(index, telling->finding->targets) {
        const struct fs_target_report *target = &telling->report->targets.items[*index];
        const struct fs_driver *driver =
            fs_oldest_driver(target, fs_first_driver_for(target->drivers, telling->says->demand));
        if (!driver)
            return NULL;
        newest = newest && newest->cuda >= driver->cuda ? newest : driver;
    }
    return newest;
}

const char *fs_driver_advice(const struct fs_telling *telling) {
    const struct fs_driver *driver = fs_mending_driver(telling);
    return driver ? SAY("use %s or later", fs_driver_phrase(telling->arena, driver)) : NULL;
}

static const char *gpus_of(struct fs_arena *arena, const struct fs_report *report,
                           const struct fs_finding *finding) {
    fs_strings gpus = {0};
    FS_EACH(target, finding->targets)
        fs_strings_add_once(
            arena, &gpus,
            fs_copy(arena, FS_CAPABILITY_TEXT(report->targets.items[*target].target->sm)));
    if (finding->severity == FS_SEVERITY_NOTE && gpus.count > FEW_GPUS &&
        finding->targets.count == report->targets.count)
        return fs_format(arena, "each of the %zu targets", finding->targets.count);
    return fs_enumerate(arena, gpus, MOST_GPUS_NAMED);
}

static struct fs_words words_of(struct fs_arena *arena, const struct fs_report *report,
                                const struct fs_finding *finding) {
    static fs_wording *const wordings[FS_TOPIC_COUNT] = {
        [FS_TOPIC_SYMBOLS] = fs_word_symbols,     [FS_TOPIC_COMPILERS] = fs_word_compilers,
        [FS_TOPIC_LOAD] = fs_word_load,           [FS_TOPIC_CODE] = fs_word_code,
        [FS_TOPIC_PLATFORM] = fs_word_platform,   [FS_TOPIC_HOST] = fs_word_host,
        [FS_TOPIC_INPUT] = fs_word_input,         [FS_TOPIC_LIBRARIES] = fs_word_libraries,
        [FS_TOPIC_CONTAINER] = fs_word_container, [FS_TOPIC_MIXED] = fs_word_mixed,
    };
    const struct fs_telling telling = {arena,
                                       report,
                                       finding,
                                       finding->says,
                                       finding->file ? fs_file_name(finding->file) : NULL,
                                       gpus_of(arena, report, finding)};
    return wordings[finding->says->topic](&telling);
}

/* Packages guard their back ends against older GPUs, and often forget the newer ones. */
static bool stops_short_of_a_target(const struct fs_report *report,
                                    const struct fs_finding *finding) {
    int newest = 0;
    FS_EACH(share, report->files.items[finding->file->index].shares)
        newest = FS_MAX(newest, share->arch.sm);
    FS_EACH(target, finding->targets)
        if (report->targets.items[*target].target->sm > newest)
            return true;
    return false;
}

const char *fs_finding_message(struct fs_arena *arena, const struct fs_report *report,
                               const struct fs_finding *finding) {
    const char *message = words_of(arena, report, finding).message;
    const struct fs_exemption *assumed = finding->assumed;
    if (!assumed)
        return finding->severity < finding->says->severity
                   ? fs_format(arena, "%s (only files that are not used need it)", message)
                   : message;
    if (assumed->scope != FS_SCOPE_FILE)
        return fs_format(arena, "%s; assumed unused there, since %s", message, assumed->reason);
    bool is_risky =
        finding->severity == FS_SEVERITY_WARNING && stops_short_of_a_target(report, finding);
    return fs_format(arena, "%s (assumed: %s%s)", message, assumed->reason,
                     is_risky ? "; but packages often forget to avoid one on newer GPUs" : "");
}

static const char *sass_fix(struct fs_arena *arena, const struct fs_report *report,
                            const struct fs_finding *finding, const char *otherwise) {
    fs_strings flags = {0};
    fs_strings ranges = {0};
    fs_strings ranges_by_gpu = {0};
    FS_EACH(target, finding->targets) {
        int sm = report->request->targets.items[*target].sm;
        const char *range = fs_toolkit_range(arena, sm);
        fs_strings_add_once(arena, &flags, fs_gencode_for(arena, sm));
        fs_strings_add_once(arena, &ranges, range);
        fs_strings_add_once(arena, &ranges_by_gpu,
                            fs_format(arena, "%s: %s", FS_CAPABILITY_TEXT(sm), range));
    }
    bool is_foreign = finding->file && (finding->file->is_dependency || finding->file->library);
    bool in_link = finding->says->rule == FS_RULE_DEVICE_LINK_FAILS && !is_foreign;
    const char *step = fs_format(arena, "%s %s%s", is_foreign ? "use a build made with" : "add",
                                 fs_join(arena, flags, " "),
                                 in_link ? " to every -rdc compile and to the device link" : "");
    if (otherwise)
        return fs_format(arena, "%s, or %s", step, otherwise);
    return fs_format(arena, "%s (%s)", step,
                     fs_join(arena, ranges.count == 1 ? ranges : ranges_by_gpu, "; "));
}

const char *fs_finding_fix(struct fs_arena *arena, const struct fs_report *report,
                           const struct fs_finding *finding) {
    if (finding->assumed && finding->assumed->scope != FS_SCOPE_FILE)
        return NULL;
    struct fs_words words = words_of(arena, report, finding);
    return words.sass_mends ? sass_fix(arena, report, finding, words.fix) : words.fix;
}

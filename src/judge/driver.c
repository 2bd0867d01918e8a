/* What a driver must be, whatever the images: new enough for the runtime, and made for the GPU. */
#include "base/text.h"
#include "cuda/releases.h"
#include "judge/families.h"

void fs_judge_runtime(const struct fs_case *on) {
    const struct fs_file *file = on->file;
    const struct fs_library *library = file->library;
    bool awaits_link =
        fs_host_awaits_link(&file->host) && !(library && library->use == FS_USE_TOOL);
    /* An object will be linked with a runtime at least as new as its compiler; a tool's code is
     * only data. */
    struct fs_demand demand = {.runtime = file->runtime.version};
    if (!demand.runtime && awaits_link)
        demand.runtime = fs_file_compiler(file);
    /* cuFFT 13 links no runtime and keeps SASS from 11.8, yet is as much a part of its release. */
    if (!demand.runtime && library && library->use == FS_USE_DISPATCHER)
        demand.runtime = FS_VERSION(FS_MAJOR(fs_file_compiler(file)), 0);
    if (!demand.runtime)
        return;
    fs_case_require(on, demand);
    if (fs_driver_meets(on->driver, demand))
        return;
    const char *version =
        fs_release_text(on->arena, demand.runtime, !file->runtime.version || file->runtime.exact);
    const char *floor = fs_runtime_floor(on->arena, on->driver, demand.runtime);
    const char *rebuild =
        fs_format(on->arena, "build with CUDA %s or older", FS_VERSION_TEXT(on->driver->cuda));
    fs_case_add(
        on,
        (struct fs_fact){
            .rule = FS_RULE_RUNTIME_TOO_NEW,
            .severity = FS_SEVERITY_ERROR,
            .verdict = FS_VERDICT_FAILS,
            .errors = {FS_ERROR_INSUFFICIENT_DRIVER},
            .before = fs_format(on->arena, "%s needs the CUDA %s runtime, which will not start on ",
                                fs_file_name(file), version),
            .after = fs_format(on->arena, " with %s", fs_driver_phrase(on->arena, on->driver)),
            .fix = fs_case_driver_for(on, demand)
                       ? fs_format(on->arena, "use %s%s or later, or %s",
                                   on->driver->jetpack ? "" : "driver ", floor, rebuild)
                       : rebuild});
}

static void remark_on_tables(struct fs_judge *judge, const struct fs_target *target) {
    const char *what = target->beyond_tables ? fs_format(judge->arena, "capability %s",
                                                         FS_CAPABILITY_TEXT(target->sm))
                                             : fs_driver_phrase(judge->arena, &target->driver);
    if (target->beyond_tables || target->driver.beyond_tables)
        fs_strings_add_once(judge->arena, &judge->report->remarks,
                            fs_format(judge->arena,
                                      "%s is newer than fatscan's tables, which end at CUDA %s; it "
                                      "is judged by the general rules",
                                      what, FS_VERSION_TEXT(FS_NEWEST(fs_toolkits)->version)));
}

void fs_judge_driver(struct fs_judge *judge, size_t target) {
    const struct fs_target_report *report = &judge->report->targets.items[target];
    const struct fs_driver *driver = &report->target->driver;
    remark_on_tables(judge, report->target);
    if (fs_driver_supports(driver, report->target->sm))
        return;
    const struct fs_driver *first = &report->drivers.items[0];
    const struct fs_driver *last = &report->drivers.items[report->drivers.count - 1];
    bool dropped = driver->cuda > last->cuda;
    fs_judge_add(
        judge, NULL, target,
        (struct fs_fact){
            .rule = FS_RULE_DRIVER_LACKS_GPU,
            .severity = FS_SEVERITY_ERROR,
            .verdict = FS_VERDICT_FAILS,
            .errors = {FS_ERROR_NO_DEVICE},
            .before = fs_format(judge->arena, "%s %s ", fs_driver_phrase(judge->arena, driver),
                                dropped ? "no longer supports" : "does not yet support"),
            .after = "",
            .fix = fs_format(judge->arena, "use %s or %s",
                             fs_driver_phrase(judge->arena, dropped ? last : first),
                             dropped ? "earlier" : "later")});
    FS_EACH(file, judge->report->files)
        if (report->verdict == FS_VERDICT_FAILS &&
            file->results[target].verdict != FS_VERDICT_NO_CODE)
            file->results[target].verdict = FS_VERDICT_FAILS;
}

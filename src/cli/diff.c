#include "report/diff.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/config.h"
#include "cli/inputs.h"
#include "io/whole.h"
#include "report/check.h"

#include <unistd.h>

static bool read_accepted(struct fs_run *run, bool *accepted) {
    const char *kinds[FS_LOSS_KINDS + 1] = {0};
    for (enum fs_change_kind kind = 0; kind < FS_LOSS_KINDS; kind++)
        kinds[kind] = fs_change_name(kind);
    fs_strings names = fs_split(run->arena, fs_join(run->arena, run->options.accepted, ","), ",; ");
    FS_EACH(name, names) {
        unsigned kind = 0;
        if (!fs_option_choice("accept", *name, kinds, &kind, &run->error))
            return false;
        accepted[kind] = true;
    }
    return true;
}

/* The scan reports a path that cannot be opened. */
static bool is_saved(const char *path) {
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    return strcmp(path, "-") != 0 &&
           fs_release_is_saved(fs_file_start(path, FS_HEAD_BYTES, &scratch));
}

static bool open_saved(struct fs_run *run, struct fs_release *release) {
    FS_AUTO_BUFFER struct fs_buffer json = {0};
    return (fs_file_read(release->name, FS_LIMIT_REPORT_BYTES, &json, &run->error) &&
            fs_release_parse(run->arena, fs_buffer_span(&json), release, &run->error)) ||
           FS_FAIL_AT(&run->error, "%s", release->name);
}

/* Through the JSON report, so that an input and its saved report cannot compare differently. */
static bool scan(struct fs_run *run, const struct fs_request *request, struct fs_release *release) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    struct fs_run inner = *run;
    inner.arena = &arena;
    struct fs_request lenient = *request;
    lenient.allow_empty = true;
    struct fs_report report;
    if (!fs_run_check(&inner, (fs_strings){&release->name, 1, 0}, &lenient, &report)) {
        run->error = inner.error;
        return false;
    }
    /* The other findings are slow to write, and a diff does not read them. */
    size_t kept = 0;
    FS_EACH(finding, report.findings)
        if (fs_finding_leaves_doubt(finding))
            report.findings.items[kept++] = *finding;
    report.findings.count = kept;
    report.ignored.count = 0;
    struct fs_page page = {.arena = &arena};
    fs_check_json(&page, &report);
    bool done = fs_release_parse(run->arena, fs_buffer_span(&page.text), release, &run->error);
    fs_buffer_deinit(&page.text);
    return done;
}

/* A model's name can imply more than its capability does, such as a Jetson's processor. */
static const char *word_for(struct fs_arena *arena, const struct fs_release_target *target) {
    fs_targets named = {0};
    struct fs_error ignored;
    if (!fs_targets_parse(arena, target->name, NULL, &named, &ignored) || named.count != 1 ||
        named.items->sm != target->sm)
        return fs_target_word(arena, target->sm, target->driver);
    return target->driver ? fs_format(arena, "%s@%s", target->name, target->driver) : target->name;
}

/* Without targets of its own, the run takes those that a report was saved for. */
static bool adopt_targets(struct fs_run *run, const struct fs_release *saved,
                          struct fs_request *request) {
    if (!request->survey || (saved->survey && (run->options.driver || !saved->targets.count)))
        return true;
    request->targets = (fs_targets){0};
    FS_EACH(target, saved->targets)
        if (saved->survey)
            run->options.driver = run->options.driver ?: target->driver;
        else
            *FS_PUSH(run->arena, run->options.targets) = word_for(run->arena, target);
    return fs_run_request(run, request);
}

static bool read_sides(struct fs_run *run, struct fs_request *request, struct fs_diff *diff) {
    bool saved[FS_SIDES];
    for (size_t side = 0; side < FS_SIDES; side++) {
        struct fs_release *release = &diff->releases[side];
        release->name = run->options.operands.items[side];
        saved[side] = is_saved(release->name);
        if (saved[side] && !(open_saved(run, release) && adopt_targets(run, release, request)))
            return false;
    }
    for (size_t side = 0; side < FS_SIDES; side++)
        if (!saved[side] && !scan(run, request, &diff->releases[side]))
            return false;
    return true;
}

static bool has_two_operands(struct fs_run *run) {
    size_t count = run->options.operands.count;
    return count == FS_SIDES ||
           FS_FAIL(&run->error, FS_CAUSE_USAGE,
                   "name two inputs or saved reports, the old and the new; %zu given", count);
}

static enum fs_exit run_diff(struct fs_run *run) {
    struct fs_request request = {0};
    struct fs_diff diff = {.request = &request};
    if (!has_two_operands(run) || !read_accepted(run, diff.accepted) ||
        !fs_run_configured_request(run, &request) || !read_sides(run, &request, &diff) ||
        !fs_diff_compare(run->arena, &diff, &run->error))
        return fs_give_up(run);
    return fs_emit(run, &diff, fs_outcome_exit(diff.outcome));
}

const struct fs_command fs_diff_command = {
    .name = "diff",
    .operands = "OLD NEW [--target GPUS]",
    .summary = "Show the GPUs and drivers that a release lost or gained",
    .examples =
        (const char *const[]){
            "fatscan diff app-1.4.whl app-1.5.whl",
            "fatscan diff libapp.so.1 libapp.so.2 --target T4,A100,H100 --driver 535",
            "fatscan diff last-release.json dist/ --format markdown",
            "fatscan diff old/ new/ --accept turned-jit,driver-raised",
            NULL,
        },
    .option_groups = FS_OPTIONS_REPORT | FS_OPTIONS_INPUT | FS_OPTIONS_DEPENDENCIES |
                     FS_OPTIONS_TARGETS | FS_OPTIONS_PLATFORM | FS_OPTIONS_EMPTY |
                     FS_OPTIONS_CONFIG | FS_OPTIONS_DIFF,
    .renderers = {[FS_FORMAT_TEXT] = fs_diff_text,
                  [FS_FORMAT_JSON] = fs_diff_json,
                  [FS_FORMAT_MARKDOWN] = fs_diff_text},
    .run = run_diff,
};

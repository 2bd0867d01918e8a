#include "cli/inputs.h"

#include "base/glob.h"
#include "cli/config.h"
#include "cli/fetch.h"
#include "cli/progress.h"
#include "cuda/target.h"

#include <sys/stat.h>

/* A mistyped folder is an error, or the check would pass with its libraries unchecked. */
static bool find_library_paths(struct fs_run *run, fs_strings *folders) {
    *folders = fs_split(run->arena, fs_join(run->arena, run->options.library_paths, ":"), ":");
    struct stat status;
    FS_EACH(folder, *folders)
        if (stat(*folder, &status) != 0 || !S_ISDIR(status.st_mode))
            return FS_FAIL(&run->error, FS_CAUSE_USAGE, "--lib-path '%s': no such folder", *folder);
    return true;
}

bool fs_run_pipeline(struct fs_run *run, struct fs_pipeline *pipeline) {
    static const struct fs_pipeline_listener listener = {.on_scan_start = fs_progress_begin,
                                                         .on_file = fs_progress_of_scan,
                                                         .on_scan_end = fs_progress_end,
                                                         .tell = fs_tell};
    const struct fs_options *options = &run->options;
    *pipeline = (struct fs_pipeline){.excludes = options->excludes,
                                     .importer = run->importer,
                                     .names_left_out = fs_config_chose_excludes(run),
                                     .platform = options->platform,
                                     .no_deps = options->no_deps,
                                     .adds_declared_targets = fs_run_asks_for_declared(run),
                                     .driver = options->driver,
                                     .listener = &listener};
    return fs_option_number("jobs", options->jobs, &pipeline->jobs, &run->error) &&
           find_library_paths(run, &pipeline->library_paths);
}

/* For an input that does not exist and looks like something other than a path; otherwise "". */
static const char *hint_for(const struct fs_run *run, const struct fs_place *place) {
    struct stat status;
    if (!place->named || strchr(place->path, '/') || lstat(place->path, &status) == 0)
        return "";
    if (fs_glob_matches("?*[=<>~!]=[0-9]*", place->path, 0))
        return "; to download a Python package, put pip: before its name";
    return (run->command->option_groups & FS_OPTIONS_TARGETS) &&
                   fs_targets_parse(run->arena, place->path, NULL, &(fs_targets){0},
                                    &(struct fs_error){0})
               ? "; if it is a GPU, put it in --target, with commas between GPUs"
               : "";
}

static void complain_of_problems(const struct fs_run *run, const struct fs_inventory *inventory) {
    FS_EACH(file, inventory->files)
        FS_EACH(problem, (*file)->problems)
            fs_complain("%s: %s%s", (*file)->place->path, problem->message,
                        hint_for(run, (*file)->place));
}

static bool fetch_alone(struct fs_run *run, struct fs_inputs *inputs) {
    struct fs_wanted_inputs wanted;
    struct fs_fetcher fetcher;
    return fs_run_wanted_inputs(run, inputs->paths, &wanted) && fs_run_fetcher(run, &fetcher) &&
           fs_fetch_alone(&fetcher, &wanted, inputs, &run->error);
}

bool fs_run_scan(struct fs_run *run, fs_strings paths, struct fs_scan_options options,
                 struct fs_inventory *inventory) {
    struct fs_inputs inputs = {.paths = paths};
    struct fs_pipeline pipeline;
    if (!fs_run_pipeline(run, &pipeline) ||
        (fs_names_requirements(run, paths) && !fetch_alone(run, &inputs)) ||
        !fs_pipeline_scan(run->arena, &pipeline, &inputs, options, inventory, &run->error))
        return false;
    complain_of_problems(run, inventory);
    return true;
}

static void complain_of_no_code(void) {
    fs_complain("no input has CUDA device code; --allow-empty accepts that");
}

static bool check_files(struct fs_run *run, fs_strings paths, const struct fs_request *request,
                        struct fs_report *report) {
    struct fs_pipeline pipeline;
    return fs_run_pipeline(run, &pipeline) &&
           fs_pipeline_check(run->arena, &pipeline, &(struct fs_inputs){.paths = paths}, request,
                             report, &run->error);
}

static bool fetch_and_check(struct fs_run *run, fs_strings paths, const struct fs_request *request,
                            struct fs_report *report) {
    struct fs_wanted_inputs wanted;
    struct fs_fetcher fetcher;
    return fs_run_wanted_inputs(run, paths, &wanted) && fs_run_fetcher(run, &fetcher) &&
           fs_fetch_and_check(&fetcher, &wanted, request, report, &run->error);
}

bool fs_run_check(struct fs_run *run, fs_strings paths, const struct fs_request *request,
                  struct fs_report *report) {
    if (!(fs_names_requirements(run, paths) ? fetch_and_check(run, paths, request, report)
                                            : check_files(run, paths, request, report)))
        return false;
    complain_of_problems(run, &report->inventory);
    if (report->empty)
        complain_of_no_code();
    return true;
}

enum fs_exit fs_outcome_exit(enum fs_outcome outcome) {
    if (outcome == FS_OUTCOME_PASS)
        return FS_EXIT_OK;
    return outcome == FS_OUTCOME_FAIL ? FS_EXIT_FINDINGS : FS_EXIT_UNDECIDED;
}

enum fs_exit fs_inventory_exit(const struct fs_run *run, const struct fs_inventory *inventory) {
    bool has_code = false;
    bool has_problems = false;
    FS_EACH(file, inventory->files) {
        has_code |= (*file)->units.count > 0;
        has_problems |= (*file)->problems.count > 0;
        FS_EACH(unit, (*file)->units)
            FS_EACH(image, unit->images)
                if (image->content && image->content->problem.message) {
                    fs_complain("%s: %s", (*file)->place->path, image->content->problem.message);
                    has_problems = true;
                }
    }
    if (has_problems)
        return FS_EXIT_UNDECIDED;
    if (has_code || run->options.allow_empty)
        return FS_EXIT_OK;
    complain_of_no_code();
    return FS_EXIT_UNDECIDED;
}

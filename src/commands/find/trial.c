/*
 * Checks one version in steps of rising cost, so that one that fails is seldom downloaded whole:
 * its metadata, its wheel, the dependencies that it pins, and then all that pip would install.
 */
#include "commands/find/search.h"
#include "model/python_names.h"

size_t fs_targets_served(const struct fs_version_search *search,
                         const struct fs_version_candidate *candidate) {
    size_t served = 0;
    for (size_t i = 0; i < search->request.targets.count; i++)
        served += !candidate->fails_on[i];
    return served;
}

/* A file with code on both sides of the GPU, or with none, gives no direction. */
static void add_direction_of_file(const struct fs_file_report *file, int sm,
                                  struct fs_direction *direction) {
    bool has_older = false;
    bool has_newer = false;
    FS_EACH(share, file->shares) {
        has_older |= share->arch.sm < sm;
        has_newer |= share->arch.sm > sm;
    }
    direction->older |= has_newer && !has_older;
    direction->newer |= has_older && !has_newer;
}

/* Looks at the files of one package, or at all if that is NULL. */
static void add_direction(const struct fs_report *report, const struct fs_package_report *package,
                          size_t target, struct fs_direction *direction) {
    const struct fs_target_report *result = &report->targets.items[target];
    if (fs_oldest_driver(result, result->oldest_driver)) {
        direction->older = true; /* a newer driver would mend it */
        return;
    }
    FS_EACH(file, report->files)
        if ((!package || file->package == package) &&
            fs_verdict_fails(file->results[target].verdict))
            add_direction_of_file(file, result->target->sm, direction);
}

static void remember_failed_dependencies(struct fs_version_search *search,
                                         const struct fs_report *report) {
    struct fs_arena *arena = search->fetcher->arena;
    FS_EACH(package, report->packages) {
        struct fs_failed_dependency failed = {
            .name = fs_project_name(arena, package->package->name),
            .version = fs_copy(arena, package->package->version),
            .fails_on = FS_NEW(arena, bool, report->targets.count)};
        bool fails = false;
        for (size_t i = 0; i < report->targets.count; i++)
            if (fs_verdict_fails(package->results[i].verdict) && !package->results[i].ignored) {
                fails = failed.fails_on[i] = true;
                add_direction(report, package, i, &failed.direction);
            }
        if (fails)
            *FS_PUSH(arena, search->failed_dependencies) = failed;
    }
}

static void note_failure(struct fs_version_search *search, struct fs_version_candidate *candidate,
                         struct fs_arena *scratch, const struct fs_report *report) {
    bool has_failing_verdict = false;
    for (size_t i = 0; i < report->targets.count; i++) {
        enum fs_verdict verdict = report->targets.items[i].verdict;
        if (fs_verdict_fails(verdict))
            add_direction(report, NULL, i, &candidate->direction);
        has_failing_verdict |= fs_verdict_fails(verdict);
        candidate->fails_on[i] |= fs_verdict_fails(verdict) || verdict == FS_VERDICT_UNKNOWN;
    }
    /* --fail-on can fail a check in which everything runs; its findings then tell the targets. */
    FS_EACH(finding, report->findings)
        FS_EACH(target, finding->targets)
            candidate->fails_on[*target] |= finding->gates;
    if (!has_failing_verdict && fs_targets_served(search, candidate) == report->targets.count)
        memset(candidate->fails_on, true, report->targets.count);
    candidate->tried.cause =
        fs_copy(search->fetcher->arena, search->listener->describe_failure(scratch, report));
    remember_failed_dependencies(search, report);
}

/* The report's memory goes back at once, since a long search would gather much of it. */
static bool judge_wheels(struct fs_version_search *search, struct fs_version_candidate *candidate,
                         fs_strings wheels, enum fs_tried_outcome *outcome) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    const struct fs_fetcher *fetcher = search->fetcher;
    struct fs_inputs inputs = {.paths = wheels, .download_folder = candidate->pip.cache->wheels};
    struct fs_report report;
    if (!fs_pipeline_check(&arena, &fetcher->pipeline, &inputs, &search->request, &report,
                           search->error))
        return false;
    if (report.outcome == FS_OUTCOME_FAIL)
        note_failure(search, candidate, &arena, &report);
    candidate->tried.is_cpu_build = report.empty && report.inventory.environment.cpu_builds.count;
    *outcome = report.outcome == FS_OUTCOME_PASS   ? FS_TRIED_RUNS
               : report.outcome == FS_OUTCOME_FAIL ? FS_TRIED_FAILS
               : report.empty                      ? FS_TRIED_NO_CODE
                                                   : FS_TRIED_UNKNOWN;
    return true;
}

/* An index that is down might have had other wheels, so a download without it proves nothing. */
static bool download(struct fs_version_candidate *candidate, fs_strings requirements,
                     bool with_dependencies, struct fs_download *got, struct fs_error *error) {
    struct fs_pip_order order = {0};
    FS_EACH(text, requirements)
        *FS_PUSH(candidate->pip.arena, order.requirements) =
            (struct fs_pip_requirement){.text = *text, .is_typed = true};
    if (!fs_pip_download(&candidate->pip, &order, with_dependencies, got, error))
        return false;
    candidate->bytes += got->bytes;
    return !got->index_failure || FS_FAIL(error, FS_CAUSE_UNREADABLE,
                                          "pip could not read the index at %s", got->index_failure);
}

static void close_candidate(struct fs_version_candidate *candidate) {
    if (candidate->pip.cache)
        fs_wheel_cache_close(candidate->pip.cache);
    candidate->pip.cache = NULL;
}

/* The install line names the package's index alone if the dependencies are there too. */
static bool check_wheels(struct fs_version_search *search, struct fs_version_candidate *candidate,
                         bool with_dependencies) {
    const char *requirement = fs_candidate_requirement(search, candidate);
    fs_strings requirements = {&requirement, 1, 0};
    struct fs_download got;
    struct fs_error error;
    bool has_all = download(candidate, requirements, with_dependencies, &got, &error);
    if (!has_all && with_dependencies && candidate->index_number) {
        close_candidate(candidate);
        candidate->needs_first_index = true;
        if (!fs_open_candidate(search, candidate))
            return false;
        has_all = download(candidate, requirements, true, &got, &error);
    }
    /* These say nothing of this version, and would make an older one the answer. */
    if (!got.pip_ran || got.index_failure || got.is_disk_full) {
        *search->error = error;
        return false;
    }
    /* Before 23.3, pip lists yanked versions among the others. */
    candidate->is_yanked |= !with_dependencies && got.has_yanked_wheel;
    if (!has_all || candidate->is_yanked) {
        candidate->tried.outcome = FS_TRIED_UNKNOWN;
        candidate->tried.problem =
            has_all ? "its authors have yanked it" : fs_copy(search->fetcher->arena, error.message);
        return true;
    }
    bool is_judged_already = with_dependencies && got.wheels.count == 1;
    return is_judged_already ||
           judge_wheels(search, candidate, got.wheels, &candidate->tried.outcome);
}

/* This step can only find a failure sooner. Whatever else goes wrong, the last step meets too. */
static bool check_pins(struct fs_version_search *search, struct fs_version_candidate *candidate) {
    struct fs_arena *arena = search->fetcher->arena;
    size_t served = fs_targets_served(search, candidate);
    fs_judge_pins(search, candidate);
    if (fs_targets_served(search, candidate) < served)
        return true;
    fs_strings unchecked = {0};
    FS_EACH(pin, candidate->pins) {
        size_t known = search->checked_pins.count;
        const char *text = fs_format(arena, "%s==%s", pin->name, pin->lowest);
        fs_strings_add_once(arena, &search->checked_pins, text);
        if (search->checked_pins.count > known)
            *FS_PUSH(arena, unchecked) = text;
    }
    struct fs_download got;
    enum fs_tried_outcome outcome;
    return !unchecked.count ||
           !download(candidate, unchecked, false, &got, &(struct fs_error){0}) ||
           judge_wheels(search, candidate, got.wheels, &outcome);
}

static bool take_step(struct fs_version_search *search, struct fs_version_candidate *candidate) {
    enum fs_tried_depth depth = ++candidate->tried.depth;
    if (depth == FS_DEPTH_METADATA) {
        if (!search->fetcher->no_deps)
            fs_judge_metadata(search, candidate);
        return true;
    }
    return depth == FS_DEPTH_PINS ? check_pins(search, candidate)
                                  : check_wheels(search, candidate, depth == FS_DEPTH_ALL);
}

static bool is_worth_a_step(const struct fs_version_search *search,
                            const struct fs_version_candidate *candidate, enum fs_tried_depth depth,
                            bool may_fail_somewhere) {
    const struct fs_tried_version *tried = &candidate->tried;
    size_t least_served = may_fail_somewhere ? 1 : search->request.targets.count;
    if (tried->problem || fs_targets_served(search, candidate) < least_served ||
        tried->depth == fs_full_depth(search))
        return false;
    return tried->depth < depth || tried->outcome == FS_TRIED_NO_CODE;
}

bool fs_try_candidate(struct fs_version_search *search, struct fs_version_candidate *candidate,
                      enum fs_tried_depth depth, bool may_fail_somewhere) {
    struct fs_arena *arena = search->fetcher->arena;
    struct fs_tried_version *tried = &candidate->tried;
    if (!candidate->pip.cache && !fs_open_candidate(search, candidate))
        return false;
    while (is_worth_a_step(search, candidate, depth, may_fail_somewhere))
        if (!take_step(search, candidate))
            return false;
    tried->failing_targets = (fs_strings){0};
    for (size_t i = 0; i < search->request.targets.count; i++)
        if (candidate->fails_on[i])
            *FS_PUSH(arena, tried->failing_targets) = fs_distinct_label(
                arena, search->request.targets, &search->request.targets.items[i]);
    bool is_unjudged =
        tried->problem || (tried->depth == FS_DEPTH_ALL && tried->outcome != FS_TRIED_RUNS);
    if (tried->failing_targets.count && !is_unjudged)
        tried->outcome = FS_TRIED_FAILS;
    if (tried->outcome != FS_TRIED_RUNS)
        close_candidate(candidate);
    return true;
}

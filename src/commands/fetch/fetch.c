#include "commands/fetch/fetch.h"

#include "base/map.h"
#include "model/python_names.h"
#include "pip/lock_files.h"
#include "pip/versions.h"

/* The place in a report of a problem that no single requirement has. */
#define ALL_PLACES "requirements"

/* pip stops at the first requirement that it cannot meet, so each costs a further run of it. */
enum { MOST_RETRIES = 16, NAMES_SHOWN = 4 };

struct fetch {
    const struct fs_fetcher *fetcher;
    struct fs_error *error;
    struct fs_pip pip;
    struct fs_pip_order order;
    fs_strings local_paths;
    struct fs_download download; /* the last */
    fs_unfetched_list doubts; /* why `pip install` might get other wheels than the last download */
    fs_strings remarks;
};

static bool begin(const struct fs_fetcher *fetcher, const struct fs_wanted_inputs *wanted,
                  const struct fs_request *request, struct fetch *fetch, struct fs_error *error) {
    *fetch = (struct fetch){.fetcher = fetcher,
                            .error = error,
                            .order = wanted->order,
                            .local_paths = wanted->local_paths};
    if (fetcher->index_urls.count > 1)
        return FS_FAIL(error, FS_CAUSE_USAGE,
                       "give one --index-url, and the others as --extra-index-url");
    if (!fs_fetcher_open_pip(fetcher, request, &fetch->pip, error))
        return false;
    fs_pip_add_sources(&fetch->pip, "index-url", fetcher->index_urls);
    fs_pip_add_sources(&fetch->pip, "extra-index-url", fetcher->extra_index_urls);
    fs_order_read_pylocks(&fetch->pip, &fetch->order);
    return true;
}

static bool wants_dependencies(const struct fetch *fetch) {
    FS_EACH(requirement, fetch->order.requirements)
        if (!requirement->is_locked)
            return !fetch->fetcher->no_deps;
    return false;
}

/* Moves the requirements of one project, or all, to those that are not checked. */
static bool give_up_on(struct fetch *fetch, const char *project, const struct fs_error *error) {
    struct fs_pip_order *order = &fetch->order;
    size_t before = order->requirements.count;
    size_t kept = 0;
    FS_EACH(requirement, order->requirements) {
        if (project && fs_text_order(requirement->name, project) != 0)
            order->requirements.items[kept++] = *requirement;
        else if (project || requirement == order->requirements.items)
            *FS_PUSH(fetch->fetcher->arena, order->unfetched) = (struct fs_unfetched){
                project || before == 1 ? requirement->place : ALL_PLACES, *error};
    }
    order->requirements.count = kept;
    return kept < before;
}

static const char *place_of_all(const struct fs_pip_order *order) {
    return order->requirements.count == 1 ? order->requirements.items->place : ALL_PLACES;
}

static struct fs_error *add_doubt(struct fetch *fetch, const char *place) {
    struct fs_unfetched *doubt = FS_PUSH(fetch->fetcher->arena, fetch->doubts);
    doubt->place = place;
    return &doubt->error;
}

/* Nearly all dependencies that come as source are plain Python, so those only get a remark. */
static void note_newer_source(struct fetch *fetch, const struct fs_newer_source *newer) {
    const char *message = fs_format(
        fetch->fetcher->arena, "pip install would build %s %s from source, which cannot be checked",
        newer->project, newer->version);
    FS_EACH(requirement, fetch->order.requirements)
        if (fs_text_order(requirement->name, newer->project) == 0) {
            fs_error_set(add_doubt(fetch, requirement->place), FS_CAUSE_UNSUPPORTED,
                         "%s; ask for %s==%s, which was checked instead", message, newer->project,
                         newer->wheel_version);
            return;
        }
    *FS_PUSH(fetch->fetcher->arena, fetch->remarks) = fs_format(
        fetch->fetcher->arena, "%s; %s was checked instead", message, newer->wheel_version);
}

static void find_doubts(struct fetch *fetch, const struct fs_pip_order *order) {
    fs_newer_sources sources = {0};
    struct fs_error error;
    if (fetch->download.index_failure)
        fs_error_set(add_doubt(fetch, ALL_PLACES), FS_CAUSE_UNREADABLE,
                     "an index that may have other wheels could not be read, at %s",
                     fetch->download.index_failure);
    else if (!fs_pip_newer_sources(&fetch->pip, order, &fetch->download, &sources, &error))
        *add_doubt(fetch, place_of_all(order)) = error;
    FS_EACH(source, sources)
        note_newer_source(fetch, source);
}

/* Gets as much as can be had, and notes the rest in the order. It fails only without a pip. */
static bool download_what_there_is(struct fetch *fetch, bool with_dependencies, bool pinned_only) {
    struct fs_arena *arena = fetch->fetcher->arena;
    struct fs_error *error = fetch->error;
    for (size_t retries = 0;; retries++) {
        struct fs_pip_order order = fetch->order;
        order.requirements = (fs_pip_requirements){0};
        FS_EACH(requirement, fetch->order.requirements)
            if (requirement->is_pinned || !pinned_only)
                *FS_PUSH(arena, order.requirements) = *requirement;
        fetch->download = (struct fs_download){0};
        fetch->doubts = (fs_unfetched_list){0};
        fetch->remarks = (fs_strings){0};
        if (!order.requirements.count)
            return true;
        if (fs_pip_download(&fetch->pip, &order, with_dependencies, &fetch->download, error)) {
            find_doubts(fetch, &order);
            return true;
        }
        if (!fetch->download.pip_ran)
            return false;
        const struct fs_download *failed = &fetch->download;
        const char *project = failed->index_failure ? NULL : failed->missing ?: failed->refused;
        if (project && retries < MOST_RETRIES && give_up_on(fetch, project, error))
            continue;
        if (!with_dependencies) {
            give_up_on(fetch, NULL, error);
            continue;
        }
        fs_error_place(error, "the dependencies were not checked");
        *FS_PUSH(arena, fetch->order.unfetched) =
            (struct fs_unfetched){place_of_all(&order), *error};
        with_dependencies = false;
    }
}

static const char *release_of(struct fs_arena *arena, const char *wheel) {
    return fs_format(arena, "%s %s", fs_wheel_project(arena, wheel),
                     fs_wheel_version(arena, wheel));
}

static struct fs_inputs inputs_of(const struct fetch *fetch) {
    struct fs_arena *arena = fetch->fetcher->arena;
    struct fs_inputs inputs = {.download_folder = fetch->pip.cache->wheels};
    FS_EACH(unfetched, fetch->order.unfetched)
        *FS_PUSH(arena, inputs.unfetched) = *unfetched;
    FS_EACH(doubt, fetch->doubts)
        *FS_PUSH(arena, inputs.unfetched) = *doubt;
    FS_AUTO_MAP struct fs_map projects = {0};
    FS_EACH(requirement, fetch->order.requirements)
        *fs_map_slot(&projects, fs_span_of(requirement->name ?: "")) = requirement;
    FS_EACH(path, fetch->local_paths)
        *FS_PUSH(arena, inputs.paths) = *path;
    fs_strings named = {0};
    fs_strings dependencies = {0};
    FS_EACH(wheel, fetch->download.wheels) {
        if (fs_map_get(&projects, fs_span_of(fs_wheel_project(arena, *wheel)))) {
            *FS_PUSH(arena, inputs.paths) = *wheel;
            *FS_PUSH(arena, named) = release_of(arena, *wheel);
        } else {
            *FS_PUSH(arena, dependencies) = *wheel;
        }
    }
    FS_EACH(wheel, dependencies)
        *FS_PUSH(arena, inputs.paths) = *wheel;
    inputs.dependency_count = dependencies.count;
    if (named.count)
        *FS_PUSH(arena, inputs.remarks) =
            fs_format(arena, "pip chose %s%s%s (%s)", fs_enumerate(arena, named, NAMES_SHOWN),
                      dependencies.count ? ", with " : "",
                      dependencies.count ? fs_counted(arena, dependencies.count, "more wheel") : "",
                      fs_size_text(arena, fetch->download.bytes));
    FS_EACH(remark, fetch->remarks)
        *FS_PUSH(arena, inputs.remarks) = *remark;
    return inputs;
}

bool fs_fetch_alone(const struct fs_fetcher *fetcher, const struct fs_wanted_inputs *wanted,
                    struct fs_inputs *inputs, struct fs_error *error) {
    struct fetch fetch;
    if (!begin(fetcher, wanted, &(struct fs_request){0}, &fetch, error) ||
        !download_what_there_is(&fetch, false, false))
        return false;
    *inputs = inputs_of(&fetch);
    return true;
}

static bool check_download(const struct fetch *fetch, const struct fs_request *request,
                           struct fs_report *report) {
    const struct fs_fetcher *fetcher = fetch->fetcher;
    struct fs_inputs inputs = inputs_of(fetch);
    return fs_pipeline_check(fetcher->arena, &fetcher->pipeline, &inputs, request, report,
                             fetch->error);
}

static fs_strings failing_targets(struct fs_arena *arena, const struct fs_report *report) {
    fs_strings labels = {0};
    FS_EACH(target, report->targets)
        if (report->outcome == FS_OUTCOME_FAIL && fs_verdict_fails(target->verdict))
            *FS_PUSH(arena, labels) =
                fs_distinct_label(arena, report->request->targets, target->target);
    return labels;
}

/*
 * Dependencies can be several times the size of the packages that ask for them, so those are
 * checked first. This takes only the requirements whose version no other requirement can change.
 */
static bool check_packages_first(struct fetch *fetch, const struct fs_request *request,
                                 struct fs_report *report, bool *is_settled) {
    const struct fs_fetcher *fetcher = fetch->fetcher;
    bool pinned_only = fetch->order.requirements.count > 1;
    if (!download_what_there_is(fetch, false, pinned_only))
        return false;
    if (!fetch->download.wheels.count)
        return true;
    if (!check_download(fetch, request, report))
        return false;
    fs_strings failing = failing_targets(fetcher->arena, report);
    *is_settled = failing.count && failing.count == report->targets.count;
    FS_EACH(requirement, fetch->order.requirements)
        *is_settled &= requirement->is_pinned || !pinned_only;
    if (*is_settled)
        *FS_PUSH(fetcher->arena, report->remarks) =
            "no dependencies were downloaded, since they cannot mend this; -v checks them too";
    else if (failing.count)
        fetcher->tell(fs_format(
            fetcher->arena, "the check will fail on %s; downloading the rest for a whole report",
            fs_enumerate(fetcher->arena, failing, NAMES_SHOWN)));
    return true;
}

bool fs_fetch_and_check(const struct fs_fetcher *fetcher, const struct fs_wanted_inputs *wanted,
                        const struct fs_request *request, struct fs_report *report,
                        struct fs_error *error) {
    struct fetch fetch;
    if (!begin(fetcher, wanted, request, &fetch, error))
        return false;
    /* A survey has nothing to fail. */
    bool may_stop_early = wanted->may_stop_early && !request->survey && !fetch.local_paths.count &&
                          wants_dependencies(&fetch);
    bool is_settled = false;
    if (may_stop_early && !check_packages_first(&fetch, request, report, &is_settled))
        return false;
    if (is_settled)
        return true;
    const struct fetch first = fetch;
    if (!download_what_there_is(&fetch, wants_dependencies(&fetch), false))
        return false;
    /* A lock file, or a package without dependencies, has been checked in full already. */
    if (first.download.wheels.count && first.doubts.count == fetch.doubts.count &&
        first.order.unfetched.count == fetch.order.unfetched.count &&
        strcmp(fs_join(fetcher->arena, first.download.wheels, "\n"),
               fs_join(fetcher->arena, fetch.download.wheels, "\n")) == 0)
        return true;
    return check_download(&fetch, request, report);
}

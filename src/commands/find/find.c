/*
 * The search judges each version only as deeply as it has to, since dependencies can be ten times
 * the size of the package. A version is checked with all of them before it is offered.
 */
#include "commands/find/search.h"

/* With the downloads that choice.c allows, this keeps a search of one index to 12 versions. */
enum { MOST_TRIES_FOR_BEST = 2 };

static bool try_and_tell(struct fs_version_search *search, struct fs_version_candidate *candidate,
                         enum fs_tried_depth depth, bool may_fail_somewhere) {
    if (!fs_try_candidate(search, candidate, depth, may_fail_somewhere))
        return false;
    bool is_provisional =
        candidate->tried.outcome == FS_TRIED_RUNS && candidate->tried.depth < fs_full_depth(search);
    if (!is_provisional)
        search->listener->on_tried(search->wanted->name, &candidate->tried);
    return true;
}

static bool search_for_answer(struct fs_version_search *search) {
    /* Once a dependency has failed one version, it may fail any, so each is checked that far. */
    enum fs_tried_depth depth = FS_DEPTH_WHEEL;
    for (;;) {
        struct fs_version_candidate *next =
            fs_choose_candidate(search->candidates, search->index_urls.count);
        struct fs_version_candidate *candidate = next ?: fs_newest_running(search->candidates);
        if (!candidate || candidate->tried.depth == fs_full_depth(search))
            return true;
        if (!try_and_tell(search, candidate, next ? depth : fs_full_depth(search), false))
            return false;
        if (candidate->tried.outcome == FS_TRIED_FAILS)
            depth = FS_MAX(depth, candidate->tried.depth);
    }
}

/* Of those that serve equally many targets, the newest. */
static struct fs_version_candidate *serving_most(const struct fs_version_search *search) {
    struct fs_version_candidate *best = NULL;
    FS_EACH(candidate, search->candidates)
        if (candidate->tried.outcome == FS_TRIED_FAILS &&
            fs_targets_served(search, candidate) > (best ? fs_targets_served(search, best) : 0))
            best = candidate;
    return best;
}

/* A version's check stopped at its first failure, so the rest of it may fail further targets. */
static bool search_for_best(struct fs_version_search *search, struct fs_find_offer *offer) {
    for (size_t tries = 0;; tries++) {
        struct fs_version_candidate *best = serving_most(search);
        if (best && best->tried.depth == fs_full_depth(search))
            *offer = fs_candidate_offer(search, best);
        if (!best || offer->version || tries == MOST_TRIES_FOR_BEST)
            return true;
        if (!try_and_tell(search, best, fs_full_depth(search), true))
            return false;
    }
}

static void gather(const struct fs_version_search *search,
                   const struct fs_version_candidate *answer, struct fs_find_result *found) {
    struct fs_arena *arena = search->fetcher->arena;
    fs_strings *stretch = NULL;
    FS_EACH(candidate, search->candidates) {
        if (candidate->tried.depth != FS_DEPTH_NONE) {
            *FS_PUSH(arena, found->tried) = candidate->tried;
            stretch = NULL;
        } else if (!answer || candidate < answer) {
            stretch = stretch ?: FS_PUSH(arena, found->skipped);
            *FS_PUSH(arena, *stretch) = candidate->tried.version;
        }
    }
}

bool fs_find(const struct fs_fetcher *fetcher, const struct fs_pip_requirement *wanted,
             const struct fs_request *request, const struct fs_find_listener *listener,
             struct fs_find_result *found, struct fs_error *error) {
    struct fs_version_search search = {.fetcher = fetcher,
                                       .listener = listener,
                                       .error = error,
                                       .request = *request,
                                       .wanted = wanted};
    /* A version without device code is no answer, whatever the configuration file allows. */
    search.request.allow_empty = false;
    if (!fetcher->index_urls.count)
        *FS_PUSH(fetcher->arena, search.index_urls) = NULL;
    FS_EACH(url, fetcher->index_urls)
        *FS_PUSH(fetcher->arena, search.index_urls) = *url;
    FS_EACH(url, fetcher->extra_index_urls)
        *FS_PUSH(fetcher->arena, search.index_urls) = *url;
    if (!fs_list_candidates(&search) || !search_for_answer(&search))
        return false;
    *found = (struct fs_find_result){.name = wanted->name};
    const struct fs_version_candidate *answer = fs_newest_running(search.candidates);
    if (answer)
        found->answer = fs_candidate_offer(&search, answer);
    else if (!search_for_best(&search, &found->best))
        return false;
    gather(&search, answer, found);
    return true;
}

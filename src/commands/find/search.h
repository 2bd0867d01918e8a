/* The state of one search, which the files of this folder share. */
#ifndef FS_COMMANDS_FIND_SEARCH_H
#define FS_COMMANDS_FIND_SEARCH_H

#include "commands/find/find.h"
#include "pip/versions.h"

/* Where the cause of a failure says to look. Targets can disagree, so both may be set. */
struct fs_direction {
    bool older; /* a GPU or driver is too old for this version, and so for the newer ones */
    bool newer; /* a GPU is too new for this version, and so for the older ones */
};

/* One version on one index. Two indexes may have different builds under one version. */
struct fs_version_candidate {
    struct fs_tried_version tried;
    const char *index_url; /* NULL for pip's usual one */
    size_t index_number;
    bool *fails_on; /* for each of the search's targets */
    struct fs_direction direction;
    uint64_t bytes; /* of all that was fetched for it */
    bool is_yanked;
    bool needs_first_index;     /* its own index lacks some of its dependencies */
    fs_wheel_requirements pins; /* the dependencies that it requires in one exact version */
    struct fs_pip pip;          /* its folder keeps the wheels for the next step */
};
typedef FS_ARRAY(struct fs_version_candidate) fs_version_candidates;

/* A version of a dependency that was seen to fail. */
struct fs_failed_dependency {
    const char *name, *version;
    bool *fails_on;
    struct fs_direction direction;
};

struct fs_version_search {
    const struct fs_fetcher *fetcher;
    const struct fs_find_listener *listener;
    struct fs_error *error;
    struct fs_request request;
    const struct fs_pip_requirement *wanted;
    fs_strings index_urls;            /* the first is NULL for pip's usual one */
    fs_version_candidates candidates; /* newest first, then in the order of the indexes */
    FS_ARRAY(struct fs_failed_dependency) failed_dependencies;
    fs_strings checked_pins; /* NAME==VERSION */
};

/* The depth at which a version has been checked in full. */
static inline enum fs_tried_depth fs_full_depth(const struct fs_version_search *search) {
    return search->fetcher->no_deps ? FS_DEPTH_WHEEL : FS_DEPTH_ALL;
}

/* candidates.c */

/* Asks each index for its versions. It is a failure if none has any within the range. */
bool fs_list_candidates(struct fs_version_search *search);

/* Opens pip for the candidate's index, and for the first one too if the candidate needs it. */
bool fs_open_candidate(const struct fs_version_search *search,
                       struct fs_version_candidate *candidate);

/* The package's name and extras, with exactly the candidate's version. */
const char *fs_candidate_requirement(const struct fs_version_search *search,
                                     const struct fs_version_candidate *candidate);

struct fs_find_offer fs_candidate_offer(const struct fs_version_search *search,
                                        const struct fs_version_candidate *candidate);

/* choice.c */

/* The newest that has run so far, or NULL. */
struct fs_version_candidate *fs_newest_running(fs_version_candidates candidates);

/* The untried candidate that is worth a look next, or NULL. */
struct fs_version_candidate *fs_choose_candidate(fs_version_candidates candidates,
                                                 size_t index_count);

/* metadata.c */

/* Fails the candidate on each target that its requirements rule out, and notes its pins. */
void fs_judge_metadata(const struct fs_version_search *search,
                       struct fs_version_candidate *candidate);

/* Fails the candidate wherever a dependency that it pins has been seen to fail. */
void fs_judge_pins(const struct fs_version_search *search, struct fs_version_candidate *candidate);

/* trial.c */

/*
 * Checks a candidate further, down to `depth`, and beyond while it has shown no device code. It
 * stops at the first failure, unless the candidate `may_fail_somewhere` and still serves a target.
 */
bool fs_try_candidate(struct fs_version_search *search, struct fs_version_candidate *candidate,
                      enum fs_tried_depth depth, bool may_fail_somewhere);

/* On how many targets no failure has been seen. */
size_t fs_targets_served(const struct fs_version_search *search,
                         const struct fs_version_candidate *candidate);

#endif

/*
 * Chooses the version to try next. A project usually supports a GPU for one unbroken range of
 * versions. So if a version is too new for a target, all newer ones are too, and likewise for older
 * ones. What is left can be searched by halves. But a release can also lose a GPU by mistake, so
 * while downloads are cheap, the search goes on to the versions that it passed over.
 */
#include "commands/find/search.h"

enum {
    MOST_DOWNLOADS = 10, /* for each index, and enough to search 500 versions by halves */
    TRIED_IN_TURN = 3,   /* without a direction, so many are tried from the newest down */
};
#define CHEAP_BYTES UINT64_C(1000000000)

static bool is_tried(const struct fs_version_candidate *candidate) {
    return candidate->tried.depth != FS_DEPTH_NONE;
}

struct fs_version_candidate *fs_newest_running(fs_version_candidates candidates) {
    FS_EACH(candidate, candidates)
        if (is_tried(candidate) && candidate->tried.outcome == FS_TRIED_RUNS)
            return candidate;
    return NULL;
}

/* Builds of another index, or with another label such as +cu126, support other GPUs. */
static bool is_same_line_of_builds(const struct fs_version_candidate *a,
                                   const struct fs_version_candidate *b) {
    return a->index_number == b->index_number &&
           strcmp(strchrnul(a->tried.version, '+'), strchrnul(b->tried.version, '+')) == 0;
}

/* What the tried candidates add up to. */
struct progress {
    FS_ARRAY(const struct fs_version_candidate *) tried;
    size_t downloads, without_code;
    uint64_t bytes;
    bool points_to_older;
};

static struct progress progress_of(struct fs_arena *arena, fs_version_candidates candidates) {
    struct progress progress = {0};
    FS_EACH(candidate, candidates) {
        if (!is_tried(candidate))
            continue;
        *FS_PUSH(arena, progress.tried) = candidate;
        progress.downloads += candidate->tried.depth > FS_DEPTH_METADATA;
        progress.without_code += candidate->tried.outcome == FS_TRIED_NO_CODE;
        progress.bytes += candidate->bytes;
        progress.points_to_older |= candidate->direction.older;
    }
    return progress;
}

static bool is_ruled_out(const struct progress *progress,
                         const struct fs_version_candidate *candidate) {
    FS_EACH(other, progress->tried)
        if (is_same_line_of_builds(*other, candidate) &&
            (candidate < *other ? (*other)->direction.older : (*other)->direction.newer))
            return true;
    return false;
}

/* Untried candidates, newest first, with no tried one between them. */
typedef FS_ARRAY(struct fs_version_candidate *) stretch;

struct stretches {
    struct fs_version_candidate *newest;
    stretch longest, last;
};

static struct stretches open_stretches(struct fs_arena *arena, fs_version_candidates candidates,
                                       const struct progress *heeded) {
    struct stretches open = {0};
    FS_EACH(candidate, candidates) {
        if (is_tried(candidate)) {
            open.last = (stretch){0};
        } else if (!is_ruled_out(heeded, candidate)) {
            open.newest = open.newest ?: candidate;
            *FS_PUSH(arena, open.last) = candidate;
            if (open.last.count > open.longest.count)
                open.longest = open.last;
        }
    }
    return open;
}

static struct fs_version_candidate *choose_among(const struct stretches *open, bool has_answer,
                                                 bool takes_halves) {
    stretch halved = has_answer ? open->last : takes_halves ? open->longest : (stretch){0};
    return halved.count ? halved.items[(halved.count - 1) / 2] : open->newest;
}

struct fs_version_candidate *fs_choose_candidate(fs_version_candidates candidates,
                                                 size_t index_count) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    struct progress progress = progress_of(&arena, candidates);
    size_t most = MOST_DOWNLOADS * index_count;
    if (progress.downloads >= most)
        return NULL;
    const struct fs_version_candidate *answer = fs_newest_running(candidates);
    if (answer)
        candidates.count = (size_t)(answer - candidates.items);
    bool is_past_newest = progress.tried.count >= TRIED_IN_TURN;
    /* Wheels for the processor alone say nothing of where those for CUDA might be. */
    bool has_lead = !is_past_newest || progress.without_code < progress.tried.count;
    struct stretches open = open_stretches(&arena, candidates, &progress);
    if (open.newest && has_lead)
        return choose_among(&open, answer, is_past_newest || progress.points_to_older);

    bool is_cheap = progress.bytes < CHEAP_BYTES && progress.tried.count < most;
    if (!is_cheap && (answer || is_past_newest))
        return NULL;
    open = open_stretches(&arena, candidates, &(struct progress){0});
    return answer ? open.newest : choose_among(&open, false, is_past_newest);
}

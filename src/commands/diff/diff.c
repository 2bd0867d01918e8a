#include "commands/diff/diff.h"

#include "base/map.h"

#include <ctype.h>

enum { TARGETS_NAMED = 10 };

struct comparison {
    struct fs_arena *arena;
    struct fs_diff *diff;
    struct fs_map change_by_key;
    bool unreadable[FS_SIDES];
};

/* The changes of one file, or of the whole release. */
typedef FS_ARRAY(struct fs_change) change_list;

const char *fs_change_name(enum fs_change_kind kind) {
    static const char *const names[] = {
        [FS_CHANGE_GPU_LOST] = "gpu-lost",
        [FS_CHANGE_TURNED_JIT] = "turned-jit",
        [FS_CHANGE_KERNEL_LOST] = "kernel-lost",
        [FS_CHANGE_DRIVER_RAISED] = "driver-raised",
        [FS_CHANGE_PTX_DROPPED] = "ptx-dropped",
        [FS_CHANGE_FILE_REMOVED] = "file-removed",
        [FS_CHANGE_GPU_GAINED] = "gpu-gained",
        [FS_CHANGE_TURNED_NATIVE] = "turned-native",
        [FS_CHANGE_DRIVER_LOWERED] = "driver-lowered",
        [FS_CHANGE_PTX_ADDED] = "ptx-added",
        [FS_CHANGE_FILE_ADDED] = "file-added",
    };
    return names[kind];
}

const struct fs_release_result *fs_diff_result(const struct fs_diff *diff, size_t target,
                                               enum fs_side side) {
    return &diff->releases[side].targets.items[diff->targets.items[target].indexes[side]].result;
}

static const struct fs_release_result *file_result(const struct fs_diff *diff,
                                                   const struct fs_pair *pair, size_t target,
                                                   enum fs_side side) {
    return &pair->files[side]->results[diff->targets.items[target].indexes[side]];
}

const char *fs_oldest_driver_text(struct fs_arena *arena, const struct fs_release_result *result) {
    if (result->branch)
        return fs_format(arena, "%d", result->branch);
    return result->cuda ? fs_format(arena, "CUDA %s", FS_VERSION_TEXT(result->cuda)) : NULL;
}

const char *fs_target_word(struct fs_arena *arena, int sm, const char *driver) {
    return fs_format(arena, "%s%s%s", FS_CAPABILITY_TEXT(sm), driver ? "@" : "", driver ?: "");
}

static bool find_target(struct fs_arena *arena, const struct fs_release *release,
                        const struct fs_target *target, size_t *index, struct fs_error *error) {
    const char *driver = target->driver.given ? target->driver.name : NULL;
    for (*index = 0; *index < release->targets.count; (*index)++) {
        const struct fs_release_target *known = &release->targets.items[*index];
        if (known->sm == target->sm && fs_text_order(known->driver, driver) == 0)
            return true;
    }
    fs_strings words = {0};
    FS_EACH(known, release->targets)
        *FS_PUSH(arena, words) = fs_target_word(arena, known->sm, known->driver);
    return FS_FAIL(error, FS_CAUSE_USAGE,
                   "%s has no result for %s, only for %s; choose among those with --target, or "
                   "save it again",
                   release->name, fs_target_word(arena, target->sm, driver),
                   fs_enumerate(arena, words, TARGETS_NAMED));
}

/* A survey saved by an earlier fatscan lacks the newest architectures. */
static bool align_targets(struct fs_arena *arena, struct fs_diff *diff, struct fs_error *error) {
    FS_EACH(target, diff->request->targets) {
        struct fs_diff_target aligned = {.target = target};
        bool found = true;
        for (size_t side = 0; found && side < FS_SIDES; side++)
            found =
                find_target(arena, &diff->releases[side], target, &aligned.indexes[side], error);
        if (found)
            *FS_PUSH(arena, diff->targets) = aligned;
        else if (!diff->request->survey)
            return false;
    }
    return diff->targets.count > 0;
}

static bool are_same_texts(fs_strings a, fs_strings b) {
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    return a.count == b.count;
}

static bool lost_the_same(const struct fs_lost_kernels *a, const struct fs_lost_kernels *b) {
    return a->count == b->count && a->is_certain == b->is_certain &&
           are_same_texts(a->symbols, b->symbols) && are_same_texts(a->functions, b->functions);
}

static bool are_alike(const struct fs_change *a, const struct fs_change *b) {
    return a->kind == b->kind && a->is_loss == b->is_loss && lost_the_same(&a->lost, &b->lost) &&
           fs_text_order(a->states[FS_BEFORE], b->states[FS_BEFORE]) == 0 &&
           fs_text_order(a->states[FS_AFTER], b->states[FS_AFTER]) == 0;
}

static void add_on_target(struct fs_arena *arena, change_list *changes, struct fs_change change,
                          size_t target) {
    size_t at = 0;
    while (at < changes->count && !are_alike(&changes->items[at], &change))
        at++;
    if (at == changes->count)
        *FS_PUSH(arena, *changes) = change;
    *FS_PUSH(arena, changes->items[at].targets) = (int)target;
}

/* Higher is better. It is 0 where nothing is known to run. */
static int verdict_rank(enum fs_verdict verdict) {
    return (verdict == FS_VERDICT_PARTIAL) + 2 * (verdict == FS_VERDICT_JIT) +
           3 * (verdict == FS_VERDICT_NATIVE);
}

static void compare_verdicts(struct fs_arena *arena, const struct fs_release_result *before,
                             const struct fs_release_result *after, size_t target,
                             change_list *changes) {
    if (before->verdict == FS_VERDICT_UNKNOWN || after->verdict == FS_VERDICT_UNKNOWN ||
        verdict_rank(before->verdict) == verdict_rank(after->verdict))
        return;
    bool worse = verdict_rank(after->verdict) < verdict_rank(before->verdict);
    struct fs_change change = {
        .kind = worse ? FS_CHANGE_GPU_LOST : FS_CHANGE_GPU_GAINED,
        .is_loss = worse && !after->ignored && !before->is_unused && !after->is_unused,
        .states = {fs_verdict_name(before->verdict), fs_verdict_name(after->verdict)}};
    if (fs_verdict_runs(before->verdict) && fs_verdict_runs(after->verdict))
        change.kind = worse ? FS_CHANGE_TURNED_JIT : FS_CHANGE_TURNED_NATIVE;
    add_on_target(arena, changes, change, target);
}

/* Above 0 if the oldest driver that will do has become a newer one, and below 0 if an older one. */
static int driver_shift(const struct fs_release_result *before,
                        const struct fs_release_result *after) {
    if (before->branch && after->branch)
        return after->branch - before->branch;
    return before->cuda && after->cuda ? after->cuda - before->cuda : 0;
}

/* A release that fails on a GPU has no oldest driver there, but the files of it that run have. */
static int newest_branch_needed(const struct fs_diff *diff, size_t target, enum fs_side side) {
    int branch = 0;
    FS_EACH(file, diff->releases[side].files) {
        const struct fs_release_result *result =
            &file->results[diff->targets.items[target].indexes[side]];
        if (!result->is_unused)
            branch = FS_MAX(branch, result->branch);
    }
    return branch;
}

static bool raises_release_driver(const struct fs_diff *diff, const struct fs_release_result *after,
                                  size_t target) {
    const struct fs_release_result *was = fs_diff_result(diff, target, FS_BEFORE);
    const struct fs_release_result *is = fs_diff_result(diff, target, FS_AFTER);
    if (was->cuda && is->cuda)
        return driver_shift(was, is) > 0;
    int needed = newest_branch_needed(diff, target, FS_BEFORE);
    return needed && after->branch > needed;
}

/* A raised driver is no loss on a target that names its driver, since the verdict covers that. */
static void compare_drivers(const struct comparison *comparison,
                            const struct fs_release_result *before,
                            const struct fs_release_result *after, size_t target,
                            change_list *changes) {
    const struct fs_diff *diff = comparison->diff;
    int shift = driver_shift(before, after);
    if (shift)
        add_on_target(comparison->arena, changes,
                      (struct fs_change){
                          .kind = shift > 0 ? FS_CHANGE_DRIVER_RAISED : FS_CHANGE_DRIVER_LOWERED,
                          .is_loss = shift > 0 && !after->is_unused &&
                                     raises_release_driver(diff, after, target) &&
                                     !diff->targets.items[target].target->driver.given,
                          .states = {fs_oldest_driver_text(comparison->arena, before),
                                     fs_oldest_driver_text(comparison->arena, after)}},
                      target);
}

/* Files that changed in the same way on the same targets share one change. */
static void record(struct comparison *comparison, struct fs_change change,
                   const struct fs_pair *pair) {
    struct fs_arena *arena = comparison->arena;
    struct fs_diff *diff = comparison->diff;
    change.is_loss = change.is_loss && !diff->accepted[change.kind];
    if (change.kind == FS_CHANGE_KERNEL_LOST) {
        *FS_PUSH(arena, change.pairs) = pair;
        *FS_PUSH(arena, diff->changes) = change;
        return;
    }
    const char *key = fs_format(arena, "%d %d %d/%s/%s/%s", change.kind, change.is_loss, !pair,
                                change.states[FS_BEFORE] ?: "", change.states[FS_AFTER] ?: "",
                                fs_join(arena, fs_numbers_texts(arena, change.targets), " "));
    void **slot = fs_map_slot(&comparison->change_by_key, fs_span_of(key));
    if (!*slot) {
        *(size_t *)(*slot = FS_NEW(arena, size_t, 1)) = diff->changes.count;
        *FS_PUSH(arena, diff->changes) = change;
    }
    if (pair)
        *FS_PUSH(arena, diff->changes.items[*(size_t *)*slot].pairs) = pair;
}

/* Compares the verdicts and drivers of one file, or of the whole release if `pair` is NULL. */
static void compare_results(struct comparison *comparison, const struct fs_pair *pair) {
    const struct fs_diff *diff = comparison->diff;
    change_list changes = {0};
    for (size_t i = 0; i < diff->targets.count; i++) {
        const struct fs_release_result *sides[FS_SIDES];
        for (enum fs_side side = 0; side < FS_SIDES; side++)
            sides[side] = pair ? file_result(diff, pair, i, side) : fs_diff_result(diff, i, side);
        compare_verdicts(comparison->arena, sides[FS_BEFORE], sides[FS_AFTER], i, &changes);
        compare_drivers(comparison, sides[FS_BEFORE], sides[FS_AFTER], i, &changes);
    }
    FS_EACH(change, changes)
        record(comparison, *change, pair);
}

/* Without any image for the GPU, or with one that awaits a newer driver, gpu-lost says it all. */
static bool is_lost_whole(const struct fs_release_result *after) {
    return after->verdict == FS_VERDICT_FAILS && (!after->has_picks || after->branch);
}

static void compare_kernels(struct comparison *comparison, const struct fs_pair *pair) {
    const struct fs_diff *diff = comparison->diff;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_kernel_matches matches = fs_match_kernels(&scratch, pair);
    change_list changes = {0};
    for (size_t i = 0; i < diff->targets.count; i++) {
        const struct fs_release_result *before = file_result(diff, pair, i, FS_BEFORE);
        const struct fs_release_result *after = file_result(diff, pair, i, FS_AFTER);
        if (diff->releases[FS_BEFORE].is_of_first_release || is_lost_whole(after) ||
            !verdict_rank(before->verdict))
            continue;
        struct fs_change change = {
            FS_CHANGE_KERNEL_LOST,
            .lost = fs_find_lost_kernels(comparison->arena, &matches, before, after)};
        bool is_accepted_gpu = diff->accepted[FS_CHANGE_GPU_LOST] &&
                               !fs_verdict_runs(after->verdict) &&
                               verdict_rank(after->verdict) < verdict_rank(before->verdict);
        change.is_loss =
            change.lost.is_certain && !before->is_unused && !after->is_unused && !is_accepted_gpu;
        if (change.lost.count || change.lost.functions.count)
            add_on_target(comparison->arena, &changes, change, i);
    }
    FS_EACH(change, changes)
        record(comparison, *change, pair);
}

static bool is_unreadable(const struct fs_diff *diff, const struct fs_pair *pair,
                          enum fs_side side) {
    for (size_t i = 0; pair->files[side] && i < diff->targets.count; i++)
        if (file_result(diff, pair, i, side)->verdict == FS_VERDICT_UNKNOWN &&
            !file_result(diff, pair, i, side)->ignored)
            return true;
    return false;
}

/* PTX with an a or f suffix does not reach later generations. */
static void compare_ptx(struct comparison *comparison, const struct fs_pair *pair) {
    struct fs_change change = {0};
    enum { NO_PTX, SUFFIXED_PTX, PLAIN_PTX } reach[FS_SIDES] = {NO_PTX, NO_PTX};
    for (size_t side = 0; side < FS_SIDES; side++) {
        fs_strings names = {0};
        FS_EACH(code, pair->files[side]->code) {
            if (!code->is_ptx || !*code->arch)
                continue;
            bool is_plain = isdigit((unsigned char)code->arch[strlen(code->arch) - 1]);
            reach[side] = FS_MAX(reach[side], is_plain ? PLAIN_PTX : SUFFIXED_PTX);
            *FS_PUSH(comparison->arena, names) = code->arch;
        }
        change.states[side] = names.count ? fs_join(comparison->arena, names, " ") : NULL;
    }
    bool dropped = reach[FS_AFTER] < reach[FS_BEFORE];
    change.kind = dropped ? FS_CHANGE_PTX_DROPPED : FS_CHANGE_PTX_ADDED;
    change.is_loss = dropped && reach[FS_BEFORE] == PLAIN_PTX && comparison->diff->request->survey;
    if (reach[FS_BEFORE] != reach[FS_AFTER])
        record(comparison, change, pair);
}

/* A library that was built without CUDA by mistake drops out of the report, so this is a loss. */
static void note_removed(struct comparison *comparison, const struct fs_pair *pair) {
    bool ran = false;
    for (size_t i = 0; i < comparison->diff->targets.count; i++)
        ran |= verdict_rank(file_result(comparison->diff, pair, i, FS_BEFORE)->verdict) > 0;
    bool is_loss = ran && !pair->has_other_build && !pair->files[FS_BEFORE]->is_dependency &&
                   !comparison->unreadable[FS_AFTER];
    record(comparison, (struct fs_change){.kind = FS_CHANGE_FILE_REMOVED, .is_loss = is_loss},
           pair);
}

static bool had_running_file(const struct fs_diff *diff, size_t target) {
    FS_EACH(file, diff->releases[FS_BEFORE].files)
        if (fs_verdict_runs(file->results[diff->targets.items[target].indexes[FS_BEFORE]].verdict))
            return true;
    return false;
}

/* An added file is a loss where it does worse than the old release, or its files that ran. */
static void note_added(struct comparison *comparison, const struct fs_pair *pair) {
    const struct fs_diff *diff = comparison->diff;
    if (pair->files[FS_AFTER]->code.count)
        record(comparison, (struct fs_change){.kind = FS_CHANGE_FILE_ADDED}, pair);
    change_list changes = {0};
    for (size_t i = 0; i < diff->targets.count; i++) {
        const struct fs_release_result *own = file_result(diff, pair, i, FS_AFTER);
        struct fs_release_result before = *fs_diff_result(diff, i, FS_BEFORE);
        struct fs_change excused = {FS_CHANGE_KERNEL_LOST, .lost = fs_failing_kernels(own),
                                    .is_loss = !own->is_unused && fs_verdict_runs(before.verdict)};
        if (excused.lost.count && (!own->counts || fs_verdict_runs(own->verdict)))
            add_on_target(comparison->arena, &changes, excused, i);
        if (!own->counts || own->ignored || own->verdict == FS_VERDICT_NO_CODE)
            continue;
        if (!fs_verdict_runs(before.verdict) && had_running_file(diff, i)) {
            before.verdict = FS_VERDICT_JIT;
            before.branch = newest_branch_needed(diff, i, FS_BEFORE);
            if (own->branch > before.branch)
                compare_drivers(comparison, &before, own, i, &changes);
        }
        if (verdict_rank(own->verdict) < verdict_rank(before.verdict))
            compare_verdicts(comparison->arena, &before, own, i, &changes);
    }
    FS_EACH(change, changes) {
        change->states[FS_BEFORE] = NULL;
        record(comparison, *change, pair);
    }
}

static void compare_files(struct comparison *comparison, const struct fs_pair *pair) {
    const struct fs_diff *diff = comparison->diff;
    if (is_unreadable(diff, pair, FS_BEFORE) || is_unreadable(diff, pair, FS_AFTER))
        return;
    if (!pair->files[FS_BEFORE]) {
        note_added(comparison, pair);
    } else if (pair->files[FS_AFTER]) {
        /* The only file would repeat what was said of the whole. */
        if (diff->pairs.count > 1)
            compare_results(comparison, pair);
        compare_kernels(comparison, pair);
        compare_ptx(comparison, pair);
    } else if (pair->files[FS_BEFORE]->code.count) {
        note_removed(comparison, pair);
    }
}

static int order_sizes(const void *left, const void *right) {
    const char *a = ((const struct fs_diff_size *)left)->arch;
    const char *b = ((const struct fs_diff_size *)right)->arch;
    /* sm_ before compute_. */
    return *a != *b ? FS_ORDER(*b, *a) : strverscmp(a, b);
}

static void sum_sizes(struct fs_arena *arena, struct fs_diff *diff) {
    for (size_t side = 0; side < FS_SIDES; side++)
        FS_EACH(file, diff->releases[side].files)
            FS_EACH(code, file->code) {
                struct fs_diff_size *size = FS_PUSH(arena, diff->sizes);
                size->arch = code->arch;
                size->bytes[side] = code->stored_size;
            }
    FS_SORT(diff->sizes, order_sizes);
    size_t kept = 0;
    FS_EACH(size, diff->sizes) {
        if (!kept || order_sizes(&diff->sizes.items[kept - 1], size) != 0) {
            diff->sizes.items[kept++] = *size;
            continue;
        }
        for (size_t side = 0; side < FS_SIDES; side++)
            diff->sizes.items[kept - 1].bytes[side] += size->bytes[side];
    }
    diff->sizes.count = kept;
}

static int order_changes(const void *left, const void *right) {
    const struct fs_change *a = left;
    const struct fs_change *b = right;
    return FS_FIRST_ORDER(FS_ORDER(b->is_loss, a->is_loss), FS_ORDER(a->kind, b->kind),
                          FS_ORDER(a->pairs.count ? (uintptr_t)*a->pairs.items : 0,
                                   b->pairs.count ? (uintptr_t)*b->pairs.items : 0),
                          FS_ORDER(a->targets.count ? *a->targets.items : 0,
                                   b->targets.count ? *b->targets.items : 0));
}

static void conclude(const struct comparison *comparison) {
    struct fs_arena *arena = comparison->arena;
    struct fs_diff *diff = comparison->diff;
    FS_EACH(remark, diff->request->remarks)
        *FS_PUSH(arena, diff->remarks) = *remark;
    bool had_code = diff->request->allow_empty || comparison->unreadable[FS_BEFORE];
    FS_EACH(file, diff->releases[FS_BEFORE].files)
        had_code |= file->code.count > 0;
    if (!had_code)
        *FS_PUSH(arena, diff->remarks) = fs_format(
            arena, "%s has no CUDA device code to compare with; --allow-empty accepts that",
            diff->releases[FS_BEFORE].name);
    for (size_t side = 0; side < FS_SIDES; side++)
        if (diff->releases[side].is_of_first_release)
            *FS_PUSH(arena, diff->remarks) =
                fs_format(arena,
                          "%s was saved by fatscan 0.1.0, which recorded neither its options nor "
                          "its kernels, so lost kernels cannot be told",
                          diff->releases[side].name);
    for (size_t side = 0; side < FS_SIDES; side++)
        if (diff->releases[side].predates_ownership && !diff->releases[side].is_of_first_release)
            *FS_PUSH(arena, diff->remarks) = fs_format(
                arena,
                "%s was saved before fatscan 0.3.0, which is stricter with your own code, so a "
                "verdict may differ although nothing changed; save it again",
                diff->releases[side].name);
    if (diff->changes.count && diff->changes.items->is_loss)
        diff->outcome = FS_OUTCOME_FAIL;
    else if (!had_code || comparison->unreadable[FS_BEFORE] || comparison->unreadable[FS_AFTER])
        diff->outcome = FS_OUTCOME_UNDECIDED;
}

bool fs_diff_compare(struct fs_arena *arena, struct fs_diff *diff, struct fs_error *error) {
    if (!align_targets(arena, diff, error))
        return false;
    struct comparison comparison = {.arena = arena,
                                    .diff = diff,
                                    .unreadable = {diff->releases[FS_BEFORE].has_unread_input,
                                                   diff->releases[FS_AFTER].has_unread_input}};
    diff->pairs = fs_pair_files(arena, diff->releases);
    FS_EACH(pair, diff->pairs)
        for (enum fs_side side = 0; side < FS_SIDES; side++)
            comparison.unreadable[side] |= is_unreadable(diff, pair, side);
    compare_results(&comparison, NULL);
    FS_EACH(pair, diff->pairs)
        compare_files(&comparison, pair);
    fs_map_deinit(&comparison.change_by_key);
    FS_SORT(diff->changes, order_changes);
    sum_sizes(arena, diff);
    conclude(&comparison);
    return true;
}

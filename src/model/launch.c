#include "model/inventory.h"

#include <stdlib.h>

const char *fs_reach_name(enum fs_reach reach) {
    static const char *const names[] = {[FS_REACH_UNDECIDED] = "undecided",
                                        [FS_REACH_UNUSED] = "unused",
                                        [FS_REACH_AVOIDED] = "avoided",
                                        [FS_REACH_REACHED] = "reached"};
    return names[reach];
}

static const struct {
    const char *name, *text;
} doubts[FS_DOUBT_COUNT] = {
    [FS_DOUBT_NOT_FOLLOWED] = {"not-followed", "the host code could not be read"},
    [FS_DOUBT_NO_PATH] = {"no-path",
                          "some code refers to it, but no path to it was found for any GPU"},
    [FS_DOUBT_GPU_TEST] = {"gpu-test", "a test of the GPU on the way could not be evaluated"},
    [FS_DOUBT_CHANGED_MEMORY] =
        {"changed-memory", "the way to it depends on memory that other code may have changed"},
    [FS_DOUBT_EXCEPTION] = {"exception",
                            "the way to it begins with an exception that may never be thrown"},
    [FS_DOUBT_MAY_NOT_RETURN] = {"may-not-return", "a call on the way may never return"},
    [FS_DOUBT_UNSEEN_CALLER] = {"unseen-caller", "code that was not followed may call it"},
    [FS_DOUBT_BUDGET] = {"budget", "the budget for following host code was spent"},
    [FS_DOUBT_UNKNOWN_JUMP] = {"unknown-jump",
                               "a jump or an instruction on the way could not be followed"},
    [FS_DOUBT_INCOMPLETE_GRAPH] = {"incomplete-graph",
                                   "the host code has calls of a kind that cannot be found"},
    [FS_DOUBT_ONLY_LOADED] = {"only-loaded",
                              "the program loads it, which fails, although no launch was found"},
    [FS_DOUBT_SHARED_STUB] = {"shared-stub",
                              "several source files have it, and the runtime may take any of them"},
    [FS_DOUBT_DEVICE_LAUNCH] = {"device-launch", "another kernel may launch it"},
};

const char *fs_doubt_name(enum fs_doubt doubt) {
    return doubts[doubt].name;
}

const char *fs_doubt_text(enum fs_doubt doubt) {
    return doubts[doubt].text;
}

void fs_launch_sizes_cover(struct fs_launch_sizes *largest, const struct fs_launch_sizes *sizes) {
    if (sizes->dynamic_shared &&
        (!largest->dynamic_shared || sizes->opted_in_shared < largest->opted_in_shared))
        largest->opted_in_shared = sizes->opted_in_shared;
    largest->threads = FS_MAX(largest->threads, sizes->threads);
    largest->block_depth = FS_MAX(largest->block_depth, sizes->block_depth);
    largest->grid_height = FS_MAX(largest->grid_height, sizes->grid_height);
    largest->dynamic_shared = FS_MAX(largest->dynamic_shared, sizes->dynamic_shared);
    largest->cluster_blocks = FS_MAX(largest->cluster_blocks, sizes->cluster_blocks);
    largest->may_be_constant |= sizes->may_be_constant;
    largest->has_unknown |= sizes->has_unknown;
}

int fs_route_weight(const struct fs_route *route) {
    static const int weights[] = {[FS_REACH_UNUSED] = 1,
                                  [FS_REACH_AVOIDED] = 2,
                                  [FS_REACH_UNDECIDED] = 3,
                                  [FS_REACH_REACHED] = 4};
    return route ? weights[route->reach] : 0;
}

int fs_launch_answer_order(const void *a, const void *b) {
    const struct fs_launch_question *left = &((const struct fs_launch_answer *)a)->question;
    const struct fs_launch_question *right = &((const struct fs_launch_answer *)b)->question;
    if (left->sm != right->sm)
        return FS_ORDER(left->sm, right->sm);
    return left->unit != right->unit ? FS_ORDER(left->unit, right->unit)
                                     : fs_text_order(left->symbol, right->symbol);
}

const struct fs_launch_answer *fs_answer_among(fs_launch_answers answers,
                                               struct fs_launch_question question) {
    struct fs_launch_answer key = {.question = question};
    return answers.count
               ? bsearch(&key, answers.items, answers.count, sizeof key, fs_launch_answer_order)
               : NULL;
}

const struct fs_route *fs_route_find(const struct fs_file *file,
                                     struct fs_launch_question question) {
    const struct fs_launch_answer *answer =
        file->launches ? fs_answer_among(file->launches->answers, question) : NULL;
    return answer ? answer->route : NULL;
}

const struct fs_route *fs_deciding_route(const struct fs_file *file, const struct fs_route *route) {
    const struct fs_route *from_programs = route ? route->from_programs : NULL;
    return from_programs && (file->is_dependency || from_programs->reach == FS_REACH_REACHED)
               ? from_programs
               : route;
}

bool fs_launch_sizes_match(const struct fs_launch_sizes *a, const struct fs_launch_sizes *b) {
    return a->threads == b->threads && a->dynamic_shared == b->dynamic_shared &&
           a->cluster_blocks == b->cluster_blocks;
}

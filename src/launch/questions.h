/* Turns questions about kernels into goals for the walk, and its routes into their answers. */
#ifndef FS_LAUNCH_QUESTIONS_H
#define FS_LAUNCH_QUESTIONS_H

#include "base/pool.h"
#include "launch/host.h"
#include "launch/walk/core/query.h"

/* Sorted, without repeats, and with no routes yet. */
fs_launch_answers fs_list_questions(struct fs_arena *arena, fs_launch_questions questions);

/* One file of the program that is followed. */
struct fs_asked_file {
    struct fs_host_code *host;
    uint64_t base; /* of its addresses in the graph */
    fs_launch_answers answers;
    struct fs_route **routes; /* the result: one for each answer, or NULL */
    struct fs_lines *lines;
    bool has_sought_lines;
};

/* Follows the graph's program to the questions of its files, for each capability. */
void fs_follow_questions(struct fs_pool *pool, struct fs_graph *graph, struct fs_reach_query model,
                         struct fs_asked_file *files, size_t file_count);

/* The same for a file on its own, which sets the answers' routes. */
void fs_answer_alone(struct fs_pool *pool, struct fs_graph *graph, struct fs_reach_query model,
                     struct fs_host_code *host, fs_launch_answers answers);

/*
 * Host code cannot show that a kernel is unused or avoided if the file's device code launches it.
 */
void fs_doubt_device_launches(struct fs_arena *arena, const struct fs_file *file,
                              fs_launch_answers answers);

#endif

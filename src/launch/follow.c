#include "launch/follow.h"

#include "launch/graph/capability.h"
#include "launch/limits.h"

void fs_follow_file(struct fs_arena *arena, struct fs_pool *pool, struct fs_file *file,
                    const struct fs_source *source, const struct fs_host_names *names,
                    fs_launch_questions questions) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_host_code *host =
        names && names->code ? names->code : fs_host_code_open(&scratch, file, source);
    struct fs_graph *graph = host ? fs_graph_build(pool, host->code, &host->start_up) : NULL;
    if (!graph)
        return;
    bool wants_every_answer = false;
    FS_EACH(question, questions)
        wants_every_answer |= question->is_for_listing;
    fs_launch_questions about_reach = {0};
    fs_launch_questions about_limits = {0};
    FS_EACH(question, questions)
        if (question->body && question->unit < file->units.count)
            *FS_PUSH(&scratch, about_limits) = *question;
        else if (question->unit < file->units.count || question->unit == FS_CUDA_FUNCTION)
            *FS_PUSH(&scratch, about_reach) = *question;

    struct fs_launches *launches = file->launches = FS_NEW(arena, struct fs_launches, 1);
    launches->asks_about_gpu = fs_graph_reads_capability(graph);
    launches->answers = fs_list_questions(arena, about_reach);
    struct fs_reach_query model = {.arena = arena,
                                   .runtime = file->runtime.version,
                                   .is_program = host->program.entry,
                                   .wants_every_answer = wants_every_answer,
                                   .has_small_budget = file->library && !wants_every_answer};
    fs_answer_alone(pool, graph, model, host, launches->answers);
    fs_doubt_device_launches(arena, file, launches->answers);
    fs_find_excesses(pool, graph, model, host, about_limits, launches);
}

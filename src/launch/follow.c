#include "launch/follow.h"

#include "launch/graph/capability.h"
#include "launch/graph/search.h"
#include "launch/limits.h"

/* The two searches of one file, which share nothing but what they only read. */
struct file_searches {
    struct fs_pool *pool;
    struct fs_file *file;
    const struct fs_graph *graph;
    struct fs_host_code *host;
    struct fs_reach_query model;
    fs_launch_questions about_limits;
};

static void run_search(void *context, size_t index) {
    const struct file_searches *searches = context;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_launches *launches = searches->file->launches;
    struct fs_graph graph = *searches->graph;
    if (index == 0) {
        fs_answer_alone(searches->pool, &graph, searches->model, searches->host, launches->answers);
        fs_doubt_device_launches(searches->model.arena, searches->file, launches->answers);
        return;
    }
    struct fs_host_code host = *searches->host;
    if (searches->pool)
        host.code = graph.code = fs_code_create(&scratch, graph.program);
    fs_find_excesses(searches->pool, &graph, searches->model, &host, searches->about_limits,
                     launches);
}

void fs_follow_file(struct fs_arena *arena, struct fs_pool *pool, struct fs_file *file,
                    const struct fs_source *source, const struct fs_host_names *names,
                    fs_launch_questions questions) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_host_code *host =
        names && names->code ? names->code : fs_host_code_open(&scratch, file, source);
    struct fs_graph *graph = host ? fs_graph_build(pool, host->code, &host->start_up) : NULL;
    if (!graph)
        return;
    struct file_searches searches = {fs_pool_if_large(pool, graph->program), file, graph,
                                     .host = host};
    bool wants_every_answer = false;
    fs_launch_questions about_reach = {0};
    FS_EACH(question, questions) {
        wants_every_answer |= question->is_for_listing;
        if (question->body && question->unit < file->units.count)
            *FS_PUSH(&scratch, searches.about_limits) = *question;
        else if (question->unit < file->units.count || question->unit == FS_CUDA_FUNCTION)
            *FS_PUSH(&scratch, about_reach) = *question;
    }
    file->launches = FS_NEW(arena, struct fs_launches, 1);
    file->launches->asks_about_gpu = fs_graph_reads_capability(graph);
    file->launches->answers = fs_list_questions(arena, about_reach);
    searches.model =
        (struct fs_reach_query){.arena = arena,
                                .runtime = file->runtime.version,
                                .is_program = host->program.entry,
                                .wants_every_answer = wants_every_answer,
                                .has_small_budget = file->library && !wants_every_answer};
    fs_pool_for(searches.pool, 2, run_search, &searches);
}

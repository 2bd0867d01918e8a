#include "launch/limits.h"

/* Up to here, it is cheap to walk for sizes that are not constant in the launching function. */
enum { MOST_NODES_OF_SMALL_FILE = 8000 };

enum suspicion { NOT_SUSPECT, MAY_HAVE_CONSTANT_SIZES, HAS_EXCESS };

static bool exceeds_after(uint64_t opt_in, const struct fs_launch_sizes *sizes,
                          const struct fs_launch_question *question) {
    uint64_t granted = opt_in <= fs_most_dynamic_shared(question->body, question->sm) ? opt_in : 0;
    struct fs_opt_ins opt_ins = {.dynamic_shared = granted, .replaces_default = granted};
    return fs_find_excess(sizes, question->body, question->sm, opt_ins).kind != FS_EXCESS_NONE;
}

static enum suspicion suspicion_of(const struct fs_graph *graph,
                                   const struct fs_launch_question *question,
                                   const struct fs_launch_answer *answer) {
    const struct fs_route *sample = answer ? answer->route : NULL;
    if (!sample || !sample->sizes)
        return NOT_SUSPECT;
    const struct fs_launch_sizes *sizes = sample->sizes;
    /* A small opt-in that is made elsewhere may lower the limit for this launch. */
    if (exceeds_after(sizes->opted_in_shared, sizes, question) ||
        (sizes->largest_opt_in < sizes->dynamic_shared &&
         exceeds_after(sizes->largest_opt_in, sizes, question)))
        return HAS_EXCESS;
    bool may_be_constant = sizes->may_be_constant || (graph->program->entry && sizes->has_unknown);
    return may_be_constant && fs_node_count(graph) < MOST_NODES_OF_SMALL_FILE
               ? MAY_HAVE_CONSTANT_SIZES
               : NOT_SUSPECT;
}

/* A test that could not be evaluated may be, once the libraries that the file uses are joined. */
static bool is_worth_keeping(const struct fs_route *route) {
    return route->reach == FS_REACH_REACHED || route->doubt == FS_DOUBT_GPU_TEST;
}

static struct fs_launch_question for_any_gpu(const struct fs_launch_question *question) {
    return (struct fs_launch_question){question->unit, question->symbol, .sm = FS_ANY_GPU,
                                       .body = question->body};
}

void fs_find_excesses(struct fs_pool *pool, struct fs_graph *graph, struct fs_reach_query model,
                      struct fs_host_code *host, fs_launch_questions questions,
                      struct fs_launches *launches) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_arena *lasting = model.arena;
    if (!questions.count)
        return;
    fs_launch_questions kernels = {0};
    FS_EACH(question, questions)
        *FS_PUSH(&scratch, kernels) = for_any_gpu(question);
    model.checks_limits = true;
    model.arena = &scratch;
    fs_launch_answers samples = fs_list_questions(&scratch, kernels);
    fs_answer_alone(pool, graph, model, host, samples);

    fs_launch_questions candidates = {0};
    enum suspicion strongest = NOT_SUSPECT;
    FS_EACH(question, questions) {
        enum suspicion suspicion =
            suspicion_of(graph, question, fs_answer_among(samples, for_any_gpu(question)));
        if (suspicion)
            *FS_PUSH(&scratch, candidates) = *question;
        strongest = FS_MAX(strongest, suspicion);
    }
    /* A library's sizes mostly come from its users, so a long search for constants finds none. */
    model.has_small_budget |= strongest < HAS_EXCESS;
    model.arena = lasting;
    fs_launch_answers answers = fs_list_questions(&scratch, candidates);
    fs_answer_alone(pool, graph, model, host, answers);
    FS_EACH(answer, answers)
        if (answer->route && is_worth_keeping(answer->route))
            *FS_PUSH(lasting, launches->excesses) = *answer;
}

#include "launch/walk/excesses.h"

#include "launch/walk/core/replay.h"
#include "launch/walk/entries.h"
#include "launch/walk/start.h"

enum { STEPS_FOR_LAUNCHER = 100000, STEPS_FOR_ALL_LAUNCHERS = 1500000, ENOUGH_ALIKE = 3 };
enum { STEPS_OF_LONG_SEARCH = 200000, MOST_FAILING_REPLAYS = 4 };

/* What the sampled instances of one template have shown. */
struct template_sample {
    struct fs_launch_sizes sizes;
    unsigned alike; /* how many in a row had these sizes */
};

struct launch_sampler {
    struct fs_walker walker;
    bool *has_run; /* by node */
    struct fs_index template_numbers;
    FS_ARRAY(struct template_sample) templates;
};

static void run_launchers(struct launch_sampler *sampler, const struct fs_goal *goal) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_node_list launchers = fs_launchers_of(&scratch, &sampler->walker.slice, goal);
    FS_EACH(node, launchers)
        if (!sampler->has_run[*node]) {
            sampler->has_run[*node] = true;
            fs_start_at(&sampler->walker, *node, true, STEPS_FOR_LAUNCHER);
        }
}

/*
 * In a long search, once a few instances of a template with the same launch bounds have had the
 * same sizes, the rest are taken to have them too. A constant amount of shared memory is the
 * exception, since it usually grows with the instance.
 */
static void sample_goal(struct launch_sampler *sampler, struct fs_goal *goal) {
    uint32_t *number = fs_index_slot(&sampler->template_numbers,
                                     fs_mix(goal->template_hash, goal->body->most_threads));
    if (!*number) {
        FS_PUSH(&sampler->walker.arena, sampler->templates);
        *number = (uint32_t)sampler->templates.count;
    }
    struct template_sample *sample = &sampler->templates.items[*number - 1];
    if (sample->alike >= ENOUGH_ALIKE && !sample->sizes.dynamic_shared &&
        sampler->walker.steps > STEPS_OF_LONG_SEARCH) {
        fs_launch_sizes_cover(&goal->seen.largest, &sample->sizes);
        return;
    }
    run_launchers(sampler, goal);
    sample->alike =
        fs_launch_sizes_match(&sample->sizes, &goal->seen.largest) ? sample->alike + 1 : 1;
    sample->sizes = goal->seen.largest;
}

void fs_sample_launches(struct fs_graph *graph, struct fs_reach_query *query) {
    struct launch_sampler sampler = {0};
    fs_walker_init(&sampler.walker, graph, query);
    sampler.walker.budget =
        (struct fs_step_budget){.all = STEPS_FOR_ALL_LAUNCHERS, .entry = STEPS_FOR_LAUNCHER};
    sampler.has_run = FS_NEW(&sampler.walker.arena, bool, fs_node_count(graph));
    /* A large library's initialisers only put its kernels into tables. */
    FS_EACH(initializer, graph->program->initializers)
        sampler.has_run[fs_node_by_address(graph, *initializer)] =
            !query->is_program && !fs_is_small_program(&sampler.walker);
    FS_EACH(goal, query->goals)
        sample_goal(&sampler, goal);
    FS_EACH(goal, query->goals) {
        struct fs_launch_sizes *sizes = FS_NEW(query->arena, struct fs_launch_sizes, 1);
        *sizes = goal->seen.largest;
        sizes->largest_opt_in = goal->seen.opt_ins.dynamic_shared;
        goal->route->sizes = sizes;
    }
    query->steps = sampler.walker.steps;
    fs_index_deinit(&sampler.template_numbers);
    fs_walker_deinit(&sampler.walker);
}

/* Any file that is later linked with an object can name its global kernels. */
static bool may_be_opted_in_elsewhere(const struct fs_graph *graph, const struct fs_goal *goal) {
    const struct fs_symbol *stub = fs_symbol_at(graph->program, goal->address);
    return graph->program->is_unlinked && stub && stub->exported;
}

/*
 * An opt-in may come anywhere, even in another export. So the first walk grants every kernel all
 * that it could opt in to, and notes what the program does ask for. If that is too little for some
 * launch, a second walk holds the launches against it.
 */
static void find_suspects(struct fs_graph *graph, struct fs_reach_query *query) {
    FS_EACH(goal, query->goals)
        goal->opt_ins = FS_ALL_OPT_INS;
    fs_walk_to_goals(graph, query);
    bool lacks_opt_in = false;
    FS_EACH(goal, query->goals) {
        goal->opt_ins =
            may_be_opted_in_elsewhere(graph, goal) ? FS_ALL_OPT_INS : goal->seen.opt_ins;
        struct fs_launch_sizes to_be_granted = {.dynamic_shared = goal->seen.largest.dynamic_shared,
                                                .cluster_blocks =
                                                    goal->seen.largest.cluster_blocks};
        lacks_opt_in |= goal->route->reach != FS_REACH_REACHED &&
                        fs_find_excess(&to_be_granted, goal->body, query->sm, goal->opt_ins).kind;
    }
    if (lacks_opt_in)
        fs_walk_to_goals(graph, query);
}

/* A launch that asks for too much, on a path that may have supposed a refused call to succeed. */
struct suspect {
    struct fs_route *route;
    bool is_confirmed;
};

/*
 * After a replay in which calls failed. An excess stands if the program makes the launch and has no
 * fallback, or if it cannot get past the opt-in for it. Such an error hides what comes later, so
 * the next replay supposes it away. True if that replay could confirm more.
 */
static bool confirm_suspects(struct fs_reach_query *query, struct suspect *suspects) {
    bool has_new_error = false;
    bool has_unconfirmed = false;
    FS_EACH(goal, query->goals) {
        struct suspect *suspect = &suspects[goal - query->goals.items];
        bool is_suspect = suspect->route->reach == FS_REACH_REACHED;
        bool is_launched = goal->route->reach == FS_REACH_REACHED;
        bool is_stopped = goal->seen.has_failed_opt_in && !goal->seen.survives_refusal;
        if (!goal->supposes_success && (is_launched || is_stopped)) {
            goal->supposes_success = has_new_error = true;
            suspect->is_confirmed = true;
            if (is_launched)
                suspect->route = goal->route;
        }
        has_unconfirmed |= is_suspect && !suspect->is_confirmed;
    }
    return has_new_error && has_unconfirmed;
}

static void replay_suspects(struct fs_graph *graph, struct fs_reach_query *query) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct suspect *suspects = FS_NEW(&scratch, struct suspect, query->goals.count);
    for (size_t i = 0; i < query->goals.count; i++)
        suspects[i].route = query->goals.items[i].route;
    struct fs_replay replay = {.supposes_success = true};
    query->replay = &replay;
    fs_walk_to_goals(graph, query);
    replay.supposes_success = false;
    for (unsigned i = 0; i < MOST_FAILING_REPLAYS; i++) {
        fs_walk_to_goals(graph, query);
        if (!confirm_suspects(query, suspects))
            break;
    }
    query->replay = NULL;
    fs_index_deinit(&replay.launches);
    for (size_t i = 0; i < query->goals.count; i++) {
        if (suspects[i].route->reach == FS_REACH_REACHED && !suspects[i].is_confirmed)
            *suspects[i].route = (struct fs_route){.doubt = FS_DOUBT_GPU_TEST};
        query->goals.items[i].route = suspects[i].route;
    }
}

void fs_walk_to_excesses(struct fs_graph *graph, struct fs_reach_query *query) {
    find_suspects(graph, query);
    bool has_suspect = false;
    FS_EACH(goal, query->goals)
        has_suspect |= goal->route->reach == FS_REACH_REACHED;
    if (has_suspect)
        replay_suspects(graph, query);
}

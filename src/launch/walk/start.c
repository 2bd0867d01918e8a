#include "launch/walk/start.h"

#include "launch/walk/calls/cache.h"
#include "launch/walk/calls/callees.h"
#include "launch/walk/calls/calls.h"
#include "launch/walk/calls/summaries.h"
#include "launch/walk/core/function.h"
#include "launch/walk/core/routes.h"
#include "launch/walk/core/sizes.h"
#include "launch/walk/core/writers.h"

enum { POINTS_KEPT = 40000, THOROUGH_FACTOR = 8 };

static const struct fs_step_budget program_budget = {
    .all = 8000000, .entry = 4000000, .priming = 600000};
static const struct fs_step_budget library_budget = {
    .all = 8000000, .entry = 600000, .node = 1000, .guard = 200000, .priming = 600000};
static const struct fs_step_budget small_budget = {
    .all = 600000, .entry = 50000, .guard = 10000, .priming = 90000};

static bool is_tracked(void *context, uint64_t number) {
    struct fs_walker *walker = context;
    walker->interpreter.sets.work++;
    return fs_slice_node_at(&walker->slice, number);
}

static unsigned on_escape(void *context, const struct fs_state *state, struct fs_value value) {
    return fs_escape_value(context, state, value, FS_FORGOTTEN);
}

static void on_alias(void *context, struct fs_value joined, struct fs_value old) {
    fs_note_alias(context, joined, old);
}

static unsigned on_store(void *context, struct fs_state *state, struct fs_value address,
                         unsigned size, struct fs_value value) {
    struct fs_walker *walker = context;
    const struct fs_program *program = walker->graph->program;
    bool is_on_stack = address.base == FS_BASE_STACK;
    bool may_race = walker->has_threads && address.base != FS_BASE_THREAD &&
                    (!is_on_stack || fs_is_shared(walker, address));
    if (address.base == FS_NEXT_LAUNCH.base)
        return 0;
    fs_allow_for_aliases(walker, state, address, size, value);
    if (is_on_stack && !may_race)
        return 0;
    if (fs_is_number(address) || address.base == FS_BASE_THREAD)
        fs_note_variable_store(walker, address, size, value);
    if (fs_is_number(value) && size == sizeof(uint64_t) &&
        fs_function_at(program, value.number).start)
        state->stored_function = value.number;
    if (!is_on_stack)
        fs_cache_note_store(walker, state, address, size, value);
    /* A word that is stored where other code can read it escapes. */
    if (!walker->is_priming && size == sizeof(uint64_t) &&
        (may_race || (!fs_is_local_address(address) && address.base != FS_BASE_THREAD))) {
        bool is_imported = fs_is_number(address) && fs_import_at(program, address.number);
        fs_escape_value(walker, state, value, is_imported ? FS_INTO_OTHER_FILE : FS_INTO_MEMORY);
        if (value.base == FS_BASE_STACK)
            fs_share_target(walker, state, value);
    }
    if (walker->is_priming && size == sizeof(uint64_t) && !fs_is_local_address(address))
        fs_note_shared(walker, value, 1);
    return may_race && fs_is_plain_number(walker, value) ? FS_STALE : 0;
}

void fs_walker_init(struct fs_walker *walker, struct fs_graph *graph,
                    struct fs_reach_query *query) {
    *walker = (struct fs_walker){.graph = graph,
                                 .query = query,
                                 .interpreter = {.code = graph->code,
                                                 .context = walker,
                                                 .recall = fs_cache_recall,
                                                 .on_store = on_store,
                                                 .is_tracked = is_tracked,
                                                 .on_escape = on_escape,
                                                 .on_alias = on_alias},
                                 .flow = {.code = graph->code},
                                 .on_call = fs_make_call,
                                 .budget = query->is_program         ? program_budget
                                           : query->has_small_budget ? small_budget
                                                                     : library_budget};
    walker->interpreter.marks_sparse = fs_checks_limits(walker) && !fs_is_sampling(walker);
    if (query->wants_every_answer)
        walker->budget.all *= THOROUGH_FACTOR;
    FS_EACH(goal, query->goals) {
        goal->route = FS_NEW(query->arena, struct fs_route, 1);
        goal->seen = (struct fs_goal_notes){0};
    }
    fs_slice_init(&walker->slice, graph, query);
    walker->worklist = fs_worklist_create(&walker->arena, fs_node_count(graph));
    walker->routes = fs_routes_create(walker);
    walker->cache = fs_cache_create(walker);
    walker->summaries = fs_summaries_create(walker);
    walker->sharing = fs_sharing_create(walker);
    walker->writers = fs_writers_create(walker);
    walker->callees = fs_callees_create(walker);
}

void fs_walker_deinit(struct fs_walker *walker) {
    fs_arena_deinit(&walker->arena);
    fs_slice_deinit(&walker->slice);
    fs_flow_deinit(&walker->flow);
    fs_index_deinit(&walker->useful_pads);
    fs_interpreter_deinit(&walker->interpreter);
}

enum fs_doubt fs_start_at(struct fs_walker *walker, uint32_t node, bool is_sure, uint64_t steps) {
    fs_cache_start(walker);
    if (walker->flow.points.count + walker->flow.landing_count > POINTS_KEPT)
        fs_flow_deinit(&walker->flow);
    walker->interpreter.sets.numbers.size = 0;
    walker->tested = walker->guard_is_open = walker->has_refused = walker->has_threads = false;
    fs_forget_shared(walker);
    walker->has_callbacks |= !is_sure;
    if (!is_sure)
        fs_cache_note_unseen_writer(walker);
    if (walker->steps >= walker->budget.all)
        return FS_DOUBT_BUDGET;
    return fs_run_alone(walker, node, is_sure, FS_MIN(steps, walker->budget.all - walker->steps));
}

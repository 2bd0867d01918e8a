/* Finds the code that leads to the goals, walks it from its entries, and draws the conclusions. */
#include "launch/walk.h"

#include <inttypes.h>

static const struct fs_steps program_budget = {.all = 8000000, .entry = 4000000, .study = 600000};
static const struct fs_steps library_budget = {
    .all = 8000000, .entry = 600000, .trial = 200000, .study = 600000};
static const struct fs_steps frugal_budget = {
    .all = 1500000, .entry = 50000, .trial = 30000, .study = 90000};

enum { POINTS_KEPT = 40000, ENOUGH_CLOSED_KIN = 16 };
enum {
    ASKS_ITSELF = 2,
    UNSURE = 1,
    SURE = 2,
    MOST_ENTRIES_NAMED = 200,
    NEAR_QUESTION = 5,
    LOWEST_ADDRESS = 256
};

#define EACH_CHILD(child, walk, node)                                                              \
    for (const struct fs_child *child = &(walk)->children.items[(walk)->marks[node].last_child];   \
         (child)->node; (child) = &(walk)->children.items[(child)->previous])

static struct fs_goal *goal_of(const struct fs_walk *walk, uint32_t node) {
    uint32_t number = walk->marks[node].goal;
    return number ? &walk->pursuit->goals.items[number - 1] : NULL;
}

uint32_t fs_leading_node(const struct fs_walk *walk, uint64_t address) {
    if (address < LOWEST_ADDRESS)
        return 0;
    uint32_t node = fs_index_get(&walk->leaders, address);
    if (!node && address >= walk->leading_data.start && address < walk->leading_data.end) {
        node = fs_node_holding(walk->graph, address);
        node = walk->marks[node].goal ? 0 : node;
    }
    return fs_leads(walk, node) ? node : 0;
}

void fs_mark_beneath(struct fs_walk *walk, uint32_t first, unsigned flag) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_nodes pending = {0};
    *FS_PUSH(&scratch, pending) = first;
    while (pending.count) {
        uint32_t node = pending.items[--pending.count];
        if (walk->marks[node].flags & flag)
            continue;
        walk->marks[node].flags |= (uint16_t)flag;
        EACH_CHILD(child, walk, node)
        *FS_PUSH(&scratch, pending) = child->node;
    }
}

/* Whether what happens now goes unrecorded. A trial ends as soon as it comes near a goal. */
static bool is_off_record(struct fs_walk *walk) {
    if (walk->is_trial && !walk->cache.is_studying) {
        walk->trial_failed = true;
        for (struct fs_frame *frame = walk->frame; frame; frame = frame->caller)
            frame->last_step = 0;
    }
    return walk->is_trial || walk->cache.is_studying;
}

void fs_spoil(struct fs_walk *walk, uint32_t node) {
    if (!is_off_record(walk))
        fs_mark_beneath(walk, node, FS_SPOILT);
}

static void queue_entry(struct fs_walk *walk, uint32_t node, uint8_t certainty) {
    if (walk->marks[node].queued < certainty) {
        walk->marks[node].queued = certainty;
        *FS_PUSH(&walk->scratch, walk->entries) = node;
    }
}

/*
 * In a program whose code was all followed, what lies in its memory is never called unseen. What a
 * library keeps may be called by rules of its own, which are in doubt if it asks about the GPU.
 */
void fs_escape(struct fs_walk *walk, uint32_t node, enum fs_escape escape, bool is_sure) {
    bool is_program = walk->pursuit->is_program;
    if (is_off_record(walk))
        return;
    if (goal_of(walk, node)) {
        goal_of(walk, node)->is_touched = true;
    } else if (is_program && escape == FS_INTO_MEMORY) {
        if (!(walk->marks[node].flags & FS_WANTED))
            *FS_PUSH(&walk->scratch, walk->deferred) = node;
        walk->marks[node].flags |= FS_WANTED;
    } else {
        is_sure &= !is_program && (escape == FS_INTO_OTHER_FILE || !walk->graph->asks_about_gpu);
        queue_entry(walk, node, is_sure ? SURE : UNSURE);
    }
}

static const char *symbol_of(struct fs_walk *walk, uint32_t node) {
    uint32_t *number = fs_index_slot(&walk->symbol_numbers, node);
    if (!*number) {
        struct fs_span name =
            fs_code_name(walk->graph->code,
                         fs_symbol_at(walk->graph->program, fs_node(walk->graph, node)->address));
        *FS_PUSH(&walk->scratch, walk->symbols) =
            name.size ? fs_copy_n(walk->pursuit->arena, name.data, name.size) : NULL;
        *number = (uint32_t)walk->symbols.count;
    }
    return walk->symbols.items[*number - 1];
}

static const char *name_of(struct fs_walk *walk, uint32_t node) {
    const char *symbol = symbol_of(walk, node);
    return symbol ? symbol
                  : fs_format(walk->pursuit->arena, "0x%" PRIx64,
                              fs_node(walk->graph, node)->address % FS_PART_SPACING);
}

static bool is_new_pair(struct fs_walk *walk, uint32_t goal, uint32_t node) {
    uint32_t *seen = fs_index_slot(&walk->named, (uint64_t)goal << 32 | node);
    return (*seen)++ == 0;
}

/* The path begins at main, or at the function that names it. */
static void record_path(struct fs_walk *walk, const struct fs_state *state, uint32_t goal,
                        struct fs_route *route) {
    const struct fs_frame *last = walk->frame;
    while (last->caller && fs_node_is_stub_of(walk->graph, last->node, goal))
        last = last->caller;
    const struct fs_frame *first = last;
    while (first->caller && !first->caller->is_main && first->caller->entry == first->entry)
        first = first->caller;
    route->path.count = route->path.capacity = last->depth - first->depth + 1;
    route->path.items = FS_NEW(walk->pursuit->arena, struct fs_step, route->path.count);
    for (const struct fs_frame *frame = last; frame != first->caller; frame = frame->caller)
        route->path.items[frame->depth - first->depth] =
            (struct fs_step){.symbol = symbol_of(walk, frame->node),
                             .address = frame->site,
                             .passes_gpu_test = state->tests >> frame->depth & 1};
    if (first->caller && first->caller->is_main && !route->path.items[0].symbol)
        route->path.items[0].symbol = "main";
}

void fs_arrive(struct fs_walk *walk, const struct fs_state *state, uint32_t node) {
    struct fs_goal *goal = goal_of(walk, node);
    struct fs_route *route = goal->route;
    uint32_t entry = walk->frame->entry;
    if (is_off_record(walk))
        return;
    goal->is_touched = true;
    goal->worlds = (goal->last_entry == entry ? goal->worlds : 0) | state->worlds;
    goal->last_entry = entry;
    bool is_new = route->reach != FS_REACH_REACHED;
    if (goal->worlds != FS_ALL_WORLDS)
        return;
    if (is_new)
        record_path(walk, state, node, route);
    route->reach = FS_REACH_REACHED;
    route->from_main = walk->pursuit->is_program;
    fs_name_entry(walk, (struct fs_arrival){node, entry});
}

void fs_name_entry(struct fs_walk *walk, struct fs_arrival arrival) {
    struct fs_route *route = goal_of(walk, arrival.goal)->route;
    if (is_off_record(walk))
        return;
    walk->steps++;
    *FS_PUSH(&walk->scratch, walk->arrivals) = arrival;
    size_t most = route->from_main || walk->names_only_new ? 1 : MOST_ENTRIES_NAMED;
    if (route->entries.count >= most || !is_new_pair(walk, arrival.goal, arrival.entry))
        return;
    const char *start = route->from_main ? route->path.items[0].symbol : NULL;
    *FS_PUSH(walk->pursuit->arena, route->entries) = start ? start : name_of(walk, arrival.entry);
}

bool fs_is_settled(struct fs_walk *walk, uint32_t node) {
    if (walk->marks[node].flags & FS_SETTLED)
        return true;
    EACH_CHILD(child, walk, node) {
        const struct fs_goal *goal = goal_of(walk, child->node);
        walk->interpreter.sets.work++;
        if (goal ? !goal->is_touched : !(walk->marks[child->node].flags & FS_SETTLED))
            return false;
    }
    walk->marks[node].flags |= FS_SETTLED;
    return true;
}

/* A library hands a function to Python or PyTorch by taking its address while it starts. */
static bool is_registration(const struct fs_walk *walk, uint32_t node, const struct fs_edge *edge) {
    const struct fs_node *from = fs_node(walk->graph, edge->from);
    return !walk->pursuit->is_program && edge->kind == FS_REFERENCE_ADDRESS &&
           from->registrar_distance && !walk->marks[node].goal && from->ask_distance != ASKS_ITSELF;
}

static void index_leader(struct fs_walk *walk, uint32_t node) {
    uint64_t address = fs_node(walk->graph, node)->address;
    const struct fs_segment *segment = fs_segment_at(walk->graph->program, address);
    struct fs_extent *data = &walk->leading_data;
    *fs_index_slot(&walk->leaders, address) = node;
    if (segment && fs_node(walk->graph, node)->kind == FS_NODE_DATA && !walk->marks[node].goal)
        *data = (struct fs_extent){data->end ? FS_MIN(data->start, address) : address,
                                   FS_MAX(data->end, segment->address + segment->size)};
}

/* Gives the nodes that lead to the goals, nearest first. A kernel's stubs stand for the kernel. */
static fs_nodes find_leaders(struct fs_walk *walk) {
    struct fs_graph *graph = walk->graph;
    fs_nodes leaders = {0};
    walk->children.count = walk->entries.count = 0;
    FS_PUSH(&walk->scratch, walk->children);
    for (size_t i = 0; i < walk->pursuit->goals.count; i++) {
        uint32_t node = fs_node_at(graph, walk->pursuit->goals.items[i].address);
        if (node) {
            walk->marks[node].goal = (uint32_t)i + 1;
            walk->marks[node].flags |= FS_LEADS;
            *FS_PUSH(&walk->scratch, leaders) = node;
        }
    }
    for (size_t next = 0; next < leaders.count; next++) {
        uint32_t node = leaders.items[next];
        index_leader(walk, node);
        FS_EACH_EDGE(edge, graph, node) {
            struct fs_mark *from = &walk->marks[edge->from];
            bool is_cuda = fs_node(graph, edge->from)->call &&
                           fs_node(graph, edge->from)->call <= FS_CALL_RUNTIME;
            if (edge->from == node || from->goal || is_cuda || (from->flags & FS_CLOSED) ||
                fs_node(graph, edge->from)->is_kernel || !fs_edge_is_real(graph, edge))
                continue;
            if (is_registration(walk, node, edge)) {
                queue_entry(walk, node, SURE);
                continue;
            }
            *FS_PUSH(&walk->scratch, walk->children) = (struct fs_child){node, from->last_child};
            from->last_child = (uint32_t)walk->children.count - 1;
            if (!(from->flags & FS_LEADS))
                *FS_PUSH(&walk->scratch, leaders) = edge->from;
            from->flags |= FS_LEADS;
        }
    }
    return leaders;
}

static bool run_from(struct fs_walk *walk, uint32_t node, bool is_sure, uint64_t steps) {
    if (!walk->cache.memory)
        fs_cache_start(walk);
    if (walk->flow.points.count + walk->flow.landing_count > POINTS_KEPT)
        fs_flow_deinit(&walk->flow);
    walk->interpreter.sets.numbers.size = 0;
    walk->tested = walk->trial_failed = false;
    walk->failed_probe = 0;
    return walk->steps < walk->budget.all &&
           fs_run_entry(walk, node, is_sure ? FS_ALL_WORLDS : 0,
                        FS_MIN(steps, walk->budget.all - walk->steps));
}

/* The family of one of the goals just beneath a function, or 0. */
static uint64_t family_beneath(const struct fs_walk *walk, uint32_t node) {
    enum { DEEPEST = 4 };
    for (int depth = 0; depth < DEEPEST && !goal_of(walk, node); depth++)
        node = walk->children.items[walk->marks[node].last_child].node;
    return goal_of(walk, node) ? goal_of(walk, node)->family : 0;
}

/* When frugal, a few instances of a template stand for the others, which are left undecided. */
static bool is_closed(struct fs_walk *walk, uint32_t node) {
    const struct fs_node *function = fs_node(walk->graph, node);
    bool leads_on = walk->marks[node].goal;
    EACH_CHILD(child, walk, node)
    leads_on |= fs_leads(walk, child->node);
    if (!leads_on || walk->marks[node].goal || !function->ask_distance ||
        function->ask_distance > NEAR_QUESTION)
        return false;
    uint64_t family = walk->pursuit->is_frugal ? family_beneath(walk, node) : 0;
    if (family && fs_index_get(&walk->closed_kin, family) >= ENOUGH_CLOSED_KIN) {
        fs_mark_beneath(walk, node, FS_SPOILT);
        return true;
    }
    if (walk->steps > walk->budget.all / 2)
        return false;
    bool is_shut = run_from(walk, node, true, walk->budget.trial) && !walk->trial_failed &&
                   walk->tested && !walk->failed_probe;
    uint32_t *streak = fs_index_slot(&walk->closed_kin, family);
    *streak = is_shut ? *streak + 1 : 0;
    return is_shut;
}

/*
 * Most tests of the GPU lie just above the launches that they guard. Trying those functions on
 * their own first spares the walk all that lies above them. Gives the leaders that are left.
 */
static fs_nodes close_guards(struct fs_walk *walk, fs_nodes leaders) {
    walk->is_trial = true;
    FS_EACH(node, leaders)
        if (is_closed(walk, *node)) {
            fs_mark_beneath(walk, *node, FS_COVERED);
            fs_mark_beneath(walk, *node, FS_GUARDED);
            walk->marks[*node].flags ^= FS_LEADS | FS_CLOSED;
        }
    walk->is_trial = false;
    FS_EACH(node, leaders) {
        struct fs_mark *mark = &walk->marks[*node];
        mark->flags &= (uint16_t)~FS_LEADS;
        mark->last_child = mark->queued = 0;
    }
    return find_leaders(walk);
}

static void walk_entry(struct fs_walk *walk, uint32_t node, bool is_sure) {
    if (goal_of(walk, node)) {
        goal_of(walk, node)->is_touched = true;
        return;
    }
    if (fs_node(walk->graph, node)->kind == FS_NODE_DATA) {
        EACH_CHILD(child, walk, node)
        queue_entry(walk, child->node, is_sure ? SURE : UNSURE);
        return;
    }
    if (walk->pursuit->sm == FS_ANY_GPU) {
        fs_mark_beneath(walk, node, FS_COVERED);
        fs_mark_beneath(walk, node, FS_SPOILT);
        return;
    }
    if (!run_from(walk, node, is_sure, walk->budget.entry))
        fs_mark_beneath(walk, node, FS_SPOILT);
    fs_mark_beneath(walk, node, FS_COVERED);
    if (walk->tested)
        fs_mark_beneath(walk, node, FS_GUARDED);
}

/* Sure entries go first, so that the budget is spent on them. */
static void walk_queued(struct fs_walk *walk) {
    for (size_t next[] = {0, 0}; next[1] < walk->entries.count;) {
        bool is_sure = next[0] < walk->entries.count;
        uint32_t node = walk->entries.items[next[!is_sure]++];
        if ((walk->marks[node].queued == SURE) == is_sure)
            walk_entry(walk, node, is_sure);
    }
    walk->entries.count = 0;
}

static bool has_leading_caller(struct fs_walk *walk, uint32_t node) {
    FS_EACH_EDGE(edge, walk->graph, node)
    if (edge->from != node && fs_leads(walk, edge->from) && fs_edge_is_real(walk->graph, edge))
        return true;
    return false;
}

static bool is_stub(struct fs_walk *walk, uint32_t node) {
    const struct fs_child *child = &walk->children.items[walk->marks[node].last_child];
    return walk->marks[node].goal ||
           (walk->marks[child->node].goal && fs_node_is_stub_of(walk->graph, node, child->node)) ||
           fs_span_has(
               fs_code_name(walk->graph->code, fs_symbol_at(walk->graph->program,
                                                            fs_node(walk->graph, node)->address)),
               FS_LITERAL("__device_stub_"));
}

/* A weak symbol is a template's instance, which other files may or may not call. */
static uint8_t certainty_as_export(struct fs_walk *walk, uint32_t node) {
    const struct fs_symbol *symbol =
        fs_symbol_at(walk->graph->program, fs_node(walk->graph, node)->address);
    if (!symbol || !symbol->exported || is_stub(walk, node))
        return 0;
    return symbol->weak || !symbol->is_function ? UNSURE : SURE;
}

static void mark_wanted(struct fs_walk *walk, fs_nodes leaders) {
    fs_nodes wanted = {0};
    FS_EACH(node, leaders)
        walk->marks[*node].flags &= (uint16_t)~FS_WANTED;
    FS_EACH(node, leaders)
        if (goal_of(walk, *node) && goal_of(walk, *node)->route->reach != FS_REACH_REACHED)
            *FS_PUSH(&walk->scratch, wanted) = *node;
    for (size_t next = 0; next < wanted.count; next++) {
        uint32_t node = wanted.items[next];
        FS_EACH_EDGE(edge, walk->graph, node)
        if ((walk->marks[edge->from].flags & (FS_LEADS | FS_WANTED)) == FS_LEADS) {
            walk->marks[edge->from].flags |= FS_WANTED;
            *FS_PUSH(&walk->scratch, wanted) = edge->from;
        }
    }
}

/*
 * What a library registers is what its users call, so exports are walked only for the goals that
 * are left. One that the library itself calls counts last, unless a test of the GPU is above it.
 */
static void walk_exports(struct fs_walk *walk, fs_nodes leaders) {
    walk_queued(walk);
    mark_wanted(walk, leaders);
    FS_EACH(node, leaders)
        if ((walk->marks[*node].flags & (FS_COVERED | FS_WANTED)) == FS_WANTED &&
            !has_leading_caller(walk, *node))
            queue_entry(walk, *node, certainty_as_export(walk, *node));
    walk_queued(walk);
    mark_wanted(walk, leaders);
    for (size_t i = leaders.count; i-- > 0;) {
        uint32_t node = leaders.items[i];
        unsigned flags = walk->marks[node].flags;
        bool is_covered = flags & FS_COVERED;
        if ((flags & (FS_GUARDED | FS_SPOILT)) || !(flags & FS_WANTED))
            continue;
        uint8_t certainty = certainty_as_export(walk, node);
        walk->names_only_new = is_covered;
        if (certainty == SURE || !is_covered)
            queue_entry(walk, node, certainty);
        walk_queued(walk);
    }
}

static void queue_start(struct fs_walk *walk, uint64_t address) {
    uint32_t node = fs_node_at(walk->graph, fs_function_at(walk->graph->program, address).start);
    if (fs_leads(walk, node))
        queue_entry(walk, node, SURE);
}

static void name_launchers(struct fs_walk *walk, struct fs_goal *goal) {
    enum { MOST_STUBS = 16 };
    uint32_t stubs[MOST_STUBS] = {fs_node_at(walk->graph, goal->address)};
    for (size_t next = 0, count = 1; next < count; next++)
        FS_EACH_EDGE(edge, walk->graph, stubs[next]) {
            uint32_t node = edge->from;
            if (!(walk->marks[node].flags & FS_COVERED) || goal_of(walk, node) ||
                fs_node(walk->graph, node)->kind != FS_NODE_FUNCTION ||
                !fs_edge_is_real(walk->graph, edge) || !is_new_pair(walk, stubs[0], node))
                continue;
            if (count < MOST_STUBS && fs_node_is_stub_of(walk->graph, node, stubs[0]))
                stubs[count++] = node;
            else if (goal->route->entries.count < MOST_ENTRIES_NAMED)
                *FS_PUSH(walk->pursuit->arena, goal->route->entries) = name_of(walk, node);
        }
}

static void conclude(struct fs_walk *walk, struct fs_goal *goal) {
    if (walk->pursuit->sm == FS_ANY_GPU)
        name_launchers(walk, goal);
    unsigned flags = walk->marks[fs_node_at(walk->graph, goal->address)].flags;
    /* A program that only gives up after a probe fails as surely as one that launches. */
    if (goal->route->reach == FS_REACH_REACHED || goal->is_touched || (flags & FS_SPOILT) ||
        (goal->failed_probe && !goal->has_fallback))
        return;
    goal->route->reach = flags & FS_GUARDED ? FS_REACH_AVOIDED : FS_REACH_UNUSED;
}

static bool matters(void *context, uint64_t number) {
    struct fs_walk *walk = context;
    walk->interpreter.sets.work++;
    return fs_leading_node(walk, number);
}

static unsigned on_loss(void *context, const struct fs_state *state, struct fs_value value) {
    return fs_lose(context, state, value, FS_INTO_MEMORY);
}

static void on_store(void *context, struct fs_state *state, struct fs_value address, unsigned size,
                     struct fs_value value) {
    struct fs_walk *walk = context;
    const struct fs_program *program = walk->graph->program;
    if (fs_is_number(value) && size == sizeof(uint64_t) &&
        fs_function_at(program, value.number).start)
        state->stored_function = value.number;
    if (walk->cache.is_studying)
        fs_cache_note_store(walk, state, address, size, value);
    else if (!fs_is_own(address) && address.base != FS_BASE_THREAD && size == sizeof(uint64_t))
        fs_lose(walk, state, value,
                fs_is_number(address) && fs_import_at(program, address.number) ? FS_INTO_OTHER_FILE
                                                                               : FS_INTO_MEMORY);
}

static void walk_deinit(struct fs_walk *walk) {
    fs_cache_deinit(walk);
    fs_flow_deinit(&walk->flow);
    fs_index_deinit(&walk->outcome_numbers);
    fs_index_deinit(&walk->symbol_numbers);
    fs_index_deinit(&walk->named);
    fs_index_deinit(&walk->leaders);
    fs_index_deinit(&walk->closed_kin);
    fs_buffer_deinit(&walk->interpreter.sets.numbers);
    fs_arena_deinit(&walk->scratch);
}

void fs_pursue(struct fs_graph *graph, struct fs_pursuit *pursuit) {
    struct fs_walk walk = {.graph = graph, .pursuit = pursuit, .flow = {.code = graph->code}};
    walk.interpreter = (struct fs_interpreter){.code = graph->code,
                                               .context = &walk,
                                               .recall = fs_cache_recall,
                                               .on_store = on_store,
                                               .matters = matters,
                                               .on_loss = on_loss};
    walk.budget = pursuit->is_program  ? program_budget
                  : pursuit->is_frugal ? frugal_budget
                                       : library_budget;
    walk.marks = FS_NEW(&walk.scratch, struct fs_mark, fs_node_count(graph));
    FS_EACH(goal, pursuit->goals)
        goal->route = FS_NEW(pursuit->arena, struct fs_route, 1);
    fs_nodes leaders = find_leaders(&walk);
    if (!pursuit->is_program && pursuit->sm != FS_ANY_GPU)
        leaders = close_guards(&walk, leaders);
    queue_start(&walk, graph->program->entry);
    FS_EACH(initializer, graph->program->initializers)
        queue_start(&walk, *initializer);
    if (!pursuit->is_program)
        walk_exports(&walk, leaders);
    for (size_t done = 0; walk.entries.count;) {
        walk_queued(&walk);
        for (; walk.is_blind && done < walk.deferred.count; done++)
            queue_entry(&walk, walk.deferred.items[done], UNSURE);
    }
    FS_EACH(goal, pursuit->goals)
        conclude(&walk, goal);
    pursuit->steps = walk.steps;
    walk_deinit(&walk);
}

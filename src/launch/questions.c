#include "launch/questions.h"

#include "cuda/device_names.h"
#include "launch/graph/search.h"
#include "launch/program/lines.h"
#include "launch/walk/causes.h"
#include "launch/walk/excesses.h"

#include <stdlib.h>

/* A registered symbol, in a table that is sorted by the names' hashes. Names may repeat. */
struct hashed_symbol {
    uint64_t hash;
    const struct fs_registered_symbol *symbol;
    const struct fs_registered_unit *wrapper;
};
typedef FS_ARRAY(struct hashed_symbol) symbol_table;

static symbol_table hash_symbols(struct fs_arena *scratch, const struct fs_host_code *host) {
    symbol_table symbols = {0};
    FS_EACH(wrapper, host->start_up.wrappers)
        FS_EACH(symbol, wrapper->symbols)
            if (wrapper->is_understood)
                *FS_PUSH(scratch, symbols) = (struct hashed_symbol){
                    fs_span_hash(fs_code_string(host->code, symbol->name), 0), symbol, wrapper};
    FS_SORT(symbols, fs_order_addresses);
    return symbols;
}

/* The walk for one capability: its goals, and which of them each question stands for. */
struct capability_round {
    struct fs_graph *graph;
    struct fs_reach_query query;
    struct fs_arena scratch;
    struct fs_index goal_numbers;
    FS_ARRAY(struct question_goal {
        struct fs_route **route;
        uint32_t goal;        /* from 1; 0 for a question that nothing can use */
        uint32_t other_units; /* that register the same stub */
    }) links;
};

static void add_goal(struct capability_round *round, struct fs_route **route, uint64_t address,
                     struct fs_launch_question question) {
    uint32_t *number = fs_index_slot(&round->goal_numbers, address);
    if (!*number) {
        *FS_PUSH(&round->scratch, round->query.goals) = (struct fs_goal){
            .address = address,
            .template_hash = question.symbol ? fs_template_of(fs_span_of(question.symbol)) : 0,
            .cannot_load = question.cannot_load,
            .virtual_sm = question.virtual_sm,
            .body = question.body};
        *number = (uint32_t)round->query.goals.count;
    }
    *FS_PUSH(&round->scratch, round->links) =
        (struct question_goal){.route = route, .goal = *number};
}

static void add_symbol(struct capability_round *round, const struct fs_asked_file *file,
                       size_t answer, const struct fs_registered_symbol *symbol) {
    uint64_t address =
        symbol->handle < FS_PART_SPACING ? file->base + symbol->handle : symbol->handle;
    add_goal(round, &file->routes[answer], address, file->answers.items[answer].question);
}

/* A kernel of a device link may be asked about under any of the link's units. */
static void add_kernel(struct capability_round *round, const struct fs_asked_file *file,
                       size_t answer, symbol_table symbols) {
    enum { MOST_NAMESAKES = 4096 };
    struct fs_launch_question question = file->answers.items[answer].question;
    const struct fs_registered_unit *own = file->host->of_unit[question.unit];
    uint64_t hash = fs_span_hash(fs_span_of(question.symbol), 0);
    size_t links = round->links.count;
    size_t last = FS_COUNT_UP_TO(symbols, hash);
    size_t at = last;
    for (; at > 0 && symbols.items[at - 1].hash == hash && last - at < MOST_NAMESAKES; at--) {
        const struct hashed_symbol *named = &symbols.items[at - 1];
        if (own && !own->is_link && !own->is_linked ? named->wrapper == own
                                                    : named->wrapper->is_link)
            add_symbol(round, file, answer, named->symbol);
    }
    for (size_t i = at; i < last && round->links.count == links + 1; i++) {
        const struct hashed_symbol *named = &symbols.items[i];
        struct question_goal *link = &round->links.items[links];
        link->other_units +=
            named->wrapper != own && !named->wrapper->is_link && !named->wrapper->is_linked &&
            file->base + named->symbol->handle == round->query.goals.items[link->goal - 1].address;
    }
    if (own && round->links.count == links && last - at < MOST_NAMESAKES)
        *FS_PUSH(&round->scratch, round->links) =
            (struct question_goal){.route = &file->routes[answer]};
}

/*
 * Adds the unit's variables as goals. If no question names a kernel of the unit, the asker did not
 * know their names, and the kernels are added too.
 */
static void add_variables(struct capability_round *round, const struct fs_asked_file *file,
                          size_t answer) {
    const struct fs_launch_answer *asked = &file->answers.items[answer];
    const struct fs_registered_unit *own = file->host->of_unit[asked->question.unit];
    bool names_kernels = answer + 1 < file->answers.count &&
                         asked[1].question.sm == asked->question.sm &&
                         asked[1].question.unit == asked->question.unit;
    if (!own)
        return;
    *FS_PUSH(&round->scratch, round->links) =
        (struct question_goal){.route = &file->routes[answer]};
    FS_EACH(symbol, own->symbols)
        if (symbol->is_variable || !names_kernels)
            add_symbol(round, file, answer, symbol);
}

static void add_cuda_function(struct capability_round *round, const struct fs_asked_file *file,
                              size_t answer) {
    const char *name = file->answers.items[answer].question.symbol;
    FS_EACH(function, round->graph->cuda_functions)
        if (name && strcmp(function->name, name) == 0)
            add_goal(round, &file->routes[answer],
                     fs_get_node(round->graph, function->node)->address,
                     (struct fs_launch_question){0});
}

/* Also makes each step's address one within its own file. */
static void describe_path(struct fs_arena *arena, struct fs_asked_file *files,
                          const struct fs_route *route) {
    FS_EACH(step, route->path) {
        struct fs_asked_file *file = &files[step->address / FS_PART_SPACING];
        struct fs_program *program = &file->host->program;
        step->address -= file->base;
        if (!file->has_sought_lines && file->host->is_linked_elf)
            file->lines = fs_lines_open(program->arena, &program->source);
        file->has_sought_lines = true;
        fs_lines_describe(file->lines, step->address, arena, step);
    }
}

/*
 * Gives each question the worst route of its goals. Units that each have an instance of one
 * template share its stub, and it is not known whose code the runtime picks. Unless all of them
 * lack the kernel, reaching that stub is therefore undecided.
 */
static void finish_round(struct capability_round *round, struct fs_asked_file *files) {
    struct fs_route *unused = FS_NEW(round->query.arena, struct fs_route, 1);
    unused->reach = FS_REACH_UNUSED;
    FS_EACH(goal, round->query.goals)
        describe_path(round->query.arena, files, goal->route);
    struct fs_route *undecided = FS_NEW(round->query.arena, struct fs_route, 1);
    undecided->doubt = FS_DOUBT_SHARED_STUB;
    size_t *questions = FS_NEW(&round->scratch, size_t, round->query.goals.count + 1);
    FS_EACH(link, round->links)
        questions[link->goal]++;
    FS_EACH(link, round->links) {
        struct fs_route *route =
            link->goal ? round->query.goals.items[link->goal - 1].route : unused;
        if (route->reach == FS_REACH_REACHED && questions[link->goal] <= link->other_units)
            route = undecided;
        if (fs_route_weight(route) > fs_route_weight(*link->route))
            *link->route = route;
    }
    fs_index_deinit(&round->goal_numbers);
    fs_arena_deinit(&round->scratch);
}

static void add_questions(struct capability_round *round, const struct fs_asked_file *file,
                          symbol_table symbols) {
    for (size_t i = 0; i < file->answers.count; i++) {
        struct fs_launch_question question = file->answers.items[i].question;
        if (question.sm != round->query.sm)
            continue;
        if (question.unit == FS_CUDA_FUNCTION)
            add_cuda_function(round, file, i);
        else if (question.symbol)
            add_kernel(round, file, i, symbols);
        else
            add_variables(round, file, i);
    }
}

static void answer_round(void *context, size_t index) {
    struct capability_round *round = (struct capability_round *)context + index;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_graph own = *round->graph;
    if (index)
        own.code = fs_code_create(&scratch, own.program);
    if (!round->query.checks_limits) {
        fs_walk_with_causes(&own, &round->query);
    } else if (round->query.sm == FS_ANY_GPU) {
        fs_sample_launches(&own, &round->query);
    } else {
        fs_walk_to_excesses(&own, &round->query);
    }
}

static int order_largest_first(const void *left, const void *right) {
    const struct fs_reach_query *a = &((const struct capability_round *)left)->query;
    const struct fs_reach_query *b = &((const struct capability_round *)right)->query;
    return FS_ORDER(b->goals.count, a->goals.count) ?: FS_ORDER(a->sm, b->sm);
}

void fs_follow_questions(struct fs_pool *pool, struct fs_graph *graph, struct fs_reach_query model,
                         struct fs_asked_file *files, size_t file_count) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    symbol_table *symbols = FS_NEW(&scratch, symbol_table, file_count);
    fs_numbers sms = {0};
    for (size_t i = 0; i < file_count; i++) {
        symbols[i] = hash_symbols(&scratch, files[i].host);
        FS_EACH(answer, files[i].answers)
            fs_numbers_add(&scratch, &sms, answer->question.sm);
    }
    FS_ARRAY(struct capability_round) rounds = {0};
    FS_EACH(sm, sms) {
        struct capability_round *round = FS_PUSH(&scratch, rounds);
        *round = (struct capability_round){.graph = graph, .query = model};
        round->query.sm = *sm;
        for (size_t i = 0; i < file_count; i++)
            add_questions(round, &files[i], symbols[i]);
    }
    FS_SORT(rounds, order_largest_first);
    fs_pool_for(fs_pool_if_large(pool, graph->program), rounds.count, answer_round, rounds.items);
    FS_EACH(round, rounds)
        finish_round(round, files);
}

void fs_answer_alone(struct fs_pool *pool, struct fs_graph *graph, struct fs_reach_query model,
                     struct fs_host_code *host, fs_launch_answers answers) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_asked_file asked = {.host = host,
                                  .answers = answers,
                                  .routes = FS_NEW(&scratch, struct fs_route *, answers.count)};
    fs_follow_questions(pool, graph, model, &asked, 1);
    for (size_t i = 0; i < answers.count; i++)
        answers.items[i].route = asked.routes[i];
}

fs_launch_answers fs_list_questions(struct fs_arena *arena, fs_launch_questions questions) {
    fs_launch_answers answers = {0};
    FS_EACH(question, questions)
        FS_PUSH(arena, answers)->question = *question;
    FS_SORT(answers, fs_launch_answer_order);
    size_t kept = 0;
    FS_EACH(answer, answers)
        if (kept && fs_launch_answer_order(&answers.items[kept - 1], answer) == 0)
            answers.items[kept - 1].question.cannot_load &= answer->question.cannot_load;
        else
            answers.items[kept++] = *answer;
    answers.count = kept;
    return answers;
}

static int order_hashes(const void *a, const void *b) {
    return FS_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

void fs_doubt_device_launches(struct fs_arena *arena, const struct fs_file *file,
                              fs_launch_answers answers) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_link_names launched = {0};
    FS_EACH(unit, file->units)
        FS_EACH(image, unit->images)
            if (fs_image_content(image))
                FS_EACH(hash, image->content->module.launched)
                    *FS_PUSH(&scratch, launched) = *hash;
    if (!launched.count)
        return;
    FS_SORT(launched, order_hashes);
    struct fs_route *undecided = FS_NEW(arena, struct fs_route, 1);
    undecided->doubt = FS_DOUBT_DEVICE_LAUNCH;
    for (size_t i = 0; i < answers.count; i++) {
        const char *symbol = answers.items[i].question.symbol;
        uint32_t hash = symbol ? fs_link_name_hash(fs_span_of(symbol)) : 0;
        if (symbol && fs_route_weight(answers.items[i].route) < fs_route_weight(undecided) &&
            bsearch(&hash, launched.items, launched.count, sizeof hash, order_hashes))
            answers.items[i].route = undecided;
    }
}

/*
 * The code is searched in batches. One thread passes the last batch's results to `take`, while the
 * others search the next batch.
 */
#include "launch/graph/search.h"

enum { MOST_SLICES = 32, SLICES_A_JOB = 4, SLICE_BYTES = 256 << 10 };
#define MOST_CODE_BYTES ((uint64_t)1 << 30)

/* Whole functions that follow each other in one segment. */
struct code_slice {
    struct fs_extent extent;
    FS_ARRAY(struct fs_searched_function) functions;
    fs_destinations destinations;
};

struct program_search {
    const struct fs_program *program;
    bool (*take)(void *context, const struct fs_searched_function *function);
    void *context;
    bool is_stopped;
    size_t segment; /* the next slice begins in this one, */
    uint64_t done;  /* this far from its start */
    struct fs_resolver resolvers[MOST_SLICES];
    struct code_slice *searching, *finished;
    size_t searching_count, finished_count;
};

static bool next_extent(struct program_search *search, struct fs_extent *extent) {
    const struct fs_program *program = search->program;
    for (; search->segment < program->segments.count; search->segment++, search->done = 0) {
        const struct fs_segment *segment = &program->segments.items[search->segment];
        if (!segment->executable || segment->holds_thunks || search->done >= segment->stored)
            continue;
        uint64_t last = segment->address + FS_MIN(search->done + SLICE_BYTES, segment->stored) - 1;
        *extent = (struct fs_extent){segment->address + search->done,
                                     FS_MAX(fs_function_at(program, last).end, last + 1)};
        search->done = extent->end - segment->address;
        return true;
    }
    return false;
}

static void search_slice(struct fs_resolver *resolver, struct code_slice *slice) {
    const struct fs_program *program = resolver->code->program;
    fs_addresses starts = program->function_starts;
    const struct fs_segment *segment = fs_segment_at(program, slice->extent.start);
    slice->functions.count = slice->destinations.count = 0;
    resolver->found = slice->destinations;
    size_t node = segment ? fs_function_number(program, segment, slice->extent.start) : 0;
    for (; node && node <= starts.count && starts.items[node - 1] < slice->extent.end; node++) {
        struct fs_extent extent = {starts.items[node - 1], slice->extent.end};
        if (node < starts.count)
            extent.end = FS_MIN(extent.end, starts.items[node]);
        size_t before = resolver->found.count;
        fs_resolve_function(resolver, extent);
        *FS_PUSH(resolver->arena, slice->functions) = (struct fs_searched_function){
            extent, (uint32_t)node, {.count = resolver->found.count - before}};
    }
    slice->destinations = resolver->found;
}

static void hand_over(struct program_search *search, const struct code_slice *slice) {
    size_t first = 0;
    FS_EACH(function, slice->functions) {
        if (!function->destinations.count)
            continue;
        function->destinations.items = &slice->destinations.items[first];
        first += function->destinations.count;
        search->is_stopped = search->is_stopped || !search->take(search->context, function);
    }
}

static void step(void *context, size_t index) {
    struct program_search *search = context;
    if (index)
        search_slice(&search->resolvers[index - 1], &search->searching[index - 1]);
    for (size_t i = 0; !index && i < search->finished_count; i++)
        hand_over(search, &search->finished[i]);
}

static uint64_t code_bytes(const struct fs_program *program) {
    uint64_t total = 0;
    FS_EACH(segment, program->segments)
        total += segment->executable ? segment->stored : 0;
    return total;
}

struct fs_pool *fs_pool_if_large(struct fs_pool *pool, const struct fs_program *program) {
    enum { WORTH_SHARING_BYTES = 256 << 10 };
    return code_bytes(program) > WORTH_SHARING_BYTES ? pool : NULL;
}

bool fs_search_program(struct fs_pool *pool, struct fs_code *code,
                       const struct fs_start_up *start_up,
                       bool (*take)(void *context, const struct fs_searched_function *function),
                       void *context) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const struct fs_program *program = code->program;
    pool = fs_pool_if_large(pool, program);
    size_t slices = pool ? FS_MIN(SLICES_A_JOB * fs_pool_jobs(pool), MOST_SLICES) : 1;
    struct code_slice batches[2][MOST_SLICES] = {0};
    struct program_search search = {program, take, context,
                                    .is_stopped = code_bytes(program) > MOST_CODE_BYTES};
    for (size_t i = 0; i < slices; i++)
        search.resolvers[i] = (struct fs_resolver){pool ? fs_code_create(&scratch, program) : code,
                                                   start_up, .arena = &scratch};
    for (size_t turn = 0; !search.is_stopped && (!turn || search.searching_count); turn++) {
        search.finished = search.searching;
        search.finished_count = search.searching_count;
        search.searching = batches[turn % 2];
        search.searching_count = 0;
        while (search.searching_count < slices &&
               next_extent(&search, &search.searching[search.searching_count].extent))
            search.searching_count++;
        fs_pool_for(pool, 1 + search.searching_count, step, &search);
    }
    return !search.is_stopped;
}

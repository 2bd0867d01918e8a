#include "launch/walk/core/sizes.h"

enum { WORD = 8, INT = 4, DIM3 = 12 };
/* Offsets in cudaLaunchConfig_t. */
enum {
    GRID = 0,
    BLOCK = 12,
    SHARED = 24,
    ATTRIBUTES = 40,
    ATTRIBUTE_COUNT = 48,
    CONFIG_BYTES = 56
};

/* Windows passes a dim3 by its address, and the others in two registers. Gives the next index. */
static unsigned keep_dim3(struct fs_walker *walker, struct fs_state *state, unsigned index,
                          struct fs_value to) {
    struct fs_interpreter *interpreter = &walker->interpreter;
    struct fs_value first = fs_argument(interpreter, state, index);
    if (walker->graph->program->convention == &fs_x86_64_windows) {
        fs_copy_memory(interpreter, state, to, first, fs_known(DIM3, 0));
        return index + 1;
    }
    fs_write_memory(interpreter, state, to, WORD, first);
    fs_write_memory(interpreter, state, fs_offset_by(to, WORD), INT,
                    fs_narrow(&interpreter->sets, fs_argument(interpreter, state, index + 1), INT));
    return index + 2;
}

void fs_keep_sizes(struct fs_walker *walker, struct fs_state *state, unsigned first,
                   bool has_argument_array) {
    if (!fs_checks_limits(walker))
        return;
    unsigned next = keep_dim3(walker, state, first, fs_offset_by(FS_NEXT_LAUNCH, GRID));
    next = keep_dim3(walker, state, next, fs_offset_by(FS_NEXT_LAUNCH, BLOCK));
    fs_write_memory(&walker->interpreter, state, fs_offset_by(FS_NEXT_LAUNCH, SHARED), WORD,
                    fs_argument(&walker->interpreter, state, next + has_argument_array));
    fs_write_memory(&walker->interpreter, state, fs_offset_by(FS_NEXT_LAUNCH, ATTRIBUTE_COUNT), INT,
                    fs_known(0, 0));
}

void fs_hand_back_sizes(struct fs_walker *walker, struct fs_state *state) {
    static const struct {
        int64_t offset;
        uint64_t size;
    } fields[] = {{GRID, DIM3}, {BLOCK, DIM3}, {SHARED, WORD}};
    for (unsigned i = 0; i < FS_COUNT(fields); i++)
        fs_copy_memory(&walker->interpreter, state, fs_argument(&walker->interpreter, state, i),
                       fs_offset_by(FS_NEXT_LAUNCH, fields[i].offset), fs_known(fields[i].size, 0));
}

void fs_forget_sizes(struct fs_walker *walker, struct fs_state *state) {
    if (fs_checks_limits(walker))
        fs_erase_memory(&walker->interpreter, state, FS_NEXT_LAUNCH, CONFIG_BYTES);
}

static bool is_constant(struct fs_value value) {
    return fs_is_number(value) && !(value.marks & (FS_STALE | FS_DOUBTFUL | FS_FROM_TABLE));
}

struct size_reader {
    struct fs_walker *walker;
    const struct fs_state *state;
    bool has_unknown, may_be_constant;
    bool last_was_choice; /* the last size that was read is one of several */
};

/*
 * Gives 0 unless the size is a constant. The first, cheap search for suspect launches is less
 * strict: it takes the largest number that the size may be.
 * A negative size is not believed, since it comes from a counter on a path that cannot be taken.
 */
static uint64_t read_size(struct size_reader *reader, struct fs_value address, int64_t offset) {
    struct fs_interpreter *interpreter = &reader->walker->interpreter;
    struct fs_value value =
        fs_read_memory(interpreter, reader->state, fs_offset_by(address, offset), INT);
    reader->last_was_choice = !fs_is_number(value);
    reader->may_be_constant |=
        !fs_is_number(value) && (reader->walker->tested || (value.marks & FS_DOUBTFUL));
    if (fs_is_listed(value) && (is_constant(value) || fs_is_sampling(reader->walker))) {
        uint64_t size = fs_number_at(&interpreter->sets, value, fs_number_count(value) - 1);
        if (size <= INT32_MAX)
            return size;
    }
    reader->has_unknown = true;
    reader->may_be_constant |= (value.marks & FS_FROM_CALLER) != 0;
    return 0;
}

/*
 * A dimension that is not known is at least 1. Where a sample has several choices for two of them,
 * the largest ones seldom go together, so only the larger of those counts.
 */
static uint64_t least_volume(struct size_reader *reader, struct fs_value dim3) {
    uint64_t volume = 1;
    uint64_t choice = 1;
    for (int64_t axis = 0; axis < 3; axis++) {
        uint64_t size = read_size(reader, dim3, axis * INT) ?: 1;
        if (reader->last_was_choice)
            choice = FS_MAX(choice, size);
        else
            volume = FS_MIN(volume * size, UINT32_MAX);
    }
    return FS_MIN(volume * choice, UINT32_MAX);
}

static void read_attributes(struct size_reader *reader, struct fs_value config,
                            struct fs_launch_sizes *sizes) {
    /* Of cudaLaunchAttribute. Kinds after those of CUDA 13.0 can lift limits for one launch. */
    enum { BYTES = 72, VALUE = 8, CLUSTER_DIMENSION = 4, LAST_KNOWN = 16, MOST_READ = 8 };
    struct size_reader own = {.walker = reader->walker, .state = reader->state};
    uint64_t count = read_size(&own, config, ATTRIBUTE_COUNT);
    struct fs_value list = count ? fs_read_memory(&own.walker->interpreter, own.state,
                                                  fs_offset_by(config, ATTRIBUTES), WORD)
                                 : config;
    for (int64_t i = 0; i < (int64_t)FS_MIN(count, MOST_READ); i++) {
        uint64_t kind = read_size(&own, list, i * BYTES);
        sizes->may_opt_in |= kind > LAST_KNOWN;
        if (kind == CLUSTER_DIMENSION)
            sizes->cluster_blocks = least_volume(reader, fs_offset_by(list, i * BYTES + VALUE));
    }
    sizes->may_opt_in |= own.has_unknown || count > MOST_READ;
}

struct fs_launch_sizes fs_read_sizes(struct fs_walker *walker, const struct fs_state *state,
                                     struct fs_value address) {
    struct size_reader reader = {.walker = walker, .state = state};
    struct fs_launch_sizes sizes = {.grid_height = read_size(&reader, address, GRID + INT)};
    uint64_t grid_depth = read_size(&reader, address, GRID + 2 * INT);
    sizes.grid_height = FS_MAX(sizes.grid_height, grid_depth);
    reader.has_unknown = reader.may_be_constant = false; /* Grids nearly always depend on input. */
    sizes.threads = least_volume(&reader, fs_offset_by(address, BLOCK));
    sizes.block_depth = read_size(&reader, address, BLOCK + 2 * INT);
    sizes.dynamic_shared = read_size(&reader, address, SHARED);
    read_attributes(&reader, address, &sizes);
    sizes.has_unknown = reader.has_unknown;
    /* A sample that starts at a stub has not seen the stub's caller choose the sizes. */
    sizes.may_be_constant = reader.may_be_constant || !fs_has_written(state, address, CONFIG_BYTES);
    return sizes;
}

/* A path keeps its opt-in for each goal behind the sizes of the next launch. */
static struct fs_value opt_in_place(const struct fs_walker *walker, const struct fs_goal *goal) {
    return fs_offset_by(FS_NEXT_LAUNCH, CONFIG_BYTES + INT * (goal - walker->query->goals.items));
}

uint64_t fs_opt_in_on_path(struct fs_walker *walker, const struct fs_state *state,
                           const struct fs_goal *goal) {
    struct fs_value place = opt_in_place(walker, goal);
    if (!fs_has_written(state, place, INT))
        return 0;
    struct fs_value bytes = fs_read_memory(&walker->interpreter, state, place, INT);
    return fs_is_listed(bytes) ? fs_number_at(&walker->interpreter.sets, bytes, 0) : 0;
}

bool fs_opt_in(struct fs_walker *walker, struct fs_state *state, struct fs_goal *goal,
               struct fs_value attribute, struct fs_value value) {
    /* Of cudaFuncAttribute. */
    enum { DYNAMIC_SHARED = 8, NON_PORTABLE_CLUSTER = 14 };
    struct fs_opt_ins *seen = &goal->seen.opt_ins;
    if (!is_constant(attribute)) {
        *seen = FS_ALL_OPT_INS;
    } else if ((uint32_t)attribute.number == NON_PORTABLE_CLUSTER) {
        seen->large_clusters = true;
    } else if ((uint32_t)attribute.number == DYNAMIC_SHARED && !is_constant(value)) {
        seen->dynamic_shared = UINT64_MAX;
    } else if ((uint32_t)attribute.number == DYNAMIC_SHARED) {
        uint64_t bytes = (uint32_t)value.number;
        if (goal->body && !fs_is_sampling(walker) &&
            bytes > fs_most_dynamic_shared(goal->body, walker->query->sm))
            return false;
        seen->dynamic_shared = FS_MAX(seen->dynamic_shared, bytes);
        seen->replaces_default |= bytes != 0;
        if (state && (goal->opt_ins.replaces_default || fs_is_sampling(walker)))
            fs_write_memory(&walker->interpreter, state, opt_in_place(walker, goal), INT,
                            fs_known(bytes, 0));
    }
    return true;
}

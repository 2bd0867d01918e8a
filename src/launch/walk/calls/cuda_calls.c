#include "launch/walk/calls/cuda_calls.h"

#include "cuda/properties.h"
#include "launch/walk/core/footprint.h"
#include "launch/walk/core/gpu.h"
#include "launch/walk/core/replay.h"
#include "launch/walk/core/routes.h"
#include "launch/walk/core/sizes.h"

enum { WORD = 8, INT = 4, ARGUMENTS = 6 };
enum { SUCCESS, INVALID_VALUE, NO_KERNEL_IMAGE = 209 };

/* One call of a CUDA function. */
struct cuda_call {
    struct fs_walker *walker;
    struct fs_interpreter *interpreter;
    struct fs_state *state;
    struct fs_value arguments[ARGUMENTS];
};

bool fs_looks_like_attribute_call(struct fs_walker *walker, const struct fs_state *state) {
    struct fs_value place = fs_argument(&walker->interpreter, state, 0);
    struct fs_value attribute = fs_argument(&walker->interpreter, state, 1);
    return fs_is_number(attribute) &&
           (fs_is_local_address(place) || fs_is_number(place) || place.number) &&
           (attribute.number == FS_ATTRIBUTE_MAJOR || attribute.number == FS_ATTRIBUTE_MINOR);
}

/* The goal that is one of the value's numbers, or 0. */
static uint32_t goal_node(const struct cuda_call *call, struct fs_value value, size_t index) {
    const struct fs_slice *slice = &call->walker->slice;
    uint32_t node = fs_slice_node_at(slice, fs_number_at(&call->interpreter->sets, value, index));
    return fs_goal_of(slice, node) ? node : 0;
}

static void write_result(const struct cuda_call *call, unsigned argument, unsigned size,
                         struct fs_value value) {
    fs_write_memory(call->interpreter, call->state, call->arguments[argument], size, value);
}

static void refuse(struct fs_walker *walker, struct fs_state *state, uint32_t node,
                   enum fs_refusal refusal) {
    if (walker->is_priming)
        return;
    state->refused_goal = node;
    state->refusal = (uint8_t)refusal;
    walker->has_refused = true;
}

/*
 * The status of a call that the GPU refuses. Except in a replay, the walk goes on as if it had
 * succeeded too, in order to see what the program needed it for.
 */
static struct fs_value refused_status(const struct cuda_call *call, uint64_t error) {
    if (fs_is_replaying(call->walker))
        return fs_known(call->state->refusal == FS_REFUSAL_SUPPOSED_AWAY ? SUCCESS : error,
                        FS_REFUSAL);
    uint64_t both[] = {SUCCESS, error};
    return fs_set_of(&call->interpreter->sets, both, FS_COUNT(both), FS_REFUSAL);
}

/* What a kernel's resources allow is ordinary input, unless launches are held against it. */
static struct fs_value resource_value(const struct cuda_call *call) {
    return fs_unknown(call->interpreter->name + 2,
                      fs_checks_limits(call->walker) ? FS_DOUBTFUL : 0);
}

/* cudaFuncGetAttributes, by which a program can find out whether a kernel loads. */
static struct fs_value probe(const struct cuda_call *call) {
    /* Of cudaFuncAttributes. */
    enum { BYTES = 48, MOST_THREADS = 24, PTX_VERSION = 32 };
    struct fs_value attributes = call->arguments[0];
    struct fs_value kernel = call->arguments[1];
    write_result(call, 0, BYTES, fs_doubtful(fs_name_of(kernel)));
    fs_write_memory(call->interpreter, call->state, fs_offset_by(attributes, MOST_THREADS), INT,
                    resource_value(call));
    if (!fs_is_number(kernel))
        return fs_doubtful(call->interpreter->name);
    uint32_t node = goal_node(call, kernel, 0);
    struct fs_goal *goal = fs_goal_of(&call->walker->slice, node);
    if (goal && goal->virtual_sm)
        fs_write_memory(call->interpreter, call->state, fs_offset_by(attributes, PTX_VERSION), INT,
                        fs_known((uint64_t)goal->virtual_sm, FS_FROM_GPU));
    if (!goal || !goal->cannot_load)
        return fs_known(SUCCESS, 0);
    goal->seen.is_refused |= fs_is_on_real_path(call->walker);
    refuse(call->walker, call->state, node, FS_REFUSAL_NOTICED);
    return fs_known(NO_KERNEL_IMAGE, FS_FROM_GPU);
}

static struct fs_value ask(const struct cuda_call *call, enum fs_call_kind kind) {
    struct fs_walker *walker = call->walker;
    const struct fs_value *arguments = call->arguments;
    uint64_t counts[] = {1, 2, 4, 8, 64}; /* of devices: there is at least one */
    switch (kind) {
    case FS_CALL_PROPERTIES:
        fs_write_properties(walker, call->state, arguments[0]);
        break;
    case FS_CALL_KEPT_PROPERTIES:
        return FS_KEPT_PROPERTIES;
    case FS_CALL_ATTRIBUTE:
        write_result(call, 0, INT,
                     fs_is_number(arguments[1])
                         ? fs_attribute_value(walker, (uint32_t)arguments[1].number)
                         : fs_doubtful(call->interpreter->name));
        break;
    case FS_CALL_CAPABILITY:
        write_result(call, 0, INT, fs_attribute_value(walker, FS_ATTRIBUTE_MAJOR));
        write_result(call, 1, INT, fs_attribute_value(walker, FS_ATTRIBUTE_MINOR));
        break;
    case FS_CALL_PROBE:
        return probe(call);
    case FS_CALL_DESCRIPTION:
        for (unsigned i = 0; i < 3; i++)
            if (fs_is_local_address(arguments[i]) || (!i && fs_is_number(arguments[0])))
                write_result(call, i, INT, fs_doubtful(call->interpreter->name + i));
        break;
    case FS_CALL_DEVICE:
        /* The first device stands for all, but a test of its number may go either way. */
        write_result(call, 0, INT, fs_known(0, FS_STALE));
        break;
    default:
        write_result(call, 0, INT,
                     fs_set_of(&call->interpreter->sets, counts, FS_COUNT(counts), 0));
    }
    return fs_known(SUCCESS, 0);
}

/* Setting a kernel's attributes, or asking for its occupancy, loads its unit. */
static struct fs_value load_kernel(const struct cuda_call *call, struct fs_value kernel,
                                   bool opts_in) {
    struct fs_value status = fs_known(SUCCESS, 0);
    call->walker->query->has_unknown_opt_in |= opts_in && !fs_is_listed(kernel);
    for (size_t i = 0; i < fs_number_count(kernel); i++) {
        uint32_t node = goal_node(call, kernel, i);
        struct fs_goal *goal = fs_goal_of(&call->walker->slice, node);
        if (!goal)
            continue;
        bool is_granted =
            !opts_in || fs_opt_in(call->walker, fs_is_number(kernel) ? call->state : NULL, goal,
                                  call->arguments[1], call->arguments[2]);
        if (is_granted && !goal->cannot_load)
            continue;
        goal->seen.is_refused |= goal->cannot_load && fs_is_on_real_path(call->walker);
        goal->seen.has_failed_opt_in |= !is_granted && fs_is_on_real_path(call->walker);
        refuse(call->walker, call->state, node, fs_replay_refusal(call->walker, call->state, node));
        status = refused_status(call, is_granted ? NO_KERNEL_IMAGE : INVALID_VALUE);
    }
    return status;
}

/* `sizes` is where a launch's cudaLaunchConfig_t lies, or NULL for a use that is no launch. */
static bool use_goals(const struct cuda_call *call, struct fs_value value,
                      const struct fs_value *sizes) {
    struct fs_state *state = call->state;
    uint64_t scenarios = state->scenarios;
    uint8_t doubt = state->doubt;
    bool has_goal = false;
    if (value.base == FS_BASE_SET && (value.marks & FS_DOUBTFUL))
        fs_limit_scenarios(state, 0, fs_doubt_of(value.marks));
    for (size_t i = 0; i < fs_number_count(value); i++) {
        uint32_t node = goal_node(call, value, i);
        if (!node)
            continue;
        has_goal = true;
        if (value.marks & FS_FROM_GPU)
            fs_note_test(call->walker, state);
        fs_use_goal(call->walker, state, node, sizes);
    }
    /*
     * Where the GPU has chosen a kernel that is no goal, it has kept the path from those that are.
     */
    if (value.base == FS_BASE_SET && (value.marks & FS_FROM_GPU))
        fs_note_test(call->walker, state);
    state->scenarios = scenarios;
    state->doubt = doubt;
    return has_goal;
}

void fs_use_goal(struct fs_walker *walker, struct fs_state *state, uint32_t node,
                 const struct fs_value *sizes) {
    struct fs_goal *goal = fs_goal_of(&walker->slice, node);
    if (!fs_checks_limits(walker)) {
        fs_arrive(walker, state, node, (struct fs_excess){0});
        if (state->refused_goal == node && state->refusal == FS_REFUSAL_NOTICED)
            state->refusal = FS_REFUSAL_NONE;
        return;
    }
    if (!sizes) {
        /* This is no launch. It may get the kernel's handle, to opt in through the driver API. */
        goal->seen.opt_ins = FS_ALL_OPT_INS;
        return;
    }
    struct fs_launch_sizes asked = fs_read_sizes(walker, state, *sizes);
    asked.opted_in_shared = fs_opt_in_on_path(walker, state, goal);
    /* An unsure launch is never reported, so it is no reason for a further walk. */
    if (state->scenarios || fs_is_sampling(walker))
        fs_launch_sizes_cover(&goal->seen.largest, &asked);
    if (fs_is_sampling(walker))
        return;
    struct fs_opt_ins opt_ins = asked.may_opt_in ? FS_ALL_OPT_INS : goal->opt_ins;
    /* A small opt-in lowers the limit, but not for a launch that may come before it. */
    opt_ins.replaces_default &= asked.opted_in_shared != 0;
    struct fs_excess excess = fs_find_excess(&asked, goal->body, walker->query->sm, opt_ins);
    if (!excess.kind)
        return;
    fs_arrive(walker, state, node, excess);
    fs_replay_excess(walker, state, node, asked);
    refuse(walker, state, node, fs_replay_refusal(walker, state, node));
    walker->refused_launch = (struct fs_refused_launch){node, .sizes = asked};
}

/* A kernel may write through any pointer in the array of its arguments. */
static void havoc_kernel_arguments(const struct cuda_call *call, struct fs_value array) {
    enum { MOST_ARGUMENTS = 32 };
    for (int64_t i = 0; i < MOST_ARGUMENTS && fs_is_local_address(array); i++) {
        struct fs_value place =
            fs_read_memory(call->interpreter, call->state, fs_offset_by(array, i * WORD), WORD);
        if (!fs_is_local_address(place))
            break;
        struct fs_value argument = fs_read_memory(call->interpreter, call->state, place, WORD);
        if (argument.base != FS_BASE_STACK)
            fs_havoc_target(call->walker, call->state, argument);
    }
}

/* `sizes` is where the launch's cudaLaunchConfig_t lies. Gives the launch's status. */
static struct fs_value finish_launch(const struct cuda_call *call, struct fs_value sizes) {
    struct fs_walker *walker = call->walker;
    struct fs_state *state = call->state;
    if (!walker->refused_launch.call)
        walker->refused_launch.call = call->interpreter->name;
    struct fs_refused_launch refused = walker->refused_launch;
    struct fs_launch_sizes asked = fs_checks_limits(walker) ? fs_read_sizes(walker, state, sizes)
                                                            : (struct fs_launch_sizes){0};
    bool is_refused = refused.node && refused.call == call->interpreter->name &&
                      fs_launch_sizes_match(&asked, &refused.sizes);
    /* A stub names its kernel on its first call only, but all its paths make the same launch. */
    if (is_refused)
        refuse(walker, state, refused.node, fs_replay_refusal(walker, state, refused.node));
    else
        fs_replay_launch(walker, state, asked);
    /* A launch after the program has noticed that a kernel does not load is its fallback. */
    if (state->refusal == FS_REFUSAL_NOTICED && state->scenarios && !fs_checks_limits(walker))
        fs_goal_of(&walker->slice, state->refused_goal)->seen.has_fallback = true;
    fs_forget_sizes(walker, state);
    return is_refused ? refused_status(call, INVALID_VALUE)
                      : fs_unknown(call->interpreter->name, 0);
}

static struct fs_value last_error(const struct cuda_call *call) {
    struct fs_state *state = call->state;
    bool is_replaying = fs_is_replaying(call->walker);
    if (is_replaying && state->refusal == FS_REFUSAL_UNTESTED)
        state->refusal = FS_REFUSAL_NOTICED;
    else if (state->refusal != (is_replaying ? FS_REFUSAL_SUPPOSED_AWAY : FS_REFUSAL_UNTESTED))
        return fs_unknown(call->interpreter->name, 0);
    return refused_status(call, INVALID_VALUE);
}

/* A program may try another kernel with the same call and the same sizes. */
static void use_launched_kernel(const struct cuda_call *call, struct fs_value kernel,
                                struct fs_value sizes) {
    if (fs_is_number(kernel) && goal_node(call, kernel, 0) != call->walker->refused_launch.node)
        call->walker->refused_launch.node = 0;
    use_goals(call, kernel, &sizes);
}

static struct fs_value launch(const struct cuda_call *call, enum fs_call_kind kind) {
    const struct fs_value *arguments = call->arguments;
    bool is_windows = call->walker->graph->program->convention == &fs_x86_64_windows;
    if (kind == FS_CALL_KERNEL_STUB) {
        for (size_t i = 0; i < ARGUMENTS; i++)
            fs_havoc_target(call->walker, call->state, arguments[i]);
    } else if (kind == FS_CALL_LAUNCH_WITH_CONFIG) {
        use_launched_kernel(call, arguments[1], arguments[0]);
        havoc_kernel_arguments(call, arguments[2]);
    } else {
        fs_keep_sizes(call->walker, call->state, 1, true);
        use_launched_kernel(call, arguments[0], FS_NEXT_LAUNCH);
        havoc_kernel_arguments(call, arguments[is_windows ? 3 : 5]);
    }
    return finish_launch(call, kind == FS_CALL_LAUNCH_WITH_CONFIG ? arguments[0] : FS_NEXT_LAUNCH);
}

/* The parameters of a graph's node name its kernel in one of their first words. */
static void add_graph_node(const struct cuda_call *call) {
    enum { WORDS_SEARCHED = 3 };
    for (size_t i = 1; i < ARGUMENTS; i++)
        for (int64_t word = 0; word < WORDS_SEARCHED && fs_is_local_address(call->arguments[i]);
             word++)
            use_goals(call,
                      fs_read_memory(call->interpreter, call->state,
                                     fs_offset_by(call->arguments[i], word * WORD), WORD),
                      NULL);
}

/* cudaMemcpy and its like, whose third argument is the number of bytes. */
static void transfer(const struct cuda_call *call) {
    enum { LARGEST = 1 << 20 };
    struct fs_value to = call->arguments[0];
    struct fs_value size = call->arguments[2];
    bool is_exact = fs_is_number(size) && size.number <= LARGEST && to.base != FS_BASE_SET;
    /* The copy may happen later, as it does in a stream or a graph. */
    fs_note_shared(call->walker, to, is_exact ? size.number : WORD);
    if (!is_exact) {
        fs_havoc_target(call->walker, call->state, to);
        fs_allow_for_input(call->state, to, size);
    } else if (fs_is_number(to) || fs_has_written(call->state, to, (unsigned)size.number)) {
        write_result(call, 0, (unsigned)size.number, fs_unknown(call->interpreter->name + 2, 0));
    }
}

/* The other functions write at most a word through each pointer. */
static void write_words(const struct cuda_call *call) {
    for (unsigned i = 0; i < ARGUMENTS; i++) {
        struct fs_value place = call->arguments[i];
        bool is_written = place.base != FS_BASE_SET && fs_has_written(call->state, place, 1);
        if (!is_written && !fs_is_local_address(place))
            continue;
        struct fs_value old = fs_read_memory(call->interpreter, call->state, place, 1);
        if (old.marks & FS_FROM_GPU)
            continue;
        size_t index = fs_cell_index(call->state, place.base, fs_offset_of(place));
        uint32_t size = is_written ? call->state->cells[index].size : 1;
        write_result(call, i, FS_MIN(size, WORD), fs_unknown(call->interpreter->name + i + 2, 0));
    }
}

static void use_arguments(const struct cuda_call *call, enum fs_call_kind kind) {
    for (size_t i = 0; i < ARGUMENTS; i++)
        if (i >= 2 || !use_goals(call, call->arguments[i], NULL))
            fs_escape_value(call->walker, call->state, call->arguments[i], FS_INTO_CUDA);
    if (kind == FS_CALL_TRANSFER) {
        transfer(call);
    } else if (kind == FS_CALL_WRITES_ANYWHERE || kind == FS_CALL_SHAPED_TRANSFER) {
        if (kind == FS_CALL_SHAPED_TRANSFER)
            fs_allow_for_input(call->state, call->arguments[0], fs_unknown(0, 0));
        fs_escape_arguments(call->walker, call->state, true);
        fs_havoc(call->walker, call->state, 0, true);
    } else if (kind == FS_CALL_ALLOCATE_SHARED) {
        struct fs_value memory = fs_unknown(call->interpreter->name + 2, 0);
        fs_note_device_memory(call->walker, memory);
        write_result(call, 0, WORD, memory);
    } else {
        write_words(call);
    }
    if (kind == FS_CALL_FILLS_STRUCTURE && fs_is_local_address(call->arguments[0]))
        fs_mark_stale(call->state, call->arguments[0]);
}

/* A stripped static runtime does not name its internal functions, but their arguments tell. */
static bool looks_like_push(const struct cuda_call *call) {
    struct fs_value grid_depth = fs_narrow(&call->interpreter->sets, call->arguments[1], INT);
    struct fs_value block_depth = fs_narrow(&call->interpreter->sets, call->arguments[3], INT);
    return !fs_is_local_address(call->arguments[0]) && fs_is_number(block_depth) &&
           block_depth.number - 1 < UINT8_MAX &&
           (!fs_is_number(grid_depth) || grid_depth.number - 1 < UINT16_MAX);
}

/* __cudaPopCallConfiguration is given four places on the stack, and __cudaGetKernel a kernel. */
static enum fs_call_kind guess_internal(const struct cuda_call *call) {
    bool has_places = true;
    for (size_t i = 0; i < 4; i++)
        has_places &= call->arguments[i].base == FS_BASE_STACK;
    if (has_places)
        return FS_CALL_POP_SIZES;
    if (fs_is_number(call->arguments[1]) && goal_node(call, call->arguments[1], 0))
        return FS_CALL_GET_KERNEL;
    return looks_like_push(call) ? FS_CALL_PUSH_SIZES : FS_CALL_RUNTIME;
}

struct fs_value fs_call_cuda(struct fs_walker *walker, struct fs_state *state,
                             enum fs_call_kind kind) {
    struct cuda_call call = {.walker = walker, .interpreter = &walker->interpreter, .state = state};
    const struct fs_value next = FS_NEXT_LAUNCH;
    for (unsigned i = 0; i < ARGUMENTS; i++)
        call.arguments[i] = fs_argument(call.interpreter, state, i);
    if (kind <= FS_CALL_DEVICE_COUNT)
        return ask(&call, kind);
    struct fs_value result = fs_unknown(call.interpreter->name, 0);
    switch (kind == FS_CALL_RUNTIME_INTERNAL ? guess_internal(&call) : kind) {
    case FS_CALL_REGISTER:
        return result;
    case FS_CALL_PUSH_SIZES:
        fs_keep_sizes(walker, state, 0, false);
        return fs_known(SUCCESS, 0);
    case FS_CALL_POP_SIZES:
        fs_hand_back_sizes(walker, state);
        return fs_known(SUCCESS, 0);
    case FS_CALL_SET_ATTRIBUTE:
    case FS_CALL_SETTING:
        return load_kernel(&call, call.arguments[0], kind == FS_CALL_SET_ATTRIBUTE);
    case FS_CALL_OCCUPANCY:
        write_result(&call, 0, INT, resource_value(&call));
        return load_kernel(&call, call.arguments[1], false);
    case FS_CALL_GET_KERNEL:
        use_goals(&call, call.arguments[1], &next);
        write_words(&call);
        return result;
    case FS_CALL_LAST_ERROR:
        return last_error(&call);
    case FS_CALL_KERNEL_STUB:
    case FS_CALL_LAUNCH:
    case FS_CALL_LAUNCH_WITH_CONFIG:
        result = launch(&call, kind);
        break;
    case FS_CALL_GRAPH_NODE:
        add_graph_node(&call);
        use_arguments(&call, FS_CALL_WRITES_ANYWHERE);
        break;
    default:
        use_arguments(&call, kind);
    }
    fs_havoc_device_memory(walker, state);
    return result;
}

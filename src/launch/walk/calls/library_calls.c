#include "launch/walk/calls/library_calls.h"

#include "launch/walk/calls/cache.h"
#include "launch/walk/calls/cuda_calls.h"
#include "launch/walk/core/footprint.h"
#include "launch/walk/core/replay.h"
#include "launch/walk/core/writers.h"

enum { WORD = 8 };

/*
 * Some function ends with a call to this one, so it does not always return. If other ways lead to
 * what follows this call, that code may have nothing to do with it.
 */
static bool may_not_return(struct fs_walker *walker, const struct fs_graph_node *callee) {
    const struct fs_point *next = callee->final_calls && walker->frame->after_call
                                      ? fs_point_at(&walker->flow, walker->frame->after_call)
                                      : NULL;
    while (next && !next->count && !next->is_join)
        next = next->next;
    return next && next->is_join;
}

void fs_call_unfollowed(struct fs_walker *walker, struct fs_state *state, uint32_t node,
                        unsigned marks, struct fs_exits *exits) {
    const struct fs_graph_node *callee = fs_get_node(walker->graph, node);
    const char *import = fs_import_at(walker->graph->program, callee->address);
    struct fs_footprint arguments = fs_escape_arguments(walker, state, import != NULL);
    if (arguments.gpu_marks ||
        (callee->ask_distance && callee->ask_distance <= 2 * FS_NEAR_QUESTION))
        marks |= FS_DOUBTFUL;
    /*
     * A function that asks about the GPU may have left the answer anywhere. In a large library
     * nearly every function leads to some question, so there that is not feared.
     */
    if (callee->ask_distance && (walker->query->is_program || fs_is_small_program(walker)))
        state->input_is_constrained = state->tested = true;
    walker->has_skipped_code |= !import;
    walker->has_callbacks |= !node;
    fs_note_skipped(walker, node);
    if (callee->ask_distance || walker->has_callbacks)
        fs_cache_note_unseen_writer(walker);
    /* Of imports, only C++ functions throw, and their names are mangled. */
    walker->throwing_calls += !import || import[0] == '_';
    fs_havoc(walker, state, marks, true);
    if (fs_node_never_returns(walker->graph, node)) {
        fs_add_exit(walker, exits->thrown, state);
        return;
    }
    if (!import)
        fs_replay_launch(walker, state, (struct fs_launch_sizes){0});
    if (may_not_return(walker, callee))
        fs_limit_scenarios(state, 0, FS_DOUBT_MAY_NOT_RETURN);
    fs_return_with(walker, state,
                   fs_unknown(walker->interpreter.name, marks | (import ? FS_FOREIGN : 0)), exits);
}

/*
 * For a function that calls the one that it is given, which the walk does at once. A thread, or a
 * handler that runs at exit, may really run at any later time, so it starts with stale memory.
 */
static void call_back(struct fs_walker *walker, struct fs_state *state, enum fs_call_kind call,
                      const struct fs_value *arguments, struct fs_exits *exits) {
    enum { RUN_IN_VIRTUAL_TABLE = 2 * WORD };
    struct fs_interpreter *interpreter = &walker->interpreter;
    struct fs_value function = arguments[call == FS_CALL_THREAD ? 2 : call == FS_CALL_ONCE];
    struct fs_value argument = arguments[call == FS_CALL_THREAD ? 3 : 1];
    if (call == FS_CALL_THREAD_OBJECT) {
        argument = fs_read_memory(interpreter, state, arguments[1], WORD);
        struct fs_value table = fs_read_memory(interpreter, state, argument, WORD);
        function =
            fs_read_memory(interpreter, state, fs_offset_by(table, RUN_IN_VIRTUAL_TABLE), WORD);
        fs_write_memory(interpreter, state, arguments[1], WORD, fs_known(0, 0));
        fs_write_memory(interpreter, state, arguments[0], WORD, fs_unknown(interpreter->name, 0));
    }
    /* std::call_once leaves its function in the thread's memory, for the library to fetch. */
    if (call == FS_CALL_ONCE && fs_is_number(function) &&
        fs_import_at(walker->graph->program,
                     fs_code_destination(walker->graph->code, function.number)))
        function = fs_known(state->stored_function, 0);
    bool is_thread = call == FS_CALL_THREAD || call == FS_CALL_THREAD_OBJECT;
    struct fs_state *before = call == FS_CALL_AT_EXIT ? fs_state_copy(interpreter, state) : NULL;
    fs_return_from_call(interpreter, state, FS_CLOBBERED);
    state->registers[walker->graph->program->convention->arguments[0]] =
        call == FS_CALL_MAIN ? fs_unknown(interpreter->name, 0) : argument;
    if (is_thread) {
        walker->has_threads = walker->has_skipped_code = walker->has_callbacks = true;
        fs_share_target(walker, state, argument);
    }
    if (is_thread || before) {
        fs_cache_note_unseen_writer(walker);
        fs_mark_all_stale(state, false);
        fs_allow_for_unseen_code(walker, state);
        before = before ? before : fs_state_copy(interpreter, state);
    }
    walker->frame->calls_main = call == FS_CALL_MAIN;
    struct fs_exits own = {0};
    walker->on_call(walker, state, function, &own);
    for (size_t i = 0; i < FS_TRACKS && call == FS_CALL_MAIN; i++)
        fs_replay_return(walker, own.returned[i], true);
    /* A thread may never end, and what a handler does at exit is not seen before then. */
    if (before && (!is_thread || !own.returned[fs_track_of(before)])) {
        fs_exits_destroy(walker, &own);
        fs_add_exit(walker, own.returned, before);
    } else {
        fs_state_destroy(interpreter, before);
    }
    for (size_t i = 0; i < FS_TRACKS; i++)
        if (own.returned[i])
            fs_return_from_call(interpreter, own.returned[i], fs_known(0, 0));
    fs_add_exits(walker, exits, &own);
}

static struct fs_value handle_memory(struct fs_walker *walker, struct fs_state *state,
                                     enum fs_call_kind call, const struct fs_value *arguments) {
    enum { LARGEST_OBJECT = 1 << 24 };
    struct fs_interpreter *interpreter = &walker->interpreter;
    struct fs_value fresh = fs_unknown(interpreter->name, FS_FRESH);
    if (call == FS_CALL_COPY)
        fs_copy_memory(interpreter, state, arguments[0], arguments[1], arguments[2]);
    else if (call == FS_CALL_FILL)
        fs_fill_memory(interpreter, state, arguments[0], arguments[1], arguments[2]);
    if (call == FS_CALL_COPY || call == FS_CALL_FILL)
        return arguments[0];
    fs_note_host_memory(walker, fresh);
    /* An object is named after the call that allocates it, so a loop's earlier one must go. */
    size_t index = fs_cell_index(state, fresh.base, 0);
    if (index < state->cell_count && state->cells[index].base == fresh.base) {
        fs_escape_value(walker, state, fresh, FS_FORGOTTEN);
        fs_erase_memory(interpreter, state, fresh, LARGEST_OBJECT);
    }
    if (call == FS_CALL_ALLOCATE_ZEROS)
        fs_fill_memory(
            interpreter, state, fresh, fs_known(0, 0),
            fs_compute(&interpreter->sets, FS_OP_MULTIPLY, arguments[0], arguments[1], WORD));
    return fresh;
}

static void read_input(struct fs_walker *walker, struct fs_state *state, enum fs_call_kind call,
                       const struct fs_value *arguments) {
    size_t buffer = call == FS_CALL_READ_BYTES;
    struct fs_value size = arguments[buffer + 1];
    if (call == FS_CALL_READ_ITEMS)
        size = fs_compute(&walker->interpreter.sets, FS_OP_MULTIPLY, size, arguments[2], WORD);
    walker->throwing_calls += call == FS_CALL_READ_BYTES; /* A C++ stream may throw. */
    fs_escape_arguments(walker, state, true);
    fs_havoc(walker, state, 0, true);
    fs_allow_for_input(state, arguments[buffer], size);
}

/* The taints of strcmp's result. A test of the GPU may have chosen a text that the path wrote. */
static uint16_t comparison_marks(struct fs_walker *walker, const struct fs_state *state,
                                 const struct fs_value *texts) {
    bool is_made = fs_is_local_address(texts[0]) || fs_is_local_address(texts[1]) ||
                   (fs_is_listed(texts[0]) && fs_is_listed(texts[1]));
    unsigned marks = fs_escape_value(walker, state, texts[0], FS_FORGOTTEN) |
                     fs_escape_value(walker, state, texts[1], FS_FORGOTTEN);
    marks |= (fs_read_memory(&walker->interpreter, state, texts[0], 1).marks |
              fs_read_memory(&walker->interpreter, state, texts[1], 1).marks) &
             FS_DOUBTFUL;
    return (uint16_t)(marks | (is_made ? FS_STALE : 0));
}

void fs_call_known(struct fs_walker *walker, struct fs_state *state, enum fs_call_kind call,
                   struct fs_exits *exits) {
    struct fs_interpreter *interpreter = &walker->interpreter;
    if (call <= FS_CALL_RUNTIME) {
        fs_return_with(walker, state, fs_call_cuda(walker, state, call), exits);
        return;
    }
    struct fs_value arguments[5];
    for (unsigned i = 0; i < FS_COUNT(arguments); i++)
        arguments[i] = fs_argument(interpreter, state, i);
    struct fs_value result = fs_unknown(interpreter->name, 0);
    if (call == FS_CALL_STOP) {
        if (fs_is_listed(arguments[0]) && !fs_number_at(&interpreter->sets, arguments[0], 0))
            fs_replay_goes_on(walker, state); /* exit(0) */
        fs_state_destroy(interpreter, state);
        return;
    }
    if (call == FS_CALL_THROW) {
        fs_share_target(walker, state, arguments[0]); /* The handler gets it as an unknown. */
        fs_add_exit(walker, exits->thrown, state);
        return;
    }
    if (call <= FS_CALL_FILL) {
        result = handle_memory(walker, state, call, arguments);
    } else if (call == FS_CALL_COMPARISON) {
        result.marks = comparison_marks(walker, state, arguments);
    } else if (call == FS_CALL_GUARD && fs_cache_has_statics(walker)) {
        result = fs_known(0, 0);
    } else if (call == FS_CALL_THREAD_STORAGE) {
        enum { ROOM_FOR_VARIABLE = 16 };
        result = (struct fs_value){arguments[0].number << ROOM_FOR_VARIABLE, FS_BASE_THREAD, 0, 0};
    } else if (call == FS_CALL_SET_JUMP) {
        fs_mark_all_stale(state, true);
    } else if (call == FS_CALL_STATUS) {
        fs_escape_arguments(walker, state, true);
        fs_havoc(walker, state, 0, false);
    } else if (call >= FS_CALL_READ_ITEMS && call <= FS_CALL_READ_BYTES) {
        read_input(walker, state, call, arguments);
    } else if (call == FS_CALL_REGISTRAR) {
        for (size_t i = 0; i < FS_COUNT(arguments); i++)
            fs_escape_value(walker, state, arguments[i], FS_INTO_OTHER_FILE);
        fs_call_unfollowed(walker, state, 0, 0, exits);
        return;
    } else if (call >= FS_CALL_MAIN) {
        call_back(walker, state, call, arguments, exits);
        return;
    }
    fs_return_with(walker, state, result, exits);
}

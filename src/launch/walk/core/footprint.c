#include "launch/walk/core/footprint.h"

#include "launch/walk/core/sizes.h"

/* The size of an object is not known. These are guesses at it, in bytes. */
enum { SMALL_OBJECT = 64, LARGE_OBJECT = 1024 };
enum { POINTER_DEPTH = 2, STACK_ARGUMENTS = 4, CELLS_A_STEP = 8 };

/* One pass over some values and what they point to. */
struct traversal {
    struct fs_walker *walker;
    const struct fs_state *state;
    struct fs_state *written; /* the same state, if what is found is to be overwritten */
    unsigned write_marks;
    bool is_unseen; /* the writer is code that the walk has never run */
    bool escapes, shares, is_import;
    enum fs_escape_kind escape_kind;
    size_t cells;
    struct fs_footprint found;
};

/*
 * Where all of a program's code was followed, nothing calls what lies in its memory unseen. What a
 * library keeps may be called by rules of its own, which are in doubt if it asks about the GPU.
 */
void fs_escape_node(struct fs_walker *walker, uint32_t node, enum fs_escape_kind kind,
                    bool is_sure) {
    struct fs_goal *goal = fs_goal_of(&walker->slice, node);
    bool is_program = walker->query->is_program;
    if (!fs_approach_goal(walker))
        return;
    if (goal) {
        fs_touch(goal, FS_DOUBT_UNSEEN_CALLER, true);
        goal->seen.opt_ins = FS_ALL_OPT_INS;
    } else if (is_program && (kind <= FS_INTO_MEMORY || kind == FS_AS_RESULT)) {
        fs_worklist_defer(walker->worklist, node);
    } else {
        is_sure &= !is_program && (kind == FS_INTO_OTHER_FILE || kind == FS_AS_RESULT ||
                                   !walker->graph->asks_about_gpu);
        fs_worklist_add(walker->worklist, node, is_sure ? FS_SURE_ENTRY : FS_UNSURE_ENTRY);
    }
}

/* What a function returns during priming goes to its real callers, which are walked later. */
static bool lets_others_write(const struct traversal *traversal) {
    if (traversal->escape_kind == FS_AS_RESULT && traversal->walker->is_priming)
        return false;
    return traversal->escapes && traversal->escape_kind != FS_FORGOTTEN &&
           traversal->escape_kind != FS_INTO_CUDA;
}

/* A function, or a table that begins with one, as a virtual table does. */
static bool may_be_called(const struct fs_walker *walker, uint64_t address) {
    const struct fs_program *program = walker->graph->program;
    return fs_is_small_program(walker) && address &&
           (fs_function_at(program, address).start || fs_pointer_at(program, address));
}

/*
 * An export that returns a table of functions offers them to its caller. The virtual table of an
 * object that it returns is different, since that also holds methods for the class's own use.
 */
static void escape_found_node(const struct traversal *traversal, uint32_t node, bool is_outermost) {
    const struct fs_state *state = traversal->state;
    enum fs_escape_kind kind = traversal->escape_kind;
    if (kind == FS_AS_RESULT && !is_outermost &&
        fs_get_node(traversal->walker->graph, node)->kind == FS_NODE_DATA)
        kind = FS_INTO_MEMORY;
    fs_escape_node(traversal->walker, node, kind,
                   state->scenarios == FS_ALL_SCENARIOS &&
                       (kind == FS_AS_RESULT || !state->tested));
}

static void visit_numbers(struct traversal *traversal, struct fs_value value, bool is_outermost) {
    struct fs_walker *walker = traversal->walker;
    for (size_t i = 0; i < fs_number_count(value); i++) {
        uint64_t number = fs_number_at(&walker->interpreter.sets, value, i);
        uint32_t node = fs_slice_node_at(&walker->slice, number);
        traversal->found.digest = fs_mix(traversal->found.digest, number);
        walker->interpreter.sets.work += i > 0 ? 2 : 0;
        traversal->found.has_slice_node |= node != 0;
        if (traversal->escapes && !walker->has_callbacks)
            walker->has_callbacks = may_be_called(walker, number);
        if (lets_others_write(traversal) && value.base == FS_BASE_SET)
            fs_note_shared(walker, fs_known(number, 0), 1);
        if (node && traversal->escapes)
            escape_found_node(traversal, node, is_outermost);
    }
}

/*
 * The cell that an argument points straight at is likely to be written, so it becomes unknown. The
 * others only become stale. What came from the GPU is taken to stay as it is, unless unseen code is
 * given the address of just that value, as in sscanf(text, "%d", &major).
 */
static void overwrite(const struct traversal *traversal, struct fs_memory_cell *cell,
                      bool is_pointed_at) {
    if (cell->base == FS_NEXT_LAUNCH.base)
        return;
    if (cell->value.marks & FS_FROM_GPU)
        cell->value.marks |= is_pointed_at && traversal->is_unseen ? FS_STALE : 0;
    else if (is_pointed_at && !fs_is_local_address(cell->value))
        cell->value =
            fs_unknown(fs_mix(traversal->walker->interpreter.name, (uint64_t)cell->offset),
                       traversal->write_marks | (cell->value.marks & FS_DOUBTFUL));
    else if (cell->value.base <= FS_BASE_SET || fs_is_local_address(cell->value))
        cell->value.marks |= FS_STALE;
}

/* An object on the stack may reach as far as the frame that holds it. */
static int64_t rest_of_frame(const struct fs_walker *walker, int64_t offset) {
    for (const struct fs_frame *frame = walker->frame; frame; frame = frame->caller)
        if (frame->stack.base == FS_BASE_STACK && fs_offset_of(frame->stack) > offset)
            return fs_offset_of(frame->stack) - offset;
    return 0;
}

static int64_t extent_of(const struct traversal *traversal, struct fs_value pointer,
                         unsigned depth) {
    if (traversal->escape_kind == FS_AS_RESULT && depth <= 1)
        return LARGE_OBJECT;
    if ((depth && !(pointer.marks & FS_FRESH)) || fs_is_number(pointer))
        return SMALL_OBJECT;
    if (traversal->written && pointer.base == FS_BASE_STACK)
        return FS_MAX(rest_of_frame(traversal->walker, fs_offset_of(pointer)), SMALL_OBJECT);
    return LARGE_OBJECT;
}

/* `depth` counts pointers. `is_near` is false where the value may lie in a neighbouring object. */
// NOLINTNEXTLINE(misc-no-recursion): POINTER_DEPTH bounds it.
static void visit(struct traversal *traversal, struct fs_value value, unsigned depth,
                  bool is_near) {
    traversal->found.gpu_marks |= is_near ? value.marks & (FS_FROM_GPU | FS_DOUBTFUL) : 0;
    traversal->found.digest = fs_mix(traversal->found.digest, value.marks & FS_TAINTS);
    if (traversal->written != traversal->state)
        visit_numbers(traversal, value, depth <= 1);
    if (value.base == FS_BASE_SET || depth > POINTER_DEPTH)
        return;
    const struct fs_state *state = traversal->state;
    int64_t start = fs_offset_of(value);
    int64_t extent = extent_of(traversal, value, depth);
    if (is_near && (traversal->shares || lets_others_write(traversal)))
        fs_note_shared(traversal->walker, value, traversal->shares ? SMALL_OBJECT : 1);
    for (size_t i = fs_cell_index(state, value.base, start);
         i < state->cell_count && state->cells[i].base == value.base &&
         state->cells[i].offset < start + extent && traversal->cells < FS_MOST_CELLS;
         i++) {
        const struct fs_memory_cell *cell = &state->cells[i];
        bool is_close = cell->offset < start + SMALL_OBJECT || value.base != FS_BASE_STACK;
        traversal->cells++;
        visit(traversal, cell->value, is_close ? depth + 1 : POINTER_DEPTH + 1,
              is_near && is_close);
        if (traversal->written)
            overwrite(traversal, &traversal->written->cells[i], cell->offset <= start && !depth);
    }
}

/* The number of arguments is not known, so all that may be one is visited. */
static struct fs_footprint visit_arguments(struct traversal *traversal) {
    struct fs_interpreter *interpreter = &traversal->walker->interpreter;
    const struct fs_convention *convention = interpreter->code->program->convention;
    const struct fs_state *state = traversal->state;
    struct fs_value last = {0};
    for (unsigned i = 0; i < convention->argument_count; i++) {
        last = fs_argument(interpreter, state, i);
        /* Registers are used in order, so what follows an unset one is only left over. */
        if (traversal->is_import && fs_same_value(last, FS_CLOBBERED))
            break;
        visit(traversal, last, 0, true);
    }
    /* Arguments go on the stack once the registers are all in use. */
    bool may_use_stack = !fs_same_value(last, FS_CLOBBERED);
    for (unsigned i = 0; may_use_stack && i < STACK_ARGUMENTS; i++)
        visit(traversal, fs_argument(interpreter, state, convention->argument_count + i), 1, false);
    if (convention->result_address != FS_NO_REGISTER)
        visit(traversal, state->registers[convention->result_address], 1, false);
    traversal->walker->steps += traversal->cells / CELLS_A_STEP;
    return traversal->found;
}

struct fs_footprint fs_argument_footprint(struct fs_walker *walker, const struct fs_state *state) {
    return visit_arguments(&(struct traversal){.walker = walker, .state = state});
}

struct fs_footprint fs_escape_arguments(struct fs_walker *walker, const struct fs_state *state,
                                        bool is_import) {
    return visit_arguments(&(struct traversal){.walker = walker,
                                               .state = state,
                                               .escapes = true,
                                               .escape_kind = FS_INTO_CALL,
                                               .is_import = is_import});
}

unsigned fs_escape_value(struct fs_walker *walker, const struct fs_state *state,
                         struct fs_value value, enum fs_escape_kind kind) {
    struct traversal traversal = {
        .walker = walker, .state = state, .escapes = true, .escape_kind = kind};
    visit(&traversal, value, 1, true);
    walker->steps += traversal.cells / CELLS_A_STEP;
    return traversal.found.gpu_marks ? FS_DOUBTFUL : 0;
}

/* A callee that asks about the GPU may put the answer in a variable that holds nothing yet. */
static void fill_empty_results(struct fs_walker *walker, struct fs_state *state) {
    enum { LIKELY_RESULTS = 3, WORD = 8 };
    for (unsigned i = 0; i < LIKELY_RESULTS; i++) {
        struct fs_value place = fs_argument(&walker->interpreter, state, i);
        if (fs_is_local_address(place) && !fs_has_written(state, place, WORD))
            fs_write_memory(&walker->interpreter, state, place, WORD,
                            fs_unknown(walker->interpreter.name + i, FS_DOUBTFUL));
    }
}

void fs_share_target(struct fs_walker *walker, const struct fs_state *state,
                     struct fs_value pointer) {
    visit(&(struct traversal){.walker = walker, .state = state, .shares = true}, pointer, 0, true);
}

void fs_havoc_target(struct fs_walker *walker, struct fs_state *state, struct fs_value pointer) {
    visit(
        &(struct traversal){.walker = walker, .state = state, .written = state, .is_unseen = true},
        pointer, 0, true);
}

/* What a kernel writes is input. Any memory that the walk did not see allocated may be a GPU's. */
void fs_havoc_device_memory(struct fs_walker *walker, struct fs_state *state) {
    const struct traversal writes = {.walker = walker, .is_unseen = true};
    for (size_t i = state->cell_count; i-- > 0 && state->cells[i].base >= FS_FIRST_UNKNOWN_BASE;) {
        struct fs_memory_cell *cell = &state->cells[i];
        if (!fs_is_host_memory(walker, cell->base))
            overwrite(&writes, cell, fs_is_device_memory(walker, cell->base));
    }
    fs_allow_for_cuda(walker, state);
}

void fs_havoc(struct fs_walker *walker, struct fs_state *state, unsigned marks, bool is_unseen) {
    struct traversal writes = {.walker = walker,
                               .state = state,
                               .written = state,
                               .write_marks = marks,
                               .is_unseen = is_unseen};
    visit_arguments(&writes);
    walker->interpreter.sets.work += state->cell_count / CELLS_A_STEP;
    for (size_t i = 0; i < state->cell_count; i++)
        if (state->cells[i].base != FS_BASE_STACK)
            overwrite(&writes, &state->cells[i], fs_is_device_memory(walker, state->cells[i].base));
    fs_allow_for_unseen_code(walker, state);
    if (marks & FS_DOUBTFUL)
        fill_empty_results(walker, state);
}

/*
 * Start-up code is straight, so it is simply interpreted. The runtime's functions are told by their
 * arguments, because a static runtime may have no symbols:
 *
 *   handle = __cudaRegisterFatBinary(wrapper)
 *   __cudaRegisterFunction(handle, stub, name, name, -1, ...)
 *   __cudaRegisterVar(handle, shadow, name, name, 0 or 1, ...)
 *   __cudaRegisterLinkedBinary_ID(callback, wrapper, ...), which has callback(handle) run later
 */
#include "launch/registration.h"

#include "launch/domain/state.h"

enum { WRAPPER_MAGIC = 0x466243b1, WRAPPER_BYTES = 24, LINK_VERSION = 2 };
enum { DEEPEST = 4, MOST_STEPS = 8 << 20, MOST_IDLE_STEPS = 20000, SMALL_FUNCTION = 256 };
enum { MOST_SEARCHED_BYTES = 256 << 20, MOST_SYMBOLS = 1 << 20, MOST_CALLEES = 4096 };

struct start_up_reader {
    struct fs_interpreter interpreter;
    struct fs_arena *arena;
    struct fs_code *code;
    fs_placements placed;
    struct fs_start_up result;
    struct fs_index wrappers; /* an address to an index in the result, from 1 */
    struct fs_index searched; /* a function to the result of its search */
    uint64_t after_link;      /* the first function called after a link's wrapper is named */
    size_t open;              /* the wrapper whose names are being registered, from 1 */
    uint64_t steps, idle_steps, searched_bytes, symbol_count;
};

static uint64_t fatbin_offset(const struct start_up_reader *reader, uint64_t address) {
    size_t count = FS_COUNT_UP_TO(reader->placed, address);
    const struct fs_segment *place = count ? &reader->placed.items[count - 1] : NULL;
    return place && address - place->address < place->size
               ? place->offset + (address - place->address)
               : 0;
}

/* Gives its index from 1, or 0 if no wrapper is there. */
static uint32_t wrapper_at(struct start_up_reader *reader, uint64_t address) {
    const struct fs_segment *segment = fs_segment_at(reader->code->program, address);
    uint64_t fatbin = 0;
    if (address % sizeof fatbin || !segment || segment->executable ||
        (!reader->code->program->absolute && !fs_pointer_at(reader->code->program, address + 8)))
        return 0;
    struct fs_span bytes = fs_code_bytes(reader->code, address, WRAPPER_BYTES);
    if (fs_span_u32(bytes, 0) != WRAPPER_MAGIC)
        return 0;
    bool is_link = fs_span_u32(bytes, 4) == LINK_VERSION;
    uint32_t *index = fs_index_slot(&reader->wrappers, address);
    if (!*index && fs_code_word(reader->code, address + 8, sizeof fatbin, &fatbin)) {
        *FS_PUSH(reader->arena, reader->result.wrappers) = (struct fs_registered_unit){
            .address = address, .fatbin = fatbin_offset(reader, fatbin), .is_link = is_link};
        *index = (uint32_t)reader->result.wrappers.count;
    }
    return *index;
}

struct wrapper_search {
    struct start_up_reader *reader;
    uint32_t wrapper, link;
    bool has_called;
    struct fs_arena scratch;
    fs_addresses callees;
};

static void note_reference(void *context, struct fs_reference reference) {
    struct wrapper_search *search = context;
    struct start_up_reader *reader = search->reader;
    const struct fs_program *program = reader->code->program;
    if (reference.is_faint)
        return;
    if (reference.kind <= FS_REFERENCE_JUMP) {
        if (search->link && !search->has_called &&
            fs_function_at(program, reference.target).start) {
            reader->after_link = fs_code_destination(reader->code, reference.target);
            search->has_called = true;
        }
        if (search->callees.count < MOST_CALLEES)
            *FS_PUSH(&search->scratch, search->callees) = reference.target;
        return;
    }
    uint32_t wrapper = wrapper_at(reader, reference.kind == FS_REFERENCE_READ
                                              ? fs_pointer_at(program, reference.target)
                                              : reference.target);
    if (wrapper && reader->result.wrappers.items[wrapper - 1].is_link)
        search->link = wrapper;
    search->wrapper = wrapper ? wrapper : search->wrapper;
}

/*
 * The wrapper that a function refers to, or else one that its callees do. That of a device link
 * goes before others. Gives its index from 1, or 0.
 */
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static uint32_t named_wrapper(struct start_up_reader *reader, uint64_t address, unsigned depth,
                              bool wants_link) {
    struct fs_extent function = fs_function_at(reader->code->program, address);
    uint64_t key = fs_mix(address, depth * 2 + wants_link);
    uint32_t known = fs_index_get(&reader->searched, key);
    if (known || function.start != address || reader->searched_bytes > MOST_SEARCHED_BYTES)
        return known ? known - 1 : 0;
    struct wrapper_search search = {.reader = reader};
    reader->searched_bytes += function.end - function.start;
    fs_code_search(reader->code, function, note_reference, &search);
    uint32_t wrapper = wants_link || search.link ? search.link : search.wrapper;
    /* Only a function that does little but call others is looked through. */
    bool only_calls = function.end - function.start < SMALL_FUNCTION + 8 * search.callees.count;
    for (size_t i = 0; !wrapper && depth && only_calls && i < search.callees.count; i++)
        wrapper = named_wrapper(reader, search.callees.items[i], depth - 1, wants_link);
    fs_arena_deinit(&search.scratch);
    *fs_index_slot(&reader->searched, key) = wrapper + 1;
    return wrapper;
}

static struct fs_value handle_of(size_t wrapper) {
    return fs_unknown(fs_mix(WRAPPER_MAGIC, wrapper), FS_FRESH);
}

static uint32_t wrapper_in(struct start_up_reader *reader, struct fs_value value) {
    return fs_is_number(value) ? wrapper_at(reader, value.number) : 0;
}

static bool is_function(const struct start_up_reader *reader, struct fs_value value) {
    return fs_is_number(value) && value.number &&
           fs_function_at(reader->code->program, value.number).start;
}

static void add_symbol(struct start_up_reader *reader, size_t wrapper,
                       struct fs_registered_symbol symbol) {
    struct fs_registered_unit *registered = &reader->result.wrappers.items[wrapper - 1];
    if (reader->symbol_count++ < MOST_SYMBOLS)
        *FS_PUSH(reader->arena, registered->symbols) = symbol;
    else
        registered->is_incomplete = true;
}

static bool passes_name_twice(struct start_up_reader *reader, const struct fs_state *state) {
    struct fs_value name = fs_argument(&reader->interpreter, state, 3);
    return fs_is_number(name) && fs_segment_at(reader->code->program, name.number) &&
           fs_same_value(name, fs_argument(&reader->interpreter, state, 2));
}

static bool register_name(struct start_up_reader *reader, const struct fs_state *state) {
    struct fs_interpreter *interpreter = &reader->interpreter;
    struct fs_value handle = fs_argument(interpreter, state, 1);
    struct fs_value name = fs_argument(interpreter, state, 3);
    if (!fs_is_number(name) || !fs_segment_at(reader->code->program, name.number))
        return false;
    struct fs_value fifth = fs_argument(interpreter, state, 4);
    bool is_kernel =
        fs_is_number(fifth) ? (uint32_t)fifth.number == UINT32_MAX : is_function(reader, handle);
    add_symbol(reader, reader->open,
               (struct fs_registered_symbol){fs_is_number(handle) ? handle.number : 0, name.number,
                                             !is_kernel});
    return true;
}

static void note_registrar(struct start_up_reader *reader, uint64_t callee) {
    fs_addresses *known = &reader->result.fatbin_registrars;
    if (is_function(reader, fs_known(callee, 0)) &&
        (!known->count || known->items[known->count - 1] != callee))
        *FS_PUSH(reader->arena, *known) = callee;
}

static bool run(struct start_up_reader *reader, struct fs_state *state, uint64_t address,
                unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it.
static bool enter(struct start_up_reader *reader, struct fs_state *state, uint64_t address,
                  unsigned depth) {
    struct fs_state *inner = fs_state_copy(&reader->interpreter, state);
    fs_stack_pointer(&reader->interpreter, inner)->number -=
        reader->code->program->processor->return_address_bytes;
    bool has_ended = depth < DEEPEST && run(reader, inner, address, depth + 1);
    fs_state_destroy(&reader->interpreter, inner);
    return has_ended;
}

/* A device link registers the names of all its inputs. */
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it.
static void register_linked(struct start_up_reader *reader, struct fs_state *state, uint64_t callee,
                            uint32_t wrapper, unsigned depth) {
    struct fs_value *first = &state->registers[reader->code->program->convention->arguments[0]];
    uint64_t callback = first->number;
    uint32_t link = named_wrapper(reader, callee, 1, true);
    if (link)
        note_registrar(reader, reader->after_link);
    reader->open = wrapper;
    fs_return_from_call(&reader->interpreter, state, fs_unknown(0, 0));
    *first = handle_of(wrapper);
    bool has_ended = enter(reader, state, callback, depth);
    struct fs_registered_unit *wrappers = reader->result.wrappers.items;
    reader->open = 0;
    wrappers[wrapper - 1].is_understood = wrappers[wrapper - 1].is_linked = true;
    wrappers[wrapper - 1].is_incomplete |= !has_ended;
    if (!link || link == wrapper)
        return;
    wrappers[link - 1].is_understood = true;
    wrappers[link - 1].is_incomplete |= wrappers[wrapper - 1].is_incomplete;
    FS_EACH(symbol, wrappers[wrapper - 1].symbols)
        add_symbol(reader, link, *symbol);
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it.
static void call(struct start_up_reader *reader, struct fs_state *state, struct fs_value target,
                 unsigned depth) {
    struct fs_interpreter *interpreter = &reader->interpreter;
    struct fs_value first = fs_argument(interpreter, state, 0);
    struct fs_value result = fs_unknown(interpreter->name, 0);
    uint64_t callee = fs_is_number(target) ? fs_code_destination(reader->code, target.number) : 0;
    bool is_local = is_function(reader, fs_known(callee, 0));
    uint32_t wrapper = 0;
    if (reader->open && fs_same_value(first, handle_of(reader->open))) {
        size_t open = reader->open;
        uint64_t symbol_count = reader->symbol_count;
        /* The runtime's own functions cannot be followed, but they register nothing either. */
        if (!register_name(reader, state) && is_local && !enter(reader, state, callee, depth))
            reader->result.wrappers.items[open - 1].is_incomplete |=
                reader->symbol_count != symbol_count;
        reader->open = open;
    } else if (reader->open && !fs_is_number(first) && passes_name_twice(reader, state)) {
        /* The handle was lost on the way, so the list of names would have holes. */
        reader->result.wrappers.items[reader->open - 1].is_incomplete = true;
    } else if ((wrapper = wrapper_in(reader, first))) {
        struct fs_registered_unit *registered = &reader->result.wrappers.items[wrapper - 1];
        note_registrar(reader, callee);
        registered->is_understood |= !registered->is_link;
        reader->open = wrapper;
        result = handle_of(wrapper);
    } else if (is_function(reader, first) &&
               (wrapper = wrapper_in(reader, fs_argument(interpreter, state, 1)))) {
        register_linked(reader, state, callee, wrapper, depth);
    } else if (is_function(reader, first)) {
        /* The call to atexit ends a registration. */
        reader->open = 0;
    } else if (is_local && !reader->open && named_wrapper(reader, callee, 0, false)) {
        enter(reader, state, callee, depth);
    }
    fs_return_from_call(interpreter, state, result);
}

static void note_registering(struct start_up_reader *reader, uint64_t start, uint64_t end) {
    size_t count = reader->result.registering.count;
    if (count && reader->result.registering.items[count - 1].end == start)
        reader->result.registering.items[count - 1].end = end;
    else
        *FS_PUSH(reader->arena, reader->result.registering) = (struct fs_extent){start, end};
}

/* Gives the address at which the function goes on, or 0 where it cannot be followed. */
static uint64_t branch(struct start_up_reader *reader, const struct fs_state *state,
                       const struct fs_operation *jump, uint64_t next) {
    struct fs_cpu_flags flags;
    enum fs_condition condition = fs_jump_condition(&reader->interpreter, state, jump, &flags);
    /* The stack protector compares its canary with itself. */
    if (flags.code == FS_OP_COMPARE && fs_same_value(flags.a, flags.b))
        flags.a = flags.b = fs_known(0, 0);
    struct fs_truth truth = fs_evaluate(&reader->interpreter.sets, &flags, condition);
    if (truth.can_hold && truth.can_fail)
        return reader->open ? 0 : next;
    return truth.can_hold ? (uint64_t)jump->a.number : next;
}

/* False unless it came to the function's end. */
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it.
static bool run(struct start_up_reader *reader, struct fs_state *state, uint64_t address,
                unsigned depth) {
    struct fs_interpreter *interpreter = &reader->interpreter;
    struct fs_extent function = fs_function_at(reader->code->program, address);
    struct fs_instruction instruction;
    while (address && reader->steps++ < MOST_STEPS &&
           (reader->open || reader->idle_steps++ < MOST_IDLE_STEPS) &&
           fs_code_decode(reader->code, address, &instruction)) {
        if (reader->open)
            note_registering(reader, address, address + instruction.length);
        reader->steps += interpreter->sets.work / 8;
        interpreter->sets.work %= 8;
        interpreter->name = fs_mix(address, 0);
        address += instruction.length;
        for (size_t i = 0; i < instruction.count; i++) {
            const struct fs_operation *operation = &instruction.operations[i];
            if (operation->code < FS_OP_JUMP) {
                fs_execute(interpreter, state, operation);
                continue;
            }
            struct fs_value target = fs_read(interpreter, state, &operation->a);
            if (operation->code == FS_OP_CALL) {
                call(reader, state, target, depth);
            } else if (operation->code >= FS_OP_RETURN) {
                return operation->code == FS_OP_RETURN;
            } else if (operation->code != FS_OP_JUMP || operation->condition != FS_ALWAYS) {
                address = branch(reader, state, operation, address);
            } else if (fs_is_number(target) && target.number > function.start &&
                       target.number < function.end) {
                address = target.number;
            } else {
                fs_stack_pointer(interpreter, state)->number +=
                    reader->code->program->processor->return_address_bytes;
                call(reader, state, target, depth);
                return true;
            }
        }
    }
    return false;
}

struct fs_start_up fs_start_up_read(struct fs_arena *arena, struct fs_code *code,
                                    fs_placements placed) {
    struct start_up_reader reader = {
        .interpreter = {.code = code}, .arena = arena, .code = code, .placed = placed};
    FS_EACH(initializer, code->program->initializers) {
        if (!named_wrapper(&reader, *initializer, 1, false))
            continue;
        struct fs_state *state = fs_state_create(&reader.interpreter);
        reader.open = 0;
        reader.idle_steps = 0;
        if (!run(&reader, state, *initializer, 0) && reader.open)
            reader.result.wrappers.items[reader.open - 1].is_incomplete = true;
        fs_state_destroy(&reader.interpreter, state);
        reader.interpreter.sets.numbers.size = 0;
    }
    FS_EACH(wrapper, reader.result.wrappers)
        wrapper->is_understood &= !wrapper->is_incomplete && reader.steps < MOST_STEPS;
    fs_addresses_sort(&reader.result.fatbin_registrars);
    FS_SORT(reader.result.registering, fs_order_addresses);
    fs_interpreter_deinit(&reader.interpreter);
    fs_index_deinit(&reader.wrappers);
    fs_index_deinit(&reader.searched);
    return reader.result;
}

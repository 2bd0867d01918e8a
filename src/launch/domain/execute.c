/* What one operation does to a state. */
#include "launch/domain/guess.h"

enum { WORD = 8 };

/* How many values an index can take, by what the path has compared it with; 0 if not known. */
static uint16_t index_count(const struct fs_state *state, struct fs_value index) {
    for (size_t i = state->fact_count; i-- > 0;) {
        const struct fs_fact *fact = &state->facts[i];
        if (fact->name == fs_name_of(index) && fact->code == FS_OP_COMPARE &&
            fact->number < FS_LARGEST_SET &&
            (fact->condition == FS_IF_NOT_ABOVE || fact->condition == FS_IF_BELOW))
            return (uint16_t)(fact->number + (fact->condition == FS_IF_NOT_ABOVE));
    }
    return index.count;
}

static struct fs_value compute_with_guess(struct fs_interpreter *interpreter, enum fs_opcode code,
                                          struct fs_value a, struct fs_value b, unsigned size) {
    struct fs_value result = fs_compute(&interpreter->sets, code, a, b, size);
    if (result.marks & FS_MAYBE_CAPABILITY)
        fs_pass_on_guess(interpreter, code, a, b, size, result);
    return result;
}

static struct fs_value compute(struct fs_interpreter *interpreter, const struct fs_state *state,
                               enum fs_opcode code, struct fs_value a, struct fs_value b,
                               unsigned size) {
    if (code == FS_OP_SHIFT_LEFT && a.base >= FS_FIRST_UNKNOWN_BASE)
        a.count = index_count(state, a);
    if (code == FS_OP_SHIFT_LEFT && fs_is_listed(a) && (a.marks & FS_STALE))
        a.marks |= FS_FROM_TABLE;
    bool divides_constant =
        (code == FS_OP_DIVIDE || code == FS_OP_DIVIDE_SIGNED) && fs_is_listed(a);
    if (interpreter->marks_sparse && !fs_is_listed(b) &&
        (code == FS_OP_SHIFT_LEFT || divides_constant))
        b.marks |= FS_SPARSE;
    return compute_with_guess(interpreter, code, a, b, size);
}

static struct fs_value address_of(struct fs_interpreter *interpreter, const struct fs_state *state,
                                  const struct fs_operand *memory) {
    struct fs_sets *sets = &interpreter->sets;
    struct fs_value address = fs_known((uint64_t)memory->number, 0);
    if (memory->base != FS_NO_REGISTER) {
        struct fs_value base = state->registers[memory->base];
        address = base.base == FS_BASE_SET ? fs_compute(sets, FS_OP_ADD, base, address, WORD)
                                           : fs_offset_by(base, memory->number);
    }
    if (memory->index != FS_NO_REGISTER) {
        struct fs_value index = state->registers[memory->index];
        /* The index of a switch's table passes its bound on to the case that it picks. */
        if (fs_is_number(address) && fs_is_bounded(interpreter, state, index))
            address.marks |= FS_SPARSE;
        if (memory->shift || (index.marks & FS_STALE && fs_is_listed(index)) ||
            (fs_is_number(address) && !(index.marks & FS_SCALED) &&
             index.base >= FS_FIRST_UNKNOWN_BASE && index_count(state, index)))
            index = compute(interpreter, state, FS_OP_SHIFT_LEFT, index, fs_known(memory->shift, 0),
                            WORD);
        address = compute_with_guess(interpreter, FS_OP_ADD, address, index, WORD);
    }
    if (memory->thread_local)
        address =
            fs_compute(sets, FS_OP_ADD, (struct fs_value){.base = FS_BASE_THREAD}, address, WORD);
    return address;
}

struct fs_value fs_read(struct fs_interpreter *interpreter, const struct fs_state *state,
                        const struct fs_operand *operand) {
    switch (operand->kind) {
    case FS_OPERAND_REGISTER:
        return fs_narrow(&interpreter->sets, state->registers[operand->base], operand->size);
    case FS_OPERAND_MEMORY:
        return fs_read_memory(interpreter, state, address_of(interpreter, state, operand),
                              operand->size);
    default:
        return fs_known(fs_truncate((uint64_t)operand->number, operand->size), 0);
    }
}

/* A narrow write to an unknown register replaces it, since code then reads only that part. */
static void write(struct fs_interpreter *interpreter, struct fs_state *state,
                  const struct fs_operand *to, struct fs_value value) {
    value = fs_narrow(&interpreter->sets, value, to->size);
    if (to->kind == FS_OPERAND_MEMORY) {
        fs_write_memory(interpreter, state, address_of(interpreter, state, to), to->size, value);
    } else if (to->kind == FS_OPERAND_REGISTER) {
        struct fs_value *old = &state->registers[to->base];
        if (to->size < 4 && fs_is_number(*old) && fs_is_number(value))
            value.number |= old->number - fs_truncate(old->number, to->size);
        *old = value;
    }
}

/* The result of an operation that is not evaluated. */
static struct fs_value made_of(struct fs_interpreter *interpreter, const struct fs_state *state,
                               struct fs_value a, struct fs_value b) {
    unsigned marks = fs_taints_for_unknown(a) | fs_taints_for_unknown(b);
    if (interpreter->on_escape)
        marks |= interpreter->on_escape(interpreter->context, state, a) |
                 interpreter->on_escape(interpreter->context, state, b);
    return fs_unknown(interpreter->name, marks | (marks & FS_FROM_GPU ? FS_DOUBTFUL : 0));
}

static struct fs_cpu_flags flags_of(enum fs_opcode code, struct fs_value a, struct fs_value b,
                                    uint8_t size) {
    if (code == FS_OP_TEST && fs_same_value(a, b))
        return (struct fs_cpu_flags){fs_marked(a, b.marks & FS_TAINTS), fs_known(0, 0),
                                     FS_OP_COMPARE, size};
    return (struct fs_cpu_flags){a, b, (uint8_t)code, size};
}

/* For Arm's conditional compare: the flags are those of `made`, or else `otherwise`. */
static struct fs_cpu_flags either_flags(struct fs_interpreter *interpreter,
                                        const struct fs_cpu_flags *made, uint8_t otherwise,
                                        unsigned marks) {
    static const uint8_t bits[][2] = {{FS_IF_EQUAL, FS_FLAG_ZERO},
                                      {FS_IF_BELOW, FS_FLAG_BELOW},
                                      {FS_IF_NEGATIVE, FS_FLAG_NEGATIVE},
                                      {FS_IF_OVERFLOW, FS_FLAG_OVERFLOW}};
    uint64_t both[] = {otherwise, 0};
    for (size_t i = 0; i < FS_COUNT(bits); i++) {
        struct fs_truth truth = fs_evaluate(&interpreter->sets, made, bits[i][0]);
        marks |= truth.marks;
        if (truth.can_hold && truth.can_fail)
            return (struct fs_cpu_flags){.a = fs_unknown(interpreter->name, marks)};
        both[1] |= truth.can_hold ? bits[i][1] : 0;
    }
    return (struct fs_cpu_flags){.a = fs_set_of(&interpreter->sets, both, 2, marks)};
}

static void set_flags(struct fs_interpreter *interpreter, struct fs_state *state,
                      const struct fs_operation *operation, struct fs_value a, struct fs_value b) {
    struct fs_cpu_flags made = flags_of(operation->code, a, b, operation->a.size);
    if (operation->condition == FS_ALWAYS) {
        state->flags = made;
        return;
    }
    struct fs_truth truth = fs_evaluate(&interpreter->sets, &state->flags, operation->condition);
    made.a.marks |= (uint16_t)truth.marks;
    if (!truth.can_hold)
        made = (struct fs_cpu_flags){.a = fs_known(operation->otherwise, truth.marks)};
    else if (truth.can_fail)
        made = either_flags(interpreter, &made, operation->otherwise, truth.marks);
    state->flags = made;
}

/* What is left of a set that was compared with a number, where the condition holds. */
static struct fs_value narrowed(struct fs_sets *sets, struct fs_value set,
                                const struct fs_cpu_flags *flags, enum fs_condition condition) {
    bool is_first = fs_same_value(set, flags->a) && fs_is_number(flags->b);
    bool is_second = fs_same_value(set, flags->b) && fs_is_number(flags->a);
    if (set.base != FS_BASE_SET || !fs_is_listed(set) || !fs_is_integer_condition(condition) ||
        flags->code == FS_OP_SET_FLAGS || (!is_first && !is_second))
        return set;
    uint64_t numbers[FS_LARGEST_SET];
    size_t count = 0;
    for (size_t i = 0; i < set.count; i++) {
        uint64_t number = numbers[count] = fs_number_at(sets, set, i);
        count += fs_holds(condition, flags->code, is_first ? number : flags->a.number,
                          is_first ? flags->b.number : number, flags->size);
    }
    return count ? fs_set_of(sets, numbers, count, set.marks) : set;
}

void fs_note_bound(struct fs_interpreter *interpreter, struct fs_state *state,
                   const struct fs_cpu_flags *flags, enum fs_condition condition) {
    bool is_order = condition >= FS_IF_BELOW && condition <= FS_IF_NOT_GREATER;
    uint32_t a = flags->a.base, b = flags->b.base;
    if (!interpreter->marks_sparse || !is_order || FS_MIN(a, b) < FS_FIRST_UNKNOWN_BASE)
        return;
    *fs_index_slot(&interpreter->bounded, a) = 1;
    *fs_index_slot(&interpreter->bounded, b) = 1;
    state->bounds |= fs_bound_bit(a) | fs_bound_bit(b);
}

static struct fs_value choose(struct fs_interpreter *interpreter, struct fs_state *state,
                              enum fs_condition condition, struct fs_value a, struct fs_value b) {
    if (condition == FS_ALWAYS)
        return a;
    struct fs_truth truth = fs_evaluate(&interpreter->sets, &state->flags, condition);
    fs_note_bound(interpreter, state, &state->flags, condition);
    a = narrowed(&interpreter->sets, a, &state->flags, condition);
    b = narrowed(&interpreter->sets, b, &state->flags, (enum fs_condition)(condition ^ 1));
    if (truth.can_hold && truth.can_fail)
        return fs_marked(fs_either(interpreter, state, a, b, interpreter->name),
                         truth.marks & ~(unsigned)FS_FROM_GPU);
    if (truth.marks & FS_STALE)
        return fs_marked(fs_either(interpreter, state, a, b, interpreter->name),
                         truth.marks | (state->tested ? FS_DOUBTFUL : 0));
    return fs_marked(truth.can_hold ? a : b, truth.marks);
}

static bool clears_register(const struct fs_operation *operation) {
    return (operation->code == FS_OP_XOR || operation->code == FS_OP_SUBTRACT) &&
           operation->a.kind == FS_OPERAND_REGISTER && operation->b.kind == FS_OPERAND_REGISTER &&
           operation->a.base == operation->b.base;
}

/* Compilers test two statuses at once, as `first | second`, which must not lose an error. */
static struct fs_value compute_in_state(struct fs_interpreter *interpreter, struct fs_state *state,
                                        enum fs_opcode code, struct fs_value a, struct fs_value b,
                                        uint8_t size) {
    struct fs_value result = compute(interpreter, state, code, a, b, size);
    if (code == FS_OP_OR && state->refusal == FS_REFUSAL_NOTICED && !fs_is_listed(result) &&
        ((fs_is_number(a) && a.number) || (fs_is_number(b) && b.number)))
        fs_assume(interpreter, state,
                  &(struct fs_cpu_flags){result, fs_known(0, 0), FS_OP_COMPARE, size},
                  FS_IF_NOT_EQUAL);
    return result;
}

void fs_execute(struct fs_interpreter *interpreter, struct fs_state *state,
                const struct fs_operation *operation) {
    const struct fs_operand *to = &operation->to;
    if (operation->code == FS_OP_ADDRESS) {
        write(interpreter, state, to, address_of(interpreter, state, &operation->a));
        return;
    }
    struct fs_value a = fs_read(interpreter, state, &operation->a);
    struct fs_value b = fs_read(interpreter, state, &operation->b);
    switch (operation->code) {
    case FS_OP_MOVE:
        break;
    case FS_OP_SIGN_EXTEND:
        a = fs_compute(&interpreter->sets, FS_OP_SIGN_EXTEND, a, b, operation->a.size);
        break;
    case FS_OP_COMPARE:
    case FS_OP_COMPARE_SUM:
    case FS_OP_TEST:
        set_flags(interpreter, state, operation, a, b);
        return;
    case FS_OP_SET_FLAGS:
        state->flags = (struct fs_cpu_flags){.a = a, .code = FS_OP_SET_FLAGS};
        return;
    case FS_OP_UNKNOWN_FLAGS:
        state->flags = (struct fs_cpu_flags){.a = made_of(interpreter, state, a, b)};
        return;
    case FS_OP_SELECT:
        a = choose(interpreter, state, operation->condition, a, b);
        break;
    case FS_OP_UNKNOWN:
        a = made_of(interpreter, state, a, b);
        break;
    case FS_OP_COPY:
        fs_copy_memory(interpreter, state, fs_read(interpreter, state, to), a, b);
        return;
    case FS_OP_FILL:
        fs_fill_memory(interpreter, state, fs_read(interpreter, state, to), a, b);
        return;
    default:
        a = clears_register(operation)
                ? fs_known(0, 0)
                : compute_in_state(interpreter, state, operation->code, a, b, to->size);
    }
    write(interpreter, state, to, a);
}

enum fs_condition fs_jump_condition(struct fs_interpreter *interpreter,
                                    const struct fs_state *state, const struct fs_operation *jump,
                                    struct fs_cpu_flags *flags) {
    *flags = state->flags;
    if (jump->code == FS_OP_JUMP)
        return jump->condition;
    *flags = (struct fs_cpu_flags){fs_read(interpreter, state, &jump->b), fs_known(0, 0),
                                   FS_OP_COMPARE, jump->b.size};
    return jump->code == FS_OP_JUMP_IF_ZERO ? FS_IF_EQUAL : FS_IF_NOT_EQUAL;
}

static void narrow_set(struct fs_interpreter *interpreter, struct fs_state *state,
                       const struct fs_cpu_flags *flags, enum fs_condition condition) {
    struct fs_value old = flags->a;
    struct fs_value rest = narrowed(&interpreter->sets, old, flags, condition);
    for (size_t i = 0; i < FS_TEMPORARY; i++)
        if (fs_same_value(state->registers[i], old))
            state->registers[i] = rest;
    for (size_t i = 0; i < state->cell_count; i++)
        if (fs_same_value(state->cells[i].value, old))
            state->cells[i].value = rest;
    if (fs_same_value(state->flags.a, old))
        state->flags.a = rest;
}

/* Whether one number can pass both comparisons. If any does, one near their bounds does. */
static bool agree(const struct fs_fact *a, const struct fs_fact *b) {
    const uint64_t samples[] = {a->number - 1,        a->number,     a->number + 1, 0,
                                UINT64_MAX,           b->number - 1, b->number,     b->number + 1,
                                a->number ^ b->number};
    for (size_t i = 0; i < FS_COUNT(samples); i++)
        if (fs_holds(a->condition, a->code, samples[i], a->number, a->size) &&
            fs_holds(b->condition, b->code, samples[i], b->number, b->size))
            return true;
    return false;
}

bool fs_assume(struct fs_interpreter *interpreter, struct fs_state *state,
               const struct fs_cpu_flags *flags, enum fs_condition condition) {
    if (!fs_is_integer_condition(condition) || !fs_is_number(flags->b))
        return true;
    if (fs_is_listed(flags->a)) {
        narrow_set(interpreter, state, flags, condition);
        return true;
    }
    if ((flags->code != FS_OP_COMPARE && flags->code != FS_OP_TEST) ||
        (flags->a.marks & FS_ANY_ELEMENT))
        return true;
    struct fs_fact fact = {fs_name_of(flags->a), fs_truncate(flags->b.number, flags->size),
                           (uint8_t)condition, flags->code, flags->size};
    bool is_possible = true;
    for (size_t i = 0; i < state->fact_count; i++)
        if (state->facts[i].name == fact.name && state->facts[i].size == fact.size)
            is_possible &= agree(&state->facts[i], &fact);
    if (state->fact_count == FS_MOST_FACTS)
        memmove(state->facts, state->facts + 1, --state->fact_count * sizeof fact);
    state->facts[state->fact_count++] = fact;
    return is_possible;
}

struct fs_value fs_argument(struct fs_interpreter *interpreter, const struct fs_state *state,
                            unsigned index) {
    const struct fs_program *program = interpreter->code->program;
    const struct fs_convention *convention = program->convention;
    if (index < convention->argument_count)
        return state->registers[convention->arguments[index]];
    struct fs_operand slot = fs_memory(
        program->processor->stack_pointer,
        convention->stack_arguments + WORD * (int64_t)(index - convention->argument_count), WORD);
    return fs_read(interpreter, state, &slot);
}

void fs_return_from_call(struct fs_interpreter *interpreter, struct fs_state *state,
                         struct fs_value result) {
    const struct fs_convention *convention = interpreter->code->program->convention;
    for (size_t i = 0; i < FS_REGISTERS; i++)
        if (i >= FS_TEMPORARY || !(convention->preserved >> i & 1))
            state->registers[i] = FS_CLOBBERED;
    struct fs_value more = fs_unknown(interpreter->name + 1, result.marks & FS_DOUBTFUL);
    if (convention->results[1] != FS_NO_REGISTER)
        state->registers[convention->results[1]] = more;
    state->registers[FS_LANE(0, 0)] = more;
    state->registers[convention->results[0]] = result;
    state->flags = (struct fs_cpu_flags){.a = FS_CLOBBERED};
}

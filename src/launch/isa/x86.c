/* Turns x86-64 instructions, as Zydis decodes them, into the common form. */
#include "launch/isa/x86.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9 };
enum { WORD = 8, MOST_SOURCES = 5 };

static bool is_high_byte(ZydisRegister name) {
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

static uint8_t register_number(ZydisRegister name) {
    if (name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_R15B)
        return (uint8_t)(name - ZYDIS_REGISTER_AL - (name >= ZYDIS_REGISTER_AH ? 4 : 0));
    if (name >= ZYDIS_REGISTER_AX && name <= ZYDIS_REGISTER_R15)
        return (uint8_t)((name - ZYDIS_REGISTER_AX) % 16);
    if (name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_ZMM31)
        return FS_LANE((name - ZYDIS_REGISTER_XMM0) % 32, 0);
    return FS_NO_REGISTER;
}

struct fs_operand fs_x86_operand_at(const struct fs_x86_decoded *in, unsigned index) {
    const ZydisDecodedOperand *operand = &in->operands[index];
    uint8_t size = (uint8_t)(operand->size / 8 > UINT8_MAX ? UINT8_MAX : operand->size / 8);
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        uint8_t number = register_number(operand->reg.value);
        return number == FS_NO_REGISTER ? FS_NO_OPERAND
                                        : fs_register(number, size < WORD ? size : WORD);
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return fs_number(
            (int64_t)(operand->imm.value.u + (operand->imm.is_relative ? in->next : 0)), WORD);
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return FS_NO_OPERAND;
    struct fs_operand memory =
        fs_memory(register_number(operand->mem.base), operand->mem.disp.value, size);
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        memory.number = (int64_t)((uint64_t)memory.number + in->next);
    memory.index = register_number(operand->mem.index);
    memory.shift = operand->mem.scale ? (uint8_t)__builtin_ctz(operand->mem.scale) : 0;
    memory.thread_local =
        operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS;
    return memory;
}

struct fs_operand fs_x86_lane_at(const struct fs_x86_decoded *in, unsigned index, uint8_t half) {
    struct fs_operand lane = fs_x86_operand_at(in, index);
    lane.size = WORD;
    if (lane.kind == FS_OPERAND_REGISTER)
        lane.base += half;
    else
        lane.number += (int64_t)half * WORD;
    return lane;
}

static void move(const struct fs_x86_decoded *in, struct fs_operand to, struct fs_operand from) {
    fs_emit_op(in->out, FS_OP_MOVE, to, from, FS_NO_OPERAND);
}

/* The low four bits of the opcode of a conditional jump, move or set. */
static uint8_t condition_of(const struct fs_x86_decoded *in) {
    static const uint8_t conditions[16] = {
        FS_IF_OVERFLOW, FS_IF_NO_OVERFLOW,  FS_IF_BELOW,       FS_IF_NOT_BELOW,
        FS_IF_EQUAL,    FS_IF_NOT_EQUAL,    FS_IF_NOT_ABOVE,   FS_IF_ABOVE,
        FS_IF_NEGATIVE, FS_IF_NOT_NEGATIVE, FS_IF_UNORDERED,   FS_IF_ORDERED,
        FS_IF_LESS,     FS_IF_NOT_LESS,     FS_IF_NOT_GREATER, FS_IF_GREATER};
    return conditions[in->head.opcode % 16];
}

static bool translate_control(const struct fs_x86_decoded *in, struct fs_operand a,
                              struct fs_operand b) {
    enum { FIRST_LOOP_OPCODE = 0xe0 };
    switch (in->head.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        fs_emit_op(in->out, FS_OP_JUMP, FS_NO_OPERAND, a, FS_NO_OPERAND)->condition =
            in->head.opcode >= FIRST_LOOP_OPCODE || in->head.mnemonic == FS_X86(XBEGIN)
                ? FS_IF_UNKNOWN
                : condition_of(in);
        return true;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return fs_emit_op(in->out, FS_OP_JUMP, FS_NO_OPERAND, a, FS_NO_OPERAND);
    case ZYDIS_CATEGORY_CALL:
        return fs_emit_op(in->out, FS_OP_CALL, FS_NO_OPERAND, a, FS_NO_OPERAND);
    case ZYDIS_CATEGORY_RET:
        return fs_emit_op(in->out, FS_OP_RETURN, FS_NO_OPERAND, FS_NO_OPERAND, FS_NO_OPERAND);
    case ZYDIS_CATEGORY_CMOV:
        fs_emit_op(in->out, FS_OP_SELECT, a, b, a)->condition = condition_of(in);
        return true;
    case ZYDIS_CATEGORY_SETCC:
        fs_emit_op(in->out, FS_OP_SELECT, a, fs_number(1, 1), fs_number(0, 1))->condition =
            condition_of(in);
        return true;
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
        return true;
    default:
        return false;
    }
}

static bool translate_move(const struct fs_x86_decoded *in, struct fs_operand a,
                           struct fs_operand b) {
    struct fs_operand stack = fs_register(RSP, WORD);
    struct fs_operand spare = fs_register(FS_TEMPORARY, WORD);
    switch (in->head.mnemonic) {
    case FS_X86(MOV):
    case FS_X86(MOVZX):
        return a.kind && b.kind && fs_emit_op(in->out, FS_OP_MOVE, a, b, FS_NO_OPERAND);
    case FS_X86(MOVSX):
    case FS_X86(MOVSXD):
    case FS_X86(CDQE):
    case FS_X86(CWDE):
        return fs_emit_op(in->out, FS_OP_SIGN_EXTEND, a, b, FS_NO_OPERAND);
    case FS_X86(LEA):
        return fs_emit_op(in->out, FS_OP_ADDRESS, a, b, FS_NO_OPERAND);
    case FS_X86(XCHG):
        move(in, spare, b);
        move(in, b, a);
        move(in, a, spare);
        return true;
    case FS_X86(PUSH):
        move(in, fs_memory(RSP, -WORD, WORD), a);
        return fs_emit_op(in->out, FS_OP_SUBTRACT, stack, stack, fs_number(WORD, WORD));
    case FS_X86(LEAVE):
        a = fs_register(RBP, WORD);
        move(in, stack, a);
        __attribute__((fallthrough));
    case FS_X86(POP):
        move(in, a, fs_memory(RSP, 0, WORD));
        return fs_emit_op(in->out, FS_OP_ADD, stack, stack, fs_number(WORD, WORD));
    case FS_X86(UD2):
    case FS_X86(HLT):
    case FS_X86(INT3):
        return fs_emit_op(in->out, FS_OP_STOP, FS_NO_OPERAND, FS_NO_OPERAND, FS_NO_OPERAND);
    default:
        return false;
    }
}

/* Sets only the sign and zero flags rightly, which is all that compilers read after these. */
static bool compute(const struct fs_x86_decoded *in, enum fs_opcode code, struct fs_operand to,
                    struct fs_operand a, struct fs_operand b) {
    fs_emit_op(in->out, code, to, a, b);
    return fs_emit_op(in->out, FS_OP_TEST, FS_NO_OPERAND, to, to);
}

static bool with_carry(const struct fs_x86_decoded *in, enum fs_opcode code, struct fs_operand a,
                       struct fs_operand b) {
    struct fs_operand carry = fs_register(FS_TEMPORARY, WORD);
    fs_emit_op(in->out, FS_OP_SELECT, carry, fs_number(1, WORD), fs_number(0, WORD))->condition =
        FS_IF_BELOW;
    fs_emit_op(in->out, code, a, a, b);
    fs_emit_op(in->out, code, a, a, carry);
    return fs_emit_op(in->out, FS_OP_UNKNOWN_FLAGS, FS_NO_OPERAND, a, FS_NO_OPERAND);
}

static bool divide(const struct fs_x86_decoded *in, enum fs_opcode code,
                   struct fs_operand divisor) {
    struct fs_operand low = fs_register(RAX, divisor.size);
    struct fs_operand high = fs_register(RDX, divisor.size);
    struct fs_operand quotient = fs_register(FS_TEMPORARY, divisor.size);
    fs_emit_op(in->out, code, quotient, low, divisor);
    fs_emit_op(in->out, FS_OP_MULTIPLY, high, quotient, divisor);
    fs_emit_op(in->out, FS_OP_SUBTRACT, high, low, high);
    return fs_emit_op(in->out, FS_OP_MOVE, low, quotient, FS_NO_OPERAND);
}

/*
 * Both halves of a product, as in a division by a constant. `high` wins if they are one register.
 */
static bool multiply_wide(const struct fs_x86_decoded *in, enum fs_opcode code,
                          struct fs_operand high, struct fs_operand low, struct fs_operand a,
                          struct fs_operand b) {
    struct fs_operand upper = fs_register(FS_TEMPORARY, a.size);
    fs_emit_op(in->out, code, upper, a, b);
    fs_emit_op(in->out, FS_OP_MULTIPLY, low, a, b);
    move(in, high, upper);
    return true;
}

static bool multiply_accumulator(const struct fs_x86_decoded *in, enum fs_opcode code,
                                 struct fs_operand factor) {
    struct fs_operand low = fs_register(RAX, factor.size);
    struct fs_operand high = fs_register(RDX, factor.size);
    return factor.size > 1 && multiply_wide(in, code, high, low, low, factor) &&
           fs_emit_op(in->out, FS_OP_UNKNOWN_FLAGS, FS_NO_OPERAND, high, FS_NO_OPERAND);
}

/* Compilers test for divisibility by multiplying, rotating and comparing. */
static bool rotate(const struct fs_x86_decoded *in, struct fs_operand a, struct fs_operand count) {
    struct fs_operand opposite = fs_register(FS_TEMPORARY, WORD);
    bool goes_left = in->head.mnemonic == FS_X86(ROL);
    if (goes_left)
        fs_emit_op(in->out, FS_OP_SUBTRACT, opposite, fs_number(0, WORD), count);
    fs_emit_op(in->out, FS_OP_ROTATE_RIGHT, a, a, goes_left ? opposite : count);
    return fs_emit_op(in->out, FS_OP_UNKNOWN_FLAGS, FS_NO_OPERAND, a, FS_NO_OPERAND);
}

/* BZHI, which keeps all the bits if `count` is at least their number. */
static bool keep_low_bits(const struct fs_x86_decoded *in, struct fs_operand to,
                          struct fs_operand from, struct fs_operand count) {
    struct fs_operand mask = fs_register(FS_TEMPORARY, to.size);
    struct fs_operand ones = fs_number(-1, to.size);
    count.size = 1;
    fs_emit_op(in->out, FS_OP_SHIFT_LEFT, mask, ones, count);
    fs_emit_op(in->out, FS_OP_XOR, mask, mask, ones);
    fs_emit_op(in->out, FS_OP_COMPARE, FS_NO_OPERAND, count, fs_number(8 * (int64_t)to.size, 1));
    fs_emit_op(in->out, FS_OP_SELECT, mask, mask, ones)->condition = FS_IF_BELOW;
    return compute(in, FS_OP_AND, to, from, mask);
}

/* The forms of BMI1 and BMI2, which have three operands. Their shifts leave the flags alone. */
static bool translate_bit_manipulation(const struct fs_x86_decoded *in, struct fs_operand to,
                                       struct fs_operand a) {
    if (in->head.operand_count_visible != 3)
        return false;
    struct fs_operand b = fs_x86_operand_at(in, 2);
    struct fs_operand inverse = fs_register(FS_TEMPORARY, to.size);
    switch (in->head.mnemonic) {
    case FS_X86(SHLX):
        return fs_emit_op(in->out, FS_OP_SHIFT_LEFT, to, a, b);
    case FS_X86(SHRX):
        return fs_emit_op(in->out, FS_OP_SHIFT_RIGHT, to, a, b);
    case FS_X86(SARX):
        return fs_emit_op(in->out, FS_OP_SHIFT_RIGHT_SIGNED, to, a, b);
    case FS_X86(RORX):
        return fs_emit_op(in->out, FS_OP_ROTATE_RIGHT, to, a, b);
    case FS_X86(MULX):
        return multiply_wide(in, FS_OP_MULTIPLY_HIGH, to, a, fs_register(RDX, to.size), b);
    case FS_X86(BZHI):
        return keep_low_bits(in, to, a, b);
    case FS_X86(ANDN):
        fs_emit_op(in->out, FS_OP_XOR, inverse, a, fs_number(-1, WORD));
        return compute(in, FS_OP_AND, to, inverse, b);
    default:
        return false;
    }
}

static bool test_bit(const struct fs_x86_decoded *in, struct fs_operand a, struct fs_operand b) {
    struct fs_operand bit = fs_register(FS_TEMPORARY, a.size);
    fs_emit_op(in->out, FS_OP_SHIFT_RIGHT, bit, a, b);
    fs_emit_op(in->out, FS_OP_AND, bit, bit, fs_number(1, WORD));
    return fs_emit_op(in->out, FS_OP_COMPARE, FS_NO_OPERAND, fs_number(0, a.size), bit);
}

static bool translate_arithmetic(const struct fs_x86_decoded *in, struct fs_operand a,
                                 struct fs_operand b) {
    struct fs_instruction *out = in->out;
    switch (in->head.mnemonic) {
    case FS_X86(CMP):
        return fs_emit_op(out, FS_OP_COMPARE, FS_NO_OPERAND, a, b);
    case FS_X86(TEST):
        return fs_emit_op(out, FS_OP_TEST, FS_NO_OPERAND, a, b);
    case FS_X86(INC):
    case FS_X86(DEC):
        b = fs_number(in->head.mnemonic == FS_X86(INC) ? 1 : -1, WORD);
        __attribute__((fallthrough));
    case FS_X86(ADD):
        fs_emit_op(out, FS_OP_COMPARE_SUM, FS_NO_OPERAND, a, b);
        return fs_emit_op(out, FS_OP_ADD, a, a, b);
    case FS_X86(SUB):
        fs_emit_op(out, FS_OP_COMPARE, FS_NO_OPERAND, a, b);
        return fs_emit_op(out, FS_OP_SUBTRACT, a, a, b);
    case FS_X86(NEG):
        fs_emit_op(out, FS_OP_COMPARE, FS_NO_OPERAND, fs_number(0, a.size), a);
        return fs_emit_op(out, FS_OP_SUBTRACT, a, fs_number(0, a.size), a);
    case FS_X86(NOT):
        return fs_emit_op(out, FS_OP_XOR, a, a, fs_number(-1, WORD));
    case FS_X86(AND):
        return compute(in, FS_OP_AND, a, a, b);
    case FS_X86(OR):
        return compute(in, FS_OP_OR, a, a, b);
    case FS_X86(XOR):
        return compute(in, FS_OP_XOR, a, a, b);
    case FS_X86(SHL):
        return compute(in, FS_OP_SHIFT_LEFT, a, a, b);
    case FS_X86(SHR):
        return compute(in, FS_OP_SHIFT_RIGHT, a, a, b);
    case FS_X86(SAR):
        return compute(in, FS_OP_SHIFT_RIGHT_SIGNED, a, a, b);
    case FS_X86(IMUL):
        if (in->head.operand_count_visible == 3)
            return compute(in, FS_OP_MULTIPLY, a, b, fs_x86_operand_at(in, 2));
        return in->head.operand_count_visible == 2
                   ? compute(in, FS_OP_MULTIPLY, a, a, b)
                   : multiply_accumulator(in, FS_OP_MULTIPLY_HIGH_SIGNED, a);
    case FS_X86(MUL):
        return multiply_accumulator(in, FS_OP_MULTIPLY_HIGH, a);
    case FS_X86(ROL):
    case FS_X86(ROR):
        return rotate(in, a, b);
    case FS_X86(DIV):
    case FS_X86(IDIV):
        return a.size > 1 &&
               divide(in, in->head.mnemonic == FS_X86(DIV) ? FS_OP_DIVIDE : FS_OP_DIVIDE_SIGNED, a);
    case FS_X86(CDQ):
    case FS_X86(CQO):
        return fs_emit_op(out, FS_OP_SHIFT_RIGHT_SIGNED, a, b, fs_number(a.size * 8 - 1, WORD));
    case FS_X86(ADC):
        return with_carry(in, FS_OP_ADD, a, b);
    case FS_X86(SBB):
        return with_carry(in, FS_OP_SUBTRACT, a, b);
    case FS_X86(BT):
        return test_bit(in, a, b);
    default:
        return translate_bit_manipulation(in, a, b);
    }
}

static bool translate_string(const struct fs_x86_decoded *in) {
    enum { FIRST_MOVS = 0xa4, FIRST_STOS = 0xaa };
    unsigned first = in->head.opcode & ~1U;
    if (in->head.meta.category != ZYDIS_CATEGORY_STRINGOP ||
        (first != FIRST_MOVS && first != FIRST_STOS))
        return false;
    struct fs_operand bytes = fs_register(FS_TEMPORARY, WORD);
    struct fs_operand to = fs_register(RDI, WORD);
    struct fs_operand from = fs_register(first == FIRST_MOVS ? RSI : RAX, WORD);
    move(in, bytes, fs_number(in->operands[0].size / 8, WORD));
    if (in->head.attributes & ZYDIS_ATTRIB_HAS_REP) {
        fs_emit_op(in->out, FS_OP_MULTIPLY, bytes, bytes, fs_register(RCX, WORD));
        move(in, fs_register(RCX, WORD), fs_number(0, WORD));
    }
    fs_emit_op(in->out, first == FIRST_MOVS ? FS_OP_COPY : FS_OP_FILL, to, from, bytes);
    if (first == FIRST_MOVS)
        fs_emit_op(in->out, FS_OP_ADD, from, from, bytes);
    return fs_emit_op(in->out, FS_OP_ADD, to, to, bytes);
}

/* Whatever the instruction writes becomes something made of what it reads. */
static void translate_any(const struct fs_x86_decoded *in) {
    struct fs_operand sources[MOST_SOURCES + 1] = {0};
    struct fs_operand made = fs_register(FS_TEMPORARY, WORD);
    unsigned count = 0;
    for (unsigned i = 0; i < in->head.operand_count && count < MOST_SOURCES; i++) {
        if (!(in->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ))
            continue;
        count += (sources[count] = fs_x86_operand_at(in, i)).kind != FS_OPERAND_NONE;
        if (fs_x86_is_vector(&in->operands[i]) && in->operands[i].size > 8 * WORD)
            sources[count++] = fs_x86_lane_at(in, i, 1);
    }
    fs_emit_op(in->out, FS_OP_UNKNOWN, made, sources[0], sources[1]);
    for (unsigned i = 2; i < count; i++)
        fs_emit_op(in->out, FS_OP_UNKNOWN, made, made, sources[i]);
    if (in->head.cpu_flags && in->head.cpu_flags->modified)
        fs_emit_op(in->out, FS_OP_UNKNOWN_FLAGS, FS_NO_OPERAND, made, FS_NO_OPERAND);
    for (unsigned i = 0; i < in->head.operand_count; i++) {
        struct fs_operand to = fs_x86_operand_at(in, i);
        if (!to.kind || !(in->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        fs_emit_op(in->out, FS_OP_UNKNOWN, to, made, FS_NO_OPERAND);
        if (fs_x86_is_vector(&in->operands[i]))
            fs_emit_op(in->out, FS_OP_UNKNOWN, fs_x86_lane_at(in, i, 1), made, FS_NO_OPERAND);
    }
}

static bool uses_high_byte(const struct fs_x86_decoded *in) {
    for (unsigned i = 0; i < in->head.operand_count_visible; i++)
        if (in->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            is_high_byte(in->operands[i].reg.value))
            return true;
    return false;
}

/* Windows' __chkstk changes no register. It has no symbol, but `sub rsp, rax` follows each call. */
static bool probes_stack(const struct fs_x86_decoded *in, struct fs_span rest) {
    return in->head.mnemonic == ZYDIS_MNEMONIC_CALL &&
           (in->head.attributes & ZYDIS_ATTRIB_IS_RELATIVE) &&
           (fs_span_starts(rest, FS_LITERAL("\x48\x2b\xe0")) ||
            fs_span_starts(rest, FS_LITERAL("\x48\x29\xc4")));
}

/*
 * A retpoline jumps through a register by a call, a loop that traps speculation, and a return to
 * the register's value. GCC's names the register right after the loop, and Clang's always uses r11.
 */
static bool translate_retpoline(const struct fs_x86_decoded *in, struct fs_span rest) {
    enum { LOOP_BYTES = 7, MOVE = 0x89, ADDRESS = 0x8d, R11 = 11 };
    if (in->head.mnemonic != FS_X86(CALL) ||
        !fs_span_starts(rest, FS_LITERAL("\xf3\x90\x0f\xae\xe8")))
        return false;
    uint8_t prefix = fs_span_u8(rest, LOOP_BYTES);
    uint8_t opcode = fs_span_u8(rest, LOOP_BYTES + 1);
    uint8_t named = (uint8_t)((prefix & 4) * 2 + (fs_span_u8(rest, LOOP_BYTES + 2) >> 3 & 7));
    if (opcode == ADDRESS) /* It drops its own return address, and so stands for a return. */
        return fs_emit_op(in->out, FS_OP_RETURN, FS_NO_OPERAND, FS_NO_OPERAND, FS_NO_OPERAND);
    return fs_emit_op(in->out, FS_OP_JUMP, FS_NO_OPERAND,
                      fs_register(opcode == MOVE ? named : R11, WORD), FS_NO_OPERAND);
}

static bool decode(struct fs_span bytes, uint64_t address, struct fs_instruction *instruction) {
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    struct fs_x86_decoded in;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!bytes.size ||
        ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(&decoder, &context, bytes.data, bytes.size, &in.head)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &in.head, in.operands,
                                               in.head.operand_count)))
        return false;
    in.next = address + in.head.length;
    in.out = instruction;
    instruction->length = in.head.length;
    instruction->count = 0;
    instruction->is_movable = !(in.head.attributes & ZYDIS_ATTRIB_IS_RELATIVE);
    if ((!in.head.operand_count && in.head.meta.category == ZYDIS_CATEGORY_CET) ||
        probes_stack(&in, fs_span_from(bytes, in.head.length)) ||
        translate_retpoline(&in, fs_span_from(bytes, in.head.length)))
        return true;
    struct fs_operand a = in.head.operand_count > 0 ? fs_x86_operand_at(&in, 0) : FS_NO_OPERAND;
    struct fs_operand b = in.head.operand_count > 1 ? fs_x86_operand_at(&in, 1) : FS_NO_OPERAND;
    if (uses_high_byte(&in) || !(translate_move(&in, a, b) || translate_control(&in, a, b) ||
                                 translate_arithmetic(&in, a, b) || translate_string(&in) ||
                                 fs_x86_translate_vector(&in, a, b)))
        translate_any(&in);
    return true;
}

const struct fs_processor fs_x86_64 = {.decode = decode,
                                       .find_references = fs_x86_64_find_references,
                                       .stack_pointer = RSP,
                                       .return_address_bytes = WORD};

#define KEPT_BY_BOTH (1U << RBX | 1U << RSP | 1U << RBP | 0xf000U)

const struct fs_convention fs_x86_64_system_v = {.arguments = {RDI, RSI, RDX, RCX, R8, R9},
                                                 .argument_count = 6,
                                                 .results = {RAX, RDX},
                                                 .result_address = FS_NO_REGISTER,
                                                 .preserved = KEPT_BY_BOTH};

const struct fs_convention fs_x86_64_windows = {.arguments = {RCX, RDX, R8, R9},
                                                .argument_count = 4,
                                                .stack_arguments = 4 * WORD,
                                                .results = {RAX, FS_NO_REGISTER},
                                                .result_address = FS_NO_REGISTER,
                                                .preserved = KEPT_BY_BOTH | 1U << RSI | 1U << RDI};

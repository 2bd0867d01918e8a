/* AArch64's loads and stores, scalar floats, and the vector instructions that copy integers. */
#include "launch/isa/aarch64.h"

#include "base/memory.h"

enum access { STORE, LOAD, LOAD_SIGNED_64, LOAD_SIGNED_32 };

static struct fs_operand lane(uint32_t word, unsigned lowest, unsigned half, uint8_t size) {
    return fs_register(FS_LANE(fs_a64_number(word, lowest), (int)half), size);
}

static struct fs_operand further(struct fs_operand memory, int64_t bytes) {
    memory.number += bytes;
    return memory;
}

static bool is_vector(uint32_t word) {
    return fs_a64_field(word, 26, 1);
}

/* Moves the register that is named at bit `lowest` to or from memory. */
static void transfer(struct fs_instruction *out, uint32_t word, unsigned lowest, enum access access,
                     struct fs_operand memory) {
    if (is_vector(word)) {
        bool is_whole = memory.size > 8;
        memory.size = FS_MIN(memory.size, 8);
        if (access != STORE) {
            fs_a64_move(out, lane(word, lowest, 0, 8), memory);
            fs_a64_move(out, lane(word, lowest, 1, 8),
                        is_whole ? further(memory, 8) : fs_number(0, 8));
            return;
        }
        fs_a64_move(out, memory, lane(word, lowest, 0, memory.size));
        if (is_whole)
            fs_a64_move(out, further(memory, 8), lane(word, lowest, 1, 8));
    } else if (access == STORE) {
        fs_a64_move(out, memory, fs_a64_source(word, lowest, memory.size));
    } else {
        fs_emit_op(out, access == LOAD ? FS_OP_MOVE : FS_OP_SIGN_EXTEND,
                   fs_a64_result(word, lowest, access == LOAD_SIGNED_32 ? 4 : 8), memory,
                   FS_NO_OPERAND);
    }
}

/* Bits of the two-bit field that says how an offset applies. */
enum { POST_INDEX = 1, PRE_INDEX = 3, WRITES_BACK = 1 };

/* The base moves first, so that a push never writes below the stack pointer. */
static struct fs_operand indexed(struct fs_instruction *out, uint32_t word, uint32_t mode,
                                 int64_t offset, uint8_t size) {
    struct fs_operand base = fs_register(fs_a64_number(word, 5), 8);
    if (mode == PRE_INDEX)
        fs_emit_op(out, FS_OP_ADD, base, base, fs_number(offset, 8));
    return fs_memory(base.base, mode & WRITES_BACK ? 0 : offset, size);
}

static void finish_indexed(struct fs_instruction *out, uint32_t word, uint32_t mode,
                           int64_t offset) {
    struct fs_operand base = fs_register(fs_a64_number(word, 5), 8);
    if (mode == POST_INDEX)
        fs_emit_op(out, FS_OP_ADD, base, base, fs_number(offset, 8));
}

static void transfer_pair(struct fs_instruction *out, uint32_t word) {
    uint32_t kind = word >> 30;
    uint8_t size = (uint8_t)(4U << FS_MIN(is_vector(word) ? kind : kind / 2, 2));
    enum access access = !fs_a64_field(word, 22, 1) ? STORE : kind == 1 ? LOAD_SIGNED_64 : LOAD;
    uint32_t mode = fs_a64_field(word, 23, 2);
    int64_t offset = fs_a64_signed_field(word, 15, 7) * size;
    struct fs_operand memory = indexed(out, word, mode, offset, size);
    bool overwrites_base = access != STORE && fs_a64_number(word, 0) == memory.base;
    if (overwrites_base)
        transfer(out, word, 10, access, further(memory, size));
    transfer(out, word, 0, access, memory);
    if (!overwrites_base)
        transfer(out, word, 10, access, further(memory, size));
    finish_indexed(out, word, mode, offset);
}

/* Another thread may take part, so the memory is unknown afterwards. */
static void atomic_update(struct fs_instruction *out, uint32_t word, unsigned operand,
                          unsigned result, uint8_t size) {
    struct fs_operand memory = fs_memory(fs_a64_number(word, 5), 0, size);
    struct fs_operand before = fs_register(FS_TEMPORARY, 8);
    fs_emit_op(out, FS_OP_UNKNOWN, before, memory, FS_NO_OPERAND);
    fs_emit_op(out, FS_OP_UNKNOWN, memory, before, fs_a64_source(word, operand, 8));
    fs_a64_move(out, fs_a64_result(word, result, 8), before);
}

static void transfer_one(struct fs_instruction *out, uint32_t word) {
    enum { REGISTER_OFFSET = 2 };
    unsigned scale = fs_a64_access_scale(word);
    uint8_t size = (uint8_t)(1U << scale);
    uint8_t base = fs_a64_number(word, 5);
    enum access access = (enum access)fs_a64_field(word, 22, is_vector(word) ? 1 : 2);
    uint32_t mode = fs_a64_field(word, 10, 2);
    bool has_offset = fs_a64_field(word, 24, 1) || !fs_a64_field(word, 21, 1);
    if (!has_offset && mode != REGISTER_OFFSET) {
        if ((word & 0x3ffffc00) == 0x38bfc000) /* LDAPR */
            transfer(out, word, 0, LOAD, fs_memory(base, 0, size));
        else
            atomic_update(out, word, 16, 0, size);
    } else if (size == 8 && access >= LOAD_SIGNED_64) {
        return; /* a prefetch */
    } else if (fs_a64_field(word, 24, 1)) {
        transfer(out, word, 0, access, fs_memory(base, fs_a64_field(word, 10, 12) << scale, size));
    } else if (has_offset) {
        int64_t offset = fs_a64_signed_field(word, 12, 9);
        transfer(out, word, 0, access, indexed(out, word, mode, offset, size));
        finish_indexed(out, word, mode, offset);
    } else {
        struct fs_operand memory = fs_memory(base, 0, size);
        memory.index = fs_a64_extended(out, word).base;
        memory.shift = (uint8_t)(scale * fs_a64_field(word, 12, 1));
        transfer(out, word, 0, access, memory);
    }
}

static void transfer_ordered(struct fs_instruction *out, uint32_t word) {
    uint8_t size = (uint8_t)(1U << (word >> 30));
    bool loads = fs_a64_field(word, 22, 1);
    bool is_exclusive = !fs_a64_field(word, 23, 1);
    if (fs_a64_field(word, 21, 1)) { /* compare and swap, or an exclusive pair */
        bool loads_pair = loads && is_exclusive && word >> 31;
        atomic_update(out, word, 0, loads_pair ? 0 : 16, size);
        if (loads_pair)
            fs_a64_move(out, fs_a64_result(word, 10, 8), fs_register(FS_TEMPORARY, 8));
        return;
    }
    transfer(out, word, 0, loads ? LOAD : STORE, fs_memory(fs_a64_number(word, 5), 0, size));
    if (is_exclusive && !loads)
        fs_a64_move(out, fs_a64_result(word, 16, 4), fs_number(0, 4));
}

static void forget_vector(struct fs_instruction *out, uint8_t number, struct fs_operand from) {
    for (unsigned half = 0; half < 2; half++)
        fs_emit_op(out, FS_OP_UNKNOWN, fs_register(FS_LANE(number % 32, (int)half), 8), from,
                   FS_NO_OPERAND);
}

/*
 * LD1 to LD4 and ST1 to ST4. Where four registers are loaded, a moving base replaces the last lane.
 */
static void transfer_structures(struct fs_instruction *out, uint32_t word) {
    static const uint8_t counts[16] = {4, 1, 4, 1, 3, 1, 3, 1, 2, 1, 2, 1, 1, 1, 1, 1};
    unsigned count = counts[fs_a64_field(word, 12, 4)];
    unsigned bytes = count * (8U << fs_a64_field(word, 30, 1));
    bool loads = fs_a64_field(word, 22, 1);
    if (fs_a64_field(word, 24, 1)) { /* one element of each register */
        uint32_t kind = fs_a64_field(word, 14, 2);
        unsigned scale =
            kind == 3 ? fs_a64_field(word, 10, 2) : kind + (kind == 2 && word >> 10 & 1);
        count = 2 * fs_a64_field(word, 13, 1) + fs_a64_field(word, 21, 1) + 1;
        bytes = count << scale;
    }
    struct fs_operand base = fs_register(fs_a64_number(word, 5), 8);
    struct fs_operand memory = fs_memory(base.base, 0, (uint8_t)bytes);
    for (unsigned i = 0; loads && i < count; i++)
        forget_vector(out, (uint8_t)(fs_a64_number(word, 0) + i), memory);
    if (!loads)
        fs_emit_op(out, FS_OP_UNKNOWN, memory, lane(word, 0, 0, 8), lane(word, 0, 1, 8));
    struct fs_operand step = fs_a64_source(word, 16, 8);
    if (fs_a64_field(word, 23, 1))
        fs_emit_op(out, FS_OP_ADD, base, base,
                   step.kind == FS_OPERAND_NUMBER ? fs_number(bytes, 8) : step);
}

void fs_a64_decode_memory(struct fs_instruction *instruction, uint32_t word, uint64_t address) {
    uint32_t kind = word >> 30;
    if ((word & 0x38000000) == 0x38000000) {
        transfer_one(instruction, word);
    } else if ((word & 0x38000000) == 0x28000000) {
        transfer_pair(instruction, word);
    } else if ((word & 0x3f000000) == 0x08000000) {
        transfer_ordered(instruction, word);
    } else if ((word & 0xbe000000) == 0x0c000000) {
        transfer_structures(instruction, word);
    } else if ((word & 0x3b000000) == 0x18000000 && kind != 3) { /* a literal */
        uint64_t place = address + (uint64_t)(fs_a64_signed_field(word, 5, 19) * FS_A64_BYTES);
        bool is_signed = kind == 2 && !is_vector(word);
        transfer(instruction, word, 0, is_signed ? LOAD_SIGNED_64 : LOAD,
                 fs_memory(FS_NO_REGISTER, (int64_t)place, (uint8_t)(is_signed ? 4 : 4U << kind)));
    } else if ((word & 0x3f200c00) == 0x19000000) { /* LDAPUR and STLUR */
        transfer(instruction, word, 0, (enum access)fs_a64_field(word, 22, 2),
                 fs_memory(fs_a64_number(word, 5), fs_a64_signed_field(word, 12, 9),
                           (uint8_t)(1U << kind)));
    }
}

/* Writes the low lane, and the high one likewise in the instructions that are 128 bits wide. */
static void set_vector(struct fs_instruction *out, uint32_t word, struct fs_operand low,
                       struct fs_operand high, bool is_wide) {
    fs_a64_move(out, lane(word, 0, 0, 8), low);
    fs_a64_move(out, lane(word, 0, 1, 8), is_wide ? high : fs_number(0, 8));
}

/* The element that a field `imm5` names, if it has 4 or 8 bytes. It may be put in a temporary. */
static struct fs_operand element(struct fs_instruction *out, uint32_t word, uint32_t imm5) {
    struct fs_operand value = lane(word, 5, imm5 >> 4, imm5 & 4 ? 4 : 8);
    if ((imm5 & 0xc) != 0xc)
        return value;
    value.size = 8;
    fs_emit_op(out, FS_OP_SHIFT_RIGHT, fs_register(FS_TEMPORARY, 8), value, fs_number(32, 8));
    return fs_register(FS_TEMPORARY, 4);
}

static void insert_element(struct fs_instruction *out, uint32_t word, struct fs_operand value) {
    uint32_t imm5 = fs_a64_field(word, 16, 5);
    struct fs_operand to = lane(word, 0, imm5 >> 4, 8);
    struct fs_operand work = fs_register(FS_TEMPORARY, 8);
    if (value.size == 8) {
        fs_a64_move(out, to, value);
        return;
    }
    fs_a64_move(out, work, value);
    if (imm5 & 8)
        fs_emit_op(out, FS_OP_SHIFT_LEFT, work, work, fs_number(32, 8));
    fs_emit_op(out, FS_OP_AND, to, to, fs_number(imm5 & 8 ? UINT32_MAX : ~(int64_t)UINT32_MAX, 8));
    fs_emit_op(out, FS_OP_OR, to, to, work);
}

/* DUP, INS, SMOV and UMOV. */
static void copy_element(struct fs_instruction *out, uint32_t word) {
    enum { DUP_GENERAL = 1, INS_GENERAL = 3, SMOV = 5, UMOV = 7 };
    uint32_t imm5 = fs_a64_field(word, 16, 5);
    uint32_t kind = fs_a64_field(word, 11, 4);
    bool between_vectors = fs_a64_field(word, 29, 1);
    bool is_wide = fs_a64_field(word, 30, 1);
    uint8_t size = imm5 & 4 ? 4 : 8;
    if (!between_vectors && (kind == SMOV || kind == UMOV)) {
        enum fs_opcode code = imm5 & 3       ? FS_OP_UNKNOWN
                              : kind == SMOV ? FS_OP_SIGN_EXTEND
                                             : FS_OP_MOVE;
        fs_emit_op(out, code, fs_a64_result(word, 0, 8), element(out, word, imm5), FS_NO_OPERAND);
        return;
    }
    bool from_general = !between_vectors && (kind == DUP_GENERAL || kind == INS_GENERAL);
    uint32_t from = between_vectors ? (kind << 1 & ~(2U * size - 1)) | size : imm5;
    struct fs_operand value =
        from_general ? fs_a64_source(word, 5, size) : element(out, word, from);
    struct fs_operand work = fs_register(FS_TEMPORARY, 8);
    if (imm5 & 3) {
        forget_vector(out, fs_a64_number(word, 0), value);
    } else if (between_vectors || kind == INS_GENERAL) {
        insert_element(out, word, value);
    } else {
        bool is_scalar = fs_a64_field(word, 28, 1);
        fs_a64_move(out, work, value);
        if (size == 4 && !is_scalar)
            fs_emit_op(out, FS_OP_MULTIPLY, work, work, fs_number(INT64_C(0x100000001), 8));
        set_vector(out, word, work, work, is_wide && !is_scalar);
    }
}

/* The value of each lane after MOVI or MVNI, in the forms that make integers of 1, 4 or 8 bytes. */
static bool vector_immediate(uint32_t word, uint64_t *value) {
    uint64_t byte = fs_a64_field(word, 16, 3) << 5 | fs_a64_field(word, 5, 5);
    uint32_t mode = fs_a64_field(word, 12, 4);
    bool variant = fs_a64_field(word, 29, 1);
    if (mode < 8 && mode % 2 == 0) {
        *value = (byte << 4 * mode) * UINT64_C(0x100000001) ^ (variant ? UINT64_MAX : 0);
        return true;
    }
    *value = 0;
    for (unsigned i = 0; i < 8; i++)
        *value |= (variant ? (byte >> i & 1) * 0xff : byte) << 8 * i;
    return mode == 14;
}

/* The size of a scalar instruction's floats, or 0 for halves, which are not evaluated. */
static uint8_t float_size(uint32_t word) {
    static const uint8_t sizes[] = {4, 8, 0, 0};
    return sizes[fs_a64_field(word, 22, 2)];
}

/* A scalar result clears the rest of its register. */
static void set_float(struct fs_instruction *out, uint32_t word, enum fs_opcode code, uint8_t size,
                      struct fs_operand a, struct fs_operand b) {
    fs_emit_op(out, code, lane(word, 0, 0, size), a, b);
    fs_a64_move(out, lane(word, 0, 1, 8), fs_number(0, 8));
}

/* FMOV's constant has a sign, three bits of exponent and four of fraction. */
static struct fs_operand float_constant(uint32_t word, uint8_t size) {
    uint64_t bits = fs_a64_field(word, 13, 8);
    unsigned width = 8U * size;
    unsigned exponent_bits = size == 4 ? 8 : 11;
    uint64_t bias = UINT64_C(1) << (exponent_bits - 1);
    uint64_t exponent = (bits & 0x40 ? bias - 4 : bias) + (bits >> 4 & 3);
    uint64_t top = (bits >> 7 << exponent_bits | exponent) << 4 | (bits & 0xf);
    return fs_number((int64_t)(top << (width - exponent_bits - 5)), size);
}

static bool decode_float(struct fs_instruction *out, uint32_t word) {
    static const enum fs_opcode arithmetic[] = {FS_OP_FLOAT_MULTIPLY, FS_OP_FLOAT_DIVIDE,
                                                FS_OP_FLOAT_ADD, FS_OP_FLOAT_SUBTRACT};
    uint8_t size = float_size(word);
    uint8_t integer_size = word >> 31 ? 8 : 4;
    struct fs_operand a = lane(word, 5, 0, size);
    struct fs_operand b = lane(word, 16, 0, size);
    struct fs_operand work = fs_register(FS_TEMPORARY, size);
    if (!size)
        return false;
    if ((word & 0xff20cc00) == 0x1e200800) { /* FMUL, FDIV, FADD, FSUB */
        set_float(out, word, arithmetic[fs_a64_field(word, 12, 2)], size, a, b);
    } else if ((word & 0xff208000) == 0x1f000000) { /* FMADD, whose product is rounded here */
        fs_emit_op(out, FS_OP_FLOAT_MULTIPLY, work, a, b);
        set_float(out, word, FS_OP_FLOAT_ADD, size, work, lane(word, 10, 0, size));
    } else if ((word & 0xff20fc07) == 0x1e202000) { /* FCMP, FCMPE */
        fs_emit_float_compare(out, a, fs_a64_field(word, 3, 1) ? fs_number(0, size) : b);
    } else if ((word & 0xff201fe0) == 0x1e201000) { /* FMOV */
        set_float(out, word, FS_OP_MOVE, size, float_constant(word, size), FS_NO_OPERAND);
    } else if ((word & 0xff3f7c00) == 0x1e224000) { /* FCVT */
        set_float(out, word, FS_OP_FLOAT_TO_FLOAT, fs_a64_field(word, 15, 1) ? 8 : 4, a,
                  fs_number(size, 1));
    } else if ((word & 0x7f3ffc00) == 0x1e220000) { /* SCVTF */
        set_float(out, word, FS_OP_INTEGER_TO_FLOAT, size, fs_a64_source(word, 5, integer_size),
                  fs_number(integer_size, 1));
    } else if ((word & 0xffbffc00) == 0x5e21d800) { /* SCVTF from a vector register */
        set_float(out, word, FS_OP_INTEGER_TO_FLOAT, size, a, fs_number(size, 1));
    } else if ((word & 0x7f3ffc00) == 0x1e380000) { /* FCVTZS */
        fs_emit_op(out, FS_OP_FLOAT_TO_INTEGER, fs_a64_result(word, 0, integer_size), a,
                   fs_number(size, 1));
    } else {
        return false;
    }
    return true;
}

/* FMOV between the two kinds of register, and conversions to and from integers. */
static void convert(struct fs_instruction *out, uint32_t word) {
    enum { FROM_SIGNED = 2, FROM_UNSIGNED = 3, BITS_OUT = 6, BITS_IN = 7 };
    uint32_t kind = fs_a64_field(word, 16, 3);
    uint8_t size = word >> 31 ? 8 : 4;
    bool is_high = fs_a64_field(word, 19, 1);
    struct fs_operand general = fs_a64_source(word, 5, size);
    if (kind == BITS_IN && is_high)
        fs_a64_move(out, lane(word, 0, 1, 8), general);
    else if (kind == BITS_IN)
        set_vector(out, word, general, general, false);
    else if (kind == FROM_SIGNED || kind == FROM_UNSIGNED)
        forget_vector(out, fs_a64_number(word, 0), general);
    else
        fs_emit_op(out, kind == BITS_OUT ? FS_OP_MOVE : FS_OP_UNKNOWN, fs_a64_result(word, 0, size),
                   lane(word, 5, kind == BITS_OUT && is_high, size), FS_NO_OPERAND);
}

void fs_a64_decode_vector(struct fs_instruction *instruction, uint32_t word) {
    bool is_wide = fs_a64_field(word, 30, 1);
    uint64_t value;
    if (decode_float(instruction, word))
        return;
    if ((word & 0x7f20fc00) == 0x1e200000 || (word & 0x7f200000) == 0x1e000000) {
        convert(instruction, word);
    } else if ((word & 0x8fe08400) == 0x0e000400) {
        copy_element(instruction, word);
    } else if ((word & 0x9ff80c00) == 0x0f000400 && vector_immediate(word, &value)) {
        struct fs_operand number = fs_number((int64_t)value, 8);
        set_vector(instruction, word, number, number, is_wide);
    } else if ((word & 0xbfe0fc00) == 0x0ea01c00 &&
               fs_a64_number(word, 5) == fs_a64_number(word, 16)) {
        set_vector(instruction, word, lane(word, 5, 0, 8), lane(word, 5, 1, 8), is_wide); /* MOV */
    } else if ((word & 0xffbffc00) == 0x1e204000) {                                       /* FMOV */
        struct fs_operand from = lane(word, 5, 0, fs_a64_field(word, 22, 1) ? 8 : 4);
        set_vector(instruction, word, from, from, false);
    } else if ((word & 0xff203c00) == 0x1e202000 || (word & 0xff200c00) == 0x1e200400) { /* FCMP */
        fs_emit_op(instruction, FS_OP_UNKNOWN_FLAGS, FS_NO_OPERAND, lane(word, 5, 0, 8),
                   lane(word, 16, 0, 8));
    } else {
        for (unsigned half = 0; half < 2; half++)
            fs_emit_op(instruction, FS_OP_UNKNOWN, lane(word, 0, half, 8), lane(word, 5, half, 8),
                       lane(word, 16, half, 8));
    }
}

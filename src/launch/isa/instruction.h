/* A small instruction set that is common to all processors. Each decoder translates into it. */
#ifndef FS_LAUNCH_ISA_INSTRUCTION_H
#define FS_LAUNCH_ISA_INSTRUCTION_H

#include "base/span.h"

/*
 * General registers are numbered from 0 as the processor numbers them. A vector register is two
 * lanes of 64 bits, so that copies of small structures can be followed.
 */
enum {
    FS_TEMPORARY = 32, /* this one and the next two are free for use within one instruction */
    FS_FIRST_LANE = 35,
    FS_REGISTERS = FS_FIRST_LANE + 2 * 32,
    FS_NO_REGISTER = 255,
};
#define FS_LANE(vector, half) ((uint8_t)(FS_FIRST_LANE + 2 * (vector) + (half)))

enum fs_operand_kind { FS_OPERAND_NONE, FS_OPERAND_REGISTER, FS_OPERAND_NUMBER, FS_OPERAND_MEMORY };

/*
 * Reading gives `size` bytes, extended with zeros. Writing 4 or 8 bytes to a register replaces all
 * of it, and writing 1 or 2 keeps the rest. Memory is at base + (index << shift) + number. An
 * address that is relative to the instruction is given as the absolute one.
 */
struct fs_operand {
    uint8_t kind;
    uint8_t size;        /* 1, 2, 4 or 8; memory in an FS_OP_UNKNOWN may be wider */
    uint8_t base, index; /* a register operand is `base` */
    uint8_t shift;
    bool thread_local; /* the address counts from the thread's own block */
    int64_t number;
};

/* As after the subtraction a - b. A decoder turns its processor's carry into "below". */
enum fs_condition {
    FS_ALWAYS,
    FS_IF_UNKNOWN,
    FS_IF_EQUAL,
    FS_IF_NOT_EQUAL,
    FS_IF_BELOW,
    FS_IF_NOT_BELOW,
    FS_IF_ABOVE,
    FS_IF_NOT_ABOVE,
    FS_IF_LESS,
    FS_IF_NOT_LESS,
    FS_IF_GREATER,
    FS_IF_NOT_GREATER,
    FS_IF_NEGATIVE,
    FS_IF_NOT_NEGATIVE,
    FS_IF_OVERFLOW,
    FS_IF_NO_OVERFLOW,
    FS_IF_UNORDERED, /* x86's parity, which is only known after FS_OP_FLOAT_ORDER */
    FS_IF_ORDERED,
};

static inline bool fs_is_integer_condition(enum fs_condition condition) {
    return condition > FS_IF_UNKNOWN && condition < FS_IF_UNORDERED;
}

enum {
    FS_FLAG_OVERFLOW = 1,
    FS_FLAG_BELOW = 2,
    FS_FLAG_ZERO = 4,
    FS_FLAG_NEGATIVE = 8,
    FS_FLAG_UNORDERED = 16
};

enum fs_opcode {
    FS_OP_MOVE,        /* to = a */
    FS_OP_SIGN_EXTEND, /* to = a, signed at a's size */
    FS_OP_ADDRESS,     /* to = the address of the memory operand a */
    /* to = a OP b, at the size of `to`. These leave the flags alone. */
    FS_OP_ADD,
    FS_OP_SUBTRACT,
    FS_OP_MULTIPLY,
    FS_OP_DIVIDE,
    FS_OP_DIVIDE_SIGNED,
    FS_OP_AND,
    FS_OP_OR,
    FS_OP_XOR,
    FS_OP_SHIFT_LEFT,
    FS_OP_SHIFT_RIGHT,
    FS_OP_SHIFT_RIGHT_SIGNED,
    FS_OP_ROTATE_RIGHT,
    FS_OP_MULTIPLY_HIGH, /* the upper half of the product */
    FS_OP_MULTIPLY_HIGH_SIGNED,
    /* The same for the bits of a float of 4 or 8 bytes. */
    FS_OP_FLOAT_ADD,
    FS_OP_FLOAT_SUBTRACT,
    FS_OP_FLOAT_MULTIPLY,
    FS_OP_FLOAT_DIVIDE,
    FS_OP_INTEGER_TO_FLOAT, /* these convert a, whose size is the number b */
    FS_OP_FLOAT_TO_INTEGER, /* towards zero */
    FS_OP_FLOAT_TO_FLOAT,
    FS_OP_FLOAT_ORDER, /* to = the FS_FLAG_ bits for a compared with b */
    /* These set the flags, at the size of a; or to `otherwise` where the condition is false. */
    FS_OP_COMPARE,       /* of a - b */
    FS_OP_COMPARE_SUM,   /* of a + b, where "below" is x86's carry */
    FS_OP_TEST,          /* of a & b, with "below" and overflow clear */
    FS_OP_SET_FLAGS,     /* the flags become the bits of a */
    FS_OP_SELECT,        /* to = condition ? a : b */
    FS_OP_UNKNOWN,       /* to = something made of a and b, which may be absent */
    FS_OP_UNKNOWN_FLAGS, /* flags = something made of a and b */
    FS_OP_COPY,          /* b bytes from the address in register a to that in register `to` */
    FS_OP_FILL,          /* b bytes at the address in register `to` become the low byte of a */
    /* These come last in an instruction. The value of a is the destination. */
    FS_OP_JUMP,         /* if the condition holds */
    FS_OP_JUMP_IF_ZERO, /* if b is zero; leaves the flags alone */
    FS_OP_JUMP_UNLESS_ZERO,
    FS_OP_CALL, /* the walk itself keeps the return address, and moves the stack pointer for it */
    FS_OP_RETURN,
    FS_OP_STOP, /* a trap */
};

struct fs_operation {
    uint8_t code, condition;
    uint8_t otherwise; /* FS_FLAG_ bits */
    struct fs_operand to, a, b;
};

enum { FS_MOST_OPERATIONS = 8 };

/* Its operations happen in order. One that does nothing of interest has none. */
struct fs_instruction {
    uint8_t length, count;
    bool is_movable; /* optional: the same bytes mean the same at any address */
    struct fs_operation operations[FS_MOST_OPERATIONS];
};

enum fs_reference_kind {
    FS_REFERENCE_CALL, /* of code there, or through the word of data there */
    FS_REFERENCE_JUMP,
    FS_REFERENCE_ADDRESS, /* the address itself is taken */
    FS_REFERENCE_READ,    /* memory there is read */
    FS_REFERENCE_WRITE,
};

/* An address that code names. `site` is any address within the instruction. */
struct fs_reference {
    uint64_t site, target;
    enum fs_reference_kind kind;
    bool is_indexed; /* the instruction adds a scaled register to it */
    bool is_faint; /* such bytes are mostly chance, so it counts only if a function starts there */
};

struct fs_reference_search {
    struct fs_span code; /* whole functions */
    uint64_t address;
    uint64_t lowest, highest; /* targets outside these are of no interest */
    bool absolute;            /* the code may hold addresses as plain numbers */
    void (*found)(void *context, struct fs_reference reference);
    void *context;
};

struct fs_processor {
    /* False if the bytes begin no instruction. Any thread may call it. */
    bool (*decode)(struct fs_span bytes, uint64_t address, struct fs_instruction *instruction);
    /* Roughly in the order of their sites. It must be quick and miss none; a few false ones do no
     * harm. */
    void (*find_references)(const struct fs_reference_search *search);
    uint8_t stack_pointer;
    uint8_t return_address_bytes; /* that a call pushes */
};

struct fs_convention {
    uint8_t arguments[8], argument_count;
    uint8_t stack_arguments; /* where the next one lies, from the stack pointer before the call */
    uint8_t results[2];      /* the second may be FS_NO_REGISTER */
    uint8_t result_address;  /* holds the place for a large result, if no argument does */
    uint32_t preserved;      /* a bit for each general register that a call keeps */
};

static inline struct fs_operand fs_register(uint8_t number, uint8_t size) {
    return (struct fs_operand){.kind = FS_OPERAND_REGISTER, .size = size, .base = number};
}

static inline struct fs_operand fs_number(int64_t number, uint8_t size) {
    return (struct fs_operand){.kind = FS_OPERAND_NUMBER, .size = size, .number = number};
}

static inline struct fs_operand fs_memory(uint8_t base, int64_t offset, uint8_t size) {
    return (struct fs_operand){.kind = FS_OPERAND_MEMORY,
                               .size = size,
                               .base = base,
                               .index = FS_NO_REGISTER,
                               .number = offset};
}

#define FS_NO_OPERAND ((struct fs_operand){0})

/* Appends an unconditional operation. Past the most that fit, it replaces the last. */
static inline struct fs_operation *fs_emit_op(struct fs_instruction *instruction,
                                              enum fs_opcode code, struct fs_operand to,
                                              struct fs_operand a, struct fs_operand b) {
    if (instruction->count < FS_MOST_OPERATIONS)
        instruction->count++;
    struct fs_operation *operation = &instruction->operations[instruction->count - 1];
    *operation = (struct fs_operation){.code = (uint8_t)code, .to = to, .a = a, .b = b};
    return operation;
}

/* Appends the comparison of two floats of the same size. */
static inline void fs_emit_float_compare(struct fs_instruction *instruction, struct fs_operand a,
                                         struct fs_operand b) {
    struct fs_operand bits = fs_register(FS_TEMPORARY, a.size);
    fs_emit_op(instruction, FS_OP_FLOAT_ORDER, bits, a, b);
    fs_emit_op(instruction, FS_OP_SET_FLAGS, FS_NO_OPERAND, bits, FS_NO_OPERAND);
}

void fs_x86_64_find_references(const struct fs_reference_search *search);

extern const struct fs_processor fs_x86_64, fs_aarch64;
extern const struct fs_convention fs_x86_64_system_v, fs_x86_64_windows, fs_aarch64_convention;

#endif

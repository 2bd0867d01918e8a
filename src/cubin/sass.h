/*
 * Decodes a few SASS instructions, by data/sass-*.tsv: just enough to recognise a kernel that only
 * returns, prints or traps.
 */
#ifndef FS_CUBIN_SASS_H
#define FS_CUBIN_SASS_H

#include "base/span.h"

enum fs_sass_step {
    FS_STEP_OTHER,           /* not in the table, so it may do anything */
    FS_STEP_PURE,            /* touches only registers and the thread's stack */
    FS_STEP_FENCE,           /* a memory barrier */
    FS_STEP_LOAD,            /* from global memory */
    FS_STEP_STORE,           /* through a generic address, which is how -G fills the stack */
    FS_STEP_IMMEDIATE,       /* loads `operand` */
    FS_STEP_ADDRESS,         /* loads from the bank of addresses, at `operand` */
    FS_STEP_ADDRESS_INDEXED, /* the same, at `operand` plus the source register */
    FS_STEP_BRANCH,          /* to `operand` bytes after the next instruction */
    FS_STEP_BRANCH_MAYBE,    /* the same, on a condition that is no guard */
    FS_STEP_SET_MEETING,     /* likewise names the place where threads that part will meet */
    FS_STEP_MEET,            /* goes there */
    FS_STEP_CALL,            /* likewise relative */
    FS_STEP_CALL_SYMBOL,     /* a relocation gives the function */
    FS_STEP_CALL_REGISTER,   /* the source register holds the function */
    FS_STEP_RETURN,
    FS_STEP_EXIT,
    FS_STEP_TRAP,
};

enum { FS_SASS_REGISTERS = 256, FS_SASS_ZERO_REGISTER = 255 };

struct fs_sass_instruction {
    enum fs_sass_step step;
    uint64_t offset, next; /* its own place, and that after it */
    int64_t operand;
    uint8_t source, destination; /* the destination is the zero register if none is written */
    bool conditional;
};

struct fs_sass_decoder {
    const struct fs_sass_encoding *encoding; /* NULL if the architecture has none in the table */
    const struct fs_sass_opcode *first, *end;
    int sm;
};
struct fs_sass_decoder fs_sass_decoder_of(int sm);

/* The instruction at `offset` of a code section, or after it if a scheduling word lies there. */
struct fs_sass_instruction fs_sass_decode(const struct fs_sass_decoder *decoder,
                                          struct fs_span code, uint64_t offset);

#endif

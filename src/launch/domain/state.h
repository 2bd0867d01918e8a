/* The registers and memory at one point of a walk, and what an instruction does to them. */
#ifndef FS_LAUNCH_DOMAIN_STATE_H
#define FS_LAUNCH_DOMAIN_STATE_H

#include "launch/domain/value.h"

/* Bytes that the path has written. In a cell of more than eight, every part is like `value`. */
struct fs_memory_cell {
    uint32_t base, size;
    int64_t offset;
    struct fs_value value;
};

/* A comparison of an unknown value with a number, and how it came out on this path. */
struct fs_fact {
    uint64_t name, number;
    uint8_t condition, code, size;
};

enum { FS_MOST_FACTS = 12, FS_MOST_CELLS = 1024, FS_MOST_SPARES = 256 };
#define FS_ALL_SCENARIOS UINT64_MAX

/* How a path stands to the last call that the GPU refused. */
enum fs_refusal {
    FS_REFUSAL_NONE,
    FS_REFUSAL_SUPPOSED_AWAY, /* it is the way that the program would take had the call succeeded */
    FS_REFUSAL_UNTESTED,      /* the program has not looked at the call's status */
    FS_REFUSAL_NOTICED,       /* it is the way that the program takes on seeing the error */
};

struct fs_state {
    struct fs_value registers[FS_REGISTERS];
    struct fs_cpu_flags flags;
    struct fs_fact facts[FS_MOST_FACTS];
    size_t fact_count;
    /*
     * A doubtful condition depends on the GPU, and could not be evaluated. Each of these 64 bits is
     * a scenario: one choice of how all such conditions come out. A doubtful branch divides the
     * bits between its sides, and they come together again where the sides meet. A path that has
     * them all is called sure, since it is taken however those conditions come out.
     */
    uint64_t scenarios;
    uint8_t doubt;   /* why the path first lost scenarios, in the terms of whoever drives it */
    uint8_t refusal; /* an fs_refusal */
    uint32_t refused_goal;
    uint64_t forks;  /* a hash that changes whenever the path divides or meets another */
    uint64_t tests;  /* a bit for each depth of calls at which the GPU has decided a branch */
    bool tested;     /* the GPU has decided a branch, at any depth */
    uint64_t bounds; /* the fs_bound_bit of each unknown that this path has bounded */
    bool input_is_constrained; /* another path refused this GPU for some input */
    uint64_t stored_function;  /* the last function whose address went into memory */
    /* These come last. The cells ascend, and none overlaps another. */
    struct fs_memory_cell *cells;
    size_t cell_count, cell_capacity;
};

/* What all states of a walk share, and its hooks. Each hook is optional, and is given `context`. */
struct fs_interpreter {
    struct fs_code *code;
    struct fs_sets sets;
    uint64_t name;      /* a hash of the instruction being run and its chain of calls */
    size_t state_bytes; /* of all states that exist */
    struct fs_state *spares[FS_MOST_SPARES]; /* destroyed ones, since each branch needs a copy */
    size_t spare_count;
    bool marks_sparse;       /* see FS_SPARSE */
    struct fs_index bounded; /* the bases that any path has bounded; see fs_note_bound */
    struct fs_index guesses; /* see guess.h */
    void *context;
    /* Sets what memory holds that the path has not written, or returns false. */
    bool (*recall)(void *context, const struct fs_state *state, struct fs_value address,
                   unsigned size, struct fs_value *value);
    /* Is told of each write before it happens, and gives taints to add to the value. */
    unsigned (*on_store)(void *context, struct fs_state *state, struct fs_value address,
                         unsigned size, struct fs_value value);
    /* Whether a number is an address that a join must keep, such as that of a kernel. */
    bool (*is_tracked)(void *context, uint64_t number);
    /* The value is dropped, so its later uses go unseen. Gives taints for what takes its place. */
    unsigned (*on_escape)(void *context, const struct fs_state *state, struct fs_value value);
    /* A join has put `joined` in the place of `old`, which may have been an address. */
    void (*on_alias)(void *context, struct fs_value joined, struct fs_value old);
};

void fs_interpreter_deinit(struct fs_interpreter *interpreter);

/*
 * After a test such as `bits > most_bits(context)`, either unknown may lie within a bound that
 * comes from the GPU. Both then count as sparse on this path. What is computed from them does
 * not, except the case that a switch picks.
 */
void fs_note_bound(struct fs_interpreter *interpreter, struct fs_state *state,
                   const struct fs_cpu_flags *flags, enum fs_condition condition);

static inline uint64_t fs_bound_bit(uint32_t base) {
    return (uint64_t)1 << base % 64;
}

static inline bool fs_is_bounded(const struct fs_interpreter *interpreter,
                                 const struct fs_state *state, struct fs_value value) {
    return (state->bounds & fs_bound_bit(value.base)) &&
           fs_index_get(&interpreter->bounded, value.base);
}

static inline bool fs_is_sparse(const struct fs_interpreter *interpreter,
                                const struct fs_state *state, struct fs_value value) {
    return interpreter->marks_sparse &&
           ((value.marks & FS_SPARSE) || fs_is_bounded(interpreter, state, value));
}

/* It has room for so many cells, and holds none. The rest of it is undefined. */
struct fs_state *fs_state_take(struct fs_interpreter *interpreter, size_t cell_count);

/* Registers hold unknown input, and the stack is empty. */
struct fs_state *fs_state_create(struct fs_interpreter *interpreter);
struct fs_state *fs_state_copy(struct fs_interpreter *interpreter, const struct fs_state *state);
void fs_state_destroy(struct fs_interpreter *interpreter, struct fs_state *state);

/* The index of the first cell of that base that ends after the offset, or of one past them. */
size_t fs_cell_index(const struct fs_state *state, uint32_t base, int64_t offset);

/* Whether the path has written any of these bytes. */
bool fs_has_written(const struct fs_state *state, struct fs_value address, unsigned size);

struct fs_value fs_read_memory(struct fs_interpreter *interpreter, const struct fs_state *state,
                               struct fs_value address, unsigned size);
void fs_write_memory(struct fs_interpreter *interpreter, struct fs_state *state,
                     struct fs_value address, unsigned size, struct fs_value value);
void fs_erase_memory(struct fs_interpreter *interpreter, struct fs_state *state,
                     struct fs_value address, uint64_t size);
void fs_copy_memory(struct fs_interpreter *interpreter, struct fs_state *state, struct fs_value to,
                    struct fs_value from, struct fs_value size);
void fs_fill_memory(struct fs_interpreter *interpreter, struct fs_state *state, struct fs_value to,
                    struct fs_value byte, struct fs_value size);
/*
 * For a write at an unknown place from `address` on: marks what lies nearby as stale. Past the
 * first cell, values from the GPU are spared, since they are likely to be other variables.
 */
void fs_mark_stale(struct fs_state *state, struct fs_value address);
/* Marks what lies in just these bytes as stale, even if it came from the GPU. */
void fs_mark_bytes_stale(struct fs_state *state, struct fs_value address, unsigned size);
/* Marks all memory as stale, but for what came from the GPU. The stack is optional. */
void fs_mark_all_stale(struct fs_state *state, bool with_stack);

void fs_cells_reserve(struct fs_interpreter *interpreter, struct fs_state *state, size_t count);

/*
 * Makes `into` cover both states. With `widens`, sets stop growing, so that loops end. True if
 * `into` changed.
 */
bool fs_state_join(struct fs_interpreter *interpreter, struct fs_state *into,
                   const struct fs_state *other, bool widens);

/* The join of two values. `name` is for the result if it is unknown. */
struct fs_value fs_either(struct fs_interpreter *interpreter, const struct fs_state *state,
                          struct fs_value a, struct fs_value b, uint64_t name);

struct fs_value fs_read(struct fs_interpreter *interpreter, const struct fs_state *state,
                        const struct fs_operand *operand);

/* For any operation but those that leave the instruction: jumps, calls, returns and traps. */
void fs_execute(struct fs_interpreter *interpreter, struct fs_state *state,
                const struct fs_operation *operation);

/* What a conditional jump depends on, and the condition under which it is taken. */
enum fs_condition fs_jump_condition(struct fs_interpreter *interpreter,
                                    const struct fs_state *state, const struct fs_operation *jump,
                                    struct fs_cpu_flags *flags);

/* Narrows the state to where the condition holds. False if an earlier comparison contradicts it. */
bool fs_assume(struct fs_interpreter *interpreter, struct fs_state *state,
               const struct fs_cpu_flags *flags, enum fs_condition condition);

/* An argument of the call that is about to be made. */
struct fs_value fs_argument(struct fs_interpreter *interpreter, const struct fs_state *state,
                            unsigned index);

/* What a register holds that a call has left undefined. */
#define FS_CLOBBERED fs_unknown(0, 0)

/* Leaves the registers as a call does that was not followed. */
void fs_return_from_call(struct fs_interpreter *interpreter, struct fs_state *state,
                         struct fs_value result);

static inline struct fs_value *fs_stack_pointer(const struct fs_interpreter *interpreter,
                                                struct fs_state *state) {
    return &state->registers[interpreter->code->program->processor->stack_pointer];
}

/* An address's offset from its base, cut to 48 bits so that sums of offsets cannot overflow. */
static inline int64_t fs_offset_of(struct fs_value address) {
    return fs_signed(address.number, 6);
}

static inline struct fs_value fs_offset_by(struct fs_value address, int64_t offset) {
    address.number += (uint64_t)offset;
    return address;
}

#endif

/*
 * The abstract value of a register or a word of memory, and arithmetic on it. A value is one
 * number, a small set of numbers, or an unknown with a name and a known offset. It also carries
 * marks, of which the taints say where it came from and pass on to whatever is computed from it.
 */
#ifndef FS_LAUNCH_DOMAIN_VALUE_H
#define FS_LAUNCH_DOMAIN_VALUE_H

#include "launch/domain/arithmetic.h"
#include "launch/program/code.h"

/* Any other base is the name of an unknown: a hash of the computation that gave it. */
enum {
    FS_BASE_NUMBER, /* `number` is the value */
    FS_BASE_SET,    /* one of several numbers, which lie at the offset `number` in fs_sets */
    FS_BASE_STACK,
    FS_BASE_THREAD,
    FS_FIRST_UNKNOWN_BASE,
};

enum {
    FS_FROM_GPU = 1 << 0,         /* it follows from the capability */
    FS_DOUBTFUL = 1 << 1,         /* it depends on the GPU in a way that was not evaluated */
    FS_STALE = 1 << 2,            /* code that was not followed may have changed it */
    FS_MAYBE_CAPABILITY = 1 << 3, /* read at an offset where some object keeps a capability */
    FS_FROM_TABLE = 1 << 4,       /* read from a table at an index that is unknown or stale */
    /* No walk needs both of the next two, so they share a bit. */
    FS_FROM_CALLER = 1 << 15, /* from an argument of the entry */
    FS_SPARSE = 1 << 15,      /* like `x << unknown` or `4 % unknown`, it skips numbers */
    FS_TAINTS = ((1 << 5) - 1) | FS_FROM_CALLER,
    FS_SCALED = 1 << 5,            /* an unknown index, multiplied by the size of an element */
    FS_ANY_ELEMENT = 1 << 6,       /* an unknown index has been added to it */
    FS_FRESH = 1 << 7,             /* it points into memory that the walk saw being allocated */
    FS_OPEN = 1 << 8,              /* a set that may also hold any unknown value */
    FS_MAY_BE_NULL = 1 << 9,       /* it is null on some of the paths that met */
    FS_FIRST_STRIDE_BIT = 1 << 10, /* three bits, for the logarithm of an index's stride */
    FS_STRIDE_BITS = 7 << 10,
    FS_FOREIGN = 1 << 13, /* a function of another file has returned it */
    FS_REFUSAL = 1 << 14, /* the status of a call that the GPU refuses; see fs_refusal */
};

/* It stands for base + number. */
struct fs_value {
    uint64_t number;
    uint32_t base;
    uint16_t marks;
    uint16_t count; /* of a set's numbers, or of the values that an index can take if known */
};

enum { FS_MOST_JOINED = 24, FS_LARGEST_SET = 1024 };

/* Where the numbers of sets are kept. */
struct fs_sets {
    struct fs_buffer numbers;
    uint64_t work; /* numbers and cells that have been handled, for the walk's budget */
};

static inline struct fs_value fs_known(uint64_t number, unsigned marks) {
    return (struct fs_value){.number = number, .marks = (uint16_t)marks};
}

static inline struct fs_value fs_unknown(uint64_t name, unsigned marks) {
    return (struct fs_value){.base = (uint32_t)name | FS_FIRST_UNKNOWN_BASE,
                             .marks = (uint16_t)marks};
}

static inline bool fs_is_number(struct fs_value value) {
    return value.base == FS_BASE_NUMBER;
}

/* A number, or a set that is not open. */
static inline bool fs_is_listed(struct fs_value value) {
    return value.base <= FS_BASE_SET && !(value.marks & FS_OPEN);
}

/* An address on the stack or in fresh memory. */
static inline bool fs_is_local_address(struct fs_value value) {
    return value.base == FS_BASE_STACK || (value.marks & FS_FRESH);
}

/* For a scaled index: the base-2 logarithm of the size of an element. */
static inline unsigned fs_stride_of(struct fs_value value) {
    return ((unsigned)value.marks & FS_STRIDE_BITS) / FS_FIRST_STRIDE_BIT;
}

static inline bool fs_same_value(struct fs_value a, struct fs_value b) {
    return a.base == b.base && a.number == b.number;
}

static inline uint64_t fs_name_of(struct fs_value value) {
    return fs_mix(value.base, value.number);
}

static inline struct fs_value fs_marked(struct fs_value value, unsigned marks) {
    value.marks |= (uint16_t)marks;
    return value;
}

/*
 * 0 or -1, which a variable holds before the program asks for the capability, or if that fails.
 * Queries are taken to succeed, so beside a capability such a value is dropped.
 */
static inline bool fs_is_placeholder(struct fs_value value) {
    return fs_is_number(value) && !(value.marks & FS_FROM_GPU) &&
           (!value.number || (uint32_t)value.number == UINT32_MAX);
}

/*
 * The taints that a value passes on to an unknown. An unknown covers whatever a stale number may
 * have become, so that mark ends there. On an unknown, FS_STALE says that constants went into it
 * and were lost.
 */
static inline unsigned fs_taints_for_unknown(struct fs_value value) {
    return value.marks & FS_TAINTS & ~(fs_is_listed(value) ? (unsigned)FS_STALE : 0);
}

/* It was read from a table, or is an address in one, at an index that may have changed. */
static inline bool fs_is_stale_element(struct fs_value value) {
    return fs_is_listed(value) && (value.marks & FS_STALE) && (value.marks & FS_FROM_TABLE);
}

/* How many numbers the value lists: none if it is unknown. */
static inline size_t fs_number_count(struct fs_value value) {
    return value.base == FS_BASE_SET ? value.count : fs_is_number(value);
}

static inline uint64_t fs_number_at(const struct fs_sets *sets, struct fs_value value,
                                    size_t index) {
    if (fs_is_number(value))
        return value.number;
    uint64_t number;
    memcpy(&number, sets->numbers.data + value.number + index * sizeof number, sizeof number);
    return number;
}

/* Sorts the numbers, of which there must be some, and drops the repeated ones. */
struct fs_value fs_set_of(struct fs_sets *sets, uint64_t *numbers, size_t count, unsigned marks);

/* The operation is one that fs_compute_numbers takes. The result covers each of its results. */
struct fs_value fs_compute(struct fs_sets *sets, enum fs_opcode code, struct fs_value a,
                           struct fs_value b, unsigned size);

struct fs_value fs_narrow_set(struct fs_sets *sets, struct fs_value set, unsigned size);

/* The low bytes. An unknown value keeps its name. */
static inline struct fs_value fs_narrow(struct fs_sets *sets, struct fs_value value,
                                        unsigned size) {
    if (size >= sizeof(uint64_t) || value.base > FS_BASE_SET)
        return value;
    return fs_is_number(value) ? fs_known(fs_truncate(value.number, size), value.marks)
                               : fs_narrow_set(sets, value, size);
}

/*
 * 1, 10 or 100 for a number that looks like a capability, such as 8, 89 or 890; otherwise 0. It may
 * be one less, since a compiler turns `>= 80` into `> 79`.
 */
unsigned fs_capability_scale(uint64_t number);

/* The operation that last set the flags. If `code` is no comparison, `a` holds their bits. */
struct fs_cpu_flags {
    struct fs_value a, b;
    uint8_t code, size;
};

/* How a condition can come out, and the taints of what it depends on. */
struct fs_truth {
    bool can_hold, can_fail;
    unsigned marks;
};
struct fs_truth fs_evaluate(struct fs_sets *sets, const struct fs_cpu_flags *flags,
                            enum fs_condition condition);

#endif

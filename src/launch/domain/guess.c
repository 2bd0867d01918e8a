#include "launch/domain/guess.h"

enum { WORD = 8 };

/* The table has the guess for an unknown's base. This bit is flipped, so that 0 stands for none. */
#define KEPT_BIT ((uint32_t)1 << 31)

/* The sum of an unknown and a scaled one keeps the first one's name, and differs only by a mark. */
static uint64_t key_of(struct fs_value unknown) {
    return fs_mix(unknown.base, unknown.marks & FS_ANY_ELEMENT);
}

static bool find_guess(const struct fs_interpreter *interpreter, struct fs_value value,
                       uint32_t *number) {
    uint32_t kept =
        fs_is_number(value) ? KEPT_BIT : fs_index_get(&interpreter->guesses, key_of(value));
    *number = (kept ^ KEPT_BIT) + (uint32_t)value.number;
    return kept && !(value.marks & (FS_DOUBTFUL | FS_STALE));
}

void fs_set_guess(struct fs_interpreter *interpreter, struct fs_value unknown, uint32_t number) {
    *fs_index_slot(&interpreter->guesses, key_of(unknown)) =
        (number - (uint32_t)unknown.number) ^ KEPT_BIT;
}

/* A guess has 32 bits, so an operation on whole words must stay within those. */
static bool compute_guess(const struct fs_interpreter *interpreter, enum fs_opcode code,
                          struct fs_value a, struct fs_value b, unsigned size, uint32_t *guess) {
    uint32_t left, right;
    if (!find_guess(interpreter, a, &left) || !find_guess(interpreter, b, &right))
        return false;
    uint64_t number = fs_compute_numbers(code, fs_is_number(a) ? a.number : left,
                                         fs_is_number(b) ? b.number : right, size);
    *guess = (uint32_t)number;
    return size < WORD || number <= INT32_MAX;
}

void fs_pass_on_guess(struct fs_interpreter *interpreter, enum fs_opcode code, struct fs_value a,
                      struct fs_value b, unsigned size, struct fs_value result) {
    uint32_t guess;
    if (result.base < FS_FIRST_UNKNOWN_BASE)
        return;
    if (compute_guess(interpreter, code, a, b, size, &guess))
        fs_set_guess(interpreter, result, guess);
    else if (fs_index_get(&interpreter->guesses, key_of(result)))
        *fs_index_slot(&interpreter->guesses, key_of(result)) = 0;
}

bool fs_holds_for_guess(const struct fs_interpreter *interpreter, const struct fs_cpu_flags *flags,
                        enum fs_condition condition) {
    uint32_t guess;
    return flags->code == FS_OP_COMPARE && fs_is_integer_condition(condition) &&
           (flags->a.marks & FS_MAYBE_CAPABILITY) && fs_is_number(flags->b) &&
           find_guess(interpreter, flags->a, &guess) && fs_capability_scale(guess) &&
           fs_capability_scale(guess) == fs_capability_scale(flags->b.number) &&
           fs_holds(condition, flags->code, guess, flags->b.number, flags->size);
}

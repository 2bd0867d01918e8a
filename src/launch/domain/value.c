#include "launch/domain/value.h"

struct fs_value fs_set_of(struct fs_sets *sets, uint64_t *numbers, size_t count, unsigned marks) {
    fs_addresses sorted = {numbers, count, count};
    fs_addresses_sort(&sorted);
    sets->work += 2 * count;
    if (sorted.count == 1 && !(marks & FS_OPEN))
        return fs_known(numbers[0], marks);
    struct fs_value set = {sets->numbers.size, FS_BASE_SET, (uint16_t)marks,
                           (uint16_t)sorted.count};
    fs_buffer_append(&sets->numbers,
                     (struct fs_span){(const uint8_t *)numbers, sorted.count * sizeof *numbers});
    return set;
}

static struct fs_value compute_listed(struct fs_sets *sets, enum fs_opcode code, struct fs_value a,
                                      struct fs_value b, unsigned size) {
    uint64_t results[FS_LARGEST_SET];
    size_t count = 0;
    bool is_one_value = fs_same_value(a, b);
    for (size_t i = 0; i < fs_number_count(a); i++)
        for (size_t k = 0; k < (is_one_value ? 1 : fs_number_count(b)); k++)
            results[count++] =
                fs_truncate(fs_compute_numbers(code, fs_number_at(sets, a, i),
                                               fs_number_at(sets, b, is_one_value ? i : k), size),
                            code == FS_OP_SIGN_EXTEND ? sizeof(uint64_t) : size);
    unsigned marks = (a.marks | b.marks) & (FS_TAINTS | FS_OPEN);
    return count == 1 && !(marks & FS_OPEN) ? fs_known(results[0], marks)
                                            : fs_set_of(sets, results, count, marks);
}

/* A pointer plus an unknown index still points into its array. */
static struct fs_value add_unknowns(struct fs_value a, struct fs_value b, unsigned marks) {
    bool a_is_index = fs_is_local_address(b) || (a.marks & FS_SCALED) || a.base == FS_BASE_SET;
    bool b_is_index = fs_is_local_address(a) || (b.marks & FS_SCALED) || b.base == FS_BASE_SET;
    uint64_t sum = (a.base == FS_BASE_SET ? 0 : a.number) + (b.base == FS_BASE_SET ? 0 : b.number);
    struct fs_value result = a_is_index ? b : a;
    if (a_is_index != b_is_index && a.base != b.base && result.base != FS_BASE_SET)
        result.marks |= (uint16_t)(FS_ANY_ELEMENT | marks);
    else
        result = fs_unknown(fs_mix(a.base, b.base), marks | ((a.marks | b.marks) & FS_SCALED));
    struct fs_value index = a_is_index ? a : b;
    result.marks &= (uint16_t)~FS_STRIDE_BITS;
    result.marks |= index.marks & FS_STRIDE_BITS;
    result.number = sum;
    result.count = fs_is_local_address(result) && (index.marks & FS_SCALED) &&
                           !((a.marks | b.marks) & FS_ANY_ELEMENT)
                       ? index.count
                       : 0;
    return result;
}

/* `a` is not listed. `other` is the result where nothing better is known. */
static struct fs_value compute_with_number(enum fs_opcode code, struct fs_value a, uint64_t number,
                                           unsigned size, struct fs_value other) {
    int64_t amount = fs_signed(number, size);
    if (a.base != FS_BASE_SET && (code == FS_OP_ADD || code == FS_OP_SUBTRACT)) {
        a.number += code == FS_OP_ADD ? (uint64_t)amount : -(uint64_t)amount;
        a.count = a.marks & FS_SCALED ? a.count : 0;
        return fs_marked(a, other.marks);
    }
    if (!amount && (code == FS_OP_AND || code == FS_OP_MULTIPLY))
        return fs_known(0, 0);
    /* Aligning an address moves it by an unknown amount. Any will do, if it is always the same. */
    if (code == FS_OP_AND && amount < 0 && fs_is_local_address(a)) {
        a.number &= (uint64_t)amount;
        return a;
    }
    if (code == FS_OP_AND && amount > 0 && amount < FS_LARGEST_SET)
        other.count = (uint16_t)(amount + 1);
    if (code == FS_OP_SHIFT_LEFT || code == FS_OP_MULTIPLY) {
        uint64_t stride = fs_stride_of(a) + number;
        bool is_regular =
            code == FS_OP_SHIFT_LEFT && a.base != FS_BASE_SET && number < 8 && stride < 8;
        other.marks |= (uint16_t)(FS_SCALED | (is_regular ? stride * FS_FIRST_STRIDE_BIT : 0));
        other.count = is_regular ? a.count : 0;
    }
    return other;
}

static bool is_gpu_number(struct fs_value value) {
    return fs_is_listed(value) && (value.marks & FS_FROM_GPU);
}

/*
 * Mixing a number from the GPU with an unknown makes the result doubtful. Scaling does not, as in
 * cores * multiprocessors: where that unknown is free input, so is the product.
 */
static unsigned unknown_result_marks(enum fs_opcode code, struct fs_value a, struct fs_value b) {
    unsigned marks = fs_taints_for_unknown(a) | fs_taints_for_unknown(b);
    struct fs_value factor = is_gpu_number(a) ? a : b;
    struct fs_value other = is_gpu_number(a) ? b : a;
    if (!is_gpu_number(factor) || code == FS_OP_AND)
        return marks;
    bool scales = code == FS_OP_MULTIPLY || code == FS_OP_FLOAT_MULTIPLY;
    if (scales && fs_is_number(factor) && factor.number && !fs_is_listed(other) &&
        !(other.marks & FS_TAINTS))
        return marks & ~(unsigned)FS_FROM_GPU;
    return marks | FS_DOUBTFUL;
}

struct fs_value fs_compute(struct fs_sets *sets, enum fs_opcode code, struct fs_value a,
                           struct fs_value b, unsigned size) {
    size_t pairs = fs_number_count(a) * fs_number_count(b);
    bool are_listed = fs_is_listed(a) && fs_is_listed(b);
    if (fs_same_value(a, b) && !fs_is_number(a) && (code == FS_OP_XOR || code == FS_OP_SUBTRACT) &&
        !((a.marks | b.marks) & FS_ANY_ELEMENT))
        return fs_known(0, 0);
    if (pairs && pairs <= FS_LARGEST_SET && (are_listed || code == FS_OP_ADD))
        return compute_listed(sets, code, a, b, size);
    if (code == FS_OP_SIGN_EXTEND)
        return a;
    unsigned marks = unknown_result_marks(code, a, b);
    struct fs_value other = fs_unknown(fs_mix(fs_name_of(a) + code, fs_name_of(b)), marks);
    bool commutes = code == FS_OP_ADD || code == FS_OP_AND || code == FS_OP_MULTIPLY;
    if (fs_is_number(b) || (commutes && fs_is_number(a))) {
        struct fs_value number = fs_is_number(b) ? b : a;
        struct fs_value result =
            compute_with_number(code, fs_is_number(b) ? a : b, number.number, size, other);
        return fs_is_number(result) ? fs_known(0, number.marks) : result;
    }
    if (code == FS_OP_SUBTRACT && a.base == b.base && fs_is_local_address(a) &&
        !((a.marks | b.marks) & FS_ANY_ELEMENT))
        return fs_known(fs_truncate(a.number - b.number, size), marks);
    if (code == FS_OP_SUBTRACT && a.base == FS_BASE_STACK && b.base != FS_BASE_STACK) {
        enum { ROOM_FOR_ALLOCA = 4096 };
        a.number -= ROOM_FOR_ALLOCA;
        return a;
    }
    return code == FS_OP_ADD ? add_unknowns(a, b, marks) : other;
}

struct fs_value fs_narrow_set(struct fs_sets *sets, struct fs_value set, unsigned size) {
    uint64_t largest = fs_number_at(sets, set, set.count - 1U);
    return largest == fs_truncate(largest, size)
               ? set
               : compute_listed(sets, FS_OP_ADD, set, fs_known(0, 0), size);
}

enum { LARGEST_MAJOR = 13 };

unsigned fs_capability_scale(uint64_t number) {
    if (number >= 4 && number <= LARGEST_MAJOR)
        return 1;
    if (number >= 49 && number <= 130)
        return 10;
    return number >= 499 && number <= 1300 && (number + 1) % 10 <= 1 ? 100 : 0;
}

/* A comparison of an unknown with a value from the GPU may be a test of the GPU. */
static unsigned open_condition_marks(struct fs_value a, struct fs_value b) {
    unsigned marks = fs_taints_for_unknown(a) | fs_taints_for_unknown(b);
    struct fs_value listed = fs_is_listed(a) ? a : b;
    if (fs_is_listed(listed) && (listed.marks & FS_FROM_GPU) && listed.number > 1)
        marks |= FS_DOUBTFUL;
    if ((marks & FS_MAYBE_CAPABILITY) && fs_is_number(listed) && fs_capability_scale(listed.number))
        marks |= FS_DOUBTFUL;
    return marks;
}

/* Parity is not kept for integers, and processors differ in their flags for a NaN. */
static bool is_modelled(const struct fs_cpu_flags *flags, enum fs_condition condition) {
    if (flags->code == FS_OP_SET_FLAGS)
        return condition != FS_IF_UNKNOWN && fs_is_number(flags->a) &&
               !(flags->a.number & FS_FLAG_UNORDERED);
    return condition != FS_IF_UNKNOWN && condition < FS_IF_UNORDERED;
}

struct fs_truth fs_evaluate(struct fs_sets *sets, const struct fs_cpu_flags *flags,
                            enum fs_condition condition) {
    struct fs_value a = flags->a;
    struct fs_value b = flags->b;
    struct fs_truth truth = {.marks = (a.marks | b.marks) & FS_TAINTS};
    bool compares =
        flags->code == FS_OP_COMPARE && !((a.marks | b.marks) & (FS_ANY_ELEMENT | FS_MAY_BE_NULL));
    if (compares && fs_is_local_address(a) &&
        (a.base == b.base || (fs_is_number(b) && !b.number))) {
        /* Two offsets in one object compare as they would at any real address. */
        b = fs_known(fs_is_number(b) ? 0 : b.number + FS_FIRST_IMPORT, 0);
        a = fs_known(a.number + FS_FIRST_IMPORT, 0);
    } else if (flags->code == FS_OP_TEST && fs_is_number(a) != fs_is_number(b) &&
               !(fs_is_number(a) ? a : b).number) {
        a = b = fs_known(0, 0);
    }
    if (!is_modelled(flags, condition) && (truth.marks & FS_FROM_GPU))
        return (struct fs_truth){true, true, truth.marks | FS_DOUBTFUL};
    if (!is_modelled(flags, condition) || !fs_is_listed(a) || !fs_is_listed(b) ||
        fs_number_count(a) * fs_number_count(b) > FS_LARGEST_SET)
        return (struct fs_truth){true, true, open_condition_marks(a, b)};
    sets->work += fs_number_count(a) * fs_number_count(b);
    for (size_t i = 0; i < fs_number_count(a); i++)
        for (size_t k = 0; k < fs_number_count(b); k++) {
            bool holds = fs_holds(condition, flags->code, fs_number_at(sets, a, i),
                                  fs_number_at(sets, b, k), flags->size);
            truth.can_hold |= holds;
            truth.can_fail |= !holds;
        }
    if (truth.can_hold && truth.can_fail)
        truth.marks &= ~(unsigned)FS_STALE;
    /* A capability has one value. If it seems to have several, the walk has lost precision. */
    if (truth.can_hold && truth.can_fail && (a.marks & FS_FROM_GPU) && fs_is_number(b) &&
        fs_capability_scale(b.number) > 1)
        truth.marks |= FS_DOUBTFUL;
    return truth;
}

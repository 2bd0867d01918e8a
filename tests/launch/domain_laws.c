/* The walk is only as sound as these laws: each abstract result covers every concrete one. */
#include "launch/domain/state.h"
#include "support/command.h"

enum { ROUNDS = 400, MOST_MEMBERS = 4 };

static struct fs_interpreter interpreter;
static uint64_t seed;

static uint64_t draw(void) {
    seed = fs_mix(seed, 1);
    return seed;
}

/* Most mistakes are at the edges of a size. */
static uint64_t draw_number(void) {
    static const uint64_t edges[] = {0, 0x80, 0x8000, 0x80000000, 1ULL << 32, 1ULL << 63, 32, 90};
    return draw() % 4 ? edges[draw() % FS_COUNT(edges)] + draw() % 5 - 2 : draw();
}

/* A value, and one of the numbers that it stands for. */
struct sample {
    struct fs_value value;
    uint64_t member;
};

static struct sample draw_sample(void) {
    uint64_t numbers[MOST_MEMBERS];
    size_t count = draw() % (MOST_MEMBERS + 1);
    if (!count)
        return (struct sample){fs_unknown(draw(), 0), draw_number()};
    for (size_t i = 0; i < count; i++)
        numbers[i] = draw_number();
    uint64_t member = numbers[0];
    return (struct sample){fs_set_of(&interpreter.sets, numbers, count, 0), member};
}

static bool covers(struct fs_value value, uint64_t number, unsigned size) {
    for (size_t i = 0; i < fs_number_count(value); i++)
        if (!fs_truncate(fs_number_at(&interpreter.sets, value, i) ^ number, size))
            return true;
    return !fs_is_listed(value);
}

static void set_up(void) {
    static const struct fs_program empty = {.processor = &fs_x86_64,
                                            .convention = &fs_x86_64_system_v};
    static struct fs_code code = {.program = &empty};
    interpreter.code = &code;
}

static void release_sets(void) {
    fs_interpreter_deinit(&interpreter);
}

TestSuite(domain_laws, .init = set_up, .fini = release_sets);

Test(domain_laws, a_join_covers_both_sides_and_keeps_their_doubt) {
    struct fs_state *state = fs_state_create(&interpreter);
    for (int round = 0; round < ROUNDS; round++) {
        struct sample a = draw_sample();
        struct sample b = draw_sample();
        struct fs_value both =
            fs_either(&interpreter, state, a.value, fs_marked(b.value, FS_DOUBTFUL), draw());
        cr_assert(covers(both, a.member, 8) && covers(both, b.member, 8), "round %d", round);
        cr_assert(both.marks & FS_DOUBTFUL, "round %d", round);
    }
    fs_state_destroy(&interpreter, state);
}

Test(domain_laws, widening_covers_every_state_and_comes_to_rest) {
    enum { MOST_CHANGES = 3 };
    struct fs_state *all = fs_state_create(&interpreter);
    struct fs_state *next = fs_state_create(&interpreter);
    struct fs_value slot = {.base = FS_BASE_STACK, .number = (uint64_t)-8};
    int changes = 0;
    for (uint64_t i = 0; i < ROUNDS; i++) {
        struct fs_state *written = i ? next : all;
        written->registers[0] = fs_known(i, 0);
        fs_write_memory(&interpreter, written, slot, 8, fs_known(3 * i, 0));
        changes += i && fs_state_join(&interpreter, all, next, true);
        cr_assert(covers(all->registers[0], i, 8));
        cr_assert(covers(fs_read_memory(&interpreter, all, slot, 8), 3 * i, 8));
    }
    cr_assert_leq(changes, MOST_CHANGES);
    fs_state_destroy(&interpreter, all);
    fs_state_destroy(&interpreter, next);
}

Test(domain_laws, an_operation_covers_its_result_for_any_members) {
    for (int round = 0; round < ROUNDS; round++)
        for (enum fs_opcode code = FS_OP_ADD; code <= FS_OP_FLOAT_DIVIDE; code++) {
            struct sample a = draw_sample();
            struct sample b = draw_sample();
            unsigned size = draw() % 2 ? 4 : 8;
            bool divides = code == FS_OP_DIVIDE || code == FS_OP_DIVIDE_SIGNED;
            if (divides && !fs_truncate(b.member, size))
                continue;
            struct fs_value result = fs_compute(&interpreter.sets, code, a.value, b.value, size);
            cr_assert(covers(result, fs_compute_numbers(code, a.member, b.member, size), size),
                      "operation %d of %#lx and %#lx", code, a.member, b.member);
        }
}

Test(domain_laws, a_condition_allows_its_outcome_for_any_members) {
    for (int round = 0; round < ROUNDS; round++)
        for (enum fs_condition test = FS_IF_EQUAL; test <= FS_IF_NO_OVERFLOW; test++) {
            struct sample a = draw_sample();
            struct sample b = draw_sample();
            struct fs_cpu_flags flags = {a.value, b.value, (uint8_t)(FS_OP_COMPARE + draw() % 3),
                                         (uint8_t)(1 << draw() % 4)};
            struct fs_truth truth = fs_evaluate(&interpreter.sets, &flags, test);
            bool holds = fs_holds(test, flags.code, a.member, b.member, flags.size);
            cr_assert(holds ? truth.can_hold : truth.can_fail, "condition %d of %#lx and %#lx",
                      test, a.member, b.member);
        }
}

Test(domain_laws, numbers_are_computed_as_this_processor_does) {
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = draw_number();
        uint64_t b = draw_number();
        int32_t sum;
        cr_assert_eq(fs_compute_numbers(FS_OP_MULTIPLY_HIGH, a, b, 4),
                     (uint64_t)(uint32_t)a * (uint32_t)b >> 32);
        cr_assert_eq((uint32_t)fs_compute_numbers(FS_OP_SHIFT_RIGHT_SIGNED, a, b % 32, 4),
                     (uint32_t)((int32_t)a >> b % 32));
        cr_assert_eq(fs_compute_numbers(FS_OP_ROTATE_RIGHT, a, 1, 8), a >> 1 | a << 63);
        cr_assert_eq(fs_holds(FS_IF_LESS, FS_OP_COMPARE, a, b, 4), (int32_t)a < (int32_t)b);
        cr_assert_eq(fs_holds(FS_IF_ABOVE, FS_OP_COMPARE, a, b, 1), (uint8_t)a > (uint8_t)b);
        cr_assert_eq(fs_holds(FS_IF_OVERFLOW, FS_OP_COMPARE_SUM, a, b, 4),
                     __builtin_add_overflow((int32_t)a, (int32_t)b, &sum));
    }
}

Test(domain_laws, memory_gives_back_the_bytes_that_were_last_written) {
    enum { BYTES = 32 };
    struct fs_state *state = fs_state_create(&interpreter);
    unsigned char bytes[BYTES + 8] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t number = draw();
        unsigned size = 1U << draw() % 4;
        struct fs_value place = {.base = FS_BASE_STACK, .number = draw() % BYTES};
        memcpy(bytes + place.number, &number, size);
        fs_write_memory(&interpreter, state, place, size, fs_known(fs_truncate(number, size), 0));
        cr_assert(fs_is_number(fs_read_memory(&interpreter, state, place, size)));
        size = 1U << draw() % 4;
        place.number = draw() % BYTES;
        memcpy(&number, bytes + place.number, size);
        cr_assert(covers(fs_read_memory(&interpreter, state, place, size), number, size));
    }
    fs_state_destroy(&interpreter, state);
}

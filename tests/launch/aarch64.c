/* The AArch64 decoder. The words were assembled from the text beside them. */
#include "launch/domain/state.h"
#include "support/command.h"

enum { MOST_WORDS = 6, START = 0x10000 };

struct sample {
    const char *text;
    uint32_t words[MOST_WORDS];
    uint64_t expected;
};

static struct fs_span bytes_of(const struct sample *sample) {
    uint8_t *bytes = FS_NEW(&test_arena, uint8_t, sizeof sample->words);
    size_t size = 0;
    for (; size < sizeof sample->words && sample->words[size / 4]; size++)
        bytes[size] = (uint8_t)(sample->words[size / 4] >> 8 * (size % 4));
    return (struct fs_span){bytes, size};
}

/* What x0 holds afterwards, where x1 begins as 9 and x2 as -3. */
static struct fs_value result_of(const struct sample *sample) {
    struct fs_program program = {
        .arena = &test_arena, .processor = &fs_aarch64, .convention = &fs_aarch64_convention};
    struct fs_interpreter interpreter = {.code = fs_code_create(program.arena, &program)};
    struct fs_state *state = fs_state_create(&interpreter);
    state->registers[1] = fs_known(9, 0);
    state->registers[2] = fs_known((uint64_t)-3, 0);
    for (struct fs_span rest = bytes_of(sample); rest.size; rest = fs_span_from(rest, 4)) {
        struct fs_instruction instruction;
        cr_assert(fs_aarch64.decode(rest, START, &instruction), "%s", sample->text);
        for (size_t i = 0; i < instruction.count; i++)
            fs_execute(&interpreter, state, &instruction.operations[i]);
    }
    struct fs_value result = state->registers[0];
    fs_state_destroy(&interpreter, state);
    fs_interpreter_deinit(&interpreter);
    return result;
}

static const struct sample computations[] = {
    {"movz x0, 0x1234, lsl 16; movk x0, 0x5678", {0xd2a24680, 0xf28acf00}, 0x12345678},
    {"movn w0, 0", {0x12800000}, UINT32_MAX},
    {"and x0, x2, 0x00ff00ff00ff00ff", {0x92009c40}, 0x00ff00ff00ff00fd},
    {"add x0, x1, x1, lsl 2", {0x8b010820}, 45},
    {"sub w0, w1, 10", {0x51002820}, UINT32_MAX},
    {"add x0, x1, w2, sxtw 1", {0x8b22c420}, 3},
    {"add x0, x1, w2, uxtb", {0x8b220020}, 262},
    {"bic x0, x1, x2", {0x8a220020}, 0},
    {"orr x0, xzr, x1, ror 1", {0xaac107e0}, 0x8000000000000004},
    {"asr w0, w2, 1", {0x13017c40}, 0xfffffffe},
    {"ubfx x0, x2, 1, 4", {0xd3411040}, 14},
    {"sxtb x0, w2", {0x93401c40}, (uint64_t)-3},
    {"mov x0, x2; bfi x0, x1, 4, 8", {0xaa0203e0, 0xb37c1c20}, 0xfffffffffffff09d},
    {"lsl w0, w1, w2", {0x1ac22020}, 0x20000000},
    {"mov w3, 10; madd w0, w1, w3, w1", {0x52800143, 0x1b030420}, 99},
    {"smull x0, w1, w2", {0x9b227c20}, (uint64_t)-27},
    {"umull x0, w1, w2", {0x9ba27c20}, 9 * UINT64_C(0xfffffffd)},
    {"sdiv x0, x1, x2", {0x9ac20c20}, (uint64_t)-3},
    {"cmp w1, 9; cset w0, hs", {0x7100243f, 0x1a9f37e0}, 1},
    {"cmp w1, w2; cset w0, lo", {0x6b02003f, 0x1a9f27e0}, 1},
    {"cmp w1, w2; cset w0, gt", {0x6b02003f, 0x1a9fd7e0}, 1},
    {"cmn w2, 3; cset w0, hs", {0x31000c5f, 0x1a9f37e0}, 1},
    {"tst w1, 2; csneg x0, x1, x1, ne", {0x721f003f, 0xda811420}, (uint64_t)-9},
    {"cmp w1, 9; ccmp w1, 8, 4, eq; cset w0, eq", {0x7100243f, 0x7a480824, 0x1a9f17e0}, 0},
    {"cmp w1, 8; ccmp w1, 8, 4, eq; cset w0, eq", {0x7100203f, 0x7a480824, 0x1a9f17e0}, 1},
    {"cmp w1, 8; ccmp w1, 8, 0, eq; cset w0, lo", {0x7100203f, 0x7a480820, 0x1a9f27e0}, 1},
    {"stp x1, x2, [sp, -16]!; ldr x3, [sp], 8; ldrsw x0, [sp]",
     {0xa9bf0be1, 0xf84087e3, 0xb98003e0},
     (uint64_t)-3},
    {"stp w2, w1, [sp]; mov x3, sp; ldp w3, w0, [x3]", {0x290007e2, 0x910003e3, 0x29400063}, 9},
    {"strb w2, [sp, 72]; ldrb w0, [sp, 72]", {0x390123e2, 0x394123e0}, 253},
    {"str x1, [sp, 72]; ldr x0, [sp, x1, lsl 3]", {0xf90027e1, 0xf8617be0}, 9},
    {"stlr w1, [sp]; ldar w0, [sp]", {0x889fffe1, 0x88dfffe0}, 9},
    {"stp x2, x1, [sp]; ldr q0, [sp]; mov v1.16b, v0.16b; stur q1, [sp, 20]; ldur x0, [sp, 28]",
     {0xa90007e2, 0x3dc003e0, 0x4ea01c01, 0x3c8143e1, 0xf841c3e0},
     9},
    {"fmov s0, w2; mov v0.s[1], w1; fmov x0, d0",
     {0x1e270040, 0x4e0c1c20, 0x9e660000},
     0x9fffffffd},
    {"dup v0.4s, w1; mov w0, v0.s[3]", {0x4e040c20, 0x0e1c3c00}, 9},
    {"movi v0.4s, 1, lsl 8; mov x0, v0.d[1]", {0x4f002420, 0x4e183c00}, 0x10000000100},
};

Test(aarch64, integer_instructions_give_their_values) {
    for (size_t i = 0; i < FS_COUNT(computations); i++) {
        struct fs_value result = result_of(&computations[i]);
        cr_expect(fs_is_number(result) && result.number == computations[i].expected,
                  "%s gives %llx", computations[i].text, (unsigned long long)result.number);
    }
}

Test(aarch64, other_instructions_leave_no_stale_value) {
    static const struct sample samples[] = {
        {"mov x0, 1; clz x0, x1", {0xd2800020, 0xdac01020}, 0},
        {"mov x0, 1; fcvtzs w0, s1", {0xd2800020, 0x1e380020}, 0},
        {"str x1, [sp]; ldadd x1, x3, [sp]; ldr x0, [sp]", {0xf90003e1, 0xf82103e3, 0xf94003e0}, 0},
        {"str x1, [sp, 8]; st1 {v0.16b}, [sp]; ldr x0, [sp, 8]",
         {0xf90007e1, 0x4c0073e0, 0xf94007e0},
         0},
        {"fmov d0, x1; fadd d0, d1, d2; fmov x0, d0", {0x9e670020, 0x1e622820, 0x9e660000}, 0},
    };
    for (size_t i = 0; i < FS_COUNT(samples); i++)
        cr_expect_not(fs_is_number(result_of(&samples[i])), "%s", samples[i].text);
}

static void note_reference(void *context, struct fs_reference reference) {
    uint64_t *sum = context;
    if (reference.kind >= FS_REFERENCE_ADDRESS)
        *sum += reference.target - START;
}

Test(aarch64, a_page_is_paired_with_its_offset_wherever_that_is) {
    static const struct sample samples[] = {
        {"adrp x0, 0x3000; add x0, x0, 0x10", {0xf0000000, 0x91004000}, 0x3010},
        {"adrp x0, 0x3000; ldr x0, [x0, 0x10]; ldr x0, [x0]",
         {0xf0000000, 0xf9400800, 0xf9400000},
         0x3010},
        {"adrp x19, 0x3000; blr x1; str w0, [x19, 0x10]",
         {0xf0000013, 0xd63f0020, 0xb9001260},
         0x3010},
        {"adrp x0, 0x3000; blr x1; ldr x0, [x0]", {0xf0000000, 0xd63f0020, 0xf9400000}, 0x0},
        {"adrp x1, 0x3000; cbz x0, 1f; mov x1, 0; ret; 1: add x0, x1, 0x10",
         {0xf0000001, 0xb4000060, 0xd2800001, 0xd65f03c0, 0x91004020},
         0x3010},
        {"adrp x1, 0x3000; str x1, [sp, 8]; blr x2; ldr x3, [sp, 8]; add x0, x3, 0x10",
         {0xf0000001, 0xf90007e1, 0xd63f0040, 0xf94007e3, 0x91004060},
         0x3010},
        {"adrp x1, 0x3000; mov x2, x1; add x0, x2, 0x10",
         {0xf0000001, 0xaa0103e2, 0x91004040},
         0x3010},
    };
    for (size_t i = 0; i < FS_COUNT(samples); i++) {
        uint64_t sum = 0;
        fs_aarch64.find_references(&(struct fs_reference_search){.code = bytes_of(&samples[i]),
                                                                 .address = START,
                                                                 .highest = UINT64_MAX,
                                                                 .found = note_reference,
                                                                 .context = &sum});
        cr_expect_eq(sum, samples[i].expected, "%s", samples[i].text);
    }
}

/* The instruction words follow those that nvdisasm shows for small kernels. */
#include "support/command.h"
#include "support/cubin_builder.h"

/* From sm_70 on. */
#define PROLOGUE 0x00000a00ff017b82 /* LDC R1, c[0][0x28] */
#define EXIT 0x794d
#define EXIT_IF_P0 0x094d
#define TRAP 0x000000040000795c
#define ISETP 0x00000004ff007c0c
#define LDG 0x0000000402027981
#define STG 0x0000000502007986
#define ST 0x0000000804007985
#define STL 0x0000000801007387
#define MEMBAR 0x7992
#define RET 0x0000000014007950
#define CALL_SYMBOL 0x7943
#define MOV_R0(value) ((uint64_t)(value) << 32 | 0x7802)
#define LDC_R2_AT_R0 0x0100000000027b82
#define CALL_R2 0x0000000002007343
#define ULDC(slot) (0x0100000000047ab9 | (uint64_t)(slot) << 38)

/* The slots of the bank of addresses that `stub_of` fills. */
enum { VPRINTF = 0, ASSERTFAIL = 8, MALLOC = 16, HELLO = 24, REFUSAL = 32 };
#define CALL(slot) MOV_R0(slot), LDC_R2_AT_R0, CALL_R2

struct words {
    const uint64_t *items;
    size_t count;
};
#define WORDS(...)                                                                                 \
    ((struct words){(const uint64_t[]){__VA_ARGS__}, FS_COUNT(((uint64_t[]){__VA_ARGS__}))})

/* Adds what the words leave out: second halves from sm_70 on, and scheduling words before. */
static struct fs_span assemble(unsigned sm, struct words words) {
    const uint64_t always = 0x000fea0003800000;
    FS_AUTO_BUFFER struct fs_buffer code = {0};
    FS_EACH(word, words) {
        if (sm < 70 && code.size % (sm < 50 ? 64 : 32) == 0)
            fs_buffer_append(&code, FS_KEY(always));
        fs_buffer_append(&code, FS_KEY(*word));
        if (sm >= 70)
            fs_buffer_append(&code, FS_KEY(always));
    }
    return (struct fs_span){(uint8_t *)fs_buffer_copy(&code, &test_arena), code.size};
}

static uint32_t add_import(struct cubin_builder *cubin, const char *name) {
    return cubin_symbol(cubin, name, (Elf64_Sym){.st_info = STT_FUNC});
}

static uint32_t add_refusal(struct cubin_builder *cubin) {
    return cubin_variable(cubin, ".nv.global.init", "$str$1",
                          FS_LITERAL("ERROR : Arch conditional MMA instruction used without "
                                     "targeting appropriate compute capability. Aborting.\n\0"));
}

static enum fs_stub stub_of(unsigned sm, struct words words) {
    struct cubin_builder cubin = cubin_for(sm);
    uint32_t bank = cubin_section(&cubin, ".nv.constant4", (Elf64_Shdr){.sh_type = SHT_PROGBITS},
                                  (struct fs_span){(uint8_t[40]){0}, 40});
    cubin_relocation(&cubin, bank, REFUSAL, add_refusal(&cubin));
    cubin_relocation(&cubin, bank, HELLO,
                     cubin_variable(&cubin, ".nv.global.init", "$str", FS_LITERAL("hello\0")));
    cubin_relocation(&cubin, bank, VPRINTF, add_import(&cubin, "vprintf"));
    cubin_relocation(&cubin, bank, ASSERTFAIL, add_import(&cubin, "__assertfail"));
    cubin_relocation(&cubin, bank, MALLOC, add_import(&cubin, "malloc"));
    cubin_kernel(&cubin, "k", assemble(sm, words));
    return cubin_read_sound(&cubin).body.stub;
}
#define EXPECT(stub, sm, ...) cr_expect_eq(stub_of(sm, WORDS(__VA_ARGS__)), FS_STUB_##stub)

Test(cubin_stubs, bodies_that_do_nothing_are_empty) {
    EXPECT(EMPTY, 90, PROLOGUE, EXIT);
    EXPECT(EMPTY, 120, PROLOGUE, ISETP, EXIT_IF_P0, EXIT);
    EXPECT(EMPTY, 80, PROLOGUE, LDG, ISETP, EXIT_IF_P0, EXIT);
    EXPECT(EMPTY, 70, PROLOGUE, 0x000000fffffff389 /* @!PT SHFL */, EXIT);
    EXPECT(EMPTY, 87, ISETP, 0x0000002000000947 /* @P0 BRA over both BMOVs */, 0xffffffff00007956,
           0x0000000000017f55, PROLOGUE, EXIT);
}

Test(cubin_stubs, short_real_kernels_are_no_stubs) {
    EXPECT(NONE, 90, PROLOGUE, STG, EXIT);
    EXPECT(NONE, 90, PROLOGUE, ST, EXIT);
    EXPECT(NONE, 90, PROLOGUE, ISETP, EXIT_IF_P0, STG, EXIT);
    EXPECT(NONE, 90, PROLOGUE, ISETP, EXIT_IF_P0, LDG, EXIT);
    EXPECT(NONE, 90, PROLOGUE, MEMBAR, EXIT);
    EXPECT(NONE, 90, PROLOGUE, CALL(MALLOC), EXIT);
}

Test(cubin_stubs, a_print_is_a_stub_only_if_it_refuses) {
    EXPECT(REFUSES, 90, PROLOGUE, ULDC(REFUSAL), CALL(VPRINTF), EXIT);
    EXPECT(NONE, 90, PROLOGUE, ULDC(HELLO), CALL(VPRINTF), EXIT);
    EXPECT(NONE, 90, ULDC(REFUSAL), CALL(VPRINTF), ULDC(HELLO), CALL(VPRINTF), EXIT);
}

Test(cubin_stubs, an_abort_must_lie_on_every_path) {
    EXPECT(TRAPS, 90, PROLOGUE, TRAP);
    EXPECT(TRAPS, 90, PROLOGUE, ULDC(HELLO), STL, CALL(VPRINTF), TRAP);
    EXPECT(ASSERTS, 90, PROLOGUE, CALL(ASSERTFAIL), EXIT);
    EXPECT(ASSERTS, 90, PROLOGUE, ULDC(HELLO), CALL(VPRINTF), CALL(ASSERTFAIL), EXIT);
    EXPECT(NONE, 90, PROLOGUE, ISETP, EXIT_IF_P0, TRAP);
    EXPECT(NONE, 90, PROLOGUE, ISETP, EXIT_IF_P0, CALL(ASSERTFAIL), EXIT);
}

Test(cubin_stubs, one_thread_may_be_chosen_to_print_before_the_abort) {
    const uint64_t uimad = 0x00000005040472a4, xmad = 0x4e00000000270200;
    const uint64_t ssy_over_sync = 0xe290000002000000, sync = 0xf0f800000007000f;
    const uint64_t exit = 0xe30000000007000f, trap = 0xe3a00000001000c0;
    EXPECT(ASSERTS, 75, uimad, ISETP, CALL(VPRINTF), CALL(ASSERTFAIL), EXIT);
    EXPECT(TRAPS, 61, ssy_over_sync, xmad, sync, exit, trap);
    EXPECT(NONE, 61, sync, trap);
}

Test(cubin_stubs, a_function_pointer_from_a_parameter_is_not_followed) {
    EXPECT(NONE, 90, MOV_R0(ASSERTFAIL), LDC_R2_AT_R0, 0x00008400ff027b82 /* LDC R2, c[0][0x210] */,
           CALL_R2, EXIT);
}

Test(cubin_stubs, relative_calls_are_followed_in_both_encodings) {
    EXPECT(TRAPS, 75, 0x0000001000007944, EXIT, TRAP);
    EXPECT(TRAPS, 90, 0x0000000000047944, EXIT, TRAP);
    EXPECT(EMPTY, 90, 0x0000000000047944, EXIT, RET);
    EXPECT(NONE, 90, 0x0000000000047944, EXIT, STG, RET);
}

Test(cubin_stubs, loops_recursion_and_runaway_code_end_the_walk) {
    EXPECT(NONE, 90, PROLOGUE, 0xfffffffc00fc7947 /* BRA to itself */, EXIT);
    EXPECT(NONE, 90, ISETP, 0xfffffffc00f80947 /* @P0 BRA back */, EXIT);
    EXPECT(NONE, 90, 0xfffffffc00fc7944 /* CALL itself */, EXIT);
    EXPECT(NONE, 90, 0x8000000000007947 /* BRA far away */, EXIT);
    EXPECT(NONE, 90, RET, EXIT);
    EXPECT(NONE, 90, PROLOGUE);
}

Test(cubin_stubs, debug_builds_call_through_relocations_and_fence_their_exits) {
    struct cubin_builder cubin = cubin_for(90);
    cubin_section(&cubin, ".debug_info", (Elf64_Shdr){.sh_type = SHT_PROGBITS}, FS_LITERAL("x"));
    uint32_t code = cubin.sections.count;
    cubin_kernel(&cubin, "prints", assemble(90, WORDS(MOV_R0(0), CALL_SYMBOL, MEMBAR, EXIT)));
    cubin_relocation(&cubin, code, 16, add_import(&cubin, "vprintf"));
    cr_expect_eq(cubin_read_sound(&cubin).body.stub, FS_STUB_NONE);
    cubin_relocation(&cubin, code, 0, add_refusal(&cubin));
    cr_expect_eq(cubin_read_sound(&cubin).body.stub, FS_STUB_REFUSES);

    code = cubin.sections.count;
    cubin_kernel(&cubin, "traps", assemble(90, WORDS(ST, CALL_SYMBOL, MEMBAR, EXIT)));
    cubin_relocation(&cubin, code, 16,
                     cubin_function(&cubin, "__trap", assemble(90, WORDS(TRAP, RET))));
    cr_expect_eq(cubin_read_sound(&cubin).body.stub, FS_STUB_TRAPS);
}

Test(cubin_stubs, maxwell_and_pascal) {
    const uint64_t mov = 0x4c98078000870001;
    const uint64_t nop = 0x50b0000000070f00;
    const uint64_t exit = 0xe30000000007000f;
    const uint64_t trap = 0xe3a00000001000c0;
    const uint64_t ldc_r0_at_r0 = 0xef94004000070000;
    const uint64_t pret = 0xe270000000800040;
    const uint64_t jmx_r0 = 0xe20000000007000f;
    EXPECT(EMPTY, 52, mov, nop, nop, nop, exit);
    EXPECT(TRAPS, 61, mov, trap);
    EXPECT(NONE, 61, mov, 0xe30000000008000f /* @!P0 EXIT */, trap);
    EXPECT(NONE, 61, mov, 0xeedc200000070200 /* STG */, exit);
    EXPECT(ASSERTS, 50, 0x010000000087f000 /* MOV32I R0, 8 */, ldc_r0_at_r0, pret, jmx_r0, exit);
    EXPECT(REFUSES, 50, 0x010000000007f000, 0x4c98079000870004 /* MOV R4, c[4][32] */, ldc_r0_at_r0,
           pret, jmx_r0, exit);
}

Test(cubin_stubs, kepler_has_only_empty_bodies_and_fermi_none) {
    EXPECT(EMPTY, 30, 0x2800400110005de4, 0x8000000000001de7);
    EXPECT(NONE, 30, 0x2800400110005de4, 0x80000000000001e7 /* @P0 EXIT */, 0x9400000000201c85);
    EXPECT(EMPTY, 35, 0x64c03c00089c0006, 0xe4c03c007f9c03fe, 0x18000000001c003c);
    EXPECT(NONE, 20, 0x2800400110005de4, 0x8000000000001de7);
}

#include "base/buffer.h"
#include "base/limits.h"
#include "cuda/tables.h"
#include "ptx/ptx.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"
#define KERNEL(body) ".visible .entry k(.param .u64 out)\n{\n" body "\n}\n"
#define STORE "ld.param.u64 %rd1, [out]; st.global.u32 [%rd1], 1;"
#define CALL(name) "{ .param .b64 p; st.param.b64 [p], %rd1; call.uni (r), " name ", (p); }"
#define PRINT "mov.u64 %rd1, $str; st.local.u32 [%rd2], 800;" CALL("vprintf")

/* What the last read found. Criterion runs each test in a process of its own. */
static struct fs_arena arena;
static struct fs_module module;
static struct fs_error error;
static struct fs_body last_body;
static const char *kernels;

static void release(void) {
    fs_arena_deinit(&arena);
}
TestSuite(ptx, .fini = release);

static void on_kernel(void *context, struct fs_span symbol, const struct fs_body *body) {
    kernels = fs_format(context, "%s%.*s ", kernels, FS_SPAN_TEXT(symbol));
    last_body = *body;
}

/* A copy with nothing after it, so that sanitizers see a read past the end. */
static struct fs_span exact(const char *text, size_t size) {
    return (struct fs_span){memcpy(FS_NEW(&arena, uint8_t, size), text, size), size};
}

static bool read_as(struct fs_span text, bool skips_instructions) {
    struct fs_module_reader reader = {.arena = &arena,
                                      .skips_instructions = skips_instructions,
                                      .on_kernel = on_kernel,
                                      .context = &arena};
    kernels = "";
    return fs_ptx_read(text, &reader, &module, &error);
}

/* Every text is read both ways, which must find the same kernels. */
static bool read_span(struct fs_span text) {
    bool skimmed = read_as(text, true);
    const char *skimmed_kernels = kernels;
    struct fs_body skimmed_body = last_body;
    bool read = read_as(text, false);
    cr_assert_eq(skimmed, read, "%.*s", FS_SPAN_TEXT(text));
    cr_assert_str_eq(skimmed_kernels, kernels);
    cr_assert(skimmed_body.size == last_body.size && skimmed_body.stub == last_body.stub);
    return read;
}

static const char *fault_of(const char *text) {
    cr_assert(read_span(exact(text, strlen(text))), "%s\n%s", error.message, text);
    return module.fault.message ? module.fault.message : "";
}

static void read_sound(const char *text) {
    cr_assert_str_empty(fault_of(text), "%s\n%s", module.fault.message, text);
}

static const char *fault_under(fs_version version, const char *target, const char *instruction) {
    if (fs_span_starts(fs_span_of(instruction), FS_LITERAL(".section")))
        return fault_of(fs_format(&arena, ".version %s\n.target %s\n%s", FS_VERSION_TEXT(version),
                                  target, instruction));
    bool is_directive = instruction[0] == '.';
    return fault_of(fs_format(&arena, ".version %s\n.target %s\n.entry k() %s {\n%s;\n}",
                              FS_VERSION_TEXT(version), target, is_directive ? instruction : "",
                              is_directive ? "ret" : instruction));
}
#define FAULT(major, minor, ...) fault_under(FS_VERSION(major, minor), __VA_ARGS__)

static enum fs_stub stub_of(const char *items) {
    read_sound(fs_format(&arena, HEADER "%s", items));
    cr_assert_str_eq(kernels, "k ");
    return last_body.stub;
}

/* A kernel, after a string constant $str. */
static enum fs_stub stub_printing(const char *message, const char *kernel) {
    FS_AUTO_BUFFER struct fs_buffer text = {0};
    fs_buffer_printf(&text, ".global .align 1 .b8 $str[%zu] = {", strlen(message) + 1);
    for (; *message; message++)
        fs_buffer_printf(&text, "%d, ", *message);
    fs_buffer_printf(&text, "0};\n%s", kernel);
    return stub_of(fs_buffer_text(&text));
}

static bool has_variables(const char *declaration) {
    read_sound(fs_format(&arena, HEADER "%s\n", declaration));
    return module.has_variables;
}

Test(ptx, the_header_names_version_target_compiler_and_source) {
    read_sound("//\r\n// Cuda compilation tools, release 12.4, V12.4.131\r\n/* .version 1.0 */\r\n"
               ".version 8.4\r\n.target sm_90a, texmode_independent\r\n.address_size 64\r\n"
               ".file 2 \"b.h\"\r\n.file 1 \"C:\\\\caf\\303\\251\\\\a.cu\", 1700000000, 42\r\n");
    cr_assert_eq(module.ptx_version, FS_VERSION(8, 4));
    cr_assert_eq(module.compiler, FS_VERSION(12, 4));
    cr_assert_str_eq(FS_ARCH_TEXT("sm_", module.arch), "sm_90a");
    cr_assert_eq(module.virtual_sm, 90);
    cr_assert_eq(module.address_bits, 64);
    cr_assert_str_eq(module.source, "C:\\café\\a.cu");
}

Test(ptx, narrow_addresses_are_left_to_the_caller) {
    read_sound(".version 6.4 .target compute_50 .address_size 32");
    cr_assert_eq(module.address_bits, 32);
    cr_assert_eq(module.arch.sm, 50);
}

Test(ptx, the_syntax_of_the_first_compilers_is_read) {
    read_sound("# 1 \"a.ptx\"\n\t.version 1.4\n\t.target sm_10, map_f64_to_f32\n"
               "\t.reg .u32 %ra<17>;\n\t.file\t1\t\"a.cu\"\n\t.tex .u64 t;\n"
               "\t.const[2] .u32 c;\n\t.entry old\n\t{\n\t.param .u64 p;\n\t.loc\t1\t3\t0\n"
               "$LBB1_old:\n\tst.global.u32 [%rd1], %r1;\n\texit;\n$LDWend_old:\n\t} // old\n"
               "\t@@DWARF .section .debug_info, \"\",@progbits\n\t@@DWARF .byte 0x01, 0x02\n");
    cr_assert_str_eq(kernels, "old ");
    cr_assert_eq(module.address_bits, 0);
    cr_assert_eq(last_body.stub, FS_STUB_NONE);
    cr_assert(module.has_variables);
}

Test(ptx, no_space_is_needed_before_a_dot) {
    const char *text = ".version 3.2.target sm_35.address_size 64 .visible.global.u32 x;"
                       ".visible.entry k.maxntid 32{exit;}";
    read_sound(text);
    cr_assert_eq(module.arch.sm, 35);
    cr_assert_eq(module.address_bits, 64);
    cr_assert(module.has_variables);
    cr_assert_str_eq(kernels, "k ");
    bool ran_out = false;
    cr_assert_eq(fs_ptx_extent(fs_span_of(text), &ran_out), strlen(text));
}

Test(ptx, braces_in_comments_and_strings_do_not_end_a_body) {
    read_sound(HEADER ".entry a() { // }\n /* } .entry x() { */ { .pragma \"}\"; }\n"
                      "mov.b64 {%r1, %r2}, 4 / 2; }\n.entry b() { ret; }");
    cr_assert_str_eq(kernels, "a b ");
}

Test(ptx, debug_sections_have_versions_too) {
    const char *label = "\n.target sm_70\n.section .debug_str {\n// a-b\nname: .b8 0\n}";
    const char *minus = "\n.target sm_70\n.section .debug_info { .b32 end-begin }";
    cr_assert_str_eq(fault_of(fs_format(&arena, ".version 6.5%s", label)),
                     "a label in a debug section needs .version 7.0 or later, not 6.5");
    cr_assert_eq(module.fault.line, 5);
    read_sound(fs_format(&arena, ".version 7.0%s", label));
    fault_of(fs_format(&arena, ".version 7.4%s", minus));
    cr_assert_eq(module.fault.needs_version, FS_VERSION(7, 5));
    read_sound(fs_format(&arena, ".version 7.5%s", minus));
}

Test(ptx, a_bulk_copy_is_judged_by_its_destination) {
    const char *into_cta = "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [a]";
    cr_assert_str_not_empty(FAULT(8, 5, "sm_90", into_cta));
    cr_assert_str_empty(FAULT(8, 6, "sm_90", into_cta));
    cr_assert_str_empty(
        FAULT(8, 0, "sm_90",
              "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [a]"));
}

Test(ptx, only_defined_entries_are_kernels) {
    read_sound(HEADER ".extern .entry elsewhere(.param .u32 a);\n.entry b();\n"
                      "// .entry commented() {}\n.file 1 \".entry quoted() {\\\"\n"
                      ".weak .func (.param .b32 r) f() .noreturn { trap; }\n"
                      ".entry a() .maxntid 32, 1, 1 .pragma \"nounroll\"; { { ret; } }\n"
                      ".section .debug_str { $L__info: .b8 1, 2 // }\n }\n.entry b(){ret;}");
    cr_assert_str_eq(kernels, "a b ");
    cr_assert_eq(last_body.size, strlen(".entry b(){ret;}"));
}

Test(ptx, comments_strings_and_labels_are_no_instructions) {
    read_sound(HEADER KERNEL("// wgmma.fence;\n/* } wgmma.fence; */ .pragma \"; wgmma.fence; }\";\n"
                             "add.u32 %r1, /* ; wgmma } */ 4 / 2, // ; wgmma }\n 1;\n"
                             "wgmma : elect: ret;"));
    cr_assert_str_eq(kernels, "k ");
}

Test(ptx, nothing_before_an_instruction_hides_it) {
    const char *before[] = {"@%p1 ",
                            "@!%p1 ",
                            "$L__BB0_1:",
                            "{{",
                            ".loc 1 2 3\n",
                            ".loc 1 2 3, function_name $L__info_string0+4, inlined_at 1 9 5\n",
                            "mov.b64 {%r1, %r2}, %rd1;",
                            "ld.shared::cta.u32 %r1, [a];"};
    for (size_t i = 0; i < FS_COUNT(before); i++) {
        const char *text = fs_format(&arena, HEADER ".entry k() { %select.sync a|b, 1; %s}",
                                     before[i], before[i][0] == '{' ? "}}" : "");
        cr_assert_str_eq(fault_of(text), "elect.sync needs .target sm_90 or later, not sm_80", "%s",
                         text);
    }
}

Test(ptx, what_ptxas_has_assembled_is_checked_only_for_what_the_driver_alone_refuses) {
    struct fs_module_reader reader = {
        .arena = &arena, .was_assembled = true, .on_kernel = on_kernel, .context = &arena};
    kernels = "";
    cr_assert(fs_ptx_read(FS_LITERAL(HEADER "// \u00e9\n.entry k() { elect.sync a|b, 1; }"),
                          &reader, &module, &error));
    cr_expect_null(module.fault.message);
    cr_expect_eq(module.non_ascii_line, 4);
}

Test(ptx, a_comment_is_seen_at_any_distance) {
    for (int width = 0; width < 2100; width++)
        read_sound(fs_format(&arena, HEADER ".entry k() { mov.u32 a,%*s/*;}*/ 1; }", width, ""));
}

Test(ptx, the_text_ends_at_a_nul) {
    cr_assert(read_span(FS_LITERAL(HEADER KERNEL("ret;") "\0.entry other() {")));
    cr_assert_str_eq(kernels, "k ");
}

Test(ptx, variables_are_those_that_the_host_could_name) {
    cr_assert(has_variables(".visible .global .align 4 .u32 counter = 7;"));
    cr_assert_not(module.has_managed);
    cr_assert(has_variables(".const .align 1 .b8 flag[1];"));
    cr_assert(has_variables(".global .attribute(.managed) .align 4 .u32 shared_value;"));
    cr_assert(module.has_managed);
    cr_assert_not(has_variables(".extern .global .attribute(.managed) .u32 elsewhere;"));
    cr_assert_not(module.has_managed);
    cr_assert_not(has_variables(".shared .align 4 .b8 tile[64];"));
    cr_assert_not(has_variables(".global .texref image;"));
    cr_assert_not(has_variables(".global .align 1 .b8 $str$1[2] = {65, 0};"));
    cr_assert_not(has_variables(".global .align 1 .b8 __unnamed_1[2] = {65, 0};"));
    cr_assert_not(has_variables(".global .align 1 .b8 _ZN6thrust3seqE[1];"));
}

Test(ptx, a_global_atomic_under_sm_10_needs_sm_11) {
    cr_assert_str_eq(FAULT(1, 4, "sm_10", "atom.global.add.u32 %v, [%p], %v"),
                     "atom.global.add.u32 needs .target sm_11 or later, not sm_10");
    cr_assert_eq(module.fault.line, 4);
    cr_assert_eq(module.fault.needs_arch.sm, 11);
    cr_assert_eq(module.fault.needs_version, 0);
    cr_assert_str_eq(kernels, "k ");
}

Test(ptx, a_fault_asks_for_all_that_the_instruction_needs) {
    FAULT(1, 4, "sm_10", "atom.global.add.f64 a, [b], c");
    cr_assert_eq(module.fault.needs_arch.sm, 60);
    cr_assert_eq(module.fault.needs_version, FS_VERSION(5, 0));
    cr_assert_str_eq(FAULT(7, 8, "sm_90", "elect.sync a|b, 1"),
                     "elect.sync needs .version 8.0 or later, not 7.8");
    cr_assert_eq(module.fault.needs_arch.sm, 0);
    cr_assert_eq(module.fault.needs_version, FS_VERSION(8, 0));
}

Test(ptx, the_first_fault_is_kept_even_in_a_function) {
    fault_of(HEADER ".func f() {\nelect.sync a|b, 1; }\n" KERNEL("wgmma.fence;") "junk");
    cr_assert_eq(module.fault.line, 5);
}

Test(ptx, special_instructions_need_their_own_targets) {
    cr_assert_str_eq(FAULT(8, 0, "sm_90", "wgmma.fence"),
                     "wgmma.fence needs .target sm_90a, not sm_90");
    cr_assert_str_not_empty(FAULT(8, 8, "sm_100a", "wgmma.fence"));
    cr_assert_str_not_empty(FAULT(8, 8, "sm_120a", "tcgen05.wait::ld"));
    cr_assert_str_eq(FAULT(8, 8, "sm_103", "tcgen05.wait::ld"),
                     "tcgen05.wait::ld needs .target sm_103a, not sm_103");
    cr_assert_str_empty(FAULT(8, 8, "sm_103f", "tcgen05.wait::ld"));
    cr_assert_str_empty(FAULT(8, 6, "sm_101a", "tcgen05.wait::ld"));
    cr_assert_str_not_empty(FAULT(8, 8, "sm_101a", "redux.sync.min.f32 a, b, 1"));
}

Test(ptx, shuffles_without_sync_went_with_both_target_and_version) {
    cr_assert_str_eq(FAULT(6, 4, "sm_70", "shfl.up.b32 a, b, 1, 0"),
                     "shfl.up.b32 is gone from .target sm_70 and later since .version 6.4: "
                     "use shfl.sync");
    cr_assert_str_not_empty(FAULT(8, 0, "sm_80", "vote.any.pred a, b"));
    cr_assert_str_empty(FAULT(6, 3, "sm_75", "shfl.up.b32 a, b, 1, 0"));
    cr_assert_str_empty(FAULT(8, 0, "sm_60", "shfl.up.b32 a, b, 1, 0"));
    cr_assert_str_empty(FAULT(8, 0, "sm_80", "shfl .sync.up.b32 a, b, 1, 0, -1"));
}

Test(ptx, what_is_newer_than_the_tables_is_no_fault) {
    cr_assert_str_empty(FAULT(99, 0, "sm_80", "wgmma.fence"));
    cr_assert_str_empty(FAULT(9, 0, "sm_990a", "wgmma.fence"));
    read_sound(HEADER ".novelty 3\n" KERNEL("novel.op a;"));
    cr_assert_str_eq(kernels, "k ");
}

Test(ptx, faults_of_the_header_name_their_cause) {
    cr_assert_str_eq(FAULT(6, 4, "sm_80", "ret"),
                     ".target sm_80 needs .version 7.0 or later, not 6.4");
    cr_assert_eq(module.fault.line, 2);
    cr_assert_eq(module.fault.needs_version, FS_VERSION(7, 0));
    cr_assert_str_eq(FAULT(8, 0, "sm_80a", "ret"), "there is no .target sm_80a");
    cr_assert(strstr(FAULT(8, 0, "debug, sm_80", "ret"), "must begin with an architecture"));
    cr_assert(strstr(fault_of(".version 8.0\n" KERNEL("ret;")), ".target must follow"));
    cr_assert(strstr(fault_of(".version 8.0 .target sm_80 .address_size 48\n"), "32 or 64"));
    cr_assert(strstr(fault_of(HEADER KERNEL("ret;") HEADER), "only at the start"));
    cr_assert(strstr(fault_of("\xef\xbb\xbf" HEADER KERNEL("ret;")), "byte order mark"));
    cr_assert_str_eq(kernels, "k ");
}

/* The notes column has the instruction with which the row was measured. */
static void check_feature_row(char *row) {
    enum { MIN_SM = 2, MIN_PTX, ONLY_FOR, EXAMPLE = 8, COLUMNS };
    char *cells[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++)
        cells[i] = strsep(&row, "\t");
    struct fs_span text = fs_span_of(cells[MIN_PTX]);
    fs_version version = 0;
    cr_assert(fs_take_version(&text, &version));
    struct fs_arch arch = {(int)(strtod(cells[MIN_SM], NULL) * 10 + 0.5), 0};
    text = fs_span_of(cells[ONLY_FOR]);
    if (fs_take_literal(&text, "sm_") && fs_take_arch(&text, &arch))
        arch.suffix = 'a';

    const char *example = cells[EXAMPLE];
    struct fs_label target = fs_arch_label("sm_", arch);
    fs_version lowest = FS_MAX(version, fs_arch_min_ptx(arch));
    cr_expect_str_empty(fault_under(lowest, target.text, example), "%s", example);
    cr_expect_str_not_empty(fault_under(version - 1, target.text, example), "%s", example);
    const struct fs_architecture *own = fs_architecture_find(arch.sm);
    if (own == fs_architectures.items)
        return;
    struct fs_arch below = {arch.suffix ? arch.sm : own[-1].sm, 0};
    fault_under(FS_MAX(lowest, fs_arch_min_ptx(below)), FS_ARCH_TEXT("sm_", below), example);
    cr_expect_eq(fs_arch_order(module.fault.needs_arch, arch), 0, "%s", example);
}

Test(ptx, each_feature_passes_at_its_minimum_and_not_below) {
    FILE *table = fopen(SOURCE_DIR "/data/ptx-features.tsv", "r");
    cr_assert(table);
    char row[1024];
    size_t count = 0;
    while (fgets(row, sizeof row, table))
        if (count++)
            check_feature_row(row);
    fclose(table);
    cr_assert_gt(count, 100);
}

Test(ptx, a_kernel_without_effects_is_empty) {
    cr_assert_eq(stub_of(KERNEL("")), FS_STUB_EMPTY);
    cr_assert_eq(stub_of(KERNEL("ld.param.u64 %rd1, [out]; mov.u32 %r1, %tid.x; exit;")),
                 FS_STUB_EMPTY);
    cr_assert_eq(stub_of(KERNEL("st.u64 [%SP+8], %rd1; @%p1 bra A; bra.uni B; A: B: ret;")),
                 FS_STUB_EMPTY);
    cr_assert_eq(stub_of(KERNEL("ret;" STORE)), FS_STUB_EMPTY);
    cr_assert_eq(stub_of(KERNEL("call f;") ".func f() { ret; }"), FS_STUB_EMPTY);
}

Test(ptx, short_real_kernels_are_no_stubs) {
    const char *real[] = {
        KERNEL(STORE),
        KERNEL("st.u32 [%rd1], 1;"),
        KERNEL("@%p1 ret;" STORE),
        KERNEL("@%p1 bra A; ret; A:" STORE),
        KERNEL("A: mov.u64 %rd1, %clock64; setp.lt.u64 %p1, %rd1, 9; @%p1 bra A; ret;"),
        KERNEL("nanosleep.u32 100;"),
        KERNEL("@%p1 trap; ret;"),
        KERNEL("@%p1 exit; trap;"),
        KERNEL("@%p1 bra A;" CALL("__assertfail") "A: ret;"),
        KERNEL(STORE "trap;"),
        KERNEL(CALL("elsewhere")),
        KERNEL("call f;") ".func f() {" STORE "}",
        KERNEL("@%p1 call f;") ".func f() { trap; }",
        KERNEL("call f;" STORE) ".func f() { ret; }",
        KERNEL("call f; trap;") ".func f() { call f; }",
    };
    for (size_t i = 0; i < FS_COUNT(real); i++)
        cr_expect_eq(stub_of(real[i]), FS_STUB_NONE, "%s", real[i]);
}

Test(ptx, printing_is_a_stub_only_if_it_says_so) {
    const char *refusal = "ERROR : Arch conditional MMA instruction used without targeting sm90a";
    cr_assert_eq(stub_printing(refusal, KERNEL(PRINT "ret;")), FS_STUB_REFUSES);
    cr_assert_eq(stub_printing(refusal, KERNEL(PRINT STORE)), FS_STUB_NONE);
    cr_assert_eq(stub_printing(refusal, KERNEL("mov.u64 %rd1, $str$1;" CALL("vprintf"))),
                 FS_STUB_NONE);
    cr_assert_eq(stub_printing("Hello, world\n", KERNEL(PRINT "ret;")), FS_STUB_NONE);
}

Test(ptx, a_kernel_that_always_aborts_is_a_stub) {
    cr_assert_eq(stub_of(KERNEL("{trap;}" STORE)), FS_STUB_TRAPS);
    cr_assert_eq(stub_of(KERNEL(PRINT "brkpt; ret;")), FS_STUB_TRAPS);
    cr_assert_eq(stub_of(KERNEL("@%p1 bra A;" PRINT "A: trap;")), FS_STUB_TRAPS);
    cr_assert_eq(stub_of(".func f() .noreturn;\n" KERNEL(CALL("f") "ret;") ".func f() { call g; }"
                                                                           ".func g() {" PRINT
                                                                           "trap; }"),
                 FS_STUB_TRAPS);
    cr_assert_eq(stub_of(KERNEL("call.uni\n__assertfail,\n(a, b); ret;")), FS_STUB_ASSERTS);
}

Test(ptx, deep_calls_and_many_branches_count_as_work) {
    FS_AUTO_BUFFER struct fs_buffer calls = {0};
    FS_AUTO_BUFFER struct fs_buffer branches = {0};
    for (int i = 0; i < 1000; i++) {
        fs_buffer_printf(&calls, ".func f%d() { call f%d; }\n", i, i + 1);
        fs_buffer_printf(&branches, "@%%p1 bra L%d;\n", i);
    }
    fs_buffer_add(&calls, ".func f1000() { trap; }" KERNEL("call f0;"));
    cr_assert_eq(stub_of(fs_buffer_text(&calls)), FS_STUB_NONE);
    cr_assert_eq(stub_of(fs_format(&arena, KERNEL("%s trap;"), fs_buffer_text(&branches))),
                 FS_STUB_NONE);
}

Test(ptx, a_kernel_cut_anywhere_is_an_error) {
    const char *text =
        HEADER KERNEL("/* a */ .loc 1 2 3\n.pragma \"x\"; A: { @!%p1 bra A; }" STORE);
    for (size_t size = strlen(HEADER) + 1; size < strlen(text) - 1; size++) {
        cr_assert_not(read_span(exact(text, size)), "%.*s", (int)size, text);
        cr_assert_str_eq(error.message, "the PTX is cut short: what begins on line 4 has no end");
    }
    cr_assert_not(read_span(FS_LITERAL(HEADER ".global .b8 a[2] = {1, ")));
    cr_assert_not(read_span(FS_LITERAL(HEADER "/* open")));
    cr_assert_not(read_span(FS_LITERAL(".version 8.0\n.tar")));
    cr_assert_not(read_span(FS_LITERAL("int main() {}")));
    cr_assert_eq(error.cause, FS_CAUSE_DAMAGED);
}

Test(ptx, a_name_past_the_limit_is_refused) {
    const char *text = fs_format(&arena, HEADER ".entry k%0*d() {}", (int)FS_LIMIT_NAME_BYTES, 0);
    cr_assert_not(read_span(fs_span_of(text)));
    cr_assert_eq(error.cause, FS_CAUSE_LIMIT);
}

Test(ptx, a_head_matches_by_its_first_token) {
    const char *text = "// a\n/* b */\t.version 8.0";
    cr_assert_eq(fs_ptx_matches(fs_span_of(text)), FS_PTX_YES);
    for (size_t size = 0; size < strlen(text); size++)
        cr_assert_eq(fs_ptx_matches(exact(text, size)), FS_PTX_UNDECIDED, "%zu", size);
    cr_assert_eq(fs_ptx_matches(FS_LITERAL("// a\nint a;")), FS_PTX_NO);
    cr_assert_eq(fs_ptx_matches(FS_LITERAL(".version \"01.01\"\n")), FS_PTX_NO);
    cr_assert_eq(fs_ptx_matches(FS_LITERAL(".version 1.2.3\n")), FS_PTX_NO);
    cr_assert_eq(fs_ptx_matches(FS_LITERAL("// a\0\n.version 8.0\n")), FS_PTX_NO);
}

#define EMBEDDED HEADER ".entry k() { .reg .f32 %f<2>, %s; mov.b64 {%s, %f1}, %rd1; ret; }"

Test(ptx, an_embedded_module_ends_with_its_last_statement) {
    const struct fs_span texts[] = {
        FS_LITERAL(EMBEDDED "\n\0more"),      FS_LITERAL(EMBEDDED "\ncalled `unwrap()` on"),
        FS_LITERAL(EMBEDDED ".rs file; and"), FS_LITERAL(EMBEDDED "\xff\x01"),
        FS_LITERAL(EMBEDDED "//\n" EMBEDDED),
    };
    for (size_t i = 0; i < FS_COUNT(texts); i++) {
        bool ran_out = true;
        cr_expect_eq(fs_ptx_extent(texts[i], &ran_out), strlen(EMBEDDED), "%zu", i);
        cr_expect_not(ran_out, "%zu", i);
    }
}

Test(ptx, an_embedded_module_cut_anywhere_may_go_on) {
    const char *text = EMBEDDED "\n.global .u32 a;";
    for (size_t size = 0; size < strlen(text); size++) {
        bool ran_out = false;
        size_t extent = fs_ptx_extent(exact(text, size), &ran_out);
        cr_expect_eq(extent, size < strlen(EMBEDDED) ? 0 : strlen(EMBEDDED), "%zu", size);
        cr_expect(ran_out, "%zu", size);
    }
}

Test(ptx, templates_are_no_modules) {
    const char *templates[] = {
        ".version %d.%d\n.target sm_80\n" KERNEL("ret;"),
        ".version 8.0\n.target sm_%d\n" KERNEL("ret;"),
        ".version 8.0\n.target {}\n" KERNEL("ret;"),
        HEADER,
        HEADER ".func f() { ret; }",
        HEADER ".entry %s() { ret; }",
        HEADER ".entry add_%d() { ret; }",
        HEADER ".entry add_{}() { ret; }",
        HEADER ".entry ${name}() { ret; }",
        HEADER ".entry k() {{ ret; }}",
        HEADER KERNEL("%s\nret;"),
        HEADER KERNEL("{body}\nret; }"),
        HEADER KERNEL("$BODY\nret;"),
        HEADER KERNEL("mov.u32 %%r1, 1;"),
        HEADER KERNEL("mov.u32 r1, %d;"),
        HEADER KERNEL("mov.u32 r1, {};"),
        HEADER KERNEL("mov.u32 r1, ;"),
        HEADER KERNEL(".reg .b32 r<>; ret;"),
        HEADER KERNEL(".reg .b32 r<%d>; ret;"),
        HEADER KERNEL(".reg .b32 r<{count}>; ret;"),
    };
    for (size_t i = 0; i < FS_COUNT(templates); i++) {
        bool ran_out = false;
        cr_expect_eq(fs_ptx_extent(fs_span_of(templates[i]), &ran_out), 0, "%s", templates[i]);
    }
}

Test(ptx, a_kernel_takes_parameters_only_if_it_lists_some) {
    read_sound(HEADER KERNEL("ret;"));
    cr_expect(last_body.takes_parameters);
    read_sound(HEADER ".entry k( /* none */ ) { ret; }");
    cr_expect_not(last_body.takes_parameters);
    read_sound(HEADER ".entry k { ret; }");
    cr_expect_not(last_body.takes_parameters);
}

/* The first copy of each instruction teaches the quick path its word. */
Test(ptx, a_fault_is_seen_among_many_known_instructions) {
#define FILLER "add.s32 %r1, %r2, %r3;\nmov.u32 %r1, %r2;\n"
#define AROUND(text) HEADER KERNEL(FILLER FILLER FILLER text FILLER FILLER FILLER)
    read_sound(AROUND("add.s32 %r1, /* ; elect.sync %r1|%p1, -1; */ %r2, %r3;"));
    read_sound(AROUND("add.s32 %r1, // ; }\n %r2, %r3;"));
    const char *const faulty[] = {
        AROUND("elect.sync %r1|%p1, -1;"),
        AROUND("mov.u32 %r1, %clusterid.x;"),
        AROUND("ret; ret : elect.sync %r1|%p1, -1;"),
        AROUND("{ add.s32 %r1, %r2, %r3; } @%p1 elect.sync %r1|%p1, -1;"),
    };
    for (size_t i = 0; i < FS_COUNT(faulty); i++)
        cr_expect(strstr(fault_of(faulty[i]), "needs .target sm_90"), "%s", faulty[i]);
}

#define LOST ".extern .func lost();\n"

static const char *unresolved_in(const char *text) {
    read_sound(text);
    return module.unresolved.name ? module.unresolved.name : "";
}

Test(ptx, a_function_is_unresolved_only_if_it_is_used_and_nothing_supplies_it) {
    cr_expect_str_eq(unresolved_in(HEADER LOST LOST KERNEL(CALL("lost"))), "lost");
    cr_expect_eq(module.unresolved.line, 8);
    const char *const resolved[] = {
        HEADER LOST LOST KERNEL("ret; // lost"),
        HEADER ".func lost();" KERNEL(CALL("lost")) ".func lost() { ret; }",
        HEADER ".func real() { ret; } .func lost(); .alias lost, real;" KERNEL(CALL("lost")),
        HEADER ".extern .func vprintf();" KERNEL(CALL("vprintf")),
        HEADER ".extern .func __cuda_syscall_new();" KERNEL(CALL("__cuda_syscall_new")),
        HEADER LOST KERNEL(CALL("lost") CALL("_optix_get_launch_index_x")),
        ".version 99.0\n.target sm_80\n" LOST KERNEL(CALL("lost")),
    };
    for (size_t i = 0; i < FS_COUNT(resolved); i++)
        cr_expect_str_empty(unresolved_in(resolved[i]), "%s", resolved[i]);
    cr_expect_str_eq(unresolved_in(HEADER ".extern .func freely();" KERNEL(CALL("freely"))),
                     "freely");
}

Test(ptx, a_device_side_synchronize_is_recorded_apart) {
#define SYNC ".extern .func cudaDeviceSynchronize();\n"
    cr_expect_str_empty(unresolved_in(HEADER SYNC KERNEL(CALL("cudaDeviceSynchronize"))));
    cr_expect_eq(module.device_sync.line, 7);
    read_sound(HEADER SYNC LOST KERNEL(CALL("lost") CALL("cudaDeviceSynchronize")));
    cr_expect(module.device_sync.name && module.unresolved.name);
    read_sound(HEADER SYNC KERNEL("ret;"));
    cr_expect_null(module.device_sync.name);
}

Test(ptx, a_kernel_has_the_static_shared_memory_that_it_declares_and_uses) {
    const char *text = HEADER KERNEL(".reg .b32 %r<3>; .shared .align 4 .b8 tile[32768];"
                                     ".shared .f32 grid[4][8]; .shared .b8 spare[4096];"
                                     "mov.u32 %r1, tile; mov.u32 %r2, grid;" STORE);
    cr_assert(read_span(exact(text, strlen(text))));
    cr_assert_eq(last_body.declared_shared, 32768 + 4 * 4 * 8);
}

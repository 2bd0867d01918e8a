#include "base/mangled.h"

#include <criterion/criterion.h>

#define FILL "_ZN2at6native4fillIiEEvPT_"
#define PRIVATE(hash) "_ZN2at36_GLOBAL__N__" hash "_7_fill_cu_mainx4fillIiEEvPT_"

Test(mangled, scopes_leave_out_the_name_itself) {
    struct fs_symbol_scopes scopes = fs_symbol_scopes(FS_LITERAL(FILL));
    cr_expect(fs_span_is(scopes.outer, "at") && fs_span_is(scopes.both, "at6native"));
    scopes = fs_symbol_scopes(FS_LITERAL("_ZTVN3c105ErrorE"));
    cr_expect(fs_span_is(scopes.outer, "c10") && !scopes.both.size);
    cr_expect(fs_span_is(fs_symbol_scopes(FS_LITERAL("_Z5saxpyiPf")).name, "saxpy"));
    cr_expect(fs_span_is(fs_symbol_scopes(FS_LITERAL("cuInit")).name, "cuInit"));
    cr_expect_eq(fs_symbol_scopes(FS_LITERAL("_ZN9cut")).outer.size, 0);
}

Test(mangled, a_template_is_named_without_its_anonymous_namespace) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    cr_expect(fs_kernel_template(PRIVATE("0123abcd"), &key));
    cr_expect_str_eq(fs_buffer_text(&key), "at::fill");
    cr_expect_not(fs_kernel_template("_ZL5saxpyiPf", &key));
    cr_expect_str_eq(fs_buffer_text(&key), "saxpy");
}

Test(mangled, a_private_name_tells_its_file_and_outlasts_its_hash) {
    FS_AUTO_BUFFER struct fs_buffer name = {0};
    cr_expect(fs_span_is(fs_symbol_source_file(FS_LITERAL(PRIVATE("0123abcd"))), "fill_cu"));
    cr_expect_eq(fs_symbol_source_file(FS_LITERAL(FILL)).size, 0);
    cr_expect(fs_span_is(fs_symbol_without_hashes(FS_LITERAL(PRIVATE("ffffffff")), &name),
                         "_ZN2at4fillIiEEvPT_"));
}

Test(mangled, a_symbol_lies_in_each_scope_around_it_but_not_in_its_name_or_arguments) {
    cr_expect(fs_symbol_lies_in(FS_LITERAL(FILL), "native"));
    cr_expect(fs_symbol_lies_in(FS_LITERAL("_ZZNK2at6native4fillEvENKUlvE_clEv"), "at"));
    cr_expect_not(fs_symbol_lies_in(FS_LITERAL(FILL), "fill"));
    cr_expect_not(fs_symbol_lies_in(FS_LITERAL("_Z3cub4Size"), "cub"));
    cr_expect_not(fs_symbol_lies_in(FS_LITERAL("_ZN2at4fillIN3cub3SumEEEvv"), "cub"));
}

Test(mangled, a_stem_ends_before_the_arguments_unless_the_first_is_a_class_in_a_scope) {
    cr_expect(fs_span_is(fs_symbol_stem(FS_LITERAL(FILL)), "_ZN2at6native4fill"));
    cr_expect(fs_span_is(fs_symbol_stem(FS_LITERAL("_Z6KernelIN4gemm5SplitILi4EEEEvv")),
                         "_Z6KernelIN4gemm5Split"));
    cr_expect(fs_span_is(fs_symbol_stem(FS_LITERAL("saxpy")), "saxpy"));
}

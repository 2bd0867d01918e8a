#include "commands/explain.h"
#include "base/text.h"
#include "support/command.h"

static const char *explained(const char *text) {
    struct ran ran = shell("fatscan explain -f json -- %s", fs_shell_word(&test_arena, text));
    assert_status(ran, 0);
    return ran.out;
}

/* The titles of all that is found, or "" after a refusal. */
static const char *titles_for(const char *text) {
    fs_explanations explanations = {0};
    struct fs_error error;
    fs_explain(&test_arena, text, &explanations, &error);
    fs_strings titles = {0};
    FS_EACH(each, explanations)
        *FS_PUSH(&test_arena, titles) =
            each->error ? fs_format(&test_arena, "%d", each->error->code) : each->title;
    return fs_join(&test_arena, titles, "; ");
}

Test(explain, every_rule_and_every_error_is_explained) {
    cr_assert_eq(fs_rule_texts.count, FS_RULE_COUNT);
    for (enum fs_rule rule = 0; rule < FS_RULE_COUNT; rule++) {
        cr_assert_eq(fs_rule_texts.items[rule].rule, rule);
        cr_expect_str_eq(titles_for(fs_rule_name(rule)), fs_rule_name(rule));
        for (const char *const *code = fs_rule_texts.items[rule].codes; *code; code++)
            cr_expect_not_null(fs_rule_error(*code), "%s", *code);
    }
    FS_EACH(row, fs_cuda_errors) {
        const char *code = fs_format(&test_arena, "%d", row->code);
        cr_expect_str_eq(titles_for(code), code);
        assert_contains(titles_for(row->message), code);
    }
}

Test(explain, messages_are_found_as_programs_print_them) {
    static const char *const cases[][2] = {
        {"RuntimeError: CUDA error: no kernel image is available for execution on the device",
         "209"},
        {"CUDA error at main.cu:98 code=209(cudaErrorNoKernelImageForDevice)", "209"},
        {"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "222"},
        {"cudaGetDeviceCount returned 35\n", "35"},
        {"  Error  804 ", "804"},
        {"Invalid  Device\tFunction", "98"},
        {"PTX too new", "ptx-too-new"},
        {"error[no-kernel-image] app has no code\nnote[jit] app", "no-kernel-image; jit"},
        {"a.cu(3): error: identifier \"atomicAdd\" is undefined", "A device function is undefined"},
        {"fatal error LNK1112: module machine type 'X86'", "Files for different processors"},
        {"ptxas fatal   : Value 'sm_120' is not defined for option 'gpu-name'",
         "Unsupported gpu architecture"},
        {"libcuda.so.1: cannot open shared object file", "The driver is missing"},
        {"identifier \"my_atomicAdd\" is undefined", ""},
        {"make: *** [cuda.o] Error 100; the jit is damaged", ""},
        {"identifier n is undefined\nidentifier __dp4a is undefined",
         "A device function is undefined"},
        {"2090", ""},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        const char *got = titles_for(cases[i][0]);
        cr_expect_str_eq(got, cases[i][1], "'%s' for: %s", got, cases[i][0]);
    }
}

Test(explain, an_error_lists_its_usual_cause_first) {
    const char *json = explained("209");
    cr_assert_str_eq(text_at(json, "explanations.0.causes.0.rule"), "no-kernel-image");
    cr_assert_str_eq(text_at(json, "explanations.0.next"), "fatscan doctor PATH");
    json = explained("invalid device function");
    cr_assert_str_eq(text_at(json, "explanations.0.cuda_errors"), "[98]");
    cr_assert_str_eq(text_at(json, "explanations.0.causes.1.rule"), "kernel-missing");
}

Test(explain, versions_and_names_in_a_message_are_worked_out) {
    const char *json = explained("Unsupported .version 7.8; current version is '6.4'");
    assert_contains(text_at(json, "explanations.0.facts.0"), "CUDA 11.8 wrote");
    assert_contains(text_at(json, "explanations.0.facts.1"), "CUDA 10.1");
    assert_contains(explained("identifier atomicAdd is undefined"), "sm_11");
    assert_contains(explained("Unsupported gpu architecture 'compute_30'"), "CUDA 4.2 to 10.2");
    assert_contains(explained("libcudart.so.11.0: cannot open shared object file"), "CUDA 11.");
}

Test(explain, a_log_comes_on_standard_input) {
    struct ran ran = shell("{ seq 1000 3000 | tr -d '\\n'; printf '\\0\\033[31m invalid device "
                           "function'; } | fatscan explain -");
    assert_status(ran, 0);
    assert_contains(ran.out, "(98)");
    assert_lacks(ran.out, "\033");
}

Test(explain, an_unknown_word_shows_the_nearest_rules) {
    struct ran ran = shell("fatscan explain ptx-to-new");
    assert_status(ran, 2);
    assert_contains(ran.err, "nearest: ptx-too-new");
}

Test(explain, the_manual_has_the_same_words) {
    const char *manual = (const char *)file_bytes(SOURCE_DIR "/docs/rules.md").data;
    cr_assert_str_eq(strstr(manual, "\n## ") + 1, shell("fatscan explain --format markdown").out,
                     "docs/rules.md is stale; data/README.md says how to rewrite it");
}

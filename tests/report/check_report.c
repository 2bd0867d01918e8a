/* What a check's report says: by package, by machine, and of what its verdicts leave out. */
#include "report/words/machines.h"
#include "support/fatbin_builder.h"
#include "support/packing.h"
#include "support/shapes.h"

#define LAUNCH_BOTH "void plain(void) { LAUNCH(0); } void special(void) { LAUNCH(1); }"

static void write_units(const char *path, const char *units) {
    WRITE_HOST(path, .data = fatbins_of(units), .data_section = ".nv_fatbin");
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* An installed wheel in the folder `env`, with one module, _C.so. */
static void install(const char *name, struct host_plan plan) {
    host_write(fs_format(&test_arena, "env/%s/_C.so", name), plan);
    PREPARE("cd env; mkdir %1$s-1.dist-info; cd %1$s-1.dist-info; echo '%1$s/_C.so,,' >RECORD;"
            "printf 'Name: %1$s\\nVersion: 1\\n' >METADATA; echo pip >INSTALLER",
            name);
}

static void install_units(const char *name, const char *units) {
    install(name, (struct host_plan){.data = fatbins_of(units), .data_section = ".nv_fatbin"});
}

static void assert_every_format_has(const char *arguments, const char *part) {
    static const char *const formats[] = {"text", "json", "markdown", "junit", "github", "html"};
    struct ran ran =
        shell("fatscan %s --report json=json --report markdown=markdown --report junit=junit "
              "--report github=github --report html=html >text",
              arguments);
    assert_status(ran, 0);
    for (size_t i = 0; i < FS_COUNT(formats); i++)
        assert_contains(
            (const char *)file_bytes(fs_format(&test_arena, "%s/%s", scratch_folder(), formats[i]))
                .data,
            part);
}

Test(reports, a_verdict_names_the_functions_that_it_leaves_out_on_that_gpu_only) {
    build_with_host("w/k.so", "-shared", "80 90 100, 100a:k, 90a:j",
                    LAUNCH_BOTH "void other(void) { LAUNCH(2); }");
    const char *wheel = wheel_of("w", "k", true);
    struct ran ran = shell("fatscan %s -t 8.0,9.0 --third-party", wheel);
    assert_status(ran, 0);
    assert_contains(ran.out, "✓ native, except 2 functions");
    assert_contains(ran.out, "k 1 on 9.0 (66% of its kernels work): special()\n");
    assert_lacks(ran.out, "ssumed unused");
    ran = shell(CHECK_JSON "%s -t 8.0,9.0 --third-party", wheel);
    assert_at(ran, "targets.1.except", "except 1 function");
    assert_at(ran, "targets.0.exceptions.0.functions", "[\"other\",\"special\"]");
}

Test(reports, a_verdict_names_files_where_the_functions_are_not_known) {
    write_units("w/core.so", "75 80 90:c d, 90a:a b");
    write_units("w/flash.so", "80 90");
    struct ran ran = shell("fatscan %s -t 7.5 --third-party", wheel_of("w", "k", true));
    assert_contains(ran.out, "✓ native, except code in 2 files");
    assert_contains(ran.out, "all of flash.so; some kernels of core.so");
}

Test(reports, a_package_has_one_error_for_missing_code_and_all_have_one_for_the_driver) {
    install_units("a", "c80");
    install("b", (struct host_plan){.data = fatbins_of("80 90"),
                                    .data_section = ".nv_fatbin",
                                    .needed = "libcudart.so.13"});
    struct ran ran = shell("fatscan env -t 7.0,8.0 --driver 450");
    cr_expect_eq(count_of(ran.out, "error[no-kernel-image]"), 2, "%s", ran.out);
    assert_contains(ran.out, "error[runtime-too-new]");
    assert_lacks(ran.out, "error[ptx-too-new]");
    assert_contains(shell("fatscan env -t 7.0,8.0 --driver 450 -v").out, "error[ptx-too-new]");
}

Test(reports, an_error_shows_its_path_and_the_test_that_let_it_through) {
    build_with_host("app", "-O0", "80 120, 100a:fused",
                    "void gemm(void) { if (major() >= 9) LAUNCH(1); }"
                    "int main(void) { LAUNCH(0); gemm(); }");
    assert_contains(shell("fatscan app -t 8.0,12.0").out,
                    "→ fused<<<>>>, after a test that 12.0 passes\n");
    struct ran ran = shell(CHECK_JSON "app -t 8.0,12.0");
    assert_at(ran, "findings.0.route.target", "1");
    assert_at(ran, "findings.0.route.steps.0.function", "main");
    assert_at(ran, "findings.0.route.steps.1.function", "gemm");
}

/* Pastes the first finding's entry into a configuration file. */
static void paste_entry(struct ran ran) {
    const char *text =
        fs_format(&test_arena, "ignore:\n%s\n", text_at(ran.out, "findings.0.ignore_entry"));
    scratch_file("c.yaml", fs_span_of(text));
}

Test(reports, a_pasted_ignore_entry_holds_elsewhere_and_covers_no_second_unit) {
    const char *many = "90:work, 80:a b c d e f g h i j k l _Z1tIiEvv _Z1tIfEvv";
    write_units("one/lib/x.so", many);
    write_units("two/lib/x.so", many);
    write_units("three/lib/x.so", fs_format(&test_arena, "%s, 80:second", many));
    const char *const inputs[] = {"$PWD/one", "one/", "$PWD/one/lib/x.so"};
    for (size_t i = 0; i < FS_COUNT(inputs); i++) {
        paste_entry(shell(CHECK_JSON "%s -t 9.0", inputs[i]));
        EXPECT_EXIT(0, "two -t 9.0 --config c.yaml");
        EXPECT_EXIT(1, "three -t 9.0 --config c.yaml");
    }
}

Test(reports, every_format_names_what_a_found_configuration_excludes_or_excuses) {
    WRITE_HOST("d/libgood.so", GOOD);
    WRITE_HOST("d/libbad.so", BAD);
    scratch_file(".fatscan.yaml", FS_LITERAL("exclude: ['libbad*']\n"));
    assert_every_format_has("d -t 9.0", "except libbad.so (excluded)");
    scratch_file(".fatscan.yaml", FS_LITERAL("ignore: [{path: '*', reason: all}]\n"));
    assert_every_format_has("d -t 9.0", "except libbad.so (findings ignored)");
}

Test(reports, every_format_names_a_file_that_is_not_checked) {
    WRITE_HOST("d/libgood.so", GOOD);
    WRITE_HOST("d/libhip.so", .data = FS_LITERAL("__CLANG_OFFLOAD_BUNDLE__"),
               .data_section = ".hip_fatbin");
    assert_every_format_has("d -t 9.0", "except libhip.so (not checked)");
}

Test(reports, a_survey_says_that_nothing_was_gated) {
    assert_contains(shell("fatscan $CASES/sass-80").out, "nothing was gated");
    assert_lacks(shell("fatscan $CASES/sass-80 -t 8.0").out, "gated");
}

Test(reports, an_environment_is_told_by_package_and_cause_on_one_screen) {
    for (int i = 0; i < 24; i++)
        install(fs_format(&test_arena, "package_with_a_long_name_%d", i),
                (struct host_plan){.data = fatbins_of("75 80"),
                                   .data_section = ".nv_fatbin",
                                   .needed = "libcudart.so.13"});
    install_units("fine", "70 75");
    struct ran ran = shell("fatscan env -t T4,V100 --driver 535 --no-deps");
    assert_status(ran, 1);
    assert_contains(ran.out, "env: 25 packages with CUDA code, checked for 2 targets\n");
    cr_assert_eq(count_of(ran.out, "error[runtime-too-new]"), 1, "%s", ran.out);
    assert_contains(ran.out, "-v also tells of no-kernel-image on 7.0 (package_with_a_long_name_");
    assert_lacks(ran.out, "-gencode");
    cr_assert_leq(count_of(ran.out, "\n"), 40, "%s", ran.out);
    fs_strings lines = fs_split(&test_arena, ran.out, "\n");
    FS_EACH(line, lines)
        cr_assert_leq(strlen(*line), 120, "%s", *line);
    cr_assert_eq(count_of(shell("fatscan env -t T4,V100 --driver 535 --no-deps -v").out, "error["),
                 48);

    ran = shell(CHECK_JSON "env -t T4,V100 --driver 535 --no-deps");
    assert_at(ran, "packages.0.name", "fine");
    assert_at(ran, "packages.0.results.1.verdict", "native");
    assert_at(ran, "packages.1.results.1.verdict", "fails");
    assert_at(ran, "files.1.package", "1");
    assert_contains(text_at(ran.out, "findings.0.message"), "package_with_a_long_name_0/_C.so ");
}

Test(reports, advice_is_under_the_package_that_fails_and_for_the_targets_that_fail) {
    install_units("a", "80");
    install_units("b", "80 90");
    struct ran ran = shell("fatscan env -t 7.5,8.0,9.0");
    assert_contains(ran.out, "error[no-kernel-image] a 1: a/_C.so has no code for 7.5 and 9.0\n");
    assert_contains(ran.out, "fatscan find a --target 7.5,9.0\n");
    assert_contains(ran.out, "fatscan find b --target 7.5\n");
}

Test(reports, many_causes_do_not_hide_the_one_that_decides_a_target) {
    static const int runtimes[] = {11, 12, 13, 14, 15, 16};
    for (size_t i = 0; i < FS_COUNT(runtimes); i++)
        WRITE_HOST(fs_format(&test_arena, "d/a%zu.so", i), .data = fatbins_of("70"),
                   .data_section = ".nv_fatbin",
                   .needed = fs_format(&test_arena, "libcudart.so.%d", runtimes[i]));
    struct ran ran = shell("fatscan d -t 7.0@418 --no-deps");
    assert_contains(ran.out, "-v also tells of runtime-too-new on 7.0 (a5.so)");
    PREPARE("mv d/a5.so d/z.so");
    WRITE_HOST("d/a5.so", .data = fatbins_of("70 90"), .data_section = ".nv_fatbin",
               .needed = "libcudart.so.10.2");
    PREPARE("echo \"ignore: [{path: 'a*', target: 7.5, reason: x}]\" >c.yaml");
    assert_contains(shell("fatscan d -t 7.0@418,7.5@580 --no-deps --config c.yaml").out,
                    "z.so needs the CUDA 16");
}

Test(reports, a_fleet_is_told_by_machine) {
    scratch_file("fleet.csv", FS_LITERAL("host,gpu\nold,T4\nnew,H100\nboth,H100\nboth,T4\n"));
    struct ran ran = shell("fatscan $CASES/sass-90 --fleet fleet.csv");
    assert_contains(ran.out, "Runs on 1 of 3 machines: new\n");
    assert_contains(ran.out, "Does not run on 2 of 3 machines: old, both\n");
    assert_at(shell(CHECK_JSON "$CASES/sass-90 --fleet fleet.csv"), "machines.1",
              "{\"name\":\"both\",\"verdict\":\"fails\",\"targets\":[0,1]}");
}

Test(reports, the_page_opens_with_what_was_checked_and_what_to_do) {
    install_units("a", "80");
    install_units("b", "90");
    scratch_file("fleet.csv", FS_LITERAL("host,gpu\nn1,A100\nn2,H100\n"));
    const char *page = shell("fatscan env --fleet fleet.csv -f html").out;
    const char *const parts[] = {"env: 2 packages with CUDA code",
                                 "2 of 2 machines",
                                 "<h2>What to do",
                                 "fatscan find",
                                 "class=\"legend",
                                 "<h2>Packages",
                                 "<h2>Causes",
                                 "<h2>Files",
                                 "<b>A100</b>"};
    for (size_t i = 0; i < FS_COUNT(parts); i++) {
        assert_contains(page, parts[i]);
        page = strstr(page, parts[i]);
    }
}

Test(reports, json_cuts_long_lists_unless_it_is_verbose) {
    FS_AUTO_BUFFER struct fs_buffer units = {0};
    fs_buffer_add(&units, "80:");
    for (int i = 0; i < 500; i++)
        fs_buffer_printf(&units, "k%01000d ", i);
    write_units("x.so", fs_buffer_text(&units));
    struct ran ran = shell(CHECK_JSON "x.so -t 9.0");
    assert_at(ran, "findings.0.kernel_count", "500");
    cr_assert_lt(json_array_size(json_at(ran.out, "findings.0.kernels")), 400);
    cr_assert_eq(
        json_array_size(json_at(shell(CHECK_JSON "x.so -t 9.0 -v").out, "findings.0.kernels")),
        500);
}

Test(reports, a_fleet_of_five_kinds_fits_a_screen_and_names_every_machine_that_fails) {
    install_units("old", "70 75 80");
    install_units("new", "80 90 100");
    install("late", (struct host_plan){.data = fatbins_of("75 80 90 100"),
                                       .data_section = ".nv_fatbin",
                                       .needed = "libcudart.so.13"});
    PREPARE("echo name,gpu,driver >fleet.csv; for n in $(seq -w 12); do printf '%%s\\n' "
            "volta-$n,Tesla\\ "
            "V100-SXM2-32GB,535 "
            "turing-$n,T4,535 ampere-$n,A100,550 hopper-$n,H100,570 blackwell-$n,B200,580; done | "
            "grep -v ^turing-07 >>fleet.csv");
    struct ran ran = shell("fatscan env --fleet fleet.csv --no-deps");
    static const char *const parts[] = {"volta-[01-12]",     "turing-[01-06,08-12]",
                                        "ampere-[01-12]",    "hopper-[01-12]",
                                        "blackwell-[01-12]", "no code for V100 and T4\n"};
    for (size_t i = 0; i < FS_COUNT(parts); i++)
        assert_contains(ran.out, parts[i]);
    fs_strings lines = fs_split(&test_arena, ran.out, "\n");
    cr_assert_leq(count_of(ran.out, "\n"), 35, "%s", ran.out);
    FS_EACH(line, lines)
        cr_assert_leq(strlen(*line), 120, "%s", *line);
}

Test(reports, machines_fold_into_ranges_only_where_no_name_is_lost) {
    static const char *const cases[][2] = {{"n3 n1 n2 n5 n1", "n[1-3,5]"},
                                           {"n9 n10 n11", "n[9-11]"},
                                           {"n01 n1", "n[1,01]"},
                                           {"login gpu7.lab gpu8.lab", "login gpu[7-8].lab"}};
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        fs_strings names = fs_split(&test_arena, cases[i][0], " ");
        cr_expect_str_eq(fs_join(&test_arena, fs_machine_ranges(&test_arena, names), " "),
                         cases[i][1]);
    }
}

Test(reports, quiet_prints_only_what_fails) {
    write_units("x.so", "80");
    cr_expect_str_eq(shell("fatscan x.so -t 8.0 --quiet").out, "");
    struct ran ran = shell("fatscan x.so -t 8.0,9.0 -q");
    assert_status(ran, 1);
    cr_expect(fs_span_starts(fs_span_of(ran.out), FS_LITERAL("error[no-kernel-image]")), "%s",
              ran.out);
    assert_lacks(ran.out, "note[");
}

Test(reports, paths_lose_what_was_typed_and_idle_notes_wait) {
    write_units("some/folder/lib/x.so", "80");
    write_units("some/folder/lib/y.so", "80 90");
    struct ran ran = shell("fatscan some/folder -t 9.0");
    cr_expect_eq(count_of(ran.out, "some/folder"), 1, "%s", ran.out);
    assert_lacks(ran.out, "no-forward-ptx");
    assert_contains(shell("fatscan some/folder -t 9.0 -v").out, "no-forward-ptx");
}

Test(reports, a_little_ptx_in_one_package_is_not_an_environments_verdict) {
    install_units("large", "90");
    install_units("side", "c80");
    assert_at(shell(CHECK_JSON "env -t 9.0"), "targets.0.verdict", "native");
    assert_at(shell(CHECK_JSON "env -t 9.0 --own side"), "targets.0.verdict", "jit");
    EXPECT_EXIT(1, "env -t 9.0 --fail-on jit");
}

Test(reports, a_survey_of_an_x86_file_has_no_rows_for_jetsons) {
    write_units("x.so", "50 60 70 80");
    assert_contains(shell("fatscan x.so").out, "8.6 Ampere");
    assert_lacks(shell("fatscan x.so").out, "8.7");
}

Test(reports, a_listing_of_several_units_ends_with_their_sum) {
    write_units("x.so", "80 90:a, 80 c80:b");
    assert_contains(shell("fatscan list x.so").out, "In all: 2 sm_80, 1 sm_90, 1 compute_80\n");
}

Test(reports, long_verdicts_headings_and_remarks_wrap_in_a_report_on_packages) {
    install_units("fine", "75");
    install_units("excepted_in_part", "75, 75:b, 80:c");
    write_units("env/libexcluded_for_some_reason.so", "80");
    WRITE_HOST("env/libhip.so", .data = FS_LITERAL("__CLANG_OFFLOAD_BUNDLE__"),
               .data_section = ".hip_fatbin");
    PREPARE("mv env %080d; echo \"{exclude: ['libex*'], ignore: [{reason: z, path: $(seq -s ' ' "
            "40)}]}\" "
            ">.fatscan.yaml",
            0);
    scratch_file("fleet.csv",
                 FS_LITERAL("host,gpu,driver\nrack-7-node-[01-16],Tesla T4,535.104.05\n"));
    struct ran ran = shell("fatscan 00* --fleet fleet.csv");
    assert_status(ran, 0);
    static const char *const parts[] = {"machines\n", "(excluded)", "unchecked file", "39 40"};
    for (size_t i = 0; i < FS_COUNT(parts); i++)
        assert_contains(ran.out, parts[i]);
    fs_strings lines = fs_split(&test_arena, ran.out, "\n");
    FS_EACH(line, lines)
        cr_expect_leq(strlen(*line) - 2 * count_of(*line, "✓"), 120, "%s", *line);
}

Test(reports, the_instances_of_a_template_count_as_one_function) {
    build_with_host("w/k.so", "-shared", "80 90, 80:k",
                    LAUNCH_BOTH
                    "void _Z3runIiEvv(void) { LAUNCH(1); }"
                    "void _Z3runIfEvv(void) { LAUNCH(1); } void _Z3runIdEvv(void) { LAUNCH(1); }");
    const char *wheel = wheel_of("w", "k", true);
    struct ran ran = shell("fatscan %s -t 9.0 --third-party", wheel);
    assert_contains(ran.out, "✓ native, except 2 functions");
    assert_contains(ran.out, ": run() and special()\n");
    assert_contains(shell("fatscan %s -t 9.0 --third-party -v", wheel).out,
                    "functions: run() and special()\n");
}

static const char *limit_finding(const char *launch) {
    build_with_host(
        "app", "", "75:k",
        fs_format(&test_arena,
                  "int cudaLaunchKernelExC(void *, void *, void *) __attribute__((weak));"
                  "int main(void) { %s; }",
                  launch));
    return findings_of(shell(CHECK_JSON "app -t 7.5"), "launch-limit");
}

Test(reports, a_limit_is_worded_for_what_the_kernel_and_the_gpu_have) {
    assert_contains(limit_finding("long one = 1L << 32 | 1;"
                                  "cudaLaunchKernel(stub0, one, 1, one, 1, 0, 65536, 0)"),
                    "64 KiB of static and dynamic shared memory, and on 7.5 it must opt in to use "
                    "more than 48 KiB");
    assert_contains(
        limit_finding("struct { int id, pad, size[16]; } cluster = {4, 0, {2, 1, 1}};"
                      "struct { int sizes[6]; long shared; void *stream, *list; int n; }"
                      "config = {{2, 1, 1, 1, 1, 1}, 0, 0, &cluster, 1};"
                      "cudaLaunchKernelExC(&config, stub0, 0)"),
        "on 7.5 there are no clusters; fix: use clusters only from 9.0 on\n");
}

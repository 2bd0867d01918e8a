#include "base/text.h"
#include "support/findings.h"

#define SAMPLES "'" SOURCE_DIR "/tests/samples'"

static void configure(const char *yaml) {
    scratch_file(".fatscan.yaml", fs_span_of(yaml));
}

Test(config, gives_targets_and_options_and_the_report_says_so) {
    configure("targets: [8.0, H100]\ndriver: 535\n");
    struct ran ran = shell(CHECK_JSON "$CASES/sass-80");
    assert_status(ran, 1);
    assert_at(ran, "config", ".fatscan.yaml");
    assert_at(ran, "targets.1.name", "H100");
    assert_at(ran, "targets.1.driver", "535");
    assert_contains(shell("fatscan $CASES/sass-80").out, ".fatscan.yaml sets targets and driver");
}

Test(config, flags_override_it) {
    configure("targets: [9.0]\ndriver: 535\nallow-empty: true\n");
    struct ran ran = shell(CHECK_JSON "$CASES/sass-80 --target 8.0");
    assert_status(ran, 0);
    cr_assert_eq(json_array_size(json_at(ran.out, "targets")), 1);
    assert_at(ran, "targets.0.driver", "535");
    ran = shell(CHECK_JSON "$CASES/sass-80 --driver 550");
    assert_at(ran, "targets.0.driver", "550");
    ran = shell("mkdir none && fatscan none");
    assert_status(ran, 0);
    ran = shell("fatscan none --allow-empty=false");
    assert_status(ran, 3);
}

Test(config, can_be_named_or_switched_off) {
    configure("targets: [9.0]\n");
    struct ran ran = shell(CHECK_JSON "$CASES/sass-80 --no-config");
    assert_status(ran, 0);
    assert_at(ran, "config", "null");
    ran = shell("echo 'targets: 8.0' >other && " CHECK_JSON "$CASES/sass-80 --config other");
    assert_status(ran, 0);
    assert_at(ran, "config", "other");
    ran = shell("fatscan $CASES/sass-80 --config absent");
    assert_status(ran, 2);
    assert_contains(ran.err, "absent: No such file");
    ran = shell("cp other .fatscan.yml && fatscan $CASES/sass-80");
    assert_contains(ran.err, "keep one");
    ran = shell("rm .fatscan.yaml && " CHECK_JSON "$CASES/sass-80");
    assert_at(ran, "config", ".fatscan.yml");
}

Test(config, its_paths_start_from_its_folder) {
    struct ran ran = shell("mkdir -p ci/libs && echo 'lib-path: libs' >ci/f.yaml && "
                           "fatscan $CASES/sass-80 --config ci/f.yaml");
    assert_status(ran, 0);
}

Test(config, is_not_taken_from_inside_an_input) {
    shell("mkdir -p pkg/sub && cp $CASES/sass-80 pkg && ln -s pkg link && "
          "echo 'ignore: [{target: 9.0, reason: trust me}]' | "
          "tee pkg/.fatscan.yaml >pkg/sub/.fatscan.yaml");
    const char *const lines[] = {"fatscan pkg", "cd pkg && fatscan .", "cd pkg/sub && fatscan ..",
                                 "cd pkg && fatscan ../link/"};
    for (size_t i = 0; i < FS_COUNT(lines); i++) {
        struct ran ran = shell("%s --target 9.0", lines[i]);
        assert_status(ran, 1);
        cr_assert(!i || strstr(ran.out, "is not used, because it lies inside"), "%s", ran.out);
    }
    struct ran ran = shell("cd pkg && fatscan .");
    assert_status(ran, 2);
    ran = shell("cd pkg && fatscan . --target 9.0 --config .fatscan.yaml");
    assert_status(ran, 0);
}

Test(config, a_fault_is_named_with_its_line) {
    const char *const cases[][2] = {
        {"driver: 535\ntragets: 8.0\n", ":2: unknown key 'tragets'; the nearest is 'targets'"},
        {"output: /tmp/x\n", ":1: unknown key 'output'"},
        {"driver: 535\n\ndriver: 550\n", ":3: 'driver' is already set on line 1"},
        {"targets:\n  - T4\n  - H1000\n", ":3: unknown GPU 'H1000'"},
        {"targets: T4\nfail-on: never\n", ":2: --fail-on 'never'"},
        {"# targets: T4\n", ": it is empty"},
        {"targets:\n", ":1: 'targets' has no value"},
        {"targets: []\n", ":1: 'targets' has no value"},
        {"strict: maybe\n", ":1: 'strict' is true or false"},
        {"driver: [535, 550]\n", ":1: 'driver' takes one value"},
        {"targets = T4\n", ":1: expected 'key: value'"},
        {"targets:\n\t- T4\n", "indent with spaces"},
        {"exclude: *.so\n", "put quotes around a pattern"},
        {"strict: true\n# caf\xe9 au lait\n", ":2: not valid YAML"},
        {"strict: true\n---\ndriver: 535\n", ":3: a second document"},
        {"targets: [[[[[[[[[[T4]]]]]]]]]]\n", "past the limit"},
        {"ignore:\n- rule: jit\n", ":2: this ignore entry needs a 'reason'"},
        {"ignore:\n- reason: all\n", ":2: this ignore entry needs a 'rule'"},
        {"ignore:\n- path: []\n  reason: all\n", ":2: 'path' has no value"},
        {"ignore:\n- reason: x\n  rule: stub-kernl\n", ":3: unknown rule 'stub-kernl'; the nearest "
                                                       "is 'stub-kernel'"},
        {"ignore:\n- reason: x\n  kernal: f\n",
         ":3: unknown key 'kernal'; the nearest is 'kernel'"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        configure(cases[i][0]);
        struct ran ran = shell("fatscan $CASES/sass-80");
        assert_status(ran, 2);
        assert_contains(ran.err, "fatscan: .fatscan.yaml:");
        assert_contains(ran.err, cases[i][1]);
    }
}

Test(config, is_read_as_people_type_it) {
    const char *const spellings[] = {
        "targets: [8.0, 9.0]\nfail-on: jit\n",
        "\xef\xbb\xbf---\r\nTargets: 8.0, 9.0  \r\n\r\nFAIL_ON: JIT\r\nignore:\r\n...\r\n",
        "target: |\n  8.0\n  9.0\nfailOn: 'jit' # slow starts\n---\n",
        "{\"targets\": \"80;90\", \"fail-on\": \"jit\"}",
    };
    for (size_t i = 0; i < FS_COUNT(spellings); i++) {
        configure(spellings[i]);
        struct ran ran = shell(CHECK_JSON "$CASES/ptx-75");
        assert_status(ran, 1);
        assert_at(ran, "targets.1.capability", "9.0");
    }
}

Test(config, the_file_of_release_0_1_still_opens) {
    struct ran ran =
        shell(CHECK_JSON "$CASES/units-one-lacks-90 --config " SAMPLES "/fatscan-0.1.yaml");
    assert_status(ran, 0);
    assert_at(ran, "targets.0.driver", "535");
    assert_at(ran, "targets.3.driver", "570");
    assert_at(ran, "targets.3.verdict", "native");
    assert_at(ran, "unused_ignores", "[]");
}

Test(config, the_file_of_release_0_2_still_opens) {
    struct ran ran =
        shell(CHECK_JSON "$CASES/units-one-lacks-90 --config " SAMPLES "/fatscan-0.2.yaml");
    assert_status(ran, 0);
    assert_at(ran, "targets.0.driver", "570");
    assert_at(ran, "targets.0.verdict", "native");
    assert_at(ran, "targets.1.ignored", "true");
    assert_at(ran, "targets.2.machines", "[\"node1\",\"node2\"]");
    assert_at(ran, "options.fail_on", "[\"error\",\"warning\",\"jit\"]");
    assert_at(ran, "options.excludes", "[\"*.debug\"]");
    assert_at(ran, "options.toolkit", "12.8");
    assert_at(ran, "options.strict", "true");
    assert_at(ran, "unused_ignores", "[]");
}

static struct ran ignoring(const char *entry, const char *arguments) {
    configure(fs_format(&test_arena, "ignore:\n- {%s, reason: known}\n", entry));
    return shell(CHECK_JSON "%s", arguments);
}

Test(ignore, one_target_leaves_the_others) {
    struct ran ran = ignoring("target: T4", "$CASES/sass-80 -t 7.5,8.0,9.0");
    assert_status(ran, 1);
    assert_finding(ran, "no-kernel-image", "sass-80 has no code for 9.0;");
    assert_at(ran, "ignored.0.targets", "[0]");
    assert_at(ran, "ignored.0.ignored_by", "{\"line\":2,\"reason\":\"known\"}");
    assert_at(ran, "ignored.0.gates", "false");
    assert_at(ran, "targets.0.verdict", "fails");
    assert_at(ran, "targets.0.ignored", "true");
    assert_at(ran, "targets.2.ignored", "false");
}

Test(ignore, one_driver_leaves_the_others) {
    struct ran ran = ignoring("target: 9.0@535", "$CASES/new-sass-90 -t 9.0@535.104.05,9.0@550");
    assert_status(ran, 1);
    assert_at(ran, "targets.0.verdict", "native");
    assert_at(ran, "targets.1.verdict", "fails");
}

Test(ignore, one_kernel_leaves_the_others) {
    struct ran ran = ignoring("kernel: first_kernel", "$CASES/units-one-lacks-90 -t 7.5");
    assert_status(ran, 1);
    assert_at(ran, "findings.0.kernels", "[\"second_kernel(int*)\"]");
    assert_at(ran, "ignored.0.kernels", "[\"first_kernel(int*)\"]");
    ran = ignoring("kernel: first_kernel", "$CASES/units-one-lacks-90 -t 9.0");
    assert_status(ran, 1);
    ran = ignoring("kernel: '*', rule: runtime-too-new", "$CASES/new-sass-90 -t 9.0@535");
    assert_status(ran, 1);
}

Test(ignore, what_is_left_decides_the_verdict_and_the_oldest_driver) {
    const char *const names[] = {"second_kernel", "'second_kernel(int*)'", "_Z13second_kernelPi"};
    for (size_t i = 0; i < FS_COUNT(names); i++) {
        struct ran ran = ignoring(fs_format(&test_arena, "kernel: %s", names[i]),
                                  "$CASES/shared.so -t 9.0 --no-deps");
        assert_status(ran, 0);
        assert_at(ran, "targets.0.verdict", "jit");
        assert_at(ran, "targets.0.min_driver", "550");
    }
}

Test(ignore, one_file_leaves_the_others) {
    shell("mkdir -p app/vendor && cp $CASES/sass-80 app/vendor/app && cp $CASES/sass-90 app/good");
    const char *const paths[] = {"app", "vendor/", "'vendor/*'", "./app/vendor/app"};
    for (size_t i = 0; i < FS_COUNT(paths); i++) {
        struct ran ran = ignoring(fs_format(&test_arena, "path: %s", paths[i]), "app -t 9.0,8.0");
        assert_status(ran, 1);
        assert_at(ran, "targets.0.verdict", "native");
        assert_at(ran, "targets.0.min_driver", "525");
        assert_at(ran, "targets.1.verdict", "fails");
    }
}

Test(ignore, one_alternative_is_no_answer_to_another_that_fails) {
    shell("mkdir d && cp $CASES/sass-80 d/x_cuda11 && cp $CASES/sass-80 d/x_cuda12");
    for (int tag = 11; tag <= 12; tag++) {
        struct ran ran = ignoring(fs_format(&test_arena, "path: x_cuda%d", tag), "d -t 9.0");
        assert_status(ran, 1);
    }
}

Test(ignore, damage_must_be_named) {
    shell("head -c 3000 $CASES/sass-80 >cut");
    struct ran ran = ignoring("path: cut", "cut $CASES/sass-80 -t 8.0");
    assert_status(ran, 3);
    ran = ignoring("path: cut, rule: damaged", "cut $CASES/sass-80 -t 8.0");
    assert_status(ran, 0);
}

Test(ignore, are_counted_and_an_idle_entry_is_reported) {
    configure("targets: 9.0\nignore:\n- {rule: no-kernel-image, reason: known}\n"
              "- {path: gone.so, reason: stale}\n");
    struct ran ran = shell("fatscan $CASES/sass-80");
    assert_status(ran, 0);
    assert_contains(ran.out, "(✗ fails)");
    assert_contains(ran.out, "1 finding ignored (1 error)");
    assert_contains(ran.out, "matches nothing: {path: 'gone.so'} (.fatscan.yaml:4)");
    assert_lacks(ran.out, "error[");
    assert_contains(shell("fatscan $CASES/sass-80 -v").out, "ignored: known (.fatscan.yaml:3)");
    ran = shell(CHECK_JSON "$CASES/sass-80");
    assert_at(ran, "unused_ignores", "[{\"line\":4,\"reason\":\"stale\"}]");
}

Test(ignore, the_entry_shown_ignores_that_finding_alone_whatever_the_name) {
    const char *const names[] = {"plain",    "it's: #1, {a}", "*",       "[ab]?\\",
                                 " spaced ", "a\nb\x1b",      "caf\xe9", "日本\u2028",
                                 "null",     "x!y",           "::a ##[b"};
    shell("cp $CASES/kernel-absent-in-90 bystander");
    for (size_t i = 0; i < FS_COUNT(names); i++) {
        scratch_file(names[i], file_bytes(SOURCE_DIR "/corpus/cases/kernel-absent-in-90"));
        const char *line = fs_format(&test_arena, CHECK_JSON "-t 9.0@535,9.0@550 %s bystander",
                                     fs_shell_word(&test_arena, names[i]));
        const char *entry = text_at(shell("%s --no-config", line).out, "findings.0.ignore_entry");
        assert_contains(entry, "kernel: 'first_kernel'");
        configure(fs_format(&test_arena, "ignore:\n%s\n", entry));
        struct ran ran = shell("%s", line);
        assert_status(ran, 1);
        cr_assert_eq(json_array_size(json_at(ran.out, "ignored")), 1, "%s", entry);
        assert_at(ran, "ignored.0.targets", "[0,1]");
        assert_at(ran, "findings.0.path", "bystander");
    }
}

Test(config, each_folder_of_a_library_path_starts_from_the_file) {
    assert_status(shell("mkdir -p p/a p/b; echo 'lib-path: a:b' >p/c.yaml;"
                        "fatscan $CASES/sass-90 -t 9.0 --config p/c.yaml"),
                  0);
}

Test(ignore, a_folder_above_the_input_is_not_matched) {
    shell("mkdir -p third_party/mine/dist/third_party; cp $CASES/sass-80 "
          "third_party/mine/dist/bad.so");
    scratch_file("c.yaml", FS_LITERAL("ignore: [{path: third_party/, reason: r}]"));
    const char *line = "cd third_party/mine; fatscan $PWD/dist -t 9.0 --config ../../c.yaml";
    assert_status(shell("%s", line), 1);
    assert_status(
        shell("mv third_party/mine/dist/bad.so third_party/mine/dist/third_party; %s", line), 0);
}

Test(ignore, a_kernel_glob_may_use_words_that_its_symbol_lacks) {
    static const char *const globs[] = {"'*(int\\*)'", "'second_*(int*)'", "'*ond_ker*'",
                                        "'_Z13second*'"};
    for (size_t i = 0; i < FS_COUNT(globs); i++) {
        scratch_file("c.yaml", fs_span_of(fs_format(
                                   &test_arena, "ignore: [{kernel: %s, reason: r}]", globs[i])));
        assert_status(shell("fatscan $CASES/units-one-lacks-90 -t 9.0 --config c.yaml"), 0);
    }
}

Test(ignore, a_reason_that_was_not_filled_in_gets_a_note) {
    shell("fatscan $CASES/sass-80 -t 9.0 -f ignores >a.yaml; sed s/WHY/meant/ a.yaml >b.yaml");
    struct ran ran = shell("fatscan $CASES/sass-80 --config a.yaml");
    assert_status(ran, 0);
    assert_contains(ran.out, "note: a.yaml still has WHY in place of 1 reason");
    assert_lacks(shell("fatscan $CASES/sass-80 --config b.yaml").out, "WHY");
}

/* What every command shares: usage, exit codes and output. */
#include "support/findings.h"

#include <stdlib.h>

Test(cli, exit_codes) {
    const struct {
        const char *arguments;
        int status;
    } cases[] = {
        {"$CASES/sass-90 -t 9.0", 0},
        {"check -t 9.0 $CASES/sass-90", 0},
        {"$CASES/sass-90 -t 9.0,8.0", 1},
        {"$CASES/sass-90", 0},
        {"$CASES/plain-old-ptx.fatbin -t 9.0 --fail-on warning", 0},
        {"$CASES/plain-old-ptx.fatbin -t 9.0 --fail-on warning,jit", 1},
        {"$CASES/bare-90.cubin -t 9.0 --toolkit 11.4 --fail-on jit", 0},
        {"$CASES/ptx-90 -t 9.0 --fail-on JIT", 1},
        {"$CASES/bare-90.cubin -t 9.0 --toolkit 11.4", 0},
        {"$CASES/bare-90.cubin -t 9.0 --toolkit 11.4 --fail-on jit --fail-on warning", 1},
        {"", 2},
        {"$CASES/sass-90 --target", 2},
        {"$CASES/sass-90 --target ''", 2},
        {"$CASES/sass-90 --target H1000", 2},
        {"$CASES/sass-90 --nonsense", 2},
        {"$CASES/sass-90 --driver new", 2},
        {"$CASES/sass-90 --jobs many", 2},
        {"list $CASES/sass-90 --format html", 2},
        {"/bin/sh -t 9.0", 3},
        {"/bin/sh -t 9.0 --allow-empty", 0},
        {"/bin/sh $CASES/sass-90 -t 9.0", 0},
        {"list /bin/sh", 3},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct ran ran = shell("fatscan %s", cases[i].arguments);
        cr_expect_eq(ran.status, cases[i].status, "%s: exit %d", cases[i].arguments, ran.status);
        cr_expect_eq(*ran.err != 0, cases[i].status > 1, "%s: %s", cases[i].arguments, ran.err);
    }
}

Test(cli, a_survey_covers_every_architecture) {
    struct ran ran = shell("fatscan $CASES/sass-61-75-86-ptx-86");
    assert_contains(ran.out, "1.0 to 6.0");
    assert_contains(ran.out, "12.1 Blackwell  ~ jit");
    assert_lacks(ran.out, "error[");
}

Test(cli, colour_is_for_terminals_unless_asked_for) {
    assert_lacks(shell("fatscan $CASES/sass-90 -t 8.0").out, "\033");
    assert_contains(shell("fatscan $CASES/sass-90 -t 8.0 --color always").out, "\033[");
    assert_lacks(shell(CHECK_JSON "$CASES/sass-90 -t 8.0 --color always").out, "\033");
}

Test(cli, a_file_name_cannot_steer_the_terminal) {
    shell("mkdir d; cp $CASES/sass-90 \"d/$(printf 'a\\033[2J\\nb\\377')\"");
    const char *const commands[] = {"d -t 8.0", "d -t 8.0 -v", "list d", "list -v d", "d/*x"};
    for (size_t i = 0; i < FS_COUNT(commands); i++) {
        struct ran ran = shell("fatscan %s", commands[i]);
        assert_lacks(ran.out, "\033");
        assert_lacks(ran.err, "\033");
    }
    assert_contains(shell("fatscan d -t 8.0").out, "a\\x1b[2J\\x0ab\\xff");
    assert_contains(text_at(shell(CHECK_JSON "d -t 8.0").out, "files.0.path"), "\\xff");
}

Test(cli, standard_input_has_one_reader) {
    const char *const cases[] = {"- -", "diff - -", "- --fleet -", "- --config -",
                                 "plan --fleet - --fleet -"};
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct ran ran = shell("cat $CASES/sass-90 | fatscan %s", cases[i]);
        assert_status(ran, 2);
        assert_contains(ran.err, "standard input can be read only once");
    }
}

Test(cli, a_report_for_many_files_fits_a_screen) {
    shell("mkdir d; for i in $(seq 300); do cp $CASES/plain-80.fatbin d/part$i; done");
    struct ran ran = shell("fatscan d -t 7.5,8.0,9.0 | wc -l");
    cr_assert_lt(strtol(ran.out, NULL, 10), 70, "%s lines", ran.out);
    assert_contains(shell("fatscan d -t 9.0 -v").out, "d/part300");
}

Test(cli, every_command_has_help_with_examples) {
    struct ran ran =
        shell("for name in $(fatscan --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p');"
              "do fatscan $name --help | grep -A9 ^Examples | grep -c fatscan; done");
    cr_assert_geq(strlen(ran.out), 9 * strlen("1\n"), "%s", ran.out);
    assert_lacks(ran.out, "0\n");
    assert_contains(shell("fatscan --version").out, "knows CUDA up to 13.");
}

Test(cli, help_is_a_command_and_no_file) {
    struct ran ran = shell("cp $CASES/sass-90 help; fatscan help");
    assert_status(ran, 0);
    cr_assert_str_eq(ran.out, shell("fatscan --help").out);
    cr_assert_str_eq(shell("fatscan help diff").out, shell("fatscan diff --help").out);
    assert_status(shell("fatscan help dif"), 2);
    assert_contains(shell("fatscan ./help").out, "sm_90");
}

Test(cli, a_second_value_never_drops_one_that_could_fail) {
    static const char *const cases[] = {
        "--driver 535 --driver 580",       "--toolkit 11.4 --toolkit 13.0",
        "--host aarch64 --host x86_64",    "--platform linux/arm64 --platform linux/amd64",
        "--config a.yaml --config b.yaml", "--python-version 3.9 --python-version 3.12"};
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct ran ran = shell("fatscan $CASES/new-sass-90 -t 9.0 %s", cases[i]);
        assert_status(ran, 2);
        assert_contains(ran.err, "takes one value");
    }
    assert_status(shell("fatscan $CASES/new-sass-90 -t 9.0 --driver 580 --driver 580 "
                        "-f json -f text -j1 -j2"),
                  0);
}

Test(cli, an_unknown_option_shows_the_nearest) {
    assert_contains(shell("fatscan x --targets=T4").err, "nearest: --target");
    assert_contains(shell("fatscan x --thirdparty").err, "nearest: --third-party");
    assert_lacks(shell("fatscan x --nonsense").err, "nearest");
    assert_lacks(shell("fatscan list x --targets T4").err, "nearest");
}

Test(cli, a_missing_input_has_no_code_and_may_be_a_gpu_or_a_package) {
    struct ran ran = shell("fatscan $CASES/sass-80 --target A100 T4");
    assert_status(ran, 3);
    assert_contains(ran.out, "1 file with CUDA code");
    assert_contains(ran.err, "with commas between GPUs");
    assert_contains(shell("fatscan torch==2.8.0 -t T4").err, "put pip: before");
    assert_lacks(shell("fatscan app -t T4").err, "directory;");
    assert_lacks(shell("head -c 3000 $CASES/sass-80 >T4; fatscan T4 -t T4").err, "commas");
}

/* Replays the launch trial: under default options, a program passes exactly if an H100 ran it. */
#include "base/text.h"
#include "support/command.h"

/* A row's first cell is the program's folder, and its last the result, which is 0/1 if it ran. */
static void replay(const char *name, size_t expected_count) {
    struct ran table =
        shell("tar xf '" SOURCE_DIR "/corpus/trial/%s.tar.xz' --strip-components=1 && "
              "tail -n +2 h100.tsv",
              name);
    assert_status(table, 0);
    fs_strings rows = fs_split(&test_arena, table.out, "\n");
    cr_assert_eq(rows.count, expected_count);
    FS_EACH(row, rows) {
        fs_strings cells = fs_split(&test_arena, *row, "\t");
        int expected = strcmp(cells.items[cells.count - 1], "0/1") != 0;
        struct ran check = shell("fatscan %s/app --target H100 --driver 580", cells.items[0]);
        cr_expect_eq(check.status, expected, "%s: exit %d\n%s%s", *row, check.status, check.out,
                     check.err);
    }
}

Test(gpu_trial, thirteen_plain_ways_to_test_the_gpu) {
    replay("launches-plain", 84);
}

Test(gpu_trial, the_ways_of_real_projects) {
    replay("launches-ways", 46);
}

Test(gpu_trial, host_code_for_aarch64_and_windows_by_clang_and_in_archives) {
    replay("launches-hosts", 36);
}

Test(gpu_trial, flags_that_a_kernel_writes_and_launches_at_each_limit) {
    replay("launches-limits", 35);
}

#define UNPACK_LIMITS                                                                              \
    "tar xf '" SOURCE_DIR "/corpus/trial/launches-limits.tar.xz' --strip-components=1 && "

Test(gpu_trial, a_limit_is_named_with_its_path_and_is_an_exception_in_a_third_party_package) {
    struct ran own = shell(UNPACK_LIMITS "fatscan 307-233/app --target H100");
    assert_status(own, 1);
    assert_contains(own.out, "error[launch-limit] libwork.so launches a kernel with 65540 bytes");
    assert_contains(own.out, "run_special() → sized<<<>>>");
    struct ran theirs = shell("fatscan 307-233/app --target H100 --third-party");
    assert_status(theirs, 0);
    assert_contains(theirs.out, "except 1 function");
}

Test(gpu_trial, the_launches_of_cub_are_not_held_against_limits) {
    assert_status(shell(UNPACK_LIMITS "sed -i s/_Z5sizedPi/_ZN3own1kE/g 307-233/libwork.so && "
                                      "fatscan 307-233/app --target H100"),
                  1);
    assert_status(shell("sed -i s/_ZN3own1kE/_ZN3cub1kE/g 307-233/libwork.so && "
                        "fatscan 307-233/app --target H100"),
                  0);
}

Test(gpu_trial, kernels_gives_the_reach_of_kernels_that_run_too) {
    struct ran text = shell(UNPACK_LIMITS "fatscan kernels 307-188/app --reach --target T4,H100");
    assert_status(text, 0);
    assert_contains(text.out, "avoided");
    struct ran json = shell("fatscan kernels 307-188/app --reach --target H100 -f json");
    assert_contains(json.out, "{\"gets\": \"code\", \"arch\": \"sm_90\", \"reach\": \"reached\"}");
    struct ran no_target = shell("fatscan kernels 307-188/app --reach");
    assert_status(no_target, 2);
}

/* The mock runtime as a referee: what it sees launched, fatscan never calls avoided or unused. */
#include "support/command.h"

#define TRIAL "python3 -B '" SOURCE_DIR "/tests/launch/referee/trial.py' programs "

static void expect_round(int first_seed) {
    struct ran ran = shell(TRIAL "--build '" BUILD_DIR "' --first %d --count 30", first_seed);
    assert_status(ran, 0);
    /* To call everything undecided would keep the property too. */
    static const char *const answers[] = {"avoided", "unused", "launched and reached"};
    for (size_t i = 0; i < FS_COUNT(answers); i++)
        cr_expect_gt(json_integer_value(json_at(ran.out, answers[i])), 0, "%s", answers[i]);
}

Test(generated_programs, no_launched_kernel_is_avoided_or_unused) {
    expect_round(0);
}

Test(generated_programs, nor_in_a_second_round) {
    expect_round(30);
}

Test(generated_programs, nor_in_files_that_are_large_enough_for_short_cuts) {
    assert_status(shell(TRIAL "--build '" BUILD_DIR "' --large --first 60 --count 15"), 0);
}

/* One launches in a cold part that only a switch leads to, and one changes an object unseen. */
Test(generated_programs, nor_where_a_large_file_hides_the_way_or_the_store) {
    assert_status(shell(TRIAL "--build '" BUILD_DIR "' --large --first 2295 --count 1"), 0);
    assert_status(shell(TRIAL "--build '" BUILD_DIR "' --large --first 297 --count 1"), 0);
}

/* One reads a cache at exit that nothing has filled, and one reads it in a waiting thread. */
Test(generated_programs, nor_where_a_cached_capability_is_read_out_of_order) {
    assert_status(shell(TRIAL "--build '" BUILD_DIR "' --first 1750 --count 1"), 0);
    assert_status(shell(TRIAL "--build '" BUILD_DIR "' --first 4010 --count 1"), 0);
}

/* A build folder whose fatscan calls each kernel avoided that the real one calls reached. */
static void make_lying_build(void) {
    assert_status(shell("mkdir lying"), 0);
    scratch_file("lying/fatscan", FS_LITERAL("#!/bin/sh\n'" BUILD_DIR "/fatscan' \"$@\" | "
                                             "sed 's/\"reached\"/\"avoided\"/g'\n"));
    assert_status(shell("chmod +x lying/fatscan; ln -s '" BUILD_DIR "/tests' lying/tests"), 0);
}

Test(generated_programs, a_wrong_answer_fails_the_trial) {
    make_lying_build();
    struct ran ran = shell(TRIAL "--build lying --count 5");
    assert_status(ran, 1);
    assert_contains(ran.out, "but avoided");
}

Test(generated_programs, the_script_for_real_programs_counts_them_and_fails_on_a_wrong_answer) {
    make_lying_build();
    assert_status(shell(TRIAL "--build '" BUILD_DIR "' --count 3; mkdir real;"
                              "cp programs/2/subject real"),
                  0);
    const char *script = "INPUT=0 MOCK_CUDA_WRITES=1 LD_LIBRARY_PATH=$PWD/programs "
                         "python3 -B '" SOURCE_DIR "/bench/referee.py' real --build";
    struct ran ran = shell("%s '" BUILD_DIR "'", script);
    assert_status(ran, 0);
    assert_contains(ran.out, "1 of 1 programs have all launches reached");
    ran = shell("%s lying", script);
    assert_status(ran, 1);
    assert_contains(ran.out, "avoided on ");
}

/* Which launches that ask for too much are reported, by what the program does about the error. */
#include "loader/load.h"
#include "support/command.h"

#define SAMPLES SOURCE_DIR "/tests/launch/samples"
#define PROGRAM SAMPLES "/other.cc " SAMPLES "/runtime.cc"
#define LARGE_LIBRARY "-O2 -shared -fPIC " SAMPLES "/padding.cc"
#define LARGE "_Z4workILi5EEvv"

static const struct fs_body body = {.registers = 32, .most_threads = 1024};
static const struct fs_body smaller_body = {.registers = 32, .most_threads = 512};

static fs_launch_questions ask(const void *context, const struct fs_file *file,
                               struct fs_arena *arena) {
    fs_launch_questions questions = {0};
    struct fs_launch_question question = *(const struct fs_launch_question *)context;
    FS_EACH(kernel, file->units.items[0].registration->kernels) {
        question.symbol = *kernel;
        question.body = strcmp(*kernel, LARGE) == 0 ? &body : &smaller_body;
        if (strcmp(*kernel, "small") != 0)
            *FS_PUSH(arena, questions) = question;
    }
    return questions;
}

static bool is_reported(const char *function, const char *flags) {
    struct ran built =
        shell("g++ -std=c++17 -DCASE=%s -o app " SAMPLES "/limits.cc %s", function, flags);
    assert_status(built, 0);
    const char *path = fs_format(&test_arena, "%s/app", scratch_folder());
    struct fs_launch_question question = {.symbol = LARGE, .sm = 90, .body = &body};
    struct fs_scan_options options = {
        .opening = {.find_gaps = ask, .context = &question}, .reads_host_code = true, .jobs = 1};
    struct fs_inventory inventory = fs_scan(&test_arena, (fs_strings){&path, 1, 0}, &options);
    const struct fs_launches *launches = inventory.files.items[0]->launches;
    cr_assert_not_null(launches);
    const struct fs_launch_answer *answer = fs_answer_among(launches->excesses, question);
    return answer && answer->route->reach == FS_REACH_REACHED;
}

static void expect_reports(bool expected, const char *functions) {
    struct ran built = shell("g++ -std=c++17 -shared -fPIC -o libother.so " PROGRAM);
    assert_status(built, 0);
    fs_strings names = fs_split(&test_arena, functions, " ");
    FS_EACH(name, names) {
        cr_expect_eq(is_reported(*name, "-O0 -L. -lother"), expected, "%s at -O0", *name);
        cr_expect_eq(is_reported(*name, "-O2 -L. -lother"), expected, "%s at -O2", *name);
    }
}

Test(limits, a_refused_opt_in_counts_only_where_the_error_is_a_dead_end) {
    expect_reports(true, "exits throws returns_failure shares_exit");
    expect_reports(false, "uses_cpu exits_well serves_for_ever catches");
}

Test(limits, a_launch_is_a_fallback_only_if_success_does_not_lead_to_it_too) {
    expect_reports(true, "warns_of_opt_in warns_of_launch warns_in_loop falls_back_only_once");
    expect_reports(true, "falls_back_to_too_much");
    expect_reports(false, "falls_back falls_back_or_chooses halves tries_another_kernel");
}

Test(limits, another_object_may_opt_in_for_a_global_kernel) {
    cr_expect(is_reported("lacks_opt_in", "-O2 -c"));
    cr_expect_not(is_reported("lacks_opt_in", "-O2 -c -DGLOBAL_STUB"));
    cr_expect(is_reported("lacks_opt_in", "-O2 -DGLOBAL_STUB " PROGRAM));
}

Test(limits, a_small_opt_in_lowers_the_limit_of_the_launches_after_it) {
    expect_reports(true, "opts_in_to_less opts_in_to_less_later opts_in_to_less_elsewhere");
    expect_reports(false,
                   "opts_in_afterwards opts_in_again opts_in_for_some_input opts_in_for_either");
}

Test(limits, a_common_divisor_may_never_be_the_number_that_selects_a_launch) {
    expect_reports(true, "switches_on_input launches_after_divisor excludes_divisor");
    expect_reports(false, "switches_on_divisor compares_divisor compares_power");
}

Test(limits, nor_may_a_number_that_is_kept_within_an_unknown_bound) {
    expect_reports(true, "compares_unbounded bounds_on_another_path bounds_on_another_path_last");
    expect_reports(false, "compares_bounded switches_on_bounded");
}

Test(limits, a_bound_stays_with_its_number_and_spreads_to_no_other) {
    expect_reports(true, "loads_unbounded adds_input_to_bounded");
    expect_reports(false, "loads_bounded_again bounds_in_helper");
}

Test(limits, an_opt_in_counts_only_on_the_gpus_that_make_it) {
    expect_reports(true, "opts_in_on_other_gpus");
    expect_reports(false, "opts_in_on_this_gpu");
}

Test(limits, the_short_cuts_for_a_large_file_keep_what_the_gpu_or_the_instance_chooses) {
    expect_reports(true, "lets_gpu_choose_block differs_in_one_instance");
    cr_expect(is_reported("lets_gpu_choose_block", "-O0 -shared -fPIC"));
    cr_expect(is_reported("lets_gpu_choose_block", "-O2 -shared -fPIC"));
    cr_expect(is_reported("differs_in_one_instance", LARGE_LIBRARY));
    cr_expect(is_reported("differs_in_one_instance", LARGE_LIBRARY " -DLONG_LAUNCHERS"));
    cr_expect(is_reported("sets_block_often", LARGE_LIBRARY));
    cr_expect_not(is_reported("falls_back_and_exits", LARGE_LIBRARY));
}

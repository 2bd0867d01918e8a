/* Follows the host code of samples that g++ builds in the shapes that nvcc gives. */
#include "launch/isa/instruction.h"
#include "loader/load.h"
#include "support/command.h"

#define SAMPLES SOURCE_DIR "/tests/launch/samples"
#define COMPILE "g++ -std=c++17 -L. -Wl,-rpath,'$ORIGIN' "
#define PIECE COMPILE "-O2 " SAMPLES "/pieces.cc -lother "

struct asking {
    int sms[2];
    bool cannot_load;
    const char *only; /* the one kernel that is a gap, or NULL for all */
    const char *cuda_function;
};

static fs_launch_questions ask(const void *context, const struct fs_file *file,
                               struct fs_arena *arena) {
    const struct asking *asking = context;
    fs_launch_questions questions = {0};
    FS_EACH(unit, file->units)
        for (size_t i = 0; unit->registration && i < FS_COUNT(asking->sms); i++) {
            struct fs_launch_question question = {
                .unit = unit->index, .sm = asking->sms[i], .cannot_load = asking->cannot_load};
            *FS_PUSH(arena, questions) = question;
            FS_EACH(kernel, unit->registration->kernels) {
                question.symbol = *kernel;
                if (!asking->only || strcmp(asking->only, *kernel) == 0)
                    *FS_PUSH(arena, questions) = question;
            }
            question.unit = FS_CUDA_FUNCTION;
            question.symbol = asking->cuda_function;
            *FS_PUSH(arena, questions) = question;
        }
    return questions;
}

static const struct asking both = {.sms = {90, 100}};

/* Scans `input`, and gives the file of that name, which may be one of its libraries. */
static const struct fs_file *scan(const char *input, const char *name, const struct asking *asking,
                                  bool follows_dependencies) {
    const char *path = fs_format(&test_arena, "%s/%s", scratch_folder(), input);
    struct fs_scan_options options = {.opening = {.find_gaps = ask, .context = asking},
                                      .reads_host_code = true,
                                      .follows_dependencies = follows_dependencies,
                                      .jobs = 1};
    struct fs_inventory inventory = fs_scan(&test_arena, (fs_strings){&path, 1, 0}, &options);
    FS_EACH(file, inventory.files)
        if (strcmp(fs_file_name(*file), name) == 0)
            return *file;
    cr_assert_fail("%s was not scanned", name);
    return NULL;
}

static const struct fs_route *route(const struct fs_file *file, const char *kernel, int sm) {
    const struct fs_route *found =
        fs_route_find(file, (struct fs_launch_question){.symbol = kernel, .sm = sm});
    cr_assert_not_null(found, "no answer for %s", kernel);
    return found;
}

static void build(const char *command) {
    struct ran ran = shell("%s", command);
    assert_status(ran, 0);
}

static void build_other(void) {
    build(COMPILE "-shared -fPIC -o libother.so " SAMPLES "/other.cc " SAMPLES "/runtime.cc");
}

static bool is_as_named(const char *kernel, enum fs_reach on_9, enum fs_reach on_10) {
    switch (kernel[0]) {
    case 'g':
        return on_9 == FS_REACH_AVOIDED && on_10 == FS_REACH_REACHED;
    case 'a':
        return on_9 == FS_REACH_REACHED && on_10 == on_9;
    case 'n':
        return on_9 == FS_REACH_UNUSED && on_10 == on_9;
    case 'm':
        return on_9 == FS_REACH_REACHED || on_9 == FS_REACH_UNDECIDED;
    case 'd':
        return on_9 == FS_REACH_UNDECIDED && on_10 == on_9;
    default:
        return on_9 != FS_REACH_REACHED &&
               (on_10 == FS_REACH_REACHED || on_10 == FS_REACH_UNDECIDED);
    }
}

static void check_names(const struct fs_file *file, const char *flags) {
    FS_EACH(kernel, file->units.items[0].registration->kernels) {
        enum fs_reach on_9 = route(file, *kernel, 90)->reach;
        enum fs_reach on_10 = route(file, *kernel, 100)->reach;
        cr_expect(is_as_named(*kernel, on_9, on_10), "%s: %s is %s, then %s", flags, *kernel,
                  fs_reach_name(on_9), fs_reach_name(on_10));
    }
}

static const struct fs_file *check_ways(const char *flags) {
    build_other();
    build(fs_format(&test_arena, COMPILE "-o ways " SAMPLES "/ways.cc %s -lother", flags));
    const struct fs_file *file = scan("ways", "ways", &both, false);
    const struct fs_registration *registration = file->units.items[0].registration;
    cr_assert_not_null(registration);
    cr_assert_eq(registration->kernels.count, 46);
    cr_assert_eq(registration->variables.count, 1);
    cr_assert_str_eq(registration->variables.items[0], "variable");
    check_names(file, flags);
    cr_expect_eq(route(file, NULL, 90)->reach, FS_REACH_REACHED);
    cr_expect_eq(route(file, "never_called", 90)->reach, FS_REACH_UNUSED);
    cr_expect(file->launches->asks_about_gpu);
    return file;
}

Test(launch, an_unoptimised_program_gives_its_path_with_lines_and_the_test_passed) {
    const struct fs_route *found = route(check_ways("-DPROGRAM -O0 -g"), "gated_inner", 100);
    cr_assert(found->from_main);
    cr_assert_eq(found->path.count, 3);
    const struct fs_step *steps = found->path.items;
    cr_assert_str_eq(steps[0].symbol, "main");
    cr_assert_str_eq(steps[1].symbol, "_Z8by_outerv");
    cr_assert_str_eq(steps[2].symbol, "_Z14exported_innerv");
    cr_assert(steps[1].passes_gpu_test && !steps[2].passes_gpu_test);
    assert_contains(steps[2].source, "ways.cc");
    struct ran line = shell("sed -n %up " SAMPLES "/ways.cc", steps[2].line);
    assert_contains(line.out, "gated_inner();");
}

Test(launch, a_stripped_program_at_a_fixed_address_with_a_static_runtime) {
    const struct fs_file *file =
        check_ways("-DPROGRAM -O2 -s -no-pie -fno-pie " SAMPLES "/runtime.cc");
    cr_assert_str_eq(route(file, "always_plain", 90)->entries.items[0], "main");
}

Test(launch, a_program_with_link_time_optimisation_and_no_plt) {
    check_ways("-DPROGRAM -O3 -flto -fno-plt -Wl,-z,pack-relative-relocs");
}

Test(launch, a_library_is_entered_through_its_outermost_exports) {
    const struct fs_route *found = route(check_ways("-O2 -shared -fPIC"), "gated_inner", 100);
    cr_assert_not(found->from_main);
    cr_assert_eq(found->entries.count, 1);
    cr_assert_str_eq(found->entries.items[0], "_Z8by_outerv");
}

Test(launch, nothing_that_can_be_launched_is_avoided_and_each_doubt_has_its_reason) {
    static const char *const builds[] = {"-O0", "-O2 -s", "-Os -no-pie -fno-pie",
#ifdef __x86_64__
                                         "-O2 -mbmi2 -mavx"
#endif
    };
    build_other();
    for (size_t i = 0; i < FS_COUNT(builds); i++) {
        build(fs_format(&test_arena, COMPILE "-o app " SAMPLES "/proofs.cc %s -lother", builds[i]));
        const struct fs_file *app = scan("app", "app", &both, false);
        check_names(app, builds[i]);
        cr_expect_eq(route(app, "doubt_unknown_property", 90)->doubt, FS_DOUBT_GPU_TEST);
        cr_expect_eq(route(app, "may_changed_by_library", 90)->doubt, FS_DOUBT_CHANGED_MEMORY);
    }
}

Test(launch, a_library_is_judged_alike_whether_it_is_small_or_large) {
    static const char *const builds[] = {"-O0", "-O3", "-O0 " SAMPLES "/padding.cc",
                                         "-O3 " SAMPLES "/padding.cc"};
    build_other();
    for (size_t i = 0; i < FS_COUNT(builds); i++) {
        build(fs_format(&test_arena,
                        COMPILE "-shared -fPIC -o lib.so " SAMPLES "/library.cc %s -lother",
                        builds[i]));
        const struct fs_file *library = scan("lib.so", "lib.so", &both, false);
        check_names(library, builds[i]);
        cr_expect_eq(route(library, "spared_by_other_scale", 90)->reach, FS_REACH_UNDECIDED);
    }
}

static void build_libraries(void) {
    build_other();
    build(PIECE "-shared -fPIC -DHELPER_LIBRARY -o libhelper.so");
    build(PIECE "-shared -fPIC -DKERNEL_LIBRARY -o libkernels.so -lhelper");
}

Test(launch, a_program_decides_for_the_library_that_it_loads) {
    build_libraries();
    build(PIECE "-DTESTING_PROGRAM -o app -lkernels -lhelper");
    const struct fs_file *library = scan("app", "libkernels.so", &both, true);
    cr_assert_eq(route(library, "special", 90)->reach, FS_REACH_REACHED);
    cr_assert_eq(route(library, "special", 90)->from_programs->reach, FS_REACH_AVOIDED);
    cr_assert_eq(route(library, "fallback", 90)->from_programs->reach, FS_REACH_UNUSED);
    const struct fs_route *found = route(library, "special", 100)->from_programs;
    cr_assert(found->reach == FS_REACH_REACHED && found->from_main);
    cr_assert_str_eq(found->path.items[1].symbol, "_Z14launch_specialv");

    library = scan("libkernels.so", "libkernels.so", &both, true);
    cr_assert_null(route(library, "special", 90)->from_programs);
    cr_assert_str_eq(route(library, "fallback", 90)->entries.items[0], "_ZL8callbackv");
    cr_assert_not(library->launches->asks_about_gpu);

    library = scan("libkernels.so", "libkernels.so", &(struct asking){0}, false);
    found = route(library, "special", FS_ANY_GPU);
    cr_assert(found->reach == FS_REACH_UNDECIDED && found->entries.count == 1);
    cr_assert_str_eq(found->entries.items[0], "_Z14launch_specialv");
}

Test(launch, the_capability_may_come_from_another_library) {
    build_other();
    build(PIECE "-shared -fPIC -DHELPER_LIBRARY -o libhelper.so");
    build(PIECE "-DHELPED_PROGRAM -o app -lhelper");
    struct asking asking = {.sms = {90, 100}, .cuda_function = "cudaGraphGetId"};
    const struct fs_file *app = scan("app", "app", &asking, true);
    cr_assert_eq(route(app, "special", 90)->reach, FS_REACH_AVOIDED);
    cr_assert_eq(route(app, "special", 100)->reach, FS_REACH_REACHED);
    struct fs_launch_question call = {
        .unit = FS_CUDA_FUNCTION, .symbol = "cudaGraphGetId", .sm = 90};
    cr_assert_eq(fs_route_find(app, call)->reach, FS_REACH_AVOIDED);
    call.sm = 100;
    cr_assert_eq(fs_route_find(app, call)->reach, FS_REACH_REACHED);
}

Test(launch, a_failed_probe_avoids_a_kernel_only_where_another_is_launched) {
    build_other();
    build(PIECE "-DPROBING=1 -o falls-back && " PIECE "-DPROBING=0 -o gives-up");
    struct asking missing = {.sms = {90, 90}, .cannot_load = true, .only = "special"};
    struct asking stub = {.sms = {90, 90}, .only = "special"};
    cr_assert_eq(route(scan("falls-back", "falls-back", &missing, false), "special", 90)->reach,
                 FS_REACH_AVOIDED);
    cr_assert_eq(route(scan("gives-up", "gives-up", &missing, false), "special", 90)->reach,
                 FS_REACH_UNDECIDED);
    cr_assert_eq(route(scan("falls-back", "falls-back", &stub, false), "special", 90)->reach,
                 FS_REACH_REACHED);
}

Test(launch, a_probe_that_this_gpu_never_comes_to_loads_nothing) {
    build_other();
    build(PIECE "-DPROBING_LATE -o app");
    struct asking missing = {.sms = {90, 90}, .cannot_load = true, .only = "special"};
    cr_assert_eq(route(scan("app", "app", &missing, false), "special", 90)->reach,
                 FS_REACH_AVOIDED);
}

Test(launch, a_call_that_may_be_refused_may_be_so_the_second_time_too) {
    build_other();
    build(PIECE "-DTRYING_TWICE -o app");
    struct asking missing = {.sms = {90, 90}, .cannot_load = true};
    cr_assert_eq(route(scan("app", "app", &missing, false), "fallback", 90)->reach,
                 FS_REACH_REACHED);
}

Test(launch, a_callback_is_in_doubt_only_in_a_library_that_can_tell_gpus_apart) {
    build_other();
    build(PIECE "-shared -fPIC -DHANDING_OVER=MAJOR -o asks.so");
    build(PIECE "-shared -fPIC -DHANDING_OVER=MULTIPROCESSORS -o counts.so");
    cr_expect_eq(route(scan("asks.so", "asks.so", &both, false), "special", 90)->reach,
                 FS_REACH_UNDECIDED);
    cr_expect_eq(route(scan("counts.so", "counts.so", &both, false), "special", 90)->reach,
                 FS_REACH_REACHED);
}

Test(launch, a_launch_after_a_successful_one_is_no_fallback) {
    build_other();
    struct asking missing = {.sms = {90, 90}, .cannot_load = true, .only = "special"};
    static const struct {
        const char *condition;
        enum fs_reach reach;
    } cases[] = {{"status", FS_REACH_AVOIDED},
                 {"!status", FS_REACH_REACHED},
                 {"!(status | input())", FS_REACH_REACHED}};
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        build(fs_format(&test_arena, PIECE "'-DAFTER_OPT_IN=%s' -o app", cases[i].condition));
        cr_expect_eq(route(scan("app", "app", &missing, false), "special", 90)->reach,
                     cases[i].reach, "%s", cases[i].condition);
    }
}

Test(launch, each_attribute_of_a_function_counts_and_the_number_of_processors_is_no_question) {
    build_other();
    build(PIECE "-DASKING=MAJOR -o asks && " PIECE "-DASKING=MULTIPROCESSORS -o counts");
    cr_expect(scan("asks", "asks", &both, false)->launches->asks_about_gpu);
    const struct fs_file *counts = scan("counts", "counts", &both, false);
    cr_expect_not(counts->launches->asks_about_gpu);
    cr_expect_eq(route(counts, "special", 90)->reach, FS_REACH_REACHED);
}

Test(launch, two_branches_may_share_the_call_that_asks_for_an_attribute) {
    build_other();
    build(PIECE "-DSHARING_CALL=0 -Os -o first && " PIECE "-DSHARING_CALL=1 -Os -o second");
    cr_expect(scan("first", "first", &both, false)->launches->asks_about_gpu);
    cr_expect(scan("second", "second", &both, false)->launches->asks_about_gpu);
}

Test(launch, what_follows_a_call_that_may_not_return_is_not_surely_reached) {
    build_other();
    build(PIECE "-DGIVING_UP -o app");
    const struct fs_file *app = scan("app", "app", &both, false);
    cr_assert_eq(route(app, "special", 90)->reach, FS_REACH_UNDECIDED);
    cr_assert_eq(route(app, "special", 100)->reach, FS_REACH_REACHED);
}

Test(launch, a_case_that_was_split_off_its_switch_is_not_unused) {
    build_other();
    build(PIECE "-DCOLD_CASE -s -o app");
    const struct fs_file *app = scan("app", "app", &both, false);
    cr_assert_neq(route(app, "special", 90)->reach, FS_REACH_UNUSED);
    cr_assert_eq(route(app, "fallback", 90)->reach, FS_REACH_UNUSED);
}

Test(launch, nor_is_one_whose_function_has_a_long_unwind_record) {
    build_other();
    build(PIECE "-DCOLD_CASE -DLONG_RECORD -s -o app");
    cr_assert_neq(route(scan("app", "app", &both, false), "special", 90)->reach, FS_REACH_UNUSED);
}

Test(launch, a_store_to_the_last_word_of_memory_does_not_wrap_around) {
    build_other();
    build(PIECE "-DLAST_WORD -o app");
    cr_assert_eq(route(scan("app", "app", &both, false), "special", 90)->reach, FS_REACH_REACHED);
}

Test(launch, a_registration_that_loses_its_handle_is_not_believed) {
    build_other();
    build(PIECE "-DLOSING_HANDLE -o app");
    cr_assert_null(scan("app", "app", &both, false)->units.items[0].registration);
}

Test(launch, a_stack_probe_is_no_call) {
    struct fs_instruction instruction;
    cr_assert(fs_x86_64.decode(FS_LITERAL("\xe8\0\1\0\0\x48\x2b\xe0"), 0, &instruction));
    cr_assert_eq(instruction.count, 0);
    cr_assert(fs_x86_64.decode(FS_LITERAL("\xe8\0\1\0\0\x48\x2b\xe1"), 0, &instruction));
    cr_assert_eq(instruction.operations[0].code, FS_OP_CALL);
}

Test(launch, code_that_outlasts_the_budget_is_undecided) {
    build_other();
    build(PIECE "-DENDLESS -o app");
    const struct fs_file *app = scan("app", "app", &(struct asking){.sms = {90, 90}}, false);
    cr_assert_eq(route(app, "special", 90)->reach, FS_REACH_UNDECIDED);
    cr_assert_eq(route(app, "special", 90)->doubt, FS_DOUBT_BUDGET);
    cr_assert_eq(route(app, "fallback", 90)->reach, FS_REACH_UNUSED);
}

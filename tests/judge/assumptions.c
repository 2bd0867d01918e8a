/* Each of the assumptions in docs/verdicts.md, with the nearest cases that it must not cover. */
#include "support/fatbin_builder.h"
#include "support/packing.h"
#include "support/shapes.h"

#define LAUNCH_BOTH "void plain(void) { LAUNCH(0); } void special(void) { LAUNCH(1); }"

Test(assumptions, tool_material) {
    WRITE_HOST("libnvrtc.so.12", .data = fatbins_of("80"), .exports = "nvrtcCreateProgram");
    WRITE_HOST("libmine.so", .data = fatbins_of("80"), .exports = "nvrtcCreateProgram");
    EXPECT_EXIT(0, "libnvrtc.so.12 -t 9.0 --allow-empty");
    EXPECT_EXIT(1, "libnvrtc.so.12 -t 9.0 --strict");
    EXPECT_EXIT(1, "libmine.so -t 9.0");
}

Test(assumptions, a_name_alone_makes_no_tool) {
    WRITE_HOST("libcheckpoint.so", .data = fatbins_of("80"), .exports = "cuptiCheckpointSave");
    EXPECT_EXIT(0, "libcheckpoint.so -t 9.0 --allow-empty");
    WRITE_HOST("libcheckpoint.so", .data = fatbins_of("80"), .exports = "save_state");
    EXPECT_EXIT(1, "libcheckpoint.so -t 9.0 --allow-empty");
    WRITE_HOST("libnvidia-mine.so", GOOD, .data = fatbins_of("80:other"));
    EXPECT_EXIT(1, "libnvidia-mine.so -t 9.0");
    EXPECT("fails", "libnvrtc.so.12", "80", "-t 9.0");
}

Test(assumptions, library_material) {
    WRITE_HOST("libcufft.so.11", .data = fatbins_of("80, 90, c80 c90:work other"));
    assert_at(shell(CHECK_JSON "libcufft.so.11 -t 9.0"), "targets.0.verdict", "native");
    assert_at(shell(CHECK_JSON "libcufft.so.11 -t 12.0"), "targets.0.verdict", "jit");
    assert_at(shell(CHECK_JSON "libcufft.so.11 -t 7.5"), "targets.0.verdict", "fails");
}

Test(assumptions, a_large_librarys_spare_code_needs_no_opening) {
    const char *units = "80:k";
    for (int i = 0; i < 40; i++)
        units = fs_format(&test_arena, "%s, 90:k%d, c80:callback%d", units, i, i);
    WRITE_HOST("libcufft.so.11", .data = fatbins_of(units));
    struct ran ran = shell(CHECK_JSON "libcufft.so.11 -t 9.0");
    assert_at(ran, "targets.0.verdict", "native");
    assert_at(ran, "files.0.results.0.failing_kernel_count", "0");
    assert_at(shell(CHECK_JSON "libcufft.so.11 -t 7.5,12.0"), "targets.1.verdict", "jit");
}

Test(assumptions, stray_ptx) {
    EXPECT("native", "libcublasLt.so.11", "70 80, c70:nop", "-t 8.0 --driver 470");
    EXPECT("native", "libcublasLt.so.11", "80 90, c80:nop", "-t 9.0");
    EXPECT("jit", "libmine.so", "80 90, c80:nop", "-t 9.0");
    EXPECT("native", "libcusparse.so.11", "61 70 80 90, 61 90 c61", "-t 8.0 --driver 470");
    EXPECT("partial", "libcusparse.so.11", "61 70 80 90, 61 c61", "-t 8.0 --driver 470");
    EXPECT("native", "libcusparse.so.11", "61 70 80 90, 61 c61, 80", "-t 8.0 --driver 470");
    EXPECT("partial", "libcusparse.so.11", "61 70 80 90, 61 c61, 80:other", "-t 8.0 --driver 470");
    EXPECT("partial", "libmine.so", "61 70 80 90, 61 90 c61", "-t 8.0 --driver 470");
    EXPECT("partial", "libnccl.so.2", "61 70 80 90, 61 90 c61", "-t 8.0 --driver 470");
    EXPECT("partial", "libnccl.so.2", "61 70 80 90, 61 c61, 80", "-t 8.0 --driver 470");
}

Test(assumptions, library_chooses) {
    const char *units = "75 80 90, 80, 86, 89, 90, 100";
    EXPECT("native", "libcublas.so.12", units, "-t 9.0");
    assert_at(shell(CHECK_JSON "libcublas.so.12 -t 8.0"), "findings.0.assumption",
              "library-chooses");
    EXPECT("partial", "libcublas.so.12", units, "-t 9.0 --strict");
    EXPECT("partial", "libcublas.so.12", units, "-t 10.0");
    EXPECT("partial", "libmine.so", units, "-t 9.0");
    EXPECT("partial", "libcusparseLt.so.0", "80 90:sm80_gemm, c52", "-t 7.5");
    EXPECT("partial", "libcublas.so.12", "80 90, 90 100", "-t 8.0");
    EXPECT("partial", "libcublas.so.11", "70 80, c70", "-t 8.0 --driver 470");
    EXPECT("native", "libcublas.so.12", "80 90 100:work k-90", "-t 9.0");
    EXPECT("partial", "libcublas.so.12", "80 90 100:work k-90", "-t 9.0 --strict");
}

Test(assumptions, a_library_is_known_by_its_whole_name) {
    static const char *const known[] = {"libcublas-1a2b3c4d.so.12", "cublasLt64_12.dll",
                                        "libcublas_static.a", "cudnn_ops_infer64_8.dll",
                                        "nvinfer_10.dll"};
    static const char *const others[] = {"libcublas_wrapper.so", "libnccl-net-mine.so",
                                         "libnvinfer_plugin_custom.so", "libcudnn_plugin.so"};
    for (size_t i = 0; i < FS_COUNT(known); i++)
        EXPECT("native", known[i], "80 90, 80", "-t 9.0");
    for (size_t i = 0; i < FS_COUNT(others); i++)
        EXPECT("partial", others[i], "80 90, 80", "-t 9.0");
}

Test(assumptions, a_linked_library_excuses_only_its_own_units) {
#define MANY(space)                                                                                \
    space "1cEv " space "1dEv " space "1eEv " space "1fEv " space "1gEv " space "1hEv"
#define CUDNN "80 90:_ZN5cudnn1aEv " MANY("_ZN5cudnn") ", 80, 80:_ZN5cudnn1bEv"
#define CUSPARSE "70 80 90 c90:_ZN8cusparse1aEv " MANY("_ZN8cusparse") ", 80:_ZN8cusparse1bEv"
#define CUBLAS "80 90:_ZN8cublasLt1aEv _ZN8cublasLt1bEv " MANY("_ZN8cublasLt")
#define CUTLASS "80:_ZN7cutlass6KernelI20cutlass_80_tensorop1EEvv"
    EXPECT("partial", "app", "80 90:_ZN5cudnn1aEv, 80, 80:_ZN5cudnn1bEv", "-t 9.0");
    EXPECT("native", "app", "80 90, " CUBLAS ", " CUTLASS, "-t 9.0");
    EXPECT("partial", "app", "80 90, " CUTLASS ", " CUBLAS, "-t 9.0");
    EXPECT("native", "app", "80 90, " CUDNN ", " CUSPARSE, "-t 9.0");
    EXPECT("partial", "app", "80 90, " CUDNN ", 80, " CUSPARSE, "-t 9.0");
    EXPECT("fails", "app", "80, " CUDNN, "-t 9.0");
    EXPECT("partial", "app", CUDNN, "-t 9.0 --strict");
    EXPECT("partial", "app", "80 90:pack_for_cudnn, 80, 80 90:unpack_from_cudnn", "-t 9.0");
    EXPECT("partial", "app", "80 90:_Z1aIN5cudnn1tEEvv, 80, 80 90:_Z1bIN5cudnn1tEEvv", "-t 9.0");
    /* PyTorch 1.x links cuSPARSE, whose widest units are not PyTorch's. */
    EXPECT("native", "libtorch_cuda.so", "70 80, " CUSPARSE, "-t 7.0");
    EXPECT("fails", "libtorch_cuda.so", "70 80, " CUSPARSE, "-t 9.0");
    /* TensorFlow links NVIDIA's libraries, and keeps its own builds in data. */
    WRITE_HOST("tf.so", .data = fatbins_of("70 80:own, " CUBLAS), .fatbin = "plain.fatbin");
    EXPECT_EXIT(1, "tf.so -t 9.0");
}

/* The library's second launch depends on the size of the GPU's cache, which cannot be known. */
static int status_of_undecided(const char *units, const char *reading, const char *options) {
    build_with_host("k.so", "-shared", units,
                    fs_format(&test_arena,
                              "int look(void) { return %s; }"
                              "void plain(void) { LAUNCH(0); }"
                              "void special(void) { int v; cudaDeviceGetAttribute(&v, 38, 0);"
                              "if (v > 5) LAUNCH(1); }",
                              reading));
    return shell("fatscan k.so -t 8.0 %s", options).status;
}

Test(assumptions, built_for_other_gpus) {
    static const struct {
        const char *units;
        int status;
    } cases[] = {
        {"80 90, 90a 100f:k", 0},
        {"80 90, 90a 100:k", 1},
        {"80 90, 90:gemm_sm90", 0},
        {"80 90, 90:hopper_gemm", 0},
        {"80 90, 90:CUB_SM_90", 1},
        {"80 90, 90:gemm_sm80", 1},
        {"80 90, 90:maxwell_update", 1},
        {"80 90:_Z6marlinILi8EEvPi, 75:_Z6marlinILi7EEvPi", 0},
        {"80 90:_Z5otherILi8EEvPi, 75:_Z6marlinILi7EEvPi", 1},
        {"80 90:_Z6marlinPf, 75:_Z6marlinPi", 1},
        {"c80 c100:work k!100", 0},
        {"80 90, :gemm_sm90", 1},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++)
        cr_expect_eq(status_of_undecided(cases[i].units, "major()", ""), cases[i].status, "%s",
                     cases[i].units);
    cr_expect_eq(status_of_undecided("80 90, 90a:k", "1", ""), 1);
    assert_contains(shell("fatscan k.so -t 8.0").out, "undecided: ");
    cr_expect_eq(status_of_undecided("80 90, 90a:k", "major()", "--strict"), 1);
    struct ran ran = shell(CHECK_JSON "k.so -t 8.0");
    assert_at(ran, "targets.0.assumed.0.assumption", "built-for-other-gpus");
    assert_at(ran, "targets.0.except", "but not proved");
}

Test(assumptions, empty_on_purpose) {
    EXPECT("jit", "a", "c90:work k~1000", "-t 9.0 --third-party");
    assert_contains(shell(CHECK_JSON "a -t 9.0 --third-party").out, "empty-on-purpose");
    EXPECT("partial", "a", "c90:work k~1000", "-t 9.0");
    EXPECT("partial", "a", "c90:work k~1000", "-t 9.0 --third-party --strict");
    build_with_host("k.so", "-shared", "c90:work k~1000", LAUNCH_BOTH);
    struct ran ran = shell("fatscan k.so -t 9.0 --third-party");
    assert_status(ran, 0);
    assert_lacks(ran.out, "except");
}

Test(assumptions, piece_for_other_gpus) {
    WRITE_HOST("k.so", .data = fatbins_of("60:old_helper, 70:helper, 80:helper"));
    assert_at(shell(CHECK_JSON "k.so -t 7.0 --third-party"), "findings.0.assumption",
              "piece-for-other-gpus");
    EXPECT_EXIT(1, "k.so -t 7.0");
    WRITE_HOST("k.so", .data = fatbins_of("50 60:whole, 60:helper, 70:helper, 80:helper"));
    assert_lacks(shell(CHECK_JSON "k.so -t 7.0 --third-party").out, "piece-for-other-gpus");
    WRITE_HOST("k.so", GOOD, .data = fatbins_of("60:helper, 70:helper, 80:helper"));
    assert_lacks(shell(CHECK_JSON "k.so -t 9.0 --third-party").out, "piece-for-other-gpus");
}

Test(assumptions, a_librarys_pruned_unit_is_excused_if_its_kernels_are_known) {
    build_with_host("libcublas.so.10", "-shared", "70 80, :sgemm_sm30", LAUNCH_BOTH);
    EXPECT_EXIT(0, "libcublas.so.10 -t 7.0");
    build_with_host("w/libmine.so", "-shared", "70 80, :sgemm_sm30", LAUNCH_BOTH);
    EXPECT_EXIT(1, "%s -t 7.0", wheel_of("w", "k", true));
}

Test(assumptions, for_newer_drivers) {
    static const char text[] = ".version 8.3\n.target sm_50\n.address_size 64\n%s\n"
                               ".entry k(.param .u64 p) { st.global.u32 [0], 1; }\n";
    for (int calls = 0; calls <= 1; calls++) {
        const char *ptx =
            fs_format(&test_arena, text, calls ? ".extern .func cudaGraphSetConditional();" : "");
        WRITE_HOST("k.so", GOOD, .data = {(const uint8_t *)ptx, strlen(ptx) + 1});
        EXPECT_EXIT(!calls, "k.so -t 9.0@535");
        assert_contains(shell("fatscan k.so -t 9.0 -f json").out,
                        calls ? "\"min_driver\": \"525\"" : "\"min_driver\": \"545\"");
        assert_contains(shell("fatscan k.so -t 9.0 -f json --strict").out,
                        "\"min_driver\": \"545\"");
    }
}

Test(assumptions, a_driver_that_has_the_feature_must_read_its_ptx) {
    static const char ptx[] = ".version 8.7\n.target sm_50\n.address_size 64\n"
                              ".extern .func cudaGraphSetConditional();\n"
                              ".entry k(.param .u64 p) { st.global.u32 [0], 1; }\n";
    WRITE_HOST("k.so", GOOD, .data = {(const uint8_t *)ptx, sizeof ptx});
    EXPECT_EXIT(0, "k.so -t 9.0@535");
    EXPECT_EXIT(1, "k.so -t 9.0@550");
}

/* It could choose among the builds that lie beside it. */
static void write_program(const char *folder) {
    WRITE_HOST(fs_format(&test_arena, "%s/launcher", folder), .kind = FS_FILE_EXECUTABLE);
}

Test(assumptions, builds_need_something_that_can_choose) {
    write_units_library("d/cu112/libx.so", "80");
    write_units_library("d/cu118/libx.so", "90");
    EXPECT_EXIT(1, "d -t 9.0");
    EXPECT_EXIT(0, "%s -t 9.0", wheel_of("d", "k", false));
    EXPECT_EXIT(0, "d -t 9.0 --third-party");
    write_program("d/cu118");
    EXPECT_EXIT(1, "d -t 9.0");
    write_program("d/cu112");
    EXPECT_EXIT(1, "d -t 9.0");
    write_program("d/bin");
    EXPECT_EXIT(0, "d -t 9.0");
}

Test(assumptions, a_named_program_can_choose_among_the_builds_that_it_carries) {
    write_units_library("cu112/libx.so", "80");
    write_units_library("cu118/libx.so", "90");
    write_program(".");
    PREPARE("python3 '" SOURCE_DIR
            "/tests/support/wrap.py' pyinstaller launcher cu11?/libx.so >app");
    EXPECT_EXIT(0, "app -t 8.0,9.0");
    EXPECT_EXIT(1, "app -t 7.5");
}

Test(assumptions, a_tag_must_fit_the_code) {
    static const struct {
        const char *good, *bad;
        int status;
    } cases[] = {
        {"_sm3.so", "_sm4.so", 1},     {"_sm90.so", "_sm80.so", 0},
        {"_sm90.so", "_sm70.so", 1},   {"_90_C.so", "_80_C.so", 0},
        {"_90_C.so", "_86_C.so", 1},   {"cu11/k.so", "cu2/k.so", 1},
        {"cu11/k.so", "cu12/k.so", 0}, {"sm70/k_sm90.so", "sm70/k_sm80.so", 0},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        const char *folder = fs_format(&test_arena, "d%zu", i);
        WRITE_HOST(fs_format(&test_arena, "%s/%s", folder, cases[i].good), .data = fatbins_of("90"),
                   .data_section = ".nv_fatbin");
        WRITE_HOST(fs_format(&test_arena, "%s/%s", folder, cases[i].bad), .data = fatbins_of("80"),
                   .data_section = ".nv_fatbin", .needed = "libcudart.so.12");
        EXPECT_EXIT(cases[i].status, "%s -t 9.0", wheel_of(folder, "k", false));
    }
}

Test(assumptions, loose_images_are_alternatives_by_their_kernels) {
    shell("mkdir d");
    scratch_file("d/ampere.fatbin", fatbins_of("80:matmul"));
    scratch_file("d/hopper.fatbin", fatbins_of("90:matmul"));
    EXPECT_EXIT(0, "d -t 8.0,9.0");
    scratch_file("d/k_sm80.fatbin", fatbins_of("80:softmax"));
    scratch_file("d/k_sm90.fatbin", fatbins_of("90:other"));
    EXPECT_EXIT(1, "d -t 9.0");
}

Test(assumptions, alternative) {
    write_program("d");
    write_units_library("d/libx_cuda112.so", "70");
    write_units_library("d/libx_cuda118.so", "90");
    EXPECT_EXIT(0, "d -t 7.0,9.0");
    EXPECT_EXIT(1, "d -t 8.0");
    EXPECT_EXIT(1, "d/* -t 9.0");
    EXPECT_EXIT(1, "d -t 9.0 --strict");
    write_units_library("d/liby_cuda118.so", "90");
    EXPECT_EXIT(1, "d -t 7.0");
}

Test(assumptions, builds_of_which_none_has_code_for_the_gpu_are_all_exceptions) {
    write_units_library("w/main.so", "80 90:plain");
    write_units_library("w/fast_sm90.so", "90:fast");
    write_units_library("w/fast_sm100.so", "100:fast");
    const char *wheel = wheel_of("w", "k", true);
    struct ran ran = shell("fatscan %s -t 8.0 --third-party -v", wheel);
    assert_status(ran, 0);
    assert_contains(ran.out, "except code in 2 files");
    assert_lacks(ran.out, "another build is used instead");
    assert_lacks(shell("fatscan %s -t 9.0 --third-party", wheel).out, "except");
}

Test(assumptions, a_damaged_file_is_no_alternative) {
    write_program("d");
    write_units_library("d/libx_cuda118.so", "80");
    write_units_library("d/libx_cuda112.so", "90");
    PREPARE("truncate -s -100 d/libx_cuda112.so");
    EXPECT_EXIT(1, "d -t 9.0");
}

Test(assumptions, a_library_outside_the_inputs_does_not_stand_in_for_one_that_fails) {
    write_program("cu121");
    WRITE_HOST("cu121/libk.so", BAD);
    WRITE_HOST("cu124/libk.so", GOOD);
    WRITE_HOST("cu121/libuser.so", GOOD, .needed = "libk.so",
               .runpath = fs_format(&test_arena, "%s/cu124", scratch_folder()));
    EXPECT_EXIT(1, "$PWD/cu121 -t 9.0 --third-party");
}

Test(assumptions, an_alternative_is_as_good_as_what_it_needs) {
    static const char *const builds[] = {"d/libx_cuda124.so", "d/libx_cuda128.so"};
    write_units_library("outside/libbad.so", "80");
    write_program("d");
    for (size_t bad = 0; bad < FS_COUNT(builds); bad++) {
        WRITE_HOST(builds[bad], GOOD, .needed = "libbad.so", .runpath = "$ORIGIN/../outside");
        WRITE_HOST(builds[!bad], GOOD);
        EXPECT_EXIT(0, "d -t 9.0");
    }
}

Test(assumptions, only_a_tag_makes_an_alternative) {
    static const struct {
        const char *good, *bad;
        int status;
    } cases[] = {
        {"part1.so", "part2.so", 1},           {"gemm_64_128.so", "gemm_64_256.so", 1},
        {"libk.so.1.2.0", "libk.so.1.3.0", 1}, {"libk.so.11", "libk.so.12", 0},
        {"k64_11.dll", "k64_12.dll", 0},       {"cuda_v12.8/k.so", "cuda_v12.9/k.so", 0},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        WRITE_HOST(fs_format(&test_arena, "d%zu/%s", i, cases[i].good), GOOD);
        WRITE_HOST(fs_format(&test_arena, "d%zu/%s", i, cases[i].bad), BAD);
        write_program(fs_format(&test_arena, "d%zu", i));
        EXPECT_EXIT(cases[i].status, "d%zu -t 9.0", i);
    }
}

Test(assumptions, a_link_decides_among_versions) {
    WRITE_HOST("d/libk.so.1.2.0", GOOD, .soname = "libk.so.1");
    WRITE_HOST("d/libk.so.1.3.0", BAD, .soname = "libk.so.1");
    shell("ln -s libk.so.1.3.0 d/libk.so.1");
    EXPECT_EXIT(1, "d -t 9.0");
    shell("ln -sf libk.so.1.2.0 d/libk.so.1");
    EXPECT_EXIT(0, "d -t 9.0");
}

Test(assumptions, an_images_library_path_decides_among_builds) {
    WRITE_HOST("root/cuda-12.8/libk.so", GOOD);
    WRITE_HOST("root/cuda-12.9/libk.so", BAD);
    write_program("root");
    PREPARE("ln -s cuda-12.9 root/cuda; umoci init --layout image; umoci new --image image:v;"
            "umoci insert --rootless --image image:v root /opt");
    EXPECT_EXIT(0, "image -t 9.0");
    PREPARE("umoci config --image image:v --config.env LD_LIBRARY_PATH=/opt/cuda");
    EXPECT_EXIT(1, "image -t 9.0");
}

Test(assumptions, two_packages_are_never_alternatives) {
    WRITE_HOST("good/k.so", GOOD);
    WRITE_HOST("bad/k.so", BAD);
    shell("mkdir dist; mv %s dist/k-1+cu124-py3-none-linux_x86_64.whl",
          wheel_of("good", "k", true));
    shell("mv %s dist/k-1+cu118-py3-none-linux_x86_64.whl", wheel_of("bad", "k", true));
    struct ran ran = shell(CHECK_JSON "dist -t 9.0");
    assert_status(ran, 1);
    assert_contains(text_at(ran.out, "findings.0.path"), "+cu118");
}

Test(assumptions, a_build_whose_runtime_is_absent_is_no_choice) {
    write_program("d");
    WRITE_HOST("d/libx_cuda118.so", .data = fatbins_of("80"), .data_section = ".nv_fatbin",
               .needed = "libcudart.so.11.0");
    WRITE_HOST("d/libx_cuda124.so", .data = fatbins_of("90"), .data_section = ".nv_fatbin",
               .needed = "libcudart.so.12");
    EXPECT_EXIT(0, "d -t 8.0");
    WRITE_HOST("d/libcudart.so.12", .soname = "libcudart.so.12");
    EXPECT_EXIT(1, "d -t 8.0");
    assert_contains(shell("fatscan d -t 8.0").out, "error[no-kernel-image] libx_cuda124.so");
}

Test(assumptions, a_build_without_device_code_is_no_alternative) {
    write_program("d");
    WRITE_HOST("d/libx_cuda11.so", .soname = "libx.so");
    WRITE_HOST("d/libx_cuda12.so", BAD);
    EXPECT_EXIT(1, "d -t 9.0");
}

Test(assumptions, cubins_with_ptx_to_fall_back_on_are_alternatives) {
    shell("mkdir d; cp $CASES/bare-80.cubin d/k_sm_80.cubin; cp $CASES/bare-9.2.ptx d/k.ptx");
    struct ran ran = shell(CHECK_JSON "d -t 8.0@550,9.0");
    assert_at(ran, "targets.0.verdict", "native");
    assert_at(ran, "targets.1.verdict", "jit");
}

Test(assumptions, done_without) {
    WRITE_HOST("d/libcusparseLt.so.0", .data = fatbins_of("c90"), .data_section = ".nv_fatbin");
    WRITE_HOST("d/libtorch_cuda.so", .fatbin = "plain.fatbin", .needed = "libcusparseLt.so.0",
               .runpath = "$ORIGIN");
    assert_finding(shell(CHECK_JSON "d/libtorch_cuda.so -t 8.0"), "no-kernel-image", "warning");
    EXPECT_EXIT(0, "d -t 8.0");
    /* It counts with no driver, so a newer one never reads as worse. */
    assert_at(shell(CHECK_JSON "d -t 9.0"), "targets.0.verdict", "native");
    EXPECT_EXIT(1, "d/libtorch_cuda.so d/libcusparseLt.so.0 -t 8.0");
    WRITE_HOST("d/libmine.so", .needed = "libcusparseLt.so.0", .runpath = "$ORIGIN");
    EXPECT_EXIT(1, "d -t 8.0");
}

Test(assumptions, cubin_for_other_gpus) {
    shell("mkdir w");
    scratch_file("w/a.fatbin", fatbins_of("100a:a"));
    scratch_file("w/b.fatbin", fatbins_of("103a:b"));
    EXPECT_EXIT(0, "%s -t 10.0,10.3 --third-party", wheel_of("w", "k", false));
    EXPECT_EXIT(1, "%s -t 10.0", wheel_of("w", "k", false));
    EXPECT_EXIT(1, "%s -t 9.0 --third-party", wheel_of("w", "k", false));
    scratch_file("w/c.fatbin", fatbins_of("90:c"));
    EXPECT_EXIT(1, "%s -t 10.0 --third-party", wheel_of("w", "k", false));
}

Test(assumptions, an_image_that_only_needs_a_newer_driver_is_not_for_other_gpus) {
    shell("mkdir w; cp $CASES/bare-9.2.ptx w/scale_sm80.ptx");
    scratch_file("w/a.fatbin", fatbins_of("90a:a"));
    scratch_file("w/b.fatbin", fatbins_of("100a:b"));
    EXPECT_EXIT(0, "%s -t 9.0 --third-party", wheel_of("w", "k", false));
    EXPECT_EXIT(1, "%s -t 9.0@525 --third-party", wheel_of("w", "k", false));
}

Test(assumptions, a_build_for_another_processor_is_no_alternative) {
    write_program("d");
    write_units_library("d/cu112/libk.so", "80");
    WRITE_HOST("d/cu118/libk.so", .data = fatbins_of("90"), .data_section = ".nv_fatbin",
               .machine = FS_MACHINE_AARCH64);
    EXPECT_EXIT(1, "d -t 9.0 --host x86_64");
    struct ran ran = shell("fatscan d -t 9.0 --host aarch64 -v");
    assert_contains(ran.out, "it is stored beside files for the right processor");
}

Test(assumptions, a_kernel_that_the_host_code_does_not_name_is_not_missed) {
    const char *units = "80 90:work extra-90";
    WRITE_HOST("libk.so", .data = fatbins_of(units), .data_section = ".nv_fatbin");
    EXPECT_EXIT(0, "libk.so -t 9.0");
    EXPECT("partial", "k.fatbin", units, "-t 9.0");
}

Test(assumptions, compiler_cache) {
    WRITE_HOST("home/k.so", GOOD);
    shell("mkdir -p home/.triton/cache/A; cp $CASES/bare-80.cubin home/.triton/cache/A/k.cubin");
    EXPECT_EXIT(0, "home -t 9.0");
    EXPECT_EXIT(1, "home/.triton/cache/A/k.cubin -t 9.0");
    shell("mv home/.triton home/kernels");
    EXPECT_EXIT(1, "home -t 9.0");
}

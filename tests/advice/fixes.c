/* A fix suits its reader and holds for all targets, and following it makes the check pass. */
#include "support/environments.h"
#include "support/fatbin_builder.h"
#include "support/packing.h"
#include "support/shapes.h"

static void write_library(const char *path, const char *images, const char *needed) {
    WRITE_HOST(path, .data = fatbins_of(images), .data_section = ".nv_fatbin", .needed = needed);
}

/* What lies between `start` and the next of the `ends`. */
static const char *text_after(const char *text, const char *start, const char *ends) {
    assert_contains(text, start);
    text = strstr(text, start) + strlen(start);
    return fs_copy_n(&test_arena, text, strcspn(text, ends));
}

/* The images that CMake would build from the report's list. */
static const char *advised_images(const char *report) {
    fs_strings entries =
        fs_split(&test_arena, text_after(report, "CMAKE_CUDA_ARCHITECTURES=\"", "\""), ";");
    fs_strings images = {0};
    FS_EACH(entry, entries) {
        const char *arch = text_after(*entry, "", "-");
        if (!strstr(*entry, "-virtual"))
            *FS_PUSH(&test_arena, images) = arch;
        if (!strstr(*entry, "-real"))
            *FS_PUSH(&test_arena, images) = fs_format(&test_arena, "c%s", arch);
    }
    return fs_join(&test_arena, images, " ");
}

Test(advice, building_the_advised_list_makes_the_check_pass) {
    static const struct {
        const char *images, *targets, *advised;
    } cases[] = {
        {"80", "7.5,8.6,9.0", "75 80 90"},
        {"80 90 c90", "6.1,12.0", "61 80 90 c90 120"},
        {"90a", "9.0,10.0", "90 90a 100"},
        {"c75", "8.0,9.0 --fail-on jit", "c75 80 90"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        write_library("x.so", cases[i].images, NULL);
        struct ran ran = shell("fatscan x.so -t %s", cases[i].targets);
        assert_status(ran, 1);
        assert_lacks(ran.out, "TORCH_CUDA_ARCH_LIST");
        cr_assert_str_eq(advised_images(ran.out), cases[i].advised, "%s", ran.out);
        write_library("x.so", advised_images(ran.out), NULL);
        EXPECT_EXIT(0, "x.so -t %s", cases[i].targets);
    }
}

static struct ran check_guarded(const char *units, const char *test) {
    build_with_host(
        "app", "-O0", units,
        fs_format(&test_arena,
                  "void gemm(void) { if (%s) LAUNCH(1); } int main(void) { LAUNCH(0); gemm(); }",
                  test));
    return shell("fatscan app -t 8.0,9.0,12.0");
}

Test(advice, changing_the_named_test_of_the_gpu_makes_the_check_pass) {
    const char *units = "80 90 120, 90a:fused";
    struct ran ran = check_guarded(units, "major() >= 9");
    assert_contains(ran.out, "fix: change the test of the GPU in gemm");
    assert_lacks(ran.out, "-gencode");
    assert_contains(check_guarded(units, "1").out, "fix: test the GPU before the launch");
    ran = check_guarded(units, "major() == 9");
    assert_status(ran, 0);
}

Test(advice, a_fix_is_never_the_list_that_the_file_was_built_with) {
    struct ran ran = check_guarded("80 90 120, 80 90:late", "1");
    assert_contains(ran.out, "code=sm_120 to the sources of these kernels");
    assert_lacks(ran.out, "CMAKE_CUDA_ARCHITECTURES");
    ran = check_guarded("80 90 120, 80 90 120:late", "1");
    assert_status(ran, 0);
}

Test(advice, an_extension_of_pytorch_gets_its_list) {
    write_library("x.so", "80 c80", "libc10_cuda.so");
    assert_contains(shell("fatscan x.so -t 7.5,8.0").out, "TORCH_CUDA_ARCH_LIST=\"7.5;8.0+PTX\"");
}

Test(advice, one_toolkit_serves_the_whole_fleet) {
    const char *fleet = "--no-deps -t 7.0@535,8.0@550,12.0@575";
    write_library("x.so", "80", "libcudart.so.13");
    struct ran ran = shell("fatscan x.so %s -v", fleet);
    assert_contains(ran.out, "build with CUDA 12.8 and SASS for every target");
    assert_contains(ran.out, "(CUDA 12.8 serves every target)");
    assert_lacks(ran.out, "CUDA 12.2");
    assert_lacks(ran.out, "CUDA 12.4");
    write_library("x.so", advised_images(ran.out), "libcudart.so.12");
    EXPECT_EXIT(0, "x.so %s --toolkit 12.8", fleet);
}

Test(advice, the_advised_driver_makes_the_check_pass) {
    WRITE_HOST("w/a.so", .fatbin = "plain-new-ptx.fatbin", .needed = "libcudart.so.13");
    const char *const inputs[] = {"w/a.so", wheel_of("w", "k", false)};
    for (size_t i = 0; i < FS_COUNT(inputs); i++) {
        struct ran ran = shell("fatscan %s --no-deps -t 12.0 --driver 570", inputs[i]);
        assert_contains(ran.out, "error[runtime-too-new]");
        EXPECT_EXIT(0, "%s --no-deps -t 12.0 --driver %s", inputs[i],
                    text_after(ran.out, "fix: use driver ", " "));
    }
}

Test(advice, a_third_partys_wheel_is_replaced_and_an_own_one_is_rebuilt) {
    write_library("w/a.so", "80", NULL);
    const char *wheel = wheel_of("w", "k", false);
    struct ran ran = shell("fatscan %s -t 'GTX 1080 Ti,A100' --driver 535 -v --third-party", wheel);
    assert_contains(ran.out, "fix: install a build of k for CUDA 12 with support for 6.1\n");
    assert_contains(ran.out, "fatscan find k --target 6.1 --driver 535\n");
    assert_lacks(ran.out, "-gencode");
    ran = shell("fatscan %s -t 6.1", wheel);
    assert_contains(ran.out, "add -gencode arch=compute_61,code=sm_61");
    assert_lacks(ran.out, "fatscan find");
}

Test(advice, a_driver_is_advised_only_where_it_is_enough) {
    write_library("w/a.so", "75", "libcudart.so.13");
    struct ran ran = shell(CHECK_JSON "%s --no-deps -t 7.0,7.5 --driver 535 --third-party",
                           wheel_of("w", "k_cu13", false));
    assert_finding(ran, "runtime-too-new",
                   "for CUDA 12; or, for 7.5 only, use driver 580 or later");
    assert_finding(ran, "runtime-too-new", "fatscan find k_cu12 ");
}

Test(advice, a_driver_gives_way_where_no_build_serves_it_and_the_other_gpus) {
    write_library("w/a.so", "70 120", "libcudart.so.12");
    const char *wheel = wheel_of("w", "k", false);
    struct ran ran = shell("fatscan %s --no-deps -t 7.0@470,12.0@580", wheel);
    assert_lacks(ran.out, "CUDA 11");
    EXPECT_EXIT(0, "%s --no-deps -t 7.0@%s,12.0@580", wheel,
                text_after(ran.out, "fix: use driver ", " "));
}

Test(advice, one_of_nvidias_packages_is_put_down_to_the_package_that_requires_it) {
    write_library("env/nvidia/x.so", "80", NULL);
    write_library("env/top/y.so", "70 80", NULL);
    PREPARE("cd env; mkdir nvidia_x-1.dist-info top-1.dist-info; cd nvidia_x-1.dist-info;"
            "printf 'Name: nvidia_x\\nVersion: 1\\n' >METADATA; echo nvidia/x.so,, >RECORD; cd "
            "../top*o;"
            "printf 'Name: top\\nVersion: 1\\nRequires-Dist: nvidia-x\\n' >METADATA; echo "
            "top/y.so,, >RECORD");
    assert_contains(shell("fatscan env -t 7.0 --third-party").out,
                    "fatscan find top --target 7.0\n");
}

static const char *advice_for_env(const char *options) {
    return shell("fatscan env -t 9.0 %s", options).out;
}

Test(advice, a_pinned_package_is_replaced_through_the_one_that_pins_it) {
    write_library("new/attention/k.so", "80", NULL);
    install_package("env", "attention", "1.0", "");
    install_package("env", "loose", "1", "attention>=1\nattention==1.*");
    install_package("env", "extras", "1", "attention==1.0; extra == 'fast'");
    install_package("env", "stale", "1", "attention==0.9");
    assert_contains(advice_for_env(""), "fatscan find attention ");

    install_package("env", "engine", "2", "Attention==1.0");
    assert_contains(advice_for_env(""),
                    "a build of engine with support for 9.0 (engine pins attention)");
    install_package("env", "server", "3", "engine==2\nattention==1.0");
    assert_contains(advice_for_env(""), "fatscan find server ");
    assert_contains(advice_for_env("--own server"), "fatscan find engine ");

    install_package("env", "addon", "1", "attention==1.0");
    assert_contains(advice_for_env(""),
                    "(addon and server pin attention, so they must change too)");
    assert_contains(advice_for_env(""), "fatscan find attention ");
}

static const char *stub_advice(const char *units, const char *target) {
    build_with_host("app", "-O0", units, "int main(void) { if (major() >= 8) LAUNCH(0); }");
    return findings_of(shell(CHECK_JSON "app -t %s", target), "stub-kernel");
}

Test(advice, a_stub_is_first_blamed_on_a_build_that_lacks_the_gpu) {
    assert_contains(stub_advice("c75:k!80 plain", "8.0"),
                    "fix: add -gencode arch=compute_80,code=sm_80");
    assert_contains(stub_advice("c75 c90:k!90 plain", "8.0"),
                    "fix: change the test of the GPU in main");
    assert_contains(stub_advice("c75 c90:k!90 plain", "8.0"), "or add -gencode arch=compute_80");
    assert_lacks(stub_advice("c80 c90:k!90 plain", "8.0"), "-gencode");
}

Test(advice, a_suffix_is_mentioned_only_for_gpus_that_have_one) {
    assert_contains(stub_advice("c90:k!100 plain", "9.0"), "an a or f suffix");
    assert_lacks(stub_advice("c80 c90:k!90 plain", "8.0"), "suffix");
}

Test(advice, a_survey_blames_a_driver_only_on_gpus_that_it_could_serve) {
    struct ran ran = shell(CHECK_JSON "$CASES/new-sass-90 --driver 535");
    assert_finding(ran, "runtime-too-new", "will not start on 5.0, ");
    assert_finding(ran, "runtime-too-new", "build with CUDA 12.");
    assert_lacks(shell("fatscan $CASES/new-sass-90 --driver 535").out, "JetPack");
    assert_finding(shell(CHECK_JSON "$CASES/new-sass-90 --driver 390"), "runtime-too-new",
                   "fatscan plan --target GPUS`");
}

Test(advice, a_jetsons_driver_is_not_named_for_other_gpus) {
    WRITE_HOST("k.so", .machine = FS_MACHINE_AARCH64, .fatbin = "plain.fatbin",
               .needed = "libcudart.so.13");
    struct ran ran = shell(CHECK_JSON "k.so --no-deps -t 8.7,9.0 --driver 535");
    assert_finding(ran, "runtime-too-new", "on 8.7 with CUDA 12.2 on JetPack");
    assert_finding(ran, "runtime-too-new", "on 9.0 with driver 535");
}

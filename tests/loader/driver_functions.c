/* What host code asks of the driver, and which libcuda it gets. */
#include "cuda/functions.h"
#include "support/container.h"

TestSuite(driver_functions, .timeout = 60);

#define PROGRAM .kind = FS_FILE_EXECUTABLE
#define LINKED .needed = "libcuda.so.1"
#define STUB .soname = "libcuda.so.1", .exports = "cuInit", .code = FS_LITERAL("\xb8\x22\0\0\0\xc3")

static void expect_every_row_found(const char *table,
                                   const struct fs_function *(*find)(const char *)) {
    struct fs_span rest = file_bytes(fs_format(&test_arena, SOURCE_DIR "/data/%s", table));
    fs_take_until(&rest, "\n");
    while (rest.size) {
        struct fs_span row = fs_take_until(&rest, "\n"), name = fs_take_until(&row, "\t");
        const char *text = fs_copy_n(&test_arena, name.data, name.size);
        cr_assert_not_null(find(text), "%s is out of order in %s", text, table);
    }
}

Test(driver_functions, the_tables_are_in_order) {
    expect_every_row_found("driver-functions.tsv", fs_driver_function);
    expect_every_row_found("runtime-functions.tsv", fs_runtime_function);
    cr_assert_null(fs_driver_function("cuIni"));
    cr_assert_eq(fs_runtime_function("cudaMemcpyBatchAsync_ptsz")->since, FS_VERSION(12, 8));
}

Test(driver_functions, driver_functions_count_toward_the_oldest_driver) {
    WRITE_HOST("ext.so", GOOD, LINKED, .imports = "cuInit ~cuGreenCtxDestroy ?cuCtxGetDevice_v2");
    struct ran ran = shell(CHECK_JSON "ext.so --target H100@535,H100@550");
    assert_finding(ran, "undefined-symbol", "error [0] [] ext.so needs cuGreenCtxDestroy, which");
    assert_finding(ran, "undefined-symbol", "use driver 550 or later");
    assert_at(ran, "targets.0.verdict", "fails");
    assert_at(ran, "targets.1.verdict", "native");
    assert_at(ran, "targets.1.min_driver", "550");
    assert_status(shell(CHECK_JSON "ext.so --target H100@535 --no-deps"), 1);
}

Test(driver_functions, a_function_of_a_recent_release_passes_from_its_driver_on) {
    WRITE_HOST("app", PROGRAM, GOOD, LINKED, .imports = "cuMemGetLocationInfo");
    assert_status(shell(CHECK_JSON "app --target H100@610"), 1);
    assert_no_finding(shell(CHECK_JSON "app --target H100@615"), "undefined-symbol");
}

Test(driver_functions, an_unknown_function_needs_the_newest_driver_and_is_a_warning_there) {
    WRITE_HOST("app", PROGRAM, GOOD, LINKED, .imports = "cuYetToCome");
    WRITE_HOST("ext.so", GOOD, LINKED, .imports = "cuYetToCome");
    WRITE_HOST("k.dll", GOOD, .windows = true, .needed = "nvcuda.dll",
               .imports = "cuYetToCome:nvcuda.dll cuD3D11GetDevice:nvcuda.dll");
    static const char *const files[] = {"app", "ext.so", "k.dll"};
    for (size_t i = 0; i < FS_COUNT(files); i++) {
        struct ran ran = shell(CHECK "%s", files[i]);
        assert_status(ran, 0);
        assert_finding(ran, "undefined-symbol", "needs cuYetToCome from the driver, and fatscan");
        assert_status(shell(CHECK_JSON "%s --target H100@580", files[i]), 1);
    }
}

Test(driver_functions, other_undefined_names_are_not_taken_for_the_drivers) {
    WRITE_HOST("app", PROGRAM, GOOD, LINKED, .imports = "cure");
    assert_status(shell(CHECK "app"), 1);
    WRITE_HOST("unlinked", PROGRAM, GOOD, .imports = "cuYetToCome");
    assert_status(shell(CHECK "unlinked"), 1);
    WRITE_HOST("a.so", GOOD, .needed = "libcuda.so.1 libcufile.so.0", .imports = "cuFileRead");
    WRITE_HOST("b.so", GOOD, .needed = "libcuda.so.1 libmine.so", .imports = "cuMine");
    assert_no_finding(shell(CHECK_JSON "a.so b.so --target H100@580"), "undefined-symbol");
}

Test(driver_functions, so_they_do_on_windows) {
    WRITE_HOST("k.dll", GOOD, .windows = true, .needed = "nvcuda.dll",
               .imports = "cuGreenCtxDestroy:nvcuda.dll");
    struct ran ran = shell(CHECK_JSON "k.dll --target H100@537.58,H100@552.22");
    assert_finding(ran, "undefined-symbol", "error [0] [] k.dll needs cuGreenCtxDestroy");
    assert_at(ran, "targets.1.verdict", "native");
}

Test(driver_functions, a_lazy_call_may_be_guarded_by_the_drivers_version) {
    WRITE_HOST("bold", PROGRAM, GOOD, LINKED, .imports = "~cuGreenCtxDestroy");
    WRITE_HOST("wary", PROGRAM, GOOD, LINKED, .imports = "~cuGreenCtxDestroy cuDriverGetVersion");
    WRITE_HOST("wary.so", GOOD, LINKED, .imports = "~cuGreenCtxDestroy cuDriverGetVersion");
    assert_status(shell(CHECK_JSON "bold --target H100@535"), 1);
    assert_status(shell(CHECK_JSON "wary.so --target H100@535"), 1);
    struct ran ran = shell(CHECK_JSON "wary --target H100@535");
    assert_finding(ran, "undefined-symbol", "warning [0]");
    assert_status(ran, 0);
}

Test(driver_functions, a_library_that_defines_the_function_stands_in_for_the_driver) {
    WRITE_HOST("libshim.so", .exports = "cuGreenCtxDestroy");
    WRITE_HOST("ext.so", GOOD, .needed = "libshim.so", .rpath = "$ORIGIN",
               .imports = "cuGreenCtxDestroy");
    assert_no_finding(shell(CHECK_JSON "ext.so --target H100@535"), "undefined-symbol");
}

Test(driver_functions, a_driver_function_without_libcuda_is_a_warning) {
    WRITE_HOST("ext.so", GOOD, .imports = "cuTensorMapEncodeTiled");
    struct ran ran = shell(CHECK "ext.so");
    assert_finding(ran, "undefined-symbol", "warning [0] [] ext.so uses cuTensorMapEncodeTiled");
    assert_status(ran, 0);
    WRITE_HOST("app", PROGRAM, GOOD, .imports = "cuTensorMapEncodeTiled");
    assert_status(shell(CHECK "app"), 1);
    WRITE_HOST("ext.so", GOOD, .needed = "libk.so", .rpath = "$ORIGIN",
               .imports = "cuTensorMapEncodeTiled");
    assert_no_finding(shell(CHECK "ext.so"), "undefined-symbol");
    WRITE_HOST("libk.so", LINKED);
    assert_no_finding(shell(CHECK "ext.so"), "undefined-symbol");
}

Test(driver_functions, a_stub_on_the_files_own_path_fails) {
    WRITE_HOST("linked", PROGRAM, GOOD, LINKED, .runpath = "$ORIGIN/stubs");
    WRITE_HOST("opened", PROGRAM, GOOD, .needed = "libcudart.so.12",
               .rpath = "$ORIGIN:$ORIGIN/stubs");
    WRITE_HOST("libcudart.so.12", .soname = "libcudart.so.12");
    WRITE_HOST("stubs/libcuda.so", STUB);
    assert_status(shell(CHECK "linked opened stubs"), 0);
    PREPARE("ln -s libcuda.so stubs/libcuda.so.1");
    struct ran ran = shell(CHECK "linked");
    assert_finding(ran, "stub-driver", "error [0] [34] linked loads");
    assert_at(ran, "targets.0.verdict", "fails");
    assert_finding(shell(CHECK "opened"), "stub-driver", "error [0] [34]");
}

Test(driver_functions, a_stub_in_this_machines_environment_says_nothing_about_others) {
    WRITE_HOST("app", PROGRAM, GOOD, LINKED);
    WRITE_HOST("stubs/libcuda.so.1", STUB);
    assert_status(shell("LD_LIBRARY_PATH=stubs " CHECK "app"), 0);
    assert_status(shell(CHECK "app --lib-path stubs"), 1);
}

Test(driver_functions, a_stub_on_an_images_library_path_fails) {
    WRITE_HOST("root/app", PROGRAM, GOOD, LINKED);
    WRITE_HOST("root/stubs/libcuda.so.1", STUB);
    save_container("");
    assert_status(shell(CHECK "image.tar"), 0);
    save_container("\"LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu:/stubs\"");
    assert_status(shell(CHECK "image.tar"), 0);
    save_container("\"LD_LIBRARY_PATH=/stubs\"");
    struct ran ran = shell(CHECK "image.tar");
    assert_finding(ran, "stub-driver", "error [0] [34]");
    assert_at(ran, "targets.0.verdict", "fails");
}

Test(driver_functions, a_private_driver_in_a_package_is_a_warning) {
    WRITE_HOST("p/ext.so", GOOD, .needed = "libcuda-1a2b3c4d.so.570.86.15",
               .rpath = "$ORIGIN/libs");
    WRITE_HOST("p/libs/libcuda-1a2b3c4d.so.570.86.15", .exports = "cuInit");
    struct ran ran = shell("zip -qr p.zip p && " CHECK "p.zip");
    assert_finding(ran, "stub-driver", "warning [0] [803] ext.so loads");
    assert_finding(ran, "stub-driver", "libcuda-1a2b3c4d.so.570.86.15");
    assert_status(ran, 0);
}

/* These are compiled, because the result depends on what the host code does. */
static struct ran check_caller(const char *code, const char *flags) {
    WRITE_HOST("libk.so", GOOD);
    PREPARE("echo 'int cudaGraphGetId(void) { return 0; } int cudaDriverGetVersion(int *v) "
            "{ return 0; }' | cc -xc - -shared -fPIC -o libcudart.so.13; "
            "echo 'int cudaGraphGetId(void), cudaDriverGetVersion(int *); %s' | "
            "cc -xc - -xnone %s -o caller libcudart.so.13",
            code, flags);
    return shell(CHECK_JSON "caller libk.so --lib-path . --target H100@580,H100@595");
}

Test(driver_functions, a_runtime_call_that_main_reaches_needs_its_driver) {
    struct ran ran = check_caller("int main(void) { return cudaGraphGetId(); }", "");
    assert_finding(ran, "runtime-too-new", "error [0] [36] caller calls cudaGraphGetId");
    assert_at(ran, "targets.0.verdict", "partial");
    assert_at(ran, "targets.1.verdict", "native");
    assert_at(ran, "targets.1.min_driver", "590");
}

Test(driver_functions, a_runtime_call_that_nothing_reaches_needs_nothing) {
    struct ran ran = check_caller(
        "int unused(void) { return cudaGraphGetId(); } int main(void) { return 0; }", "");
    assert_no_finding(ran, "runtime-too-new");
    assert_at(ran, "targets.1.min_driver", "580");
}

Test(driver_functions, a_runtime_call_that_an_own_librarys_export_reaches_is_an_error) {
    struct ran ran = check_caller("int f(void) { return cudaGraphGetId(); }", "-shared -fPIC");
    assert_finding(ran, "runtime-too-new", "error [0] [36] caller calls cudaGraphGetId");
    ran = check_caller("int f(void) { int v; cudaDriverGetVersion(&v); "
                       "return v >= 13010 ? cudaGraphGetId() : 0; }",
                       "-shared -fPIC");
    assert_status(ran, 0);
}

Test(driver_functions, a_runtime_call_that_only_a_dependencys_export_reaches_is_a_warning) {
    check_caller("int f(void) { return cudaGraphGetId(); }", "-shared -fPIC");
    WRITE_HOST("user.so", GOOD, .needed = "caller");
    struct ran ran = shell(CHECK_JSON "user.so --lib-path . -t H100@580");
    assert_finding(ran, "runtime-too-new", "warning [0] [36] caller may call cudaGraphGetId");
    assert_status(ran, 0);
}

Test(driver_functions, a_runtime_call_that_may_be_avoided_is_a_warning) {
    check_caller("int f(void) { return cudaGraphGetId(); }", "-shared -fPIC");
    struct ran ran = shell(CHECK_JSON "caller libk.so --lib-path . -t H100@580 --third-party");
    assert_finding(ran, "runtime-too-new", "warning [0] [36] caller may call cudaGraphGetId");
    assert_status(ran, 0);
    ran = shell("cp caller libtorch_cuda.so; " CHECK_JSON "libtorch_cuda.so --target H100@580");
    assert_no_finding(ran, "runtime-too-new");
    ran = shell(CHECK_JSON "libtorch_cuda.so --target H100@580 --strict");
    assert_finding(ran, "runtime-too-new", "[36]");
    ran = check_caller("int main(void) { int v; cudaDriverGetVersion(&v); "
                       "return v >= 13010 ? cudaGraphGetId() : 0; }",
                       "");
    assert_status(ran, 0);
}

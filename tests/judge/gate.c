/* Own code, third-party packages, and the exceptions that either may have. */
#include "python/capability.h"
#include "support/fatbin_builder.h"
#include "support/packing.h"
#include "support/shapes.h"

#define UNITS "80 90:add mul norm, 80:nms"
#define EXPORTS                                                                                    \
    "void run_add(void) { LAUNCH(0); LAUNCH(1); LAUNCH(2); } void run_nms(void) { LAUNCH(3); }"

/* A wheel whose function run_nms fails on 9.0, and whose Python code reads the capability. */
static const char *stale_wheel(void) {
    build_with_host("w/ops/_C.so", "-shared", UNITS, EXPORTS);
    return wheel_of("w", "ops", true);
}

static void install(const char *wheel, const char *site) {
    PREPARE(
        "rm -rf %s; unzip -q %s -d %s; cd %s; find * -type f | sed 's/$/,,/' >../record;"
        "for info in *.dist-info; do mv ../record $info/RECORD; echo pip >$info/INSTALLER; done",
        site, wheel, site, site);
}

Test(gate, a_reached_gap_in_own_code_is_an_error_whatever_it_looks_like) {
    static const char *const units[] = {"80 90, 100a:k",
                                        "80 90, 80:gemm_sm80",
                                        "80 90:_Z1kILi8EEvPi, 75:_Z1kILi7EEvPi",
                                        "80 90, 80 86:k",
                                        "80 90, 100:k",
                                        "c80 c100:work k!100",
                                        "80 90, 80:ampere_sgemm_128x128"};
    for (size_t i = 0; i < FS_COUNT(units); i++) {
        build_with_host("w/k.so", "-shared", units[i],
                        "int look(void) { return major(); } void plain(void) { LAUNCH(0); }"
                        "void special(void) { LAUNCH(1); }");
        const char *wheel = wheel_of("w", "k", true);
        struct ran own = shell("fatscan %s -t 9.0", wheel);
        struct ran other = shell("fatscan %s -t 9.0 --third-party", wheel);
        cr_expect(own.status == 1 && other.status == 0, "%s", units[i]);
        assert_contains(own.out, "special()");
        assert_contains(other.out, "special()");
    }
}

Test(gate, an_own_package_is_told_of_the_other_gate_and_of_ignore_entries) {
    struct ran ran = shell("fatscan %s -t 9.0 | head -1", stale_wheel());
    assert_contains(ran.out, "--third-party");
    assert_contains(shell("fatscan ops-*.whl -t 9.0").out, "--format ignores");
    assert_lacks(shell("fatscan ops-*.whl -t 7.5").out, "--third-party");
}

Test(gate, both_gates_give_the_same_facts) {
    struct ran own = shell(CHECK_JSON "%s -t 9.0", stale_wheel());
    struct ran other = shell(CHECK_JSON "ops-*.whl -t 9.0 --third-party");
    static const char *const keys[] = {"failing_kernels", "failing_functions", "picks",
                                       "working_kernel_count", "failing_kernel_count"};
    for (size_t i = 0; i < FS_COUNT(keys); i++) {
        const char *path = fs_format(&test_arena, "files.0.results.0.%s", keys[i]);
        cr_expect_str_eq(text_at(own.out, path), text_at(other.out, path));
    }
    assert_at(own, "files.0.results.0.failing_functions", "[\"run_nms\"]");
    assert_at(other, "targets.0.except", "except 1 function");
    assert_at(other, "targets.0.exceptions.0.working_percent", "75");
    assert_contains(text_at(other.out, "findings"), "\"assumption\":\"package-chooses\"");
    EXPECT_EXIT(1, "ops-*.whl -t 9.0 --third-party --strict");
}

Test(gate, an_installer_makes_a_package_a_third_partys) {
    install(stale_wheel(), "site");
    EXPECT_EXIT(0, "site -t 9.0");
    assert_lacks(shell("fatscan site -t 9.0").out, "--own");
    EXPECT_EXIT(1, "site -t 9.0 --own OPS");
    EXPECT_EXIT(1, "site -t 9.0 --own ops --third-party");
    EXPECT_EXIT(3, "site -t 9.0 --own opps");
    PREPARE("tar cf site.tar site; echo 'own: ops' >own.yaml; echo 'third-party: yes' >other.yaml");
    EXPECT_EXIT(0, "site.tar -t 9.0");
    EXPECT_EXIT(1, "site -t 9.0 --config own.yaml");
    PREPARE("echo '{\"url\": \"file:///src\"}' >site/ops-1.dist-info/direct_url.json");
    struct ran local = shell("fatscan site -t 9.0");
    assert_status(local, 0);
    assert_contains(local.out, "--own ops");
    PREPARE("echo '{\"dir_info\": {\"editable\": true}}' >site/ops-1.dist-info/direct_url.json");
    EXPECT_EXIT(1, "site -t 9.0");
    PREPARE("rm site/*.dist-info/direct_url.json site/*.dist-info/INSTALLER");
    EXPECT_EXIT(1, "site -t 9.0");
    EXPECT_EXIT(0, "site -t 9.0 --config other.yaml");
}

Test(gate, a_frameworks_files_in_one_folder_are_a_third_partys) {
    build_with_host("lib/libtorch_cuda.so", "-shared", "80 90:a b c",
                    "void run(void) { if (major() > 3) LAUNCH(0); LAUNCH(1); LAUNCH(2); }");
    write_units_library("lib/libtorch_cuda_linalg.so", "80:solve");
    struct ran ran = shell("fatscan lib -t 9.0");
    assert_status(ran, 0);
    assert_contains(ran.out, "all of libtorch_cuda_linalg.so");
    EXPECT_EXIT(0, "%s -t 9.0", wheel_of("lib", "torch", false));
    EXPECT_EXIT(1, "%s -t 9.0 --own torch", wheel_of("lib", "torch", false));
    PREPARE("mkdir lib/other; mv lib/*linalg.so lib/other");
    EXPECT_EXIT(1, "lib -t 9.0");
}

Test(gate, a_package_that_never_reads_the_capability_has_no_exceptions) {
    static const struct {
        const char *code;
        int status;
    } cases[] = {
        {"", 1},
        {"int count(void) { int v; cudaDeviceGetAttribute(&v, 16, 0); return v; }", 1},
        {"int f(void) __asm__(\"_ZN3cub9SmVersionEv\"); int f(void) { return major(); }", 1},
        {"int look(void) { return major(); }", 0},
        {"int any(int which) { int v; cudaDeviceGetAttribute(&v, which, 0); return v; }", 0},
    };
    build_with_host("w/ops/_C.so", "-shared", UNITS, EXPORTS);
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        build_with_host("w/ops/other.so", "-shared", "80 90", cases[i].code);
        struct ran ran = shell("fatscan %s -t 9.0 --third-party", wheel_of("w", "ops", false));
        cr_expect_eq(ran.status, cases[i].status, "%s", cases[i].code);
        cr_expect_eq(strstr(ran.out, "never reads the GPU's") != NULL, cases[i].status);
    }
}

Test(gate, host_code_that_cannot_be_read_counts_as_reading_the_capability) {
    WRITE_HOST("w/k.so", .machine = FS_MACHINE_PPC64, .data = fatbins_of("80 90:a, 80:b"),
               .data_section = ".nv_fatbin");
    EXPECT_EXIT(0, "w -t 9.0 --third-party");
    EXPECT_EXIT(1, "w -t 9.0");
}

Test(gate, only_python_code_reads_the_capability) {
    static const char *const reading[] = {
        "cc = torch.cuda.get_device_capability()",
        "if x: return gpu.compute_capability",
        "run('nvidia-smi --query-gpu=compute_cap')",
        "print('x'); a = get_device_capability()",
        "p = get_device_properties(0)\nif p.major > 7: pass",
        "f'{get_device_capability()}'.split()",
    };
    static const char *const not_reading[] = {
        "# get_device_capability()",
        "def f():\n    r'''Needs\n    compute_capability 8.'''\n",
        "print(torch.cuda.get_device_capability())",
        "logger.info('%s', (get_device_capability(),\n 1))",
        "p = get_device_properties(0)  # major",
    };
    for (size_t i = 0; i < FS_COUNT(reading); i++)
        cr_expect(fs_python_reads_capability(fs_span_of(reading[i])), "%s", reading[i]);
    for (size_t i = 0; i < FS_COUNT(not_reading); i++)
        cr_expect_not(fs_python_reads_capability(fs_span_of(not_reading[i])), "%s", not_reading[i]);
}

Test(gate, a_quarter_of_the_templates_must_work) {
    static const struct {
        const char *core, *side;
        int status;
    } cases[] = {
        {"90:a", "80:b c d", 0},
        {"90:a", "80:b c d e", 1},
        {"90:a", "80:_Z1bILi1EEvv _Z1bILi2EEvv _Z1bILi3EEvv _Z1bILi4EEvv _Z1bILi5EEvv", 0},
        {"90:_Z1bILi1EEvv", "80:_Z1bILi2EEvv _Z1bILi3EEvv c", 1},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        write_units_library("w/core.so", cases[i].core);
        write_units_library("w/side.so", cases[i].side);
        EXPECT_EXIT(cases[i].status, "%s -t 9.0 --third-party", wheel_of("w", "k", true));
    }
    assert_contains(shell("fatscan k-*.whl -t 9.0 --third-party").out, "only 16% of the kernels");
}

Test(gate, nvidias_libraries_and_builds_not_taken_do_not_count_toward_the_quarter) {
    write_units_library("w/core.so", "90:a");
    write_units_library("w/side.so", "80:b c d e");
    write_units_library("w/libcublas.so.12", "90:f g h i j k");
    EXPECT_EXIT(1, "%s -t 9.0 --third-party", wheel_of("w", "k", true));
    write_units_library("v/k_sm90.so", "90:a, 80:b");
    write_units_library("v/k_sm80.so", "80:c d e f g h");
    EXPECT_EXIT(0, "%s -t 9.0 --third-party", wheel_of("v", "k", true));
}

Test(gate, other_errors_are_no_exceptions) {
    write_units_library("w/core.so", "80 90:a b c");
    write_units_library("w/side.so", "c90a:d, 100a:e");
    struct ran ran = shell(CHECK_JSON "%s -t 9.0@520,9.0 --third-party", wheel_of("w", "k", true));
    assert_finding(ran, "ptx-too-new", "error [0]");
    assert_lacks(findings_of(ran, "no-kernel-image"), "error [");
    assert_at(ran, "targets.1.verdict", "jit");
    assert_at(ran, "targets.0.min_driver", text_at(ran.out, "targets.1.min_driver"));
    write_units_library("w/libcublas.so.12", "80:f");
    EXPECT_EXIT(1, "%s -t 9.0 --third-party", wheel_of("w", "k", true));
}

Test(gate, a_library_without_code_must_not_be_linked_by_its_package_or_by_own_code) {
    write_units_library("w/core.so", "80 90:a b c");
    write_units_library("w/libside.so", "80:d");
    install(wheel_of("w", "k", true), "site");
    EXPECT_EXIT(0, "site -t 9.0");
    WRITE_HOST("other/user.so", .needed = "libside.so", .runpath = "$ORIGIN/..");
    install(wheel_of("other", "user", false), "site/more");
    EXPECT_EXIT(0, "site -t 9.0");
    EXPECT_EXIT(1, "site -t 9.0 --own user");
    WRITE_HOST("w/module.so", .needed = "libside.so", .runpath = "$ORIGIN");
    struct ran ran = shell("fatscan %s -t 9.0 --third-party --no-deps", wheel_of("w", "k", true));
    assert_status(ran, 1);
    assert_contains(ran.out, "module.so links libside.so");
    write_units_library("w/libside.so", "c80 c100:d!100");
    EXPECT_EXIT(0, "%s -t 9.0 --third-party", wheel_of("w", "k", true));
}

Test(gate, own_code_must_not_call_a_function_that_is_an_exception) {
    install(stale_wheel(), "site");
    WRITE_HOST("site/mine.so", .needed = "_C.so", .runpath = "$ORIGIN/ops", .imports = "run_add");
    EXPECT_EXIT(0, "site -t 9.0");
    WRITE_HOST("site/mine.so", .needed = "_C.so", .runpath = "$ORIGIN/ops", .imports = "run_nms");
    struct ran ran = shell("fatscan site -t 9.0");
    assert_status(ran, 1);
    assert_contains(ran.out, "mine.so calls run_nms() of _C.so");
    EXPECT_EXIT(1, "site/mine.so -t 9.0");
    EXPECT_EXIT(0, "site -t 9.0 --third-party");
}

Test(gate, an_own_program_that_avoids_the_function_does_not_call_it) {
    install(stale_wheel(), "site");
    for (int major = 8; major <= 9; major++) {
        build_with_host("site/app", "-Lsite/ops -l:_C.so -Wl,-rpath,'$ORIGIN/ops'", "80 90",
                        fs_format(&test_arena,
                                  "void run_nms(void); int main(void) { LAUNCH(0);"
                                  "if (major() == %d) run_nms(); }",
                                  major));
        EXPECT_EXIT(major == 9, "site -t 9.0");
        EXPECT_EXIT(major == 9, "site/app -t 9.0");
    }
}

Test(gate, avoided_and_unused_kernels_are_listed) {
    build_with_host("app", "", "80 90, 80:old spare",
                    "int main(void) { LAUNCH(0); if (major() == 8) LAUNCH(1); }");
    struct ran ran = shell(CHECK_JSON "app -t 9.0");
    assert_status(ran, 0);
    assert_at(ran, "files.0.results.0.avoided_kernels", "[\"old\"]");
    assert_at(ran, "files.0.results.0.unused_kernels", "[\"spare\"]");
    assert_contains(shell("fatscan app -t 9.0 -v").out, "avoided: old\n");
}

Test(gate, kernels_and_functions_are_told_by_target) {
    build_with_host("k.so", "-shared", "75 80 90, 75 80:old, 80 90:new",
                    "void a(void) { LAUNCH(0); } void b(void) { LAUNCH(1); }"
                    "void c(void) { LAUNCH(2); }");
    struct ran ran = shell(CHECK_JSON "k.so -t 9.0,7.5");
    assert_at(ran, "findings.0.kernels", "[\"old\"]");
    assert_at(ran, "findings.0.targets", "[0]");
    assert_at(ran, "findings.1.functions", "[\"c\"]");
}

Test(gate, ptx_in_data_beside_sass_is_compiled) {
    WRITE_HOST("k.so", GOOD, .data = fatbins_of("c80:main_kernel"));
    assert_at(shell(CHECK_JSON "k.so -t 9.0"), "targets.0.verdict", "jit");
    EXPECT_EXIT(1, "k.so -t 9.0 --fail-on jit");
}

Test(gate, ptx_that_is_never_launched_does_not_raise_the_oldest_driver) {
    build_with_host("app", "", "80 90, c80:spare", "int main(void) { LAUNCH(0); }");
    const char *old = text_at(shell(CHECK_JSON "app -t 8.0@470").out, "targets.0.min_driver");
    assert_at(shell(CHECK_JSON "app -t 8.0"), "targets.0.min_driver", old);
    build_with_host("app", "", "80 90, c80:used", "int main(void) { LAUNCH(0); LAUNCH(1); }");
    cr_expect_str_neq(text_at(shell(CHECK_JSON "app -t 8.0").out, "targets.0.min_driver"), old);
}

Test(gate, ptx_always_counts_in_a_file_without_sass) {
    build_with_host("app", "", "c80:used", "int main(void) { LAUNCH(0); }");
    const char *oldest = text_at(shell(CHECK_JSON "app -t 8.0").out, "targets.0.min_driver");
    build_with_host("app", "", "c80:spare", "int main(void) {}");
    assert_at(shell(CHECK_JSON "app -t 8.0"), "targets.0.min_driver", oldest);
}

Test(gate, a_dependencys_ptx_raises_the_oldest_driver_only_if_the_program_launches_it) {
    build_with_host("libk.so", "-shared", "80 90, c80:spare",
                    "void plain(void) { LAUNCH(0); } void spare(void) { LAUNCH(1); }");
    const char *oldest[2];
    for (int calls = 0; calls <= 1; calls++) {
        build_with_host("app", "-L. -lk -Wl,-rpath,'$ORIGIN'", "80 90:own",
                        fs_format(&test_arena,
                                  "void plain(void), spare(void);"
                                  "int main(void) { LAUNCH(0); plain(); %s }",
                                  calls ? "spare();" : ""));
        oldest[calls] = text_at(shell(CHECK_JSON "app -t 8.0").out, "targets.0.min_driver");
    }
    cr_expect_lt(strcmp(oldest[0], oldest[1]), 0, "%s, %s", oldest[0], oldest[1]);
}

Test(gate, accepted_exceptions_hide_no_new_failure) {
    PREPARE("echo 'ignore: {rule: jit, package: x, target: T4@535, reason: it is kept}' >old.yaml");
    shell("fatscan %s -t 9.0 --config old.yaml -f ignores >new.yaml", stale_wheel());
    const char *config = shell("cat new.yaml").out;
    assert_contains(config, "function: 'run_nms', kernel: 'nms', target: 9.0, reason: WHY");
    assert_contains(config, "{rule: jit, package: 'x', target: '7.5@535', reason: 'it is kept'}");
    EXPECT_EXIT(0, "ops-*.whl --config new.yaml");
    EXPECT_EXIT(1, "ops-*.whl --config new.yaml -t 10.0");
    static const char *const changes[][2] = {
        {UNITS, EXPORTS "void run_more(void) { LAUNCH(3); }"},
        {UNITS " roi",
         "void run_add(void) { LAUNCH(0); } void run_nms(void) { LAUNCH(3); LAUNCH(4); }"},
    };
    for (size_t i = 0; i < FS_COUNT(changes); i++) {
        build_with_host("w/ops/_C.so", "-shared", changes[i][0], changes[i][1]);
        EXPECT_EXIT(1, "%s --config new.yaml", wheel_of("w", "ops", true));
    }
}

Test(gate, a_programs_exception_is_accepted_by_kernel) {
    build_with_host("app", "", "80 90, 80:a b", "int main(void) { LAUNCH(0); LAUNCH(1); }");
    shell("fatscan app -t 9.0 -f ignores >new.yaml");
    assert_lacks(shell("cat new.yaml").out, "function");
    EXPECT_EXIT(0, "app --config new.yaml");
}

Test(gate, an_entry_may_name_functions_or_a_package) {
    static const struct {
        const char *keys;
        int status;
    } cases[] = {
        {"function: run_nms", 1}, {"function: [run_nms, 'run_more()']", 0},
        {"function: 'run_*'", 0}, {"package: Ops", 0},
        {"package: other", 1},
    };
    build_with_host("w/ops/_C.so", "-shared", UNITS, EXPORTS "void run_more(void) { LAUNCH(3); }");
    const char *wheel = wheel_of("w", "ops", true);
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        PREPARE("echo \"ignore: {%s, reason: r}\" >c.yaml", cases[i].keys);
        EXPECT_EXIT(cases[i].status, "%s -t 9.0 --config c.yaml", wheel);
    }
    PREPARE("echo 'ignore: {function: run_nms, reason: r}' >c.yaml");
    assert_at(shell(CHECK_JSON "%s -t 9.0 --config c.yaml", wheel), "findings.0.functions",
              "[\"run_more\"]");
}

Test(gate, diff_reports_what_newly_fails_although_it_is_an_exception) {
    PREPARE("mv %s old.whl; fatscan old.whl -t 9.0 --third-party -f json >old.json", stale_wheel());
    EXPECT_EXIT(0, "diff old.json old.whl");
    static const char *const changes[][3] = {
        {UNITS, EXPORTS "void run_more(void) { LAUNCH(3); }", "run_more"},
        {UNITS " roi", EXPORTS "void run_roi(void) { LAUNCH(4); }", "roi"},
        {"80 90:add nms norm, 80:mul", EXPORTS, "mul"},
    };
    for (size_t i = 0; i < 2 * FS_COUNT(changes); i++) {
        build_with_host("w/ops/_C.so", "-shared", changes[i / 2][0], changes[i / 2][1]);
        struct ran ran =
            shell("fatscan diff %s %s", i % 2 ? "old.json" : "-t 9.0 --third-party old.whl",
                  wheel_of("w", "ops", true));
        assert_status(ran, 1);
        assert_contains(ran.out, changes[i / 2][2]);
    }
    stale_wheel();
    write_units_library("w/ops/side.so", "80:extra");
    assert_contains(shell("fatscan diff old.json %s", wheel_of("w", "ops", true)).out,
                    "loss[kernel-lost] side.so");
}

Test(gate, a_static_runtime_that_cannot_be_read_may_be_asked_for_the_capability) {
    for (int is_nameless = 0; is_nameless < 2; is_nameless++) {
        build_with_host("w/_C.so",
                        fs_format(&test_arena,
                                  "-shared -s -fvisibility=hidden %s " SOURCE_DIR
                                  "/tests/launch/samples/runtime.cc",
                                  is_nameless ? "-DNAMELESS" : ""),
                        UNITS,
                        "\n#pragma GCC visibility push(default)\n" EXPORTS
                        "\n#pragma GCC visibility pop\n");
        EXPECT_EXIT(!is_nameless, "%s -t 9.0 --third-party", wheel_of("w", "ops", false));
    }
}

Test(gate, a_small_library_may_get_the_capability_through_several_helpers) {
    build_with_host("libk.so", "-shared -O0", "80 90:plain, 90:special",
                    "void *malloc(unsigned long);"
                    "struct context { char name[256]; int major; };"
                    "static int detect(void) { return major(); }"
                    "void *create(void) {"
                    "    struct context *made = malloc(sizeof *made);"
                    "    made->major = detect();"
                    "    return made;"
                    "}"
                    "void run(struct context *given) {"
                    "    if (given->major >= 9) LAUNCH(1); else LAUNCH(0);"
                    "}");
    EXPECT_EXIT(0, "libk.so -t 8.0");
}

/* tp/libtp.so fails in run_nms. Of its two callers, only the program avoids that. */
static void build_callers(const char *library, const char *program) {
    build_with_host("tp/libtp.so", "-shared", UNITS, "int look(void) { return major(); }" EXPORTS);
    PREPARE("mkdir -p own; link='-Ltp -ltp -Wl,-rpath,'$PWD/tp' -Wl,--allow-shlib-undefined';"
            "echo 'void run_nms(void); void f(void) { run_nms(); }' | gcc -xc -shared -fPIC - -o "
            "own/%s $link;"
            "echo 'void run_add(void), run_nms(void); int look(void); int main(void) { run_add(); "
            "if (look() < 9) run_nms(); }' | gcc -xc - -o own/%s $link",
            library, program);
}

Test(gate, a_program_that_avoids_a_function_does_not_speak_for_a_library_that_calls_it) {
    build_callers("mine.so", "tool");
    EXPECT_EXIT(0, "own/tool -t 9.0");
    EXPECT_EXIT(1, "own -t 9.0");
    PREPARE("mkdir tp-1.dist-info; echo tp/libtp.so,, >tp-1.dist-info/RECORD; echo pip "
            ">tp-1.dist-info/INSTALLER;"
            "printf 'Name: tp\\nVersion: 1\\n' >tp-1.dist-info/METADATA");
    EXPECT_EXIT(1, ". -t 9.0");
    PREPARE("rm own/mine.so");
    EXPECT_EXIT(0, ". -t 9.0");
}

Test(gate, a_binding_that_is_named_after_a_known_library_is_own_code) {
    static const char *const names[] = {"cusparse.so", "nccl.abi3.so", "libcublas.so"};
    for (size_t i = 0; i < FS_COUNT(names); i++) {
        build_with_host(names[i], "-shared", UNITS,
                        i < 2 ? EXPORTS : EXPORTS "void PyInit_libcublas(void) {}");
        EXPECT_EXIT(1, "%s -t 9.0", names[i]);
    }
}

Test(gate, an_instance_that_is_exported_for_other_files_is_reached) {
    build_with_host("k.so", "-shared", "80 90:_Z1kIfEvv, 80:_Z1kIdEvv",
                    "int look(void) { return major(); } void single(void) { LAUNCH(0); }"
                    "__attribute__((weak)) void twice(void) { LAUNCH(1); }");
    struct ran ran = shell("fatscan k.so -t 9.0");
    assert_status(ran, 1);
    assert_contains(ran.out, "twice()");
}

Test(gate, own_files_with_different_kernels_are_no_alternatives) {
    write_units_library("w/k_sm80.so", "80:nms");
    write_units_library("w/k_sm90.so", "90:attend");
    EXPECT_EXIT(1, "%s -t 9.0", wheel_of("w", "k", true));
    write_units_library("w/k_sm90.so", "90:attend nms");
    EXPECT_EXIT(0, "%s -t 9.0", wheel_of("w", "k", true));
}

Test(gate, a_whole_build_is_chosen_before_one_with_exceptions) {
    build_with_host("w/k_sm80.so", "-shared", UNITS, EXPORTS);
    build_with_host("w/k_sm90.so", "-shared", "90:add mul norm, 90:nms", EXPORTS);
    struct ran ran = shell("fatscan %s -t 9.0 --third-party", wheel_of("w", "k", true));
    assert_status(ran, 0);
    assert_lacks(ran.out, "except");
}

Test(gate, a_compilers_cache_counts_if_it_is_what_was_named) {
    write_units_library("home/.triton/cache/k/a.so", "80");
    write_units_library("home/b.so", "90");
    EXPECT_EXIT(0, "home -t 9.0");
    EXPECT_EXIT(1, "home/.triton/cache/k -t 9.0");
}

Test(gate, accepting_one_instance_does_not_accept_the_next) {
    const char *code = "void run(void) { LAUNCH(0); LAUNCH(1); LAUNCH(2); }";
    build_with_host("old/k.so", "-shared", "80 90:work _Z1kIfEvv, 80:_Z1kIdEvv", code);
    build_with_host("new/k.so", "-shared", "80 90:work, 80:_Z1kIiEvv _Z1kIdEvv", code);
    PREPARE("fatscan old -t 9.0 -f ignores | sed s/WHY/meant/ >accepted.yaml");
    EXPECT_EXIT(0, "old --config accepted.yaml");
    EXPECT_EXIT(1, "new --config accepted.yaml");
    EXPECT_EXIT(1, "diff old new -t 9.0");
}

Test(gate, a_trap_behind_a_bounds_check_is_a_gap_if_the_newest_image_does_work_instead) {
    EXPECT("partial", "a", "c75 c80:work k?80", "-t 7.5");
    EXPECT("partial", "a", "c75 c80 c90:work k?90", "-t 7.5");
    EXPECT("jit", "a", "c75 c80:work k?1000", "-t 7.5");
}

Test(gate, each_broken_kernel_of_own_code_is_named) {
    build_with_host(
        "k.so", "-shared", "75 80 90, 90a:meant, 75 90:stale",
        "void a(void) { LAUNCH(0); } void b(void) { LAUNCH(1); } void c(void) { LAUNCH(2); }");
    assert_contains(shell("fatscan k.so -t 7.5,8.0").out, "stale\n");
}

Test(gate, a_pasted_entry_names_its_function_and_so_does_the_verdict) {
    build_with_host("old/k.so", "-shared", UNITS, EXPORTS);
    build_with_host("new/k.so", "-shared", UNITS, EXPORTS "void later(void) { LAUNCH(3); }");
    const char *entry = text_at(shell(CHECK_JSON "old -t 9.0").out, "findings.0.ignore_entry");
    scratch_file(".fatscan.yaml", fs_span_of(fs_format(&test_arena, "ignore:\n%s\n", entry)));
    assert_contains(shell("fatscan old -t 9.0").out, "✓ native, except run_nms() (accepted)");
    EXPECT_EXIT(1, "new -t 9.0");
}

Test(gate, a_package_of_images_for_other_gpus_is_idle_beside_one_that_runs) {
    PREPARE("mkdir store");
    scratch_file("store/gemm.fatbin", fatbins_of("100f:gemm"));
    scratch_file("store/attend.fatbin", fatbins_of("100f:attend"));
    scratch_file("store/helpers.bc", FS_LITERAL("BC\xc0\xde"));
    write_units_library("w/k.so", "90");
    const char *store = wheel_of("store", "store", false);
    EXPECT_EXIT(1, "%s -t 9.0 --third-party", store);
    EXPECT_EXIT(0, "%s %s -t 9.0 --third-party", store, wheel_of("w", "k", false));
    EXPECT_EXIT(1, "*.whl -t 9.0");
}

Test(gate, a_body_that_the_compiler_dropped_from_its_own_sass_was_dead) {
    EXPECT("native", "a", "80 c80:work k^", "-t 8.0");
    EXPECT("partial", "a", "80 c90:work k^", "-t 8.0");
}

Test(gate, amd_code_is_a_warning_only_in_a_package_without_cuda_code) {
    WRITE_HOST("w/libk_rocm.so", .data = FS_LITERAL("code"), .data_section = ".hip_fatbin");
    const char *rocm = wheel_of("w", "rocm", false);
    write_units_library("w/libk_cuda.so", "90");
    const char *both = wheel_of("w", "both", false);
    EXPECT_EXIT(0, "%s -t 9.0 --fail-on warning", both);
    struct ran ran = shell("mkdir d; cp %s %s d; " CHECK_JSON "d -t 9.0", rocm, both);
    assert_finding(ran, "not-checked", "rocm-1-py3");
    assert_lacks(findings_of(ran, "not-checked"), "both-1-py3");
}

#include "commands/doctor/doctor.h"
#include "base/text.h"
#include "python/imports.h"
#include "report/formats/conflicts.h"
#include "support/command.h"
#include "support/host_builder.h"

/*
 * A machine of the test's own: a driver in drv/, and toolkits in old/ and new/ whose compilers
 * leave a file behind if they are run. The real machine's toolkits may show up after these.
 */
#define MACHINE                                                                                    \
    "mkdir -p drv old/bin new/bin new/lib64 && cp " BUILD_DIR "/tests/libfake_driver.so "          \
    "drv/libcuda.so.580.65.06 && ln -sf libcuda.so.580.65.06 drv/libcuda.so.1 && "                 \
    "tool() { printf '#!/bin/sh\\ntouch ran\\n#Cuda compilation tools, release %%s, V\\n' $2 >$1;" \
    " chmod +x $1; } && tool old/bin/nvcc 10.1 && tool old/bin/ptxas 10.1 && "                     \
    "tool new/bin/nvcc 12.4 && tool new/bin/ptxas 12.4 && "                                        \
    "touch new/bin/nvcc.profile new/lib64/libcudart.so.12.4.127 && "                               \
    "ln -sf libcudart.so.12.4.127 new/lib64/libcudart.so.12 && "                                   \
    "here() { env -i LD_LIBRARY_PATH=drv PATH=new/bin FAKE_CUDA=13000 "                            \
    "FAKE_GPUS='NVIDIA H100 80GB HBM3=90,Tesla T4=75,Tesla T4=75' \"$@\"; } && "                   \
    "FATSCAN=" BUILD_DIR "/fatscan && "

static json_t *tool_at(const char *json, const char *path) {
    json_t *tools = json_at(json, "tools");
    for (size_t i = 0; i < json_array_size(tools); i++)
        if (strstr(json_string_value(json_object_get(json_array_get(tools, i), "path")), path))
            return json_array_get(tools, i);
    cr_assert_fail("no %s in:\n%s", path, json);
    return NULL;
}

static const char *field_of(const char *json, const char *path, const char *key) {
    return json_string_value(json_object_get(tool_at(json, path), key)) ?: "null";
}

Test(doctor, lists_gpus_driver_and_tools_and_runs_none) {
    struct ran ran = shell(MACHINE "here LD_LIBRARY_PATH=drv:new/lib64 PATH=new/bin:old/bin "
                                   "$FATSCAN doctor -f json && test ! -e ran");
    assert_status(ran, 0);
    cr_assert_str_eq(text_at(ran.out, "driver.version"), "580.65.06");
    cr_assert_str_eq(text_at(ran.out, "driver.cuda"), "13.0");
    cr_assert_str_eq(text_at(ran.out, "gpus.2"), "{\"name\":\"Tesla T4\",\"capability\":\"7.5\"}");
    cr_assert_str_eq(field_of(ran.out, "new/bin/nvcc", "picked_by"), "PATH");
    cr_assert_str_eq(field_of(ran.out, "old/bin/nvcc", "picked_by"), "null");
    cr_assert_str_eq(field_of(ran.out, "old/bin/ptxas", "version"), "10.1");
    cr_assert_str_eq(field_of(ran.out, "new/lib64/libcudart", "version"), "12.4");
    cr_assert_str_eq(field_of(ran.out, "new/lib64/libcudart", "picked_by"), "LD_LIBRARY_PATH");
}

Test(doctor, works_without_a_gpu_and_says_so) {
    struct ran ran = shell(MACHINE "here FAKE_GPUS= $FATSCAN doctor");
    assert_status(ran, 0);
    assert_contains(ran.out, "No GPU: the driver says: no CUDA-capable device is detected (100)");
    assert_lacks(ran.out, "do not conflict");
    assert_contains(ran.out, "new/bin/nvcc");
    ran = shell(MACHINE "here FAKE_GPUS= $FATSCAN doctor $CASES/sass-90");
    assert_status(ran, 3);
    ran = shell(MACHINE "here FAKE_GPUS= $FATSCAN $CASES/sass-90 --target local");
    assert_status(ran, 3);
    assert_contains(ran.err, "no usable GPU");
}

Test(doctor, a_linked_nvcc_runs_the_ptxas_on_path) {
    struct ran ran = shell(MACHINE "mkdir bin && ln -s ../new/bin/nvcc bin && "
                                   "here PATH=bin:old/bin $FATSCAN doctor");
    assert_status(ran, 1);
    assert_contains(ran.out, "error[ptxas-mismatch] nvcc 12.4 runs old/bin/ptxas of CUDA 10.1");
}

Test(doctor, a_wrapped_nvcc_keeps_its_own_ptxas) {
    struct ran ran =
        shell(MACHINE "mkdir bin && printf '#!/bin/sh\\nexec %%s/new/bin/nvcc \"$@\"\\n' "
                      "\"$PWD\" >bin/nvcc && chmod +x bin/nvcc && "
                      "here PATH=bin:old/bin CUDA_HOME=old $FATSCAN doctor");
    assert_status(ran, 0);
    assert_contains(ran.out, "warning[ptxas-mismatch] PATH gives nvcc 12.4 but ptxas 10.1");
    assert_contains(ran.out, "warning[home-mismatch]");
}

Test(doctor, finds_python_packages_in_an_environment) {
    struct ran ran = shell(MACHINE "lib='v[1]/lib/python3.12/site-packages/nvidia/cu13/lib' && "
                                   "mkdir -p $lib && touch $lib/libcudart.so.13 && "
                                   "here 'VIRTUAL_ENV=v[1]' $FATSCAN doctor -f json");
    cr_assert_str_eq(field_of(ran.out, "v[1]/lib", "version"), "13");
}

Test(doctor, checks_paths_against_each_model) {
    struct ran ran =
        shell(MACHINE "here $FATSCAN doctor $CASES/plain.fatbin $CASES/bare-90.cubin -f json");
    assert_status(ran, 1);
    cr_assert_eq(json_array_size(json_at(ran.out, "targets")), 2);
    cr_assert_str_eq(text_at(ran.out, "targets.0.verdict"), "native");
    cr_assert_str_eq(text_at(ran.out, "targets.1.verdict"), "fails");
    cr_assert_str_eq(text_at(ran.out, "targets.1.driver"), "580.65.06");
}

Test(doctor, the_local_target_takes_the_machines_driver_or_a_given_one) {
    struct ran ran = shell(MACHINE "here $FATSCAN plan -t local,LOCAL@535 -f json");
    assert_status(ran, 0);
    cr_assert_str_eq(text_at(ran.out, "targets.1.driver"), "580.65.06");
    cr_assert_str_eq(text_at(ran.out, "targets.2.driver"), "535");
    /* A name that does not fit what the library reports is not believed. */
    ran = shell(MACHINE "here FAKE_CUDA=12060 FAKE_GPUS=Orin=87 $FATSCAN plan -t local -f json");
    cr_assert_str_eq(text_at(ran.out, "targets.0.driver"), "CUDA 12.6");
}

Test(doctor, a_driver_that_will_not_start_is_an_error) {
    static const char *const cases[][2] = {
        {"34", "stub"}, {"803", "reboot"}, {"999", "dmesg"}, {"802", "fatscan explain 802"}};
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct ran ran = shell(MACHINE "here FAKE_ERROR=%s $FATSCAN doctor", cases[i][0]);
        assert_status(ran, 1);
        assert_contains(ran.out, cases[i][1]);
    }
}

/* "error runtime-too-new; warning ...". Tools of version 0 are absent. */
static const char *conflicts_of(const char *target, fs_version nvcc_version, fs_version runtime,
                                const char *setting) {
    struct fs_tool ptxas = {FS_TOOL_PTXAS, "ptxas", "cuda", nvcc_version, true, "PATH", NULL};
    struct fs_tool nvcc = {FS_TOOL_NVCC, "nvcc", "cuda", nvcc_version, true, "PATH", &ptxas};
    struct fs_tool cudart = {FS_TOOL_RUNTIME, "libcudart", "cuda", runtime, true,
                             "ld.so.conf",    NULL};
    struct fs_diagnosis diagnosis = {.driver = {.path = "libcuda"},
                                     .tools = {.nvcc = nvcc_version ? &nvcc : NULL}};
    *FS_PUSH(&test_arena, diagnosis.tools.all) = &cudart;
    *FS_PUSH(&test_arena, diagnosis.environment) = setting;
    struct fs_error error;
    cr_assert(fs_targets_parse(&test_arena, target, NULL, &diagnosis.driver.gpus, &error));
    fs_diagnose(&test_arena, &diagnosis);
    fs_strings names = {0};
    FS_EACH(conflict, diagnosis.conflicts)
        *FS_PUSH(&test_arena, names) =
            fs_format(&test_arena, "%s %s", fs_severity_name(conflict->severity),
                      fs_conflict_name(conflict->kind));
    return fs_join(&test_arena, names, "; ");
}

Test(doctor, conflicts_with_the_driver_and_the_gpu) {
    cr_expect_str_eq(conflicts_of("T4@550", 1204, 1209, "CUDA_VERSION=12.9.1"), "");
    cr_expect_str_eq(conflicts_of("T4@535", 0, 1300, ""), "error runtime-too-new");
    cr_expect_str_eq(conflicts_of("T4@535", 1300, 0, ""), "error runtime-too-new");
    cr_expect_str_eq(conflicts_of("T4@535", 0, 0, "CUDA_VERSION=13.0.1"),
                     "error container-too-new");
    cr_expect_str_eq(conflicts_of("T4@535", 1204, 0, ""), "warning ptx-too-new");
    cr_expect_str_eq(conflicts_of("P100@580,P100@580", 1300, 0, ""), "warning toolkit-mismatch");
    cr_expect_str_eq(conflicts_of("T4@580", 0, 0, "CUDA_FORCE_PTX_JIT=1"), "warning jit-override");
}

Test(doctor, a_rule_of_the_check_is_told_in_the_checks_words) {
    /* This machine, the check that finds the same, and what both must say. */
    static const char *const cases[][3] = {
        {"FAKE_GPUS=B200=100", "-t 10.0 --toolkit 12.4",
         "warning[toolkit-mismatch] CUDA 12.4 cannot compile for 10.0 (\"Unsupported gpu"},
        {"FAKE_GPUS=H100=90 FAKE_CUDA=12020", "-t 9.0@535",
         "only PTX for 9.0, and the PTX is ISA 8.4; driver 535 reads up to 8.2"},
        {"FAKE_GPUS=T4=75 FAKE_CUDA=11040", "-t 7.5@470",
         " runtime, which will not start on 7.5 with driver 470"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        assert_contains(shell(MACHINE "here %s $FATSCAN doctor", cases[i][0]).out, cases[i][2]);
        assert_contains(shell("fatscan $CASES/sass-61-75-86-ptx-86 %s", cases[i][1]).out,
                        cases[i][2]);
    }
}

Test(doctor, a_kernel_module_without_its_library) {
    struct fs_diagnosis diagnosis = {.driver = {.kernel_version = "535.104.05", .problem = "none"}};
    fs_diagnose(&test_arena, &diagnosis);
    cr_assert_eq(diagnosis.conflicts.count, 1);
    assert_contains(fs_conflict_words(&test_arena, &diagnosis, diagnosis.conflicts.items).fix,
                    "--gpus all");
}

/* `app` needs `shared`, which runs on an H100, and may use `broken`, which does not. */
#define ENVIRONMENT                                                                                \
    MACHINE "S=v/lib/python3.12/site-packages && mkdir -p v/bin && touch v/pyvenv.cfg && "         \
            "ln -sf /bin/true v/bin/python && wheel() { mkdir -p $S/$2 $S/$1-1.dist-info && "      \
            "cp $CASES/bare-$3.cubin $S/$2/k.cubin && printf \"$4\" >$S/$2/__init__.py && "        \
            "printf \"$2/__init__.py,,\\n$2/k.cubin,,\\n\" >$S/$1-1.dist-info/RECORD && "          \
            "printf \"Name: $1\\n$5\" >$S/$1-1.dist-info/METADATA; } && "                          \
            "wheel my_app app 90 'def f():\\n  import space.broken' "                              \
            "'Requires-Dist: Shared>=1\\nRequires-Dist: broken; extra == \"x\"\\n' && "            \
            "wheel shared space/shared 90 '' && wheel broken space/broken 80 '' && "               \
            "wheel careless careless 90 'from space import broken' && "                            \
            "doctor() { here FAKE_GPUS=H100=90 $ACTIVE $FATSCAN doctor \"$@\"; } && "

Test(doctor, checks_the_active_environment_or_an_interpreters) {
    static const char *const lines[] = {"ACTIVE=VIRTUAL_ENV=v; doctor",
                                        "ACTIVE=CONDA_PREFIX=v; doctor", "doctor v/bin/python"};
    for (size_t i = 0; i < FS_COUNT(lines); i++) {
        struct ran ran = shell(ENVIRONMENT "%s", lines[i]);
        assert_status(ran, 1);
        assert_contains(ran.out, "error[no-kernel-image]");
    }
    struct ran ran = shell(ENVIRONMENT "mkdir -p base/pkgs base/lib; cp $CASES/bare-80.cubin "
                                       "base/pkgs; ACTIVE=CONDA_PREFIX=base; doctor");
    assert_status(ran, 0);
    assert_contains(ran.out, "which has no CUDA code");
}

Test(doctor, a_package_is_checked_with_what_it_loads_and_no_more) {
    struct ran ran = shell(ENVIRONMENT "ACTIVE=VIRTUAL_ENV=v; doctor My-App -f json");
    assert_status(ran, 0);
    cr_assert_str_eq(text_at(ran.out, "loaded_packages"), "[\"my-app\",\"shared\"]");
    assert_status(shell(ENVIRONMENT "doctor v/bin/python app"), 0);
    assert_status(shell(ENVIRONMENT "doctor v/bin/python careless"), 1);
    ran = shell(ENVIRONMENT "doctor v/bin/python absent");
    assert_status(ran, 3);
    assert_contains(ran.err, "no such package");
}

Test(doctor, a_script_is_followed_and_never_run) {
    scratch_file("train.py", FS_LITERAL("import os, helper\nos.system('touch ran')\n"));
    assert_status(shell(ENVIRONMENT "echo import app >helper.py; doctor v/bin/python train.py"), 0);
    assert_status(
        shell(ENVIRONMENT
              "printf 'if x:\\n import space.broken' >helper.py; printf '#!%%s/v/bin/python\\n"
              "import helper' \"$PWD\" >tool; doctor ./tool"),
        1);
    assert_status(shell(ENVIRONMENT
                        "cp $CASES/bare-80.cubin k.so; echo 'CDLL(\"./k.so\")' >helper.py;"
                        "doctor v/bin/python train.py"),
                  1);
    assert_status(shell(ENVIRONMENT ": >helper.py; doctor v/bin/python train.py"), 3);
    assert_status(shell("test ! -e ran"), 0);
}

/* An environment that runs, and outside it the package `kern` in p/code, which does not. */
#define PROJECT                                                                                    \
    ENVIRONMENT "rm -r $S/space/broken $S/broken-1.dist-info; mkdir -p p/code/kern "               \
                "$S/dist-1.dist-info && "                                                          \
                "touch p/code/kern/__init__.py && cp $CASES/bare-80.cubin p/code/kern/_C.so && "   \
                "echo dist.pth,, >$S/dist-1.dist-info/RECORD && echo import app, kern >train.py "  \
                "&& P=$PWD/p/code && "                                                             \
                "hook() { echo import _editable_dist >$S/dist.pth; echo \"$1\" "                   \
                ">$S/_editable_dist.py; } && "

Test(doctor, sees_each_form_of_editable_install) {
    static const char *const forms[] = {
        "printf '# a comment\\r\\n%s \\r\\n' $P >$S/dist.pth",
        "echo ../../../../p/code >$S/dist.pth",
        "echo \"import sys; sys.path.append('$P')\" >$S/dist.pth",
        "mv $P/kern $P/src; hook \"MAPPING = {'kern': '$P/src'} # isn't '/'\"",
        "hook \"F.map_module('kern', '$P/kern/__init__.py')\"",
        "mv $P/kern/_C.so $P/kern.abi3.so; rm -r $P/kern; hook \"MAPPING = {'kern': '$P/kern'}\"",
        "rm $P/kern/__init__.py; hook \"Finder('dist', {'kern'}, '$P', ['/bin/sh'])\"",
    };
    static const char *const subjects[] = {"", "kern", "dist", "train.py"};
    assert_status(shell(PROJECT "doctor v/bin/python"), 0);
    assert_status(shell(PROJECT "echo $P >$S/dist.pth; doctor v"), 1);
    for (size_t i = 0; i < FS_COUNT(forms); i++)
        for (size_t j = 0; j < FS_COUNT(subjects); j++) {
            struct ran ran =
                shell("rm -rf p v; " PROJECT "%s; doctor v/bin/python %s", forms[i], subjects[j]);
            cr_expect(ran.status == 1 && strstr(ran.out, "error[no-kernel-image]"),
                      "%s for '%s':\n%s%s", forms[i], subjects[j], ran.out, ran.err);
        }
}

Test(doctor, pythonpath_adds_its_packages_and_not_the_build_files_beside_them) {
    struct ran ran =
        shell(PROJECT
              "ACTIVE='PYTHONPATH=p/code PATH=v/bin'; ln -sf python v/bin/python3; doctor -f json");
    assert_status(ran, 1);
    assert_contains(text_at(ran.out, "added_paths.0"), "/p/code/kern");
    cr_assert_str_eq(text_at(ran.out, "files.2.third_party"), "false");
    assert_status(shell(PROJECT "ACTIVE=PYTHONPATH=p; rm $P/kern/__init__.py; doctor v/bin/python"),
                  1);
    assert_status(shell(PROJECT
                        "ACTIVE=PYTHONPATH=p/code; cp $P/kern/_C.so $P/k.o; mv $P/kern $P/build;"
                        "rm $P/build/__init__.py; doctor v/bin/python"),
                  0);
}

Test(doctor, packages_that_are_installed_on_pythonpath_keep_their_requirements) {
    struct ran ran = shell(ENVIRONMENT "mkdir t; mv $S/* t; touch t/shared-1.dist-info/INSTALLER;"
                                       "ACTIVE=PYTHONPATH=t; doctor v/bin/python my-app -f json");
    assert_status(ran, 0);
    cr_assert_str_eq(text_at(ran.out, "loaded_packages"), "[\"my-app\",\"shared\"]");
}

Test(doctor, requirements_are_held_against_the_first_copy_on_the_import_path) {
    static const char line[] = ENVIRONMENT
        "rm -rf $S/space/broken $S/broken-*; mkdir -p t;"
        "S=t wheel p p 90 '' 'Requires-Dist: torch==%s\\n'; touch t/p-1.dist-info/INSTALLER;"
        "wheel torch torch 90 '' 'Version: 2.8\\n'; %s ACTIVE=PYTHONPATH=t; doctor v/bin/python";
    assert_status(shell(line, "2.8", ""), 0);
    assert_contains(shell(line, "2.4", "").out, "error[version-conflict]");
    const char *earlier = "S=t wheel torch torch 90 '' 'Version: 2.4\\n';";
    assert_status(shell(line, "2.4", earlier), 0);
    assert_contains(shell(line, "2.8", earlier).out, "error[version-conflict]");
}

Test(doctor, an_editable_install_keeps_its_requirements_and_is_own_code) {
    static const char line[] = PROJECT
        "echo $P >$S/dist.pth; cp $CASES/bare-90.cubin $P/kern/_C.so;"
        "echo pip >$S/dist-1.dist-info/INSTALLER; wheel torch torch 90 '' 'Version: 2.8\\n';"
        "echo 'Requires-Dist: torch==%s' >$S/dist-1.dist-info/METADATA; doctor v/bin/python %s";
    assert_contains(shell(line, "2.4", "").out, "error[version-conflict]");
    assert_contains(shell(line, "2.4", "dist").out, "error[version-conflict]");
    struct ran ran = shell(line, "2.8", "kern -f json");
    assert_status(ran, 0);
    cr_assert_str_eq(text_at(ran.out, "files.0.third_party"), "false");
}

Test(doctor, imports_are_told_from_comments_and_strings) {
    struct fs_python_imports imports = fs_python_imports(
        &test_arena,
        FS_LITERAL(
            "\"\"\"\nimport no\n\"\"\"\nimport a.b as no, c # import no\r\nx = 'it\\'s'; import d\n"
            "from ..e import (f as no,\n  g)\ntry: import h\nraise X from no\n"
            "importlib.import_module('i')\nfrom . \\\n import j\n"));
    fs_strings names = {0};
    FS_EACH(import, imports.modules)
        *FS_PUSH(&test_arena, names) =
            fs_format(&test_arena, "%.*s%s%s", (int)import->levels_up, "...", import->module,
                      import->is_indented ? "?" : "");
    cr_assert_str_eq(fs_join(&test_arena, names, " "), "a.b c d ..e ..e.f ..e.g h? i . .j");
}

Test(doctor, a_program_is_not_blamed_for_a_runtime_or_compiler_that_it_does_not_use) {
    const char *machine = MACHINE "touch drv/libcudart.so.99; tool new/bin/nvcc 13.0; "
                                  "here FAKE_GPUS=H100=90 FAKE_CUDA=12040 $FATSCAN doctor";
    assert_status(shell("%s", machine), 1);
    struct ran ran = shell("%s $CASES/bare-90.cubin", machine);
    assert_status(ran, 0);
    assert_lacks(ran.out, "the CUDA 99 runtime");
    ran = shell("mkdir v; cp $CASES/bare-90.cubin v;" MACHINE
                "tool new/bin/nvcc 13.0; here VIRTUAL_ENV=v "
                "FAKE_GPUS=H100=90 FAKE_CUDA=12040 $FATSCAN doctor");
    assert_status(ran, 0);
    assert_contains(ran.out, "warning[runtime-too-new] a program that nvcc 13.0 builds");
}

#define H100 MACHINE "doctor() { here FAKE_GPUS=H100=90 $ACTIVE $FATSCAN doctor \"$@\"; } && "
#define PROGRAM .kind = FS_FILE_EXECUTABLE, .fatbin = "plain.fatbin"
#define LIBRARY .kind = FS_FILE_SHARED_LIBRARY
#define NEEDS_NEW_CXX                                                                              \
    .fatbin = "plain.fatbin", .needed = "libstdc++.so.6", .imports = "f@GLIBCXX_9.9:libstdc++.so.6"

Test(doctor, this_machines_glibc_must_be_new_enough) {
    WRITE_HOST("usual", PROGRAM, .needed = "libc.so.6",
               .imports = "getrandom@GLIBC_2.25:libc.so.6");
    WRITE_HOST("future", PROGRAM, .needed = "libc.so.6", .imports = "f@GLIBC_9.9:libc.so.6");
    assert_status(shell(H100 "doctor ./usual"), 0);
    struct ran ran = shell(H100 "doctor ./future");
    assert_status(ran, 1);
    assert_contains(ran.out, "error[undefined-symbol] future needs version GLIBC_9.9");
    assert_contains(ran.out, "/libc.so.6");
    assert_status(shell("fatscan future -t H100"), 0);
}

Test(doctor, an_extension_gets_the_libstdcxx_that_its_pythons_rpath_leads_to) {
    const char *check = H100 "mkdir -p c/conda-meta; chmod +x c/bin/python; touch c/lib/python3.12/"
                             "site-packages/k/__init__.py; doctor c/bin/python k";
    WRITE_HOST("c/lib/python3.12/site-packages/k/_C.so", LIBRARY, NEEDS_NEW_CXX);
    WRITE_HOST("c/lib/libstdc++.so.6", LIBRARY, .exports = "f@@GLIBCXX_9.9");
    WRITE_HOST("c/bin/python", .kind = FS_FILE_EXECUTABLE, .rpath = "$ORIGIN/../lib");
    assert_status(shell("%s", check), 0);
    WRITE_HOST("c/bin/python", .kind = FS_FILE_EXECUTABLE, .runpath = "$ORIGIN/../lib");
    assert_status(shell("%s", check), 1);
}

Test(doctor, an_old_libstdcxx_on_the_search_path_hides_a_newer_one) {
#ifdef FATSCAN_SANITIZED
    cr_skip_test("the sanitizer itself would load the old libstdc++");
#endif
    WRITE_HOST("p/_C.so", LIBRARY, NEEDS_NEW_CXX);
    WRITE_HOST("p/lib/libstdc++.so.6", LIBRARY, .exports = "f@@GLIBCXX_9.9");
    WRITE_HOST("old/libstdc++.so.6", LIBRARY, .exports = "g@@GLIBCXX_3.4");
    assert_status(shell(H100 "doctor ./p"), 0);
    struct ran ran = shell(H100 "ACTIVE=LD_LIBRARY_PATH=drv:old; doctor ./p");
    assert_status(ran, 1);
    assert_contains(ran.out, "old/libstdc++.so.6");
}

Test(doctor, a_system_library_that_this_machine_lacks_is_missing) {
    WRITE_HOST("app", PROGRAM, .needed = "libc.so.6 libssl.so.99");
    WRITE_HOST("ext.so", LIBRARY, .fatbin = "plain.fatbin", .needed = "libpython3.99.so.1.0");
    struct ran ran = shell(H100 "doctor ./app");
    assert_status(ran, 1);
    assert_contains(ran.out, "error[missing-dependency] app needs libssl.so.99");
    ran = shell(H100 "doctor ./ext.so -v");
    assert_status(ran, 0);
    assert_lacks(ran.out, "missing-dependency");
}

Test(doctor, a_finding_is_shown_for_an_environment_without_device_code) {
    WRITE_HOST("v/lib/python3.12/site-packages/torch/lib/libtorch_cpu.so", LIBRARY);
    struct ran ran = shell(H100 "ACTIVE=VIRTUAL_ENV=v; doctor");
    assert_status(ran, 0);
    assert_contains(ran.out, "warning[cpu-build]");
}

#include "base/text.h"
#include "cuda/names.h"
#include "cuda/target.h"
#include "support/command.h"

static fs_targets parsed(const char *text, const char *driver) {
    fs_targets targets = {0};
    struct fs_error error;
    cr_assert(fs_targets_parse(&test_arena, text, driver, &targets, &error), "%s: %s", text,
              error.message);
    return targets;
}

static const char *refusal(const char *text) {
    fs_targets targets = {0};
    struct fs_error error;
    cr_assert_not(fs_targets_parse(&test_arena, text, NULL, &targets, &error), "%s", text);
    cr_assert_eq(error.cause, FS_CAUSE_USAGE);
    return fs_copy(&test_arena, error.message);
}

static struct fs_driver driver_of(const char *text) {
    return parsed(text, NULL).items[0].driver;
}

Test(targets, every_spelling_gives_its_capabilities) {
    static const char *const cases[][2] = {
        {"8.6,86;sm_86 COMPUTE_86 SM86", "8.6 8.6 8.6 8.6 8.6"},
        {"7.5 8.0 9.0a 8.6+PTX", "7.5 8.0 9.0 8.6"},
        {"75-real;86;100f-virtual;", "7.5 8.6 10.0"},
        {"['sm_75', 'compute_120']", "7.5 12.0"},
        {"12 10,11 sm_12 1.2", "12.0 10.0 11.0 1.2 1.2"},
        {"9", "9.0"},
        {"9,12,7.5,8@535;7", "9.0 12.0 7.5 8.0 7.0"},
        {"8;9", "8.0 9.0"},
        {"8x H100,2xA100,4 x L4,T4 x2", "9.0 8.0 8.9 7.5"},
        {"nvidia-h100-mega-80gb,GRID A100D-80C,Tesla-T4-SHARED", "9.0 8.0 7.5"},
        {"30 50 60 70", "3.0 5.0 6.0 7.0"},
        {"GT 120 turing 120", "1.1 7.5 12.0"},
        {"t4, RTX 3090;NVIDIA H100 80GB HBM3", "7.5 8.6 9.0"},
        {"Tesla T4 RTX 3090 Ti A100 80 rtx4090 3060", "7.5 8.6 8.0 8.0 8.9 8.6"},
        {"RTX 6000 Ada,Quadro RTX 6000,RTX A6000,RTX PRO 6000", "8.9 7.5 8.6 12.0"},
        {"A100-SXM4-40GB MIG 1g.5gb,NVIDIA A10-24Q,GRID T4-16C,RTX 3080 12GB", "8.0 8.6 7.5 8.6"},
        {"ampere Ada Lovelace Hopper+PTX", "8.0 8.6 8.9 9.0"},
        {"blackwell", "10.0 10.3 12.0 12.1"},
        {"p5.48xlarge ml.g5.xlarge g2.2xlarge g2-standard-4 a3-highgpu-8g", "9.0 8.6 3.0 8.9 9.0"},
        {"Standard_NC6s_v3 Standard_NC4as_T4_v3 Standard_ND96asr_v4 NC6", "7.0 7.5 8.0 3.7"},
        {"Jetson AGX Thor,NVIDIA Jetson AGX Orin Developer Kit,DGX H100,GB200 NVL72",
         "11.0 8.7 9.0 10.0"},
        {"NVIDIA-A100-SXM4-40GB-MIG-1c.3g.20gb", "8.0"},
        {"Jetson Orin,Jetson Nano,thor", "8.7 5.3 11.0"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        fs_targets targets = parsed(cases[i][0], NULL);
        fs_strings got = {0};
        FS_EACH(target, targets)
            *FS_PUSH(&test_arena, got) = fs_copy(&test_arena, FS_CAPABILITY_TEXT(target->sm));
        const char *text = fs_join(&test_arena, got, " ");
        cr_expect_str_eq(text, cases[i][1], "%s gave %s", cases[i][0], text);
    }
}

Test(targets, every_model_in_the_table_is_found_by_its_name) {
    FS_EACH(gpu, fs_gpus) {
        if (gpu->sms[1])
            continue;
        fs_targets targets = parsed(gpu->name, NULL);
        cr_expect(targets.count == 1 && targets.items[0].sm == gpu->sms[0], "%s", gpu->name);
    }
}

Test(targets, names_and_labels) {
    fs_targets targets = parsed("h100@535,sm_89,Jetson AGX Orin,8.7", "550");
    cr_assert_str_eq(targets.items[0].name, "h100");
    cr_assert_str_eq(targets.items[0].label, "9.0 H100");
    cr_assert_str_eq(targets.items[0].driver.name, "535");
    cr_assert_str_eq(targets.items[1].label, "8.9 Ada");
    cr_assert_str_eq(targets.items[1].driver.name, "550");
    cr_assert_eq(targets.items[2].machine, FS_MACHINE_AARCH64);
    cr_assert_eq(targets.items[3].machine, FS_MACHINE_NONE);
    targets = parsed("g5g.xlarge,T4G,8x H100", NULL);
    cr_assert(targets.items[0].machine == FS_MACHINE_AARCH64 &&
              targets.items[1].machine == FS_MACHINE_AARCH64);
    cr_assert_str_eq(targets.items[2].label, "9.0 H100");
}

Test(targets, doubtful_text_is_refused_with_the_nearest_names) {
    assert_contains(refusal("RTX 3091"), "RTX 3090");
    assert_contains(refusal("amper"), "Ampere");
    assert_contains(refusal("RTX 6000"), "Quadro RTX 6000 (7.5)");
    assert_contains(refusal("GT 730"), "2.1 or 3.0 or 3.5");
    assert_contains(refusal("8.5"), "8.6");
    assert_contains(refusal("g4ad.xlarge"), "AMD");
    assert_contains(refusal(" , "), "empty");
    assert_contains(refusal("7.5,8,9"), "'8,9' is ambiguous: write 8.9 for one");
    assert_contains(refusal("H100,8"), "write H100 for one");
    assert_contains(refusal("H100@12,8"), "write H100@12.8 for one");
    assert_contains(refusal("[12, 1]"), "ambiguous");
    assert_contains(refusal("T4 2"), "'2'");
    static const char *const others[] = {"",        "8,6",     "860",        "8.60", "8.6a", "T4@",
                                         "T4@5350", "T4@11.9", "Orin@36.4",  "@535", "g2",   "9.1",
                                         "NVIDIA",  "T4@535x", "T4@535-550", "12,0"};
    for (size_t i = 0; i < FS_COUNT(others); i++)
        refusal(others[i]);
}

Test(targets, newer_capabilities_are_beyond_the_tables) {
    int next = FS_NEWEST(fs_architectures)->sm + 10;
    fs_targets targets = parsed(fs_format(&test_arena, "%d 10.9 9.0", next), NULL);
    cr_assert(targets.items[0].beyond_tables && targets.items[1].beyond_tables);
    cr_assert_not(targets.items[2].beyond_tables);
    cr_assert(fs_driver_supports(&targets.items[0].driver, next));
    struct fs_driver known = driver_of("T4@580");
    struct fs_driver future = driver_of("T4@990");
    cr_assert_not(fs_driver_supports(&known, next));
    cr_assert(future.beyond_tables && fs_driver_supports(&future, next));
}

Test(targets, drivers_map_to_branches) {
    static const struct {
        const char *text, *name;
        int branch;
    } cases[] = {
        {"T4@R535", "535", 535},
        {"T4 @ 535.104.05", "535.104.05", 535},
        {"T4@553.62", "553.62", 550},
        {"T4@12.2", "535", 535},
        {"T4@12", "525", 525},
        {"T4@11.0", "450", 450},
        {"T4@600", "600", 595},
        {"K80", "470", 470},
        {"6.1", "580", 580},
        {"Orin@540.4.0", "540.4.0", 560},
        {"Orin@CUDA 12.2", "CUDA 12.2", 535},
        {"Xavier", "CUDA 12.2", 535},
        {"TX2", "CUDA 10.2", 440},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct fs_driver driver = driver_of(cases[i].text);
        cr_expect_str_eq(driver.name, cases[i].name);
        cr_expect_eq(driver.branch->number, cases[i].branch, "%s", cases[i].text);
        cr_expect_eq(driver.given, strchr(cases[i].text, '@') != NULL);
    }
}

Test(targets, runtimes_need_the_exact_floor) {
    static const struct {
        const char *target, *floor;
        fs_version runtime;
        bool runs;
    } cases[] = {
        {"T4@525", "525.60.13", 1209, true},
        {"T4@525.60.11", "525.60.13", 1200, false},
        {"T4@525.105.17", "525.60.13", 1200, true},
        {"T4@526.98", "527.41", 1204, false},
        {"T4@527.41", "527.41", 1204, true},
        {"T4@450.51.06", "450.80.02", 1108, false},
        {"T4@575", "580", 1300, false},
        {"T4@418", "440.33", 1002, false},
        {"Orin@11.4", "CUDA 12.0", 1202, false},
        {"Orin@540.2", "CUDA 12.0", 1206, true},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct fs_driver driver = driver_of(cases[i].target);
        cr_expect_eq(fs_driver_runs_runtime(&driver, cases[i].runtime), cases[i].runs, "%s",
                     cases[i].target);
        cr_expect_str_eq(fs_runtime_floor(&test_arena, &driver, cases[i].runtime), cases[i].floor);
    }
}

Test(targets, every_architecture_has_drivers_that_support_it) {
    FS_EACH(row, fs_architectures) {
        fs_drivers drivers = fs_drivers_for(&test_arena, row->sm);
        cr_assert_gt(drivers.count, 0);
        FS_EACH(driver, drivers)
            cr_expect(fs_driver_supports(driver, row->sm), "%d on %s", row->sm, driver->name);
    }
    struct fs_driver driver = driver_of("T4@510");
    cr_assert_not(fs_driver_supports(&driver, 90) || fs_driver_supports(&driver, 37));
}

Test(targets, toolkits) {
    const struct fs_toolkit *toolkit = NULL;
    struct fs_error error;
    cr_assert(fs_toolkit_parse("12", &toolkit, &error) && toolkit->version == 1209);
    cr_assert(fs_toolkit_parse("V12.4.131", &toolkit, &error) && toolkit->version == 1204);
    cr_assert_not(fs_toolkit_parse("12.7", &toolkit, &error));
    cr_assert_not(fs_toolkit_parse("12.4x", &toolkit, &error));
}

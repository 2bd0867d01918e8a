#include "base/buffer.h"
#include "base/limits.h"
#include "base/text.h"
#include "support/command.h"
#include "support/fleets.h"

#define HEADER "host,name,driver_version,compute_cap\n"
#define ROWS "a,NVIDIA H100 80GB HBM3,580.178.04,9.0\nb,Tesla T4,553.62,7.5\n"
#define BOTH "9.0@580.178.04 a; 7.5@553.62 b"

Test(fleet, every_way_of_saving_gives_the_same_fleet) {
    static const char *const files[] = {
        HEADER ROWS,
        ROWS,
        "\xef\xbb\xbf" HEADER "\n  \n" ROWS ",,,\n",
        "Our GPUs\nExported,2026-03-01\n\n" HEADER ROWS "Total,,1133.8,16.5\n",
        "sep=;\r\nHost;GPU Name;Driver Version;Compute Capability;\r\n"
        "a;NVIDIA H100 80GB HBM3;580.178.04;9;\r\nb;Tesla\xc2\xa0T4;553,62;7,5;\r\n",
        "```\rcompute_cap\tdriver\tname\tnode\r9\t580.178.04\tH100\ta\r07-May\t553.62\tT4\tb\r```",
        "\"name\",\"gpu\",\"driver\",\"notes\"\n\"a\",\"H100\",\"580.178.04\",\"x; y, z\"\n"
        "\"b\",\" T4 \",\"553.62\",\"two\nlines\"\n",
        "host, name, driver_version;;\na, NVIDIA H100, 580.178.04;;\nb, Tesla T4, 553.62;;\n",
        "a: index, name, driver_version\na: 0, NVIDIA H100, 580.178.04\n"
        "b: index, name, driver_version\nb: 0, Tesla T4, 553.62\n",
        "a:0, NVIDIA H100, 580.178.04\nb:0, Tesla T4, 553.62\n",
        "a, name, driver_version\na, NVIDIA H100, 580.178.04\nb, name, driver_version\n"
        "b, Tesla T4, 553.62\n",
        "name, driver_version\na, NVIDIA H100, 580.178.04\nb, Tesla T4, 553.62\n",
        "a\nname, driver_version\nNVIDIA H100, 580.178.04\n"
        "b\n\xef\xbb\xbf"
        "driver_version, index, name\n553.62, 0, Tesla T4\n",
        "==> a <==\nNVIDIA H100, 580.178.04\n\n==> b <==\nTesla T4, 553.62\n",
        "a | CHANGED | rc=0 >>\nNVIDIA H100, 580.178.04\nb | CHANGED | rc=0 >>\nTesla T4, 553.62\n",
        "[1] 10:00:00 [SUCCESS] a\n9.0, 580.178.04\n[2] 10:00:01 [SUCCESS] b\n553.62, 7.5\n",
        "# typed\na: H100@580.178.04  # new\nb: 7.5@553.62\n",
        "a,H100,580.178.04\nb,T4,553.62\n",
    };
    for (size_t i = 0; i < FS_COUNT(files); i++)
        expect_fleet(files[i], BOTH);
}

Test(fleet, utf16_from_powershell) {
    FS_AUTO_BUFFER struct fs_buffer bytes = {0};
    fs_buffer_add(&bytes, "\xff\xfe");
    for (const char *at = HEADER ROWS; *at; at++)
        fs_buffer_append(&bytes, (struct fs_span){(const uint8_t[]){(uint8_t)*at, 0}, 2});
    cr_assert_str_eq(fleet_summary(fs_buffer_span(&bytes), NULL), BOTH);
}

Test(fleet, other_columns_are_not_taken_for_ours) {
    expect_fleet("2026/01/01 10:00:00.123, 00000000:00:06.0, 10, Tesla T4, 70.00, 585, 535.104.05, "
                 "GPU-5a1b, P0, 90.04.96.00.01, [N/A]\n",
                 "7.5@535.104.05");
    expect_fleet("00000000:3B:00.0, Tesla T4, 15360 MiB, 70.00 W\n", "7.5");
    expect_fleet("10, Tesla T4\n11, Tesla T4, 7.5\n", "7.5");
    expect_fleet("name, driver_model.current, power.limit [W]\nNVIDIA A100, TCC, 400.00\n", "8.0");
    expect_fleet("orin, NVIDIA A100, 535.104.05\n", "8.0@535.104.05 orin");
    expect_fleet("GPU,Name,CUDA Version\n0,Tesla T4,12.2\n", "7.5@535");
    expect_fleet("GPU 0: Tesla T4 (UUID: GPU-1)\nGPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-2)\n"
                 "  MIG 1g.5gb Device 0: (UUID: MIG-3)\n",
                 "7.5; 8.0");
}

Test(fleet, typed_lists_lose_no_target) {
    expect_fleet("T4, 8.6\nA100;90\n6.1 7.0\np5.48xlarge@550\nada\n",
                 "7.5; 8.6; 8.0; 9.0; 6.1; 7.0; 9.0@550; 8.9");
    expect_fleet("NVIDIA A100, T4\nNVIDIA L4, NVIDIA H100\n", "8.0; 7.5; 8.9; 9.0");
    expect_fleet("gpu-node-2, T4\nn\xc3\xb6: T4\n", "7.5 gpu-node-2 n\xc3\xb6");
    expect_fleet("T4, 535\nA100, 12.2\n8.6, R550\n", "7.5@535; 8.0@535; 8.6@550");
}

Test(fleet, like_gpus_fold_and_keep_their_machines) {
    expect_fleet(HEADER ROWS ROWS "c,Tesla T4,553.62,7.5\nd,Tesla T4,470.82.01,7.5\n",
                 BOTH " c; 7.5@470.82.01 d");
}

Test(fleet, the_capability_settles_a_name) {
    expect_fleet("name, compute_cap\nNVIDIA GeForce GT 730, 3.5\nNVIDIA X9000, 8.9\n", "3.5; 8.9");
    expect_fleet("compute_cap\n10\n12\n86\n", "10.0; 12.0; 8.6");
}

Test(fleet, the_drivers_option_fills_only_gaps) {
    cr_assert_str_eq(fleet_summary(FS_LITERAL(HEADER ROWS "c,L4,,\n"), "535"), BOTH "; 8.9@535 c");
}

Test(fleet, what_cannot_be_read_names_the_line_and_the_cause) {
    static const char *const cases[][2] = {
        {"T4\r\n\r\nRTX 3091\r\n", "line 3: unknown GPU 'RTX 3091'; nearest: RTX 3090"},
        {"T4, RTX 3091\n", "line 1: unknown GPU 'RTX 3091'"},
        {"RTX3091, T4\n", "line 1: cannot tell whether 'RTX3091' is the host or a GPU"},
        {"n1, RTX 3091, 535\n", "line 1: unknown GPU 'RTX 3091'"},
        {"n1, T4\nT5, T4\n", "line 2: cannot tell whether 'T5' is the host"},
        {"a100x, T4, H1000\n", "line 1: unknown GPU"},
        {HEADER ROWS "c,Tesla T4,535.104.05,8.6\n", "line 4: the capability 8.6 contradicts"},
        {HEADER ROWS "c,Tesla T4,,7.5\n", "line 4: the driver is missing"},
        {HEADER "c,Tesla T4,53510405,7.5\n", "line 2: '53510405' is not a driver"},
        {HEADER "c,,535,\n", "line 2: the row has no GPU"},
        {HEADER ROWS "all,both,580,34.1\n", "line 4: 34.1 is no GPU's capability"},
        {"c: No devices were found\n" HEADER ROWS, "line 1: a machine gave no list"},
        {"ssh: connect to host c port 22: No route to host\n" HEADER ROWS, "line 1: a machine"},
        {"0, NVIDIA X9000, 580.65.06\n" HEADER ROWS, "line 1: unknown GPU"},
        {"0, NVIDIA A100, 400.00\n", "line 1: cannot tell whether '400.00' is the driver"},
        {"0, Tesla T4, 450\n", "add a header row"},
        {"+---+\n| NVIDIA-SMI 580.178.04   Driver Version: 580.178.04 |\n", "--query-gpu"},
        {HEADER "a,\"T4,535\nb,L4,535\n", "line 2: a quote is not closed"},
        {"PK\3\4", "save the sheet as CSV"},
        {HEADER, "lists no GPU"},
        {"", "lists no GPU"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        const char *got = fleet_summary(fs_span_of(cases[i][0]), NULL);
        cr_expect(strstr(got, cases[i][1]), "'%s' from:\n%s", got, cases[i][0]);
    }
}

Test(fleet, limits_are_named) {
    struct ran ran = shell("yes T4 | head -c 17000000 | fatscan plan --fleet -");
    assert_status(ran, 3);
    assert_contains(ran.err, "past the limit");
    ran = shell("seq -f 'T4@535.%%g.1' %" PRIu64 " | fatscan plan --fleet -",
                FS_LIMIT_FLEET_TARGETS + 1);
    assert_status(ran, 3);
    assert_contains(ran.err, "pairs of GPU and driver");
}

Test(fleet, the_check_names_the_machines_that_fail) {
    scratch_file("gpus.csv", FS_LITERAL("GPUs by site\n" HEADER ROWS));
    struct ran ran = shell("fatscan $CASES/sass-61-75-86 --fleet gpus.csv --no-deps");
    assert_status(ran, 1);
    assert_contains(ran.out, "machines: a\n");
    assert_contains(ran.err, "gpus.csv: no GPU in line 1 ('GPUs by site')");
    ran = shell("fatscan $CASES/sass-61-75-86 -t 6.1 --fleet - -f json <gpus.csv");
    cr_assert_str_eq(text_at(ran.out, "targets.2.machines"), "[\"b\"]");
    cr_assert_str_eq(text_at(ran.out, "targets.2.verdict"), "native");
    ran = shell("fatscan $CASES/sass-80 --fleet absent.csv");
    assert_status(ran, 3);
    assert_contains(ran.err, "absent.csv: No such file");
    ran = shell("fatscan plan --fleet gpus.csv --driver 535");
    assert_contains(ran.err, "--driver has no effect");
}

Test(fleet, no_column_that_matters_is_dropped_in_silence) {
    struct ran ran = shell("printf 'host,gpu,CUDA\\nn1,H100,12.2\\n' >f.csv;"
                           "fatscan $CASES/sass-61-75-86-ptx-86 --fleet f.csv");
    assert_contains(ran.out, "ptx-too-new");
    ran = shell(
        "printf 'host,gpu,gpu2\\nn1,A100,T4\\n' >f.csv; fatscan $CASES/sass-80 --fleet f.csv");
    assert_status(ran, 2);
    assert_contains(ran.err, "two GPUs");
}

Test(fleet, a_driver_is_read_however_it_is_written) {
    static const char *const cases[][2] = {
        {"GPU,Drivers\nT4,535\n", "7.5@535"},
        {"GPU,Version\nT4,535\n", "7.5@535"},
        {"GPU,Installed NVIDIA driver (Linux)\nT4,535\n", "7.5@535"},
        {"GPU,Version,CUDA\nT4,22.04,12\n", "7.5@525"},
        {"GPU,Driver branch,Driver version\nT4,535,535.104.05\n", "7.5@535.104.05"},
        {"GPU,Rack\nT4,535\n", "7.5"},
        {"a, Tesla T4, v535.104.05\n", "7.5@535.104.05 a"},
        {"0, Tesla T4, 535-server\n", "7.5@535"},
        {"a,T4,nvidia-driver-535-server-open\n", "7.5@535 a"},
        {"T4,535.104.05-0ubuntu1\n", "7.5@535.104.05"},
        {"a, NVIDIA GeForce RTX 3090, 537\n", "8.6@537 a"},
        {"a;RTX 3090;537,13\nb;T4;\"537,13\"\n", "8.6@537.13 a; 7.5@537.13 b"},
        {"a   Tesla-T4   535.104.05\nb   <none>     <none>\nRTX  3090@550\n",
         "7.5@535.104.05 a; 8.6@550"},
        {"Host  GPU       Driver\n----  ---       ------\na     Tesla T4  535\n", "7.5@535 a"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++)
        expect_fleet(cases[i][0], cases[i][1]);
}

Test(fleet, no_driver_is_dropped) {
    static const char *const cases[][2] = {
        {"a, Tesla T4, \n", "line 1: the driver is missing"},
        {"Tesla T4,\n", "line 1: the driver is missing"},
        {"a,T4,,16\n", "line 1:"},
        {"a, Tesla T4, [N/A]\n", "line 1: the driver is missing"},
        {"a, T4, N/A\n", "line 1: the driver is missing"},
        {"T4,\nA100,535\n", "line 1: the driver is missing"},
        {"a, Tesla T4, 535\nb, Tesla T4\n", "line 2: the driver is missing"},
        {"a, Tesla T4, 535\nb, Tesla T4, latest\n", "line 2: the driver is missing"},
        {"a, Tesla T4, 535.104.O5\n", "whether '535.104.O5' is the driver"},
        {"a, T4, 535.x\n", "whether '535.x' is the driver"},
        {"a, Tesla T4, 537,13\n", "add a header row"},
        {"H100, 12\n", "whether '12' is the CUDA version"},
        {"Tesla T4, 12.0\n", "contradicts"},
        {"GPU,Treiber\nT4,535\n", "the column 'Treiber' may hold the driver"},
        {"GPU,Old driver,New driver\nT4,535,580\n", "two drivers"},
    };
    for (size_t i = 0; i < FS_COUNT(cases); i++)
        expect_fleet_refused(cases[i][0], cases[i][1]);
    cr_expect_str_eq(fleet_summary(FS_LITERAL("a, Tesla T4, 550\nb, Tesla T4, [N/A]\n"), "535"),
                     "7.5@550 a; 7.5@535 b");
}

Test(fleet, no_row_or_second_gpu_is_dropped) {
    expect_fleet("#1, Tesla T4, 535\n#2: L4@550\n# 3, K80, 470\n#K80\n#1 in sales\n",
                 "7.5@535 #1; 8.9@550 #2");
    expect_fleet("host,gpu\n#1,T4\n", "7.5 #1");
    expect_fleet("host,gpu,gpu2\na,T4,Tesla T4\nb,T4,\n", "7.5 a; 7.5 b");
    expect_fleet("compute_cap\n12\n", "12.0");
    expect_fleet("12\n9\n", "12.0; 9.0");
    expect_fleet_refused(HEADER "#a,T4,535,7.5\n", "may be a machine or a comment");
    expect_fleet_refused("host,GPU,GPU2\na,NVIDIA H100,T4\n", "two GPUs");
    expect_fleet_refused("host,GPU 1,GPU 2\na,H100,RTX 3091\n", "two GPUs");
    expect_fleet_refused("host,GPU,Spare card\na,H100,K80\n", "two GPUs");
    expect_fleet_refused("a, NVIDIA H100, T4, 535.104.05\n", "the only GPU");
    expect_fleet_refused("==> a <==\n==> b <==\nT4\n", "line 1: a machine gave no list");
    assert_contains(shell("printf '# a, K80\\nb, T4' | fatscan plan --fleet -").err,
                    "a comment holds the GPU of line 1");
}

Test(fleet, what_ssh_adds_to_an_answer_is_passed_over) {
    expect_fleet(
        "a, Warning: Permanently added 'a,10.0.0.1' (ED25519) to the list of known hosts.\r\n"
        "a, NVIDIA H100, 580.178.04\nConnection to a closed.\nb, Tesla T4, 553.62\n",
        BOTH);
    expect_fleet_refused("Connection to a closed by remote host.\n" ROWS, "a machine gave no list");
}

#define RULER "---------------\n"

Test(fleet, clush_folds_machines_that_answer_alike) {
    const char *expected = "7.5@535.104.05 n08 n09 n10 n12 big; 9.0@580.65.06 h";
    expect_fleet(RULER "n[08-10,12],big (5)\n" RULER
                       "Tesla T4, 535.104.05\nTesla T4, 535.104.05\n" RULER "h\n" RULER
                       "name, driver_version\nNVIDIA H100, 580.65.06\n",
                 expected);
    expect_fleet("n[08-10,12],big: Tesla T4, 535.104.05\nh: NVIDIA H100, 580.65.06\n", expected);
    expect_fleet(RULER "a\n" RULER "T4\n" RULER "r[1-2]n[0-4/4]\n" RULER "L4\n",
                 "7.5 a; 8.9 r1n0 r1n4 r2n0 r2n4");
    expect_fleet_refused("clush: n3: exited with exit code 255\n" ROWS, "a machine gave no list");
    expect_fleet_refused("n[0-999][0-999]: T4\n", "machines in one list");
}

Test(fleet, a_machine_without_rows_is_not_left_out) {
    expect_fleet_refused("b: Killed\na: name, driver_version\na: T4, 535\n", "line 1:");
    expect_fleet_refused("b: name, driver_version\na: name, driver_version\na: T4, 535\n",
                         "line 1: a machine gave no list of GPUs ('b')");
    expect_fleet_refused(
        "==> a <==\nname, driver_version\n==> b <==\nname, driver_version\nT4, 535\n",
        "line 1: a machine gave no list");
    expect_fleet_refused("[1] 10:00:00 [SUCCESS] a\n[2] 10:00:00 [SUCCESS] b\nT4\n",
                         "line 1: a machine");
    expect_fleet_refused("host,gpu\na,T4\nb,GPU\n", "line 3: unknown GPU");
    assert_contains(shell("printf 'a:\\nb:\\nT4' | fatscan plan --fleet -").err, "line 1 ('a:')");
    expect_fleet("Saved: today\nhost,gpu\na,T4\n", "7.5 a");
}

Test(fleet, a_spreadsheet_keeps_its_branch_and_its_processor) {
    expect_fleet("gpu,driver\nT4,535.0\n", "7.5@535");
    scratch_file("f.csv", FS_LITERAL("host,gpu,cpu\na,H100,arm64\n"));
    assert_contains(shell("fatscan $CASES/sass-90 --no-deps --fleet f.csv").out, "host-mismatch");
    expect_fleet_refused("\n=====NVSMI LOG=====\n", "--query-gpu");
}

Test(fleet, a_machine_may_be_named_like_a_gpu) {
    expect_fleet("name,gpu,driver\na-9,T4,535\na-10,T4,535\nh100,Tesla T4,535\nt4,T4,535\n",
                 "7.5@535 a-9 a-10 t4; 7.5@535 h100");
    expect_fleet("Model;Name\nH100;orin\n", "9.0 orin");
    expect_fleet_refused("name,gpu\na-10,T5\n", "'T5'");
    expect_fleet_refused("name,gpu,driver\na-10,,535\n", "no GPU name");
    expect_fleet("gpu,name\n0,A10\nGPU1,T4\n", "8.6; 7.5 GPU1");
}

static const char *complaints_about(const char *text) {
    scratch_file("f", fs_span_of(text));
    struct ran ran = shell("fatscan plan --fleet f");
    assert_status(ran, 2);
    return ran.err;
}

Test(fleet, one_run_names_every_bad_row) {
    static const struct {
        const char *text, *places[3];
    } files[] = {
        {"host,gpu,driver\na,T5,535\nb,T4,535\nc,T4,\nd,T5,535\ne,H100,banana\n",
         {"f: line 2 and line 5: ", "f: line 4: the driver is missing", "f: line 6: "}},
        {"a: Tesla T4, 535.104.05\nb: No devices were found\nc: Tesla T4\nd: ssh: no route\n",
         {"f: line 2: a machine gave no", "f: line 3: the driver", "f: line 4: a machine gave no"}},
        {"a gpu:4\nb gpu:t4:1\nc gpu:tesla:2\nNodeName=d Gres=gpu:1\nNodeName=e Gres=gpu:t4:1\n",
         {"f: line 1: 'gpu:4'", "f: line 3: 'tesla'", "f: line 4: 'gpu:1'"}},
        {"NAME   GPU.PRODUCT   GPUS\na      NVIDIA-Z1     1\nb      <none>        2\nc d\n",
         {"f: line 2: ", "f: line 3: the node has GPUs", "f: line 4: the row does not fit"}},
    };
    for (size_t i = 0; i < FS_COUNT(files); i++) {
        const char *complaints = complaints_about(files[i].text);
        for (size_t k = 0; k < FS_COUNT(files[i].places); k++)
            assert_contains(complaints, files[i].places[k]);
    }
}

Test(fleet, a_file_of_nothing_but_faults_gets_a_few_complaints) {
    const char *complaints = complaints_about(shell("seq -f 'Z%%g' 5000").out);
    assert_contains(complaints, "f: line 10: ");
    assert_lacks(complaints, "line 11");
}

Test(fleet, a_model_under_name_may_have_its_details_beside_it) {
    expect_fleet("name,gpu_type\nA100,SXM\nh100,SXM5\nL4,24 GB\n", "8.0; 9.0; 8.9");
    expect_fleet("name,gpus\nA10,2 cards\n", "8.6");
    expect_fleet_refused("name,gpus\nL4,\n", "no GPU name");
    expect_fleet_refused("name,gpu_type\nA10,T5\n", "'T5'");
    expect_fleet_refused("name,gpu_type\nA10,Radeon\n", "'Radeon'");
    expect_fleet_refused("name,gpu\nA2,Quadro\n", "'Quadro'");
}

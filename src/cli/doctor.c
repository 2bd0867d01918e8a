#include "report/doctor.h"
#include "cli/inputs.h"
#include "commands/doctor.h"

static enum fs_exit run_doctor(struct fs_run *run) {
    struct fs_diagnosis diagnosis = {.driver = fs_local_driver_find(run->arena),
                                     .tools = fs_tools_find(run->arena),
                                     .environment = fs_cuda_environment(run->arena)};
    fs_diagnose(run->arena, &diagnosis);
    struct fs_request request = {.machine = fs_local_machine(),
                                 .allow_empty = run->options.allow_empty};
    struct fs_report report;
    enum fs_exit status = FS_EXIT_OK;
    if (run->options.operands.count && diagnosis.driver.problem) {
        fs_complain("no GPU to check the paths against; 'fatscan PATH --target GPUS' needs none");
        status = FS_EXIT_UNDECIDED;
    } else if (run->options.operands.count) {
        if (!fs_local_targets_of(run->arena, &diagnosis.driver, NULL, &request.targets,
                                 &run->error) ||
            !fs_run_check(run, run->options.operands, &request, &report))
            return fs_give_up(run);
        diagnosis.check = &report;
        status = fs_outcome_exit(report.outcome);
    }
    if (diagnosis.conflicts.count && diagnosis.conflicts.items[0].severity == FS_SEVERITY_ERROR)
        status = FS_EXIT_FINDINGS;
    return fs_emit(run, &diagnosis, status);
}

const struct fs_command fs_doctor_command = {
    .name = "doctor",
    .operands = "[PATH...]",
    .summary = "Show this machine's GPUs, driver and toolkits, and their conflicts",
    .examples =
        (const char *const[]){
            "fatscan doctor",
            "fatscan doctor ./app",
            "fatscan doctor .venv --format json",
            NULL,
        },
    .option_groups =
        FS_OPTIONS_REPORT | FS_OPTIONS_INPUT | FS_OPTIONS_DEPENDENCIES | FS_OPTIONS_EMPTY,
    .renderers = {[FS_FORMAT_TEXT] = fs_doctor_text, [FS_FORMAT_JSON] = fs_doctor_json},
    .run = run_doctor,
};

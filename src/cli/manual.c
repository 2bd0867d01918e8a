/* The man page, written from the tables of commands and options. */
#include "cli/command.h"

/* A plain hyphen would be typeset as one that no shell accepts. */
static void write_roff(struct fs_page *page, const char *before, const char *text) {
    fs_page_markup(page, before);
    fs_page_markup(page, "\\&");
    for (; *text; text++) {
        const char *escape = *text == '-' ? "\\-" : *text == '\\' ? "\\e" : NULL;
        fs_page_markup(page, escape ?: *text == '\'' ? "\\(aq" : (char[]){*text, 0});
    }
    fs_page_break(page);
}

static void write_command(struct fs_page *page, const struct fs_command *command) {
    write_roff(page, ".SS ",
               fs_format(page->arena, "fatscan %s %s", command->name, command->operands));
    write_roff(page, "", fs_format(page->arena, "%s.", command->summary));
    for (const struct fs_option *option = NULL; (option = fs_next_option(command, option));) {
        write_roff(page, ".TP\n.B ",
                   fs_format(page->arena, "%s--%s %s",
                             option->letter ? fs_format(page->arena, "-%c, ", option->letter) : "",
                             option->name, option->value ?: ""));
        write_roff(page, "", fs_option_help(page->arena, command, option));
    }
    fs_page_markup(page, ".PP\nExamples:\n.RS\n.nf\n");
    for (const char *const *example = command->examples; *example; example++)
        write_roff(page, "", *example);
    fs_page_markup(page, ".fi\n.RE\n");
}

static void write_manual(struct fs_page *page, const void *subject) {
    (void)subject;
    fs_page_markup(
        page,
        ".TH FATSCAN 1 \"\" \"fatscan " FATSCAN_VERSION "\"\n.ad l\n"
        ".SH NAME\nfatscan \\- predict whether CUDA binaries run on given GPUs and drivers\n"
        ".SH SYNOPSIS\n.B fatscan\n[\\fICOMMAND\\fR] \\fIPATH\\fR... [\\fIOPTION\\fR]...\n"
        ".SH DESCRIPTION\n"
        "fatscan reads programs, libraries, objects, fatbins, cubins and PTX, loose or inside\n"
        "folders, wheels, packages and container images. It needs no GPU, driver or toolkit,\n"
        "and runs nothing that it scans. Only pip:REQUIREMENT, \\-r and find use the network,\n"
        "through pip. Without a command it checks.\n"
        ".PP\nEach GPU gets a verdict:\n"
        ".TP\n.B native\nEverything meant for this GPU has SASS.\n"
        ".TP\n.B jit\nIt runs, but some PTX is compiled on first use.\n"
        ".TP\n.B partial\nSome units or kernels will fail.\n"
        ".TP\n.B fails\nNothing that matters will run.\n"
        ".TP\n.B unknown\nAn input could not be read or judged.\n"
        ".TP\n.B no\\-code\nThere is no device code.\n"
        ".SH COMMANDS\n");
    for (const struct fs_command *const *command = fs_commands; *command; command++)
        write_command(page, *command);
    fs_page_markup(page,
                   ".SH EXIT STATUS\n"
                   ".TP\n0\nEvery target runs.\n"
                   ".TP\n1\nAn error finding, or a loss in a diff. It wins over 3.\n"
                   ".TP\n2\nBad usage.\n"
                   ".TP\n3\nCould not tell: an input is missing, unreadable, damaged or past a "
                   "limit,\nor no input has device code.\n"
                   ".SH ENVIRONMENT\n"
                   ".TP\n.B LD_LIBRARY_PATH\nSearched for the libraries that an input needs.\n"
                   ".TP\n.B TMPDIR\nHolds the members of packages while they are read.\n"
                   ".TP\n.B FATSCAN_PYTHON\nThe interpreter whose pip is used; otherwise python3.\n"
                   ".TP\n.B XDG_CACHE_HOME\nHolds the folder fatscan, with downloaded wheels.\n"
                   ".TP\n.B NO_COLOR\nTurns colour off.\n"
                   ".SH FILES\n"
                   ".TP\n.I .fatscan.yaml\nTargets, options and ignore entries.\n"
                   ".SH SEE ALSO\nThe manual in\n.IR share/doc/fatscan .\n");
}

static enum fs_exit run_manual(struct fs_run *run) {
    return fs_emit(run, NULL, FS_EXIT_OK);
}

const struct fs_command fs_manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Print the man page",
    .examples = (const char *const[]){"fatscan manual | man -l -", NULL},
    .option_groups = FS_OPTIONS_REPORT,
    .renderers = {[FS_FORMAT_TEXT] = write_manual},
    .run = run_manual,
};

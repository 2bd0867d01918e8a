/* Shell completion, written from the tables of commands and options. */
#include "cli/command.h"
#include "cuda/tables.h"
#include "model/rules.h"

static const char *gpu_words(struct fs_arena *arena) {
    fs_strings words = {0};
    FS_EACH(architecture, fs_architectures)
        *FS_PUSH(arena, words) = fs_copy(arena, FS_CAPABILITY_TEXT(architecture->sm));
    *FS_PUSH(arena, words) = "local declared";
    return fs_join(arena, words, " ");
}

/* The words that an option takes; NULL for a path, and empty for anything else. */
static const char *words_for(struct fs_arena *arena, const struct fs_command *command,
                             const struct fs_option *option) {
    static const char *const fixed[][2] = {
        {"WHEN", "auto always never"},
        {"LEVEL", "error warning jit"},
        {"PROCESSOR", "x86_64 x86 aarch64"},
        {"HOST", "x86_64 x86 aarch64 macos"},
        {"KEY", "size name registers shared local"},
        {"KIND", "sass ptx tile"},
        {"FILE", NULL},
        {"DIR", NULL},
    };
    for (size_t i = 0; i < FS_COUNT(fixed); i++)
        if (strcmp(option->value, fixed[i][0]) == 0)
            return fixed[i][1];
    if (strcmp(option->value, "FORMAT") == 0)
        return fs_join(arena, fs_command_formats(arena, command), " ");
    return strcmp(option->value, "GPUS") == 0 ? gpu_words(arena) : "";
}

/* Sets $options, and $words or $paths when the word before the cursor wants a value. */
static void write_case(struct fs_page *page, const struct fs_command *command,
                       const char *pattern) {
    fs_strings names = {0};
    fs_page_line(page, "    %s)", pattern);
    fs_page_line(page, "        case $previous in");
    for (const struct fs_option *option = NULL; (option = fs_next_option(command, option));) {
        *FS_PUSH(page->arena, names) = fs_format(page->arena, "--%s", option->name);
        const char *words = option->value ? words_for(page->arena, command, option) : NULL;
        if (words)
            fs_page_line(page, "        --%s%s) words='%s' paths= ;;", option->name,
                         option->letter ? fs_format(page->arena, " | -%c", option->letter) : "",
                         words);
    }
    fs_page_line(page, "        esac");
    fs_page_line(page, "        options='%s' ;;", fs_join(page->arena, names, " "));
}

/* Both shells read this part alike. */
static void write_choices(struct fs_page *page) {
    fs_strings names = {0};
    fs_page_line(page, "    local options='' words='' paths=yes");
    fs_page_line(page, "    case $command in");
    for (const struct fs_command *const *command = fs_commands; *command; command++) {
        *FS_PUSH(page->arena, names) = (*command)->name;
        if (command != fs_commands)
            write_case(page, *command, (*command)->name);
    }
    write_case(page, fs_commands[0], "*");
    fs_page_line(page, "    esac");
    fs_page_line(page, "    [[ $position = 1 ]] && words='%s'", fs_join(page->arena, names, " "));
    names.count = 0;
    for (enum fs_rule rule = 0; rule < FS_RULE_COUNT; rule++)
        *FS_PUSH(page->arena, names) = fs_rule_name(rule);
    fs_page_line(page, "    [[ $previous = explain ]] && words='%s' paths=",
                 fs_join(page->arena, names, " "));
    fs_page_line(page, "    [[ $current = -* ]] && words=$options paths=");
}

static void write_bash(struct fs_page *page) {
    fs_page_markup(page, "_fatscan() {\n"
                         "    local command=${COMP_WORDS[1]} position=$COMP_CWORD current=$2 "
                         "previous=$3\n");
    write_choices(page);
    fs_page_markup(
        page, "    mapfile -t COMPREPLY < <(compgen -W \"$words\" ${paths:+-f} -- \"$current\")\n"
              "}\n"
              "complete -o filenames -F _fatscan fatscan\n");
}

static void write_zsh(struct fs_page *page) {
    fs_page_markup(page, "#compdef fatscan\n"
                         "_fatscan_choose() {\n"
                         "    local command=$1 position=$2 current=$3 previous=$4\n"
                         "    local -h options words\n");
    write_choices(page);
    fs_page_markup(page, "    reply=(\"$paths\" ${=words})\n"
                         "}\n"
                         "_fatscan() {\n"
                         "    local -a reply\n"
                         "    _fatscan_choose \"$words[2]\" $((CURRENT - 1)) \"$PREFIX\" "
                         "\"$words[CURRENT - 1]\"\n"
                         "    local paths=$reply[1]\n"
                         "    compadd -- ${reply[2,-1]}\n"
                         "    [[ -z $paths ]] || _files\n"
                         "}\n"
                         "if [[ $funcstack[1] = _fatscan ]]; then _fatscan; "
                         "else compdef _fatscan fatscan; fi\n");
}

static void write_script(struct fs_page *page, const void *is_zsh) {
    (*(const bool *)is_zsh ? write_zsh : write_bash)(page);
}

static enum fs_exit run_completion(struct fs_run *run) {
    fs_strings shells = run->options.operands;
    bool is_zsh = shells.count == 1 && strcmp(shells.items[0], "zsh") == 0;
    if (is_zsh || (shells.count == 1 && strcmp(shells.items[0], "bash") == 0))
        return fs_emit(run, &is_zsh, FS_EXIT_OK);
    fs_error_set(&run->error, FS_CAUSE_USAGE, "name a shell: bash or zsh");
    return fs_give_up(run);
}

const struct fs_command fs_completion_command = {
    .name = "completion",
    .operands = "bash|zsh",
    .summary = "Print a shell's completion script",
    .examples = (const char *const[]){"source <(fatscan completion bash)", NULL},
    .option_groups = FS_OPTIONS_REPORT,
    .renderers = {[FS_FORMAT_TEXT] = write_script},
    .run = run_completion,
};

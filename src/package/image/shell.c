/*
 * Reads the part of POSIX's shell language that sets up an environment: assignments, `export`,
 * `unset`, quotes, $NAME, ${NAME:-word}, ${NAME:+word}, `if`, `&&`, `||`, and tests of strings. Any
 * other command, such as a test for a folder, does nothing and succeeds. An empty variable counts
 * as unset. Loops, `case`, functions and sourced files are not followed.
 */
#include "package/image/shell.h"

#include "base/limits.h"
#include "base/text.h"

#include <ctype.h>

#define BLANKS " \t"
#define COMMAND_ENDS "\n;&|"

void fs_shell_deinit(struct fs_shell *shell) {
    fs_map_deinit(&shell->variables);
    fs_arena_deinit(&shell->arena);
}

const char *fs_shell_variable(const struct fs_shell *shell, struct fs_span name) {
    return fs_map_get(&shell->variables, name) ?: "";
}

static bool starts_with_any(struct fs_span text, const char *signs) {
    return fs_span_u8(text, 0) && strchr(signs, fs_span_u8(text, 0));
}

static struct fs_span take_bytes(struct fs_span *text, size_t count) {
    struct fs_span taken = fs_span_first(*text, count);
    *text = fs_span_from(*text, count);
    return taken;
}

static struct fs_span take_name(struct fs_span *text) {
    size_t length = 0;
    while (isalnum(fs_span_u8(*text, length)) || fs_span_u8(*text, length) == '_')
        length++;
    return take_bytes(text, length);
}

/* A word while it is expanded. */
struct word {
    struct fs_shell *shell;
    struct fs_buffer text;
    unsigned depth; /* of the quotes and braces that are open */
};

static void add_text(struct word *word, struct fs_span text) {
    if (word->text.size < FS_LIMIT_NAME_BYTES &&
        fs_budget_spend(word->shell->budget, FS_COST_NAME_BYTES, text.size))
        fs_buffer_append(&word->text, text);
}

static void expand(struct word *word, struct fs_span *text, const char *ends);

/* Reads what follows a dollar sign. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by the limit on nesting
static void expand_variable(struct word *word, struct fs_span *text) {
    bool has_braces = fs_take_literal(text, "{");
    struct fs_span name = take_name(text);
    struct fs_span value = fs_span_of(fs_shell_variable(word->shell, name));
    if (!has_braces) {
        /* The output of $(COMMAND) is unknown, so it stays as text that names no real folder. */
        add_text(word, starts_with_any(*text, "(") ? fs_take_until(text, ")") : value);
        return;
    }
    fs_take_literal(text, ":");
    bool is_if_set = fs_take_literal(text, "+");
    bool is_default = !is_if_set && (fs_take_literal(text, "-") || fs_take_literal(text, "="));
    size_t start = word->text.size;
    expand(word, text, "}");
    fs_take_literal(text, "}");
    if (value.size ? is_if_set : is_default)
        return;
    word->text.size = start;
    add_text(word, value);
}

/* Reads up to the first of `ends` that is not in quotes or braces. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by the limit on nesting
static void expand(struct word *word, struct fs_span *text, const char *ends) {
    bool is_quoted = *ends == '"';
    if (++word->depth > FS_LIMIT_NESTING)
        *text = (struct fs_span){0};
    while (text->size && !starts_with_any(*text, ends)) {
        if (fs_take_literal(text, "\\\n"))
            continue;
        if (fs_take_literal(text, "$")) {
            expand_variable(word, text);
        } else if (fs_take_literal(text, "\"")) {
            expand(word, text, "\"");
            fs_take_literal(text, "\"");
        } else if (!is_quoted && fs_take_literal(text, "'")) {
            add_text(word, fs_take_until(text, "'"));
        } else {
            fs_take_literal(text, "\\");
            add_text(word, take_bytes(text, 1));
        }
    }
    word->depth--;
}

/* The expanded words of the next command. The sign that ends it is left in the script. */
static fs_strings take_command(struct fs_shell *shell, struct fs_span *script,
                               struct fs_arena *arena) {
    fs_strings words = {0};
    while (script->size && !starts_with_any(*script, COMMAND_ENDS)) {
        if (starts_with_any(*script, BLANKS)) {
            take_bytes(script, 1);
        } else if (starts_with_any(*script, "#")) {
            take_bytes(script, fs_span_find(*script, FS_LITERAL("\n")));
        } else if (!fs_take_literal(script, "\\\n")) {
            struct word word = {.shell = shell};
            expand(&word, script, BLANKS COMMAND_ENDS);
            *FS_PUSH(arena, words) = fs_buffer_copy(&word.text, arena);
            fs_buffer_deinit(&word.text);
        }
    }
    return words;
}

/* Removes the first word if it is this one. */
static bool take_word(fs_strings *words, const char *word) {
    if (!words->count || strcmp(words->items[0], word) != 0)
        return false;
    words->items++;
    words->count--;
    return true;
}

/* `words` are the arguments of `test`. */
static bool passes_test(fs_strings words) {
    bool is_negated = take_word(&words, "!");
    if (take_word(&words, "-z"))
        is_negated = !is_negated;
    else
        take_word(&words, "-n");
    if (words.count <= 1)
        return is_negated != (words.count && *words.items[0]);
    const char *left = words.items[0];
    take_word(&words, left);
    if (take_word(&words, "!="))
        is_negated = !is_negated;
    else if (!take_word(&words, "=") && !take_word(&words, "=="))
        return true;
    return is_negated != take_word(&words, left);
}

static bool is_assignment(const char *word) {
    struct fs_span rest = fs_span_of(word);
    return take_name(&rest).size && starts_with_any(rest, "=");
}

/* Gives whether the command succeeds. */
static bool run_command(struct fs_shell *shell, fs_strings words) {
    if (take_word(&words, "test"))
        return passes_test(words);
    if (take_word(&words, "[") || take_word(&words, "[[")) {
        words.count -= words.count > 0;
        return passes_test(words);
    }
    bool unsets = take_word(&words, "unset");
    /* In `NAME=VALUE COMMAND`, the variable is set for that command alone. */
    if (!unsets && !take_word(&words, "export"))
        FS_EACH(word, words)
            if (!is_assignment(*word))
                return true;
    FS_EACH(word, words) {
        struct fs_span value = fs_span_of(*word), name = fs_take_until(&value, "=");
        if (unsets || is_assignment(*word))
            *fs_map_slot(&shell->variables, name) =
                fs_copy_n(&shell->arena, value.data, value.size);
    }
    return true;
}

/* Where a script is within its `if` statements. */
struct flow {
    bool succeeded;      /* the last command that ran */
    size_t skipped_ifs;  /* how many enclose this place, from the branch that is not taken on */
    bool has_run_branch; /* an earlier branch of the outermost of those was taken */
};

/* Removes the keywords that begin a command, and follows them. */
static void follow_keywords(struct flow *flow, fs_strings *words) {
    for (;;) {
        if (take_word(words, "if")) {
            flow->skipped_ifs += flow->skipped_ifs > 0;
        } else if (take_word(words, "fi")) {
            flow->skipped_ifs -= flow->skipped_ifs > 0;
        } else if (take_word(words, "then")) {
            if (!flow->skipped_ifs && !flow->succeeded)
                *flow = (struct flow){.skipped_ifs = 1};
        } else if (take_word(words, "else") || take_word(words, "elif")) {
            if (!flow->skipped_ifs)
                *flow = (struct flow){.skipped_ifs = 1, .has_run_branch = true};
            else if (flow->skipped_ifs == 1 && !flow->has_run_branch)
                flow->skipped_ifs = 0;
        } else {
            return;
        }
    }
}

void fs_shell_source(struct fs_shell *shell, struct fs_span script) {
    struct flow flow = {0};
    for (bool is_due = true; script.size && !shell->budget->overdrawn;) {
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        fs_strings words = take_command(shell, &script, &scratch);
        bool is_blank = !words.count;
        follow_keywords(&flow, &words);
        if (words.count && is_due && !flow.skipped_ifs)
            flow.succeeded = run_command(shell, words);
        if (fs_take_literal(&script, "&&")) {
            is_due = flow.succeeded;
        } else if (fs_take_literal(&script, "||")) {
            is_due = !flow.succeeded;
        } else {
            /* The command after && or || may stand on a later line. */
            is_due |= !is_blank;
            take_bytes(&script, 1);
        }
    }
}

#include "commands/explain/explain.h"

#include "base/text.h"
#include "commands/explain/facts.h"
#include "commands/explain/glossary.h"

#include <locale.h>
#include <regex.h>
#include <stdlib.h>

const fs_rule_text_table fs_rule_texts = {fs_rule_rows, FS_RULE_COUNT};

/* One of CUDA's errors, or another tool's message. */
static const struct symptom {
    enum fs_cuda_error error;
    const char *title;
    const char *pattern; /* an extended regular expression, besides the error's text and code */
    bool is_general;     /* other software says this too; see shows_symptom */
    enum fs_mentions mentions;
    const char *const *rules; /* besides those that list the error's code */
    const char *meaning, *other_cause, *next;
    const char *next_in_torch; /* a better step where the text comes from PyTorch; may be NULL */
} symptoms[] = {
#include "symptoms.inc"
};

/* glibc's matcher takes quadratic time on a long line. */
enum { MOST_LINE_BYTES = 1024, NEAR_DISTANCE = 3 };

const struct fs_cuda_error_row *fs_rule_error(const char *code) {
    return fs_cuda_error_numbered((int)strtol(code, NULL, 10));
}

static bool is_visible(char byte) {
    return byte > ' ' && byte <= '~';
}

/* A log's lines in ASCII, with single spaces. A long line is cut into pieces that overlap. */
static fs_strings lines_of(struct fs_arena *arena, const char *text) {
    fs_strings lines = {0};
    char *rest = fs_copy(arena, text);
    for (char *line; (line = strsep(&rest, "\n\r"));) {
        size_t size = 0;
        for (const char *at = line; *at; at++)
            if (is_visible(*at))
                line[size++] = *at;
            else if (size && is_visible(at[1]))
                line[size++] = ' ';
        for (size_t at = 0; at < size; at += MOST_LINE_BYTES / 2) {
            *FS_PUSH(arena, lines) =
                fs_copy_n(arena, line + at, FS_MIN(size - at, MOST_LINE_BYTES));
            if (size - at <= MOST_LINE_BYTES)
                break;
        }
    }
    return lines;
}

/* A code alone, or after a word that announces one. "Error 13" is as often errno's or make's. */
static const char *pattern_of(struct fs_arena *arena, const struct symptom *symptom) {
    const struct fs_cuda_error_row *error = fs_cuda_error_find(symptom->error);
    if (!error)
        return symptom->pattern;
    return fs_format(
        arena,
        "%s|^((error|code)[ :=#]*)*%d$|(cuda|curesult)[a-z _]{0,24}(error|code|failure|"
        "returned)[ :=#(]*%d([^0-9.]|\\.[^0-9]|\\.?$)",
        symptom->pattern, error->code, error->code);
}

/*
 * A general row leaves a line to any row above it that matched. Its error's text, such as "out of
 * memory", counts only by itself or in a line that mentions CUDA.
 */
static bool shows_symptom(const struct symptom *symptom, const regex_t *pattern,
                          const char *message, const char *line, bool is_claimed) {
    if (symptom->is_general && is_claimed)
        return false;
    if (message && strcasestr(line, message) &&
        (!symptom->is_general || strlen(line) == strlen(message) || strcasestr(line, "cuda")))
        return true;
    return regexec(pattern, line, 0, NULL, 0) == 0;
}

static const char *matching_line(struct fs_arena *arena, const struct symptom *symptom,
                                 fs_strings lines, bool *claimed) {
    const struct fs_cuda_error_row *error = fs_cuda_error_find(symptom->error);
    /* People leave off the full stop that one of the messages ends with. */
    const char *message =
        error ? fs_copy_n(arena, error->message, strcspn(error->message, ".")) : NULL;
    /* The matcher is several times faster in a locale of single bytes. */
    locale_t bytes = fs_allocated(newlocale(LC_ALL_MASK, "C", NULL));
    locale_t before = uselocale(bytes);
    regex_t pattern;
    if (regcomp(&pattern, pattern_of(arena, symptom), REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        fs_out_of_memory();
    const char *found = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (!shows_symptom(symptom, &pattern, message, line, claimed[i]))
            continue;
        /* An undefined name is the architecture's fault only if it is one of CUDA's. */
        if (symptom->mentions == FS_MENTIONS_FUNCTION &&
            (found || !fs_facts_about(arena, symptom->mentions, line).count))
            continue;
        found = found ?: line;
        claimed[i] = true;
    }
    regfree(&pattern);
    uselocale(before);
    freelocale(bytes);
    return found;
}

/* The first mark is how PyTorch words every error of CUDA's. */
static bool is_from_torch(const char *text) {
    return strstr(text, "RuntimeError: CUDA error") || strcasestr(text, "torch") ||
           strstr(text, "fmha_cutlass");
}

/* A command that can be run as it stands, where the text tells enough. */
static const char *next_step(struct fs_arena *arena, const struct symptom *symptom,
                             const char *line, const char *text) {
    const char *next =
        symptom->next_in_torch && is_from_torch(text) ? symptom->next_in_torch : symptom->next;
    const char *blank = strstr(next, "GPUS");
    bool looks_up = strstr(next, "fatscan gpus") != NULL;
    if (!blank || !(looks_up || strstr(next, "fatscan find")))
        return next;
    const char *gpu = fs_gpu_named_in(arena, line) ?: fs_gpu_named_in(arena, text);
    if (!gpu && looks_up)
        return "fatscan doctor";
    const char *quote = gpu && strchr(gpu, ' ') ? "\"" : "";
    return fs_format(arena, "%.*s%s%s%s%s", (int)(blank - next), next, quote, gpu ?: "local", quote,
                     blank + strlen("GPUS"));
}

static bool is_usual_cause(const struct fs_rule_row *rule, const struct symptom *symptom,
                           const char *code) {
    return fs_lists_text(symptom->rules, fs_rule_name(rule->rule)) ||
           fs_text_order(rule->codes[0], code) == 0;
}

/* First the rules that usually end in this error, then those that sometimes do. */
static void add_causes(struct fs_arena *arena, const struct symptom *symptom,
                       struct fs_explanation *explanation) {
    const char *code = fs_format(arena, "%d", explanation->error ? explanation->error->code : 0);
    FS_EACH(rule, fs_rule_texts)
        if (is_usual_cause(rule, symptom, code))
            *FS_PUSH(arena, explanation->causes) = rule;
    explanation->usual_causes = explanation->causes.count;
    FS_EACH(rule, fs_rule_texts)
        if (!is_usual_cause(rule, symptom, code) && fs_lists_text(rule->codes, code))
            *FS_PUSH(arena, explanation->causes) = rule;
}

static struct fs_explanation explain_symptom(struct fs_arena *arena, const struct symptom *symptom,
                                             const char *line, const char *text) {
    const struct fs_cuda_error_row *error = fs_cuda_error_find(symptom->error);
    struct fs_explanation explanation = {
        .title = error ? fs_format(arena, "%s (%d)", error->message, error->code) : symptom->title,
        .error = error,
        .facts = fs_facts_about(arena, symptom->mentions, line),
        .meaning = symptom->meaning,
        .other_cause = symptom->other_cause,
        .next = next_step(arena, symptom, line, text)};
    if (symptom->next_in_torch && is_from_torch(text))
        *FS_PUSH(arena, explanation.facts) = "The message comes through PyTorch. The command below "
                                             "finds the newest version of it that "
                                             "runs here. If an add-on is at fault instead, "
                                             "`fatscan doctor` in the environment names it.";
    add_causes(arena, symptom, &explanation);
    return explanation;
}

/* "jit" and "damaged" are ordinary words, so in a longer text they need a report's brackets. */
static bool names_rule(struct fs_arena *arena, const char *text, fs_strings lines,
                       enum fs_rule rule) {
    const char *name = fs_rule_name(rule);
    if (lines.count == 1) {
        char *typed = fs_copy(arena, lines.items[0]);
        for (char *at = typed; (at = strpbrk(at, " _"));)
            *at = '-';
        enum fs_rule named;
        if (fs_rule_named(typed, &named))
            return named == rule;
    }
    return strchr(name, '-') ? fs_has_word(text, name)
                             : strstr(text, fs_format(arena, "[%s]", name)) != NULL;
}

static bool refuse(struct fs_arena *arena, const char *line, struct fs_error *error) {
    fs_strings near = {0};
    FS_EACH(rule, fs_rule_texts) {
        const char *name = fs_rule_name(rule->rule);
        if (strcasestr(name, line) ||
            fs_edit_distance(line, name) <= FS_MIN(NEAR_DISTANCE, strlen(name) / 3))
            *FS_PUSH(arena, near) = name;
    }
    fs_words_near(arena, line, &near);
    return FS_FAIL(
        error, FS_CAUSE_USAGE,
        "nothing is known of '%.80s'%s%s. 'fatscan explain' lists the rules, 'fatscan explain "
        "glossary' lists the words, and 'fatscan doctor PATH' checks a program on this machine",
        line, near.count ? "; nearest: " : "", fs_join(arena, near, ", "));
}

bool fs_explain(struct fs_arena *arena, const char *text, fs_explanations *explanations,
                struct fs_error *error) {
    fs_strings lines = lines_of(arena, text);
    enum fs_rule named;
    /* "jit", as reports spell it, asks for the rule alone. */
    if (lines.count == 1 && !(fs_rule_named(lines.items[0], &named) &&
                              strcmp(lines.items[0], fs_rule_name(named)) == 0))
        fs_explain_words(arena, lines.items[0], explanations);
    bool *claimed = FS_NEW(arena, bool, lines.count);
    FS_EACH(rule, fs_rule_texts)
        if (!lines.count || names_rule(arena, text, lines, rule->rule))
            *FS_PUSH(arena, *explanations) =
                (struct fs_explanation){.title = fs_rule_name(rule->rule), .rule = rule};
    for (size_t i = 0; i < FS_COUNT(symptoms); i++) {
        const char *line = matching_line(arena, &symptoms[i], lines, claimed);
        if (line)
            *FS_PUSH(arena, *explanations) = explain_symptom(arena, &symptoms[i], line, text);
    }
    return explanations->count || refuse(arena, lines.count ? lines.items[0] : "", error);
}

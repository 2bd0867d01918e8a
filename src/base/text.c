#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

/* The C library calls these printable, but they hide text or reorder it. */
static bool is_layout_control(wchar_t character) {
    return (character >= 0x200b && character <= 0x200f) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* In a job's log, GitHub obeys a line that begins with "::" or has "##[" anywhere. */
static bool begins_log_command(const char *line, const char *at) {
    if (*at == '#')
        return at[1] == '#' && at[2] == '[';
    return *at == ':' && at[1] == ':' && at == line;
}

size_t fs_buffer_add_printable(struct fs_buffer *buffer, const char *text) {
    const char *line = text + strspn(text, " ");
    size_t width = 0;
    for (struct fs_span rest = fs_span_of(text); rest.size;) {
        size_t length = 0;
        while (fs_span_u8(rest, length) >= ' ' && fs_span_u8(rest, length) <= '~' &&
               !begins_log_command(line, (const char *)rest.data + length))
            length++;
        width += length;
        if (!length) {
            wchar_t character = 0;
            length = mbrtowc(&character, (const char *)rest.data, rest.size, &(mbstate_t){0});
            if (length > rest.size || character <= '~' || !iswprint((wint_t)character) ||
                is_layout_control(character)) {
                fs_buffer_printf(buffer, "\\x%02x", fs_span_u8(rest, 0));
                width += strlen("\\x00");
                rest = fs_span_from(rest, 1);
                continue;
            }
            width += (size_t)FS_MAX(wcwidth(character), 0);
        }
        fs_buffer_append(buffer, fs_span_first(rest, length));
        rest = fs_span_from(rest, length);
    }
    return width;
}

const char *fs_printable(struct fs_arena *arena, const char *text) {
    FS_AUTO_BUFFER struct fs_buffer printable = {0};
    fs_buffer_add_printable(&printable, text);
    return fs_buffer_copy(&printable, arena);
}

char *fs_replace(struct fs_arena *arena, const char *text, char sign, const char *with) {
    FS_AUTO_BUFFER struct fs_buffer result = {0};
    for (; *text; text++)
        fs_buffer_add(&result, *text == sign ? with : (char[]){*text, 0});
    return fs_buffer_copy(&result, arena);
}

char *fs_lower_case(struct fs_arena *arena, const char *text) {
    char *lower = fs_copy(arena, text);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

const char *fs_skip_any_case(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

fs_strings fs_split(struct fs_arena *arena, const char *text, const char *separators) {
    fs_strings words = {0};
    char *rest = fs_copy(arena, text);
    for (const char *word; (word = strsep(&rest, separators));)
        if (*word)
            *FS_PUSH(arena, words) = word;
    return words;
}

bool fs_lists_text(const char *const *list, const char *text) {
    while (*list && strcmp(*list, text) != 0)
        list++;
    return *list != NULL;
}

const char *fs_setting_value(fs_strings settings, const char *name) {
    const char *value = NULL;
    FS_EACH(setting, settings)
        if (strncmp(*setting, name, strlen(name)) == 0 && (*setting)[strlen(name)] == '=')
            value = *setting + strlen(name) + 1;
    return value;
}

const char *fs_shell_word(struct fs_arena *arena, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*text && !text[strspn(text, plain)])
        return text;
    return fs_format(arena, "'%s'", fs_replace(arena, text, '\'', "'\\''"));
}

const char *fs_join(struct fs_arena *arena, fs_strings items, const char *separator) {
    FS_AUTO_BUFFER struct fs_buffer joined = {0};
    FS_EACH(item, items) {
        fs_buffer_add(&joined, item == items.items ? "" : separator);
        fs_buffer_add(&joined, *item);
    }
    return fs_buffer_copy(&joined, arena);
}

const char *fs_enumerate(struct fs_arena *arena, fs_strings items, size_t most) {
    if (items.count < 2)
        return items.count ? items.items[0] : "";
    const char *last = items.count > most ? fs_format(arena, "%zu more", items.count - most)
                                          : items.items[items.count - 1];
    items.count = FS_MIN(most, items.count - 1);
    return fs_format(arena, "%s and %s", fs_join(arena, items, ", "), last);
}

int fs_strings_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void fs_strings_add_once(struct fs_arena *arena, fs_strings *list, const char *text) {
    FS_EACH(item, *list)
        if (strcmp(*item, text) == 0)
            return;
    *FS_PUSH(arena, *list) = text;
}

void fs_numbers_add(struct fs_arena *arena, fs_numbers *numbers, int number) {
    FS_EACH(known, *numbers)
        if (*known == number)
            return;
    int *at = FS_PUSH(arena, *numbers);
    for (; at > numbers->items && at[-1] > number; at--)
        *at = at[-1];
    *at = number;
}

fs_strings fs_numbers_texts(struct fs_arena *arena, fs_numbers numbers) {
    fs_strings texts = {0};
    FS_EACH(number, numbers)
        *FS_PUSH(arena, texts) = fs_format(arena, "%d", *number);
    return texts;
}

/* Not printf: a large listing writes hundreds of thousands. */
const char *fs_decimal(struct fs_arena *arena, uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return fs_copy_n(arena, first, (size_t)(digits + sizeof digits - first));
}

const char *fs_release_text(struct fs_arena *arena, fs_version version, bool exact) {
    if (!version)
        return NULL;
    return exact ? fs_copy(arena, FS_VERSION_TEXT(version))
                 : fs_format(arena, "%d", FS_MAJOR(version));
}

const char *fs_counted(struct fs_arena *arena, uint64_t count, const char *noun) {
    return fs_format(arena, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *fs_size_text(struct fs_arena *arena, uint64_t bytes) {
    if (bytes < 1000)
        return fs_format(arena, "%" PRIu64 " B", bytes);
    const char *prefix = "kMGT";
    double size = (double)bytes / 1000;
    for (; size >= 999.95 && prefix[1]; prefix++)
        size /= 1000;
    return fs_format(arena, "%.1f %cB", size, *prefix);
}

size_t fs_edit_distance(const char *a, const char *b) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    size_t length = strlen(b);
    size_t *row = FS_NEW(&arena, size_t, length + 1);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (*a != b[i - 1]);
            diagonal = row[i];
            row[i] = FS_MIN(changed, FS_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

int fs_text_order(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : FS_ORDER(a != NULL, b != NULL);
}

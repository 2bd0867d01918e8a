/* After the Python reference's "Lexical analysis" and "The import statement". */
#include "commands/doctor_imports.h"

#include "base/take.h"

#include <ctype.h>

enum { MOST_NAME_BYTES = 255 };

enum kind { END, NEW_STATEMENT, NAME, STRING, SIGN };

struct lexer {
    struct fs_span rest;
    size_t depth; /* inside brackets a line's end is a space */
    bool is_indented;
    enum kind kind;
    struct fs_span text; /* a name with its dots, or a string's inside */
};

static bool is_name_byte(uint8_t byte) {
    return isalnum(byte) || byte == '_' || byte == '.' || !isascii(byte);
}

static void take_string(struct lexer *lexer) {
    struct fs_span start = lexer->rest;
    uint8_t sign = fs_span_u8(start, 0);
    bool is_long = fs_span_u8(start, 1) == sign && fs_span_u8(start, 2) == sign;
    struct fs_span quote = fs_span_first(start, is_long ? 3 : 1);
    size_t end = quote.size;
    while (end < start.size && !fs_span_starts(fs_span_from(start, end), quote) &&
           (is_long || fs_span_u8(start, end) != '\n'))
        end += fs_span_u8(start, end) == '\\' ? 2 : 1;
    lexer->kind = STRING;
    lexer->text = fs_span_from(fs_span_first(start, end), quote.size);
    lexer->rest = fs_span_from(start, end + (fs_span_u8(start, end) == sign ? quote.size : 0));
}

static void skip_blanks(struct lexer *lexer) {
    for (;;) {
        uint8_t byte = fs_span_u8(lexer->rest, 0);
        if (byte == '#')
            lexer->rest = fs_span_from(lexer->rest, fs_span_find(lexer->rest, FS_LITERAL("\n")));
        else if (isspace(byte) && (byte != '\n' || lexer->depth))
            lexer->rest = fs_span_from(lexer->rest, 1);
        else if (!fs_take_literal(&lexer->rest, "\\\n") && !fs_take_literal(&lexer->rest, "\\\r\n"))
            return;
    }
}

static void advance(struct lexer *lexer) {
    skip_blanks(lexer);
    uint8_t byte = fs_span_u8(lexer->rest, 0);
    size_t length = 0;
    if (byte == '"' || byte == '\'') {
        take_string(lexer);
        return;
    }
    while (is_name_byte(fs_span_u8(lexer->rest, length)))
        length++;
    lexer->text = fs_span_first(lexer->rest, length ?: 1);
    lexer->rest = fs_span_from(lexer->rest, length ?: 1);
    lexer->kind = length ? NAME : SIGN;
    if (!lexer->text.size)
        lexer->kind = END;
    else if (byte == '(' || byte == '[' || byte == '{')
        lexer->depth++;
    else if (byte == ')' || byte == ']' || byte == '}')
        lexer->depth -= lexer->depth > 0;
    else if (byte == '\n' || byte == ';' || (byte == ':' && !lexer->depth))
        lexer->kind = NEW_STATEMENT;
    if (byte == '\n')
        lexer->is_indented = isblank(fs_span_u8(lexer->rest, 0));
    lexer->is_indented |= byte == ':' && !lexer->depth;
}

static bool is_word(const struct lexer *lexer, const char *word) {
    return lexer->kind == NAME && fs_span_is(lexer->text, word);
}

static const char *text_of(struct fs_arena *arena, struct fs_span text) {
    return fs_copy_n(arena, text.size ? (const char *)text.data : "",
                     FS_MIN(text.size, MOST_NAME_BYTES));
}

/* "a.b as c, d", to the statement's end. Each name is joined to `from`. */
static void read_names(struct fs_arena *arena, struct lexer *lexer, struct fs_import from,
                       struct fs_imports *imports) {
    for (bool is_alias = false; advance(lexer), lexer->kind > NEW_STATEMENT;) {
        if (lexer->kind != NAME)
            continue;
        bool is_as = is_word(lexer, "as");
        if (!is_as && !is_alias) {
            struct fs_import *import = FS_PUSH(arena, imports->modules);
            *import = from;
            import->module = fs_format(arena, "%s%s%s", from.module, *from.module ? "." : "",
                                       text_of(arena, lexer->text));
        }
        is_alias = is_as;
    }
}

static void read_import(struct fs_arena *arena, struct lexer *lexer, struct fs_imports *imports) {
    struct fs_import from = {.module = "", .is_indented = lexer->is_indented};
    if (is_word(lexer, "from")) {
        advance(lexer);
        if (lexer->kind != NAME)
            return;
        struct fs_span name = lexer->text;
        while (fs_take_literal(&name, "."))
            from.levels_up++;
        from.module = text_of(arena, name);
        advance(lexer);
        if (!is_word(lexer, "import"))
            return;
        *FS_PUSH(arena, imports->modules) = from;
    }
    read_names(arena, lexer, from, imports);
}

struct fs_imports fs_python_imports(struct fs_arena *arena, struct fs_span source) {
    struct fs_imports imports = {0};
    struct lexer lexer = {.rest = source, .kind = NEW_STATEMENT};
    fs_take_literal(&lexer.rest, FS_BYTE_ORDER_MARK);
    for (bool in_import_call = false; lexer.kind != END;) {
        bool begins_statement = lexer.kind == NEW_STATEMENT;
        advance(&lexer);
        if (begins_statement && (is_word(&lexer, "import") || is_word(&lexer, "from")))
            read_import(arena, &lexer, &imports);
        else if (lexer.kind == STRING && in_import_call)
            *FS_PUSH(arena, imports.modules) =
                (struct fs_import){text_of(arena, lexer.text), 0, lexer.is_indented};
        else if (lexer.kind == STRING && lexer.text.size <= MOST_NAME_BYTES &&
                 fs_span_has(lexer.text, FS_LITERAL(".so")))
            *FS_PUSH(arena, imports.libraries) = text_of(arena, lexer.text);
        if (lexer.kind != SIGN || !fs_span_is(lexer.text, "("))
            in_import_call = is_word(&lexer, "__import__") || is_word(&lexer, "import_module") ||
                             is_word(&lexer, "importlib.import_module");
    }
    return imports;
}

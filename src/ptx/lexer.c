#include "ptx/lexer.h"

#include "base/chunk.h"
#include "base/memory.h"

#include <ctype.h>

enum { DOS_END_OF_FILE = 0x1a };
enum { OTHER, BLANK, WORD, MAY_COMMENT };

static const uint8_t classes[256] = {
    ['\t' ... '\r'] = BLANK,
    [' '] = BLANK,
    [DOS_END_OF_FILE] = BLANK,
    ['a' ... 'z'] = WORD,
    ['A' ... 'Z'] = WORD,
    ['0' ... '9'] = WORD,
    ['_'] = WORD,
    ['$'] = WORD,
    ['%'] = WORD,
    ['.'] = WORD,
    ['/'] = MAY_COMMENT,
    ['#'] = MAY_COMMENT,
    ['@'] = MAY_COMMENT,
};

/* The offset of the first `byte` from `from` on, or text.size. */
static inline size_t find_byte(struct fs_span text, size_t from, char byte) {
    const uint8_t *match = from < text.size ? memchr(text.data + from, byte, text.size - from) : 0;
    return match ? (size_t)(match - text.data) : text.size;
}

static inline struct fs_span between(struct fs_span text, size_t start, size_t end) {
    return fs_span_from(fs_span_first(text, end), start);
}

/* The preprocessor's line marks and the @@DWARF lines of old compilers count as comments. */
static size_t comment_end(struct fs_ptx_lexer *lexer, size_t at) {
    struct fs_span rest = fs_span_from(lexer->text, at);
    if (fs_span_starts(rest, FS_LITERAL("//")) || fs_span_starts(rest, FS_LITERAL("#")) ||
        fs_span_starts(rest, FS_LITERAL("@@")))
        return find_byte(lexer->text, at, '\n');
    if (!fs_span_starts(rest, FS_LITERAL("/*")))
        return at;
    struct fs_span inside = fs_span_from(rest, 2);
    size_t length = fs_span_find(inside, FS_LITERAL("*/"));
    lexer->open_comment = length == inside.size;
    return FS_MIN(at + length + 4, lexer->text.size);
}

static inline size_t token_start(struct fs_ptx_lexer *lexer, size_t at) {
    for (;;) {
        uint8_t class = classes[fs_span_u8(lexer->text, at)];
        size_t next = class == MAY_COMMENT ? comment_end(lexer, at) : at + (class == BLANK);
        if (next == at)
            return at;
        at = next;
    }
}

/* A dot before a letter begins the next word: `sm_35.address_size` is two, and `3.2` one. */
static size_t word_end(struct fs_span text, size_t at) {
    for (uint8_t byte; classes[byte = fs_span_u8(text, at)] == WORD; at++)
        if (byte == '.' && isalpha(fs_span_u8(text, at + 1)))
            break;
    return at;
}

/* Counts the letters, digits and dots that the chunk begins with: nearly all of any mnemonic. */
static inline size_t common_word_bytes(fs_chunk bytes) {
    fs_chunk letters = (fs_chunk)((fs_chunk)((bytes | ('a' - 'A')) - 'a') <= 'z' - 'a');
    fs_chunk digits = (fs_chunk)((fs_chunk)(bytes - '0') <= 9);
    return (size_t)__builtin_ctzll(~fs_chunk_bits(letters | digits | (fs_chunk)(bytes == '.')));
}

/* A mnemonic runs on through its dots, and the `::` of a qualifier such as .shared::cta. */
static inline size_t mnemonic_end(struct fs_span text, size_t at) {
    for (;; at += 2) {
        for (size_t run = sizeof(fs_chunk); run == sizeof(fs_chunk); at += run)
            run = common_word_bytes(fs_chunk_at(text, at));
        while (classes[fs_span_u8(text, at)] == WORD)
            at++;
        if (fs_span_u8(text, at) != ':' || fs_span_u8(text, at + 1) != ':')
            return at;
    }
}

__attribute__((always_inline)) static inline struct fs_span next_token(struct fs_ptx_lexer *lexer,
                                                                       bool is_mnemonic) {
    struct fs_span text = lexer->text;
    size_t start = token_start(lexer, lexer->at);
    uint8_t first = fs_span_u8(text, start);
    size_t end = start + 1;
    if (classes[first] == WORD)
        end = is_mnemonic ? mnemonic_end(text, end) : word_end(text, end);
    else if (first == '"')
        end = find_byte(text, end, '"') + 1;
    lexer->at = FS_MIN(end, text.size);
    return between(text, start, end);
}

struct fs_span fs_ptx_next(struct fs_ptx_lexer *lexer) {
    return next_token(lexer, false);
}

struct fs_span fs_ptx_peek(const struct fs_ptx_lexer *lexer) {
    struct fs_ptx_lexer ahead = *lexer;
    return fs_ptx_next(&ahead);
}

bool fs_ptx_take(struct fs_ptx_lexer *lexer, const char *token) {
    struct fs_ptx_lexer ahead = *lexer;
    if (!fs_span_is(fs_ptx_next(&ahead), token))
        return false;
    *lexer = ahead;
    return true;
}

bool fs_ptx_is_word(struct fs_span token) {
    return classes[fs_span_u8(token, 0)] == WORD;
}

bool fs_ptx_is_name(struct fs_span token) {
    uint8_t first = fs_span_u8(token, 0);
    return classes[first] == WORD && first != '.' && (first < '0' || first > '9');
}

/* Steps over a string, a comment or a lone slash. */
static void skip_aside(struct fs_ptx_lexer *lexer) {
    size_t end = fs_span_u8(lexer->text, lexer->at) == '"'
                     ? find_byte(lexer->text, lexer->at + 1, '"') + 1
                     : comment_end(lexer, lexer->at);
    lexer->at = FS_MAX(end, lexer->at + 1);
}

/* Moves past the first of two marks outside comments and strings, and gives it; 0 at the end. */
__attribute__((always_inline)) static inline uint8_t skip_past(struct fs_ptx_lexer *lexer,
                                                               uint8_t mark, uint8_t other) {
    while (lexer->at < lexer->text.size) {
        fs_chunk bytes = fs_chunk_at(lexer->text, lexer->at);
        uint64_t stops = fs_chunk_bits(
            (fs_chunk)((bytes == mark) | (bytes == other) | (bytes == '/') | (bytes == '"')));
        lexer->at += stops ? (size_t)__builtin_ctzll(stops) : sizeof bytes;
        if (!stops)
            continue;
        uint8_t found = fs_span_u8(lexer->text, lexer->at);
        if (found == mark || found == other) {
            lexer->at++;
            return found;
        }
        skip_aside(lexer);
    }
    lexer->at = lexer->text.size;
    return 0;
}

bool fs_ptx_skip_past(struct fs_ptx_lexer *lexer, char mark) {
    return skip_past(lexer, (uint8_t)mark, (uint8_t)mark);
}

/* A bit for each of 64 bytes that is a brace, or may begin a comment or a string. */
static inline uint64_t mark_braces(struct fs_span text, size_t at) {
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += sizeof(fs_chunk)) {
        fs_chunk bytes = fs_chunk_at(text, at + i);
        marks |= fs_chunk_bits(
                     (fs_chunk)((bytes == '{') | (bytes == '}') | (bytes == '/') | (bytes == '"')))
                 << i;
    }
    return marks;
}

bool fs_ptx_skip_block(struct fs_ptx_lexer *lexer) {
    size_t depth = 1;
    for (size_t block = lexer->at; block < lexer->text.size; block = FS_MAX(block + 64, lexer->at))
        for (uint64_t marks = mark_braces(lexer->text, block); marks; marks &= marks - 1) {
            size_t at = block + (size_t)__builtin_ctzll(marks);
            uint8_t mark = fs_span_u8(lexer->text, at);
            if (at < lexer->at)
                continue;
            lexer->at = at;
            if (mark != '{' && mark != '}') {
                skip_aside(lexer);
                continue;
            }
            lexer->at++;
            depth = mark == '{' ? depth + 1 : depth - 1;
            if (!depth)
                return true;
        }
    lexer->at = lexer->text.size;
    return false;
}

/* .loc 1 20 3, function_name $L__info_string0+4, inlined_at 1 9 5   .file 1 "a.cu", 1700, 42 */
void fs_ptx_skip_location(struct fs_ptx_lexer *lexer) {
    for (;;) {
        lexer->at = token_start(lexer, lexer->at);
        uint8_t first = fs_span_u8(lexer->text, lexer->at);
        if (!isdigit(first) && first != '"' && first != '+' && first != ',')
            return;
        fs_ptx_next(lexer);
        if (first == ',' && fs_span_is(fs_ptx_next(lexer), "function_name"))
            fs_ptx_next(lexer);
    }
}

size_t fs_ptx_line(struct fs_span text, size_t offset) {
    size_t line = 1;
    for (size_t at = find_byte(text, 0, '\n'); at < FS_MIN(offset, text.size);
         at = find_byte(text, at + 1, '\n'))
        line++;
    return line;
}

/* What follows a statement's first word. */
static inline bool finish_statement(struct fs_ptx_lexer *lexer, struct fs_span word,
                                    struct fs_ptx_statement *statement) {
    size_t start = token_start(lexer, lexer->at);
    statement->word = word;
    statement->kind = fs_span_u8(word, 0) == '.' ? FS_PTX_DIRECTIVE : FS_PTX_INSTRUCTION;
    lexer->at = start;
    if (fs_span_u8(lexer->text, start) == ':') {
        statement->kind = FS_PTX_LABEL;
        lexer->at++;
    } else if (!skip_past(lexer, ';', ';')) {
        return false;
    }
    statement->operands = between(lexer->text, start, lexer->at - 1);
    return true;
}

bool fs_ptx_next_statement(struct fs_ptx_lexer *lexer, size_t *depth,
                           struct fs_ptx_statement *statement) {
    statement->guarded = false;
    while (*depth) {
        struct fs_span token = next_token(lexer, true);
        uint8_t first = fs_span_u8(token, 0);
        if (first == '.' && (fs_span_is(token, ".loc") || fs_span_is(token, ".file"))) {
            fs_ptx_skip_location(lexer);
        } else if (classes[first] == WORD) {
            return finish_statement(lexer, token, statement);
        } else if (first == '@') {
            statement->guarded = true;
            if (fs_span_is(fs_ptx_next(lexer), "!"))
                fs_ptx_next(lexer);
        } else if (first == '{') {
            ++*depth;
        } else if (first == '}') {
            --*depth;
        } else if (!token.size) {
            break;
        }
    }
    return false;
}

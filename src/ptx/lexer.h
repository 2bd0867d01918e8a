/*
 * PTX as tokens, and the inside of a function as statements (PTX ISA, chapter 4). A token is a
 * word, a string with its quotes, or one other character. The first word of a statement
 * keeps its modifiers, as in `ld.global.u32`. Strings have no escapes: ptxas ends one at the next
 * quote.
 */
#ifndef FS_PTX_LEXER_H
#define FS_PTX_LEXER_H

#include "base/span.h"

/* Start with {.text = ...}. A copy is a bookmark. */
struct fs_ptx_lexer {
    struct fs_span text;
    size_t at;
    bool open_comment; /* the text ended inside a block comment */
};

/* Empty at the end of the text. */
struct fs_span fs_ptx_next(struct fs_ptx_lexer *lexer);
struct fs_span fs_ptx_peek(const struct fs_ptx_lexer *lexer);

/* Consumes the next token if it is `token`. */
bool fs_ptx_take(struct fs_ptx_lexer *lexer, const char *token);

/* Moves past the next `mark` outside comments and strings; false if there is none. */
bool fs_ptx_skip_past(struct fs_ptx_lexer *lexer, char mark);

/* Moves past the brace that closes the one just read; false if there is none. */
bool fs_ptx_skip_block(struct fs_ptx_lexer *lexer);

/* Moves past the operands of .loc or .file, which no semicolon ends. */
void fs_ptx_skip_location(struct fs_ptx_lexer *lexer);

bool fs_ptx_is_word(struct fs_span token);

/* A word that is neither a directive nor a number. */
bool fs_ptx_is_name(struct fs_span token);

static inline size_t fs_ptx_offset(const struct fs_ptx_lexer *lexer, struct fs_span token) {
    return token.size ? (size_t)(token.data - lexer->text.data) : lexer->text.size;
}

/* From 1. Counts from the start of the text, so it is for messages only. */
size_t fs_ptx_line(struct fs_span text, size_t offset);

enum fs_ptx_statement_kind { FS_PTX_LABEL, FS_PTX_DIRECTIVE, FS_PTX_INSTRUCTION };

struct fs_ptx_statement {
    enum fs_ptx_statement_kind kind;
    bool guarded; /* by a predicate */
    struct fs_span word, operands;
};

/*
 * The next statement of a body whose `*depth` braces are open. False when the last of them closes,
 * or, with `*depth` above 0, when the text ends.
 */
bool fs_ptx_next_statement(struct fs_ptx_lexer *lexer, size_t *depth,
                           struct fs_ptx_statement *statement);

#endif

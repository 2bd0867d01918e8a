#include "base/mangled.h"

#include "base/take.h"

#include <ctype.h>

#define MANGLED "_Z"
#define NESTED "_ZN"
#define ANONYMOUS "_GLOBAL__N"
#define INTERNAL "_INTERNAL_"

bool fs_symbol_is_mangled(struct fs_span symbol) {
    return fs_span_starts(symbol, FS_LITERAL(MANGLED));
}

bool fs_symbol_is_nested(struct fs_span symbol) {
    return fs_span_starts(symbol, FS_LITERAL(NESTED));
}

bool fs_symbol_is_special(struct fs_span symbol) {
    return fs_span_starts(symbol, FS_LITERAL("_ZT"));
}

bool fs_symbol_is_static(struct fs_span symbol) {
    return fs_span_starts(symbol, FS_LITERAL("_ZL"));
}

bool fs_symbol_has_anonymous_namespace(struct fs_span symbol) {
    return fs_span_has(symbol, FS_LITERAL(ANONYMOUS));
}

/* Consumes one part, such as 4cuda, and gives its text. */
static bool take_part(struct fs_span *rest, struct fs_span *part) {
    int length = 0;
    if (!fs_take_number(rest, &length) || !fs_span_slice(*rest, 0, (uint64_t)length, part))
        return false;
    *rest = fs_span_from(*rest, part->size);
    return true;
}

/* The same, past anonymous namespaces and the L that marks a static. */
static bool take_named_part(struct fs_span *rest, struct fs_span *part) {
    do {
        fs_take_literal(rest, "L");
        if (!take_part(rest, part))
            return false;
    } while (fs_span_starts(*part, FS_LITERAL(ANONYMOUS)));
    return true;
}

/* The prefix is __nv_static_LENGTH_MODULE_. This consumes what comes before MODULE. */
static bool take_static_prefix(struct fs_span *rest, int *module_length) {
    return fs_take_literal(rest, "__nv_static_") && fs_take_number(rest, module_length) &&
           fs_take_literal(rest, "_");
}

struct fs_span fs_symbol_without_prefix(struct fs_span symbol) {
    struct fs_span rest = symbol;
    int length = 0;
    if (!take_static_prefix(&rest, &length))
        return symbol;
    rest = fs_span_from(rest, (size_t)length);
    return fs_take_literal(&rest, "_") && rest.size ? rest : symbol;
}

struct fs_symbol_scopes fs_symbol_scopes(struct fs_span symbol) {
    struct fs_symbol_scopes scopes = {0};
    struct fs_span rest = symbol, second = {0};
    if (!fs_take_literal(&rest, MANGLED))
        return (struct fs_symbol_scopes){.name = symbol};
    /* Two letters say what it is, and then comes the class. */
    if (fs_symbol_is_special(symbol))
        rest = fs_span_from(rest, 2);
    if (!fs_take_literal(&rest, "NK") && !fs_take_literal(&rest, "N")) {
        take_part(&rest, &scopes.name);
        return scopes;
    }
    /* E ends the name, so a part just before it is no scope. */
    if (take_part(&rest, &scopes.outer) && scopes.outer.size && take_part(&rest, &second) &&
        second.size && fs_span_u8(rest, 0) != 'E')
        scopes.both = (struct fs_span){scopes.outer.data, (size_t)(rest.data - scopes.outer.data)};
    return scopes;
}

struct fs_span fs_kernel_first_name(const char *symbol) {
    struct fs_span whole = fs_symbol_without_prefix(fs_span_of(symbol));
    struct fs_span rest = whole;
    struct fs_span name;
    bool is_mangled = fs_take_literal(&rest, NESTED) || fs_take_literal(&rest, MANGLED);
    return is_mangled && take_named_part(&rest, &name) ? name : whole;
}

bool fs_kernel_template(const char *symbol, struct fs_buffer *key) {
    struct fs_span rest = fs_symbol_without_prefix(fs_span_of(symbol));
    bool is_nested = fs_take_literal(&rest, NESTED);
    key->size = 0;
    if (!is_nested && !fs_take_literal(&rest, MANGLED)) {
        fs_buffer_append(key, rest);
        return false;
    }
    for (struct fs_span name; (is_nested || !key->size) && take_named_part(&rest, &name);)
        fs_buffer_printf(key, "%s%.*s", key->size ? "::" : "", FS_SPAN_TEXT(name));
    return key->size && fs_span_u8(rest, 0) == 'I';
}

/* What follows the marks of a lambda, a scope and a const method; empty if it is not mangled. */
static struct fs_span from_first_name(struct fs_span symbol) {
    struct fs_span rest = fs_symbol_without_prefix(symbol);
    if (!fs_take_literal(&rest, MANGLED))
        return (struct fs_span){0};
    while (fs_take_literal(&rest, "Z") || fs_take_literal(&rest, "N") ||
           fs_take_literal(&rest, "K"))
        continue;
    return rest;
}

bool fs_symbol_lies_in(struct fs_span symbol, const char *scope) {
    struct fs_span rest = from_first_name(symbol), part;
    if (!fs_span_has(fs_span_first(symbol, symbol.size - rest.size), FS_LITERAL("N")))
        return false;
    while (take_named_part(&rest, &part))
        if (fs_span_is(part, scope) && isdigit(fs_span_u8(rest, 0)))
            return true;
    return false;
}

struct fs_span fs_symbol_stem(struct fs_span symbol) {
    enum { LIKELY_STEM = 44 }; /* for a name of another form, such as Microsoft's */
    struct fs_span rest = from_first_name(symbol), part;
    if (!take_named_part(&rest, &part))
        return fs_span_first(symbol, LIKELY_STEM);
    while (take_named_part(&rest, &part))
        continue;
    if (fs_take_literal(&rest, "IN"))
        while (take_named_part(&rest, &part))
            continue;
    return fs_span_first(symbol, symbol.size - rest.size);
}

/* A module's name is `_HASH_LENGTH_FILE_...`; older toolkits have no HASH. */
static struct fs_span file_in_module_name(struct fs_span name) {
    enum { HASH_DIGITS = 8, MOST_FILE_NAME_BYTES = 255 };
    fs_take_literal(&name, "_");
    size_t digits = 0;
    while (digits <= HASH_DIGITS && isxdigit(fs_span_u8(name, digits)))
        digits++;
    if (digits == HASH_DIGITS)
        name = fs_span_from(name, HASH_DIGITS + 1);
    int length = 0;
    struct fs_span file = {0};
    if (fs_take_number(&name, &length) && length <= MOST_FILE_NAME_BYTES &&
        fs_take_literal(&name, "_"))
        fs_span_slice(name, 0, (size_t)length, &file);
    return file;
}

/* Consumes the start of a part that nvcc named after the module, as in _ZN2at44_GLOBAL__N__... */
static bool take_private_mark(struct fs_span *part) {
    return fs_take_literal(part, INTERNAL) || fs_take_literal(part, ANONYMOUS "_");
}

struct fs_span fs_symbol_source_file(struct fs_span symbol) {
    /* Such a scope comes early, and a name can be very long. */
    enum { SEARCHED_BYTES = 96 };
    struct fs_span rest = symbol, part;
    int length = 0;
    if (take_static_prefix(&rest, &length))
        return file_in_module_name(rest);
    if (!fs_take_literal(&symbol, NESTED))
        return (struct fs_span){0};
    for (size_t searched = 0; searched < SEARCHED_BYTES && take_part(&symbol, &part);
         searched += part.size + 1)
        if (take_private_mark(&part))
            return file_in_module_name(part);
    return (struct fs_span){0};
}

struct fs_span fs_symbol_without_hashes(struct fs_span symbol, struct fs_buffer *name) {
    name->size = 0;
    for (struct fs_span rest = fs_symbol_without_prefix(symbol); rest.size;) {
        struct fs_span after = rest, part;
        if (take_part(&after, &part) && take_private_mark(&part)) {
            rest = after;
            continue;
        }
        fs_buffer_append(name, fs_span_first(rest, 1));
        rest = fs_span_from(rest, 1);
    }
    return fs_buffer_span(name);
}

#include "base/take.h"

#include <ctype.h>

enum { MOST_DIGITS = 6 };

bool fs_take_number(struct fs_span *text, int *number) {
    size_t digits = 0;
    int value = 0;
    for (; isdigit(fs_span_u8(*text, digits)); digits++) {
        if (digits == MOST_DIGITS)
            return false;
        value = value * 10 + (fs_span_u8(*text, digits) - '0');
    }
    if (!digits)
        return false;
    *text = fs_span_from(*text, digits);
    *number = value;
    return true;
}

bool fs_take_literal(struct fs_span *text, const char *literal) {
    if (!fs_span_starts(*text, fs_span_of(literal)))
        return false;
    *text = fs_span_from(*text, strlen(literal));
    return true;
}

bool fs_take_any_case(struct fs_span *text, const char *literal) {
    size_t length = 0;
    for (; literal[length]; length++)
        if (tolower(fs_span_u8(*text, length)) != tolower((unsigned char)literal[length]))
            return false;
    *text = fs_span_from(*text, length);
    return true;
}

struct fs_span fs_take_until(struct fs_span *text, const char *separator) {
    /* A sanitizer's memmem checks all of the text on each call, which makes a list quadratic. */
    const uint8_t *sign = text->size && *separator && !separator[1]
                              ? memchr(text->data, *separator, text->size)
                              : NULL;
    struct fs_span part = fs_span_first(*text, sign ? (size_t)(sign - text->data)
                                                    : fs_span_find(*text, fs_span_of(separator)));
    *text = fs_span_from(*text, part.size + strlen(separator));
    return part;
}

struct fs_span fs_span_after(struct fs_span text, const char *marker) {
    fs_take_until(&text, marker);
    return text;
}

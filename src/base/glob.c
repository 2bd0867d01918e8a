#include "base/glob.h"

#include <ctype.h>
#include <locale.h>
#include <stddef.h>

static bool begins_differently(const char *pattern, const char *text, int flags) {
    for (; isalnum((unsigned char)*pattern) || *pattern == '_'; pattern++, text++)
        if (*pattern != *text)
            return !(flags & FNM_CASEFOLD) ||
                   (isascii(*text) && tolower((unsigned char)*pattern) != tolower(*text));
    return false;
}

static bool is_ascii(const char *text) {
    while (*text && isascii(*text))
        text++;
    return !*text;
}

/* In a UTF-8 locale, fnmatch first converts both texts to wide characters. */
bool fs_glob_matches(const char *pattern, const char *text, int flags) {
    if (begins_differently(pattern, text, flags))
        return false;
    locale_t plain = is_ascii(pattern) && is_ascii(text) ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    locale_t before = uselocale(plain);
    bool matches = fnmatch(pattern, text, flags) == 0;
    uselocale(before);
    if (plain)
        freelocale(plain);
    return matches;
}

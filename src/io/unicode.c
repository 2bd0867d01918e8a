#include "io/unicode.h"

#include "base/take.h"

#include <iconv.h>

/* UTF-16 is what Windows PowerShell's `>` and Excel's "Unicode text" write. */
bool fs_to_utf8(struct fs_arena *arena, struct fs_span *bytes, struct fs_error *error) {
    if (!fs_span_starts(*bytes, FS_LITERAL("\xff\xfe")) &&
        !fs_span_starts(*bytes, FS_LITERAL("\xfe\xff"))) {
        fs_take_literal(bytes, FS_BYTE_ORDER_MARK);
        return true;
    }
    size_t left = bytes->size;
    size_t room = 2 * left;
    char *from = fs_copy_n(arena, bytes->data, left);
    char *text = FS_NEW(arena, char, room);
    char *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "this system cannot convert UTF-16");
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    *bytes = (struct fs_span){(const uint8_t *)text, (size_t)(to - text)};
    return !left || FS_FAIL(error, FS_CAUSE_USAGE, "broken UTF-16; save it as UTF-8");
}

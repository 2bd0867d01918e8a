#include "package/archive/placeholders.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/take.h"
#include "package/archive/formats.h"
#include "package/image/manifest.h"

#include <ctype.h>

#define LIBRARIES "so|so.+([0-9.])|dll|pyd|cubin|fatbin"
/* Builds and tests leave empty files with these names on purpose. */
#define OTHER_CODE "a|o|exe|lib|obj|ptx|run|gz|bz2|xz|zst"

static bool is_named(const char *name, const char *pattern) {
    return fs_glob_matches(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* The container toolkit mounts the driver's files over empty ones, which `docker commit` keeps. */
static bool is_mount_point(const char *name) {
    return is_named(name, "@(libcuda.so*|libcudadebugger.*|libnvcuvid.*|libnvoptix.*|*nvidia*.so*|"
                          "lib*.so.[3-9][0-9][0-9].+([0-9.]))");
}

static bool is_web_page(struct fs_span head) {
    fs_take_literal(&head, FS_BYTE_ORDER_MARK);
    while (isspace(fs_span_u8(head, 0)))
        head = fs_span_from(head, 1);
    return fs_take_any_case(&head, "<!doctype") || fs_take_any_case(&head, "<html") ||
           fs_take_any_case(&head, "<head") || fs_take_any_case(&head, "<?xml") ||
           fs_take_literal(&head, "<!--");
}

/* mksquashfs writes its header last, and downloaders make room for a file before they fill it. */
static bool has_blank_header(struct fs_span head) {
    enum { HEADER_BYTES = 16 };
    return head.size && fs_span_is_blank(fs_span_first(head, HEADER_BYTES));
}

/* What a file's name says that it is. */
struct promise {
    const struct fs_archive_format *format; /* NULL unless it names an archive */
    bool is_library_or_archive;
    bool may_hold_code; /* it is one of those, or other code */
    bool is_never_empty;
};

static struct promise promise_of(const char *name) {
    bool is_package = false, is_library = is_named(name, "*.@(" LIBRARIES ")");
    struct promise promise = {.format = fs_archive_format_named(name, &is_package)};
    promise.is_library_or_archive = is_library || promise.format;
    promise.may_hold_code = promise.is_library_or_archive || is_named(name, "*.@(" OTHER_CODE ")");
    promise.is_never_empty = (is_library || is_package) && !is_mount_point(name);
    return promise;
}

/* Matching a name is slow, so it comes after the test of the bytes. */
const char *fs_placeholder_reason(const char *path, struct fs_span head, bool is_archive) {
    const char *name = fs_path_end(path, 1), *ending = strrchr(name, '.');
    struct fs_span folder;
    /* Whiteouts and AppleDouble files are named after other files. */
    if (!ending || fs_span_starts(fs_span_of(name), FS_LITERAL(".wh.")) ||
        fs_span_starts(fs_span_of(name), FS_LITERAL("._")))
        return NULL;
    if (fs_span_starts(head, FS_LITERAL("version https://git-lfs.")) &&
        promise_of(name).may_hold_code)
        return "a Git LFS pointer stands in for the file; run 'git lfs pull'";
    if (fs_manifest_names_blob(path, &folder))
        return NULL;
    if (!head.size)
        return promise_of(name).is_never_empty ? "the file is empty" : NULL;
    if (has_blank_header(head)) {
        struct promise promise = promise_of(name);
        bool may_be_sound = is_archive && promise.format && promise.format->may_begin_blank &&
                            !promise.is_never_empty;
        if (promise.may_hold_code && !may_be_sound)
            return "the file begins with nothing but zeros, as after a failed copy";
    }
    if (is_web_page(head) && promise_of(name).is_library_or_archive)
        return "a web page stands in for the file, as after a failed download";
    if ((strcmp(ending, ".whl") == 0 || strcmp(ending, ".conda") == 0) &&
        !fs_is_wrapped(fs_wrapping_of(head)))
        return "not a zip archive, as its name says it must be";
    return NULL;
}

#include "package/stand_in.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/take.h"
#include "package/kind.h"
#include "package/manifest.h"

#include <ctype.h>

#define LIBRARIES "so|so.+([0-9.])|dll|pyd|cubin|fatbin"
#define PACKAGES "whl|conda|tgz|txz|tar.@(gz|bz2|xz|zst|lz4|lzma|lz|z)|deb|rpm|sif"
/* Builds and tests leave empty files with these names on purpose. */
#define OTHER_CODE "a|o|exe|lib|obj|ptx|tar|zip|jar|jmod|pex|7z|iso|sqsh|squashfs|run|gz|bz2|xz|zst"

static bool is_named(const char *name, const char *pattern) {
    return fs_glob_matches(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* The container toolkit mounts the driver's files over empty ones, and `docker commit` keeps those.
 */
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

const char *fs_stand_in_reason(const char *path, struct fs_span head) {
    const char *name = fs_path_end(path, 1), *ending = strrchr(name, '.');
    struct fs_span folder;
    /* Whiteouts and AppleDouble files are named after other files. */
    if (!ending || fs_span_starts(fs_span_of(name), FS_LITERAL(".wh.")) ||
        fs_span_starts(fs_span_of(name), FS_LITERAL("._")))
        return NULL;
    if (fs_span_starts(head, FS_LITERAL("version https://git-lfs.")))
        return is_named(name, "*.@(" LIBRARIES "|" PACKAGES "|" OTHER_CODE ")")
                   ? "a Git LFS pointer stands in for the file; run 'git lfs pull'"
                   : NULL;
    const char *reason = NULL;
    if (!head.size)
        reason = "the file is empty";
    else if (fs_span_is_blank(head))
        reason = "the file begins with nothing but zeros, as after a failed copy";
    else if (is_web_page(head))
        reason = "a web page stands in for the file, as after a failed download";
    else if ((strcmp(ending, ".whl") == 0 || strcmp(ending, ".conda") == 0) &&
             !fs_kind_of(head).wrapping)
        reason = "not a zip archive, as its name says it must be";
    return reason && is_named(name, "*.@(" LIBRARIES "|" PACKAGES ")") &&
                   !(!head.size && is_mount_point(name)) && !fs_manifest_names_blob(path, &folder)
               ? reason
               : NULL;
}

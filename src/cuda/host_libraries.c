#include "cuda/host_libraries.h"

#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

/* A name is a whole stem in any letter case, or a beginning and `*`. The first match counts. */
static const struct row {
    const char *name;
    enum fs_host_library library;
} rows[] = {
#include "host-libraries.inc"
};

/* In a part, `#` stands for the major version of the release, and `%` for its minor version. */
static const struct opener {
    const char *name;
    const char *const *parts, *const *later_parts;
} openers[] = {
#include "library-parts.inc"
};

enum { LEAST_HASH_DIGITS = 8 };

struct fs_span fs_library_ending(const char *name) {
    return fs_span_of(strchrnul(basename(name), '.'));
}

struct fs_span fs_library_stem(const char *name) {
    struct fs_span stem = fs_span_of(basename(name));
    stem.size -= fs_library_ending(name).size;
    for (;;) {
        size_t start = stem.size;
        while (start && isxdigit(fs_span_u8(stem, start - 1)))
            start--;
        if (!start || fs_span_u8(stem, start - 1) != '-' || stem.size - start < LEAST_HASH_DIGITS)
            return stem;
        stem.size = start - 1;
    }
}

enum fs_host_library fs_host_library_named(const char *name) {
    struct fs_span stem = fs_library_stem(name);
    for (const struct row *row = rows; row < rows + FS_COUNT(rows); row++) {
        size_t length = strcspn(row->name, "*");
        if ((row->name[length] ? stem.size >= length : stem.size == length) &&
            strncasecmp((const char *)stem.data, row->name, length) == 0)
            return row->library;
    }
    return FS_LIBRARY_UNKNOWN;
}

struct fs_span fs_library_bare_name(const char *name) {
    struct fs_span stem = fs_library_stem(name);
    fs_take_literal(&stem, "lib");
    stem = fs_span_first(stem, fs_span_find(stem, FS_LITERAL("64_")));
    return fs_span_first(stem, fs_span_find(stem, FS_LITERAL("_static")));
}

bool fs_same_library(const char *a, const char *b) {
    struct fs_span left = fs_library_bare_name(a), right = fs_library_bare_name(b);
    return left.size == right.size &&
           (!left.size ||
            strncasecmp((const char *)left.data, (const char *)right.data, left.size) == 0);
}

bool fs_library_is_for_cuda(const char *name) {
    return fs_host_library_named(name) >= FS_LIBRARY_CUDA || strcasestr(basename(name), "cuda");
}

static const char *part_name(struct fs_arena *arena, const char *pattern, fs_version release) {
    const char *name =
        fs_replace(arena, pattern, '#', fs_decimal(arena, (uint64_t)FS_MAJOR(release)));
    return fs_replace(arena, name, '%', fs_decimal(arena, (uint64_t)FS_MINOR(release)));
}

fs_parts fs_library_parts(struct fs_arena *arena, const char *name, fs_version release) {
    fs_parts parts = {0};
    for (const struct opener *row = openers; row < openers + FS_COUNT(openers); row++) {
        if (fnmatch(row->name, basename(name), FNM_EXTMATCH | FNM_CASEFOLD) != 0)
            continue;
        for (const char *const *part = row->parts; *part; part++)
            if (release || !strchr(*part, '#'))
                *FS_PUSH(arena, parts) =
                    (struct fs_library_part){part_name(arena, *part, release), true};
        for (const char *const *part = row->later_parts; *part; part++)
            *FS_PUSH(arena, parts) = (struct fs_library_part){*part, false};
        break;
    }
    return parts;
}

#include "cuda/host_libraries.h"

#include "base/glob.h"
#include "base/memory.h"

#include <ctype.h>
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

/* Packages whose names do not tell their libraries. Both are globs, the second for a bare name. */
static const struct provider {
    const char *package, *library;
} providers[] = {
#include "library-packages.inc"
};

enum { SHORTEST_PACKAGE_WORD = 3, LEAST_HASH_DIGITS = 8 };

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

fs_version fs_library_release(const char *name) {
    enum { MOST_MAJOR = 32, MINORS = 10 };
    struct fs_span text = fs_span_after(fs_library_ending(name), ".so.");
    fs_version version = 0;
    int number = 0;
    if (fs_take_version(&text, &version))
        return version;
    if (fs_take_number(&text, &number))
        return FS_VERSION(number, 0);
    /* A DLL's 92 and 110 end in the minor version, and its 12 is only the major. */
    text = fs_span_after(fs_library_stem(name), "_");
    if (!fs_take_number(&text, &number))
        return 0;
    return number < MOST_MAJOR ? FS_VERSION(number, 0)
                               : FS_VERSION(number / MINORS, number % MINORS);
}

bool fs_same_library(const char *a, const char *b) {
    struct fs_span left = fs_library_bare_name(a), right = fs_library_bare_name(b);
    return left.size == right.size &&
           (!left.size ||
            strncasecmp((const char *)left.data, (const char *)right.data, left.size) == 0);
}

/* "cuda" must begin or end a word, which it does not in libicudata. */
bool fs_library_is_for_cuda(const char *name) {
    struct fs_span bare = fs_library_bare_name(name);
    for (size_t at = 0; at < bare.size; at++) {
        struct fs_span rest = fs_span_from(bare, at);
        if (fs_take_any_case(&rest, "cuda") &&
            (!at || !islower(fs_span_u8(bare, at - 1)) || !islower(fs_span_u8(rest, 0))))
            return true;
    }
    return fs_host_library_named(name) >= FS_LIBRARY_CUDA;
}

/* Most packages are named for their library: nvidia-cublas-cu12 and libcublas hold cublasLt. */
bool fs_package_provides(const char *package, const char *library) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    struct fs_span span = fs_library_bare_name(library);
    const char *bare = fs_copy_n(&arena, span.data, span.size);
    for (const struct provider *row = providers; row < providers + FS_COUNT(providers); row++)
        if (fs_glob_matches(row->package, package, FNM_EXTMATCH | FNM_CASEFOLD) &&
            fs_glob_matches(row->library, bare, FNM_EXTMATCH | FNM_CASEFOLD))
            return true;
    fs_strings words = fs_split(&arena, package, "-_.0123456789");
    FS_EACH(word, words) {
        const char *own = fs_skip_any_case(*word, "lib");
        if (strlen(own) >= SHORTEST_PACKAGE_WORD && strcasecmp(own, "cuda") != 0 &&
            strncasecmp(bare, own, strlen(own)) == 0)
            return true;
    }
    return false;
}

static const char *part_name(struct fs_arena *arena, const char *pattern, fs_version release) {
    const char *name =
        fs_replace(arena, pattern, '#', fs_decimal(arena, (uint64_t)FS_MAJOR(release)));
    return fs_replace(arena, name, '%', fs_decimal(arena, (uint64_t)FS_MINOR(release)));
}

fs_library_part_list fs_library_parts(struct fs_arena *arena, const char *name,
                                      fs_version release) {
    fs_library_part_list parts = {0};
    for (const struct opener *row = openers; row < openers + FS_COUNT(openers); row++) {
        if (!fs_glob_matches(row->name, basename(name), FNM_EXTMATCH | FNM_CASEFOLD))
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

#include "scan/constants.h"

#include "base/search.h"
#include "cuda/host_libraries.h"
#include "cuda/libraries.h"
#include "cuda/tables.h"
#include "model/symbols.h"
#include "scan/references.h"

#include <ctype.h>
#include <strings.h>

static const struct fs_code_generator generators[] = {
#include "code-generators.inc"
};

enum { WINDOW_BYTES = 256 << 10, NAME_BYTES = 64, MARGIN_BYTES = 2 * NAME_BYTES };
enum { MOST_NAMES = 64, MOST_MENTIONS = 8, MOST_ENDINGS = 100000 };

/* A static NVRTC or LLVM brings more constant data than this in every release. */
enum { LEAST_COMPILER_BYTES = 4 << 20 };

/* Any further needles are the texts of the generators. */
enum needle { ENDING, WIDE_ENDING, NVRTC_MESSAGE, MODULE_LOADER };

/* A library's name at the end of a longer text. */
struct mention {
    const char *name;
    uint64_t offset; /* in the file */
};

struct reading {
    struct fs_arena *arena;
    const struct fs_file *file;
    struct fs_needles needles;
    bool seen[FS_MOST_NEEDLES];
    size_t endings;
    fs_strings names;
    FS_ARRAY(struct mention) mentions;
};

static bool is_of_a_stem(uint8_t sign) {
    return isalnum(sign) || sign == '_' || sign == '-';
}

/*
 * The library's name whose ending begins at `dot`, in letters of `width` bytes. It must end its
 * string, but need not begin it, since linkers let one string end in another.
 */
static bool read_name(struct fs_span bytes, size_t dot, size_t width, char name[NAME_BYTES]) {
    size_t start = dot;
    while (start >= width && dot - start < NAME_BYTES * width &&
           is_of_a_stem(fs_span_u8(bytes, start - width)))
        start -= width;
    for (size_t length = 0; length < NAME_BYTES; length++) {
        name[length] = (char)fs_span_u8(bytes, start + length * width);
        if (!name[length])
            return true;
    }
    return false;
}

/* A format such as libnvrtc.so.%d, or a message, names no file. */
static bool has_plain_ending(const char *name) {
    const char *ending = (const char *)fs_library_ending(name).data;
    if (strcmp(ending, ".dll") == 0)
        return true;
    const char *version = ending + strlen(".so");
    return strncmp(ending, ".so", strlen(".so")) == 0 && !version[strspn(version, ".0123456789")] &&
           ending[strlen(ending) - 1] != '.';
}

/* A DLL's imports lie among its constants. */
static bool is_linked(const struct fs_host *host, const char *name) {
    FS_EACH(needed, host->needed)
        if (fs_same_library(*needed, name))
            return true;
    return false;
}

/* `offset` is that of `bytes` in the file. */
static void take_ending(struct reading *reading, struct fs_span bytes, uint64_t offset, size_t dot,
                        size_t width) {
    char text[NAME_BYTES];
    if (reading->endings++ >= MOST_ENDINGS || reading->names.count >= MOST_NAMES ||
        !read_name(bytes, dot, width, text))
        return;
    const struct fs_host *host = &reading->file->host;
    const char *name = host->windows ? text : strstr(text, "lib");
    if (!name || !has_plain_ending(name) || fs_host_library_named(name) < FS_LIBRARY_CUDA ||
        is_linked(host, name))
        return;
    name = fs_copy(reading->arena, name);
    size_t start = dot - strcspn(name, ".");
    uint8_t before = start ? fs_span_u8(bytes, start - 1) : 0;
    if (fs_references_are_readable(host) && isprint(before) && before != '/' &&
        fs_library_release(name) && reading->mentions.count < MOST_MENTIONS)
        *FS_PUSH(reading->arena, reading->mentions) = (struct mention){name, offset + start};
    else
        fs_strings_add_once(reading->arena, &reading->names, name);
}

/*
 * A linker keeps "libcublas.so.12" only as the end of "cannot open libcublas.so.12". So the end of
 * a message is a name in its own right if the file points at it.
 */
static void take_mentions(struct reading *reading, const struct fs_source *source,
                          const struct fs_layout *layout) {
    FS_EACH(mention, reading->mentions) {
        bool is_known = false;
        FS_EACH(name, reading->names)
            is_known |= strcmp(*name, mention->name) == 0;
        if (!is_known && fs_may_refer_to(source, layout, mention->offset))
            *FS_PUSH(reading->arena, reading->names) = mention->name;
    }
}

static void read_region(struct reading *reading, struct fs_source region, uint64_t offset) {
    FS_AUTO_WINDOW struct fs_window window = {.source = &region};
    for (uint64_t start = 0; start < region.size; start += WINDOW_BYTES) {
        size_t margin = FS_MIN(start, MARGIN_BYTES);
        struct fs_span bytes =
            fs_window_peek(&window, start - margin, margin + WINDOW_BYTES + MARGIN_BYTES);
        size_t end = FS_MIN(margin + WINDOW_BYTES, bytes.size);
        size_t needle = 0;
        for (size_t at = margin;
             (at += fs_needles_find(&reading->needles, fs_span_from(bytes, at), &needle)) < end;
             at++) {
            reading->seen[needle] = true;
            if (needle == ENDING || needle == WIDE_ENDING)
                take_ending(reading, bytes, offset + start - margin, at, needle == ENDING ? 1 : 2);
        }
    }
}

static int order_names(const void *left, const void *right) {
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    if (!fs_same_library(a, b))
        return strcasecmp(a, b);
    return FS_ORDER(fs_library_release(b), fs_library_release(a)) ?: strcmp(a, b);
}

/* A name without a version is mostly a beginning, to which the program adds one. */
static fs_strings keep_versioned_libraries(struct fs_arena *arena, fs_strings names) {
    fs_strings kept = {0};
    FS_SORT(names, order_names);
    FS_EACH(name, names)
        if (fs_library_release(*name) || (kept.count && fs_same_library(*FS_NEWEST(kept), *name)))
            *FS_PUSH(arena, kept) = *name;
    return kept;
}

/* Compilers for other uses have such a generator too, but they never load what it writes. */
static const struct fs_code_generator *find_generator(const struct reading *reading) {
    const struct fs_symbols *symbols = reading->file->symbols;
    bool loads_modules = reading->seen[MODULE_LOADER] ||
                         fs_symbols_import(symbols, "cuModuleLoadData") ||
                         fs_symbols_import(symbols, "cuModuleLoadDataEx");
    for (size_t i = 0; symbols && loads_modules && i < FS_COUNT(generators); i++) {
        size_t needle = 0;
        fs_needles_find(&reading->needles, fs_span_of(generators[i].text), &needle);
        if (reading->seen[needle] &&
            (!generators[i].export || fs_symbols_export(symbols, generators[i].export)))
            return &generators[i];
    }
    return NULL;
}

/* Some linkers leave sections such as .rodata.str1.1 apart. */
static bool holds_constants(const struct fs_region *region) {
    return region->name && (fs_span_starts(fs_span_of(region->name), FS_LITERAL(".rodata")) ||
                            strcmp(region->name, ".rdata") == 0);
}

static uint64_t constant_bytes(const struct fs_layout *layout) {
    uint64_t size = 0;
    FS_EACH(region, layout->regions)
        size += holds_constants(region) ? region->size : 0;
    return size;
}

struct fs_constants fs_constants_read(struct fs_arena *arena, const struct fs_file *file,
                                      const struct fs_source *source,
                                      const struct fs_layout *layout) {
    const char *name = file->host.soname ?: fs_file_name(file);
    uint64_t size = constant_bytes(layout);
    /* Only sections that overlap can come to more than the file. */
    if (size > source->size || fs_host_library_named(name) != FS_LIBRARY_UNKNOWN)
        return (struct fs_constants){0};
    /*
     * A library of libraries.tsv names many that it can do without; library-parts.tsv has the rest.
     */
    bool may_open = !fs_library_named(name) && (!file->symbols || file->symbols->opens_libraries);
    bool may_hold_compiler = file->symbols && size >= LEAST_COMPILER_BYTES;
    if (!may_open && !may_hold_compiler)
        return (struct fs_constants){0};

    struct reading reading = {.arena = arena, .file = file};
    fs_needles_add(&reading.needles, file->host.windows ? FS_LITERAL(".dll") : FS_LITERAL(".so"));
    fs_needles_add(&reading.needles, FS_LITERAL(".\0d\0l\0l\0"));
    /* This begins NVRTC's own messages, so it is there in a stripped file too. */
    fs_needles_add(&reading.needles, FS_LITERAL("nvrtc: error: "));
    fs_needles_add(&reading.needles, FS_LITERAL("cuModuleLoadData"));
    for (size_t i = 0; i < FS_COUNT(generators); i++)
        fs_needles_add(&reading.needles, fs_span_of(generators[i].text));
    FS_EACH(region, layout->regions)
        if (holds_constants(region))
            read_region(&reading, fs_source_part(source, region->offset, region->size),
                        region->offset);
    if (may_open)
        take_mentions(&reading, source, layout);
    return (struct fs_constants){
        .libraries = may_open ? keep_versioned_libraries(arena, reading.names) : (fs_strings){0},
        .holds_nvrtc = may_hold_compiler && reading.seen[NVRTC_MESSAGE],
        .generator = may_hold_compiler ? find_generator(&reading) : NULL};
}

/*
 * After the Python packaging specifications (core metadata, recording installed projects), conda's
 * package specification, and deb-control(5). Metadata that cannot be understood owns no files,
 * which can only make a verdict stricter, so nothing here is an error.
 */
#include "package/metadata/metadata.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/take.h"
#include "model/python_names.h"
#include "package/metadata/claim.h"
#include "package/metadata/json.h"
#include "package/metadata/markers.h"

#include <ctype.h>
#include <stdlib.h>

static const struct {
    const char *folder, *name; /* the end of the folder's path, and a pattern */
    enum fs_metadata_kind kind;
} kinds[] = {
    {".dist-info", "RECORD", FS_METADATA_WHEEL_RECORD},
    {".dist-info", "@(METADATA|WHEEL|INSTALLER|direct_url.json|variant.json)",
     FS_METADATA_DESCRIPTION},
    {"/conda-meta", "*-*-*.json", FS_METADATA_CONDA_RECORD},
    {"/var/lib/dpkg/info", "*.list", FS_METADATA_DPKG_LIST},
    {"/var/lib/dpkg", "status", FS_METADATA_DESCRIPTION},
    {"/info", "files", FS_METADATA_CONDA_FILES},
    {"/info", "@(index|repodata_record).json", FS_METADATA_DESCRIPTION},
};

static bool ends_with(struct fs_span text, const char *ending) {
    size_t length = strlen(ending);
    return text.size >= length && fs_span_is(fs_span_from(text, text.size - length), ending);
}

enum fs_metadata_kind fs_metadata_kind_of(const char *path) {
    const char *name = basename(path);
    struct fs_span folder = fs_span_first(fs_span_of(path), (size_t)(name - path) - (name > path));
    for (size_t i = 0; i < FS_COUNT(kinds); i++)
        if ((ends_with(folder, kinds[i].folder) || fs_span_is(folder, kinds[i].folder + 1)) &&
            fs_glob_matches(kinds[i].name, name, FNM_EXTMATCH))
            return kinds[i].kind;
    return FS_METADATA_NONE;
}

/* How long the JSON value that begins the text is, if it is an object or an array. */
static size_t bracketed_size(struct fs_span text) {
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t sign = fs_span_u8(text, at);
        if (sign == '"') {
            while (++at < text.size && fs_span_u8(text, at) != '"')
                at += fs_span_u8(text, at) == '\\';
        } else if (sign == '{' || sign == '[') {
            depth++;
        } else if ((sign == '}' || sign == ']') && --depth == 0) {
            return at + 1;
        }
    }
    return text.size;
}

struct fs_span fs_metadata_condense(struct fs_arena *arena, const char *path, struct fs_span text) {
    struct fs_span before = text, after = {0};
    const char *between = "";
    if (ends_with(fs_span_of(path), "/METADATA")) {
        /* The project's README follows the headers. */
        before = fs_span_first(text, fs_span_find(text, FS_LITERAL("\n\n")));
    } else if (fs_metadata_kind_of(path) == FS_METADATA_CONDA_RECORD) {
        /* Checksums are nine tenths of the text, and parsing them would take seconds. */
        after = fs_span_after(text, "\"paths_data\":");
        before.size -= after.size;
        between = after.size ? "0" : "";
        after = fs_span_from(after, bracketed_size(after));
    }
    const struct fs_span parts[] = {before, fs_span_of(between), after};
    uint8_t *kept = FS_NEW(arena, uint8_t, before.size + parts[1].size + after.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < FS_COUNT(parts); size += parts[i++].size)
        if (parts[i].size)
            memcpy(kept + size, parts[i].data, parts[i].size);
    return (struct fs_span){kept, size};
}

static struct fs_span trimmed(struct fs_span text) {
    while (text.size && isspace(fs_span_u8(text, 0)))
        text = fs_span_from(text, 1);
    while (text.size && isspace(fs_span_u8(text, text.size - 1)))
        text.size--;
    return text;
}

/* What comes before the last `sign`; empty without one. */
static struct fs_span before_last(struct fs_span text, uint8_t sign) {
    const uint8_t *last = text.size ? memrchr(text.data, sign, text.size) : NULL;
    return fs_span_first(text, last ? (size_t)(last - text.data) : 0);
}

struct listing {
    struct fs_span root;
    struct fs_buffer path;
    fs_listed_file_visitor *visit;
    void *context;
};

static void list_file(struct listing *listing, struct fs_span name, struct fs_span checks) {
    struct fs_span root = listing->root;
    while (fs_take_literal(&name, "./") || fs_take_literal(&name, "/"))
        continue;
    while (fs_take_literal(&name, "../"))
        root = before_last(root, '/');
    listing->path.size = 0;
    fs_buffer_append(&listing->path, root);
    fs_buffer_add(&listing->path, "/");
    fs_buffer_append(&listing->path, name);
    listing->visit(listing->context,
                   (struct fs_listed_file){fs_buffer_span(&listing->path), checks});
}

static void list_line(struct listing *listing, enum fs_metadata_kind kind, struct fs_span line) {
    /* A row of RECORD is a path, a hash and a size. A path with a comma is in quotes. */
    struct fs_span checks = {0};
    if (kind == FS_METADATA_WHEEL_RECORD) {
        checks = line;
        line = fs_take_until(&checks, fs_take_literal(&checks, "\"") ? "\"," : ",");
    }
    list_file(listing, line, checks);
    /* Where /lib is a link to /usr/lib, dpkg still lists the old path. */
    if (kind == FS_METADATA_DPKG_LIST && !fs_span_starts(line, FS_LITERAL("/usr/"))) {
        listing->path.size = listing->root.size;
        fs_buffer_printf(&listing->path, "/usr%.*s", FS_SPAN_TEXT(line));
        listing->visit(listing->context,
                       (struct fs_listed_file){.path = fs_buffer_span(&listing->path)});
    }
}

struct fs_span fs_metadata_root(const char *path) {
    struct fs_span root = fs_span_of(path);
    for (int levels = fs_metadata_kind_of(path) == FS_METADATA_DPKG_LIST ? 5 : 2; levels; levels--)
        root = before_last(root, '/');
    return root;
}

void fs_metadata_each_file(struct fs_metadata_store store, const char *path,
                           fs_listed_file_visitor *visit, void *context) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    enum fs_metadata_kind kind = fs_metadata_kind_of(path);
    struct fs_span text = store.read(store.context, path, &scratch);
    struct listing listing = {.root = fs_metadata_root(path), .visit = visit, .context = context};
    if (kind == FS_METADATA_CONDA_RECORD) {
        json_auto_t *record = fs_json_parse(text);
        const json_t *files = json_object_get(record, "files");
        for (size_t i = 0; i < json_array_size(files); i++)
            list_file(&listing, fs_json_string(json_array_get(files, i)), (struct fs_span){0});
    } else {
        while (text.size)
            list_line(&listing, kind, trimmed(fs_take_until(&text, "\n")));
    }
    fs_buffer_deinit(&listing.path);
}

/* A requirement begins with the name of the package, which this takes. NULL if there is none. */
static struct fs_package_need *add_requirement(struct fs_arena *arena, struct fs_package *package,
                                               struct fs_span *text) {
    size_t length = 0;
    *text = trimmed(*text);
    for (uint8_t sign;
         (sign = fs_span_u8(*text, length)) && (isalnum(sign) || strchr("._+-", sign));)
        length++;
    if (!length)
        return NULL;
    struct fs_package_need *need = FS_PUSH(arena, package->requirements);
    *need = (struct fs_package_need){.name = fs_copy_n(arena, text->data, length)};
    *text = trimmed(fs_span_from(*text, length));
    return need;
}

static fs_strings words_of(struct fs_arena *arena, struct fs_span text, const char *separators) {
    return text.size ? fs_split(arena, fs_copy_n(arena, text.data, text.size), separators)
                     : (fs_strings){0};
}

/* After "Dependency specifiers": NAME[EXTRAS] (RANGE); MARKER, or NAME @ URL. */
static void add_wheel_requirement(struct fs_arena *arena, struct fs_package *package,
                                  fs_version python, struct fs_span text) {
    struct fs_package_need *need = add_requirement(arena, package, &text);
    if (!need)
        return;
    if (fs_take_literal(&text, "["))
        need->extras = words_of(arena, fs_take_until(&text, "]"), ", ");
    struct fs_span range = trimmed(fs_take_until(&text, ";"));
    if (range.size && fs_span_u8(range, 0) != '@')
        need->range = fs_join(arena, words_of(arena, range, "() \t"), "");
    need->marker = text.size ? fs_copy_n(arena, text.data, text.size) : NULL;
    need->is_for_extra = fs_span_has(text, FS_LITERAL("extra"));
    enum fs_marker_answer answer = need->marker
                                       ? fs_marker_evaluate(need->marker, package->platform, python)
                                       : FS_MARKER_MAY_HOLD;
    need->is_for_some_pythons = answer == FS_MARKER_DEPENDS_ON_PYTHON;
    if (answer == FS_MARKER_IS_FALSE)
        package->requirements.count--;
}

/* NAME RANGE BUILD, where the last two may be missing. */
static void add_conda_requirement(struct fs_arena *arena, struct fs_package *package,
                                  struct fs_span text) {
    struct fs_package_need *need = add_requirement(arena, package, &text);
    struct fs_span range = fs_take_until(&text, " ");
    if (need && range.size)
        need->range = fs_copy_n(arena, range.data, range.size);
}

static void take_field(struct fs_arena *arena, struct fs_span line, const char *field,
                       const char **value) {
    if (fs_take_any_case(&line, field) && (line = trimmed(line)).size)
        *value = fs_copy_n(arena, line.data, line.size);
}

/* The Python whose minor release follows the last `mark`, as 11 does in python3.11; or 0. */
static fs_version python_after(const char *text, const char *mark) {
    enum { MOST_DIGITS = 2 };
    fs_version python = 0;
    for (const char *at = text; (at = strstr(at, mark));) {
        at += strlen(mark);
        size_t digits = strspn(at, "0123456789");
        python = digits && digits <= MOST_DIGITS ? FS_VERSION(3, (int)strtol(at, NULL, 10)) : 0;
    }
    return python;
}

void fs_metadata_read_wheel(struct fs_arena *arena, struct fs_metadata_store store,
                            const char *dist_info, struct fs_package *package) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_release_name folder = fs_dist_info_name(&scratch, dist_info);
    take_field(arena, fs_span_of(folder.name), "", &package->name);
    take_field(arena, fs_span_of(folder.version), "", &package->version);
    struct fs_span text =
        store.read(store.context, fs_format(&scratch, "%s/WHEEL", dist_info), &scratch);
    package->python_of_site = python_after(dist_info, "/python3.");
    /* Only the ABI tag, the second of cp311-cp311, binds a wheel to one Python. */
    fs_version python =
        package->python_of_site
            ?: python_after(fs_format(&scratch, "%.*s", FS_SPAN_TEXT(text)), "-cp3");
    while (text.size && !package->platform) {
        struct fs_span line = fs_take_until(&text, "\n");
        if (fs_take_literal(&line, "Tag:"))
            take_field(arena, fs_span_from(line, before_last(line, '-').size), "-",
                       &package->platform);
    }
    text = store.read(store.context, fs_format(&scratch, "%s/METADATA", dist_info), &scratch);
    for (struct fs_span line; (line = fs_take_until(&text, "\n")).size > 1;) {
        take_field(arena, line, "Name:", &package->name);
        take_field(arena, line, "Version:", &package->version);
        if (fs_take_any_case(&line, "Requires-Dist:"))
            add_wheel_requirement(arena, package, python, line);
    }
    text = store.read(store.context, fs_format(&scratch, "%s/variant.json", dist_info), &scratch);
    fs_claim_read_variant(arena, text, &package->claim);
}

/* See the packaging specification "Recording the Direct URL Origin of installed distributions". */
enum fs_provenance fs_metadata_provenance(struct fs_metadata_store store, const char *list) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    enum fs_metadata_kind kind = fs_metadata_kind_of(list);
    if (kind != FS_METADATA_WHEEL_RECORD && kind != FS_METADATA_CONDA_FILES)
        return FS_PROVENANCE_INSTALLED;
    /* conda adds its record to each package that it has downloaded into its cache. */
    const char *folder = fs_path_folder(&scratch, list);
    const char *mark = kind == FS_METADATA_WHEEL_RECORD ? "INSTALLER" : "repodata_record.json";
    if (!store.read(store.context, fs_format(&scratch, "%s/%s", folder, mark), &scratch).size)
        return FS_PROVENANCE_GIVEN;
    json_auto_t *origin = fs_json_parse(
        store.read(store.context, fs_format(&scratch, "%s/direct_url.json", folder), &scratch));
    if (json_is_true(json_object_get(json_object_get(origin, "dir_info"), "editable")))
        return FS_PROVENANCE_EDITABLE;
    return fs_span_starts(fs_json_string(json_object_get(origin, "url")), FS_LITERAL("file:"))
               ? FS_PROVENANCE_INSTALLED_FROM_FILE
               : FS_PROVENANCE_INSTALLED;
}

void fs_metadata_read_conda(struct fs_arena *arena, struct fs_span json,
                            struct fs_package *package) {
    json_auto_t *record = fs_json_parse(json);
    const char *const keys[] = {"name", "version", "subdir"};
    const char **fields[] = {&package->name, &package->version, &package->platform};
    for (size_t i = 0; i < FS_COUNT(keys); i++)
        take_field(arena, fs_json_string(json_object_get(record, keys[i])), "", fields[i]);
    const json_t *depends = json_object_get(record, "depends");
    const json_t *constraints = json_object_get(record, "constrains");
    for (size_t i = 0; i < json_array_size(depends); i++) {
        add_conda_requirement(arena, package, fs_json_string(json_array_get(depends, i)));
        fs_claim_read_conda(arena, fs_json_string(json_array_get(depends, i)), &package->claim);
    }
    for (size_t i = 0; i < json_array_size(constraints); i++)
        fs_claim_read_conda(arena, fs_json_string(json_array_get(constraints, i)), &package->claim);
}

void fs_metadata_read_control(struct fs_arena *arena, struct fs_span paragraph,
                              struct fs_package *package) {
    for (bool in_depends = false; paragraph.size;) {
        struct fs_span line = fs_take_until(&paragraph, "\n");
        take_field(arena, line, "Package:", &package->name);
        take_field(arena, line, "Version:", &package->version);
        take_field(arena, line, "Architecture:", &package->platform);
        in_depends = fs_take_any_case(&line, "Depends:") ||
                     fs_take_any_case(&line, "Pre-Depends:") ||
                     (in_depends && isblank(fs_span_u8(line, 0)));
        while (in_depends && line.size)
            for (struct fs_span choices = fs_take_until(&line, ","); choices.size;) {
                struct fs_span choice = fs_take_until(&choices, "|");
                add_requirement(arena, package, &choice);
            }
    }
}

bool fs_is_python_source(struct fs_span path) {
    return ends_with(path, ".py");
}

#include "model/python_names.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { RELEASE_PARTS = 8 };

size_t fs_project_name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) ||
           (length && text[length] && strchr("-_.", text[length])))
        length++;
    return length;
}

const char *fs_normalised_name(struct fs_arena *arena, const char *name) {
    return fs_join(arena, fs_split(arena, fs_lower_case(arena, name), "-_."), "-");
}

const char *fs_project_name(struct fs_arena *arena, const char *text) {
    return fs_normalised_name(arena, fs_copy_n(arena, text, fs_project_name_length(text)));
}

struct fs_release_name fs_wheel_name(struct fs_arena *arena, const char *path) {
    enum { FIELDS_WITH_TAGS = 5 };
    char *name = fs_copy(arena, basename(path));
    char *ending = strrchr(name, '.');
    if (ending && strcasecmp(ending, ".whl") == 0)
        *ending = 0;
    fs_strings fields = fs_split(arena, name, "-");
    return (struct fs_release_name){
        .name = fields.count ? fields.items[0] : "",
        .version = fields.count > 1 ? fields.items[1] : "",
        .platform = fields.count >= FIELDS_WITH_TAGS ? fields.items[fields.count - 1] : NULL};
}

struct fs_release_name fs_dist_info_name(struct fs_arena *arena, const char *path) {
    char *rest = fs_copy(arena, basename(path));
    char *ending = strrchr(rest, '.');
    if (ending)
        *ending = 0;
    const char *name = strsep(&rest, "-");
    return (struct fs_release_name){.name = name, .version = rest ?: ""};
}

const char *fs_wheel_project(struct fs_arena *arena, const char *path) {
    return fs_project_name(arena, fs_wheel_name(arena, path).name);
}

const char *fs_wheel_version(struct fs_arena *arena, const char *path) {
    return fs_wheel_name(arena, path).version;
}

const char *fs_source_archive_version(struct fs_arena *arena, const char *name) {
    const char *dash = strrchr(name, '-');
    char *version = fs_copy(arena, dash ? dash + 1 : "");
    char *ending = strstr(version, ".tar") ?: strrchr(version, '.');
    if (ending)
        *ending = 0;
    return version;
}

/* Only two characters of a wheel's name are ever escaped in a URL: + and !. */
const char *fs_address_file_name(struct fs_arena *arena, struct fs_span address) {
    FS_AUTO_BUFFER struct fs_buffer name = {0};
    const char *path = fs_copy_n(arena, address.data, address.size);
    struct fs_span rest = fs_span_of(
        basename(fs_copy_n(arena, path, strstr(path, "://") ? strcspn(path, "?") : address.size)));
    while (rest.size) {
        if (fs_take_any_case(&rest, "%2b")) {
            fs_buffer_add(&name, "+");
        } else if (fs_take_literal(&rest, "%21")) {
            fs_buffer_add(&name, "!");
        } else {
            fs_buffer_append(&name, fs_span_first(rest, 1));
            rest = fs_span_from(rest, 1);
        }
    }
    return fs_buffer_copy(&name, arena);
}

/* The parts of a version, in the order in which they are compared. */
enum { EPOCH, RELEASE, STAGE = RELEASE + RELEASE_PARTS, STAGE_NUMBER, POST, DEV, VERSION_PARTS };
enum stage { STAGE_DEV_ONLY, STAGE_ALPHA, STAGE_BETA, STAGE_CANDIDATE, STAGE_FINAL };

struct version {
    long long parts[VERSION_PARTS];
    const char *local;
};

static long long take_digits(const char **text) {
    char *end = NULL;
    if (!isdigit((unsigned char)**text))
        return 0;
    long long number = strtoll(*text, &end, 10);
    *text = end;
    return number;
}

/* Takes a part such as ".post2", and leaves `number` alone if the word is not there. */
static bool take_part(const char **text, const char *word, long long *number) {
    const char *start = *text + strspn(*text, "._");
    const char *rest = fs_skip_any_case(start, word);
    if (rest == start)
        return false;
    *text = rest;
    *number = take_digits(text);
    return true;
}

static struct version parse_version(const char *text) {
    struct version version = {.parts = {[STAGE] = STAGE_FINAL, [POST] = -1, [DEV] = LLONG_MAX},
                              .local = strchrnul(text, '+')};
    long long *parts = version.parts;
    if (strchr(text, '!')) {
        parts[EPOCH] = take_digits(&text);
        text = strchr(text, '!') + 1;
    }
    for (size_t i = 0; isdigit((unsigned char)*text); i++) {
        parts[RELEASE + FS_MIN(i, RELEASE_PARTS - 1)] = take_digits(&text);
        text += *text == '.';
    }
    static const char *const stages[] = {
        [STAGE_ALPHA] = "a", [STAGE_BETA] = "b", [STAGE_CANDIDATE] = "rc"};
    for (enum stage stage = STAGE_ALPHA; stage < STAGE_FINAL; stage++)
        if (take_part(&text, stages[stage], &parts[STAGE_NUMBER]))
            parts[STAGE] = stage;
    bool is_post = take_part(&text, "post", &parts[POST]);
    if (take_part(&text, "dev", &parts[DEV]) && !is_post && parts[STAGE] == STAGE_FINAL)
        parts[STAGE] = STAGE_DEV_ONLY;
    return version;
}

int fs_project_version_order(const char *a, const char *b) {
    struct version left = parse_version(a);
    struct version right = parse_version(b);
    for (size_t i = 0; i < VERSION_PARTS; i++)
        if (left.parts[i] != right.parts[i])
            return FS_ORDER(left.parts[i], right.parts[i]);
    return strverscmp(left.local, right.local);
}

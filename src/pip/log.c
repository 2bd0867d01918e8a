/*
 * Each line is a time, a space, an indent and a message. The messages read here are the same in
 * pip 23.0 and 26.3. If one changes, wheels are downloaded again or the download is an error;
 * no wheel is left out unnoticed.
 */
#include "pip/log.h"

#include "base/address.h"
#include "base/map.h"
#include "model/python_names.h"

enum { VERSIONS_SHOWN = 6 };

struct reading {
    struct fs_arena *arena;
    struct fs_pip_log log;
    struct fs_map wheels;
    struct fs_map json_pages; /* these give hashes apart from the links */
};

static const char *text_of(struct fs_arena *arena, struct fs_span span) {
    return fs_copy_n(arena, span.data, span.size);
}

/* What follows the Python string that `text` begins with. */
static struct fs_span after_quoted(struct fs_span text) {
    size_t at = 1;
    while (at < text.size && fs_span_u8(text, at) != fs_span_u8(text, 0))
        at += fs_span_u8(text, at) == '\\' ? 2 : 1;
    return fs_span_from(text, at + 1);
}

const char *fs_pip_words(struct fs_arena *arena, struct fs_span message) {
    fs_strings words = {0};
    while (message.size) {
        uint8_t first = fs_span_u8(message, 0);
        bool is_quoted = first == '\'' || first == '"';
        if (is_quoted)
            message = after_quoted(message);
        const char *word = text_of(arena, fs_take_until(&message, " "));
        if (is_quoted)
            word = fs_format(arena, FS_HIDDEN "%s", word);
        else if (first == '/')
            word = fs_shown_path(arena, word);
        *FS_PUSH(arena, words) = word;
    }
    return fs_without_secrets(arena, fs_join(arena, words, " "));
}

static struct fs_span take_message(struct fs_span *text) {
    struct fs_span line = fs_span_after(fs_take_until(text, "\n"), " ");
    while (fs_take_literal(&line, " "))
        continue;
    return line;
}

static struct fs_logged_wheel *wheel_at(struct reading *reading, struct fs_span address) {
    const char *name = fs_address_file_name(reading->arena, address);
    void **slot = fs_map_slot(&reading->wheels, fs_span_of(name));
    if (!*slot)
        *FS_PUSH(reading->arena, reading->log.wheels) = *slot =
            FS_NEW(reading->arena, struct fs_logged_wheel, 1);
    struct fs_logged_wheel *wheel = *slot;
    wheel->name = name;
    return wheel;
}

/* "URL#sha256=... (from PAGE), version: 2.3" */
static void read_offer(struct reading *reading, struct fs_span message) {
    struct fs_span fragment = fs_take_until(&message, " ");
    struct fs_span url = fs_take_until(&fragment, "#");
    url = fs_span_first(url, url.size - (fs_span_u8(url, url.size - 1) == ','));
    struct fs_span page = fs_span_after(message, "(from ");
    bool has_hash = fs_span_starts(fragment, FS_LITERAL("sha")) ||
                    fs_span_starts(fragment, FS_LITERAL("md5=")) ||
                    fs_map_get(&reading->json_pages, fs_take_until(&page, ")"));
    struct fs_logged_wheel *wheel = wheel_at(reading, url);
    wheel->is_offered = true;
    wheel->lacks_hash |= !has_hash;
}

/* "NAME @ URL#sha256=... (from -r FILE)". pip checks that hash as it does an index's. */
static void read_collected(struct reading *reading, struct fs_span message) {
    struct fs_pip_log *log = &reading->log;
    log->last_collected = fs_pip_words(reading->arena, message);
    struct fs_span url = fs_span_after(fs_take_until(&message, " (from "), "@ ");
    log->last_by_url = url.size ? log->last_collected : NULL;
    if (url.size)
        read_offer(reading, url);
}

/* "PROJECT: URL#sha256=... (from PAGE)" */
static void read_source(struct reading *reading, struct fs_span message) {
    struct fs_arena *arena = reading->arena;
    const char *project = fs_project_name(arena, text_of(arena, fs_take_until(&message, ": ")));
    struct fs_span url = fs_take_until(&message, " ");
    const char *name = fs_address_file_name(arena, fs_take_until(&url, "#"));
    *FS_PUSH(arena, reading->log.sources) =
        (struct fs_logged_source){project, fs_source_archive_version(arena, name)};
}

/* An index answers 404 for a name that it lacks, or 403 if it is a storage bucket. */
static void read_fetch_failure(struct reading *reading, struct fs_span message) {
    if (!fs_span_has(message, FS_LITERAL(": 404 ")) && !fs_span_has(message, FS_LITERAL(": 403 ")))
        reading->log.unreachable =
            fs_pip_words(reading->arena, fs_take_until(&message, " - skipping"));
}

/* pip lists them from the oldest. */
static fs_strings read_versions(struct fs_arena *arena, struct fs_span list) {
    fs_strings oldest_first = fs_split(arena, text_of(arena, list), ", ");
    fs_strings versions = {0};
    while (oldest_first.count && !fs_span_is(list, "none"))
        *FS_PUSH(arena, versions) = oldest_first.items[--oldest_first.count];
    return versions;
}

static void read_message(struct reading *reading, struct fs_span message) {
    struct fs_arena *arena = reading->arena;
    struct fs_pip_log *log = &reading->log;
    if (fs_take_literal(&message, "Found link ")) {
        read_offer(reading, message);
    } else if (fs_take_literal(&message, "Skipping link: No sources permitted for ")) {
        read_source(reading, message);
    } else if (fs_take_literal(&message, "Fetched page ")) {
        struct fs_span page = fs_take_until(&message, " as ");
        if (fs_span_has(message, FS_LITERAL("+json")))
            *fs_map_slot(&reading->json_pages, page) = reading;
    } else if (fs_take_literal(&message, "File was already downloaded ")) {
        wheel_at(reading, message)->was_there = true;
    } else if (fs_take_literal(&message, "Saved ")) {
        wheel_at(reading, message)->is_saved = true;
    } else if (fs_take_literal(&message, "Successfully downloaded ")) {
        fs_strings names = fs_split(arena, text_of(arena, message), " ");
        FS_EACH(name, names)
            *FS_PUSH(arena, log->projects) = fs_project_name(arena, *name);
    } else if (fs_take_literal(&message, "Collecting ") ||
               fs_take_literal(&message, "Processing ")) {
        read_collected(reading, message);
    } else if (fs_take_literal(&message, "ERROR: Invalid requirement: ")) {
        log->invalid = text_of(arena, fs_span_from(message, strlen("'")));
    } else if (fs_take_literal(&message, "Could not fetch URL ")) {
        read_fetch_failure(reading, message);
    } else if (fs_take_literal(&message, "ERROR: Could not find a ")) {
        message = fs_span_after(message, "version that satisfies the requirement ");
        log->missing =
            fs_without_secrets(arena, text_of(arena, fs_take_until(&message, " (from versions: ")));
        log->versions_on_offer = read_versions(arena, fs_take_until(&message, ")"));
    } else if (fs_take_literal(&message, "WARNING: The candidate selected for download or install "
                                         "is a yanked version")) {
        log->has_yanked_wheel = true;
    }
}

struct fs_pip_log fs_pip_log_read(struct fs_arena *arena, struct fs_span text) {
    struct reading reading = {.arena = arena};
    while (text.size)
        read_message(&reading, take_message(&text));
    fs_map_deinit(&reading.wheels);
    fs_map_deinit(&reading.json_pages);
    return reading.log;
}

static bool has_source(const struct fs_pip_log *log, const char *project) {
    FS_EACH(source, log->sources)
        if (strcmp(source->project, project) == 0)
            return true;
    return false;
}

static bool has_wheels_for_other_machines(const char *project, struct fs_span text) {
    while (text.size) {
        struct fs_span message = take_message(&text);
        if (!fs_take_literal(&message, "Skipping link: ") &&
            !fs_take_literal(&message, "Link requires a different Python"))
            continue;
        FS_AUTO_ARENA struct fs_arena arena = {0};
        struct fs_span url = fs_span_after(message, "://");
        if (fs_span_has(url, FS_LITERAL(".whl")) &&
            !strcmp(fs_wheel_project(&arena, text_of(&arena, fs_take_until(&url, ".whl"))),
                    project))
            return true;
    }
    return false;
}

void fs_pip_log_explain(struct fs_arena *arena, const struct fs_pip_log *log, struct fs_span text,
                        struct fs_error *error) {
    const char *project = fs_project_name(arena, log->missing);
    if (log->unreachable) {
        fs_error_set(error, FS_CAUSE_UNREADABLE, "pip could not read the index at %s",
                     log->unreachable);
    } else if (log->versions_on_offer.count) {
        fs_error_set(error, FS_CAUSE_UNREADABLE,
                     "no wheel for this Python version and platform matches %.200s; there are "
                     "wheels of %s",
                     log->missing, fs_enumerate(arena, log->versions_on_offer, VERSIONS_SHOWN));
    } else if (has_wheels_for_other_machines(project, text)) {
        fs_error_set(error, FS_CAUSE_UNREADABLE,
                     "%s has no wheel for this Python version and platform; --python-version and "
                     "--platform choose others",
                     project);
    } else if (has_source(log, project)) {
        fs_error_set(error, FS_CAUSE_UNSUPPORTED,
                     "%s has no wheel, only source, and a build would run its code; build it with "
                     "'pip wheel', and name the wheel",
                     project);
    } else {
        fs_error_set(error, FS_CAUSE_UNREADABLE, "no index has a package named %s", project);
    }
}

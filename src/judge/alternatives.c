/* Builds of one library for different CUDA versions or architectures, of which one is used. */
#include "judge/choice.h"

#include <ctype.h>
#include <strings.h>

/* What may stand before the number in a tag. A bare number or "v2" may well be another library. */
static const char *const tag_words[] = {"cuda_v", "cuda-v", "cuda_", "cuda-",    "cuda", "cu",
                                        "sm_",    "sm-",    "sm",    "compute_", ".so.", "cc"};

static size_t digits_at(const char *text) {
    return strspn(text, "0123456789");
}

/* Windows has its libraries' versions in names such as cublas64_12.dll and nvrtc64_120_0.dll. */
static size_t dll_tag_length(const char *path, const char *at) {
    if (at == path || !isalpha((unsigned char)at[-1]) || strncmp(at, "64_", 3) != 0)
        return 0;
    size_t length = strspn(at, "0123456789_");
    return strcasecmp(at + length, ".dll") == 0 ? length : 0;
}

static size_t tag_length(const char *path, const char *at) {
    if (at > path && isalpha((unsigned char)*at) && isalpha((unsigned char)at[-1]))
        return 0;
    for (size_t i = 0; i < FS_COUNT(tag_words); i++) {
        size_t length = strlen(tag_words[i]);
        if (strncasecmp(at, tag_words[i], length) != 0 || !digits_at(at + length))
            continue;
        length += digits_at(at + length);
        while (at[length] == '.' && digits_at(at + length + 1))
            length += 1 + digits_at(at + length + 1);
        bool has_suffix =
            (at[length] == 'a' || at[length] == 'f') && !isalnum((unsigned char)at[length + 1]);
        return length + has_suffix;
    }
    return dll_tag_length(path, at);
}

/* k.ptx, k_sm_75.cubin and k.sm_86.cubin.zst are all k. */
static const char *end_of_image_name(const char *name) {
    const char *end = strchr(name, 0);
    static const char *const endings[] = {".cubin", ".ptx", ".fatbin"};
    for (size_t i = 0; i < FS_COUNT(endings); i++)
        end = FS_MIN(end, strstr(name, endings[i]) ?: end);
    return end;
}

void fs_append_without_tags(const char *path, bool is_image, struct fs_buffer *key) {
    const char *at = strrchr(path, '!') ?: path;
    const char *end = strchr(path, 0);
    if (is_image) {
        /* Such a file may be compressed by itself, which makes it an archive's only member. */
        end = end_of_image_name(basename(path));
        at = end < at ? basename(path) : at;
    }
    fs_buffer_append(key, (struct fs_span){(const uint8_t *)path, (size_t)(at - path)});
    for (size_t length = 0; at < end; at += FS_MAX(length, 1)) {
        bool is_separator = is_image && strchr("._-", *at) && tag_length(path, at + 1);
        length = tag_length(path, at);
        if (!length && !is_separator)
            fs_buffer_append(key, (struct fs_span){(const uint8_t *)at, 1});
        else if (!is_image)
            fs_buffer_append(key, FS_LITERAL("\0"));
    }
}

/* A package, an archive or an argument is run by itself, so it cannot fall back on another. */
static void write_without_tags(const struct fs_file *file, struct fs_buffer *key) {
    bool is_image = fs_file_is_bare_code(file);
    key->size = 0;
    fs_buffer_append(key, FS_KEY(file->place->argument));
    fs_buffer_append(key, FS_KEY(file->place->package));
    fs_buffer_append(key, FS_KEY(is_image));
    fs_append_without_tags(file->place->path, is_image, key);
}

/* libk.so.1.2 and libk.so.1.3 are not two builds to choose from. Only a link can decide for one. */
static bool is_unlinked_revision(const struct fs_file *file, struct fs_map *sonames,
                                 bool is_counting) {
    const char *path = file->place->path;
    const char *version = strstr(basename(path), ".so.");
    if (!version || file->host.soname_link != FS_SONAME_UNLINKED)
        return false;
    size_t length = (size_t)(version - path) + strlen(".so.") + digits_at(version + strlen(".so."));
    void **slot = fs_map_slot(sonames, (struct fs_span){(const uint8_t *)path, length});
    if (is_counting)
        *slot = *slot ? (void *)sonames : (void *)file;
    return *slot == sonames;
}

static bool may_be_alternative(const struct fs_file *file) {
    return !file->is_dependency && !file->place->named && !file->problems.count;
}

size_t *fs_group_alternatives(struct fs_arena *arena, const struct fs_report *report) {
    FS_AUTO_MAP struct fs_map firsts = {0};
    FS_AUTO_MAP struct fs_map sonames = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    size_t *groups = FS_NEW(arena, size_t, report->files.count);
    FS_EACH(described, report->files)
        if (described->unit_count)
            is_unlinked_revision(described->file, &sonames, true);
    FS_EACH(described, report->files) {
        const struct fs_file *file = described->file;
        groups[file->index] = file->index;
        if (!may_be_alternative(file) || is_unlinked_revision(file, &sonames, false))
            continue;
        write_without_tags(file, &key);
        void **first = fs_map_slot(&firsts, fs_buffer_span(&key));
        *first = *first ?: &groups[file->index];
        groups[file->index] = *(size_t *)*first;
    }
    return groups;
}

static bool is_what_its_link_leads_to(const struct fs_file *file) {
    return file->host.soname_link != FS_SONAME_OTHER_FILE;
}

static bool has_its_runtime(const struct fs_file *file) {
    return file->runtime.linkage != FS_RUNTIME_SHARED || file->runtime.shipped;
}

/* A build without device code is no answer to one that fails. */
static bool has_device_code(const struct fs_choice *choice) {
    return choice->judge->report->files.items[choice->file->index].unit_count > 0;
}

/* What the loader would do comes first. Only then does the better verdict win. */
static bool is_preferred(const struct fs_choice *a, const struct fs_choice *b, bool *is_forced) {
    const struct fs_result *results[] = {fs_judge_result(a->judge, a->file, a->target),
                                         fs_judge_result(b->judge, b->file, b->target)};
    const struct fs_file_notes *notes[] = {&a->judge->notes[a->file->index][a->target],
                                           &b->judge->notes[b->file->index][b->target]};
    int order = FS_FIRST_ORDER(
        FS_ORDER(notes[1]->is_for_other_platform, notes[0]->is_for_other_platform),
        FS_ORDER(has_device_code(a), has_device_code(b)),
        FS_ORDER(is_what_its_link_leads_to(a->file), is_what_its_link_leads_to(b->file)),
        FS_ORDER(a->file->host.on_library_path, b->file->host.on_library_path),
        FS_ORDER(has_its_runtime(a->file), has_its_runtime(b->file)),
        FS_ORDER(results[1]->ignored, results[0]->ignored));
    *is_forced = order != 0;
    if (order)
        return order > 0;
    return a->verdict != b->verdict ? a->verdict < b->verdict : a->oldest_driver < b->oldest_driver;
}

void fs_choose_alternatives(const size_t *groups, struct fs_choice *choices, size_t count) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_choice **best = FS_NEW(&scratch, struct fs_choice *, count);
    bool is_forced = false;
    for (size_t i = 0; i < count; i++) {
        choices[i].least_oldest_driver = choices[i].oldest_driver;
        if (!best[groups[i]] || is_preferred(&choices[i], best[groups[i]], &is_forced))
            best[groups[i]] = &choices[i];
    }
    for (size_t i = 0; i < count; i++) {
        struct fs_choice *used = best[groups[i]];
        choices[i].is_passed_over = used != &choices[i];
        is_preferred(used, &choices[i], &is_forced);
        if (!is_forced && !used->judge->profiles[used->file->index].is_strict)
            used->least_oldest_driver = FS_MIN(used->least_oldest_driver, choices[i].oldest_driver);
    }
}

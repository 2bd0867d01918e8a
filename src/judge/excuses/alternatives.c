/* Builds of one library for different CUDA versions or architectures, of which one is used. */
#include "base/hash.h"
#include "cuda/kernel_names.h"
#include "judge/excuses/choice.h"
#include "judge/excuses/tags.h"

struct build {
    const struct fs_file_report *file;
    fs_tags tags;
};

/* Files whose paths differ only by tags, or loose images that hold the same kernels. */
typedef FS_ARRAY(struct build) family;

static uint64_t hash_of_kernel_names(const struct fs_file *file) {
    FS_AUTO_MAP struct fs_map seen = {0};
    uint64_t sum = 0;
    FS_EACH(unit, file->units)
        FS_EACH(kernel, unit->kernels)
            if (fs_map_add(&seen, fs_span_of(kernel->symbol)))
                sum += fs_span_hash(fs_span_of(kernel->symbol), 0);
    return sum;
}

/* A package, an archive or an argument is run by itself, so it cannot fall back on another. */
static void write_family_key(const struct fs_file *file, struct fs_buffer *key) {
    uint64_t kernels = fs_file_is_bare_code(file) ? hash_of_kernel_names(file) : 0;
    key->size = 0;
    fs_buffer_append(key, FS_KEY(file->place->argument));
    fs_buffer_append(key, FS_KEY(file->place->package));
    fs_buffer_append(key, FS_KEY(kernels));
    if (!kernels)
        fs_append_without_tags(file->place->path, key);
}

/* "lib/libk.so.1" for lib/libk.so.1.2. Empty for other names, or if a symbolic link picks one. */
static struct fs_span unlinked_soname_of(const struct fs_file *file) {
    const char *path = file->place->path;
    const char *version = strstr(basename(path), ".so.");
    if (!version || file->host.soname_link != FS_SONAME_UNLINKED)
        return (struct fs_span){0};
    version += strlen(".so.");
    return fs_span_first(fs_span_of(path),
                         (size_t)(version - path) + strspn(version, "0123456789"));
}

/* libk.so.1.2 and libk.so.1.3 are revisions, and no builds to choose from. Adds their soname. */
static void find_revisions(const struct fs_report *report, struct fs_map *sonames) {
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_EACH(described, report->files) {
        struct fs_span soname = unlinked_soname_of(described->file);
        if (described->unit_count && soname.size && !fs_map_add(&seen, soname))
            fs_map_add(sonames, soname);
    }
}

/* A file from outside the inputs, or one that is damaged, must not stand in for one that fails. */
static bool may_be_alternative(const struct fs_file *file) {
    return !file->is_dependency && !file->problems.count;
}

struct families {
    FS_ARRAY(family *) all;
    FS_ARRAY(const struct fs_file *) lone_programs; /* those without another build */
};

static struct families find_families(struct fs_arena *arena, const struct fs_report *report) {
    FS_AUTO_MAP struct fs_map by_key = {0};
    FS_AUTO_MAP struct fs_map revised = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    struct families families = {0};
    find_revisions(report, &revised);
    FS_EACH(described, report->files) {
        const struct fs_file *file = described->file;
        if (!may_be_alternative(file) || fs_map_get(&revised, unlinked_soname_of(file)))
            continue;
        write_family_key(file, &key);
        void **slot = fs_map_slot(&by_key, fs_buffer_span(&key));
        if (!*slot)
            *FS_PUSH(arena, families.all) = *slot = FS_NEW(arena, family, 1);
        *FS_PUSH(arena, *(family *)*slot) =
            (struct build){described, fs_tags_of(arena, file->place->path)};
    }
    FS_EACH(builds, families.all)
        if ((*builds)->count == 1 && (*builds)->items->file->file->host.kind == FS_FILE_EXECUTABLE)
            *FS_PUSH(arena, families.lone_programs) = (*builds)->items->file->file;
    return families;
}

/* Which tags, by position, differ between the builds. A tag that all share tells none apart. */
static bool *find_differing_tags(struct fs_arena *arena, const family *builds) {
    fs_tags first = builds->items->tags;
    bool *differs = FS_NEW(arena, bool, first.count);
    FS_EACH(build, *builds)
        for (size_t i = 0; i < first.count; i++)
            differs[i] |= !fs_span_equals(build->tags.items[i].text, first.items[i].text);
    return differs;
}

static bool fits_its_tags(const struct build *build, const bool *differs) {
    FS_EACH(tag, build->tags)
        if (differs[tag - build->tags.items] && !fs_tag_fits_code(*tag, build->file))
            return false;
    return true;
}

static bool lies_in_a_tagged_folder(const struct fs_file *program, const family *builds,
                                    const bool *differs) {
    size_t first = 0;
    while (first < builds->items->tags.count && !differs[first])
        first++;
    for (size_t i = 0; first < builds->items->tags.count && i < builds->count; i++) {
        const char *path = builds->items[i].file->file->place->path;
        const char *end = strchr((const char *)builds->items[i].tags.items[first].text.data, '/');
        if (end && strncmp(program->place->path, path, (size_t)(end - path) + 1) == 0)
            return true;
    }
    return false;
}

/* Whether a package, the loader or a program beside the builds could choose among them. */
static bool has_chooser(const struct families *families, const family *builds,
                        const bool *differs) {
    const struct fs_file_report *first = builds->items->file;
    if (first->package || first->product->is_third_party)
        return true;
    FS_EACH(build, *builds)
        if (build->file->file->host.on_library_path ||
            build->file->file->host.soname_link == FS_SONAME_OTHER_FILE)
            return true;
    FS_EACH(program, families->lone_programs)
        if ((*program)->place->argument == first->file->place->argument &&
            !lies_in_a_tagged_folder(*program, builds, differs))
            return true;
    return false;
}

/* Adds the file's kernel templates to a set. Returns how many are new; `known` counts the rest. */
static size_t add_templates(struct fs_map *templates, const struct fs_file *file, size_t *known) {
    FS_AUTO_MAP struct fs_map own = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    size_t added = 0;
    FS_EACH(unit, file->units)
        FS_EACH(kernel, unit->kernels) {
            fs_kernel_template(kernel->symbol, &key);
            if (kernel->is_probe || !fs_map_add(&own, fs_buffer_span(&key)))
                continue;
            ++*(fs_map_add(templates, fs_buffer_span(&key)) ? &added : known);
        }
    return added;
}

/* _kernels_sm80.so and _kernels_sm90.so may just as well be two halves of one program. */
static bool do_different_work(const struct fs_file *a, const struct fs_file *b) {
    FS_AUTO_MAP struct fs_map templates = {0};
    size_t shared = 0;
    return add_templates(&templates, a, &shared) && add_templates(&templates, b, &shared) &&
           !shared;
}

size_t *fs_group_alternatives(struct fs_arena *arena, const struct fs_report *report) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    size_t *groups = FS_NEW(arena, size_t, report->files.count);
    for (size_t i = 0; i < report->files.count; i++)
        groups[i] = i;
    struct families families = find_families(&scratch, report);
    FS_EACH(builds, families.all) {
        if ((*builds)->count == 1)
            continue;
        bool are_images = fs_file_is_bare_code((*builds)->items->file->file);
        const bool *differs = are_images ? NULL : find_differing_tags(&scratch, *builds);
        if (!are_images && !has_chooser(&families, *builds, differs))
            continue;
        const struct fs_file *first = NULL;
        FS_EACH(build, **builds) {
            const struct fs_file *file = build->file->file;
            if ((!are_images && !fits_its_tags(build, differs)) ||
                (first && !build->file->product->is_third_party && do_different_work(first, file)))
                continue;
            first = first ?: file;
            groups[file->index] = first->index;
        }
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

static const struct fs_result *result_of(const struct fs_choice *choice) {
    return fs_judge_result(choice->judge, choice->file, choice->target);
}

static bool fits_the_platform(const struct fs_choice *choice) {
    return !choice->judge->notes[choice->file->index][choice->target].is_for_other_platform;
}

/* Above 0 if `a` is used whatever its verdict, as when a link leads to it. 0 if either may be. */
static int forced_order(const struct fs_choice *a, const struct fs_choice *b) {
    return FS_FIRST_ORDER(
        FS_ORDER(fits_the_platform(a), fits_the_platform(b)),
        FS_ORDER(has_device_code(a), has_device_code(b)),
        FS_ORDER(is_what_its_link_leads_to(a->file), is_what_its_link_leads_to(b->file)),
        FS_ORDER(a->file->host.on_library_path, b->file->host.on_library_path),
        FS_ORDER(has_its_runtime(a->file), has_its_runtime(b->file)),
        FS_ORDER(result_of(b)->ignored, result_of(a)->ignored));
}

/* What the loader would do comes first. Only then does the better verdict win. */
static bool is_preferred(const struct fs_choice *a, const struct fs_choice *b) {
    int order = forced_order(a, b);
    if (order)
        return order > 0;
    return FS_FIRST_ORDER(FS_ORDER(FS_MAX(a->verdict, result_of(a)->worst_exception),
                                   FS_MAX(b->verdict, result_of(b)->worst_exception)),
                          FS_ORDER(a->verdict, b->verdict),
                          FS_ORDER(a->oldest_driver, b->oldest_driver)) < 0;
}

/* If no build has code for the GPU, none is used instead of another, so each is an exception. */
static bool is_used_instead(const struct fs_choice *best, const struct fs_choice *other) {
    return best != other && (!result_of(best)->is_excepted || !result_of(other)->is_excepted ||
                             is_preferred(best, other));
}

void fs_choose_alternatives(const size_t *groups, struct fs_choice *choices, size_t count) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_choice **best = FS_NEW(&scratch, struct fs_choice *, count);
    for (size_t i = 0; i < count; i++) {
        choices[i].least_oldest_driver = choices[i].oldest_driver;
        if (!best[groups[i]] || is_preferred(&choices[i], best[groups[i]]))
            best[groups[i]] = &choices[i];
    }
    for (size_t i = 0; i < count; i++) {
        struct fs_choice *used = best[groups[i]];
        choices[i].is_passed_over = is_used_instead(used, &choices[i]);
        if (!forced_order(used, &choices[i]) && !used->judge->profiles[used->file->index].is_strict)
            used->least_oldest_driver = FS_MIN(used->least_oldest_driver, choices[i].oldest_driver);
    }
}

/* missing-dependency and mixed-runtimes. Both hold on every target. */
#include "base/map.h"
#include "cuda/host_libraries.h"
#include "judge/surroundings.h"

enum { NAMES_SHOWN = 4 };

/* What one argument's files, and their dependencies, need in vain. */
struct absence {
    const struct fs_file *file; /* the first */
    const struct fs_file *last;
    size_t file_count;
    fs_strings names;
};

/* A library that is not NVIDIA's may still say that it is for CUDA, like libtorch_cuda.so. */
static bool is_for_cuda(const char *name) {
    return fs_host_library_named(name) >= FS_LIBRARY_CUDA || strcasestr(basename(name), "cuda");
}

static const char *search_advice(const struct fs_file *file) {
    const struct fs_tree *tree = file->place->tree;
    if (tree && tree->is_container)
        return "add the libraries to the image, or their folder to its LD_LIBRARY_PATH";
    return tree
               ? "name the packages that hold them too, or add --lib-path DIR"
               : "add --lib-path DIR, for a folder with the copies that the other machine will use";
}

static bool ever_counts(const struct fs_judge *judge, const struct fs_file *file) {
    for (size_t i = 0; i < judge->request->targets.count; i++)
        if (judge->report->files.items[file->index].results[i].standing == FS_STANDING_COUNTS)
            return true;
    return false;
}

static void report_absence(struct fs_judge *judge, const struct absence *absence, bool for_cuda) {
    struct fs_arena *arena = judge->arena;
    const char *who = absence->file_count == 1
                          ? fs_format(arena, "%s needs", fs_file_name(absence->file))
                          : fs_format(arena, "%s and %s need", fs_file_name(absence->file),
                                      fs_counted(arena, absence->file_count - 1, "other file"));
    fs_judge_add(judge, absence->file, FS_ALL_TARGETS,
                 (struct fs_statement){
                     .rule = FS_RULE_MISSING_DEPENDENCY,
                     .severity = for_cuda ? FS_SEVERITY_WARNING : FS_SEVERITY_NOTE,
                     .before = fs_format(arena, "%s %s, which %s not found or checked", who,
                                         fs_enumerate(arena, absence->names, NAMES_SHOWN),
                                         absence->names.count == 1 ? "was" : "were"),
                     .fix = search_advice(absence->file)});
}

/*
 * Any library may hold device code, so one that a named file lacks is worth a note. Folders,
 * packages and Windows files lack many that the other machine is sure to have.
 */
static void judge_missing(struct fs_judge *judge, bool for_cuda) {
    size_t arguments = 0;
    FS_EACH(file, judge->inventory->files)
        arguments = FS_MAX(arguments, (*file)->place->argument + 1);
    struct absence *absences = FS_NEW(judge->arena, struct absence, arguments);
    bool *named = FS_NEW(judge->arena, bool, arguments);
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_EACH(slot, judge->inventory->files) {
        const struct fs_file *file = *slot;
        size_t argument = file->place->argument;
        struct absence *absence = &absences[argument];
        named[argument] |= file->place->named;
        if ((!for_cuda && (!named[argument] || file->host.windows)) || !ever_counts(judge, file))
            continue;
        FS_EACH(need, file->needs) {
            if (need->file || need->unfit || is_for_cuda(need->name) != for_cuda)
                continue;
            absence->file = absence->file ? absence->file : file;
            absence->file_count += absence->last != file;
            absence->last = file;
            if (fs_map_add(&seen,
                           fs_span_of(fs_format(judge->arena, "%zu %s", argument, need->name))))
                *FS_PUSH(judge->arena, absence->names) = need->name;
        }
    }
    for (size_t i = 0; i < arguments; i++)
        if (absences[i].file)
            report_absence(judge, &absences[i], for_cuda);
}

/* The nearest users of two different major versions, among a file and all that it loads. */
struct reach {
    const struct fs_file *users[2];
    size_t distances[2];
    size_t count;
    FS_ARRAY(size_t) needed_by;
};

/* NVIDIA's libraries keep a private static runtime, often of an older release, by design. */
static bool shares_runtime(const struct fs_file *file) {
    return file->runtime.version && (file->runtime.linkage == FS_RUNTIME_SHARED ||
                                     fs_host_library_named(fs_file_name(file)) < FS_LIBRARY_CUDA);
}

/* Spreads each user's version to the files that need it. A file passes on at most two. */
static struct reach *spread_runtimes(struct fs_arena *arena, const struct fs_inventory *inventory) {
    struct reach *reaches = FS_NEW(arena, struct reach, inventory->files.count);
    struct step {
        size_t index, distance;
        const struct fs_file *user;
    };
    FS_ARRAY(struct step) steps = {0};
    FS_EACH(file, inventory->files) {
        FS_EACH(need, (*file)->needs)
            if (need->file)
                *FS_PUSH(arena, reaches[need->file->index].needed_by) = (*file)->index;
        if (shares_runtime(*file))
            *FS_PUSH(arena, steps) = (struct step){(*file)->index, 0, *file};
    }
    for (size_t i = 0; i < steps.count; i++) {
        struct step step = steps.items[i];
        struct reach *reach = &reaches[step.index];
        if (reach->count == FS_COUNT(reach->users) ||
            (reach->count &&
             FS_MAJOR(reach->users[0]->runtime.version) == FS_MAJOR(step.user->runtime.version)))
            continue;
        reach->users[reach->count] = step.user;
        reach->distances[reach->count++] = step.distance;
        FS_EACH(above, reach->needed_by)
            *FS_PUSH(arena, steps) = (struct step){*above, step.distance + 1, step.user};
    }
    return reaches;
}

/* Only the file where two versions first meet is told, not all that need it. */
static bool mixes_first(const struct fs_file *file, const struct reach *reaches) {
    const struct reach *own = &reaches[file->index];
    FS_EACH(need, file->needs) {
        if (!need->file)
            continue;
        const struct reach *below = &reaches[need->file->index];
        if (below->count == 2 && below->distances[1] < own->distances[1] &&
            below->distances[0] < own->distances[0])
            return false;
    }
    return own->count == 2;
}

static void judge_runtimes(struct fs_judge *judge) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const struct reach *reaches = spread_runtimes(&scratch, judge->inventory);
    FS_EACH(file, judge->inventory->files) {
        if (!mixes_first(*file, reaches))
            continue;
        const struct fs_file *const *users = reaches[(*file)->index].users;
        bool first_is_older = users[0]->runtime.version < users[1]->runtime.version;
        const struct fs_file *older = users[!first_is_older], *newer = users[first_is_older];
        int old_major = FS_MAJOR(older->runtime.version);
        int new_major = FS_MAJOR(newer->runtime.version);
        fs_judge_add(judge, *file, FS_ALL_TARGETS,
                     (struct fs_statement){
                         .rule = FS_RULE_MIXED_RUNTIMES,
                         .severity = FS_SEVERITY_WARNING,
                         .before = fs_format(judge->arena,
                                             "%s loads two CUDA runtimes: %d for %s, and %d for %s",
                                             fs_file_name(*file), old_major, fs_file_name(older),
                                             new_major, fs_file_name(newer)),
                         .fix = fs_format(
                             judge->arena, "use a CUDA %d build of %s, or a CUDA %d build of %s",
                             new_major, fs_file_name(older), old_major, fs_file_name(newer))});
    }
}

void fs_judge_dependencies(struct fs_judge *judge) {
    judge_missing(judge, true);
    judge_missing(judge, false);
    judge_runtimes(judge);
}

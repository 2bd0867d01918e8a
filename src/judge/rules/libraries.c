/*
 * missing-dependency, and what the machine must have. Errors are recorded first, so that a package
 * with a build for each CUDA release is judged by one that can start.
 */
#include "cuda/host_libraries.h"
#include "judge/excuses/exemptions.h"
#include "judge/rules/absence.h"

/* One statement, which gathers the names of libraries. */
struct listing {
    const struct fs_file *file;
    struct fs_statement says;
    const struct fs_exemption *assumed;
};

struct listings {
    struct fs_judge *judge;
    struct fs_arena scratch;
    struct fs_map by_subject;
    struct fs_map listed; /* a subject and a library's name */
    struct fs_map told;   /* a user and a library's name */
    struct fs_map needed; /* the names of each library that is among the machine's needs */
    FS_ARRAY(struct listing *) all;
};

static bool add_pair(struct fs_map *map, struct fs_span first, const char *second) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    fs_buffer_append(&key, first);
    fs_buffer_add(&key, second);
    return fs_map_add(map, fs_buffer_span(&key));
}

/* Adds the library to the listing like `first` that is about `subject`, or begins that listing. */
static void list(struct listings *listings, const void *subject, struct listing first,
                 fs_strings names) {
    struct fs_arena *arena = listings->judge->arena;
    const uintptr_t key[] = {(uintptr_t)subject, (uintptr_t)first.says.libraries.user,
                             first.says.libraries.reason, first.says.severity,
                             (uintptr_t)first.assumed};
    if (!add_pair(&listings->listed, FS_KEY(key), names.items[0]))
        return;
    void **slot = fs_map_slot(&listings->by_subject, FS_KEY(key));
    if (!*slot) {
        *slot = *FS_PUSH(&listings->scratch, listings->all) =
            FS_NEW(&listings->scratch, struct listing, 1);
        *(struct listing *)*slot = first;
    }
    struct listing *listing = *slot;
    *FS_PUSH(arena, listing->says.libraries.names) = fs_join(arena, names, " or ");
}

static struct fs_statement statement(enum fs_libraries_reason reason, enum fs_severity severity) {
    return (struct fs_statement){.rule = FS_RULE_MISSING_DEPENDENCY,
                                 .severity = severity,
                                 .topic = FS_TOPIC_LIBRARIES,
                                 .libraries.reason = reason};
}

static void list_error(struct listings *listings, const struct fs_absence *absence) {
    const struct fs_absent *absent = absence->absent;
    struct fs_statement says = statement(absence->reason, FS_SEVERITY_ERROR);
    says.verdict = FS_VERDICT_FAILS;
    says.from_user_option = absence->reason == FS_LIBRARIES_NOT_IN_TOOLKIT;
    says.libraries.user = absent->user;
    says.libraries.copy = absent->elsewhere ?: absent->other_major;
    list(listings, absence->root, (struct listing){absence->root, .says = says}, absent->names);
}

static const struct fs_file *copy_on_this_machine(const struct fs_absent *absent) {
    FS_EACH(need, absent->user->needs)
        if (need->on_this_machine && fs_same_library(need->name, absent->names.items[0]))
            return need->file;
    return NULL;
}

/* One of CUDA's libraries gets a warning, since its device code could not be checked. */
static void list_remark(struct listings *listings, const struct fs_absence *absence) {
    const struct fs_absent *absent = absence->absent;
    const struct fs_file *user = absent->user;
    bool is_for_cuda = fs_library_is_for_cuda(absent->names.items[0]);
    struct listing first = {user, .says = statement(absence->reason, FS_SEVERITY_NOTE)};
    const void *subject = user;
    if (absence->reason == FS_LIBRARIES_LEFT_TO_PACKAGES) {
        subject = first.says.libraries.package = user->place->package;
    } else if (absent->is_on_this_machine) {
        first.says.libraries.reason = FS_LIBRARIES_FROM_THIS_MACHINE;
        first.says.libraries.copy = copy_on_this_machine(absent);
        subject = &listings->judge->inventory->arguments.items[user->place->argument];
        if (!is_for_cuda || !first.says.libraries.copy)
            return;
    } else if (absence->is_of_unused_module) {
        first.says.libraries.reason = FS_LIBRARIES_NOT_FOUND;
        first.assumed = &fs_unused_module;
        /* Importing this module is sure to fail, and only the user knows whether anything does. */
        if (absence->root->symbols->is_python_module &&
            fs_world_is_closed(listings->judge, absence->root))
            first.says.severity = FS_SEVERITY_WARNING;
    } else if (absence->reason != FS_LIBRARIES_ARE_OPTIONAL && is_for_cuda) {
        first.says.severity = FS_SEVERITY_WARNING;
    }
    list(listings, subject, first, absent->names);
}

static bool ever_counts(const struct fs_judge *judge, const struct fs_file *file) {
    for (size_t i = 0; i < judge->request->targets.count; i++)
        if (fs_judge_result(judge, file, i)->usage == FS_USAGE_COUNTS)
            return true;
    return false;
}

static bool is_error(const struct fs_absence *absence) {
    return fs_absence_stops_root(absence) && !absence->is_of_unused_module;
}

static bool is_dispensable(const struct fs_absence *absence) {
    return absence->is_of_unused_module || absence->reason == FS_LIBRARIES_ARE_OPTIONAL;
}

static bool is_left_to_machine(const struct fs_judge *judge, const struct fs_absence *absence) {
    return absence->reason != FS_LIBRARIES_LEFT_TO_PACKAGES && !absence->absent->hides_own_copy &&
           !fs_world_is_closed(judge, absence->root);
}

/* A library is told once for each file that uses it, and once as a need of the machine. */
static void list_need(struct listings *listings, const struct fs_absence *absence) {
    struct fs_judge *judge = listings->judge;
    const struct fs_absent *absent = absence->absent;
    if (!ever_counts(judge, absence->root) ||
        !add_pair(&listings->told, FS_KEY(absent->user), absent->names.items[0]))
        return;
    if (!is_error(absence))
        list_remark(listings, absence);
    if (is_left_to_machine(judge, absence) &&
        fs_map_add(&listings->needed, fs_span_of(fs_join(&listings->scratch, absent->names, " "))))
        *FS_PUSH(judge->arena, judge->report->machine_needs.libraries) =
            (struct fs_machine_library){absent->names, absent->user, is_dispensable(absence)};
}

/* The dispensable come last, so that a library is called optional only if it always is. */
static void list_needs(struct listings *listings, fs_absences absences) {
    FS_EACH(absence, absences)
        if (!is_dispensable(absence))
            list_need(listings, absence);
    FS_EACH(absence, absences)
        if (is_dispensable(absence))
            list_need(listings, absence);
}

static void find_floors(const struct fs_judge *judge) {
    FS_EACH(file, judge->inventory->files) {
        const struct fs_binding *binding = (*file)->symbols ? &(*file)->symbols->binding : NULL;
        if (!binding || !binding->traits || fs_world_is_closed(judge, *file) ||
            !ever_counts(judge, *file))
            continue;
        for (size_t i = 0; i < FS_FLOOR_COUNT; i++)
            fs_floor_raise(&judge->report->machine_needs.floors[i], binding->floors[i]);
    }
}

void fs_judge_libraries(struct fs_judge *judge) {
    struct listings listings = {.judge = judge};
    fs_absences absences = fs_weigh_absences(&listings.scratch, judge);
    if (judge->stage == FS_STAGE_ALL_FILES) {
        FS_EACH(absence, absences)
            if (is_error(absence))
                list_error(&listings, absence);
    } else {
        list_needs(&listings, absences);
        find_floors(judge);
    }
    FS_EACH(listing, listings.all)
        for (size_t target = 0; target < judge->request->targets.count; target++) {
            struct fs_case on = fs_case_of(judge, (*listing)->file, target);
            fs_case_add_about(&on, (*listing)->says, (fs_subjects){0}, (*listing)->assumed);
        }
    fs_map_deinit(&listings.by_subject);
    fs_map_deinit(&listings.listed);
    fs_map_deinit(&listings.told);
    fs_map_deinit(&listings.needed);
    fs_arena_deinit(&listings.scratch);
}

void fs_identify_libraries(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_libraries *about = &says->libraries;
    FS_IDENTIFY(&identity->cause, about->reason);
    FS_IDENTIFY(&identity->cause, about->package);
    /* Every file that wants another major version than the environment has is of one cause. */
    bool is_of_environment = about->reason == FS_LIBRARIES_OF_OTHER_MAJOR;
    FS_IDENTIFY(is_of_environment ? &identity->detail : &identity->cause, about->user);
    FS_IDENTIFY(&identity->cause, about->copy);
    bool blames_a_file = about->user || about->copy;
    fs_identify_texts(blames_a_file ? &identity->detail : &identity->cause, about->names);
}

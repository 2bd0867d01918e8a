#include "judge/rules/absence.h"

#include "cuda/host_libraries.h"

enum { MOST_COMPARISONS = 1000000 };

struct weighing {
    const struct fs_judge *judge;
    size_t comparisons; /* of a library with a required package */
    /* For each root that loads: its product, its traits, and whether it is a Python module. */
    struct fs_map working;
};

/* fatscan does not follow Windows' PATH. */
bool fs_world_is_closed(const struct fs_judge *judge, const struct fs_file *file) {
    return (judge->containers[file->index] || judge->request->is_local) && !file->host.windows;
}

static bool has_linked_in_library(const struct fs_profile *profile) {
    for (size_t i = 0; i < profile->file->units.count; i++)
        if (profile->units[i].is_linked_in)
            return true;
    return false;
}

/*
 * A name does not tell whether the file can do without. Compilers such as XLA and NVIDIA's static
 * libraries name all that they could use, and so does a package that only supports CUDA on the
 * side.
 */
static bool is_optional(const struct fs_judge *judge, const struct fs_file *root,
                        const struct fs_absent *absent) {
    if (absent->kind == FS_NEED_LINKED || absent->kind == FS_NEED_PART)
        return false;
    if (fs_library_is_commonly_optional(absent->names.items[0]))
        return true;
    return absent->kind == FS_NEED_OPENED &&
           (absent->user->generator ||
            has_linked_in_library(&judge->profiles[absent->user->index]) ||
            (judge->profiles[root->index].is_third_party &&
             !(root->symbols->binding.traits & FS_TRAIT_HAS_DEVICE_CODE)));
}

/* An installed package's requirements were scanned with it, unless one of its files was named. */
static bool is_left_to_packages(struct weighing *weighing, const struct fs_file *root,
                                const struct fs_absent *absent) {
    const struct fs_package *package = absent->user->place->package;
    /* Python imports the requirements before a module, but nothing runs before a program. */
    bool starts_alone =
        root->host.kind == FS_FILE_EXECUTABLE && fs_world_is_closed(weighing->judge, root);
    if (!package || (package->is_installed && (!root->place->named || starts_alone)) ||
        (weighing->comparisons += package->requirements.count) > MOST_COMPARISONS)
        return false;
    FS_EACH(need, package->requirements)
        if (!need->is_for_extra && fs_package_provides(need->name, absent->names.items[0]))
            return true;
    return false;
}

/* A name without a version, such as libcublas.so, leads to any. */
static bool has_name_of_major(const struct fs_absent *absent, int major) {
    FS_EACH(name, absent->names)
        if (!fs_library_release(*name) || FS_MAJOR(fs_library_release(*name)) == major)
            return true;
    return false;
}

static enum fs_libraries_reason reason_for(struct weighing *weighing, const struct fs_file *root,
                                           const struct fs_absent *absent) {
    const struct fs_judge *judge = weighing->judge;
    const struct fs_toolkit *toolkit = judge->request->toolkit;
    bool is_closed = fs_world_is_closed(judge, root);
    int major_of_toolkit =
        toolkit ? fs_library_major_in_toolkit(absent->names.items[0], toolkit->version) : 0;
    bool toolkit_has_it = major_of_toolkit && has_name_of_major(absent, major_of_toolkit);
    if (absent->hides_own_copy)
        return FS_LIBRARIES_FROM_THIS_MACHINE;
    if (is_optional(judge, root, absent))
        return FS_LIBRARIES_ARE_OPTIONAL;
    if (absent->elsewhere && (is_closed || absent->kind == FS_NEED_PART))
        return FS_LIBRARIES_OFF_THE_PATH;
    if (absent->other_major && (is_closed || !toolkit_has_it))
        return FS_LIBRARIES_OF_OTHER_MAJOR;
    if (is_left_to_packages(weighing, root, absent))
        return FS_LIBRARIES_LEFT_TO_PACKAGES;
    if (is_closed)
        return judge->containers[root->index] ? FS_LIBRARIES_NOT_IN_CONTAINER
                                              : FS_LIBRARIES_NOT_ON_THIS_MACHINE;
    /* toolkit-mismatch tells of a runtime that is linked. */
    if (major_of_toolkit && !toolkit_has_it &&
        !(absent->is_runtime && absent->kind != FS_NEED_OPENED))
        return FS_LIBRARIES_NOT_IN_TOOLKIT;
    if (absent->is_on_this_machine)
        return FS_LIBRARIES_FROM_THIS_MACHINE;
    return absent->kind == FS_NEED_PART ? FS_LIBRARIES_PARTS_NOT_FOUND : FS_LIBRARIES_NOT_FOUND;
}

static bool keeps_from_loading(const struct fs_absence *absence) {
    return !absence->absent->hides_own_copy && absence->reason != FS_LIBRARIES_ARE_OPTIONAL &&
           absence->reason != FS_LIBRARIES_LEFT_TO_PACKAGES;
}

/* Plug-ins without device code, as MPI's and FFmpeg's are, lie unused in many environments. */
static bool is_plug_in(const struct fs_file *root) {
    if (fs_host_library_named(fs_file_name(root)) >= FS_LIBRARY_CUDA)
        return true;
    return root->host.kind != FS_FILE_EXECUTABLE && !root->symbols->is_python_module &&
           !(root->symbols->binding.traits & FS_TRAIT_HAS_DEVICE_CODE);
}

/*
 * A package may have a module for each library that its user might install, as CuPy does. The one
 * that loads must be as much a part of its work on the GPU as the one that does not. Only a
 * Python module can stand in for a Python module.
 */
static bool has_working_peer(const struct weighing *weighing, const struct fs_file *root) {
    enum { ALL_TRAITS = FS_TRAIT_USES_CUDA | FS_TRAIT_HAS_DEVICE_CODE | FS_TRAIT_LINKS_RUNTIME };
    bool is_module = root->symbols->is_python_module;
    unsigned own = root->symbols->binding.traits;
    for (unsigned traits = 0; traits <= ALL_TRAITS; traits++) {
        const uintptr_t product = (uintptr_t)fs_product_of(weighing->judge->report, root);
        const uintptr_t module[] = {product, traits, true};
        const uintptr_t other[] = {product, traits, false};
        if ((traits & own) == own &&
            (fs_map_get(&weighing->working, FS_KEY(module)) ||
             (!is_module && fs_map_get(&weighing->working, FS_KEY(other)))))
            return true;
    }
    return !own && !is_module;
}

/* An author hears of all that their own plug-in needs, although its failure to load is no error. */
static bool is_of_unused_module(const struct weighing *weighing, const struct fs_absence *absence) {
    const struct fs_file *root = absence->root;
    const struct fs_profile *profile = &weighing->judge->profiles[root->index];
    const struct fs_library *library = absence->absent->user->library;
    if (root->place->named || !keeps_from_loading(absence) ||
        (library && library->use == FS_USE_GUARDED))
        return false;
    if (root->symbols->binding.breaks_import && absence->absent->kind == FS_NEED_LINKED)
        return false;
    if (is_plug_in(root))
        return profile->is_third_party || fs_absence_stops_root(absence);
    return profile->is_third_party && !profile->is_strict && has_working_peer(weighing, root);
}

static void weigh_root(struct weighing *weighing, struct fs_arena *arena,
                       const struct fs_file *root, fs_absences *absences) {
    bool loads = true;
    FS_EACH(absent, root->symbols->binding.absent) {
        if (absent->is_on_this_machine && weighing->judge->request->is_local)
            continue;
        struct fs_absence absence = {root, absent, .reason = reason_for(weighing, root, absent)};
        loads &= !keeps_from_loading(&absence);
        *FS_PUSH(arena, *absences) = absence;
    }
    const uintptr_t key[] = {(uintptr_t)fs_product_of(weighing->judge->report, root),
                             root->symbols->binding.traits, root->symbols->is_python_module};
    if (loads)
        fs_map_add(&weighing->working, FS_KEY(key));
}

fs_absences fs_weigh_absences(struct fs_arena *arena, const struct fs_judge *judge) {
    struct weighing weighing = {.judge = judge};
    fs_absences absences = {0};
    FS_EACH(file, judge->inventory->files)
        if ((*file)->symbols && (*file)->symbols->binding.is_root)
            weigh_root(&weighing, arena, *file, &absences);
    FS_EACH(absence, absences)
        absence->is_of_unused_module = is_of_unused_module(&weighing, absence);
    fs_map_deinit(&weighing.working);
    return absences;
}

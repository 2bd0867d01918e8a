#include "loader/absent.h"

#include "loader/imported.h"

struct comparison {
    const struct fs_file *user;
    const char *name;
};

/* A wheel that was only named beside the user counts only if it is that library's own. */
static bool is_other_major(void *context, struct fs_candidate *node) {
    const struct comparison *sought = context;
    const struct fs_file *file = node->file;
    const struct fs_package *package = file->place->package;
    int major = FS_MAJOR(fs_library_release(fs_file_soname(file)));
    return major && major != FS_MAJOR(fs_library_release(sought->name)) &&
           (file->place->argument == sought->user->place->argument ||
            (package && fs_package_provides(package->name, sought->name)));
}

/* The parts of cuDNN 8 have no namesakes in cuDNN 9, so a part's library stands in for it. */
static const struct fs_file *find_other_major(struct fs_finder *finder,
                                              const struct fs_miss *miss) {
    const struct fs_file *user = miss->user->node->file;
    struct comparison sought = {user, miss->wanted->kind == FS_NEED_PART ? fs_file_soname(user)
                                                                         : miss->wanted->name};
    struct fs_lookup lookup = {finder, miss->user, sought.name, .accepts = is_other_major,
                               .context = &sought};
    if (miss->wanted->library >= FS_LIBRARY_CUDA && fs_library_release(sought.name))
        fs_look_for_any_version(&lookup);
    return lookup.found ? lookup.found->file : NULL;
}

static bool travels(void *context, struct fs_candidate *node) {
    (void)context;
    return node->travels;
}

/* `as_loaded` leaves out a part that its library would not find there. */
static const struct fs_file *copy_among_inputs(struct fs_finder *finder, const struct fs_miss *miss,
                                               bool as_loaded) {
    struct fs_lookup lookup = {finder, miss->user, miss->wanted->name, .accepts = travels,
                               .is_part = as_loaded && miss->wanted->kind == FS_NEED_PART};
    fs_look_among_inputs(&lookup);
    return lookup.found ? lookup.found->file : NULL;
}

static struct fs_absent describe(struct fs_finder *finder, const struct fs_miss *miss,
                                 bool is_on_this_machine) {
    const struct fs_wanted *wanted = miss->wanted;
    struct fs_absent absent = {miss->user->node->file, wanted->choices, wanted->kind,
                               wanted->is_runtime, .is_on_this_machine = is_on_this_machine};
    if (!absent.names.count)
        *FS_PUSH(finder->arena, absent.names) = wanted->name;
    absent.hides_own_copy = is_on_this_machine && copy_among_inputs(finder, miss, true);
    absent.elsewhere = copy_among_inputs(finder, miss, false);
    absent.other_major = absent.elsewhere ? NULL : find_other_major(finder, miss);
    return absent;
}

/* An environment such as conda's brings a libstdc++ of its own. */
static void record_floors(const struct fs_process *process, struct fs_binding *binding) {
    static const char *const libraries[FS_FLOOR_COUNT] = {[FS_FLOOR_GLIBC] = "libc.so.6",
                                                          [FS_FLOOR_GLIBCXX] = "libstdc++.so.6",
                                                          [FS_FLOOR_CXXABI] = "libstdc++.so.6"};
    for (size_t i = 0; i < FS_FLOOR_COUNT; i++) {
        bool is_brought = false;
        FS_EACH(alias, process->aliases)
            is_brought |= strcmp(alias->name, libraries[i]) == 0;
        FS_EACH(member, process->members)
            if (!is_brought && (*member)->node->travels && (*member)->node->file->symbols)
                fs_floor_raise(&binding->floors[i], (*member)->node->file->symbols->floors[i]);
    }
}

void fs_absent_record(struct fs_finder *finder, const struct fs_process *process,
                      struct fs_binding *binding) {
    FS_EACH(miss, process->misses) {
        const struct fs_wanted *wanted = miss->wanted;
        /* Where the search path is unknown, what one program finds may be found for the others. */
        bool is_settled = wanted->found && !fs_in_container(miss->user->node->file) &&
                          !fs_search_path_is_known(finder, miss->user);
        if (wanted->was_missed && !wanted->has_other_fault && !is_settled)
            *FS_PUSH(finder->arena, binding->absent) = describe(finder, miss, false);
    }
    const struct fs_file *root = process->members.items[0]->node->file;
    bool lacks_linked = false;
    FS_EACH(absent, binding->absent)
        lacks_linked |= absent->kind == FS_NEED_LINKED;
    binding->breaks_import =
        lacks_linked && root->symbols->is_python_module && !root->place->tree &&
        fs_package_always_imports(root->place->inner, &finder->python_sources_read);
    FS_EACH(miss, process->borrowed)
        *FS_PUSH(finder->arena, binding->absent) = describe(finder, miss, true);
    record_floors(process, binding);
}

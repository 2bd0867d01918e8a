#include "cuda/toolkits.h"

bool fs_toolkit_name_for(const struct fs_toolkit *toolkit, struct fs_arch arch,
                         struct fs_arch *name) {
    const struct fs_architecture *row = fs_architecture_find(arch.sm);
    *name = arch;
    if (row && !fs_toolkit_compiles(toolkit, *name))
        name->sm = row->same_as;
    return row && fs_toolkit_compiles(toolkit, *name);
}

bool fs_release_compiles_for(fs_version release, int sm) {
    const struct fs_toolkit *toolkit = fs_toolkit_find(release);
    const struct fs_architecture *row = fs_architecture_find(sm);
    if (toolkit)
        return fs_toolkit_name_for(toolkit, (struct fs_arch){sm, 0}, &(struct fs_arch){0});
    if (!row)
        return release > FS_NEWEST(fs_toolkits)->version;
    return release >= row->first_toolkit && (!row->last_toolkit || release <= row->last_toolkit);
}

static bool serves_all(const struct fs_toolkit *toolkit, fs_targets targets) {
    struct fs_arch name;
    FS_EACH(target, targets)
        if (!fs_toolkit_name_for(toolkit, (struct fs_arch){target->sm, target->suffix}, &name) ||
            !fs_driver_runs_runtime(&target->driver, toolkit->version))
            return false;
    return true;
}

fs_toolkit_list fs_toolkits_serving(struct fs_arena *arena, fs_targets targets) {
    fs_toolkit_list toolkits = {0};
    FS_EACH(toolkit, fs_toolkits)
        if (serves_all(toolkit, targets))
            *FS_PUSH(arena, toolkits) = toolkit;
    return toolkits;
}

/* A Jetson is taken to have what its newest JetPack installs, without a compatibility package. */
fs_version fs_target_cuda(const struct fs_target *target) {
    const struct fs_driver *driver = &target->driver;
    return driver->jetpack && !driver->given ? driver->jetpack->cuda : driver->cuda;
}

const struct fs_toolkit *fs_toolkit_preferred(fs_toolkit_list toolkits, fs_targets targets) {
    fs_version ceiling = FS_NEWEST(fs_toolkits)->version;
    FS_EACH(target, targets)
        ceiling = FS_MIN(ceiling, fs_target_cuda(target));
    const struct fs_toolkit *preferred = NULL;
    FS_EACH(toolkit, toolkits)
        if (!preferred || (*toolkit)->version <= ceiling)
            preferred = *toolkit;
    return preferred;
}

const char *fs_toolkit_list_text(struct fs_arena *arena, fs_toolkit_list toolkits) {
    if (toolkits.count < 2)
        return toolkits.count ? fs_copy(arena, FS_VERSION_TEXT(toolkits.items[0]->version))
                              : "none";
    return fs_format(arena, "%s to %s", FS_VERSION_TEXT(toolkits.items[0]->version),
                     FS_VERSION_TEXT((*FS_NEWEST(toolkits))->version));
}

#include "judge/rules/compiler_users.h"

#include "cuda/toolkits.h"

/* The last release that a library of this name can be: 12.9 for libnvrtc.so.12. */
static fs_version last_release_named(const char *name) {
    fs_version named = fs_library_release(name), last = FS_NEWEST(fs_toolkits)->version;
    FS_EACH(toolkit, fs_toolkits)
        if (FS_MAJOR(toolkit->version) == FS_MAJOR(named))
            last = toolkit->version;
    return FS_MAX(last, named);
}

/* Where the inputs do not bring NVRTC, --toolkit says which one the other machine has. */
static void find_nvrtc(const struct fs_request *request, struct fs_compiler_user *user) {
    const struct fs_file *file = user->file;
    fs_version guess = FS_NEWEST(fs_toolkits)->version;
    bool is_brought = file->symbols->static_nvrtc;
    user->release = file->symbols->static_nvrtc;
    FS_EACH(name, file->host.needed)
        if (fs_host_library_named(*name) == FS_LIBRARY_NVRTC)
            guess = last_release_named(*name);
    FS_EACH(need, file->needs)
        if (need->file && fs_host_library_named(need->name) == FS_LIBRARY_NVRTC) {
            user->compiler = need->file;
            user->release = need->file->tool_version;
            is_brought = !need->on_this_machine;
        }
    if (!is_brought && request->toolkit && FS_MAJOR(request->toolkit->version) == FS_MAJOR(guess))
        user->release = request->toolkit->version;
    user->is_guess = !user->release;
    user->release = user->release ?: guess;
}

/* With nvJitLink, a file can turn the PTX into cubins itself. */
static bool takes_only_ptx(const struct fs_file *file) {
    FS_EACH(name, file->host.needed)
        if (fs_host_library_named(*name) == FS_LIBRARY_NVJITLINK)
            return false;
    return fs_symbols_import(file->symbols, "nvrtcGetPTX") &&
           !fs_symbols_import(file->symbols, "nvrtcGetCUBIN");
}

static struct fs_compiler_user nvrtc_user(const struct fs_request *request,
                                          const struct fs_file *file) {
    struct fs_compiler_user user = {
        file, FS_LIBRARY_NVRTC, .takes_only_ptx = takes_only_ptx(file),
        .asks_what_it_knows = fs_symbols_import(file->symbols, "nvrtcGetSupportedArchs") &&
                              fs_symbols_import(file->symbols, "nvrtcGetPTX")};
    find_nvrtc(request, &user);
    return user;
}

static bool is_or_requires(const struct fs_package *package, const struct fs_package *other) {
    FS_EACH(need, package->requirements)
        if (fs_same_package_name(need->name, other->name))
            return fs_packages_share_environment(package, other);
    return package == other;
}

/* An environment has other packages' ptxas too. The right one was installed along with the file. */
static bool come_together(const struct fs_inventory *inventory, const struct fs_file *file,
                          const struct fs_file *ptxas) {
    const struct fs_package *own = file->place->package;
    const struct fs_package *compilers = ptxas->place->package;
    if (!own || !compilers)
        return !own && !compilers && file->place->argument == ptxas->place->argument;
    FS_EACH(package, inventory->packages)
        if (is_or_requires(*package, own) && is_or_requires(*package, compilers))
            return true;
    return false;
}

static struct fs_compiler_user ptxas_user(const struct fs_inventory *inventory,
                                          const struct fs_file *file) {
    struct fs_compiler_user user = {file, .kind = FS_LIBRARY_PTXAS};
    FS_EACH(other, inventory->files)
        if ((*other)->tool_version > user.release &&
            fs_host_library_named(fs_file_name(*other)) == FS_LIBRARY_PTXAS &&
            come_together(inventory, file, *other)) {
            user.compiler = *other;
            user.release = (*other)->tool_version;
        }
    return user;
}

/* A key that the files of one package share, or else those that one argument led to. */
static uintptr_t origin_of(const struct fs_file *file) {
    return file->place->package ? (uintptr_t)file->place->package : file->place->argument;
}

static bool is_of_nvidia(const struct fs_file *file) {
    return fs_host_library_named(fs_file_name(file)) >= FS_LIBRARY_CUDA;
}

/* False where nothing can be said, or the compiler serves only a third party's feature. */
static bool describe_user(const struct fs_judge *judge, const struct fs_file *file,
                          bool has_other_code, struct fs_compiler_user *user) {
    if (file->generator && file->generator->needs_ptxas) {
        *user = ptxas_user(judge->inventory, file);
        return user->compiler;
    }
    if (!file->compiles_at_run_time) {
        *user = (struct fs_compiler_user){.file = file};
        return !has_other_code && !file->library;
    }
    *user = nvrtc_user(judge->request, file);
    user->has_other_code = has_other_code;
    return !has_other_code ||
           (!judge->profiles[file->index].is_third_party && !file->is_dependency &&
            !user->is_guess && !file->symbols->static_nvrtc);
}

fs_compiler_users fs_find_compiler_users(struct fs_arena *arena, const struct fs_judge *judge) {
    FS_AUTO_MAP struct fs_map with_code = {0};
    FS_EACH(described, judge->report->files) {
        uintptr_t origin = origin_of(described->file);
        if (described->unit_count && !described->file->is_dependency &&
            !is_of_nvidia(described->file))
            fs_map_add(&with_code, FS_KEY(origin));
    }
    fs_compiler_users users = {0};
    FS_EACH(described, judge->report->files) {
        const struct fs_file *file = described->file;
        uintptr_t origin = origin_of(file);
        bool has_other_code = described->unit_count || fs_map_get(&with_code, FS_KEY(origin));
        struct fs_compiler_user user;
        if ((file->compiles_at_run_time || file->generator) && !is_of_nvidia(file) &&
            describe_user(judge, file, has_other_code, &user))
            *FS_PUSH(arena, users) = user;
    }
    return users;
}

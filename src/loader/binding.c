#include "loader/binding.h"

#include "base/limits.h"
#include "cuda/functions.h"
#include "loader/absent.h"
#include "loader/blame.h"
#include "scan/part.h"

#include <ctype.h>
#include <strings.h>

/* Imports times libraries times programs would otherwise grow with the cube of the input. */
#define LIMIT_BINDING_STEPS UINT64_C(500000000)
enum { MOST_UNBOUND_SYMBOLS = 1000 };

typedef FS_ARRAY(const struct fs_import *) import_list;

/* What one file's last binding found. It holds for every process that has all the providers. */
struct last_binding {
    const struct fs_process *process; /* the latest that the file is a member of */
    bool is_bound, has_own_symbols, has_calls;
    FS_ARRAY(const struct fs_file *) providers;
    const struct fs_file *provides_for;
    import_list undefined;
};

struct binder {
    struct fs_arena *arena, scratch;
    struct fs_symbol_scope scope;
    struct last_binding *last_bindings; /* by file */
    struct fs_map cuda_packages;        /* those with device code */
    size_t unbound_symbols;             /* in the process */
};

/* Two containers may share a file's symbols, but each loads it in its own way. */
static struct fs_binding *binding_of(struct binder *binder, struct fs_file *file) {
    struct last_binding *last = &binder->last_bindings[file->index];
    if (!last->has_own_symbols) {
        struct fs_symbols *own = FS_NEW(binder->arena, struct fs_symbols, 1);
        *own = *file->symbols;
        file->symbols = own;
        last->has_own_symbols = true;
    }
    return &file->symbols->binding;
}

static const void *package_of(const struct fs_file *file) {
    if (file->place->package)
        return file->place->package;
    return fs_in_container(file) ? NULL : file->place->tree;
}

static unsigned traits_of(const struct fs_process *process) {
    const struct fs_package *package = process->members.items[0]->node->file->place->package;
    unsigned traits = 0;
    FS_EACH(member, process->members) {
        const struct fs_file *file = (*member)->node->file;
        bool has_code = file->units.count || file->compiles_at_run_time || file->generator;
        bool uses_cuda = has_code || file->runtime.linkage;
        FS_EACH(wanted, (*member)->node->wanted)
            uses_cuda |= wanted->is_for_cuda;
        traits |= uses_cuda ? FS_TRAIT_USES_CUDA : 0;
        if (file->place->package != package)
            continue;
        traits |= has_code ? FS_TRAIT_HAS_DEVICE_CODE : 0;
        traits |= file->runtime.linkage == FS_RUNTIME_SHARED ? FS_TRAIT_LINKS_RUNTIME : 0;
    }
    return traits;
}

/* Faults in the rest of a container or an environment are no concern of a check for GPUs. */
static bool concerns_gpus(const struct binder *binder, const struct fs_file *root) {
    const void *package = package_of(root);
    return root->place->named || root->symbols->binding.traits ||
           (package && fs_map_get(&binder->cuda_packages, FS_KEY(package)));
}

static void enter(struct binder *binder, const struct fs_process *process) {
    struct fs_symbol_scope *scope = &binder->scope;
    scope->process = process;
    binder->unbound_symbols = 0;
    fs_map_deinit(&scope->by_name);
    FS_EACH(member, process->members)
        binder->last_bindings[(*member)->node->file->index].process = process;
    FS_EACH(alias, process->aliases) {
        void **slot =
            fs_map_slot(&scope->by_name, fs_finder_key(scope->finder, alias->name,
                                                       alias->loading->node->file->host.windows));
        *slot = (void *)alias->loading;
    }
}

static bool defines(const struct fs_loading *member, uint64_t hash, const char *version) {
    const struct fs_symbols *symbols = member->node->file->symbols;
    return symbols && fs_exports_define(&symbols->exports, hash, version);
}

/* Windows looks only in the DLL that the import names, and ld.so in every file. */
static const struct fs_file *find_provider(struct binder *binder, const struct fs_loading *user,
                                           const struct fs_import *import) {
    struct fs_symbol_scope *scope = &binder->scope;
    uint64_t hash = fs_symbol_hash(fs_span_of(import->name));
    const struct fs_loading *named =
        import->library ? fs_symbol_scope_find(scope, import->library) : NULL;
    if (named && defines(named, hash, import->version))
        return named->node->file;
    if (user->node->file->host.windows)
        return NULL;
    FS_EACH(member, scope->process->members) {
        ++*scope->steps;
        if (*member != user && defines(*member, hash, import->version))
            return (*member)->node->file;
    }
    return NULL;
}

static bool is_still_bound(const struct binder *binder, const struct last_binding *last) {
    FS_EACH(provider, last->providers)
        if (binder->last_bindings[(*provider)->index].process != binder->scope.process)
            return false;
    return last->is_bound;
}

static bool is_over_limit(const struct binder *binder) {
    return *binder->scope.steps > LIMIT_BINDING_STEPS;
}

/* The imports that no member of the process defines. */
static import_list find_undefined(struct binder *binder, const struct fs_loading *user) {
    const struct fs_file *file = user->node->file;
    struct last_binding *last = &binder->last_bindings[file->index];
    import_list earlier = last->undefined, undefined = {0};
    if (is_still_bound(binder, last)) {
        FS_EACH(import, earlier)
            if (!is_over_limit(binder) && !find_provider(binder, user, *import))
                *FS_PUSH(&binder->scratch, undefined) = *import;
        return undefined;
    }
    FS_EACH(provider, last->providers)
        binder->last_bindings[(*provider)->index].provides_for = NULL;
    last->providers.count = 0;
    for (size_t i = 0; i < file->symbols->imports.count && !is_over_limit(binder); i++) {
        const struct fs_import *import = &file->symbols->imports.items[i];
        const struct fs_file *provider = find_provider(binder, user, import);
        if (!provider) {
            *FS_PUSH(&binder->scratch, undefined) = import;
        } else if (binder->last_bindings[provider->index].provides_for != file) {
            binder->last_bindings[provider->index].provides_for = file;
            *FS_PUSH(&binder->scratch, last->providers) = provider;
        }
    }
    last->is_bound = true;
    return last->undefined = undefined;
}

/* Whether a library that was not found is named for the symbol, as libcufile is for cuFileRead. */
static bool belongs_to_missing_library(const struct fs_symbol_scope *scope, const char *symbol) {
    *scope->steps += scope->process->misses.count;
    FS_EACH(miss, scope->process->misses) {
        struct fs_span name = fs_library_bare_name(miss->wanted->name);
        if (name.size && strncasecmp(symbol, (const char *)name.data, name.size) == 0)
            return true;
    }
    return false;
}

/* Whether an undefined import that is not in the table can only be the driver's all the same. */
static bool is_unlisted_driver_function(const struct fs_symbol_scope *scope,
                                        const struct fs_import *import) {
    if (import->name[0] != 'c' || import->name[1] != 'u' || !isupper((uint8_t)import->name[2]))
        return false;
    return import->library ||
           (scope->process->links_driver && !fs_symbol_scope_has_unread_library(scope) &&
            !belongs_to_missing_library(scope, import->name));
}

/* A function that the table lacks is newer than it, so only the newest driver may have it. */
static struct fs_driver_call driver_call_of(const struct fs_symbol_scope *scope,
                                            const struct fs_import *import) {
    if (import->library && fs_host_library_named(import->library) != FS_LIBRARY_DRIVER)
        return (struct fs_driver_call){0};
    const struct fs_function *function = fs_driver_function(import->name);
    if (function)
        return (struct fs_driver_call){.name = import->name, .since = function->since};
    if (is_unlisted_driver_function(scope, import))
        return (struct fs_driver_call){import->name, FS_NEWEST(fs_branches)->cuda,
                                       .is_unlisted = true};
    return (struct fs_driver_call){0};
}

/* Python and most other hosts open a library with RTLD_NOW, which leaves nothing for later. */
static void record_calls(struct binder *binder, const struct fs_loading *user,
                         import_list undefined) {
    struct fs_file *file = user->node->file;
    struct fs_binding *binding = binding_of(binder, file);
    bool may_wait = file->host.windows || fs_started_by_program(user);
    bool is_linked =
        binder->scope.process->links_driver || fs_symbol_scope_has_unread_library(&binder->scope);
    if (binder->last_bindings[file->index].has_calls) {
        FS_EACH(call, binding->driver_calls)
            call->lazy &= may_wait;
        return;
    }
    binder->last_bindings[file->index].has_calls = true;
    FS_EACH(import, undefined) {
        struct fs_driver_call call = driver_call_of(&binder->scope, *import);
        call.lazy = (*import)->lazy && may_wait;
        if (call.since)
            *FS_PUSH(binder->arena, binding->driver_calls) = call;
        if (call.name && !is_linked && !fs_started_by_program(user))
            *FS_PUSH(binder->arena, binding->unlinked_driver_calls) = (*import)->name;
    }
}

/* One user's faults are found together, so those with the same cause are among the last. */
static void add_fault(struct binder *binder, struct fs_binding *binding, struct fs_unbound fault,
                      const char *symbol) {
    struct fs_unbound *same = NULL;
    for (size_t i = binding->unbound.count;
         !same && i-- && binding->unbound.items[i].user == fault.user;) {
        struct fs_unbound *old = &binding->unbound.items[i];
        if (old->library.file == fault.library.file && old->doubtful == fault.doubtful)
            same = old;
    }
    if (!same) {
        same = FS_PUSH(binder->arena, binding->unbound);
        *same = fault;
    }
    if (same->better != fault.better)
        same->better = NULL;
    if (fault.version && (!same->version || strverscmp(fault.version, same->version) > 0))
        same->version = fault.version;
    if (symbol)
        *FS_PUSH(binder->arena, same->symbols) = symbol;
    binder->unbound_symbols++;
}

static bool may_go_on(const struct binder *binder) {
    return !is_over_limit(binder) && binder->unbound_symbols < MOST_UNBOUND_SYMBOLS;
}

static void bind_member(struct binder *binder, const struct fs_loading *user) {
    struct fs_symbol_scope *scope = &binder->scope;
    import_list undefined = find_undefined(binder, user);
    record_calls(binder, user, undefined);
    struct fs_binding *binding = binding_of(binder, user->root->node->file);
    struct fs_unbound fault;
    FS_EACH(need, user->node->file->symbols->version_needs) {
        *scope->steps += FS_STEPS_PER_LOOKUP;
        if (may_go_on(binder) && fs_blame_version(scope, user, need, &fault))
            add_fault(binder, binding, fault, NULL);
    }
    /* What opens a library may have loaded the driver for it; a program has no such help. */
    bool must_link_driver = fs_started_by_program(user) && !scope->process->links_driver;
    FS_EACH(import, undefined)
        if (may_go_on(binder) && (must_link_driver || !driver_call_of(scope, *import).name) &&
            fs_blame_import(scope, user, *import, &fault))
            add_fault(binder, binding, fault, (*import)->name);
}

static void bind_process(struct binder *binder, const struct fs_process *process) {
    struct fs_file *root = process->members.items[0]->node->file;
    if (!root->symbols || process->was_cut)
        return;
    struct fs_binding *binding = binding_of(binder, root);
    binding->is_root = true;
    binding->traits = traits_of(process);
    binding->driver = process->driver;
    if (!concerns_gpus(binder, root))
        return;
    enter(binder, process);
    fs_absent_record(binder->scope.finder, process, binding);
    FS_EACH(member, process->members)
        if ((*member)->node->file->symbols && !is_over_limit(binder))
            bind_member(binder, *member);
    struct fs_error error;
    if (!fs_within_limit(*binder->scope.steps, LIMIT_BINDING_STEPS, "steps in binding symbols",
                         &error))
        fs_file_add_problem(binder->arena, root, &error);
}

void fs_bind(struct fs_finder *finder, const struct fs_inventory *inventory,
             fs_processes processes) {
    uint64_t steps = 0;
    struct binder binder = {.arena = finder->arena};
    binder.scope = (struct fs_symbol_scope){finder, inventory, &finder->system, .steps = &steps};
    binder.last_bindings = FS_NEW(&binder.scratch, struct last_binding, inventory->files.count);
    FS_EACH(file, inventory->files) {
        const void *package = package_of(*file);
        if (package && (*file)->units.count)
            fs_map_add(&binder.cuda_packages, FS_KEY(package));
    }
    FS_EACH(process, processes)
        bind_process(&binder, process);
    fs_map_deinit(&binder.scope.by_name);
    fs_map_deinit(&binder.cuda_packages);
    fs_arena_deinit(&binder.scratch);
}

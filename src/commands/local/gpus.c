/* The calls and numbers are those of cuda.h, the driver API. */
#include "commands/local/gpus.h"

#include "base/text.h"
#include "cuda/errors.h"
#include "cuda/names.h"
#include "cuda/properties.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBRARY "libcuda.so.1"
enum { NAME_BYTES = 256 };

struct api {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*device)(int *device, int ordinal);
    int (*name)(char *name, int size, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*describe)(int error, const char **text);
};

static bool bind_api(void *library, struct api *api) {
    return (api->init = dlsym(library, "cuInit")) &&
           (api->version = dlsym(library, "cuDriverGetVersion")) &&
           (api->count = dlsym(library, "cuDeviceGetCount")) &&
           (api->device = dlsym(library, "cuDeviceGet")) &&
           (api->name = dlsym(library, "cuDeviceGetName")) &&
           (api->attribute = dlsym(library, "cuDeviceGetAttribute")) &&
           (api->describe = dlsym(library, "cuGetErrorString"));
}

/* "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05  Sat Aug 19 ..." */
static const char *kernel_version(struct fs_arena *arena) {
    FILE *file = fopen("/proc/driver/nvidia/version", "re");
    const char *version = NULL;
    char word[NAME_BYTES];
    while (file && !version && fscanf(file, "%255s", word) == 1)
        if (strchr(word, '.') && !word[strspn(word, "0123456789.")])
            version = fs_copy(arena, word);
    if (file)
        fclose(file);
    return version;
}

/*
 * The library, and not the kernel module, loads and compiles the code, so its version counts.
 * Jetson's and WSL's are named libcuda.so.1.1.
 */
static const char *version_of(struct fs_arena *arena, const struct fs_local_driver *local) {
    struct fs_span name = fs_span_of(basename(local->path));
    struct fs_driver driver;
    struct fs_error ignored;
    if (fs_take_literal(&name, "libcuda.so.") &&
        fs_driver_parse(arena, (const char *)name.data, 0, &driver, &ignored) &&
        driver.cuda == local->cuda)
        return (const char *)name.data;
    return local->cuda ? fs_format(arena, "CUDA %s", FS_VERSION_TEXT(local->cuda)) : NULL;
}

static int add_device(struct fs_arena *arena, const struct api *api, int ordinal,
                      struct fs_local_driver *local) {
    int device = 0, major = 0, minor = 0;
    char name[NAME_BYTES] = {0};
    int error = api->device(&device, ordinal) ?: api->name(name, NAME_BYTES - 1, device)
                ?: api->attribute(&major, FS_ATTRIBUTE_MAJOR, device)
                ?: api->attribute(&minor, FS_ATTRIBUTE_MINOR, device);
    if (error)
        return error;
    struct fs_target target = {.name = fs_copy(arena, name), .sm = major * 10 + minor};
    target.gpu = fs_model_with_capability(fs_models_named(arena, name), target.sm);
    struct fs_error refusal;
    if (fs_target_complete(arena, &target, local->version, &refusal))
        *FS_PUSH(arena, local->gpus) = target;
    else
        local->problem = fs_copy(arena, refusal.message);
    return 0;
}

/* The toolkit's stub refuses even this call. */
static const char *describe(const struct api *api, int error) {
    const char *text = NULL;
    if (api->describe(error, &text) == 0 && text)
        return text;
    const struct fs_cuda_error_row *row = fs_cuda_error_numbered(error);
    return row ? row->message : "error";
}

struct fs_local_driver fs_local_driver_find(struct fs_arena *arena) {
    struct fs_local_driver local = {.kernel_version = kernel_version(arena)};
    /* Never closed: a started driver has threads of its own. */
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    struct api api;
    if (!library || !bind_api(library, &api) || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) {
        local.problem = fs_format(arena, "no NVIDIA driver can be loaded (%s)", dlerror());
        return local;
    }
    char real[PATH_MAX];
    local.path = fs_copy(arena, realpath(map->l_name, real) ?: map->l_name);
    int version = 0, count = 0;
    if (api.version(&version) == 0)
        local.cuda = FS_VERSION(version / 1000, version % 1000 / 10);
    local.version = version_of(arena, &local);
    local.error = api.init(0) ?: api.count(&count);
    for (int ordinal = 0; ordinal < count && !local.error; ordinal++)
        local.error = add_device(arena, &api, ordinal, &local);
    if (local.error)
        local.problem =
            fs_format(arena, "the driver says: %s (%d)", describe(&api, local.error), local.error);
    else if (!count)
        local.problem = "the driver lists no device";
    if (local.problem)
        local.gpus.count = 0;
    return local;
}

fs_numbers fs_local_capabilities(struct fs_arena *arena, const struct fs_local_driver *local) {
    fs_numbers capabilities = {0};
    FS_EACH(gpu, local->gpus)
        fs_numbers_add(arena, &capabilities, gpu->sm);
    return capabilities;
}

bool fs_local_targets_of(struct fs_arena *arena, const struct fs_local_driver *local,
                         const char *driver, fs_targets *targets, struct fs_error *error) {
    if (local->problem)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "this machine has no usable GPU: %s",
                       local->problem);
    fs_strings models = {0};
    FS_EACH(gpu, local->gpus) {
        size_t before = models.count;
        fs_strings_add_once(arena, &models, gpu->label);
        if (models.count == before)
            continue;
        struct fs_target *target = FS_PUSH(arena, *targets);
        *target = *gpu;
        if (driver && !fs_target_complete(arena, target, driver, error))
            return false;
    }
    return true;
}

bool fs_local_targets(struct fs_arena *arena, const char *driver, fs_targets *targets,
                      struct fs_error *error) {
    struct fs_local_driver local = fs_local_driver_find(arena);
    return fs_local_targets_of(arena, &local, driver, targets, error);
}

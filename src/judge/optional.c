/* Files that a package can do without on some GPUs. */
#include "base/glob.h"
#include "cuda/kernel_names.h"
#include "cuda/load.h"
#include "judge/choice.h"

static const struct {
    const char *glob;
} caches[] = {
#include "compiler-caches.inc"
};

/* Past this many different builds in one package, further ones are not compared. */
enum { MOST_SIBLING_SHAPES = 64 };

static uint64_t majors_of(const struct fs_file_report *file) {
    uint64_t majors = 0;
    FS_EACH(share, file->shares)
        if (share->kind == FS_IMAGE_SASS)
            majors |= UINT64_C(1) << FS_MIN(FS_SM_MAJOR(share->arch.sm), 63);
    return majors;
}

bool fs_package_asks_about_gpu(const struct fs_package_report *package) {
    FS_EACH(described, package->files)
        if ((*described)->file->launches && (*described)->file->launches->asks_about_gpu)
            return true;
    return package->package->asks_about_gpu;
}

struct fs_package_view fs_package_view_of(struct fs_arena *arena,
                                          const struct fs_package_report *package, size_t target) {
    struct fs_package_view view = {.asks_about_gpu = fs_package_asks_about_gpu(package)};
    FS_EACH(described, package->files) {
        if (!(*described)->unit_count || !fs_verdict_runs((*described)->results[target].verdict))
            continue;
        if (fs_file_is_bare_code((*described)->file)) {
            view.has_running_image = true;
            continue;
        }
        uint64_t majors = majors_of(*described);
        bool is_new = view.running_majors.count < MOST_SIBLING_SHAPES;
        FS_EACH(known, view.running_majors)
            is_new &= *known != majors;
        if (is_new)
            *FS_PUSH(arena, view.running_majors) = majors;
    }
    return view;
}

static const struct fs_file_report *report_of(const struct fs_choice *choice) {
    return &choice->judge->report->files.items[choice->file->index];
}

static int sm_of(const struct fs_choice *choice) {
    return choice->judge->request->targets.items[choice->target].sm;
}

/* A fault that another driver would mend is no sign of a choice, and must not pass on old drivers.
 */
static bool lacks_code_for_the_gpu(const struct fs_choice *choice) {
    const struct fs_result *result = &report_of(choice)->results[choice->target];
    if (!result->support || result->verdict < FS_VERDICT_PARTIAL)
        return false;
    FS_EACH(gap, result->support->gaps)
        if (gap->load->fate == FS_FATE_LOADS || fs_load_is(gap->load, FS_FATE_LACKS_CODE))
            return true;
    return false;
}

static bool is_all_for_newer_gpus(const struct fs_choice *choice) {
    FS_EACH(share, report_of(choice)->shares)
        if (share->arch.sm <= sm_of(choice))
            return false;
    return true;
}

static bool has_sibling_with_its_majors(const struct fs_choice *choice) {
    uint64_t own = majors_of(report_of(choice));
    FS_EACH(majors, choice->package->running_majors)
        if (!(own & ~*majors))
            return true;
    return false;
}

/* The parts of one of the table's libraries are loaded by that library, whatever the GPU. */
static bool is_module_of_its_own(const struct fs_file *file) {
    return file->host.kind == FS_FILE_SHARED_LIBRARY && !file->library;
}

static bool package_can_choose(const struct fs_package_view *package) {
    return package && package->asks_about_gpu && package->running_majors.count;
}

bool fs_choice_is_optional_module(const struct fs_choice *choice) {
    return package_can_choose(choice->package) && is_module_of_its_own(choice->file) &&
           lacks_code_for_the_gpu(choice) &&
           (is_all_for_newer_gpus(choice) || has_sibling_with_its_majors(choice));
}

bool fs_choice_is_image_for_other_gpus(const struct fs_choice *choice) {
    if (!choice->package || !choice->package->has_running_image ||
        !fs_file_is_bare_code(choice->file) || !lacks_code_for_the_gpu(choice))
        return false;
    int named_sm = fs_name_carries_sm(fs_file_name(choice->file));
    FS_EACH(share, report_of(choice)->shares)
        if (!share->arch.suffix && FS_SM_MAJOR(share->arch.sm) != FS_SM_MAJOR(named_sm))
            return false;
    return true;
}

bool fs_choice_lies_in_cache(const struct fs_choice *choice) {
    if (!choice->file->units.count)
        return false;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const char *path =
        fs_format(&scratch, "/%s", fs_replace(&scratch, choice->file->place->path, '!', "/"));
    for (size_t i = 0; i < FS_COUNT(caches); i++)
        if (fs_glob_matches(caches[i].glob, path, 0))
            return true;
    return false;
}

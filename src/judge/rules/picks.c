#include "judge/rules/picks.h"

#include "cuda/kernel_names.h"
#include "cuda/load.h"
#include "cuda/pick.h"
#include "judge/support/support.h"

/* An image that claims a later architecture than the GPU's cannot run, so it is left out. */
static void add_cuda_arch(const struct fs_case *on, const struct fs_image *image,
                          struct fs_result *result) {
    if (fs_image_virtual_sm(image) <= on->target->sm)
        fs_numbers_add(on->arena, &result->cuda_archs, fs_image_virtual_sm(image) * 10);
}

/* Uses the inputs' values, since a linked cubin records only one, and a wrong one after LTO. */
static void record_cuda_arch(const struct fs_case *on, const struct fs_load *load,
                             struct fs_result *result) {
    bool found = false;
    FS_EACH(link, result->support->site.links)
        for (size_t i = 0; link->unit == load->unit && i < link->inputs.count; i++) {
            const struct fs_image *part =
                fs_linked_part(load->image, link->inputs.items[i], on->driver);
            if (part)
                add_cuda_arch(on, part, result);
            found |= part != NULL;
        }
    if (!found)
        add_cuda_arch(on, load->image, result);
}

/* SASS first, and each kind ascending. */
static int order_picks(const void *a, const void *b) {
    const char *left = *(const char *const *)a;
    const char *right = *(const char *const *)b;
    return *left != *right ? *right - *left : strverscmp(left, right);
}

static void record_pick(const struct fs_case *on, const struct fs_entry *entry,
                        struct fs_result *result) {
    struct fs_label label = fs_image_label(entry->kind, entry->arch);
    FS_EACH(known, result->picks)
        if (strcmp(*known, label.text) == 0)
            return;
    *FS_PUSH(on->arena, result->picks) = fs_copy(on->arena, label.text);
    FS_SORT(result->picks, order_picks);
}

/* The linker turns LTO IR into SASS, but LTO IR in a data section is compiled at run time. */
static bool is_compiled_at_run_time(const struct fs_load *load) {
    return load->image->entry.kind == FS_IMAGE_PTX ||
           (load->image->entry.kind == FS_IMAGE_LTO && load->unit->role == FS_ROLE_OTHER);
}

static void add_subjects(struct fs_arena *arena, const struct fs_load *load,
                         fs_subjects *subjects) {
    const struct fs_content *content = fs_image_content(load->image);
    size_t before = subjects->count;
    for (size_t i = 0; content && i < content->definitions.count; i++) {
        const struct fs_kernel *kernel =
            &load->unit->kernels.items[content->definitions.items[i].kernel];
        if (!kernel->is_probe)
            *FS_PUSH(arena, *subjects) = (struct fs_subject){load->unit, .kernel = kernel};
    }
    if (subjects->count == before)
        FS_PUSH(arena, *subjects)->unit = load->unit;
}

/* Code that `for-newer-drivers` would excuse on older drivers must not raise the oldest driver. */
static bool is_excused_on_older_drivers(const struct fs_case *on, const struct fs_load *load) {
    const struct fs_content *content = fs_image_content(load->image);
    if (on->judge->profiles[on->file->index].is_strict || load->unit->role != FS_ROLE_OTHER ||
        !content)
        return false;
    fs_version since = fs_module_late_function_since(&content->module);
    FS_EACH(driver, on->judge->report->targets.items[on->target_index].drivers)
        if (driver->cuda >= since && !fs_driver_meets(driver, load->demand))
            return false;
    return since != 0;
}

/* A unit that is never launched does not raise the oldest driver, since it need not load. */
static bool is_never_launched(const struct fs_case *on, const struct fs_load *load) {
    const struct fs_registration *registration = fs_unit_registration(load->unit);
    if (!registration || on->judge->profiles[on->file->index].is_strict)
        return false;
    struct fs_launch_question question = {load->unit->index, .sm = on->target->sm};
    const struct fs_route *variables =
        fs_deciding_route(on->file, fs_route_find(on->file, question));
    FS_EACH(symbol, registration->kernels) {
        question.symbol = *symbol;
        const struct fs_route *route =
            fs_deciding_route(on->file, fs_route_find(on->file, question));
        if (!fs_kernel_is_probe(*symbol) && !(route && fs_route_is_never_taken(route)))
            return false;
    }
    return registration->kernels.count && !(variables && variables->reach == FS_REACH_REACHED);
}

void fs_record_picks(const struct fs_case *on, const struct fs_support *support,
                     const struct fs_exemption *const *set_aside) {
    struct fs_result *result = fs_judge_result(on->judge, on->file, on->target_index);
    fs_subjects compiled = {0};
    bool is_mixed = fs_support_mixes_sass_and_ptx(support);
    result->support = support;
    FS_EACH(unit, on->file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        /* Start-up code registers the empty objects of Thrust's headers, which nothing uses. */
        if (!load->is_relevant || !load->image || set_aside[unit->index] ||
            (unit->role == FS_ROLE_UNIT && load->outcome == FS_LOAD_SUCCEEDS &&
             fs_image_is_known_empty(load->image)))
            continue;
        record_cuda_arch(on, load, result);
        record_pick(on, &load->image->entry, result);
        if (load->outcome != FS_LOAD_SUCCEEDS)
            continue;
        if (!is_excused_on_older_drivers(on, load) &&
            !(is_mixed && is_compiled_at_run_time(load) && is_never_launched(on, load)))
            fs_case_require(on, load->demand);
        fs_case_runs_as(on, is_compiled_at_run_time(load) ? FS_VERDICT_JIT : FS_VERDICT_NATIVE);
        if (is_compiled_at_run_time(load)) {
            result->jit_bytes += load->image->entry.size;
            add_subjects(on->arena, load, &compiled);
        }
    }
    if (compiled.count)
        fs_case_add_about(on,
                          (struct fs_statement){.rule = FS_RULE_JIT,
                                                .topic = FS_TOPIC_GAPS,
                                                .gaps.reason = FS_GAP_IS_COMPILED,
                                                .names_gpus = true,
                                                .gaps.ptx_bytes = result->jit_bytes},
                          compiled, NULL);
}

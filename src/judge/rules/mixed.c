/*
 * mixed-architectures: units that each load, but were built for different architectures and go
 * wrong together. corpus/formats/README.md has the programs that showed both faults on a GPU.
 */
#include "judge/common/judge.h"

#include "cuda/errors.h"
#include "cuda/kernel_names.h"

#include <limits.h>

/* From this release on, CUB refuses an architecture that is not in its own list. */
enum { FIRST_STRICT_CUB = 200800 };

/* What the unit's picked image holds; NULL unless it loads and its architecture is known. */
static const struct fs_content *loaded_content(const struct fs_load *load, enum fs_role role) {
    const struct fs_content *content = fs_image_content(load->image);
    bool is_known = content && content->module.virtual_sm && !load->image->entry.from_lto;
    return is_known && load->outcome == FS_LOAD_SUCCEEDS && load->unit->role == role ? content
                                                                                     : NULL;
}

static const struct fs_kernel *kernel_of(const struct fs_load *load,
                                         const struct fs_definition *definition) {
    return &load->unit->kernels.items[definition->kernel];
}

/* The architecture that most kernels were compiled for; 0 if no unit has another. */
static int usual_architecture(const struct fs_support *support) {
    size_t kernels[UINT8_MAX + 1] = {0};
    size_t all = 0;
    int usual = 0;
    FS_EACH(unit, support->site.file->units) {
        const struct fs_content *content =
            loaded_content(&support->loads[unit->index], FS_ROLE_UNIT);
        if (!content)
            continue;
        int sm = FS_MIN(content->module.virtual_sm, UINT8_MAX);
        kernels[sm] += content->definitions.count;
        all += content->definitions.count;
        usual = kernels[sm] > kernels[usual] ? sm : usual;
    }
    return kernels[usual] < all ? usual : 0;
}

/* Other kernels of one name are private to their units, or the link would have failed. */
static bool is_shared_template(const char *symbol) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    return !fs_symbol_has_anonymous_namespace(fs_span_of(symbol)) &&
           !fs_symbol_is_static(fs_span_of(symbol)) && fs_kernel_template(symbol, &key);
}

/* Maps each kernel that is not compiled for the usual architecture to the first module with it. */
static void find_unusual_kernels(const struct fs_support *support, int usual,
                                 struct fs_map *modules) {
    FS_EACH(unit, support->site.file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        const struct fs_content *content = loaded_content(load, FS_ROLE_UNIT);
        if (!content || content->module.virtual_sm == usual)
            continue;
        FS_EACH(definition, content->definitions) {
            void **slot = fs_map_slot(modules, fs_span_of(kernel_of(load, definition)->symbol));
            *slot = *slot ?: (void *)&content->module;
        }
    }
}

/*
 * Each unit has its own copy of a template kernel, and the host linker keeps one set of the inline
 * code that launches it and asks about it. Which one it keeps depends on the order of the objects.
 */
static void find_mixed_templates(const struct fs_case *on, const struct fs_support *support) {
    int usual = usual_architecture(support);
    if (!usual)
        return;
    FS_AUTO_MAP struct fs_map unusual = {0};
    find_unusual_kernels(support, usual, &unusual);
    FS_AUTO_MAP struct fs_map reported = {0};
    struct fs_statement says = {.rule = FS_RULE_MIXED_ARCHITECTURES,
                                .severity = FS_SEVERITY_WARNING,
                                .topic = FS_TOPIC_MIXED,
                                .mixed.reason = FS_MIXED_TEMPLATE,
                                .names_gpus = true};
    fs_subjects subjects = {0};
    FS_EACH(unit, on->file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        const struct fs_content *content = loaded_content(load, FS_ROLE_UNIT);
        if (!content)
            continue;
        int sm = content->module.virtual_sm;
        FS_EACH(definition, content->definitions) {
            const struct fs_kernel *kernel = kernel_of(load, definition);
            struct fs_span symbol = fs_span_of(kernel->symbol);
            const struct fs_module *other = fs_map_get(&unusual, symbol);
            if (!other || other->virtual_sm == sm || !is_shared_template(kernel->symbol) ||
                !fs_map_add(&reported, symbol))
                continue;
            if (!subjects.count) {
                says.mixed.lowest_sm = FS_MIN(sm, other->virtual_sm);
                says.mixed.highest_sm = FS_MAX(sm, other->virtual_sm);
            }
            *FS_PUSH(on->arena, subjects) = (struct fs_subject){unit, .kernel = kernel};
        }
    }
    if (subjects.count)
        fs_case_add_about(on, says, subjects, NULL);
}

/*
 * CUB's inline namespace tells its release and its __CUDA_ARCH_LIST__: CUB_200802_SM_800_900, or
 * _V_300200_SM_900 from 3.1 on. Gives "800_900" for a strict release, or else nothing.
 */
static struct fs_span strict_cub_list(const char *symbol) {
    const char *scope = strstr(symbol, "3cub");
    struct fs_span rest = scope ? fs_span_of(scope + strlen("3cub")) : (struct fs_span){0};
    int length = 0;
    int release = 0;
    if (!fs_take_number(&rest, &length))
        return (struct fs_span){0};
    rest = fs_span_first(rest, (uint64_t)length);
    bool is_strict = (fs_take_literal(&rest, "CUB_") || fs_take_literal(&rest, "_V_")) &&
                     fs_take_number(&rest, &release) && release >= FIRST_STRICT_CUB &&
                     fs_take_literal(&rest, "_SM_");
    return is_strict ? rest : (struct fs_span){0};
}

static bool lists_architecture(struct fs_span list, int sm) {
    for (int listed = 0; fs_take_number(&list, &listed); fs_take_literal(&list, "_"))
        if (listed == sm * 10)
            return true;
    return false;
}

typedef FS_ARRAY(const struct fs_load *) loaded_parts;

/* The link's own cubin, or else the inputs that the driver links itself. */
static loaded_parts parts_of(struct fs_arena *arena, const struct fs_support *support,
                             const struct fs_link *link) {
    loaded_parts parts = {0};
    const struct fs_load *linked = &support->loads[link->unit->index];
    if (loaded_content(linked, FS_ROLE_LINK))
        *FS_PUSH(arena, parts) = linked;
    FS_EACH(input, link->inputs) {
        const struct fs_load *load = &support->loads[(*input)->index];
        if (load->relinks && loaded_content(load, FS_ROLE_RELOCATABLE))
            *FS_PUSH(arena, parts) = load;
    }
    return parts;
}

/*
 * A link gets the lowest architecture of its inputs, from nvlink and from the driver alike. CUB
 * asks the driver for that number, and gives error 98 when it has no tuning for it.
 */
static void find_lowered_cub(const struct fs_case *on, const struct fs_support *support,
                             const struct fs_link *link) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    loaded_parts parts = parts_of(&scratch, support, link);
    int sm = INT_MAX;
    FS_EACH(load, parts)
        sm = FS_MIN(sm, (*load)->image->content->module.virtual_sm);
    struct fs_statement says = {.rule = FS_RULE_MIXED_ARCHITECTURES,
                                .severity = FS_SEVERITY_ERROR,
                                .verdict = FS_VERDICT_PARTIAL,
                                .topic = FS_TOPIC_MIXED,
                                .mixed.reason = FS_MIXED_CUB_LINK,
                                .errors = {FS_ERROR_INVALID_DEVICE_FUNCTION},
                                .names_gpus = true,
                                .mixed.lowest_sm = sm};
    fs_subjects subjects = {0};
    FS_EACH(load, parts)
        FS_EACH(definition, (*load)->image->content->definitions) {
            const struct fs_kernel *kernel = kernel_of(*load, definition);
            struct fs_span list = strict_cub_list(kernel->symbol);
            if (!list.size || lists_architecture(list, sm) || kernel->is_probe)
                continue;
            says.mixed.cub_list = says.mixed.cub_list ?: fs_copy_n(on->arena, list.data, list.size);
            *FS_PUSH(on->arena, subjects) = (struct fs_subject){(*load)->unit, .kernel = kernel};
        }
    if (subjects.count)
        fs_case_add_about(on, says, subjects, NULL);
}

static void judge_file(struct fs_judge *judge, const struct fs_file *file) {
    for (size_t target = 0; file->host.machine && target < judge->request->targets.count;
         target++) {
        const struct fs_support *support = fs_judge_result(judge, file, target)->support;
        if (!support || file->units.count < 2)
            continue;
        struct fs_case on = fs_case_of(judge, file, target);
        /* A known library mixes architectures on purpose, and its makers test it that way. */
        if (!judge->profiles[file->index].library)
            find_mixed_templates(&on, support);
        FS_EACH(link, support->site.links)
            find_lowered_cub(&on, support, link);
    }
}

void fs_judge_mixed(struct fs_judge *judge) {
    FS_EACH(file, judge->inventory->files)
        judge_file(judge, *file);
}

void fs_identify_mixed(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_mixed *about = &says->mixed;
    FS_IDENTIFY(&identity->cause, about->reason);
    fs_identify_text(&identity->cause, about->cub_list);
    FS_IDENTIFY(&identity->detail, about->lowest_sm);
    FS_IDENTIFY(&identity->detail, about->highest_sm);
}

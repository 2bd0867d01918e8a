/*
 * The assumptions that may excuse a unit, a gap or a file when nothing proves it harmless.
 * docs/verdicts.md describes each. None is wider than published packages need.
 */
#include "cuda/kernel_names.h"
#include "cuda/load.h"
#include "cuda/pick.h"
#include "judge/excuses/choice.h"
#include "judge/excuses/exemptions.h"

static bool is_for_one_major(const struct fs_unit *unit) {
    return __builtin_popcountll(fs_unit_sass_majors(unit)) == 1;
}

/* A fatbin in a data section for one generation. One for several generations is a whole build. */
static bool is_piece_for_one_major(const struct fs_unit *unit) {
    return unit->role == FS_ROLE_OTHER && is_for_one_major(unit);
}

static bool picks_sass(const struct fs_load *load) {
    return load->image && load->image->entry.kind == FS_IMAGE_SASS;
}

/* The first kernel stands for the unit. */
static struct fs_span first_name_in(const struct fs_load *load) {
    const struct fs_content *content = fs_image_content(load->image);
    return content && content->definitions.count
               ? fs_kernel_first_name(
                     load->unit->kernels.items[content->definitions.items->kernel].symbol)
               : (struct fs_span){0};
}

struct fs_code_view fs_code_view_of(struct fs_arena *arena, const struct fs_profile *profile,
                                    const struct fs_support *support) {
    struct fs_code_view view = {profile, support,
                                .library_has_code = FS_NEW(arena, bool, fs_libraries.count)};
    FS_EACH(unit, profile->file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        const struct fs_unit_profile *own = &profile->units[unit->index];
        if (own->is_widest && load->image)
            view.library_has_code[own->library - fs_libraries.items] = true;
        if (is_piece_for_one_major(unit))
            view.majors_of_pieces |= fs_unit_sass_majors(unit);
        if (own->library && is_for_one_major(unit) && picks_sass(load))
            fs_map_add(&view.special_names, first_name_in(load));
        view.loads_sass_from_data |=
            unit->role == FS_ROLE_OTHER && picks_sass(load) && load->is_relevant;
    }
    return view;
}

void fs_code_view_deinit(struct fs_code_view *view) {
    fs_map_deinit(&view->loading_templates);
    fs_map_deinit(&view->special_names);
}

static const struct fs_unit_profile *unit_profile(const struct fs_excuse_query *query) {
    return &query->profile->units[query->load->unit->index];
}

static int target_sm(const struct fs_excuse_query *query) {
    return query->view->support->site.sm;
}

static bool lies_in_data(const struct fs_excuse_query *query) {
    return query->load->unit->role == FS_ROLE_OTHER;
}

static bool is_material_of_a_tool(const struct fs_excuse_query *query) {
    const struct fs_library *library = query->profile->library;
    return lies_in_data(query) && library && library->use == FS_USE_TOOL;
}

/* cuBLASLt keeps most of its fatbins in data, and cuFFT thousands of PTX texts beside its SASS. */
static bool is_material_of_a_library(const struct fs_excuse_query *query) {
    const struct fs_load *load = query->load;
    if (!lies_in_data(query) || !(unit_profile(query)->library || query->profile->library))
        return false;
    bool is_spare = !picks_sass(load) && query->view->loads_sass_from_data;
    return query->profile->registered_units > 1 || load->unit->bare || is_spare;
}

/*
 * The units that cover the most generations show which GPUs the library supports. So a gap in one
 * of those is real, and others are excused only on a GPU that one of those serves.
 */
static bool library_can_choose_other_code(const struct fs_excuse_query *query) {
    const struct fs_unit_profile *own = unit_profile(query);
    if (!own->library || lies_in_data(query))
        return own->library;
    return query->view->library_has_code[own->library - fs_libraries.items] && !own->is_widest;
}

static bool has_only_empty_kernels(const struct fs_content *content) {
    FS_EACH(definition, content->definitions)
        if (definition->body.stub != FS_STUB_EMPTY)
            return false;
    return !content->module.has_variables;
}

static bool has_sass_around(const struct fs_unit *unit, int sm) {
    bool below = false;
    bool above = false;
    FS_EACH(image, unit->images) {
        below |= image->entry.kind == FS_IMAGE_SASS && image->entry.arch.sm < sm;
        above |= image->entry.kind == FS_IMAGE_SASS && image->entry.arch.sm > sm;
    }
    return below && above;
}

/* Empty kernels only probe the GPU. data/libraries.tsv says which other shapes a library has. */
static bool is_stray_ptx_of_a_library(const struct fs_excuse_query *query) {
    const struct fs_load *load = query->load;
    const struct fs_content *content = fs_image_content(load->image);
    const struct fs_library *library = unit_profile(query)->library;
    if (!content || load->image->entry.kind != FS_IMAGE_PTX ||
        !library_can_choose_other_code(query) || library->use != FS_USE_DISPATCHER)
        return false;
    return has_only_empty_kernels(content) ||
           (library->leaves_out_generations && has_sass_around(load->unit, target_sm(query))) ||
           (library->has_unit_per_generation && is_for_one_major(load->unit) &&
            fs_map_get(&query->view->special_names, first_name_in(load)));
}

/* Not so for a unit without images, which was pruned, or an image that the driver refuses. */
static bool may_be_deliberate(const struct fs_excuse_query *query) {
    const struct fs_load *load = query->load;
    return load->outcome == FS_LOAD_SUCCEEDS ||
           (fs_load_is(load, FS_LOAD_LACKS_CODE) && load->unit->images.count);
}

static bool library_chooses_at_run_time(const struct fs_excuse_query *query) {
    if (query->load->outcome == FS_LOAD_SUCCEEDS)
        return unit_profile(query)->library;
    /* nvprune empties a static library's units for other GPUs, but keeps the kernels' names. */
    bool was_pruned = !query->load->unit->images.count && query->gap->kernel;
    return (may_be_deliberate(query) || was_pruned) && library_can_choose_other_code(query);
}

/* The unit must have code for the GPU in the name, since maxwell_update may be about physics. */
static bool names_another_gpu(const struct fs_excuse_query *query, const char *name) {
    int sm = name ? fs_name_carries_sm(name) : 0;
    FS_EACH(image, query->load->unit->images)
        if (sm && sm != target_sm(query) && FS_SM_MAJOR(image->entry.arch.sm) == FS_SM_MAJOR(sm))
            return true;
    return false;
}

static bool is_named_for_other_gpus(const struct fs_excuse_query *query) {
    const struct fs_kernel *kernel = query->gap->kernel;
    const char *source = fs_unit_source(query->load->unit);
    return names_another_gpu(query, kernel ? kernel->symbol : NULL) ||
           names_another_gpu(query, source ? basename(source) : NULL) ||
           names_another_gpu(query, query->load->unit->member);
}

static void find_loading_templates(struct fs_code_view *view) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    view->has_loading_templates = true;
    FS_EACH(unit, view->profile->file->units) {
        const struct fs_load *load = &view->support->loads[unit->index];
        const struct fs_content *content = load->is_relevant && load->outcome == FS_LOAD_SUCCEEDS
                                               ? fs_image_content(load->image)
                                               : NULL;
        for (size_t i = 0; content && i < content->definitions.count; i++) {
            const struct fs_definition *definition = &content->definitions.items[i];
            const char *symbol = unit->kernels.items[definition->kernel].symbol;
            if (definition->body.stub || !fs_kernel_template(symbol, &key))
                continue;
            fs_map_add(&view->loading_templates, fs_buffer_span(&key));
        }
    }
}

static bool has_instance_that_works(const struct fs_excuse_query *query) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    const struct fs_kernel *kernel = query->gap->kernel;
    if (!kernel || !fs_kernel_template(kernel->symbol, &key))
        return false;
    if (!query->view->has_loading_templates)
        find_loading_templates(query->view);
    return fs_map_get(&query->view->loading_templates, fs_buffer_span(&key));
}

/* A stub that has a real body in a better image is a mistake in the list of architectures. */
static bool looks_deliberate(const struct fs_excuse_query *query) {
    if (!may_be_deliberate(query) || query->gap->real_image)
        return false;
    bool lacks_image = query->load->outcome != FS_LOAD_SUCCEEDS;
    return query->gap->gets == FS_GETS_STUB ||
           (lacks_image && fs_unit_is_for_single_gpus(query->load->unit)) ||
           is_named_for_other_gpus(query) || has_instance_that_works(query);
}

/* Known libraries are left to `library-chooses`, which checks that they support the GPU. */
static bool is_built_for_other_gpus(const struct fs_excuse_query *query) {
    const struct fs_launches *launches = query->profile->file->launches;
    return !query->route && !unit_profile(query)->library && launches && launches->asks_about_gpu &&
           looks_deliberate(query);
}

/* A profiler that is linked in, such as CUPTI, keeps different helpers for each generation. */
static bool is_one_piece_of_many(const struct fs_excuse_query *query) {
    enum { MAJORS_OF_A_COLLECTION = 3 };
    const struct fs_unit *unit = query->load->unit;
    return query->profile->is_third_party &&
           (is_piece_for_one_major(unit) || (lies_in_data(query) && unit->bare)) &&
           query->gap->gets == FS_GETS_NONE && query->view->loads_sass_from_data &&
           __builtin_popcountll(query->view->majors_of_pieces) >= MAJORS_OF_A_COLLECTION;
}

/*
 * PTX that calls a function of newer drivers cannot run on older ones anyway, so a program that
 * supports those is taken to check the driver first.
 */
static bool is_for_newer_drivers(const struct fs_excuse_query *query) {
    const struct fs_content *content = fs_image_content(query->load->image);
    return lies_in_data(query) && query->load->outcome == FS_LOAD_PTX_TOO_NEW &&
           query->view->support->site.driver->cuda <
               fs_module_late_function_since(&content->module);
}

static bool is_for_other_platform(const struct fs_excuse_query *query) {
    const struct fs_choice *choice = query->choice;
    return choice->judge->notes[choice->file->index][choice->target].is_for_other_platform;
}

static bool is_alternative_not_taken(const struct fs_excuse_query *query) {
    return query->choice->is_passed_over;
}

static bool is_spared_by_its_users(const struct fs_excuse_query *query) {
    return query->choice->is_spared;
}

static bool is_image_for_other_gpus(const struct fs_excuse_query *query) {
    return fs_choice_is_image_for_other_gpus(query->choice);
}

static bool lies_in_a_cache(const struct fs_excuse_query *query) {
    return fs_choice_lies_in_cache(query->choice);
}

#define ASSUMPTION(name, where, condition, why)                                                    \
    { .assumption = name, .scope = FS_SCOPE_##where, .holds = condition, .reason = why }

static const struct fs_exemption assumptions[] = {
    ASSUMPTION("tool-material", UNIT, is_material_of_a_tool,
               "a compiler or profiler keeps this code as material"),
    ASSUMPTION("library-material", UNIT, is_material_of_a_library,
               "the library picks from this code for the GPU that it finds"),
    ASSUMPTION("stray-ptx", UNIT, is_stray_ptx_of_a_library,
               "the library has other code for this GPU"),
    ASSUMPTION("library-chooses", GAP, library_chooses_at_run_time,
               "the library chooses its kernels at run time"),
    {"built-for-other-gpus", "they look meant for other GPUs, and the file tests the GPU",
     .scope = FS_SCOPE_GAP, .is_unproved = true, .holds = is_built_for_other_gpus},
    ASSUMPTION("piece-for-other-gpus", GAP, is_one_piece_of_many,
               "the file keeps separate code for each generation, this one included"),
    ASSUMPTION("for-newer-drivers", GAP, is_for_newer_drivers,
               "they serve a feature that this driver lacks"),
    ASSUMPTION("other-platform", FILE, is_for_other_platform,
               "it is stored beside files for the right processor"),
    ASSUMPTION("alternative", FILE, is_alternative_not_taken, "another build is used instead"),
    ASSUMPTION("done-without", FILE, is_spared_by_its_users,
               "the library that needs it can do without"),
    ASSUMPTION("cubin-for-other-gpus", FILE, is_image_for_other_gpus,
               "the package has others for this GPU"),
    ASSUMPTION("compiler-cache", FILE, lies_in_a_cache, "it lies in a compiler's cache"),
};
const fs_assumption_table fs_assumptions = {assumptions, FS_COUNT(assumptions)};

/* These have no `holds` function: they depend on more than a query has, so callers apply them. */
const struct fs_exemption fs_package_chooses = {
    "package-chooses", "the package reads the GPU's capability, and may choose other code",
    .scope = FS_SCOPE_PACKAGE};
const struct fs_exemption fs_empty_on_purpose = {
    "empty-on-purpose", "they are empty in every image, though compiled for this GPU",
    .scope = FS_SCOPE_GAP, .loses_nothing = true};
const struct fs_exemption fs_unused_module = {
    "unused-module", "it is a plug-in, or one of a package's modules of which others load",
    .scope = FS_SCOPE_FILE, .keeps_warnings = true};

const struct fs_exemption *fs_assumption_at(size_t index) {
    static const struct fs_exemption *const others[] = {&fs_package_chooses, &fs_empty_on_purpose,
                                                        &fs_unused_module};
    if (index < FS_COUNT(assumptions))
        return &assumptions[index];
    index -= FS_COUNT(assumptions);
    return index < FS_COUNT(others) ? others[index] : NULL;
}

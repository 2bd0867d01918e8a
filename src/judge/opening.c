/*
 * Decompression takes most of a check's time, so an image is opened only if a verdict can depend on
 * it. A property test checks that opening every image changes no verdict.
 */
#include "cuda/pick.h"
#include "judge/check.h"
#include "judge/rules/gaps.h"
#include "judge/rules/launch_limits.h"
#include "judge/rules/symbols.h"
#include "judge/support/stubs.h"
#include "judge/support/support.h"

/* In a known library with this many units or more, code that an assumption covers stays closed. */
enum { UNITS_WORTH_SPARING = 64, MOST_UNITS_SEARCHED = 4096 };

/*
 * A stub's real body is mostly in a generation that is close to the picked one, and more often in a
 * later one. Finding it there spares opening the rest. NULL once each generation has been tried.
 */
static const struct fs_image *next_generation(const struct fs_unit *unit,
                                              const struct fs_image *picked) {
    enum { GENERATIONS = 16 };
    const struct fs_image *of_major[GENERATIONS] = {0};
    FS_EACH(image, unit->images) {
        const struct fs_image **chosen = &of_major[FS_SM_MAJOR(image->entry.arch.sm) % GENERATIONS];
        if (image->entry.kind == picked->entry.kind && fs_image_can_open(image) &&
            (!*chosen || image->content))
            *chosen = image;
    }
    int own = FS_SM_MAJOR(picked->entry.arch.sm) % GENERATIONS;
    for (int major = own + 1; major < GENERATIONS; major++)
        if (of_major[major] && !of_major[major]->content)
            return of_major[major];
    for (int major = own - 1; major >= 0; major--)
        if (of_major[major] && !of_major[major]->content)
            return of_major[major];
    return NULL;
}

/*
 * Picks the other images that show whether a stub is a fault. NVIDIA's libraries need none if the
 * image has some real kernel, since their stubs are then excused.
 */
static void choose_for_stubs(const struct fs_library *library, const struct fs_site *site,
                             const struct fs_load *load, bool *wanted) {
    const struct fs_unit *unit = load->unit;
    const struct fs_content *content = fs_image_content(load->image);
    if (!content || (library && fs_load_gives_kernels(load)))
        return;
    FS_AUTO_STUB_COMPARISON struct fs_stub_comparison comparison = {.site = site, .load = load};
    bool wants_better = false;
    bool wants_newer = false;
    bool wants_all = false;
    for (size_t i = 0; !wants_all && i < content->definitions.count; i++) {
        const struct fs_definition *definition = &content->definitions.items[i];
        if ((!definition->body.stub && !definition->body.stub_past_check) ||
            unit->kernels.items[definition->kernel].is_probe)
            continue;
        wants_better = !library;
        wants_newer |= !library && !definition->body.stub;
        wants_all = definition->body.stub && fs_stub_may_be_meant(&comparison, definition);
    }
    const struct fs_image *next = wants_all ? next_generation(unit, load->image) : NULL;
    if (next) {
        wanted[next - unit->images.items] = true;
        return;
    }
    FS_EACH(other, unit->images)
        wanted[other - unit->images.items] |=
            wants_all ||
            (wants_newer && other->entry.kind == load->image->entry.kind &&
             other->entry.arch.sm > load->image->entry.arch.sm) ||
            (wants_better && fs_could_do_better(load->image, other, site->sm));
}

/* The search for fs_reference_image opens one image a round, which is slow if many lack kernels. */
static bool has_taken_many_rounds(const struct fs_unit *unit) {
    enum { MANY = 32 };
    size_t fruitless = 0;
    FS_EACH(image, unit->images)
        fruitless += image->content && !image->content->definitions.count;
    return fruitless >= MANY;
}

/* Tries only a sample of the units, since a miss merely opens more images than needed. */
static bool has_sass_in_data(const struct fs_file *file, const struct fs_target *target) {
    enum { SAMPLES = 256, SPREAD = 157 };
    for (size_t i = 0; i < SAMPLES; i++) {
        const struct fs_unit *unit =
            &file->units.items[i * SPREAD % SAMPLES * file->units.count / SAMPLES];
        const struct fs_image *picked = fs_pick(unit, target->sm, &target->driver, false);
        if (unit->role == FS_ROLE_OTHER && picked && picked->entry.kind == FS_IMAGE_SASS)
            return true;
    }
    return false;
}

/* The driver never looks at the inputs of a link that has an image for the GPU. */
static bool is_linked_for_all(const struct fs_request *request, const struct fs_file *file,
                              const struct fs_unit *input) {
    if (file->units.count > MOST_UNITS_SEARCHED || !fs_file_has_link(file))
        return false;
    FS_EACH(target, request->targets)
        FS_EACH(unit, file->units)
            if ((unit == input || unit->role == FS_ROLE_LINK) &&
                !fs_pick(unit, target->sm, &target->driver, false))
                return false;
    return true;
}

static bool has_registered_variables(const struct fs_unit *unit) {
    return fs_unit_registration(unit) && unit->registration->variables.count;
}

static void choose(const void *context, const struct fs_file *file, const struct fs_unit *unit,
                   bool *wanted) {
    const struct fs_request *request = context;
    const struct fs_library *library = fs_is_strict_for(request, file) ? NULL : file->library;
    /* While a stream arrives, the file has no units yet, and their roles are not known. */
    bool is_early = !file->units.count;
    bool is_data = unit->role == FS_ROLE_OTHER;
    if (library && is_data && (library->use == FS_USE_TOOL || file->registered_units > 1))
        return;
    /* A framework such as PyTorch is judged like any other code, so it needs the same images. */
    const struct fs_library *excused = library && library->use != FS_USE_GUARDED ? library : NULL;
    bool is_sparing = library && file->units.count >= UNITS_WORTH_SPARING;
    if (is_sparing && unit->role == FS_ROLE_RELOCATABLE && is_linked_for_all(request, file, unit))
        return;
    /* Without a registration, a unit's kernels are those of all its images. */
    bool knows_host = !is_early && !file->awaits_registrations;
    bool lacks_names = knows_host && !fs_unit_registration(unit) && !(is_sparing && is_data);
    if (lacks_names && ((!is_data && !excused) || has_taken_many_rounds(unit))) {
        fs_choose_all(context, file, unit, wanted);
        return;
    }
    const struct fs_image *reference = lacks_names ? fs_reference_image(unit) : NULL;
    if (reference)
        wanted[reference - unit->images.items] = true;
    FS_EACH(target, request->targets) {
        const struct fs_site site = {.file = file, .sm = target->sm, .driver = &target->driver};
        const struct fs_load load = {.unit = unit,
                                     .image = fs_pick(unit, target->sm, &target->driver, false),
                                     .is_relevant = true};
        /* Only an image tells whether variables are managed, which changes the error. */
        if (!load.image && !library && has_registered_variables(unit) && fs_reference_image(unit))
            wanted[fs_reference_image(unit) - unit->images.items] = true;
        if (!load.image || (library && is_data && load.image->entry.kind == FS_IMAGE_PTX &&
                            (is_early || (is_sparing && has_sass_in_data(file, target)))))
            continue;
        wanted[load.image - unit->images.items] = true;
        const struct fs_image *fuller =
            !knows_host || is_data || excused ? NULL : fs_fuller_image(unit, load.image);
        if (fuller)
            wanted[fuller - unit->images.items] = true;
        if (knows_host && unit->images.count > 1)
            choose_for_stubs(excused, &site, &load, wanted);
    }
}

static fs_launch_questions find_gaps(const void *context, const struct fs_file *file,
                                     struct fs_arena *arena) {
    fs_launch_questions questions = fs_gaps_to_follow(context, file, arena);
    fs_ask_about_runtime_calls(arena, context, file, &questions);
    fs_ask_about_limits(arena, context, file, &questions);
    return questions;
}

struct fs_opening fs_check_opening(const struct fs_request *request) {
    return (struct fs_opening){
        .choose = choose, .find_gaps = find_gaps, .context = request, .wants_resources = true};
}

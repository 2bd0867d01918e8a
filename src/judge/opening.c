/* Decompression is most of a check's time, so an image is opened only when a rule will look in. */
#include "judge/check.h"
#include "judge/pick.h"
#include "judge/profile.h"

static void choose_for_stubs(const struct fs_library *library, const struct fs_unit *unit,
                             const struct fs_image *picked, int sm, bool *wanted) {
    const struct fs_content *content = fs_image_content(picked);
    bool has_stub = false;
    bool may_have_stub = false;
    for (size_t i = 0; content && !has_stub && i < content->definitions.count; i++) {
        const struct fs_definition *definition = &content->definitions.items[i];
        may_have_stub |= definition->body.stub_past_check != FS_STUB_NONE;
        has_stub = definition->body.stub &&
                   !fs_kernel_is_placeholder(unit->kernels.items[definition->kernel].symbol);
    }
    if (!has_stub && !may_have_stub)
        return;
    /* Outside the table's libraries it also matters whether the kernel is empty everywhere. */
    bool wants_all = has_stub && !library;
    FS_EACH(other, unit->images)
        wanted[other - unit->images.items] |= wants_all || fs_could_do_better(picked, other, sm);
}

/* The reference is sought one image a round, and each round looks at them all. */
static bool has_taken_many_rounds(const struct fs_unit *unit) {
    enum { MANY = 32 };
    size_t fruitless = 0;
    FS_EACH(image, unit->images)
        fruitless += image->content && !image->content->definitions.count;
    return fruitless >= MANY;
}

static void choose(const void *context, const struct fs_file *file, const struct fs_unit *unit,
                   bool *wanted) {
    const struct fs_request *request = context;
    bool is_unit = unit->role != FS_ROLE_OTHER;
    bool is_strict = request->strict && !file->is_dependency;
    const struct fs_library *library = file->library;
    /* Beside units, a known library's other code is only listed. One unit may be the link's empty
     * one. */
    if (library && !is_unit && (library->use == FS_USE_TOOL || file->registered_units > 1))
        return;
    /* While a stream arrives, its kind and its units' roles are unknown. */
    bool needs_names = is_unit || (file->host.kind != FS_FILE_DATA && !library);
    /* Any image of a link's input may have gone into the link, or have a body that it lacks. */
    bool needs_all = is_unit && !library && (is_strict || unit->role == FS_ROLE_RELOCATABLE);
    if (needs_all || (needs_names && has_taken_many_rounds(unit))) {
        fs_choose_all(context, file, unit, wanted);
        return;
    }
    const struct fs_image *reference = needs_names ? fs_reference_image(unit) : NULL;
    if (reference)
        wanted[reference - unit->images.items] = true;
    FS_EACH(target, request->targets) {
        const struct fs_image *picked = fs_pick(unit, target->sm, &target->driver, false);
        /* cuFFT keeps thousands of PTX texts as material, beside the SASS that decides. */
        if (!picked || (library && !is_unit && picked->entry.kind == FS_IMAGE_PTX))
            continue;
        wanted[picked - unit->images.items] = true;
        if (is_unit && unit->images.count > 1)
            choose_for_stubs(library, unit, picked, target->sm, wanted);
    }
}

struct fs_opening fs_check_opening(const struct fs_request *request) {
    return (struct fs_opening){.choose = choose, .context = request};
}

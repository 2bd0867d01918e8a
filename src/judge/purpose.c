#include "judge/purpose.h"

#include "cuda/libraries.h"
#include "judge/pick.h"

static bool has_only_suffixes(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (!image->entry.arch.suffix)
            return false;
    return unit->images.count > 0;
}

static bool has_generation(const struct fs_unit *unit, int sm) {
    FS_EACH(image, unit->images)
        if (FS_SM_MAJOR(image->entry.arch.sm) == FS_SM_MAJOR(sm))
            return true;
    return false;
}

/* The images must bear the name out: maxwell_update is physics. */
bool fs_kernel_is_for_other_gpus(const struct fs_unit *unit, const char *symbol, int sm) {
    int named_sm = fs_kernel_named_sm(symbol);
    return named_sm && named_sm != sm && has_generation(unit, named_sm);
}

static bool is_named_for_other_gpus(const struct fs_unit *unit, int sm) {
    const struct fs_content *content = fs_image_content(fs_reference_image(unit));
    bool named = false;
    for (size_t i = 0; content && i < content->definitions.count; i++) {
        const char *symbol = unit->kernels.items[content->definitions.items[i].kernel].symbol;
        if (fs_kernel_is_placeholder(symbol))
            continue;
        if (!fs_kernel_is_for_other_gpus(unit, symbol, sm))
            return false;
        named = true;
    }
    return named;
}

bool fs_unit_is_specialised(const struct fs_unit *unit, int sm) {
    return has_only_suffixes(unit) || is_named_for_other_gpus(unit, sm);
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

bool fs_is_stray_ptx(const struct fs_unit *unit, const struct fs_image *picked, int sm) {
    const struct fs_content *content = fs_image_content(picked);
    return content && picked->entry.kind == FS_IMAGE_PTX &&
           (has_only_empty_kernels(content) || has_sass_around(unit, sm));
}

#include "model/inventory.h"

#include "model/symbols.h"

#include <stdlib.h>

const char *fs_file_name(const struct fs_file *file) {
    return basename(file->place->inner ? file->place->inner : file->place->path);
}

bool fs_image_can_open(const struct fs_image *image) {
    return !image->entry.obfuscated &&
           (image->entry.kind == FS_IMAGE_SASS || image->entry.kind == FS_IMAGE_PTX ||
            image->entry.kind == FS_IMAGE_TILE);
}

const struct fs_content *fs_image_content(const struct fs_image *image) {
    return image && image->content && !image->content->problem.message ? image->content : NULL;
}

bool fs_image_is_known_empty(const struct fs_image *image) {
    const struct fs_content *content = fs_image_content(image);
    return content && !content->definitions.count && !content->module.has_variables;
}

int fs_image_virtual_sm(const struct fs_image *image) {
    const struct fs_content *content = fs_image_content(image);
    return content && content->module.virtual_sm ? content->module.virtual_sm
                                                 : image->entry.arch.sm;
}

fs_version fs_image_ptx_version(const struct fs_image *image) {
    const struct fs_content *content = fs_image_content(image);
    return content ? content->module.ptx_version : image->entry.ptx_version;
}

static int order_kernel_of_definition(const void *kernel, const void *definition) {
    return FS_ORDER(*(const uint32_t *)kernel, ((const struct fs_definition *)definition)->kernel);
}

const struct fs_body *fs_content_body(const struct fs_content *content, uint32_t kernel) {
    if (!content || !content->definitions.count)
        return NULL;
    const struct fs_definition *definition =
        bsearch(&kernel, content->definitions.items, content->definitions.count, sizeof *definition,
                order_kernel_of_definition);
    return definition ? &definition->body : NULL;
}

const struct fs_registration *fs_unit_registration(const struct fs_unit *unit) {
    return unit->role == FS_ROLE_UNIT ? unit->registration : NULL;
}

bool fs_unit_has_content(const struct fs_unit *unit) {
    const struct fs_registration *registration = fs_unit_registration(unit);
    if (registration)
        return registration->kernels.count || registration->variables.count;
    FS_EACH(image, unit->images) {
        const struct fs_content *content = fs_image_content(image);
        if (content ? !fs_image_is_known_empty(image)
                    : image->entry.kind != FS_IMAGE_OTHER || !image->entry.relocatable)
            return true;
    }
    /* Pruning may empty any unit, but a link for virtual architectures alone starts out empty. */
    return !unit->images.count && unit->role != FS_ROLE_LINK;
}

const struct fs_module *fs_unit_module_with_variables(const struct fs_unit *unit) {
    const struct fs_module *found = NULL;
    FS_EACH(image, unit->images) {
        const struct fs_content *content = fs_image_content(image);
        if (content && content->module.has_variables && !(found && found->has_managed))
            found = &content->module;
    }
    return found;
}

uint64_t fs_unit_sass_majors(const struct fs_unit *unit) {
    uint64_t majors = 0;
    FS_EACH(image, unit->images)
        if (image->entry.kind == FS_IMAGE_SASS)
            majors |= UINT64_C(1) << FS_MIN(FS_SM_MAJOR(image->entry.arch.sm), 63);
    return majors;
}

const char *fs_unit_source(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (image->entry.identifier)
            return image->entry.identifier;
    FS_EACH(image, unit->images)
        if (fs_image_content(image) && image->content->module.source)
            return image->content->module.source;
    return NULL;
}

bool fs_file_has_link(const struct fs_file *file) {
    FS_EACH(unit, file->units)
        if (unit->role == FS_ROLE_LINK)
            return true;
    return false;
}

bool fs_unit_is_for_single_gpus(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (!image->entry.arch.suffix)
            return false;
    return true;
}

bool fs_file_uses_cuda(const struct fs_file *file) {
    return file->units.count || (file->symbols && file->symbols->binding.traits);
}

const char *fs_path_below_input(const struct fs_inventory *inventory,
                                const struct fs_place *place) {
    fs_strings inputs = inventory->arguments;
    const char *input = place->argument < inputs.count ? inputs.items[place->argument] : "";
    size_t length = strlen(input);
    return length && strncmp(place->path, input, length) == 0
               ? place->path + length + strspn(place->path + length, "/")
               : place->path;
}

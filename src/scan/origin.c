#include "scan/origin.h"

#include "cuda/reach.h"

int fs_image_cuda_arch(const struct fs_image *image) {
    const struct fs_content *content = fs_image_content(image);
    if (image->entry.kind == FS_IMAGE_LTO)
        return image->entry.arch.sm * 10;
    return content && !image->entry.from_lto ? content->module.virtual_sm * 10 : 0;
}

fs_numbers fs_unit_arch_list(struct fs_arena *arena, const struct fs_unit *unit) {
    fs_numbers list = {0};
    FS_EACH(image, unit->images)
        if (fs_image_cuda_arch(image))
            fs_numbers_add(arena, &list, fs_image_cuda_arch(image));
    return list;
}

fs_strings fs_unit_gencodes(struct fs_arena *arena, const struct fs_unit *unit) {
    static const char *const codes[] = {"sm_", "compute_", "lto_", "compute_"};
    fs_strings flags = {0};
    FS_EACH(image, unit->images) {
        const struct fs_entry *entry = &image->entry;
        struct fs_arch from = {fs_image_virtual_sm(image), 0};
        /* A plain virtual architecture can be compiled to a suffixed real one. */
        if (from.sm == entry->arch.sm || entry->arch.suffix == 'f')
            from.suffix = entry->arch.suffix;
        if (entry->kind != FS_IMAGE_OTHER)
            fs_strings_add_once(arena, &flags,
                                fs_gencode(arena, from, codes[entry->kind], entry->arch));
    }
    return flags;
}

#include "cuda/releases.h"

#include "cuda/tables.h"

/* The oldest release that can have written it. */
static fs_version compiler_of(const struct fs_unit *unit, const struct fs_image *image) {
    fs_version least = fs_image_content(image) ? image->content->module.compiler : 0;
    if (least || unit->role == FS_ROLE_OTHER)
        return least;
    FS_EACH(toolkit, fs_toolkits)
        if (toolkit->lto_ir && toolkit->lto_ir <= image->entry.lto_version)
            least = toolkit->version;
    const struct fs_toolkit *writer =
        image->entry.ptx_version ? fs_toolkit_for_ptx(image->entry.ptx_version) : NULL;
    return writer ? writer->version : least;
}

fs_version fs_unit_compiler(const struct fs_unit *unit) {
    fs_version newest = 0;
    FS_EACH(image, unit->images) {
        fs_version compiler = compiler_of(unit, image);
        newest = FS_MAX(newest, compiler);
    }
    return newest;
}

fs_version fs_file_compiler(const struct fs_file *file) {
    fs_version newest = 0;
    FS_EACH(unit, file->units) {
        fs_version compiler = fs_unit_compiler(unit);
        newest = FS_MAX(newest, compiler);
    }
    return newest;
}

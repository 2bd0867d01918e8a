#include "judge/load.h"

#include "judge/pick.h"

static bool has_unknown_kind(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (image->entry.kind == FS_IMAGE_OTHER && !image->entry.relocatable)
            return true;
    return false;
}

static bool refuses_ptx(const struct fs_case *on, const struct fs_unit *unit,
                        const struct fs_module *module) {
    bool host_is_32_bit =
        unit->host_bits ? unit->host_bits == 32 : on->judge->request->machine == FS_MACHINE_X86;
    return module->fault.message ||
           (module->non_ascii_line && on->driver->branch->needs_ascii_ptx) ||
           (module->address_bits == 32 && !host_is_32_bit) ||
           !fs_virtual_reaches(module->arch, on->target->sm);
}

/* What no driver would mend. */
static enum fs_fate fate_of_image(const struct fs_case *on, const struct fs_load *load) {
    const struct fs_content *content = load->image->content;
    if (load->image->entry.obfuscated && load->image->entry.kind == FS_IMAGE_PTX)
        return FS_FATE_PTX_INVALID;
    if (!content)
        return FS_FATE_LOADS;
    if (content->problem.message)
        return content->problem.cause == FS_CAUSE_DAMAGED ? FS_FATE_DAMAGED : FS_FATE_UNREAD;
    if (load->image->entry.kind == FS_IMAGE_PTX)
        return refuses_ptx(on, load->unit, &content->module) ? FS_FATE_PTX_INVALID : FS_FATE_LOADS;
    struct fs_arch cubin = {content->module.arch.sm, 0};
    return fs_sass_runs_on(cubin, on->target->sm, on->driver) ? FS_FATE_LOADS : FS_FATE_MISLABELLED;
}

/* Or will have, once linked. A runtime that is too new stops the program before any image loads. */
static bool has_runtime(const struct fs_file *file) {
    return file->runtime.version || fs_host_awaits_link(&file->host);
}

static struct fs_load load_image(const struct fs_case *on, const struct fs_unit *unit,
                                 bool takes_lto, bool relinks) {
    struct fs_load load = {.unit = unit, .relinks = relinks};
    load.image = fs_pick(unit, on->target->sm, on->driver, takes_lto);
    if (!load.image) {
        load.fate = has_unknown_kind(unit) ? FS_FATE_UNKNOWN_KIND : FS_FATE_NO_IMAGE;
        return load;
    }
    const struct fs_entry *entry = &load.image->entry;
    const struct fs_content *content = fs_image_content(load.image);
    load.demand.zstd = entry->compression == FS_COMPRESSION_ZSTD && entry->kind != FS_IMAGE_LTO;
    if (entry->kind == FS_IMAGE_PTX)
        load.demand.ptx = fs_image_ptx_version(load.image);
    else if (relinks && content)
        load.demand.cuda = content->module.compiler;
    else if (content && !has_runtime(on->file))
        load.demand.cuda = FS_VERSION(FS_MAJOR(content->module.compiler), 0);

    load.fate = fate_of_image(on, &load);
    if (load.fate != FS_FATE_LOADS)
        return load;
    if (!relinks && load.demand.cuda > on->driver->cuda)
        load.fate = FS_FATE_SASS_TOO_NEW;
    else if (load.demand.zstd && !on->driver->reads_zstd)
        load.fate = FS_FATE_ZSTD_TOO_NEW;
    else if (load.demand.ptx > on->driver->max_ptx)
        load.fate = FS_FATE_PTX_TOO_NEW;
    else if (load.demand.cuda > on->driver->cuda)
        load.fate = FS_FATE_LINK_TOO_NEW;
    return load;
}

struct fs_load fs_load_unit(const struct fs_case *on, const struct fs_unit *unit, bool takes_lto) {
    return load_image(on, unit, takes_lto, false);
}

struct fs_load fs_load_input(const struct fs_case *on, const struct fs_unit *input) {
    return load_image(on, input, false, true);
}

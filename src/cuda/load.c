#include "cuda/load.h"

#include "cuda/pick.h"

enum { FIRST_SM_WITHOUT_DEVICE_SYNC = 90 };

const struct fs_load_traits *fs_load_traits_of(enum fs_load_outcome outcome) {
    static const struct fs_load_traits traits[FS_LOAD_COUNT] = {
        [FS_LOAD_SUCCEEDS] = {.kind = FS_LOAD_RUNS},
        [FS_LOAD_NO_IMAGE] = {FS_LOAD_LACKS_CODE, FS_RULE_NO_KERNEL_IMAGE,
                              FS_ERROR_NO_KERNEL_IMAGE},
        [FS_LOAD_UNKNOWN_KIND] = {FS_LOAD_IS_UNKNOWN, FS_RULE_UNREADABLE, FS_ERROR_NONE},
        [FS_LOAD_UNREAD] = {FS_LOAD_IS_UNKNOWN, FS_RULE_UNREADABLE, FS_ERROR_NONE},
        [FS_LOAD_CONCATENATION_UNTRIED] = {FS_LOAD_IS_UNKNOWN, FS_RULE_UNREADABLE, FS_ERROR_NONE},
        [FS_LOAD_TILE_UNTRIED] = {FS_LOAD_IS_UNKNOWN, FS_RULE_UNREADABLE, FS_ERROR_NONE},
        [FS_LOAD_DAMAGED] = {FS_LOAD_IS_REFUSED, FS_RULE_DAMAGED, FS_ERROR_INVALID_IMAGE},
        [FS_LOAD_MISLABELLED] = {FS_LOAD_IS_REFUSED, FS_RULE_DAMAGED, FS_ERROR_INVALID_SOURCE},
        [FS_LOAD_PTX_OBFUSCATED] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID, FS_ERROR_INVALID_PTX},
        [FS_LOAD_PTX_FAULTY] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID, FS_ERROR_INVALID_PTX},
        [FS_LOAD_PTX_NOT_ASCII] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID, FS_ERROR_INVALID_PTX},
        [FS_LOAD_PTX_MISLABELLED] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID, FS_ERROR_INVALID_PTX},
        [FS_LOAD_PTX_32_BIT] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID, FS_ERROR_INVALID_PTX},
        [FS_LOAD_PTX_UNRESOLVED] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID, FS_ERROR_INVALID_PTX},
        [FS_LOAD_PTX_DEVICE_SYNC] = {FS_LOAD_IS_REFUSED, FS_RULE_PTX_INVALID,
                                     FS_ERROR_UNSUPPORTED_DEVSIDE_SYNC},
        [FS_LOAD_SASS_TOO_NEW] = {FS_LOAD_NEEDS_DRIVER, FS_RULE_SASS_TOO_NEW,
                                  FS_ERROR_INVALID_IMAGE},
        [FS_LOAD_ZSTD_TOO_NEW] = {FS_LOAD_NEEDS_DRIVER, FS_RULE_COMPRESSION_TOO_NEW,
                                  FS_ERROR_INVALID_IMAGE},
        [FS_LOAD_PTX_TOO_NEW] = {FS_LOAD_NEEDS_DRIVER, FS_RULE_PTX_TOO_NEW,
                                 FS_ERROR_UNSUPPORTED_PTX_VERSION},
        [FS_LOAD_CONCATENATION_TOO_NEW] = {FS_LOAD_NEEDS_DRIVER, FS_RULE_COMPRESSION_TOO_NEW,
                                           FS_ERROR_NO_KERNEL_IMAGE},
        [FS_LOAD_TILE_TOO_NEW] = {FS_LOAD_NEEDS_DRIVER, FS_RULE_NO_KERNEL_IMAGE,
                                  FS_ERROR_NO_KERNEL_IMAGE},
        [FS_LOAD_LINK_TOO_NEW] = {FS_LOAD_NEEDS_DRIVER, FS_RULE_DEVICE_LINK_FAILS,
                                  FS_ERROR_NO_KERNEL_IMAGE},
        [FS_LOAD_LINK_LACKS_ALL] = {FS_LOAD_LACKS_CODE, FS_RULE_DEVICE_LINK_FAILS,
                                    FS_ERROR_SYMBOL_NOT_FOUND},
        [FS_LOAD_LINK_LACKS_CALLEE] = {FS_LOAD_IS_REFUSED, FS_RULE_DEVICE_LINK_FAILS,
                                       FS_ERROR_INVALID_SOURCE},
        [FS_LOAD_LEFT_OUT_OF_LINK] = {FS_LOAD_LACKS_CODE, FS_RULE_DEVICE_LINK_FAILS,
                                      FS_ERROR_SYMBOL_NOT_FOUND},
        [FS_LOAD_LEFT_OUT_OF_RELINK] = {FS_LOAD_LACKS_CODE, FS_RULE_DEVICE_LINK_FAILS,
                                        FS_ERROR_SYMBOL_NOT_FOUND},
        [FS_LOAD_LEFT_OUT_UNSEEN] = {FS_LOAD_IS_UNKNOWN, FS_RULE_DEVICE_LINK_FAILS, FS_ERROR_NONE},
    };
    return &traits[outcome];
}

void fs_load_errors(const struct fs_load *load, unsigned errors[2]) {
    const struct fs_module *module = fs_unit_module_with_variables(load->unit);
    errors[0] = fs_load_traits_of(load->outcome)->error;
    errors[1] = FS_ERROR_NONE;
    if (load->outcome == FS_LOAD_NO_IMAGE && module && module->has_managed) {
        errors[0] = FS_ERROR_INVALID_SYMBOL;
        errors[1] = FS_ERROR_NO_KERNEL_IMAGE;
    } else if (load->outcome == FS_LOAD_DAMAGED && load->image->content->still_packed) {
        errors[0] = FS_ERROR_NO_KERNEL_IMAGE;
        errors[1] = FS_ERROR_UNKNOWN;
    } else if (load->outcome == FS_LOAD_DAMAGED && load->image->entry.kind == FS_IMAGE_PTX) {
        errors[0] = FS_ERROR_INVALID_PTX;
    } else if (load->outcome == FS_LOAD_CONCATENATION_TOO_NEW && load->image &&
               load->image->entry.kind == FS_IMAGE_PTX) {
        errors[0] = FS_ERROR_UNSUPPORTED_PTX_VERSION;
    } else if (load->outcome == FS_LOAD_TILE_TOO_NEW && load->unit->bare) {
        errors[0] = FS_ERROR_INVALID_IMAGE;
    } else if (load->outcome == FS_LOAD_LINK_LACKS_CALLEE) {
        errors[1] = FS_ERROR_SYMBOL_NOT_FOUND;
    } else if (errors[0] == FS_ERROR_SYMBOL_NOT_FOUND && module) {
        errors[1] = FS_ERROR_INVALID_SYMBOL;
    }
}

bool fs_driver_meets(const struct fs_driver *driver, struct fs_demand demand) {
    bool knows_versions = driver->max_ptx >= demand.ptx && driver->cuda >= demand.cuda;
    return knows_versions && (driver->reads_zstd || !demand.zstd) &&
           (!demand.runtime || fs_driver_runs_runtime(driver, demand.runtime));
}

struct fs_demand fs_demand_join(struct fs_demand a, struct fs_demand b) {
    return (struct fs_demand){FS_MAX(a.ptx, b.ptx), FS_MAX(a.cuda, b.cuda),
                              FS_MAX(a.runtime, b.runtime), a.zstd || b.zstd};
}

size_t fs_first_driver_for(fs_drivers drivers, struct fs_demand demand) {
    size_t first = 0;
    while (first < drivers.count && !fs_driver_meets(&drivers.items[first], demand))
        first++;
    return first;
}

static bool has_unknown_kind(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (image->entry.kind == FS_IMAGE_OTHER && !image->entry.relocatable)
            return true;
    return false;
}

static enum fs_load_outcome outcome_of_ptx(const struct fs_site *site, const struct fs_load *load,
                                           const struct fs_module *module) {
    const struct fs_unit *unit = load->unit;
    bool awaits_link = unit->role == FS_ROLE_RELOCATABLE || load->image->entry.relocatable;
    bool is_32_bit_process = unit->host_bits ? unit->host_bits == 32 : site->in_32_bit_process;
    if (module->fault.message)
        return FS_LOAD_PTX_FAULTY;
    if (module->non_ascii_line && site->driver->branch->needs_ascii_ptx)
        return FS_LOAD_PTX_NOT_ASCII;
    if (!fs_virtual_reaches(module->arch, site->sm))
        return FS_LOAD_PTX_MISLABELLED;
    if (module->device_sync.name && site->sm >= FIRST_SM_WITHOUT_DEVICE_SYNC)
        return FS_LOAD_PTX_DEVICE_SYNC;
    if ((module->unresolved.name || module->device_sync.name) && !awaits_link)
        return FS_LOAD_PTX_UNRESOLVED;
    return module->address_bits == 32 && !is_32_bit_process ? FS_LOAD_PTX_32_BIT : FS_LOAD_SUCCEEDS;
}

/* What the image's own content decides. */
static enum fs_load_outcome outcome_of_image(const struct fs_site *site,
                                             const struct fs_load *load) {
    const struct fs_content *content = load->image->content;
    if (load->image->entry.obfuscated && load->image->entry.kind == FS_IMAGE_PTX)
        return FS_LOAD_PTX_OBFUSCATED;
    if (!content)
        return fs_image_can_open(load->image) ? FS_LOAD_UNREAD : FS_LOAD_SUCCEEDS;
    if (content->problem.message)
        return content->problem.cause == FS_CAUSE_DAMAGED ? FS_LOAD_DAMAGED : FS_LOAD_UNREAD;
    if (load->image->entry.kind == FS_IMAGE_PTX)
        return outcome_of_ptx(site, load, &content->module);
    struct fs_arch cubin = {content->module.arch.sm, 0};
    return fs_sass_runs_on(cubin, site->sm, site->driver) ? FS_LOAD_SUCCEEDS : FS_LOAD_MISLABELLED;
}

/*
 * A runtime that is too new stops the program before any image loads. An object has none yet, but
 * its link will add one.
 */
static bool has_runtime(const struct fs_file *file) {
    return file->runtime.version || fs_host_awaits_link(&file->host);
}

static struct fs_load load_picked(const struct fs_site *site, const struct fs_unit *unit,
                                  bool takes_lto, bool relinks) {
    struct fs_load load = {.unit = unit, .relinks = relinks};
    load.image = fs_pick(unit, site->sm, site->driver, takes_lto);
    if (!load.image) {
        load.outcome = has_unknown_kind(unit) ? FS_LOAD_UNKNOWN_KIND : FS_LOAD_NO_IMAGE;
        return load;
    }
    const struct fs_entry *entry = &load.image->entry;
    const struct fs_content *content = fs_image_content(load.image);
    load.demand.zstd = entry->compression == FS_COMPRESSION_ZSTD && entry->kind != FS_IMAGE_LTO;
    if (entry->kind == FS_IMAGE_PTX)
        load.demand.ptx = fs_image_ptx_version(load.image);
    else if (relinks && content)
        load.demand.cuda = content->module.compiler;
    else if (content && !has_runtime(site->file))
        load.demand.cuda = FS_VERSION(FS_MAJOR(content->module.compiler), 0);

    load.outcome = outcome_of_image(site, &load);
    if (load.outcome != FS_LOAD_SUCCEEDS)
        return load;
    if (!relinks && load.demand.cuda > site->driver->cuda)
        load.outcome = FS_LOAD_SASS_TOO_NEW;
    else if (load.demand.zstd && !site->driver->reads_zstd)
        load.outcome = FS_LOAD_ZSTD_TOO_NEW;
    else if (load.demand.ptx > site->driver->max_ptx)
        load.outcome = FS_LOAD_PTX_TOO_NEW;
    else if (load.demand.cuda > site->driver->cuda)
        load.outcome = FS_LOAD_LINK_TOO_NEW;
    return load;
}

/* A driver that passes over a concatenated entry is left with what `load` has come to. */
static void miss_concatenated(const struct fs_site *site, const struct fs_entry *missed,
                              struct fs_load *load) {
    const struct fs_entry_history *history = fs_entry_history_of(FS_ENTRY_CONCATENATED);
    if (site->driver->cuda > history->last_without)
        *load = (struct fs_load){load->unit, .outcome = FS_LOAD_CONCATENATION_UNTRIED,
                                 .relinks = load->relinks};
    else if (load->outcome == FS_LOAD_NO_IMAGE || load->outcome == FS_LOAD_PTX_TOO_NEW)
        load->outcome = FS_LOAD_CONCATENATION_TOO_NEW;
    else
        return;
    load->demand = (struct fs_demand){.ptx = missed->ptx_version, .cuda = history->first_with};
}

static void fall_back_on_tile(const struct fs_site *site, const struct fs_entry *tile,
                              struct fs_load *load) {
    load->demand.cuda =
        FS_MAX(tile->tile_version, fs_entry_history_of(FS_ENTRY_TILE)->last_without + 1);
    load->outcome =
        site->driver->cuda < load->demand.cuda ? FS_LOAD_TILE_TOO_NEW : FS_LOAD_TILE_UNTRIED;
}

static struct fs_load load_image(const struct fs_site *site, const struct fs_unit *unit,
                                 bool takes_lto, bool relinks) {
    struct fs_load load = load_picked(site, unit, takes_lto, relinks);
    if (load.image && load.image->entry.concatenation)
        load.demand.cuda =
            FS_MAX(load.demand.cuda, fs_entry_history_of(FS_ENTRY_CONCATENATED)->first_with);
    if (load.outcome == FS_LOAD_SUCCEEDS)
        return load;
    const struct fs_image *best = fs_pick_among_all(unit, site->sm, site->driver, takes_lto);
    const struct fs_image *tile =
        load.outcome == FS_LOAD_NO_IMAGE ? fs_pick_tile(unit, site->sm) : NULL;
    if (best != load.image)
        miss_concatenated(site, &best->entry, &load);
    else if (tile)
        fall_back_on_tile(site, &tile->entry, &load);
    return load;
}

struct fs_load fs_load_unit(const struct fs_site *site, const struct fs_unit *unit,
                            bool takes_lto) {
    return load_image(site, unit, takes_lto, false);
}

struct fs_load fs_load_input(const struct fs_site *site, const struct fs_unit *input) {
    return load_image(site, input, false, true);
}

/* The words for each way in which a unit fails to load. */
#include "cuda/reach.h"
#include "judge/load.h"

#include <inttypes.h>

static bool has_managed(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (fs_image_content(image) && image->content->module.has_managed)
            return true;
    return false;
}

static struct fs_fact no_image(const struct fs_case *on, const struct fs_load *load,
                               const char *what) {
    struct fs_fact fact = {.rule = FS_RULE_NO_KERNEL_IMAGE,
                           .errors = {FS_ERROR_NO_KERNEL_IMAGE},
                           .before = fs_format(on->arena, "%s has no code for ", what),
                           .after = load->unit->images.count ? "" : ", or any other: it was pruned",
                           .sass_mends = true};
    FS_EACH(image, load->unit->images)
        if (image->entry.kind == FS_IMAGE_LTO && load->unit->role == FS_ROLE_RELOCATABLE) {
            struct fs_arch arch = {on->target->sm, 0};
            fact.sass_mends = false;
            fact.fix = fs_format(on->arena, "compile with %s, in place of any -dlto",
                                 fs_gencode(on->arena, arch, "lto_", arch));
        }
    if (has_managed(load->unit)) {
        fact.errors[0] = FS_ERROR_INVALID_SYMBOL;
        fact.errors[1] = FS_ERROR_NO_KERNEL_IMAGE;
    }
    return fact;
}

static struct fs_fact too_new(const struct fs_case *on, const struct fs_load *load,
                              const char *what) {
    const char *driver = fs_driver_phrase(on->arena, on->driver);
    struct fs_fact fact = {.fix = fs_case_driver_advice(on, load->demand)};
    if (load->fate == FS_FATE_SASS_TOO_NEW) {
        fact.rule = FS_RULE_SASS_TOO_NEW;
        fact.errors[0] = FS_ERROR_INVALID_IMAGE;
        fact.before = fs_format(on->arena, "%s has SASS from CUDA %d for ", what,
                                FS_MAJOR(load->demand.cuda));
        fact.after = fs_format(on->arena, ", and %s is of an earlier major release", driver);
        fact.fix = fs_format(on->arena, "%s%sbuild with CUDA %d", fact.fix ?: "",
                             fact.fix ? ", or " : "", FS_MAJOR(on->driver->cuda));
        return fact;
    }
    if (load->fate == FS_FATE_ZSTD_TOO_NEW) {
        fact.rule = FS_RULE_COMPRESSION_TOO_NEW;
        fact.errors[0] = FS_ERROR_INVALID_IMAGE;
        fact.before = fs_format(on->arena, "%s has zstd-compressed code for ", what);
        fact.after = fs_format(on->arena, ", which %s cannot read", driver);
        fact.fix = fs_format(on->arena, "add --compress-mode=speed to nvcc's flags%s%s",
                             fact.fix ? ", or " : "", fact.fix ? fact.fix : "");
        return fact;
    }
    fact.sass_mends = true;
    if (load->fate == FS_FATE_LINK_TOO_NEW) {
        fact.errors[0] = FS_ERROR_NO_KERNEL_IMAGE;
        fact.after = fs_format(on->arena, ", and %s cannot link SASS from CUDA %s", driver,
                               FS_VERSION_TEXT(load->demand.cuda));
        return fact;
    }
    fact.rule = FS_RULE_PTX_TOO_NEW;
    fact.errors[0] = FS_ERROR_UNSUPPORTED_PTX_VERSION;
    fact.before = fs_format(on->arena, "%s has only PTX for ", what);
    fact.after =
        fs_format(on->arena, ", and the PTX is ISA %s; %s reads up to %s",
                  FS_VERSION_TEXT(load->demand.ptx), driver, FS_VERSION_TEXT(on->driver->max_ptx));
    return fact;
}

static const char *fault_fix(struct fs_arena *arena, const struct fs_ptx_fault *fault) {
    fs_strings steps = {0};
    if (fault->needs_arch.sm)
        *FS_PUSH(arena, steps) = fs_format(arena, "compile with -arch=%s (.target %s)",
                                           FS_ARCH_TEXT("compute_", fault->needs_arch),
                                           FS_ARCH_TEXT("sm_", fault->needs_arch));
    if (fault->needs_version)
        *FS_PUSH(arena, steps) =
            fs_format(arena, "write .version %s or later", FS_VERSION_TEXT(fault->needs_version));
    return steps.count ? fs_join(arena, steps, " and ") : "correct that line of the PTX";
}

static struct fs_fact invalid_ptx(const struct fs_case *on, const struct fs_load *load,
                                  const char *what) {
    struct fs_fact fact = {.rule = FS_RULE_PTX_INVALID,
                           .errors = {FS_ERROR_INVALID_PTX},
                           .before =
                               fs_format(on->arena, "%s has PTX that will not compile for ", what)};
    const struct fs_module *module = load->image->content ? &load->image->content->module : NULL;
    if (!module) {
        fact.after = ": it is obfuscated, and the driver does not have the key";
        fact.sass_mends = true;
    } else if (module->fault.message) {
        fact.after =
            fs_format(on->arena, ": line %zu: %s", module->fault.line, module->fault.message);
        fact.fix = fault_fix(on->arena, &module->fault);
    } else if (module->non_ascii_line && on->driver->branch->needs_ascii_ptx) {
        fact.after = fs_format(on->arena, ": line %zu: %s takes only ASCII, even in comments",
                               module->non_ascii_line, fs_driver_phrase(on->arena, on->driver));
        fact.fix = "remove the other characters";
    } else if (!fs_virtual_reaches(module->arch, on->target->sm)) {
        fact.after =
            fs_format(on->arena, ": it is labelled %s, but says .target %s",
                      FS_IMAGE_TEXT(&load->image->entry), FS_ARCH_TEXT("sm_", module->arch));
        fact.sass_mends = true;
    } else {
        fact.after = ": it has 32-bit addresses (.address_size 32)";
        fact.fix = "compile with -m64 (.address_size 64)";
    }
    return fact;
}

static struct fs_fact damaged(const struct fs_case *on, const struct fs_load *load,
                              const char *what) {
    const struct fs_entry *entry = &load->image->entry;
    const struct fs_content *content = load->image->content;
    struct fs_fact fact = {.rule = FS_RULE_DAMAGED,
                           .errors = {FS_ERROR_INVALID_IMAGE},
                           .before = fs_format(on->arena, "%s has a damaged image for ", what),
                           .after = fs_format(on->arena, ": %s", content->problem.message ?: ""),
                           .fix =
                               "build or download the file again; the driver tries no other image"};
    if (load->fate == FS_FATE_MISLABELLED) {
        fact.errors[0] = FS_ERROR_INVALID_SOURCE;
        fact.after = fs_format(on->arena, ": the entry at 0x%" PRIx64 " says %s, but holds %s",
                               entry->offset, FS_IMAGE_TEXT(entry),
                               FS_ARCH_TEXT("sm_", content->module.arch));
    } else if (content->still_packed) {
        fact.errors[0] = FS_ERROR_NO_KERNEL_IMAGE;
        fact.errors[1] = FS_ERROR_UNKNOWN;
    } else if (entry->kind == FS_IMAGE_PTX) {
        fact.errors[0] = FS_ERROR_INVALID_PTX;
    }
    return fact;
}

static struct fs_fact undecided(const struct fs_case *on, const struct fs_load *load,
                                const char *what) {
    struct fs_fact fact = {.rule = FS_RULE_UNREADABLE,
                           .undecided = true,
                           .before = fs_format(on->arena, "%s cannot be judged for ", what),
                           .after =
                               ": it has no SASS or PTX for it, but an image of an unknown kind"};
    if (load->image)
        fact.after = fs_format(on->arena, ": %s", load->image->content->problem.message);
    if (load->fate == FS_FATE_UNSEEN) {
        fact.rule = FS_RULE_DEVICE_LINK_FAILS;
        fact.after = ": the link leaves out an object of LTO IR, whose kernels cannot be read";
        fact.sass_mends = true;
    }
    return fact;
}

static struct fs_fact lost_in_link(const struct fs_load *load, const char *why) {
    struct fs_fact fact = {.errors = {FS_ERROR_SYMBOL_NOT_FOUND}, .after = why};
    FS_EACH(image, load->unit->images)
        if (fs_image_content(image) && image->content->module.has_variables)
            fact.errors[1] = FS_ERROR_INVALID_SYMBOL;
    return fact;
}

static struct fs_fact describe_fate(const struct fs_case *on, const struct fs_load *load,
                                    const char *what) {
    if (fs_fate_is_undecided(load->fate))
        return undecided(on, load, what);
    if (fs_fate_is_the_drivers(load->fate))
        return too_new(on, load, what);
    switch (load->fate) {
    case FS_FATE_PTX_INVALID:
        return invalid_ptx(on, load, what);
    case FS_FATE_DAMAGED:
    case FS_FATE_MISLABELLED:
        return damaged(on, load, what);
    case FS_FATE_LINK_LACKS_ALL:
        return lost_in_link(load, ", and the driver has no SASS or PTX to link");
    case FS_FATE_LINK_LACKS_CALLEE:
        return (struct fs_fact){
            .errors = {FS_ERROR_INVALID_SOURCE, FS_ERROR_SYMBOL_NOT_FOUND},
            .after = ", and the driver cannot link it: an object that others call has no SASS or "
                     "PTX for it"};
    case FS_FATE_LEFT_OUT_OF_LINK:
        return lost_in_link(load, " from objects that had none to link; nvlink only warns of that");
    case FS_FATE_LEFT_OUT_OF_RELINK:
        return lost_in_link(load, ", and the driver links it without the objects that have no SASS "
                                  "or PTX for it");
    default:
        return no_image(on, load, what);
    }
}

struct fs_fact fs_describe_failure(const struct fs_case *on, const struct fs_load *load,
                                   const char *what) {
    struct fs_fact fact = describe_fate(on, load, what);
    if (load->fate >= FS_FATE_LINK_TOO_NEW ||
        (load->relinks && load->fate == FS_FATE_PTX_TOO_NEW)) {
        fact.rule = FS_RULE_DEVICE_LINK_FAILS;
        fact.before =
            fs_format(on->arena, "%s has no device-linked code for ", fs_file_name(on->file));
        fact.sass_mends = true;
    }
    fact.severity = FS_SEVERITY_ERROR;
    return fact;
}

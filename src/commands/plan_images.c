#include "commands/plan_images.h"

#include "base/text.h"
#include "cuda/reach.h"

typedef FS_ARRAY(struct fs_arch) arch_list;

struct need {
    struct fs_arch arch;
    struct fs_planned_target *planned;
};

/* CMake and PyTorch cannot name SASS without a virtual architecture; the one below serves. */
static struct fs_arch arch_to_build(const struct fs_toolkit *toolkit,
                                    const struct fs_target *target) {
    struct fs_arch arch;
    if (fs_toolkit_name_for(toolkit, (struct fs_arch){target->sm, target->suffix}, &arch))
        arch.sm = fs_architecture_find(arch.sm)->virtual_sm;
    return arch;
}

static int order_archs(const void *a, const void *b) {
    return fs_arch_order(*(const struct fs_arch *)a, *(const struct fs_arch *)b);
}

/* Images with a suffix were asked for by name, so they come first and may serve others. */
static int order_needs(const void *first, const void *second) {
    const struct need *a = first, *b = second;
    return !a->arch.suffix != !b->arch.suffix ? FS_ORDER(!a->arch.suffix, !b->arch.suffix)
                                              : fs_arch_order(a->arch, b->arch);
}

/* The one that the driver would pick; NULL if none will do. */
static const struct fs_arch *image_for(arch_list images, const struct need *need, bool minimal) {
    const struct fs_target *target = need->planned->target;
    const struct fs_arch *best = NULL;
    FS_EACH(image, images) {
        bool serves = fs_arch_order(*image, need->arch) == 0 ||
                      (minimal && (!need->arch.suffix || need->arch.suffix == image->suffix) &&
                       fs_sass_runs_on(*image, target->sm, &target->driver));
        if (serves && (!best || fs_arch_order(*image, *best) > 0))
            best = image;
    }
    return best;
}

/* SASS for each, and for later GPUs plain PTX of the highest. */
static struct fs_flags flags_for(struct fs_arena *arena, arch_list images) {
    struct fs_flags flags = {0};
    fs_strings cmake = {0}, torch = {0};
    struct fs_arch ptx = {FS_NEWEST(images)->sm, 0};
    bool ptx_listed = false;
    FS_EACH(image, images) {
        bool with_ptx = fs_arch_order(*image, ptx) == 0;
        ptx_listed |= with_ptx;
        *FS_PUSH(arena, flags.gencode) = fs_gencode(arena, *image, "sm_", *image);
        *FS_PUSH(arena, cmake) =
            fs_format(arena, "%s%s", FS_ARCH_TEXT("", *image), with_ptx ? "" : "-real");
        *FS_PUSH(arena, torch) = fs_format(arena, "%s%.1s%s", FS_CAPABILITY_TEXT(image->sm),
                                           &image->suffix, with_ptx ? "+PTX" : "");
    }
    *FS_PUSH(arena, flags.gencode) = fs_gencode(arena, ptx, "compute_", ptx);
    if (!ptx_listed) {
        *FS_PUSH(arena, cmake) = fs_format(arena, "%d-virtual", ptx.sm);
        *FS_PUSH(arena, torch) = fs_format(arena, "%s+PTX", FS_CAPABILITY_TEXT(ptx.sm));
    }
    flags.cmake = fs_join(arena, cmake, ";");
    flags.torch = fs_join(arena, torch, ";");
    return flags;
}

void fs_plan_images(struct fs_arena *arena, struct fs_plan *plan, struct fs_build *build) {
    bool minimal = plan->request->minimal;
    FS_ARRAY(struct need) needs = {0};
    FS_EACH(index, build->targets) {
        struct need *need = FS_PUSH(arena, needs);
        need->planned = &plan->targets.items[*index];
        need->arch = arch_to_build(build->toolkit, need->planned->target);
    }
    /* SASS serves upwards, so the lowest GPU that is still without an image gets the next one. */
    FS_SORT(needs, order_needs);
    arch_list images = {0};
    FS_EACH(need, needs)
        if (!image_for(images, need, minimal))
            *FS_PUSH(arena, images) = need->arch;
    if (!images.count)
        return;
    FS_SORT(images, order_archs);
    FS_EACH(need, needs) {
        const struct fs_arch *image = image_for(images, need, minimal) ?: &need->arch;
        need->planned->gencode = fs_gencode(arena, *image, "sm_", *image);
    }
    build->flags = flags_for(arena, images);
}

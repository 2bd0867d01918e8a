#include "advice/plan_images.h"

#include "cuda/reach.h"

/* A target, and the SASS that it would get if it were the only one. */
struct need {
    struct fs_arch arch;
    struct fs_planned_target *planned;
};

static struct fs_arch own_arch(const struct fs_toolkit *toolkit, const struct fs_target *target) {
    struct fs_arch arch;
    bool is_compiled =
        fs_toolkit_name_for(toolkit, (struct fs_arch){target->sm, target->suffix}, &arch);
    return is_compiled ? fs_arch_to_build(arch) : arch;
}

/* Images with a suffix were asked for by name, so they come first and may serve others. */
static int order_needs(const void *first, const void *second) {
    const struct need *a = first, *b = second;
    return !a->arch.suffix != !b->arch.suffix ? FS_ORDER(!a->arch.suffix, !b->arch.suffix)
                                              : fs_arch_order(a->arch, b->arch);
}

/* The one that the driver would pick; NULL if none will do. */
static const struct fs_arch *image_for(fs_build_archs images, const struct need *need,
                                       bool minimal) {
    const struct fs_target *target = need->planned->target;
    const struct fs_arch *best = NULL;
    FS_EACH(built, images) {
        const struct fs_arch *image = &built->arch;
        bool serves = fs_arch_order(*image, need->arch) == 0 ||
                      (minimal && (!need->arch.suffix || need->arch.suffix == image->suffix) &&
                       fs_sass_runs_on(*image, target->sm, &target->driver));
        if (serves && (!best || fs_arch_order(*image, *best) > 0))
            best = image;
    }
    return best;
}

void fs_plan_images(struct fs_arena *arena, struct fs_plan *plan, struct fs_build *build) {
    bool minimal = plan->request->minimal;
    FS_ARRAY(struct need) needs = {0};
    FS_EACH(index, build->targets) {
        struct need *need = FS_PUSH(arena, needs);
        need->planned = &plan->targets.items[*index];
        need->arch = own_arch(build->toolkit, need->planned->target);
    }
    /* SASS serves upwards, so the lowest GPU that is still without an image gets the next one. */
    FS_SORT(needs, order_needs);
    fs_build_archs images = {0};
    FS_EACH(need, needs)
        if (!image_for(images, need, minimal))
            fs_build_archs_add(arena, &images, (struct fs_build_arch){need->arch, .sass = true});
    if (!images.count)
        return;
    fs_build_archs_sort(images);
    FS_EACH(need, needs) {
        const struct fs_arch *image = image_for(images, need, minimal) ?: &need->arch;
        need->planned->gencode = fs_gencode(arena, *image, "sm_", *image);
    }
    /* Later GPUs get PTX of the highest. A suffix would tie it to one GPU or family. */
    struct fs_arch ptx = {FS_NEWEST(images)->arch.sm, 0};
    fs_build_archs_add(arena, &images, (struct fs_build_arch){ptx, .ptx = true});
    build->flags = fs_build_flags_for(arena, images);
}

/* The words for kernels that are missing, stubs or compiled at run time. load.c has the rest. */
#include "cuda/reach.h"
#include "report/words/details.h"
#include "report/words/words.h"

/* Of two images for one architecture the driver takes the first, so adding one may not do. */
static const char *real_body_fix(const struct fs_wording *wording) {
    const struct fs_image *stub = wording->says->gaps.stub_image;
    const struct fs_image *real = wording->says->gaps.real_image;
    struct fs_arch from = {fs_image_virtual_sm(real), real->entry.arch.suffix};
    fs_strings flags = {0};
    bool replaces = false;
    FS_EACH(target, wording->finding->targets) {
        struct fs_arch to = {wording->report->targets.items[*target].target->sm, from.suffix};
        fs_strings_add_once(wording->arena, &flags, fs_gencode(wording->arena, from, "sm_", to));
        replaces |= stub->entry.kind == FS_IMAGE_SASS && fs_arch_order(stub->entry.arch, to) == 0;
    }
    const char *added = fs_join(wording->arena, flags, " ");
    struct fs_arch old = {fs_image_virtual_sm(stub), 0};
    return replaces ? SAY("replace %s with %s",
                          fs_gencode(wording->arena, old, "sm_", stub->entry.arch), added)
                    : SAY("add %s", added);
}

static const char *effect_of_stubs(uint64_t kinds) {
    bool any_empty = kinds & 1U << FS_STUB_EMPTY;
    if (!kinds)
        return "are empty or only abort";
    if (kinds & (1U << FS_STUB_TRAPS | 1U << FS_STUB_ASSERTS))
        return any_empty ? "do nothing or only abort" : "only abort";
    return kinds & 1U << FS_STUB_REFUSES ? "return success and at most print an error"
                                         : "return success and do nothing";
}

static bool has_only_older_images(const struct fs_unit *unit, int sm) {
    FS_EACH(image, unit->images)
        if (image->entry.arch.sm >= sm)
            return false;
    return true;
}

/* No image that suits the GPU has the bodies, so only the source could tell what they need. */
static struct fs_words stubs_without_body(const struct fs_wording *wording, const char *message) {
    const struct fs_finding *finding = wording->finding;
    const struct fs_result *results = wording->report->files.items[finding->file->index].results;
    const struct fs_unit *unit = finding->subjects.items->unit;
    fs_strings flags = {0};
    bool is_build_too_old = true;
    const char *mend = "mend their tests of __CUDA_ARCH__";
    FS_EACH(index, finding->targets) {
        int sm = wording->report->targets.items[*index].target->sm;
        const struct fs_support *support = results[*index].support;
        const struct fs_image *picked = support ? support->loads[unit->index].image : NULL;
        is_build_too_old &= has_only_older_images(unit, sm);
        if (!picked || fs_image_virtual_sm(picked) < sm)
            fs_strings_add_once(wording->arena, &flags, fs_gencode_for(wording->arena, sm));
        else if (!picked->entry.arch.suffix && fs_arch_min_ptx((struct fs_arch){sm, 'a'}))
            mend = "mend their tests of __CUDA_ARCH__, which may ask for an a or f suffix";
    }
    if (flags.count)
        mend = SAY("add %s", fs_join(wording->arena, flags, " "));
    if (!fs_reached_subject(finding))
        return (struct fs_words){message, .fix = SAY("if they are launched there, %s", mend)};
    const char *avoid = "launch them only on the GPUs that they are written for";
    return (struct fs_words){message,
                             .fix = is_build_too_old ? fs_one_or_other(wording->arena, mend, avoid)
                                                     : fs_one_or_other(wording->arena, avoid, mend),
                             .list_mends = is_build_too_old};
}

static struct fs_words stubs(const struct fs_wording *wording) {
    const struct fs_statement *says = wording->says;
    const char *message = SAY("%s has kernels that %s on %s", wording->name,
                              effect_of_stubs(says->gaps.stub_kinds), wording->gpus);
    if (!says->gaps.real_image)
        return stubs_without_body(wording, message);
    return (struct fs_words){SAY("%s: the picked image was compiled with __CUDA_ARCH__ %d0, and "
                                 "their bodies are in the one for %d0",
                                 message, fs_image_virtual_sm(says->gaps.stub_image),
                                 fs_image_virtual_sm(says->gaps.real_image)),
                             .fix = real_body_fix(wording), .list_mends = true};
}

struct fs_words fs_word_gaps(const struct fs_wording *wording) {
    const struct fs_about_gaps *about = &wording->says->gaps;
    switch (about->reason) {
    case FS_GAP_IS_MISSING:
        return (struct fs_words){SAY("%s names kernels that are missing from its code for %s",
                                     wording->name, wording->gpus),
                                 .fix = "define each kernel for every architecture: put #if "
                                        "__CUDA_ARCH__ inside its body, not around it"};
    case FS_GAP_IS_STUB:
        return stubs(wording);
    case FS_GAP_IS_NOT_COMPILED:
        return (struct fs_words){
            .message = SAY("%s has units with only PTX for %s", wording->name, wording->gpus)};
    case FS_GAP_IS_COMPILED:
        return (struct fs_words){SAY("%s compiles %s of PTX on first use on %s", wording->name,
                                     fs_size_text(wording->arena, about->ptx_bytes), wording->gpus),
                                 .sass_mends = true};
    default:
        return fs_word_load(wording);
    }
}

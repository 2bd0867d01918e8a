/* The words for each way in which a unit fails to load. */
#include "cuda/load.h"
#include "cuda/reach.h"
#include "judge/code.h"
#include "report/words.h"

#include <inttypes.h>

/* "app", or "app, in 2 of its 9 units,". */
static const char *share_of_file(const struct fs_telling *telling) {
    const struct fs_finding *finding = telling->finding;
    size_t count = fs_finding_unit_count(finding);
    size_t all = telling->report->files.items[finding->file->index].unit_count;
    if (telling->says->verdict == FS_VERDICT_FAILS && count >= all)
        return telling->name;
    if (count && finding->subjects.items->unit->role == FS_ROLE_OTHER)
        return SAY("%s, in code that it loads itself,", telling->name);
    return count && count < all ? SAY("%s, in %zu of its %zu units,", telling->name, count, all)
                                : telling->name;
}

static struct fs_words no_image(const struct fs_telling *telling, const char *what) {
    uint64_t traits = telling->says->numbers[0];
    struct fs_words words = {
        SAY("%s has no code for %s%s", what, telling->gpus,
            traits & FS_LOAD_WAS_PRUNED ? ", or any other: it was pruned" : ""),
        .sass_mends = !(traits & FS_LOAD_IS_OF_LTO)};
    if (words.sass_mends)
        return words;
    fs_strings flags = {0};
    FS_EACH(target, telling->finding->targets) {
        struct fs_arch arch = {telling->report->targets.items[*target].target->sm, 0};
        fs_strings_add_once(telling->arena, &flags, fs_gencode(telling->arena, arch, "lto_", arch));
    }
    words.fix = SAY("compile with %s, in place of any -dlto", fs_join(telling->arena, flags, " "));
    return words;
}

static struct fs_words too_new(const struct fs_telling *telling, const char *what) {
    const struct fs_statement *says = telling->says;
    const char *driver = fs_driver_phrase(telling->arena, says->driver);
    const char *advice = fs_driver_advice(telling);
    const char *unlinked = SAY("%s has no device-linked code for %s", telling->name, telling->gpus);
    switch (says->reason) {
    case FS_FATE_SASS_TOO_NEW:
        return (struct fs_words){
            SAY("%s has SASS from CUDA %d for %s, and %s is of an earlier major release", what,
                FS_MAJOR(says->demand.cuda), telling->gpus, driver),
            .fix = fs_one_or_other(telling->arena, advice,
                                   SAY("build with CUDA %d", FS_MAJOR(says->driver->cuda)))};
    case FS_FATE_ZSTD_TOO_NEW:
        return (struct fs_words){SAY("%s has zstd-compressed code for %s, which %s cannot read",
                                     what, telling->gpus, driver),
                                 .fix = fs_one_or_other(telling->arena,
                                                        "add --compress-mode=speed to nvcc's flags",
                                                        advice)};
    case FS_FATE_LINK_TOO_NEW:
        return (struct fs_words){SAY("%s, and %s cannot link SASS from CUDA %s", unlinked, driver,
                                     FS_VERSION_TEXT(says->demand.cuda)),
                                 advice, .sass_mends = true};
    default:
        return (struct fs_words){SAY("%s, and the PTX is ISA %s; %s reads up to %s",
                                     says->rule == FS_RULE_DEVICE_LINK_FAILS
                                         ? unlinked
                                         : SAY("%s has only PTX for %s", what, telling->gpus),
                                     FS_VERSION_TEXT(says->demand.ptx), driver,
                                     FS_VERSION_TEXT(says->driver->max_ptx)),
                                 advice, .sass_mends = true};
    }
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

static struct fs_words invalid_ptx(const struct fs_telling *telling, const char *what) {
    const struct fs_image *image = telling->says->images[0];
    const char *start = SAY("%s has PTX that will not compile for %s", what, telling->gpus);
    if (!image->content)
        return (struct fs_words){
            SAY("%s: it is obfuscated, and the driver does not have the key", start),
            .sass_mends = true};
    const struct fs_module *module = &image->content->module;
    switch (telling->says->reason) {
    case FS_FATE_PTX_FAULTY:
        return (struct fs_words){
            SAY("%s: line %zu: %s", start, module->fault.line, module->fault.message),
            .fix = fault_fix(telling->arena, &module->fault)};
    case FS_FATE_PTX_NOT_ASCII:
        return (struct fs_words){SAY("%s: line %zu: %s takes only ASCII, even in comments", start,
                                     module->non_ascii_line,
                                     fs_driver_phrase(telling->arena, telling->says->driver)),
                                 .fix = "remove the other characters"};
    case FS_FATE_PTX_MISLABELLED:
        return (struct fs_words){SAY("%s: it is labelled %s, but says .target %s", start,
                                     FS_IMAGE_TEXT(&image->entry),
                                     FS_ARCH_TEXT("sm_", module->arch)),
                                 .sass_mends = true};
    default:
        return (struct fs_words){SAY("%s: it has 32-bit addresses (.address_size 32)", start),
                                 .fix = "compile with -m64 (.address_size 64)"};
    }
}

static struct fs_words damaged(const struct fs_telling *telling, const char *what) {
    const struct fs_image *image = telling->says->images[0];
    const char *cause =
        image->content->problem.message
            ?: SAY("the entry at 0x%" PRIx64 " says %s, but holds %s", image->entry.offset,
                   FS_IMAGE_TEXT(&image->entry), FS_ARCH_TEXT("sm_", image->content->module.arch));
    return (struct fs_words){
        SAY("%s has a damaged image for %s: %s", what, telling->gpus, cause),
        .fix = "build or download the file again; the driver tries no other image"};
}

static struct fs_words undecided(const struct fs_telling *telling, const char *what) {
    const struct fs_image *image = telling->says->images[0];
    const char *cause = "it has no SASS or PTX for it, but an image of an unknown kind";
    if (image)
        cause = image->content ? image->content->problem.message : "its image was not opened";
    return (struct fs_words){.message =
                                 SAY("%s cannot be judged for %s: %s", what, telling->gpus, cause)};
}

static struct fs_words unlinked(const struct fs_telling *telling, const char *how,
                                const char *why) {
    return (struct fs_words){SAY("%s %s %s%s", telling->name, how, telling->gpus, why),
                             .sass_mends = true};
}

struct fs_words fs_word_load(const struct fs_telling *telling) {
    static const char lacks[] = "has no device-linked code for";
    const char *what = share_of_file(telling);
    switch ((enum fs_fate)telling->says->reason) {
    case FS_FATE_UNKNOWN_KIND:
    case FS_FATE_UNREAD:
        return undecided(telling, what);
    case FS_FATE_DAMAGED:
    case FS_FATE_MISLABELLED:
        return damaged(telling, what);
    case FS_FATE_PTX_OBFUSCATED:
    case FS_FATE_PTX_FAULTY:
    case FS_FATE_PTX_NOT_ASCII:
    case FS_FATE_PTX_MISLABELLED:
    case FS_FATE_PTX_32_BIT:
        return invalid_ptx(telling, what);
    case FS_FATE_SASS_TOO_NEW:
    case FS_FATE_ZSTD_TOO_NEW:
    case FS_FATE_PTX_TOO_NEW:
    case FS_FATE_LINK_TOO_NEW:
        return too_new(telling, what);
    case FS_FATE_LINK_LACKS_ALL:
        return unlinked(telling, lacks, ", and the driver has no SASS or PTX to link");
    case FS_FATE_LINK_LACKS_CALLEE:
        return unlinked(telling, lacks,
                        ", and the driver cannot link it: an object that others call has no SASS "
                        "or PTX for it");
    case FS_FATE_LEFT_OUT_OF_LINK:
        return unlinked(telling, lacks,
                        " from objects that had none to link; nvlink only warns of that");
    case FS_FATE_LEFT_OUT_OF_RELINK:
        return unlinked(
            telling, lacks,
            ", and the driver links it without the objects that have no SASS or PTX for it");
    case FS_FATE_LEFT_OUT_UNSEEN:
        return unlinked(telling, "cannot be judged for",
                        ": the link leaves out an object of LTO IR, whose kernels cannot be read");
    default:
        return no_image(telling, what);
    }
}

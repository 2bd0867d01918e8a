/* Advice for those who build the file: nvcc's flags, and the build system's list of GPUs. */
#include "cuda/reach.h"
#include "cuda/toolkits.h"
#include "report/advice.h"

/* One architecture of a build. */
struct listed {
    struct fs_arch arch;
    bool sass, ptx;
};
typedef FS_ARRAY(struct listed) arch_list;

/* An architecture that the toolkit lacks is left out, since the build would stop at it. */
static void add_arch(const struct fs_telling *telling, const struct fs_toolkit *toolkit,
                     struct listed wanted, arch_list *list) {
    if (toolkit && !fs_toolkit_name_for(toolkit, wanted.arch, &wanted.arch))
        return;
    FS_EACH(known, *list)
        if (fs_arch_order(known->arch, wanted.arch) == 0) {
            known->sass |= wanted.sass;
            known->ptx |= wanted.ptx;
            return;
        }
    *FS_PUSH(telling->arena, *list) = wanted;
}

/* CMake and PyTorch cannot name SASS that has no virtual architecture; the one below serves. */
static struct listed sass_for(const struct fs_target *target, char suffix) {
    const struct fs_architecture *row = fs_architecture_find(target->sm);
    return (struct listed){{row ? row->virtual_sm : target->sm, suffix}, .sass = true};
}

static bool has_sass_for(arch_list list, const struct fs_target *target) {
    FS_EACH(listed, list)
        if (listed->sass && !listed->arch.suffix &&
            fs_sass_runs_on(listed->arch, target->sm, &target->driver))
            return true;
    return false;
}

static int order_listed(const void *a, const void *b) {
    return fs_arch_order(((const struct listed *)a)->arch, ((const struct listed *)b)->arch);
}

/* What the file has today, and SASS for every target. */
static arch_list mended_list(const struct fs_telling *telling) {
    const struct fs_request *request = telling->report->request;
    const struct fs_toolkit *toolkit = fs_toolkit_for(telling)->toolkit;
    const struct fs_image *real_body = telling->says->images[1];
    arch_list list = {0};
    FS_EACH(share, telling->report->files.items[telling->finding->file->index].shares)
        if (share->kind == FS_IMAGE_SASS || share->kind == FS_IMAGE_PTX)
            add_arch(telling, toolkit,
                     (struct listed){share->arch, share->kind == FS_IMAGE_SASS,
                                     share->kind == FS_IMAGE_PTX},
                     &list);
    FS_EACH(index, telling->finding->targets)
        add_arch(telling, toolkit,
                 sass_for(&request->targets.items[*index],
                          (char)(real_body ? real_body->entry.arch.suffix : 0)),
                 &list);
    FS_EACH(target, request->targets)
        if (!request->survey && !has_sass_for(list, target))
            add_arch(telling, toolkit, sass_for(target, 0), &list);
    FS_SORT(list, order_listed);
    return list;
}

static bool links_pytorch(const struct fs_file *file) {
    FS_EACH(name, file->host.needed) {
        struct fs_span bare = fs_span_of(fs_skip_any_case(*name, "lib"));
        if (fs_span_starts(bare, FS_LITERAL("torch")) || fs_span_starts(bare, FS_LITERAL("c10")))
            return true;
    }
    return false;
}

static void add_lists(const struct fs_telling *telling, fs_details *details) {
    struct fs_arena *arena = telling->arena;
    arch_list list = mended_list(telling);
    fs_strings cmake = {0};
    fs_strings torch = {0};
    FS_EACH(listed, list) {
        const char *only = listed->sass ? "-real" : "-virtual";
        *FS_PUSH(arena, cmake) =
            SAY("%s%s", FS_ARCH_TEXT("", listed->arch), listed->sass && listed->ptx ? "" : only);
        *FS_PUSH(arena, torch) = SAY("%s%.1s%s", FS_CAPABILITY_TEXT(listed->arch.sm),
                                     &listed->arch.suffix, listed->ptx ? "+PTX" : "");
    }
    fs_add_code(arena, details, "with CMake",
                SAY("-DCMAKE_CUDA_ARCHITECTURES=\"%s\"", fs_join(arena, cmake, ";")));
    if (links_pytorch(telling->finding->file))
        fs_add_code(arena, details, "with PyTorch",
                    SAY("TORCH_CUDA_ARCH_LIST=\"%s\"", fs_join(arena, torch, ";")));
}

static const char *toolkit_remark(const struct fs_telling *telling) {
    const struct fs_toolkit *toolkit = fs_toolkit_for(telling)->toolkit;
    if (telling->overview->toolkit->toolkit)
        return SAY("CUDA %s serves every target", FS_VERSION_TEXT(toolkit->version));
    if (toolkit && telling->report->request->survey)
        return SAY("CUDA %s can", FS_VERSION_TEXT(toolkit->version));
    return SAY("no one toolkit serves every target; see `fatscan plan %s`",
               fs_target_options(telling));
}

static const char *sass_fix(const struct fs_telling *telling, const char *otherwise) {
    struct fs_arena *arena = telling->arena;
    const struct fs_toolkit *toolkit = fs_toolkit_for(telling)->toolkit;
    fs_strings flags = {0};
    FS_EACH(target, telling->finding->targets) {
        struct fs_arch arch = {telling->report->request->targets.items[*target].sm, 0};
        struct fs_arch renamed;
        if (toolkit && fs_toolkit_name_for(toolkit, arch, &renamed))
            arch = renamed;
        fs_strings_add_once(arena, &flags, fs_gencode_for(arena, arch.sm));
    }
    bool in_link = telling->says->rule == FS_RULE_DEVICE_LINK_FAILS;
    const char *step = SAY("add %s%s", fs_join(arena, flags, " "),
                           in_link ? " to every -rdc compile and to the device link" : "");
    return otherwise ? SAY("%s, or %s", step, otherwise)
                     : SAY("%s (%s)", step, toolkit_remark(telling));
}

fs_details fs_advice_to_build(const struct fs_telling *telling, struct fs_words words) {
    fs_details details = {0};
    fs_add_detail(telling->arena, &details, "fix",
                  words.sass_mends ? sass_fix(telling, words.fix) : words.fix);
    if ((words.sass_mends || words.list_mends) && telling->finding->file &&
        fs_toolkit_for(telling)->toolkit)
        add_lists(telling, &details);
    return details;
}

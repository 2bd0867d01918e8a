/* Advice for those who build the file: nvcc's flags, and the build system's list of GPUs. */
#include "report/words/advice.h"

static bool links_pytorch(const struct fs_file *file) {
    FS_EACH(name, file->host.needed) {
        struct fs_span bare = fs_span_of(fs_skip_any_case(*name, "lib"));
        if (fs_span_starts(bare, FS_LITERAL("torch")) || fs_span_starts(bare, FS_LITERAL("c10")))
            return true;
    }
    return false;
}

static void add_lists(const struct fs_wording *wording, fs_details *details) {
    struct fs_arena *arena = wording->arena;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    const struct fs_image *real_body =
        wording->says->topic == FS_TOPIC_GAPS ? wording->says->gaps.real_image : NULL;
    struct fs_build_flags flags =
        fs_fix_flags(&fix, (char)(real_body ? real_body->entry.arch.suffix : 0));
    fs_add_code(arena, details, "with CMake",
                SAY("-DCMAKE_CUDA_ARCHITECTURES=\"%s\"", flags.cmake));
    if (links_pytorch(wording->finding->file))
        fs_add_code(arena, details, "with PyTorch",
                    SAY("TORCH_CUDA_ARCH_LIST=\"%s\"", flags.torch));
}

static const char *toolkit_remark(const struct fs_wording *wording) {
    const struct fs_toolkit *toolkit = fs_toolkit_for(wording)->toolkit;
    if (wording->overview->toolkit->toolkit)
        return SAY("CUDA %s serves every target", FS_VERSION_TEXT(toolkit->version));
    if (toolkit && wording->report->request->survey)
        return SAY("CUDA %s can", FS_VERSION_TEXT(toolkit->version));
    return SAY("no one toolkit serves every target; see `fatscan plan %s`",
               fs_target_options(wording));
}

/* `is_listed`: the build has these architectures, and only some of its sources go without them. */
static const char *sass_fix(const struct fs_wording *wording, bool is_listed,
                            const char *otherwise) {
    struct fs_arena *arena = wording->arena;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    fs_strings flags = fs_fix_gencodes(&fix);
    bool in_link = wording->says->rule == FS_RULE_DEVICE_LINK_FAILS;
    const char *step =
        SAY("add %s%s", fs_join(arena, flags, " "),
            in_link     ? " to every -rdc compile and to the device link"
            : is_listed ? " to the sources of these kernels, as the rest of the file has it"
                        : "");
    return otherwise || is_listed ? fs_one_or_other(wording->arena, step, otherwise)
                                  : SAY("%s (%s)", step, toolkit_remark(wording));
}

/* What to do in the host code, if it is what sends the GPU to the kernel; or NULL. */
static const char *guard_fix(const struct fs_wording *wording, bool is_only_way) {
    const struct fs_subject *reached = fs_reached_subject(wording->finding);
    const struct fs_step *test = NULL;
    for (size_t i = 0; reached && i < reached->route->path.count; i++)
        test =
            reached->route->path.items[i].passes_gpu_test ? &reached->route->path.items[i] : test;
    if (test)
        return SAY("change the test of the GPU in %s, which lets %s through",
                   fs_step_phrase(wording->arena, test), wording->gpus);
    if (is_only_way && wording->overview->report->request->strict)
        return SAY("write these kernels for %s too; --strict takes no test of the GPU as an excuse",
                   wording->gpus);
    return is_only_way
               ? SAY("test the GPU before the launch, and take another way on %s", wording->gpus)
               : NULL;
}

fs_details fs_advice_to_build(const struct fs_wording *wording, struct fs_words words) {
    const struct fs_finding *finding = wording->finding;
    struct fs_fix_request fix = fs_fix_request_of(wording);
    bool is_about_launch = finding->says->verdict == FS_VERDICT_PARTIAL &&
                           fs_rule_rows[finding->says->rule].lacks_code;
    bool is_special = is_about_launch && words.sass_mends && fs_code_is_for_single_gpus(finding);
    const char *guard = is_about_launch ? guard_fix(wording, is_special) : NULL;
    fs_details details = {0};
    if (guard && is_special) {
        fs_add_detail(wording->arena, &details, "fix", guard);
        return details;
    }
    bool is_listed = words.sass_mends && finding->file && fs_file_is_built_for_targets(&fix);
    const char *build = words.sass_mends ? sass_fix(wording, is_listed, words.fix) : words.fix;
    /* Where the list of GPUs is the likely cause, the test of the GPU may well be right. */
    fs_add_detail(wording->arena, &details, "fix",
                  words.list_mends ? fs_one_or_other(wording->arena, build, guard)
                                   : fs_one_or_other(wording->arena, guard, build));
    if ((words.sass_mends || words.list_mends) && !is_listed && finding->file &&
        fs_toolkit_for(wording)->toolkit)
        add_lists(wording, &details);
    return details;
}

/* --toolkit: whether the other machine's toolkit can do what is left for it to do. */
#include "cuda/reach.h"
#include "cuda/releases.h"
#include "judge/families.h"
#include "scan/runtime.h"

static void add_error(struct fs_judge *judge, const struct fs_file *file, struct fs_fact fact) {
    fact.severity = FS_SEVERITY_ERROR;
    fact.verdict = FS_VERDICT_FAILS;
    fact.from_user_option = true;
    fs_judge_add(judge, file, FS_ALL_TARGETS, fact);
}

static bool compiles_for(const struct fs_toolkit *toolkit, int sm) {
    const struct fs_architecture *row = fs_architecture_find(sm);
    return fs_toolkit_compiles(toolkit, (struct fs_arch){sm, 0}) ||
           (row && fs_toolkit_compiles(toolkit, (struct fs_arch){row->same_as, 0}));
}

static const char *either_toolkit(struct fs_judge *judge, fs_version needed) {
    const struct fs_request *request = judge->request;
    const char *upgrade =
        fs_format(judge->arena, "use CUDA %s or later there", FS_VERSION_TEXT(needed));
    FS_EACH(target, request->targets)
        if (!request->survey && !compiles_for(request->toolkit, target->sm))
            return upgrade;
    return fs_format(judge->arena, "%s, or build with CUDA %s", upgrade,
                     FS_VERSION_TEXT(request->toolkit->version));
}

static void judge_ptx(struct fs_judge *judge, const struct fs_file *file) {
    const struct fs_toolkit *toolkit = judge->request->toolkit;
    struct fs_fact fact = {.rule = FS_RULE_PTX_TOO_NEW};
    fs_version newest = 0;
    FS_EACH(unit, file->units)
        FS_EACH(image, unit->images) {
            fs_version version = fs_image_ptx_version(image);
            if (version <= toolkit->max_ptx || unit->role == FS_ROLE_OTHER)
                continue;
            newest = FS_MAX(newest, version);
            FS_PUSH(judge->arena, fact.subjects)->unit = unit;
        }
    if (!newest)
        return;
    const struct fs_toolkit *writer = fs_toolkit_for_ptx(newest);
    fact.before = fs_format(
        judge->arena,
        "%s has PTX ISA %s, which CUDA %s wrote; CUDA %s reads up to %s (\"Unsupported .version\")",
        fs_file_name(file), FS_VERSION_TEXT(newest),
        writer ? FS_VERSION_TEXT(writer->version) : "of a later release",
        FS_VERSION_TEXT(toolkit->version), FS_VERSION_TEXT(toolkit->max_ptx));
    fact.fix = writer ? either_toolkit(judge, writer->version)
                      : "use the CUDA release that wrote it there";
    add_error(judge, file, fact);
}

static void judge_objects(struct fs_judge *judge, const struct fs_file *file) {
    fs_version compiler = fs_file_compiler(file);
    fs_version linker = judge->request->toolkit->version;
    if (compiler > linker)
        add_error(judge, file,
                  (struct fs_fact){
                      .rule = FS_RULE_TOOLKIT_MISMATCH,
                      .before = fs_format(judge->arena,
                                          "%s was compiled by CUDA %s, and the older CUDA %s "
                                          "cannot link it",
                                          fs_file_name(file), FS_VERSION_TEXT(compiler),
                                          FS_VERSION_TEXT(linker)),
                      .fix = either_toolkit(judge, compiler)});
}

static void judge_shared_runtime(struct fs_judge *judge, const struct fs_file *file) {
    fs_version needed = file->runtime.version;
    fs_version present = judge->request->toolkit->version;
    if (file->runtime.linkage != FS_RUNTIME_SHARED || !needed || file->runtime.shipped ||
        fs_runtime_serves(present, needed))
        return;
    add_error(
        judge, file,
        (struct fs_fact){
            .rule = FS_RULE_TOOLKIT_MISMATCH,
            .before = fs_format(judge->arena,
                                "%s needs the shared runtime of CUDA %d, which CUDA %s does "
                                "not have, and does not ship it",
                                fs_file_name(file), FS_MAJOR(needed), FS_VERSION_TEXT(present)),
            .fix = fs_format(judge->arena,
                             "link with -cudart=static, ship libcudart, or build with CUDA %s",
                             FS_VERSION_TEXT(present))});
}

void fs_judge_toolkit_use(struct fs_judge *judge, const struct fs_file *file) {
    if (!judge->request->toolkit)
        return;
    bool is_linked_later = fs_host_awaits_link(&file->host);
    if (is_linked_later || file->host.kind == FS_FILE_PTX)
        judge_ptx(judge, file);
    if (is_linked_later)
        judge_objects(judge, file);
    if (!file->is_dependency)
        judge_shared_runtime(judge, file);
}

void fs_judge_toolkit_reach(struct fs_judge *judge, size_t target) {
    const struct fs_toolkit *toolkit = judge->request->toolkit;
    int sm = judge->request->targets.items[target].sm;
    if (!toolkit || judge->request->survey || compiles_for(toolkit, sm))
        return;
    fs_judge_add(judge, NULL, target,
                 (struct fs_fact){
                     .rule = FS_RULE_TOOLKIT_MISMATCH,
                     .severity = FS_SEVERITY_WARNING,
                     .before = fs_format(judge->arena, "CUDA %s cannot compile for ",
                                         FS_VERSION_TEXT(toolkit->version)),
                     .after = " (\"Unsupported gpu architecture\")",
                     .fix = fs_format(judge->arena, "use %s", fs_toolkit_range(judge->arena, sm))});
}

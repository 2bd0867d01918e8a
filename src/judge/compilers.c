/* bundled-compiler: a shipped ptxas, NVRTC or nvJitLink that cannot serve a target. */
#include "cuda/host_libraries.h"
#include "cuda/reach.h"
#include "judge/surroundings.h"

/* From best to worst. */
enum fit { FIT_GOOD, FIT_PTX_TOO_NEW, FIT_TOO_NEW, FIT_DROPPED_GPU, FIT_TOO_OLD };

struct compiler {
    const struct fs_file *file;
    enum fs_host_library kind;
    const char *group;
};

/* Programs ask these compilers for the GPU's own architecture, so a lower one is no help. */
static enum fit fit_of(const struct compiler *compiler, int sm, const struct fs_driver *driver) {
    fs_version version = compiler->file->tool_version;
    const struct fs_architecture *row = fs_architecture_find(sm);
    if (row ? version < row->first_toolkit : version <= FS_NEWEST(fs_toolkits)->version)
        return FIT_TOO_OLD;
    if (row && row->last_toolkit && version > row->last_toolkit)
        return FIT_DROPPED_GPU;
    if (!fs_driver_runs_runtime(driver, version))
        return FIT_TOO_NEW;
    /* Cubins suit any driver of their major version. Only NVRTC writes PTX. */
    bool ptx_suits = fs_driver_reads_ptx_of(driver, version);
    return compiler->kind == FS_LIBRARY_NVRTC && !ptx_suits ? FIT_PTX_TOO_NEW : FIT_GOOD;
}

static void report(const struct fs_case *on, enum fit fit) {
    struct fs_arena *arena = on->arena;
    fs_version version = on->file->tool_version;
    const char *who =
        fs_format(arena, "%s is from CUDA %s", fs_file_name(on->file), FS_VERSION_TEXT(version));
    struct fs_statement fact = {.rule = FS_RULE_BUNDLED_COMPILER, .severity = FS_SEVERITY_WARNING};
    if (fit == FIT_TOO_OLD || fit == FIT_DROPPED_GPU) {
        fact.before = fs_format(arena, "%s, which %s ", who,
                                fit == FIT_TOO_OLD ? "does not know" : "no longer compiles for");
        fact.after = ": what is compiled at run time will fail";
        fact.fix =
            fs_architecture_find(on->target->sm)
                ? fs_format(arena, "ship one from %s", fs_toolkit_range(arena, on->target->sm))
                : "ship one from a newer CUDA release";
        fs_case_add(on, fact);
        return;
    }
    const struct fs_toolkit *toolkit = fs_toolkit_find(version);
    struct fs_demand demand = {.runtime = version};
    if (fit == FIT_PTX_TOO_NEW)
        demand = toolkit ? (struct fs_demand){.ptx = toolkit->max_ptx}
                         : (struct fs_demand){.cuda = version};
    const char *advice = fs_case_driver_advice(on, demand);
    fact.errors[0] = fit == FIT_TOO_NEW ? FS_ERROR_INVALID_IMAGE : FS_ERROR_UNSUPPORTED_PTX_VERSION;
    fact.before =
        fs_format(arena, "%s, and %s refuses %s that it writes for ", who,
                  fs_driver_phrase(arena, on->driver), fit == FIT_TOO_NEW ? "the code" : "the PTX");
    fact.after = fit == FIT_TOO_NEW ? "" : "; its cubins would load";
    fact.fix = fs_format(arena, "%s%sship one from CUDA %s", advice ? advice : "",
                         advice ? ", or " : "", FS_VERSION_TEXT(on->driver->cuda));
    fs_case_add(on, fact);
}

/* Triton uses ptxas-blackwell for that family, whatever its other ptxas could do. */
static bool is_named_for(const struct fs_file *file, int sm) {
    const struct fs_architecture *row = fs_architecture_find(sm);
    return row && strcasestr(fs_file_name(file), row->family);
}

/* Those of one group are alternatives, and the best counts. */
static void judge_alternatives(struct fs_judge *judge, const struct compiler *compilers,
                               size_t count, size_t target_index) {
    struct fs_case on = {.judge = judge,
                         .arena = judge->arena,
                         .target = &judge->request->targets.items[target_index],
                         .target_index = target_index};
    enum fit best = FIT_GOOD;
    bool best_is_named = false;
    for (const struct compiler *compiler = compilers; compiler < compilers + count; compiler++) {
        const struct fs_driver *driver = fs_driver_in_effect(judge, compiler->file, target_index);
        enum fit fit = fit_of(compiler, on.target->sm, driver);
        bool named = is_named_for(compiler->file, on.target->sm);
        if (on.file && (named == best_is_named ? fit >= best : best_is_named))
            continue;
        best = fit;
        best_is_named = named;
        on.file = compiler->file;
        on.driver = driver;
    }
    if (best == FIT_GOOD || !fs_driver_supports(on.driver, on.target->sm))
        return;
    report(&on, best);
}

/* Libraries are found by name, anywhere in an input. Programs are run from their own folder. */
static const char *group_of(struct fs_arena *arena, const struct fs_file *file,
                            enum fs_host_library kind) {
    const char *path = file->place->path;
    return fs_format(arena, "%zu %d %.*s", file->place->argument, kind,
                     kind == FS_LIBRARY_PTXAS ? (int)(basename(path) - path) : 0, path);
}

static int order_groups(const struct compiler *a, const struct compiler *b) {
    return strcmp(a->group, b->group);
}

static int order_compilers(const void *left, const void *right) {
    const struct compiler *a = left, *b = right;
    int order = order_groups(a, b);
    return order ? order : FS_ORDER(a->file->index, b->file->index);
}

void fs_judge_compilers(struct fs_judge *judge) {
    /* No compiler knows every architecture that there has been. */
    if (judge->request->survey)
        return;
    FS_ARRAY(struct compiler) compilers = {0};
    FS_EACH(file, judge->inventory->files) {
        if (!(*file)->tool_version)
            continue;
        enum fs_host_library kind = fs_host_library_named(fs_file_name(*file));
        *FS_PUSH(judge->arena, compilers) =
            (struct compiler){*file, kind, group_of(judge->arena, *file, kind)};
    }
    FS_SORT(compilers, order_compilers);
    for (size_t first = 0, end = 0; first < compilers.count; first = end) {
        while (end < compilers.count &&
               !order_groups(&compilers.items[first], &compilers.items[end]))
            end++;
        for (size_t target = 0; target < judge->request->targets.count; target++)
            judge_alternatives(judge, compilers.items + first, end - first, target);
    }
}

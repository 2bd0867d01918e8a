#include "judge/rules/symbols.h"

#include "cuda/functions.h"
#include "model/symbols.h"

static struct fs_statement statement(enum fs_rule rule, enum fs_symbols_reason reason,
                                     bool is_sure) {
    return (struct fs_statement){.rule = rule,
                                 .severity = is_sure ? FS_SEVERITY_ERROR : FS_SEVERITY_WARNING,
                                 .verdict = is_sure ? FS_VERDICT_FAILS : FS_VERDICT_NO_CODE,
                                 .topic = FS_TOPIC_SYMBOLS,
                                 .symbols.reason = reason};
}

/*
 * Published packages carry files without device code that few users load: a plug-in for each
 * version of PyTorch, or a module that never fitted the package's own library.
 */
static bool is_idle_part_of_package(const struct fs_judge *judge, const struct fs_file *file,
                                    const struct fs_unbound *fault) {
    const struct fs_profile *profile = &judge->profiles[file->index];
    const struct fs_package *package = file->place->package;
    if (!profile->is_third_party || profile->is_strict || !package || fault->user != file ||
        file->units.count || file->library)
        return false;
    bool is_plug_in = file->host.kind == FS_FILE_SHARED_LIBRARY && !file->symbols->is_python_module;
    return is_plug_in || (fault->library.file && fault->library.file->place->package == package);
}

static void judge_unbound(struct fs_judge *judge, const struct fs_file *file,
                          const struct fs_unbound *fault) {
    struct fs_statement says =
        statement(FS_RULE_UNDEFINED_SYMBOL, FS_SYMBOLS_UNDEFINED,
                  !fault->doubtful && !is_idle_part_of_package(judge, file, fault));
    says.symbols.user = fault->user;
    says.symbols.library = fault->library.file;
    says.symbols.better = fault->better;
    says.symbols.found_by = fault->library.step;
    says.symbols.names = fault->symbols;
    says.symbols.version = fault->version;
    fs_judge_add(judge, file, FS_ALL_TARGETS, says);
}

/*
 * A libcuda works with the kernel driver of its own version, and one from a cuda-compat package
 * with the older branches that it lists. A driver that is given as 580 may be any of that branch.
 */
static bool surely_differs(const struct fs_compat *copy, const struct fs_driver *driver) {
    if (!copy->release || !driver->given || driver->jetpack)
        return false;
    struct fs_span text = fs_span_of(driver->name);
    int branch = 0;
    fs_take_number(&text, &branch);
    FS_EACH(base, copy->bases)
        if (*base == branch && strverscmp(driver->name, copy->release) < 0)
            return false;
    text = fs_span_of(copy->release);
    return !fs_take_literal(&text, driver->name) || (text.size && fs_span_u8(text, 0) != '.');
}

/* What a container's own library path leads to is left to containers.c. */
static void judge_own_driver(struct fs_judge *judge, const struct fs_file *file,
                             const struct fs_own_driver *driver) {
    if (!driver->file ||
        (driver->step == FS_STEP_VARIABLE && (file->place->tree || !judge->request->is_local)))
        return;
    bool is_stub = driver->file->symbols && driver->file->symbols->is_stub_driver;
    if (!is_stub && !driver->travels)
        return;
    for (size_t target = 0; target < judge->request->targets.count; target++) {
        const struct fs_driver *machines = &judge->request->targets.items[target].driver;
        bool differs = !is_stub && surely_differs(&driver->file->compat, machines);
        struct fs_statement says = statement(
            FS_RULE_STUB_DRIVER, is_stub ? FS_SYMBOLS_STUB_DRIVER : FS_SYMBOLS_PRIVATE_DRIVER,
            is_stub || differs);
        says.errors[0] = is_stub ? FS_ERROR_STUB_LIBRARY : FS_ERROR_DRIVER_MISMATCH;
        says.judged_driver = differs ? machines : NULL;
        says.symbols.user = driver->user;
        says.symbols.library = driver->file;
        says.symbols.found_by = driver->step;
        fs_judge_add(judge, file, target, says);
    }
}

/* Adds a function that needs CUDA `since` to a statement, if the case's driver is older. */
static void weigh_call(const struct fs_case *on, const char *name, fs_version since,
                       struct fs_statement *says) {
    if (says->severity == FS_SEVERITY_ERROR)
        fs_case_require(on, (struct fs_demand){.cuda = since});
    if (on->driver->cuda >= since)
        return;
    *FS_PUSH(on->arena, says->symbols.names) = name;
    says->demand.cuda = FS_MAX(says->demand.cuda, since);
    says->judged_driver = on->driver;
    says->names_gpus = true;
}

/* A function that is bound at its first call may never be called on a driver that lacks it. */
static void judge_driver_calls(const struct fs_case *on, bool asks_for_version) {
    struct fs_statement doubtful =
        statement(FS_RULE_UNDEFINED_SYMBOL, FS_SYMBOLS_NOT_IN_DRIVER, false);
    struct fs_statement sure = statement(FS_RULE_UNDEFINED_SYMBOL, FS_SYMBOLS_NOT_IN_DRIVER, true);
    struct fs_statement unlisted =
        statement(FS_RULE_UNDEFINED_SYMBOL, FS_SYMBOLS_UNLISTED_CALL, false);
    FS_EACH(call, on->file->symbols->binding.driver_calls) {
        weigh_call(on, call->name, call->since, call->lazy && asks_for_version ? &doubtful : &sure);
        if (call->is_unlisted && on->driver->cuda >= call->since)
            *FS_PUSH(on->arena, unlisted.symbols.names) = call->name;
    }
    if (unlisted.symbols.names.count)
        fs_case_add(on, unlisted);
    if (sure.symbols.names.count)
        fs_case_add(on, sure);
    if (doubtful.symbols.names.count)
        fs_case_add(on, doubtful);
}

typedef FS_ARRAY(struct fs_function) functions;

/*
 * The file's runtime calls that an older driver cannot serve. A static runtime has no imports, so
 * all functions of its release are listed. Known libraries are skipped, since they are made for
 * every driver that their runtime starts on.
 */
static functions newer_runtime_calls(struct fs_arena *arena, const struct fs_request *request,
                                     const struct fs_file *file) {
    functions calls = {0};
    if (!file->symbols || (file->library && !fs_is_strict_for(request, file)))
        return calls;
    FS_EACH(import, file->symbols->imports) {
        const struct fs_function *function = fs_runtime_function(import->name);
        if (function)
            *FS_PUSH(arena, calls) = (struct fs_function){import->name, function->since};
    }
    if (file->runtime.linkage != FS_RUNTIME_STATIC || file->host.kind != FS_FILE_EXECUTABLE)
        return calls;
    FS_EACH(function, fs_runtime_functions)
        if (FS_MAJOR(function->since) == FS_MAJOR(file->runtime.version) &&
            function->since <= file->runtime.version)
            *FS_PUSH(arena, calls) = *function;
    return calls;
}

/*
 * Following host code is slow, so a call is followed only for targets whose driver lacks it. A
 * program that imports the runtime has few such calls, and those are always followed.
 */
void fs_ask_about_runtime_calls(struct fs_arena *arena, const struct fs_request *request,
                                const struct fs_file *file, fs_launch_questions *questions) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    functions calls = newer_runtime_calls(&scratch, request, file);
    bool always =
        file->host.kind == FS_FILE_EXECUTABLE && file->runtime.linkage != FS_RUNTIME_STATIC;
    FS_EACH(call, calls) {
        fs_numbers capabilities = {0};
        FS_EACH(target, request->targets)
            if (always || (target->driver.cuda < call->since &&
                           FS_MAJOR(target->driver.cuda) == FS_MAJOR(call->since)))
                fs_numbers_add(&scratch, &capabilities, target->sm);
        FS_EACH(sm, capabilities)
            *FS_PUSH(arena, *questions) = (struct fs_launch_question){
                .unit = FS_CUDA_FUNCTION, .symbol = call->name, .sm = *sm};
    }
}

/* As with a gap, the user's own library answers for all that its exports reach. */
static bool is_sure_call(const struct fs_case *on, const struct fs_route *route) {
    bool is_own = !on->judge->profiles[on->file->index].is_third_party && !on->file->is_dependency;
    return route && route->reach == FS_REACH_REACHED && (route->from_main || is_own);
}

static void judge_runtime_calls(const struct fs_case *on, functions calls) {
    struct fs_statement doubtful =
        statement(FS_RULE_RUNTIME_TOO_NEW, FS_SYMBOLS_NEED_NEWER_DRIVER, false);
    struct fs_statement sure =
        statement(FS_RULE_RUNTIME_TOO_NEW, FS_SYMBOLS_NEED_NEWER_DRIVER, true);
    doubtful.errors[0] = sure.errors[0] = FS_ERROR_CALL_REQUIRES_NEWER_DRIVER;
    sure.verdict = FS_VERDICT_PARTIAL;
    bool is_imported = on->file->runtime.linkage != FS_RUNTIME_STATIC;
    FS_EACH(call, calls) {
        struct fs_launch_question question = {FS_CUDA_FUNCTION, call->name, .sm = on->target->sm};
        const struct fs_route *route =
            fs_deciding_route(on->file, fs_route_find(on->file, question));
        enum fs_reach reach = route ? route->reach : FS_REACH_UNDECIDED;
        if (reach == FS_REACH_REACHED || (reach == FS_REACH_UNDECIDED && is_imported))
            weigh_call(on, call->name, call->since, is_sure_call(on, route) ? &sure : &doubtful);
    }
    /* On an older major version the runtime does not even start, which another rule says. */
    if (sure.symbols.names.count && FS_MAJOR(sure.demand.cuda) == FS_MAJOR(on->driver->cuda))
        fs_case_add(on, sure);
    if (doubtful.symbols.names.count &&
        FS_MAJOR(doubtful.demand.cuda) == FS_MAJOR(on->driver->cuda))
        fs_case_add(on, doubtful);
}

static void judge_file(struct fs_judge *judge, const struct fs_file *file) {
    if (!file->symbols)
        return;
    const struct fs_binding *binding = &file->symbols->binding;
    FS_EACH(fault, binding->unbound)
        if (!fault->is_explained)
            judge_unbound(judge, file, fault);
    judge_own_driver(judge, file, &binding->driver);
    struct fs_statement unlinked =
        statement(FS_RULE_UNDEFINED_SYMBOL, FS_SYMBOLS_DRIVER_NOT_LINKED, false);
    unlinked.symbols.names = binding->unlinked_driver_calls;
    if (unlinked.symbols.names.count)
        fs_judge_add(judge, file, FS_ALL_TARGETS, unlinked);

    FS_AUTO_ARENA struct fs_arena scratch = {0};
    functions calls = newer_runtime_calls(&scratch, judge->request, file);
    if (!calls.count && !binding->driver_calls.count)
        return;
    bool asks_for_version = fs_symbols_import(file->symbols, "cuDriverGetVersion") ||
                            fs_symbols_import(file->symbols, "cudaDriverGetVersion");
    for (size_t target = 0; target < judge->request->targets.count; target++) {
        struct fs_case on = fs_case_of(judge, file, target);
        judge_driver_calls(&on, asks_for_version);
        judge_runtime_calls(&on, calls);
    }
}

void fs_judge_symbols(struct fs_judge *judge) {
    FS_EACH(file, judge->inventory->files)
        judge_file(judge, *file);
}

void fs_identify_symbols(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_symbols *about = &says->symbols;
    FS_IDENTIFY(&identity->cause, about->reason);
    FS_IDENTIFY(&identity->cause, about->user);
    FS_IDENTIFY(&identity->cause, about->library);
    fs_identify_text(&identity->cause, about->version);
    /* Where another file is to blame, the names are only what each file wants of it. */
    fs_identify_texts(about->user ? &identity->detail : &identity->cause, about->names);
    FS_IDENTIFY(&identity->detail, about->found_by);
    FS_IDENTIFY(&identity->detail, about->better);
}

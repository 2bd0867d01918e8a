/* The sentences of the summary that a check's report begins with. */
#include "base/demangle.h"
#include "base/map.h"
#include "base/path.h"
#include "cuda/host_libraries.h"
#include "report/check/answer.h"
#include "report/words/details.h"
#include "report/words/ignores.h"
#include "report/words/machines.h"
#include "report/words/phrases.h"

enum {
    FILES_IN_VERDICT = 3,
    FEW_FILES = 6,
    FEW_FUNCTIONS = 10,
    FEW_LISTS = 3,
    FUNCTIONS_AMONG_MANY = 3,
    FEW_TARGETS = 6,
    LONGEST_TARGET_LIST = 80,
};

static size_t most(const struct fs_answer *answer, size_t few) {
    return answer->overview->verbose ? SIZE_MAX : few;
}

static void add_files(struct fs_arena *arena, fs_strings *parts, const char *kind,
                      fs_strings files) {
    if (files.count)
        *FS_PUSH(arena, *parts) =
            fs_format(arena, "%s (%s)", fs_enumerate(arena, files, FILES_IN_VERDICT), kind);
}

static const char *except_phrase(const struct fs_overview *overview,
                                 const struct fs_exceptions *exceptions) {
    struct fs_arena *arena = overview->arena;
    fs_strings parts = {0};
    fs_strings excluded = {0};
    FS_EACH(path, overview->report->inventory.left_out)
        *FS_PUSH(arena, excluded) = fs_path_end(*path, 1);
    bool counts_packages = overview->by_package && exceptions->products.count > 1;
    if (counts_packages)
        *FS_PUSH(arena, parts) =
            fs_format(arena, "parts of %zu packages", exceptions->products.count);
    if (!counts_packages && exceptions->functions.count)
        *FS_PUSH(arena, parts) =
            fs_counted(arena, fs_function_names(arena, exceptions->functions).count, "function");
    if (!counts_packages && exceptions->failing_files.count)
        *FS_PUSH(arena, parts) = fs_format(
            arena, "code in %s", fs_counted(arena, exceptions->failing_files.count, "file"));
    /* Where there is more to say, these files are only counted. -v names them. */
    bool is_brief = exceptions->optional.count + exceptions->unchecked.count + parts.count > 1;
    if (is_brief && exceptions->optional.count)
        *FS_PUSH(arena, parts) = fs_counted(arena, exceptions->optional.count, "optional file");
    else
        add_files(arena, &parts, "optional", exceptions->optional);
    add_files(arena, &parts, "excluded", excluded);
    if (exceptions->accepted_functions.count)
        *FS_PUSH(arena, parts) =
            fs_format(arena, "%s (accepted)",
                      fs_functions_phrase(arena, exceptions->accepted_functions, FILES_IN_VERDICT));
    add_files(arena, &parts, "findings ignored", exceptions->ignored);
    if (is_brief && exceptions->unchecked.count)
        *FS_PUSH(arena, parts) = fs_counted(arena, exceptions->unchecked.count, "unchecked file");
    else
        add_files(arena, &parts, "not checked", exceptions->unchecked);
    /* Among many files, a line below the verdicts says this once. */
    bool is_unproved = exceptions->is_unproved && overview->files.count == 1;
    if (!parts.count)
        return is_unproved ? "but not proved" : NULL;
    return fs_format(arena, "except %s%s", fs_enumerate(arena, parts, SIZE_MAX),
                     is_unproved ? "; not proved" : "");
}

static bool is_failure(const struct fs_target_report *target) {
    return target->verdict > FS_VERDICT_JIT && !target->ignored;
}

const char *fs_except_phrase(const struct fs_answer *answer, size_t target) {
    const struct fs_report *report = answer->overview->report;
    return report->request->survey || is_failure(&report->targets.items[target])
               ? NULL
               : except_phrase(answer->overview, &answer->exceptions[target]);
}

const char *fs_outcome_phrase(const struct fs_answer *answer) {
    struct fs_arena *arena = answer->overview->arena;
    const struct fs_report *report = answer->overview->report;
    if (report->outcome == FS_OUTCOME_UNDECIDED)
        return report->empty ? "? no input has CUDA device code"
                             : "? could not tell, because an input could not be judged";
    bool fails = report->outcome == FS_OUTCOME_FAIL;
    if (report->request->survey)
        return fails ? "✗ fails"
                     : "a survey of all GPUs; no target was given, so nothing was gated";
    bool *gated = FS_NEW(arena, bool, report->targets.count);
    FS_EACH(finding, report->findings)
        FS_EACH(target, finding->targets)
            gated[*target] |= finding->gates;
    fs_strings names = {0};
    for (size_t target = 0; target < report->targets.count; target++)
        if (gated[target] == fails)
            *FS_PUSH(arena, names) = fs_target_phrase(answer->overview, target);
    const char *targets = fs_enumerate(arena, names, FEW_TARGETS);
    if (names.count > 2 && strlen(targets) > LONGEST_TARGET_LIST)
        targets = names.count == report->targets.count
                      ? fs_format(arena, "all %zu targets", names.count)
                      : fs_format(arena, "%zu of %zu targets", names.count, report->targets.count);
    if (fails)
        return fs_format(arena, "✗ fails for %s", targets);
    const char *except = except_phrase(answer->overview, &answer->overall);
    bool ignores_more = report->ignored.count && !answer->overall.ignored.count &&
                        !answer->overall.accepted_functions.count;
    return fs_format(arena, "✓ passes for %s%s%s%s", targets, except ? ", " : "", except ?: "",
                     ignores_more ? ", with findings ignored" : "");
}

static void add_machines(const struct fs_answer *answer, const char *what, enum fs_verdict best,
                         enum fs_verdict worst, fs_strings *lines) {
    struct fs_arena *arena = answer->overview->arena;
    fs_strings names = {0};
    FS_EACH(machine, answer->machines)
        if (machine->verdict >= best && machine->verdict <= worst)
            *FS_PUSH(arena, names) = machine->name;
    if (names.count)
        *FS_PUSH(arena, *lines) = fs_format(arena, "%s on %zu of %s: %s", what, names.count,
                                            fs_counted(arena, answer->machines.count, "machine"),
                                            fs_join(arena, fs_machine_ranges(arena, names), ", "));
}

fs_strings fs_gate_lines(const struct fs_answer *answer) {
    fs_strings lines = {0};
    if (answer->overview->report->passes_as_third_party)
        *FS_PUSH(answer->overview->arena, lines) =
            "This is judged as your own code. As somebody else's it passes with exceptions, which "
            "--third-party shows.";
    return lines;
}

fs_strings fs_machine_lines(const struct fs_answer *answer, bool only_failing) {
    fs_strings lines = {0};
    if (!only_failing)
        add_machines(answer, "Runs", FS_VERDICT_NATIVE, FS_VERDICT_JIT, &lines);
    add_machines(answer, "Does not run", FS_VERDICT_PARTIAL, FS_VERDICT_FAILS, &lines);
    add_machines(answer, "Not known", FS_VERDICT_UNKNOWN, FS_VERDICT_UNKNOWN, &lines);
    return lines;
}

/* Texts, each with the targets that it holds for. */
struct shared_text {
    const char *text;
    FS_ARRAY(size_t) targets;
};
struct shared_texts {
    struct fs_map by_text;
    FS_ARRAY(struct shared_text *) all;
};

static void share_text(struct fs_arena *arena, struct shared_texts *texts, const char *text,
                       size_t target) {
    void **slot = fs_map_slot(&texts->by_text, fs_span_of(text));
    if (!*slot)
        *FS_PUSH(arena, texts->all) = *slot = FS_NEW(arena, struct shared_text, 1);
    struct shared_text *shared = *slot;
    shared->text = text;
    *FS_PUSH(arena, shared->targets) = target;
}

static const char *targets_of(const struct fs_answer *answer, const struct shared_text *shared) {
    return fs_targets_phrase(answer->overview, shared->targets.items, shared->targets.count);
}

/* Where a target fails anyway, what its verdict leaves out would only hide the cause. */
static bool is_worth_telling(const struct fs_answer *answer, size_t target) {
    return answer->overview->verbose ||
           !is_failure(&answer->overview->report->targets.items[target]);
}

static void add_function_lines(const struct fs_answer *answer, fs_strings *lines) {
    struct fs_arena *arena = answer->overview->arena;
    struct shared_texts lists = {0};
    for (size_t target = 0; target < answer->overview->report->targets.count; target++) {
        fs_strings functions = answer->exceptions[target].library_functions;
        if (functions.count && is_worth_telling(answer, target))
            share_text(arena, &lists,
                       fs_functions_phrase(arena, functions, most(answer, FEW_FUNCTIONS)), target);
    }
    fs_map_deinit(&lists.by_text);
    size_t shown = FS_MIN(lists.all.count, most(answer, FEW_LISTS));
    for (size_t i = 0; i < shown; i++)
        *FS_PUSH(arena, *lines) =
            fs_format(arena, "Functions that need a kernel which does not work on %s: %s",
                      targets_of(answer, lists.all.items[i]), lists.all.items[i]->text);
    if (shown < lists.all.count)
        *FS_PUSH(arena, *lines) = "Other targets have such functions too; -v shows them";
}

/* Among many packages, a few names stand for all. */
static const char *few_exceptions_phrase(struct fs_arena *arena,
                                         const struct fs_product_exceptions *exceptions) {
    size_t files = exceptions->whole_files.count + exceptions->part_files.count;
    const char *functions = fs_functions_phrase(arena, exceptions->functions, FUNCTIONS_AMONG_MANY);
    const char *file = exceptions->whole_files.count ? exceptions->whole_files.items[0]
                       : files ? fs_format(arena, "part of %s", exceptions->part_files.items[0])
                               : "";
    if (files > 1)
        file = fs_format(arena, "%s and %s", file, fs_counted(arena, files - 1, "more file"));
    return fs_format(arena, "%s%s%s", functions, *functions && files ? ", " : "", file);
}

static const char *exceptions_phrase(const struct fs_answer *answer,
                                     const struct fs_product_exceptions *exceptions) {
    struct fs_arena *arena = answer->overview->arena;
    fs_strings parts = {0};
    if (exceptions->functions.count)
        *FS_PUSH(arena, parts) =
            fs_functions_phrase(arena, exceptions->functions, most(answer, FEW_FUNCTIONS));
    if (exceptions->whole_files.count)
        *FS_PUSH(arena, parts) =
            fs_format(arena, "all of %s",
                      fs_enumerate(arena, exceptions->whole_files, most(answer, FEW_FILES)));
    if (exceptions->part_files.count)
        *FS_PUSH(arena, parts) =
            fs_format(arena, "some kernels of %s",
                      fs_enumerate(arena, exceptions->part_files, most(answer, FEW_FILES)));
    return fs_join(arena, parts, "; ");
}

static void add_all_once(struct fs_arena *arena, fs_strings *all, fs_strings more) {
    FS_EACH(text, more)
        fs_strings_add_once(arena, all, *text);
}

/* Among many packages and targets, each package has one line. */
static const char *product_summary(const struct fs_answer *answer,
                                   const struct fs_product_exceptions *first) {
    const struct fs_overview *overview = answer->overview;
    struct fs_arena *arena = overview->arena;
    struct fs_product_exceptions all = {0};
    FS_ARRAY(size_t) targets = {0};
    for (size_t target = 0; target < overview->report->targets.count; target++)
        FS_EACH(each, answer->exceptions[target].products) {
            if ((*each)->product != first->product || !is_worth_telling(answer, target))
                continue;
            *FS_PUSH(arena, targets) = target;
            add_all_once(arena, &all.functions, (*each)->functions);
            add_all_once(arena, &all.whole_files, (*each)->whole_files);
            add_all_once(arena, &all.part_files, (*each)->part_files);
        }
    return fs_format(arena, "  %s on %s: %s", first->label,
                     fs_targets_phrase(overview, targets.items, targets.count),
                     few_exceptions_phrase(arena, &all));
}

static void add_product_by_target(const struct fs_answer *answer,
                                  const struct fs_product_exceptions *first, fs_strings *lines) {
    const struct fs_overview *overview = answer->overview;
    struct fs_arena *arena = overview->arena;
    struct shared_texts lists = {0};
    for (size_t target = 0; target < overview->report->targets.count; target++)
        FS_EACH(each, answer->exceptions[target].products)
            if ((*each)->product == first->product && is_worth_telling(answer, target))
                share_text(arena, &lists,
                           fs_format(arena, "(%d%% of its kernels work): %s",
                                     first->product->results[target].working_percent,
                                     exceptions_phrase(answer, *each)),
                           target);
    fs_map_deinit(&lists.by_text);
    size_t shown = FS_MIN(lists.all.count, most(answer, FEW_TARGETS));
    for (size_t i = 0; i < shown; i++)
        *FS_PUSH(arena, *lines) =
            fs_format(arena, "  %s on %s %s", first->label, targets_of(answer, lists.all.items[i]),
                      lists.all.items[i]->text);
    if (shown < lists.all.count)
        *FS_PUSH(arena, *lines) = fs_format(arena, "  %s has more on other targets", first->label);
}

static void add_lines_of_product(const struct fs_answer *answer,
                                 const struct fs_product_exceptions *first, fs_strings *lines) {
    const struct fs_overview *overview = answer->overview;
    struct fs_arena *arena = overview->arena;
    if (overview->by_package && !overview->verbose && overview->report->targets.count > 1)
        *FS_PUSH(arena, *lines) = product_summary(answer, first);
    else
        add_product_by_target(answer, first, lines);
    const struct fs_package *package = first->product->package;
    if (package && package->provenance == FS_PROVENANCE_INSTALLED_FROM_FILE)
        *FS_PUSH(arena, *lines) = fs_format(
            arena,
            "  %s was installed from a local file; if it is yours, --own %s makes these errors",
            first->label, fs_shell_word(arena, package->name));
}

static void add_product_lines(const struct fs_answer *answer, fs_strings *lines) {
    FS_AUTO_MAP struct fs_map told = {0};
    for (size_t target = 0; target < answer->overview->report->targets.count; target++)
        FS_EACH(each, answer->exceptions[target].products) {
            if (!is_worth_telling(answer, target))
                continue;
            if (!told.root)
                *FS_PUSH(answer->overview->arena, *lines) =
                    answer->overview->verbose
                        ? "These fail if you call them:"
                        : "These fail only if you call them; -v lists them all:";
            if (fs_map_add(&told, FS_KEY((*each)->product)))
                add_lines_of_product(answer, *each, lines);
        }
}

static const char *assumption_line(const struct fs_answer *answer,
                                   const struct fs_exemption *assumption) {
    struct fs_arena *arena = answer->overview->arena;
    struct shared_texts amounts = {0};
    for (size_t target = 0; target < answer->overview->report->targets.count; target++)
        FS_EACH(assumed, answer->exceptions[target].assumed)
            if (assumed->assumption == assumption)
                share_text(arena, &amounts,
                           assumed->kernels ? fs_counted(arena, assumed->kernels, "kernel")
                                            : fs_enumerate(arena, assumed->files, SIZE_MAX),
                           target);
    fs_map_deinit(&amounts.by_text);
    fs_strings parts = {0};
    FS_EACH(amount, amounts.all)
        *FS_PUSH(arena, parts) =
            fs_format(arena, "%s on %s", (*amount)->text, targets_of(answer, *amount));
    return fs_format(arena, "Assumed unused: %s (%s)", fs_join(arena, parts, "; "),
                     assumption->reason);
}

static void add_assumption_lines(const struct fs_answer *answer, fs_strings *lines) {
    FS_AUTO_MAP struct fs_map told = {0};
    for (size_t target = 0; target < answer->overview->report->targets.count; target++)
        FS_EACH(assumed, answer->exceptions[target].assumed)
            if (is_worth_telling(answer, target) && fs_map_add(&told, FS_KEY(assumed->assumption)))
                *FS_PUSH(answer->overview->arena, *lines) =
                    assumption_line(answer, assumed->assumption);
}

static void add_unproved_line(const struct fs_answer *answer, fs_strings *lines) {
    struct fs_arena *arena = answer->overview->arena;
    FS_ARRAY(size_t) targets = {0};
    for (size_t target = 0; target < answer->overview->report->targets.count; target++)
        if (answer->exceptions[target].is_unproved && is_worth_telling(answer, target))
            *FS_PUSH(arena, targets) = target;
    if (!targets.count)
        return;
    fs_strings kernels = answer->exceptions[targets.items[targets.count - 1]].unproved_kernels;
    const char *example =
        kernels.count ? fs_format(arena, ", such as %s,",
                                  fs_template_name(arena, fs_demangle(arena, kernels.items[0])))
                      : "";
    *FS_PUSH(arena, *lines) = fs_format(
        arena, "Not proved on %s: kernels that look meant for other GPUs%s are taken as unused",
        fs_targets_phrase(answer->overview, targets.items, targets.count), example);
}

static void add_file_line(const struct fs_answer *answer, const char *what, fs_strings files,
                          fs_strings *lines) {
    struct fs_arena *arena = answer->overview->arena;
    if (files.count)
        *FS_PUSH(arena, *lines) =
            fs_format(arena, "%s: %s", what, fs_enumerate(arena, files, most(answer, FEW_FILES)));
}

fs_strings fs_exception_lines(const struct fs_answer *answer) {
    struct fs_arena *arena = answer->overview->arena;
    const struct fs_report *report = answer->overview->report;
    const char *config = report->request->config ?: "the configuration";
    fs_strings lines = {0};
    add_product_lines(answer, &lines);
    add_function_lines(answer, &lines);
    add_unproved_line(answer, &lines);
    if (answer->overview->verbose)
        add_assumption_lines(answer, &lines);
    add_file_line(answer, fs_format(arena, "CUDA files that %s excludes", config),
                  report->inventory.left_out, &lines);
    add_file_line(answer, fs_format(arena, "Files whose findings %s ignores", config),
                  answer->overall.ignored, &lines);
    add_file_line(answer, "Not checked", answer->overall.unchecked, &lines);
    return lines;
}

/* What CentOS 7 had in 2014 is not worth a line of its own. */
static bool asks_much_of_system(const struct fs_machine_needs *needs) {
    static const char *const common[FS_FLOOR_COUNT] = {"GLIBC_2.17", "GLIBCXX_3.4.19",
                                                       "CXXABI_1.3.7"};
    for (size_t i = 0; i < FS_FLOOR_COUNT; i++)
        if (needs->floors[i] && strverscmp(needs->floors[i], common[i]) > 0)
            return true;
    return false;
}

/* Of the optional libraries only CUDA's are named without -v, since plug-ins want dozens more. */
fs_strings fs_need_lines(const struct fs_answer *answer) {
    enum { FEW_LIBRARIES = 12 };
    struct fs_arena *arena = answer->overview->arena;
    const struct fs_machine_needs *needs = &answer->overview->report->machine_needs;
    fs_strings required = {0};
    fs_strings optional = {0};
    FS_EACH(library, needs->libraries) {
        const char *names = fs_join(arena, library->names, " or ");
        if (!library->is_optional)
            *FS_PUSH(arena, required) = names;
        else if (answer->overview->verbose || fs_library_is_for_cuda(library->names.items[0]))
            *FS_PUSH(arena, optional) = names;
    }
    if (required.count > most(answer, FEW_LIBRARIES)) {
        required.items[FEW_LIBRARIES - 1] = fs_format(arena, "%zu more libraries that -v lists",
                                                      required.count - FEW_LIBRARIES + 1);
        required.count = FEW_LIBRARIES;
    }
    const char *system = fs_system_phrase(arena, needs->floors);
    if (*system && (required.count || asks_much_of_system(needs)))
        *FS_PUSH(arena, required) = system;
    fs_strings lines = {0};
    if (required.count)
        *FS_PUSH(arena, lines) =
            fs_format(arena, "Needs from the machine: %s", fs_join(arena, required, ", "));
    if (optional.count)
        *FS_PUSH(arena, lines) = fs_format(arena, "Some features also need: %s",
                                           fs_enumerate(arena, optional, most(answer, FEW_FILES)));
    return lines;
}

fs_strings fs_answer_lines(const struct fs_answer *answer) {
    struct fs_arena *arena = answer->overview->arena;
    const struct fs_report *report = answer->overview->report;
    fs_strings lines = fs_gate_lines(answer);
    fs_strings machines = fs_machine_lines(answer, false);
    FS_EACH(line, machines)
        *FS_PUSH(arena, lines) = *line;
    fs_strings needs = fs_need_lines(answer);
    FS_EACH(line, needs)
        *FS_PUSH(arena, lines) = *line;
    fs_strings exceptions = fs_exception_lines(answer);
    fs_strings remarks = fs_run_remarks(arena, report);
    remarks.count -= report->idle_ignores.count;
    FS_EACH(line, exceptions)
        *FS_PUSH(arena, lines) = *line;
    FS_EACH(remark, remarks)
        *FS_PUSH(arena, lines) = *remark;
    return lines;
}

/* A check's report as JSON. schema/check.schema.json describes it. */
#include "report/json.h"
#include "base/demangle.h"
#include "base/text.h"
#include "model/symbols.h"
#include "report/check/answer.h"
#include "report/check/check.h"
#include "report/check/json_kernels.h"
#include "report/words/advice.h"
#include "report/words/ignores.h"
#include "report/words/phrases.h"
#include "report/words/words.h"

#include <inttypes.h>

/*
 * A large library has tens of thousands of kernels, and one name can take kilobytes. Unless the
 * report is verbose, the findings share this many bytes for each kind of list.
 */
enum { LIST_BYTES = 400000, UNIT_BYTES = 60, MOST_ITEMS_OF_NOTE = 100 };

struct allowance {
    size_t items, bytes;
};

static json_t *min_driver(const struct fs_target_report *target, size_t index) {
    const struct fs_driver *driver = fs_oldest_driver(target, index);
    return fs_json_text(driver && !driver->jetpack ? driver->name : NULL);
}

static json_t *assumed_json(const struct fs_exceptions *exceptions) {
    json_t *all = json_array();
    FS_EACH(assumed, exceptions->assumed)
        json_array_append_new(all,
                              json_pack("{ss sI sI}", "assumption", assumed->assumption->assumption,
                                        "kernel_count", (json_int_t)assumed->kernels, "file_count",
                                        (json_int_t)assumed->files.count));
    return all;
}

static json_t *demangled_json(fs_strings symbols) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    json_t *names = json_array();
    FS_EACH(symbol, symbols)
        json_array_append_new(names, fs_json_text(fs_demangle(&scratch, *symbol)));
    return names;
}

static json_t *exceptions_json(const struct fs_exceptions *exceptions, size_t target) {
    json_t *all = json_array();
    FS_EACH(each, exceptions->products)
        json_array_append_new(all, json_pack("{so si so so so}", "package",
                                             fs_json_text((*each)->label), "working_percent",
                                             (*each)->product->results[target].working_percent,
                                             "functions", demangled_json((*each)->functions),
                                             "whole_files", fs_json_texts((*each)->whole_files),
                                             "part_files", fs_json_texts((*each)->part_files)));
    return all;
}

static json_t *machine_json(const struct fs_machine_verdict *machine) {
    json_t *targets = json_array();
    FS_EACH(target, machine->targets)
        json_array_append_new(targets, json_integer((json_int_t)*target));
    return json_pack("{so ss so}", "name", fs_json_text(machine->name), "verdict",
                     fs_verdict_name(machine->verdict), "targets", targets);
}

static json_t *target_json(const struct fs_answer *answer, size_t index) {
    const struct fs_target_report *report = &answer->overview->report->targets.items[index];
    const struct fs_target *target = report->target;
    const struct fs_driver *oldest = fs_oldest_driver(report, report->oldest_driver);
    return json_pack("{so so so so ss sb so so sI so so so so}", "name", fs_json_text(target->name),
                     "capability", fs_json_capability(target->sm), "driver",
                     fs_json_text(target->driver.name), "driver_given",
                     json_boolean(target->driver.given), "verdict",
                     fs_verdict_name(report->verdict), "ignored", report->ignored, "min_driver",
                     min_driver(report, report->oldest_driver), "min_cuda",
                     fs_json_version(oldest ? oldest->cuda : 0), "jit_bytes",
                     (json_int_t)report->jit_bytes, "machines", fs_json_texts(target->hosts),
                     "except", fs_json_text(fs_except_phrase(answer, index)), "assumed",
                     assumed_json(&answer->exceptions[index]), "exceptions",
                     exceptions_json(&answer->exceptions[index], index));
}

static json_t *result_json(const struct fs_target_report *target, const struct fs_result *result) {
    static const char *const usages[] = {"counts", "alternative", "optional", "other-platform"};
    bool has_code = result->verdict != FS_VERDICT_NO_CODE;
    return json_pack("{so ss so so sI so ss sb}", "capability",
                     fs_json_capability(target->target->sm), "verdict",
                     fs_verdict_name(result->verdict), "picks", fs_json_texts(result->picks),
                     "cuda_arch", fs_json_numbers(result->cuda_archs), "jit_bytes",
                     (json_int_t)result->jit_bytes, "min_driver",
                     min_driver(target, has_code ? result->oldest_driver : SIZE_MAX), "standing",
                     usages[result->usage], "ignored", result->ignored);
}

static json_t *runtime_json(struct fs_arena *arena, const struct fs_runtime *runtime) {
    if (!runtime->linkage)
        return json_null();
    return json_pack("{ss so}", "linkage",
                     runtime->linkage == FS_RUNTIME_STATIC ? "static" : "shared", "version",
                     fs_json_text(fs_release_text(arena, runtime->version, runtime->exact)));
}

static json_t *shares_json(const struct fs_file_report *file) {
    json_t *shares = json_array();
    FS_EACH(share, file->shares)
        json_array_append_new(
            shares,
            json_pack("{ss ss so sI sI sI}", "kind", fs_image_kind_name(share->kind), "arch",
                      FS_IMAGE_TEXT(share), "ptx_version", fs_json_version(share->ptx_version),
                      "images", (json_int_t)share->images, "stored_size",
                      (json_int_t)share->stored_size, "size", (json_int_t)share->size));
    return shares;
}

static json_t *package_json(const struct fs_report *report,
                            const struct fs_package_report *described) {
    static const char *const kinds[] = {[FS_PACKAGE_WHEEL] = "wheel",
                                        [FS_PACKAGE_CONDA] = "conda",
                                        [FS_PACKAGE_DEB] = "deb",
                                        [FS_PACKAGE_RPM] = "rpm"};
    const struct fs_package *package = described->package;
    json_t *results = json_array();
    FS_EACH(target, report->targets) {
        const struct fs_sum *sum = &described->results[target - report->targets.items];
        json_array_append_new(results,
                              json_pack("{so ss sb so sI}", "capability",
                                        fs_json_capability(target->target->sm), "verdict",
                                        fs_verdict_name(sum->verdict), "ignored", sum->ignored,
                                        "min_driver", min_driver(target, sum->oldest_driver),
                                        "jit_bytes", (json_int_t)sum->jit_bytes));
    }
    return json_pack("{so so ss so sb so}", "name", fs_json_text(package->name), "version",
                     fs_json_text(package->version), "kind", kinds[package->kind], "path",
                     fs_json_text(package->path), "installed", package->is_installed, "results",
                     results);
}

static bool is_reported(const struct fs_package_report *package) {
    FS_EACH(file, package->files)
        if (fs_file_is_reported(*file))
            return true;
    return false;
}

/* Returns where each of the report's packages stands in the written list. */
static const size_t *write_packages(struct fs_page *page, const struct fs_report *report) {
    size_t *positions = FS_NEW(page->arena, size_t, report->packages.count);
    size_t count = 0;
    fs_json_begin_array(page, "packages");
    FS_EACH(package, report->packages)
        if (is_reported(package)) {
            positions[package - report->packages.items] = count++;
            fs_json_item(page, package_json(report, package));
        }
    fs_json_end_array(page);
    return positions;
}

/* `floors` may be NULL. */
static json_t *system_json(const char *const *floors) {
    static const char *const keys[FS_FLOOR_COUNT] = {"glibc", "glibcxx", "cxxabi"};
    json_t *system = json_object();
    for (size_t i = 0; i < FS_FLOOR_COUNT; i++) {
        const char *floor = floors ? floors[i] : NULL;
        json_object_set_new(system, keys[i], fs_json_text(floor ? strchr(floor, '_') + 1 : NULL));
    }
    return system;
}

static json_t *machine_needs_json(const struct fs_machine_needs *needs) {
    json_t *libraries = json_array();
    FS_EACH(library, needs->libraries)
        json_array_append_new(libraries,
                              json_pack("{so so sb}", "names", fs_json_texts(library->names),
                                        "needed_by", fs_json_text(library->user->place->path),
                                        "optional", library->is_optional));
    return json_pack("{so so}", "libraries", libraries, "system", system_json(needs->floors));
}

static json_t *file_json(const struct fs_page *outer, const struct fs_report *report,
                         const struct fs_file_report *described, const size_t *package_positions) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_arena *arena = &scratch;
    const struct fs_file *file = described->file;
    json_t *results = json_array();
    for (size_t i = 0; i < report->targets.count; i++)
        json_array_append_new(results,
                              result_json(&report->targets.items[i], &described->results[i]));
    json_t *package =
        described->package
            ? json_integer(
                  (json_int_t)package_positions[described->package - report->packages.items])
            : json_null();
    json_t *object = json_pack(
        "{so so ss so so sb so so so so so sI so so}", "path", fs_json_text(file->place->path),
        "package", package, "kind", fs_file_kind_name(file->host.kind), "host",
        fs_json_text(file->host.machine ? fs_machine_name(file->host.machine) : NULL), "runtime",
        runtime_json(arena, &file->runtime), "dependency", file->is_dependency, "needed_by",
        fs_json_text(described->need ? described->needed_by->place->path : NULL), "found_by",
        fs_json_text(described->need ? described->need->found_by : NULL), "sass",
        fs_json_texts(fs_share_labels(arena, described, FS_IMAGE_SASS)), "ptx",
        fs_json_texts(fs_share_labels(arena, described, FS_IMAGE_PTX)), "lto",
        fs_json_texts(fs_share_labels(arena, described, FS_IMAGE_LTO)), "units",
        (json_int_t)described->unit_count, "code", shares_json(described), "results", results);
    json_object_set_new(object, "third_party", json_boolean(described->product->is_third_party));
    json_object_set_new(object, "system",
                        system_json(file->symbols ? file->symbols->floors : NULL));
    fs_add_kernel_support(&(struct fs_page){.arena = arena, .verbose = outer->verbose}, report,
                          described, object);
    return object;
}

static json_t *units_json(const struct fs_finding *finding, size_t most) {
    json_t *units = json_array();
    FS_EACH(subject, finding->subjects)
        if (json_array_size(units) < most &&
            (subject == finding->subjects.items || subject->unit != subject[-1].unit))
            json_array_append_new(units, json_pack("{sI so so}", "fatbin",
                                                   (json_int_t)subject->unit->index, "source",
                                                   fs_json_text(fs_unit_source(subject->unit)),
                                                   "member", fs_json_text(subject->unit->member)));
    return units;
}

static json_t *names_json(fs_strings symbols, struct allowance allowance) {
    json_t *names = json_array();
    for (size_t i = 0, bytes = 0;
         i < FS_MIN(symbols.count, allowance.items) && bytes <= allowance.bytes; i++) {
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        const char *name = fs_demangle(&scratch, symbols.items[i]);
        bytes += strlen(name);
        json_array_append_new(names, fs_json_text(name));
    }
    return names;
}

static json_t *step_json(struct fs_arena *arena, const struct fs_step *step) {
    return json_pack("{so so so sb}", "function",
                     fs_json_text(step->symbol ? fs_demangle(arena, step->symbol)
                                               : fs_format(arena, "0x%" PRIx64, step->address)),
                     "source", fs_json_text(step->source), "line",
                     step->line ? json_integer(step->line) : json_null(), "passes_gpu_test",
                     step->passes_gpu_test);
}

static json_t *route_json(struct fs_arena *arena, const struct fs_report *report,
                          const struct fs_finding *finding) {
    const struct fs_subject *subject = fs_reached_subject(finding);
    size_t target = finding->targets.items[0];
    if (!subject)
        return json_null();
    json_t *steps = json_array();
    FS_EACH(step, subject->route->path)
        json_array_append_new(steps, step_json(arena, step));
    return json_pack(
        "{so sI so sb so}", "text", fs_json_text(fs_route_phrase(arena, report, finding)), "target",
        (json_int_t)target, "kernel",
        fs_json_text(subject->kernel ? fs_demangle(arena, subject->kernel->symbol) : NULL),
        "from_main", subject->route->from_main, "steps", steps);
}

static json_t *entry_json(const struct fs_exemption *entry) {
    return entry ? json_pack("{sI so}", "line", (json_int_t)entry->line, "reason",
                             fs_json_text(entry->reason))
                 : json_null();
}

static struct allowance allowance_of(const struct fs_overview *overview,
                                     const struct fs_finding *finding) {
    const struct fs_report *report = overview->report;
    if (overview->verbose)
        return (struct allowance){SIZE_MAX, SIZE_MAX};
    return (struct allowance){finding->severity == FS_SEVERITY_NOTE ? MOST_ITEMS_OF_NOTE : SIZE_MAX,
                              LIST_BYTES / (report->findings.count + report->ignored.count)};
}

static json_t *finding_json(const struct fs_overview *overview, const struct fs_finding *finding) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    json_t *targets = json_array();
    FS_EACH(target, finding->targets)
        json_array_append_new(targets, json_integer((json_int_t)*target));
    json_t *errors = json_array();
    for (size_t i = 0; i < FS_STATEMENT_ERRORS && finding->says->errors[i]; i++)
        json_array_append_new(errors,
                              json_integer(fs_cuda_error_find(finding->says->errors[i])->code));
    fs_strings symbols = fs_finding_symbols(&scratch, finding);
    struct allowance allowance = allowance_of(overview, finding);
    return json_pack(
        "{ss ss sb so so so so so sI so sI so so so so so so}", "rule",
        fs_rule_name(finding->says->rule), "severity", fs_severity_name(finding->severity), "gates",
        finding->gates, "path", fs_json_text(finding->file ? finding->file->place->path : NULL),
        "targets", targets, "cuda_errors", errors, "message",
        fs_json_text(fs_finding_message(&scratch, overview, finding)), "fix",
        fs_json_text(fs_finding_fix(&scratch, overview, finding)), "unit_count",
        (json_int_t)fs_finding_unit_count(finding), "units",
        units_json(finding, FS_MIN(allowance.items, allowance.bytes / UNIT_BYTES + 1)),
        "kernel_count", (json_int_t)symbols.count, "kernels", names_json(symbols, allowance),
        "functions", demangled_json(fs_finding_functions(&scratch, finding)), "route",
        route_json(&scratch, overview->report, finding), "assumption",
        fs_json_text(finding->assumed ? finding->assumed->assumption : NULL), "ignore_entry",
        fs_json_text(fs_ignore_entry_for(&scratch, overview, finding)), "ignored_by",
        entry_json(finding->ignored_by));
}

static json_t *options_json(const struct fs_request *request) {
    json_t *fail_on = json_pack("[s]", "error");
    if (request->fails_on_warning)
        json_array_append_new(fail_on, json_string("warning"));
    if (request->fails_on_jit)
        json_array_append_new(fail_on, json_string("jit"));
    return json_pack("{sb sb so sb sb so so so so so so}", "strict", request->strict, "third_party",
                     request->third_party, "own", fs_json_texts(request->own_packages),
                     "allow_empty", request->allow_empty, "no_deps", request->no_deps, "excludes",
                     fs_json_texts(request->excludes), "lib_paths",
                     fs_json_texts(request->library_paths), "platform",
                     fs_json_text(request->platform), "toolkit",
                     fs_json_version(request->toolkit ? request->toolkit->version : 0), "host",
                     fs_json_text(request->machine ? fs_machine_name(request->machine) : NULL),
                     "fail_on", fail_on);
}

static void write_fields(struct fs_page *page, const struct fs_report *report, bool is_for_diff) {
    struct fs_answer answer = fs_answer_of(fs_overview_of(page, report));
    fs_json_field(page, "outcome", json_string(fs_outcome_name(report->outcome)));
    fs_json_field(page, "passes_as_third_party", json_boolean(report->passes_as_third_party));
    fs_json_field(page, "survey", json_boolean(report->request->survey));
    fs_json_field(page, "config", fs_json_text(report->request->config));
    fs_json_field(page, "options", options_json(report->request));
    fs_json_begin_array(page, "targets");
    for (size_t target = 0; target < report->targets.count; target++)
        fs_json_item(page, target_json(&answer, target));
    fs_json_end_array(page);
    fs_json_begin_array(page, "machines");
    FS_EACH(machine, answer.machines)
        fs_json_item(page, machine_json(machine));
    fs_json_end_array(page);
    fs_json_field(page, "needs_from_machine", machine_needs_json(&report->machine_needs));
    const size_t *package_positions = write_packages(page, report);
    fs_json_begin_array(page, "files");
    FS_EACH(file, report->files)
        if (fs_file_is_reported(file))
            fs_json_item(page, file_json(page, report, file, package_positions));
    fs_json_end_array(page);
    fs_json_field(page, "left_out", fs_json_texts(report->inventory.left_out));
    fs_json_begin_array(page, "findings");
    FS_EACH(finding, report->findings)
        if (!is_for_diff || fs_finding_leaves_doubt(finding))
            fs_json_item(page, finding_json(answer.overview, finding));
    fs_json_end_array(page);
    fs_json_begin_array(page, "ignored");
    FS_EACH(finding, report->ignored)
        fs_json_item(page, finding_json(answer.overview, finding));
    fs_json_end_array(page);
    fs_json_begin_array(page, "unused_ignores");
    FS_EACH(entry, report->idle_ignores)
        fs_json_item(page, entry_json(*entry));
    fs_json_end_array(page);
    fs_json_field(page, "remarks", fs_json_texts(fs_request_remarks(page->arena, report)));
    fs_json_errors(page, &report->inventory);
}

void fs_check_json_fields(struct fs_page *page, const struct fs_report *report) {
    write_fields(page, report, false);
}

void fs_check_json_for_diff(struct fs_page *page, const struct fs_report *report) {
    fs_json_begin(page, "check");
    write_fields(page, report, true);
    fs_json_end(page);
}

void fs_check_json(struct fs_page *page, const void *subject) {
    fs_json_begin(page, "check");
    fs_check_json_fields(page, subject);
    fs_json_end(page);
}

/* The report of `doctor`. schema/doctor.schema.json describes the JSON. */
#include "report/formats/doctor.h"

#include "base/text.h"
#include "commands/doctor/doctor.h"
#include "report/check/check.h"
#include "report/formats/conflicts.h"
#include "report/json.h"

#include <ctype.h>

enum { PACKAGES_SHOWN = 3 };

static void print_driver(struct fs_page *page, const struct fs_local_driver *local) {
    if (local->problem) {
        fs_page_print(page, FS_STYLE_BOLD, "No GPU");
        fs_page_line(page, ": %s", local->problem);
    }
    struct fs_grid grid = {.page = page, .alignment = "lll"};
    FS_GRID_ROW(&grid, "GPU", "Model", "Capability");
    FS_EACH(gpu, local->gpus)
        FS_GRID_ROW(&grid, fs_format(page->arena, "%td", gpu - local->gpus.items), gpu->name,
                    fs_copy(page->arena, FS_CAPABILITY_TEXT(gpu->sm)));
    fs_grid_print(&grid);
    if (!local->cuda)
        return;
    bool has_number = isdigit((unsigned char)*local->version);
    fs_page_line(page, "Driver%s%s for CUDA up to %s: %s", has_number ? " " : "",
                 has_number ? local->version : "", FS_VERSION_TEXT(local->cuda), local->path);
}

static void print_tools(struct fs_page *page, const struct fs_diagnosis *diagnosis) {
    fs_page_break(page);
    if (!diagnosis->tools.all.count)
        fs_page_line(page, "No CUDA toolkit or shared runtime was found.");
    struct fs_grid grid = {.page = page, .alignment = "llll"};
    FS_GRID_ROW(&grid, "Tool", "CUDA", "Picked by", "Path");
    FS_EACH(each, diagnosis->tools.all) {
        const struct fs_tool *tool = *each;
        const struct fs_tool *nvcc = diagnosis->tools.nvcc;
        fs_strings pickers = {0};
        if (tool->picked_by)
            *FS_PUSH(page->arena, pickers) = tool->picked_by;
        if (nvcc && tool == nvcc->ptxas)
            *FS_PUSH(page->arena, pickers) = "nvcc";
        if (tool == diagnosis->tools.home_nvcc)
            *FS_PUSH(page->arena, pickers) = diagnosis->tools.home_variable;
        FS_GRID_ROW(&grid, fs_tool_kind_name(tool->kind),
                    fs_release_text(page->arena, tool->version, tool->exact) ?: "?",
                    fs_join(page->arena, pickers, ", "), tool->path);
    }
    fs_grid_print(&grid);
    if (diagnosis->environment.count) {
        fs_page_break(page);
        fs_page_line(page, "Environment: %s", fs_join(page->arena, diagnosis->environment, " "));
    }
}

static const char *added_text(const struct fs_page *page, const struct fs_doctor_subject *subject) {
    if (!subject->added_paths.count)
        return "";
    return fs_format(
        page->arena, ", with what PYTHONPATH and .pth files add (%s)",
        fs_enumerate(page->arena, subject->added_paths, page->verbose ? SIZE_MAX : PACKAGES_SHOWN));
}

static void print_subject(struct fs_page *page, const struct fs_diagnosis *diagnosis) {
    const struct fs_doctor_subject *subject = &diagnosis->subject;
    if (!subject->environment)
        return;
    fs_page_break(page);
    if (diagnosis->driver.problem)
        fs_page_line(page, "Python in %s was not checked, since there is no GPU.",
                     subject->environment);
    else if (!subject->is_selection)
        fs_page_line(page, "Checked all of %s%s%s", subject->environment, added_text(page, subject),
                     diagnosis->check ? ":" : ", which has no CUDA code.");
    else
        fs_page_line(page, "Checked only what it imports or requires in %s%s%s",
                     subject->environment, subject->packages.count ? ": " : ".",
                     fs_enumerate(page->arena, subject->packages,
                                  page->verbose ? SIZE_MAX : PACKAGES_SHOWN));
}

void fs_doctor_text(struct fs_page *page, const void *subject) {
    static const enum fs_style styles[] = {[FS_SEVERITY_NOTE] = FS_STYLE_BOLD,
                                           [FS_SEVERITY_WARNING] = FS_STYLE_WARN,
                                           [FS_SEVERITY_ERROR] = FS_STYLE_BAD};
    const struct fs_diagnosis *diagnosis = subject;
    print_driver(page, &diagnosis->driver);
    print_tools(page, diagnosis);
    FS_EACH(conflict, diagnosis->conflicts) {
        struct fs_words words = fs_conflict_words(page->arena, diagnosis, conflict);
        fs_page_break(page);
        fs_page_print(page, styles[conflict->severity], "%s[%s]",
                      fs_severity_name(conflict->severity), fs_conflict_name(conflict->kind));
        fs_page_line(page, " %s", words.message);
        if (words.fix)
            fs_page_line(page, "  fix: %s", words.fix);
    }
    if (!diagnosis->conflicts.count && !diagnosis->driver.problem)
        fs_page_markup(page, "\nThe driver and the tools do not conflict.\n");
    print_subject(page, diagnosis);
    if (diagnosis->check) {
        fs_page_break(page);
        fs_check_text(page, diagnosis->check);
    }
}

static json_t *driver_json(const struct fs_local_driver *local) {
    if (!local->path)
        return json_null();
    return json_pack("{so so so si}", "version", fs_json_text(local->version), "cuda",
                     fs_json_version(local->cuda), "path", fs_json_text(local->path), "error",
                     local->error);
}

static json_t *tool_json(struct fs_arena *arena, const struct fs_tool *tool) {
    return json_pack("{ss so so so so so}", "kind", fs_tool_kind_name(tool->kind), "path",
                     fs_json_text(tool->path), "toolkit", fs_json_text(tool->toolkit), "version",
                     fs_json_text(fs_release_text(arena, tool->version, tool->exact)), "picked_by",
                     fs_json_text(tool->picked_by), "ptxas",
                     fs_json_text(tool->ptxas ? tool->ptxas->path : NULL));
}

void fs_doctor_json(struct fs_page *page, const void *subject) {
    const struct fs_diagnosis *diagnosis = subject;
    fs_json_begin(page, "doctor");
    fs_json_field(page, "driver", driver_json(&diagnosis->driver));
    fs_json_field(page, "kernel_module", fs_json_text(diagnosis->driver.kernel_version));
    fs_json_field(page, "no_gpu", fs_json_text(diagnosis->driver.problem));
    fs_json_begin_array(page, "gpus");
    FS_EACH(gpu, diagnosis->driver.gpus)
        fs_json_item(page, json_pack("{so so}", "name", fs_json_text(gpu->name), "capability",
                                     fs_json_capability(gpu->sm)));
    fs_json_end_array(page);
    fs_json_begin_array(page, "tools");
    FS_EACH(tool, diagnosis->tools.all)
        fs_json_item(page, tool_json(page->arena, *tool));
    fs_json_end_array(page);
    fs_json_field(page, "environment", fs_json_texts(diagnosis->environment));
    fs_json_field(page, "python_environment", fs_json_text(diagnosis->subject.environment));
    fs_json_field(page, "added_paths", fs_json_texts(diagnosis->subject.added_paths));
    fs_json_field(page, "loaded_packages",
                  diagnosis->subject.is_selection ? fs_json_texts(diagnosis->subject.packages)
                                                  : json_null());
    fs_json_begin_array(page, "conflicts");
    FS_EACH(conflict, diagnosis->conflicts) {
        struct fs_words words = fs_conflict_words(page->arena, diagnosis, conflict);
        fs_json_item(page, json_pack("{ss ss so so}", "name", fs_conflict_name(conflict->kind),
                                     "severity", fs_severity_name(conflict->severity), "message",
                                     fs_json_text(words.message), "fix", fs_json_text(words.fix)));
    }
    fs_json_end_array(page);
    if (diagnosis->check)
        fs_check_json_fields(page, diagnosis->check);
    fs_json_end(page);
}

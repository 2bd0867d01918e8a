#include "report/plan.h"

#include "commands/plan.h"
#include "report/json.h"

enum { NAMES_SHOWN = 8, HOSTS_SHOWN = 3 };

static const char *labels_of(struct fs_page *page, const struct fs_plan *plan,
                             const struct fs_build *build) {
    fs_strings labels = {0};
    FS_EACH(index, build->targets)
        fs_strings_add_once(page->arena, &labels, plan->targets.items[*index].target->label);
    return fs_enumerate(page->arena, labels, page->verbose ? SIZE_MAX : NAMES_SHOWN);
}

static const char *hosts_of(struct fs_page *page, const struct fs_target *target) {
    return fs_enumerate(page->arena, target->hosts, page->verbose ? SIZE_MAX : HOSTS_SHOWN);
}

static void print_answer(struct fs_page *page, const struct fs_plan *plan) {
    const struct fs_toolkit *toolkit = plan->request->toolkit;
    const char *range = fs_toolkit_list_text(page->arena, plan->toolkits);
    if (toolkit && !plan->whole)
        fs_page_print(page, FS_STYLE_BAD, "CUDA %s does not serve every target. ",
                      FS_VERSION_TEXT(toolkit->version));
    if (plan->toolkits.count)
        fs_page_print(page, FS_STYLE_BOLD, "CUDA %s can build for every target.", range);
    else
        fs_page_print(page, FS_STYLE_BAD, "No toolkit can build for every target.");
    if (plan->builds.count > 1)
        fs_page_print(page, FS_STYLE_BOLD, " Make %zu builds.", plan->builds.count);
    fs_page_break(page);
}

/* The flags are made of the tables' numbers alone, so they need no escaping. */
static void print_flags(struct fs_page *page, const struct fs_flags *flags) {
    const char *indent = page->markdown ? "" : "  ";
    fs_page_markup(page, page->markdown ? "\n```\n" : "");
    fs_page_markup(page, fs_format(page->arena,
                                   "%snvcc     %s\n"
                                   "%sCMake    -DCMAKE_CUDA_ARCHITECTURES=\"%s\"\n"
                                   "%sPyTorch  TORCH_CUDA_ARCH_LIST=\"%s\"\n",
                                   indent, fs_join(page->arena, flags->gencode, " "), indent,
                                   flags->cmake, indent, flags->torch));
    fs_page_markup(page, page->markdown ? "```\n" : "");
}

static void print_build(struct fs_page *page, const struct fs_plan *plan,
                        const struct fs_build *build) {
    struct fs_label version = fs_version_label(build->toolkit->version);
    fs_page_break(page);
    if (plan->builds.count > 1)
        fs_page_print(page, FS_STYLE_BOLD, "Build %td, for ", build - plan->builds.items + 1);
    else if (!plan->whole)
        fs_page_print(page, FS_STYLE_BOLD, "For ");
    if (!plan->whole) {
        fs_page_print(page, FS_STYLE_BOLD, "%s", labels_of(page, plan, build));
        fs_page_line(page, ": CUDA %s.", fs_toolkit_list_text(page->arena, build->toolkits));
    }
    if (build->reason)
        fs_page_line(page, "Recommended: CUDA %s, %s.", version.text, build->reason);
    else
        fs_page_line(page, "With CUDA %s:", version.text);
    print_flags(page, &build->flags);
}

static void print_inventory(struct fs_page *page, const struct fs_plan *plan) {
    struct fs_grid grid = {.page = page, .alignment = "llllllll", .indent = 2};
    FS_GRID_ROW(&grid, "GPU", "Capability", "Driver", "Toolkits", "Build", "Oldest driver", "Flags",
                "Machines");
    FS_EACH(planned, plan->targets) {
        const struct fs_target *target = planned->target;
        const char *model = strchr(target->label, ' ');
        bool numbered = plan->builds.count > 1 && !planned->problem;
        FS_GRID_ROW(
            &grid, model ? model + 1 : target->name,
            fs_format(page->arena, "%s%.1s", FS_CAPABILITY_TEXT(target->sm), &target->suffix),
            target->driver.given ? target->driver.name : NULL,
            fs_toolkit_list_text(page->arena, planned->toolkits),
            numbered ? fs_format(page->arena, "%zu", planned->build + 1) : NULL,
            planned->min_driver, planned->gencode, hosts_of(page, target));
    }
    fs_page_break(page);
    fs_grid_print(&grid);
}

void fs_plan_text(struct fs_page *page, const void *subject) {
    const struct fs_plan *plan = subject;
    fs_page_markup(page, page->markdown ? "## fatscan plan\n\n" : "");
    print_answer(page, plan);
    FS_EACH(planned, plan->targets) {
        if (!planned->problem)
            continue;
        const struct fs_target *target = planned->target;
        fs_page_markup(page, page->markdown ? "\n- " : "\n");
        fs_page_print(page, FS_STYLE_BAD, "%s", target->label);
        if (target->hosts.count)
            fs_page_print(page, FS_STYLE_PLAIN, " (%s)", hosts_of(page, target));
        fs_page_line(page, ": %s", planned->problem);
        fs_page_markup(page, page->markdown ? "  - " : "  ");
        fs_page_line(page, "fix: %s", planned->fix);
    }
    FS_EACH(build, plan->builds)
        print_build(page, plan, build);
    print_inventory(page, plan);
}

static json_t *toolkits_json(fs_toolkit_list toolkits) {
    json_t *array = json_array();
    FS_EACH(toolkit, toolkits)
        json_array_append_new(array, fs_json_version((*toolkit)->version));
    return array;
}

static json_t *target_json(const struct fs_planned_target *planned) {
    const struct fs_target *target = planned->target;
    return json_pack(
        "{so so so so so so so so so so}", "name", fs_json_text(target->name), "capability",
        fs_json_capability(target->sm), "driver",
        fs_json_text(target->driver.given ? target->driver.name : NULL), "machines",
        fs_json_texts(target->hosts), "toolkits", toolkits_json(planned->toolkits), "build",
        planned->problem ? json_null() : json_integer((json_int_t)planned->build), "gencode",
        fs_json_text(planned->gencode), "min_driver", fs_json_text(planned->min_driver), "problem",
        fs_json_text(planned->problem), "fix", fs_json_text(planned->fix));
}

static json_t *build_json(const struct fs_build *build) {
    json_t *targets = json_array();
    FS_EACH(index, build->targets)
        json_array_append_new(targets, json_integer((json_int_t)*index));
    return json_pack("{so so so so ss ss}", "targets", targets, "toolkits",
                     toolkits_json(build->toolkits), "toolkit",
                     fs_json_version(build->toolkit->version), "gencode",
                     fs_json_texts(build->flags.gencode), "cmake", build->flags.cmake, "torch",
                     build->flags.torch);
}

void fs_plan_json(struct fs_page *page, const void *subject) {
    const struct fs_plan *plan = subject;
    /* A script that takes the top-level flags must never get ones that leave a target out. */
    const struct fs_build *whole = plan->whole ? plan->builds.items : &(struct fs_build){0};
    fs_json_begin(page, "plan");
    fs_json_field(page, "toolkits", toolkits_json(plan->toolkits));
    fs_json_field(page, "toolkit", fs_json_version(whole->toolkit ? whole->toolkit->version : 0));
    fs_json_field(page, "gencode", fs_json_texts(whole->flags.gencode));
    fs_json_field(page, "cmake", fs_json_text(whole->flags.cmake));
    fs_json_field(page, "torch", fs_json_text(whole->flags.torch));
    fs_json_begin_array(page, "targets");
    FS_EACH(planned, plan->targets)
        fs_json_item(page, target_json(planned));
    fs_json_end_array(page);
    fs_json_begin_array(page, "builds");
    FS_EACH(build, plan->builds)
        fs_json_item(page, build_json(build));
    fs_json_end_array(page);
    fs_json_end(page);
}

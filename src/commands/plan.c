#include "commands/plan.h"

#include "commands/plan_images.h"
#include "cuda/reach.h"

/* In the order in which a build meets them. */
enum obstacle { OBSTACLE_COMPILER, OBSTACLE_HOST, OBSTACLE_RUNTIME, OBSTACLE_NONE };

static enum obstacle obstacle_of(const struct fs_toolkit *toolkit, const struct fs_target *target,
                                 enum fs_build_host host) {
    struct fs_arch arch;
    if (!fs_toolkit_name_for(toolkit, (struct fs_arch){target->sm, target->suffix}, &arch))
        return OBSTACLE_COMPILER;
    if ((host == FS_BUILD_32_BIT && !toolkit->compiles_32_bit) ||
        (host == FS_BUILD_MACOS && !toolkit->macos))
        return OBSTACLE_HOST;
    return fs_driver_runs_runtime(&target->driver, toolkit->version) ? OBSTACLE_NONE
                                                                     : OBSTACLE_RUNTIME;
}

static bool lists(fs_toolkit_list toolkits, const struct fs_toolkit *toolkit) {
    FS_EACH(each, toolkits)
        if (*each == toolkit)
            return true;
    return false;
}

static fs_toolkit_list in_both(struct fs_arena *arena, fs_toolkit_list a, fs_toolkit_list b) {
    fs_toolkit_list both = {0};
    FS_EACH(toolkit, a)
        if (lists(b, *toolkit))
            *FS_PUSH(arena, both) = *toolkit;
    return both;
}

/* Whatever the toolkit. */
static bool cannot_run(struct fs_arena *arena, struct fs_planned_target *planned,
                       enum fs_build_host host) {
    const struct fs_target *target = planned->target;
    const struct fs_architecture *row = fs_architecture_find(target->sm);
    if (!row) {
        planned->problem = "no toolkit that fatscan knows compiles for it";
        planned->fix = fs_format(arena, "use %s, or rely on the PTX of an earlier GPU",
                                 fs_toolkit_range(arena, target->sm));
    } else if (host == FS_BUILD_32_BIT && !row->runs_32_bit) {
        planned->problem = "it runs no 32-bit programs";
        planned->fix = "build for a 64-bit host";
    } else if (!fs_driver_supports(&target->driver, target->sm)) {
        planned->problem =
            fs_format(arena, "its driver, %s, does not support it", target->driver.name);
        planned->fix = fs_format(arena, "use driver %s", fs_driver_range(arena, target->sm));
    }
    return planned->problem != NULL;
}

static void describe(struct fs_arena *arena, struct fs_planned_target *planned,
                     const struct fs_toolkit *toolkit, enum fs_build_host host) {
    const struct fs_target *target = planned->target;
    struct fs_label version = fs_version_label(toolkit->version);
    enum obstacle obstacle = obstacle_of(toolkit, target, host);
    const char *others =
        planned->toolkits.count
            ? fs_format(arena, "use CUDA %s", fs_toolkit_list_text(arena, planned->toolkits))
            : NULL;
    if (obstacle == OBSTACLE_COMPILER) {
        struct fs_arch arch = {target->sm, target->suffix};
        planned->problem = fs_format(arena, "CUDA %s says \"Unsupported gpu architecture '%s'\"",
                                     version.text, FS_ARCH_TEXT("compute_", arch));
        planned->fix = others ?: fs_format(arena, "use %s", fs_toolkit_range(arena, target->sm));
    } else if (obstacle == OBSTACLE_HOST) {
        planned->problem = fs_format(arena, "CUDA %s does not build %s programs", version.text,
                                     host == FS_BUILD_MACOS ? "macOS" : "32-bit");
        planned->fix = others ?: "build for 64-bit Linux or Windows";
    } else {
        planned->problem =
            fs_format(arena, "the runtime of CUDA %s will not start on its driver, %s",
                      version.text, target->driver.name);
        planned->fix =
            fs_format(arena, "%s%supdate the driver to %s", others ?: "", others ? ", or " : "",
                      fs_runtime_floor(arena, &target->driver, toolkit->version));
    }
}

static void study_target(struct fs_arena *arena, const struct fs_plan_request *request,
                         struct fs_planned_target *planned) {
    if (cannot_run(arena, planned, request->host))
        return;
    const struct fs_toolkit *closest = FS_NEWEST(fs_toolkits);
    enum obstacle furthest = OBSTACLE_COMPILER;
    FS_EACH(toolkit, fs_toolkits) {
        enum obstacle obstacle = obstacle_of(toolkit, planned->target, request->host);
        if (obstacle == OBSTACLE_NONE)
            *FS_PUSH(arena, planned->toolkits) = toolkit;
        closest = obstacle > furthest ? toolkit : closest;
        furthest = FS_MAX(furthest, obstacle);
    }
    if (request->toolkit ? !lists(planned->toolkits, request->toolkit) : !planned->toolkits.count)
        describe(arena, planned, request->toolkit ?: closest, request->host);
}

static void recommend(struct fs_arena *arena, const struct fs_plan *plan, struct fs_build *build) {
    fs_version ceiling = FS_NEWEST(fs_toolkits)->version;
    const char *limiter = NULL;
    fs_targets targets = {0};
    FS_EACH(index, build->targets) {
        const struct fs_target *target = plan->targets.items[*index].target;
        *FS_PUSH(arena, targets) = *target;
        if (fs_target_cuda(target) >= ceiling)
            continue;
        ceiling = fs_target_cuda(target);
        limiter = fs_format(arena, "the %sdriver of %s", target->driver.given ? "" : "latest ",
                            target->label);
    }
    build->toolkit = fs_toolkit_preferred(build->toolkits, targets);
    if (build->toolkit->version > ceiling)
        build->reason =
            fs_format(arena, "the closest to %s, which runs its SASS but not its PTX", limiter);
    else if (build->toolkit != *FS_NEWEST(build->toolkits))
        build->reason = fs_format(arena, "the newest that %s supports in full", limiter);
    else
        build->reason = "the newest of them";
}

static const char *oldest_driver(struct fs_arena *arena, const struct fs_target *target,
                                 const struct fs_toolkit *toolkit) {
    fs_drivers drivers = fs_drivers_for(arena, target->sm);
    FS_EACH(driver, drivers)
        if (fs_driver_runs_runtime(driver, toolkit->version))
            return driver->name;
    return target->driver.name;
}

static bool is_waiting(const struct fs_planned_target *planned) {
    return !planned->problem && !planned->gencode;
}

/* Each target's toolkits are a range, and the range that ends first gives the fewest builds. */
static const struct fs_toolkit *next_anchor(const struct fs_plan *plan) {
    const struct fs_toolkit *anchor = NULL;
    FS_EACH(planned, plan->targets)
        if (is_waiting(planned) && (!anchor || *FS_NEWEST(planned->toolkits) < anchor))
            anchor = *FS_NEWEST(planned->toolkits);
    return anchor ? plan->request->toolkit ?: anchor : NULL;
}

static void add_build(struct fs_arena *arena, struct fs_plan *plan,
                      const struct fs_toolkit *anchor) {
    struct fs_build build = {.toolkit = anchor};
    FS_EACH(planned, plan->targets) {
        if (!is_waiting(planned) || !lists(planned->toolkits, anchor))
            continue;
        build.toolkits = build.targets.count ? in_both(arena, build.toolkits, planned->toolkits)
                                             : planned->toolkits;
        *FS_PUSH(arena, build.targets) = (size_t)(planned - plan->targets.items);
        planned->build = plan->builds.count;
    }
    if (!plan->request->toolkit && build.toolkits.count)
        recommend(arena, plan, &build);
    fs_plan_images(arena, plan, &build);
    FS_EACH(index, build.targets) {
        struct fs_planned_target *planned = &plan->targets.items[*index];
        planned->min_driver = oldest_driver(arena, planned->target, build.toolkit);
    }
    *FS_PUSH(arena, plan->builds) = build;
}

struct fs_plan fs_plan(struct fs_arena *arena, const struct fs_plan_request *request) {
    struct fs_plan plan = {.request = request};
    FS_EACH(target, request->targets) {
        struct fs_planned_target *planned = FS_PUSH(arena, plan.targets);
        planned->target = target;
        study_target(arena, request, planned);
        plan.toolkits = plan.targets.count == 1 ? planned->toolkits
                                                : in_both(arena, plan.toolkits, planned->toolkits);
    }
    for (const struct fs_toolkit *anchor; (anchor = next_anchor(&plan));)
        add_build(arena, &plan, anchor);
    plan.whole = plan.builds.count == 1 && plan.builds.items[0].targets.count == plan.targets.count;
    return plan;
}

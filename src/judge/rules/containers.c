#include "judge/rules/containers.h"

#include "cuda/requirement.h"
#include "model/symbols.h"

#include <limits.h>
#include <stdlib.h>

enum { USES = FS_COMPAT_FORCED + 1 };

/* A container on one target. */
struct pairing {
    const struct fs_target *target;
    enum fs_acceptance takes_compat;
    struct fs_driver drivers[USES]; /* the container's own; without a name where there is none */
    const struct fs_driver *in_effect;
    size_t *floors; /* for each driver that a file may need, the host's oldest that gives it */
};

struct fs_container {
    const struct fs_file *first_file;
    const struct fs_file *drivers[USES]; /* by enum fs_compat_use */
    fs_strings requirements;
    struct pairing *pairings; /* by target */
};

/* Which of the container's own drivers is tried on one host, and with what result. */
struct outcome {
    enum fs_container_reason reason;
    enum fs_compat_use use;
};

/* How grave each reason is, and the error that CUDA gives. */
static const struct {
    enum fs_severity severity;
    enum fs_cuda_error error;
} effects[] = {
    [FS_CONTAINER_DRIVER_MAY_REFUSE_GPU] = {FS_SEVERITY_WARNING, FS_ERROR_COMPAT_NOT_SUPPORTED},
    [FS_CONTAINER_DRIVER_MAY_REFUSE_HOST] = {FS_SEVERITY_WARNING, FS_ERROR_DRIVER_MISMATCH},
    [FS_CONTAINER_DRIVER_REFUSES_GPU] = {FS_SEVERITY_ERROR, FS_ERROR_COMPAT_NOT_SUPPORTED},
    [FS_CONTAINER_DRIVER_REFUSES_HOST] = {FS_SEVERITY_ERROR, FS_ERROR_DRIVER_MISMATCH},
    [FS_CONTAINER_DRIVER_DROPPED_GPU] = {FS_SEVERITY_ERROR, FS_ERROR_NO_DEVICE},
    [FS_CONTAINER_DRIVER_IS_STUB] = {FS_SEVERITY_ERROR, FS_ERROR_STUB_LIBRARY},
};

/* The answer for the requirement that fares worst. */
static enum fs_acceptance starts(const struct fs_container *container,
                                 const struct fs_target *target, const struct fs_driver *host,
                                 const char **worst) {
    enum fs_acceptance least = FS_ACCEPTANCE_YES;
    FS_EACH(expression, container->requirements) {
        enum fs_acceptance answer = fs_requirement_met(*expression, target, host);
        if (worst && answer < least)
            *worst = *expression;
        least = FS_MIN(least, answer);
    }
    return least;
}

/* A Windows driver's number is mapped to no Linux branch, so no container's driver accepts it. */
static long branch_of(const struct fs_driver *driver) {
    long number = driver->name ? strtol(driver->name, NULL, 10) : 0;
    return number ?: LONG_MAX;
}

static enum fs_acceptance accepts_host(const struct fs_container *container,
                                       const struct fs_compat *compat,
                                       const struct fs_target *target,
                                       const struct fs_driver *host) {
    FS_EACH(base, compat->bases)
        if (*base == branch_of(host))
            return FS_ACCEPTANCE_YES;
    if (compat->bases.count)
        return FS_ACCEPTANCE_NO;
    /* Older drivers do not list the host branches that they accept, but NVIDIA's images do. */
    return container->requirements.count && starts(container, target, host, NULL)
               ? FS_ACCEPTANCE_YES
               : FS_ACCEPTANCE_PERHAPS;
}

/* Above 0 if the container's driver is the newer. A host named only by its branch may be equal. */
static int compare_with_host(const struct fs_driver *own, const struct fs_driver *host) {
    if (branch_of(own) != branch_of(host))
        return FS_ORDER(branch_of(own), branch_of(host));
    return strchr(host->name, '.') ? strverscmp(own->name, host->name) : 0;
}

static enum fs_container_reason try_driver(const struct fs_container *container,
                                           const struct pairing *pairing, enum fs_compat_use use,
                                           const struct fs_driver *host) {
    const struct fs_file *file = container->drivers[use];
    const struct fs_driver *own = &pairing->drivers[use];
    if (file && file->symbols && file->symbols->is_stub_driver)
        return FS_CONTAINER_DRIVER_IS_STUB;
    if (!file || !own->name || host->jetpack)
        return FS_CONTAINER_DRIVER_IS_IDLE;
    int order = compare_with_host(own, host);
    if (order < 0 && use == FS_COMPAT_FORCED)
        return FS_CONTAINER_DRIVER_REFUSES_HOST;
    /* Without a list of accepted hosts, NVIDIA's container runtime compares only the branches. */
    if (order <= 0 || (use == FS_COMPAT_OFFERED && !file->compat.bases.count &&
                       branch_of(own) == branch_of(host)))
        return FS_CONTAINER_DRIVER_IS_IDLE;
    enum fs_acceptance base = accepts_host(container, &file->compat, pairing->target, host);
    if (base == FS_ACCEPTANCE_NO)
        return use == FS_COMPAT_FORCED || use == FS_COMPAT_INSTALLED
                   ? FS_CONTAINER_DRIVER_REFUSES_HOST
                   : FS_CONTAINER_DRIVER_IS_PASSED_OVER;
    if (pairing->takes_compat == FS_ACCEPTANCE_NO)
        return FS_CONTAINER_DRIVER_REFUSES_GPU;
    if (!fs_driver_supports(own, pairing->target->sm))
        return FS_CONTAINER_DRIVER_DROPPED_GPU;
    if (pairing->takes_compat == FS_ACCEPTANCE_PERHAPS)
        return FS_CONTAINER_DRIVER_MAY_REFUSE_GPU;
    return base == FS_ACCEPTANCE_YES ? FS_CONTAINER_DRIVER_LIFTS
                                     : FS_CONTAINER_DRIVER_MAY_REFUSE_HOST;
}

static struct outcome outcome_on(const struct fs_container *container,
                                 const struct pairing *pairing, const struct fs_driver *host) {
    struct outcome outcome = {0};
    for (enum fs_compat_use use = FS_COMPAT_FORCED; use != FS_COMPAT_UNUSED; use--) {
        enum fs_container_reason reason = try_driver(container, pairing, use, host);
        bool fails_its_test = use == FS_COMPAT_TESTED && effects[reason].error;
        if (reason == FS_CONTAINER_DRIVER_IS_IDLE || fails_its_test)
            continue;
        outcome = (struct outcome){reason, use};
        if (reason != FS_CONTAINER_DRIVER_IS_PASSED_OVER)
            break;
    }
    return outcome;
}

/* These observations have no file: they hold whichever of the container's files count. */
static void judge_driver(struct fs_judge *judge, const struct fs_container *container,
                         size_t target) {
    struct pairing *pairing = &container->pairings[target];
    const struct fs_driver *host = &pairing->target->driver;
    struct outcome outcome = outcome_on(container, pairing, host);
    const struct fs_driver *own = &pairing->drivers[outcome.use];
    pairing->in_effect = outcome.reason == FS_CONTAINER_DRIVER_LIFTS ? own : host;
    if (outcome.reason == FS_CONTAINER_DRIVER_IS_IDLE)
        return;
    bool is_stub = outcome.reason == FS_CONTAINER_DRIVER_IS_STUB;
    enum fs_severity severity = effects[outcome.reason].severity;
    fs_judge_add(
        judge, NULL, target,
        (struct fs_statement){
            .rule = is_stub ? FS_RULE_STUB_DRIVER : FS_RULE_COMPAT_DRIVER,
            .severity = severity,
            .verdict = severity == FS_SEVERITY_ERROR ? FS_VERDICT_FAILS : FS_VERDICT_NO_CODE,
            .topic = FS_TOPIC_CONTAINERS,
            .containers = {outcome.reason, container->drivers[outcome.use], .own_cuda = own->cuda},
            .errors = {effects[outcome.reason].error},
            .names_gpus = !is_stub,
            .judged_driver = is_stub ? NULL : host});
}

static void judge_requirements(struct fs_judge *judge, const struct fs_container *container,
                               size_t index) {
    const struct fs_target *target = container->pairings[index].target;
    const char *expression = "";
    enum fs_acceptance answer = starts(container, target, &target->driver, &expression);
    if (answer == FS_ACCEPTANCE_YES)
        return;
    const fs_drivers *drivers = &judge->report->targets.items[index].drivers;
    struct fs_demand demand = {0};
    for (size_t i = drivers->count;
         i-- && starts(container, target, &drivers->items[i], NULL) == FS_ACCEPTANCE_YES;)
        demand.cuda = drivers->items[i].cuda;
    bool fails = answer == FS_ACCEPTANCE_NO;
    fs_judge_add(
        judge, NULL, index,
        (struct fs_statement){.rule = FS_RULE_RUNTIME_TOO_NEW,
                              .severity = fails ? FS_SEVERITY_ERROR : FS_SEVERITY_WARNING,
                              .verdict = fails ? FS_VERDICT_FAILS : FS_VERDICT_NO_CODE,
                              .topic = FS_TOPIC_CONTAINERS,
                              .containers.reason = fs_requirement_is_valid(expression)
                                                       ? FS_CONTAINER_REQUIREMENT_IS_UNMET
                                                       : FS_CONTAINER_REQUIREMENT_IS_INVALID,
                              .demand = demand,
                              .names_gpus = true,
                              .judged_driver = &target->driver,
                              .containers.image = container->first_file->place->tree,
                              .containers.requirement = expression});
}

static size_t *find_floors(struct fs_arena *arena, const struct fs_container *container,
                           const struct pairing *pairing, fs_drivers drivers) {
    size_t *floors = FS_NEW(arena, size_t, drivers.count + 1);
    size_t served = 0;
    FS_EACH(host, drivers) {
        struct outcome outcome = outcome_on(container, pairing, host);
        if (effects[outcome.reason].error ||
            starts(container, pairing->target, host, NULL) != FS_ACCEPTANCE_YES)
            continue;
        bool lifts = outcome.reason == FS_CONTAINER_DRIVER_LIFTS;
        long level = (lifts ? &pairing->drivers[outcome.use] : host)->branch->number;
        while (served < drivers.count && drivers.items[served].branch->number <= level)
            floors[served++] = (size_t)(host - drivers.items);
    }
    while (served <= drivers.count)
        floors[served++] = drivers.count;
    return floors;
}

static void pair_with(struct fs_arena *arena, const struct fs_container *container,
                      const struct fs_target *target, struct pairing *pairing) {
    pairing->target = target;
    pairing->takes_compat = fs_takes_compat_driver(target);
    for (size_t use = 0; use < USES; use++) {
        const struct fs_file *file = container->drivers[use];
        struct fs_error ignored;
        if (file && file->compat.version &&
            !fs_driver_parse(arena, file->compat.version, target->sm, &pairing->drivers[use],
                             &ignored))
            pairing->drivers[use].name = NULL;
    }
}

static void judge_container(struct fs_judge *judge, struct fs_container *container) {
    struct fs_arena *arena = judge->arena;
    container->requirements =
        fs_requirements_in(arena, container->first_file->place->tree->environment);
    container->pairings = FS_NEW(arena, struct pairing, judge->request->targets.count);
    for (size_t i = 0; i < judge->request->targets.count; i++) {
        struct pairing *pairing = &container->pairings[i];
        pair_with(arena, container, &judge->request->targets.items[i], pairing);
        pairing->floors =
            find_floors(arena, container, pairing, judge->report->targets.items[i].drivers);
        judge_driver(judge, container, i);
        judge_requirements(judge, container, i);
    }
}

void fs_judge_containers(struct fs_judge *judge) {
    FS_AUTO_MAP struct fs_map by_tree = {0};
    FS_ARRAY(struct fs_container *) containers = {0};
    judge->containers = FS_NEW(judge->arena, struct fs_container *, judge->inventory->files.count);
    FS_EACH(file, judge->inventory->files) {
        const struct fs_tree *tree = (*file)->place->tree;
        if (!tree || !tree->is_container)
            continue;
        void **slot = fs_map_slot(&by_tree, FS_KEY(tree));
        if (!*slot)
            *slot = *FS_PUSH(judge->arena, containers) =
                FS_NEW(judge->arena, struct fs_container, 1);
        struct fs_container *container = judge->containers[(*file)->index] = *slot;
        container->first_file = container->first_file ?: *file;
        if ((*file)->compat.use)
            container->drivers[(*file)->compat.use] = *file;
    }
    FS_EACH(container, containers)
        judge_container(judge, *container);
    for (size_t file = 0; file < judge->inventory->files.count; file++)
        for (size_t i = 0; judge->containers[file] && i < judge->request->targets.count; i++)
            judge->notes[file][i].driver = judge->containers[file]->pairings[i].in_effect;
}

size_t fs_host_driver_floor(const struct fs_judge *judge, const struct fs_file *file, size_t target,
                            size_t needed) {
    const struct fs_container *container = judge->containers[file->index];
    return container ? container->pairings[target].floors[needed] : needed;
}

void fs_identify_containers(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_containers *about = &says->containers;
    FS_IDENTIFY(&identity->cause, about->reason);
    FS_IDENTIFY(&identity->cause, about->own_driver);
    FS_IDENTIFY(&identity->cause, about->image);
    fs_identify_text(&identity->cause, about->requirement);
    FS_IDENTIFY(&identity->detail, about->own_cuda);
}

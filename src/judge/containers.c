/* What a container image asks of the host's driver, and what its own driver makes up for. */
#include "base/map.h"
#include "cuda/requirement.h"
#include "judge/surroundings.h"

#include <limits.h>
#include <stdlib.h>

enum { BASES_SHOWN = 8, CONDITION_BYTES = 60 };

/* What comes of an image's user-mode driver on one host. */
enum outcome {
    OUTCOME_IDLE,
    OUTCOME_PASSED_OVER, /* the host's branch is not one of its bases */
    OUTCOME_LIFTS,
    OUTCOME_UNSURE_OF_GPU,
    OUTCOME_UNSURE_OF_BASE,
    /* With the rest, CUDA does not start. */
    OUTCOME_WRONG_GPU,
    OUTCOME_WRONG_BASE,
    OUTCOME_DROPPED_GPU,
};

/* An image on one target. */
struct pairing {
    const struct fs_target *target;
    enum fs_answer takes_compat;
    struct fs_driver compat;
    const struct fs_driver *in_effect;
    size_t *floors; /* for each driver that a file may need, the host's oldest that gives it */
};

struct fs_container {
    const struct fs_tree *tree;
    const struct fs_file *driver; /* NULL if it brings none that would be loaded */
    fs_strings requirements;
    struct pairing *pairings; /* by target */
};

/* The answer for the requirement that fares worst. */
static enum fs_answer starts(const struct fs_container *container, const struct fs_target *target,
                             const struct fs_driver *host, const char **worst) {
    enum fs_answer least = FS_ANSWER_YES;
    FS_EACH(expression, container->requirements) {
        enum fs_answer answer = fs_requirement_met(*expression, target, host);
        if (worst && answer < least)
            *worst = *expression;
        least = FS_MIN(least, answer);
    }
    return least;
}

/* A Windows number stays as it is, and so matches no base. */
static long branch_of(const struct fs_driver *driver) {
    long number = driver->name ? strtol(driver->name, NULL, 10) : 0;
    return number ?: LONG_MAX;
}

static enum fs_answer accepts_base(const struct fs_container *container,
                                   const struct pairing *pairing, const struct fs_driver *host) {
    const struct fs_compat *compat = &container->driver->compat;
    FS_EACH(base, compat->bases)
        if (*base == branch_of(host))
            return FS_ANSWER_YES;
    if (compat->bases.count)
        return FS_ANSWER_NO;
    /* Older drivers do not list their bases, but NVIDIA's images do, as requirements. */
    return container->requirements.count && starts(container, pairing->target, host, NULL)
               ? FS_ANSWER_YES
               : FS_ANSWER_PERHAPS;
}

static enum outcome outcome_on(const struct fs_container *container, const struct pairing *pairing,
                               const struct fs_driver *host) {
    if (!container->driver || !pairing->compat.name || host->jetpack)
        return OUTCOME_IDLE;
    bool forced = container->driver->compat.use == FS_COMPAT_FORCED;
    long own = branch_of(&pairing->compat);
    if (branch_of(host) > own || strverscmp(host->name, pairing->compat.name) > 0)
        return forced ? OUTCOME_WRONG_BASE : OUTCOME_IDLE;
    if (branch_of(host) == own)
        return OUTCOME_IDLE;
    enum fs_answer base = accepts_base(container, pairing, host);
    if (base == FS_ANSWER_NO)
        return forced ? OUTCOME_WRONG_BASE : OUTCOME_PASSED_OVER;
    if (pairing->takes_compat == FS_ANSWER_NO)
        return OUTCOME_WRONG_GPU;
    if (!fs_driver_supports(&pairing->compat, pairing->target->sm))
        return OUTCOME_DROPPED_GPU;
    if (pairing->takes_compat == FS_ANSWER_PERHAPS)
        return OUTCOME_UNSURE_OF_GPU;
    return base == FS_ANSWER_YES ? OUTCOME_LIFTS : OUTCOME_UNSURE_OF_BASE;
}

static const char *bases_text(struct fs_arena *arena, const struct fs_compat *compat) {
    return fs_enumerate(arena, fs_numbers_texts(arena, compat->bases), BASES_SHOWN);
}

static struct fs_statement describe(struct fs_arena *arena, const struct fs_container *container,
                                    const struct pairing *pairing, enum outcome outcome) {
    const char *host = fs_driver_phrase(arena, &pairing->target->driver);
    const char *host_driver =
        fs_format(arena, "use driver %ld or later", branch_of(&pairing->compat));
    const char *remove = "remove the image's cuda-compat package";
    bool forced = container->driver->compat.use == FS_COMPAT_FORCED;
    struct fs_statement fact = {.after = "",
                                .fix = forced
                                           ? "take its folder out of the image's LD_LIBRARY_PATH "
                                             "and ld.so.conf"
                                           : fs_format(arena, "%s, or %s", host_driver, remove)};
    switch (outcome) {
    case OUTCOME_LIFTS:
        return (struct fs_statement){.before = fs_format(arena, "lifts %s to CUDA %s on ", host,
                                                         FS_VERSION_TEXT(pairing->compat.cuda)),
                                     .after = ""};
    case OUTCOME_PASSED_OVER:
        return (struct fs_statement){.before = fs_format(arena, "is not used with %s on ", host),
                                     .after =
                                         fs_format(arena, "; it works with %s",
                                                   bases_text(arena, &container->driver->compat))};
    case OUTCOME_UNSURE_OF_BASE:
        fact.before = fs_format(arena, "does not say whether it works with %s on ", host);
        fact.errors[0] = FS_ERROR_DRIVER_MISMATCH;
        break;
    case OUTCOME_UNSURE_OF_GPU:
        fact.before = fs_format(arena, "replaces %s, which works only on some models of ", host);
        fact.after = "; fatscan does not count on it";
        fact.errors[0] = FS_ERROR_COMPAT_NOT_SUPPORTED;
        fact.fix = fs_format(arena, "name a data-centre model as the target, %s", fact.fix);
        break;
    case OUTCOME_WRONG_GPU:
        fact.before = fs_format(arena, "replaces %s, and refuses the consumer GPU ", host);
        fact.errors[0] = FS_ERROR_COMPAT_NOT_SUPPORTED;
        break;
    case OUTCOME_DROPPED_GPU:
        fact.before = fs_format(arena, "replaces %s, and no longer supports ", host);
        fact.errors[0] = FS_ERROR_NO_DEVICE;
        fact.fix = remove;
        break;
    default:
        fact.before =
            fs_format(arena, "is first on the library path, and cannot work with %s on ", host);
        fact.errors[0] = FS_ERROR_DRIVER_MISMATCH;
    }
    fact.severity = outcome >= OUTCOME_WRONG_GPU ? FS_SEVERITY_ERROR : FS_SEVERITY_WARNING;
    fact.verdict = outcome >= OUTCOME_WRONG_GPU ? FS_VERDICT_FAILS : FS_VERDICT_NO_CODE;
    return fact;
}

/* These facts have no file: they hold whichever of the image's files count. */
static void judge_driver(struct fs_judge *judge, const struct fs_container *container,
                         size_t target) {
    struct pairing *pairing = &container->pairings[target];
    enum outcome outcome = outcome_on(container, pairing, &pairing->target->driver);
    pairing->in_effect = outcome == OUTCOME_LIFTS ? &pairing->compat : &pairing->target->driver;
    if (!container->driver || outcome == OUTCOME_IDLE)
        return;
    struct fs_statement fact = describe(judge->arena, container, pairing, outcome);
    fact.rule = FS_RULE_COMPAT_DRIVER;
    fact.before = fs_format(judge->arena, "%s %s", container->driver->place->path, fact.before);
    fs_judge_add(judge, NULL, target, fact);
}

static void judge_requirements(struct fs_judge *judge, const struct fs_container *container,
                               size_t target) {
    struct fs_arena *arena = judge->arena;
    const struct pairing *pairing = &container->pairings[target];
    const struct fs_driver *host = &pairing->target->driver;
    const char *expression = "";
    enum fs_answer answer = starts(container, pairing->target, host, &expression);
    if (answer == FS_ANSWER_YES)
        return;
    /* The runtime too quotes only the first alternative. */
    expression += strspn(expression, " ");
    int length = (int)FS_MIN(strcspn(expression, " "), CONDITION_BYTES);
    const char *fix = "run it with -e NVIDIA_DISABLE_REQUIRE=1 if nothing else fails";
    const fs_drivers *drivers = &judge->report->targets.items[target].drivers;
    const struct fs_driver *oldest = NULL;
    for (size_t i = drivers->count;
         i-- && starts(container, pairing->target, &drivers->items[i], NULL) == FS_ANSWER_YES;)
        oldest = &drivers->items[i];
    if (oldest)
        fix = fs_format(arena, "use %s or later, or %s", fs_driver_phrase(arena, oldest), fix);
    bool fails = answer == FS_ANSWER_NO;
    bool is_valid = fs_requirement_is_valid(expression);
    fs_judge_add(judge, NULL, target,
                 (struct fs_statement){
                     .rule = FS_RULE_RUNTIME_TOO_NEW,
                     .severity = fails ? FS_SEVERITY_ERROR : FS_SEVERITY_WARNING,
                     .verdict = fails ? FS_VERDICT_FAILS : FS_VERDICT_NO_CODE,
                     .before = fs_format(
                         arena, "%s has NVIDIA_REQUIRE_CUDA \"%.*s%s\", and %s not start on ",
                         container->tree->path, length, expression,
                         expression[length] ? " ..." : "", fails ? "will" : "may"),
                     .after = fs_format(arena, " with %s (\"%s\")", fs_driver_phrase(arena, host),
                                        is_valid ? "unsatisfied condition" : "invalid expression"),
                     .fix = is_valid ? fix : "correct the image's NVIDIA_REQUIRE_ variables"});
}

static size_t *find_floors(struct fs_arena *arena, const struct fs_container *container,
                           const struct pairing *pairing, fs_drivers drivers) {
    size_t *floors = FS_NEW(arena, size_t, drivers.count + 1);
    size_t served = 0;
    FS_EACH(host, drivers) {
        enum outcome outcome = outcome_on(container, pairing, host);
        if (outcome >= OUTCOME_UNSURE_OF_GPU ||
            starts(container, pairing->target, host, NULL) != FS_ANSWER_YES)
            continue;
        long level = (outcome == OUTCOME_LIFTS ? &pairing->compat : host)->branch->number;
        while (served < drivers.count && drivers.items[served].branch->number <= level)
            floors[served++] = (size_t)(host - drivers.items);
    }
    while (served <= drivers.count)
        floors[served++] = drivers.count;
    return floors;
}

static void judge_container(struct fs_judge *judge, struct fs_container *container) {
    struct fs_arena *arena = judge->arena;
    container->requirements = fs_requirements_in(arena, container->tree->environment);
    container->pairings = FS_NEW(arena, struct pairing, judge->request->targets.count);
    for (size_t i = 0; i < judge->request->targets.count; i++) {
        struct pairing *pairing = &container->pairings[i];
        pairing->target = &judge->request->targets.items[i];
        pairing->takes_compat = fs_takes_compat_driver(pairing->target);
        struct fs_error ignored;
        if (container->driver && !fs_driver_parse(arena, container->driver->compat.version,
                                                  pairing->target->sm, &pairing->compat, &ignored))
            pairing->compat.name = NULL;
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
        container->tree = tree;
        if ((*file)->compat.use > (container->driver ? container->driver->compat.use : 0))
            container->driver = *file;
    }
    FS_EACH(container, containers)
        judge_container(judge, *container);
}

const struct fs_driver *fs_driver_in_effect(const struct fs_judge *judge,
                                            const struct fs_file *file, size_t target) {
    const struct fs_container *container = judge->containers[file->index];
    return container ? container->pairings[target].in_effect
                     : &judge->request->targets.items[target].driver;
}

size_t fs_host_driver_floor(const struct fs_judge *judge, const struct fs_file *file, size_t target,
                            size_t needed) {
    const struct fs_container *container = judge->containers[file->index];
    return container ? container->pairings[target].floors[needed] : needed;
}

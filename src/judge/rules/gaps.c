/*
 * Decides whether each gap, which is a kernel that will not work, is an error: first by what the
 * host code shows, then by the assumptions. docs/maintainers/judging.md describes the steps.
 */
#include "judge/rules/gaps.h"

#include "cuda/load.h"
#include "cuda/releases.h"
#include "judge/excuses/exemptions.h"
#include "judge/rules/picks.h"
#include "judge/support/support.h"

/* If no kernel of a file works, launches are followed only for up to this many gaps. */
enum { MOST_QUESTIONS_OF_FAILING_FILE = 500 };

/* A file's code on one target. */
struct weighing {
    struct fs_code_view view;
    const struct fs_exemption **set_aside; /* by unit: the assumption that it is never loaded */
    /* Some kernel works. Linked-in libraries count only if the file's own code has no gaps. */
    bool has_real_kernel;
    bool anything_runs;
    bool awaits_newer_driver; /* some unit would load there */
};

/* Gaps that are reported together, in one statement. */
struct group {
    struct fs_statement says;
    const struct fs_exemption *assumed;
    fs_subjects subjects;
};
typedef FS_ARRAY(struct group) groups;

static bool has_gap_in_own_code(const struct weighing *weighing) {
    const struct fs_support *support = weighing->view.support;
    FS_EACH(gap, support->gaps) {
        size_t unit = gap->load->unit->index;
        if (!weighing->set_aside[unit] && !weighing->view.profile->units[unit].is_linked_in)
            return true;
    }
    return false;
}

static bool gives_variables(const struct fs_load *load) {
    const struct fs_content *content = fs_image_content(load->image);
    return load->outcome == FS_LOAD_SUCCEEDS && content && content->module.has_variables &&
           !content->definitions.count;
}

static struct weighing weighing_of(struct fs_arena *arena, const struct fs_profile *profile,
                                   const struct fs_support *support) {
    const struct fs_file *file = profile->file;
    struct weighing weighing = {.view = fs_code_view_of(arena, profile, support),
                                .set_aside =
                                    FS_NEW(arena, const struct fs_exemption *, file->units.count)};
    FS_EACH(unit, file->units)
        if (support->loads[unit->index].is_relevant)
            weighing.set_aside[unit->index] = fs_assumption_for(&(struct fs_excuse_query){
                FS_SCOPE_UNIT, profile, &weighing.view, .load = &support->loads[unit->index]});
    bool wants_own = has_gap_in_own_code(&weighing);
    FS_EACH(unit, file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        if (!load->is_relevant || weighing.set_aside[unit->index] ||
            (wants_own && profile->units[unit->index].is_linked_in))
            continue;
        weighing.has_real_kernel |= fs_load_gives_kernels(load);
        weighing.awaits_newer_driver |= fs_load_is(load, FS_LOAD_NEEDS_DRIVER);
        weighing.anything_runs |= gives_variables(load) || fs_load_is(load, FS_LOAD_IS_UNKNOWN);
    }
    weighing.anything_runs |= weighing.has_real_kernel;
    return weighing;
}

static struct fs_launch_question question_of(const struct fs_support *support,
                                             const struct fs_gap *gap) {
    return (struct fs_launch_question){
        gap->load->unit->index, gap->kernel ? gap->kernel->symbol : NULL, support->site.sm,
        .cannot_load = gap->gets != FS_GETS_STUB,
        .virtual_sm = gap->gets == FS_GETS_STUB ? fs_image_virtual_sm(gap->load->image) : 0};
}

/* Code in a data section is loaded by the program's own logic, which is not followed. */
static bool can_be_followed(const struct fs_gap *gap) {
    const struct fs_unit *unit = gap->load->unit;
    return unit->role != FS_ROLE_OTHER && unit->host_bits && gap->gets != FS_GETS_UNKNOWN;
}

/* NULL where the host code was not followed for it. */
static const struct fs_route *route_of(const struct fs_support *support, const struct fs_gap *gap) {
    const struct fs_file *file = support->site.file;
    return can_be_followed(gap)
               ? fs_deciding_route(file, fs_route_find(file, question_of(support, gap)))
               : NULL;
}

/*
 * Most units register a few variables from headers. A gap in those is reported only if host code
 * surely uses them, or if the unit has no kernels to report instead.
 */
static bool is_told_by_its_kernels(const struct fs_gap *gap, const struct fs_route *route) {
    if (gap->kernel || (route && route->reach == FS_REACH_REACHED))
        return false;
    FS_EACH(kernel, gap->load->unit->kernels)
        if (!kernel->is_probe)
            return true;
    return false;
}

static bool has_lto_image(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (image->entry.kind == FS_IMAGE_LTO)
            return true;
    return false;
}

static struct fs_statement describe_load(const struct fs_driver *driver,
                                         const struct fs_load *load) {
    const struct fs_unit *unit = load->unit;
    struct fs_statement says = {
        .rule = fs_load_traits_of(load->outcome)->rule,
        .undecided = fs_load_is(load, FS_LOAD_IS_UNKNOWN),
        .topic = FS_TOPIC_GAPS,
        .gaps = {FS_GAP_DOES_NOT_LOAD, load->outcome, .was_pruned = !unit->images.count,
                 .is_of_lto = unit->role == FS_ROLE_RELOCATABLE && has_lto_image(unit)}};
    fs_load_errors(load, says.errors);
    if (load->relinks && load->outcome == FS_LOAD_PTX_TOO_NEW)
        says.rule = FS_RULE_DEVICE_LINK_FAILS;
    if (fs_load_is(load, FS_LOAD_NEEDS_DRIVER))
        says.demand = load->demand;
    else
        says.gaps.image = load->image;
    if (fs_load_is(load, FS_LOAD_NEEDS_DRIVER) || load->outcome == FS_LOAD_PTX_NOT_ASCII)
        says.judged_driver = driver;
    return says;
}

static struct fs_statement describe_gap(const struct fs_driver *driver, const struct fs_gap *gap) {
    if (gap->load->outcome != FS_LOAD_SUCCEEDS)
        return describe_load(driver, gap->load);
    if (gap->gets == FS_GETS_MISSING)
        return (struct fs_statement){.rule = FS_RULE_KERNEL_MISSING,
                                     .topic = FS_TOPIC_GAPS,
                                     .gaps.reason = FS_GAP_IS_MISSING,
                                     .errors = {FS_ERROR_SYMBOL_NOT_FOUND}};
    return (struct fs_statement){.rule = FS_RULE_STUB_KERNEL,
                                 .topic = FS_TOPIC_GAPS,
                                 .gaps.reason = FS_GAP_IS_STUB,
                                 .gaps.stub_image = gap->stub_image,
                                 .gaps.real_image = gap->real_image,
                                 .gaps.stub_kinds = 1U << gap->stub};
}

static bool are_alike(const struct group *group, const struct fs_statement *says,
                      const struct fs_exemption *assumed) {
    const struct fs_statement *other = &group->says;
    return group->assumed == assumed && other->gaps.reason == says->gaps.reason &&
           other->gaps.load == says->gaps.load && other->rule == says->rule &&
           other->severity == says->severity && other->verdict == says->verdict &&
           other->gaps.was_pruned == says->gaps.was_pruned &&
           other->gaps.is_of_lto == says->gaps.is_of_lto;
}

static void add_error(struct fs_statement *says, unsigned error) {
    if (error && says->errors[0] != error)
        says->errors[says->errors[0] != 0] = error;
}

static void add_to_group(struct fs_arena *arena, groups *all, struct fs_statement says,
                         const struct fs_exemption *assumed, struct fs_subject subject) {
    struct group *group = NULL;
    FS_EACH(each, *all)
        group = are_alike(each, &says, assumed) ? each : group;
    if (!group) {
        group = FS_PUSH(arena, *all);
        *group = (struct group){says, .assumed = assumed};
    }
    group->says.demand = fs_demand_join(group->says.demand, says.demand);
    group->says.gaps.stub_kinds |= says.gaps.stub_kinds;
    if (!group->says.gaps.real_image && says.gaps.real_image) {
        group->says.gaps.stub_image = says.gaps.stub_image;
        group->says.gaps.real_image = says.gaps.real_image;
    }
    add_error(&group->says, says.errors[0]);
    *FS_PUSH(arena, group->subjects) = subject;
}

/* If a published kernel were empty on every GPU by mistake, its users would have noticed. */
static bool may_be_empty_on_purpose(const struct weighing *weighing, const struct fs_gap *gap) {
    return gap->is_empty_everywhere && weighing->view.profile->is_third_party &&
           !weighing->view.profile->is_strict &&
           FS_SM_MAJOR(fs_image_virtual_sm(gap->load->image)) >=
               FS_SM_MAJOR(weighing->view.support->site.sm);
}

/* A refused image, or a known library on a GPU that it lacks, is an error in anybody's code. */
static bool may_be_exception(const struct fs_profile *profile, const struct fs_gap *gap) {
    return profile->is_third_party && !profile->is_strict &&
           !profile->units[gap->load->unit->index].library && gap->gets != FS_GETS_UNKNOWN &&
           (gap->load->outcome == FS_LOAD_SUCCEEDS || fs_load_is(gap->load, FS_LOAD_LACKS_CODE));
}

/*
 * Nothing excuses a gap in a file where no kernel works. But if an old driver is the cause of that,
 * the units for other GPUs can still be excused, so that only the driver is reported.
 */
static bool is_open_to_excuse(const struct weighing *weighing, const struct fs_gap *gap) {
    bool is_beside_the_cause =
        weighing->awaits_newer_driver && fs_load_is(gap->load, FS_LOAD_LACKS_CODE);
    return (weighing->has_real_kernel || is_beside_the_cause) &&
           !weighing->view.profile->is_strict && gap->gets != FS_GETS_UNKNOWN;
}

/* `reached` is the route by which host code surely comes to the gap, or NULL. */
static const struct fs_exemption *assumption_for(struct weighing *weighing,
                                                 const struct fs_gap *gap,
                                                 const struct fs_route *reached) {
    if (may_be_empty_on_purpose(weighing, gap))
        return &fs_empty_on_purpose;
    if (!is_open_to_excuse(weighing, gap))
        return NULL;
    return fs_assumption_for(&(struct fs_excuse_query){
        FS_SCOPE_GAP, weighing->view.profile, &weighing->view, gap->load, gap, .route = reached});
}

static struct fs_statement describe_assumed(const struct fs_driver *driver,
                                            const struct fs_gap *gap) {
    struct fs_statement says = describe_gap(driver, gap);
    bool has_no_image = gap->gets == FS_GETS_NONE;
    return (struct fs_statement){
        .rule = has_no_image ? FS_RULE_SPECIALISED_UNIT : says.rule,
        .topic = FS_TOPIC_GAPS,
        .gaps = {says.gaps.reason, .load = has_no_image ? FS_LOAD_NO_IMAGE : says.gaps.load},
        .names_gpus = true,
        .demand = says.demand,
        .judged_driver = says.judged_driver};
}

static struct fs_statement describe_error(const struct fs_driver *driver,
                                          const struct weighing *weighing,
                                          const struct fs_gap *gap) {
    struct fs_statement says = describe_gap(driver, gap);
    says.names_gpus = true;
    says.severity = FS_SEVERITY_ERROR;
    says.verdict = weighing->anything_runs ? FS_VERDICT_PARTIAL : FS_VERDICT_FAILS;
    says.verdict = says.undecided ? FS_VERDICT_UNKNOWN : says.verdict;
    if (gap->stub == FS_STUB_TRAPS || gap->stub == FS_STUB_ASSERTS)
        says.errors[0] = gap->stub == FS_STUB_TRAPS ? FS_ERROR_LAUNCH_FAILURE : FS_ERROR_ASSERT;
    return says;
}

static void weigh_gap(const struct fs_case *on, struct weighing *weighing, const struct fs_gap *gap,
                      groups *all) {
    const struct fs_route *route = route_of(weighing->view.support, gap);
    if (is_told_by_its_kernels(gap, route))
        return;
    bool is_open = is_open_to_excuse(weighing, gap);
    if (is_open && route && fs_route_is_never_taken(route)) {
        struct fs_result *result = fs_judge_result(on->judge, on->file, on->target_index);
        *FS_PUSH(on->arena, result->unlaunched) = (struct fs_unlaunched){gap, route->reach};
        return;
    }
    struct fs_subject subject = {
        gap->load->unit, gap->kernel, route && route->reach == FS_REACH_REACHED ? route : NULL,
        .is_undecided = is_open && (!route || route->reach == FS_REACH_UNDECIDED),
        .doubt = route ? route->doubt : FS_DOUBT_NOT_FOLLOWED};
    const struct fs_exemption *assumed = assumption_for(weighing, gap, subject.route);
    if (assumed)
        add_to_group(on->arena, all, describe_assumed(on->driver, gap), assumed, subject);
    else
        add_to_group(on->arena, all, describe_error(on->driver, weighing, gap),
                     may_be_exception(weighing->view.profile, gap) ? &fs_package_chooses : NULL,
                     subject);
}

/* Excused code in data sections gets no note, as there is too much. `fatscan list` shows it. */
static void note_set_aside(const struct fs_case *on, const struct weighing *weighing, groups *all) {
    struct fs_statement says = {.rule = FS_RULE_SPECIALISED_UNIT,
                                .topic = FS_TOPIC_GAPS,
                                .gaps.reason = FS_GAP_IS_NOT_COMPILED,
                                .names_gpus = true};
    FS_EACH(unit, on->file->units)
        if (weighing->set_aside[unit->index] && unit->role != FS_ROLE_OTHER)
            add_to_group(on->arena, all, says, weighing->set_aside[unit->index],
                         (struct fs_subject){.unit = unit});
}

static void judge_on_target(const struct fs_case *on, const struct fs_support *support) {
    struct weighing weighing =
        weighing_of(on->arena, &on->judge->profiles[on->file->index], support);
    on->judge->notes[on->file->index][on->target_index].set_aside = weighing.set_aside;
    groups all = {0};
    FS_EACH(gap, support->gaps)
        if (!weighing.set_aside[gap->load->unit->index])
            weigh_gap(on, &weighing, gap, &all);
    note_set_aside(on, &weighing, &all);
    FS_EACH(group, all)
        fs_case_add_about(on, group->says, group->subjects, group->assumed);
    fs_record_picks(on, support, weighing.set_aside);
    fs_code_view_deinit(&weighing.view);
}

/* Many drivers of a fleet load the same images, so they share one support table. */
static const struct fs_support *shared_support(const struct fs_case *on, struct fs_map *known) {
    const struct fs_driver *driver = on->driver;
    const int key[] = {on->target->sm,     driver->cuda,           driver->max_ptx,
                       driver->reads_zstd, driver->branch->number, driver->given};
    void **slot = fs_map_slot(known, FS_KEY(key));
    if (!*slot)
        *slot =
            fs_support_of(on->arena, fs_profile_site(&on->judge->profiles[on->file->index],
                                                     on->judge->request, on->target->sm, driver));
    return *slot;
}

static void judge_file(struct fs_judge *judge, const struct fs_file *file) {
    FS_AUTO_MAP struct fs_map supports = {0};
    for (size_t target = 0; file->units.count && target < judge->request->targets.count; target++) {
        struct fs_case on = fs_case_of(judge, file, target);
        if (!judge->notes[file->index][target].is_not_judged)
            judge_on_target(&on, shared_support(&on, &supports));
    }
}

/* NVIDIA's libraries look their kernels up in tables, where following them finds no sure path. */
static bool is_worth_following(struct weighing *weighing, const struct fs_gap *gap) {
    const struct fs_profile *profile = weighing->view.profile;
    const struct fs_library *library = profile->units[gap->load->unit->index].library;
    if (!can_be_followed(gap) || weighing->set_aside[gap->load->unit->index])
        return false;
    if (!weighing->has_real_kernel)
        return weighing->view.support->gaps.count <= MOST_QUESTIONS_OF_FAILING_FILE;
    return !library || !fs_assumption_for(&(struct fs_excuse_query){
                           FS_SCOPE_GAP, profile, &weighing->view, gap->load, .gap = gap});
}

struct inquiry {
    struct fs_arena *arena;
    const struct fs_request *request;
    struct fs_profile profile;
    struct fs_map asked;
    fs_launch_questions questions;
};

/* Gives whether the file runs partly from SASS and partly from PTX. */
static bool ask_about_gaps(struct inquiry *inquiry, int sm, const struct fs_driver *driver) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const struct fs_support *support =
        fs_support_of(&scratch, fs_profile_site(&inquiry->profile, inquiry->request, sm, driver));
    struct weighing weighing = weighing_of(&scratch, &inquiry->profile, support);
    FS_EACH(gap, support->gaps) {
        const uintptr_t key[] = {gap->load->unit->index, (uintptr_t)gap->kernel, (uintptr_t)sm};
        if (is_worth_following(&weighing, gap) && fs_map_add(&inquiry->asked, FS_KEY(key)))
            *FS_PUSH(inquiry->arena, inquiry->questions) = question_of(support, gap);
    }
    fs_code_view_deinit(&weighing.view);
    return fs_support_mixes_sass_and_ptx(support);
}

fs_launch_questions fs_gaps_to_follow(const void *context, const struct fs_file *file,
                                      struct fs_arena *arena) {
    if (!file->units.count || !file->host.machine)
        return (fs_launch_questions){0};
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct inquiry inquiry = {arena, context, .profile = fs_profile_file(&scratch, context, file)};
    /* Without a runtime, the compiler's release shows which drivers are too old for the file. */
    fs_version runtime = file->runtime.version ?: fs_file_compiler(file);
    FS_EACH(target, inquiry.request->targets) {
        if (!ask_about_gaps(&inquiry, target->sm, &target->driver))
            continue;
        /* PTX that is never launched must not raise the oldest driver, whichever one is given. */
        fs_drivers drivers = fs_drivers_for(&scratch, target->sm);
        size_t oldest = fs_first_driver_for(drivers, (struct fs_demand){.runtime = runtime});
        if (oldest < drivers.count)
            ask_about_gaps(&inquiry, target->sm, &drivers.items[oldest]);
    }
    fs_map_deinit(&inquiry.asked);
    return inquiry.questions;
}

void fs_identify_gaps(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_gaps *about = &says->gaps;
    FS_IDENTIFY(&identity->cause, about->reason);
    FS_IDENTIFY(&identity->cause, about->load);
    bool has_real_image = about->real_image != NULL;
    FS_IDENTIFY(&identity->cause, has_real_image);
    FS_IDENTIFY(&identity->detail, about->image);
    FS_IDENTIFY(&identity->detail, about->was_pruned);
    FS_IDENTIFY(&identity->detail, about->is_of_lto);
    FS_IDENTIFY(&identity->detail, about->stub_kinds);
    FS_IDENTIFY(&identity->detail, about->stub_image);
    FS_IDENTIFY(&identity->detail, about->real_image);
    FS_IDENTIFY(&identity->detail, about->ptx_bytes);
}

void fs_judge_gaps(struct fs_judge *judge) {
    FS_EACH(file, judge->inventory->files)
        judge_file(judge, *file);
}

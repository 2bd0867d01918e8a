#include "judge/rules/launch_limits.h"

#include "cuda/host_libraries.h"
#include "cuda/kernel_names.h"
#include "cuda/pick.h"
#include "judge/excuses/exemptions.h"
#include "judge/support/support.h"

/* CUB and Thrust take their sizes from the code that loaded, so those always fit it. */
static void ask_about_load(struct fs_arena *arena, const struct fs_load *load, int sm,
                           fs_launch_questions *questions) {
    const struct fs_content *content = fs_image_content(load->image);
    if (load->outcome != FS_LOAD_SUCCEEDS || !load->is_relevant || !content ||
        load->unit->role == FS_ROLE_OTHER || !load->unit->host_bits)
        return;
    FS_EACH(definition, content->definitions) {
        const struct fs_kernel *kernel = &load->unit->kernels.items[definition->kernel];
        if (!definition->body.stub && !kernel->is_probe &&
            !fs_symbol_is_of_cub_or_thrust(fs_span_of(kernel->symbol)))
            *FS_PUSH(arena, *questions) = (struct fs_launch_question){
                load->unit->index, kernel->symbol, sm, .body = &definition->body};
    }
}

/*
 * NVIDIA's libraries and those in data/libraries.tsv are left out. They fit each launch to the GPU
 * through tables that the walk cannot follow, so it would report launches that are never made.
 */
void fs_ask_about_limits(struct fs_arena *arena, const struct fs_request *request,
                         const struct fs_file *file, fs_launch_questions *questions) {
    if (!file->registered_units || !file->host.machine || file->library ||
        fs_host_library_named(fs_file_name(file)) == FS_LIBRARY_CUDA)
        return;
    FS_AUTO_ARENA struct fs_arena lasting = {0};
    struct fs_profile profile = fs_profile_file(&lasting, request, file);
    FS_EACH(target, request->targets) {
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        const struct fs_support *support = fs_support_of(
            &scratch, fs_profile_site(&profile, request, target->sm, &target->driver));
        FS_EACH(unit, file->units)
            if (!profile.units[unit->index].is_linked_in)
                ask_about_load(arena, &support->loads[unit->index], target->sm, questions);
    }
}

/* The launches of one file that exceed the same limit on one target. */
struct excess_group {
    struct fs_about_launch_limits about;
    fs_subjects subjects;
};
typedef FS_ARRAY(struct excess_group) excess_groups;

static void add_excess(struct fs_arena *arena, excess_groups *groups, struct fs_subject subject) {
    struct fs_excess excess = subject.route->excess;
    struct excess_group *group = NULL;
    FS_EACH(each, *groups)
        if (each->about.kind == excess.kind && each->about.allowed == excess.allowed)
            group = each;
    if (!group) {
        group = FS_PUSH(arena, *groups);
        group->about = (struct fs_about_launch_limits){excess.kind, excess.asked, excess.asked,
                                                       excess.allowed};
    }
    group->about.least_asked = FS_MIN(group->about.least_asked, excess.asked);
    group->about.most_asked = FS_MAX(group->about.most_asked, excess.asked);
    *FS_PUSH(arena, group->subjects) = subject;
}

static unsigned error_for(enum fs_excess_kind kind) {
    if (kind == FS_EXCESS_REGISTERS)
        return FS_ERROR_LAUNCH_OUT_OF_RESOURCES;
    return kind == FS_EXCESS_CLUSTER ? FS_ERROR_INVALID_CLUSTER_SIZE : FS_ERROR_INVALID_VALUE;
}

/* NULL unless the launch is reached, and the target gets the code that it was held against. */
static const struct fs_route *excess_of(const struct fs_case *on, const struct fs_unit *unit,
                                        const struct fs_kernel *kernel) {
    const struct fs_launch_answer *answer = fs_answer_among(
        on->file->launches->excesses,
        (struct fs_launch_question){unit->index, kernel->symbol, .sm = on->target->sm});
    const struct fs_content *content =
        answer ? fs_image_content(fs_pick(unit, on->target->sm, on->driver, false)) : NULL;
    if (!content ||
        fs_content_body(content, (uint32_t)(kernel - unit->kernels.items)) != answer->question.body)
        return NULL;
    const struct fs_route *route = fs_deciding_route(on->file, answer->route);
    return route->reach == FS_REACH_REACHED ? route : NULL;
}

static void judge_on_target(const struct fs_case *on) {
    const struct fs_profile *profile = &on->judge->profiles[on->file->index];
    excess_groups groups = {0};
    FS_EACH(unit, on->file->units)
        FS_EACH(kernel, unit->kernels) {
            const struct fs_route *route = excess_of(on, unit, kernel);
            if (route)
                add_excess(on->arena, &groups, (struct fs_subject){unit, kernel, .route = route});
        }
    FS_EACH(group, groups)
        fs_case_add_about(on,
                          (struct fs_statement){.rule = FS_RULE_LAUNCH_LIMIT,
                                                .severity = FS_SEVERITY_ERROR,
                                                .verdict = FS_VERDICT_PARTIAL,
                                                .errors = {error_for(group->about.kind)},
                                                .names_gpus = true,
                                                .topic = FS_TOPIC_LAUNCH_LIMITS,
                                                .launch_limits = group->about},
                          group->subjects,
                          profile->is_third_party && !profile->is_strict ? &fs_package_chooses
                                                                         : NULL);
}

void fs_judge_launch_limits(struct fs_judge *judge) {
    FS_EACH(file, judge->inventory->files) {
        if (!(*file)->launches || !(*file)->launches->excesses.count)
            continue;
        for (size_t target = 0; target < judge->request->targets.count; target++) {
            struct fs_case on = fs_case_of(judge, *file, target);
            if (!judge->notes[(*file)->index][target].is_not_judged)
                judge_on_target(&on);
        }
    }
}

void fs_identify_launch_limits(const struct fs_statement *says, struct fs_identity *identity) {
    const struct fs_about_launch_limits *about = &says->launch_limits;
    FS_IDENTIFY(&identity->cause, about->kind);
    FS_IDENTIFY(&identity->cause, about->allowed);
    FS_IDENTIFY(&identity->detail, about->least_asked);
    FS_IDENTIFY(&identity->detail, about->most_asked);
}

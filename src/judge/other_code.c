/* Fatbins, cubins and PTX that start-up code does not register. */
#include "base/map.h"
#include "judge/families.h"
#include "judge/pick.h"
#include "judge/purpose.h"
#include "judge/tally.h"

enum { RUNS = 4 };

/* The higher, the more of the GPU's needs the load meets. */
static int merit(const struct fs_load *load) {
    if (load->fate == FS_FATE_LOADS)
        return RUNS + (load->image->entry.kind == FS_IMAGE_SASS);
    if (fs_fate_is_undecided(load->fate))
        return RUNS - 1;
    return fs_fate_is_the_drivers(load->fate) + (load->fate != FS_FATE_NO_IMAGE);
}

/* Images that run are no help to a kernel that only the others have. */
static void report_stranded_kernels(const struct fs_case *on, const struct fs_profile *profile,
                                    fs_loads loads) {
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_EACH(load, loads) {
        const struct fs_content *content = load->fate ? NULL : fs_image_content(load->image);
        for (size_t i = 0; content && i < content->definitions.count; i++)
            fs_map_add(
                &seen,
                fs_span_of(load->unit->kernels.items[content->definitions.items[i].kernel].symbol));
    }
    const struct fs_load *example = NULL;
    fs_subjects stranded = {0};
    FS_EACH(load, loads) {
        const struct fs_content *content = fs_image_content(fs_reference_image(load->unit));
        if (!load->fate || fs_fate_is_undecided(load->fate) || !content)
            continue;
        FS_EACH(definition, content->definitions) {
            const struct fs_kernel *kernel = &load->unit->kernels.items[definition->kernel];
            bool excused = !profile->strict &&
                           fs_kernel_is_for_other_gpus(load->unit, kernel->symbol, on->target->sm);
            if (excused || fs_kernel_is_placeholder(kernel->symbol) ||
                !fs_map_add(&seen, fs_span_of(kernel->symbol)))
                continue;
            example = example ?: load;
            *FS_PUSH(on->arena, stranded) = (struct fs_subject){load->unit, kernel};
        }
    }
    if (!example)
        return;
    struct fs_fact fact = fs_describe_failure(
        on, example, fs_format(on->arena, "%s, in some of its kernels,", fs_file_name(on->file)));
    fact.subjects = stranded;
    fact.severity = profile->strict ? FS_SEVERITY_ERROR : FS_SEVERITY_WARNING;
    fact.verdict = profile->strict ? FS_VERDICT_PARTIAL : FS_VERDICT_NO_CODE;
    fs_case_add(on, fact);
}

/* The file's own logic chooses among this code, so the best of it speaks for all. */
void fs_judge_other_code(const struct fs_case *on, const struct fs_profile *profile) {
    /* In a damaged file, this may be units whose sections were lost. */
    if (!profile->other_code.count || on->file->problems.count)
        return;
    struct fs_tally *tally = &(struct fs_tally){.on = on, .profile = profile};
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    bool beside_units = profile->units.count > 0;
    fs_loads loads = {0};
    int best = 0;
    FS_EACH(unit, profile->other_code) {
        struct fs_load load = fs_load_unit(on, *unit, false);
        if (fs_image_is_known_empty(load.image))
            load = (struct fs_load){.fate = FS_FATE_NO_IMAGE, .unit = *unit};
        best = FS_MAX(best, merit(&load));
        *FS_PUSH(&scratch, loads) = load;
    }
    size_t oldest = on->result->oldest_driver;
    size_t least_oldest = SIZE_MAX;
    FS_EACH(load, loads) {
        /* A fatbin of several images is a whole module, not one choice among many. */
        bool stands_alone = beside_units && load->unit->images.count > 1;
        if (load->fate != FS_FATE_LOADS && (merit(load) == best || stands_alone))
            fs_tally_failure(tally, load);
        if (beside_units || merit(load) != best)
            continue;
        if (load->fate == FS_FATE_LOADS)
            fs_tally_run(tally, load);
        if (load->fate == FS_FATE_LOADS || fs_fate_is_the_drivers(load->fate))
            on->result->oldest_driver = oldest;
        fs_tally_pick(tally, load, NULL);
        least_oldest = FS_MIN(least_oldest, on->result->oldest_driver);
    }
    on->result->oldest_driver = beside_units ? oldest : least_oldest;
    fs_tally_report_failures(tally, beside_units ? FS_VERDICT_NO_CODE : FS_VERDICT_FAILS,
                             beside_units ? FS_SEVERITY_WARNING : FS_SEVERITY_ERROR);
    fs_tally_report_notes(tally);
    if (!beside_units && !profile->library && best >= RUNS)
        report_stranded_kernels(on, profile, loads);
}

#include "judge/tally.h"

#include "judge/pick.h"

static void add_subject(const struct fs_case *on, fs_subjects *subjects,
                        const struct fs_unit *unit) {
    FS_PUSH(on->arena, *subjects)->unit = unit;
}

/* A GPU runs no code for a later one. Leaving out such claims also keeps the set short. */
static void add_cuda_arch(const struct fs_case *on, const struct fs_image *image) {
    if (fs_image_virtual_sm(image) <= on->target->sm)
        fs_numbers_add(on->arena, &on->result->cuda_archs, fs_image_virtual_sm(image) * 10);
}

/* A linked cubin records one value, or none that is true after LTO. Each input had its own. */
static void record_cuda_arch(const struct fs_case *on, const struct fs_load *load,
                             const struct fs_load_unit *counted) {
    bool found = false;
    for (size_t i = 0; counted && !load->relinks && i < counted->inputs.count; i++) {
        const struct fs_image *part =
            fs_linked_part(load->image, counted->inputs.items[i], on->driver);
        if (part)
            add_cuda_arch(on, part);
        found |= part != NULL;
    }
    if (!found)
        add_cuda_arch(on, load->image);
}

/* SASS first, and each kind ascending. */
static int order_picks(const void *a, const void *b) {
    const char *left = *(const char *const *)a;
    const char *right = *(const char *const *)b;
    return *left != *right ? *right - *left : strverscmp(left, right);
}

void fs_tally_pick(struct fs_tally *tally, const struct fs_load *load,
                   const struct fs_load_unit *counted) {
    const struct fs_case *on = tally->on;
    if (!load->image)
        return;
    record_cuda_arch(on, load, counted);
    fs_case_require(on, load->demand);
    struct fs_label label = fs_image_label(load->image->entry.kind, load->image->entry.arch);
    FS_EACH(known, on->result->picks)
        if (strcmp(*known, label.text) == 0)
            return;
    *FS_PUSH(on->arena, on->result->picks) = fs_copy(on->arena, label.text);
    FS_SORT(on->result->picks, order_picks);
}

void fs_tally_excuse(struct fs_tally *tally, const struct fs_unit *unit) {
    add_subject(tally->on, &tally->excused, unit);
}

void fs_tally_run(struct fs_tally *tally, const struct fs_load *load) {
    struct fs_result *result = tally->on->result;
    bool compiles = load->image->entry.kind == FS_IMAGE_PTX;
    result->verdict = FS_MAX(result->verdict, compiles ? FS_VERDICT_JIT : FS_VERDICT_NATIVE);
    if (compiles) {
        result->jit_bytes += load->image->entry.size;
        add_subject(tally->on, &tally->compiled, load->unit);
    }
}

void fs_tally_failure(struct fs_tally *tally, const struct fs_load *load) {
    struct fs_fate_group *group = &tally->failures[load->fate];
    if (!group->subjects.count || load->demand.ptx > group->example.demand.ptx)
        group->example = *load;
    add_subject(tally->on, &group->subjects, load->unit);
    if (!fs_fate_is_the_drivers(load->fate))
        fs_case_rule_out_drivers(tally->on);
}

static const char *share_text(const struct fs_tally *tally, size_t count) {
    const struct fs_case *on = tally->on;
    if (count >= tally->profile->units.count)
        return fs_file_name(on->file);
    return fs_format(on->arena, "%s, in %zu of its %zu units,", fs_file_name(on->file), count,
                     tally->profile->units.count);
}

void fs_tally_report_failures(const struct fs_tally *tally, enum fs_verdict verdict,
                              enum fs_severity severity) {
    for (const struct fs_fate_group *group = tally->failures;
         group < tally->failures + FS_FATE_COUNT; group++) {
        if (!group->subjects.count)
            continue;
        const char *what = severity == FS_SEVERITY_ERROR
                               ? share_text(tally, group->subjects.count)
                               : fs_format(tally->on->arena, "%s, outside its standard sections,",
                                           fs_file_name(tally->on->file));
        struct fs_fact fact = fs_describe_failure(tally->on, &group->example, what);
        fact.severity = severity;
        fact.undecided &= severity == FS_SEVERITY_ERROR;
        fact.verdict = fact.undecided ? FS_VERDICT_UNKNOWN : verdict;
        fact.subjects = group->subjects;
        fs_case_add(tally->on, fact);
    }
}

void fs_tally_report_notes(const struct fs_tally *tally) {
    const struct fs_case *on = tally->on;
    const char *name = fs_file_name(on->file);
    if (tally->compiled.count)
        fs_case_add(on, (struct fs_fact){.rule = FS_RULE_JIT,
                                         .before = fs_format(
                                             on->arena, "%s compiles %s of PTX at start-up on ",
                                             name, fs_size_text(on->arena, on->result->jit_bytes)),
                                         .after = "",
                                         .sass_mends = true,
                                         .subjects = tally->compiled});
    if (tally->excused.count)
        fs_case_add(on, (struct fs_fact){
                            .rule = FS_RULE_SPECIALISED_UNIT,
                            .before = fs_format(on->arena, "%s has units without code for ", name),
                            .after = ", which it is assumed not to launch there",
                            .subjects = tally->excused});
}

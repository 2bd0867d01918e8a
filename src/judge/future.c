/* Whether GPUs that do not exist yet will run a file. */
#include "cuda/reach.h"
#include "judge/families.h"

static bool has_plain_ptx(const struct fs_unit *unit, bool takes_lto) {
    FS_EACH(image, unit->images)
        if (!image->entry.arch.suffix &&
            (image->entry.kind == FS_IMAGE_PTX || (takes_lto && image->entry.kind == FS_IMAGE_LTO)))
            return true;
    return false;
}

void fs_judge_future(struct fs_judge *judge, const struct fs_file *file,
                     const struct fs_profile *profile) {
    struct fs_arch newest = {0};
    FS_EACH(counted, profile->units) {
        bool reaches_on =
            counted->inputs.count || has_plain_ptx(counted->unit, profile->awaits_link);
        FS_EACH(input, counted->inputs)
            reaches_on &= has_plain_ptx(*input, false);
        if (counted->in_baseline && reaches_on)
            return;
        FS_EACH(image, counted->unit->images)
            newest.sm = FS_MAX(newest.sm, image->entry.arch.sm);
    }
    if (!newest.sm || file->is_dependency || file->problems.count)
        return;
    fs_judge_add(judge, file, FS_ALL_TARGETS,
                 (struct fs_fact){
                     .rule = FS_RULE_NO_FORWARD_PTX,
                     .before = fs_format(judge->arena, "%s has no PTX that GPUs after %d.x can use",
                                         fs_file_name(file), FS_SM_MAJOR(newest.sm)),
                     .fix = fs_format(judge->arena, "add %s",
                                      fs_gencode(judge->arena, newest, "compute_", newest))});
}

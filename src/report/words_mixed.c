/* The words for units that were built for different architectures and go wrong together. */
#include "base/demangle.h"
#include "judge/mixed.h"
#include "report/words.h"

static struct fs_words mixed_template(const struct fs_telling *telling) {
    const fs_subjects *subjects = &telling->finding->subjects;
    const char *name = fs_template_name(
        telling->arena, fs_demangle(telling->arena, subjects->items->kernel->symbol));
    return (struct fs_words){
        SAY("%s has the template kernel %s%s in two units that are built for different "
            "architectures on %s "
            "(__CUDA_ARCH__ %d0 and %d0); the order of the objects decides which copy is used, so "
            "results may be wrong",
            telling->name, name, subjects->count > 1 ? " and others" : "", telling->gpus,
            (int)telling->says->numbers[0], (int)telling->says->numbers[1]),
        .fix = "compile every source file that uses the template with the same -gencode flags"};
}

struct fs_words fs_word_mixed(const struct fs_telling *telling) {
    const struct fs_statement *says = telling->says;
    if (says->reason == FS_MIXED_TEMPLATE)
        return mixed_template(telling);
    return (struct fs_words){
        SAY("%s has a device link that lowers the architecture to %d0 on %s, and its CUB or "
            "Thrust calls accept only %s",
            telling->name, (int)says->numbers[0], telling->gpus,
            fs_replace(telling->arena, says->text, '_', ", ")),
        .fix = SAY("compile every object of the link with the same -gencode flags, or add "
                   "compute_%d to those of the files that use CUB",
                   (int)says->numbers[0])};
}

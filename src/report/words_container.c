#include "report/words.h"

struct fs_words fs_word_container(const struct fs_telling *telling) {
    const struct fs_statement *says = telling->says;
    return (struct fs_words){says->after ? SAY("%s%s%s", says->before, telling->gpus, says->after)
                                         : says->before,
                             .fix = says->fix};
}

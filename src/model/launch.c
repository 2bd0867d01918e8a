#include "model/inventory.h"

#include <stdlib.h>

int fs_launch_answer_order(const void *a, const void *b) {
    const struct fs_launch_question *left = &((const struct fs_launch_answer *)a)->question;
    const struct fs_launch_question *right = &((const struct fs_launch_answer *)b)->question;
    if (left->sm != right->sm)
        return FS_ORDER(left->sm, right->sm);
    return left->unit != right->unit ? FS_ORDER(left->unit, right->unit)
                                     : fs_text_order(left->symbol, right->symbol);
}

const struct fs_route *fs_route_find(const struct fs_file *file,
                                     struct fs_launch_question question) {
    if (!file->launches || !file->launches->answers.count)
        return NULL;
    struct fs_launch_answer key = {.question = question};
    const struct fs_launch_answer *answer =
        bsearch(&key, file->launches->answers.items, file->launches->answers.count, sizeof key,
                fs_launch_answer_order);
    return answer ? answer->route : NULL;
}

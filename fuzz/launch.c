/* Follows any file's host code to every kernel and variable that it registers. */
#include "launch/follow.h"
#include "loader/load.h"
#include "support.h"

static fs_launch_questions ask_everything(const void *context, const struct fs_file *file,
                                          struct fs_arena *arena) {
    enum { MOST_QUESTIONS = 256 };
    static const int sms[] = {FS_ANY_GPU, 90};
    fs_launch_questions questions = {0};
    (void)context;
    FS_EACH(unit, file->units)
        for (size_t i = 0; unit->registration && i < FS_COUNT(sms); i++) {
            struct fs_launch_question question = {.unit = unit->index, .sm = sms[i]};
            *FS_PUSH(arena, questions) = question;
            FS_EACH(kernel, unit->registration->kernels) {
                question.symbol = *kernel;
                question.cannot_load = questions.count % 2;
                if (questions.count < MOST_QUESTIONS)
                    *FS_PUSH(arena, questions) = question;
            }
        }
    return questions;
}

void fuzz(struct fs_arena *arena, struct fs_span input) {
    const char *path = as_file(input);
    struct fs_scan_options options = {.opening = {.find_gaps = ask_everything}, .jobs = 1};
    struct fs_inventory inventory = fs_scan(arena, (fs_strings){&path, 1, 0}, &options);
    FS_EACH(file, inventory.files) {
        if (!(*file)->launches)
            continue;
        FS_EACH(answer, (*file)->launches->answers) {
            const struct fs_route *route = fs_route_find(*file, answer->question);
            PROMISE(route == answer->route);
            PROMISE(!route || (route->reach == FS_REACH_REACHED) == (route->path.count > 0));
            PROMISE(!route || route->reach != FS_REACH_REACHED || route->entries.count);
        }
    }
}

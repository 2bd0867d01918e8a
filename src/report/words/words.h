/* Puts findings into words, as raw text that is not yet escaped. Each topic has its own file. */
#ifndef FS_REPORT_WORDS_WORDS_H
#define FS_REPORT_WORDS_WORDS_H

#include "report/overview.h"

const char *fs_finding_message(struct fs_arena *arena, const struct fs_overview *overview,
                               const struct fs_finding *finding);

/* "driver 535", or "CUDA 12.6 on JetPack 6.1". */
const char *fs_driver_phrase(struct fs_arena *arena, const struct fs_driver *driver);

/* The driver as --driver takes it: "535", or "12.6" on a Jetson. */
const char *fs_driver_word(struct fs_arena *arena, const struct fs_driver *driver);

/* The sentences of rules that `doctor` also applies to this machine's tools. */
const char *fs_say_runtime_too_new(struct fs_arena *arena, const char *user, const char *release,
                                   const char *gpus, const struct fs_driver *driver);
const char *fs_say_driver_for_runtime(struct fs_arena *arena, const struct fs_driver *driver,
                                      fs_version runtime);
/* `lead` says what has only PTX. `ptx` is 0 for a version that is newer than the tables. */
const char *fs_say_ptx_too_new(struct fs_arena *arena, const char *lead, fs_version ptx,
                               const struct fs_driver *driver);
const char *fs_say_toolkit_lacks_gpu(struct fs_arena *arena, fs_version release, const char *gpus);

/* The rest is for the topics' files, and for report/words/advice.h. */

struct fs_wording {
    struct fs_arena *arena;
    const struct fs_overview *overview;
    const struct fs_report *report;
    const struct fs_finding *finding;
    const struct fs_statement *says;
    const char *name; /* of the finding's file, or NULL */
    const char *gpus; /* "6.1 and 7.5" */
};

struct fs_wording fs_wording_of(struct fs_arena *arena, const struct fs_overview *overview,
                                const struct fs_finding *finding);

/* Formats text, in a function that has a `wording`. */
#define SAY(...) fs_format(wording->arena, __VA_ARGS__)

struct fs_words {
    const char *message;
    const char *fix;          /* for those who build the file */
    bool sass_mends;          /* the fix is to begin with the -gencode flags for the GPUs */
    bool list_mends;          /* the fix is to come with a list of GPUs for the build system */
    const char *fix_for_user; /* for those who install it, where that differs */
};
struct fs_words fs_words_of(const struct fs_wording *wording);

typedef struct fs_words fs_topic_words(const struct fs_wording *wording);
#define FS_TOPIC_WORDS(NAME, name, stages) fs_topic_words fs_word_##name;
FS_TOPICS(FS_TOPIC_WORDS)

/* The part of fs_word_gaps for units that do not load. */
fs_topic_words fs_word_load;

/* "CUDA 12.9": the one toolkit that the run's advice names, to follow "build with". */
const char *fs_toolkit_advice(const struct fs_wording *wording);

/* "use driver 550 or later", or NULL. */
const char *fs_driver_advice(const struct fs_wording *wording);

/* "A, or B", where either may be NULL. */
const char *fs_one_or_other(struct fs_arena *arena, const char *first, const char *second);

#endif

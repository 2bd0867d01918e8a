#include "judge/common/judge.h"

#include "cuda/load.h"

struct fs_case fs_case_of(struct fs_judge *judge, const struct fs_file *file, size_t target) {
    return (struct fs_case){.judge = judge,
                            .arena = judge->arena,
                            .file = file,
                            .target = &judge->request->targets.items[target],
                            .target_index = target,
                            .driver = judge->notes[file->index][target].driver};
}

void fs_identify_text(struct fs_buffer *key, const char *text) {
    fs_buffer_printf(key, "%zu:%s", text ? strlen(text) + 1 : 0, text ?: "");
}

void fs_identify_texts(struct fs_buffer *key, fs_strings texts) {
    FS_IDENTIFY(key, texts.count);
    FS_EACH(text, texts)
        fs_identify_text(key, *text);
}

#define IDENTIFIER(NAME, name, stages) fs_identify_##name,

/* Field by field, since a struct's padding is no part of its value. */
static void identify(const struct fs_statement *says, struct fs_identity *identity) {
    static fs_topic_identifier *const identifiers[] = {FS_TOPICS(IDENTIFIER)};
    const int cause[] = {(int)says->rule, (int)says->topic, FS_MAJOR(says->demand.runtime)};
    const int detail[] = {(int)says->severity,    (int)says->verdict, (int)says->errors[0],
                          (int)says->errors[1],   says->demand.ptx,   says->demand.cuda,
                          says->demand.runtime,   says->demand.zstd,  says->names_gpus,
                          says->from_user_option, says->undecided};
    FS_IDENTIFY(&identity->cause, cause);
    FS_IDENTIFY(&identity->detail, detail);
    fs_identify_text(&identity->detail, says->judged_driver ? says->judged_driver->name : NULL);
    const void *jetpack = says->judged_driver ? says->judged_driver->jetpack : NULL;
    FS_IDENTIFY(&identity->detail, jetpack);
    identifiers[says->topic](says, identity);
}

static const struct fs_statement *shared_copy(struct fs_judge *judge, struct fs_statement says) {
    struct fs_identity identity = {0};
    identify(&says, &identity);
    void **cause = fs_map_slot(&judge->causes, fs_buffer_span(&identity.cause));
    says.cause = *cause = *cause ?: FS_NEW(judge->arena, char, 1);
    FS_IDENTIFY(&identity.detail, says.cause);
    void **slot = fs_map_slot(&judge->statements, fs_buffer_span(&identity.detail));
    if (!*slot)
        *slot = memcpy(FS_NEW(judge->arena, struct fs_statement, 1), &says, sizeof says);
    fs_buffer_deinit(&identity.cause);
    fs_buffer_deinit(&identity.detail);
    return *slot;
}

static void add_observation(struct fs_judge *judge, struct fs_observation observation) {
    if (!observation.file ||
        !judge->notes[observation.file->index][observation.target].is_not_judged)
        *FS_PUSH(judge->arena, judge->observations) = observation;
}

void fs_judge_add(struct fs_judge *judge, const struct fs_file *file, size_t target,
                  struct fs_statement statement) {
    struct fs_observation observation = {shared_copy(judge, statement), .file = file};
    size_t end = target == FS_ALL_TARGETS ? judge->request->targets.count : target + 1;
    for (observation.target = target == FS_ALL_TARGETS ? 0 : target; observation.target < end;
         observation.target++)
        add_observation(judge, observation);
}

void fs_case_add(const struct fs_case *on, struct fs_statement statement) {
    fs_judge_add(on->judge, on->file, on->target_index, statement);
}

void fs_case_add_about(const struct fs_case *on, struct fs_statement statement,
                       fs_subjects subjects, const struct fs_exemption *assumed) {
    add_observation(on->judge,
                    (struct fs_observation){shared_copy(on->judge, statement), on->file,
                                            on->target_index, subjects, .assumed = assumed});
}

static struct fs_file_notes *notes_of(const struct fs_case *on) {
    return &on->judge->notes[on->file->index][on->target_index];
}

void fs_case_require(const struct fs_case *on, struct fs_demand demand) {
    notes_of(on)->demand = fs_demand_join(notes_of(on)->demand, demand);
}

void fs_case_runs_as(const struct fs_case *on, enum fs_verdict verdict) {
    notes_of(on)->runs_as = FS_MAX(notes_of(on)->runs_as, verdict);
}

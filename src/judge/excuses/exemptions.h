/* Matches assumptions and the user's ignore entries against what the rules found. */
#ifndef FS_JUDGE_EXCUSES_EXEMPTIONS_H
#define FS_JUDGE_EXCUSES_EXEMPTIONS_H

#include "judge/common/judge.h"

/* A file's code on one target, with what the assumptions have worked out about it so far. */
struct fs_code_view {
    const struct fs_profile *profile;
    const struct fs_support *support;
    bool loads_sass_from_data;
    uint64_t majors_of_pieces;   /* a bit for each major version that has code of its own in data */
    struct fs_map special_names; /* of kernels in library units built for this generation alone */
    /* By row of data/libraries.tsv: one of its units with is_widest has an image for the GPU. */
    bool *library_has_code;
    struct fs_map loading_templates;
    bool has_loading_templates;
};
struct fs_code_view fs_code_view_of(struct fs_arena *arena, const struct fs_profile *profile,
                                    const struct fs_support *support);
void fs_code_view_deinit(struct fs_code_view *view);

/* What an assumption is asked about. `scope` tells which fields are set. */
struct fs_excuse_query {
    enum fs_scope scope;
    const struct fs_profile *profile;

    /* For a unit or a gap. */
    struct fs_code_view *view;
    const struct fs_load *load;
    const struct fs_gap *gap;
    const struct fs_route *route; /* NULL unless host code surely reaches the gap */

    /* For a file. */
    const struct fs_choice *choice;
};

typedef FS_TABLE(struct fs_exemption) fs_assumption_table;
extern const fs_assumption_table fs_assumptions;
extern const struct fs_exemption fs_package_chooses, fs_empty_on_purpose, fs_unused_module;

/* Each assumption in turn: those of fs_assumptions, then the three above. NULL past the last. */
const struct fs_exemption *fs_assumption_at(size_t index);

/* The first assumption that excuses the query, or NULL. In a strict file none does. */
const struct fs_exemption *fs_assumption_for(const struct fs_excuse_query *query);

/* Marks the new observations that ignore entries cover, and splits those covered in part. */
void fs_apply_ignores(struct fs_judge *judge);

#endif

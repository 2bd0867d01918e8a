/* What a finding says below its message. It is raw text, not yet escaped. */
#ifndef FS_REPORT_WORDS_DETAILS_H
#define FS_REPORT_WORDS_DETAILS_H

#include "report/overview.h"

struct fs_detail {
    const char *label, *text; /* an empty label continues the one before */
    bool is_code;
};
typedef FS_ARRAY(struct fs_detail) fs_details;
#define FS_IGNORE_ENTRY_LABEL "to ignore"

/* A text that is NULL or empty adds nothing. */
void fs_add_detail(struct fs_arena *arena, fs_details *details, const char *label,
                   const char *text);
void fs_add_code(struct fs_arena *arena, fs_details *details, const char *label, const char *text);

/* The message of the group's first finding, after the name of its package. */
const char *fs_group_heading(const struct fs_overview *overview,
                             const struct fs_cause_group *group);

/* The group's other files: "b.so and c.so". Empty if it has none. */
const char *fs_group_others(const struct fs_overview *overview, const struct fs_cause_group *group);

/* Names are shortened to `width` and lists cut; 0 keeps everything. */
fs_details fs_group_details(const struct fs_overview *overview, const struct fs_cause_group *group,
                            size_t width);

/* The same as "label: text". */
fs_strings fs_group_lines(const struct fs_overview *overview, const struct fs_cause_group *group,
                          size_t width);

/* A subject that host code surely reaches, if possible from a program's main; or NULL. */
const struct fs_subject *fs_reached_subject(const struct fs_finding *finding);

/* Whether it is told to someone who installed many packages, in a heading and a fix. */
bool fs_group_is_brief(const struct fs_overview *overview, const struct fs_cause_group *group);

/* "gemm() (gemm.cu:12)". */
const char *fs_step_phrase(struct fs_arena *arena, const struct fs_step *step);

/* "main → gemm() → fused<<<>>>, after a test that 12.0 passes". NULL without a sure path. */
const char *fs_route_phrase(struct fs_arena *arena, const struct fs_report *report,
                            const struct fs_finding *finding);

/* "gemm()" for each symbol. A template's instances and a name's overloads are one function. */
fs_strings fs_function_names(struct fs_arena *arena, fs_strings symbols);

/* "gemm(), solve() and 3 more", from symbols. */
const char *fs_functions_phrase(struct fs_arena *arena, fs_strings symbols, size_t most);

#endif

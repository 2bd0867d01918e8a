/* The words that every format of a check's report shares. They are raw text, not yet escaped. */
#ifndef FS_REPORT_PHRASES_H
#define FS_REPORT_PHRASES_H

#include "judge/report.h"
#include "report/page.h"

/* "x86_64 executable, CUDA 12 runtime". */
const char *fs_file_phrase(struct fs_arena *arena, const struct fs_file *file);

/* The file's architectures of one kind: "sm_75", "sm_86". */
fs_strings fs_share_labels(struct fs_arena *arena, const struct fs_file_report *file,
                           enum fs_image_kind kind);

/* "SASS sm_75 sm_86    PTX compute_86 (ISA 8.4)"; empty without device code. */
const char *fs_shares_phrase(struct fs_arena *arena, const struct fs_file_report *file);

/* "a.cu", "a.cu in a.o", "a.o" or "fatbin 3". */
const char *fs_unit_phrase(struct fs_arena *arena, const struct fs_unit *unit);

const char *fs_verdict_mark(enum fs_verdict verdict);
enum fs_style fs_verdict_style(enum fs_verdict verdict);

/* "9.0 H100", with "@535" where the targets' drivers differ. */
const char *fs_target_phrase(struct fs_arena *arena, const struct fs_report *report, size_t target);

/* The answer in a line: "✗ fails for 6.1 Pascal and 7.0 Volta". */
const char *fs_outcome_phrase(struct fs_arena *arena, const struct fs_report *report);

/* "error[jit]", "ignored note[jit]". */
const char *fs_finding_tag(struct fs_arena *arena, const struct fs_finding *finding);

/* What a finding says below its message. */
struct fs_detail {
    const char *label, *text; /* an empty label continues the one before */
    bool is_code;
};
typedef FS_ARRAY(struct fs_detail) fs_details;
#define FS_IGNORE_ENTRY_LABEL "to ignore"

/* Names are shortened to `width` and lists cut; 0 keeps everything. */
fs_details fs_finding_details(struct fs_arena *arena, const struct fs_report *report,
                              const struct fs_finding *finding, size_t width);

/* The same as "label: text". */
fs_strings fs_finding_lines(struct fs_arena *arena, const struct fs_report *report,
                            const struct fs_finding *finding, size_t width);

/* The reported files, the worst first. */
typedef FS_ARRAY(const struct fs_file_report *) fs_file_reports;
fs_file_reports fs_files_worst_first(struct fs_arena *arena, const struct fs_report *report);

/* The names of the files that decide the target's verdict, unless all is well. */
fs_strings fs_target_causes(struct fs_arena *arena, const struct fs_report *report,
                            fs_file_reports files, size_t target);

/* The worst verdict among the targets for which the file counts. */
enum fs_verdict fs_file_worst_verdict(const struct fs_report *report,
                                      const struct fs_file_report *file);

#endif

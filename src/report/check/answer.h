/*
 * The summary that each format begins with: the exceptions and assumptions behind the verdicts, and
 * the machines on which the inputs run. It is raw text, not yet escaped.
 */
#ifndef FS_REPORT_CHECK_ANSWER_H
#define FS_REPORT_CHECK_ANSWER_H

#include "report/overview.h"

/* What rests on one assumption, on one target. */
struct fs_assumed {
    const struct fs_exemption *assumption;
    size_t kernels;   /* that no function surely reaches; a unit without any counts as one */
    fs_strings files; /* the labels of the files that it sets aside */
};

/* What a third-party product passes without, on one target. */
struct fs_product_exceptions {
    const struct fs_product *product;
    const char *label;
    fs_strings functions;   /* symbols */
    fs_strings whole_files; /* labels of files of which nothing works */
    fs_strings part_files;  /* labels of files with kernels whose callers are not known */
};

/* What one target's verdict leaves out. The files are given by their labels. */
struct fs_exceptions {
    fs_strings functions;         /* symbols; each surely reaches a kernel that does not work */
    fs_strings library_functions; /* those of them that belong to no product's exceptions */
    fs_strings optional, ignored, unchecked;
    fs_strings failing_files; /* those of the products' exceptions */
    FS_ARRAY(struct fs_product_exceptions *) products;
    fs_strings accepted_functions; /* symbols that ignore entries name */
    fs_strings unproved_kernels;
    bool is_unproved; /* it rests on a guess where the host code decided nothing */
    FS_ARRAY(struct fs_assumed) assumed;
};

struct fs_machine_verdict {
    const char *name;
    enum fs_verdict verdict; /* the worst of its GPUs' */
    FS_ARRAY(size_t) targets;
};

struct fs_answer {
    const struct fs_overview *overview;
    struct fs_exceptions *exceptions; /* by target */
    struct fs_exceptions overall;     /* of all targets together, without `assumed` */
    FS_ARRAY(struct fs_machine_verdict) machines;
};
struct fs_answer fs_answer_of(const struct fs_overview *overview);

/* "except 2 functions"; NULL if the target's verdict leaves nothing out, or is a failure anyway. */
const char *fs_except_phrase(const struct fs_answer *answer, size_t target);

/* The answer in a line: "✗ fails for 6.1 Pascal and 7.0 Volta". */
const char *fs_outcome_phrase(const struct fs_answer *answer);

/* What comes before all else: that the other gate would give another answer. Often empty. */
fs_strings fs_gate_lines(const struct fs_answer *answer);

/* Where the inputs run, and where not. Empty without a fleet. */
fs_strings fs_machine_lines(const struct fs_answer *answer, bool only_failing);

/* What the machines must have beside the driver. Empty if that is nothing. */
fs_strings fs_need_lines(const struct fs_answer *answer);

/* The functions, files and kernels that the verdicts leave out, with the grounds for each. */
fs_strings fs_exception_lines(const struct fs_answer *answer);

/* All of those lines, then the remarks on the run but for the idle ignore entries. */
fs_strings fs_answer_lines(const struct fs_answer *answer);

#endif

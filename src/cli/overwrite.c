#include "cli/overwrite.h"

#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "cli/config.h"
#include "io/real_path.h"
#include "io/whole.h"
#include "scan/scan.h"

#include <sys/stat.h>
#include <unistd.h>

#define EXAMINED_BYTES (64 * FS_KIB)

/* Such a file can be text, as a linker script or a pointer of Git LFS is, or be empty. */
#define BINARY_NAMES                                                                               \
    "*.@(so|so.+([0-9.])|a|o|dll|exe|lib|obj|pyd|cubin|fatbin|ptx|whl|conda|deb|rpm|jar|zip|tar|"  \
    "tgz|gz|bz2|xz|zst|sif)"

/* The text files that a scan reads: packages' metadata and code, and a container's settings. */
#define SCANNED_TEXTS                                                                              \
    "@(*.py|*.dist-info/*|*/conda-meta/*|*/var/lib/dpkg/*|*/ld.so.conf*|*/blobs/*|*/oci-layout|"   \
    "*/index.json|*/manifest.json|*/metadata.json|*/+([0-9a-f])[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"   \
    "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]?(.json))"

static bool matches(const char *pattern, const char *path) {
    return fs_glob_matches(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool refuse(struct fs_run *run, const char *path, const char *what) {
    return FS_FAIL(&run->error, FS_CAUSE_USAGE,
                   "will not replace %s, which %s; name another file to write to", path, what);
}

static bool is_same_file(const struct stat *first, const struct stat *second) {
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

static bool is_among(const struct stat *file, fs_strings paths) {
    struct stat other;
    FS_EACH(path, paths)
        if ((strcmp(*path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(*path, &other)) == 0 &&
            is_same_file(file, &other))
            return true;
    return false;
}

static bool lies_in_input(const struct fs_run *run, const char *path) {
    FS_EACH(operand, run->options.operands)
        if (fs_lies_within(path, *operand))
            return true;
    return false;
}

/* Whoever made the input chose where such a link leads. */
static bool is_link_in_input(const struct fs_run *run, const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) &&
           lies_in_input(run, fs_path_folder(run->arena, path));
}

static bool passes_link_in_input(const struct fs_run *run, const char *path) {
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        if (is_link_in_input(run, fs_copy_n(run->arena, path, (size_t)(slash - path))))
            return true;
    return false;
}

static bool is_binary(struct fs_span head) {
    for (size_t i = 0; i < head.size; i++) {
        uint8_t byte = fs_span_u8(head, i);
        if (byte < ' ' && (!byte || !strchr("\t\n\f\r\033", byte)))
            return true;
    }
    return fs_span_starts(head, FS_LITERAL("#!")) || fs_span_starts(head, FS_LITERAL("!<")) ||
           fs_scan_recognises(fs_span_first(head, FS_HEAD_BYTES));
}

/* Plain text has no signature, so this knows only JSON, markup and a check's marks. */
static bool is_surely_report(struct fs_span head) {
    static const char *const signs[] = {
        "{\n  \"schema\": ", "<testsuites", "<title>fatscan", "✓ ", "✗ ", "~ jit"};
    for (size_t i = 0; i < FS_COUNT(signs); i++)
        if (fs_span_has(head, fs_span_of(signs[i])))
            return true;
    return false;
}

static bool holds_only_text(struct fs_run *run, const char *path, const struct stat *status) {
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    struct fs_span head = fs_file_start(path, EXAMINED_BYTES, &scratch);
    const char *real = fs_real_path(run->arena, path) ?: path;
    if (status->st_size && !head.size)
        return refuse(run, path, "cannot be read");
    if (is_binary(head) || matches(BINARY_NAMES, path) || matches(BINARY_NAMES, real))
        return refuse(run, path, "is a binary or a package");
    if (!head.size || is_surely_report(head))
        return true;
    if (matches(SCANNED_TEXTS, real) && lies_in_input(run, real))
        return refuse(run, path, "is part of an input");
    return !passes_link_in_input(run, path) ||
           refuse(run, path, "lies behind a link inside an input");
}

static bool is_unprotected(struct fs_run *run, const char *path, const struct stat *status) {
    if (is_among(status, fs_options_paths_read(run->arena, &run->options)))
        return refuse(run, path, "is an input");
    if (is_among(status, fs_config_files(run)))
        return refuse(run, path, "is a configuration file or its fleet");
    /* A rename would ignore the file's mode, and so does access() for root. */
    return ((status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) && access(path, W_OK) == 0) ||
           refuse(run, path, "is read-only");
}

bool fs_names_open_file(const char *path) {
    return matches("@(/dev/std@(out|err)|/dev/fd/+([0-9])|/proc/self/fd/+([0-9]))", path);
}

bool fs_report_may_go_to(struct fs_run *run, const char *path) {
    struct stat status;
    if (!fs_names_open_file(path) && is_link_in_input(run, path))
        return refuse(run, path, "is a link inside an input");
    if (stat(path, &status) != 0)
        return lstat(path, &status) != 0 || refuse(run, path, "is a link that leads nowhere");
    if (S_ISBLK(status.st_mode))
        return refuse(run, path, "is a disk");
    return !S_ISREG(status.st_mode) ||
           (is_unprotected(run, path, &status) &&
            (fs_names_open_file(path) || holds_only_text(run, path, &status)));
}

bool fs_may_force_over(struct fs_run *run, const char *path) {
    struct stat status;
    return lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
           is_unprotected(run, path, &status);
}

static bool is_standard_output(const char *path) {
    return !path || matches("@(/dev/stdout|/dev/fd/1|/proc/self/fd/1)", path);
}

static bool examine(const char *path, struct stat *status) {
    return (path ? stat(path, status) : fstat(STDOUT_FILENO, status)) == 0;
}

static const char *future_path(struct fs_arena *arena, const char *path) {
    const char *folder = fs_real_path(arena, fs_path_folder(arena, path));
    return folder ? fs_format(arena, "%s/%s", folder, basename(path)) : path;
}

bool fs_is_same_destination(struct fs_arena *arena, const char *first, const char *second) {
    struct stat one;
    struct stat other;
    if (is_standard_output(first) && is_standard_output(second))
        return true;
    /* Any number of reports may go to /dev/null, and a terminal is both output and error. */
    if (examine(first, &one) && examine(second, &other))
        return is_same_file(&one, &other) && !S_ISCHR(one.st_mode);
    return first && second && strcmp(future_path(arena, first), future_path(arena, second)) == 0;
}

/* The names and versions of Python packages, as the Python packaging specifications define them. */
#ifndef FS_MODEL_PYTHON_NAMES_H
#define FS_MODEL_PYTHON_NAMES_H

#include "base/text.h"

/* In lower case and with hyphens, which is how names are compared. */
const char *fs_normalised_name(struct fs_arena *arena, const char *name);

/* The normalised form of the name that `text` begins with: Foo_Bar>=2 gives foo-bar. */
const char *fs_project_name(struct fs_arena *arena, const char *text);
size_t fs_project_name_length(const char *text);

/* What the name of a file or folder says, as it is written there. A missing text is empty. */
struct fs_release_name {
    const char *name, *version;
    const char *platform; /* a wheel's platform tags, with dots between them; or NULL */
};

/* From a path that ends in NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl. */
struct fs_release_name fs_wheel_name(struct fs_arena *arena, const char *path);

/* From a path that ends in NAME-VERSION.dist-info. */
struct fs_release_name fs_dist_info_name(struct fs_arena *arena, const char *path);

/* A wheel's name in its normalised form, and its version. */
const char *fs_wheel_project(struct fs_arena *arena, const char *path);
const char *fs_wheel_version(struct fs_arena *arena, const char *path);

/* Of NAME-VERSION.tar.gz, or of a like name with another ending. */
const char *fs_source_archive_version(struct fs_arena *arena, const char *name);

/* The name of the file at a path or URL. */
const char *fs_address_file_name(struct fs_arena *arena, struct fs_span address);

/* As strcmp, in the order of PEP 440. Local parts such as +cu126 are compared as text. */
int fs_project_version_order(const char *a, const char *b);

#endif

/* What can be learned of a project's versions without downloading them. */
#ifndef FS_PIP_VERSIONS_H
#define FS_PIP_VERSIONS_H

#include "pip/download.h"

/* Those of the versions that the requirement's range allows, newest first. */
bool fs_pip_allowed_versions(const struct fs_pip *pip, const struct fs_pip_requirement *requirement,
                             fs_strings versions, fs_strings *allowed, struct fs_error *error);

/* A line of a wheel's metadata that applies to the machine and to the extras asked for. */
struct fs_wheel_requirement {
    const char *name;        /* normalised */
    const char *lowest;      /* the lowest version that it allows, or NULL */
    bool is_pinned;          /* it allows no other */
    const char *required_by; /* "torch 2.8.0"; NULL for the wheel that was asked about */
};
typedef FS_ARRAY(struct fs_wheel_requirement) fs_wheel_requirements;

/*
 * What the wheel of one exact version requires, and what the versions that it pins require in turn.
 * There is nothing where the index offers no way to read that without a download.
 */
fs_wheel_requirements fs_pip_peek_requirements(const struct fs_pip *pip, const char *requirement);

/* A project of which `pip install` would build a newer version than the wheel that was fetched. */
struct fs_newer_source {
    const char *project, *version, *wheel_version;
};
typedef FS_ARRAY(struct fs_newer_source) fs_newer_sources;

/* Finds those of a download that succeeded. It leaves the wheels where they are. */
bool fs_pip_newer_sources(const struct fs_pip *pip, const struct fs_pip_order *order,
                          const struct fs_download *download, fs_newer_sources *newer,
                          struct fs_error *error);

#endif

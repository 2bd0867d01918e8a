/* The processor that a Python wheel's platform tags name. */
#ifndef FS_PACKAGE_METADATA_WHEEL_H
#define FS_PACKAGE_METADATA_WHEEL_H

#include "model/host.h"

/* Whether a member is NAME.dist-info/WHEEL. */
bool fs_wheel_is_metadata(const char *name);

/* pip goes by the file's name, so that comes first. FS_MACHINE_NONE unless the tags agree. */
enum fs_machine fs_wheel_machine(const char *path, struct fs_span metadata);

#endif

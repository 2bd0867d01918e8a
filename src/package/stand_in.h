/* What a failed download or checkout leaves under the name of a library or a package. */
#ifndef FS_PACKAGE_STAND_IN_H
#define FS_PACKAGE_STAND_IN_H

#include "base/error.h"
#include "base/span.h"

/* Why the file is not what its name promises, or NULL. `head` may be all of it. */
const char *fs_stand_in_reason(const char *path, struct fs_span head);

#endif

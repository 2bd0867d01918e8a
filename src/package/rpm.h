/* RPM packages: headers, then a cpio archive that is usually compressed. */
#ifndef FS_PACKAGE_RPM_H
#define FS_PACKAGE_RPM_H

#include "io/stream.h"

bool fs_rpm_matches(struct fs_span head);

/* Leaves the stream at the payload. */
bool fs_rpm_skip_headers(struct fs_stream *stream, struct fs_error *error);

/* Whether the decompressed payload is of a kind that can be read. */
bool fs_rpm_check_payload(struct fs_stream *payload, struct fs_error *error);

#endif

/* Decompresses one file, opens the archives nested in it, and hands their files to the scan. */
#ifndef FS_PACKAGE_ARCHIVE_UNPACK_H
#define FS_PACKAGE_ARCHIVE_UNPACK_H

#include "package/archive/formats.h"

/* Whether a file that was not named is worth reading. */
bool fs_unpack_wants(const struct fs_traversal *traversal, const char *path, struct fs_span head);

/* The same for a file that is known to wrap no others. */
bool fs_unpack_wants_unwrapped(const struct fs_traversal *traversal, const char *path,
                               struct fs_span head);

/*
 * Reads the stream as far as it needs; what goes wrong is recorded in the node. Work on a copy of
 * the bytes may be left running in `group`.
 */
void fs_unpack_stream(struct fs_file_node *node, struct fs_stream *stream, struct fs_group *group);

void fs_unpack_source(struct fs_file_node *node, const struct fs_source *source);
void fs_unpack_path(struct fs_file_node *node, const char *path);

/* The stream itself unless it is compressed. The caller destroys any other. */
struct fs_stream *fs_unpack_decoder(struct fs_input *input, struct fs_wrapping wrapping,
                                    struct fs_stream *stream);

/* Reads, side by side, those of the entries that were put off and are still needed. */
void fs_unpack_waiting(struct fs_input *input, fs_paths entries);

#endif

/* Device code that a program keeps gzipped among its data, as FFmpeg does with its PTX. */
#ifndef FS_SCAN_GZIPPED_H
#define FS_SCAN_GZIPPED_H

#include "io/budget.h"
#include "io/source.h"

#define FS_GZIP_MAGIC FS_LITERAL("\x1f\x8b\x08")

enum fs_gzipped_kind { FS_GZIPPED_OTHER, FS_GZIPPED_PTX, FS_GZIPPED_CUBIN, FS_GZIPPED_FATBIN };

/* Start with {0}. */
struct fs_gzipped {
    enum fs_gzipped_kind kind;
    uint64_t stored_size;   /* the bytes of the file that were read */
    struct fs_buffer bytes; /* all of PTX or of a cubin, and the start of anything else */
};
void fs_gzipped_deinit(struct fs_gzipped *gzipped);

/*
 * Unpacks the stream at `offset` far enough to tell its kind. A stream that breaks before it shows
 * device code is no failure, since its magic number is most likely an accident.
 */
bool fs_gzipped_read(struct fs_window *window, uint64_t offset, struct fs_budget *budget,
                     struct fs_gzipped *gzipped, struct fs_error *error);

#endif

#include "io/whole.h"

#include "base/limits.h"
#include "io/source.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

bool fs_file_read(const char *path, uint64_t limit, struct fs_buffer *bytes,
                  struct fs_error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!stream)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "%s", strerror(errno));
    uint8_t chunk[BUFSIZ];
    for (size_t size; bytes->size <= limit && (size = fread(chunk, 1, sizeof chunk, stream));)
        fs_buffer_append(bytes, (struct fs_span){chunk, size});
    bool read = !ferror(stream) || FS_FAIL(error, FS_CAUSE_UNREADABLE, "%s", strerror(errno));
    if (stream != stdin)
        fclose(stream);
    return read && fs_within_limit(bytes->size, limit, "bytes of text", error);
}

struct fs_span fs_file_start(const char *path, uint64_t most, struct fs_buffer *scratch) {
    struct fs_source source;
    struct fs_error ignored;
    if (!fs_source_open(path, &source, &ignored))
        return (struct fs_span){0};
    struct fs_span bytes;
    bool sound = fs_source_read(&source, 0, FS_MIN(source.size, most), scratch, &bytes, &ignored);
    close(source.fd);
    return sound ? bytes : (struct fs_span){0};
}

bool fs_write_all(int fd, struct fs_span bytes) {
    while (bytes.size) {
        ssize_t count = write(fd, bytes.data, bytes.size);
        if (count < 0)
            return false;
        bytes = fs_span_from(bytes, (uint64_t)count);
    }
    return true;
}

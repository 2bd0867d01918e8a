#include "fatbin/fatbin.h"
#include "base/limits.h"
#include "support.h"

void fuzz(struct fs_arena *arena, struct fs_span input) {
    struct fs_source source = fs_source_of_span(input);
    FS_AUTO_WINDOW struct fs_window window = {.source = &source};
    FS_AUTO_BUFFER struct fs_buffer scratch = {0};
    struct fs_fatbin fatbin = {0};
    struct fs_error error = {0};
    explained(fs_fatbin_read(&window, 0, arena, &fatbin, &error), &error);
    FS_EACH(entry, fatbin.entries) {
        struct fs_entry carrier = fs_entry_carrier(entry);
        struct fs_span bytes;
        PROMISE(fs_span_slice(input, carrier.payload_offset, carrier.stored_size, &bytes));
        /* A large claim is harmless, but ASan takes long to allocate it. */
        if (carrier.size > FS_MIB && carrier.size <= FS_LIMIT_IMAGE_BYTES)
            continue;
        if (explained(fs_entry_decompress(&carrier, bytes, &scratch, &bytes, &error), &error)) {
            bytes = fs_entry_image(entry, bytes);
            PROMISE(bytes.size == entry->size);
            touch(bytes);
        }
    }
}

#include "tile/tile.h"
#include "support.h"

void fuzz(struct fs_arena *arena, struct fs_span input) {
    struct fs_module_reader reader = module_reader(arena);
    struct fs_module module = {0};
    struct fs_error error = {0};
    if (explained(fs_tile_read(input, &reader, &module, &error), &error))
        PROMISE(fs_tile_extent(input) <= input.size);
}

#include "cubin/cubin.h"
#include "support.h"

void fuzz(struct fs_arena *arena, struct fs_span input) {
    if (fs_cubin_matches(input))
        fs_cubin_extent(input);
    struct fs_module_reader reader = module_reader(arena);
    struct fs_module module = {0};
    struct fs_error error = {0};
    if (explained(fs_cubin_read(input, &reader, &module, &error), &error) && module.source)
        touch(fs_span_of(module.source));
}

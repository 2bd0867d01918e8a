/* Every kind of archive and package, and their compression. */
#include "support.h"

void fuzz(struct fs_arena *arena, struct fs_span input) {
    check_package(arena, input);
}

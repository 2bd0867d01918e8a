/* Looks for several byte strings in one pass, at close to the speed of memory. */
#ifndef FS_BASE_SEARCH_H
#define FS_BASE_SEARCH_H

#include "base/span.h"

enum { FS_MOST_NEEDLES = 12, FS_SHORTEST_NEEDLE = 3 };

struct fs_needles {
    struct fs_span items[FS_MOST_NEEDLES];
    size_t count;
    bool is_first_byte[UINT8_MAX + 1];
    /* For each of the first bytes, a bit for every needle that has that nibble there. */
    uint8_t by_low_nibble[FS_SHORTEST_NEEDLE][16], by_high_nibble[FS_SHORTEST_NEEDLE][16];
};
void fs_needles_add(struct fs_needles *needles, struct fs_span needle);

/* The offset of the first whole match, or span.size. `which` counts in the order of adding. */
size_t fs_needles_find(const struct fs_needles *needles, struct fs_span span, size_t *which);

#endif

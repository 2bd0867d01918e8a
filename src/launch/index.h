/* A hash table from numbers to numbers, for the walk's inner loops. Start with {0}. */
#ifndef FS_LAUNCH_INDEX_H
#define FS_LAUNCH_INDEX_H

#include "base/memory.h"

#include <stdint.h>

struct fs_index {
    struct fs_index_slot {
        uint64_t key;
        uint32_t value, used;
    } * slots;
    size_t count, capacity;
};
void fs_index_deinit(struct fs_index *index);
#define FS_AUTO_INDEX __attribute__((cleanup(fs_index_deinit)))

/* 0 when the key is absent. */
uint32_t fs_index_get(const struct fs_index *index, uint64_t key);

/* Where the key's value is kept, until the next key is added; 0 is there for a new key. */
uint32_t *fs_index_slot(struct fs_index *index, uint64_t key);

/* Hands out many small pieces of an arena at little cost. Start with {0}. */
struct fs_slab {
    uint8_t *block;
    size_t left, total;
};

/* Zeroed. The size is a multiple of 8, and no more than a few kilobytes. */
void *fs_slab_take(struct fs_slab *slab, struct fs_arena *arena, size_t size);

static inline uint64_t fs_mix(uint64_t a, uint64_t b) {
    uint64_t mixed = (a ^ (b << 29 | b >> 35) * 0x9e3779b97f4a7c15U) + 0x632be59bd9b4e019U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

/* How many items of a sorted array begin with an address that is not above `address`. */
size_t fs_count_up_to(const void *items, size_t count, size_t item_size, uint64_t address);
#define FS_COUNT_UP_TO(array, address)                                                             \
    fs_count_up_to((array).items, (array).count, sizeof(*(array).items), address)

/* For sorting items that begin with an address. */
int fs_order_addresses(const void *a, const void *b);

#endif

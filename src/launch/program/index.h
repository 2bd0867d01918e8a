/* A hash table from numbers to numbers, for the walk's inner loops. Start with {0}. */
#ifndef FS_LAUNCH_PROGRAM_INDEX_H
#define FS_LAUNCH_PROGRAM_INDEX_H

#include "base/hash.h"
#include "base/memory.h"

struct fs_index {
    struct fs_index_entry {
        uint64_t key;
        uint32_t value, used;
    } * slots;
    size_t count, capacity;
};
void fs_index_deinit(struct fs_index *index);
#define FS_AUTO_INDEX __attribute__((cleanup(fs_index_deinit)))

static inline size_t fs_index_first_place(const struct fs_index *index, uint64_t key) {
    return (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32) & (index->capacity - 1);
}

/* The key's entry, or the free one that it would get. The table must have been given room. */
static inline struct fs_index_entry *fs_index_find(const struct fs_index *index, uint64_t key) {
    size_t at = fs_index_first_place(index, key);
    while (index->slots[at].used && index->slots[at].key != key)
        at = (at + 1) & (index->capacity - 1);
    return &index->slots[at];
}

/* 0 when the key is absent. */
static inline uint32_t fs_index_get(const struct fs_index *index, uint64_t key) {
    return index->count ? fs_index_find(index, key)->value : 0;
}

/* Where the key's value is kept, until the next key is added; 0 is there for a new key. */
uint32_t *fs_index_slot(struct fs_index *index, uint64_t key);

/* A large table lies outside the processor's cache. This starts fetching a key's place. */
static inline void fs_index_prefetch(const struct fs_index *index, uint64_t key) {
    if (index->count)
        __builtin_prefetch(&index->slots[fs_index_first_place(index, key)]);
}

/* Hands out many small pieces of an arena at little cost. Start with {0}. */
struct fs_slab {
    uint8_t *block;
    size_t left, total;
};

/* Zeroed. The size is a multiple of 8, and no more than a few kilobytes. */
void *fs_slab_take(struct fs_slab *slab, struct fs_arena *arena, size_t size);

static inline uint64_t fs_address_of(const void *item) {
    uint64_t address;
    memcpy(&address, item, sizeof address);
    return address;
}

/* How many items of a sorted array begin with an address that is not above `address`. */
static inline size_t fs_count_up_to(const void *items, size_t count, size_t item_size,
                                    uint64_t address) {
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += fs_address_of((const char *)items + (low + count / 2) * item_size) <= address
                   ? count / 2
                   : 0;
    return low + (count && fs_address_of((const char *)items + low * item_size) <= address);
}
#define FS_COUNT_UP_TO(array, address)                                                             \
    fs_count_up_to((array).items, (array).count, sizeof(*(array).items), address)

/* For sorting items that begin with an address. */
int fs_order_addresses(const void *a, const void *b);

#endif

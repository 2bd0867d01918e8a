#include "launch/program/index.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

void fs_index_deinit(struct fs_index *index) {
    free(index->slots);
    *index = (struct fs_index){0};
}

static void grow(struct fs_index *index) {
    struct fs_index old = *index;
    index->capacity = FS_MAX(2 * old.capacity, FIRST_CAPACITY);
    index->slots = fs_allocated(calloc(index->capacity, sizeof *index->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            *fs_index_find(index, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t *fs_index_slot(struct fs_index *index, uint64_t key) {
    if (index->count * 3 >= index->capacity * 2)
        grow(index);
    struct fs_index_entry *slot = fs_index_find(index, key);
    index->count += !slot->used;
    slot->used = 1;
    slot->key = key;
    return &slot->value;
}

void *fs_slab_take(struct fs_slab *slab, struct fs_arena *arena, size_t size) {
    enum { BLOCK = 32 << 10 };
    if (!slab->block || slab->left < size) {
        slab->block = fs_alloc(arena, 1, BLOCK);
        slab->left = BLOCK;
    }
    slab->left -= size;
    slab->total += size;
    return slab->block + BLOCK - slab->left - size;
}

int fs_order_addresses(const void *a, const void *b) {
    return FS_ORDER(fs_address_of(a), fs_address_of(b));
}

/* A map from strings to pointers, for one thread at a time. Start with {0}. */
#ifndef FS_BASE_MAP_H
#define FS_BASE_MAP_H

#include "base/span.h"

struct fs_map {
    void *root;
};
void fs_map_deinit(struct fs_map *map);
#define FS_AUTO_MAP __attribute__((cleanup(fs_map_deinit)))

/* NULL when the key is absent. */
void *fs_map_get(const struct fs_map *map, struct fs_span key);

/* Where the key's value is kept; NULL is there for a new key. The map copies the key. */
void **fs_map_slot(struct fs_map *map, struct fs_span key);

/* For use as a set: true if the key is new. */
bool fs_map_add(struct fs_map *map, struct fs_span key);

/* The bytes of a variable as a key. It must have no padding. */
#define FS_KEY(variable) ((struct fs_span){(const uint8_t *)&(variable), sizeof(variable)})

#endif

/* Quick hashes. Whoever knows the seed can make them collide. */
#ifndef FS_BASE_HASH_H
#define FS_BASE_HASH_H

#include "base/span.h"

static inline uint64_t fs_mix(uint64_t a, uint64_t b) {
    uint64_t mixed = (a ^ (b << 29 | b >> 35) * 0x9e3779b97f4a7c15U) + 0x632be59bd9b4e019U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

/* Empty bytes give the seed. */
static inline uint64_t fs_span_hash(struct fs_span bytes, uint64_t seed) {
    uint64_t hash = seed + bytes.size;
    size_t at = 0;
    for (; bytes.size - at >= sizeof hash; at += sizeof hash)
        hash = fs_mix(hash, fs_span_u64(bytes, at));
    return at < bytes.size
               ? fs_mix(hash, fs_span_uint(bytes, at, (unsigned)(bytes.size - at), false))
               : hash;
}

#endif

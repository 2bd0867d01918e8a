/* Searches 16 bytes at a time, with vector operations. */
#ifndef FS_BASE_CHUNK_H
#define FS_BASE_CHUNK_H

#include "base/span.h"

#include <endian.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t fs_chunk __attribute__((vector_size(16)));

/* Zeros stand for what lies past the end. */
static inline fs_chunk fs_chunk_at(struct fs_span text, size_t at) {
    fs_chunk bytes = {0};
    if (fs_fits(at, sizeof bytes, text.size))
        memcpy(&bytes, text.data + at, sizeof bytes);
    else if (at < text.size)
        memcpy(&bytes, text.data + at, text.size - at);
    return bytes;
}

/* The top bit of each byte, the first byte's lowest. A comparison of chunks sets whole bytes. */
static inline uint64_t fs_chunk_bits(fs_chunk bytes) {
#ifdef __SSE2__
    return (uint16_t)_mm_movemask_epi8((__m128i)bytes);
#else
    const uint64_t top_bits = UINT64_C(0x8080808080808080);
    const uint64_t gather = UINT64_C(0x0002040810204081);
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    return (le64toh(halves[0]) & top_bits) * gather >> 56 |
           (le64toh(halves[1]) & top_bits) * gather >> 56 << 8;
#endif
}

#endif

/*
 * A bzip2 stream is "BZh" and a digit, then blocks, then an end. Each block is 48 bits of magic,
 * its CRC and its data; the end is other magic and the CRCs combined. Nothing says how long a block
 * is, so the next magic is searched for. Data that spells it by chance, which happens about once in
 * 10^13 bytes, reads as damage; one job does not split, and reads such a file.
 */
#include "io/split.h"

#include <inttypes.h>
#include <zstd.h>

#define BLOCK_MAGIC UINT64_C(0x314159265359)
#define END_MAGIC UINT64_C(0x177245385090)
enum { MAGIC_BITS = 48, CRC_BITS = 32, MOST_PIECE_BYTES = 8 << 20 };

bool fs_codec_splits(const struct fs_codec *codec) {
    return codec == &fs_bzip2 || codec == &fs_zstd;
}

void fs_splitter_deinit(struct fs_splitter *splitter) {
    fs_buffer_deinit(&splitter->pending);
}

static size_t whole_frames(struct fs_span bytes) {
    size_t size = 0;
    while (size < bytes.size) {
        size_t frame = ZSTD_findFrameCompressedSize(bytes.data + size, bytes.size - size);
        if (ZSTD_isError(frame))
            break;
        size += frame;
    }
    return size;
}

/* Damage and the stream's end are left to the decoder that takes the rest. */
static void split_zstd(struct fs_splitter *splitter, struct fs_buffer *piece) {
    for (size_t reach = FS_CHUNK_BYTES; reach <= MOST_PIECE_BYTES; reach *= 2) {
        struct fs_span ahead = fs_stream_peek(splitter->input, reach);
        size_t size = ahead.size == reach ? whole_frames(ahead) : 0;
        if (size) {
            fs_buffer_append(piece, fs_span_first(ahead, size));
            fs_stream_skip(splitter->input, size);
            splitter->consumed += size;
            return;
        }
    }
    splitter->gave_up = true;
}

/* Reads until that many bits follow the splitter's own. This moves the pending bytes. */
static bool has_bits(struct fs_splitter *splitter, uint64_t count) {
    struct fs_buffer *pending = &splitter->pending;
    for (struct fs_span chunk; pending->size * 8 - splitter->bit < count;) {
        size_t used = splitter->bit / 8;
        if (used)
            memmove(pending->data, pending->data + used, pending->size -= used);
        splitter->bit %= 8;
        if (!fs_stream_next(splitter->input, &chunk))
            return false;
        fs_buffer_append(pending, chunk);
        splitter->consumed += chunk.size;
    }
    return true;
}

/* At most 56 bits, from `offset` bits after the splitter's own. */
static uint64_t bits_at(const struct fs_splitter *splitter, uint64_t offset, unsigned count) {
    uint64_t bit = splitter->bit + offset, word = 0;
    for (size_t i = 0; i < sizeof word; i++)
        word = word << 8 | fs_span_u8(fs_buffer_span(&splitter->pending), bit / 8 + i);
    return word << bit % 8 >> (64 - count);
}

static bool cut_short(const struct fs_splitter *splitter, struct fs_error *error) {
    return fs_stream_is_sound(splitter->input, error) &&
           FS_DAMAGED(error, "bzip2 stream: cut short after %" PRIu64 " bytes", splitter->consumed);
}

static bool invalid(struct fs_error *error) {
    return FS_DAMAGED(error, "bzip2 stream: invalid data or wrong CRC");
}

/* Wherever in a byte a magic begins, it fills the next two, which rule out most places. */
struct sieve {
    uint16_t second[UINT8_MAX + 1], third[UINT8_MAX + 1];
};

static void fill_sieve(struct sieve *sieve) {
    for (unsigned i = 0; i < 16; i++) {
        uint64_t magic = i < 8 ? BLOCK_MAGIC : END_MAGIC;
        sieve->second[(uint8_t)(magic >> (32 + i % 8))] |= (uint16_t)(1 << i);
        sieve->third[(uint8_t)(magic >> (24 + i % 8))] |= (uint16_t)(1 << i);
    }
}

static bool measure_block(struct fs_splitter *splitter, uint64_t *bits, struct fs_error *error) {
    enum { REACH_BYTES = 7 };
    struct sieve sieve = {0};
    fill_sieve(&sieve);
    /* Bytes are counted from the one in which the block begins. */
    for (size_t at = (MAGIC_BITS + CRC_BITS) / 8; at < MOST_PIECE_BYTES;) {
        if (!has_bits(splitter, (at + REACH_BYTES) * 8))
            return cut_short(splitter, error);
        struct fs_span block = fs_span_from(fs_buffer_span(&splitter->pending), splitter->bit / 8);
        for (; at + REACH_BYTES <= block.size; at++) {
            if (!(sieve.second[block.data[at + 1]] & sieve.third[block.data[at + 2]]))
                continue;
            for (unsigned shift = 0; shift < 8; shift++) {
                *bits = at * 8 + shift - splitter->bit % 8;
                uint64_t magic = bits_at(splitter, *bits, MAGIC_BITS);
                if (magic == BLOCK_MAGIC || magic == END_MAGIC)
                    return true;
            }
        }
    }
    return invalid(error);
}

/* Makes a stream of one block, whose combined CRC is that block's own. */
static void wrap_block(const struct fs_splitter *splitter, uint64_t bits, uint32_t crc,
                       struct fs_buffer *piece) {
    enum { HEADER_BYTES = 4, MOST_END_BYTES = 11 };
    size_t whole = bits / 8;
    if (!fs_buffer_try_reserve(piece, HEADER_BYTES + whole + MOST_END_BYTES))
        fs_out_of_memory();
    fs_buffer_append(
        piece, (struct fs_span){(const uint8_t[]){'B', 'Z', 'h', splitter->level}, HEADER_BYTES});
    const uint8_t *from = splitter->pending.data + splitter->bit / 8;
    uint8_t *to = piece->data + HEADER_BYTES;
    unsigned shift = splitter->bit % 8, left = bits % 8;
    for (size_t i = 0; i < whole; i++)
        to[i] = (uint8_t)((from[i] << 8 | from[i + 1]) >> (8 - shift));
    uint64_t start = (left ? bits_at(splitter, whole * 8, left) : 0) << MAGIC_BITS | END_MAGIC;
    /* The last bits, the magic and the CRC, moved up to begin a byte. */
    uint64_t high = start << (8 - left) | (uint64_t)crc >> (24 + left);
    uint32_t low = crc << (8 - left);
    for (unsigned i = 0; i < MOST_END_BYTES; i++)
        to[whole + i] = (uint8_t)(i < 7 ? high >> 8 * (6 - i) : low >> 8 * (10 - i));
    piece->size += whole + MOST_END_BYTES;
}

/* Leaves the level 0 at the input's end. */
static bool start_stream(struct fs_splitter *splitter, struct fs_error *error) {
    enum { HEADER_BITS = 32, SIGNATURE = 0x425a68 };
    splitter->bit += -splitter->bit % 8;
    while (has_bits(splitter, 8) && !bits_at(splitter, 0, 8))
        splitter->bit += 8;
    if (!has_bits(splitter, 8))
        return fs_stream_is_sound(splitter->input, error);
    if (!has_bits(splitter, HEADER_BITS))
        return cut_short(splitter, error);
    splitter->level = (uint8_t)bits_at(splitter, 24, 8);
    splitter->crc = 0;
    bool is_header = bits_at(splitter, 0, 24) == SIGNATURE && splitter->level;
    splitter->bit += HEADER_BITS;
    return is_header || invalid(error);
}

static bool split_bzip2(struct fs_splitter *splitter, struct fs_buffer *piece,
                        struct fs_error *error) {
    while (!piece->size) {
        if (!splitter->level && !start_stream(splitter, error))
            return false;
        if (!splitter->level)
            return true;
        if (!has_bits(splitter, MAGIC_BITS + CRC_BITS))
            return cut_short(splitter, error);
        uint64_t magic = bits_at(splitter, 0, MAGIC_BITS), bits = MAGIC_BITS + CRC_BITS;
        uint32_t crc = (uint32_t)bits_at(splitter, MAGIC_BITS, CRC_BITS);
        if (magic == END_MAGIC && crc == splitter->crc) {
            splitter->level = 0;
        } else if (magic != BLOCK_MAGIC) {
            return invalid(error);
        } else if (measure_block(splitter, &bits, error)) {
            wrap_block(splitter, bits, crc, piece);
            splitter->crc = (splitter->crc << 1 | splitter->crc >> 31) ^ crc;
        } else {
            return false;
        }
        splitter->bit += bits;
    }
    return true;
}

bool fs_split_next(struct fs_splitter *splitter, struct fs_buffer *piece, struct fs_error *error) {
    piece->size = 0;
    if (splitter->codec == &fs_bzip2)
        return split_bzip2(splitter, piece, error);
    split_zstd(splitter, piece);
    return true;
}

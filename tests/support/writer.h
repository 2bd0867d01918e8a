/* Lays out the bytes of a host file. It is loaded whole, so an address is BASE plus an offset. */
#ifndef TESTS_SUPPORT_WRITER_H
#define TESTS_SUPPORT_WRITER_H

#include "base/buffer.h"

enum { BASE = 0x400000, ALIGNMENT = 16 };

struct writer {
    struct fs_buffer out;
    size_t at;
    unsigned word;
    bool big_endian;
};

struct extent {
    uint64_t offset, size;
};

static inline void put(struct writer *writer, unsigned width, uint64_t value) {
    for (unsigned i = 0; i < width; i++, writer->at++) {
        while (writer->out.size <= writer->at)
            fs_buffer_append(&writer->out, FS_LITERAL("\0"));
        unsigned shift = 8 * (writer->big_endian ? width - 1 - i : i);
        writer->out.data[writer->at] = shift < 64 ? (uint8_t)(value >> shift) : 0;
    }
}

static inline void put_word(struct writer *writer, uint64_t value) {
    put(writer, writer->word, value);
}

static inline uint64_t start(struct writer *writer) {
    put(writer, -writer->at % ALIGNMENT, 0);
    return writer->at;
}

static inline struct extent since(const struct writer *writer, uint64_t offset) {
    return (struct extent){offset, writer->at - offset};
}

static inline void put_bytes(struct writer *writer, struct fs_span bytes) {
    if (writer->at == writer->out.size) {
        fs_buffer_append(&writer->out, bytes);
        writer->at += bytes.size;
        return;
    }
    for (size_t i = 0; i < bytes.size; i++)
        put(writer, 1, bytes.data[i]);
}

static inline uint64_t put_string(struct writer *writer, const char *text) {
    uint64_t offset = writer->at;
    put_bytes(writer, fs_span_of(text));
    put(writer, 1, 0);
    return offset;
}

static inline struct extent put_block(struct writer *writer, struct fs_span bytes) {
    uint64_t offset = start(writer);
    put_bytes(writer, bytes);
    return since(writer, offset);
}

#endif

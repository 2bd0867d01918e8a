#include "io/digest.h"

/* The EVP interface would link all of libcrypto, and read its configuration at the first call. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>

struct hashing {
    struct fs_stream stream;
    struct fs_stream *input;
    SHA256_CTX state;
};

static struct fs_digest finish(SHA256_CTX *state) {
    uint8_t bytes[SHA256_DIGEST_LENGTH];
    struct fs_digest digest;
    SHA256_Final(bytes, state);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(&digest.hex[2 * i], sizeof "ff", "%02x", bytes[i]);
    return digest;
}

struct fs_digest fs_digest_of(struct fs_span bytes) {
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, bytes.data, bytes.size);
    return finish(&state);
}

static bool produce(struct fs_stream *stream, struct fs_span *chunk, struct fs_error *error) {
    struct hashing *hashing = (struct hashing *)stream;
    if (fs_stream_next(hashing->input, chunk))
        SHA256_Update(&hashing->state, chunk->data, chunk->size);
    return chunk->size || fs_stream_is_sound(hashing->input, error);
}

struct fs_stream *fs_digest_stream_create(struct fs_stream *input) {
    struct hashing *hashing = fs_allocated(malloc(sizeof *hashing));
    *hashing = (struct hashing){.stream.produce = produce, .input = input};
    SHA256_Init(&hashing->state);
    return &hashing->stream;
}

struct fs_digest fs_digest_stream_finish(struct fs_stream *stream) {
    struct fs_error ignored;
    struct fs_digest digest = {0};
    if (fs_stream_drain(stream, &ignored))
        digest = finish(&((struct hashing *)stream)->state);
    fs_stream_destroy(stream);
    return digest;
}

#include "cubin/sass.h"

#include "base/memory.h"

/* Positions are in bits. Every `group_bytes`, if that is not 0, comes a scheduling word. */
static const struct fs_sass_encoding {
    int first_sm, family;
    unsigned bytes, group_bytes, destination_at, source_at;
} encodings[] = {
#include "sass-encodings.inc"
};

/*
 * The first row whose masked bits match decides. A family's rows stand together. `operand` masks
 * the operand's bits, which count in `unit` bytes. A guard's position is 0 if there is none.
 */
static const struct fs_sass_opcode {
    int family, first_sm;
    uint64_t mask, match;
    enum fs_sass_step step;
    bool writes;
    uint64_t operand;
    int unit;
    unsigned guard_at, second_guard_at;
} opcodes[] = {
#include "sass-opcodes.inc"
};

struct fs_sass_decoder fs_sass_decoder_of(int sm) {
    struct fs_sass_decoder decoder = {.sm = sm};
    for (size_t i = 0; i < FS_COUNT(encodings) && encodings[i].first_sm <= sm; i++)
        decoder.encoding = &encodings[i];
    for (size_t i = 0; decoder.encoding && i < FS_COUNT(opcodes); i++)
        if (opcodes[i].family == decoder.encoding->family) {
            decoder.first = decoder.first ? decoder.first : &opcodes[i];
            decoder.end = &opcodes[i + 1];
        }
    return decoder;
}

/* The masked bits, closed up, as a signed number. */
static int64_t gather(uint64_t word, uint64_t mask) {
    int64_t value = 0;
    for (int64_t weight = 1; mask; weight *= 2) {
        uint64_t lowest = mask & -mask;
        mask -= lowest;
        if (word & lowest)
            value += mask ? weight : -weight;
    }
    return value;
}

static bool is_guarded(struct fs_span instruction, unsigned at) {
    enum { GUARD_MASK = 0xf, ALWAYS = 0x7 };
    return at && (fs_span_u16(instruction, at / 8) >> at % 8 & GUARD_MASK) != ALWAYS;
}

struct fs_sass_instruction fs_sass_decode(const struct fs_sass_decoder *decoder,
                                          struct fs_span code, uint64_t offset) {
    const struct fs_sass_encoding *encoding = decoder->encoding;
    if (encoding->group_bytes && offset % encoding->group_bytes == 0)
        offset += encoding->bytes;
    struct fs_span bytes;
    if (!fs_span_slice(code, offset, encoding->bytes, &bytes))
        return (struct fs_sass_instruction){.step = FS_STEP_OTHER};
    uint64_t word = fs_span_u64(bytes, 0);
    for (const struct fs_sass_opcode *row = decoder->first; row != decoder->end; row++)
        if ((word & row->mask) == row->match && decoder->sm >= row->first_sm)
            return (struct fs_sass_instruction){
                .step = row->step,
                .offset = offset,
                .next = offset + encoding->bytes,
                .operand = gather(word, row->operand) * row->unit,
                .source = (uint8_t)(word >> encoding->source_at),
                .destination = (uint8_t)(row->writes ? word >> encoding->destination_at
                                                     : FS_SASS_ZERO_REGISTER),
                .conditional = row->step == FS_STEP_BRANCH_MAYBE ||
                               is_guarded(bytes, row->guard_at) ||
                               is_guarded(bytes, row->second_guard_at)};
    return (struct fs_sass_instruction){.step = FS_STEP_OTHER};
}

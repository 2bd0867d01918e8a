/*
 * Finds the addresses that x86-64 code names, by their byte patterns alone. That is some fifty
 * times quicker than decoding.
 */
#include "base/chunk.h"
#include "base/memory.h"
#include "launch/isa/instruction.h"

enum { FIRST_CONDITIONAL_JUMP = 0x70 };
enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, ESCAPE = 0x0f, LEA = 0x8d, DISTANCE = 4 };

/* A ModRM byte of this form is followed by a distance from the end of the instruction. */
static bool is_relative_operand(uint8_t byte) {
    return (byte & 0xc7) == 0x05;
}

static void report(const struct fs_reference_search *search, size_t at, uint64_t target,
                   enum fs_reference_kind kind) {
    bool stays_inside = kind == FS_REFERENCE_JUMP && target - search->address < search->code.size;
    /* An absolute address with an index comes after a SIB byte without a base. */
    bool is_indexed = search->absolute && (fs_span_u8(search->code, at - 1) & 0xc7) == 0xc5;
    if (target >= search->lowest && target <= search->highest && !stays_inside)
        search->found(search->context, (struct fs_reference){search->address + at, target, kind,
                                                             .is_indexed = is_indexed});
}

static uint64_t target_after(const struct fs_reference_search *search, size_t at) {
    int32_t distance = (int32_t)fs_span_u32(search->code, at + 1);
    return search->address + at + 1 + DISTANCE + (uint64_t)(int64_t)distance;
}

static void report_operand(const struct fs_reference_search *search, size_t at) {
    enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4, COMPARE = 7 };
    uint8_t opcode = fs_span_u8(search->code, at - 1);
    unsigned extension = fs_span_u8(search->code, at) >> 3 & 7;
    uint64_t target = target_after(search, at);
    if (fs_span_u8(search->code, at - 2) == ESCAPE) {
        bool stores = opcode == 0x11 || opcode == 0x29 || opcode == 0x7f || opcode == 0xd6 ||
                      opcode >> 4 == 9 || opcode == 0xb1;
        report(search, at, target, stores ? FS_REFERENCE_WRITE : FS_REFERENCE_READ);
    } else if (opcode == 0xff && (extension == INDIRECT_CALL || extension == INDIRECT_JUMP)) {
        report(search, at, target,
               extension == INDIRECT_CALL ? FS_REFERENCE_CALL : FS_REFERENCE_JUMP);
    } else if (opcode == LEA) {
        report(search, at, target, FS_REFERENCE_ADDRESS);
    } else if (opcode == 0xc6 || opcode == 0xc7) {
        report(search, at, target + (opcode == 0xc6 ? 1 : DISTANCE), FS_REFERENCE_WRITE);
    } else if (opcode == 0x80 || opcode == 0x81 || opcode == 0x83) {
        report(search, at, target + (opcode == 0x81 ? DISTANCE : 1),
               extension == COMPARE ? FS_REFERENCE_READ : FS_REFERENCE_WRITE);
    } else if ((opcode >= 0x86 && opcode <= 0x89) || opcode == 0x7f || opcode == 0xd6 ||
               (opcode < 0x38 && (opcode & 6) == 0 && opcode != 0x10 && opcode != 0x28)) {
        report(search, at, target, FS_REFERENCE_WRITE);
    } else if (opcode == 0x8a || opcode == 0x8b || opcode == 0xff || opcode == 0x63 ||
               opcode == 0x6f || opcode == 0x7e || opcode < 0x40) {
        report(search, at, target, FS_REFERENCE_READ);
    }
}

static void look_at(const struct fs_reference_search *search, size_t at) {
    uint8_t byte = fs_span_u8(search->code, at);
    if (byte == CALL || byte == JUMP)
        report(search, at, target_after(search, at),
               byte == CALL ? FS_REFERENCE_CALL : FS_REFERENCE_JUMP);
    else if (byte == ESCAPE)
        report(search, at, target_after(search, at + 1), FS_REFERENCE_JUMP);
    else if (is_relative_operand(byte))
        report_operand(search, at);
}

enum { BLOCK = 64, SHORT_REACH = 130 };

/* For a block, whose padding spares the check of bounds. */
static fs_chunk chunk_of(const uint8_t *bytes) {
    fs_chunk loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/*
 * A bit for each byte of a block that may precede a distance. That distance's highest byte must be
 * within `reach` of 0. Reads a few bytes past the block.
 */
static uint64_t mark_distances(const uint8_t *block, uint8_t reach) {
    uint64_t marks = 0;
    for (size_t at = 0; at < BLOCK; at += sizeof(fs_chunk)) {
        fs_chunk these = chunk_of(block + at);
        fs_chunk is_near = (fs_chunk)((fs_chunk)(chunk_of(block + at + DISTANCE) + reach) <=
                                      (uint8_t)FS_MIN(2 * reach, UINT8_MAX));
        fs_chunk is_plain = (fs_chunk)(((these & 0xfe) == CALL) | ((these & 0xc7) == 0x05));
        fs_chunk is_conditional =
            (fs_chunk)((these == ESCAPE) & ((chunk_of(block + at + 1) & 0xf0) == 0x80));
        marks |= fs_chunk_bits((is_plain & is_near) | is_conditional) << at;
    }
    return marks;
}

/* Likewise for short jumps, of which only those that go back, or only the others, are wanted. */
static uint64_t mark_short_jumps(const uint8_t *block, bool goes_back) {
    uint64_t marks = 0;
    for (size_t at = 0; at < BLOCK; at += sizeof(fs_chunk)) {
        fs_chunk these = chunk_of(block + at);
        marks |=
            fs_chunk_bits(
                (fs_chunk)(((these == SHORT_JUMP) | ((these & 0xf0) == FIRST_CONDITIONAL_JUMP)) &
                           ((chunk_of(block + at + 1) & 0x80) == (uint8_t)(goes_back ? 0x80 : 0))))
            << at;
    }
    return marks;
}

/* A tail call to a neighbour may be a short jump, which Clang may even make a conditional one. */
static void look_at_short_jump(const struct fs_reference_search *search, size_t at) {
    uint64_t target = search->address + at + 2 + (uint64_t)(int8_t)fs_span_u8(search->code, at + 1);
    if (target - search->address < search->code.size)
        return;
    if (fs_span_u8(search->code, at) == SHORT_JUMP)
        report(search, at, target, FS_REFERENCE_JUMP);
    else if (target >= search->lowest)
        search->found(search->context, (struct fs_reference){search->address + at, target,
                                                             FS_REFERENCE_JUMP, .is_faint = true});
}

void fs_x86_64_find_references(const struct fs_reference_search *search) {
    enum { PADDED = BLOCK + 2 * DISTANCE };
    size_t size = search->code.size;
    uint8_t reach = (uint8_t)FS_MIN(((search->highest - search->lowest) >> 24) + 1, 128);
    for (size_t start = 0; start < size; start += BLOCK) {
        uint8_t last[PADDED];
        const uint8_t *block = search->code.data + start;
        if (size - start < PADDED)
            block = memcpy(memset(last, 0, sizeof last), block, size - start);
        for (uint64_t rest = mark_distances(block, reach); rest; rest &= rest - 1)
            look_at(search, start + (size_t)__builtin_ctzll(rest));
        uint64_t jumps = (start < SHORT_REACH ? mark_short_jumps(block, true) : 0) |
                         (size - start < SHORT_REACH + BLOCK ? mark_short_jumps(block, false) : 0);
        for (; jumps; jumps &= jumps - 1)
            look_at_short_jump(search, start + (size_t)__builtin_ctzll(jumps));
        for (size_t at = start; search->absolute && at < FS_MIN(start + BLOCK, size); at++)
            report(search, at, fs_span_u32(search->code, at), FS_REFERENCE_ADDRESS);
    }
}

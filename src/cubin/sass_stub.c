#include "cubin/sass_stub.h"

#include "cuda/device_names.h"

enum {
    MOST_STUB_BYTES = 4096,
    MOST_STEPS = 1024,
    MOST_OPEN_PATHS = 8,
    MOST_CALL_DEPTH = 4,
    KEPT_MENTIONS = 16,
    MESSAGE_BYTES = 512,
    STEPS_A_MESSAGE = 32,
};

/* How paths end; the ends of several paths make a set. */
enum end { GOES_ON = 0, WORKS = 1, EXITS = 2, TRAPS = 4, ASSERTS = 8, REFUSES = 16 };

struct path {
    struct fs_cubin_place at;
    struct fs_cubin_place meeting; /* its section is 0 unless one is set */
    struct fs_cubin_place returns[MOST_CALL_DEPTH];
    size_t depth;
    /* The latest places from which the path may have loaded the address of a string. */
    struct fs_cubin_place mentions[KEPT_MENTIONS];
    size_t mention_count;
    /* Each register's immediate, or the offset in the bank of addresses that it was loaded from. */
    uint16_t offsets[FS_SASS_REGISTERS];
    bool has_effect, has_printed;
    /* A load that no condition follows has a purpose of its own, such as prefetching. */
    bool has_idle_load;
};
enum { UNKNOWN_OFFSET = UINT16_MAX };

struct fs_sass_walker fs_sass_walker_of(struct fs_cubin *cubin, int sm, size_t cubin_bytes) {
    return (struct fs_sass_walker){cubin, fs_sass_decoder_of(sm), cubin_bytes + MOST_STEPS};
}

static bool spend(struct fs_sass_walker *walker, uint64_t steps) {
    bool enough = walker->steps_left >= steps;
    walker->steps_left -= enough ? steps : 0;
    return enough;
}

static bool prints_refusal(struct fs_sass_walker *walker, const struct path *path) {
    struct fs_cubin *cubin = walker->cubin;
    for (size_t i = 0; i < FS_MIN(path->mention_count, KEPT_MENTIONS); i++) {
        struct fs_cubin_symbol string;
        if (!fs_cubin_refers(cubin, path->mentions[i], &string) || !spend(walker, STEPS_A_MESSAGE))
            continue;
        struct fs_span data = fs_span_from(fs_cubin_bytes(cubin, string.section), string.value);
        if (fs_is_refusal(fs_span_string(fs_span_first(data, MESSAGE_BYTES), 0)))
            return true;
    }
    return false;
}

static enum end enter(struct path *path, struct fs_cubin_place function) {
    if (path->depth == MOST_CALL_DEPTH)
        return WORKS;
    path->returns[path->depth++] = path->at;
    path->at = function;
    return GOES_ON;
}

static enum end call(struct fs_sass_walker *walker, struct path *path,
                     struct fs_cubin_place reference) {
    struct fs_cubin *cubin = walker->cubin;
    struct fs_cubin_symbol function;
    if (!fs_cubin_refers(cubin, reference, &function) || function.type != STT_FUNC)
        return WORKS;
    if (function.section)
        return enter(path, (struct fs_cubin_place){function.section, function.value});
    struct fs_span name = fs_cubin_name(cubin, &function, MESSAGE_BYTES);
    if (fs_span_is(name, "__assertfail"))
        return ASSERTS;
    if (!fs_span_is(name, "vprintf"))
        return WORKS;
    path->has_effect |= !prints_refusal(walker, path);
    path->has_printed = true;
    path->mention_count = 0;
    return GOES_ON;
}

static void mention(struct path *path, const struct fs_sass_instruction *instruction,
                    struct fs_cubin_place place, int64_t offset) {
    path->mentions[path->mention_count++ % KEPT_MENTIONS] = place;
    if (offset >= 0 && offset < UNKNOWN_OFFSET)
        path->offsets[instruction->destination] = (uint16_t)offset;
}

/* `path` is already past the instruction. */
static enum end execute(struct fs_sass_walker *walker, struct path *path,
                        const struct fs_sass_instruction *instruction) {
    const struct fs_cubin *cubin = walker->cubin;
    struct fs_cubin_place here = {path->at.section, instruction->offset};
    struct fs_cubin_place target = {here.section,
                                    instruction->next + (uint64_t)instruction->operand};
    int64_t operand = instruction->operand;
    uint16_t source =
        instruction->source == FS_SASS_ZERO_REGISTER ? 0 : path->offsets[instruction->source];
    path->offsets[instruction->destination] = UNKNOWN_OFFSET;
    switch (instruction->step) {
    case FS_STEP_PURE:
        return GOES_ON;
    case FS_STEP_FENCE: /* -G puts one before every exit */
        return cubin->debug_info ? GOES_ON : WORKS;
    case FS_STEP_LOAD:
        path->has_idle_load = true;
        return GOES_ON;
    case FS_STEP_STORE:
        path->has_effect = true;
        return GOES_ON;
    case FS_STEP_IMMEDIATE:
        mention(path, instruction, here, operand);
        return GOES_ON;
    case FS_STEP_ADDRESS_INDEXED:
        operand += source;
        __attribute__((fallthrough));
    case FS_STEP_ADDRESS:
        mention(path, instruction, (struct fs_cubin_place){cubin->addresses, (uint64_t)operand},
                operand);
        return GOES_ON;
    case FS_STEP_BRANCH:
    case FS_STEP_BRANCH_MAYBE:
        path->at = target;
        return GOES_ON;
    case FS_STEP_SET_MEETING:
        path->meeting = target;
        return GOES_ON;
    case FS_STEP_MEET:
        path->at = path->meeting;
        path->meeting.section = 0;
        return path->at.section ? GOES_ON : WORKS;
    case FS_STEP_CALL:
        return enter(path, target);
    case FS_STEP_CALL_SYMBOL:
        return call(walker, path, here);
    case FS_STEP_CALL_REGISTER:
        return call(walker, path, (struct fs_cubin_place){cubin->addresses, source});
    case FS_STEP_RETURN:
        if (!path->depth)
            return WORKS;
        path->at = path->returns[--path->depth];
        return GOES_ON;
    case FS_STEP_EXIT:
        if (path->has_effect || path->has_idle_load)
            return WORKS;
        return path->has_printed ? REFUSES : EXITS;
    case FS_STEP_TRAP:
        return TRAPS;
    case FS_STEP_OTHER:
        break;
    }
    return WORKS;
}

/* Follows both sides of every condition, and returns the set of ends. */
static unsigned walk(struct fs_sass_walker *walker, struct fs_cubin_place start) {
    struct path paths[MOST_OPEN_PATHS];
    paths[0] = (struct path){.at = start};
    memset(paths[0].offsets, UINT8_MAX, sizeof paths[0].offsets);
    size_t open = 1;
    unsigned ends = 0;
    for (unsigned steps = 0; open && !(ends & WORKS); steps++) {
        if (steps == MOST_STEPS || !spend(walker, 1))
            return WORKS;
        struct path *path = &paths[open - 1];
        struct fs_sass_instruction instruction = fs_sass_decode(
            &walker->decoder, fs_cubin_bytes(walker->cubin, path->at.section), path->at.offset);
        path->at.offset = instruction.next;
        if (instruction.conditional) {
            if (open == MOST_OPEN_PATHS)
                return WORKS;
            path->has_idle_load = false;
            paths[open] = *path;
            path = &paths[open++];
        }
        enum end end = execute(walker, path, &instruction);
        ends |= end;
        open -= end != GOES_ON;
    }
    return ends;
}

static enum fs_stub stub_for(unsigned ends) {
    switch (ends) {
    case EXITS:
        return FS_STUB_EMPTY;
    case REFUSES:
    case REFUSES | EXITS:
        return FS_STUB_REFUSES;
    case TRAPS:
        return FS_STUB_TRAPS;
    case ASSERTS:
    case ASSERTS | TRAPS: /* -G checks each function's stack with a trap */
        return FS_STUB_ASSERTS;
    default:
        return FS_STUB_NONE;
    }
}

void fs_sass_find_stub(struct fs_sass_walker *walker, const struct fs_cubin_symbol *kernel,
                       struct fs_body *body) {
    if (!walker->decoder.encoding || kernel->size > MOST_STUB_BYTES)
        return;
    unsigned ends = walk(walker, (struct fs_cubin_place){kernel->section, kernel->value});
    body->stub = stub_for(ends);
    body->stub_past_check = body->stub ? FS_STUB_NONE : stub_for(ends & ~(unsigned)EXITS);
}

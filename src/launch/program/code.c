#include "launch/program/code.h"

enum { PAGE = 8192, PAGE_OVERLAP = 1024, LONGEST_NAME = 256 << 10, LONGEST_FUNCTION = 16 << 20 };

static void release(void *value) {
    struct fs_code *code = value;
    for (size_t i = 0; i < FS_CODE_PAGES; i++)
        fs_window_deinit(&code->pages[i]);
    fs_window_deinit(&code->long_read);
    fs_index_deinit(&code->thunks);
}

struct fs_code *fs_code_create(struct fs_arena *arena, const struct fs_program *program) {
    struct fs_code *code = fs_alloc_owner(arena, sizeof *code, release);
    code->program = program;
    code->arena = arena;
    return code;
}

static struct fs_span read_through(const struct fs_code *code, struct fs_window *window,
                                   uint64_t offset, uint64_t size, uint64_t read_ahead) {
    const struct fs_program *program = code->program;
    struct fs_span bytes = {0};
    struct fs_error ignored;
    if (offset / FS_PART_SPACING < program->parts.count) {
        program = program->parts.items[offset / FS_PART_SPACING];
        offset %= FS_PART_SPACING;
    }
    if (window->source != &program->source)
        window->bytes.size = 0;
    window->source = &program->source;
    if (offset < window->offset || !fs_fits(offset - window->offset, size, window->bytes.size))
        fs_window_at(window, offset - offset % PAGE, offset % PAGE + FS_MAX(size, read_ahead),
                     &bytes, &ignored);
    return fs_span_first(fs_span_from(window->bytes, offset - window->offset), size);
}

static struct fs_span read_stored(struct fs_code *code, uint64_t offset, uint64_t size) {
    return read_through(code, &code->pages[offset / PAGE % FS_CODE_PAGES], offset, size,
                        PAGE + PAGE_OVERLAP - offset % PAGE);
}

/* Gives the offset of an address, and cuts `size` to what is stored there. */
static uint64_t locate(struct fs_code *code, uint64_t address, uint64_t *size) {
    const struct fs_segment *segment = code->last_segment;
    if (!segment || address - segment->address >= segment->size)
        segment = code->last_segment = fs_segment_at(code->program, address);
    uint64_t within = segment ? address - segment->address : 0;
    *size = segment && within < segment->stored ? FS_MIN(*size, segment->stored - within) : 0;
    return *size ? segment->offset + within : 0;
}

struct fs_span fs_code_bytes(struct fs_code *code, uint64_t address, uint64_t size) {
    uint64_t offset = locate(code, address, &size);
    return size ? read_stored(code, offset, size) : (struct fs_span){0};
}

bool fs_code_word(struct fs_code *code, uint64_t address, unsigned size, uint64_t *word) {
    if (!fs_segment_at(code->program, address))
        return false;
    *word = size == sizeof *word ? fs_pointer_at(code->program, address) : 0;
    if (!*word)
        *word = fs_span_uint(fs_code_bytes(code, address, size), 0, size, false);
    return true;
}

static struct fs_span text_at(struct fs_code *code, uint64_t offset, uint64_t most) {
    for (uint64_t size = PAGE_OVERLAP; size <= LONGEST_NAME; size *= 4) {
        struct fs_span bytes = read_stored(code, offset, FS_MIN(size, most));
        struct fs_span text = fs_span_string(bytes, 0);
        if (text.size < bytes.size)
            return text;
    }
    return (struct fs_span){0};
}

struct fs_span fs_code_string(struct fs_code *code, uint64_t address) {
    uint64_t size = LONGEST_NAME;
    uint64_t offset = locate(code, address, &size);
    return size ? text_at(code, offset, size) : (struct fs_span){0};
}

struct fs_span fs_code_name(struct fs_code *code, const struct fs_symbol *symbol) {
    return symbol && symbol->name ? text_at(code, symbol->name, LONGEST_NAME) : (struct fs_span){0};
}

struct fs_recent {
    uint64_t words[2]; /* the instruction's bytes, then zeros */
    const struct fs_instruction *instruction;
};

static uint64_t first_bytes(uint64_t word, int count) {
    return count >= 8 ? word : count <= 0 ? 0 : word & ((UINT64_C(1) << 8 * count) - 1);
}

static size_t used_bytes(const struct fs_instruction *instruction) {
    return offsetof(struct fs_instruction, operations) +
           instruction->count * sizeof *instruction->operations;
}

/* Compiled code repeats itself, and recalling an instruction is much quicker than decoding it. */
const struct fs_instruction *fs_code_instruction(struct fs_code *code, uint64_t address,
                                                 struct fs_instruction *room) {
    enum { RECENT = 16384, WORTH_RECALLING = 4000, SHORT = 3, LONG = 5, MOST_KEPT = 6 << 20 };
    struct fs_span bytes = fs_code_bytes(code, address, 2 * sizeof(uint64_t));
    const uint64_t words[] = {fs_span_u64(bytes, 0), fs_span_u64(bytes, sizeof(uint64_t))};
    if (code->decoded++ == WORTH_RECALLING)
        code->recent = FS_NEW(code->arena, struct fs_recent, RECENT);
    struct fs_recent *places[2] = {0};
    for (unsigned i = 0; i < 2 && code->recent && bytes.size == sizeof words; i++) {
        const struct fs_recent *place = places[i] =
            &code->recent[fs_mix(first_bytes(words[0], i ? LONG : SHORT), i) % RECENT];
        const struct fs_instruction *known = place->instruction;
        if (known && first_bytes(words[0], known->length) == place->words[0] &&
            first_bytes(words[1], known->length - 8) == place->words[1])
            return known;
    }
    room->is_movable = false;
    if (!code->program->processor->decode(bytes, address, room))
        return NULL;
    struct fs_recent *place = places[room->length >= LONG];
    if (!place || !room->is_movable || code->kept.total > MOST_KEPT)
        return room;
    *place = (struct fs_recent){
        {first_bytes(words[0], room->length), first_bytes(words[1], room->length - 8)},
        memcpy(fs_slab_take(&code->kept, code->arena, used_bytes(room)), room, used_bytes(room))};
    return place->instruction;
}

bool fs_code_decode(struct fs_code *code, uint64_t address, struct fs_instruction *instruction) {
    const struct fs_instruction *found = fs_code_instruction(code, address, instruction);
    if (found && found != instruction)
        memcpy(instruction, found, used_bytes(found));
    return found;
}

/* A thunk may first work the word's address out in registers that calls do not use. */
struct thunk {
    uint64_t values[FS_REGISTERS];
    uint64_t word;
};

static uint64_t thunk_value(struct fs_code *code, struct thunk *thunk, struct fs_operand operand) {
    if (operand.kind == FS_OPERAND_REGISTER)
        return thunk->values[operand.base];
    if (operand.kind != FS_OPERAND_MEMORY)
        return (uint64_t)operand.number;
    bool has_base = operand.base != FS_NO_REGISTER;
    if (operand.index != FS_NO_REGISTER || (has_base && !thunk->values[operand.base]))
        return 0;
    thunk->word = (has_base ? thunk->values[operand.base] : 0) + (uint64_t)operand.number;
    return fs_pointer_at(code->program, thunk->word);
}

static bool is_free_in_thunk(const struct fs_convention *convention, struct fs_operand to) {
    return to.kind == FS_OPERAND_REGISTER &&
           !memchr(convention->arguments, to.base, convention->argument_count);
}

static uint64_t follow_thunk(struct fs_code *code, uint64_t start) {
    enum { MOST_INSTRUCTIONS = 6 };
    struct thunk thunk = {0};
    struct fs_instruction instruction;
    uint64_t address = start;
    for (int i = 0; i < MOST_INSTRUCTIONS && fs_code_decode(code, address, &instruction); i++) {
        address += instruction.length;
        for (size_t k = 0; k < instruction.count; k++) {
            const struct fs_operation *operation = &instruction.operations[k];
            uint64_t value = thunk_value(code, &thunk, operation->a);
            if (operation->code == FS_OP_JUMP && operation->condition == FS_ALWAYS) {
                const struct fs_segment *segment = fs_segment_at(code->program, thunk.word);
                bool is_bound = segment && (!segment->writable || value >= FS_FIRST_IMPORT);
                return value && is_bound && operation->a.kind != FS_OPERAND_NUMBER ? value : start;
            }
            if ((operation->code != FS_OP_MOVE && operation->code != FS_OP_ADD) ||
                !is_free_in_thunk(code->program->convention, operation->to))
                return start;
            thunk.values[operation->to.base] = value + (uint64_t)operation->b.number;
        }
    }
    return start;
}

uint64_t fs_code_destination(struct fs_code *code, uint64_t address) {
    uint32_t known = fs_index_get(&code->thunks, address);
    if (known)
        return code->destinations.items[known - 1];
    uint64_t destination = follow_thunk(code, address);
    *FS_PUSH(code->arena, code->destinations) = destination;
    *fs_index_slot(&code->thunks, address) = (uint32_t)code->destinations.count;
    return destination;
}

void fs_code_search(struct fs_code *code, struct fs_extent function,
                    void (*found)(void *context, struct fs_reference reference), void *context) {
    const struct fs_program *program = code->program;
    uint64_t size = FS_MIN(function.end - function.start, LONGEST_FUNCTION);
    uint64_t offset = locate(code, function.start, &size);
    if (!size)
        return;
    const struct fs_segment *last = &program->segments.items[program->segments.count - 1];
    bool goes_on = offset - code->long_read.offset <= code->long_read.bytes.size;
    struct fs_reference_search search = {
        .code = read_through(code, &code->long_read, offset, size, goes_on ? 8 * PAGE : 0),
        .address = function.start,
        .lowest = program->segments.items[0].address,
        .highest = last->address + last->size,
        .absolute = program->absolute && function.start < FS_PART_SPACING,
        .found = found,
        .context = context};
    program->processor->find_references(&search);
}

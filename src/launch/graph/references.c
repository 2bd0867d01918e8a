#include "launch/graph/references.h"

enum { RECENT_TARGETS = 2048, TABLE_REACH = 4096, LARGEST_THUNK = 16, SHORT_JUMP_REACH = 132 };

/* Most references are to a few addresses. */
struct fs_recent_destination {
    uint64_t target;
    struct fs_destination destination;
};

struct function_search {
    struct fs_resolver *resolver;
    struct fs_extent function;
    bool registers; /* it has some of the code that registers kernels */
};

static uint32_t function_starting_at(const struct fs_program *program,
                                     const struct fs_segment *segment, uint64_t address) {
    size_t number =
        segment && segment->executable ? fs_function_number(program, segment, address) : 0;
    return number && program->function_starts.items[number - 1] == address ? (uint32_t)number : 0;
}

uint32_t fs_code_node_at(const struct fs_program *program, uint64_t address) {
    uint64_t import = (address - FS_FIRST_IMPORT) / FS_IMPORT_SPACING;
    if (import < program->imports.count && address % FS_IMPORT_SPACING == 0)
        return (uint32_t)(program->function_starts.count + 1 + import);
    return function_starting_at(program, fs_segment_at(program, address), address);
}

/* Constants without pointers, such as strings, lead nowhere and get no node. */
static bool deserves_node(const struct fs_program *program, const struct fs_segment *segment,
                          uint64_t address) {
    if (segment->writable)
        return true;
    if (segment->holds_fatbins || !program->pointers.count ||
        address + TABLE_REACH < program->pointers.items[0].address)
        return false;
    size_t next = FS_COUNT_UP_TO(program->pointers, address - 1);
    return next < program->pointers.count &&
           program->pointers.items[next].address - address <= TABLE_REACH;
}

struct fs_destination fs_pointed_at(const struct fs_program *program, uint64_t address) {
    if (fs_import_at(program, address))
        return (struct fs_destination){
            .node = fs_code_node_at(program, address - address % FS_IMPORT_SPACING)};
    const struct fs_segment *segment = fs_segment_at(program, address);
    if (segment && !segment->executable && deserves_node(program, segment, address))
        return (struct fs_destination){.data = address, .is_anchor = true};
    return (struct fs_destination){.node = function_starting_at(program, segment, address)};
}

/* Only what is short or lies outside the known functions is worth decoding as a thunk. */
static struct fs_destination called_at(const struct function_search *search,
                                       const struct fs_segment *segment,
                                       struct fs_reference reference) {
    struct fs_code *code = search->resolver->code;
    const struct fs_program *program = code->program;
    fs_addresses starts = program->function_starts;
    uint64_t target = reference.target;
    size_t number = fs_function_number(program, segment, target);
    uint64_t start = starts.items[number - 1];
    bool may_be_thunk = start == target ? segment->holds_thunks || number == starts.count ||
                                              starts.items[number] - target <= LARGEST_THUNK
                                        : target % 8 == 0;
    uint64_t destination = may_be_thunk ? fs_code_destination(code, target) : target;
    if (destination != target)
        return fs_pointed_at(program, destination);
    bool is_short = target - reference.site + SHORT_JUMP_REACH < 2 * (uint64_t)SHORT_JUMP_REACH;
    bool is_doubtful = start != target || (reference.kind == FS_REFERENCE_JUMP && is_short);
    bool is_plain_number = reference.kind == FS_REFERENCE_ADDRESS && program->absolute;
    if (is_doubtful && (start == search->function.start || is_plain_number))
        number = 0;
    return (struct fs_destination){.node = (uint32_t)number, .is_doubtful = is_doubtful};
}

static struct fs_destination resolve(const struct function_search *search,
                                     struct fs_reference reference) {
    const struct fs_program *program = search->resolver->code->program;
    const struct fs_segment *segment = fs_segment_at(program, reference.target);
    struct fs_destination found = {0};
    bool transfers = reference.kind <= FS_REFERENCE_JUMP;
    bool is_taken = reference.kind == FS_REFERENCE_ADDRESS;
    if (!segment || (transfers && segment->holds_fatbins))
        return found;
    bool is_bound = segment->binds || (transfers && !segment->writable && !segment->executable);
    uint64_t bound = is_bound ? fs_pointer_at(program, reference.target) : 0;
    if (bound) {
        found = fs_pointed_at(program, bound);
    } else if (segment->executable) {
        found = transfers || is_taken ? called_at(search, segment, reference) : found;
    } else if ((!transfers || (!is_bound && fs_pointer_at(program, reference.target))) &&
               deserves_node(program, segment, reference.target)) {
        found = (struct fs_destination){reference.target, .is_anchor = is_taken, .is_direct = true};
    }
    found.reference_kind = found.edge_kind = (uint8_t)reference.kind;
    if (bound)
        found.edge_kind = transfers ? FS_REFERENCE_CALL : FS_REFERENCE_ADDRESS;
    return found;
}

/* Whether a jump is doubtful depends on where it lies, so jumps are not recalled. */
static struct fs_destination recall_or_resolve(const struct function_search *search,
                                               struct fs_reference reference) {
    struct fs_recent_destination *recent =
        &search->resolver->recent[fs_mix(reference.target, reference.kind) % RECENT_TARGETS];
    if (recent->target == reference.target && recent->destination.reference_kind == reference.kind)
        return recent->destination;
    struct fs_destination found = resolve(search, reference);
    if (!found.is_doubtful && reference.kind != FS_REFERENCE_JUMP && (found.node || found.data))
        *recent = (struct fs_recent_destination){reference.target, found};
    return found;
}

/*
 * In x86-64's large code model, a function takes its own address near its start, and adds a 64-bit
 * distance to find the GOT. It finds its callees by further distances, which the search misses.
 */
static bool begins_large_model(struct fs_code *code, struct fs_reference reference) {
    enum { NEARBY = 48, MOVABS_BYTES = 10 };
    if (reference.kind != FS_REFERENCE_ADDRESS || reference.site - reference.target > NEARBY)
        return false;
    struct fs_instruction next;
    for (uint64_t at = reference.target;
         at < reference.site + NEARBY && fs_code_decode(code, at, &next); at += next.length) {
        const struct fs_operand *distance = &next.operations[0].a;
        if (next.length != MOVABS_BYTES || next.count != 1 || distance->kind != FS_OPERAND_NUMBER)
            continue;
        const struct fs_segment *segment =
            fs_segment_at(code->program, reference.target + (uint64_t)distance->number);
        if (segment && (segment->binds || segment->writable))
            return true;
    }
    return false;
}

static bool has_registering(const struct fs_start_up *start_up, struct fs_extent extent) {
    size_t count = FS_COUNT_UP_TO(start_up->registering, extent.end - 1);
    return count && extent.start < start_up->registering.items[count - 1].end;
}

static void take_reference(void *context, struct fs_reference reference) {
    const struct function_search *search = context;
    struct fs_resolver *resolver = search->resolver;
    if (reference.is_faint && !fs_code_node_at(resolver->code->program, reference.target))
        return;
    if (begins_large_model(resolver->code, reference))
        FS_PUSH(resolver->arena, resolver->found)->begins_large_model = true;
    if (reference.kind > FS_REFERENCE_JUMP && search->registers &&
        has_registering(resolver->start_up, (struct fs_extent){reference.site, reference.site + 1}))
        return;
    struct fs_destination found = recall_or_resolve(search, reference);
    found.site = (uint32_t)(reference.site - search->function.start);
    found.is_indexed = reference.is_indexed;
    if (found.node || found.data)
        *FS_PUSH(resolver->arena, resolver->found) = found;
}

void fs_resolve_function(struct fs_resolver *resolver, struct fs_extent function) {
    if (!resolver->recent)
        resolver->recent = FS_NEW(resolver->arena, struct fs_recent_destination, RECENT_TARGETS);
    struct function_search search = {resolver, function,
                                     has_registering(resolver->start_up, function)};
    fs_code_search(resolver->code, function, take_reference, &search);
}

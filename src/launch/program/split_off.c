#include "launch/program/split_off.h"

#include "launch/program/unwind.h"

struct search {
    struct fs_code *code;
    struct fs_extent owner, part;
    bool leads_to_part;
};

static bool holds(struct fs_extent extent, uint64_t address) {
    return address >= extent.start && address < extent.end;
}

/* Each entry is a case's distance from the table. The graph knows the tables of plain addresses. */
static void read_as_table(void *context, struct fs_reference reference) {
    enum { ENTRY = 4, MOST_CASES = 4096 };
    struct search *search = context;
    uint64_t entry;
    for (uint64_t i = 0; reference.kind == FS_REFERENCE_ADDRESS && i < MOST_CASES &&
                         fs_code_word(search->code, reference.target + i * ENTRY, ENTRY, &entry);
         i++) {
        uint64_t target = reference.target + (uint64_t)(int32_t)entry;
        search->leads_to_part |= holds(search->part, target);
        if (!holds(search->owner, target))
            break;
    }
}

/* A compiler writes the part's unwind record straight after that of its function. */
bool fs_is_split_off_case(struct fs_code *code, uint64_t function) {
    uint64_t owner = fs_unwind_predecessor(code->program, function);
    if (!owner)
        return false;
    struct search search = {code, fs_function_at(code->program, owner),
                            fs_function_at(code->program, function), false};
    fs_code_search(code, search.owner, read_as_table, &search);
    return search.leads_to_part;
}

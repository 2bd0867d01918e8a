/* A file of host code as it lies in memory once it is loaded, whatever its format. */
#ifndef FS_LAUNCH_PROGRAM_PROGRAM_H
#define FS_LAUNCH_PROGRAM_PROGRAM_H

#include "io/source.h"
#include "launch/isa/instruction.h"
#include "launch/program/index.h"

/* Import number N has the made-up address FS_FIRST_IMPORT + N * FS_IMPORT_SPACING. */
#define FS_FIRST_IMPORT ((uint64_t)1 << 46)
enum { FS_IMPORT_SPACING = 4096 };

/* In a program that is joined with its libraries, file N starts at N times this address. */
#define FS_PART_SPACING ((uint64_t)1 << 40)

enum { FS_STARTS_STEP = 512 };

/* The bytes past `stored` are zeros. */
struct fs_segment {
    uint64_t address, size;
    uint64_t offset, stored; /* in the program's source */
    bool executable;         /* where the format tells, such a segment holds little but code */
    bool writable;           /* after relocation */
    bool binds;              /* a GOT or an import address table: only the loader writes here */
    bool holds_thunks;       /* a PLT: its jumps are those of its callers */
    bool holds_fatbins;      /* so nothing else need be sought here */
    /* For each FS_STARTS_STEP bytes, and one more: how many functions start before them. */
    const uint32_t *starts_before; /* optional */
};

/* Names can be half of a file, so they are not copied: `name` is the offset of the text. */
struct fs_symbol {
    uint64_t address, name;
    bool is_function;
    bool exported, weak;
};

/* A word that the loader fills with an address, perhaps that of an import. */
struct fs_pointer {
    uint64_t address, target;
};

/* Where an exception in the calls from `start` up to `end` goes on. */
struct fs_landing {
    uint64_t start, end, pad;
    bool catches; /* otherwise the pad only cleans up */
};
typedef FS_ARRAY(struct fs_landing) fs_landings;

typedef FS_ARRAY(uint64_t) fs_addresses;

/* A reader fills the arrays in any order, and fs_program_sort orders them by address. */
struct fs_program {
    struct fs_arena *arena;
    struct fs_source source; /* the file, or what a reader has linked in memory */
    const struct fs_processor *processor;
    const struct fs_convention *convention;
    bool absolute;    /* linked for a fixed address, so a pointer in data may have no relocation */
    bool is_unlinked; /* an object or a static library */
    uint64_t entry;   /* where a program starts; 0 in a library */
    FS_ARRAY(struct fs_segment) segments;
    /* Each function, thunk and split-off part ends where the next starts, or with its segment. */
    fs_addresses function_starts;
    fs_addresses initializers; /* the functions that run before main, or at loading */
    fs_strings imports;        /* without versions */
    FS_ARRAY(struct fs_pointer) pointers;
    FS_ARRAY(struct fs_symbol) symbols; /* of what is defined here */
    /* Optional: appends the landings of the function that starts there. */
    void (*find_landings)(const struct fs_program *program, uint64_t function,
                          struct fs_arena *arena, fs_landings *landings);
    const void *reader_data;
    FS_ARRAY(struct fs_program *) parts; /* the files that were joined into this one, if any */
};

enum fs_program_depth {
    FS_PROGRAM_START_UP, /* symbols may be left out */
    FS_PROGRAM_WHOLE,
};

/*
 * Each reader gets a program with only `arena` and `source` set, and gives false for a file that
 * it cannot read, which leaves its launches undecided.
 */
bool fs_program_read_elf(struct fs_program *program, enum fs_program_depth depth);
bool fs_program_read_pe(struct fs_program *program);
/*
 * Links an ELF object, or all those of a static library, in memory. The contents of fatbins may be
 * left out, so `placed` tells which offsets in the file the addresses stand for.
 */
typedef FS_ARRAY(struct fs_segment) fs_placements;
struct fs_elf;
struct fs_host;
bool fs_program_link_objects(struct fs_program *program, const struct fs_host *host,
                             fs_placements *placed);

/* Sets the processor and the convention from an ELF header. False if there is no decoder for it. */
bool fs_program_set_elf_machine(struct fs_program *program, const struct fs_elf *elf);

/* Marks a function or table that something outside the call graph may use, as a weak export. */
void fs_program_add_unseen_entry(struct fs_program *program, uint64_t address);

/* Also drops repeated function starts. */
void fs_program_sort(struct fs_program *program);

/* Sorts a program that is complete, so that each byte of code lies in a function with a number. */
void fs_program_index(struct fs_program *program);
void fs_addresses_sort(fs_addresses *addresses);

/* Reads a file of any kind that has a reader, and indexes it. `placed` is as for objects. */
bool fs_program_open(struct fs_program *program, const struct fs_host *host,
                     enum fs_program_depth depth, fs_placements *placed);

/* From `start` up to `end`. */
struct fs_extent {
    uint64_t start, end;
};

/* These look into a sorted program, and give NULL or zeros where there is no such thing. */
static inline const struct fs_segment *fs_segment_at(const struct fs_program *program,
                                                     uint64_t address) {
    size_t count = FS_COUNT_UP_TO(program->segments, address);
    const struct fs_segment *segment = count ? &program->segments.items[count - 1] : NULL;
    return segment && address - segment->address < segment->size ? segment : NULL;
}
uint64_t fs_pointer_at(const struct fs_program *program, uint64_t address);
struct fs_extent fs_function_at(const struct fs_program *program, uint64_t address);
const char *fs_import_at(const struct fs_program *program, uint64_t address);
const struct fs_symbol *fs_symbol_at(const struct fs_program *program, uint64_t address);

/* The place in `function_starts`, from 1, of the function that holds an address in the segment. */
static inline size_t fs_function_number(const struct fs_program *program,
                                        const struct fs_segment *segment, uint64_t address) {
    uint64_t step = (address - segment->address) / FS_STARTS_STEP;
    if (!segment->starts_before || address - segment->address >= segment->stored)
        return FS_COUNT_UP_TO(program->function_starts, address);
    size_t first = segment->starts_before[step];
    return first + fs_count_up_to(program->function_starts.items + first,
                                  segment->starts_before[step + 1] - first, sizeof address,
                                  address);
}

#endif

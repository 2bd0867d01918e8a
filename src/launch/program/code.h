/* Reads a program's memory in small pieces, for one thread. */
#ifndef FS_LAUNCH_PROGRAM_CODE_H
#define FS_LAUNCH_PROGRAM_CODE_H

#include "launch/program/index.h"
#include "launch/program/program.h"

enum { FS_CODE_PAGES = 256 };

struct fs_code {
    const struct fs_program *program;
    struct fs_arena *arena;
    const struct fs_segment *last_segment;
    struct fs_window pages[FS_CODE_PAGES], long_read;
    struct fs_index thunks; /* an address to an index into `destinations`, from 1 */
    fs_addresses destinations;
    struct fs_recent *recent; /* decoded instructions, by their first bytes */
    struct fs_slab kept;
    size_t decoded;
};

/* It lasts as long as the arena. */
struct fs_code *fs_code_create(struct fs_arena *arena, const struct fs_program *program);

/* At most `size` bytes that the file stores from there on. They last until the next read. */
struct fs_span fs_code_bytes(struct fs_code *code, uint64_t address, uint64_t size);

/* The word that is there once the file is loaded. False outside its segments. */
bool fs_code_word(struct fs_code *code, uint64_t address, unsigned size, uint64_t *word);

/* Both are empty unless the text ends within a limit. They last until the next read. */
struct fs_span fs_code_string(struct fs_code *code, uint64_t address);
struct fs_span fs_code_name(struct fs_code *code, const struct fs_symbol *symbol);

/* Gives `room`, or a copy that lasts as long as `code`. NULL where no instruction begins. */
const struct fs_instruction *fs_code_instruction(struct fs_code *code, uint64_t address,
                                                 struct fs_instruction *room);
bool fs_code_decode(struct fs_code *code, uint64_t address, struct fs_instruction *instruction);

/* Where a call really goes: past any thunk that only jumps through a word that the loader binds. */
uint64_t fs_code_destination(struct fs_code *code, uint64_t address);

/* Reports what one function names. `found` may read code, but may not search it. */
void fs_code_search(struct fs_code *code, struct fs_extent function,
                    void (*found)(void *context, struct fs_reference reference), void *context);

#endif

/* Reads the tables that ELF files keep for exceptions, and that stripping leaves. */
#ifndef FS_LAUNCH_PROGRAM_UNWIND_H
#define FS_LAUNCH_PROGRAM_UNWIND_H

#include "launch/program/program.h"

typedef FS_ARRAY(struct fs_extent) fs_extents;

/*
 * Adds the function starts of the .eh_frame_hdr that lies at `header`, and sets find_landings.
 * `gaps` gets the addresses that no function covers, in order.
 * False if the table is missing or damaged. Segments must be sorted.
 */
bool fs_unwind_read(struct fs_program *program, struct fs_extent header, fs_extents *gaps);

/* Appends the landings of the function that the .eh_frame record at `record` describes. */
void fs_unwind_landings(const struct fs_program *program, uint64_t record, struct fs_arena *arena,
                        fs_landings *landings);

/* The function whose record lies just before this function's, or 0. */
uint64_t fs_unwind_predecessor(const struct fs_program *program, uint64_t function);

#endif

/* What the two halves of the reader of PE images share. */
#ifndef FS_LAUNCH_PROGRAM_PE_H
#define FS_LAUNCH_PROGRAM_PE_H

#include "launch/program/code.h"

/*
 * Adds the starts of the functions in .pdata, and of the leaves and thunks that lie between them.
 */
bool fs_pe_find_functions(struct fs_program *program, struct fs_code *code, uint64_t base,
                          struct fs_span table);

/* Adds what the C runtime calls before main, or at loading. The program must be sorted. */
void fs_pe_find_initializers(struct fs_program *program, struct fs_code *code);

#endif

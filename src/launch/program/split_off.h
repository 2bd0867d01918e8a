/* The parts that a compiler moves out of a function, such as GCC's `.cold`. */
#ifndef FS_LAUNCH_PROGRAM_SPLIT_OFF_H
#define FS_LAUNCH_PROGRAM_SPLIT_OFF_H

#include "launch/program/code.h"

/* Whether this is such a part, and the table of a switch in the rest of its function leads here. */
bool fs_is_split_off_case(struct fs_code *code, uint64_t function);

#endif

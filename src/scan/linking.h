/* Tells whether PTX among a program's data is linked with more code before it is loaded. */
#ifndef FS_SCAN_LINKING_H
#define FS_SCAN_LINKING_H

#include "scan/part.h"

/*
 * After opening, and once the symbols are read. Where the program can link at run time, marks as
 * relocatable each PTX image in its data that uses a function which it does not define.
 */
void fs_mark_linked_at_run_time(struct fs_part *part);

#endif

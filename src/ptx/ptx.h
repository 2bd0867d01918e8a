/* PTX text: its header, its kernels, and what a compiler would refuse in it. */
#ifndef FS_PTX_PTX_H
#define FS_PTX_PTX_H

#include "model/module.h"

enum fs_ptx_match {
    FS_PTX_NO,
    FS_PTX_YES,       /* the first token is .version, followed by a version number */
    FS_PTX_UNDECIDED, /* only comments and white space so far */
};
enum fs_ptx_match fs_ptx_matches(struct fs_span head);

/*
 * For PTX that lies in other data, where it may have no terminator: the length of the module that
 * `text` begins, up to the end of its last whole statement. 0 unless it has a sound header and
 * defines a kernel. `*ran_out` tells that the module may go on past the end of `text`.
 */
size_t fs_ptx_extent(struct fs_span text, bool *ran_out);

/*
 * The text ends at the first NUL, if any. Fails only if it is not PTX at all, is cut short or is
 * past a limit; anything else that a compiler would refuse goes to module->fault.
 */
bool fs_ptx_read(struct fs_span text, const struct fs_module_reader *reader,
                 struct fs_module *module, struct fs_error *error);

#endif

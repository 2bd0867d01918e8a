/*
 * An unknown that is marked FS_MAYBE_CAPABILITY is either ordinary input, or a copy of the
 * capability. Its guess is the number that it has if it is that copy.
 */
#ifndef FS_LAUNCH_DOMAIN_GUESS_H
#define FS_LAUNCH_DOMAIN_GUESS_H

#include "launch/domain/state.h"

void fs_set_guess(struct fs_interpreter *interpreter, struct fs_value unknown, uint32_t number);

/* Gives the result of an operation a guess, if each operand has one or is a number. */
void fs_pass_on_guess(struct fs_interpreter *interpreter, enum fs_opcode code, struct fs_value a,
                      struct fs_value b, unsigned size, struct fs_value result);

/*
 * Whether a comparison with a capability's number holds for the guess. It can then hold whichever
 * of the two the unknown is.
 */
bool fs_holds_for_guess(const struct fs_interpreter *interpreter, const struct fs_cpu_flags *flags,
                        enum fs_condition condition);

#endif

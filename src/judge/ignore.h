/* Findings that the user has accepted. */
#ifndef FS_JUDGE_IGNORE_H
#define FS_JUDGE_IGNORE_H

#include "judge/judge.h"

/*
 * Adds the parts of a fact that entries cover to the judge's facts, marked as ignored, and leaves
 * the rest in `fact`. False if nothing is left.
 */
bool fs_ignore_fact(struct fs_judge *judge, struct fs_fact *fact);

/* Before summing up: settles the results that ignored errors would have decided. */
void fs_settle_ignored(const struct fs_judge *judge);

/* After folding: lists the entries that covered nothing. */
void fs_find_idle_ignores(const struct fs_judge *judge);

#endif

/*
 * That a walk did not come to a goal proves little, since it may have missed a write to memory. The
 * goal counts as avoided only if the same walk does come to it for some other capability.
 */
#ifndef FS_LAUNCH_WALK_CAUSES_H
#define FS_LAUNCH_WALK_CAUSES_H

#include "launch/walk/core/query.h"

/* Walks to the goals, and then finds out which of the undecided ones are avoided. */
void fs_walk_with_causes(struct fs_graph *graph, struct fs_reach_query *query);

#endif

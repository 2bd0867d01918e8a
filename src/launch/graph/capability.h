/* Whether a file's own host code reads the GPU's capability, or a feature that follows from it. */
#ifndef FS_LAUNCH_GRAPH_CAPABILITY_H
#define FS_LAUNCH_GRAPH_CAPABILITY_H

#include "launch/graph/graph.h"

/* It does not show that the code compares the answer with anything. */
bool fs_graph_reads_capability(struct fs_graph *graph);

/* Whether a call of this kind can give the capability. */
bool fs_call_gives_capability(enum fs_call_kind call);

/* Whether a caller of cudaDeviceGetAttribute only wants such things as a count of processors. */
bool fs_edge_asks_only_for_input(struct fs_graph *graph, const struct fs_edge *edge,
                                 uint32_t callee);

#endif

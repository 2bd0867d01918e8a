/* Works out what the addresses that a function names lead to. Any thread may do that. */
#ifndef FS_LAUNCH_GRAPH_REFERENCES_H
#define FS_LAUNCH_GRAPH_REFERENCES_H

#include "launch/graph/start_up.h"

/* Where a reference or a pointer leads. */
struct fs_destination {
    uint64_t data; /* the address of data, whose node may not exist yet; or 0 */
    uint32_t node; /* otherwise the number of a function or an import; or 0 for nothing */
    uint32_t site; /* of the reference, from the start of its function */
    uint8_t reference_kind, edge_kind; /* they differ where code calls or reads through the GOT */
    bool is_doubtful;                  /* see fs_edge */
    bool is_anchor;                    /* the data's address is taken */
    bool is_direct;                    /* the instruction itself names the data */
    bool is_indexed;
    bool begins_large_model; /* the code finds addresses in a way that leaves no references */
};
typedef FS_ARRAY(struct fs_destination) fs_destinations;

/* Functions are numbered from 1 in the order of their addresses, and imports follow them. */
uint32_t fs_code_node_at(const struct fs_program *program, uint64_t address);

/* For an address that is taken, or that a pointer holds. */
struct fs_destination fs_pointed_at(const struct fs_program *program, uint64_t address);

struct fs_resolver {
    struct fs_code *code;
    const struct fs_start_up *start_up;
    struct fs_arena *arena;
    fs_destinations found;
    struct fs_recent_destination *recent;
};

/* Appends to `found` what the function refers to. */
void fs_resolve_function(struct fs_resolver *resolver, struct fs_extent function);

#endif

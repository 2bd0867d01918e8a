/*
 * The call graph. Its nodes are functions, imports and data, and an edge says that one of them
 * calls, uses or points to another. Each node lists the edges that lead to it.
 */
#ifndef FS_LAUNCH_GRAPH_GRAPH_H
#define FS_LAUNCH_GRAPH_GRAPH_H

#include "base/pool.h"
#include "launch/graph/known_calls.h"
#include "launch/graph/start_up.h"

enum fs_node_kind { FS_NODE_FUNCTION, FS_NODE_IMPORT, FS_NODE_DATA };

/* The ask_distance of a function that calls one of CUDA's queries itself. */
enum { FS_ASKS_DIRECTLY = 2 };

/* A distance counts calls, from 1 for the sought function itself. 0 means that there is no way. */
struct fs_graph_node {
    uint64_t address;
    uint32_t last_edge;          /* of those that lead here; 0 ends the list */
    uint32_t calls, final_calls; /* a final one is the last instruction of its caller */
    uint8_t kind;
    uint8_t call;               /* an fs_call_kind; valid once `is_named` is set */
    uint8_t ask_distance;       /* to a question about the GPU */
    uint8_t kernel_distance;    /* to a kernel's host stub, if that is near */
    uint8_t registrar_distance; /* to a function that offers others to Python or a framework */
    /* Results of fs_node_call and fs_node_never_returns, which threads share; 0 until needed. */
    _Atomic uint8_t late_call, ending;
    bool is_named : 1;
    bool is_cudas : 1;    /* an import from CUDA, or a function of a static runtime */
    bool is_in_table : 1; /* a pointer in data holds its address */
    bool is_anchor : 1;   /* data whose address is taken, so that an object may begin here */
    bool is_read : 1, is_written : 1, is_indexed : 1;
    bool is_kernel : 1, names_kernel : 1; /* it is a kernel's host stub, or refers to one */
};

struct fs_edge {
    uint32_t from, previous;
    uint32_t site;           /* of the last such reference, from the start of `from` */
    uint8_t kind;            /* an fs_reference_kind; data that holds a pointer takes an address */
    bool is_doubtful;        /* the search may have taken other bytes for an instruction */
    _Atomic uint8_t checked; /* what decoding showed of such an edge; 0 until it is needed */
};

/* Nodes and edges are numbered from 1. A copy with its own `code` serves another thread. */
struct fs_graph {
    struct fs_code *code;
    const struct fs_program *program;
    struct fs_buffer nodes, edges;
    struct fs_index data_nodes;  /* by address */
    fs_addresses anchors;        /* ascending */
    fs_addresses hidden_entries; /* likewise: starts of functions that the file does not list */
    FS_ARRAY(struct fs_cuda_function {
        const char *name;
        uint32_t node;
    }) cuda_functions;
    bool asks_about_gpu;
    bool has_nameless_runtime; /* a static one, whose functions could not be told apart */
    bool is_incomplete;        /* some code works out addresses in a way that leaves no edges */
    uint64_t checked_instructions;
};

/* NULL past the limits. The graph lasts as long as the program's arena. */
struct fs_graph *fs_graph_build(struct fs_pool *pool, struct fs_code *code,
                                const struct fs_start_up *start_up);

static inline uint32_t fs_node_count(const struct fs_graph *graph) {
    return (uint32_t)(graph->nodes.size / sizeof(struct fs_graph_node));
}

static inline struct fs_graph_node *fs_get_node(const struct fs_graph *graph, uint32_t number) {
    return (struct fs_graph_node *)(void *)graph->nodes.data + number;
}

static inline struct fs_edge *fs_get_edge(const struct fs_graph *graph, uint32_t number) {
    return (struct fs_edge *)(void *)graph->edges.data + number;
}

/* `edge` points to each edge that leads to the node. */
#define FS_EACH_EDGE(edge, graph, node)                                                            \
    for (struct fs_edge *edge = fs_get_edge(graph, fs_get_node(graph, node)->last_edge);           \
         (edge)->from; (edge) = fs_get_edge(graph, (edge)->previous))

/* 0 if no node begins there. */
uint32_t fs_node_by_address(const struct fs_graph *graph, uint64_t address);

/* The data that an address is likely to lie in, or 0. */
uint32_t fs_node_holding(const struct fs_graph *graph, uint64_t address);

/* Whether an instruction really lies at the edge's site. */
bool fs_edge_is_real(struct fs_graph *graph, struct fs_edge *edge);

/* Whether the edge may really come from an unlisted function, which lies inside its node. */
bool fs_edge_is_hidden(const struct fs_graph *graph, const struct fs_edge *edge);

/* Its symbol, until the next read of code; empty if it has none. */
struct fs_span fs_node_name(struct fs_graph *graph, uint32_t node);

enum fs_call_kind fs_node_call(struct fs_graph *graph, uint32_t number);
bool fs_node_never_returns(struct fs_graph *graph, uint32_t number);

/* Whether nvcc made the function to pass a launch's arguments to the runtime. */
bool fs_node_is_stub_of(struct fs_graph *graph, uint32_t node, uint32_t kernel);

/* Finds CUDA's functions, and each node's distances. fs_graph_build calls it. */
void fs_graph_name_nodes(struct fs_graph *graph, const struct fs_start_up *start_up);

#endif

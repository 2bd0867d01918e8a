/* What the parsers of cubins, PTX and Tile IR say about one image of device code. */
#ifndef FS_MODEL_MODULE_H
#define FS_MODEL_MODULE_H

#include "base/error.h"
#include "model/arch.h"

enum fs_stub {
    FS_STUB_NONE,
    FS_STUB_EMPTY,   /* returns having done nothing */
    FS_STUB_REFUSES, /* returns having only printed that it cannot run */
    FS_STUB_TRAPS,   /* always traps, perhaps after printing */
    FS_STUB_ASSERTS, /* always fails an assertion */
};

/* One kernel in one image. PTX has no resource figures, and its size is that of its text. */
struct fs_body {
    uint32_t size, registers, shared, local, stack, constant;
    uint32_t declared_shared; /* for PTX: the least static shared memory that it will have */
    enum fs_stub stub;
    /*
     * The kind of stub that it would be without its early return. A stub behind a bounds check has
     * this set, but so does a real kernel whose whole job is to assert something.
     */
    enum fs_stub stub_past_check;
    bool takes_parameters;
    bool has_fixed_block;    /* the kernel names its block's size, whatever the launch says */
    uint16_t most_threads;   /* its __launch_bounds__, or 0 */
    uint16_t cluster_blocks; /* its __cluster_dims__, or 0 */
};

/* Why a compiler would refuse PTX that is well formed enough to read. */
struct fs_ptx_fault {
    const char *message;       /* NULL if there is none; has no line number */
    size_t line;               /* from 1 */
    struct fs_arch needs_arch; /* the lowest .target that would mend it, or sm 0 */
    fs_version needs_version;  /* the lowest .version that would mend it, or 0 */
};

/* The first place where PTX uses a function that it does not define. */
struct fs_ptx_use {
    const char *name; /* NULL if there is none */
    size_t line;
};

/* Names that a device link matches up, as hashes: they are only ever compared. */
typedef FS_ARRAY(uint32_t) fs_link_names;

struct fs_module {
    struct fs_arch arch;     /* the cubin's own SM, or the PTX text's .target */
    int virtual_sm;          /* __CUDA_ARCH__ / 10; 0 if not recorded */
    fs_version compiler;     /* the CUDA release that wrote it; 0 if not recorded */
    fs_version ptx_version;  /* the text's .version */
    fs_version tile_version; /* of Tile IR bytecode */
    unsigned address_bits;   /* 32 or 64; 0 for PTX that does not say */
    bool relocatable;        /* a cubin that awaits a device link */
    bool has_variables;      /* defines __device__, __constant__ or __managed__ data */
    bool has_managed;
    const char *source;             /* the source file's name, or NULL */
    fs_link_names imports, exports; /* functions and variables of PTX and relocatable cubins */
    fs_link_names launched;         /* the kernels that this code launches itself */
    /* The first line that is not ASCII, or 0. Some drivers refuse such a line even in a comment. */
    size_t non_ascii_line;
    struct fs_ptx_fault fault;
    struct fs_ptx_use unresolved;  /* of a function that neither the driver nor OptiX supplies */
    struct fs_ptx_use device_sync; /* of cudaDeviceSynchronize */
};

/* What a parser needs from its caller. */
struct fs_module_reader {
    struct fs_arena *arena;  /* for the strings in the module */
    bool wants_resources;    /* otherwise a body may have only its size and stub */
    bool skips_instructions; /* faster, but nothing inside PTX functions is then checked */
    bool was_assembled;      /* ptxas has accepted this PTX, so its instructions fit its header */
    /* Called once for each kernel. `symbol` is borrowed and has no terminator. */
    void (*on_kernel)(void *context, struct fs_span symbol, const struct fs_body *body);
    void *context;
};

#endif

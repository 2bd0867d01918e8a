/* What the ELF and PE/COFF parsers say about a file of host code. */
#ifndef FS_MODEL_HOST_H
#define FS_MODEL_HOST_H

#include "base/memory.h"
#include "base/span.h"

enum fs_machine {
    FS_MACHINE_NONE,
    FS_MACHINE_X86_64,
    FS_MACHINE_X86,
    FS_MACHINE_AARCH64,
    FS_MACHINE_ARM,
    FS_MACHINE_PPC64,
    FS_MACHINE_OTHER,
};
const char *fs_machine_name(enum fs_machine machine);

/* Takes the spellings of uname, Debian, OCI, wheels and MSVC; FS_MACHINE_NONE for any other. */
enum fs_machine fs_machine_named(const char *name);

enum fs_file_kind {
    FS_FILE_DATA,
    FS_FILE_EXECUTABLE,
    FS_FILE_SHARED_LIBRARY,
    FS_FILE_OBJECT,
    FS_FILE_STATIC_LIBRARY,
    FS_FILE_FATBIN,
    FS_FILE_CUBIN,
    FS_FILE_PTX,
};
const char *fs_file_kind_name(enum fs_file_kind kind);

/* Where the name in a library's soname leads, in the library's own folder. */
enum fs_soname_link {
    FS_SONAME_UNLINKED,  /* nowhere, or the file has no soname */
    FS_SONAME_THIS_FILE, /* the loader takes this file */
    FS_SONAME_OTHER_FILE,
};

struct fs_host {
    enum fs_file_kind kind;
    enum fs_machine machine;
    unsigned bits;
    bool windows;               /* PE or COFF */
    bool skips_default_folders; /* linked with -z nodefaultlib */
    const char *soname, *rpath, *runpath;
    fs_strings needed;    /* DT_NEEDED, or imported DLLs */
    size_t delayed_count; /* this many at the end of `needed` load only at their first call */
    fs_strings opened;    /* the CUDA libraries that it opens by name, newer versions first */

    /* These two are set by the library search in src/loader. */
    enum fs_soname_link soname_link;
    bool on_library_path; /* its container's loader searches its folder, perhaps through links */
};

static inline bool fs_host_is_linked(const struct fs_host *host) {
    return host->kind == FS_FILE_EXECUTABLE || host->kind == FS_FILE_SHARED_LIBRARY;
}

static inline bool fs_host_awaits_link(const struct fs_host *host) {
    return host->kind == FS_FILE_OBJECT || host->kind == FS_FILE_STATIC_LIBRARY;
}

enum fs_region_kind {
    FS_REGION_DATA,
    FS_REGION_CODE,
    FS_REGION_TABLE,   /* symbols, relocations or debug data: for tools, not for the program */
    FS_REGION_FATBINS, /* .nv_fatbin */
    FS_REGION_RELOCATABLE_FATBINS, /* __nv_relfatbin */
};

/* A section, or a segment in a file without sections. */
struct fs_region {
    const char *name; /* NULL for a segment */
    uint64_t offset, size;
    enum fs_region_kind kind;
};

/* u32 magic, u32 version, and a pointer to the fatbin that start-up code registers. */
struct fs_wrapper {
    uint64_t offset; /* the wrapper's own, in the file */
    bool is_link;    /* version 2: the result of a device link */
    uint64_t fatbin; /* the file offset that it points to; 0 until resolved */
};
enum { FS_WRAPPER_POINTER_OFFSET = 8 };
typedef FS_ARRAY(struct fs_wrapper) fs_wrappers;

/* Bytes of the file that are loaded at an address. */
struct fs_mapping {
    uint64_t address, offset, size;
};
typedef FS_ARRAY(struct fs_mapping) fs_mappings;

/* Where a linked file keeps what the loader reads. All is 0 where there is no such table. */
struct fs_loader_tables {
    fs_mappings mappings; /* ascending by address */
    bool big_endian;
    uint64_t dynamic_offset, dynamic_size;            /* ELF */
    uint64_t base, exports, imports, delayed_imports; /* PE; the tables count from `base` */
};

struct fs_layout {
    struct fs_loader_tables loader;
    FS_ARRAY(struct fs_region) regions; /* in any order, each inside the file */
    fs_wrappers wrappers; /* found by the caller, ascending; the parser sets each `fatbin` */
};

#endif

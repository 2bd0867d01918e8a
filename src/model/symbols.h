/* What a program or library imports and exports, and what the loader makes of that. */
#ifndef FS_MODEL_SYMBOLS_H
#define FS_MODEL_SYMBOLS_H

#include "model/needs.h"

/* A symbol that the loader must find in another file. Weak ones are left out. */
struct fs_import {
    const char *name;    /* "#12" for a DLL's ordinal */
    const char *library; /* the needed library that the import names, or NULL */
    const char *version; /* NULL for a symbol without one */
    bool lazy;           /* a program looks it up only when it first calls it */
};
typedef FS_ARRAY(struct fs_import) fs_imports;

/* A symbol version that a needed library must define. */
struct fs_version_need {
    const char *library, *version;
};

/* Large libraries export 100 MB of names, so only hashes are kept. */
struct fs_exports {
    uint64_t *slots;
    size_t capacity, namespace_count;
    fs_strings versions;      /* by ELF version index; NULL where an index defines none */
    const char *base_version; /* the file's own name, which counts as a version without symbols */
};

/* How ELF marks an export's version. */
enum { FS_VERSION_NONE = 1, FS_VERSION_FIRST = 2, FS_VERSION_HIDDEN = 0x8000 };

void fs_exports_reserve(struct fs_arena *arena, struct fs_exports *exports, size_t count);
void fs_exports_add(struct fs_exports *exports, struct fs_span name, uint16_t version);

/* Notes that the file has a definition in the namespace of `name`; see fs_symbol_namespace. */
void fs_exports_add_namespaces(struct fs_exports *exports, struct fs_span name);

uint64_t fs_symbol_hash(struct fs_span name);

/* Whether ld.so would bind an import with this hash and version, which may be NULL. */
bool fs_exports_define(const struct fs_exports *exports, uint64_t hash, const char *version);

/* A library without any versions is accepted for all. */
bool fs_exports_have_version(const struct fs_exports *exports, const char *version);

/* 2 if the file defines something in both outer namespaces of `name`, 1 if in the first, else 0. */
int fs_exports_shared_namespaces(const struct fs_exports *exports, const char *name);

/* "c10" for a mangled c10::cuda::SetDevice, and "nccl" for ncclCommRegister. It may be empty. */
struct fs_span fs_symbol_namespace(struct fs_span name);

/* The system's libraries that a file needs in at least some version. */
enum fs_floor { FS_FLOOR_GLIBC, FS_FLOOR_GLIBCXX, FS_FLOOR_CXXABI, FS_FLOOR_COUNT };

/* FS_FLOOR_COUNT for any other version than those such as GLIBC_2.28. */
enum fs_floor fs_floor_of(const char *version);

/* Keeps the higher version. `version` may be NULL. */
void fs_floor_raise(const char **floor, const char *version);

/* A library, and the step of the loader's search that found it. */
struct fs_found {
    const struct fs_file *file;
    enum fs_search_step step;
};

/* Imports of one file that one library was expected to define, and that nothing does. */
struct fs_unbound {
    const struct fs_file *user;
    struct fs_found library;      /* its `file` is NULL if no library is likely to be meant */
    const struct fs_file *better; /* another copy of it, which would do, or NULL */
    fs_strings symbols;
    const char *version; /* the highest version that the library lacks altogether, or NULL */
    bool doubtful;       /* a package that was not scanned may supply them */
    bool is_explained;   /* by a requirement of its package that is not met */
};

/* A needed library that the inputs do not bring, unless it is the system's or the driver's. */
struct fs_absent {
    const struct fs_file *user;
    fs_strings names; /* any one of them will do */
    enum fs_need_kind kind;
    bool is_runtime;
    bool is_on_this_machine;
    bool hides_own_copy; /* on a machine without that copy, one of the inputs' would be found */
    const struct fs_file *elsewhere;   /* a copy where the loader does not look, or NULL */
    const struct fs_file *other_major; /* the inputs' copy of another major version, or NULL */
};

/* What the files of one package, among all that are loaded together, have to do with CUDA. */
enum fs_cuda_trait {
    FS_TRAIT_USES_CUDA = 1,       /* this one may also come from another package's file */
    FS_TRAIT_HAS_DEVICE_CODE = 2, /* or makes some at run time */
    FS_TRAIT_LINKS_RUNTIME = 4,
};

/* An import from the driver that old drivers lack. */
struct fs_driver_call {
    const char *name;
    fs_version since; /* the CUDA version of the first driver that has it */
    bool lazy;        /* as in fs_import; never so in a library that is opened with RTLD_NOW */
    bool is_unlisted; /* fatscan does not know it, so `since` is that of the newest driver */
};
typedef FS_ARRAY(struct fs_driver_call) fs_driver_calls;

/* A libcuda that is found before the machine's. */
struct fs_own_driver {
    const struct fs_file *file, *user; /* NULL if there is none */
    enum fs_search_step step;
    bool travels; /* it lies beside its user */
};

/* What the loader would find, and fail to find, when it loads a file. */
struct fs_binding {
    fs_driver_calls driver_calls;
    fs_strings unlinked_driver_calls; /* nothing that is loaded with the file links the driver */

    /* The rest is only for a file that loading starts from, and covers all that it loads. */
    bool is_root;
    bool breaks_import; /* its package always imports it, and it lacks a linked library */
    unsigned traits;    /* of enum fs_cuda_trait */
    const char *floors[FS_FLOOR_COUNT]; /* that the machine's own system libraries must meet */
    FS_ARRAY(struct fs_unbound) unbound;
    FS_ARRAY(struct fs_absent) absent;
    struct fs_own_driver driver;
};

struct fs_symbols {
    fs_imports imports; /* without those of Python, glibc and libstdc++ */
    FS_ARRAY(struct fs_version_need) version_needs;
    const char *floors[FS_FLOOR_COUNT]; /* the highest versions needed: "GLIBC_2.28" */
    struct fs_exports exports;
    fs_version static_nvrtc; /* the release of an NVRTC that is linked into the file, if known */
    bool is_python_module;
    bool opens_libraries; /* it imports dlopen or LoadLibrary */
    bool is_stub_driver;  /* a libcuda that is only for linking, and fails every call */
    struct fs_binding binding;
};

/* For the parsers. */
void fs_symbols_add_import(struct fs_arena *arena, struct fs_symbols *symbols, struct fs_span name,
                           struct fs_import import);
void fs_symbols_add_export(struct fs_symbols *symbols, struct fs_span name, uint16_t version);
void fs_symbols_add_version_need(struct fs_arena *arena, struct fs_symbols *symbols,
                                 struct fs_version_need need);

/* `symbols` may be NULL. */
bool fs_symbols_import(const struct fs_symbols *symbols, const char *name);
bool fs_symbols_export(const struct fs_symbols *symbols, const char *name);

#endif

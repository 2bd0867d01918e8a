/* What the inputs hold: files, units, images and kernels. Everything lives in the scan's arena. */
#ifndef FS_MODEL_INVENTORY_H
#define FS_MODEL_INVENTORY_H

#include "base/text.h"
#include "model/entry.h"
#include "model/environment.h"
#include "model/launch.h"
#include "model/module.h"
#include "model/needs.h"
#include "model/place.h"

/* Something that could not be read. The message has the place within the file, and the cause. */
struct fs_problem {
    enum fs_cause cause;
    const char *message;
};

struct fs_kernel {
    const char *symbol;
    /*
     * Host code has its name; without a registration, that is checked only if an opened image lacks
     * the kernel.
     */
    bool named_by_host;
    bool is_probe; /* see fs_kernel_is_probe */
};

/* A kernel's body in one image. */
struct fs_definition {
    uint32_t kernel; /* index into the unit's kernels */
    struct fs_body body;
};

/* The inside of an image that was opened. */
struct fs_content {
    struct fs_problem problem; /* if it has a message, the rest is empty */
    bool still_packed;         /* the problem arose before parsing, as in decompression */
    struct fs_module module;
    FS_ARRAY(struct fs_definition) definitions; /* ascending by kernel */
};

struct fs_image {
    struct fs_entry entry;
    struct fs_content *content; /* NULL unless opened */
};

enum fs_role {
    FS_ROLE_OTHER,       /* in a data section: the file's own logic loads it */
    FS_ROLE_UNIT,        /* loads or fails as a whole */
    FS_ROLE_LINK,        /* the result of a device link */
    FS_ROLE_RELOCATABLE, /* an input of a device link */
};

/* One fatbin, or one cubin or PTX text that is not inside a fatbin. */
struct fs_unit {
    size_t index; /* in its file */
    uint64_t offset, size;
    const char *section, *member; /* NULL if there is none */
    unsigned host_bits;           /* of the file or member that holds it; 0 without host code */
    enum fs_role role;
    bool bare;   /* it is not wrapped in a fatbin */
    bool broken; /* damage may hide more images; the file's problems tell of it */
    FS_ARRAY(struct fs_image) images;
    FS_ARRAY(struct fs_kernel) kernels;         /* of all opened images, and of the registration */
    const struct fs_registration *registration; /* NULL where start-up code was not understood */
};

/* An object in a static library. */
struct fs_member {
    const char *name;
    enum fs_machine machine;
    unsigned bits;
};

enum fs_linkage { FS_RUNTIME_NONE, FS_RUNTIME_SHARED, FS_RUNTIME_STATIC };

struct fs_runtime {
    enum fs_linkage linkage;
    fs_version version; /* the lowest that it can be; 0 if unknown */
    bool exact;         /* otherwise only the major version is known */
    bool shipped;       /* the shared runtime is shipped with the file */
};

/* A compiler inside a file, which writes PTX without NVRTC. */
struct fs_code_generator {
    const char *name;
    const char *text, *export; /* a constant that marks it, and an export that must be there too */
    bool needs_ptxas;          /* all that the file runs on a GPU goes through ptxas */
};

struct fs_file {
    const struct fs_place *place;
    size_t index;       /* in the inventory */
    bool is_dependency; /* it is here only because another file needs it */
    uint64_t size;
    struct fs_host host;
    const struct fs_library *library; /* its row in data/libraries.tsv, by its name; or NULL */
    struct fs_runtime runtime;
    fs_version tool_version; /* the CUDA release, if the file is ptxas, NVRTC or nvJitLink */
    struct fs_compat compat;
    FS_ARRAY(struct fs_unit) units; /* in file order */
    size_t registered_units;   /* of the binary being read: those whose role is not FS_ROLE_OTHER */
    bool awaits_registrations; /* its start-up code is still being read */
    FS_ARRAY(struct fs_member) members;
    FS_ARRAY(struct fs_need) needs;
    FS_ARRAY(struct fs_problem) problems;
    fs_strings unchecked;         /* what it holds that is not judged: "a TensorRT engine" */
    struct fs_symbols *symbols;   /* what it imports and exports; NULL if they were not read */
    struct fs_launches *launches; /* NULL if its host code was not followed */
    /* Its host code reads the GPU's capability, or could not be read far enough to tell. */
    bool may_read_capability;
    bool compiles_at_run_time;                 /* it hands source text to NVRTC */
    const struct fs_code_generator *generator; /* whose code it hands to the driver, or NULL */
};

struct fs_inventory {
    FS_ARRAY(struct fs_file *) files; /* by argument, then by path; dependencies last */
    fs_strings arguments;             /* the paths that were given */
    fs_packages packages;             /* every one that was met, also without device code */
    fs_strings left_out; /* paths of excluded files with device code, if the scan sought them */
    struct fs_environment environment;
};

/* The last part of the path. */
const char *fs_file_name(const struct fs_file *file);

/* The name by which other files ask for it. */
static inline const char *fs_file_soname(const struct fs_file *file) {
    return file->host.soname ?: fs_file_name(file);
}

/* A cubin, PTX text or fatbin that is a file of its own. */
static inline bool fs_file_is_bare_code(const struct fs_file *file) {
    enum fs_file_kind kind = file->host.kind;
    return kind == FS_FILE_CUBIN || kind == FS_FILE_PTX || kind == FS_FILE_FATBIN;
}

/* Whether it has device code, or is the root of a process that uses CUDA. */
bool fs_file_uses_cuda(const struct fs_file *file);

/* The rest of a path after the input that it came from, or all of it if it lies elsewhere. */
const char *fs_path_below_input(const struct fs_inventory *inventory, const struct fs_place *place);

/* SASS, PTX and Tile IR, unless obfuscated. */
bool fs_image_can_open(const struct fs_image *image);

/* __CUDA_ARCH__ / 10; the image's own architecture where that is not known. */
int fs_image_virtual_sm(const struct fs_image *image);

/* The text's own .version where it was opened, else the entry's claim. */
fs_version fs_image_ptx_version(const struct fs_image *image);

/* The image's inside if it was opened and is sound, else NULL. */
const struct fs_content *fs_image_content(const struct fs_image *image);

/* It was opened, is sound, and defines no kernel or variable. */
bool fs_image_is_known_empty(const struct fs_image *image);

/* NULL if the image does not define that kernel. */
const struct fs_body *fs_content_body(const struct fs_content *content, uint32_t kernel);

/*
 * Whether the program can use anything in the unit. It cannot if start-up code registers nothing
 * for it, or if each image was opened and has no kernel or variable. A device link without images
 * has nothing of its own, although its inputs may.
 */
bool fs_unit_has_content(const struct fs_unit *unit);

/* An opened image's module that defines variables, a managed one if any does; or NULL. */
const struct fs_module *fs_unit_module_with_variables(const struct fs_unit *unit);

/* What start-up code registers for a unit that loads by itself; NULL if that is not known. */
const struct fs_registration *fs_unit_registration(const struct fs_unit *unit);

/* Whether all of its images have the suffix a or f. */
bool fs_unit_is_for_single_gpus(const struct fs_unit *unit);

/* A bit for each major version that the unit has SASS for. */
uint64_t fs_unit_sass_majors(const struct fs_unit *unit);

/* The source file's name where the binary tells it, else NULL. */
const char *fs_unit_source(const struct fs_unit *unit);

/* Whether a unit is the result of a device link. */
bool fs_file_has_link(const struct fs_file *file);

#endif

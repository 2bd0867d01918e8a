/* Builds ELF, PE and COFF files in memory. Everything lasts until the test's process ends. */
#ifndef TESTS_SUPPORT_HOST_BUILDER_H
#define TESTS_SUPPORT_HOST_BUILDER_H

#include "base/error.h"
#include "model/host.h"
#include "support/command.h"

/* What is left out gives a 64-bit shared library for x86-64 Linux, with nothing in it. */
struct host_plan {
    enum fs_file_kind kind;
    enum fs_machine machine;
    bool windows, big_endian, no_sections, bigobj;
    uint32_t flags_1; /* DT_FLAGS_1 */
    const char *soname, *rpath, *runpath;
    const char *needed, *delayed; /* names between spaces */
    /*
     * Symbols between spaces. An export may be NAME@@VERSION, or NAME@VERSION if it is hidden. An
     * import may be NAME:LIBRARY or NAME@VERSION:LIBRARY, and begins with ? if it is weak, with ~
     * if it is bound lazily, and with - if nothing uses it. Windows has NAME:LIBRARY or #1:LIBRARY.
     */
    const char *imports, *exports;
    bool old_hash_table; /* DT_HASH, and not DT_GNU_HASH */
    const char *fatbin;  /* a file in corpus/cases, for .nv_fatbin and a wrapper */
    struct fs_span code, data;
    const char *data_section; /* the name of the one that holds `data` */
};

struct host_file {
    struct fs_span bytes;
    uint64_t wrapper, fatbin; /* file offsets */
};
struct host_file host_build(struct host_plan plan);

/* Writes the file at a path below the scratch folder, making its folders. */
void host_write(const char *path, struct host_plan plan);
#define WRITE_HOST(path, ...) host_write(path, (struct host_plan){__VA_ARGS__})

struct host_reading {
    bool succeeded;
    struct fs_error error;
    struct fs_host host;
    struct fs_layout layout;
};
struct host_reading host_read(struct host_file file, bool windows);

/* A copy with a little-endian field changed. */
struct host_file host_patched(struct host_file file, uint64_t offset, unsigned width,
                              uint64_t value);

/* NULL if the reading has no region of that kind. */
const struct fs_region *host_region(const struct host_reading *reading, enum fs_region_kind kind);

#endif

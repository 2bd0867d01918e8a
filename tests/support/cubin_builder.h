/* Builds cubins in memory, and reads them back. Everything lasts until the test's process ends. */
#ifndef TESTS_SUPPORT_CUBIN_BUILDER_H
#define TESTS_SUPPORT_CUBIN_BUILDER_H

#include "base/buffer.h"
#include "base/map.h"
#include "cubin/cubin.h"

#include <elf.h>

struct cubin_builder {
    Elf64_Ehdr header;
    FS_ARRAY(Elf64_Shdr) sections;
    FS_ARRAY(struct fs_span) contents;
    FS_ARRAY(Elf64_Sym) symbols;
    FS_ARRAY(char) names;
    bool table_first; /* the section table comes before the contents */
};
enum { CUBIN_NAMES = 1, CUBIN_SYMBOLS = 2 };

/* A linked 64-bit cubin of ABI 7, as CUDA 12.4 writes it. Change `header` for others. */
struct cubin_builder cubin_for(unsigned sm);

/* These return the new index. */
uint32_t cubin_section(struct cubin_builder *cubin, const char *name, Elf64_Shdr header,
                       struct fs_span bytes);
uint32_t cubin_symbol(struct cubin_builder *cubin, const char *name, Elf64_Sym symbol);

/* These add a section with one symbol, and return the symbol's index. */
uint32_t cubin_function(struct cubin_builder *cubin, const char *name, struct fs_span code);
uint32_t cubin_kernel(struct cubin_builder *cubin, const char *name, struct fs_span code);
uint32_t cubin_variable(struct cubin_builder *cubin, const char *section, const char *name,
                        struct fs_span bytes);

void cubin_relocation(struct cubin_builder *cubin, uint32_t section, uint64_t offset,
                      uint32_t symbol);

struct fs_span cubin_bytes(struct cubin_builder *cubin);

struct cubin_reading {
    bool succeeded;
    struct fs_error error;
    struct fs_module module;
    size_t kernels;
    const char *symbol; /* this and `body` are the last kernel's */
    struct fs_body body;
};
struct cubin_reading cubin_read(struct fs_span bytes);

/* The test fails if the cubin is refused. */
struct cubin_reading cubin_read_sound(struct cubin_builder *cubin);

#endif

/* The symbol tables of the files that host_builder.c makes. */
#ifndef TESTS_SUPPORT_SYMBOL_BUILDER_H
#define TESTS_SUPPORT_SYMBOL_BUILDER_H

#include "support/host_builder.h"
#include "support/writer.h"

struct dynamic_entry {
    uint64_t tag, value;
};
typedef FS_ARRAY(struct dynamic_entry) dynamic_entries;

/*
 * For a 64-bit file, and sound enough for ld.so. It goes on with the string table that begins at
 * `strings`, and moves the relocations to a longer table. Every export lies at `code`.
 */
dynamic_entries put_elf_symbols(struct writer *writer, const struct host_plan *plan,
                                uint64_t strings, uint64_t code, struct extent *relocations);

/* Both give the table's offset, or 0 if the plan has no such symbols. */
uint64_t put_pe_imports(struct writer *writer, const struct host_plan *plan, const char *library);
uint64_t put_pe_exports(struct writer *writer, const struct host_plan *plan, uint64_t code);

#endif

#include "support/symbol_builder.h"

#include "base/text.h"

#include <elf.h>
#include <libelf.h>

struct symbol {
    const char *name, *version, *library;
    char sign;
    bool is_export, is_hidden;
    uint64_t name_at, version_at, library_at;
    unsigned version_index;
};
typedef FS_ARRAY(struct symbol) symbols;

static void add_symbols(symbols *all, const char *list, bool is_export) {
    fs_strings words = fs_split(&test_arena, list ?: "", " ");
    FS_EACH(word, words) {
        struct symbol symbol = {.is_export = is_export};
        char *rest = fs_copy(&test_arena, *word);
        if (strchr("?~-", *rest))
            symbol.sign = *rest++;
        char *version = strsep(&rest, ":");
        symbol.library = rest;
        symbol.name = strsep(&version, "@");
        symbol.is_hidden = is_export && version && *version != '@';
        symbol.version = version && *version == '@' ? version + 1 : version;
        *FS_PUSH(&test_arena, *all) = symbol;
    }
}

static void add_entry(dynamic_entries *entries, uint64_t tag, uint64_t value) {
    *FS_PUSH(&test_arena, *entries) = (struct dynamic_entry){tag, value};
}

/* Symbols of one side with the same version and library share an index, from `next` on. */
static unsigned number_versions(symbols all, bool of_exports, unsigned next) {
    FS_EACH(symbol, all) {
        if (symbol->is_export != of_exports || !symbol->version)
            continue;
        for (const struct symbol *other = all.items; other < symbol; other++)
            if (other->is_export == of_exports && !fs_text_order(other->version, symbol->version) &&
                !fs_text_order(other->library, symbol->library))
                symbol->version_index = other->version_index;
        symbol->version_index = symbol->version_index ?: next++;
    }
    return next;
}

static const struct symbol *with_version(symbols all, unsigned index) {
    FS_EACH(symbol, all)
        if (symbol->version_index == index)
            return symbol;
    return NULL;
}

static void put_definitions(struct writer *writer, symbols all, unsigned end) {
    for (unsigned index = 1; index < end; index++) {
        const struct symbol *symbol = with_version(all, index);
        put(writer, 2, VER_DEF_CURRENT);
        put(writer, 2, symbol ? 0 : VER_FLG_BASE);
        put(writer, 2, index);
        put(writer, 2, 1);
        put(writer, 4, elf_hash(symbol ? symbol->version : ""));
        put(writer, 4, sizeof(Elf64_Verdef));
        put(writer, 4, index + 1 < end ? sizeof(Elf64_Verdef) + sizeof(Elf64_Verdaux) : 0);
        put(writer, 8, symbol ? symbol->version_at : 0);
    }
}

static void put_needs(struct writer *writer, symbols all, unsigned first, unsigned end) {
    for (unsigned index = first; index < end; index++) {
        const struct symbol *symbol = with_version(all, index);
        put(writer, 2, VER_NEED_CURRENT);
        put(writer, 2, 1);
        put(writer, 4, symbol->library_at);
        put(writer, 4, sizeof(Elf64_Verneed));
        put(writer, 4, index + 1 < end ? sizeof(Elf64_Verneed) + sizeof(Elf64_Vernaux) : 0);
        put(writer, 6, elf_hash(symbol->version));
        put(writer, 2, index);
        put(writer, 8, symbol->version_at);
    }
}

static void put_versions(struct writer *writer, symbols all, dynamic_entries *entries) {
    unsigned first_need = number_versions(all, true, 2);
    unsigned end = number_versions(all, false, first_need);
    if (first_need > 2) {
        add_entry(entries, DT_VERDEF, BASE + start(writer));
        add_entry(entries, DT_VERDEFNUM, first_need - 1);
        put_definitions(writer, all, first_need);
    }
    if (end > first_need) {
        add_entry(entries, DT_VERNEED, BASE + start(writer));
        add_entry(entries, DT_VERNEEDNUM, end - first_need);
        put_needs(writer, all, first_need, end);
    }
    if (end == 2)
        return;
    add_entry(entries, DT_VERSYM, BASE + start(writer));
    put(writer, 2, 0);
    FS_EACH(symbol, all)
        put(writer, 2, (symbol->version_index ?: 1) | (symbol->is_hidden ? 0x8000U : 0));
}

/* Both kinds of table get one bucket. */
static void put_hash_table(struct writer *writer, symbols all, size_t imports, bool is_old) {
    put(writer, 4, 1);
    if (is_old) {
        put(writer, 4, all.count + 1);
        put(writer, 8, all.count);
        for (size_t i = 0; i < all.count; i++)
            put(writer, 4, i);
        return;
    }
    put(writer, 4, imports + 1);
    put(writer, 8, 1);
    put(writer, 8, UINT64_MAX);
    put(writer, 4, imports < all.count ? imports + 1 : 0);
    for (size_t i = imports; i < all.count; i++)
        put(writer, 4, (elf_gnu_hash(all.items[i].name) & ~1UL) | (i + 1 == all.count));
}

static void put_relocations(struct writer *writer, symbols all, bool lazy, uint64_t place) {
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].is_export || all.items[i].sign == '-' ||
            (all.items[i].sign == '~') != lazy)
            continue;
        put(writer, 8, BASE + place);
        put(writer, 8, ELF64_R_INFO(i + 1, lazy ? R_X86_64_JUMP_SLOT : R_X86_64_GLOB_DAT));
        put(writer, 8, 0);
    }
}

static void put_table(struct writer *writer, symbols all, uint64_t code) {
    put(writer, sizeof(Elf64_Sym), 0);
    FS_EACH(symbol, all) {
        put(writer, 4, symbol->name_at);
        put(writer, 2,
            symbol->sign == '?' ? ELF64_ST_INFO(STB_WEAK, STT_FUNC)
                                : ELF64_ST_INFO(STB_GLOBAL, STT_FUNC));
        put(writer, 2, symbol->is_export);
        put(writer, 16, symbol->is_export ? BASE + code : 0);
    }
}

dynamic_entries put_elf_symbols(struct writer *writer, const struct host_plan *plan,
                                uint64_t strings, uint64_t code, struct extent *relocations) {
    dynamic_entries entries = {0};
    symbols all = {0};
    if (!plan->imports && !plan->exports)
        return entries;
    add_symbols(&all, plan->imports, false);
    size_t imports = all.count;
    add_symbols(&all, plan->exports, true);
    FS_EACH(symbol, all) {
        symbol->name_at = put_string(writer, symbol->name) - strings;
        symbol->version_at = put_string(writer, symbol->version ?: "") - strings;
        symbol->library_at = put_string(writer, symbol->library ?: "") - strings;
    }
    add_entry(&entries, DT_STRSZ, writer->at - strings);
    add_entry(&entries, DT_SYMTAB, BASE + start(writer));
    put_table(writer, all, code);
    put_versions(writer, all, &entries);
    add_entry(&entries, plan->old_hash_table ? DT_HASH : DT_GNU_HASH, BASE + start(writer));
    put_hash_table(writer, all, imports, plan->old_hash_table);

    uint64_t place = start(writer);
    put(writer, 4 * sizeof(Elf64_Addr), 0);
    uint64_t offset = writer->at;
    for (uint64_t i = 0; i < relocations->size; i++)
        put(writer, 1, writer->out.data[relocations->offset + i]);
    put_relocations(writer, all, false, place);
    *relocations = since(writer, offset);
    offset = writer->at;
    put_relocations(writer, all, true, place);
    add_entry(&entries, DT_RELAENT, sizeof(Elf64_Rela));
    add_entry(&entries, DT_PLTGOT, BASE + place);
    add_entry(&entries, DT_PLTREL, DT_RELA);
    add_entry(&entries, DT_JMPREL, BASE + offset);
    add_entry(&entries, DT_PLTRELSZ, writer->at - offset);
    return entries;
}

uint64_t put_pe_imports(struct writer *writer, const struct host_plan *plan, const char *library) {
    symbols all = {0};
    add_symbols(&all, plan->imports, false);
    FS_EACH(symbol, all) {
        symbol->name_at = start(writer);
        put(writer, 2, 0);
        put_string(writer, symbol->name);
    }
    uint64_t table = start(writer);
    FS_EACH(symbol, all)
        if (strcmp(symbol->library, library) == 0)
            put_word(writer, *symbol->name == '#' ? strtoul(symbol->name + 1, NULL, 10) |
                                                        UINT64_C(1) << (8 * writer->word - 1)
                                                  : symbol->name_at);
    put_word(writer, 0);
    return table;
}

uint64_t put_pe_exports(struct writer *writer, const struct host_plan *plan, uint64_t code) {
    symbols all = {0};
    add_symbols(&all, plan->exports, true);
    FS_EACH(symbol, all)
        symbol->name_at = put_string(writer, symbol->name);
    uint64_t addresses = start(writer);
    FS_EACH(symbol, all)
        put(writer, 4, code);
    uint64_t names = writer->at;
    FS_EACH(symbol, all)
        put(writer, 4, symbol->name_at);
    uint64_t table = start(writer);
    const uint64_t fields[] = {0, 0, 0, 0, 1, all.count, all.count, addresses, names, 0};
    for (size_t i = 0; i < FS_COUNT(fields); i++)
        put(writer, 4, fields[i]);
    return all.count ? table : 0;
}

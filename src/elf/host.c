/*
 * Follows the System V gABI. libelf gets a small image that holds only the ELF header and the two
 * tables, so that neither memory nor address space grows with the file. Dynamic data comes from
 * PT_DYNAMIC, as it does for the loader, whether or not there is a section table.
 */
#include "elf/host.h"

#include "base/limits.h"
#include "elf/open.h"
#include "io/binary.h"

#include <limits.h>

struct relocations {
    uint64_t address, size;
};

struct reader {
    struct fs_binary *binary;
    Elf *elf;
    bool wide, big_endian;
    size_t section_count, segment_count;
    GElf_Phdr dynamic;
    bool has_interpreter;
    struct relocations rela, rel;
    uint64_t dynamic_symbols; /* an address */
};

/* The relocation table being read. */
struct pass {
    struct reader *reader;
    bool has_addends;
    uint64_t symbols, symbol_sections; /* file offsets; the second is SHT_SYMTAB_SHNDX, or 0 */
    const GElf_Shdr *target;           /* in an object: the section that the table applies to */
};

bool fs_elf_matches(struct fs_span head) {
    return fs_span_starts(head, FS_LITERAL(ELFMAG));
}

static size_t word_size(const struct reader *reader) {
    return reader->wide ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
}

/* Dynamic entries and relocations are rows of address-sized words. */
static uint64_t word(const struct reader *reader, struct fs_span record, size_t index) {
    /* Constant arguments let the usual case compile to one load. */
    if (reader->wide && !reader->big_endian)
        return fs_span_u64(record, index * sizeof(Elf64_Addr));
    return fs_span_uint(record, index * word_size(reader), (unsigned)word_size(reader),
                        reader->big_endian);
}

static void store(const struct reader *reader, uint8_t *field, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++)
        field[reader->big_endian ? width - 1 - i : i] = (uint8_t)(value >> CHAR_BIT * i);
}

#define HEADER_OFFSET(reader, field)                                                               \
    ((reader)->wide ? offsetof(Elf64_Ehdr, field) : offsetof(Elf32_Ehdr, field))

/* Very large counts lie in the first section header: show it to fs_elf_tables after the header. */
static bool find_tables(struct reader *reader, struct fs_span header,
                        struct fs_elf_tables *tables) {
    uint8_t start[sizeof(Elf64_Ehdr) + sizeof(Elf64_Shdr)] = {0};
    if (!fs_elf_tables(header, tables))
        return false;
    uint64_t offset = tables->sections.offset;
    memcpy(start, header.data, header.size);
    struct fs_span first;
    if (!offset || !fs_fits(offset, tables->sections.size, reader->binary->source->size) ||
        !fs_binary_read(reader->binary, &reader->binary->names, "ELF section table", offset,
                        tables->sections.size / tables->sections.count, &first))
        return true;
    memcpy(start + sizeof(Elf64_Ehdr), first.data, first.size);
    store(reader, start + HEADER_OFFSET(reader, e_shoff), word_size(reader), sizeof(Elf64_Ehdr));
    bool found = fs_elf_tables((struct fs_span){start, sizeof start}, tables);
    tables->sections.offset = offset;
    return found;
}

/* A table that is cut or too long is left out, so that the other can still be used. */
static void append_table(struct reader *reader, const char *what, struct fs_elf_table table,
                         size_t offset_field, size_t count_field, struct fs_buffer *image) {
    struct fs_binary *binary = reader->binary;
    struct fs_span bytes;
    bool whole = table.count && fs_binary_within(binary, table.count, FS_LIMIT_SECTIONS, what) &&
                 fs_binary_read(binary, &binary->window, what, table.offset, table.size, &bytes);
    store(reader, image->data + offset_field, word_size(reader), whole ? image->size : 0);
    if (whole)
        fs_buffer_append(image, bytes);
    else
        store(reader, image->data + count_field, sizeof(Elf32_Half), 0);
}

static Elf *open_tables(struct reader *reader, struct fs_buffer *image) {
    struct fs_binary *binary = reader->binary;
    struct fs_span header;
    if (!fs_binary_read(binary, &binary->window, "ELF header", 0,
                        FS_MIN(binary->source->size, sizeof(Elf64_Ehdr)), &header))
        return NULL;
    reader->wide = fs_span_u8(header, EI_CLASS) == ELFCLASS64;
    reader->big_endian = fs_span_u8(header, EI_DATA) == ELFDATA2MSB;
    fs_buffer_append(image, header);
    /* With a bad header, fs_elf_open says what is wrong with it. */
    struct fs_elf_tables tables;
    if (find_tables(reader, header, &tables)) {
        append_table(reader, "ELF section table", tables.sections, HEADER_OFFSET(reader, e_shoff),
                     HEADER_OFFSET(reader, e_shnum), image);
        append_table(reader, "ELF program header table", tables.segments,
                     HEADER_OFFSET(reader, e_phoff), HEADER_OFFSET(reader, e_phnum), image);
    }
    struct fs_error error;
    Elf *elf = fs_elf_open(fs_buffer_span(image), &error);
    if (!elf)
        *fs_binary_failure(binary) = error;
    return elf;
}

static enum fs_machine machine_of(unsigned number) {
    switch (number) {
    case EM_X86_64:
        return FS_MACHINE_X86_64;
    case EM_386:
        return FS_MACHINE_X86;
    case EM_AARCH64:
        return FS_MACHINE_AARCH64;
    case EM_ARM:
        return FS_MACHINE_ARM;
    case EM_PPC64:
        return FS_MACHINE_PPC64;
    default:
        return FS_MACHINE_OTHER;
    }
}

static enum fs_file_kind kind_of(unsigned type) {
    switch (type) {
    case ET_REL:
        return FS_FILE_OBJECT;
    case ET_EXEC:
        return FS_FILE_EXECUTABLE;
    case ET_DYN:
        return FS_FILE_SHARED_LIBRARY;
    default:
        return FS_FILE_DATA;
    }
}

/* SHT_NULL for an index that is not in the table. */
static GElf_Shdr section_at(const struct reader *reader, size_t index) {
    GElf_Shdr section;
    return index && gelf_getshdr(elf_getscn(reader->elf, index), &section) ? section
                                                                           : (GElf_Shdr){0};
}

static bool has_bytes(const GElf_Shdr *section) {
    return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS;
}

static enum fs_region_kind kind_of_data(const GElf_Shdr *section, struct fs_span name) {
    GElf_Word type = section->sh_type;
    bool is_table =
        type == SHT_SYMTAB || type == SHT_DYNSYM || type == SHT_STRTAB || type == SHT_RELA ||
        type == SHT_REL ||
        (!(section->sh_flags & SHF_ALLOC) && fs_span_starts(name, FS_LITERAL(".debug_")));
    return is_table ? FS_REGION_TABLE : FS_REGION_DATA;
}

/* Returns whether this is a separate debug file, whose loaded sections were all emptied. */
static bool read_sections(struct reader *reader) {
    struct fs_binary *binary = reader->binary;
    size_t names_index = 0;
    elf_getshdrstrndx(reader->elf, &names_index);
    GElf_Shdr table = section_at(reader, names_index);
    struct fs_span names = {0};
    if (names_index && !has_bytes(&table))
        fs_error_set(fs_binary_failure(binary), FS_CAUSE_DAMAGED,
                     "ELF header puts the section names in section %zu, which has no bytes",
                     names_index);
    else if (fs_binary_within(binary, table.sh_size, FS_LIMIT_IMAGE_BYTES, "section name bytes"))
        fs_binary_read(binary, &binary->names, "section name table", table.sh_offset, table.sh_size,
                       &names);

    bool code_was_emptied = false;
    bool loads_bytes = false;
    for (size_t i = 1; i < reader->section_count; i++) {
        GElf_Shdr section = section_at(reader, i);
        bool is_code = section.sh_flags & SHF_EXECINSTR;
        if (!has_bytes(&section)) {
            code_was_emptied |= is_code;
            continue;
        }
        loads_bytes |= (section.sh_flags & SHF_ALLOC) && section.sh_type != SHT_NOTE;
        struct fs_span name = fs_span_from(names, section.sh_name);
        if (names.size && !name.size)
            fs_error_set(fs_binary_failure(binary), FS_CAUSE_DAMAGED,
                         "section %zu has its name at %u, in a table of %zu bytes", i,
                         section.sh_name, names.size);
        fs_binary_add_region(binary, &name, section.sh_offset, section.sh_size,
                             is_code ? FS_REGION_CODE : kind_of_data(&section, name));
    }
    return code_was_emptied && !loads_bytes;
}

static void read_segments(struct reader *reader) {
    struct fs_binary *binary = reader->binary;
    GElf_Phdr segment;
    for (int i = 0; (size_t)i < reader->segment_count && gelf_getphdr(reader->elf, i, &segment);
         i++) {
        if (segment.p_type == PT_DYNAMIC)
            reader->dynamic = segment;
        reader->has_interpreter |= segment.p_type == PT_INTERP;
        if (segment.p_type != PT_LOAD || !segment.p_filesz)
            continue;
        fs_binary_holds(binary, "segment", segment.p_offset, segment.p_filesz);
        *FS_PUSH(&binary->scratch, binary->mappings) =
            (struct fs_mapping){segment.p_vaddr, segment.p_offset, segment.p_filesz};
        if (reader->section_count <= 1)
            fs_binary_add_region(binary, NULL, segment.p_offset, segment.p_filesz,
                                 segment.p_flags & PF_X ? FS_REGION_CODE : FS_REGION_DATA);
    }
    fs_binary_sort_mappings(binary);
}

static void read_dynamic(struct reader *reader) {
    struct fs_binary *binary = reader->binary;
    struct fs_host *host = binary->host;
    size_t entry_size = 2 * word_size(reader);
    struct fs_span table;
    if (!fs_binary_within(binary, reader->dynamic.p_filesz / entry_size, FS_LIMIT_SECTIONS,
                          "dynamic entries") ||
        !fs_binary_read(binary, &binary->window, "dynamic segment", reader->dynamic.p_offset,
                        reader->dynamic.p_filesz, &table))
        return;

    binary->layout->loader.big_endian = reader->big_endian;
    binary->layout->loader.dynamic_offset = reader->dynamic.p_offset;
    binary->layout->loader.dynamic_size = reader->dynamic.p_filesz;

    /* Of entries that repeat, the loader takes the last. */
    uint64_t values[DT_NUM] = {0};
    bool present[DT_NUM] = {0};
    uint64_t flags = 0;
    size_t count = 0;
    for (uint64_t tag; (tag = word(reader, table, 2 * count)) != DT_NULL; count++) {
        uint64_t value = word(reader, table, 2 * count + 1);
        if (tag == DT_FLAGS_1)
            flags = value;
        if (tag < DT_NUM) {
            values[tag] = value;
            present[tag] = true;
        }
    }
    /* Linkers before 2016 set no DF_1_PIE, but gave only programs a DT_DEBUG. */
    if ((flags & DF_1_PIE) || (reader->has_interpreter && present[DT_DEBUG]))
        host->kind = FS_FILE_EXECUTABLE;
    host->skips_default_folders = flags & DF_1_NODEFLIB;
    reader->rela = (struct relocations){values[DT_RELA], values[DT_RELASZ]};
    reader->rel = (struct relocations){values[DT_REL], values[DT_RELSZ]};
    reader->dynamic_symbols = values[DT_SYMTAB];

    uint64_t strings = values[DT_STRTAB];
    if (present[DT_SONAME])
        host->soname = fs_binary_string(binary, "DT_SONAME", strings + values[DT_SONAME], PATH_MAX);
    if (present[DT_RPATH])
        host->rpath =
            fs_binary_string(binary, "DT_RPATH", strings + values[DT_RPATH], FS_LIMIT_NAME_BYTES);
    if (present[DT_RUNPATH])
        host->runpath = fs_binary_string(binary, "DT_RUNPATH", strings + values[DT_RUNPATH],
                                         FS_LIMIT_NAME_BYTES);
    for (size_t i = 0; i < count; i++)
        if (word(reader, table, 2 * i) == DT_NEEDED &&
            !fs_binary_add_needed(binary, strings + word(reader, table, 2 * i + 1)))
            return;
}

static uint64_t field_at(const struct reader *reader, uint64_t offset, size_t width) {
    struct fs_binary *binary = reader->binary;
    struct fs_span bytes;
    fs_binary_read(binary, &binary->names, "symbol", offset, width, &bytes);
    return fs_span_uint(bytes, 0, (unsigned)width, reader->big_endian);
}

/* The file offset of a symbol plus an addend, or 0. Symbol 0 is the load address. */
static uint64_t locate(const struct pass *pass, uint64_t index, uint64_t addend) {
    const struct reader *reader = pass->reader;
    if (!index)
        return fs_binary_offset_of(reader->binary, addend);
    uint64_t symbol =
        pass->symbols + index * (reader->wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    uint64_t value = field_at(
        reader,
        symbol + (reader->wide ? offsetof(Elf64_Sym, st_value) : offsetof(Elf32_Sym, st_value)),
        word_size(reader));
    uint64_t home = field_at(
        reader,
        symbol + (reader->wide ? offsetof(Elf64_Sym, st_shndx) : offsetof(Elf32_Sym, st_shndx)),
        sizeof(Elf32_Half));
    value = reader->wide ? value + addend : (uint32_t)(value + addend);
    if (!pass->target)
        return home == SHN_UNDEF ? 0 : fs_binary_offset_of(reader->binary, value);
    if (home == SHN_XINDEX && pass->symbol_sections)
        home = field_at(reader, pass->symbol_sections + index * sizeof(Elf32_Word),
                        sizeof(Elf32_Word));
    else if (home >= SHN_LORESERVE)
        return 0;
    GElf_Shdr section = section_at(reader, home);
    return has_bytes(&section) && value < section.sh_size ? section.sh_offset + value : 0;
}

/* On every processor, what applies to a data pointer is "symbol plus addend". */
static void apply_relocation(void *context, struct fs_span record) {
    const struct pass *pass = context;
    const struct reader *reader = pass->reader;
    uint64_t place = word(reader, record, 0);
    place =
        pass->target ? pass->target->sh_offset + place : fs_binary_offset_of(reader->binary, place);
    struct fs_wrapper *wrapper = fs_binary_wrapper_in(reader->binary, place, 1);
    uint64_t info = wrapper ? word(reader, record, 1) : 0;
    if (!info)
        return;
    uint64_t addend = pass->has_addends
                          ? word(reader, record, 2)
                          : fs_binary_stored_pointer(reader->binary, wrapper, reader->big_endian);
    wrapper->fatbin = locate(pass, reader->wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info), addend);
}

static void apply_table(struct pass *pass, uint64_t offset, uint64_t size) {
    fs_binary_relocations(pass->reader->binary, offset, size,
                          (pass->has_addends ? 3 : 2) * word_size(pass->reader), apply_relocation,
                          pass);
}

static void resolve_in_object(struct reader *reader) {
    struct pass pass = {.reader = reader};
    for (size_t i = 1; i < reader->section_count; i++) {
        GElf_Shdr section = section_at(reader, i);
        if (section.sh_type == SHT_SYMTAB_SHNDX)
            pass.symbol_sections = section.sh_offset;
    }
    for (size_t i = 1; i < reader->section_count; i++) {
        GElf_Shdr table = section_at(reader, i);
        if (table.sh_type != SHT_RELA && table.sh_type != SHT_REL)
            continue;
        GElf_Shdr target = section_at(reader, table.sh_info);
        if (!has_bytes(&target) ||
            !fs_binary_wrapper_in(reader->binary, target.sh_offset, target.sh_size))
            continue;
        pass.has_addends = table.sh_type == SHT_RELA;
        pass.symbols = section_at(reader, table.sh_link).sh_offset;
        pass.target = &target;
        apply_table(&pass, table.sh_offset, table.sh_size);
    }
}

/* The stored pointer stands where there is no relocation, or only a packed one (DT_RELR). */
static void resolve_in_image(struct reader *reader) {
    struct fs_binary *binary = reader->binary;
    FS_EACH(wrapper, binary->layout->wrappers)
        wrapper->fatbin = fs_binary_offset_of(
            binary, fs_binary_stored_pointer(binary, wrapper, reader->big_endian));
    const struct relocations *tables[] = {&reader->rel, &reader->rela};
    for (size_t i = 0; i < FS_COUNT(tables); i++) {
        struct pass pass = {.reader = reader,
                            .has_addends = tables[i] == &reader->rela,
                            .symbols = fs_binary_offset_of(binary, reader->dynamic_symbols)};
        uint64_t offset = fs_binary_offset_of(binary, tables[i]->address);
        if (offset)
            apply_table(&pass, offset, tables[i]->size);
        else if (tables[i]->size)
            fs_error_set(fs_binary_failure(binary), FS_CAUSE_DAMAGED,
                         "relocation table is at address 0x%" PRIx64 ", which is not in the file",
                         tables[i]->address);
    }
}

bool fs_elf_read(const struct fs_source *source, struct fs_arena *arena, struct fs_host *host,
                 struct fs_layout *layout, struct fs_error *error) {
    FS_AUTO_BINARY struct fs_binary binary = fs_binary_start(source, arena, host, layout, error);
    FS_AUTO_BUFFER struct fs_buffer image = {0};
    struct reader reader = {.binary = &binary};
    FS_AUTO_ELF Elf *elf = open_tables(&reader, &image);
    if (!elf)
        return false;
    reader.elf = elf;
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || elf_getshdrnum(elf, &reader.section_count) != 0 ||
        elf_getphdrnum(elf, &reader.segment_count) != 0)
        return FS_DAMAGED(fs_binary_failure(&binary), "ELF header: %s", elf_errmsg(-1));
    host->kind = kind_of(header.e_type);
    host->machine = machine_of(header.e_machine);
    host->bits = (unsigned)word_size(&reader) * CHAR_BIT;

    /* eu-strip leaves a debug file the program's segments, which then run past its end. */
    if (reader.section_count && read_sections(&reader)) {
        host->kind = FS_FILE_DATA;
        return !binary.failed;
    }
    read_segments(&reader);
    if (reader.dynamic.p_filesz)
        read_dynamic(&reader);
    if (layout->wrappers.count && host->kind == FS_FILE_OBJECT)
        resolve_in_object(&reader);
    else if (layout->wrappers.count)
        resolve_in_image(&reader);
    return !binary.failed;
}

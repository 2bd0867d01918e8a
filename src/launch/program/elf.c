/*
 * Reads a linked 64-bit ELF file as the loader would: by its program headers and dynamic section.
 * Sections, where there are any, only narrow the segments and add the local symbols.
 */
#include "base/limits.h"
#include "elf/dynamic.h"
#include "elf/file.h"
#include "launch/program/index.h"
#include "launch/program/unwind.h"

enum { WORD = 8, MOST_RECORDS = 8 << 20, MOST_IMPORTS = 1 << 16, LONGEST_IMPORT = 4096 };

/* The only form for which there are decoders. As a constant, it makes each field one load. */
static const struct fs_elf_form form = {.wide = true};

struct reader {
    struct fs_program *program;
    struct fs_binary *binary;
    struct fs_elf elf;
    struct fs_elf_dynamic dynamic;
    struct fs_extent unwind_header;
    fs_extents unlisted; /* the addresses between the functions of the unwind table */
    struct fs_extent data_slots, call_slots; /* the GOT, as far as relocations show it */
    struct fs_extent thread_image;           /* the first values of each thread's variables */
    struct fs_extent read_only;              /* once it is relocated */
    struct fs_index symbol_addresses;        /* symbol number to an index into `resolved`, from 1 */
    fs_addresses resolved;
    uint64_t names_offset; /* of the names of the symbols being read */
    bool symbols_are_dynamic;
    Elf64_Shdr local_symbols;
    uint64_t dynamic_symbols_size;
    FS_ARRAY(struct fs_segment) narrow;    /* the sections that hold code or data */
    FS_ARRAY(struct fs_segment) allocated; /* every section that takes up addresses */
    uint64_t next_address; /* of the word that a table without addresses has come to */
};

static void each_record(struct reader *reader, uint64_t offset, uint64_t size, size_t record_size,
                        fs_record_visitor *visit) {
    struct fs_binary *binary = reader->binary;
    if (!binary->failed && fs_binary_within(binary, size / record_size, MOST_RECORDS, "records"))
        fs_binary_each_record(binary, "table", offset, size, record_size, visit, reader);
}

static struct fs_span bytes_at(struct reader *reader, uint64_t offset, uint64_t size) {
    return fs_window_peek(&reader->binary->window, offset, size);
}

/* Past the end of any file for an address that has no bytes. */
static uint64_t offset_of(const struct reader *reader, uint64_t address) {
    const struct fs_segment *segment = fs_segment_at(reader->program, address);
    return segment && address - segment->address < segment->stored
               ? segment->offset + (address - segment->address)
               : INT64_MAX;
}

static uint64_t word_at(struct reader *reader, uint64_t address) {
    return fs_span_u64(bytes_at(reader, offset_of(reader, address), WORD), 0);
}

static bool is_sound(const struct reader *reader, struct fs_segment segment) {
    return segment.size && fs_fits(segment.address, segment.size, FS_PART_SPACING) &&
           (!segment.stored ||
            fs_fits(segment.offset, segment.stored, reader->program->source.size));
}

static void read_program_header(struct reader *reader, Elf64_Phdr header) {
    uint64_t type = header.p_type;
    struct fs_segment segment = {.address = header.p_vaddr,
                                 .size = header.p_memsz,
                                 .offset = header.p_offset,
                                 .stored = header.p_filesz,
                                 .executable = header.p_flags & PF_X,
                                 .writable = header.p_flags & PF_W};
    if (type == PT_LOAD && segment.size) {
        reader->binary->failed |= !is_sound(reader, segment) || segment.stored > segment.size;
        *FS_PUSH(reader->program->arena, reader->program->segments) = segment;
    } else if (type == PT_GNU_EH_FRAME) {
        reader->unwind_header = (struct fs_extent){segment.address, segment.address + segment.size};
    } else if (type == PT_TLS) {
        reader->thread_image =
            (struct fs_extent){segment.address, segment.address + segment.stored};
    } else if (type == PT_GNU_RELRO) {
        reader->read_only = (struct fs_extent){segment.address, segment.address + segment.size};
    } else if (type == PT_DYNAMIC) {
        struct fs_span table;
        if (fs_binary_within(reader->binary, segment.stored / sizeof(Elf64_Dyn), FS_LIMIT_SECTIONS,
                             "dynamic entries") &&
            fs_binary_read(reader->binary, &reader->binary->window, "dynamic segment",
                           segment.offset, segment.stored, &table))
            reader->dynamic = fs_elf_decode_dynamic(form, table);
    }
}

/* Relocations name symbols in no order, so the table is read at once if its size is known. */
static Elf64_Sym dynamic_symbol(struct reader *reader, uint64_t number) {
    enum { MOST_BYTES_AT_ONCE = 16 << 20 };
    uint64_t table = offset_of(reader, reader->dynamic.values[DT_SYMTAB]);
    struct fs_span all = fs_window_peek(&reader->binary->names, table,
                                        FS_MIN(reader->dynamic_symbols_size, MOST_BYTES_AT_ONCE));
    struct fs_span row;
    if (!fs_span_slice(all, number * sizeof(Elf64_Sym), sizeof(Elf64_Sym), &row))
        row = bytes_at(reader, table + number * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
    return fs_elf_decode_symbol(form, row);
}

static uint64_t resolve(struct reader *reader, uint64_t number) {
    struct fs_program *program = reader->program;
    uint32_t *known = fs_index_slot(&reader->symbol_addresses, number);
    if (*known)
        return reader->resolved.items[*known - 1];
    Elf64_Sym symbol = dynamic_symbol(reader, number);
    uint64_t address = symbol.st_value;
    /*
     * The value of an ifunc is only its resolver, so what it leads to is as unknown as an import.
     */
    unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx == SHN_UNDEF || type == STT_TLS || type == STT_GNU_IFUNC) {
        uint64_t offset = reader->names_offset + symbol.st_name;
        struct fs_span name = fs_span_string(bytes_at(reader, offset, LONGEST_IMPORT), 0);
        reader->binary->failed |= program->imports.count >= MOST_IMPORTS;
        address = FS_FIRST_IMPORT + program->imports.count * FS_IMPORT_SPACING;
        *FS_PUSH(program->arena, program->imports) =
            reader->binary->failed ? "" : fs_copy_n(program->arena, name.data, name.size);
    }
    *FS_PUSH(program->arena, reader->resolved) = address;
    *known = (uint32_t)reader->resolved.count;
    return address;
}

static void add_pointer(struct reader *reader, uint64_t address, uint64_t target) {
    reader->binary->failed |= reader->program->pointers.count >= MOST_RECORDS;
    *FS_PUSH(reader->program->arena, reader->program->pointers) =
        (struct fs_pointer){address, target};
}

static void widen(struct fs_extent *slots, uint64_t address) {
    slots->start = slots->end ? FS_MIN(slots->start, address) : address;
    slots->end = FS_MAX(slots->end, address + WORD);
}

/* The offset of a thread's variable is given as an import, which keeps it apart from the others. */
static void read_relocation(void *context, struct fs_span record) {
    struct reader *reader = context;
    struct fs_elf_relocation relocation = fs_elf_decode_relocation(form, record);
    if (relocation.type == R_X86_64_GLOB_DAT || relocation.type == R_AARCH64_GLOB_DAT)
        widen(&reader->data_slots, relocation.place);
    if (relocation.type == R_X86_64_JUMP_SLOT || relocation.type == R_AARCH64_JUMP_SLOT)
        widen(&reader->call_slots, relocation.place);
    switch (relocation.type) {
    case R_X86_64_RELATIVE:
    case R_AARCH64_RELATIVE:
        add_pointer(reader, relocation.place, relocation.addend);
        break;
    case R_X86_64_IRELATIVE: /* The loader runs the resolver of an ifunc. */
    case R_AARCH64_IRELATIVE:
        *FS_PUSH(reader->program->arena, reader->program->initializers) = relocation.addend;
        break;
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_TPOFF64:
    case R_AARCH64_ABS64:
    case R_AARCH64_GLOB_DAT:
    case R_AARCH64_JUMP_SLOT:
    case R_AARCH64_TLS_TPREL:
        add_pointer(reader, relocation.place,
                    resolve(reader, relocation.symbol) + relocation.addend);
        break;
    default:
        break;
    }
}

/* An even word is an address to relocate. An odd one is a bit for each of the next 63 words. */
static void read_packed_relocation(void *context, struct fs_span record) {
    struct reader *reader = context;
    uint64_t word = fs_span_u64(record, 0);
    uint64_t first = word & 1 ? reader->next_address : word;
    uint64_t address = first;
    for (uint64_t bits = word & 1 ? word >> 1 : 1; bits; bits >>= 1, address += WORD)
        if (bits & 1)
            add_pointer(reader, address, word_at(reader, address));
    reader->next_address = first + (word & 1 ? 63 * WORD : WORD);
}

static void read_table(struct reader *reader, int address_tag, int size_tag, size_t record_size,
                       fs_record_visitor *visit) {
    each_record(reader, offset_of(reader, reader->dynamic.values[address_tag]),
                reader->dynamic.values[size_tag], record_size, visit);
}

static void read_initializers(struct reader *reader) {
    struct fs_program *program = reader->program;
    uint64_t size = reader->dynamic.values[DT_INIT_ARRAYSZ];
    reader->binary->failed |= size > FS_MIN(program->source.size, MOST_RECORDS);
    for (uint64_t at = 0; at < size && !reader->binary->failed; at += WORD) {
        uint64_t address = reader->dynamic.values[DT_INIT_ARRAY] + at;
        uint64_t function = fs_pointer_at(program, address);
        *FS_PUSH(program->arena, program->initializers) =
            function ? function : word_at(reader, address);
    }
    /* No pointer leads to the functions that the linker's -init and -fini name. */
    for (int tag = DT_INIT; tag <= DT_FINI; tag++)
        if (reader->dynamic.values[tag])
            *FS_PUSH(program->arena, program->initializers) = reader->dynamic.values[tag];
}

static void read_symbol(void *context, struct fs_span record) {
    struct reader *reader = context;
    Elf64_Sym symbol = fs_elf_decode_symbol(form, record);
    unsigned type = ELF64_ST_TYPE(symbol.st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    bool exported = reader->symbols_are_dynamic && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL;
    if (symbol.st_shndx != SHN_UNDEF && (is_function || (exported && type == STT_OBJECT)))
        *FS_PUSH(reader->program->arena, reader->program->symbols) =
            (struct fs_symbol){.address = symbol.st_value,
                               .name = reader->names_offset + symbol.st_name,
                               .is_function = is_function,
                               .exported = exported,
                               .weak = ELF64_ST_BIND(symbol.st_info) > STB_GLOBAL};
}

/* Without sections, the table's end is known only from its neighbour: linkers put one close by. */
static uint64_t dynamic_symbols_size(const struct reader *reader) {
    uint64_t start = reader->dynamic.values[DT_SYMTAB];
    uint64_t end = reader->dynamic.values[DT_STRTAB];
    end = reader->dynamic.gnu_hash > start ? FS_MIN(end, reader->dynamic.gnu_hash) : end;
    return reader->dynamic_symbols_size ? reader->dynamic_symbols_size : end - start;
}

static void read_symbols(struct reader *reader) {
    reader->symbols_are_dynamic = true;
    each_record(reader, offset_of(reader, reader->dynamic.values[DT_SYMTAB]),
                dynamic_symbols_size(reader), sizeof(Elf64_Sym), read_symbol);
    reader->symbols_are_dynamic = false;
    const Elf64_Shdr *table = &reader->local_symbols;
    reader->names_offset = fs_elf_section(&reader->elf, table->sh_link).sh_offset;
    each_record(reader, table->sh_offset, table->sh_size, sizeof(Elf64_Sym), read_symbol);
}

static void read_section(struct reader *reader, Elf64_Shdr header, uint64_t names_offset) {
    uint64_t type = header.sh_type;
    uint64_t flags = header.sh_flags;
    struct fs_segment segment = {.address = header.sh_addr,
                                 .size = header.sh_size,
                                 .offset = header.sh_offset,
                                 .executable = flags & SHF_EXECINSTR};
    segment.stored = type == SHT_NOBITS ? 0 : segment.size;
    struct fs_span name = fs_span_string(bytes_at(reader, names_offset + header.sh_name, 32), 0);
    segment.binds = fs_span_starts(name, FS_LITERAL(".got"));
    segment.holds_thunks = fs_span_starts(name, FS_LITERAL(".plt"));
    segment.holds_fatbins = fs_span_has(name, FS_LITERAL("fatbin"));
    segment.writable =
        (flags & SHF_WRITE) && !segment.binds &&
        (segment.address < reader->read_only.start || segment.address >= reader->read_only.end);
    if (type == SHT_SYMTAB)
        reader->local_symbols = header;
    else if (type == SHT_DYNSYM)
        reader->dynamic_symbols_size = segment.size;
    bool is_loaded = type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_INIT_ARRAY ||
                     type == SHT_FINI_ARRAY || type == SHT_X86_64_UNWIND;
    if (is_loaded && (flags & SHF_ALLOC) && !(flags & SHF_TLS) && is_sound(reader, segment))
        *FS_PUSH(reader->program->arena, reader->narrow) = segment;
    if ((flags & SHF_ALLOC) && is_sound(reader, segment) && type != SHT_NULL &&
        (segment.stored || !(flags & SHF_TLS)))
        *FS_PUSH(reader->program->arena, reader->allocated) = segment;
}

/*
 * The loader ignores sections, so a file runs with damaged ones. They may replace the segments only
 * if they hold every function and pointer, or references would be lost.
 */
static bool sections_hold_everything(struct reader *reader) {
    FS_SORT(reader->allocated, fs_order_addresses);
    struct fs_program sections = {
        .segments = {.items = reader->allocated.items, .count = reader->allocated.count}};
    uint64_t held_end = 0; /* Both lists ascend, so most addresses lie where the last one did. */
    FS_EACH(start, reader->program->function_starts) {
        if (*start < held_end)
            continue;
        const struct fs_segment *section = fs_segment_at(&sections, *start);
        if (section && section->executable)
            held_end = section->address + section->size;
        else if (fs_function_at(reader->program, *start).start)
            return false;
    }
    held_end = 0;
    FS_EACH(pointer, reader->program->pointers) {
        if (pointer->address < held_end)
            continue;
        const struct fs_segment *section = fs_segment_at(&sections, pointer->address);
        if (!section)
            return false;
        held_end = section->address + section->size;
    }
    return true;
}

static struct fs_segment part_of(struct fs_segment whole, uint64_t start, uint64_t end) {
    uint64_t skipped = FS_MIN(start - whole.address, whole.stored);
    whole.address = start;
    whole.size = end - start;
    whole.offset += skipped;
    whole.stored = FS_MIN(whole.stored - skipped, whole.size);
    return whole;
}

/* Without sections, the GOT would pass for variables, and the calls through it would be lost. */
static void set_apart(struct fs_program *program, struct fs_extent slots) {
    const struct fs_segment *found = fs_segment_at(program, slots.start);
    if (!found || slots.end <= slots.start || slots.end > found->address + found->size)
        return;
    struct fs_segment whole = *found, got = part_of(whole, slots.start, slots.end);
    got.binds = true;
    got.writable = false;
    program->segments.items[found - program->segments.items] = got;
    if (whole.address < slots.start)
        *FS_PUSH(program->arena, program->segments) = part_of(whole, whole.address, slots.start);
    if (slots.end < whole.address + whole.size)
        *FS_PUSH(program->arena, program->segments) =
            part_of(whole, slots.end, whole.address + whole.size);
    fs_program_sort(program);
}

static void narrow_segments(struct reader *reader) {
    struct fs_program *program = reader->program;
    if (reader->narrow.count && sections_hold_everything(reader)) {
        program->segments.items = reader->narrow.items;
        program->segments.count = program->segments.capacity = reader->narrow.count;
        fs_program_sort(program);
    } else {
        set_apart(program, reader->data_slots);
        set_apart(program, reader->call_slots);
    }
}

static void add_unlisted_code_at(struct fs_program *program, uint64_t address) {
    const struct fs_segment *segment = fs_segment_at(program, address);
    if (!segment || !segment->executable || segment->holds_thunks)
        return;
    *FS_PUSH(program->arena, program->function_starts) = address;
    fs_program_add_unseen_entry(program, address);
}

/*
 * Nothing tells where the functions begin in code that was built without unwind tables. So each
 * stretch of it counts as one function that anything may call.
 */
static void add_unlisted_code(struct reader *reader) {
    FS_EACH(gap, reader->unlisted)
        add_unlisted_code_at(reader->program, gap->start);
    FS_EACH(segment, reader->program->segments) {
        size_t count = FS_COUNT_UP_TO(reader->unlisted, segment->address);
        if (count && segment->address < reader->unlisted.items[count - 1].end)
            add_unlisted_code_at(reader->program, segment->address);
    }
}

/* Code for a fixed address keeps pointers as plain words. */
static void read_plain_pointer(void *context, struct fs_span record) {
    struct reader *reader = context;
    uint64_t target = fs_span_u64(record, 0);
    const struct fs_segment *segment = fs_segment_at(reader->program, target);
    if (segment &&
        (!segment->executable || fs_function_at(reader->program, target).start == target))
        add_pointer(reader, reader->next_address, target);
    reader->next_address += WORD;
}

static void read_plain_pointers(struct reader *reader) {
    uint64_t total = 0;
    FS_EACH(segment, reader->program->segments) {
        uint64_t skipped = -segment->address % WORD;
        if (segment->executable || segment->binds || segment->holds_fatbins ||
            segment->stored < skipped)
            continue;
        total += segment->stored;
        reader->binary->failed |= total > reader->program->source.size;
        reader->next_address = segment->address + skipped;
        each_record(reader, segment->offset + skipped, segment->stored - skipped, WORD,
                    read_plain_pointer);
    }
}

/* Code uses only a thread's copy of such a pointer, so no reference leads to the original. */
static void read_thread_pointers(struct reader *reader) {
    struct fs_program *program = reader->program;
    struct fs_extent image = reader->thread_image;
    reader->binary->failed |= image.end - image.start > FS_MIN(program->source.size, MOST_RECORDS);
    for (uint64_t at = image.start + -image.start % WORD; at < image.end && !reader->binary->failed;
         at += WORD) {
        uint64_t target = fs_pointer_at(program, at);
        fs_program_add_unseen_entry(program,
                                    target || !program->absolute ? target : word_at(reader, at));
    }
}

static void read_sections(struct reader *reader) {
    const struct fs_elf *elf = &reader->elf;
    uint64_t names_offset = fs_elf_section(elf, fs_elf_names_section(elf)).sh_offset;
    for (size_t i = 1; i < elf->sections.count; i++)
        read_section(reader, fs_elf_section(elf, i), names_offset);
}

static bool read_file(struct reader *reader, enum fs_program_depth depth) {
    struct fs_program *program = reader->program;
    const struct fs_elf *elf = &reader->elf;
    if (!fs_elf_load(reader->binary, &reader->elf) || !fs_program_set_elf_machine(program, elf))
        return false;
    program->absolute = elf->header.e_type == ET_EXEC;
    program->entry = elf->header.e_entry;
    for (size_t i = 0; i < elf->segments.count; i++)
        read_program_header(reader, fs_elf_segment(elf, i));
    fs_program_sort(program);
    if (reader->binary->failed ||
        !fs_unwind_read(program, reader->unwind_header, &reader->unlisted))
        return false;
    read_sections(reader);
    reader->names_offset = offset_of(reader, reader->dynamic.values[DT_STRTAB]);
    read_table(reader, DT_RELA, DT_RELASZ, sizeof(Elf64_Rela), read_relocation);
    read_table(reader, DT_JMPREL, DT_PLTRELSZ, sizeof(Elf64_Rela), read_relocation);
    read_table(reader, FS_DT_RELR, FS_DT_RELRSZ, WORD, read_packed_relocation);
    fs_program_sort(program);
    read_initializers(reader);
    if (depth == FS_PROGRAM_WHOLE) {
        read_symbols(reader);
        read_thread_pointers(reader);
    }
    narrow_segments(reader);
    add_unlisted_code(reader);
    if (depth == FS_PROGRAM_WHOLE && program->absolute) {
        fs_program_sort(program);
        read_plain_pointers(reader);
    }
    return !reader->binary->failed;
}

bool fs_program_read_elf(struct fs_program *program, enum fs_program_depth depth) {
    struct fs_error ignored;
    FS_AUTO_BINARY struct fs_binary binary =
        fs_binary_start(&program->source, program->arena, NULL, NULL, &ignored);
    struct reader reader = {.program = program, .binary = &binary};
    bool is_read = read_file(&reader, depth);
    fs_index_deinit(&reader.symbol_addresses);
    return is_read;
}

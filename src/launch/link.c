#include "launch/link.h"

#include "base/map.h"

struct program_linker {
    struct fs_arena *arena;
    struct fs_host_code *whole;
    struct fs_map wanted; /* an import's name to where its address is kept */
    uint64_t base;        /* of the part being added */
    uint64_t *imports;    /* what that part's imports are bound to */
    size_t import_count;
};

static void find_exports(struct program_linker *linker, const struct fs_host_code *part,
                         uint64_t base) {
    FS_EACH(symbol, part->program.symbols) {
        uint64_t *address =
            symbol->exported ? fs_map_get(&linker->wanted, fs_code_name(part->code, symbol)) : NULL;
        if (address && !*address)
            *address = base + symbol->address;
    }
}

static void bind_imports(struct program_linker *linker, const struct fs_program *part) {
    fs_strings *left = &linker->whole->program.imports;
    linker->import_count = part->imports.count;
    linker->imports = FS_NEW(linker->arena, uint64_t, part->imports.count);
    for (size_t i = 0; i < part->imports.count; i++) {
        uint64_t *address = fs_map_get(&linker->wanted, fs_span_of(part->imports.items[i]));
        if (!*address) {
            *address = FS_FIRST_IMPORT + left->count * FS_IMPORT_SPACING;
            *FS_PUSH(linker->arena, *left) = part->imports.items[i];
        }
        linker->imports[i] = *address;
    }
}

static uint64_t moved(const struct program_linker *linker, uint64_t address) {
    uint64_t import = (address - FS_FIRST_IMPORT) / FS_IMPORT_SPACING;
    return import < linker->import_count ? linker->imports[import] + address % FS_IMPORT_SPACING
                                         : linker->base + address % FS_PART_SPACING;
}

static void add_program(struct program_linker *linker, struct fs_program *part) {
    struct fs_program *whole = &linker->whole->program;
    struct fs_arena *arena = linker->arena;
    *FS_PUSH(arena, whole->parts) = part;
    FS_EACH(segment, part->segments) {
        struct fs_segment *added = FS_PUSH(arena, whole->segments);
        *added = *segment;
        added->address += linker->base;
        added->offset += linker->base;
    }
    FS_EACH(start, part->function_starts)
        *FS_PUSH(arena, whole->function_starts) = moved(linker, *start);
    FS_EACH(start, part->initializers)
        *FS_PUSH(arena, whole->initializers) = moved(linker, *start);
    FS_EACH(pointer, part->pointers)
        *FS_PUSH(arena, whole->pointers) =
            (struct fs_pointer){moved(linker, pointer->address), moved(linker, pointer->target)};
    FS_EACH(symbol, part->symbols) {
        struct fs_symbol *added = FS_PUSH(arena, whole->symbols);
        *added = *symbol;
        added->address = moved(linker, symbol->address);
        added->name += symbol->name ? linker->base : 0;
        added->exported &= !linker->base;
    }
}

static void add_start_up(struct program_linker *linker, const struct fs_start_up *part) {
    struct fs_start_up *whole = &linker->whole->start_up;
    FS_EACH(wrapper, part->wrappers) {
        struct fs_registered_unit *added = FS_PUSH(linker->arena, whole->wrappers);
        FS_EACH(symbol, wrapper->symbols)
            *FS_PUSH(linker->arena, added->symbols) = (struct fs_registered_symbol){
                moved(linker, symbol->handle), moved(linker, symbol->name), symbol->is_variable};
    }
    FS_EACH(extent, part->registering)
        *FS_PUSH(linker->arena, whole->registering) =
            (struct fs_extent){moved(linker, extent->start), moved(linker, extent->end)};
    FS_EACH(address, part->fatbin_registrars)
        *FS_PUSH(linker->arena, whole->fatbin_registrars) = moved(linker, *address);
}

struct fs_host_code *fs_host_code_link(struct fs_arena *arena, struct fs_host_code **parts,
                                       size_t count) {
    struct program_linker linker = {.arena = arena, .whole = FS_NEW(arena, struct fs_host_code, 1)};
    const struct fs_program *first = &parts[0]->program;
    linker.whole->program = (struct fs_program){.arena = arena,
                                                .source = first->source,
                                                .processor = first->processor,
                                                .convention = first->convention,
                                                .absolute = first->absolute,
                                                .entry = first->entry};
    for (size_t i = 0; i < count; i++)
        FS_EACH(name, parts[i]->program.imports) {
            void **slot = fs_map_slot(&linker.wanted, fs_span_of(*name));
            *slot = *slot ? *slot : FS_NEW(arena, uint64_t, 1);
        }
    for (size_t i = 0; i < count; i++)
        find_exports(&linker, parts[i], i * FS_PART_SPACING);
    for (size_t i = 0; i < count; i++) {
        linker.base = i * FS_PART_SPACING;
        bind_imports(&linker, &parts[i]->program);
        add_program(&linker, &parts[i]->program);
        add_start_up(&linker, &parts[i]->start_up);
    }
    fs_map_deinit(&linker.wanted);
    fs_program_index(&linker.whole->program);
    linker.whole->code = fs_code_create(linker.whole->program.arena, &linker.whole->program);
    return linker.whole;
}

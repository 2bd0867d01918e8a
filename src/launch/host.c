#include "launch/host.h"

enum { MOST_NAME_BYTES = 256 << 20 };

static void match_units(struct fs_arena *arena, const struct fs_file *file,
                        struct fs_host_code *host) {
    host->of_unit = FS_NEW(arena, const struct fs_registered_unit *, file->units.count);
    FS_AUTO_INDEX struct fs_index units = {0};
    for (size_t i = 0; i < file->units.count; i++)
        *fs_index_slot(&units, file->units.items[i].offset) = (uint32_t)i + 1;
    FS_EACH(wrapper, host->start_up.wrappers) {
        uint32_t *unit = fs_index_slot(&units, wrapper->fatbin);
        if (!*unit || !wrapper->is_understood)
            continue;
        /* No symbols may mean that the code was misread, so the images are believed instead. */
        if (!wrapper->symbols.count && !wrapper->is_link && !wrapper->is_linked &&
            file->units.items[*unit - 1].images.count)
            continue;
        /* If two wrappers share a fatbin, neither tells all that is registered for it. */
        bool is_shared = host->of_unit[*unit - 1];
        host->of_unit[*unit - 1] = is_shared ? NULL : wrapper;
        *unit = is_shared ? 0 : *unit;
    }
}

static struct fs_host_code *open_code(struct fs_arena *arena, const struct fs_file *file,
                                      const struct fs_source *source, enum fs_program_depth depth) {
    fs_placements placed = {0};
    struct fs_host_code *host = FS_NEW(arena, struct fs_host_code, 1);
    host->program = (struct fs_program){.arena = arena, .source = *source};
    if (!fs_program_open(&host->program, &file->host, depth, &placed))
        return NULL;
    FS_SORT(placed, fs_order_addresses);
    host->is_linked_elf = !file->host.windows && fs_host_is_linked(&file->host);
    host->code = fs_code_create(arena, &host->program);
    host->start_up = fs_start_up_read(arena, host->code, placed);
    match_units(arena, file, host);
    return host;
}

struct fs_host_code *fs_host_code_open(struct fs_arena *arena, const struct fs_file *file,
                                       const struct fs_source *source) {
    return open_code(arena, file, source, FS_PROGRAM_WHOLE);
}

static const struct fs_registration *read_names(struct fs_arena *arena, struct fs_code *code,
                                                const struct fs_registered_unit *registered,
                                                uint64_t *name_bytes) {
    struct fs_registration *registration = FS_NEW(arena, struct fs_registration, 1);
    FS_EACH(symbol, registered->symbols) {
        struct fs_span name = fs_code_string(code, symbol->name);
        *name_bytes += name.size;
        if (!name.size || *name_bytes > MOST_NAME_BYTES)
            return NULL;
        fs_strings *names = symbol->is_variable ? &registration->variables : &registration->kernels;
        *FS_PUSH(arena, *names) = fs_copy_n(arena, name.data, name.size);
    }
    return registration;
}

const struct fs_host_names *fs_host_names_read(struct fs_arena *arena, struct fs_arena *scratch,
                                               const struct fs_file *file,
                                               const struct fs_source *source, bool keeps_code) {
    FS_AUTO_ARENA struct fs_arena brief = {0};
    struct fs_host_names *names = FS_NEW(scratch, struct fs_host_names, 1);
    names->code = keeps_code ? fs_host_code_open(scratch, file, source) : NULL;
    struct fs_host_code *host = names->code ?: open_code(&brief, file, source, FS_PROGRAM_START_UP);
    if (!host)
        return NULL;
    names->of_unit = FS_NEW(scratch, const struct fs_registration *, file->units.count);
    uint64_t name_bytes = 0;
    for (size_t i = 0; i < file->units.count; i++)
        if (host->of_unit[i])
            names->of_unit[i] = read_names(arena, host->code, host->of_unit[i], &name_bytes);
    return names;
}

#include "launch/host.h"

enum { MOST_NAME_BYTES = 256 << 20 };

struct fs_host_code *fs_host_code_open(struct fs_arena *arena, const struct fs_file *file,
                                       const struct fs_source *source,
                                       enum fs_program_depth depth) {
    struct fs_host_code *host = FS_NEW(arena, struct fs_host_code, 1);
    fs_placements placed = {0};
    host->program = (struct fs_program){.arena = arena, .source = *source};
    if (!fs_program_open(&host->program, &file->host, depth, &placed))
        return NULL;
    FS_SORT(placed, fs_order_addresses);
    host->is_linked_elf = !file->host.windows && fs_host_is_linked(&file->host);
    host->code = fs_code_create(&host->program);
    host->start_up = fs_start_up_read(host->code, placed);
    host->of_unit = FS_NEW(arena, const struct fs_registered *, file->units.count);
    FS_AUTO_INDEX struct fs_index units = {0};
    for (size_t i = 0; i < file->units.count; i++)
        *fs_index_slot(&units, file->units.items[i].offset) = (uint32_t)i + 1;
    FS_EACH(wrapper, host->start_up.wrappers) {
        uint32_t *unit = fs_index_slot(&units, wrapper->fatbin);
        if (!*unit || !wrapper->is_understood)
            continue;
        /* A fatbin that two wrappers share has no one registration. */
        bool is_shared = host->of_unit[*unit - 1];
        host->of_unit[*unit - 1] = is_shared ? NULL : wrapper;
        *unit = is_shared ? 0 : *unit;
    }
    return host;
}

static const struct fs_registration *name_ties(struct fs_arena *arena, struct fs_code *code,
                                               const struct fs_registered *registered,
                                               uint64_t *name_bytes) {
    struct fs_registration *registration = FS_NEW(arena, struct fs_registration, 1);
    FS_EACH(tie, registered->ties) {
        struct fs_span name = fs_code_string(code, tie->name);
        *name_bytes += name.size;
        if (!name.size || *name_bytes > MOST_NAME_BYTES)
            return NULL;
        fs_strings *names = tie->is_variable ? &registration->variables : &registration->kernels;
        *FS_PUSH(arena, *names) = fs_copy_n(arena, name.data, name.size);
    }
    return registration;
}

void fs_host_code_name_units(struct fs_arena *arena, struct fs_file *file,
                             const struct fs_source *source) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_host_code *host = fs_host_code_open(&scratch, file, source, FS_PROGRAM_START_UP);
    uint64_t name_bytes = 0;
    for (size_t i = 0; host && i < file->units.count; i++)
        if (host->of_unit[i])
            file->units.items[i].registration =
                name_ties(arena, host->code, host->of_unit[i], &name_bytes);
}

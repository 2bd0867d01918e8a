/* Picks the reader for a file's kind. */
#include "elf/file.h"
#include "launch/program/program.h"
#include "model/host.h"

bool fs_program_set_elf_machine(struct fs_program *program, const struct fs_elf *elf) {
    uint64_t machine = elf->header.e_machine;
    program->processor = machine == EM_AARCH64 ? &fs_aarch64 : &fs_x86_64;
    program->convention = machine == EM_AARCH64 ? &fs_aarch64_convention : &fs_x86_64_system_v;
    return (machine == EM_X86_64 || machine == EM_AARCH64) && elf->form.wide &&
           !elf->form.big_endian;
}

static bool read_by_kind(struct fs_program *program, const struct fs_host *host,
                         enum fs_program_depth depth, fs_placements *placed) {
    if (host->windows)
        return fs_host_is_linked(host) && fs_program_read_pe(program);
    if (fs_host_awaits_link(host))
        return fs_program_link_objects(program, host, placed);
    return fs_host_is_linked(host) && fs_program_read_elf(program, depth);
}

bool fs_program_open(struct fs_program *program, const struct fs_host *host,
                     enum fs_program_depth depth, fs_placements *placed) {
    if (!read_by_kind(program, host, depth, placed))
        return false;
    if (host->kind != FS_FILE_EXECUTABLE)
        program->entry = 0;
    fs_program_index(program);
    if (!placed->count)
        FS_EACH(segment, program->segments)
            *FS_PUSH(program->arena, *placed) = *segment;
    return true;
}

/* Picks the reader for a file's kind. */
#include "launch/program.h"
#include "model/host.h"

static bool read_by_kind(struct fs_program *program, const struct fs_host *host,
                         enum fs_program_depth depth) {
    return !host->windows && fs_host_is_linked(host) && fs_program_read_elf(program, depth);
}

bool fs_program_open(struct fs_program *program, const struct fs_host *host,
                     enum fs_program_depth depth, fs_placements *placed) {
    if (host->machine != FS_MACHINE_X86_64 || !read_by_kind(program, host, depth))
        return false;
    if (host->kind != FS_FILE_EXECUTABLE)
        program->entry = 0;
    fs_program_sort(program);
    if (!placed->count)
        FS_EACH(segment, program->segments)
            *FS_PUSH(program->arena, *placed) = *segment;
    return true;
}

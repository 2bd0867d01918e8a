/*
 * Works out which relocatable units went into each device link. A program's start-up code tells
 * the driver so when it runs, but no table in the file records it.
 */
#include "base/map.h"
#include "cuda/kernel_names.h"
#include "cuda/link.h"

/* NULL where no link has any of the input's kernels. */
static struct fs_link *link_of(const struct fs_map *links, const struct fs_unit *input) {
    FS_EACH(kernel, input->kernels) {
        struct fs_link *link = fs_map_get(links, fs_span_of(kernel->symbol));
        if (link && !kernel->is_probe)
            return link;
    }
    return NULL;
}

/* The device runtime has code for every GPU, which says nothing of the program that links it. */
static bool is_device_runtime(const struct fs_unit *input) {
    FS_EACH(kernel, input->kernels)
        if (fs_kernel_is_of_device_runtime(kernel->symbol))
            return true;
    return false;
}

static bool has_to_do_with_lto(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (image->entry.from_lto || image->entry.kind == FS_IMAGE_LTO)
            return true;
    return false;
}

/*
 * Kernels give most inputs away. Kernels that no link has are what an empty link was meant to hold,
 * and an input without kernels follows its neighbour, since the linker keeps a link's objects
 * together.
 */
static void assign_inputs(struct fs_arena *arena, const struct fs_file *file, fs_links links) {
    FS_AUTO_MAP struct fs_map by_kernel = {0};
    struct fs_link *empty = NULL;
    struct fs_link *neighbour = NULL;
    struct fs_link *of_lto = NULL;
    FS_EACH(link, links) {
        empty = empty || link->unit->kernels.count ? empty : link;
        neighbour = neighbour || !link->unit->kernels.count ? neighbour : link;
        of_lto = of_lto || !has_to_do_with_lto(link->unit) ? of_lto : link;
        FS_EACH(kernel, link->unit->kernels)
            *fs_map_slot(&by_kernel, fs_span_of(kernel->symbol)) = link;
    }
    neighbour = neighbour ? neighbour : empty;
    FS_EACH(input, file->units) {
        if (input->role != FS_ROLE_RELOCATABLE || !neighbour || is_device_runtime(input))
            continue;
        struct fs_link *link = link_of(&by_kernel, input);
        if (!link && has_to_do_with_lto(input) && !has_to_do_with_lto(neighbour->unit))
            link = of_lto;
        if (link || (input->kernels.count && empty))
            neighbour = link ? link : empty;
        *FS_PUSH(arena, neighbour->inputs) = input;
    }
}

fs_links fs_links_find(struct fs_arena *arena, const struct fs_file *file) {
    fs_links links = {0};
    FS_EACH(unit, file->units)
        if (unit->role == FS_ROLE_LINK && !unit->broken)
            FS_PUSH(arena, links)->unit = unit;
    assign_inputs(arena, file, links);
    return links;
}

void fs_links_find_inputs_elsewhere(const struct fs_inventory *inventory, fs_links *links) {
    FS_AUTO_MAP struct fs_map awaiting = {0};
    FS_EACH(file, inventory->files) {
        if (links[(*file)->index].count || !fs_host_awaits_link(&(*file)->host))
            continue;
        FS_EACH(unit, (*file)->units)
            for (size_t i = 0; unit->role == FS_ROLE_RELOCATABLE && i < unit->kernels.count; i++)
                fs_map_add(&awaiting, fs_span_of(unit->kernels.items[i].symbol));
    }
    FS_EACH(file, inventory->files)
        FS_EACH(link, links[(*file)->index]) {
            link->inputs_elsewhere =
                awaiting.root && !fs_host_is_linked(&(*file)->host) && !link->inputs.count;
            FS_EACH(kernel, link->unit->kernels)
                link->inputs_elsewhere &=
                    kernel->is_probe || fs_map_get(&awaiting, fs_span_of(kernel->symbol));
        }
}

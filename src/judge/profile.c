#include "judge/profile.h"

#include "base/map.h"
#include "judge/pick.h"

static bool has_kernel_with(const struct fs_file *file, const char *text) {
    FS_EACH(unit, file->units)
        FS_EACH(kernel, unit->kernels)
            if (strstr(kernel->symbol, text))
                return true;
    return false;
}

static const struct fs_library *library_of(const struct fs_file *file) {
    FS_EACH(library, fs_libraries)
        if (library->with_kernel && fs_library_has_file(library, fs_file_name(file)) &&
            has_kernel_with(file, library->with_kernel))
            return library;
    return file->library;
}

bool fs_unit_has_content(const struct fs_unit *unit) {
    FS_EACH(image, unit->images) {
        const struct fs_content *content = fs_image_content(image);
        if (content ? !fs_image_is_known_empty(image)
                    : image->entry.kind != FS_IMAGE_OTHER || !image->entry.relocatable)
            return true;
    }
    return !unit->images.count;
}

static uint64_t majors_of(const struct fs_unit *unit) {
    uint64_t majors = 0;
    FS_EACH(image, unit->images)
        if (image->entry.kind == FS_IMAGE_SASS)
            majors |= UINT64_C(1) << FS_MIN(FS_SM_MAJOR(image->entry.arch.sm), 63);
    return majors;
}

/* NULL where no link has any of the input's kernels. */
static struct fs_load_unit *link_of(const struct fs_map *links, const struct fs_unit *input) {
    FS_EACH(kernel, input->kernels) {
        struct fs_load_unit *link = fs_map_get(links, fs_span_of(kernel->symbol));
        if (link && !fs_kernel_is_placeholder(kernel->symbol))
            return link;
    }
    return NULL;
}

static bool bears_mark_of(const struct fs_library *library, const struct fs_unit *unit) {
    const struct fs_content *content = fs_image_content(fs_reference_image(unit));
    for (size_t i = 0; content && i < content->definitions.count; i++)
        if (fs_library_has_kernel(library,
                                  unit->kernels.items[content->definitions.items[i].kernel].symbol))
            return true;
    return false;
}

/* The device runtime has code for every GPU, which says nothing of the program that links it. */
static bool is_optional_library(const struct fs_unit *input) {
    FS_EACH(library, fs_libraries)
        if (library->use == FS_USE_OPTIONAL && *library->kernels && bears_mark_of(library, input))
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
 * Start-up code tells the driver which inputs belong to which link; the file does not. Kernels give
 * most of them away. Kernels that no link has are what an empty link was meant to hold, and an
 * input without kernels follows its neighbour, since the linker keeps a link's objects together.
 */
static void assign_inputs(struct fs_arena *arena, const struct fs_file *file,
                          struct fs_profile *profile) {
    FS_AUTO_MAP struct fs_map links = {0};
    struct fs_load_unit *empty = NULL;
    struct fs_load_unit *neighbour = NULL;
    struct fs_load_unit *of_lto = NULL;
    FS_EACH(link, profile->units) {
        if (link->unit->role != FS_ROLE_LINK)
            continue;
        empty = empty || link->unit->kernels.count ? empty : link;
        neighbour = neighbour || !link->unit->kernels.count ? neighbour : link;
        of_lto = of_lto || !has_to_do_with_lto(link->unit) ? of_lto : link;
        FS_EACH(kernel, link->unit->kernels)
            *fs_map_slot(&links, fs_span_of(kernel->symbol)) = link;
    }
    neighbour = neighbour ? neighbour : empty;
    FS_EACH(input, file->units) {
        if (input->role != FS_ROLE_RELOCATABLE || !neighbour || is_optional_library(input))
            continue;
        struct fs_load_unit *link = link_of(&links, input);
        if (!link && has_to_do_with_lto(input) && !has_to_do_with_lto(neighbour->unit))
            link = of_lto;
        if (link || (input->kernels.count && empty))
            neighbour = link ? link : empty;
        *FS_PUSH(arena, neighbour->inputs) = input;
    }
}

static bool counts(const struct fs_load_unit *load) {
    FS_EACH(input, load->inputs)
        if (fs_unit_has_content(*input))
            return true;
    /* Before a link, a unit may hold only functions that the others call. */
    return load->unit->role == FS_ROLE_RELOCATABLE || fs_unit_has_content(load->unit);
}

static void collect_units(struct fs_arena *arena, const struct fs_file *file,
                          struct fs_profile *profile) {
    bool has_link = fs_file_has_link(file);
    profile->awaits_link = !has_link && fs_host_awaits_link(&file->host);
    FS_EACH(unit, file->units)
        if (unit->role != FS_ROLE_OTHER && !unit->broken &&
            !(unit->role == FS_ROLE_RELOCATABLE && has_link))
            FS_PUSH(arena, profile->units)->unit = unit;
    assign_inputs(arena, file, profile);

    size_t kept = 0;
    FS_EACH(load, profile->units) {
        uint64_t majors = majors_of(load->unit);
        FS_EACH(input, load->inputs)
            majors |= majors_of(*input);
        load->sass_majors = __builtin_popcountll(majors);
        if (counts(load))
            profile->units.items[kept++] = *load;
    }
    profile->units.count = kept;
}

static int most_majors(const struct fs_profile *profile, size_t first, size_t end) {
    int most = 0;
    for (size_t i = first; i < end; i++)
        most = FS_MAX(most, profile->units.items[i].sass_majors);
    return most;
}

static void mark_dispatcher(struct fs_profile *profile, const struct fs_library *library,
                            size_t first, size_t end) {
    int most = most_majors(profile, first, end);
    for (; first < end; first++) {
        struct fs_load_unit *load = &profile->units.items[first];
        load->dispatcher = library;
        load->in_dispatcher_baseline = load->sass_majors == most;
    }
}

/*
 * The linker lays a static library's members side by side, after the program's own objects. So the
 * library reaches from the first unit that bears its mark to the last, and excuses nothing outside.
 */
static void find_linked_dispatchers(struct fs_profile *profile) {
    FS_EACH(library, fs_libraries) {
        size_t first = 0;
        size_t end =
            library->use == FS_USE_DISPATCHER && *library->kernels ? profile->units.count : 0;
        while (first < end && !bears_mark_of(library, profile->units.items[first].unit))
            first++;
        while (end > first && !bears_mark_of(library, profile->units.items[end - 1].unit))
            end--;
        if (first < end)
            mark_dispatcher(profile, library, first, end);
    }
}

static void collect_other_code(struct fs_arena *arena, const struct fs_file *file,
                               struct fs_profile *profile) {
    const struct fs_library *library = profile->library;
    if (library && (library->use == FS_USE_TOOL || profile->units.count))
        return;
    FS_EACH(load, profile->units)
        if (load->dispatcher)
            return;
    FS_EACH(unit, file->units)
        if (unit->role == FS_ROLE_OTHER && !unit->broken && unit->images.count &&
            !(unit->bare && library) && fs_unit_has_content(unit))
            *FS_PUSH(arena, profile->other_code) = unit;
}

struct fs_profile fs_profile_file(struct fs_arena *arena, const struct fs_request *request,
                                  const struct fs_file *file) {
    struct fs_profile profile = {0};
    if (!file->units.count)
        return profile;
    profile.library = library_of(file);
    profile.strict = request->strict && !file->is_dependency && !profile.library;
    collect_units(arena, file, &profile);
    int most = most_majors(&profile, 0, profile.units.count);
    FS_EACH(load, profile.units)
        load->in_baseline = load->sass_majors == most;
    if (!profile.library)
        find_linked_dispatchers(&profile);
    else if (profile.library->use == FS_USE_DISPATCHER)
        mark_dispatcher(&profile, profile.library, 0, profile.units.count);
    collect_other_code(arena, file, &profile);
    return profile;
}

static bool is_loose_link(const struct fs_file *file, const struct fs_load_unit *link) {
    return !fs_host_is_linked(&file->host) && link->unit->role == FS_ROLE_LINK &&
           !link->inputs.count;
}

void fs_profile_loose_links(const struct fs_inventory *inventory, struct fs_profile *profiles) {
    FS_AUTO_MAP struct fs_map awaiting = {0};
    FS_EACH(file, inventory->files)
        FS_EACH(unit, (*file)->units)
            if (profiles[(*file)->index].awaits_link && unit->role == FS_ROLE_RELOCATABLE)
                FS_EACH(kernel, unit->kernels)
                    fs_map_add(&awaiting, fs_span_of(kernel->symbol));
    FS_EACH(file, inventory->files)
        FS_EACH(link, profiles[(*file)->index].units) {
            if (!awaiting.root || !is_loose_link(*file, link))
                continue;
            link->inputs_elsewhere = true;
            FS_EACH(kernel, link->unit->kernels)
                link->inputs_elsewhere &= fs_kernel_is_placeholder(kernel->symbol) ||
                                          fs_map_get(&awaiting, fs_span_of(kernel->symbol));
        }
}

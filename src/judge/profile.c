#include "judge/profile.h"

#include "cuda/link.h"
#include "cuda/pick.h"
#include "judge/support.h"

/* From names that are known whichever images were opened. */
static const struct fs_library *marked_library(const struct fs_unit *unit) {
    const struct fs_registration *registration = fs_unit_registration(unit);
    const struct fs_content *content = fs_image_content(fs_reference_image(unit));
    size_t count = registration ? registration->kernels.count
                   : content    ? content->definitions.count
                                : 0;
    for (size_t i = 0; i < count; i++) {
        const struct fs_library *library = fs_library_of_kernel(
            registration ? registration->kernels.items[i]
                         : unit->kernels.items[content->definitions.items[i].kernel].symbol);
        if (library)
            return library;
    }
    return NULL;
}

static bool lie_together(const struct fs_unit *a, const struct fs_unit *b) {
    return (a->role == FS_ROLE_OTHER) == (b->role == FS_ROLE_OTHER) &&
           fs_text_order(a->section, b->section) == 0;
}

/*
 * The linker lays a static library's members side by side, after the program's own objects. So a
 * unit without a mark is the library's if it lies between two of that library's.
 */
static void find_linked_libraries(struct fs_profile *profile) {
    const struct fs_unit *units = profile->file->units.items;
    const struct fs_unit *last = NULL;
    FS_EACH(unit, profile->file->units) {
        const struct fs_library *library = marked_library(unit);
        if (!library)
            continue;
        bool continues =
            last && profile->units[last->index].library == library && lie_together(last, unit);
        for (const struct fs_unit *each = continues ? last + 1 : unit; each <= unit; each++)
            profile->units[each - units] = (struct fs_unit_profile){library, .is_linked_in = true};
        last = unit;
    }
}

static int width_of(const struct fs_unit *unit) {
    return __builtin_popcountll(fs_unit_sass_majors(unit));
}

/* A library's code in data sections is a choice among many, and says nothing of its reach. */
static bool shows_reach(const struct fs_profile *profile, const struct fs_unit *unit) {
    const struct fs_unit_profile *own = &profile->units[unit->index];
    return own->library && fs_unit_matters(unit) && unit->role != FS_ROLE_OTHER;
}

static void find_widest_units(struct fs_profile *profile) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    int *widest = FS_NEW(&scratch, int, fs_libraries.count);
    for (int is_marking = 0; is_marking <= 1; is_marking++)
        FS_EACH(unit, profile->file->units) {
            struct fs_unit_profile *own = &profile->units[unit->index];
            if (!shows_reach(profile, unit))
                continue;
            int *width = &widest[own->library - fs_libraries.items];
            *width = FS_MAX(*width, width_of(unit));
            own->is_widest = is_marking && width_of(unit) == *width;
        }
}

struct fs_profile fs_profile_file(struct fs_arena *arena, const struct fs_request *request,
                                  const struct fs_file *file) {
    struct fs_profile profile = {.file = file, .is_strict = fs_is_strict_for(request, file)};
    profile.library = profile.is_strict ? NULL : file->library;
    if (!file->units.count)
        return profile;
    profile.links = fs_links_find(arena, file);
    profile.units = FS_NEW(arena, struct fs_unit_profile, file->units.count);
    FS_EACH(unit, file->units) {
        profile.registered_units += unit->role != FS_ROLE_OTHER;
        profile.units[unit->index].library = profile.library;
    }
    if (!profile.library || profile.library->use == FS_USE_GUARDED)
        find_linked_libraries(&profile);
    find_widest_units(&profile);
    return profile;
}

struct fs_site fs_profile_site(const struct fs_profile *profile, const struct fs_request *request,
                               int sm, const struct fs_driver *driver) {
    return (struct fs_site){profile->file, profile->links, sm, driver,
                            .in_32_bit_process = request->machine == FS_MACHINE_X86};
}

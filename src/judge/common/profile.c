#include "judge/common/profile.h"

#include "base/map.h"
#include "cuda/kernel_names.h"
#include "cuda/link.h"
#include "cuda/pick.h"
#include "judge/support/support.h"

enum { MARKS_OF_A_LIBRARY = 8 };

/* The names that are known whichever images were opened. */
static fs_strings kernels_of(struct fs_arena *arena, const struct fs_unit *unit) {
    if (fs_unit_registration(unit))
        return unit->registration->kernels;
    const struct fs_content *content = fs_image_content(fs_reference_image(unit));
    fs_strings symbols = {0};
    for (size_t i = 0; content && i < content->definitions.count; i++)
        *FS_PUSH(arena, symbols) = unit->kernels.items[content->definitions.items[i].kernel].symbol;
    return symbols;
}

/* The different kernel templates in a file whose names are typical of one known library. */
struct marks {
    struct fs_map templates;
    size_t count;
};

static const struct fs_library *note_marks(fs_strings symbols, struct marks *by_library) {
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    const struct fs_library *first = NULL;
    FS_EACH(symbol, symbols) {
        const struct fs_library *library = fs_library_of_kernel(*symbol);
        if (!library)
            continue;
        struct marks *marks = &by_library[library - fs_libraries.items];
        first = first ?: library;
        if (marks->count >= MARKS_OF_A_LIBRARY)
            break;
        fs_kernel_template(*symbol, &key);
        marks->count += fs_map_add(&marks->templates, fs_buffer_span(&key));
    }
    return first;
}

/*
 * The library that each unit's kernel names point to, or NULL. A user's kernel may be named like a
 * library's, so the file must have MARKS_OF_A_LIBRARY such names.
 */
static const struct fs_library **find_marked_units(struct fs_arena *arena,
                                                   const struct fs_file *file) {
    struct marks *marks = FS_NEW(arena, struct marks, fs_libraries.count);
    const struct fs_library **marked = FS_NEW(arena, const struct fs_library *, file->units.count);
    FS_EACH(unit, file->units)
        marked[unit->index] = note_marks(kernels_of(arena, unit), marks);
    const struct fs_library *last = NULL;
    FS_EACH(unit, file->units) {
        const struct fs_library **own = &marked[unit->index];
        if (*own && marks[*own - fs_libraries.items].count < MARKS_OF_A_LIBRARY)
            *own = NULL;
        fs_strings symbols = last && !*own ? kernels_of(arena, unit) : (fs_strings){0};
        if (symbols.count && fs_library_may_have_kernel(last, symbols.items[0]))
            *own = last;
        last = *own ?: last;
    }
    for (size_t i = 0; i < fs_libraries.count; i++)
        fs_map_deinit(&marks[i].templates);
    return marked;
}

static bool lie_together(const struct fs_unit *a, const struct fs_unit *b) {
    return (a->role == FS_ROLE_OTHER) == (b->role == FS_ROLE_OTHER) &&
           fs_text_order(a->section, b->section) == 0;
}

/*
 * The linker lays a static library's members side by side, after the program's own objects. So a
 * unit with no typical names belongs to the library if it lies between two of the library's units.
 */
static void find_linked_libraries(struct fs_profile *profile) {
    const struct fs_unit *units = profile->file->units.items;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const struct fs_library **marked = find_marked_units(&scratch, profile->file);
    const struct fs_unit *last = NULL;
    FS_EACH(unit, profile->file->units) {
        const struct fs_library *library = marked[unit->index];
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

/* Code in data sections is picked piece by piece, so it does not show a library's range of GPUs. */
static bool shows_reach(const struct fs_profile *profile, const struct fs_unit *unit) {
    const struct fs_unit_profile *own = &profile->units[unit->index];
    return own->library && fs_unit_is_relevant(unit) && unit->role != FS_ROLE_OTHER;
}

static void find_widest_units(struct fs_profile *profile) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    int *widest = FS_NEW(&scratch, int, fs_libraries.count);
    FS_EACH(unit, profile->file->units)
        if (shows_reach(profile, unit)) {
            int *width = &widest[profile->units[unit->index].library - fs_libraries.items];
            *width = FS_MAX(*width, width_of(unit));
        }
    FS_EACH(unit, profile->file->units) {
        struct fs_unit_profile *own = &profile->units[unit->index];
        own->is_widest = shows_reach(profile, unit) &&
                         width_of(unit) == widest[own->library - fs_libraries.items];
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
    bool is_nvidias = profile.library && profile.library->use != FS_USE_GUARDED;
    FS_EACH(unit, file->units) {
        profile.registered_units += unit->role != FS_ROLE_OTHER;
        profile.units[unit->index].library = is_nvidias ? profile.library : NULL;
    }
    if (!is_nvidias)
        find_linked_libraries(&profile);
    find_widest_units(&profile);
    return profile;
}

struct fs_site fs_profile_site(const struct fs_profile *profile, const struct fs_request *request,
                               int sm, const struct fs_driver *driver) {
    return (struct fs_site){profile->file, profile->links, sm, driver,
                            .in_32_bit_process = request->machine == FS_MACHINE_X86};
}

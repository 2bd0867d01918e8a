/* Separate compilation. corpus/README.md has the recordings that these rules follow. */
#include "base/demangle.h"
#include "base/map.h"
#include "judge/load.h"
#include "judge/pick.h"

static bool is_opaque(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (fs_image_content(image))
            return false;
    return unit->images.count > 0;
}

/* nvlink only warns about an object that has nothing for the architecture that it links for. */
static fs_loads load_linked(const struct fs_case *on, const struct fs_load_unit *link,
                            struct fs_load linked, struct fs_arena *arena) {
    fs_loads loads = {0};
    *FS_PUSH(arena, loads) = linked;
    const struct fs_content *content = fs_image_content(linked.image);
    if (linked.fate != FS_FATE_LOADS || !content)
        return loads;
    FS_EACH(input, link->inputs) {
        bool is_empty = !content->definitions.count;
        bool is_lost = !fs_linked_part(linked.image, *input, on->driver) ||
                       (is_empty && (*input)->kernels.count);
        if (is_lost && fs_unit_has_content(*input))
            *FS_PUSH(arena, loads) = (struct fs_load){
                .fate = is_opaque(*input) && !is_empty ? FS_FATE_UNSEEN : FS_FATE_LEFT_OUT_OF_LINK,
                .unit = *input};
    }
    return loads;
}

static void add_names(struct fs_map *set, fs_link_names names) {
    FS_EACH(name, names)
        fs_map_add(set, FS_KEY(*name));
}

/* Whether the inputs that load need something that one of the others has, or may have. */
static bool lacks_callee(fs_loads loads) {
    FS_AUTO_MAP struct fs_map present = {0};
    FS_AUTO_MAP struct fs_map absent = {0};
    bool any_may_be_absent = false;
    FS_EACH(load, loads) {
        any_may_be_absent |= !load->image && (is_opaque(load->unit) || !load->unit->images.count);
        FS_EACH(image, load->unit->images)
            if (fs_image_content(image) && (!load->image || load->image == image))
                add_names(load->image ? &present : &absent, image->content->module.exports);
    }
    FS_EACH(load, loads) {
        const struct fs_content *content = fs_image_content(load->image);
        for (size_t i = 0; content && i < content->module.imports.count; i++) {
            struct fs_span name = FS_KEY(content->module.imports.items[i]);
            if (!fs_map_get(&present, name) && (any_may_be_absent || fs_map_get(&absent, name)))
                return true;
        }
    }
    return false;
}

/* Whether an opaque input must have kernels: the link has some that no other has, or none has any.
 */
static bool has_unexplained_kernels(const struct fs_load_unit *link) {
    FS_AUTO_MAP struct fs_map explained = {0};
    FS_EACH(input, link->inputs)
        FS_EACH(kernel, (*input)->kernels)
            fs_map_add(&explained, fs_symbol_without_prefix(fs_span_of(kernel->symbol)));
    FS_EACH(kernel, link->unit->kernels)
        if (!fs_map_get(&explained, fs_symbol_without_prefix(fs_span_of(kernel->symbol))))
            return true;
    return !explained.root;
}

static fs_loads relink(const struct fs_case *on, const struct fs_load_unit *link,
                       struct fs_arena *arena) {
    fs_loads all = {0};
    size_t lacking = 0;
    FS_EACH(input, link->inputs) {
        struct fs_load load = fs_load_input(on, *input);
        lacking += load.fate == FS_FATE_NO_IMAGE;
        *FS_PUSH(arena, all) = load;
    }
    enum fs_fate fate = FS_FATE_LEFT_OUT_OF_RELINK;
    if (lacking == all.count)
        fate = FS_FATE_LINK_LACKS_ALL;
    else if (lacking && lacks_callee(all))
        fate = FS_FATE_LINK_LACKS_CALLEE;

    fs_loads loads = {0};
    /* Inputs of LTO IR show no kernels, so the link must name them. */
    if (fate == FS_FATE_LINK_LACKS_ALL && link->unit->kernels.count) {
        *FS_PUSH(arena, loads) = (struct fs_load){.fate = fate, .unit = link->unit};
        return loads;
    }
    bool is_unseen = fate == FS_FATE_LEFT_OUT_OF_RELINK && !has_unexplained_kernels(link);
    FS_EACH(load, all) {
        if (load->fate == FS_FATE_NO_IMAGE)
            load->fate = is_unseen && is_opaque(load->unit) ? FS_FATE_UNSEEN : fate;
        if (load->fate != FS_FATE_LEFT_OUT_OF_RELINK || fs_unit_has_content(load->unit))
            *FS_PUSH(arena, loads) = *load;
    }
    return loads;
}

fs_loads fs_load_link(const struct fs_case *on, const struct fs_load_unit *link,
                      struct fs_arena *arena) {
    struct fs_load linked = fs_load_unit(on, link->unit, false);
    return linked.fate == FS_FATE_NO_IMAGE && link->inputs.count
               ? relink(on, link, arena)
               : load_linked(on, link, linked, arena);
}

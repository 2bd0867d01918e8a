#include "cuda/link.h"

#include "base/demangle.h"
#include "base/map.h"
#include "cuda/load.h"
#include "cuda/pick.h"

static bool is_opaque(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (fs_image_content(image))
            return false;
    return unit->images.count > 0;
}

/* nvlink only warns about an object that has nothing for the architecture that it links for. */
static void find_lost_inputs(const struct fs_site *site, const struct fs_link *link,
                             struct fs_load *loads) {
    const struct fs_load *linked = &loads[link->unit->index];
    const struct fs_content *content = fs_image_content(linked->image);
    if (linked->outcome != FS_LOAD_SUCCEEDS || !content)
        return;
    FS_EACH(input, link->inputs) {
        bool is_empty = !content->definitions.count;
        bool is_lost = !fs_linked_part(linked->image, *input, site->driver) ||
                       (is_empty && (*input)->kernels.count);
        if (is_lost)
            loads[(*input)->index] = (struct fs_load){.unit = *input,
                                                      .outcome = is_opaque(*input) && !is_empty
                                                                     ? FS_LOAD_LEFT_OUT_UNSEEN
                                                                     : FS_LOAD_LEFT_OUT_OF_LINK,
                                                      .is_relevant = fs_unit_has_content(*input)};
    }
}

static void add_names(struct fs_map *set, fs_link_names names) {
    FS_EACH(name, names)
        fs_map_add(set, FS_KEY(*name));
}

/* Whether the inputs that load need something that one of the others has, or may have. */
static bool lacks_callee(const struct fs_link *link, const struct fs_load *loads) {
    FS_AUTO_MAP struct fs_map present = {0};
    FS_AUTO_MAP struct fs_map absent = {0};
    bool any_may_be_absent = false;
    FS_EACH(input, link->inputs) {
        const struct fs_load *load = &loads[(*input)->index];
        any_may_be_absent |= !load->image && (is_opaque(load->unit) || !load->unit->images.count);
        FS_EACH(image, load->unit->images)
            if (fs_image_content(image) && (!load->image || load->image == image))
                add_names(load->image ? &present : &absent, image->content->module.exports);
    }
    FS_EACH(input, link->inputs) {
        const struct fs_load *load = &loads[(*input)->index];
        const struct fs_content *content = fs_image_content(load->image);
        for (size_t i = 0; content && i < content->module.imports.count; i++) {
            struct fs_span name = FS_KEY(content->module.imports.items[i]);
            if (!fs_map_get(&present, name) && (any_may_be_absent || fs_map_get(&absent, name)))
                return true;
        }
    }
    return false;
}

/* An opaque input must have kernels if the link has some that no other has, or if none has any. */
static bool has_unexplained_kernels(const struct fs_link *link) {
    FS_AUTO_MAP struct fs_map explained = {0};
    FS_EACH(input, link->inputs)
        FS_EACH(kernel, (*input)->kernels)
            fs_map_add(&explained, fs_symbol_without_prefix(fs_span_of(kernel->symbol)));
    FS_EACH(kernel, link->unit->kernels)
        if (!fs_map_get(&explained, fs_symbol_without_prefix(fs_span_of(kernel->symbol))))
            return true;
    return !explained.root;
}

/* One image that the driver refuses fails the inputs that would have loaded, too. */
static void spread_refusal(const struct fs_link *link, struct fs_load *loads) {
    const struct fs_load *refused = NULL;
    FS_EACH(input, link->inputs) {
        const struct fs_load *load = &loads[(*input)->index];
        if (fs_load_is(load, FS_LOAD_IS_REFUSED) || fs_load_is(load, FS_LOAD_NEEDS_DRIVER))
            refused = refused && refused->demand.ptx >= load->demand.ptx ? refused : load;
    }
    FS_EACH(input, link->inputs) {
        struct fs_load *load = &loads[(*input)->index];
        if (!refused || load->outcome != FS_LOAD_SUCCEEDS)
            continue;
        load->outcome = refused->outcome;
        load->demand = refused->demand;
        load->image = refused->image ?: load->image;
    }
}

static void relink(const struct fs_site *site, const struct fs_link *link, struct fs_load *loads) {
    size_t lacking = 0;
    FS_EACH(input, link->inputs) {
        loads[(*input)->index] = fs_load_input(site, *input);
        lacking += loads[(*input)->index].outcome == FS_LOAD_NO_IMAGE;
    }
    enum fs_load_outcome outcome = FS_LOAD_LEFT_OUT_OF_RELINK;
    if (lacking == link->inputs.count)
        outcome = FS_LOAD_LINK_LACKS_ALL;
    else if (lacking && lacks_callee(link, loads))
        outcome = FS_LOAD_LINK_LACKS_CALLEE;

    /* Inputs of LTO IR show no kernels, so the link must name them. */
    struct fs_load *linked = &loads[link->unit->index];
    linked->is_relevant = outcome == FS_LOAD_LINK_LACKS_ALL && link->unit->kernels.count;
    if (linked->is_relevant) {
        linked->outcome = outcome;
        return;
    }
    bool is_unseen = outcome == FS_LOAD_LEFT_OUT_OF_RELINK && !has_unexplained_kernels(link);
    FS_EACH(input, link->inputs) {
        struct fs_load *load = &loads[(*input)->index];
        if (load->outcome == FS_LOAD_NO_IMAGE)
            load->outcome = is_unseen && is_opaque(*input) ? FS_LOAD_LEFT_OUT_UNSEEN : outcome;
        load->is_relevant =
            load->outcome != FS_LOAD_LEFT_OUT_OF_RELINK || fs_unit_has_content(*input);
    }
    spread_refusal(link, loads);
}

bool fs_link_has_content(const struct fs_link *link) {
    FS_EACH(input, link->inputs)
        if (fs_unit_has_content(*input))
            return true;
    return fs_unit_has_content(link->unit);
}

void fs_link_load(const struct fs_site *site, const struct fs_link *link, struct fs_load *loads) {
    struct fs_load *linked = &loads[link->unit->index];
    *linked = fs_load_unit(site, link->unit, false);
    if (!fs_link_has_content(link))
        return;
    /* Without a linked image the driver links the inputs itself, so they decide. */
    linked->is_relevant = linked->outcome != FS_LOAD_NO_IMAGE || !link->inputs_elsewhere;
    if (linked->outcome == FS_LOAD_NO_IMAGE && link->inputs.count)
        relink(site, link, loads);
    else
        find_lost_inputs(site, link, loads);
}

#include "judge/support/support.h"

#include "cuda/device_names.h"
#include "cuda/link.h"
#include "cuda/load.h"
#include "cuda/pick.h"
#include "judge/support/stubs.h"

#include <stdlib.h>

/* The image that names the kernels of code in a data section: the picked one if it loads. */
static const struct fs_content *content_in_data(const struct fs_load *load) {
    return fs_image_content(load->outcome == FS_LOAD_SUCCEEDS ? load->image
                                                              : fs_reference_image(load->unit));
}

/* Programs keep code with only empty kernels to test whether the driver can compile PTX at all. */
static bool has_only_idle_kernels(const struct fs_unit *unit) {
    const struct fs_content *content = fs_image_content(fs_reference_image(unit));
    for (size_t i = 0; content && i < content->definitions.count; i++)
        if (content->definitions.items[i].body.stub != FS_STUB_EMPTY ||
            content->definitions.items[i].body.takes_parameters)
            return false;
    return content && !content->module.has_variables;
}

bool fs_unit_is_relevant(const struct fs_unit *unit) {
    if (unit->broken)
        return false;
    if (unit->role == FS_ROLE_OTHER)
        return unit->images.count && fs_unit_has_content(unit) && !has_only_idle_kernels(unit);
    /* Before a link, a unit may hold only functions that the others call. */
    return unit->role == FS_ROLE_RELOCATABLE || fs_unit_has_content(unit);
}

static struct fs_load load_alone(const struct fs_site *site, const struct fs_unit *unit) {
    bool is_data = unit->role == FS_ROLE_OTHER;
    /* LTO IR in a data section is there to be linked at run time. */
    bool takes_lto = is_data || (!site->links.count && fs_host_awaits_link(&site->file->host));
    if (unit->role == FS_ROLE_RELOCATABLE && site->links.count)
        return (struct fs_load){.unit = unit, .outcome = FS_LOAD_NO_IMAGE};
    struct fs_load load = fs_load_unit(site, unit, takes_lto);
    if (is_data && fs_image_is_known_empty(load.image))
        load = (struct fs_load){.unit = unit, .outcome = FS_LOAD_NO_IMAGE};
    /* In a damaged file, what seems to be data may be units whose sections were lost. */
    load.is_relevant = fs_unit_is_relevant(unit) && !(is_data && site->file->problems.count);
    return load;
}

static int merit(const struct fs_load *load) {
    static const int merits[] = {[FS_LOAD_LACKS_CODE] = 0,
                                 [FS_LOAD_IS_REFUSED] = 1,
                                 [FS_LOAD_NEEDS_DRIVER] = 2,
                                 [FS_LOAD_IS_UNKNOWN] = 3,
                                 [FS_LOAD_RUNS] = 4};
    return merits[fs_load_traits_of(load->outcome)->kind] +
           (load->outcome == FS_LOAD_SUCCEEDS && load->image->entry.kind == FS_IMAGE_SASS);
}

static bool serves_better(const struct fs_load *load, const struct fs_load *other) {
    if (merit(load) != merit(other))
        return merit(load) > merit(other);
    return load->demand.ptx < other->demand.ptx || load->demand.cuda < other->demand.cuda;
}

static bool is_data(const struct fs_load *load) {
    return load->is_relevant && load->unit->role == FS_ROLE_OTHER;
}

/* How many names the code is known by. Code without kernels has one, which is empty. */
static size_t name_count(const struct fs_content *content) {
    return content && content->definitions.count ? content->definitions.count : 1;
}

static struct fs_span name_at(const struct fs_load *load, const struct fs_content *content,
                              size_t index) {
    return fs_span_of(
        content && content->definitions.count
            ? load->unit->kernels.items[content->definitions.items[index].kernel].symbol
            : "");
}

static void offer_as_server(struct fs_map *servers, struct fs_load *load) {
    const struct fs_content *content = content_in_data(load);
    for (size_t i = 0; i < name_count(content); i++) {
        void **server = fs_map_slot(servers, name_at(load, content, i));
        if (!*server || serves_better(load, *server))
            *server = load;
    }
}

static bool serves_any_kernel(const struct fs_map *servers, const struct fs_load *load) {
    const struct fs_content *content = content_in_data(load);
    for (size_t i = 0; i < name_count(content); i++)
        if (fs_map_get(servers, name_at(load, content, i)) == load)
            return true;
    return false;
}

/*
 * A file that keeps several images of one kernel in its data loads the one that serves best. Fills
 * `servers` with that load for each name, and marks the loads that serve none as irrelevant.
 */
static void choose_among_data(struct fs_support *support, struct fs_map *servers) {
    struct fs_load *end = support->loads + support->site.file->units.count;
    for (struct fs_load *load = support->loads; load < end; load++)
        if (is_data(load))
            offer_as_server(servers, load);
    for (struct fs_load *load = support->loads; load < end; load++)
        if (is_data(load))
            load->is_relevant = serves_any_kernel(servers, load);
}

struct finder {
    struct fs_arena *arena;
    struct fs_support *support;
    struct fs_map data_servers;
};

static void add_gap(const struct finder *finder, struct fs_gap gap) {
    *FS_PUSH(finder->arena, finder->support->gaps) = gap;
}

static enum fs_receipt receipt_of_failure(const struct fs_load *load) {
    if (fs_load_is(load, FS_LOAD_IS_UNKNOWN))
        return FS_GETS_UNKNOWN;
    return load->image ? FS_GETS_REFUSED : FS_GETS_NONE;
}

static bool has_variables(const struct fs_unit *unit) {
    const struct fs_registration *registration = fs_unit_registration(unit);
    if (!registration)
        return fs_unit_module_with_variables(unit);
    FS_EACH(name, registration->variables)
        if (fs_host_can_name(fs_span_of(*name), false))
            return true;
    return false;
}

static bool can_be_launched(const struct finder *finder, const struct fs_load *load,
                            const struct fs_kernel *kernel) {
    const struct fs_unit *unit = load->unit;
    if (kernel->is_probe)
        return false;
    if (unit->role == FS_ROLE_OTHER)
        return fs_content_body(content_in_data(load), (uint32_t)(kernel - unit->kernels.items)) &&
               fs_map_get(&finder->data_servers, fs_span_of(kernel->symbol)) == load;
    return kernel->named_by_host || !fs_unit_registration(unit);
}

static void find_gaps_of_failure(const struct finder *finder, const struct fs_load *load) {
    struct fs_gap gap = {.load = load, .gets = receipt_of_failure(load)};
    FS_EACH(kernel, load->unit->kernels) {
        gap.kernel = kernel;
        if (can_be_launched(finder, load, kernel))
            add_gap(finder, gap);
    }
    gap.kernel = NULL;
    bool is_known = fs_unit_registration(load->unit) || load->unit->kernels.count;
    if (!is_known || (load->unit->role != FS_ROLE_OTHER && has_variables(load->unit)))
        add_gap(finder, gap);
}

/* If a link leaves an input out, the kernels that it lacks are reported on that input instead. */
static bool leaves_input_out(const struct fs_support *support, const struct fs_unit *unit) {
    FS_EACH(link, support->site.links)
        for (size_t i = 0; link->unit == unit && i < link->inputs.count; i++)
            if (support->loads[link->inputs.items[i]->index].is_relevant)
                return true;
    return false;
}

/* Without host code in the file, any program may ask for any of its kernels. */
static bool is_asked_for(const struct fs_unit *unit, const struct fs_kernel *kernel) {
    return kernel->named_by_host || !unit->host_bits;
}

static void find_gaps_in_image(const struct finder *finder, const struct fs_load *load) {
    const struct fs_content *content = fs_image_content(load->image);
    const struct fs_unit *unit = load->unit;
    if (!content)
        return;
    FS_AUTO_STUB_COMPARISON struct fs_stub_comparison comparison = {.site = &finder->support->site,
                                                                    .load = load};
    bool is_whole = !leaves_input_out(finder->support, unit);
    size_t next = 0;
    FS_EACH(kernel, unit->kernels) {
        const struct fs_definition *definition = NULL;
        for (; next < content->definitions.count &&
               content->definitions.items[next].kernel == kernel - unit->kernels.items;
             next++)
            definition = &content->definitions.items[next];
        struct fs_gap gap = {load, kernel, .gets = definition ? FS_GETS_STUB : FS_GETS_MISSING};
        bool is_gap = definition ? fs_stub_is_gap(&comparison, definition, &gap)
                                 : is_whole && is_asked_for(unit, kernel);
        if (is_gap && can_be_launched(finder, load, kernel))
            add_gap(finder, gap);
    }
}

struct fs_support *fs_support_of(struct fs_arena *arena, struct fs_site site) {
    struct fs_support *support = FS_NEW(arena, struct fs_support, 1);
    *support =
        (struct fs_support){site, .loads = FS_NEW(arena, struct fs_load, site.file->units.count)};
    FS_EACH(unit, site.file->units) {
        support->loads[unit->index] = load_alone(&site, unit);
        support->loads[unit->index].is_relevant &= unit->role != FS_ROLE_LINK;
    }
    FS_EACH(link, site.links)
        fs_link_load(&site, link, support->loads);
    struct finder finder = {.arena = arena, .support = support};
    choose_among_data(support, &finder.data_servers);
    FS_EACH(unit, site.file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        if (load->is_relevant && load->outcome == FS_LOAD_SUCCEEDS)
            find_gaps_in_image(&finder, load);
        else if (load->is_relevant)
            find_gaps_of_failure(&finder, load);
    }
    fs_map_deinit(&finder.data_servers);
    return support;
}

static int order_gaps(const void *left, const void *right) {
    const struct fs_gap *a = left;
    const struct fs_gap *b = right;
    if (a->load != b->load)
        return FS_ORDER(a->load, b->load);
    /* A unit's variables come after its kernels. */
    return a->kernel && b->kernel ? FS_ORDER(a->kernel, b->kernel)
                                  : FS_ORDER(!a->kernel, !b->kernel);
}

enum fs_receipt fs_support_cell(const struct fs_support *support, const struct fs_unit *unit,
                                const struct fs_kernel *kernel) {
    const struct fs_load *load = &support->loads[unit->index];
    if (load->outcome != FS_LOAD_SUCCEEDS)
        return receipt_of_failure(load);
    const struct fs_content *content = fs_image_content(load->image);
    const struct fs_body *body = fs_content_body(content, (uint32_t)(kernel - unit->kernels.items));
    if (!body)
        return content ? FS_GETS_MISSING : FS_GETS_UNKNOWN;
    struct fs_gap key = {.load = load, .kernel = kernel};
    bool is_gap = support->gaps.count &&
                  bsearch(&key, support->gaps.items, support->gaps.count, sizeof key, order_gaps);
    return is_gap ? FS_GETS_STUB : FS_GETS_CODE;
}

bool fs_load_gives_kernels(const struct fs_load *load) {
    if (!load->is_relevant || load->outcome != FS_LOAD_SUCCEEDS)
        return false;
    const struct fs_content *content = fs_image_content(load->image);
    for (size_t i = 0; content && i < content->definitions.count; i++) {
        const struct fs_definition *definition = &content->definitions.items[i];
        if (!definition->body.stub && !load->unit->kernels.items[definition->kernel].is_probe)
            return true;
    }
    return !content;
}

bool fs_support_mixes_sass_and_ptx(const struct fs_support *support) {
    bool has_sass = false;
    bool has_ptx = false;
    FS_EACH(unit, support->site.file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        if (load->image && fs_load_gives_kernels(load)) {
            has_sass |= load->image->entry.kind == FS_IMAGE_SASS;
            has_ptx |= load->image->entry.kind == FS_IMAGE_PTX;
        }
    }
    return has_sass && has_ptx;
}

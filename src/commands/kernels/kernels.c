#include "commands/kernels/kernels.h"

#include "base/demangle.h"
#include "base/map.h"
#include "cuda/link.h"
#include "judge/check.h"
#include "judge/support/support.h"

#include <stdlib.h>

/* So few names are demangled in less time than it takes to start a thread. */
enum { NAMES_WORTH_SHARING = 500 };
enum { MOST_LAUNCHERS = 256 };

static void choose(const void *context, const struct fs_file *file, const struct fs_unit *unit,
                   bool *wanted) {
    const struct fs_catalog_query *query = context;
    FS_EACH(image, unit->images)
        wanted[image - unit->images.items] = fs_selects_image(&query->selection, &image->entry);
    /* The support table must be the one that a strict check sees. */
    struct fs_request strict = query->request;
    strict.strict = true;
    if (strict.targets.count)
        fs_check_opening(&strict).choose(&strict, file, unit, wanted);
}

static const struct fs_support *support_on(struct fs_arena *arena, const struct fs_file *file,
                                           const struct fs_target *target) {
    return fs_support_of(arena, (struct fs_site){file, fs_links_find(arena, file), target->sm,
                                                 .driver = &target->driver});
}

static void ask_about_reach(struct fs_arena *arena, const struct fs_file *file,
                            const struct fs_target *target, fs_launch_questions *questions) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const struct fs_support *support = support_on(&scratch, file, target);
    FS_EACH(unit, file->units)
        for (size_t i = 0; unit->role != FS_ROLE_OTHER && i < unit->kernels.count; i++) {
            const struct fs_image *image = support->loads[unit->index].image;
            enum fs_receipt receipt = fs_support_cell(support, unit, &unit->kernels.items[i]);
            bool loads = receipt > FS_GETS_UNKNOWN && image;
            *FS_PUSH(arena, *questions) =
                (struct fs_launch_question){unit->index,
                                            unit->kernels.items[i].symbol,
                                            target->sm,
                                            .is_for_listing = true,
                                            .cannot_load = receipt < FS_GETS_UNKNOWN,
                                            .virtual_sm = loads ? fs_image_virtual_sm(image) : 0};
        }
}

static fs_launch_questions ask_who_launches(const void *context, const struct fs_file *file,
                                            struct fs_arena *arena) {
    const struct fs_catalog_query *query = context;
    fs_launch_questions questions = {0};
    FS_EACH(unit, file->units)
        for (size_t i = 0; unit->role != FS_ROLE_OTHER && i < unit->kernels.count; i++)
            *FS_PUSH(arena, questions) = (struct fs_launch_question){
                unit->index, unit->kernels.items[i].symbol, .sm = FS_ANY_GPU};
    FS_EACH(target, query->request.targets)
        if (query->wants_reach)
            ask_about_reach(arena, file, target, &questions);
    return questions;
}

struct fs_opening fs_catalog_opening(const struct fs_catalog_query *query) {
    return (struct fs_opening){.choose = choose,
                               .find_gaps = ask_who_launches,
                               .context = query,
                               .wants_resources = true,
                               .skips_instructions = !query->request.targets.count};
}

struct builder {
    struct fs_arena *arena;
    struct fs_pool *pool;
    const struct fs_catalog_query *query;
    struct fs_catalog *catalog;
    struct fs_map archs, templates;
    FS_ARRAY(struct fs_catalog_kernel *) pending; /* those of the file in hand */
};

/* For each unit, the catalog's entry for each of its kernels. */
static struct fs_catalog_kernel ***enter_kernels(struct builder *builder, struct fs_arena *scratch,
                                                 const struct fs_file *file) {
    FS_AUTO_MAP struct fs_map known = {0};
    struct fs_catalog_kernel ***by_unit =
        FS_NEW(scratch, struct fs_catalog_kernel **, file->units.count);
    builder->pending.count = 0;
    FS_EACH(unit, file->units) {
        by_unit[unit->index] = FS_NEW(scratch, struct fs_catalog_kernel *, unit->kernels.count);
        for (size_t i = 0; i < unit->kernels.count; i++) {
            const char *symbol = unit->kernels.items[i].symbol;
            void **slot = fs_map_slot(&known, fs_span_of(symbol));
            if (!*slot) {
                struct fs_catalog_kernel *kernel =
                    FS_NEW(builder->arena, struct fs_catalog_kernel, 1);
                *kernel = (struct fs_catalog_kernel){.file = file, .symbol = symbol};
                kernel->deliveries = FS_NEW(builder->arena, struct fs_delivery,
                                            builder->query->request.targets.count);
                *slot = *FS_PUSH(builder->arena, builder->pending) = kernel;
            }
            by_unit[unit->index][i] = *slot;
        }
    }
    return by_unit;
}

static void name_kernel(void *context, size_t index) {
    const struct builder *builder = context;
    struct fs_catalog_kernel *kernel = builder->pending.items[index];
    kernel->name = fs_demangle(builder->arena, kernel->symbol);
    kernel->selected = fs_selects_kernel(&builder->query->selection, kernel->symbol, kernel->name);
    if (kernel->selected)
        kernel->template_name = fs_template_name(builder->arena, kernel->name);
}

static void add_body(struct fs_arena *arena, struct fs_catalog_kernel *kernel,
                     struct fs_kernel_body added) {
    const struct fs_body *body = added.body;
    *FS_PUSH(arena, kernel->bodies) = added;
    kernel->size += body->size;
    kernel->stubs += body->stub != FS_STUB_NONE;
    kernel->most.registers = FS_MAX(kernel->most.registers, body->registers);
    kernel->most.shared = FS_MAX(kernel->most.shared, body->shared);
    kernel->most.local = FS_MAX(kernel->most.local, body->local);
    kernel->most.stack = FS_MAX(kernel->most.stack, body->stack);
}

static void add_to_total(struct fs_arch_total *total, const struct fs_arch_total *part) {
    total->images += part->images;
    total->bodies += part->bodies;
    total->stubs += part->stubs;
    total->size += part->size;
    total->stored_size += part->stored_size;
    total->unused_size += part->unused_size;
}

static void add_to_archs(struct builder *builder, const struct fs_arch_total *part) {
    void **slot = fs_map_slot(&builder->archs, fs_span_of(FS_IMAGE_TEXT(part)));
    if (!*slot) {
        struct fs_arch_total *total = FS_NEW(builder->arena, struct fs_arch_total, 1);
        *total = (struct fs_arch_total){.kind = part->kind, .arch = part->arch};
        *slot = *FS_PUSH(builder->arena, builder->catalog->archs) = total;
    }
    add_to_total(*slot, part);
    add_to_total(&builder->catalog->total, part);
}

/* `supports` is by target, and `kernels` are the unit's. */
static void add_image(struct builder *builder, const struct fs_unit *unit,
                      const struct fs_image *image, const struct fs_support *const *supports,
                      struct fs_catalog_kernel **kernels) {
    const struct fs_entry *entry = &image->entry;
    struct fs_arch_total part = {.kind = entry->kind, .arch = entry->arch, .images = 1};
    part.stored_size = entry->header_size + entry->stored_size;
    bool unused = builder->query->request.targets.count;
    for (size_t i = 0; i < builder->query->request.targets.count; i++)
        unused &= supports[i]->loads[unit->index].image != image;
    /* The driver may have a use for a kind that fatscan does not know. */
    part.unused_size = unused && entry->kind != FS_IMAGE_OTHER ? part.stored_size : 0;

    const struct fs_content *content = fs_image_content(image);
    builder->catalog->closed_images += !content;
    for (size_t i = 0; content && i < content->definitions.count; i++) {
        const struct fs_definition *definition = &content->definitions.items[i];
        if (!kernels[definition->kernel]->selected)
            continue;
        add_body(builder->arena, kernels[definition->kernel],
                 (struct fs_kernel_body){unit, image, &definition->body});
        part.bodies++;
        part.stubs += definition->body.stub != FS_STUB_NONE;
        part.size += definition->body.size;
    }
    if (part.bodies || !builder->query->selection.patterns.count)
        add_to_archs(builder, &part);
}

static const struct fs_route *route_of(const struct fs_site *site, const struct fs_unit *unit,
                                       const struct fs_kernel *kernel) {
    static const struct fs_route not_followed = {.doubt = FS_DOUBT_NOT_FOLLOWED};
    const struct fs_route *route = fs_route_find(
        site->file, (struct fs_launch_question){unit->index, kernel->symbol, .sm = site->sm});
    return route ? route : &not_followed;
}

static void deliver(const struct fs_support *support, size_t target, const struct fs_unit *unit,
                    struct fs_catalog_kernel **kernels) {
    for (uint32_t i = 0; i < unit->kernels.count; i++) {
        struct fs_delivery *best = &kernels[i]->deliveries[target];
        enum fs_receipt receipt = fs_support_cell(support, unit, &unit->kernels.items[i]);
        const struct fs_route *route = route_of(&support->site, unit, &unit->kernels.items[i]);
        if (receipt > best->receipt) {
            best->receipt = receipt;
            best->image = support->loads[unit->index].image;
        }
        if (fs_route_weight(route) > fs_route_weight(best->route))
            best->route = route;
    }
}

/* A kernel that several units have is launched if any unit's is. */
static void add_launchers(struct fs_arena *arena, const struct fs_file *file,
                          const struct fs_unit *unit, struct fs_catalog_kernel **kernels) {
    for (size_t i = 0; i < unit->kernels.count; i++) {
        const struct fs_route *route =
            fs_route_find(file, (struct fs_launch_question){
                                    unit->index, unit->kernels.items[i].symbol, .sm = FS_ANY_GPU});
        bool is_unregistered = fs_unit_registration(unit) && !unit->kernels.items[i].named_by_host;
        kernels[i]->may_be_launched |=
            !is_unregistered && (!route || route->reach != FS_REACH_UNUSED);
        if (route && !kernels[i]->launchers.count)
            kernels[i]->launchers =
                (fs_strings){route->entries.items, route->entries.count, route->entries.count};
        else if (route && kernels[i]->launchers.items != route->entries.items)
            for (size_t j = 0;
                 j < route->entries.count && kernels[i]->launchers.count < MOST_LAUNCHERS; j++)
                fs_strings_add_once(arena, &kernels[i]->launchers, route->entries.items[j]);
    }
}

static int order_bodies(const void *left, const void *right) {
    const struct fs_entry *a = &((const struct fs_kernel_body *)left)->image->entry;
    const struct fs_entry *b = &((const struct fs_kernel_body *)right)->image->entry;
    int order = FS_IMAGE_ORDER(a, b);
    return order ? order : FS_ORDER(a->offset, b->offset);
}

static void keep_kernel(struct builder *builder, struct fs_catalog_kernel *kernel) {
    FS_SORT(kernel->bodies, order_bodies);
    *FS_PUSH(builder->arena, builder->catalog->kernels) = kernel;
    if (!kernel->may_be_launched) {
        builder->catalog->unlaunched_kernels++;
        builder->catalog->unlaunched_size += kernel->size;
    }
    void **slot = fs_map_slot(&builder->templates, fs_span_of(kernel->template_name));
    if (!*slot)
        *slot = *FS_PUSH(builder->arena, builder->catalog->templates) =
            FS_NEW(builder->arena, struct fs_template_total, 1);
    struct fs_template_total *total = *slot;
    total->name = kernel->template_name;
    total->kernels++;
    total->size += kernel->size;
}

/* Host code still registers a kernel whose images nvprune removed. */
static bool was_pruned(const struct builder *builder, const struct fs_catalog_kernel *kernel) {
    return kernel->selected && !builder->query->selection.archs.count;
}

static void add_file(struct builder *builder, const struct fs_file *file) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_catalog_kernel ***kernels = enter_kernels(builder, &scratch, file);
    fs_pool_for(builder->pending.count > NAMES_WORTH_SHARING ? builder->pool : NULL,
                builder->pending.count, name_kernel, builder);

    size_t targets = builder->query->request.targets.count;
    const struct fs_support **supports = FS_NEW(&scratch, const struct fs_support *, targets);
    for (size_t i = 0; i < targets; i++)
        supports[i] = support_on(&scratch, file, &builder->query->request.targets.items[i]);
    FS_EACH(unit, file->units) {
        FS_EACH(image, unit->images)
            if (fs_selects_image(&builder->query->selection, &image->entry))
                add_image(builder, unit, image, supports, kernels[unit->index]);
        for (size_t i = 0; i < targets; i++)
            deliver(supports[i], i, unit, kernels[unit->index]);
        add_launchers(builder->arena, file, unit, kernels[unit->index]);
    }
    size_t before = builder->catalog->kernels.count;
    FS_EACH(kernel, builder->pending)
        if ((*kernel)->bodies.count || was_pruned(builder, *kernel))
            keep_kernel(builder, *kernel);
    builder->catalog->files += builder->catalog->kernels.count > before;
}

static uint64_t weight_of(const struct fs_catalog_kernel *kernel, enum fs_kernel_order order) {
    const uint64_t weights[] = {
        [FS_BY_SIZE] = kernel->size,
        [FS_BY_REGISTERS] = kernel->most.registers,
        [FS_BY_SHARED] = kernel->most.shared,
        /* Compilers put spills and local arrays on the stack, which is local memory too. */
        [FS_BY_LOCAL] = (uint64_t)kernel->most.local + kernel->most.stack,
    };
    return weights[order];
}

static int order_kernels(const void *left, const void *right, void *context) {
    const struct fs_catalog_kernel *a = *(struct fs_catalog_kernel *const *)left;
    const struct fs_catalog_kernel *b = *(struct fs_catalog_kernel *const *)right;
    enum fs_kernel_order key = ((const struct builder *)context)->query->order;
    int order = FS_ORDER(weight_of(b, key), weight_of(a, key));
    order = order ? order : strcmp(a->template_name, b->template_name);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->symbol, b->symbol);
    return order ? order : FS_ORDER(a->file->index, b->file->index);
}

static int order_archs(const void *left, const void *right) {
    const struct fs_arch_total *a = *(struct fs_arch_total *const *)left;
    const struct fs_arch_total *b = *(struct fs_arch_total *const *)right;
    return FS_IMAGE_ORDER(a, b);
}

static int order_templates(const void *left, const void *right) {
    const struct fs_template_total *a = *(struct fs_template_total *const *)left;
    const struct fs_template_total *b = *(struct fs_template_total *const *)right;
    return a->size != b->size ? FS_ORDER(b->size, a->size) : strcmp(a->name, b->name);
}

struct fs_catalog fs_catalog_build(struct fs_arena *arena, struct fs_pool *pool,
                                   const struct fs_inventory *inventory,
                                   const struct fs_catalog_query *query) {
    struct fs_catalog catalog = {.query = query, .inventory = inventory};
    struct builder builder = {.arena = arena, .pool = pool, .query = query, .catalog = &catalog};
    FS_EACH(file, inventory->files)
        if ((*file)->units.count)
            add_file(&builder, *file);
    fs_map_deinit(&builder.archs);
    fs_map_deinit(&builder.templates);
    if (catalog.kernels.count)
        qsort_r(catalog.kernels.items, catalog.kernels.count, sizeof *catalog.kernels.items,
                order_kernels, &builder);
    FS_SORT(catalog.archs, order_archs);
    FS_SORT(catalog.templates, order_templates);
    return catalog;
}

#include "judge/excuses/working_share.h"

#include "cuda/kernel_names.h"
#include "cuda/load.h"

struct instances {
    size_t all, working;
};

struct tally {
    struct fs_arena arena;
    struct fs_map by_template;
    struct fs_buffer key;
    FS_ARRAY(struct instances *) templates;
};

/* A unit whose kernels are not known by name counts as a template of its own. */
static struct instances *instances_of(struct tally *tally, const struct fs_kernel *kernel) {
    void *unnamed = NULL;
    void **slot = &unnamed;
    if (kernel) {
        fs_kernel_template(kernel->symbol, &tally->key);
        slot = fs_map_slot(&tally->by_template, fs_buffer_span(&tally->key));
    }
    if (!*slot)
        *FS_PUSH(&tally->arena, tally->templates) = *slot =
            FS_NEW(&tally->arena, struct instances, 1);
    return *slot;
}

static void add(struct tally *tally, const struct fs_kernel *kernel, bool works) {
    struct instances *instances = instances_of(tally, kernel);
    instances->all++;
    instances->working += works;
}

static void add_real_bodies(struct tally *tally, const struct fs_load *load) {
    const struct fs_content *content = fs_image_content(load->image);
    if (!content)
        add(tally, NULL, true);
    for (size_t i = 0; content && i < content->definitions.count; i++) {
        const struct fs_definition *definition = &content->definitions.items[i];
        const struct fs_kernel *kernel = &load->unit->kernels.items[definition->kernel];
        if (!definition->body.stub && !kernel->is_probe)
            add(tally, kernel, true);
    }
}

static void add_file(struct tally *tally, const struct fs_profile *profile,
                     const struct fs_support *support,
                     const struct fs_exemption *const *set_aside) {
    FS_EACH(unit, profile->file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        if (load->is_relevant && load->outcome == FS_LOAD_SUCCEEDS && !set_aside[unit->index] &&
            !profile->units[unit->index].library)
            add_real_bodies(tally, load);
    }
    FS_EACH(gap, support->gaps) {
        const struct fs_unit *unit = gap->load->unit;
        if (set_aside[unit->index] || profile->units[unit->index].library ||
            (!gap->kernel && unit->kernels.count))
            continue;
        /* Code that only needs a newer driver counts as working, since that is another error. */
        add(tally, gap->kernel, fs_load_is(gap->load, FS_LOAD_NEEDS_DRIVER));
    }
}

int fs_working_percent(const struct fs_judge *judge, const struct fs_product *product,
                       size_t target) {
    struct tally tally = {0};
    FS_EACH(file, product->files) {
        size_t index = (*file)->file->index;
        const struct fs_result *result = &(*file)->results[target];
        if (result->support && fs_result_is_in_use(result))
            add_file(&tally, &judge->profiles[index], result->support,
                     judge->notes[index][target].set_aside);
    }
    double working = 0;
    FS_EACH(instances, tally.templates)
        working += (double)(*instances)->working / (double)(*instances)->all;
    size_t count = tally.templates.count;
    fs_map_deinit(&tally.by_template);
    fs_buffer_deinit(&tally.key);
    fs_arena_deinit(&tally.arena);
    return count ? (int)(working * 100 / (double)count) : 0;
}

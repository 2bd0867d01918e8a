#include "cli/fleet_columns.h"

#include "cuda/driver.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

static bool matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* On a header cell's letters and digits alone. The first match counts. */
static const struct {
    const char *pattern;
    enum fs_column column;
} headings[] = {
    {"?(gpu|cuda)@(computecap|computecapability|capability|cc)", FS_COLUMN_CAPABILITY},
    {"?(gpu|nvidia)@(driver|kmd)?(version|ver|branch)", FS_COLUMN_DRIVER},
    {"cuda?(umd|driver)?(version|ver)", FS_COLUMN_CUDA},
    {"@(host|node|machine|server|computer|pscomputer|system)?(name)", FS_COLUMN_HOST},
    {"@(gpu|product|model|device)@(name|model|type)", FS_COLUMN_MODEL},
    {"@(name|gpu|gpus|model|card|device|product|target|targets|instancetype)", FS_COLUMN_LOOSE},
};

static enum fs_column column_named(const char *cell) {
    struct fs_label key = {0};
    size_t size = 0;
    for (; *cell && !strchr("[(", *cell) && size + 1 < sizeof key.text; cell++)
        if (isalnum((unsigned char)*cell))
            key.text[size++] = *cell;
    for (size_t i = 0; size && i < FS_COUNT(headings); i++)
        if (matches(headings[i].pattern, key.text))
            return headings[i].column;
    return FS_COLUMN_OTHER;
}

bool fs_header_of(struct fs_arena *arena, const struct fs_row *row, struct fs_header *header) {
    /* A figure marks a row of data, whatever its other cells are. The first may be a host. */
    FS_EACH(cell, row->cells)
        if (isdigit((unsigned char)**cell) && cell != row->cells.items)
            return false;
    *header = (struct fs_header){row->cells, FS_NEW(arena, enum fs_column, row->cells.count), 0};
    bool has_gpu = false;
    for (size_t i = 0; i < row->cells.count; i++) {
        enum fs_column column = header->columns[i] = column_named(row->cells.items[i]);
        header->known += column != FS_COLUMN_OTHER;
        has_gpu |= column != FS_COLUMN_OTHER && column <= FS_COLUMN_CAPABILITY;
    }
    return has_gpu;
}

void fs_name_cache_deinit(struct fs_name_cache *cache) {
    fs_map_deinit(&cache->names);
}

fs_models fs_cached_models(struct fs_name_cache *cache, const char *name) {
    void **slot = fs_map_slot(&cache->names, fs_span_of(name));
    if (!*slot) {
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        fs_models found = fs_models_named(&scratch, name);
        fs_models *kept = *slot = FS_NEW(cache->arena, fs_models, 1);
        FS_EACH(model, found)
            *FS_PUSH(cache->arena, *kept) = *model;
    }
    return *(fs_models *)*slot;
}

static bool is_figure(const char *cell) {
    return *cell && !cell[strspn(cell, DIGITS ".,")];
}

static bool is_uuid(const char *cell) {
    return strncmp(cell, "GPU-", strlen("GPU-")) == 0 &&
           strspn(cell + strlen("GPU-"), DIGITS "abcdef") == 8;
}

/* How nvidia-smi's names begin. */
static bool has_brand(const char *cell) {
    static const char *const brands[] = {"NVIDIA ", "Tesla ", "GeForce ", "Quadro ", "GRID "};
    for (size_t i = 0; i < FS_COUNT(brands); i++)
        if (strncasecmp(cell, brands[i], strlen(brands[i])) == 0)
            return true;
    return false;
}

/* A model, family or instance, perhaps with "@DRIVER". A bare number is an index or a size. */
static bool names_gpu(struct fs_name_cache *cache, const char *cell) {
    const char *name = fs_copy_n(cache->arena, cell, strcspn(cell, "@"));
    if (!*name || is_figure(name) || is_uuid(name))
        return false;
    FS_EACH(row, fs_architectures)
        if (fs_family_is_named(row, name))
            return true;
    return fs_cached_models(cache, name).count || fs_cloud_named(cache->arena, name);
}

static bool names_capability(struct fs_arena *arena, const char *cell) {
    struct fs_arch arch;
    return fs_capability_named(fs_copy_n(arena, cell, strcspn(cell, "@+-")), &arch);
}

/* No other figure has three parts. */
static bool is_full_driver(const char *cell) {
    return is_figure(cell) && matches("[0-9][0-9][0-9].+([0-9]).+([0-9])", cell);
}

/* A branch, a two-part driver, or a CUDA version that is no GPU's capability. */
static bool may_be_driver(struct fs_arena *arena, const char *cell) {
    struct fs_driver driver;
    struct fs_error ignored;
    struct fs_arch arch;
    if (!is_figure(cell + (*cell == 'R')) || !fs_driver_parse(arena, cell, 0, &driver, &ignored) ||
        driver.beyond_tables)
        return false;
    if (fs_capability_named(cell, &arch))
        return !fs_architecture_find(arch.sm);
    return strchr(cell, '.') || strtol(driver.name, NULL, 10) == driver.branch->number;
}

/* In the first column, where these others of nvidia-smi's may also stand. */
static bool may_be_host(const char *cell) {
    return (isalpha((unsigned char)*cell) ||
            matches("+([0-9]).+([0-9]).+([0-9]).+([0-9])", cell)) &&
           !strchr(cell, ' ') && !is_uuid(cell) &&
           !matches("@(P+([0-9])|N/A|Enabled|Disabled|Default)", cell);
}

bool fs_row_has_gpu(struct fs_name_cache *cache, const struct fs_row *row) {
    FS_EACH(cell, row->cells)
        if (is_full_driver(*cell) || (row->filled > 1 && has_brand(*cell)) ||
            names_gpu(cache, *cell))
            return true;
    return false;
}

static const char *cell_at(const struct fs_row *row, size_t index) {
    return index < row->cells.count ? row->cells.items[index] : "";
}

static void from_header(struct fs_name_cache *cache, const struct fs_header *header,
                        const struct fs_row *row, struct fs_fields *fields) {
    const char *cells[FS_COLUMN_KINDS] = {0};
    const char *spare = NULL;
    for (size_t i = 0; i < header->cells.count; i++) {
        const char *cell = cell_at(row, i);
        enum fs_column column = header->columns[i];
        if (column == FS_COLUMN_OTHER && is_full_driver(cell))
            fields->driver = cell;
        if (column == FS_COLUMN_LOOSE && (has_brand(cell) || names_gpu(cache, cell)))
            column = cells[FS_COLUMN_MODEL] && !has_brand(cell) ? column : FS_COLUMN_MODEL;
        if (column == FS_COLUMN_LOOSE && !spare && may_be_host(cell))
            spare = cell;
        if (!cells[column] || (column == FS_COLUMN_MODEL && has_brand(cell)))
            cells[column] = cell;
    }
    fields->name = cells[FS_COLUMN_MODEL] ?: cells[FS_COLUMN_LOOSE];
    fields->capability = cells[FS_COLUMN_CAPABILITY];
    fields->driver = cells[FS_COLUMN_DRIVER] ?: fields->driver ?: cells[FS_COLUMN_CUDA];
    fields->host = cells[FS_COLUMN_HOST] ?: spare != fields->name ? spare : NULL;
    /* A script that puts the host before each line puts it before the header too. */
    if (!fields->host && strcmp(header->cells.items[0], cell_at(row, 0)) == 0)
        fields->host = cell_at(row, 0);
}

/* In a column such as "gpu2", a second model would otherwise be dropped without a word. */
static bool has_one_gpu(struct fs_name_cache *cache, const struct fs_header *header,
                        const struct fs_row *row, const struct fs_fields *fields,
                        struct fs_error *error) {
    for (size_t i = 0; fields->name && i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        if (strcmp(cell, fields->name) != 0 &&
            matches("?(second*)@(gpu|card)*([ _#0-9])", header->cells.items[i]) &&
            names_gpu(cache, cell) && !has_brand(fields->name) == !has_brand(cell))
            return FS_FAIL(error, FS_CAUSE_USAGE,
                           "the row has two GPUs, '%.80s' and '%.80s'; give each a row",
                           fields->name, cell);
    }
    return true;
}

/* The cells of a row without a header, by what each could be. */
struct guesses {
    fs_strings branded, named, capabilities, full_drivers, drivers;
    size_t figures, targets;
};

static struct guesses guess(struct fs_name_cache *cache, const struct fs_row *row) {
    struct fs_arena *arena = cache->arena;
    struct guesses all = {0};
    FS_EACH(cell, row->cells) {
        all.figures += is_figure(*cell);
        if (has_brand(*cell)) {
            *FS_PUSH(arena, all.branded) = *cell;
            all.targets++;
        } else if (is_full_driver(*cell)) {
            *FS_PUSH(arena, all.full_drivers) = *cell;
        } else if (may_be_driver(arena, *cell)) {
            *FS_PUSH(arena, all.drivers) = *cell;
        } else {
            all.targets += names_capability(arena, *cell);
            if (is_figure(*cell) && matches("[1-9]?([0-9])[.,][0-9]", *cell))
                *FS_PUSH(arena, all.capabilities) = *cell;
        }
    }
    /* Look-ups are slow, and a row that is plainly nvidia-smi's needs none. */
    if (all.branded.count == 1 && all.full_drivers.count)
        return all;
    FS_EACH(cell, row->cells)
        if (!has_brand(*cell) && names_gpu(cache, *cell)) {
            *FS_PUSH(arena, all.named) = *cell;
            all.targets++;
        }
    return all;
}

static bool ask_for_header(struct fs_error *error, const char *cell, const char *what) {
    return FS_FAIL(error, FS_CAUSE_USAGE,
                   "cannot tell whether '%.80s' is the %s; add a header row, such as "
                   "'host, name, driver_version, compute_cap'",
                   cell, what);
}

static bool guess_driver(const struct guesses *all, struct fs_fields *fields,
                         struct fs_error *error) {
    fs_strings drivers = all->full_drivers.count ? all->full_drivers : all->drivers;
    if (!drivers.count)
        return true;
    fields->driver = drivers.items[0];
    /* Without units, a power limit is 700.00 and a clock is 585. */
    bool among_figures = all->figures > 1 + all->capabilities.count;
    if (drivers.count > 1 || matches("+([0-9]).00", fields->driver) ||
        (among_figures && !strchr(fields->driver, '.')))
        return ask_for_header(error, fields->driver, "driver");
    return true;
}

static bool has_capability(struct fs_name_cache *cache, const char *name, const char *cell) {
    fs_models models = fs_cached_models(cache, name);
    struct fs_arch arch;
    return models.count
               ? fs_capability_named(cell, &arch) && fs_model_with_capability(models, arch.sm)
               : has_brand(name);
}

static bool from_contents(struct fs_name_cache *cache, const struct fs_row *row,
                          struct fs_fields *fields, struct fs_error *error) {
    struct guesses all = guess(cache, row);
    fs_strings names = all.branded.count ? all.branded : all.named;
    fields->name = names.count ? names.items[0] : NULL;
    fields->capability = all.capabilities.count ? all.capabilities.items[0] : NULL;
    if (all.targets == row->filled) {
        /* "T4, 8.6" is two targets; "Tesla T4, 7.5" and "10, Tesla T4" are one GPU each. */
        bool is_one =
            all.branded.count + all.named.count == 1 && all.capabilities.count <= 1 &&
            (fields->capability ? row->filled == 2 + (all.figures == 2) &&
                                      has_capability(cache, fields->name, fields->capability)
                                : all.branded.count && is_figure(row->cells.items[0]));
        fields->is_list = !is_one;
        if (!is_one)
            return true;
    }
    if (!fields->name && !fields->capability) {
        fields->is_list = true;
        return true;
    }
    if (names.count > 1)
        return ask_for_header(error, names.items[0], "GPU");
    if (all.capabilities.count > 1)
        return ask_for_header(error, all.capabilities.items[0], "capability");
    if (row->cells.items[0] != fields->name && may_be_host(row->cells.items[0]))
        fields->host = row->cells.items[0];
    /* In a typed row, a cell that nothing explains may be a GPU misspelled. */
    size_t explained = (size_t)(fields->name != NULL) + (fields->capability != NULL) +
                       (fields->host != NULL) + all.drivers.count;
    if (!all.branded.count && !all.full_drivers.count && row->filled > explained) {
        *fields = (struct fs_fields){.is_list = true};
        return true;
    }
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    if (fields->host && !all.branded.count && !all.full_drivers.count && !all.drivers.count &&
        !matches("*@(node|host|server|worker|machine|gpu)*", fields->host) &&
        fs_names_near(&scratch, fields->host).count)
        return ask_for_header(error, fields->host, "host or a GPU misspelled");
    return guess_driver(&all, fields, error);
}

bool fs_fields_of(struct fs_name_cache *cache, const struct fs_header *header,
                  const struct fs_row *row, struct fs_fields *fields, struct fs_error *error) {
    *fields = (struct fs_fields){0};
    if (header && row->cells.count <= header->cells.count) {
        from_header(cache, header, row, fields);
        return has_one_gpu(cache, header, row, fields, error);
    }
    fields->is_list = row->filled == 1;
    return fields->is_list || from_contents(cache, row, fields, error);
}

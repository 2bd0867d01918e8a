#include "fleet/columns.h"

#include <ctype.h>

/* Patterns for a heading, stripped to its letters and digits. The first match counts. */
static const struct {
    const char *pattern;
    enum fs_column column;
} headings[] = {
    {"?(gpu|cuda)@(computecap|computecapability|capability|cc)", FS_COLUMN_CAPABILITY},
    {"?(max)cuda?(umd|driver)?(version|ver)?(s)", FS_COLUMN_CUDA},
    {"*@(driver|kmd|drv)?(s)?(version|ver|branch|release|number|no|[0-9])?(s)", FS_COLUMN_DRIVER},
    {"?(nvidia)@(version|ver|release|branch)?(s)", FS_COLUMN_VERSION},
    {"@(host|node|machine|server|computer|pscomputer|system)?(name)", FS_COLUMN_HOST},
    {"@(gpu|product|model|device)@(name|model|type)", FS_COLUMN_MODEL},
    {"@(name|gpu?([0-9])|gpus|accelerator|model|card|device|product|target|targets|instancetype)",
     FS_COLUMN_VAGUE},
};

static enum fs_column column_named(const char *cell) {
    struct fs_label key = {0};
    size_t size = 0;
    for (; *cell && !strchr("[(", *cell) && size + 1 < sizeof key.text; cell++)
        if (isalnum((unsigned char)*cell))
            key.text[size++] = *cell;
    for (size_t i = 0; size && i < FS_COUNT(headings); i++)
        if (fs_cell_matches(headings[i].pattern, key.text))
            return headings[i].column;
    return FS_COLUMN_OTHER;
}

bool fs_sheet_header_of(struct fs_arena *arena, const struct fs_sheet_row *row,
                        struct fs_sheet_header *header) {
    /* No heading begins with a digit. The first cell is exempt: a script may put a host there. */
    FS_EACH(cell, row->cells)
        if (isdigit((unsigned char)**cell) && cell != row->cells.items)
            return false;
    *header =
        (struct fs_sheet_header){row->cells, FS_NEW(arena, enum fs_column, row->cells.count), 0};
    bool has_gpu = false;
    for (size_t i = 0; i < row->cells.count; i++) {
        enum fs_column column = header->columns[i] = column_named(row->cells.items[i]);
        header->known += column != FS_COLUMN_OTHER;
        has_gpu |= column != FS_COLUMN_OTHER && column <= FS_COLUMN_CAPABILITY;
    }
    return has_gpu;
}

static const char *cell_at(const struct fs_sheet_row *row, size_t index) {
    return index < row->cells.count ? row->cells.items[index] : "";
}

/* Headings of columns whose numbers could pass for a driver, such as a power limit of 450. */
static bool is_measure(const char *heading) {
    return strchr(heading, '[') ||
           fs_cell_matches(
               "*@(mem|ram|power|watt|tdp|clock|temp|price|cost|count|qty|quantity|index|id|rack|"
               "room|serial|bios|inforom|part|port|cpu|core|disk|note|comment)*",
               heading);
}

/* Fails if no heading says "driver", yet a column seems to hold one, which would be ignored. */
static bool rule_out_unnamed_driver(struct fs_name_cache *cache,
                                    const struct fs_sheet_header *header,
                                    const struct fs_sheet_row *row,
                                    const struct fs_fleet_entry *entry, struct fs_error *error) {
    for (size_t i = 0; !entry->driver && i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        const char *heading = header->cells.items[i];
        if (header->columns[i] != FS_COLUMN_OTHER || cell == entry->host)
            continue;
        bool is_like_one = fs_cell_resembles_driver(cell) || strcasestr(heading, "cuda");
        if (is_like_one && fs_cell_may_be_driver(cache->arena, cell) && !is_measure(heading))
            return FS_FAIL(error, FS_CAUSE_USAGE,
                           "the column '%.80s' may hold the driver ('%.80s'); call it 'driver', or "
                           "delete it",
                           heading, cell);
    }
    return true;
}

/* Joins two driver columns, which must agree. Of 535 and 535.104.05, the longer is kept. */
static bool take_driver(const char **driver, const char *cell, struct fs_error *error) {
    if (!*driver || fs_cell_is_missing(*driver) || strncmp(cell, *driver, strlen(*driver)) == 0)
        *driver = cell;
    return fs_cell_is_missing(cell) || strncmp(cell, *driver, strlen(cell)) == 0 ||
           FS_FAIL(error, FS_CAUSE_USAGE,
                   "the row has two drivers, '%.80s' and '%.80s'; give each a row", *driver, cell);
}

/* The cell that a row has for each kind of column; NULL where the table has no such column. */
struct sorted_cells {
    const char *of[FS_COLUMN_KINDS];
    const char *headed_name; /* under the heading "name" */
    const char *spare_host;  /* the first vague cell that could be a host */
};

/* A cell under a vague heading is the model if it names one. A name with a brand wins. */
static void sort_gpu_cell(struct fs_name_cache *cache, struct sorted_cells *cells,
                          enum fs_column column, const char *heading, const char *cell) {
    bool has_brand = fs_cell_has_brand(cell);
    if (column == FS_COLUMN_MODEL || has_brand ||
        (!cells->of[FS_COLUMN_MODEL] && fs_cell_names_gpu(cache, cell))) {
        if (has_brand || !cells->of[FS_COLUMN_MODEL])
            cells->of[FS_COLUMN_MODEL] = cell;
        return;
    }
    if (!cells->spare_host && fs_cell_may_be_host(cell))
        cells->spare_host = cell;
    /* Beside a column called GPU, one called "name" holds the host. */
    const char **vague = &cells->of[FS_COLUMN_VAGUE];
    if (fs_cell_matches("name", heading))
        cells->headed_name = cell;
    if (!*vague || (*vague == cells->headed_name && !fs_cell_is_figure(cell)))
        *vague = cell;
}

/* What stands under "gpu" where another column has the model: an index, a count or a variant. */
static bool is_detail_of_gpu(const char *cell) {
    return fs_cell_is_figure(cell) ||
           fs_cell_matches("@(@(gpu|cuda)?([ :#])+([0-9])|GPU-*|yes|true|@(SXM|PCIe|NVL)*|"
                           "+([0-9])?( )@(x|G?(i)B|gpu?(s)|card?(s)))",
                           cell);
}

/*
 * Whether the column "name" holds the machine, because another one is for the GPU. Its text cannot
 * tell, since a machine may be called a-10, which reads as a model.
 */
static bool is_name_of_host(struct fs_name_cache *cache, const struct fs_sheet_header *header,
                            const struct fs_sheet_row *row, size_t name) {
    if (!fs_cell_matches("name", header->cells.items[name]) ||
        !fs_cell_may_be_host(cell_at(row, name)))
        return false;
    bool has_gpu_column = false;
    for (size_t i = 0; i < header->cells.count; i++) {
        enum fs_column column = header->columns[i];
        const char *cell = cell_at(row, i);
        if (column == FS_COLUMN_HOST)
            return false;
        if (i != name && (column == FS_COLUMN_MODEL || column == FS_COLUMN_VAGUE))
            has_gpu_column |= fs_cell_names_gpu(cache, cell) ||
                              (fs_cell_matches("*@(gpu|card|accel)*", header->cells.items[i]) &&
                               !is_detail_of_gpu(cell));
    }
    return has_gpu_column;
}

static bool from_header(struct fs_name_cache *cache, const struct fs_sheet_header *header,
                        const struct fs_sheet_row *row, struct fs_fleet_entry *entry,
                        struct fs_error *error) {
    struct sorted_cells cells = {0};
    const char *full_driver = NULL; /* under a heading that does not say so */
    for (size_t i = 0; i < header->cells.count; i++) {
        const char *cell = cell_at(row, i);
        enum fs_column column = header->columns[i];
        if (column == FS_COLUMN_VAGUE && is_name_of_host(cache, header, row, i))
            column = FS_COLUMN_HOST;
        if (column == FS_COLUMN_MODEL || column == FS_COLUMN_VAGUE) {
            sort_gpu_cell(cache, &cells, column, header->cells.items[i], cell);
        } else if (column == FS_COLUMN_DRIVER) {
            if (!take_driver(&cells.of[column], cell, error))
                return false;
        } else if (column == FS_COLUMN_OTHER) {
            full_driver = fs_cell_is_full_driver(cell) ? cell : full_driver;
            entry->machine = entry->machine ?: fs_machine_named(cell);
        } else if (!cells.of[column]) {
            cells.of[column] = cell;
        }
    }
    const char *version = cells.of[FS_COLUMN_VERSION];
    if (version && cells.of[FS_COLUMN_CUDA] && !fs_cell_resembles_driver(version))
        version = NULL;
    entry->name = cells.of[FS_COLUMN_MODEL] ?: cells.of[FS_COLUMN_VAGUE];
    entry->capability = cells.of[FS_COLUMN_CAPABILITY];
    entry->driver = cells.of[FS_COLUMN_DRIVER] ?: full_driver ?: version ?: cells.of[FS_COLUMN_CUDA];
    entry->host = cells.of[FS_COLUMN_HOST];
    if (!entry->host && cells.spare_host != entry->name)
        entry->host = cells.spare_host;
    /* A script that puts the host before each line puts it before the header too. */
    if (!entry->host && strcmp(header->cells.items[0], cell_at(row, 0)) == 0)
        entry->host = cell_at(row, 0);
    return true;
}

/* In a column such as "gpu2", a second model would otherwise be dropped without a word. */
static bool has_one_gpu(struct fs_name_cache *cache, const struct fs_sheet_header *header,
                        const struct fs_sheet_row *row, const struct fs_fleet_entry *entry,
                        struct fs_error *error) {
    for (size_t i = 0; entry->name && i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        const char *heading = header->cells.items[i];
        if (fs_cell_is_missing(cell) || fs_cell_is_figure(cell) ||
            header->columns[i] >= FS_COLUMN_CAPABILITY || strcmp(cell, entry->name) == 0)
            continue;
        int sm = fs_models_capability(fs_cached_models(cache, cell));
        bool is_other =
            sm ? sm != fs_models_capability(fs_cached_models(cache, entry->name)) &&
                     fs_cell_matches("*@(gpu|card|accel|model|device|product)*", heading)
               : fs_cell_matches("@(second*@(gpu|card)|@(gpu|card)*([ _#])+([0-9]))", heading);
        if (is_other)
            return FS_FAIL(error, FS_CAUSE_USAGE,
                           "the row has two GPUs, '%.80s' and '%.80s'; give each a row",
                           entry->name, cell);
    }
    return true;
}

bool fs_sheet_row_has_gpu(struct fs_name_cache *cache, const struct fs_sheet_row *row) {
    FS_EACH(cell, row->cells)
        if (fs_cell_is_full_driver(*cell) || (row->filled > 1 && fs_cell_has_brand(*cell)) ||
            fs_cell_names_gpu(cache, *cell))
            return true;
    return false;
}

bool fs_fleet_entry_of(struct fs_name_cache *cache, const struct fs_sheet_header *header,
                       const struct fs_sheet_row *row, struct fs_fleet_entry *entry,
                       struct fs_error *error) {
    *entry = (struct fs_fleet_entry){0};
    if (!header || row->cells.count > header->cells.count)
        return fs_fleet_entry_guess(cache, row, entry, error);
    return from_header(cache, header, row, entry, error) &&
           has_one_gpu(cache, header, row, entry, error) &&
           rule_out_unnamed_driver(cache, header, row, entry, error);
}

#include "report/overview.h"

#include "advice/fixes.h"
#include "base/map.h"
#include "base/path.h"
#include "cuda/libraries.h"
#include "model/python_names.h"

enum { MOST_FILES_OF_LONE_PACKAGE = 20, MOST_PARTS_OF_LABEL = 16 };

/* Each round lengthens by one part the labels that several files still share. */
static void label_files(struct fs_overview *overview) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_ARRAY(const struct fs_file *) unsettled = {0};
    FS_EACH(file, overview->report->files) {
        overview->labels[file->file->index] = fs_file_name(file->file);
        if (fs_file_is_reported(file))
            *FS_PUSH(&scratch, unsettled) = file->file;
    }
    for (size_t parts = 2; unsettled.count && parts <= MOST_PARTS_OF_LABEL; parts++) {
        FS_AUTO_MAP struct fs_map seen = {0};
        FS_AUTO_MAP struct fs_map shared = {0};
        FS_EACH(file, unsettled)
            if (!fs_map_add(&seen, fs_span_of(overview->labels[(*file)->index])))
                fs_map_add(&shared, fs_span_of(overview->labels[(*file)->index]));
        size_t kept = 0;
        FS_EACH(file, unsettled) {
            const char **label = &overview->labels[(*file)->index];
            const char *path = (*file)->place->path;
            if (!fs_map_get(&shared, fs_span_of(*label)))
                continue;
            *label = parts < MOST_PARTS_OF_LABEL ? fs_path_end(path, parts) : path;
            unsettled.items[kept++] = *file;
        }
        unsettled.count = kept;
    }
}

enum fs_verdict fs_row_verdict(const struct fs_row *row, size_t target, bool *counts) {
    if (row->file) {
        const struct fs_result *result = &row->file->results[target];
        *counts = result->usage == FS_USAGE_COUNTS && !result->ignored;
        return result->verdict;
    }
    const struct fs_sum *sum = &row->package->results[target];
    *counts = !sum->ignored;
    if (sum->verdict != FS_VERDICT_NO_CODE)
        return sum->verdict;
    /* A package whose files are all set aside still has code. */
    enum fs_verdict worst = FS_VERDICT_NO_CODE;
    FS_EACH(file, row->package->files)
        worst = FS_MAX(worst, (*file)->results[target].verdict);
    *counts = worst == FS_VERDICT_NO_CODE;
    return worst;
}

static void add_row(const struct fs_overview *overview, fs_rows *rows, struct fs_row row) {
    for (size_t target = 0; target < overview->report->targets.count; target++) {
        bool counts = false;
        enum fs_verdict verdict = fs_row_verdict(&row, target, &counts);
        row.worst = counts ? FS_MAX(row.worst, verdict) : row.worst;
        row.failures += verdict > FS_VERDICT_JIT;
    }
    *FS_PUSH(overview->arena, *rows) = row;
}

/* People choose a framework, and NVIDIA's packages come along with it. */
static bool is_of_nvidia(const struct fs_row *row) {
    return row->package &&
           fs_span_starts(fs_span_of(row->package->package->name), FS_LITERAL("nvidia"));
}

static int order_rows(const void *left, const void *right) {
    const struct fs_row *a = left;
    const struct fs_row *b = right;
    return FS_FIRST_ORDER(FS_ORDER(b->worst > FS_VERDICT_JIT, a->worst > FS_VERDICT_JIT),
                          FS_ORDER(!a->package, !b->package),
                          FS_ORDER(is_of_nvidia(a), is_of_nvidia(b)), FS_ORDER(b->worst, a->worst),
                          FS_ORDER(b->failures, a->failures), FS_ORDER(b->size, a->size),
                          FS_ORDER((uintptr_t)a->package, (uintptr_t)b->package),
                          FS_ORDER((uintptr_t)a->file, (uintptr_t)b->file));
}

static void add_package(struct fs_overview *overview, const struct fs_package_report *described) {
    const struct fs_package *package = described->package;
    struct fs_row row = {fs_format(overview->arena, "%s%s%s", package->name,
                                   *package->version ? " " : "", package->version),
                         .package = described};
    bool is_reported = false;
    FS_EACH(file, described->files) {
        is_reported |= fs_file_is_reported(*file);
        row.size += (*file)->shares.count ? (*file)->file->size : 0;
    }
    if (is_reported)
        add_row(overview, &overview->packages, row);
}

/* Relabels the packages that share a label, with the last `parts` parts of their paths. */
static void label_twins_by_path(const struct fs_overview *overview, size_t parts) {
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_AUTO_MAP struct fs_map shared = {0};
    FS_EACH(row, overview->packages)
        if (!fs_map_add(&seen, fs_span_of(row->label)))
            fs_map_add(&shared, fs_span_of(row->label));
    FS_EACH(row, overview->packages)
        if (fs_map_get(&shared, fs_span_of(row->label)))
            row->label = fs_path_end(row->package->package->path, parts);
}

static void link_packages(const struct fs_overview *overview) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_MAP struct fs_map requirers = {0};
    FS_EACH(row, overview->packages) {
        if (!row->package)
            continue;
        FS_EACH(file, row->package->files)
            overview->owners[(*file)->file->index] = row;
        if (is_of_nvidia(row))
            continue;
        FS_EACH(need, row->package->package->requirements) {
            void **first =
                fs_map_slot(&requirers, fs_span_of(fs_normalised_name(&scratch, need->name)));
            *first = *first ?: row;
        }
    }
    FS_EACH(row, overview->packages)
        if (is_of_nvidia(row))
            row->required_by = fs_map_get(
                &requirers, fs_span_of(fs_normalised_name(&scratch, row->package->package->name)));
}

static void find_rows(struct fs_overview *overview) {
    FS_EACH(package, overview->report->packages)
        add_package(overview, package);
    /* A release has a wheel for each Python version, and a folder may hold several environments. */
    label_twins_by_path(overview, 1);
    label_twins_by_path(overview, SIZE_MAX);
    size_t package_count = overview->packages.count;
    FS_EACH(file, overview->report->files) {
        if (!fs_file_is_reported(file))
            continue;
        struct fs_row row = {overview->verbose ? file->file->place->path
                                               : fs_short_path(overview->report, file->file),
                             .file = file};
        add_row(overview, &overview->files, row);
        if (!file->package)
            add_row(overview, &overview->packages, row);
    }
    FS_SORT(overview->files, order_rows);
    FS_SORT(overview->packages, order_rows);
    link_packages(overview);
    overview->by_package =
        package_count > 1 || (package_count && overview->files.count > MOST_FILES_OF_LONE_PACKAGE);
}

static void compare_targets(struct fs_overview *overview) {
    fs_targets targets = overview->report->request->targets;
    FS_AUTO_MAP struct fs_map first_of_capability = {0};
    FS_AUTO_MAP struct fs_map twins = {0};
    FS_EACH(target, targets) {
        overview->has_fleet |= target->hosts.count > 0;
        const struct fs_driver *first = &targets.items->driver;
        overview->drivers_differ |= target->driver.given != first->given ||
                                    (first->given && strcmp(target->driver.name, first->name) != 0);
        void **slot = fs_map_slot(&first_of_capability, FS_KEY(target->sm));
        const struct fs_target *other = *slot = *slot ?: target;
        if (strcmp(other->driver.name, target->driver.name) != 0)
            fs_map_add(&twins, FS_KEY(target->sm));
    }
    overview->has_twin = FS_NEW(overview->arena, bool, targets.count);
    FS_EACH(target, targets)
        overview->has_twin[target - targets.items] = fs_map_get(&twins, FS_KEY(target->sm));
}

struct fs_overview *fs_overview_of(const struct fs_page *page, const struct fs_report *report) {
    struct fs_overview *overview = FS_NEW(page->arena, struct fs_overview, 1);
    *overview = (struct fs_overview){
        page->arena, report, page->verbose,
        .labels = FS_NEW(page->arena, const char *, report->files.count),
        .owners = FS_NEW(page->arena, const struct fs_row *, report->files.count)};
    label_files(overview);
    find_rows(overview);
    compare_targets(overview);
    overview->toolkit = fs_choose_for_run(page->arena, report, fs_reader_builds);
    return overview;
}

const char *fs_short_path(const struct fs_report *report, const struct fs_file *file) {
    fs_strings inputs = report->inventory.arguments;
    const char *path = file->place->path;
    const char *below = fs_path_below_input(&report->inventory, file->place);
    if (file->is_dependency || file->place->named || below == path)
        return path;
    /* Among several inputs, the last part of each tells them apart. */
    const char *input = inputs.items[file->place->argument];
    if (inputs.count > 1)
        return path + (fs_path_end(input, 1) - input);
    below += strspn(below, "!/");
    return *below ? below : path;
}

const struct fs_row *fs_package_to_replace(const struct fs_overview *overview,
                                           const struct fs_file *file) {
    const struct fs_row *owner = file ? overview->owners[file->index] : NULL;
    return owner ? owner->required_by ?: owner : NULL;
}

const char *fs_product_label(const struct fs_overview *overview, const struct fs_file *file) {
    const struct fs_product *product = fs_product_of(overview->report, file);
    const struct fs_row *owner = overview->owners[file->index];
    return product->package && owner ? owner->label : product->name;
}

bool fs_reader_builds(const struct fs_report *report, const struct fs_file *file) {
    return !file->is_dependency && !fs_product_of(report, file)->is_third_party;
}

#include "base/demangle.h"
#include "base/map.h"
#include "commands/kernels/kernels.h"
#include "report/formats/kernels.h"

#include <inttypes.h>

enum {
    INDENT = 2,
    USUAL_KERNELS = 10,
    USUAL_TEMPLATES = 5,
    MOST_UNASKED_ROWS = 24, /* up to here, each kernel's bodies get rows of their own */
    LEAST_NAME_WIDTH = 40,
    LAUNCHER_WIDTH = 28,
};

static size_t shown(const struct fs_page *page, const struct fs_catalog *catalog, size_t count,
                    size_t usual) {
    size_t top = catalog->query->top;
    return FS_MIN(count, top ? top : page->verbose ? SIZE_MAX : usual);
}

/* Zero is left blank, so that a column of zeros is left out. */
static void add_size(struct fs_grid *grid, uint64_t bytes) {
    fs_grid_add(grid, FS_STYLE_PLAIN, bytes ? fs_size_text(grid->page->arena, bytes) : NULL);
}

static void add_number(struct fs_grid *grid, uint64_t number) {
    fs_grid_printf(grid, "%.0" PRIu64, number);
}

static unsigned percent(uint64_t part, uint64_t whole) {
    return whole ? (unsigned)((part * 100 + whole / 2) / whole) : 0;
}

/* Instances of a template look alike once shortened, so this shows where one leaves the other. */
static const char *told_apart(struct fs_arena *arena, const char *name, const char *other,
                              size_t width) {
    size_t same = 0;
    while (name[same] && name[same] == other[same])
        same++;
    if (!name[same])
        return fs_shorten(arena, name, width);
    enum { MOST_CONTEXT = 16 };
    for (size_t back = 0; back < MOST_CONTEXT && same && !strchr("<(, ", name[same - 1]); back++)
        same--;
    const char *start = fs_shorten(arena, fs_template_name(arena, name), width / 2);
    int room = (int)(width - FS_MIN(width / 2, strlen(start)) - strlen("<...>..."));
    return fs_format(arena, "%s<... %.*s...>", start, room - 1, name + same);
}

/* The last column holds names, which get the room that the others leave. */
static void print_with_names(struct fs_grid *grid) {
    struct fs_page *page = grid->page;
    size_t columns = strlen(grid->alignment);
    size_t start = fs_grid_last_column_start(grid);
    size_t width = FS_MAX(page->width, start + LEAST_NAME_WIDTH) - start;
    FS_AUTO_MAP struct fs_map whole_names = {0};
    for (size_t i = 2 * columns - 1; !page->verbose && i < grid->cells.count; i += columns) {
        const char *whole = grid->cells.items[i].text;
        if (!whole)
            continue;
        const char *name = fs_shorten(page->arena, whole, width);
        void **twin = fs_map_slot(&whole_names, fs_span_of(name));
        grid->cells.items[i].text = *twin ? told_apart(page->arena, whole, *twin, width) : name;
        *twin = (void *)whole;
    }
    fs_page_break(page);
    fs_grid_print(grid);
}

static void add_total_row(struct fs_grid *grid, const char *label,
                          const struct fs_arch_total *total) {
    fs_grid_add(grid, FS_STYLE_PLAIN, label);
    add_number(grid, total->images);
    add_number(grid, total->bodies);
    add_number(grid, total->stubs);
    add_size(grid, total->size);
    add_size(grid, total->stored_size);
    add_size(grid, total->unused_size);
}

static void print_archs(struct fs_page *page, const struct fs_catalog *catalog) {
    struct fs_grid grid = {page, "lrrrrrr", .indent = INDENT};
    FS_GRID_ROW(&grid, "Arch", "Images", "Bodies", "Stubs", "Code", "In file", "Unused");
    FS_EACH(arch, catalog->archs)
        add_total_row(&grid, fs_copy(page->arena, FS_IMAGE_TEXT(*arch)), *arch);
    if (catalog->archs.count > 1)
        add_total_row(&grid, "Total", &catalog->total);
    fs_page_break(page);
    fs_grid_print(&grid);
}

static void print_templates(struct fs_page *page, const struct fs_catalog *catalog) {
    if (catalog->templates.count == catalog->kernels.count)
        return;
    struct fs_grid grid = {page, "rrrl", .indent = INDENT};
    FS_GRID_ROW(&grid, "Code", "Share", "Kernels", "Template");
    for (size_t i = 0; i < shown(page, catalog, catalog->templates.count, USUAL_TEMPLATES); i++) {
        const struct fs_template_total *total = catalog->templates.items[i];
        add_size(&grid, total->size);
        fs_grid_printf(&grid, "%u%%", percent(total->size, catalog->total.size));
        add_number(&grid, total->kernels);
        fs_grid_add(&grid, FS_STYLE_PLAIN, total->name);
    }
    print_with_names(&grid);
}

static void add_resources(struct fs_grid *grid, uint64_t size, const struct fs_body *body) {
    add_size(grid, size);
    add_number(grid, body->registers);
    add_number(grid, body->shared);
    add_number(grid, body->local);
    add_number(grid, body->stack);
}

static void add_delivery(struct fs_grid *grid, const struct fs_delivery *delivery) {
    const char *receipt = fs_receipt_name(delivery->receipt);
    struct fs_arena *arena = grid->page->arena;
    bool may_run = delivery->receipt >= FS_GETS_UNKNOWN;
    if (delivery->receipt == FS_GETS_CODE)
        fs_grid_add(grid, FS_STYLE_GOOD, fs_copy(arena, FS_IMAGE_TEXT(&delivery->image->entry)));
    else
        fs_grid_add(grid, may_run ? FS_STYLE_WARN : FS_STYLE_BAD,
                    delivery->image
                        ? fs_format(arena, "%s %s", FS_IMAGE_TEXT(&delivery->image->entry), receipt)
                        : receipt);
}

static void add_reach(struct fs_grid *grid, const struct fs_route *route) {
    const char *name = fs_reach_name(route->reach);
    if (route->reach == FS_REACH_UNDECIDED)
        fs_grid_add(grid, FS_STYLE_WARN,
                    fs_format(grid->page->arena, "%s: %s", name, fs_doubt_name(route->doubt)));
    else
        fs_grid_add(grid, route->reach == FS_REACH_REACHED ? FS_STYLE_PLAIN : FS_STYLE_DIM, name);
}

static void add_body_cells(struct fs_grid *grid, const char *margin,
                           const struct fs_kernel_body *each) {
    fs_grid_printf(grid, "%s%s", margin, FS_IMAGE_TEXT(&each->image->entry));
    add_resources(grid, each->body->size, each->body);
    fs_grid_add(grid, FS_STYLE_WARN, fs_stub_name(each->body->stub));
}

static const char *launchers_text(struct fs_page *page, const struct fs_catalog_kernel *kernel) {
    if (!kernel->may_be_launched)
        return "nothing";
    fs_strings names = {0};
    for (size_t i = 0;
         i < (page->verbose ? kernel->launchers.count : FS_MIN(kernel->launchers.count, 1)); i++) {
        const char *name = fs_demangle(page->arena, kernel->launchers.items[i]);
        *FS_PUSH(page->arena, names) =
            page->verbose
                ? name
                : fs_shorten(page->arena, fs_template_name(page->arena, name), LAUNCHER_WIDTH);
    }
    if (names.count < kernel->launchers.count)
        *FS_PUSH(page->arena, names) =
            fs_format(page->arena, "%zu more", kernel->launchers.count - 1);
    return names.count ? fs_enumerate(page->arena, names, SIZE_MAX) : NULL;
}

static void add_kernel_rows(struct fs_grid *grid, const struct fs_catalog *catalog,
                            const struct fs_catalog_kernel *kernel, bool with_bodies) {
    struct fs_arena *arena = grid->page->arena;
    size_t targets = catalog->query->request.targets.count;
    if (kernel->bodies.count == 1) {
        add_body_cells(grid, "", kernel->bodies.items);
    } else {
        fs_grid_printf(grid, "%zu images", kernel->bodies.count);
        add_resources(grid, kernel->size, &kernel->most);
        fs_grid_add(grid, FS_STYLE_WARN,
                    kernel->stubs ? fs_format(arena, "in %zu", kernel->stubs) : NULL);
    }
    for (size_t i = 0; i < targets; i++) {
        add_delivery(grid, &kernel->deliveries[i]);
        if (catalog->query->wants_reach)
            add_reach(grid, kernel->deliveries[i].route);
    }
    const char *file = grid->page->verbose ? kernel->file->place->path : fs_file_name(kernel->file);
    fs_grid_add(grid, FS_STYLE_PLAIN, catalog->files > 1 ? file : NULL);
    fs_grid_add(grid, kernel->may_be_launched ? FS_STYLE_PLAIN : FS_STYLE_DIM,
                launchers_text(grid->page, kernel));
    fs_grid_add(grid, FS_STYLE_BOLD, kernel->name);

    for (size_t i = 0; with_bodies && kernel->bodies.count > 1 && i < kernel->bodies.count; i++) {
        add_body_cells(grid, "  ", &kernel->bodies.items[i]);
        while (grid->cells.count % strlen(grid->alignment))
            fs_grid_add(grid, FS_STYLE_PLAIN, NULL);
    }
}

static void print_kernels(struct fs_page *page, const struct fs_catalog *catalog) {
    FS_AUTO_BUFFER struct fs_buffer alignment = {0};
    struct fs_grid grid = {.page = page, .indent = INDENT};
    FS_GRID_ROW(&grid, "Arch", "Code", "Registers", "Shared", "Local", "Stack", "Stub");
    fs_buffer_add(&alignment, "lrrrrrllll");
    FS_EACH(target, catalog->query->request.targets) {
        fs_grid_printf(&grid, "%s%s%s", target->name, target->driver.given ? "@" : "",
                       target->driver.given ? target->driver.name : "");
        if (catalog->query->wants_reach)
            fs_grid_add(&grid, FS_STYLE_PLAIN, "Reach");
        fs_buffer_add(&alignment, catalog->query->wants_reach ? "ll" : "l");
    }
    FS_GRID_ROW(&grid, "File", "Launched by", "Kernel");
    grid.alignment = fs_buffer_text(&alignment);

    size_t count = shown(page, catalog, catalog->kernels.count, USUAL_KERNELS);
    size_t rows = count;
    for (size_t i = 0; i < count; i++)
        rows += catalog->kernels.items[i]->bodies.count;
    for (size_t i = 0; i < count; i++)
        add_kernel_rows(&grid, catalog, catalog->kernels.items[i],
                        page->verbose || rows <= MOST_UNASKED_ROWS);
    print_with_names(&grid);
    if (count < catalog->kernels.count) {
        fs_page_print(page, FS_STYLE_DIM, "  and %zu more; --top, --filter and -v show others",
                      catalog->kernels.count - count);
        fs_page_break(page);
    }
}

/* A kernel that a target cannot run may lie far below the rows that are shown. */
static void print_shortfall(struct fs_page *page, const struct fs_catalog *catalog, size_t target) {
    static const char *const phrases[FS_GETS_CODE] = {
        [FS_GETS_NONE] = "with no image",
        [FS_GETS_REFUSED] = "in an image that the driver refuses",
        [FS_GETS_MISSING] = "missing from the picked image",
        [FS_GETS_UNKNOWN] = "in an image that cannot be read",
        [FS_GETS_STUB] = "with only a stub",
    };
    size_t counts[FS_GETS_CODE + 1] = {0};
    FS_EACH(kernel, catalog->kernels)
        counts[(*kernel)->deliveries[target].receipt]++;
    fs_page_print(page, FS_STYLE_PLAIN, "  %s gets code for %zu",
                  catalog->query->request.targets.items[target].label, counts[FS_GETS_CODE]);
    for (size_t i = 0; i < FS_COUNT(phrases); i++)
        if (counts[i])
            fs_page_print(page, FS_STYLE_PLAIN, "; %zu %s", counts[i], phrases[i]);
    fs_page_break(page);
}

static void print_reaches(struct fs_page *page, const struct fs_catalog *catalog, size_t target) {
    static const enum fs_reach order[] = {FS_REACH_REACHED, FS_REACH_AVOIDED, FS_REACH_UNUSED,
                                          FS_REACH_UNDECIDED};
    size_t reaches[FS_COUNT(order)] = {0};
    size_t doubts[FS_DOUBT_COUNT] = {0};
    FS_EACH(kernel, catalog->kernels) {
        const struct fs_route *route = (*kernel)->deliveries[target].route;
        reaches[route->reach]++;
        doubts[route->doubt] += route->reach == FS_REACH_UNDECIDED;
    }
    fs_strings counts = {0};
    for (size_t i = 0; i < FS_COUNT(order); i++)
        if (reaches[order[i]])
            *FS_PUSH(page->arena, counts) =
                fs_format(page->arena, "%zu %s", reaches[order[i]], fs_reach_name(order[i]));
    fs_page_line(page, "    %s", fs_enumerate(page->arena, counts, SIZE_MAX));
    for (enum fs_doubt doubt = 0; doubt < FS_DOUBT_COUNT; doubt++)
        if (doubts[doubt])
            fs_page_line(page, "      %zu %s: %s", doubts[doubt], fs_doubt_name(doubt),
                         fs_doubt_text(doubt));
}

static void print_summary(struct fs_page *page, const struct fs_catalog *catalog) {
    const struct fs_arch_total *total = &catalog->total;
    size_t targets = catalog->query->request.targets.count;
    fs_page_print(page, FS_STYLE_BOLD, "%s",
                  catalog->files > 1 ? fs_counted(page->arena, catalog->files, "file")
                                     : catalog->kernels.items[0]->file->place->path);
    fs_page_line(page, "  %s, %s of code",
                 fs_counted(page->arena, catalog->kernels.count, "kernel"),
                 fs_size_text(page->arena, total->size));
    for (size_t i = 0; i < targets; i++) {
        print_shortfall(page, catalog, i);
        if (catalog->query->wants_reach)
            print_reaches(page, catalog, i);
    }
    if (catalog->unlaunched_kernels)
        fs_page_line(page, "  Launched by nothing: %s, with %s of code (%u%%)",
                     fs_counted(page->arena, catalog->unlaunched_kernels, "kernel"),
                     fs_size_text(page->arena, catalog->unlaunched_size),
                     percent(catalog->unlaunched_size, total->size));
    if (targets)
        fs_page_line(page, "  Unused by these targets: %s of the %s that the images take (%u%%)",
                     fs_size_text(page->arena, total->unused_size),
                     fs_size_text(page->arena, total->stored_size),
                     percent(total->unused_size, total->stored_size));
}

void fs_kernels_text(struct fs_page *page, const void *subject) {
    const struct fs_catalog *catalog = subject;
    const struct fs_selection *selection = &catalog->query->selection;
    if (catalog->kernels.count)
        print_summary(page, catalog);
    else if (selection->archs.count)
        fs_page_line(page, "No kernel matches. The inputs have %s.",
                     fs_selectable_archs(page->arena, catalog->inventory));
    else
        fs_page_line(page, selection->patterns.count ? "No kernel matches." : "No kernels found.");
    if (catalog->closed_images)
        fs_page_line(page, "  Not listed: the kernels of %s (LTO IR, obfuscated or damaged)",
                     fs_counted(page->arena, catalog->closed_images, "image"));
    if (catalog->archs.count)
        print_archs(page, catalog);
    if (catalog->kernels.count) {
        print_templates(page, catalog);
        print_kernels(page, catalog);
    }
}

#include "report/formats/extract.h"

#include "report/json.h"

enum { USUAL_ROWS = 12, INDENT = 2 };

void fs_extraction_text(struct fs_page *page, const void *subject) {
    const struct fs_extraction *extraction = subject;
    size_t of_kind[FS_IMAGE_OTHER] = {0};
    uint64_t bytes = 0;
    FS_EACH(each, extraction->files) {
        of_kind[each->image->entry.kind]++;
        bytes += each->size;
    }
    size_t count = extraction->files.count;
    fs_strings kinds = {0};
    *FS_PUSH(page->arena, kinds) = fs_counted(page->arena, of_kind[FS_IMAGE_SASS], "cubin");
    *FS_PUSH(page->arena, kinds) = fs_counted(page->arena, of_kind[FS_IMAGE_PTX], "PTX file");
    if (of_kind[FS_IMAGE_TILE])
        *FS_PUSH(page->arena, kinds) =
            fs_counted(page->arena, of_kind[FS_IMAGE_TILE], "Tile IR file");
    if (count)
        fs_page_line(page, "Wrote %s to %s (%s)", fs_enumerate(page->arena, kinds, kinds.count),
                     extraction->folder, fs_size_text(page->arena, bytes));

    size_t rows = page->verbose ? count : FS_MIN(count, USUAL_ROWS);
    struct fs_grid grid = {page, "lrl", .indent = INDENT};
    FS_GRID_ROW(&grid, "File", "Size", "Source");
    for (size_t i = 0; i < rows; i++) {
        const struct fs_extracted *each = &extraction->files.items[i];
        FS_GRID_ROW(&grid, each->name, fs_size_text(page->arena, each->size),
                    each->unit->member ? each->unit->member : fs_unit_source(each->unit));
    }
    fs_grid_print(&grid);
    if (rows < count)
        fs_page_line(page, "  and %zu more; -v lists them", count - rows);
    if (extraction->closed_images)
        fs_page_line(page, "Left out: %s (LTO IR, obfuscated or of an unknown kind)",
                     fs_counted(page->arena, extraction->closed_images, "image"));
}

/* schema/extract.schema.json describes this. */
void fs_extraction_json(struct fs_page *page, const void *subject) {
    const struct fs_extraction *extraction = subject;
    fs_json_begin(page, "extract");
    fs_json_field(page, "folder", fs_json_text(extraction->folder));
    fs_json_field(page, "closed_images", json_integer((json_int_t)extraction->closed_images));
    fs_json_begin_array(page, "images");
    FS_EACH(each, extraction->files) {
        const struct fs_entry *entry = &each->image->entry;
        fs_json_item(page,
                     json_pack("{ss so sI sI ss ss sI}", "file", each->name, "path",
                               fs_json_text(each->file->place->path), "fatbin",
                               (json_int_t)each->unit->index, "offset", (json_int_t)entry->offset,
                               "kind", fs_image_kind_name(entry->kind), "arch",
                               FS_IMAGE_TEXT(entry), "size", (json_int_t)each->size));
    }
    fs_json_end_array(page);
    fs_json_errors(page, extraction->inventory);
    fs_json_end(page);
}

/* Sorts the files into products, each the user's own or a third party's. */
#include "judge/excuses/products.h"

#include "base/path.h"
#include "model/python_names.h"

/* Describes the file's product, and writes a key that all the files of that product share. */
static struct fs_product identify(const struct fs_judge *judge, const struct fs_file *file,
                                  struct fs_buffer *key) {
    const struct fs_request *request = judge->request;
    const struct fs_place *place = file->place;
    const struct fs_library *library = file->library;
    struct fs_product product = {.package = place->package,
                                 .is_third_party =
                                     fs_package_is_third_party(request, place->package)};
    bool is_own_framework = library && library->use == FS_USE_GUARDED &&
                            fs_package_is_named_as_own(request, place->package);
    bool is_part_of_package = product.is_third_party && place->package;
    if (library && !is_part_of_package && !is_own_framework) {
        fs_buffer_printf(key, "%s in %.*s", library->name,
                         (int)(fs_path_end(place->path, 1) - place->path), place->path);
        return (struct fs_product){library->name, .is_third_party = true};
    }
    fs_strings inputs = judge->inventory->arguments;
    if (place->package) {
        product.name = place->package->name;
        fs_buffer_printf(key, "package %p", (const void *)place->package);
    } else {
        product.name = place->argument < inputs.count ? inputs.items[place->argument] : place->path;
        fs_buffer_printf(key, "input %zu", place->argument);
    }
    return product;
}

void fs_find_products(const struct fs_judge *judge) {
    struct fs_report *report = judge->report;
    FS_AUTO_MAP struct fs_map by_key = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    FS_EACH(file, report->files) {
        key.size = 0;
        struct fs_product described = identify(judge, file->file, &key);
        void **slot = fs_map_slot(&by_key, fs_buffer_span(&key));
        struct fs_product *product = *slot;
        if (!product) {
            *FS_PUSH(judge->arena, report->products) = *slot = product =
                FS_NEW(judge->arena, struct fs_product, 1);
            *product = described;
            product->results =
                FS_NEW(judge->arena, struct fs_product_result, report->targets.count);
        }
        *FS_PUSH(judge->arena, product->files) = file;
        file->product = product;
        judge->profiles[file->file->index].is_third_party = product->is_third_party;
    }
}

fs_strings fs_unknown_own_packages(struct fs_arena *arena, const struct fs_report *report) {
    fs_strings unknown = {0};
    FS_EACH(name, report->request->own_packages) {
        bool is_known = false;
        FS_EACH(package, report->inventory.packages)
            is_known = is_known || fs_same_package_name((*package)->name, *name);
        if (!is_known)
            *FS_PUSH(arena, unknown) = *name;
    }
    return unknown;
}

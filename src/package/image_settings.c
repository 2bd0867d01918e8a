#include "package/image_settings.h"

#include "base/limits.h"
#include "base/map.h"

#define LOADER_FILE_NAME "ld.so.conf"
#define APPTAINER_SETTINGS ".singularity.d/env/"

static int order_by_path(const void *a, const void *b) {
    return strcmp(((const struct fs_setting_file *)a)->path,
                  ((const struct fs_setting_file *)b)->path);
}

void fs_image_keep_loader_files(struct fs_node *image, fs_paths layers) {
    struct fs_input *input = image->input;
    struct fs_arena *arena = input->walk->arena;
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_EACH(layer, layers)
        FS_EACH(entry, fs_node_at(layer->place)->entries) {
            if (input->budget.overdrawn)
                return;
            if (!fs_span_starts(fs_span_of(entry->name), FS_LITERAL("etc/" LOADER_FILE_NAME)) ||
                !fs_map_add(&seen, fs_span_of(entry->name)))
                continue;
            const struct fs_node *file =
                fs_node_at(fs_tree_lookup(image->contents, entry->name, &input->budget));
            if (file && file->text.data &&
                fs_budget_spend(&input->budget, FS_COST_NAME_BYTES, file->text.size))
                *FS_PUSH(arena, image->contents->loader_files) =
                    (struct fs_setting_file){fs_format(arena, "/%s", entry->name),
                                             fs_copy_n(arena, file->text.data, file->text.size)};
        }
    FS_SORT(image->contents->loader_files, order_by_path);
}

bool fs_image_keeps_setting(const char *path) {
    return strstr(path, LOADER_FILE_NAME) ||
           fs_span_starts(fs_span_of(path), FS_LITERAL(APPTAINER_SETTINGS));
}

/* Reads the ways in which images set it: /a:$LD_LIBRARY_PATH, and "${LD_LIBRARY_PATH:-"/a"}". */
static const char *assigned_path(struct fs_arena *arena, struct fs_span value, const char *before) {
    FS_AUTO_BUFFER struct fs_buffer path = {0};
    while (value.size && !strchr(" \t;#", fs_span_u8(value, 0)) &&
           path.size < FS_LIMIT_NAME_BYTES) {
        if (fs_take_literal(&value, "${LD_LIBRARY_PATH:-")) {
            if (*before)
                fs_take_until(&value, "}");
            fs_buffer_add(&path, before);
        } else if (fs_take_literal(&value, "${LD_LIBRARY_PATH}") ||
                   fs_take_literal(&value, "$LD_LIBRARY_PATH")) {
            fs_buffer_add(&path, before);
        } else {
            if (!strchr("\"'}", fs_span_u8(value, 0)))
                fs_buffer_append(&path, fs_span_first(value, 1));
            value = fs_span_from(value, 1);
        }
    }
    return fs_buffer_copy(&path, arena);
}

/* Apptainer runs the scripts in the order of their names, which is also SquashFS's order. */
void fs_image_read_settings(struct fs_node *image) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const char *path = "";
    FS_EACH(entry, image->entries) {
        if (!entry->place ||
            !fs_span_starts(fs_span_of(entry->name), FS_LITERAL(APPTAINER_SETTINGS)))
            continue;
        for (struct fs_span text = fs_node_at(entry->place)->text; text.size;) {
            struct fs_span line = fs_take_until(&text, "\n");
            while (fs_take_literal(&line, " ") || fs_take_literal(&line, "\t") ||
                   fs_take_literal(&line, "export "))
                continue;
            if (fs_take_literal(&line, "LD_LIBRARY_PATH=") &&
                fs_budget_spend(&image->input->budget, FS_COST_NAME_BYTES,
                                strlen(path) + line.size))
                path = assigned_path(&scratch, line, path);
        }
    }
    struct fs_arena *arena = image->input->walk->arena;
    if (*path)
        *FS_PUSH(arena, image->contents->environment) =
            fs_format(arena, "LD_LIBRARY_PATH=%s", path);
    fs_image_keep_loader_files(image, (fs_paths){&(struct fs_path){.place = &image->place}, 1, 1});
}

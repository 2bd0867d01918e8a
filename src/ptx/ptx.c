#include "ptx/ptx.h"

#include "base/chunk.h"
#include "base/limits.h"
#include "ptx/calls.h"
#include "ptx/features.h"
#include "ptx/header.h"
#include "ptx/stubs.h"

#include <ctype.h>

static bool read_items(struct fs_ptx_parse *parse, struct fs_error *error) {
    struct fs_ptx_lexer *lexer = &parse->lexer;
    for (;;) {
        struct fs_ptx_lexer before = *lexer;
        enum fs_ptx_item item = fs_ptx_read_item(parse);
        if (item == FS_PTX_ITEM_NONE)
            return true;
        if (item == FS_PTX_ITEM_CUT)
            return FS_DAMAGED(error, "the PTX is cut short: what begins on line %zu has no end",
                              fs_ptx_line(lexer->text, fs_ptx_offset(lexer, fs_ptx_peek(&before))));
        size_t functions = parse->functions.count + parse->declared.count + parse->aliases.count;
        if (!fs_within_limit(functions, FS_LIMIT_SYMBOLS, "functions in PTX", error))
            return false;
    }
}

static bool report_kernels(struct fs_ptx_parse *parse, const struct fs_module_reader *reader,
                           struct fs_error *error) {
    FS_AUTO_MAP struct fs_map callees = {0};
    FS_EACH(function, parse->functions) {
        if (!fs_within_limit(function->name.size, FS_LIMIT_NAME_BYTES, "bytes in a name", error))
            return false;
        if (!function->is_kernel)
            *fs_map_slot(&callees, function->name) = function;
    }
    FS_EACH(function, parse->functions) {
        if (!function->is_kernel || !reader->on_kernel)
            continue;
        struct fs_body body = fs_ptx_body_of(function, &callees, &parse->refusals);
        reader->on_kernel(reader->context, function->name, &body);
    }
    return true;
}

static size_t first_non_ascii_line(struct fs_span text) {
    fs_chunk all = {0};
    for (size_t i = 0; i < text.size; i += sizeof all)
        all |= fs_chunk_at(text, i);
    if (!fs_chunk_bits(all))
        return 0;
    size_t at = 0;
    while (isascii(fs_span_u8(text, at)))
        at++;
    return fs_ptx_line(text, at);
}

bool fs_ptx_read(struct fs_span text, const struct fs_module_reader *reader,
                 struct fs_module *module, struct fs_error *error) {
    *module = (struct fs_module){0};
    text = fs_span_string(text, 0);
    if (!fs_within_limit(text.size, FS_LIMIT_IMAGE_BYTES, "bytes of PTX", error))
        return false;
    __attribute__((cleanup(fs_ptx_parse_deinit))) struct fs_ptx_parse parse = {
        .lexer.text = text, .module = module, .arena = reader->arena};
    if (!fs_ptx_read_version(&parse.lexer, &module->ptx_version))
        return FS_DAMAGED(error, "not PTX: it does not begin with .version and a number");
    if (!fs_ptx_read_header(&parse))
        return FS_DAMAGED(error, "the PTX is cut short in its header");
    if (!reader->skips_instructions && !reader->was_assembled)
        fs_ptx_features_begin(&parse);
    if (!read_items(&parse, error))
        return false;
    if (parse.debug_option.size && !fs_span_has(text, FS_LITERAL("@@DWARF")))
        fs_ptx_refuse(&parse, parse.debug_option, ".target says debug, but there is no debug data");
    if (!reader->skips_instructions)
        fs_ptx_find_outside_calls(&parse);
    fs_ptx_find_launched(&parse);
    module->non_ascii_line = first_non_ascii_line(text);
    return report_kernels(&parse, reader, error);
}

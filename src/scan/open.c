/* Decompresses and parses images, and gives each unit one list of its kernels. */
#include "base/limits.h"
#include "base/map.h"
#include "cubin/cubin.h"
#include "cuda/kernel_names.h"
#include "fatbin/fatbin.h"
#include "ptx/ptx.h"
#include "scan/part.h"
#include "tile/tile.h"

/* Less work than this is done before a thread has started. */
#define WORTH_SHARING_BYTES FS_MIB
/* A kernel can be declared in a dozen bytes, but its records outlive the image. */
#define KERNEL_COST_BYTES FS_KIB
#define LARGE_IMAGE_BYTES (4 * FS_MIB)

/* One image being opened. Its kernels' symbols are kept only until the unit has taken them. */
struct opened {
    struct fs_image *image;
    struct fs_buffer symbols; /* each ends in a NUL */
    struct fs_buffer bodies;  /* an fs_body for each */
};

/* One payload to decompress, with the images that are wanted from it. */
struct payload {
    size_t first, count; /* in the round's images */
};

struct round {
    struct fs_part *part;
    struct fs_unit *unit;
    FS_ARRAY(struct opened) images;
    FS_ARRAY(struct payload) payloads;
};

static void collect_kernel(void *context, struct fs_span symbol, const struct fs_body *body) {
    struct opened *opened = context;
    fs_buffer_append(&opened->symbols, fs_span_string(symbol, 0));
    fs_buffer_append(&opened->symbols, FS_LITERAL("\0"));
    fs_buffer_append(&opened->bodies, FS_KEY(*body));
}

static void ignore_kernel(void *context, struct fs_span symbol, const struct fs_body *body) {
    (void)context, (void)symbol, (void)body;
}

static bool parse(enum fs_image_kind kind, struct fs_span bytes,
                  const struct fs_module_reader *reader, struct fs_module *module,
                  struct fs_error *error) {
    if (kind == FS_IMAGE_TILE)
        return fs_tile_read(bytes, reader, module, error);
    return (kind == FS_IMAGE_SASS ? fs_cubin_read : fs_ptx_read)(bytes, reader, module, error);
}

bool fs_bare_unit_read(struct fs_arena *arena, enum fs_image_kind kind, struct fs_span bytes,
                       uint64_t offset, struct fs_unit *unit, struct fs_error *error) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_module_reader reader = {.arena = &scratch, .on_kernel = ignore_kernel};
    struct fs_module module = {0};
    if (!parse(kind, bytes, &reader, &module, error))
        return false;
    *unit = (struct fs_unit){.offset = offset, .size = bytes.size, .bare = true};
    FS_PUSH(arena, unit->images)->entry = (struct fs_entry){
        .offset = offset,
        .payload_offset = offset,
        .stored_size = bytes.size,
        .size = bytes.size,
        .kind = kind,
        .arch = module.arch,
        .ptx_version = module.ptx_version,
        .tile_version = module.tile_version,
    };
    return true;
}

static fs_strings symbols_of(const struct opened *opened, struct fs_arena *arena) {
    fs_strings symbols = {0};
    for (struct fs_span rest = fs_buffer_span(&opened->symbols); rest.size;) {
        *FS_PUSH(arena, symbols) = (const char *)rest.data;
        rest = fs_span_from(rest, fs_span_string(rest, 0).size + 1);
    }
    return symbols;
}

static bool within_expansion_limit(struct fs_part *part, const struct fs_entry *entry,
                                   struct fs_error *error) {
    if (!fs_within_limit(FS_MAX(entry->size, entry->stored_size), FS_LIMIT_IMAGE_BYTES,
                         "bytes in an image", error))
        return false;
    struct fs_budget *budget = part->file->place->budget;
    return fs_budget_admits(budget, FS_COST_IMAGE_BYTES, entry->size, error) &&
           (fs_budget_spend(budget, FS_COST_IMAGE_BYTES, entry->size) ||
            fs_budget_holds(budget, error));
}

static void record_problem(struct fs_part *part, struct opened *opened, struct fs_error error,
                           bool still_packed) {
    const struct fs_entry *entry = &opened->image->entry;
    fs_error_place(&error, "%s at 0x%" PRIx64, FS_IMAGE_TEXT(entry), entry->offset);
    *opened->image->content =
        (struct fs_content){.problem = {error.cause, fs_copy(part->arena, error.message)},
                            .still_packed = still_packed};
    opened->symbols.size = 0;
}

/* Such SASS was made from the PTX, so ptxas has checked every instruction. */
static bool has_sass_of_same_arch(const struct fs_unit *unit, const struct fs_image *image) {
    if (image->entry.kind == FS_IMAGE_PTX)
        FS_EACH(other, unit->images)
            if (other->entry.kind == FS_IMAGE_SASS &&
                !fs_arch_order(other->entry.arch, image->entry.arch))
                return true;
    return false;
}

static void parse_image(const struct round *round, struct opened *opened, struct fs_span bytes) {
    struct fs_part *part = round->part;
    const struct fs_opening *opening = &part->options->opening;
    struct fs_image *image = opened->image;
    struct fs_module_reader reader = {.arena = part->arena,
                                      .wants_resources = opening->wants_resources,
                                      .skips_instructions = opening->skips_instructions,
                                      .was_assembled = has_sass_of_same_arch(round->unit, image),
                                      .on_kernel = collect_kernel,
                                      .context = opened};
    struct fs_error error;
    if (!parse(image->entry.kind, bytes, &reader, &image->content->module, &error)) {
        record_problem(part, opened, error, false);
    } else if (opening->on_image) {
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        opening->on_image(opening->context, part->file, round->unit, image, bytes,
                          symbols_of(opened, &scratch));
    }
    fs_budget_spend(part->file->place->budget, FS_COST_IMAGE_BYTES,
                    opened->bodies.size / sizeof(struct fs_body) * KERNEL_COST_BYTES);
}

static void open_payload(void *context, size_t index) {
    const struct round *round = context;
    struct fs_part *part = round->part;
    const struct payload *payload = &round->payloads.items[index];
    struct opened *images = &round->images.items[payload->first];
    struct fs_entry carrier = fs_entry_carrier(&images->image->entry);

    /* In a package, unpacking keeps the other threads busy, so taking turns costs little. */
    bool takes_turns = part->file->place->tree && carrier.size > LARGE_IMAGE_BYTES;
    struct fs_buffer expanded = (takes_turns ? fs_pool_borrow_scarce : fs_pool_borrow)(part->pool);
    struct fs_buffer stored = takes_turns ? (struct fs_buffer){0} : fs_pool_borrow(part->pool);
    struct fs_span bytes;
    struct fs_error error;
    bool unpacked = within_expansion_limit(part, &carrier, &error) &&
                    fs_source_read(part->source, carrier.payload_offset, carrier.stored_size,
                                   carrier.compression ? &stored : &expanded, &bytes, &error) &&
                    fs_entry_decompress(&carrier, bytes, &expanded, &bytes, &error);
    for (struct opened *opened = images; opened < images + payload->count; opened++) {
        opened->image->content = FS_NEW(part->arena, struct fs_content, 1);
        if (unpacked)
            parse_image(round, opened, fs_entry_image(&opened->image->entry, bytes));
        else
            record_problem(part, opened, error, true);
    }
    if (takes_turns) {
        fs_buffer_deinit(&stored);
        fs_pool_return_scarce(part->pool, &expanded);
    } else {
        fs_pool_return(part->pool, &stored);
        fs_pool_return(part->pool, &expanded);
    }
}

static int order_definitions(const void *a, const void *b) {
    return FS_ORDER(((const struct fs_definition *)a)->kernel,
                    ((const struct fs_definition *)b)->kernel);
}

/* `known` maps a symbol to its kernel's index. */
static void take_kernels(struct round *round, struct opened *opened, struct fs_map *known,
                         struct fs_arena *scratch) {
    struct fs_arena *arena = round->part->arena;
    struct fs_content *content = opened->image->content;
    fs_strings symbols = symbols_of(opened, scratch);
    uint32_t *indexes = FS_NEW(scratch, uint32_t, symbols.count);
    content->definitions.items = FS_NEW(arena, struct fs_definition, symbols.count);
    content->definitions.count = symbols.count;
    for (size_t i = 0; i < symbols.count; i++) {
        void **slot = fs_map_slot(known, fs_span_of(symbols.items[i]));
        if (!*slot) {
            indexes[i] = (uint32_t)round->unit->kernels.count;
            *slot = &indexes[i];
            *FS_PUSH(arena, round->unit->kernels) = (struct fs_kernel){
                fs_copy(arena, symbols.items[i]), .is_probe = fs_kernel_is_probe(symbols.items[i])};
        }
        struct fs_definition *definition = &content->definitions.items[i];
        definition->kernel = *(const uint32_t *)*slot;
        memcpy(&definition->body, opened->bodies.data + i * sizeof definition->body,
               sizeof definition->body);
    }
    FS_SORT(content->definitions, order_definitions);
    fs_buffer_deinit(&opened->symbols);
    fs_buffer_deinit(&opened->bodies);
}

void fs_choose_all(const void *context, const struct fs_file *file, const struct fs_unit *unit,
                   bool *wanted) {
    (void)context, (void)file;
    memset(wanted, true, unit->images.count);
}

/* Chooses the next images, and gives their size. */
static uint64_t start_round(struct round *round, struct fs_arena *scratch) {
    const struct fs_opening *opening = &round->part->options->opening;
    uint64_t bytes = 0;
    bool *wanted = FS_NEW(scratch, bool, round->unit->images.count);
    opening->choose(opening->context, round->part->file, round->unit, wanted);
    round->images.count = round->payloads.count = 0;
    const struct fs_entry *previous = NULL;
    FS_EACH(image, round->unit->images) {
        if (!wanted[image - round->unit->images.items] || image->content ||
            !fs_image_can_open(image))
            continue;
        if (!previous || previous->payload_offset != image->entry.payload_offset)
            *FS_PUSH(scratch, round->payloads) = (struct payload){.first = round->images.count};
        round->payloads.items[round->payloads.count - 1].count++;
        previous = &image->entry;
        *FS_PUSH(scratch, round->images) = (struct opened){.image = image};
        bytes += FS_MIN(image->entry.size, FS_LIMIT_IMAGE_BYTES);
    }
    return bytes;
}

void fs_unit_open(struct fs_part *part, struct fs_unit *unit) {
    if (!part->options->opening.choose)
        return;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_MAP struct fs_map known = {0};
    struct round round = {.part = part, .unit = unit};
    uint64_t bytes = start_round(&round, &scratch);
    for (uint32_t i = 0; round.images.count && i < unit->kernels.count; i++)
        *fs_map_slot(&known, fs_span_of(unit->kernels.items[i].symbol)) =
            memcpy(FS_NEW(&scratch, uint32_t, 1), &i, sizeof i);
    for (; round.images.count; bytes = start_round(&round, &scratch)) {
        fs_pool_for(bytes > WORTH_SHARING_BYTES ? part->pool : NULL, round.payloads.count,
                    open_payload, &round);
        FS_EACH(opened, round.images)
            take_kernels(&round, opened, &known, &scratch);
    }
}

struct queue {
    struct fs_part *part;
    FS_ARRAY(struct fs_unit *) units;
};

static void open_queued(void *context, size_t index) {
    const struct queue *queue = context;
    fs_unit_open(queue->part, queue->units.items[index]);
}

static int order_largest_first(const void *a, const void *b) {
    return FS_ORDER((*(struct fs_unit *const *)b)->size, (*(struct fs_unit *const *)a)->size);
}

static bool shows_content(const struct fs_unit *unit) {
    FS_EACH(image, unit->images)
        if (image->content && !fs_image_is_known_empty(image))
            return true;
    return false;
}

/* Whether a file has any code that matters must not depend on which images the targets picked. */
static void open_until_content(struct fs_part part) {
    FS_EACH(unit, part.file->units)
        if (shows_content(unit))
            return;
    struct fs_scan_options options = *part.options;
    options.opening.choose = fs_choose_all;
    part.options = &options;
    FS_EACH(unit, part.file->units) {
        fs_unit_open(&part, unit);
        if (shows_content(unit))
            return;
    }
}

void fs_units_open(struct fs_part *part) {
    if (!part->options->opening.choose)
        return;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct queue queue = {.part = part};
    uint64_t bytes = 0;
    FS_EACH(unit, part->file->units) {
        *FS_PUSH(&scratch, queue.units) = unit;
        bytes += unit->size;
    }
    /* No thread is then left alone with a large unit at the end, and buffers seldom grow. */
    FS_SORT(queue.units, order_largest_first);
    fs_pool_for(bytes > WORTH_SHARING_BYTES ? part->pool : NULL, queue.units.count, open_queued,
                &queue);
    if (part->options->reads_host_code)
        open_until_content(*part);
}

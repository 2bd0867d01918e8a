/* Picks the reader for a file, and merges the entries that it finds into targets. */
#include "fleet/fleet.h"

#include "base/limits.h"
#include "base/text.h"
#include "fleet/host_list.h"
#include "fleet/reader.h"
#include "fleet/spellings.h"

#include <stdlib.h>

/* A short list such as n[0-99999] names many machines, so repeats count toward this limit too. */
#define MOST_HOSTS UINT64_C(1000000)

enum { MOST_FAULTS = 10, MOST_REFUSED_ROWS = 1000 };

static void reader_deinit(struct fs_fleet_reader *reader) {
    fs_name_cache_deinit(&reader->cache);
    fs_map_deinit(&reader->resolved);
    fs_arena_deinit(&reader->scratch);
}

void fs_fleet_deinit(struct fs_fleet *fleet) {
    fs_map_deinit(&fleet->indexes);
    fs_map_deinit(&fleet->placed_hosts);
}

/* 86 for "8.6", or 0 if it is no capability. A spreadsheet writes 9.0 as 9 or as 9,00. */
static int capability_in(struct fs_arena *arena, const char *cell) {
    char *text = fs_replace(arena, cell ?: "", ',', ".");
    char *end = NULL;
    double number = strtod(text, &end);
    /* From 20 on, a whole number is the usual spelling of a capability: 86. */
    if (!*end && number >= 1 && number < 20) {
        int hundredths = (int)(number * 100 + 0.5);
        text = hundredths % 10 ? text : fs_copy(arena, FS_CAPABILITY_TEXT(hundredths / 10));
    }
    struct fs_arch arch;
    return fs_capability_named(text, &arch) ? arch.sm : 0;
}

/* A spreadsheet may write a decimal comma, or the branch 535 as 535.0. */
static const char *driver_in(struct fs_arena *arena, const char *cell) {
    char *text = fs_replace(arena, cell, ',', ".");
    if (fs_cell_matches("[0-9][0-9][0-9].0", text))
        *strchr(text, '.') = 0;
    return text;
}

/* The capability settles a name that the tables lack, or that was sold on several chips. */
static bool resolve_model(struct fs_fleet_reader *reader, const char *name, int sm,
                          bool capability_wins, const char *driver, fs_targets *targets) {
    struct fs_arena *arena = reader->fleet->arena;
    fs_models models = fs_cached_models(&reader->cache, name);
    struct fs_target target = {.name = fs_copy(arena, name), .sm = sm};
    target.gpu = fs_model_with_capability(models, sm);
    const struct fs_architecture *row = fs_architecture_find(sm);
    if (!row && sm > 2 * FS_NEWEST(fs_architectures)->sm)
        return FS_FAIL(reader->error, FS_CAUSE_USAGE, "%s is no GPU's capability",
                       FS_CAPABILITY_TEXT(sm));
    if (!capability_wins && models.count && !target.gpu &&
        !(row && fs_lists_sm(models.items[0]->sms, row->same_as)))
        return FS_FAIL(reader->error, FS_CAUSE_USAGE, "the capability %s contradicts the name: %s",
                       FS_CAPABILITY_TEXT(sm), fs_model_text(arena, models.items[0]));
    if (!fs_target_complete(arena, &target, driver, reader->error))
        return false;
    *FS_PUSH(arena, *targets) = target;
    return true;
}

static bool refuse_missing_driver(const struct fs_fleet_reader *reader) {
    return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                   "the driver is missing; fill it in, or give --driver for such rows");
}

/* For a row without a capability. "Tesla" is also the family of 2007, which no fleet means. */
static bool resolve_name(struct fs_fleet_reader *reader, const struct fs_fleet_entry *entry,
                         const char *name, const char *driver, fs_targets *targets) {
    struct fs_arena *scratch = &reader->scratch;
    const char *model = fs_copy_n(scratch, name, strcspn(name, "@"));
    if (fs_is_brand_alone(model))
        return FS_FAIL(reader->error, FS_CAUSE_USAGE,
                       "'%.80s' names no model; write the model, such as V100, or its capability",
                       model);
    bool may_be_loose =
        !entry->is_list && !fs_cell_is_figure(model) && !fs_cell_names_gpu(&reader->cache, model);
    fs_models models = may_be_loose ? fs_models_spelled_loosely(scratch, model) : (fs_models){0};
    if (!models.count)
        return fs_targets_parse(reader->fleet->arena, name, driver, targets, reader->error);
    const char *own_driver = name[strlen(model)] ? name + strlen(model) + 1 : NULL;
    return fs_targets_add_model(reader->fleet->arena, fs_copy(reader->fleet->arena, model), models,
                                own_driver ?: driver, targets, reader->error);
}

static bool resolve(struct fs_fleet_reader *reader, const struct fs_fleet_entry *entry,
                    fs_targets *targets) {
    struct fs_fleet *fleet = reader->fleet;
    const char *driver = fleet->driver;
    const char *name = !entry->name || fs_cell_is_missing(entry->name) ? "" : entry->name;
    int sm = capability_in(&reader->scratch, entry->capability);
    if (!sm && !*name)
        return FS_FAIL(reader->error, FS_CAUSE_USAGE, "the row has no GPU name or capability");
    if (!fs_cell_is_missing(entry->driver))
        driver = driver_in(&reader->scratch, entry->driver);
    else if (entry->driver && !driver && !strchr(name, '@'))
        return refuse_missing_driver(reader);
    if (sm && !strchr(name, '@'))
        return resolve_model(reader, *name ? name : FS_CAPABILITY_TEXT(sm), sm,
                             entry->capability_wins, driver, targets);
    return resolve_name(reader, entry, name, driver, targets);
}

static bool merge(struct fs_fleet_reader *reader, const struct fs_target *target,
                  fs_strings hosts) {
    struct fs_fleet *fleet = reader->fleet;
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    fs_buffer_printf(&key, "%s\n%.1s\n%s\n%d\n%d", target->label, &target->suffix,
                     target->driver.name, target->driver.given, target->machine);
    void **slot = fs_map_slot(&fleet->indexes, fs_buffer_span(&key));
    if (!*slot) {
        size_t *index = *slot = FS_NEW(fleet->arena, size_t, 1);
        *index = fleet->targets.count;
        *FS_PUSH(fleet->arena, fleet->targets) = *target;
    }
    size_t index = *(size_t *)*slot;
    FS_EACH(host, hosts) {
        key.size = 0;
        fs_buffer_printf(&key, "%zu %s", index, *host);
        if (fs_map_add(&fleet->placed_hosts, fs_buffer_span(&key)))
            *FS_PUSH(fleet->arena, fleet->targets.items[index].hosts) =
                fs_copy(fleet->arena, *host);
    }
    fleet->hosts_named += hosts.count;
    return fs_within_limit(fleet->hosts_named, MOST_HOSTS, "machines named in a fleet",
                           reader->error) &&
           fs_within_limit(fleet->targets.count, FS_LIMIT_FLEET_TARGETS,
                           "pairs of GPU and driver in a fleet", reader->error);
}

static void note_driver(struct fs_fleet_reader *reader, const struct fs_fleet_entry *entry) {
    bool lacks_one = fs_cell_is_missing(entry->driver) && !strchr(entry->name ?: "", '@');
    reader->fleet->driver_used |= lacks_one;
    if (entry->expects_driver && lacks_one)
        *FS_PUSH(&reader->scratch, reader->places_without_driver) = reader->place;
    reader->has_drivers |= entry->expects_driver && !fs_cell_is_missing(entry->driver);
}

bool fs_fleet_add(struct fs_fleet_reader *reader, const struct fs_fleet_entry *entry) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    const char *key = fs_format(&scratch, "%d%s\n%s\n%s", entry->is_list, entry->name ?: "",
                                entry->capability ?: "", entry->driver ?: "\n");
    fs_targets *targets = fs_map_get(&reader->resolved, fs_span_of(key));
    if (!targets) {
        targets = FS_NEW(&reader->scratch, fs_targets, 1);
        if (!resolve(reader, entry, targets))
            return false;
        *fs_map_slot(&reader->resolved, fs_span_of(key)) = targets;
    }
    note_driver(reader, entry);
    fs_strings hosts = {0};
    if (!fs_host_list_expand(&scratch, entry->host ?: "", &hosts, reader->error))
        return false;
    FS_EACH(each, *targets) {
        struct fs_target target = *each;
        target.machine = entry->machine ?: target.machine;
        if (!merge(reader, &target, hosts))
            return false;
    }
    return true;
}

bool fs_fleet_refuse_row(struct fs_fleet_reader *reader) {
    struct fs_fleet *fleet = reader->fleet;
    if (reader->error->cause != FS_CAUSE_USAGE)
        return false;
    struct fs_fleet_fault *fault = NULL;
    FS_EACH(known, fleet->faults)
        fault = strcmp(known->cause, reader->error->message) == 0 ? known : fault;
    if (!fault) {
        fault = FS_PUSH(fleet->arena, fleet->faults);
        fault->cause = fs_copy(fleet->arena, reader->error->message);
    }
    if (!fault->places.count || strcmp(*FS_NEWEST(fault->places), reader->place) != 0)
        *FS_PUSH(fleet->arena, fault->places) = fs_copy(fleet->arena, reader->place);
    return ++reader->refused_rows < MOST_REFUSED_ROWS && fleet->faults.count < MOST_FAULTS;
}

void fs_fleet_note(struct fs_fleet_reader *reader, const char *text) {
    *FS_PUSH(reader->fleet->arena, *reader->notes) = fs_copy(reader->fleet->arena, text);
}

void fs_fleet_at_line(struct fs_fleet_reader *reader, size_t line) {
    reader->place = fs_format(&reader->scratch, "line %zu", line);
}

static bool read_text(struct fs_fleet_reader *reader, struct fs_span text) {
    bool is_kubernetes = fs_is_kubernetes_fleet(text);
    if (!is_kubernetes &&
        !fs_within_limit(text.size, FS_LIMIT_TEXT_BYTES, "bytes of text", reader->error))
        return false;
    if (!is_kubernetes && !fs_is_slurm_fleet(text))
        return fs_table_fleet_read(reader, text);
    if (!(is_kubernetes ? fs_kubernetes_fleet_read(reader, text)
                        : fs_slurm_fleet_read(reader, text)))
        return false;
    if (reader->places_without_driver.count && !reader->has_drivers && !reader->fleet->driver)
        fs_fleet_note(reader,
                      "it names no driver, so the newest is assumed; --driver gives the real one");
    return true;
}

/* Where other rows have a driver, one without must not get the newest in silence. */
static void refuse_rows_without_driver(struct fs_fleet_reader *reader) {
    if (!reader->has_drivers || reader->fleet->driver)
        return;
    FS_EACH(place, reader->places_without_driver) {
        reader->place = *place;
        refuse_missing_driver(reader);
        if (!fs_fleet_refuse_row(reader))
            return;
    }
}

bool fs_fleet_read(struct fs_fleet *fleet, struct fs_span bytes, fs_strings *notes,
                   struct fs_error *error) {
    __attribute__((cleanup(reader_deinit))) struct fs_fleet_reader reader = {
        .fleet = fleet, .notes = notes, .error = error};
    reader.cache.arena = &reader.scratch;
    FS_AUTO_BUFFER struct fs_buffer text = {0};
    if (!fs_sheet_decode(&reader.scratch, bytes, &text, error))
        return false;
    bool is_read = read_text(&reader, fs_buffer_span(&text));
    if (is_read)
        refuse_rows_without_driver(&reader);
    if (fleet->faults.count)
        return FS_FAIL(error, FS_CAUSE_USAGE, "%s: %s", fleet->faults.items->places.items[0],
                       fleet->faults.items->cause);
    if (!is_read)
        return reader.place && FS_FAIL_AT(error, "%s", reader.place);
    return reader.resolved.root || FS_FAIL(error, FS_CAUSE_USAGE, "it lists no GPU");
}

/* What the readers of the kinds of fleet file share. */
#ifndef FS_FLEET_READER_H
#define FS_FLEET_READER_H

#include "fleet/columns.h"
#include "fleet/fleet.h"

struct fs_fleet_reader {
    struct fs_fleet *fleet;
    struct fs_arena scratch;
    struct fs_name_cache cache;
    struct fs_map resolved;           /* the text of an entry, to its fs_targets */
    const char *place;                /* of the row in hand: "line 3", "node a" */
    fs_strings places_without_driver; /* of the entries that expect a driver and have none */
    size_t refused_rows;
    bool has_drivers; /* some entry that expects a driver has one */
    fs_strings *notes;
    struct fs_error *error;
};

/* Adds the GPUs of one row to the fleet. Its host may be a list, such as "gpu[01-04],big". */
bool fs_fleet_add(struct fs_fleet_reader *reader, const struct fs_fleet_entry *entry);

/*
 * Records the reader's error as the fault of the row in hand. Gives whether to go on with the next
 * row, which is not so after a limit, or after so many faults that the file must be something else.
 */
bool fs_fleet_refuse_row(struct fs_fleet_reader *reader);

/* Adds a remark for the user. Quote any text from the file, so that a caller can withhold it. */
void fs_fleet_note(struct fs_fleet_reader *reader, const char *text);

/* Sets the reader's place. */
void fs_fleet_at_line(struct fs_fleet_reader *reader, size_t line);

/* Each kind's test and reader, for decoded text. A reader that fails leaves the place set. */
bool fs_is_kubernetes_fleet(struct fs_span text);
bool fs_kubernetes_fleet_read(struct fs_fleet_reader *reader, struct fs_span text);
bool fs_is_slurm_fleet(struct fs_span text);
bool fs_slurm_fleet_read(struct fs_fleet_reader *reader, struct fs_span text);
bool fs_table_fleet_read(struct fs_fleet_reader *reader, struct fs_span text);

#endif

/* Fleet files: tables from nvidia-smi, Kubernetes or Slurm, or one target a line. */
#ifndef FS_FLEET_FLEET_H
#define FS_FLEET_FLEET_H

#include "base/map.h"
#include "cuda/target.h"

/* The rows that cannot be understood for one cause. */
struct fs_fleet_fault {
    const char *cause;
    fs_strings places; /* "line 3", "node a" */
};
typedef FS_ARRAY(struct fs_fleet_fault) fs_fleet_faults;

/* Set the arena and the driver, and read any number of files into it. */
struct fs_fleet {
    struct fs_arena *arena;
    const char *driver; /* for rows that have none; may be NULL */
    fs_targets targets; /* one for each GPU and driver, in the order first met, with its hosts */
    bool driver_used;   /* some row had none */
    size_t hosts_named;
    fs_fleet_faults faults; /* of the file that failed; empty if no row was at fault */
    struct fs_map indexes, placed_hosts;
};
void fs_fleet_deinit(struct fs_fleet *fleet);
#define FS_AUTO_FLEET __attribute__((cleanup(fs_fleet_deinit)))

/*
 * A row that cannot be understood is an error. `error` tells of the first, and the fleet's `faults`
 * of the others too. `notes` gets what the user should be told, such as the titles and totals that
 * were passed over.
 */
bool fs_fleet_read(struct fs_fleet *fleet, struct fs_span bytes, fs_strings *notes,
                   struct fs_error *error);

#endif

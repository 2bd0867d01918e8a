/* Reads --target and --fleet into the list of GPUs and drivers to check for. */
#include "base/limits.h"
#include "cli/config.h"
#include "cli/request.h"
#include "commands/local/gpus.h"
#include "fleet/fleet.h"
#include "io/whole.h"

/* kubectl writes about 15 kB of JSON for a node. */
#define MOST_FLEET_BYTES (96 * FS_MIB)

/* Prints each fault where there are several, and leaves the last word in run->error. */
static bool refuse_fleet(struct fs_run *run, const char *path, fs_fleet_faults faults) {
    enum { PLACES_SHOWN = 5 };
    if (!faults.count || (faults.count == 1 && faults.items->places.count == 1))
        return FS_FAIL_AT(&run->error, "%s", path);
    FS_EACH(fault, faults)
        fs_complain("%s: %s: %s", path, fs_enumerate(run->arena, fault->places, PLACES_SHOWN),
                    fault->cause);
    return FS_FAIL(&run->error, FS_CAUSE_USAGE, "%s: nothing was checked, because of these rows",
                   path);
}

static bool read_fleet(struct fs_run *run, const char *path, struct fs_fleet *fleet) {
    FS_AUTO_BUFFER struct fs_buffer text = {0};
    fs_strings notes = {0};
    if (!fs_file_read(path, MOST_FLEET_BYTES, &text, &run->error))
        return FS_FAIL_AT(&run->error, "%s", path);
    /* A configuration file may come with a download, and must not get a secret into a log. */
    bool is_private = fs_config_reached_out_for(run, path);
    if (!fs_fleet_read(fleet, fs_buffer_span(&text), &notes, &run->error)) {
        if (!is_private)
            return refuse_fleet(run, path, fleet->faults);
        fs_withhold_text(run, path, "--fleet");
        return false;
    }
    FS_EACH(note, notes)
        fs_complain("%s: %s", path,
                    is_private && strchr(*note, '\'')
                        ? "lines were passed over; --fleet shows which"
                        : *note);
    return true;
}

bool fs_run_targets(struct fs_run *run, fs_targets *targets) {
    const struct fs_options *options = &run->options;
    FS_EACH(text, options->targets)
        if (!fs_targets_parse_here(run->arena, *text, options->driver, fs_local_targets, targets,
                                   &run->error))
            return false;
    FS_AUTO_FLEET struct fs_fleet fleet = {.arena = run->arena, .driver = options->driver};
    FS_EACH(path, options->fleets)
        if (!read_fleet(run, *path, &fleet))
            return false;
    if (options->driver && options->fleets.count && !options->targets.count && !fleet.driver_used)
        fs_complain("--driver has no effect: each GPU of the fleet has its own");
    FS_EACH(target, fleet.targets)
        *FS_PUSH(run->arena, *targets) = *target;
    return true;
}

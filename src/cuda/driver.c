#include "cuda/driver.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

/* Past these, a number is a slip of the hand or another kind of version, such as L4T's 36.4. */
enum { MOST_PARTS = 3, BRANCH_LIMIT = 1000, MAJORS_AHEAD = 6, LEAST_BRANCH = 100 };

struct number {
    int parts[MOST_PARTS];
    size_t count;
};

static bool parse_number(const char *text, struct number *number) {
    struct fs_span rest = fs_span_of(text);
    *number = (struct number){0};
    do {
        if (number->count == MOST_PARTS || !fs_take_number(&rest, &number->parts[number->count++]))
            return false;
    } while (fs_take_literal(&rest, "."));
    return !rest.size;
}

/* Only the parts that both have count, so a bare branch reaches any of its releases. */
static bool reaches(struct number number, const char *floor_text) {
    struct number floor;
    if (!floor_text || !parse_number(floor_text, &floor))
        return true;
    for (size_t i = 0; i < FS_MIN(number.count, floor.count); i++)
        if (number.parts[i] != floor.parts[i])
            return number.parts[i] > floor.parts[i];
    return true;
}

static const struct fs_branch *branch_at_or_below(int number) {
    const struct fs_branch *found = NULL;
    FS_EACH(branch, fs_branches)
        if (branch->number <= number)
            found = branch;
    return found;
}

/* The oldest Linux branch that reports this version and runs its toolkit, or the one before. */
static const struct fs_branch *branch_for_cuda(fs_version cuda) {
    const struct fs_toolkit *toolkit = fs_toolkit_find(cuda);
    const struct fs_branch *found = fs_branches.items;
    FS_EACH(branch, fs_branches) {
        if (!branch->on_linux || branch->cuda > cuda)
            continue;
        found = branch;
        if (branch->cuda == cuda && (!toolkit || branch->number >= toolkit->driver_branch))
            break;
    }
    return found;
}

static bool is_windows(const struct fs_driver *driver) {
    struct number number;
    const struct fs_branch *branch = driver->branch;
    if (driver->jetpack || !parse_number(driver->name, &number) || number.count == MOST_PARTS)
        return false;
    return number.parts[0] >= branch->first_windows && number.parts[0] <= branch->last_windows &&
           (number.parts[0] != branch->number || !branch->on_linux);
}

static struct fs_driver driver_of(const struct fs_branch *branch, const char *name) {
    return (struct fs_driver){.name = name,
                              .branch = branch,
                              .cuda = branch->cuda,
                              .max_ptx = branch->max_ptx,
                              .reads_zstd = branch->reads_zstd,
                              .given = true};
}

/* The GPU's newest JetPack at or below this version, or else its oldest; NULL if not a Jetson. */
static const struct fs_jetpack *jetpack_for(int sm, fs_version cuda) {
    const struct fs_jetpack *found = NULL;
    FS_EACH(jetpack, fs_jetpacks)
        if (fs_lists_sm(jetpack->gpus, sm) && (!found || jetpack->cuda <= cuda))
            found = jetpack;
    return found;
}

static const char *cuda_name(struct fs_arena *arena, fs_version cuda) {
    return fs_format(arena, "CUDA %s", FS_VERSION_TEXT(cuda));
}

static struct fs_driver driver_for_cuda(struct fs_arena *arena, fs_version cuda, int sm) {
    const struct fs_branch *branch = branch_for_cuda(cuda);
    struct fs_driver driver = driver_of(branch, fs_format(arena, "%d", branch->number));
    driver.cuda = cuda;
    driver.jetpack = jetpack_for(sm, cuda);
    driver.beyond_tables = cuda > FS_NEWEST(fs_branches)->cuda;
    if (driver.jetpack || driver.beyond_tables)
        driver.name = cuda_name(arena, cuda);
    return driver;
}

/* The CUDA version behind a number that only Jetson uses; 0 for any other number. */
static fs_version cuda_of_jetson_number(struct number number, int sm) {
    fs_version cuda = 0;
    FS_EACH(jetpack, fs_jetpacks)
        for (const char *const *text = jetpack->drivers; *text; text++) {
            struct number own;
            if (fs_lists_sm(jetpack->gpus, sm) && parse_number(*text, &own) &&
                own.parts[0] == number.parts[0] && (!cuda || own.parts[1] <= number.parts[1]))
                cuda = jetpack->cuda;
        }
    return cuda;
}

static bool from_cuda_version(struct fs_arena *arena, struct number number, int sm,
                              struct fs_driver *driver) {
    fs_version newest = FS_NEWEST(fs_branches)->cuda;
    if (number.parts[0] > FS_MAJOR(newest) + MAJORS_AHEAD || number.parts[1] >= FS_VERSION(1, 0))
        return false;
    *driver = driver_for_cuda(arena, FS_VERSION(number.parts[0], number.parts[1]), sm);
    return driver->beyond_tables || driver->branch->cuda == driver->cuda;
}

static bool from_number(struct fs_arena *arena, struct number number, const char *name, int sm,
                        struct fs_driver *driver) {
    const struct fs_branch *branch = branch_at_or_below(number.parts[0]);
    if (!branch || number.parts[0] >= BRANCH_LIMIT)
        return false;
    fs_version jetson_cuda = cuda_of_jetson_number(number, sm);
    *driver = driver_of(jetson_cuda ? branch_for_cuda(jetson_cuda) : branch, fs_copy(arena, name));
    driver->jetpack = jetpack_for(sm, driver->cuda);
    driver->beyond_tables = branch == FS_NEWEST(fs_branches) &&
                            number.parts[0] > FS_MAX(branch->number, branch->last_windows);
    return true;
}

/* Packages' names and versions add these: nvidia-driver-535-server, 535.104.05-0ubuntu1. */
static bool is_packagers_ending(const char *text) {
    static const char *const flavours[] = {"-server", "-open", "-dkms", "-grid"};
    for (size_t i = 0; i < FS_COUNT(flavours); i++)
        text = fs_skip_any_case(text, flavours[i]);
    /* A revision has one digit at first. "535-550" is a range, which is no driver. */
    if (*text == '-' && isdigit((unsigned char)text[1]) && !isdigit((unsigned char)text[2]))
        text += strcspn(text, " \t\r\n");
    return !text[strspn(text, " \t\r\n")];
}

bool fs_driver_parse(struct fs_arena *arena, const char *text, int sm, struct fs_driver *driver,
                     struct fs_error *error) {
    const char *digits = fs_skip_any_case(text + strspn(text, " \t"), "nvidia-driver");
    if (strncasecmp(digits, "cuda", strlen("cuda")) == 0)
        digits += strlen("cuda");
    else if (*digits && strchr("rRvV", *digits))
        digits++;
    digits += strspn(digits, " \t-");
    size_t length = strspn(digits, "0123456789.");
    const char *name = fs_copy_n(arena, digits, length);
    struct number number;
    if (is_packagers_ending(digits + length) && parse_number(name, &number) &&
        (number.parts[0] < LEAST_BRANCH ? from_cuda_version(arena, number, sm, driver)
                                        : from_number(arena, number, name, sm, driver)))
        return true;
    const struct fs_branch *newest = FS_NEWEST(fs_branches);
    return FS_FAIL(error, FS_CAUSE_USAGE,
                   "'%.80s' is not a driver: give a branch from %d on (%d), a full version, or the "
                   "CUDA version that nvidia-smi shows (%s)",
                   text, fs_branches.items->number, newest->number, FS_VERSION_TEXT(newest->cuda));
}

static bool has_level(int sm, fs_version cuda) {
    FS_EACH(jetpack, fs_jetpacks)
        if (fs_lists_sm(jetpack->gpus, sm) &&
            (jetpack->cuda == cuda || jetpack->cuda_with_compat == cuda))
            return true;
    return false;
}

static fs_version newest_level(int sm) {
    const struct fs_jetpack *jetpack = jetpack_for(sm, FS_NEWEST(fs_branches)->cuda);
    return jetpack ? FS_MAX(jetpack->cuda, jetpack->cuda_with_compat) : 0;
}

static bool any_branch_lists(int sm) {
    FS_EACH(branch, fs_branches)
        if (fs_lists_sm(branch->gpus, sm))
            return true;
    return false;
}

bool fs_driver_supports(const struct fs_driver *driver, int sm) {
    const struct fs_architecture *row = fs_architecture_find(sm);
    if (!row)
        return !driver->given || driver->beyond_tables;
    if (fs_lists_sm(driver->branch->gpus, sm))
        return true;
    /* No product list has a Jetson, or an architecture without a product: go by CUDA version. */
    fs_version last = newest_level(sm);
    return !any_branch_lists(sm) && driver->cuda >= row->first_toolkit &&
           (!last || driver->branch->cuda <= last);
}

fs_drivers fs_drivers_for(struct fs_arena *arena, int sm) {
    fs_drivers drivers = {0};
    bool is_jetson = newest_level(sm) != 0;
    FS_EACH(branch, fs_branches) {
        struct fs_driver driver = driver_of(branch, NULL);
        if (is_jetson && has_level(sm, branch->cuda) && branch == branch_for_cuda(branch->cuda)) {
            *FS_PUSH(arena, drivers) = driver_for_cuda(arena, branch->cuda, sm);
        } else if (!is_jetson && branch->on_linux && fs_driver_supports(&driver, sm)) {
            driver.name = fs_format(arena, "%d", branch->number);
            *FS_PUSH(arena, drivers) = driver;
        }
    }
    if (!drivers.count) {
        struct fs_driver *driver = FS_PUSH(arena, drivers);
        *driver = driver_for_cuda(arena, FS_NEWEST(fs_branches)->cuda, sm);
        driver->given = false;
    }
    return drivers;
}

struct fs_driver fs_driver_assumed(struct fs_arena *arena, int sm) {
    fs_drivers drivers = fs_drivers_for(arena, sm);
    struct fs_driver driver = *FS_NEWEST(drivers);
    driver.given = false;
    return driver;
}

/* The runtime's own release, or the one before it in the same major version. */
static const struct fs_toolkit *toolkit_of_runtime(fs_version runtime) {
    const struct fs_toolkit *found = NULL;
    FS_EACH(toolkit, fs_toolkits)
        if (FS_MAJOR(toolkit->version) == FS_MAJOR(runtime) && toolkit->version <= runtime)
            found = toolkit;
    return found;
}

/* The floor as a CUDA version, which is how Jetson counts. */
static fs_version cuda_floor(fs_version runtime) {
    const struct fs_toolkit *toolkit = toolkit_of_runtime(runtime);
    struct number floor;
    if (!toolkit || !toolkit->linux_floor || !parse_number(toolkit->linux_floor, &floor))
        return FS_VERSION(FS_MAJOR(runtime), 0);
    const struct fs_branch *branch = branch_at_or_below(floor.parts[0]);
    return branch ? branch->cuda : runtime;
}

/* NULL where the tables have none in this driver's numbering. */
static const char *numbered_floor(const struct fs_driver *like, fs_version runtime) {
    const struct fs_toolkit *toolkit = toolkit_of_runtime(runtime);
    if (!toolkit || like->jetpack)
        return NULL;
    return is_windows(like) && toolkit->windows_floor ? toolkit->windows_floor
                                                      : toolkit->linux_floor;
}

bool fs_driver_runs_runtime(const struct fs_driver *driver, fs_version runtime) {
    const char *floor = numbered_floor(driver, runtime);
    struct number number;
    if (floor && parse_number(driver->name, &number))
        return reaches(number, floor);
    /* The newest driver runs every runtime there is, whether or not the tables know the two. */
    return driver->cuda >= cuda_floor(runtime) ||
           (!driver->given && driver->branch == FS_NEWEST(fs_branches));
}

bool fs_driver_reads_ptx_of(const struct fs_driver *driver, fs_version release) {
    const struct fs_toolkit *toolkit = fs_toolkit_find(release);
    return toolkit ? toolkit->max_ptx <= driver->max_ptx : release <= driver->cuda;
}

const char *fs_runtime_floor(struct fs_arena *arena, const struct fs_driver *like,
                             fs_version runtime) {
    return numbered_floor(like, runtime) ?: cuda_name(arena, cuda_floor(runtime));
}

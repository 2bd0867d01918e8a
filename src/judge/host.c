/* host-mismatch: host code for the wrong processor or word size. */
#include "base/map.h"
#include "cuda/host_libraries.h"
#include "judge/surroundings.h"

enum { NAMES_SHOWN = 3, MACHINES = FS_MACHINE_OTHER + 1 };

/* Where a machine is demanded, and in whose words. */
struct demand {
    enum fs_machine machine;
    const char *source; /* "--host is" */
    size_t target;
    bool from_user_option;
};

/* As MSVC's linker and its tools' prompts spell them. */
static const char *msvc_name(enum fs_machine machine) {
    static const char *const names[MACHINES] = {
        [FS_MACHINE_X86_64] = "x64", [FS_MACHINE_AARCH64] = "ARM64", [FS_MACHINE_ARM] = "ARM"};
    return names[machine] ? names[machine] : fs_machine_name(machine);
}

static const char *symptom(struct fs_arena *arena, const struct fs_host *host, enum fs_machine odd,
                           enum fs_machine wanted, bool linking) {
    if (linking && host->windows)
        return fs_format(arena,
                         "the linker will say: LNK1112: module machine type '%s' conflicts with "
                         "target machine type '%s'",
                         msvc_name(odd), msvc_name(wanted));
    if (linking)
        return "the linker will say that it is incompatible, or \"file in wrong format\"";
    if (host->windows)
        return "Windows will say: not a valid Win32 application (193)";
    return host->kind == FS_FILE_EXECUTABLE ? "it will not start there"
                                            : "the loader will refuse it";
}

static const char *rebuild_advice(struct fs_arena *arena, bool windows, enum fs_machine odd,
                                  enum fs_machine wanted) {
    const char *name = fs_machine_name(wanted);
    if (odd == FS_MACHINE_X86_64 && wanted == FS_MACHINE_X86)
        return "make the rest 64-bit too, or rebuild it with -m32 and an nvcc old enough to have "
               "that";
    if (windows)
        return fs_format(arena,
                         "rebuild it for %s: %sfrom the %s tools prompt, or with Visual Studio's "
                         "platform set to %s",
                         name, wanted == FS_MACHINE_X86_64 ? "nvcc -m64, " : "", msvc_name(wanted),
                         msvc_name(wanted));
    if (odd == FS_MACHINE_X86 && wanted == FS_MACHINE_X86_64)
        return "rebuild it for x86_64 with nvcc -m64";
    if (wanted == FS_MACHINE_AARCH64 || wanted == FS_MACHINE_X86_64)
        return fs_format(arena,
                         "rebuild it on %s, or cross-compile with nvcc -ccbin %s-linux-gnu-g++",
                         name, name);
    return fs_format(arena, "rebuild it for %s", name);
}

static struct fs_fact mismatch(const char *message, const char *fix) {
    return (struct fs_fact){.rule = FS_RULE_HOST_MISMATCH,
                            .severity = FS_SEVERITY_ERROR,
                            .verdict = FS_VERDICT_FAILS,
                            .before = message,
                            .fix = fix};
}

/* A tie goes to x86_64 or aarch64, since CUDA now builds for no others. */
static enum fs_machine commonest(const size_t *counts) {
    enum fs_machine best = FS_MACHINE_X86_64;
    if (counts[FS_MACHINE_AARCH64] > counts[best])
        best = FS_MACHINE_AARCH64;
    for (enum fs_machine machine = FS_MACHINE_X86; machine < (enum fs_machine)MACHINES; machine++)
        if (counts[machine] > counts[best])
            best = machine;
    return counts[best] ? best : FS_MACHINE_NONE;
}

static enum fs_machine machine_of(const struct fs_file *file) {
    size_t counts[MACHINES] = {0};
    FS_EACH(member, file->members)
        counts[member->machine]++;
    return file->members.count ? commonest(counts) : file->host.machine;
}

static void judge_members(struct fs_judge *judge, const struct fs_file *file) {
    enum fs_machine usual = machine_of(file);
    fs_strings odd[MACHINES] = {0};
    FS_EACH(member, file->members)
        if (member->machine != usual)
            *FS_PUSH(judge->arena, odd[member->machine]) = member->name;
    for (enum fs_machine machine = 0; machine < (enum fs_machine)MACHINES; machine++)
        if (odd[machine].count)
            fs_judge_add(
                judge, file, FS_ALL_TARGETS,
                mismatch(fs_format(judge->arena, "%s holds %s for %s among %s objects; %s",
                                   fs_file_name(file),
                                   fs_enumerate(judge->arena, odd[machine], NAMES_SHOWN),
                                   fs_machine_name(machine), fs_machine_name(usual),
                                   symptom(judge->arena, &file->host, machine, usual, true)),
                         rebuild_advice(judge->arena, file->host.windows, machine, usual)));
}

static struct fs_fact differs(struct fs_arena *arena, const struct fs_file *file,
                              const struct demand *demand, bool linking) {
    enum fs_machine machine = machine_of(file);
    struct fs_fact fact = mismatch(
        fs_format(arena, "%s is for %s, but %s %s; %s", fs_file_name(file),
                  fs_machine_name(machine), demand->source, fs_machine_name(demand->machine),
                  symptom(arena, &file->host, machine, demand->machine, linking)),
        rebuild_advice(arena, file->host.windows, machine, demand->machine));
    fact.from_user_option = demand->from_user_option;
    return fact;
}

/* Objects and archives that are named together are one link, with the libraries named beside them.
 */
static void judge_link(struct fs_judge *judge) {
    size_t counts[MACHINES] = {0};
    bool has_objects = false;
    FS_ARRAY(const struct fs_file *) inputs = {0};
    FS_EACH(file, judge->inventory->files)
        if ((*file)->place->named && (*file)->host.machine &&
            (fs_host_awaits_link(&(*file)->host) || (*file)->host.kind == FS_FILE_SHARED_LIBRARY)) {
            *FS_PUSH(judge->arena, inputs) = *file;
            counts[machine_of(*file)]++;
            has_objects |= fs_host_awaits_link(&(*file)->host);
        }
    struct demand demand = {.machine = commonest(counts)};
    FS_EACH(file, inputs)
        if (!demand.source && machine_of(*file) == demand.machine)
            demand.source =
                fs_format(judge->arena, "it is linked with %s, which is for", fs_file_name(*file));
    FS_EACH(file, inputs)
        if (has_objects && machine_of(*file) != demand.machine)
            fs_judge_add(judge, *file, FS_ALL_TARGETS, differs(judge->arena, *file, &demand, true));
}

static bool matters(const struct fs_file *file) {
    return file->host.machine && !file->is_dependency && (file->units.count || file->place->named);
}

static void set_aside(struct fs_judge *judge, const struct fs_file *file, size_t target) {
    for (size_t i = 0; i < judge->request->targets.count; i++)
        if (target == FS_ALL_TARGETS || target == i)
            judge->report->files.items[file->index].results[i].standing =
                FS_STANDING_OTHER_PLATFORM;
}

/*
 * Files may be stored side by side for several platforms. One with a namesake for the right machine
 * is simply another platform's copy. One without is a warning while anything else fits, except in
 * a wheel, whose tag is a promise about all that it holds.
 */
static void judge_group(struct fs_judge *judge, struct fs_file *const *files, size_t count,
                        const struct demand *demand, bool promised) {
    FS_AUTO_MAP struct fs_map fitting = {0};
    for (size_t i = 0; i < count; i++)
        if (matters(files[i]) && machine_of(files[i]) == demand->machine)
            fs_map_add(&fitting, fs_library_stem(fs_file_name(files[i])));
    for (size_t i = 0; i < count; i++) {
        const struct fs_file *file = files[i];
        if (!matters(file) || machine_of(file) == demand->machine)
            continue;
        if (fs_map_get(&fitting, fs_library_stem(fs_file_name(file)))) {
            set_aside(judge, file, demand->target);
            continue;
        }
        struct fs_fact fact = differs(judge->arena, file, demand, fs_host_awaits_link(&file->host));
        if (fitting.root && !promised) {
            fact.severity = FS_SEVERITY_WARNING;
            fact.verdict = 0;
            set_aside(judge, file, demand->target);
        }
        fs_judge_add(judge, file, demand->target, fact);
    }
}

static bool has_code_for(const struct fs_file *file, unsigned bits) {
    FS_EACH(unit, file->units)
        if (unit->host_bits != bits)
            return false;
    return file->units.count > 0;
}

/* Beside 64-bit code, 32-bit files are another platform's. */
static void judge_32_bits(struct fs_judge *judge, struct fs_file *const *files, size_t count) {
    bool has_64_bits = false;
    for (size_t i = 0; i < count; i++)
        has_64_bits |= has_code_for(files[i], 64) && judge->request->machine != FS_MACHINE_X86;
    for (size_t i = 0; i < count; i++) {
        if (!has_code_for(files[i], 32))
            continue;
        struct fs_fact fact =
            mismatch(fs_format(judge->arena, "%s is 32-bit, and CUDA runs only 64-bit programs on ",
                               fs_file_name(files[i])),
                     "rebuild it as 64-bit with nvcc -m64");
        fact.after = "";
        for (size_t target = 0; target < judge->request->targets.count; target++) {
            const struct fs_architecture *row =
                fs_architecture_find(judge->request->targets.items[target].sm);
            if (row && row->runs_32_bit)
                continue;
            if (has_64_bits)
                set_aside(judge, files[i], target);
            else
                fs_judge_add(judge, files[i], target, fact);
        }
    }
}

static void judge_argument(struct fs_judge *judge, struct fs_file *const *files, size_t count) {
    const struct fs_request *request = judge->request;
    struct demand host = {request->machine, "--host is", FS_ALL_TARGETS, true};
    if (host.machine)
        judge_group(judge, files, count, &host, false);
    for (size_t i = 0; !host.machine && i < request->targets.count; i++) {
        const struct fs_target *target = &request->targets.items[i];
        struct demand model = {target->machine, fs_format(judge->arena, "%s is", target->name), i,
                               false};
        if (model.machine)
            judge_group(judge, files, count, &model, false);
    }
    judge_32_bits(judge, files, count);
}

static void judge_trees(struct fs_judge *judge) {
    typedef FS_ARRAY(struct fs_file *) files;
    FS_AUTO_MAP struct fs_map by_tree = {0};
    FS_ARRAY(files *) groups = {0};
    FS_EACH(file, judge->inventory->files) {
        const struct fs_tree *tree = (*file)->place->tree;
        if (!tree || !tree->machine || !matters(*file))
            continue;
        void **group = fs_map_slot(&by_tree, FS_KEY(tree));
        if (!*group)
            *group = *FS_PUSH(judge->arena, groups) = FS_NEW(judge->arena, files, 1);
        *FS_PUSH(judge->arena, *(files *)*group) = *file;
    }
    FS_EACH(group, groups) {
        const struct fs_tree *tree = (*group)->items[0]->place->tree;
        struct demand label = {
            tree->machine, tree->is_container ? "the image's platform is" : "the wheel's tag says",
            FS_ALL_TARGETS, false};
        judge_group(judge, (*group)->items, (*group)->count, &label, !tree->is_container);
    }
}

/* The word size of a unit's opened images, if they agree; else 0. */
static unsigned device_bits(const struct fs_unit *unit) {
    unsigned bits = 0;
    FS_EACH(image, unit->images) {
        const struct fs_content *content = fs_image_content(image);
        unsigned own = content ? content->module.address_bits : 0;
        if (own && bits && own != bits)
            return 0;
        bits = own ? own : bits;
    }
    return bits;
}

static void judge_bits(struct fs_judge *judge, const struct fs_file *file) {
    struct fs_fact fact = mismatch(NULL, "rebuild host and device code together with nvcc -m64");
    FS_EACH(unit, file->units) {
        unsigned bits = device_bits(unit);
        if (unit->role == FS_ROLE_OTHER || !bits || !unit->host_bits || bits == unit->host_bits)
            continue;
        if (!fact.before)
            fact.before = fs_format(judge->arena, "%s has %u-bit host code but %u-bit device code",
                                    fs_file_name(file), unit->host_bits, bits);
        FS_PUSH(judge->arena, fact.subjects)->unit = unit;
    }
    if (fact.subjects.count) {
        bool all = fact.subjects.count >= judge->report->files.items[file->index].unit_count;
        fact.verdict = all ? FS_VERDICT_FAILS : FS_VERDICT_PARTIAL;
        fs_judge_add(judge, file, FS_ALL_TARGETS, fact);
    }
}

static void judge_needs(struct fs_judge *judge, const struct fs_file *file) {
    struct fs_arena *arena = judge->arena;
    FS_EACH(need, file->needs) {
        if (!need->unfit)
            continue;
        enum fs_machine odd = need->unfit->host.machine, own = file->host.machine;
        fs_judge_add(judge, file, FS_ALL_TARGETS,
                     mismatch(fs_format(arena, "%s is for %s, but needs %s, which is for %s; %s",
                                        fs_file_name(file), fs_machine_name(own),
                                        need->unfit->place->path, fs_machine_name(odd),
                                        symptom(arena, &need->unfit->host, odd, own, false)),
                              fs_format(arena, "ship the %s build of %s", fs_machine_name(own),
                                        need->name)));
    }
}

void fs_judge_hosts(struct fs_judge *judge) {
    struct fs_file *const *files = judge->inventory->files.items;
    size_t count = judge->inventory->files.count;
    /* With --host, the odd file is the one that differs from it, however many there are. */
    if (!judge->request->machine)
        judge_link(judge);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && files[end]->place->argument == files[first]->place->argument)
            end++;
        judge_argument(judge, files + first, end - first);
    }
    judge_trees(judge);
    for (size_t i = 0; i < count; i++) {
        judge_members(judge, files[i]);
        judge_bits(judge, files[i]);
        judge_needs(judge, files[i]);
    }
}

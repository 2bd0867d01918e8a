#include "report/check/json_kernels.h"

#include "base/map.h"
#include "cuda/kernel_names.h"

/* A file's kernels, numbered through all of its units. */
struct numbering {
    const struct fs_file *file;
    size_t *firsts; /* by unit */
    size_t count;
};

static size_t number_of(const struct numbering *numbering, const struct fs_unit *unit,
                        const struct fs_kernel *kernel) {
    return numbering->firsts[unit->index] + (size_t)(kernel - unit->kernels.items);
}

static void mark_support(const struct numbering *numbering, const struct fs_support *support,
                         char *states) {
    FS_EACH(unit, numbering->file->units) {
        const struct fs_load *load = &support->loads[unit->index];
        const struct fs_content *content = load->is_relevant && load->outcome == FS_LOAD_SUCCEEDS
                                               ? fs_image_content(load->image)
                                               : NULL;
        for (size_t i = 0; content && i < content->definitions.count; i++)
            states[numbering->firsts[unit->index] + content->definitions.items[i].kernel] =
                FS_KERNEL_WORKS;
    }
    FS_EACH(gap, support->gaps)
        if (gap->kernel && gap->gets != FS_GETS_UNKNOWN)
            states[number_of(numbering, gap->load->unit, gap->kernel)] = FS_KERNEL_FAILS;
}

static void mark_ignored(const struct numbering *numbering, const struct fs_finding *finding,
                         char *const *states) {
    FS_EACH(target, finding->targets)
        FS_EACH(subject, finding->subjects) {
            char *state =
                subject->kernel
                    ? &states[*target][number_of(numbering, subject->unit, subject->kernel)]
                    : NULL;
            if (state && *state == FS_KERNEL_FAILS)
                *state = FS_KERNEL_IS_NOT_COMPARED;
        }
}

static json_t *count_json(const char *states, char state) {
    json_int_t count = 0;
    for (; *states; states++)
        count += *states == state;
    return json_integer(count);
}

/* A set of names that last from one release to the next, without the arguments of templates. */
struct name_set {
    struct fs_map seen;
    json_t *names;
};

static void add_name(struct name_set *set, const char *symbol) {
    FS_AUTO_BUFFER struct fs_buffer name = {0};
    fs_kernel_template(symbol, &name);
    if (name.size && fs_map_add(&set->seen, fs_buffer_span(&name)))
        json_array_append_new(set->names, fs_json_text(fs_buffer_text(&name)));
}

static bool holds_on(const struct fs_finding *finding, size_t target) {
    FS_EACH(each, finding->targets)
        if (*each == target)
            return true;
    return false;
}

/* The kernels and functions that fail or may fail, as errors or as exceptions. */
static void add_failing_names(const struct fs_report *report, const struct fs_file_report *file,
                              size_t target, json_t *result) {
    struct name_set kernels = {.names = json_array()};
    struct name_set functions = {.names = json_array()};
    for (size_t i = 0; file->finding_count && i < report->findings.count; i++) {
        const struct fs_finding *finding = &report->findings.items[i];
        if (finding->file != file->file || !fs_finding_tells_of_failing_kernels(finding) ||
            !holds_on(finding, target))
            continue;
        FS_AUTO_ARENA struct fs_arena scratch = {0};
        fs_strings symbols = fs_finding_functions(&scratch, finding);
        FS_EACH(symbol, symbols)
            if (!fs_entry_is_address(*symbol))
                add_name(&functions, *symbol);
        FS_EACH(subject, finding->subjects)
            if (subject->kernel)
                add_name(&kernels, subject->kernel->symbol);
    }
    json_object_set_new(result, "failing_kernels", kernels.names);
    json_object_set_new(result, "failing_functions", functions.names);
    fs_map_deinit(&kernels.seen);
    fs_map_deinit(&functions.seen);
}

static void add_unlaunched_names(const struct fs_result *own, json_t *result) {
    struct name_set avoided = {.names = json_array()};
    struct name_set unused = {.names = json_array()};
    FS_EACH(each, own->unlaunched)
        if (each->gap->kernel)
            add_name(each->reach == FS_REACH_AVOIDED ? &avoided : &unused,
                     each->gap->kernel->symbol);
    json_object_set_new(result, "avoided_kernels", avoided.names);
    json_object_set_new(result, "unused_kernels", unused.names);
    fs_map_deinit(&avoided.seen);
    fs_map_deinit(&unused.seen);
}

void fs_add_kernel_support(struct fs_page *page, const struct fs_report *report,
                           const struct fs_file_report *file, json_t *object) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct numbering numbering = {file->file,
                                  .firsts = FS_NEW(&scratch, size_t, file->file->units.count)};
    fs_strings symbols = {0};
    FS_EACH(unit, file->file->units) {
        numbering.firsts[unit->index] = numbering.count;
        numbering.count += unit->kernels.count;
        for (size_t i = 0; page->verbose && i < unit->kernels.count; i++)
            *FS_PUSH(&scratch, symbols) = unit->kernels.items[i].symbol;
    }
    char **states = FS_NEW(&scratch, char *, report->targets.count);
    for (size_t i = 0; i < report->targets.count; i++) {
        states[i] = memset(FS_NEW(&scratch, char, numbering.count + 1), FS_KERNEL_IS_NOT_COMPARED,
                           numbering.count);
        if (file->results[i].support)
            mark_support(&numbering, file->results[i].support, states[i]);
    }
    for (size_t i = 0; file->finding_count && i < report->ignored.count; i++)
        if (report->ignored.items[i].file == file->file)
            mark_ignored(&numbering, &report->ignored.items[i], states);
    if (page->verbose)
        json_object_set_new(object, "kernels", fs_json_texts(symbols));
    for (size_t i = 0; i < report->targets.count; i++) {
        json_t *result = json_array_get(json_object_get(object, "results"), i);
        json_object_set_new(result, "working_kernel_count", count_json(states[i], FS_KERNEL_WORKS));
        json_object_set_new(result, "failing_kernel_count", count_json(states[i], FS_KERNEL_FAILS));
        add_failing_names(report, file, i, result);
        add_unlaunched_names(&file->results[i], result);
        if (page->verbose)
            json_object_set_new(result, "kernel_states", json_string(states[i]));
    }
}

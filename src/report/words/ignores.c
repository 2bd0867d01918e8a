#include "report/words/ignores.h"

#include "base/demangle.h"
#include "base/map.h"
#include "base/path.h"
#include "cuda/kernel_names.h"
#include "report/words/words.h"

enum { FEW_TEMPLATES = 10, FEW_INSTANCES = 8 };

/* The reason in an entry that fatscan writes, for the user to replace. */
#define BLANK_REASON "WHY"

static const char *quoted(struct fs_arena *arena, const char *text) {
    return fs_format(arena, "'%s'", fs_replace(arena, text, '\'', "''"));
}

/* A glob for just this name, as reports print it. Values are trimmed, so a last space is [ ]. */
static const char *literal_glob(struct fs_arena *arena, const char *name) {
    FS_AUTO_BUFFER struct fs_buffer glob = {0};
    for (name = fs_printable(arena, name); *name; name++) {
        bool is_last_space = *name == ' ' && !name[1];
        fs_buffer_printf(&glob,
                         is_last_space            ? "[%c]"
                         : strchr("*?[\\", *name) ? "\\%c"
                                                  : "%c",
                         *name);
    }
    return quoted(arena, fs_buffer_text(&glob));
}

/* The length of the part of a path that leads to the input, or to an installed package. */
static size_t length_of_root(const struct fs_report *report, const struct fs_place *place) {
    const struct fs_package *package = place->package;
    size_t length = package && package->is_installed
                        ? (size_t)(fs_path_end(package->path, 1) - package->path)
                        : 0;
    if (length && strncmp(place->path, package->path, length) == 0)
        return length;
    return (size_t)(fs_path_below_input(&report->inventory, place) - place->path);
}

/*
 * An archive's name changes with each release, and the folders above an input with each machine.
 * The path is longer only where that tells the file from another of its name.
 */
static const char *lasting_path(const struct fs_overview *overview, const struct fs_file *file) {
    const char *path = file->place->path;
    const char *label = overview->labels[file->index];
    if (file->is_dependency)
        return fs_file_name(file);
    const char *mark = file->place->tree ? strrchr(path, '!') : NULL;
    if (mark && mark[1])
        return mark + 1;
    const char *below = path + length_of_root(overview->report, file->place);
    return strlen(below) > strlen(label) ? below : label;
}

/* One instance is demangled for each template. The key drops anonymous namespaces; names do not. */
static bool is_of_known_template(struct fs_map *known, const char *symbol, struct fs_buffer *key) {
    if (!fs_kernel_template(symbol, key))
        return false;
    fs_buffer_add(key, fs_symbol_has_anonymous_namespace(fs_span_of(symbol)) ? " anonymous" : "");
    return !fs_map_add(known, fs_buffer_span(key));
}

static const char *name_glob(struct fs_arena *arena, const char *symbol) {
    return literal_glob(arena, fs_template_name(arena, fs_demangle(arena, symbol)));
}

/* Empty if some subject has no name, or if there are more than `most`. */
static fs_strings kernel_globs(struct fs_arena *arena, fs_subjects subjects, size_t most) {
    FS_AUTO_MAP struct fs_map templates = {0};
    FS_AUTO_MAP struct fs_map globs_seen = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    fs_strings globs = {0};
    FS_EACH(subject, subjects) {
        if (!subject->kernel)
            return (fs_strings){0};
        if (is_of_known_template(&templates, subject->kernel->symbol, &key))
            continue;
        const char *glob = name_glob(arena, subject->kernel->symbol);
        if (fs_map_add(&globs_seen, fs_span_of(glob)))
            *FS_PUSH(arena, globs) = glob;
        if (globs.count > most)
            return (fs_strings){0};
    }
    return globs;
}

/* A template's name would also cover an instance that breaks later, so a few are named in full. */
static fs_strings narrowest_globs(struct fs_arena *arena, fs_subjects subjects) {
    if (subjects.count > FEW_INSTANCES || !subjects.items->kernel)
        return kernel_globs(arena, subjects, SIZE_MAX);
    fs_strings globs = {0};
    FS_AUTO_BUFFER struct fs_buffer key = {0};
    FS_EACH(subject, subjects) {
        const char *symbol = subject->kernel->symbol;
        fs_strings_add_once(arena, &globs,
                            fs_kernel_template(symbol, &key)
                                ? literal_glob(arena, fs_demangle(arena, symbol))
                                : name_glob(arena, symbol));
    }
    return globs;
}

static fs_strings target_names(struct fs_arena *arena, const struct fs_overview *overview,
                               const struct fs_finding *finding) {
    fs_strings names = {0};
    FS_AUTO_MAP struct fs_map seen = {0};
    FS_EACH(index, finding->targets) {
        const struct fs_target *target = overview->report->targets.items[*index].target;
        const char *name = fs_copy(arena, FS_CAPABILITY_TEXT(target->sm));
        if (overview->has_twin[*index])
            name = quoted(arena,
                          fs_format(arena, "%s@%s", name, fs_driver_word(arena, &target->driver)));
        if (fs_map_add(&seen, fs_span_of(name)))
            *FS_PUSH(arena, names) = name;
    }
    return names;
}

static void add_field(struct fs_arena *arena, fs_strings *fields, const char *key,
                      fs_strings values) {
    if (values.count)
        *FS_PUSH(arena, *fields) = fs_format(arena, values.count == 1 ? "%s: %s" : "%s: [%s]", key,
                                             fs_join(arena, values, ", "));
}

static const char *entry_for(struct fs_arena *arena, const struct fs_overview *overview,
                             const struct fs_finding *finding, fs_strings functions,
                             fs_strings kernels) {
    const struct fs_report *report = overview->report;
    fs_strings fields = {0};
    *FS_PUSH(arena, fields) = fs_format(arena, "rule: %s", fs_rule_name(finding->says->rule));
    if (finding->file)
        *FS_PUSH(arena, fields) = fs_format(
            arena, "path: %s", literal_glob(arena, lasting_path(overview, finding->file)));
    add_field(arena, &fields, "function", functions);
    add_field(arena, &fields, "kernel", kernels);
    if (finding->says->names_gpus || finding->targets.count < report->targets.count)
        add_field(arena, &fields, "target", target_names(arena, overview, finding));
    return fs_format(arena, "- {%s, reason: " BLANK_REASON "}", fs_join(arena, fields, ", "));
}

/* An address changes with each build, and all of a program's kernels are reached from main. */
static bool has_lasting_functions(const struct fs_route *route) {
    if (!route || route->from_main)
        return false;
    FS_EACH(entry, route->entries)
        if (fs_entry_is_address(*entry))
            return false;
    return route->entries.count > 0;
}

/* Empty unless every subject is reached from functions, and they are few. */
static fs_strings function_globs(struct fs_arena *arena, fs_subjects subjects) {
    fs_strings symbols = {0};
    FS_EACH(subject, subjects) {
        if (!has_lasting_functions(subject->route))
            return (fs_strings){0};
        FS_EACH(symbol, subject->route->entries) {
            fs_strings_add_once(arena, &symbols, *symbol);
            if (symbols.count > FEW_TEMPLATES)
                return (fs_strings){0};
        }
    }
    fs_strings globs = {0};
    FS_EACH(symbol, symbols)
        fs_strings_add_once(arena, &globs, name_glob(arena, *symbol));
    return globs;
}

/*
 * An entry without kernels would also cover whatever breaks next in the file. It is left so only
 * where names are not known, or where they are many and the finding is a note or total.
 */
const char *fs_ignore_entry_for(struct fs_arena *arena, const struct fs_overview *overview,
                                const struct fs_finding *finding) {
    bool may_stop = (finding->severity == FS_SEVERITY_NOTE && !finding->gates) ||
                    finding->says->verdict == FS_VERDICT_FAILS;
    return entry_for(arena, overview, finding, function_globs(arena, finding->subjects),
                     kernel_globs(arena, finding->subjects, may_stop ? FEW_TEMPLATES : SIZE_MAX));
}

/* The subjects that one entry is to cover. */
struct share {
    const char *function; /* a glob, or NULL */
    fs_subjects subjects;
};

struct shares {
    struct fs_map by_key;
    FS_ARRAY(struct share *) all;
};

/* Subjects without a name get entries of their own, since those cannot be limited to kernels. */
static void add_to_share(struct fs_arena *arena, struct shares *shares, const char *function,
                         const struct fs_subject *subject) {
    const char *key = fs_format(arena, "%d%s", subject->kernel != NULL, function ?: "");
    void **slot = fs_map_slot(&shares->by_key, fs_span_of(key));
    if (!*slot)
        *FS_PUSH(arena, shares->all) = *slot = FS_NEW(arena, struct share, 1);
    struct share *share = *slot;
    share->function = function;
    *FS_PUSH(arena, share->subjects) = *subject;
}

fs_strings fs_ignore_entries_for(struct fs_arena *arena, const struct fs_overview *overview,
                                 const struct fs_finding *finding) {
    struct shares shares = {0};
    FS_AUTO_MAP struct fs_map globs = {0};
    FS_EACH(subject, finding->subjects) {
        if (!has_lasting_functions(subject->route)) {
            add_to_share(arena, &shares, NULL, subject);
            continue;
        }
        FS_EACH(symbol, subject->route->entries) {
            void **glob = fs_map_slot(&globs, fs_span_of(*symbol));
            *glob = *glob ?: (void *)name_glob(arena, *symbol);
            add_to_share(arena, &shares, *glob, subject);
        }
    }
    fs_map_deinit(&shares.by_key);
    fs_strings entries = {0};
    FS_EACH(share, shares.all)
        *FS_PUSH(arena, entries) =
            entry_for(arena, overview, finding,
                      (fs_strings){&(*share)->function, (*share)->function != NULL, 0},
                      narrowest_globs(arena, (*share)->subjects));
    if (!entries.count)
        *FS_PUSH(arena, entries) =
            entry_for(arena, overview, finding, (fs_strings){0}, (fs_strings){0});
    return entries;
}

static fs_strings quoted_texts(struct fs_arena *arena, fs_strings texts) {
    fs_strings all = {0};
    FS_EACH(text, texts)
        *FS_PUSH(arena, all) = quoted(arena, *text);
    return all;
}

/* All of an entry but its reason: "rule: jit, path: 'x.so'". */
static const char *conditions_text(struct fs_arena *arena, const struct fs_exemption *entry) {
    fs_strings fields = {0};
    fs_strings rules = {0};
    fs_strings targets = {0};
    FS_EACH(rule, entry->rules)
        *FS_PUSH(arena, rules) = fs_rule_name(*rule);
    FS_EACH(target, entry->targets)
        *FS_PUSH(arena, targets) = fs_format(
            arena, "%s%s%s", FS_CAPABILITY_TEXT(target->sm), target->driver.given ? "@" : "",
            target->driver.given ? fs_driver_word(arena, &target->driver) : "");
    add_field(arena, &fields, "rule", rules);
    add_field(arena, &fields, "package", quoted_texts(arena, entry->packages));
    add_field(arena, &fields, "path", quoted_texts(arena, entry->paths));
    add_field(arena, &fields, "function", quoted_texts(arena, entry->functions));
    add_field(arena, &fields, "kernel", quoted_texts(arena, entry->kernels));
    add_field(arena, &fields, "target", quoted_texts(arena, targets));
    return fs_join(arena, fields, ", ");
}

const char *fs_ignore_entry_text(struct fs_arena *arena, const struct fs_exemption *entry) {
    return fs_format(arena, "- {%s, reason: %s}", conditions_text(arena, entry),
                     quoted(arena, fs_replace(arena, entry->reason, '\n', " ")));
}

const char *fs_setting_text(struct fs_arena *arena, const struct fs_named_values *setting) {
    fs_strings line = {0};
    add_field(arena, &line, setting->name, quoted_texts(arena, setting->values));
    return line.count ? line.items[0] : fs_format(arena, "%s: true", setting->name);
}

const char *fs_ignore_reason_phrase(struct fs_arena *arena, const struct fs_report *report,
                                    const struct fs_exemption *entry) {
    return fs_format(arena, "%s (%s:%zu)", fs_replace(arena, entry->reason, '\n', " "),
                     report->request->config, entry->line);
}

const char *fs_idle_ignore_phrase(struct fs_arena *arena, const struct fs_report *report,
                                  const struct fs_exemption *entry) {
    return fs_format(arena, "an ignore entry matches nothing: {%s} (%s:%zu)",
                     conditions_text(arena, entry), report->request->config, entry->line);
}

/* "3 findings ignored (2 errors, 1 note)". */
static const char *ignored_phrase(struct fs_arena *arena, const struct fs_report *report) {
    size_t counts[FS_SEVERITY_ERROR + 1] = {0};
    FS_EACH(finding, report->ignored)
        counts[finding->severity]++;
    fs_strings parts = {0};
    for (size_t severity = FS_COUNT(counts); severity-- > 0;)
        if (counts[severity])
            *FS_PUSH(arena, parts) =
                fs_counted(arena, counts[severity], fs_severity_name((enum fs_severity)severity));
    return fs_format(arena, "%s ignored (%s)", fs_counted(arena, report->ignored.count, "finding"),
                     fs_join(arena, parts, ", "));
}

static void remark_on_blank_reasons(struct fs_arena *arena, const struct fs_request *request,
                                    fs_strings *remarks) {
    size_t count = 0;
    FS_EACH(entry, request->ignores)
        count += strcmp(entry->reason, BLANK_REASON) == 0;
    if (count)
        *FS_PUSH(arena, *remarks) = fs_format(
            arena, "%s still has " BLANK_REASON " in place of %s; say why each finding is harmless",
            request->config, fs_counted(arena, count, "reason"));
}

fs_strings fs_request_remarks(struct fs_arena *arena, const struct fs_report *report) {
    fs_strings remarks = {0};
    FS_EACH(remark, report->remarks)
        *FS_PUSH(arena, remarks) = *remark;
    FS_EACH(target, report->request->targets) {
        if (!target->beyond_tables && !target->driver.beyond_tables)
            continue;
        const char *what = target->beyond_tables
                               ? fs_format(arena, "capability %s", FS_CAPABILITY_TEXT(target->sm))
                               : fs_driver_phrase(arena, &target->driver);
        fs_strings_add_once(arena, &remarks,
                            fs_format(arena,
                                      "%s is newer than fatscan's tables, which end at CUDA %s; it "
                                      "is judged by the general rules",
                                      what, FS_VERSION_TEXT(FS_NEWEST(fs_toolkits)->version)));
    }
    return remarks;
}

fs_strings fs_run_remarks(struct fs_arena *arena, const struct fs_report *report) {
    fs_strings remarks = fs_request_remarks(arena, report);
    if (report->request->survey)
        *FS_PUSH(arena, remarks) =
            report->outcome == FS_OUTCOME_FAIL
                ? "no target was given, so no GPU was gated; --target names yours"
                : "no target was given, so nothing was gated; --target names your GPUs";
    if (report->ignored.count)
        *FS_PUSH(arena, remarks) = ignored_phrase(arena, report);
    remark_on_blank_reasons(arena, report->request, &remarks);
    FS_EACH(entry, report->idle_ignores)
        *FS_PUSH(arena, remarks) = fs_idle_ignore_phrase(arena, report, *entry);
    return remarks;
}

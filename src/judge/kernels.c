/* Kernels that an image which loads does not really have: missing ones, and stubs. */
#include "base/map.h"
#include "judge/families.h"
#include "judge/pick.h"
#include "judge/purpose.h"

enum { STUB_KINDS = FS_STUB_ASSERTS + 1 };

/* The kernels of one file on one target. */
struct census {
    const struct fs_case *on;
    const struct fs_profile *profile;
    size_t kernels, aborting;
    fs_subjects missing, excused;
    /* Stubs that are surely launched, by kind; then doubtful ones, and harmless ones. */
    fs_subjects broken[STUB_KINDS], doubtful[STUB_KINDS], harmless[STUB_KINDS];
    const struct fs_image *stub_image, *real_image; /* of a stub that another image does better */
};

static void add_kernel(const struct census *census, fs_subjects *list, const struct fs_unit *unit,
                       uint32_t kernel) {
    *FS_PUSH(census->on->arena, *list) = (struct fs_subject){unit, &unit->kernels.items[kernel]};
}

static void find_missing(struct census *census, const struct fs_loaded *loaded) {
    const struct fs_unit *unit = loaded->load.unit;
    const struct fs_image *reference = fs_reference_image(unit);
    bool strict = census->profile->strict && !loaded->counted->dispatcher;
    for (uint32_t kernel = 0; kernel < unit->kernels.count; kernel++) {
        const struct fs_kernel *named = &unit->kernels.items[kernel];
        if (!(named->named_by_host || (strict && !unit->host_bits)) ||
            fs_content_body(loaded->load.image->content, kernel) ||
            !(strict || fs_content_body(fs_image_content(reference), kernel)) ||
            fs_kernel_is_placeholder(named->symbol))
            continue;
        bool excused =
            !strict && (census->profile->library || loaded->counted->dispatcher ||
                        reference->entry.arch.suffix ||
                        fs_kernel_is_for_other_gpus(unit, named->symbol, census->on->target->sm));
        add_kernel(census, excused ? &census->excused : &census->missing, unit, kernel);
    }
}

/* What a unit's images make of one kernel. */
struct bodies {
    const struct fs_image *picked;
    const struct fs_image *real; /* the first within the GPU's reach that does better */
    bool any_not_empty;
};

static void compare_bodies(const struct census *census, const struct fs_unit *unit,
                           const struct fs_image *picked, struct fs_map *by_symbol,
                           struct fs_arena *arena) {
    FS_EACH(other, unit->images) {
        if (!picked || !fs_image_content(other))
            continue;
        bool does_better = fs_could_do_better(picked, other, census->on->target->sm);
        FS_EACH(definition, other->content->definitions) {
            void **slot =
                fs_map_slot(by_symbol, fs_span_of(unit->kernels.items[definition->kernel].symbol));
            struct bodies *bodies = *slot = *slot ?: FS_NEW(arena, struct bodies, 1);
            const struct fs_body *body = &definition->body;
            bodies->any_not_empty |= body->stub != FS_STUB_EMPTY;
            if (does_better && !body->stub && !body->stub_past_check && !bodies->real)
                *bodies = (struct bodies){picked, other, true};
        }
    }
}

/* A linked cubin has only the architectures that it was linked for; its inputs have the rest. */
static void compare_all_bodies(const struct census *census, const struct fs_loaded *loaded,
                               struct fs_map *by_symbol, struct fs_arena *arena) {
    const struct fs_load *load = &loaded->load;
    compare_bodies(census, load->unit, load->image, by_symbol, arena);
    if (load->relinks || census->on->file->library)
        return;
    for (size_t i = 0; i < loaded->counted->inputs.count; i++) {
        const struct fs_unit *input = loaded->counted->inputs.items[i];
        compare_bodies(census, input, fs_linked_part(load->image, input, census->on->driver),
                       by_symbol, arena);
    }
}

static fs_subjects *list_for_stub(struct census *census, const struct fs_loaded *loaded,
                                  enum fs_stub stub, const struct bodies *bodies) {
    if (bodies->real) {
        census->stub_image = bodies->picked;
        census->real_image = bodies->real;
        return &census->broken[stub];
    }
    if (census->profile->library || loaded->counted->dispatcher)
        return &census->harmless[stub];
    if (census->profile->strict)
        return &census->broken[stub];
    return bodies->any_not_empty ? &census->doubtful[stub] : &census->harmless[stub];
}

static void find_stubs(struct census *census, const struct fs_loaded *loaded) {
    const struct fs_unit *unit = loaded->load.unit;
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    FS_AUTO_MAP struct fs_map by_symbol = {0};
    FS_EACH(definition, loaded->load.image->content->definitions) {
        const char *symbol = unit->kernels.items[definition->kernel].symbol;
        if (fs_kernel_is_placeholder(symbol))
            continue;
        census->kernels++;
        census->aborting += definition->body.stub > FS_STUB_EMPTY;
        enum fs_stub stub = definition->body.stub ?: definition->body.stub_past_check;
        if (!stub)
            continue;
        if (!by_symbol.root)
            compare_all_bodies(census, loaded, &by_symbol, &scratch);
        const struct bodies *bodies = fs_map_get(&by_symbol, fs_span_of(symbol));
        if (definition->body.stub || bodies->real)
            add_kernel(census, list_for_stub(census, loaded, stub, bodies), unit,
                       definition->kernel);
    }
}

/* Of two images for one architecture the driver takes the first, so adding one may not do. */
static const char *real_body_fix(const struct census *census) {
    struct fs_arena *arena = census->on->arena;
    const struct fs_entry *stub = &census->stub_image->entry;
    struct fs_arch from = {fs_image_virtual_sm(census->real_image),
                           census->real_image->entry.arch.suffix};
    struct fs_arch to = {census->on->target->sm, from.suffix};
    const char *flag = fs_gencode(arena, from, "sm_", to);
    if (stub->kind != FS_IMAGE_SASS || fs_arch_order(stub->arch, to) != 0)
        return fs_format(arena, "add %s", flag);
    struct fs_arch old = {fs_image_virtual_sm(census->stub_image), 0};
    return fs_format(arena, "replace %s with %s", fs_gencode(arena, old, "sm_", to), flag);
}

static void merge(struct fs_arena *arena, fs_subjects *into, fs_subjects *from) {
    FS_EACH(subject, *from)
        *FS_PUSH(arena, *into) = *subject;
    from->count = 0;
}

static struct fs_fact stub_fact(const struct census *census, const fs_subjects *by_kind,
                                enum fs_severity severity) {
    struct fs_arena *arena = census->on->arena;
    struct fs_fact fact = {.rule = FS_RULE_STUB_KERNEL, .severity = severity, .after = ""};
    size_t errors = 0;
    if (by_kind[FS_STUB_TRAPS].count)
        fact.errors[errors++] = FS_ERROR_LAUNCH_FAILURE;
    if (by_kind[FS_STUB_ASSERTS].count)
        fact.errors[errors++] = FS_ERROR_ASSERT;
    for (size_t stub = FS_STUB_EMPTY; stub < STUB_KINDS; stub++)
        FS_EACH(subject, by_kind[stub])
            *FS_PUSH(arena, fact.subjects) = *subject;
    const char *effect = by_kind[FS_STUB_EMPTY].count ? "do nothing or only abort" : "only abort";
    if (!errors)
        effect = by_kind[FS_STUB_REFUSES].count ? "return success and at most print an error"
                                                : "return success and do nothing";
    /* The same words on every GPU let the lesser findings fold into one. */
    if (severity != FS_SEVERITY_ERROR)
        effect = "are empty or only abort";
    fact.before =
        fs_format(arena, "%s has kernels that %s on ", fs_file_name(census->on->file), effect);
    return fact;
}

static void report_stubs(struct census *census) {
    const struct fs_case *on = census->on;
    for (size_t stub = FS_STUB_EMPTY; census->aborting == census->kernels && stub < STUB_KINDS;
         stub++) {
        merge(on->arena, &census->broken[stub], &census->doubtful[stub]);
        merge(on->arena, &census->broken[stub], &census->harmless[stub]);
    }
    static const char guards[] = "if they are launched there, compile for the architecture that "
                                 "their __CUDA_ARCH__ guards ask for, with its a or f suffix";
    struct fs_fact error = stub_fact(census, census->broken, FS_SEVERITY_ERROR);
    error.verdict = error.subjects.count == census->kernels ? FS_VERDICT_FAILS : FS_VERDICT_PARTIAL;
    error.fix = census->real_image ? real_body_fix(census) : guards;
    if (census->real_image)
        error.after = fs_format(on->arena,
                                ": the picked image was compiled with __CUDA_ARCH__ %d0, and their "
                                "bodies are in the one for %d0",
                                fs_image_virtual_sm(census->stub_image),
                                fs_image_virtual_sm(census->real_image));
    if (error.subjects.count) {
        fs_case_add(on, error);
        fs_case_rule_out_drivers(on);
    }
    struct fs_fact warning = stub_fact(census, census->doubtful, FS_SEVERITY_WARNING);
    warning.fix = guards;
    if (warning.subjects.count)
        fs_case_add(on, warning);
    struct fs_fact note = stub_fact(census, census->harmless, FS_SEVERITY_NOTE);
    note.after = census->profile->library ? ", which it does not launch there"
                                          : "; --strict makes that an error in your own code";
    if (note.subjects.count)
        fs_case_add(on, note);
}

static void report_missing(const struct census *census) {
    const struct fs_case *on = census->on;
    struct fs_fact fact = {
        .rule = FS_RULE_KERNEL_MISSING,
        .errors = {FS_ERROR_SYMBOL_NOT_FOUND},
        .before = fs_format(on->arena, "%s names kernels that are missing from its code for ",
                            fs_file_name(on->file)),
        .after = ", which it is assumed not to launch there",
        .subjects = census->excused};
    if (fact.subjects.count)
        fs_case_add(on, fact);
    if (!census->missing.count)
        return;
    fact.severity = FS_SEVERITY_ERROR;
    fact.verdict = census->kernels ? FS_VERDICT_PARTIAL : FS_VERDICT_FAILS;
    fact.after = "";
    fact.fix = "define each kernel for every architecture: put #if __CUDA_ARCH__ inside its body, "
               "not around it";
    fact.subjects = census->missing;
    fs_case_add(on, fact);
    fs_case_rule_out_drivers(on);
}

void fs_judge_kernels(const struct fs_case *on, const struct fs_profile *profile,
                      fs_loaded_list loaded) {
    struct census census = {.on = on, .profile = profile};
    FS_EACH(each, loaded) {
        if (!fs_image_content(each->load.image)) {
            census.kernels++;
            continue;
        }
        find_missing(&census, each);
        find_stubs(&census, each);
    }
    report_missing(&census);
    report_stubs(&census);
}

/* What must hold of any input, tried on the corpus and on seeded changes to it. */
#include "base/map.h"
#include "judge/check.h"
#include "loader/load.h"
#include "support/fatbin_builder.h"
#include "support/packing.h"

#include <glob.h>

#define TARGETS "6.1,7.5,8.0@470,8.6,8.7,9.0,9.0@535,10.0,10.3,12.0"

/* Each test is a process of its own, and so draws the same numbers in every run. */
static size_t below(size_t bound) {
    return (size_t)random() % bound;
}

static fs_strings corpus(void) {
    glob_t found;
    cr_assert_eq(glob(SOURCE_DIR "/corpus/cases/*", 0, NULL, &found), 0);
    fs_strings paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        *FS_PUSH(&test_arena, paths) = fs_copy(&test_arena, found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

/* Bytes that are not zero are the likelier to matter. */
static const char *mutant_of(const char *path, const char *name) {
    struct fs_span bytes = file_bytes(path);
    for (size_t changes = 1 + below(4); changes; changes--) {
        size_t at = below(bytes.size);
        while (at + 1 < bytes.size && !bytes.data[at])
            at++;
        ((uint8_t *)bytes.data)[at] = (uint8_t)below(256);
    }
    return scratch_file(name, bytes);
}

/* Units for fatbins_of. Their kernels are `pool`'s, some with a stub or a hole. */
static const char *random_shape(const char *const *pool, size_t pool_size) {
    static const char *const images[] = {"75",   "80",  "86",  "90",  "90a",
                                         "100f", "c75", "c80", "c90", "c100a"};
    static const char *const marks[] = {"",     "",    "",     "",    "~",  "~90",
                                        "~100", "!90", "!120", "-80", "-90"};
    fs_strings units = {0};
    for (size_t count = 1 + below(3); count; count--) {
        fs_strings words = {0};
        for (size_t i = 0; i < FS_COUNT(images); i++)
            if (!below(3))
                *FS_PUSH(&test_arena, words) = images[i];
        *FS_PUSH(&test_arena, words) = ":";
        for (size_t i = 0; i < pool_size; i++)
            if (!below(3))
                *FS_PUSH(&test_arena, words) =
                    fs_format(&test_arena, "%s%s", pool[i], marks[below(FS_COUNT(marks))]);
        *FS_PUSH(&test_arena, units) = fs_join(&test_arena, words, " ");
    }
    return fs_join(&test_arena, units, ",");
}

static const char *random_units(void) {
    static const char *const pool[] = {"work", "gemm_sm90", "_Z1kILi1EEvPi", "_Z1kILi2EEvPi",
                                       "_ZN5cudnn1aEv"};
    return random_shape(pool, FS_COUNT(pool));
}

static const char *random_name(void) {
    static const char *const names[] = {"libmine.so", "libcublas.so.12", "libtorch_cuda.so",
                                        "libnvrtc.so.12"};
    return names[below(FS_COUNT(names))];
}

/* The layout follows from `form`, so that two files can share one. */
static const char *write_units(const char *name, const char *units, size_t form) {
    static const char *const sections[] = {".nv_fatbin", ".rodata", "__nv_relfatbin"};
    struct host_plan plan = {.kind = form % 2 ? FS_FILE_SHARED_LIBRARY : FS_FILE_OBJECT,
                             .data = fatbins_of(units),
                             .data_section = sections[form / 2 % FS_COUNT(sections)]};
    return scratch_file(name, form < 6 ? host_build(plan).bytes : plan.data);
}
enum { FORMS = 8 };

static struct fs_request request_for(const char *targets) {
    struct fs_request request = {0};
    cr_assert(
        fs_targets_parse(&test_arena, targets, NULL, &request.targets, &(struct fs_error){0}));
    return request;
}

struct answer {
    enum fs_outcome outcome;
    enum fs_verdict verdicts[16];
    size_t oldest_drivers[16];
};

static struct answer answer_with(const char *path, const struct fs_request *request,
                                 struct fs_opening opening) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    struct fs_scan_options options = {.opening = opening, .reads_host_code = true, .jobs = 1};
    struct fs_inventory inventory = fs_scan(&arena, (fs_strings){&path, 1, 0}, &options);
    struct fs_report report = fs_check(&arena, &inventory, request);
    struct answer answer = {.outcome = report.outcome};
    for (size_t i = 0; i < report.targets.count; i++) {
        answer.verdicts[i] = report.targets.items[i].verdict;
        answer.oldest_drivers[i] = report.targets.items[i].oldest_driver;
    }
    return answer;
}

static struct answer answer_for(const char *path, const struct fs_request *request) {
    return answer_with(path, request, fs_check_opening(request));
}

Test(properties, a_cut_file_never_passes) {
    WRITE_HOST("x.dll", GOOD, .windows = true);
    WRITE_HOST("x.obj", GOOD, .windows = true, .kind = FS_FILE_OBJECT);
    WRITE_HOST("bare.so", GOOD, .no_sections = true);
    PREPARE("zip -q x.zip x.dll bare.so; tar czf x.tgz x.dll bare.so");
    fs_strings paths = corpus();
    static const char *const made[] = {"x.dll", "x.obj", "bare.so", "x.zip", "x.tgz"};
    for (size_t i = 0; i < FS_COUNT(made); i++)
        *FS_PUSH(&test_arena, paths) = fs_format(&test_arena, "%s/%s", scratch_folder(), made[i]);
    struct fs_request request = request_for("9.0");
    size_t tried = 0;
    FS_EACH(path, paths) {
        if (answer_for(*path, &request).outcome != FS_OUTCOME_PASS)
            continue;
        struct fs_span whole = file_bytes(*path);
        /* Text is the same without its last line ends. */
        while (fs_span_u8(whole, whole.size - 1) == '\n')
            whole.size--;
        for (size_t i = 0; i < 40; i++, tried++) {
            size_t size = i < 4 ? whole.size - (1U << i) : below(whole.size);
            const char *cut = scratch_file("cut", fs_span_first(whole, size));
            cr_expect_neq(answer_for(cut, &request).outcome, FS_OUTCOME_PASS, "%s, cut at %zu",
                          *path, size);
        }
    }
    cr_assert_gt(tried, 2000);
}

static void expect_independent(const char *path, const char *name) {
    struct fs_request all = request_for(TARGETS);
    all.strict = !below(4);
    struct answer together = answer_for(path, &all);
    for (size_t i = 0; i < all.targets.count; i++) {
        struct fs_request one = all;
        one.targets = (fs_targets){&all.targets.items[i], 1, 0};
        struct answer alone = answer_for(path, &one);
        cr_expect(alone.verdicts[0] == together.verdicts[i] &&
                      alone.oldest_drivers[0] == together.oldest_drivers[i],
                  "%s on %s: %s alone, %s with others", name, one.targets.items->name,
                  fs_verdict_name(alone.verdicts[0]), fs_verdict_name(together.verdicts[i]));
    }
}

Test(properties, another_target_never_changes_a_verdict) {
    fs_strings paths = corpus();
    FS_EACH(path, paths) {
        expect_independent(*path, *path);
        expect_independent(mutant_of(*path, "mutant"),
                           fs_format(&test_arena, "a mutant of %s", *path));
    }
    for (int i = 0; i < 300; i++)
        expect_independent(write_units(random_name(), random_units(), below(FORMS)),
                           fs_format(&test_arena, "random file %d", i));
}

static void expect_same_when_all_is_open(const char *path, const char *name) {
    struct fs_request request = request_for(below(2) ? "8.0" : "7.5,9.0,10.0");
    request.strict = !below(4);
    struct fs_opening all = fs_check_opening(&request);
    all.choose = fs_choose_all;
    struct answer lazy = answer_for(path, &request);
    struct answer whole = answer_with(path, &request, all);
    cr_expect_arr_eq(lazy.verdicts, whole.verdicts, sizeof lazy.verdicts, "%s as %s, %zu targets",
                     name, path, request.targets.count);
}

Test(properties, opening_every_image_changes_no_verdict) {
    fs_strings paths = corpus();
    FS_EACH(path, paths)
        expect_same_when_all_is_open(*path, *path);
    for (int i = 0; i < 800; i++) {
        const char *units = random_units();
        size_t form = below(FORMS);
        expect_same_when_all_is_open(write_units(random_name(), units, form),
                                     fs_format(&test_arena, "[%s] in form %zu", units, form));
    }
}

/* A stream is opened while it arrives, before its name or its units' roles are known. */
Test(properties, a_large_stream_gets_the_verdict_of_its_file) {
    struct fs_request request = request_for("7.5,9.0,10.0");
    struct fs_span filler = noise(3 << 20);
    for (int i = 0; i < 8; i++) {
        const char *units = random_units();
        const char *name = random_name();
        WRITE_HOST("lib.so", .soname = name, .code = filler, .data = fatbins_of(units),
                   .data_section = i % 2 ? ".nv_fatbin" : ".rodata");
        PREPARE("tar c lib.so | gzip -1 >lib.tgz");
        struct answer plain =
            answer_for(fs_format(&test_arena, "%s/lib.so", scratch_folder()), &request);
        struct answer streamed =
            answer_for(fs_format(&test_arena, "%s/lib.tgz", scratch_folder()), &request);
        cr_expect_arr_eq(plain.verdicts, streamed.verdicts, sizeof plain.verdicts, "[%s] as %s",
                         units, name);
    }
}

/* A file of which nothing runs is the one exception: its gaps may be meant once something does. */
Test(properties, an_unrelated_unit_never_mends_a_failure) {
    static const char *const others[] = {"unrelated", "_Z5otherILi1EEvPi"};
    struct fs_request request = request_for("7.5,8.0,9.0,10.0");
    size_t failures = 0;
    for (int i = 0; i < 600; i++) {
        const char *units = random_units();
        const char *more =
            fs_format(&test_arena, "%s,%s", units, random_shape(others, FS_COUNT(others)));
        size_t form = below(FORMS);
        request.strict = below(2);
        struct answer before = answer_for(write_units("libmine.so", units, form), &request);
        struct answer after = answer_for(write_units("libmine.so", more, form), &request);
        for (size_t t = 0; t < request.targets.count; t++) {
            bool must_stay = before.verdicts[t] == FS_VERDICT_PARTIAL ||
                             (request.strict && before.verdicts[t] == FS_VERDICT_FAILS);
            failures += must_stay;
            cr_expect(!must_stay || after.verdicts[t] >= FS_VERDICT_PARTIAL,
                      "[%s] in form %zu on %s", more, form, request.targets.items[t].name);
        }
    }
    cr_assert_gt(failures, 300);
}

Test(properties, a_file_outside_any_package_never_mends_a_failure) {
    struct fs_request request = request_for("7.5,8.0,9.0,10.0");
    PREPARE("mkdir d");
    const char *folder = fs_format(&test_arena, "%s/d", scratch_folder());
    size_t failures = 0;
    for (int i = 0; i < 300; i++) {
        struct answer alone =
            answer_for(write_units("d/libmine.so", random_units(), below(FORMS)), &request);
        write_units("d/libother.so", random_units(), below(FORMS));
        struct answer together = answer_for(folder, &request);
        for (size_t t = 0; t < request.targets.count; t++) {
            failures += alone.verdicts[t] >= FS_VERDICT_PARTIAL;
            cr_expect_geq(together.verdicts[t], alone.verdicts[t], "round %d", i);
        }
    }
    cr_assert_gt(failures, 300);
}

Test(properties, no_name_changes_a_strict_verdict) {
    struct fs_request request = request_for("7.5,8.0@470,9.0,10.0");
    request.strict = true;
    for (int i = 0; i < 400; i++) {
        const char *units = random_units();
        size_t form = below(FORMS);
        struct answer plain = answer_for(write_units("app", units, form), &request);
        struct answer renamed = answer_for(write_units(random_name(), units, form), &request);
        cr_expect_arr_eq(plain.verdicts, renamed.verdicts, sizeof plain.verdicts,
                         "[%s] in form %zu", units, form);
    }
}

Test(properties, a_zip_or_tar_around_a_file_never_changes_a_verdict) {
    static const char *const endings[] = {"zip", "tar", "tgz"};
    PREPARE("here=$PWD; cd $CASES; for f in *; do zip -q $here/$f.zip $f; tar cf $here/$f.tar $f;"
            "gzip <$here/$f.tar >$here/$f.tgz; done");
    struct fs_request request = request_for(TARGETS);
    fs_strings paths = corpus();
    FS_EACH(path, paths) {
        request.strict = below(2);
        struct answer plain = answer_for(*path, &request);
        for (size_t i = 0; i < FS_COUNT(endings); i++) {
            const char *package =
                fs_format(&test_arena, "%s/%s.%s", scratch_folder(), basename(*path), endings[i]);
            struct answer wrapped = answer_for(package, &request);
            cr_expect_eq(wrapped.outcome, plain.outcome, "%s", package);
            cr_expect_arr_eq(wrapped.verdicts, plain.verdicts, sizeof plain.verdicts, "%s",
                             package);
        }
    }
}

Test(properties, json_reports_fit_their_schemas) {
    static const char *const runs[][2] = {
        {"check", "$CASES in/* missing -t 8.0@470,9.0,Orin --toolkit 11.8 --config c.yaml"},
        {"check", "$CASES/archive* in/a* --strict"},
        {"list", "-v $CASES in/* missing"},
        {"kernels", "$CASES in/* -t 7.5,9.0"},
        {"kernels", "in/* missing"},
        {"extract", "in/* missing -o out"},
        {"diff", "$CASES in -t 7.5,9.0"},
        {"diff", "$CASES/sass-90 $CASES/ptx-75"},
        {"doctor", "$CASES/sass-90"},
        {"plan", "-t K80,T4@470,B200"},
        {"plan", "-t T4,H100"},
        {"gpus", ""},
        {"explain", "209"},
        {"explain", "ptx-too-new"},
    };
    PREPARE(
        "mkdir in; echo 'ignore: [{path: \"units-*\", reason: r}, {path: x, reason: r}]' >c.yaml");
    fs_strings paths = corpus();
    FS_EACH(path, paths)
        mutant_of(*path, fs_format(&test_arena, "in/%s\xff\"", basename(*path)));
    for (size_t i = 0; i < FS_COUNT(runs); i++) {
        struct ran ran =
            shell("fatscan %s %s -f json >report 2>/dev/null; /usr/bin/python3 -m jsonschema "
                  "-F '{error.json_path}: {error.message:.200}\n' -i report " SOURCE_DIR
                  "/schema/%s.schema.json",
                  runs[i][0], runs[i][1], runs[i][0]);
        cr_expect_eq(ran.status, 0, "%s %s: %s", runs[i][0], runs[i][1], ran.err);
    }
}

Test(properties, output_is_the_same_for_any_jobs) {
    static const char *const runs[] = {
        "in -t 7.5,9.0@535,12.0 -f json",
        "in -v -t 9.0",
        "list -v in",
        "kernels in -f json",
        "extract in/cases in/p.zip -o out -f json; cat out/* | cksum; rm -r out",
    };
    PREPARE("mkdir in in/mutants; cp -r $CASES in; cd in;" SOURCE_DIR
            "/tests/support/generate.py fatbins 8000 many.so");
    fs_strings paths = corpus();
    FS_EACH(path, paths)
        mutant_of(*path, fs_format(&test_arena, "in/mutants/%s", basename(*path)));
    PREPARE("cd in; zip -qr p.zip mutants; tar c cases p.zip | gzip -1 >p.tgz");
    for (size_t i = 0; i < FS_COUNT(runs); i++) {
        struct ran alone = {0};
        for (unsigned jobs = 1; jobs <= 9; jobs *= 3) {
            struct ran ran =
                shell("run() { fatscan \"$@\" -j %u; echo $?; }; run %s", jobs, runs[i]);
            alone = jobs == 1 ? ran : alone;
            cr_assert_gt(strlen(ran.out), 10000, "%s", ran.err);
            cr_expect(strcmp(ran.out, alone.out) == 0 && strcmp(ran.err, alone.err) == 0,
                      "%s with %u jobs", runs[i], jobs);
        }
    }
}

Test(properties, the_search_for_the_body_of_a_stub_ends_at_the_generation_that_has_it) {
    enum { IN_DATA_OF_LIBRARY = 3 };
    const char *path = write_units("a.so", "c75 c80 c86 c90 c100 c120:k~90", IN_DATA_OF_LIBRARY);
    struct fs_request request = request_for("7.5");
    struct fs_scan_options options = {.opening = fs_check_opening(&request), .jobs = 1};
    struct fs_inventory inventory = fs_scan(&test_arena, (fs_strings){&path, 1, 0}, &options);
    FS_EACH(image, inventory.files.items[0]->units.items[0].images) {
        int sm = image->entry.arch.sm;
        cr_expect_eq(image->content != NULL, sm == 75 || sm == 80 || sm == 90, "%d", sm);
    }
}

/* What must hold of any input, tried on the corpus and on seeded changes to it. */
#include "base/map.h"
#include "fatbin/fatbin.h"
#include "judge/check.h"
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

static const char *random_units(void) {
    static const char *const images[] = {"75",   "80",  "86",  "90",   "90a",
                                         "100f", "c75", "c90", "c100a"};
    static const char *const kernels[] = {"work", "nop", "gemm_sm90", NULL};
    FS_AUTO_BUFFER struct fs_buffer bytes = {0};
    for (size_t units = 1 + below(3); units; units--) {
        FS_AUTO_BUFFER struct fs_buffer entries = {0};
        const char *usual = kernels[below(FS_COUNT(kernels))];
        for (size_t i = 0; i < FS_COUNT(images); i++) {
            const char *kernel = below(4) ? usual : kernels[below(FS_COUNT(kernels))];
            if (!below(3))
                fs_buffer_append(
                    &entries, fs_span_from(fatbin_of(images[i], kernel), FS_FATBIN_HEADER_BYTES));
        }
        uint64_t size = entries.size;
        fs_buffer_append(&bytes, FS_FATBIN_MAGIC);
        fs_buffer_append(&bytes, FS_KEY(size));
        fs_buffer_append(&bytes, fs_buffer_span(&entries));
    }
    static const char *const sections[] = {".rodata", ".nv_fatbin", "__nv_relfatbin"};
    struct host_plan plan = {.kind = below(2) ? FS_FILE_SHARED_LIBRARY : FS_FILE_OBJECT,
                             .data = fs_buffer_span(&bytes),
                             .data_section = sections[below(FS_COUNT(sections))]};
    return scratch_file("units", below(4) ? host_build(plan).bytes : plan.data);
}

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

static struct answer answer_for(const char *path, const struct fs_request *request) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    struct fs_scan_options options = {
        .opening = fs_check_opening(request), .studies_host = true, .jobs = 1};
    struct fs_inventory inventory = fs_scan(&arena, (fs_strings){&path, 1, 0}, &options);
    struct fs_report report = fs_check(&arena, &inventory, request);
    struct answer answer = {.outcome = report.outcome};
    for (size_t i = 0; i < report.targets.count; i++) {
        answer.verdicts[i] = report.targets.items[i].verdict;
        answer.oldest_drivers[i] = report.targets.items[i].oldest_driver;
    }
    return answer;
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
    for (int i = 0; i < 1500; i++)
        expect_independent(random_units(), fs_format(&test_arena, "random file %d", i));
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

#include "base/text.h"
#include "support/findings.h"

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *report_in(const char *name) {
    return (const char *)file_bytes(fs_format(&test_arena, "%s/%s", scratch_folder(), name)).data;
}

/* Writes every format in one run, each to a file of its name. */
static struct ran write_all(const char *arguments) {
    return shell("fatscan --report markdown=markdown --report junit=junit --report github=github "
                 "--report html=html %s",
                 arguments);
}

Test(formats, each_has_the_answer_the_finding_and_the_fix) {
    struct ran ran = write_all("$CASES/units-one-lacks-90 -t A100,H100");
    assert_status(ran, 1);
    const char *const formats[] = {"markdown", "junit", "github", "html"};
    for (size_t i = 0; i < FS_COUNT(formats); i++) {
        const char *report = report_in(formats[i]);
        assert_contains(report, "in 1 of its 2 units, has no code for 9.0");
        assert_contains(report, "second_kernel(int*)");
        assert_contains(report, "(209)");
        assert_contains(report, "add -gencode arch=compute");
    }
    assert_contains(report_in("markdown"), "### fatscan: ✗ fails for 9.0 H100\n");
    assert_contains(report_in("markdown"), "\n| 8.0 A100 | ✓ native | sm\\_80 |");
    assert_contains(report_in("github"), "\n::error title=fatscan no-kernel-image,file=");
    assert_contains(report_in("html"), "<h1>fatscan: ✗ fails for 9.0 H100</h1>");
    assert_contains(report_in("html"), "<li>first_kernel(int*)</li>");
}

Test(formats, junit_and_github_agree_with_the_exit_code) {
    const struct {
        const char *arguments;
        int status;
        const char *counts;
    } cases[] = {
        {"$CASES/sass-80 -t 8.0,8.6", 0, "tests=\"4\" failures=\"0\" errors=\"0\" skipped=\"0\""},
        {"$CASES/sass-80 -t 8.0,9.0", 1, "tests=\"4\" failures=\"1\" errors=\"0\" skipped=\"0\""},
        {"$CASES/ptx-75 -t 8.0 --fail-on jit", 1, "tests=\"2\" failures=\"1\" errors=\"0\""},
        {"$CASES/sass-80 -t 8.0 --toolkit 10.1 --fail-on warning", 1, "tests=\"2\" failures=\"2\""},
        {"absent -t 8.0", 3, "tests=\"2\" failures=\"0\" errors=\"1\""},
        {"none -t 8.0", 3, "tests=\"1\" failures=\"0\" errors=\"1\""},
    };
    shell("mkdir none");
    for (size_t i = 0; i < FS_COUNT(cases); i++) {
        struct ran ran = write_all(cases[i].arguments);
        assert_status(ran, cases[i].status);
        assert_contains(report_in("junit"),
                        fs_format(&test_arena, "<testsuites name=\"fatscan\" %s", cases[i].counts));
        cr_assert_eq(strstr(report_in("github"), "::error") != NULL, cases[i].status != 0);
    }
}

Test(formats, a_survey_passes_no_file_that_does_not_run) {
    struct ran ran = write_all("$CASES/sass-90");
    assert_status(ran, 0);
    const char *junit = report_in("junit");
    assert_lacks(junit, "<failure");
    cr_assert_eq(count_of(junit, "<skipped message=\"fails\"/>"),
                 count_of(junit, "<testsuite ") - 1);
}

Test(formats, each_counts_ignored_findings_and_names_idle_entries) {
    scratch_file(".fatscan.yaml", FS_LITERAL("targets: 9.0\nignore:\n"
                                             "- {rule: no-kernel-image, reason: known}\n"
                                             "- {path: gone, reason: stale}\n"));
    struct ran ran = write_all("$CASES/sass-80");
    assert_status(ran, 0);
    const char *const formats[] = {"markdown", "junit", "github", "html"};
    for (size_t i = 0; i < FS_COUNT(formats); i++) {
        assert_contains(report_in(formats[i]), ".fatscan.yaml sets targets");
        assert_contains(report_in(formats[i]), "1 finding ignored (1 error)");
        assert_contains(report_in(formats[i]), "matches nothing: {path: ");
        assert_contains(report_in(formats[i]), "} (.fatscan.yaml:4)");
    }
    assert_contains(report_in("junit"), "<skipped message=\"ignored error[no-kernel-image]");
    assert_contains(report_in("github"), "::warning title=fatscan,file=.fatscan.yaml,line=4::");
}

#define FILE_NAME "1. <x>\"'&|[a](b) @me www.x.y,%0A\n::y\x1b\xff"

Test(formats, names_from_files_stay_text) {
    shell("LC_ALL=C sed 's/first_kernel/<y>`\\&%%\\n::z|`/g' $CASES/sass-80 >patched");
    scratch_file(FILE_NAME, file_bytes(fs_format(&test_arena, "%s/patched", scratch_folder())));
    for (int copies = 1; copies <= 2; copies++) {
        struct ran ran = write_all(copies == 1 ? "1.* -t 9.0 -v" : "1.* patched -t 9.0");
        assert_status(ran, 1);
        const char *const tagged[] = {report_in("junit"), report_in("html")};
        for (size_t i = 0; i < FS_COUNT(tagged); i++) {
            assert_contains(tagged[i], "1. &lt;x&gt;&quot;&#39;&amp;|[a](b) @me www.x.y,%0A\\x0a::y"
                                       "\\x1b\\xff");
            assert_contains(tagged[i], "&lt;y&gt;`&amp;%\\x0a::z|`");
            assert_lacks(tagged[i], "<x>");
            assert_lacks(tagged[i], "<y>");
        }
        const char *github = report_in("github");
        assert_contains(github,
                        "file=1. <x>\"'&|[a](b) @me www.x.y%2C%250A\\x0a%3A%3Ay\\x1b\\xff::");
        cr_assert_eq(count_of(github, "\n"), count_of(github, " title=fatscan"));
        const char *markdown = report_in("markdown");
        assert_contains(markdown, ". \\<x\\>\"'\\&\\|\\[a\\](b) @<!-- -->me www<!-- -->.x.y");
        assert_contains(markdown, "`` <y>`&%\\x0a::z|`(int*) ``");
        assert_lacks(markdown, "\n1. ");
    }
}

Test(formats, a_name_is_no_command_in_a_github_log) {
    struct ran ran =
        shell("cp $CASES/sass-80 '::error::a' && fatscan ::* '##[error]b' -t 8.0 2>&1");
    assert_contains(ran.out, "\\x3a:error::a");
    assert_contains(ran.out, "\\x23#[error]b");
    assert_lacks(ran.out, "::error");
    assert_lacks(ran.out, "##[");
}

Test(formats, the_page_loads_nothing_else) {
    write_all("$CASES/sass-80 $CASES/sass-90 -t 8.0");
    const char *page = report_in("html");
    cr_assert_eq(count_of(page, "<details class=\"file\">"), 2);
    const char *const loaders[] = {"src=", "href=", "url(", "@import", "://"};
    for (size_t i = 0; i < FS_COUNT(loaders); i++)
        assert_lacks(page, loaders[i]);
}

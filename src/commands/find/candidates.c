/* The versions that a search can choose from, and the arguments that make pip install one. */
#include "base/address.h"
#include "commands/find/search.h"
#include "model/python_names.h"

#include <unistd.h>

enum { VERSIONS_SHOWN = 6 };

/* pip takes a folder wherever it takes a URL. */
static const char *shown_source(struct fs_arena *arena, const char *source) {
    return access(source, F_OK) == 0 ? source : fs_shown_address(arena, source);
}

/* Two indexes of one host look alike once their paths are hidden, so those get a number. */
static const char *index_label(const struct fs_version_search *search, size_t number) {
    struct fs_arena *arena = search->fetcher->arena;
    const char *shown = shown_source(arena, search->index_urls.items[number]);
    size_t alike = 0;
    FS_EACH(url, search->index_urls)
        alike += *url && strcmp(shown_source(arena, *url), shown) == 0;
    size_t ordinal = number + (search->index_urls.items[0] != NULL);
    return alike > 1 ? fs_format(arena, "%s (your index %zu)", shown, ordinal) : shown;
}

struct index_option {
    const char *name, *url;
};
typedef FS_ARRAY(struct index_option) index_options;

static index_options options_for(const struct fs_version_search *search,
                                 const struct fs_version_candidate *candidate) {
    struct fs_arena *arena = search->fetcher->arena;
    const char *main_url =
        candidate->needs_first_index ? search->index_urls.items[0] : candidate->index_url;
    index_options options = {0};
    if (main_url)
        *FS_PUSH(arena, options) = (struct index_option){"index-url", main_url};
    if (candidate->needs_first_index)
        *FS_PUSH(arena, options) = (struct index_option){"extra-index-url", candidate->index_url};
    return options;
}

bool fs_open_candidate(const struct fs_version_search *search,
                       struct fs_version_candidate *candidate) {
    if (!fs_fetcher_open_pip(search->fetcher, &search->request, &candidate->pip, search->error))
        return false;
    index_options options = options_for(search, candidate);
    FS_EACH(option, options)
        fs_pip_add_sources(&candidate->pip, option->name, (fs_strings){&option->url, 1, 0});
    return true;
}

/* An index that lacks the package gives no versions, and says why in the search's error. */
static bool read_index(struct fs_version_search *search, size_t number, fs_strings *offered) {
    struct fs_arena *arena = search->fetcher->arena;
    const char *url = search->index_urls.items[number];
    struct fs_version_candidate each = {.index_url = url, .index_number = number};
    each.tried.index = url ? index_label(search, number) : NULL;
    if (!fs_open_candidate(search, &each))
        return false;
    struct fs_pip pip = each.pip;
    each.pip = (struct fs_pip){0};
    struct fs_version_list all;
    fs_strings wanted = {0};
    bool is_read =
        fs_pip_offered_versions(&pip, (fs_strings){0}, search->wanted->name, false, &all,
                                search->error) &&
        fs_pip_allowed_versions(&pip, search->wanted, all.versions, &wanted, search->error);
    fs_wheel_cache_close(pip.cache);
    if (!is_read)
        return all.is_project_missing;
    *offered = all.versions;
    FS_EACH(version, wanted) {
        each.tried.version = *version;
        each.fails_on = FS_NEW(arena, bool, search->request.targets.count);
        *FS_PUSH(arena, search->candidates) = each;
    }
    return true;
}

static int order_newest_first(const void *left, const void *right) {
    const struct fs_version_candidate *a = left;
    const struct fs_version_candidate *b = right;
    return fs_project_version_order(b->tried.version, a->tried.version)
               ?: FS_ORDER(a->index_number, b->index_number);
}

bool fs_list_candidates(struct fs_version_search *search) {
    fs_strings offered = {0};
    for (size_t number = 0; number < search->index_urls.count; number++)
        if (!read_index(search, number, &offered))
            return false;
    FS_SORT(search->candidates, order_newest_first);
    if (!search->candidates.count && offered.count)
        return FS_FAIL(search->error, FS_CAUSE_UNREADABLE,
                       "no wheel for this Python version and platform matches %.200s; there are "
                       "wheels of %s",
                       search->wanted->text,
                       fs_enumerate(search->fetcher->arena, offered, VERSIONS_SHOWN));
    return search->candidates.count > 0;
}

/* ==1.0 also admits 1.0+cu128, which pip prefers. Where such a build exists, only === will do. */
const char *fs_candidate_requirement(const struct fs_version_search *search,
                                     const struct fs_version_candidate *candidate) {
    const char *version = candidate->tried.version;
    const char *sign = "==";
    FS_EACH(other, search->candidates)
        if (other->index_number == candidate->index_number &&
            strncmp(other->tried.version, version, strlen(version)) == 0 &&
            other->tried.version[strlen(version)] == '+')
            sign = "===";
    const char *wanted = search->wanted->text;
    size_t length = strchr(wanted, ']') ? strcspn(wanted, "]") + 1 : fs_project_name_length(wanted);
    return fs_format(search->fetcher->arena, "%.*s%s%s", (int)length, wanted, sign, version);
}

struct fs_find_offer fs_candidate_offer(const struct fs_version_search *search,
                                        const struct fs_version_candidate *candidate) {
    struct fs_arena *arena = search->fetcher->arena;
    struct fs_find_offer offer = {.version = candidate->tried.version,
                                  .requirement = fs_candidate_requirement(search, candidate),
                                  .install = fs_split(arena, "pip install", " "),
                                  .targets_left = candidate->tried.failing_targets};
    *FS_PUSH(arena, offer.install) = offer.requirement;
    index_options options = options_for(search, candidate);
    FS_EACH(folder, search->fetcher->find_links)
        *FS_PUSH(arena, options) = (struct index_option){"find-links", *folder};
    FS_EACH(option, options) {
        *FS_PUSH(arena, offer.install) = fs_format(arena, "--%s", option->name);
        *FS_PUSH(arena, offer.install) = shown_source(arena, option->url);
    }
    return offer;
}

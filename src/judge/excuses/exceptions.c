/* `package-chooses`: when a third-party product passes although some of its kernels do not work. */
#include "judge/excuses/exemptions.h"
#include "judge/excuses/products.h"
#include "judge/excuses/working_share.h"
#include "model/symbols.h"

#include <strings.h>

enum { LEAST_WORKING_PERCENT = 25 };

struct review {
    struct fs_judge *judge;
    struct fs_map own_imports; /* for each symbol, a file of the user's that imports it */
};

static bool is_exception(const struct review *review, const struct fs_observation *observation) {
    return observation->assumed == &fs_package_chooses && !observation->ignored_by &&
           fs_result_is_in_use(
               fs_judge_result(review->judge, observation->file, observation->target));
}

/* A product that never reads the GPU's capability cannot be avoiding the kernels that fail. */
static bool may_read_capability(const struct fs_product *product) {
    FS_EACH(each, product->files) {
        const struct fs_file *file = (*each)->file;
        if (file->may_read_capability ||
            (file->place->package && file->place->package->asks_about_gpu))
            return true;
    }
    return false;
}

/* By name, so that --no-deps hides nothing. A DLL that is loaded at its first call is left out. */
static bool links(const struct fs_file *user, const struct fs_file *library) {
    for (size_t i = 0; i + user->host.delayed_count < user->host.needed.count; i++) {
        const char *name = user->host.needed.items[i];
        if (strcasecmp(name, fs_file_name(library)) == 0 ||
            fs_text_order(name, library->host.soname) == 0)
            return true;
    }
    return false;
}

/* A file of the user's, or of the library's own product, that links the library; or NULL. */
static const struct fs_file *linking_file(const struct review *review,
                                          const struct fs_file *library, size_t target) {
    if (library->host.kind != FS_FILE_SHARED_LIBRARY)
        return NULL;
    FS_EACH(user, review->judge->report->files)
        if (user->results[target].usage == FS_USAGE_COUNTS &&
            (user->product == fs_product_of(review->judge->report, library) ||
             !user->product->is_third_party) &&
            links(user->file, library))
            return user->file;
    return NULL;
}

/* Where both import a symbol, a library wins, since only a program can be shown not to call it. */
static void index_own_imports(struct review *review) {
    FS_EACH(user, review->judge->report->files) {
        if (user->product->is_third_party || !user->file->symbols)
            continue;
        FS_EACH(import, user->file->symbols->imports) {
            void **slot = fs_map_slot(&review->own_imports, fs_span_of(import->name));
            if (!*slot || user->file->host.kind != FS_FILE_EXECUTABLE)
                *slot = (void *)user->file;
        }
    }
}

static bool object_to_import(const struct review *review, const struct fs_file *library,
                             const char *symbol, struct fs_product_result *result) {
    const struct fs_file *user =
        symbol ? fs_map_get(&review->own_imports, fs_span_of(symbol)) : NULL;
    if (!user || !fs_symbols_export(library->symbols, symbol))
        return false;
    result->objection = FS_OBJECTION_CALLS_FAILING_FUNCTION;
    result->user = user;
    result->library = library;
    result->function = symbol;
    return true;
}

/* Whether the user's program was followed into the library, and never reaches the kernel. */
static bool is_avoided_by_programs(const struct review *review, const struct fs_route *route,
                                   const char *symbol) {
    const struct fs_file *user = fs_map_get(&review->own_imports, fs_span_of(symbol));
    return user && user->host.kind == FS_FILE_EXECUTABLE && route->from_programs &&
           fs_route_is_never_taken(route->from_programs);
}

static void find_own_call(const struct review *review, const struct fs_observation *observation,
                          struct fs_product_result *result) {
    const struct fs_file *library = observation->file;
    int sm = review->judge->request->targets.items[observation->target].sm;
    FS_EACH(subject, observation->subjects) {
        const struct fs_route *route =
            observation->says->topic == FS_TOPIC_LAUNCH_LIMITS
                ? subject->route
                : fs_route_find(library,
                                (struct fs_launch_question){
                                    subject->unit->index,
                                    subject->kernel ? subject->kernel->symbol : NULL, .sm = sm});
        for (size_t i = 0; route && i < route->entries.count + route->path.count; i++) {
            const char *symbol = i < route->entries.count
                                     ? route->entries.items[i]
                                     : route->path.items[i - route->entries.count].symbol;
            if (symbol && !is_avoided_by_programs(review, route, symbol) &&
                object_to_import(review, library, symbol, result))
                return;
        }
    }
}

static bool has_no_image_at_all(const struct fs_statement *says) {
    return says->verdict == FS_VERDICT_FAILS && says->gaps.reason == FS_GAP_DOES_NOT_LOAD;
}

static void review_exception(const struct review *review,
                             const struct fs_observation *observation) {
    const struct fs_product *product = fs_product_of(review->judge->report, observation->file);
    size_t target = observation->target;
    struct fs_product_result *result = &product->results[target];
    if (!result->has_gaps) {
        result->has_gaps = true;
        result->working_percent = fs_working_percent(review->judge, product, target);
        if (result->working_percent < LEAST_WORKING_PERCENT)
            result->objection = FS_OBJECTION_TOO_LITTLE_WORKS;
        else if (!may_read_capability(product))
            result->objection = FS_OBJECTION_NEVER_READS_CAPABILITY;
    }
    if (!result->objection && review->own_imports.root)
        find_own_call(review, observation, result);
    if (result->objection || !has_no_image_at_all(observation->says))
        return;
    result->user = linking_file(review, observation->file, target);
    if (result->user) {
        result->objection = FS_OBJECTION_LINKS_FAILING_LIBRARY;
        result->library = observation->file;
    }
}

void fs_review_exceptions(struct fs_judge *judge) {
    struct review review = {judge, .own_imports = {0}};
    bool is_indexed = false;
    FS_EACH(observation, judge->observations) {
        if (!is_exception(&review, observation))
            continue;
        if (!is_indexed)
            index_own_imports(&review);
        is_indexed = true;
        review_exception(&review, observation);
    }
    FS_EACH(observation, judge->observations)
        if (observation->assumed == &fs_package_chooses &&
            fs_product_of(judge->report, observation->file)->results[observation->target].objection)
            observation->assumed = NULL;
    fs_map_deinit(&review.own_imports);
}

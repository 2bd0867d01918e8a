/* Holds the requirements of packages that use CUDA against the packages beside them. */
#include "base/map.h"
#include "cuda/frameworks.h"
#include "cuda/host_libraries.h"
#include "loader/environment.h"
#include "model/python_names.h"
#include "model/symbols.h"
#include "model/version_ranges.h"

/* Real packages stay far below these, which keep the work linear. */
enum {
    MOST_NEEDS = 2048,
    MOST_NAMESAKES = 64,
    MOST_UNMET_NEEDS = 1024,
    MOST_COMPARISONS = 1000000
};

struct review {
    const struct fs_inventory *inventory;
    struct fs_arena scratch;
    struct fs_map by_name;   /* to fs_packages */
    struct fs_map users;     /* the packages that use CUDA */
    struct fs_map libraries; /* those that are its libraries */
    FS_ARRAY(struct fs_unmet_need) unmet;
    size_t comparisons; /* of a package with another's requirement */
};

/* A wheel requires torch, which conda calls pytorch. */
static struct fs_span key_of(struct review *review, const char *name) {
    const struct fs_framework *framework = fs_framework_of_package(name);
    return fs_span_of(framework ? framework->name : fs_normalised_name(&review->scratch, name));
}

static void index_packages(struct review *review, const struct fs_inventory *inventory) {
    FS_EACH(package, inventory->packages) {
        if ((*package)->kind != FS_PACKAGE_WHEEL && (*package)->kind != FS_PACKAGE_CONDA)
            continue;
        void **slot = fs_map_slot(&review->by_name, key_of(review, (*package)->name));
        fs_packages *namesakes = *slot = *slot ?: FS_NEW(&review->scratch, fs_packages, 1);
        if (*(*package)->version && namesakes->count < MOST_NAMESAKES)
            *FS_PUSH(&review->scratch, *namesakes) = *package;
    }
    FS_EACH(each, inventory->files) {
        const struct fs_file *file = *each;
        const struct fs_package *package = file->place->package;
        if (!package)
            continue;
        if (fs_file_uses_cuda(file))
            fs_map_add(&review->users, FS_KEY(package));
        if (fs_host_library_named(fs_file_name(file)) >= FS_LIBRARY_CUDA &&
            !fs_framework_of_package(package->name) &&
            fs_package_provides(package->name, fs_file_name(file)))
            fs_map_add(&review->libraries, FS_KEY(package));
    }
}

/* The package that stands for a need: one that meets it if there is any. NULL if none is there. */
static const struct fs_package *find_present(struct review *review, const struct fs_package *user,
                                             const struct fs_package_need *need) {
    const fs_packages *namesakes = fs_map_get(&review->by_name, key_of(review, need->name));
    const struct fs_package *present = NULL;
    for (size_t i = 0; namesakes && i < namesakes->count; i++) {
        const struct fs_package *other = namesakes->items[i];
        if (other != user && fs_packages_share_environment(user, other) &&
            (!present || fs_range_fit_of(need->range, other->version) == FS_RANGE_IS_MET))
            present = other;
    }
    return present;
}

/* Nothing records which of the markers held at the installation, so any one will do. */
static bool other_marker_is_met(const struct fs_package *package,
                                const struct fs_package_need *need, const char *version) {
    for (size_t i = 0; need->marker && i < FS_MIN(package->requirements.count, MOST_NEEDS); i++) {
        const struct fs_package_need *other = &package->requirements.items[i];
        if (other->marker && (need->is_for_extra || !other->is_for_extra) &&
            fs_same_package_name(other->name, need->name) &&
            fs_range_fit_of(other->range, version) == FS_RANGE_IS_MET)
            return true;
    }
    return false;
}

/*
 * A CUDA library serves what was built for an older release of its major version. A framework's
 * extensions work within one minor release.
 */
static bool is_breaking(struct review *review, const struct fs_package_need *need,
                        const char *version, bool is_framework) {
    struct fs_span text = fs_span_of(version);
    fs_version release = 0;
    enum fs_range_fit fit = fs_range_fit_of(need->range, version);
    if (!fs_take_version(&text, &release))
        return false;
    struct fs_arena *scratch = &review->scratch;
    const char *nearest = version;
    if (is_framework)
        nearest = fs_format(scratch, "%s.%d", FS_VERSION_TEXT(release),
                            fit == FS_RANGE_WANTS_NEWER ? INT32_MAX : 0);
    else if (fit == FS_RANGE_WANTS_OLDER)
        nearest = fs_format(scratch, "%d.0", FS_MAJOR(release));
    return fs_range_fit_of(need->range, nearest) == fit;
}

/* Either its files or its name shows it. The files need not have been scanned. */
static bool is_cuda_library(const struct review *review, const struct fs_package *package) {
    return fs_map_get(&review->libraries, FS_KEY(package)) ||
           fs_package_is_cuda_library(package->name);
}

static bool is_of_asked_extra(const struct fs_package_need *need, fs_strings extras) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_strings words = fs_split(&scratch, need->marker ?: "", "'\"");
    FS_EACH(word, words)
        FS_EACH(extra, extras)
            if (fs_same_package_name(*word, *extra))
                return true;
    return false;
}

enum extra_use { EXTRA_IS_ASKED_FOR, EXTRA_IS_LEFT_OUT, EXTRA_IS_UNKNOWN };

/* Installers do not record extras, but the packages that require this one name theirs. */
static enum extra_use use_of_extra(struct review *review, const struct fs_package *package,
                                   const struct fs_package_need *need) {
    bool is_required = false;
    FS_EACH(other, review->inventory->packages)
        FS_EACH(asked, (*other)->requirements) {
            if (review->comparisons++ > MOST_COMPARISONS)
                return EXTRA_IS_UNKNOWN;
            if (!fs_same_package_name(asked->name, package->name) ||
                !fs_packages_share_environment(*other, package))
                continue;
            if (is_of_asked_extra(need, asked->extras))
                return EXTRA_IS_ASKED_FOR;
            is_required |= !asked->is_for_extra;
        }
    return is_required ? EXTRA_IS_LEFT_OUT : EXTRA_IS_UNKNOWN;
}

static bool provides_any(struct review *review, const struct fs_package *package,
                         fs_strings libraries) {
    FS_EACH(library, libraries)
        if (review->comparisons++ < MOST_COMPARISONS &&
            fs_package_provides(package->name, *library))
            return true;
    return false;
}

static bool links_or_opens(struct review *review, const struct fs_package *user,
                           const struct fs_package *library) {
    FS_EACH(file, review->inventory->files)
        if ((*file)->place->package == user &&
            (provides_any(review, library, (*file)->host.needed) ||
             provides_any(review, library, (*file)->host.opened)))
            return true;
    return false;
}

/* Some packages, such as JAX's plug-in, put the CUDA libraries that they need under an extra. */
static bool may_apply(struct review *review, const struct fs_unmet_need *unmet) {
    if (unmet->need->is_for_some_pythons)
        return false;
    if (!unmet->need->is_for_extra)
        return true;
    if (!is_cuda_library(review, unmet->present))
        return false;
    enum extra_use use =
        unmet->through ? EXTRA_IS_ASKED_FOR : use_of_extra(review, unmet->package, unmet->need);
    return use == EXTRA_IS_ASKED_FOR ||
           (use == EXTRA_IS_UNKNOWN && links_or_opens(review, unmet->package, unmet->present));
}

static void review_need(struct review *review, struct fs_unmet_need unmet) {
    const struct fs_package *author = unmet.through ?: unmet.package;
    const struct fs_package *present = unmet.present = find_present(review, author, unmet.need);
    if (!present || review->unmet.count == MOST_UNMET_NEEDS ||
        fs_range_fit_of(unmet.need->range, present->version) == FS_RANGE_IS_MET ||
        other_marker_is_met(author, unmet.need, present->version) || !may_apply(review, &unmet))
        return;
    bool is_framework = fs_framework_of_package(present->name);
    unmet.is_breaking = (is_framework || is_cuda_library(review, present)) &&
                        is_breaking(review, unmet.need, present->version, is_framework);
    *FS_PUSH(&review->scratch, review->unmet) = unmet;
}

/* PyTorch pins its libraries by way of cuda-toolkit[cublas,...], which has no files. */
static void review_package(struct review *review, const struct fs_package *package) {
    FS_AUTO_MAP struct fs_map followed = {0};
    for (size_t i = 0; i < FS_MIN(package->requirements.count, MOST_NEEDS); i++) {
        const struct fs_package_need *need = &package->requirements.items[i];
        review_need(review, (struct fs_unmet_need){.package = package, .need = need});
        const struct fs_package *through =
            need->extras.count && !need->is_for_extra ? find_present(review, package, need) : NULL;
        if (!through || fs_map_get(&review->users, FS_KEY(through)) ||
            !fs_map_add(&followed, FS_KEY(through)))
            continue;
        for (size_t j = 0; j < FS_MIN(through->requirements.count, MOST_NEEDS); j++) {
            const struct fs_package_need *passed = &through->requirements.items[j];
            if (is_of_asked_extra(passed, need->extras))
                review_need(review, (struct fs_unmet_need){
                                        .package = package, .need = passed, .through = through});
        }
    }
}

/* Symbols without a likely home are put down to a framework, whose namespaces come and go. */
static bool explains(const struct fs_unmet_need *unmet, const struct fs_unbound *fault) {
    if (unmet->package != fault->user->place->package || fault->better)
        return false;
    if (!fault->library.file)
        return unmet->is_breaking && fs_framework_of_package(unmet->present->name);
    return unmet->present == fault->library.file->place->package;
}

static void explain_symbols(const struct review *review, const struct fs_binding *binding) {
    FS_EACH(fault, binding->unbound)
        FS_EACH(unmet, review->unmet)
            if (!fault->is_explained && explains(unmet, fault))
                fault->is_explained = unmet->explains_symbols = true;
}

void fs_find_unmet_needs(struct fs_arena *arena, struct fs_inventory *inventory) {
    struct review review = {.inventory = inventory};
    index_packages(&review, inventory);
    FS_EACH(package, inventory->packages)
        if (fs_map_get(&review.users, FS_KEY(*package)))
            review_package(&review, *package);
    FS_EACH(file, inventory->files)
        if ((*file)->symbols)
            explain_symbols(&review, &(*file)->symbols->binding);
    FS_EACH(unmet, review.unmet)
        if (unmet->explains_symbols || is_cuda_library(&review, unmet->present) ||
            fs_framework_of_package(unmet->present->name))
            *FS_PUSH(arena, inventory->environment.unmet_needs) = *unmet;
    fs_map_deinit(&review.by_name);
    fs_map_deinit(&review.users);
    fs_map_deinit(&review.libraries);
    fs_arena_deinit(&review.scratch);
}

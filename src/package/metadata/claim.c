/*
 * After conda's CEP 30 and CEP 46, PEP 825 with NVIDIA's variant provider, Hugging Face's kernel
 * requirements, and the list that torch.cuda.get_arch_list() returns.
 */
#include "package/metadata/claim.h"

#include "base/path.h"
#include "base/search.h"
#include "model/arch.h"
#include "package/metadata/json.h"

enum { MOST_RANGES = 256, MOST_MAJOR = 99, LAST_MINOR = 9 };

static void add_range(struct fs_arena *arena, struct fs_claim *claim, int first, int last) {
    if (first && first <= last && claim->capabilities.count < MOST_RANGES)
        *FS_PUSH(arena, claim->capabilities) = (struct fs_capability_range){first, last};
}

static int end_of_major(int capability) {
    return capability / 10 * 10 + LAST_MINOR;
}

/* 12, 12.4 or 12.4.1, of which the third part is dropped. */
static fs_version take_release(struct fs_span *text, bool *has_minor) {
    int major = 0, minor = 0;
    fs_take_number(text, &major);
    *has_minor = fs_take_literal(text, ".") && fs_take_number(text, &minor);
    return major <= MOST_MAJOR && minor <= MOST_MAJOR ? FS_VERSION(major, minor) : 0;
}

static int capability_of(fs_version version) {
    return FS_MAJOR(version) * 10 + FS_MIN(FS_MINOR(version), LAST_MINOR);
}

struct bounds {
    fs_version least;
    struct fs_capability_range capabilities;
};

/* ">=12.9,<13", "12.4.*" or "==8.0". */
static struct bounds read_bounds(struct fs_span text) {
    struct bounds bounds = {.capabilities.last = FS_EVERY_LATER_CAPABILITY};
    while (text.size) {
        struct fs_span term = fs_take_until(&text, ",");
        while (fs_take_literal(&term, " "))
            continue;
        bool is_upper = fs_take_literal(&term, "<");
        bool is_lower = fs_take_literal(&term, ">") || fs_take_literal(&term, "~");
        bool includes = !is_upper && !is_lower, has_minor = false;
        while (fs_take_literal(&term, "="))
            includes = true;
        fs_version version = take_release(&term, &has_minor);
        int capability = capability_of(version);
        if (version && !is_upper) {
            bounds.least = version;
            bounds.capabilities.first = capability + !includes;
        }
        if (version && !is_lower)
            bounds.capabilities.last =
                is_upper || has_minor ? capability - !includes : end_of_major(capability);
    }
    return bounds;
}

/* Where several requirements name GPUs, all of them must hold. */
static void narrow(struct fs_arena *arena, struct fs_claim *claim, const struct fs_claim *allowed) {
    struct fs_claim both = {0};
    FS_EACH(range, claim->capabilities)
        FS_EACH(other, allowed->capabilities)
            add_range(arena, &both, FS_MAX(range->first, other->first),
                      FS_MIN(range->last, other->last));
    claim->capabilities = claim->capabilities.count ? both.capabilities : allowed->capabilities;
}

void fs_claim_read_conda(struct fs_arena *arena, struct fs_span requirement,
                         struct fs_claim *claim) {
    size_t length = 0;
    while (length < requirement.size && !strchr(" <>=~!", fs_span_u8(requirement, length)))
        length++;
    struct fs_span name = fs_span_first(requirement, length);
    /*
     * The version of __cuda_arch is the GPU's own capability. A version of the package cuda-arch
     * installs on that capability and on every later one, so no upper bound on it excludes a GPU.
     */
    bool is_minimum = fs_span_is(name, "cuda-arch");
    bool names_gpus = is_minimum || fs_span_is(name, "__cuda_arch");
    fs_version least = 0;
    struct fs_claim allowed = {0};
    for (struct fs_span choices = fs_span_from(requirement, length); choices.size;) {
        struct bounds bounds = read_bounds(fs_take_until(&choices, "|"));
        least = least ? FS_MIN(least, bounds.least) : bounds.least;
        if (names_gpus)
            add_range(arena, &allowed, bounds.capabilities.first,
                      is_minimum ? FS_EVERY_LATER_CAPABILITY : bounds.capabilities.last);
    }
    if (allowed.capabilities.count)
        narrow(arena, claim, &allowed);
    else if (fs_span_is(name, "__cuda"))
        claim->driver = FS_MAX(claim->driver, least);
    else if (fs_span_is(name, "cuda-version") || fs_span_is(name, "cudatoolkit"))
        claim->toolkit = FS_MAX(claim->toolkit, least);
    else
        return;
    if (least)
        claim->source = "conda metadata";
}

/* Reads the start of "86_real", "8.6+PTX" or "sm_86". The claim notes a value that is no GPU. */
static struct fs_arch claimed_arch(struct fs_arena *arena, struct fs_span whole,
                                   struct fs_claim *claim) {
    enum { MOST_SHOWN = 40 };
    struct fs_span text = whole;
    struct fs_arch arch;
    while (fs_take_literal(&text, " "))
        continue;
    fs_skip_arch_prefix(&text);
    if (fs_take_capability(&text, &arch) && FS_SM_MAJOR(arch.sm) &&
        FS_SM_MAJOR(arch.sm) <= MOST_MAJOR)
        return arch;
    claim->unread = fs_format(arena, "%.*s", (int)FS_MIN(whole.size, MOST_SHOWN),
                              whole.size ? (const char *)whole.data : "");
    return (struct fs_arch){0};
}

/* Code with the suffix `a` is for that GPU alone. Only PTX without a suffix outlives its major. */
static void add_build(struct fs_arena *arena, struct fs_claim *claim, struct fs_arch arch,
                      bool is_ptx) {
    int last = is_ptx && !arch.suffix ? FS_EVERY_LATER_CAPABILITY : end_of_major(arch.sm);
    add_range(arena, claim, arch.sm, arch.suffix == 'a' ? arch.sm : last);
}

static void read_nvidia_properties(struct fs_arena *arena, const json_t *nvidia,
                                   struct fs_claim *claim) {
    const json_t *architectures = json_object_get(nvidia, "sm_arch");
    for (size_t i = 0; i < json_array_size(architectures); i++) {
        struct fs_span text = fs_json_string(json_array_get(architectures, i));
        /* The provider offers a virtual architecture only to GPUs of the same major version. */
        add_build(arena, claim, claimed_arch(arena, text, claim), false);
    }
    struct fs_span bound =
        fs_json_string(json_array_get(json_object_get(nvidia, "cuda_version_lower_bound"), 0));
    bool has_minor = false;
    claim->driver = take_release(&bound, &has_minor);
    if (claim->capabilities.count || claim->driver || claim->unread)
        claim->source = "variant.json";
}

void fs_claim_read_variant(struct fs_arena *arena, struct fs_span json, struct fs_claim *claim) {
    json_auto_t *document = fs_json_parse(json);
    /* A wheel's own file lists only its own variant. */
    void *variant = json_object_iter(json_object_get(document, "variants"));
    read_nvidia_properties(arena, json_object_get(json_object_iter_value(variant), "nvidia"),
                           claim);
}

/* The variant's folder is named as in torch29-cxx11-cu128-x86_64-linux. */
static void read_hugging_face(struct fs_arena *arena, const char *path, struct fs_span json,
                              struct fs_claim *claim) {
    json_auto_t *document = fs_json_parse(json);
    const json_t *backend = json_object_get(document, "backend");
    const json_t *architectures = json_object_get(backend, "archs");
    if (strcmp(json_string_value(json_object_get(backend, "type")) ?: "cuda", "cuda") != 0)
        return;
    for (size_t i = 0; i < json_array_size(architectures); i++) {
        struct fs_span text = fs_json_string(json_array_get(architectures, i));
        add_build(arena, claim, claimed_arch(arena, text, claim),
                  fs_span_has(text, FS_LITERAL("+PTX")));
    }
    if (!claim->capabilities.count)
        return;
    claim->source = "metadata.json";
    struct fs_span variant = fs_span_after(fs_span_of(fs_path_end(path, 2)), "-cu");
    int release = 0;
    if (fs_take_number(&variant, &release))
        claim->toolkit = FS_VERSION(release / 10, release % 10);
}

/* Consumes a list such as "sm_80 sm_90a compute_90". It counts only if it ends its string. */
static bool take_torch_list(struct fs_arena *arena, struct fs_span *text, struct fs_claim *claim) {
    do {
        bool is_ptx = fs_take_literal(text, "compute_");
        struct fs_arch arch;
        if (!(is_ptx || fs_take_literal(text, "sm_")) || !fs_take_arch(text, &arch))
            return false;
        add_build(arena, claim, arch, is_ptx);
    } while (fs_take_literal(text, " "));
    return text->size && !fs_span_u8(*text, 0);
}

/* Other strings may end in one architecture's name, so the longest list is taken. */
static void read_torch(struct fs_arena *arena, struct fs_span bytes, struct fs_claim *claim) {
    struct fs_needles needles = {0};
    fs_needles_add(&needles, FS_LITERAL("compute_"));
    char first_digits[][sizeof "sm_1"] = {"sm_1", "sm_3", "sm_5", "sm_6", "sm_7", "sm_8", "sm_9"};
    for (size_t i = 0; i < FS_COUNT(first_digits); i++)
        fs_needles_add(&needles, fs_span_of(first_digits[i]));
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    struct fs_claim list = {0};
    for (size_t at, which = 0; (at = fs_needles_find(&needles, bytes, &which)) < bytes.size;) {
        bytes = fs_span_from(bytes, at);
        list.capabilities.count = 0;
        if (!take_torch_list(&scratch, &bytes, &list) ||
            list.capabilities.count <= claim->capabilities.count)
            continue;
        claim->source = "PyTorch's list of architectures";
        claim->capabilities.count = 0;
        FS_EACH(range, list.capabilities)
            add_range(arena, claim, range->first, range->last);
    }
}

static bool is_torch(const char *path) {
    const char *name = fs_path_end(path, 1);
    return strcmp(name, "libtorch_python.so") == 0 || strcmp(name, "torch_python.dll") == 0;
}

bool fs_claim_may_be_in(const char *path) {
    return is_torch(path) || strcmp(fs_path_end(path, 1), "metadata.json") == 0;
}

void fs_claim_read_file(struct fs_arena *arena, const char *path, struct fs_span bytes,
                        struct fs_claim *claim) {
    if (is_torch(path))
        read_torch(arena, bytes, claim);
    else
        read_hugging_face(arena, path, bytes, claim);
}

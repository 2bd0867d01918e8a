#include "scan/unchecked.h"

#include "base/limits.h"
#include "cuda/names.h"
#include "elf/file.h"
#include "scan/origin.h"

static bool is_plan(struct fs_span head) {
    return fs_span_starts(head, FS_LITERAL("ftrt")) || fs_span_starts(head, FS_LITERAL("ptrt"));
}

/* Ultralytics writes a u32 length and that much JSON before the plan, which may be past `head`. */
static bool is_tensorrt_engine(struct fs_span head) {
    uint64_t plan_at = sizeof(uint32_t) + fs_span_u32(head, 0);
    struct fs_span json = fs_span_from(fs_span_first(head, plan_at), sizeof(uint32_t));
    if (fs_span_starts(json, FS_LITERAL("{\"")) &&
        (plan_at < head.size ? is_plan(fs_span_from(head, plan_at))
                             : fs_span_has(json, FS_LITERAL("\"author\": \"Ultralytics\""))))
        return true;
    /* The NUL tells it from a text that begins with the same letters. */
    return is_plan(head) && fs_span_string(head, 0).size < head.size;
}

static const char *name_nvvm_ir(struct fs_span head) {
    enum { HEADER_SIZE_AT = 12, LEVEL_AT = 14, HEADER_BYTES = 24, LEVEL_LTO = 1, LEVEL_OPTIX = 2 };
    if (fs_span_u16(head, HEADER_SIZE_AT) != HEADER_BYTES)
        return NULL;
    if (fs_span_u16(head, LEVEL_AT) == LEVEL_OPTIX)
        return "OptiX IR";
    return fs_span_u16(head, LEVEL_AT) == LEVEL_LTO ? "LTO IR outside a fatbin" : NULL;
}

/* A bundle lists its targets at its start. One for NVIDIA holds cubins, which the sweep finds. */
static bool is_amd_bundle(struct fs_span head) {
    enum { VERSION_AT = 4, MOST_VERSION = 0xff };
    if (fs_span_starts(head, FS_LITERAL("CCOB")))
        return fs_span_u16(head, VERSION_AT) && fs_span_u16(head, VERSION_AT) <= MOST_VERSION;
    return fs_span_starts(head, FS_LITERAL("__CLANG_OFFLOAD_BUNDLE__")) &&
           !fs_span_has(head, FS_LITERAL("nvptx"));
}

const char *fs_unchecked_name(struct fs_span head) {
    if (fs_span_starts(head, FS_NVVM_MAGIC))
        return name_nvvm_ir(head);
    if (fs_elf_peek(head).e_machine == EM_AMDGPU || is_amd_bundle(head))
        return FS_AMD_CODE;
    return is_tensorrt_engine(head) ? "a TensorRT engine" : NULL;
}

/*
 * LLVM's offload binary (llvm/Object/OffloadBinary.h): a header, an entry, strings that name the
 * target, and the image. A section holds them back to back, each aligned to 8 bytes.
 */
#define OFFLOAD_MAGIC FS_LITERAL("\x10\xff\x10\xad")
enum { OFFLOAD_SIZE_AT = 8, OFFLOAD_ENTRY_AT = 16, OFFLOAD_HEADER_BYTES = 32 };
enum { OFFLOAD_ALIGNMENT = 8, OFFLOAD_STRINGS_BYTES = 1024, OFFLOAD_BITCODE = 2 };

static bool read_offload_binaries(struct fs_part *part, const struct fs_region *region,
                                  struct fs_error *error) {
    struct fs_source section = fs_source_part(part->source, region->offset, region->size);
    FS_AUTO_WINDOW struct fs_window window = {.source = &section};
    for (uint64_t at = 0; at < section.size;) {
        struct fs_span bytes;
        if (!fs_window_at(&window, at, OFFLOAD_STRINGS_BYTES, &bytes, error))
            return false;
        uint64_t size = fs_span_u64(bytes, OFFLOAD_SIZE_AT);
        if (!fs_span_u64(bytes, 0)) {
            at += OFFLOAD_ALIGNMENT;
            continue;
        }
        if (!fs_span_starts(bytes, OFFLOAD_MAGIC) || size < OFFLOAD_HEADER_BYTES ||
            !fs_fits(at, size, section.size))
            return FS_DAMAGED(error, "%s+0x%" PRIx64 ": %" PRIu64 " bytes are no offload binary",
                              region->name, at, section.size - at);
        bytes = fs_span_first(bytes, FS_MIN(size, OFFLOAD_STRINGS_BYTES));
        if (fs_span_has(bytes, FS_LITERAL("amdgcn-")))
            fs_strings_add_once(part->arena, &part->file->unchecked, FS_AMD_CODE);
        else if (fs_span_has(bytes, FS_LITERAL("nvptx")) &&
                 fs_span_u16(bytes, fs_span_u64(bytes, OFFLOAD_ENTRY_AT)) == OFFLOAD_BITCODE)
            return FS_FAIL(error, FS_CAUSE_UNSUPPORTED,
                           "%s holds device code as LLVM bitcode, which is compiled only when the "
                           "program is linked or run; check the linked program, or compile without "
                           "-foffload-lto and -fopenmp-target-jit",
                           region->name);
        at += size + (OFFLOAD_ALIGNMENT - size % OFFLOAD_ALIGNMENT) % OFFLOAD_ALIGNMENT;
    }
    return true;
}

/* A PE image keeps only eight bytes of a section's name. */
static bool is_section(const struct fs_part *part, const struct fs_region *region,
                       const char *name) {
    enum { PE_NAME_BYTES = 8 };
    return region->name && region->size &&
           (strcmp(region->name, name) == 0 ||
            (part->file->host.windows && strncmp(region->name, name, PE_NAME_BYTES) == 0));
}

void fs_unchecked_read_sections(struct fs_part *part) {
    uint64_t read_up_to = 0;
    FS_EACH(region, part->layout.regions) {
        if (is_section(part, region, ".hip_fatbin"))
            fs_strings_add_once(part->arena, &part->file->unchecked, FS_AMD_CODE);
        /* gcc writes these for any `omp target`, and only the link tells for which devices. */
        if (region->name &&
            fs_span_starts(fs_span_of(region->name), FS_LITERAL(".gnu.offload_lto_.")))
            fs_strings_add_once(part->arena, &part->file->unchecked, "gcc's offload IR");
        if (!is_section(part, region, FS_OFFLOAD_SECTION) || region->offset < read_up_to)
            continue;
        read_up_to = region->offset + region->size;
        struct fs_error error;
        if (!read_offload_binaries(part, region, &error)) {
            fs_file_add_problem(part->arena, part->file, &error);
            return;
        }
    }
}

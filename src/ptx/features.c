#include "ptx/features.h"

#include "base/chunk.h"
#include "cuda/tables.h"
#include "ptx/header.h"
#include "ptx/pattern.h"

#include <ctype.h>

/* Each row is a lower bound for all that it matches, and several may match one instruction. */
struct feature {
    const char *const *opcodes; /* or directives, special registers, or a construct in words */
    const char *const *modifiers;
    int min_sm;
    fs_version min_ptx;
    const char *const *only_for; /* `a` and `f` targets, the lowest first */
    int removed_sm;              /* gone from this .target on, once .version is removed_ptx */
    fs_version removed_ptx;
    const char *successor;
};

static const struct feature table[] = {
#include "ptx-features.inc"
};

enum { CACHE_BITS = 11 };

struct fs_ptx_features {
    const struct feature *lacking[FS_COUNT(table)]; /* what this header rules out */
    size_t count;
    /* Words that were seen before: a module has few different ones. */
    struct fs_span allowed[1 << CACHE_BITS];
};

static struct fs_arch arch_named(const char *name) {
    struct fs_span text = fs_span_of(name);
    struct fs_arch arch = {0};
    if (fs_take_literal(&text, "sm_"))
        fs_take_arch(&text, &arch);
    return arch;
}

/* An `f` feature is also there for the `a` and `f` targets of later members of its family. */
static bool target_includes(struct fs_arch target, struct fs_arch listed) {
    const struct fs_architecture *own = fs_architecture_find(target.sm);
    const struct fs_architecture *other = fs_architecture_find(listed.sm);
    if (!target.suffix || !own || !other)
        return false;
    bool same_chip = target.sm == listed.sm || own->same_as == listed.sm;
    if (listed.suffix == 'a')
        return same_chip && target.suffix == 'a';
    return same_chip || (own->f_family == other->f_family && target.sm > listed.sm);
}

static bool target_has(struct fs_arch target, const struct feature *feature) {
    for (const char *const *name = feature->only_for; *name; name++)
        if (target.suffix && target_includes(target, arch_named(*name)))
            return true;
    return !*feature->only_for && target.sm >= feature->min_sm;
}

static bool is_removed(const struct fs_module *module, const struct feature *feature) {
    return feature->removed_sm && module->arch.sm >= feature->removed_sm &&
           module->ptx_version >= feature->removed_ptx;
}

void fs_ptx_features_begin(struct fs_ptx_parse *parse) {
    const struct fs_module *module = parse->module;
    if (module->fault.message || !fs_ptx_version_is_known(module->ptx_version) ||
        !fs_arch_min_ptx(module->arch))
        return;
    struct fs_ptx_features *features = FS_NEW(&parse->scratch, struct fs_ptx_features, 1);
    for (const struct feature *row = table; row < table + FS_COUNT(table); row++)
        if (!target_has(module->arch, row) || module->ptx_version < row->min_ptx ||
            is_removed(module, row))
            features->lacking[features->count++] = row;
    parse->features = features;
}

/* Of the `a` and `f` targets, that of the module's own GPU if it will do, or else the lowest. */
static struct fs_arch mending_target(struct fs_arch target, const struct feature *feature) {
    if (!*feature->only_for)
        return (struct fs_arch){feature->min_sm, 0};
    struct fs_arch specific = {target.sm, 'a'};
    if (!target_has(specific, feature))
        specific.sm = arch_named(*feature->only_for).sm;
    return specific;
}

/* What one word asks of the header, over all the rows that it breaks. */
struct needs {
    const struct feature *removed, *target;
    struct fs_arch arch;
    fs_version version;
};

static void add_need(const struct fs_module *module, const struct feature *row,
                     struct needs *needs) {
    if (is_removed(module, row))
        needs->removed = row;
    needs->version = FS_MAX(needs->version, row->min_ptx);
    if (target_has(module->arch, row))
        return;
    struct fs_arch arch = mending_target(module->arch, row);
    if (fs_arch_order(arch, needs->arch) > 0) {
        needs->arch = arch;
        needs->target = row;
    }
}

static void report(struct fs_ptx_parse *parse, struct fs_span place, struct fs_span word,
                   const struct needs *needs) {
    struct fs_module *module = parse->module;
    parse->features = NULL;
    if (module->fault.message)
        return;
    if (needs->removed) {
        fs_ptx_refuse(parse, place,
                      "%.*s is gone from .target %s and later since .version %s: use %s",
                      FS_PTX_QUOTE(word),
                      FS_ARCH_TEXT("sm_", ((struct fs_arch){needs->removed->removed_sm, 0})),
                      FS_VERSION_TEXT(needs->removed->removed_ptx), needs->removed->successor);
        return;
    }
    if (needs->target)
        fs_ptx_refuse(parse, place, "%.*s needs .target %s%s, not %s", FS_PTX_QUOTE(word),
                      FS_ARCH_TEXT("sm_", needs->arch), needs->arch.suffix ? "" : " or later",
                      FS_ARCH_TEXT("sm_", module->arch));
    else
        fs_ptx_refuse(parse, place, "%.*s needs .version %s or later, not %s", FS_PTX_QUOTE(word),
                      FS_VERSION_TEXT(needs->version), FS_VERSION_TEXT(module->ptx_version));
    fs_version version = FS_MAX(needs->version, fs_arch_min_ptx(needs->arch));
    module->fault.needs_arch = needs->arch;
    module->fault.needs_version = version > module->ptx_version ? version : 0;
}

static bool is_allowed(const struct fs_ptx_parse *parse, struct fs_span word, struct needs *needs) {
    const struct fs_ptx_features *features = parse->features;
    struct fs_ptx_mnemonic mnemonic = fs_ptx_mnemonic_of(word);
    bool allowed = true;
    for (size_t i = 0; i < features->count; i++) {
        const struct feature *row = features->lacking[i];
        if (fs_ptx_mnemonic_fits(&mnemonic, row->opcodes, row->modifiers)) {
            add_need(parse->module, row, needs);
            allowed = false;
        }
    }
    return allowed;
}

/* Hashes both ends of the word, where the opcode and the types are. */
static inline struct fs_span *cache_slot(struct fs_ptx_features *features, struct fs_span word) {
    uint64_t ends[2] = {fs_span_u8(word, 0), fs_span_u8(word, word.size - 1)};
    if (word.size >= sizeof ends[0]) {
        memcpy(&ends[0], word.data, sizeof ends[0]);
        memcpy(&ends[1], word.data + word.size - sizeof ends[1], sizeof ends[1]);
    } else {
        ends[0] = fs_span_u32(word, 0) ^ ends[0] << 32;
        ends[1] = fs_span_u32(word, word.size - 4);
    }
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = ((ends[0] + word.size) * golden_ratio + ends[1]) * golden_ratio;
    return &features->allowed[hash >> (64 - CACHE_BITS)];
}

static inline void check(struct fs_ptx_parse *parse, struct fs_span word, struct fs_span operands) {
    struct fs_span *slot = cache_slot(parse->features, word);
    if (fs_span_equals(*slot, word))
        return;
    struct needs needs = {0};
    if (is_allowed(parse, word, &needs))
        *slot = word;
    else if (fs_span_u8(operands, 0) != '.') /* `shfl .sync` has more modifiers to come */
        report(parse, word, word, &needs);
}

void fs_ptx_check_word(struct fs_ptx_parse *parse, struct fs_span word) {
    check(parse, word, (struct fs_span){0});
}

void fs_ptx_check_instruction(struct fs_ptx_parse *parse,
                              const struct fs_ptx_statement *statement) {
    struct fs_span operands = statement->operands;
    check(parse, statement->word, operands);
    /* Special registers are read by mov, and end in a letter where ordinary ones end in a digit. */
    if (!fs_span_starts(statement->word, FS_LITERAL("mov.")) ||
        !islower(fs_span_u8(operands, operands.size - 1)) || !parse->features)
        return;
    struct fs_ptx_lexer lexer = {.text = operands};
    if (!fs_ptx_skip_past(&lexer, ','))
        return;
    struct fs_span source = fs_ptx_next(&lexer);
    if (fs_span_u8(source, 0) == '%')
        fs_ptx_check_word(parse, source);
}

/* One bit for each of the 64 bytes that follow a statement. */
struct ahead {
    uint64_t blanks, semicolons;
    uint64_t asides; /* what may begin a comment or a string, or end a label */
};
enum { AHEAD_BYTES = 64 };

static inline struct ahead look_ahead(struct fs_span text) {
    struct ahead ahead = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < AHEAD_BYTES; i += sizeof(fs_chunk)) {
        fs_chunk bytes = fs_chunk_at(text, i);
        ahead.blanks |= fs_chunk_bits((fs_chunk)(bytes <= ' ')) << i;
        ahead.semicolons |= fs_chunk_bits((fs_chunk)(bytes == ';')) << i;
        ahead.asides |= fs_chunk_bits((fs_chunk)((bytes == '/') | (bytes == '"') | (bytes == ':')))
                        << i;
    }
    return ahead;
}

void fs_ptx_skip_known_instructions(struct fs_ptx_parse *parse) {
    struct fs_span text = parse->lexer.text;
    size_t at = parse->lexer.at;
    for (struct fs_span next; fs_span_slice(text, at, AHEAD_BYTES, &next);) {
        struct ahead ahead = look_ahead(next);
        if (!ahead.semicolons)
            break;
        size_t end = (size_t)__builtin_ctzll(ahead.semicolons);
        size_t start = (size_t)__builtin_ctzll(~ahead.blanks);
        size_t length = (size_t)__builtin_ctzll((ahead.blanks | ahead.semicolons) >> start);
        uint64_t operands = (UINT64_C(1) << end) - (UINT64_C(1) << (start + length));
        struct fs_span word = {next.data + start, length};
        /* A letter at the end may be that of a special register, which has to be looked up. */
        if (!length || ahead.asides & operands ||
            (unsigned)(next.data[end - 1] - 'a') <= 'z' - 'a' ||
            !fs_span_equals(*cache_slot(parse->features, word), word))
            break;
        at += end + 1;
    }
    parse->lexer.at = at;
}

static void check_mark(struct fs_ptx_parse *parse, struct fs_span text, char mark,
                       const char *construct) {
    struct fs_ptx_lexer lexer = {.text = text};
    struct needs needs = {0};
    if (parse->features && !is_allowed(parse, fs_span_of(construct), &needs) &&
        fs_ptx_skip_past(&lexer, mark))
        report(parse, fs_span_from(text, lexer.at - 1), fs_span_of(construct), &needs);
}

void fs_ptx_check_section(struct fs_ptx_parse *parse, struct fs_span section) {
    check_mark(parse, section, ':', "a label in a debug section");
    check_mark(parse, section, '-', "a minus sign in a debug section");
}

/* The command line, as typed. Commands turn these texts into what they need. */
#ifndef FS_CLI_OPTIONS_H
#define FS_CLI_OPTIONS_H

#include "base/error.h"

#include <stdint.h>

/* A command takes the options of some of these groups. */
enum fs_option_group {
    FS_OPTIONS_COMMON = 1 << 0,
    FS_OPTIONS_REPORT = 1 << 1,
    FS_OPTIONS_INPUT = 1 << 2,
    FS_OPTIONS_DEPENDENCIES = 1 << 3,
    FS_OPTIONS_TARGETS = 1 << 4,
    FS_OPTIONS_PLATFORM = 1 << 5,
    FS_OPTIONS_GATE = 1 << 6,
    FS_OPTIONS_EMPTY = 1 << 7,
    FS_OPTIONS_ARCH = 1 << 8,
    FS_OPTIONS_KERNELS = 1 << 9,
    FS_OPTIONS_EXTRACT = 1 << 10,
    FS_OPTIONS_PLAN = 1 << 11,
    FS_OPTIONS_CONFIG = 1 << 12,
    FS_OPTIONS_DIFF = 1 << 13,
    FS_OPTIONS_PIP = 1 << 14, /* every command that takes FS_OPTIONS_INPUT takes these too */
    FS_OPTIONS_REQUIREMENTS = 1 << 15,
    FS_OPTIONS_OWNERSHIP = 1 << 16,
    FS_OPTIONS_QUIET = 1 << 17,
};

struct fs_options {
    fs_strings operands;
    uint64_t typed; /* a bit for each row of fs_option_table */
    bool help, version, verbose, quiet;
    const char *config;
    bool no_config;
    fs_strings accepted;
    const char *format, *output, *color;
    fs_strings reports;
    fs_strings excludes, library_paths;
    const char *platform, *jobs;
    bool no_deps;
    fs_strings targets, fleets;
    const char *driver, *toolkit, *host;
    fs_strings fail_on;
    bool strict, allow_empty, third_party;
    fs_strings own_packages;
    fs_strings archs, kernels;
    const char *sort, *top, *kind;
    fs_strings directories;
    bool force, minimal, reach;
    fs_strings requirement_files, index_urls, extra_index_urls, find_links;
    const char *python_version, *cache_size;
    bool prereleases;
};

enum fs_option_type { FS_OPTION_FLAG, FS_OPTION_TEXT, FS_OPTION_LIST };

struct fs_option {
    const char *name;
    char letter; /* 0 if it has none */
    enum fs_option_group group;
    enum fs_option_type type;
    size_t field;      /* offset in fs_options */
    const char *value; /* for the help: "FILE" */
    const char *help;
};
extern const struct fs_option fs_option_table[];
extern const size_t fs_option_count;

/* `arguments` begins with the program's or the command's name. */
bool fs_options_parse(struct fs_arena *arena, unsigned groups, int count, char **arguments,
                      struct fs_options *options, struct fs_error *error);

/* The operands, the fleet and requirements files, and the configuration file. */
fs_strings fs_options_paths_read(struct fs_arena *arena, const struct fs_options *options);

/* Sets a flag or a text, or adds to a list. */
void fs_option_store(struct fs_arena *arena, const struct fs_option *option, const char *value,
                     struct fs_options *options);

/* Whether the command line sets the same field. */
bool fs_option_is_typed(const struct fs_options *options, const struct fs_option *option);

/* The index of `text` among the NULL-terminated choices, in any letter case; 0 if it is NULL. */
bool fs_option_choice(const char *option, const char *text, const char *const *choices,
                      unsigned *index, struct fs_error *error);

/* Leaves `number` alone if `text` is NULL. */
bool fs_option_number(const char *option, const char *text, unsigned *number,
                      struct fs_error *error);

#endif

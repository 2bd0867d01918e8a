/* Finds the file that one needed name stands for. Private to the search for dependencies. */
#ifndef FS_LOADER_LOOKUP_H
#define FS_LOADER_LOOKUP_H

#include "base/map.h"
#include "scan/scan.h"

/* A file, in or out of the inventory. */
struct fs_candidate {
    struct fs_file *file;
    bool listed;   /* in the inventory */
    bool resolved; /* has its needs */
    bool travels;  /* it is an input, or lies where one looks for it by $ORIGIN */
    size_t root;   /* the last search that loaded it, from 1 */
};

/* A file as one program or library came to load it. */
struct fs_loading {
    struct fs_candidate *node;
    const char *origin;
    fs_strings own_folders;               /* its RUNPATH if it has one, else its RPATH */
    const struct fs_loading *first;       /* that program or library */
    const struct fs_loading *rpath_above; /* the nearest of its loaders with an RPATH in force */
};

/* What all look-ups of one scan share. */
struct fs_finder {
    struct fs_arena *arena, scratch;
    struct fs_candidate *inputs; /* by index */
    size_t input_count;
    bool inputs_identified;
    uint64_t lookups, allowance; /* look-ups stop once they are past the allowance */
    fs_strings given_folders;
    struct fs_map by_identity, by_name; /* to a node, and to an array of them */
    struct fs_map configured;           /* tree to fs_strings */
    struct fs_map listings;             /* folder//lower-case name to the name */
};
struct fs_finder fs_finder_start(struct fs_arena *arena, const struct fs_inventory *inventory,
                                 fs_strings library_paths);
void fs_finder_deinit(struct fs_finder *finder);

/* Lets later look-ups find the file by its name alone. */
void fs_finder_add(struct fs_finder *finder, struct fs_candidate *node);

/* A name as a map's key: Windows ignores letter case. */
struct fs_span fs_finder_key(struct fs_finder *finder, const char *name, bool windows);

struct fs_lookup {
    struct fs_finder *finder;
    const struct fs_loading *user;
    const char *name;

    struct fs_candidate *found;
    const char *path, *found_by; /* `path` led to it, links and all; NULL for its own */
    bool by_origin;
    const struct fs_file *unfit;
};

/* As the loader would, and then as fs_look_among_inputs. */
void fs_look_up(struct fs_lookup *lookup);
void fs_look_among_inputs(struct fs_lookup *lookup);

#endif

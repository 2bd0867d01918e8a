/* What can be said of a file's units before any GPU is in view. */
#ifndef FS_JUDGE_PROFILE_H
#define FS_JUDGE_PROFILE_H

#include "cuda/libraries.h"
#include "judge/report.h"

/* A unit that counts. A device link is one, together with its relocatable inputs. */
struct fs_load_unit {
    const struct fs_unit *unit;
    FS_ARRAY(const struct fs_unit *) inputs;
    bool inputs_elsewhere; /* a link in an object of its own, whose inputs are judged beside it */
    int sass_majors;
    bool in_baseline;
    /* The dispatching library that it is part of, and whether it is in that one's own baseline. */
    const struct fs_library *dispatcher;
    bool in_dispatcher_baseline;
};

struct fs_profile {
    const struct fs_library *library; /* if the table knows the file */
    bool strict, awaits_link;
    FS_ARRAY(struct fs_load_unit) units;
    FS_ARRAY(const struct fs_unit *) other_code; /* the part of it that is judged */
};

struct fs_profile fs_profile_file(struct fs_arena *arena, const struct fs_request *request,
                                  const struct fs_file *file);

/* Finds the links whose inputs lie in other files, as in a build folder. One profile a file. */
void fs_profile_loose_links(const struct fs_inventory *inventory, struct fs_profile *profiles);

/* False only if every image was opened, and none has a kernel or a variable. */
bool fs_unit_has_content(const struct fs_unit *unit);

#endif

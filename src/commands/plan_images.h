/* The images that a build needs, and how each build system asks for them. */
#ifndef FS_COMMANDS_PLAN_IMAGES_H
#define FS_COMMANDS_PLAN_IMAGES_H

#include "commands/plan.h"

/* Sets the build's flags and each of its targets' `gencode`. The build has its toolkit. */
void fs_plan_images(struct fs_arena *arena, struct fs_plan *plan, struct fs_build *build);

#endif

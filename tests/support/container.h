/* Builds container images. */
#ifndef TESTS_SUPPORT_CONTAINER_H
#define TESTS_SUPPORT_CONTAINER_H

#include "support/packing.h"

/* Saves the folder `root` as image.tar, as `docker save` would. `settings` are JSON strings between
 * commas. */
void save_container(const char *settings);

#endif

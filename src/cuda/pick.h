/* Which of a unit's images the driver takes. */
#ifndef FS_CUDA_PICK_H
#define FS_CUDA_PICK_H

#include "cuda/reach.h"
#include "model/inventory.h"

/* Kinds of entry that older drivers pass over, as if they were not there. */
enum fs_late_entry { FS_ENTRY_CONCATENATED, FS_ENTRY_TILE };

/* The versions are drivers' CUDA versions. `first_with` is 0 if no driver was seen to read it. */
struct fs_entry_history {
    enum fs_late_entry entry;
    fs_version last_without, first_with;
};
const struct fs_entry_history *fs_entry_history_of(enum fs_late_entry entry);

/* By the entries' headers alone; NULL if none will do. LTO IR serves only a link still to come. */
const struct fs_image *fs_pick(const struct fs_unit *unit, int sm, const struct fs_driver *driver,
                               bool takes_lto);

/* What the driver would pick if it read concatenated entries. */
const struct fs_image *fs_pick_among_all(const struct fs_unit *unit, int sm,
                                         const struct fs_driver *driver, bool takes_lto);

/* The Tile IR that could be compiled for the GPU, or NULL. Drivers take it as a last resort. */
const struct fs_image *fs_pick_tile(const struct fs_unit *unit, int sm);

/* The image of an input that went into a linked cubin; NULL if nvlink left the input out. */
const struct fs_image *fs_linked_part(const struct fs_image *linked, const struct fs_unit *input,
                                      const struct fs_driver *driver);

/*
 * The unit's lowest image that has kernels, which stands for the unit on every GPU. While images
 * are being opened it may be a closed one, which is the next to try. NULL if none has kernels.
 */
const struct fs_image *fs_reference_image(const struct fs_unit *unit);

/* The unit's highest image, if the picked one has fewer kernels than the host may ask for. */
const struct fs_image *fs_fuller_image(const struct fs_unit *unit, const struct fs_image *picked);

/* Whether `other` was compiled for more than `picked`, and for no more than the GPU can do. */
bool fs_could_do_better(const struct fs_image *picked, const struct fs_image *other, int sm);

#endif

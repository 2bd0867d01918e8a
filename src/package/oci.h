/* Container images: picks them, reads their layers, and merges each into one file system. */
#ifndef FS_PACKAGE_OCI_H
#define FS_PACKAGE_OCI_H

#include "package/node.h"

/* Files with this in their path are kept for fs_tree.loader_files. */
#define FS_LOADER_FILE_NAME "ld.so.conf"

/* For an archive whose tree is complete. Does nothing unless it holds images. */
void fs_images_read_archive(struct fs_node *archive);

/* For an OCI layout on disk. */
void fs_images_read_folder(struct fs_node *folder);

#endif

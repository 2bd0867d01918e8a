/* The package that a file belongs to. */
#ifndef FS_MODEL_PACKAGE_H
#define FS_MODEL_PACKAGE_H

#include "base/text.h"

enum fs_package_kind { FS_PACKAGE_WHEEL, FS_PACKAGE_CONDA, FS_PACKAGE_DEB, FS_PACKAGE_RPM };

/* One is shared by all the files that its archive, its RECORD or its installer's list names. */
struct fs_package {
    enum fs_package_kind kind;
    const char *name, *version; /* never NULL; the version is empty if unknown */
    const char *platform;       /* a wheel's platform tag, or conda's subdir; NULL if unknown */
    const char *path;           /* of the archive, or of the metadata of an installed package */
    bool is_installed;
    fs_strings requirements; /* the names of the packages that it declares a need for */
    bool asks_about_gpu;     /* its Python code asks for the GPU's capability */
};
typedef FS_ARRAY(const struct fs_package *) fs_packages;

#endif

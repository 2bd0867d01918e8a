/*
 * The topics that rules speak on, and the particulars that a finding has on each.
 *
 * A topic NAME is one row below, a struct, and two files. src/judge/rules/NAME.c has fs_judge_NAME,
 * which records observations, and fs_identify_NAME, which tells them apart.
 * src/report/topics/NAME.c has fs_word_NAME.
 */
#ifndef FS_MODEL_TOPICS_H
#define FS_MODEL_TOPICS_H

#include "model/support.h"

/* A topic's rules run before it is known which files count toward a verdict, after it, or both. */
enum fs_stage { FS_STAGE_ALL_FILES = 1, FS_STAGE_FILES_THAT_COUNT = 2 };

/* In the order of judging. Containers come first, since one may replace the host's driver. */
#define FS_TOPICS(ROW)                                                                             \
    ROW(CONTAINERS, containers, FS_STAGE_ALL_FILES)                                                \
    ROW(INPUTS, inputs, FS_STAGE_ALL_FILES)                                                        \
    ROW(GAPS, gaps, FS_STAGE_ALL_FILES)                                                            \
    ROW(LAUNCH_LIMITS, launch_limits, FS_STAGE_ALL_FILES)                                          \
    ROW(MIXED, mixed, FS_STAGE_ALL_FILES)                                                          \
    ROW(DRIVER, driver, FS_STAGE_ALL_FILES)                                                        \
    ROW(SYMBOLS, symbols, FS_STAGE_ALL_FILES)                                                      \
    ROW(AGE, age, FS_STAGE_ALL_FILES)                                                              \
    ROW(TOOLKIT, toolkit, FS_STAGE_ALL_FILES)                                                      \
    ROW(HOST, host, FS_STAGE_ALL_FILES)                                                            \
    ROW(LIBRARIES, libraries, FS_STAGE_ALL_FILES | FS_STAGE_FILES_THAT_COUNT)                      \
    ROW(ENVIRONMENT, environment, FS_STAGE_FILES_THAT_COUNT)                                       \
    ROW(RUNTIMES, runtimes, FS_STAGE_FILES_THAT_COUNT)                                             \
    ROW(COMPILERS, compilers, FS_STAGE_ALL_FILES | FS_STAGE_FILES_THAT_COUNT)

#define FS_TOPIC_ENUMERATOR(NAME, name, stages) FS_TOPIC_##NAME,
enum fs_topic { FS_TOPICS(FS_TOPIC_ENUMERATOR) };

/* What a container image asks of the host's driver, and a driver of its own. */
struct fs_about_containers {
    enum fs_container_reason {
        FS_CONTAINER_DRIVER_IS_IDLE, /* it is not loaded, so there is no finding */
        FS_CONTAINER_DRIVER_IS_PASSED_OVER,
        FS_CONTAINER_DRIVER_LIFTS,
        FS_CONTAINER_DRIVER_MAY_REFUSE_GPU,
        FS_CONTAINER_DRIVER_MAY_REFUSE_HOST,
        FS_CONTAINER_DRIVER_REFUSES_GPU,
        FS_CONTAINER_DRIVER_REFUSES_HOST,
        FS_CONTAINER_DRIVER_DROPPED_GPU,
        FS_CONTAINER_DRIVER_IS_STUB,
        FS_CONTAINER_REQUIREMENT_IS_UNMET,
        FS_CONTAINER_REQUIREMENT_IS_INVALID,
    } reason;
    const struct fs_file *own_driver;
    fs_version own_cuda; /* the CUDA version of that driver */
    const struct fs_tree *image;
    const char *requirement; /* of that image */
};

/* What could not be read or judged. */
struct fs_about_inputs {
    enum fs_input_reason {
        FS_INPUT_HAS_PROBLEM,
        FS_INPUT_IS_NOT_CHECKED,
        FS_INPUT_LACKS_CODE
    } reason;
    const char *problem;              /* its place and its cause */
    fs_strings contents;              /* what the file holds that is not checked */
    const struct fs_package *package; /* that lacks code */
    const char *sibling;              /* the path of a package like it that has code, or NULL */
};

/* Device code that does not work on a GPU, or must be compiled there. */
struct fs_about_gaps {
    enum fs_gap_reason {
        FS_GAP_DOES_NOT_LOAD,
        FS_GAP_IS_MISSING,
        FS_GAP_IS_STUB,
        FS_GAP_IS_NOT_COMPILED, /* PTX that reaches the GPU, and is assumed not to be loaded */
        FS_GAP_IS_COMPILED,
    } reason;
    enum fs_load_outcome load;
    const struct fs_image *image; /* the picked one, unless a newer driver would load it */
    bool was_pruned, is_of_lto;
    unsigned stub_kinds;                            /* a bit for each enum fs_stub */
    const struct fs_image *stub_image, *real_image; /* as in struct fs_gap */
    uint64_t ptx_bytes;
};

/* Launches that ask for more than their kernel can have. */
struct fs_about_launch_limits {
    enum fs_excess_kind kind;
    uint64_t least_asked, most_asked, allowed;
};

/* Units that each load, but were built for different architectures and go wrong together. */
struct fs_about_mixed {
    enum fs_mixed_reason { FS_MIXED_TEMPLATE, FS_MIXED_CUB_LINK } reason;
    int lowest_sm, highest_sm; /* as __CUDA_ARCH__ / 10; a link has only the first */
    const char *cub_list;      /* the architectures that CUB was compiled for */
};

/* A driver that is too old for the CUDA runtime, or that does not support the GPU. */
struct fs_about_driver {
    enum fs_driver_reason {
        FS_DRIVER_PREDATES_RUNTIME,
        FS_DRIVER_LACKS_GPU,
        FS_DRIVER_DROPPED_GPU,
    } reason;
    bool knows_minor_version; /* of the runtime */
};

/* What host code imports: from other libraries, from the driver and from the runtime. */
struct fs_about_symbols {
    enum fs_symbols_reason {
        FS_SYMBOLS_UNDEFINED,
        FS_SYMBOLS_NOT_IN_DRIVER,
        FS_SYMBOLS_NEED_NEWER_DRIVER, /* the same for functions of the runtime */
        FS_SYMBOLS_UNLISTED_CALL,
        FS_SYMBOLS_DRIVER_NOT_LINKED,
        FS_SYMBOLS_STUB_DRIVER,
        FS_SYMBOLS_PRIVATE_DRIVER,
    } reason;
    fs_strings names;
    const struct fs_file *user;    /* the finding's file, or one that it loads */
    const struct fs_file *library; /* that should define them, or that stands in for the driver */
    enum fs_search_step found_by;  /* the step of the search that found that library */
    const struct fs_file *better;  /* a copy of it that would do */
    const char *version;           /* a symbol version that it lacks */
};

/* Code that is older than the GPU, or that later GPUs will not run. */
struct fs_about_age {
    enum fs_age_reason {
        FS_AGE_LACKS_FORWARD_PTX,
        FS_AGE_LIBRARY_IS_KNOWN_TO_FAIL,
        FS_AGE_LIBRARY_PREDATES_GPU,
    } reason;
    int newest_sm; /* that the file has code for */
    const char *library, *symptom;
    fs_version release;
};

/* What the toolkit that --toolkit names cannot do. */
struct fs_about_toolkit {
    enum fs_toolkit_fault {
        FS_TOOLKIT_CANNOT_READ_PTX,
        FS_TOOLKIT_CANNOT_LINK,
        FS_TOOLKIT_LACKS_RUNTIME,
        FS_TOOLKIT_LACKS_GPU,
    } reason;
    fs_version needed; /* the version of the PTX, the compiler or the runtime */
};

/* Host code for the wrong processor, word size or system. */
struct fs_about_host {
    enum fs_host_reason {
        FS_HOST_HAS_ODD_MEMBERS,
        FS_HOST_DIFFERS_FROM_LINK,
        FS_HOST_DIFFERS_FROM_OPTION,
        FS_HOST_DIFFERS_FROM_GPU,
        FS_HOST_DIFFERS_FROM_CONTAINER,
        FS_HOST_DIFFERS_FROM_WHEEL,
        FS_HOST_DIFFERS_FROM_NEED,
        FS_HOST_IS_32_BIT,
        FS_HOST_MIXES_WORD_SIZES,
        FS_HOST_IS_FOR_OTHER_SYSTEM,
    } reason;
    enum fs_machine odd, wanted;
    fs_strings members;
    const struct fs_file *other; /* a file that it is linked with, or a library that it needs */
    const char *needed_name;     /* of that library */
    const char *target_name;
    const struct fs_package *package; /* the package whose platform the file contradicts */
    unsigned host_bits, device_bits;
};

/* Needed libraries that the inputs do not bring. */
struct fs_about_libraries {
    enum fs_libraries_reason {
        FS_LIBRARIES_NOT_FOUND,
        FS_LIBRARIES_PARTS_NOT_FOUND, /* the file opens them itself */
        FS_LIBRARIES_ARE_OPTIONAL,
        FS_LIBRARIES_LEFT_TO_PACKAGES,
        FS_LIBRARIES_FROM_THIS_MACHINE,
        /* The rest keep the file from starting. */
        FS_LIBRARIES_NOT_IN_CONTAINER,
        FS_LIBRARIES_NOT_ON_THIS_MACHINE,
        FS_LIBRARIES_OFF_THE_PATH,
        FS_LIBRARIES_OF_OTHER_MAJOR,
        FS_LIBRARIES_NOT_IN_TOOLKIT,
    } reason;
    fs_strings names;
    const struct fs_file *user; /* the finding's file, or one that it loads */
    /* A copy of the first library: on this machine, off the path, or of another major version. */
    const struct fs_file *copy;
    const struct fs_package *package; /* it requires other packages that supply them */
};

/* Packages and libraries that do not go together. The reason says which one of these is set. */
struct fs_about_environment {
    enum fs_environment_reason {
        FS_ENVIRONMENT_HAS_OVERWRITTEN_FILE,
        FS_ENVIRONMENT_HAS_UNMET_NEED,
        FS_ENVIRONMENT_HAS_MIXED_RELEASE,
        FS_ENVIRONMENT_HAS_CPU_BUILD,
    } reason;
    const struct fs_place *overwritten;
    const struct fs_package *displaced; /* the package that has lost that file */
    const struct fs_unmet_need *unmet;
    const struct fs_mixed_release *mixed;
    const struct fs_cpu_build *cpu_build;
};

/* One file loads CUDA runtimes of two major versions. */
struct fs_about_runtimes {
    const struct fs_file *older, *newer; /* the users of each */
};

/* The compilers that packages use at run time: ptxas, NVRTC and nvJitLink. */
struct fs_about_compilers {
    /* From the best to the worst. */
    enum fs_compilers_reason {
        FS_COMPILERS_SUITS,
        FS_COMPILERS_PTX_TOO_NEW,
        FS_COMPILERS_CODE_TOO_NEW,
        FS_COMPILERS_DROPPED_GPU,
        FS_COMPILERS_TOO_OLD,
        FS_COMPILERS_BUILT_IN, /* the file has a generator of its own, whose reach is not known */
    } reason;
    fs_version release;
    bool is_about_user; /* the file is no compiler, but has one compile device code for it */
    bool is_guess;      /* its NVRTC was not found, so `release` is a guess */
    bool falls_back;    /* it does not know the GPU, so the file asks for older PTX */
};

#endif

/* The files whose device code is made at run time, and the compiler that each relies on. */
#ifndef FS_JUDGE_RULES_COMPILER_USERS_H
#define FS_JUDGE_RULES_COMPILER_USERS_H

#include "cuda/host_libraries.h"
#include "judge/common/judge.h"

struct fs_compiler_user {
    const struct fs_file *file;
    enum fs_host_library kind;      /* NVRTC or ptxas; unknown for a generator that needs neither */
    const struct fs_file *compiler; /* NULL if it is linked in, or was not found */
    fs_version release;
    bool is_guess;           /* the release is the last that its name allows */
    bool has_other_code;     /* its package or input also has compiled device code */
    bool takes_only_ptx;     /* it never asks for cubins, so the driver must read the PTX */
    bool asks_what_it_knows; /* it can ask for older PTX on a GPU that the compiler does not know */
};
typedef FS_ARRAY(struct fs_compiler_user) fs_compiler_users;

/* Leaves out a third party's file that compiles only for some feature beside its device code. */
fs_compiler_users fs_find_compiler_users(struct fs_arena *arena, const struct fs_judge *judge);

#endif

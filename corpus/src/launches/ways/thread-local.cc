// Each thread keeps its own copy of the capability.
#include "../trial.h"

static thread_local int major, minor;

__attribute__((noinline)) void prepare_thread() {
    if (major)
        return;
    major = attribute(cudaDevAttrComputeCapabilityMajor);
    minor = attribute(cudaDevAttrComputeCapabilityMinor);
}

void work(int *out) {
    prepare_thread();
    if (is_special(major, minor))
        run_special(out);
    else
        run_general(out);
}

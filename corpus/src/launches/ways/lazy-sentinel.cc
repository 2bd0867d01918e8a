// A static holds -1 until the first call fills it.
#include "../trial.h"

__attribute__((noinline)) int sm_version() {
    static int version = -1;
    if (version < 0)
        version = attribute(cudaDevAttrComputeCapabilityMajor) * 10 +
                  attribute(cudaDevAttrComputeCapabilityMinor);
    return version;
}

void work(int *out) {
    if (is_special(sm_version() / 10, sm_version() % 10))
        run_special(out);
    else
        run_general(out);
}

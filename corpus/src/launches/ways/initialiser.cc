// A global is filled before main.
#include "../trial.h"

static const int version = attribute(cudaDevAttrComputeCapabilityMajor) * 10 +
                           attribute(cudaDevAttrComputeCapabilityMinor);

void work(int *out) {
    if (is_special(version / 10, version % 10))
        run_special(out);
    else
        run_general(out);
}

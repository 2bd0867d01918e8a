// Major and minor are asked for one at a time.
#include "../trial.h"

void work(int *out) {
    int major = attribute(cudaDevAttrComputeCapabilityMajor);
    int minor = attribute(cudaDevAttrComputeCapabilityMinor);
    if (is_special(major, minor))
        run_special(out);
    else
        run_general(out);
}

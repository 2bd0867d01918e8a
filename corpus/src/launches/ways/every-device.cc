// The special code is used only if every device passes.
#include "../trial.h"

void work(int *out) {
    int count = 0;
    CHECK(cudaGetDeviceCount(&count));
    bool all_pass = count > 0;
    for (int device = 0; device < count; device++)
        all_pass &= is_special(attribute(cudaDevAttrComputeCapabilityMajor, device),
                               attribute(cudaDevAttrComputeCapabilityMinor, device));
    if (all_pass)
        run_special(out);
    else
        run_general(out);
}

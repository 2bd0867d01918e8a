// The test is on the architecture that the kernel was compiled from.
#include "../trial.h"

void work(int *out) {
    cudaFuncAttributes attributes;
    if (get_special_attributes(&attributes) == cudaSuccess &&
        is_special(attributes.ptxVersion / 10, attributes.ptxVersion % 10))
        return run_special(out);
    cudaGetLastError();
    run_general(out);
}

// The capability is turned into flags, which are tested later.
#include "../trial.h"

enum { HALF = 1, TENSOR_CORES = 2, FUSED = 4 };

__attribute__((noinline)) unsigned features() {
    cudaDeviceProp properties = current_properties();
    unsigned found = 0;
    if (properties.major >= 6)
        found |= HALF;
    if (properties.major >= 7)
        found |= TENSOR_CORES;
    if (is_special(properties.major, properties.minor))
        found |= FUSED;
    return found;
}

void work(int *out) {
    if ((features() & (FUSED | HALF)) == (FUSED | HALF))
        run_special(out);
    else
        run_general(out);
}

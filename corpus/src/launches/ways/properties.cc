// The properties are tested where they are read.
#include "../trial.h"

void work(int *out) {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    if (is_special(properties.major, properties.minor))
        run_special(out);
    else
        run_general(out);
}

// A global is filled by one function and read by another.
#include "../trial.h"

cudaDeviceProp device_properties;

__attribute__((noinline)) void initialise() {
    CHECK(cudaGetDeviceProperties(&device_properties, 0));
}

__attribute__((noinline)) void compute(int *out) {
    if (is_special(device_properties.major, device_properties.minor))
        run_special(out);
    else
        run_general(out);
}

void work(int *out) {
    initialise();
    compute(out);
}

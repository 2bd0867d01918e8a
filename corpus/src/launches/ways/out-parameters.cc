// A helper returns the capability through pointers, with a status.
#include "../trial.h"

__attribute__((noinline)) bool get_capability(int *major, int *minor) {
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess)
        return false;
    *major = properties.major;
    *minor = properties.minor;
    return true;
}

void work(int *out) {
    int major, minor;
    if (get_capability(&major, &minor) && is_special(major, minor))
        run_special(out);
    else
        run_general(out);
}

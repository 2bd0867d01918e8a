// The driver's function is looked up by name, so that the program loads without one.
#include "../trial.h"

#include <cuda.h>
#include <dlfcn.h>

void work(int *out) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    auto get =
        driver ? (decltype(&cuDeviceGetAttribute))dlsym(driver, "cuDeviceGetAttribute") : nullptr;
    if (!get)
        exit(1);
    int major = 0, minor = 0;
    get(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    get(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    if (is_special(major, minor))
        run_special(out);
    else
        run_general(out);
}

// The driver is asked, not the runtime.
#include "../trial.h"

#include <cuda.h>

void work(int *out) {
    CUdevice device;
    int major = 0, minor = 0;
    cuInit(0);
    cuDeviceGet(&device, 0);
    cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    if (is_special(major, minor))
        run_special(out);
    else
        run_general(out);
}

#include <cuda_runtime.h>

int current_capability() {
    int device = 0;
    cudaDeviceProp properties;
    if (cudaGetDevice(&device) || cudaGetDeviceProperties(&properties, device))
        return 0;
    return properties.major * 10 + properties.minor;
}

// A vector holds the properties of every device.
#include "../trial.h"

#include <vector>

static std::vector<cudaDeviceProp> devices;

__attribute__((noinline)) const cudaDeviceProp *properties_of(int device) {
    if (devices.empty()) {
        int count = 0;
        CHECK(cudaGetDeviceCount(&count));
        devices.resize(count);
        for (int i = 0; i < count; i++)
            CHECK(cudaGetDeviceProperties(&devices[i], i));
    }
    return &devices[device];
}

void work(int *out) {
    int device;
    CHECK(cudaGetDevice(&device));
    const cudaDeviceProp *properties = properties_of(device);
    if (is_special(properties->major, properties->minor))
        run_special(out);
    else
        run_general(out);
}

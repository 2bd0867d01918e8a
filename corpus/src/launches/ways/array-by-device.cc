// A static struct keeps one number for each device, such as 900 for 9.0.
#include "../trial.h"

struct Devices {
    int count;
    struct {
        int version;
        size_t memory;
    } each[16];
};

static Devices find_devices() {
    Devices devices = {};
    CHECK(cudaGetDeviceCount(&devices.count));
    for (int i = 0; i < devices.count && i < 16; i++) {
        cudaDeviceProp properties;
        CHECK(cudaGetDeviceProperties(&properties, i));
        devices.each[i] = {100 * properties.major + 10 * properties.minor,
                           properties.totalGlobalMem};
    }
    return devices;
}

__attribute__((noinline)) const Devices &all_devices() {
    static Devices devices = find_devices();
    return devices;
}

void work(int *out) {
    int device;
    CHECK(cudaGetDevice(&device));
    int version = all_devices().each[device].version;
    if (is_special(version / 100, version / 10 % 10))
        run_special(out);
    else
        run_general(out);
}

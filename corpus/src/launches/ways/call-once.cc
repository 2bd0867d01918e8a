// The properties are read under std::call_once.
#include "../trial.h"

#include <mutex>

static const cudaDeviceProp &cached_properties() {
    static std::once_flag once;
    static cudaDeviceProp properties;
    std::call_once(once, [] { CHECK(cudaGetDeviceProperties(&properties, 0)); });
    return properties;
}

void work(int *out) {
    const cudaDeviceProp &properties = cached_properties();
    if (is_special(properties.major, properties.minor))
        run_special(out);
    else
        run_general(out);
}

// The launcher throws when it does not support the GPU, and its caller catches.
#include "../trial.h"

#include <stdexcept>
#include <string>

__attribute__((noinline)) void checked_special(int *out) {
    cudaDeviceProp properties = current_properties();
    if (!is_special(properties.major, properties.minor))
        throw std::runtime_error(std::string("unsupported GPU: ") + properties.name);
    run_special(out);
}

void work(int *out) {
    try {
        checked_special(out);
    } catch (const std::exception &) {
        run_general(out);
    }
}

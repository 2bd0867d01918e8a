// A separate function throws, so the launch itself follows no branch.
#include "../trial.h"

#include <stdexcept>

[[noreturn]] __attribute__((noinline)) void fail(const char *message) {
    throw std::invalid_argument(message);
}

__attribute__((noinline)) void require_support() {
    cudaDeviceProp properties = current_properties();
    if (!is_special(properties.major, properties.minor))
        fail("unsupported GPU");
}

void work(int *out) {
    try {
        require_support();
        run_special(out);
    } catch (const std::invalid_argument &) {
        run_general(out);
    }
}

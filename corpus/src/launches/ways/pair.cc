// The capability travels as a pair, in one register.
#include "../trial.h"

#include <utility>

__attribute__((noinline)) std::pair<int, int> capability() {
    cudaDeviceProp properties = current_properties();
    return {properties.major, properties.minor};
}

void work(int *out) {
    auto [major, minor] = capability();
    if (is_special(major, minor))
        run_special(out);
    else
        run_general(out);
}

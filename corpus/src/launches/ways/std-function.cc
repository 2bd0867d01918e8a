// The choice is kept in a std::function.
#include "../trial.h"

#include <functional>

__attribute__((noinline)) std::function<void()> plan(int *out) {
    cudaDeviceProp properties = current_properties();
    if (is_special(properties.major, properties.minor))
        return [out] { run_special(out); };
    return [out] { run_general(out); };
}

void work(int *out) {
    plan(out)();
}

// Lambdas share the capability by reference, and the first that fits launches.
#include "../trial.h"

template <typename Visit> __attribute__((noinline)) void each_kernel(Visit visit) {
    visit(true, run_special);
    visit(false, run_general);
}

void work(int *out) {
    cudaDeviceProp properties = current_properties();
    int major = properties.major, minor = properties.minor;
    bool launched = false;
    each_kernel([&](bool special, Launcher launch) {
        if (launched || (special && !is_special(major, minor)))
            return;
        launched = true;
        launch(out);
    });
}

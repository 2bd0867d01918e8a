// The test chooses a function pointer.
#include "../trial.h"

__attribute__((noinline)) Launcher choose() {
    cudaDeviceProp properties = current_properties();
    return launcher_for(properties.major, properties.minor);
}

void work(int *out) {
    choose()(out);
}

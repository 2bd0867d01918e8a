// The test is made before a thread starts, and the launch in the thread.
#include "../trial.h"

#include <thread>

void work(int *out) {
    cudaDeviceProp properties = current_properties();
    bool special = is_special(properties.major, properties.minor);
    std::thread([=] {
        if (special)
            run_special(out);
        else
            run_general(out);
    }).join();
}

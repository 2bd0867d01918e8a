// The launcher returns a status when it does not support the GPU.
#include "../trial.h"

enum class Status { success, unsupported };

__attribute__((noinline)) Status try_special(int *out) {
    cudaDeviceProp properties = current_properties();
    if (!is_special(properties.major, properties.minor))
        return Status::unsupported;
    run_special(out);
    return Status::success;
}

void work(int *out) {
    if (try_special(out) != Status::success)
        run_general(out);
}

// A local static keeps the answer.
#include "../trial.h"

static bool use_special() {
    static const bool answer = [] {
        cudaDeviceProp properties = current_properties();
        return is_special(properties.major, properties.minor);
    }();
    return answer;
}

void work(int *out) {
    if (use_special())
        run_special(out);
    else
        run_general(out);
}

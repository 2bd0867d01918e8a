// Both a setting and the GPU must allow the special code.
#include "../trial.h"

void work(int *out) {
    const char *setting = getenv("TRIAL_FUSED");
    cudaDeviceProp properties = current_properties();
    if (setting && atoi(setting) > 0 && is_special(properties.major, properties.minor))
        run_special(out);
    else
        run_general(out);
}

// The capability is printed, and never tested.
#include "../trial.h"

void work(int *out) {
    cudaDeviceProp properties = current_properties();
    fprintf(stderr, "capability %d.%d\n", properties.major, properties.minor);
    run_special(out);
}

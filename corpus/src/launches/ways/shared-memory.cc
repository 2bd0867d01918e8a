// The size of shared memory stands in for the capability. An H100 offers 227 KiB.
#include "../trial.h"

void work(int *out) {
    bool is_large = current_properties().sharedMemPerBlockOptin >= 200 * 1024;
    if (is_large == is_special(9, 0))
        run_special(out);
    else
        run_general(out);
}

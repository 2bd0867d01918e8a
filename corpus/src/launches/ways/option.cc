// A setting of the user's chooses, whatever the GPU. The trial sets it.
#include "../trial.h"

void work(int *out) {
    if (getenv("TRIAL_FUSED"))
        run_special(out);
    else
        run_general(out);
}

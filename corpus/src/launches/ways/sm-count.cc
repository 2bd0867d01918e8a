// The number of multiprocessors is a count, and guards nothing.
#include "../trial.h"

void work(int *out) {
    int waves = (attribute(cudaDevAttrMultiProcessorCount) + 255) / 256;
    for (int wave = 0; wave < waves; wave++)
        run_special(out);
}

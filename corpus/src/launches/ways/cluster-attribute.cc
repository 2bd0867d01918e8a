// A feature stands in for the capability. Cluster launches came with 9.0.
#include "../trial.h"

void work(int *out) {
    bool has_clusters = attribute(cudaDevAttrClusterLaunch);
    if (has_clusters == is_special(9, 0))
        run_special(out);
    else
        run_general(out);
}

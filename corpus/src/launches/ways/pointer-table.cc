// The major version indexes a table of launchers.
#include "../trial.h"

static const Launcher by_major[] = {launcher_for(7, 0),  launcher_for(8, 0),  launcher_for(9, 0),
                                    launcher_for(10, 0), launcher_for(11, 0), launcher_for(12, 0)};

void work(int *out) {
    int major = attribute(cudaDevAttrComputeCapabilityMajor);
    if (major >= 7 && major <= 12)
        by_major[major - 7](out);
    else
        run_general(out);
}

// A table is searched for the first row that the GPU reaches.
#include "../trial.h"

struct Row {
    int lowest;
    Launcher launch;
};

static const Row rows[] = {{120, launcher_for(12, 0)},
                           {100, launcher_for(10, 0)},
                           {90, launcher_for(9, 0)},
                           {80, launcher_for(8, 0)},
                           {0, run_general}};

void work(int *out) {
    cudaDeviceProp properties = current_properties();
    for (const Row &row : rows)
        if (properties.major * 10 + properties.minor >= row.lowest)
            return row.launch(out);
}

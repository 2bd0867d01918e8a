// The properties are read only to print the GPU's name.
#include "../trial.h"

void work(int *out) {
    fprintf(stderr, "running on %s\n", current_properties().name);
    run_special(out);
}

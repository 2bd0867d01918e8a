// The capability comes from a function in another source file.
#include "../trial.h"

void work(int *out) {
    int version = current_capability();
    if (is_special(version / 10, version % 10))
        run_special(out);
    else
        run_general(out);
}

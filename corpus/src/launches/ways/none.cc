// There is no test.
#include "../trial.h"

void work(int *out) {
    run_special(out);
}

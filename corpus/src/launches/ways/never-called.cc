// Nothing calls the special code.
#include "../trial.h"

void work(int *out) {
    run_general(out);
}

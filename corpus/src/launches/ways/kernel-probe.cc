// The runtime is asked whether the kernel loads. That finds no stub.
#include "../trial.h"

void work(int *out) {
    cudaFuncAttributes attributes;
    if (get_special_attributes(&attributes) == cudaSuccess)
        return run_special(out);
    cudaGetLastError();
    run_general(out);
}

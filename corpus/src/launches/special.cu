// The code that an H100 cannot run. BODY_* chooses the kind of gap, and LAUNCH_* how it is
// launched.
#include "trial.h"

#include <cassert>

#if defined(BODY_VARIABLE)

__device__ int table[4];

void run_special(int *out) {
    const int values[4] = {1, 2, 3, 4};
    if (cudaMemcpyToSymbol(table, values, sizeof values) == cudaSuccess)
        run_general(out);
}

#else

#if defined(BODY_TEMPLATE)
template <int Value> __global__ void tiled(int *out) {
    *out = Value;
}
#define KERNEL tiled<1>
#elif defined(BODY_MISSING)
__global__ void clear(int *out) {
    *out = 0;
}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000
__global__ void KERNEL(int *out) {
    *out = 1;
}
#endif
#else
__global__ void KERNEL(int *out) {
#if defined(BODY_PLAIN) || __CUDA_ARCH__ >= 1000
    *out = 1;
#elif defined(BODY_TRAP)
    __trap();
#elif defined(BODY_ASSERT)
    assert(false);
#endif
}
#endif

#if !defined(BODY_MISSING) || !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000
void run_special(int *out) {
#if defined(LAUNCH_CHEVRONS)
    KERNEL<<<1, 1>>>(out);
#elif defined(LAUNCH_POINTER)
    void *arguments[] = {&out};
    cudaLaunchKernel((const void *)KERNEL, 1, 1, arguments, 0, nullptr);
#elif defined(LAUNCH_CONFIG)
    cudaLaunchConfig_t config = {};
    config.gridDim = config.blockDim = 1;
    cudaLaunchKernelEx(&config, KERNEL, out);
#endif
}

#ifdef PROBED
cudaError_t get_special_attributes(cudaFuncAttributes *attributes) {
    return cudaFuncGetAttributes(attributes, KERNEL);
}
#endif
#endif

#endif

// With the test in this unit, the compiler may inline the launch into it.
#if defined(WAY) && !defined(__CUDA_ARCH__)
#include WAY
#endif

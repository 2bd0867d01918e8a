// Prints the CUDA error, a slash, and 1 if a kernel did the work.
#include <cuda_runtime.h>

#include <cstdio>

void work(int *out);

int main() {
    int *out;
    int done = 0;
    cudaMalloc(&out, sizeof *out);
    cudaMemset(out, 0, sizeof *out);
    work(out);
    cudaError_t error = cudaGetLastError();
    if (!error)
        error = cudaDeviceSynchronize();
    if (!error)
        error = cudaMemcpy(&done, out, sizeof done, cudaMemcpyDeviceToHost);
    printf("%d/%d\n", error, done);
}

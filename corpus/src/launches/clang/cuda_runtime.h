// The few declarations that the trial needs, for compilers and targets that CUDA's own headers do
// not serve. The numbers and the offsets of the named fields are those of CUDA 13.
#pragma once

using size_t = decltype(sizeof 0);

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

__device__ void __trap();

enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost };
enum cudaDeviceAttr {
    cudaDevAttrMultiProcessorCount = 16,
    cudaDevAttrComputeCapabilityMajor = 75,
    cudaDevAttrComputeCapabilityMinor = 76,
    cudaDevAttrClusterLaunch = 120,
};
using cudaStream_t = struct CUstream_st *;

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1) : x(x), y(1), z(1) {
    }
};

struct cudaDeviceProp {
    char name[288];
    size_t totalGlobalMem;
    char before_capability[64];
    int major, minor;
    char before_shared_memory[304];
    size_t sharedMemPerBlockOptin;
    char rest[328];
};

struct cudaFuncAttributes {
    char before_version[32];
    int ptxVersion;
    char rest[108];
};

extern "C" {
cudaError_t cudaDeviceGetAttribute(int *, cudaDeviceAttr, int);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, const void *);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *, int);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaGetLastError();
cudaError_t cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t cudaMalloc(void *, size_t);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyToSymbol(const void *, const void *, size_t, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamDestroy(cudaStream_t);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
}

inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)(int *)) {
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}

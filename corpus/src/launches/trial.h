// What the parts of a program in the launch trial share. `work` is one file of ways/, and chooses
// between a general kernel, which runs on every GPU, and a special one, which an H100 cannot run.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

void work(int *out);
void run_general(int *out);
void run_special(int *out);
cudaError_t get_special_attributes(cudaFuncAttributes *attributes);

// Defined in device_info.cc. It returns 90 for capability 9.0.
int current_capability();

using Launcher = void (*)(int *);

// The program's belief about which GPUs can run the special kernel. It may be mistaken.
constexpr bool is_special(int major, int minor) {
    return CONDITION;
}

constexpr Launcher launcher_for(int major, int minor) {
    return is_special(major, minor) ? run_special : run_general;
}

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t error = (call);                                                                \
        if (error != cudaSuccess) {                                                                \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error));                         \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static inline cudaDeviceProp current_properties() {
    int device;
    cudaDeviceProp properties;
    CHECK(cudaGetDevice(&device));
    CHECK(cudaGetDeviceProperties(&properties, device));
    return properties;
}

static inline int attribute(cudaDeviceAttr which, int device = 0) {
    int value = 0;
    CHECK(cudaDeviceGetAttribute(&value, which, device));
    return value;
}

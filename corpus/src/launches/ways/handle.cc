// A C interface keeps all the properties behind a handle.
#include "../trial.h"

struct handle {
    int device;
    cudaDeviceProp properties;
};

__attribute__((noinline)) int handle_create(handle **result) {
    handle *made = (handle *)calloc(1, sizeof *made);
    if (!made)
        return 1;
    CHECK(cudaGetDevice(&made->device));
    CHECK(cudaGetDeviceProperties(&made->properties, made->device));
    *result = made;
    return 0;
}

__attribute__((noinline)) void handle_run(const handle *context, int *out) {
    if (is_special(context->properties.major, context->properties.minor))
        run_special(out);
    else
        run_general(out);
}

void work(int *out) {
    handle *context;
    if (handle_create(&context))
        return;
    handle_run(context, out);
    free(context);
}

// Each candidate is asked, by a virtual call, whether it supports the GPU.
#include "../trial.h"

struct Algorithm {
    virtual bool supports(const cudaDeviceProp &) const {
        return true;
    }
    virtual void run(int *out) const {
        run_general(out);
    }
};

struct Fused : Algorithm {
    bool supports(const cudaDeviceProp &properties) const override {
        return is_special(properties.major, properties.minor);
    }
    void run(int *out) const override {
        run_special(out);
    }
};

__attribute__((noinline)) void run_first(const Algorithm *const *candidates, int count, int *out) {
    cudaDeviceProp properties = current_properties();
    for (int i = 0; i < count; i++)
        if (candidates[i]->supports(properties))
            return candidates[i]->run(out);
}

void work(int *out) {
    Fused fused;
    Algorithm plain;
    const Algorithm *candidates[] = {&fused, &plain};
    run_first(candidates, 2, out);
}

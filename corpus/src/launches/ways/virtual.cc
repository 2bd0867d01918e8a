// A factory picks the class, and the launch is a virtual call.
#include "../trial.h"

#include <memory>

struct Backend {
    virtual ~Backend() = default;
    virtual void run(int *out) = 0;
};

struct General : Backend {
    void run(int *out) override {
        run_general(out);
    }
};

struct Special : Backend {
    void run(int *out) override {
        run_special(out);
    }
};

__attribute__((noinline)) std::unique_ptr<Backend> make_backend() {
    cudaDeviceProp properties = current_properties();
    if (is_special(properties.major, properties.minor))
        return std::make_unique<Special>();
    return std::make_unique<General>();
}

void work(int *out) {
    make_backend()->run(out);
}

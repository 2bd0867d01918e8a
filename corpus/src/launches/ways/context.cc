// An object on the heap keeps the capability from its constructor.
#include "../trial.h"

class Context {
  public:
    __attribute__((noinline)) Context() {
        cudaDeviceProp properties = current_properties();
        major = properties.major;
        minor = properties.minor;
        CHECK(cudaStreamCreate(&stream));
    }
    ~Context() {
        cudaStreamDestroy(stream);
    }

    __attribute__((noinline)) void run(int *out) const {
        if (is_special(major, minor))
            run_special(out);
        else
            run_general(out);
    }

  private:
    cudaStream_t stream;
    int major, minor;
};

void work(int *out) {
    Context *context = new Context;
    context->run(out);
    delete context;
}

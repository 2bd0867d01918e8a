// A singleton holds the properties.
#include "../trial.h"

class Device {
  public:
    static Device &get() {
        static Device device;
        return device;
    }
    bool has_special() const {
        return is_special(properties.major, properties.minor);
    }

  private:
    Device() : properties(current_properties()) {
    }
    cudaDeviceProp properties;
};

void work(int *out) {
    if (Device::get().has_special())
        run_special(out);
    else
        run_general(out);
}

// The capability is mapped to an enumeration first.
#include "../trial.h"

enum class Family { other, ampere, hopper, blackwell };

__attribute__((noinline)) Family family_of(int version) {
    switch (version) {
    case 80:
    case 86:
    case 87:
    case 89:
        return Family::ampere;
    case 90:
        return Family::hopper;
    case 100:
    case 103:
        return Family::blackwell;
    default:
        return Family::other;
    }
}

void work(int *out) {
    cudaDeviceProp properties = current_properties();
    Family family = family_of(properties.major * 10 + properties.minor);
    if ((family == Family::ampere && is_special(8, 0)) ||
        (family == Family::hopper && is_special(9, 0)) ||
        (family == Family::blackwell && is_special(10, 0)))
        run_special(out);
    else
        run_general(out);
}

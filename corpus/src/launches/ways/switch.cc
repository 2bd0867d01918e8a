// A switch has a case for each major version, enough for a jump table.
#include "../trial.h"

template <int Major> static void run_on(const char *family, int *out) {
    fprintf(stderr, "using the kernels for %s\n", family);
    if (is_special(Major, 0))
        run_special(out);
    else
        run_general(out);
}

void work(int *out) {
    switch (current_properties().major) {
    case 6:
        return run_on<6>("Pascal", out);
    case 7:
        return run_on<7>("Volta", out);
    case 8:
        return run_on<8>("Ampere", out);
    case 9:
        return run_on<9>("Hopper", out);
    case 10:
        return run_on<10>("Blackwell", out);
    case 11:
        return run_on<11>("Thor", out);
    case 12:
        return run_on<12>("Blackwell RTX", out);
    default:
        return run_general(out);
    }
}

// The launcher is chosen under pthread_once.
#include "../trial.h"

#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static Launcher launcher;

static void choose() {
    cudaDeviceProp properties = current_properties();
    launcher = launcher_for(properties.major, properties.minor);
}

void work(int *out) {
    pthread_once(&once, choose);
    launcher(out);
}

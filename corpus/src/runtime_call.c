/*
 * Tells whether a runtime function gives error 36 on this machine's driver. It prints the name, the
 * result of starting the runtime, and 36 or the last other result.
 *
 *   cc -rdynamic runtime_call.c -o runtime_call
 *   ./runtime_call libcudart.so.13 0 cudaGraphGetId
 *
 * A second argument such as 12020 hides the driver's functions that came after CUDA 12.2 from the
 * runtime, which stands in for an older driver. The arguments of the calls mean nothing: the
 * runtime misses the driver's function before that one could look at them.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NEEDS_NEWER_DRIVER = 36, NOT_FOUND = 500, ARGUMENTS = 6, SECONDS = 2 };

typedef int address_getter(const char *name, void **address, int version, uint64_t flags,
                           int *status);
static address_getter *real_getter;
static int newest_shown;
static sigjmp_buf escape;

static int get_address(const char *name, void **address, int version, uint64_t flags, int *status) {
    if (strcmp(name, "cuGetProcAddress") == 0 && version >= 12000) {
        *address = get_address;
        return status ? *status = 0 : 0;
    }
    if (version <= newest_shown)
        return real_getter(name, address, version, flags, status);
    *address = NULL;
    if (!status)
        return NOT_FOUND;
    *status = 1;
    return 0;
}

void *dlsym(void *library, const char *name) {
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    void *address = real(library, name);
    if (!newest_shown || !address || strcmp(name, "cuGetProcAddress_v2") != 0)
        return address;
    real_getter = address;
    return get_address;
}

/* Each bit of the pattern makes one argument a pointer to zeros. The others are 0. */
static int try_call(int (*function)(), unsigned pattern) {
    static uint64_t zeros[ARGUMENTS][1024];
    void *a[ARGUMENTS];
    memset(zeros, 0, sizeof zeros);
    for (unsigned i = 0; i < ARGUMENTS; i++)
        a[i] = pattern >> i & 1 ? zeros[i] : NULL;
    return function(a[0], a[1], a[2], a[3], a[4], a[5], NULL, NULL, NULL, NULL);
}

static void leave_call(int signal_number) {
    siglongjmp(escape, signal_number);
}

/* One function a process, because such calls may spoil the context. */
int main(int count, char **arguments) {
    void *runtime = count == 4 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!runtime)
        return 2;
    newest_shown = atoi(arguments[2]);
    int (*start)(void *) = dlsym(runtime, "cudaFree");
    int (*function)() = dlsym(runtime, arguments[3]);
    printf("%s\t%d\t", arguments[3], start(NULL));
    signal(SIGSEGV, leave_call);
    signal(SIGALRM, leave_call);
    alarm(SECONDS);
    volatile unsigned pattern = 0;
    volatile int result = 0;
    for (int stopped = sigsetjmp(escape, 1);
         stopped != SIGALRM && pattern < 1 << ARGUMENTS && result != NEEDS_NEWER_DRIVER;)
        result = try_call(function, pattern++);
    printf("%d\n", result);
    fflush(stdout);
    _exit(0);
}

// What programs do about a launch or an opt-in that the GPU refuses. CASE names the function that
// main runs. Only `large` is ever given too much.
#include "cuda.h"

extern "C" int puts(const char *);
extern "C" [[noreturn]] void exit(int) noexcept;

struct dim3 {
    unsigned x, y = 1, z = 1;
};
int launch_kernel(void (*kernel)(), dim3 grid, dim3 block, void **arguments, long shared,
                  void *stream) asm("cudaLaunchKernel");
extern "C" int cudaGetLastError();

#ifdef GLOBAL_STUB
extern "C" KEPT void large() {
    asm volatile("nop");
}
#else
DEFINE_KERNEL(large)
#endif
DEFINE_KERNEL(small)
// These five are registered as instances of one template, of which `large` is the last.
DEFINE_KERNEL(first)
DEFINE_KERNEL(second)
DEFINE_KERNEL(third)
DEFINE_KERNEL(fourth)
#define REGISTER_INSTANCE(kernel, number)                                                          \
    __cudaRegisterFunction(handle, (const void *)kernel, "", "_Z4workILi" #number "EEvv", -1,      \
                           nullptr);
REGISTER_UNIT(REGISTER_INSTANCE(first, 1) REGISTER_INSTANCE(second, 2) REGISTER_INSTANCE(third, 3)
                  REGISTER_INSTANCE(fourth, 4) REGISTER_INSTANCE(large, 5) REGISTER_KERNEL(small))

enum { KIB = 1024, TOO_MUCH = 300 * KIB, TOO_MANY = 2048, DYNAMIC_SHARED = 8 };

#define LAUNCH(kernel, threads, shared)                                                            \
    launch_kernel(kernel, {1}, {threads}, nullptr, shared, nullptr)
#define OPT_IN(bytes) cudaFuncSetAttribute((const void *)large, DYNAMIC_SHARED, bytes)
#define WARN(status) ((status) ? puts("warning") : 0)

// The error side of an opt-in runs `otherwise`.
#define OPTING_IN(name, otherwise)                                                                 \
    static inline int name() {                                                                     \
        if (OPT_IN(TOO_MUCH)) {                                                                    \
            otherwise;                                                                             \
        } else {                                                                                   \
            LAUNCH(large, 32, TOO_MUCH);                                                           \
        }                                                                                          \
        return 0;                                                                                  \
    }
OPTING_IN(uses_cpu, puts("using the CPU"))
OPTING_IN(exits_well, exit(0))
OPTING_IN(serves_for_ever, for (;;) puts("using the CPU"))
OPTING_IN(exits, exit(1))
OPTING_IN(throws, throw 1)
OPTING_IN(returns_failure, return 1)

// An optimising compiler gives all these checks one call of exit, which later ones jump back to.
#define CHECK(call)                                                                                \
    if (int status = call) {                                                                       \
        report(__LINE__, consult(status));                                                         \
        exit(1);                                                                                   \
    }

static __attribute__((noipa)) void report(int line, int status) {
    consult(line + status);
}

static inline int shares_exit() {
    CHECK(input())
    CHECK(OPT_IN(TOO_MUCH))
    CHECK(consult(1))
    CHECK(LAUNCH(large, 32, TOO_MUCH))
    return 0;
}

static inline int catches() {
    try {
        return throws();
    } catch (int) {
        return 0;
    }
}

static inline int warns_of_opt_in() {
    WARN(OPT_IN(TOO_MUCH));
    LAUNCH(small, 32, 0);
    LAUNCH(large, 32, TOO_MUCH);
    return 0;
}

static KEPT bool try_large() {
    LAUNCH(large, TOO_MANY, 0);
    return !cudaGetLastError();
}

static inline int warns_of_launch() {
    WARN(!try_large());
    LAUNCH(small, 32, 0);
    return 0;
}

static inline int warns_in_loop() {
    while (input()) {
        LAUNCH(small, 32, 0);
        WARN(!try_large());
    }
    return 0;
}

static inline int falls_back() {
    if (!try_large())
        LAUNCH(small, 32, 0);
    return 0;
}

static inline int falls_back_or_chooses() {
    if (input() || !try_large())
        LAUNCH(small, 32, 0);
    return 0;
}

static inline int falls_back_only_once() {
    falls_back();
    LAUNCH(large, 2 * TOO_MANY, 0);
    return 0;
}

static inline int falls_back_to_too_much() {
    if (LAUNCH(first, TOO_MANY, 0))
        return LAUNCH(large, TOO_MANY, 0);
    return 0;
}

static KEPT void launch_small() {
    LAUNCH(small, 32, 0);
}

static inline int falls_back_and_exits() {
    if (try_large())
        return 0;
    launch_small();
    exit(1);
}

static inline int halves() {
    for (unsigned threads = TOO_MANY; LAUNCH(large, threads, 0);)
        threads /= 2;
    return 0;
}

static inline int tries_another_kernel() {
    for (auto *kernel = large; LAUNCH(kernel, TOO_MANY / 2, 64 * KIB) && kernel != small;)
        kernel = small;
    return 0;
}

static inline int opts_in_on_other_gpus() {
    if (attribute(MAJOR) == 8)
        OPT_IN(64 * KIB);
    return LAUNCH(large, 32, 64 * KIB);
}

static inline int opts_in_on_this_gpu() {
    if (attribute(MAJOR) == 9)
        OPT_IN(64 * KIB);
    return LAUNCH(large, 32, 64 * KIB);
}

static inline int lets_gpu_choose_block() {
    dim3 block = {16, 16};
    if (attribute(MAJOR) >= 9)
        block = {64, 32};
    return launch_kernel(large, {1}, block, nullptr, 0, nullptr);
}

static __attribute__((noipa)) void set_threads(dim3 *block, unsigned threads) {
    asm volatile(".rept 40; nop; .endr");
    block->x = threads;
}

static inline int sets_block_often() {
    dim3 block = {1};
    set_threads(&block, 128);
    set_threads(&block, 256);
    set_threads(&block, 512);
    set_threads(&block, 1024);
    set_threads(&block, TOO_MANY);
    return launch_kernel(large, {1}, block, nullptr, 0, nullptr);
}

template <void (*kernel)(), unsigned threads> static KEPT int launch_instance() {
#ifdef LONG_LAUNCHERS
    asm volatile(".rept 40000; nop; .endr");
#endif
    return LAUNCH(kernel, threads, 0);
}

static inline int differs_in_one_instance() {
    return launch_instance<first, 32>() + launch_instance<second, 32>() +
           launch_instance<third, 32>() + launch_instance<fourth, 32>() +
           launch_instance<large, TOO_MANY>();
}

static inline int lacks_opt_in() {
    LAUNCH(large, 32, 64 * KIB);
    return 0;
}

static inline int opts_in_to_less() {
    OPT_IN(8 * KIB);
    LAUNCH(large, 32, 8 * KIB + 1);
    return 0;
}

static inline int opts_in_to_less_later() {
    LAUNCH(large, 32, KIB);
    return opts_in_to_less();
}

static inline __attribute__((noipa)) void launch_with_32_kib() {
    LAUNCH(large, 32, 32 * KIB);
}

static inline int opts_in_to_less_elsewhere() {
    OPT_IN(8 * KIB);
    launch_with_32_kib();
    return 0;
}

static inline int opts_in_afterwards() {
    LAUNCH(large, 32, 32 * KIB);
    OPT_IN(8 * KIB);
    LAUNCH(large, 32, 8 * KIB);
    return 0;
}

static inline int opts_in_again() {
    OPT_IN(8 * KIB);
    OPT_IN(32 * KIB);
    LAUNCH(large, 32, 32 * KIB);
    return 0;
}

static inline int opts_in_for_some_input() {
    int is_small = input();
    if (is_small)
        OPT_IN(8 * KIB);
    input();
    if (!is_small)
        LAUNCH(large, 32, 32 * KIB);
    return 0;
}

static inline int opts_in_for_either() {
    bool is_small = input();
    void (*volatile kernel)() = is_small ? large : small;
    cudaFuncSetAttribute((const void *)kernel, DYNAMIC_SHARED, 8 * KIB);
    if (!is_small)
        LAUNCH(large, 32, 32 * KIB);
    return 0;
}

static KEPT unsigned shared_factor(unsigned a, unsigned b) {
    while (b) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// The sizes differ, so that an optimising compiler makes a table of jumps.
#define CHOOSING(name, choice)                                                                     \
    static inline int name() {                                                                     \
        switch (choice) {                                                                          \
        case 1:                                                                                    \
            return LAUNCH(small, 1, 0);                                                            \
        case 2:                                                                                    \
            return LAUNCH(small, 2, 8);                                                            \
        case 3:                                                                                    \
            return LAUNCH(small, 3, 64);                                                           \
        case 4:                                                                                    \
            return LAUNCH(small, 4, 16);                                                           \
        case 5:                                                                                    \
            return LAUNCH(small, 5, 32);                                                           \
        case 8:                                                                                    \
            return LAUNCH(large, TOO_MANY, 0);                                                     \
        }                                                                                          \
        return 0;                                                                                  \
    }
CHOOSING(switches_on_input, input())
CHOOSING(switches_on_divisor, shared_factor(4, input()))

static inline int compares_divisor() {
    return shared_factor(4, input()) == 8 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static inline int compares_power() {
    return (input() << input()) == 8 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static inline int compares_bounded() {
    int bits = input();
    if (bits > consult(0))
        return 0;
    return bits == 14 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static __attribute__((noipa)) int launches_by_field(const int *bits) {
    return *bits == 14 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static __attribute__((noipa)) int *settings() {
    return (int *)(long)input();
}

static inline int loads_unbounded() {
    return launches_by_field(settings());
}

static inline int loads_bounded_again() {
    int most = consult(0);
    const int *bits = settings();
    return *bits > most ? 0 : launches_by_field(bits);
}

static __attribute__((noipa)) void validate(int bits, int most) {
    if (bits > most)
        exit(0);
}

static inline int bounds_in_helper() {
    int bits = input();
    validate(bits, consult(0));
    return bits == 14 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static inline int adds_input_to_bounded() {
    int rows = input(), columns = input(), type = input();
    if (rows < columns)
        puts("wide");
    return type + rows == 3 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static inline int bounded_input() {
    int bits = input();
    return bits > consult(0) ? (exit(0), 0) : bits;
}
CHOOSING(switches_on_bounded, bounded_input())

static inline int bounds_on_another_path() {
    int bits = input();
    if (input())
        return bits > consult(0) ? puts("too many") : 0;
    return bits == 14 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static inline int bounds_on_another_path_last() {
    int bits = input();
    if (!input())
        return bits == 14 ? LAUNCH(large, TOO_MANY, 0) : 0;
    return bits > consult(0) ? puts("too many") : 0;
}

static inline int compares_unbounded() {
    int bits = input();
    if (bits != consult(0))
        return 0;
    return bits == 14 ? LAUNCH(large, TOO_MANY, 0) : 0;
}

static inline int excludes_divisor() {
    return shared_factor(4, input()) == 8 ? 0 : LAUNCH(large, TOO_MANY, 0);
}

static inline int launches_after_divisor() {
    consult(shared_factor(4, input()));
    return LAUNCH(large, TOO_MANY, 0);
}

int main() {
    return CASE();
}

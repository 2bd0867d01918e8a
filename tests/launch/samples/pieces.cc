// Small programs and libraries, each chosen by a macro.
#include "cuda.h"

void launch_special();
int current_major();

#if defined(KERNEL_LIBRARY) || defined(HELPED_PROGRAM) || defined(PROBING) || defined(ENDLESS) ||  \
    defined(GIVING_UP) || defined(AFTER_OPT_IN) || defined(ASKING) || defined(SHARING_CALL) ||     \
    defined(PROBING_LATE) || defined(HANDING_OVER) || defined(TRYING_TWICE) ||                     \
    defined(COLD_CASE) || defined(LAST_WORD)
DEFINE_KERNEL(special)
DEFINE_KERNEL(fallback)
REGISTER_UNIT(REGISTER_KERNEL(special) REGISTER_KERNEL(fallback))
#endif

#if defined(LOSING_HANDLE)
DEFINE_KERNEL(special)
DEFINE_KERNEL(fallback)
REGISTER_UNIT(REGISTER_KERNEL(special) handle = (void **)(long)input(); REGISTER_KERNEL(fallback))

int main() {
}
#elif defined(KERNEL_LIBRARY)
extern "C" void PyCapsule_New(void (*)());

KEPT void launch_special() {
    special();
    input();
}

static KEPT void callback() {
    fallback();
    input();
}

void offer() {
    PyCapsule_New(callback);
}
#elif defined(TESTING_PROGRAM)
int main() {
    if (attribute(MAJOR) >= 10)
        launch_special();
    return input();
}
#elif defined(HELPER_LIBRARY)
extern "C" void PyCapsule_New(void (*)()) {
}

int current_major() {
    return attribute(MAJOR);
}
#elif defined(HELPED_PROGRAM)
int main() {
    unsigned id;
    if (current_major() >= 10) {
        special();
        cudaGraphGetId(nullptr, &id);
    }
    return input();
}
#elif defined(PROBING)
int main() {
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, (const void *)special) == 0)
        special();
    else if (PROBING)
        fallback();
    return input();
}
#elif defined(PROBING_LATE)
static KEPT bool loads() {
    cudaFuncAttributes attributes;
    return attribute(MAJOR) && !cudaFuncGetAttributes(&attributes, (const void *)special);
}

int main() {
    if (attribute(MAJOR) >= 10 && loads())
        special();
}
#elif defined(TRYING_TWICE)
// It is long enough to get a summary, and its arguments are the same each time.
static __attribute__((noipa)) int prepare(int, int, int, int, int, int) {
    asm volatile(".rept 200; nop; .endr");
    if (input() && cudaFuncSetAttribute((const void *)special, 8, 1))
        return 11;
    return 0;
}

int main() {
    if (prepare(0, 0, 0, 0, 0, 0))
        return 1;
    if (prepare(0, 0, 0, 0, 0, 0))
        fallback();
}
#elif defined(HANDING_OVER)
static KEPT void callback() {
    special();
    input();
}

void start() {
    consult(attribute(HANDING_OVER));
    hand_over(callback);
}
#elif defined(AFTER_OPT_IN)
static KEPT int try_special() {
    if (cudaFuncSetAttribute((const void *)special, 8, 1))
        return 11;
    special();
    return 0;
}

int main() {
    int status = try_special();
    if (AFTER_OPT_IN)
        fallback();
    return input();
}
#elif defined(ASKING)
static KEPT int blocks() {
    int first = attribute(ASKING);
    return first * attribute(MULTIPROCESSORS);
}

int main() {
    if (consult(blocks()))
        special();
}
#elif defined(SHARING_CALL)
int main() {
    int value;
    if (input()) {
        fill(nullptr);
        cudaDeviceGetAttribute(&value, SHARING_CALL ? MAJOR : MULTIPROCESSORS, 0);
    } else {
        hand_over(nullptr);
        cudaDeviceGetAttribute(&value, SHARING_CALL ? MULTIPROCESSORS : MAJOR, 0);
    }
    if (consult(value))
        special();
}
#elif defined(GIVING_UP)
// What g++ makes of a call to a [[noreturn]] function of another library, here `input`.
extern "C" KEPT int major() {
    return attribute(MAJOR);
}

extern "C" KEPT void launch() {
    special();
    input();
}

asm(R"(.text; .globl main
main: .cfi_startproc; push %rdi; call major; cmp $9, %eax; jg 2f; cmpl $2, (%rsp); je 1f
      pop %rdi; ret
1:    call _Z5inputv@PLT
2:    call launch; pop %rdi; ret; .cfi_endproc
      .cfi_startproc; call _Z5inputv@PLT; .cfi_endproc
      .cfi_startproc; .rept 64; call _Z5inputv@PLT; .endr; ret; .cfi_endproc)");
#elif defined(COLD_CASE)
static KEPT __attribute__((cold)) void repair() {
    special();
}

template <int> static __attribute__((noipa)) void other_case() {
}

// GCC splits the last case off. Only the table leads there, and neither part has a frame.
static __attribute__((noipa)) void dispatch(int task) {
#ifdef LONG_RECORD
    asm(".rept 8192; .cfi_remember_state; .cfi_restore_state; .endr");
#endif
    switch (task) {
    case 0:
        return other_case<0>();
    case 1:
        return other_case<1>();
    case 2:
        return other_case<2>();
    case 3:
        return other_case<3>();
    case 4:
        return other_case<4>();
    case 5:
        return repair();
    }
}

int main() {
    dispatch(input());
}
#elif defined(LAST_WORD)
int main() {
    if (input())
        *(volatile short *)-4 = 1;
    special();
}
#elif defined(ENDLESS)
// Every path has arguments of its own, and there are 4^30 of them.
template <int Depth> static KEPT void descend(unsigned long path) {
    for (unsigned long way = 0; way < 4; way++)
        descend<Depth - 1>(path * 4 + way);
}

template <> KEPT void descend<0>(unsigned long path) {
    if (path == 1ul << 59)
        special();
}

int main() {
    descend<30>(0);
}
#endif

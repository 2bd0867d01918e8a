// What a library keeps between calls, and what it does just before it throws. The names are those
// of proofs.cc.
#include "cuda.h"

// clang-format off
#define KERNELS(X) \
    X(may_stored_before_throw) X(may_thrown_before_abort) X(doubt_behind_idle_flag) \
    X(always_by_field) X(always_by_two_fields) X(spared_by_field) X(spared_by_two_fields) \
    X(spared_by_other_scale) X(gated_after_check) X(may_beside_field) X(spared_by_quotient) \
    X(gated_by_half_of_word) X(may_replaced_by_input) X(may_replaced_by_constant) \
    X(may_cleared_by_option) X(may_replaced_and_reset) X(may_cleared_variable) X(may_switched_off)
// clang-format on

KERNELS(DEFINE_KERNEL)
REGISTER_UNIT(KERNELS(REGISTER_KERNEL))

extern "C" [[noreturn]] void abort() noexcept;

static int generation;

static KEPT void upgrade() {
    generation = 10;
    input();
}

void by_store_before_throw() {
    generation = attribute(MAJOR);
    try {
        if (input()) {
            upgrade();
            throw 1;
        }
    } catch (int) {
    }
    if (generation == 10)
        may_stored_before_throw();
}

static KEPT void fail() {
    if (input())
        throw 1;
}

void by_throw_before_abort() {
    if (attribute(MAJOR) == 10)
        may_thrown_before_abort();
    try {
        fail();
        abort();
    } catch (int) {
        may_thrown_before_abort();
    }
}

static __attribute__((noipa)) int current_major() {
    return attribute(MAJOR);
}

// Only one side of the branch after the call is a dead end.
void by_check_after_call() {
    int major = current_major();
    if (input())
        abort();
    if (major >= 10)
        gated_after_check();
}

static __attribute__((noipa)) void launch_if(bool is_wanted) {
    if (is_wanted)
        doubt_behind_idle_flag();
}

void by_idle_flag() {
    if (attribute(MAJOR) == 10)
        launch_if(false);
}

struct Context {
    int major, minor;
};

Context *create_context() {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    return new Context{properties.major, properties.minor};
}

void by_context(const Context *context) {
    if (context->major >= 9)
        always_by_field();
    if (context->major >= 10)
        spared_by_field();
}

void by_both_fields(const Context *context) {
    if (context->major * 10 + context->minor >= 90)
        always_by_two_fields();
    if (context->major * 10 + context->minor >= 100)
        spared_by_two_fields();
}

// This is another type of object, so the major version says nothing about its field.
void by_other_object(const int *capability) {
    if (*capability < 80)
        spared_by_other_scale();
}

struct Choice {
    int major, is_forced;
};

struct LargeContext {
    char name[256];
    Choice choice;
};

static __attribute__((noipa)) Choice detect() {
    Choice choice = {};
    cudaDeviceGetAttribute(&choice.major, MAJOR, 0);
    return choice;
}

// Both numbers are stored as one word, but only the first comes from the GPU.
LargeContext *create_large_context() {
    LargeContext *context = new LargeContext;
    context->choice = detect();
    return context;
}

void by_option_beside_field(const LargeContext *context) {
    if (context->choice.is_forced)
        may_beside_field();
}

void by_half_of_word(const LargeContext *context) {
    if (context->choice.major >= 10)
        gated_by_half_of_word();
}

struct PackedContext {
    char name[16];
    int capability;
};

PackedContext *create_packed_context() {
    PackedContext *context = new PackedContext;
    context->capability = attribute(MAJOR) * 10;
    return context;
}

static __attribute__((noipa)) int major_of(const PackedContext *context) {
    return context->capability / 10;
}

// A compiler divides by multiplying in 64 bits.
void by_quotient(const PackedContext *context) {
    if (major_of(context) >= 10)
        spared_by_quotient();
}

static int *chosen_major, *capped_major, *wanted_major, *reset_major, plain_major;
static bool is_fast;

// Each holds the GPU's answer first, and may hold something else in the end.
void configure() {
    chosen_major = new int(attribute(MAJOR));
    capped_major = new int(attribute(MAJOR));
    if (input())
        *chosen_major = input();
    if (input())
        *capped_major = 7;
    wanted_major = new int(attribute(MAJOR));
    if (input())
        *wanted_major = 0;
    reset_major = new int(attribute(MAJOR));
    if (input())
        *reset_major = input();
    if (input())
        *reset_major = attribute(MAJOR);
    is_fast = attribute(MAJOR) >= 9;
    plain_major = attribute(MAJOR);
    if (input())
        plain_major = 0;
}

void switch_off() {
    is_fast = false;
}

void by_replaced_by_input() {
    if (*chosen_major == 10)
        may_replaced_by_input();
}

void by_replaced_by_constant() {
    if (*capped_major == 7)
        may_replaced_by_constant();
}

void by_cleared_by_option() {
    if (*wanted_major < 9)
        may_cleared_by_option();
}

void by_replaced_and_reset() {
    if (*reset_major == 10)
        may_replaced_and_reset();
}

void by_switched_off() {
    if (!is_fast)
        may_switched_off();
}

void by_cleared_variable() {
    if (plain_major < 9)
        may_cleared_variable();
}

/* Defines hooks: functions that stand in for those of the driver and the run-time compilers. */
#pragma once

#include "preload/loader/objects.h"

/* Declares the older forms too, and keeps each name from turning into its newest form. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#if CUDA_VERSION < 12000
#error "cudatrace needs the cuda.h of CUDA 12 or later"
#endif

enum {
    HOOK_SLOTS = 8
};

/* One name can have several real functions at once: two drivers, or two versions of a call. Each
 * takes a slot for good, and each slot has its own thunk. */
struct hook_slot {
    void *_Atomic real;
    const struct object *_Atomic holder; /* of `real`, from the first call on */
    _Atomic bool watched;
};

struct hook {
    const char *name;
    const char *library; /* how the soname of the function's true home starts */
    void *const *thunks;
    struct hook_slot *slots;
};

struct hook_call {
    const char *name;
    const struct object *holder; /* NULL when the tracer has not seen it load */
    const void *caller;
    /* False for a shim that has the same name: it forwards the call, which is recorded then. */
    bool watched;
};

struct hook_call hook_enter(const struct hook *hook, struct hook_slot *slot, const void *caller);

static inline const char *hook_holder_path(const struct hook_call *call)
{
    return call->holder ? call->holder->path : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and parameter lists
#define HOOK_UNPACK(...) __VA_ARGS__

// clang-format off
#define HOOK_EACH_SLOT(X, ...)                                                                     \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__)                        \
    X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)
// clang-format on

/* A library that patches a function moves its first instructions elsewhere. No-ops can be moved. */
#if defined(__x86_64__)
#define HOOK_PATCHABLE __attribute__((patchable_function_entry(16)))
#else
#define HOOK_PATCHABLE __attribute__((patchable_function_entry(5)))
#endif

#define HOOK_THUNK(index, type, name, parameters, arguments)                                 \
    HOOK_PATCHABLE static type thunk_##name##_##index parameters                             \
    {                                                                                        \
        struct hook_slot *slot = &slots_##name[index];                                       \
        struct hook_call call = hook_enter(&hook_##name, slot, __builtin_return_address(0)); \
        return body_##name(&call, (__typeof__(name) *)slot->real, HOOK_UNPACK arguments);    \
    }

#define HOOK_THUNK_ADDRESS(index, name) thunk_##name##_##index,

/* Opens the definition of `hook_NAME`. The body that follows has the parameters, `call`, and
 * `real`, which it must call once. `parameters` must be those of NAME's own declaration. */
#define DEFINE_HOOK(library, type, name, parameters, arguments)                                \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), type parameters),            \
                   "the hook for " #name " differs from its declaration");                     \
    extern const struct hook hook_##name;                                                      \
    static struct hook_slot slots_##name[HOOK_SLOTS];                                          \
    __attribute__((noinline)) static type body_##name(                                         \
        const struct hook_call *call, __typeof__(name) *real, HOOK_UNPACK parameters);         \
    HOOK_EACH_SLOT(HOOK_THUNK, type, name, parameters, arguments)                              \
    static void *const thunks_##name[HOOK_SLOTS] = {HOOK_EACH_SLOT(HOOK_THUNK_ADDRESS, name)}; \
    const struct hook hook_##name = {#name, library, thunks_##name, slots_##name};             \
    static type body_##name(const struct hook_call *call, __typeof__(name) *real,              \
                            HOOK_UNPACK parameters)
// NOLINTEND(bugprone-macro-parentheses)

#define DRIVER_LIBRARY "libcuda.so"
#define DRIVER_HOOK(name, parameters, arguments) \
    DEFINE_HOOK(DRIVER_LIBRARY, CUresult, name, parameters, arguments)

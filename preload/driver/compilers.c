#include "preload/driver/compilers.h"

#include "preload/driver/hook.h"
#include "preload/driver/table.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

#include <stdatomic.h>

enum {
    JIT_OPERATION_COMPILE = 1,
    OPTIONS_MAX = 256,
    OPTION_SIZE = 64,
};

/* As in nvrtc.h and nvJitLink.h, which the build does not need. */
int nvrtcCompileProgram(void *program, int count, const char *const *options);
int nvJitLinkComplete(void *link);

/* libcuda's private way into its compiler. It is variadic, and takes only integers and pointers:
 * seven at most in drivers 575 and 595. The hook passes on sixteen, from registers and stack. */
// clang-format off
#define JIT_WORDS(WORD)                                                                            \
    WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f), WORD(g), WORD(h), WORD(i), WORD(j),      \
    WORD(k), WORD(l), WORD(m), WORD(n), WORD(o)
// clang-format on
#define JIT_PARAMETER(name) uintptr_t name
#define JIT_ARGUMENT(name) name
uintptr_t __cuda_CallJitEntryPoint(uintptr_t operation, JIT_WORDS(JIT_PARAMETER));

static _Atomic uint64_t compile_count;

uint64_t jit_compile_count(void)
{
    return compile_count;
}

static bool admit_compile(void)
{
    if (compile_count >= COMPILATIONS_MAX) {
        driver_record_limit();
        return false;
    }
    atomic_fetch_add(&compile_count, 1);
    return true;
}

DEFINE_HOOK("", uintptr_t, __cuda_CallJitEntryPoint,
            (uintptr_t operation, JIT_WORDS(JIT_PARAMETER)), (operation, JIT_WORDS(JIT_ARGUMENT)))
{
    bool is_compile = call->watched && (int)operation == JIT_OPERATION_COMPILE && admit_compile();
    if (is_compile)
        record_write(RECORD_JIT_BEGIN, NULL, 0, NULL, 0);
    uintptr_t (*variadic)(uintptr_t, ...) = (void *)real;
    uintptr_t result = variadic(operation, JIT_WORDS(JIT_ARGUMENT));
    if (is_compile)
        record_write(RECORD_JIT_END, NULL, 0, NULL, 0);
    return result;
}

/* "-arch=sm_90" and "--gpu-architecture=sm_90", or a target that follows such an option. */
static bool names_target(const char *option)
{
    bool is_option = string_after(option, "-arch") || string_after(option, "--gpu-architecture");
    return (is_option && string_contains(option, "_")) || string_after(option, "sm_") ||
           string_after(option, "compute_");
}

static void find_target(char target[OPTION_SIZE], const char *const *options, size_t count)
{
    struct peephole peephole;
    if (!options || !peephole_open(&peephole))
        return;
    for (size_t index = 0; index < count && index < OPTIONS_MAX; index++) {
        const char *address;
        char option[OPTION_SIZE];
        if (!peephole_read(&peephole, &address, &options[index], sizeof address))
            break;
        peephole_read_string(&peephole, option, sizeof option, address);
        if (names_target(option))
            memcpy(target, option, sizeof option);
    }
    peephole_close(&peephole);
}

static struct record_compiler compiler_begin(enum compiler_call kind)
{
    return (struct record_compiler){.started_ns = system_time_ns(), .call = kind};
}

static int compiler_end(const struct hook_call *call, struct record_compiler body, int result,
                        const char *const *options, size_t count)
{
    uint64_t key = table_mix(table_mix(TOPIC_COMPILER, (uintptr_t)call->holder), (unsigned)result);
    if (!call->watched || !table_admit(key, COMPILATIONS_MAX))
        return result;
    char target[OPTION_SIZE] = "";
    find_target(target, options, count);
    body.result = result;
    record_write(RECORD_COMPILER, &body, sizeof body,
                 RECORD_STRINGS(hook_holder_path(call), objects_path_at(call->caller), target));
    return result;
}

DEFINE_HOOK("libnvrtc", int, nvrtcCompileProgram,
            (void *program, int count, const char *const *options), (program, count, options))
{
    struct record_compiler body = compiler_begin(COMPILER_CALL_NVRTC);
    return compiler_end(call, body, real(program, count, options), options, count > 0 ? count : 0);
}

/* Not nvJitLinkCreate, though it names the target: loaders find the library by its address. */
DEFINE_HOOK("libnvJitLink", int, nvJitLinkComplete, (void *link), (link))
{
    struct record_compiler body = compiler_begin(COMPILER_CALL_NVJITLINK);
    return compiler_end(call, body, real(link), NULL, 0);
}

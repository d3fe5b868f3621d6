/* Which names are hooked, and which hook a real function gets. Only calls that are rare, or cheap
 * to pass on, are here: never a launch, a copy or an allocation. */
#include "preload/driver/driver.h"

#include "preload/driver/hook.h"
#include "preload/driver/session.h"
#include "preload/driver/table.h"
#include "preload/loader/twin.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

#include <stdatomic.h>

/* A name, and the hook that has its signature. A name that ends in "_" is a prefix. */
#define EACH_HOOKED_NAME(X)                                     \
    X(cuGetProcAddress, cuGetProcAddress)                       \
    X(cuGetProcAddress_v2, cuGetProcAddress_v2)                 \
    X(cuDriverGetVersion, cuDriverGetVersion)                   \
    X(cuInit, cuInit)                                           \
    X(cuModuleLoad, cuModuleLoad)                               \
    X(cuModuleLoadData, cuModuleLoadData)                       \
    X(cuModuleLoadDataEx, cuModuleLoadDataEx)                   \
    X(cuModuleLoadFatBinary, cuModuleLoadFatBinary)             \
    X(cuModuleGetFunction, cuModuleGetFunction)                 \
    X(cuModuleGetGlobal, cuModuleGetGlobal_v2)                  \
    X(cuModuleGetGlobal_v2, cuModuleGetGlobal_v2)               \
    X(cuModuleEnumerateFunctions, cuModuleEnumerateFunctions)   \
    X(cuLibraryLoadData, cuLibraryLoadData)                     \
    X(cuLibraryLoadFromFile, cuLibraryLoadFromFile)             \
    X(cuLibraryGetModule, cuLibraryGetModule)                   \
    X(cuLibraryGetKernel, cuLibraryGetKernel)                   \
    X(cuLibraryEnumerateKernels, cuLibraryEnumerateKernels)     \
    X(cuLibraryGetGlobal, cuLibraryGetGlobal)                   \
    X(cuLibraryGetManaged, cuLibraryGetManaged)                 \
    X(cuLibraryGetUnifiedFunction, cuLibraryGetUnifiedFunction) \
    X(cuKernelGetFunction, cuKernelGetFunction)                 \
    X(cuLinkAddData, cuLinkAddData_v2)                          \
    X(cuLinkAddData_v2, cuLinkAddData_v2)                       \
    X(cuLinkAddFile, cuLinkAddFile_v2)                          \
    X(cuLinkAddFile_v2, cuLinkAddFile_v2)                       \
    X(cuLinkComplete, cuLinkComplete)                           \
    X(__cuda_CallJitEntryPoint, __cuda_CallJitEntryPoint)       \
    X(__cudaRegisterFatBinary, __cudaRegisterFatBinary)         \
    X(nvrtcCompileProgram, nvrtcCompileProgram)                 \
    X(nvJitLinkComplete, nvJitLinkComplete)                     \
    X(__nvJitLinkComplete_, nvJitLinkComplete)

#define DECLARE_HOOK(name, signature) extern const struct hook hook_##signature;
EACH_HOOKED_NAME(DECLARE_HOOK)

#define HOOKED_NAME_ROW(name, signature) {#name, &hook_##signature},
static const struct hooked_name {
    const char *name;
    const struct hook *hook;
} hooked_names[] = {EACH_HOOKED_NAME(HOOKED_NAME_ROW)};

static bool may_be_hooked(const char *name)
{
    const char *start = name[0] == '_' && name[1] == '_' ? name + 2 : name;
    return (start[0] == 'c' && start[1] == 'u') || (start[0] == 'n' && start[1] == 'v');
}

/* A per-thread form has the signature of the plain one. A later version may not, and is left. */
static bool is_form_of(const char *name, const char *hooked)
{
    const char *suffix = string_after(name, hooked);
    return suffix && (!*suffix || string_equals(suffix, "_ptsz") ||
                      string_equals(suffix, "_ptds") || string_ends_with(hooked, "_"));
}

static const struct hook *hook_named(const char *name)
{
    if (!may_be_hooked(name))
        return NULL;
    for (size_t index = 0; index < COUNT_OF(hooked_names); index++)
        if (is_form_of(name, hooked_names[index].name))
            return hooked_names[index].hook;
    return NULL;
}

/* Memory trackers such as UCX take these from the loader and rewrite their first instructions,
 * which must be the driver's own. */
static bool gives_device_memory(const struct hook *hook)
{
    return hook == &hook_cuModuleGetGlobal_v2 || hook == &hook_cuLibraryGetGlobal ||
           hook == &hook_cuLibraryGetManaged;
}

bool driver_is_hooked_name(const char *name)
{
    const struct hook *hook = hook_named(name);
    return hook && !gives_device_memory(hook);
}

bool driver_is_hooked_in_lookup(const char *name)
{
    return hook_named(name) != NULL;
}

static bool is_library(const struct object *object, const char *prefix)
{
    return string_after(string_base_name(object->name), prefix) ||
           string_after(object_image(object).soname, prefix);
}

/* A shim's function of the same name keeps its address, by which the shim knows it. Without the
 * auditor, though, a shim's lookup may be the only place where the driver's functions show. */
static bool is_left_to_shim(const struct hook *hook, const void *real)
{
    const struct object *holder = objects_at(real);
    bool is_lookup = hook == &hook_cuGetProcAddress || hook == &hook_cuGetProcAddress_v2;
    return holder && !is_library(holder, hook->library) &&
           (!is_lookup || twin_role() == ROLE_AUDITOR);
}

/* Without these two, that no compile or no load was seen would prove nothing. */
static void record_binding(const struct hook *hook)
{
    if (hook == &hook___cuda_CallJitEntryPoint || hook == &hook_cuLibraryLoadData)
        record_write(RECORD_DRIVER_BOUND, NULL, 0, RECORD_STRINGS(hook->name));
}

void *driver_wrap(const char *name, void *real)
{
    const struct hook *hook = hook_named(name);
    if (!hook || is_left_to_shim(hook, real))
        return real;
    for (size_t index = 0; index < HOOK_SLOTS; index++)
        if (real == hook->thunks[index])
            return real;
    for (size_t index = 0; index < HOOK_SLOTS; index++) {
        void *taken = NULL;
        if (atomic_compare_exchange_strong(&hook->slots[index].real, &taken, real))
            record_binding(hook);
        else if (taken != real)
            continue;
        return hook->thunks[index];
    }
    driver_record_limit();
    return real;
}

void *driver_unwrap(void *address)
{
    for (size_t row = 0; row < COUNT_OF(hooked_names); row++) {
        const struct hook *hook = hooked_names[row].hook;
        for (size_t index = 0; index < HOOK_SLOTS; index++)
            if (address == hook->thunks[index])
                return hook->slots[index].real;
    }
    return address;
}

/* The holder cannot go away meanwhile: the program is calling into it. */
struct hook_call hook_enter(const struct hook *hook, struct hook_slot *slot, const void *caller)
{
    const struct object *holder = slot->holder;
    if (!holder || !holder->loaded) {
        holder = objects_at(slot->real);
        slot->watched = !holder || is_library(holder, hook->library);
        slot->holder = holder;
        if (holder && is_library(holder, DRIVER_LIBRARY))
            session_meet_driver(holder);
    }
    return (struct hook_call){hook->name, holder, caller, slot->watched};
}

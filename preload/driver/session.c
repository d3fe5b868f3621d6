/* The tracer's own calls to the driver are all here. They are questions: none starts the driver
 * or makes a context. */
#include "preload/driver/session.h"

#include "preload/driver/driver.h"
#include "preload/driver/table.h"
#include "preload/runtime/process.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

enum {
    GPUS_MAX = 256,
    GPU_NAME_SIZE = 256,
    FIRST_CUDA_WITH_V2_LOOKUP = 12000,
    /* The newest CUDA whose calls were checked to have kept the signatures that the hooks have. */
    NEWEST_CHECKED_CUDA = 13020,
};

#if CUDA_VERSION < 12040
CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library);
#endif

#define DRIVER_FUNCTION(driver, name) ((__typeof__(name) *)object_symbol(driver, #name))

static _Atomic bool gpus_differ;

/* The driver may set errno while it answers the tracer. */
struct saved_errno {
    int *location;
    int value;
};

static struct saved_errno errno_save(void)
{
    int *(*locate)(void) = (int *(*)(void))objects_startup_symbol("__errno_location");
    int *location = locate ? locate() : NULL;
    return (struct saved_errno){location, location ? *location : 0};
}

static void errno_restore(struct saved_errno saved)
{
    if (saved.location)
        *saved.location = saved.value;
}

void session_meet_driver(const struct object *driver)
{
    __auto_type get_version = DRIVER_FUNCTION(driver, cuDriverGetVersion);
    if (!get_version || !table_admit(table_mix(TOPIC_DRIVER, (uintptr_t)driver), 1))
        return;
    struct saved_errno saved = errno_save();
    struct record_driver_version body = {0};
    body.result = get_version(&body.version);
    errno_restore(saved);
    record_write(RECORD_DRIVER_VERSION, &body, sizeof body, RECORD_STRINGS(driver->path));
}

/* Libraries load the driver when they start, so only a call shows who wanted it. */
static void note_caller(const struct hook_call *call)
{
    uint64_t site =
        table_mix(table_mix(TOPIC_CALL_SITE, (uintptr_t)call->holder), (uintptr_t)call->caller);
    if (!call->watched || !table_admit(site, 1))
        return;
    const struct object *caller = objects_at(call->caller);
    uint64_t key = table_mix(table_mix(TOPIC_CALLER, (uintptr_t)call->holder), (uintptr_t)caller);
    if (caller && table_admit(key, 1))
        record_write(RECORD_DRIVER_CALLER, NULL, 0,
                     RECORD_STRINGS(hook_holder_path(call), caller->path));
}

DRIVER_HOOK(cuDriverGetVersion, (int *version), (version))
{
    note_caller(call);
    return real(version);
}

static uint32_t gpu_architecture(const struct object *driver, CUdevice device)
{
    __auto_type get_attribute = DRIVER_FUNCTION(driver, cuDeviceGetAttribute);
    int major = 0, minor = 0;
    if (!get_attribute ||
        get_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        get_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return 0;
    return (uint32_t)(major * 10 + minor);
}

static void record_gpus(const struct object *driver)
{
    __auto_type get_count = DRIVER_FUNCTION(driver, cuDeviceGetCount);
    __auto_type get_device = DRIVER_FUNCTION(driver, cuDeviceGet);
    __auto_type get_name = DRIVER_FUNCTION(driver, cuDeviceGetName);
    int count = 0;
    if (!get_count || get_count(&count) != CUDA_SUCCESS)
        return;
    uint32_t first_sm = 0;
    for (int ordinal = 0; ordinal < count && ordinal < GPUS_MAX; ordinal++) {
        struct record_gpu body = {.device = ordinal};
        if (get_device && get_device(&body.device, ordinal) != CUDA_SUCCESS)
            continue;
        char name[GPU_NAME_SIZE] = "";
        if (get_name && get_name(name, sizeof name - 1, body.device) != CUDA_SUCCESS)
            name[0] = '\0';
        body.sm = gpu_architecture(driver, body.device);
        if (!first_sm)
            first_sm = body.sm;
        else if (body.sm != first_sm)
            gpus_differ = true;
        record_write(RECORD_DRIVER_GPU, &body, sizeof body, RECORD_STRINGS(name));
    }
}

static enum module_loading loading_mode(const struct object *driver)
{
    __auto_type get_mode = DRIVER_FUNCTION(driver, cuModuleGetLoadingMode);
    CUmoduleLoadingMode mode = 0;
    if (!get_mode || get_mode(&mode) != CUDA_SUCCESS)
        return LOADING_UNKNOWN;
    return mode == CU_MODULE_EAGER_LOADING ? LOADING_EAGER : LOADING_LAZY;
}

/* NAME=value as the environment holds it, or NULL. */
static const char *setting(const char *name)
{
    const char *value = environment_get(process_environment(), name);
    return value ? value - string_length(name) - 1 : NULL;
}

static void record_init(const struct hook_call *call, CUresult result)
{
    static const char *const names[] = {DRIVER_SETTINGS};

    struct saved_errno saved = errno_save();
    bool can_ask = result == CUDA_SUCCESS && call->holder;
    struct record_driver_init body = {result,
                                      can_ask ? loading_mode(call->holder) : LOADING_UNKNOWN};
    const char *strings[2 + COUNT_OF(names)] = {hook_holder_path(call),
                                                objects_path_at(call->caller)};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        strings[2 + index] = setting(names[index]);
    record_write(RECORD_DRIVER_INIT, &body, sizeof body, strings, COUNT_OF(strings));
    if (can_ask)
        record_gpus(call->holder);
    errno_restore(saved);
}

DRIVER_HOOK(cuInit, (unsigned flags), (flags))
{
    note_caller(call);
    CUresult result = real(flags);
    uint64_t key = table_mix(table_mix(TOPIC_INIT, system_pid()), (uintptr_t)call->holder);
    if (call->watched && table_admit(table_mix(key, result), 1))
        record_init(call, result);
    return result;
}

int32_t session_device(const struct hook_call *call)
{
    if (!gpus_differ || !call->holder)
        return 0;
    __auto_type get_device = DRIVER_FUNCTION(call->holder, cuCtxGetDevice);
    struct saved_errno saved = errno_save();
    CUdevice device = 0;
    if (!get_device || get_device(&device) != CUDA_SUCCESS)
        device = 0;
    errno_restore(saved);
    return device;
}

unsigned session_kernel_count(const struct hook_call *call, CUlibrary library)
{
    if (!call->watched || !call->holder)
        return 0;
    __auto_type get_count = DRIVER_FUNCTION(call->holder, cuLibraryGetKernelCount);
    struct saved_errno saved = errno_save();
    unsigned count = 0;
    if (!get_count || get_count(&count, library) != CUDA_SUCCESS)
        count = 0;
    errno_restore(saved);
    return count;
}

/* The lookup takes a bare name and a version, and a newer version could bring a newer signature.
 * Then only the very function that the driver exports under a known name is hooked. */
static bool has_known_signature(const struct hook_call *call, const char *name, int version,
                                const void *found)
{
    return version <= NEWEST_CHECKED_CUDA ||
           (call->holder && found == object_symbol(call->holder, name));
}

static CUresult wrap_found(const struct hook_call *call, CUresult result, const char *name,
                           void **found, int version)
{
    /* Only a stub refuses a runtime's first lookup, and then the runtime makes no other call. */
    if (result == CUDA_ERROR_STUB_LIBRARY)
        note_caller(call);
    if (result != CUDA_SUCCESS || !name || !found || !*found || !driver_is_hooked_in_lookup(name))
        return result;
    if (version >= FIRST_CUDA_WITH_V2_LOOKUP && string_equals(name, "cuGetProcAddress"))
        name = "cuGetProcAddress_v2";
    if (has_known_signature(call, name, version, *found))
        *found = driver_wrap(name, *found);
    return result;
}

DRIVER_HOOK(cuGetProcAddress, (const char *name, void **found, int version, cuuint64_t flags),
            (name, found, version, flags))
{
    return wrap_found(call, real(name, found, version, flags), name, found, version);
}

DRIVER_HOOK(cuGetProcAddress_v2,
            (const char *name, void **found, int version, cuuint64_t flags,
             CUdriverProcAddressQueryResult *status),
            (name, found, version, flags, status))
{
    return wrap_found(call, real(name, found, version, flags, status), name, found, version);
}

/* A driver for machines with no GPU. It follows what was measured on a real one (docs/gpu.md): a
 * library loads with success whatever it holds, the JIT runs inside that load, and 209 or 222 comes
 * from the next fetch. It shares no code with cudatrace, so that each checks the other.
 *
 * FAKE_GPUS lists SM numbers, "90" by default, and FAKE_DEVICE is the current one of them.
 * FAKE_INIT_RESULT, FAKE_LOAD_RESULT and FAKE_FETCH_RESULT force a result.
 * FAKE_LATE_JIT compiles at the first launch.
 * FAKE_LAZY_COMPILER opens the compiler's library only to compile, and reads the cache slowly.
 * Built with FAKE_INLINE_JIT, it has no such library. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifndef FAKE_CUDA
#define FAKE_CUDA 12040
#define FAKE_VERSION "550.54.15"
#endif

__attribute__((used)) static const char banner[] = "Version " FAKE_VERSION ". A fake.";

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    WRAPPER_MAGIC = 0x466243B1,
    FLAG_ZSTD = 0x8000,
    FLAG_EXACT = 0x100000,
};

struct code {
    CUresult result;
    bool must_compile;
    uint64_t hash;
};

struct offer {
    bool has_sass, has_new_ptx, has_ptx, has_zstd;
    uint64_t hash;
};

static _Atomic bool is_started;

static long setting(const char *name, long otherwise)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : otherwise;
}

/* 0 past the last. */
static int gpu_at(long ordinal)
{
    char *list = getenv("FAKE_GPUS");
    if (!list)
        list = "90";
    long sm = 0;
    for (; ordinal >= 0; ordinal--)
        sm = strtol(*list == ',' ? list + 1 : list, &list, 10);
    return (int)sm;
}

static uint64_t number_at(const void *data, size_t offset, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, (const char *)data + offset, size);
    return number;
}

static void offer_image(struct offer *offer, int kind, int sm, bool exact, int isa)
{
    int gpu = gpu_at(setting("FAKE_DEVICE", 0));
    int newest_isa = (FAKE_CUDA / 1000 - 4) * 10 + FAKE_CUDA % 1000 / 10;
    if (sm > gpu || (exact && sm != gpu))
        return;
    offer->has_sass |= kind == KIND_CUBIN && sm / 10 == gpu / 10;
    offer->has_ptx |= kind == KIND_PTX && isa <= newest_isa;
    offer->has_new_ptx |= kind == KIND_PTX && isa > newest_isa;
}

static uint64_t hash_of(const char *bytes, size_t size)
{
    uint64_t hash = 5381;
    for (size_t index = 0; index < size; index++)
        hash = hash * 33 + (unsigned char)bytes[index];
    return hash;
}

static struct offer read_fatbin(const char *data)
{
    size_t size = number_at(data, 6, 2) + number_at(data, 8, 8);
    struct offer offer = {.hash = hash_of(data, size)};
    for (size_t at = number_at(data, 6, 2); at < size;
         at += number_at(data, at + 4, 4) + number_at(data, at + 8, 8)) {
        offer.has_zstd |= (number_at(data, at + 40, 8) & FLAG_ZSTD) &&
                          (int)number_at(data, at + 28, 4) == gpu_at(0);
        offer_image(&offer, (int)number_at(data, at, 2), (int)number_at(data, at + 28, 4),
                    number_at(data, at + 40, 8) & FLAG_EXACT,
                    (int)(number_at(data, at + 26, 2) * 10 + number_at(data, at + 24, 2)));
    }
    offer.has_sass &= !setting("CUDA_FORCE_PTX_JIT", 0);
    return offer;
}

static struct offer read_code(const char *data)
{
    if (number_at(data, 0, 4) == WRAPPER_MAGIC)
        data = (const char *)number_at(data, 8, 8);
    if (number_at(data, 0, 4) == 0xBA55ED50)
        return read_fatbin(data);
    struct offer offer = {0};
    if (memcmp(data, "\177ELF", 4) == 0) {
        offer_image(&offer, KIND_CUBIN, (int)number_at(data, data[8] >= 8 ? 49 : 48, 1), false, 0);
    } else if (strstr(data, ".version ") && strstr(data, ".target sm_")) {
        double isa = strtod(strstr(data, ".version ") + strlen(".version "), NULL);
        long sm = strtol(strstr(data, ".target sm_") + strlen(".target sm_"), NULL, 10);
        offer_image(&offer, KIND_PTX, (int)sm, false, (int)(isa * 10 + 0.5));
        offer.hash = hash_of(data, strlen(data));
    }
    return offer;
}

static CUresult call_compiler(int operation)
{
#ifdef FAKE_INLINE_JIT
    return operation == 1 ? usleep(50000) : CUDA_SUCCESS;
#else
    void *library = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW);
    long (*entry)(int, ...) = library ? dlsym(library, "__cuda_CallJitEntryPoint") : NULL;
    if (!entry)
        return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
    if (entry(operation, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 11L, 12L, 13L, 14L) != -operation)
        abort();
    return CUDA_SUCCESS;
#endif
}

static CUresult compile(struct code *code)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%lx", getenv("CUDA_CACHE_PATH"), code->hash);
    bool has_cache = !setting("CUDA_CACHE_DISABLE", 0);
    code->must_compile = false;
    if (has_cache && access(path, F_OK) == 0)
        return getenv("FAKE_LAZY_COMPILER") ? usleep(50000) : CUDA_SUCCESS;
    CUresult result = call_compiler(1);
    FILE *entry = has_cache && result == CUDA_SUCCESS ? fopen(path, "w") : NULL;
    if (entry) {
        fprintf(entry, "%4096s", "");
        fclose(entry);
    }
    return result;
}

static CUresult choose(struct code *code, const void *data)
{
    if (getenv("FAKE_LOAD_RESULT"))
        return setting("FAKE_LOAD_RESULT", 0);
    struct offer offer = read_code(data);
    if (offer.has_zstd && FAKE_CUDA < 12040)
        return CUDA_ERROR_INVALID_IMAGE;
    if (offer.has_sass)
        return CUDA_SUCCESS;
    /* Not a compile, and also made before a 209. */
    CUresult found = getenv("FAKE_LAZY_COMPILER") ? CUDA_SUCCESS : call_compiler(7);
    if (!offer.has_ptx && !offer.has_new_ptx)
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (setting("CUDA_DISABLE_PTX_JIT", 0))
        return CUDA_ERROR_JIT_COMPILATION_DISABLED;
    if (found != CUDA_SUCCESS)
        return found;
    if (!offer.has_ptx) {
        call_compiler(1);
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    }
    code->hash = offer.hash;
    code->must_compile = true;
    return getenv("FAKE_LATE_JIT") ? CUDA_SUCCESS : compile(code);
}

static CUresult load(void *handle, const void *data, bool is_deferred)
{
    if (!is_started)
        return CUDA_ERROR_NOT_INITIALIZED;
    struct code *code = calloc(1, sizeof *code);
    code->result = choose(code, data);
    *(struct code **)handle = code;
    return is_deferred ? CUDA_SUCCESS : code->result;
}

static CUresult load_file(void *handle, const char *path, bool is_deferred)
{
    struct stat status;
    int descriptor = stat(path, &status) == 0 ? open(path, O_RDONLY) : -1;
    if (descriptor < 0)
        return CUDA_ERROR_FILE_NOT_FOUND;
    char *data = calloc(1, status.st_size + 64);
    CUresult result = read(descriptor, data, status.st_size) == status.st_size
                          ? load(handle, data, is_deferred)
                          : CUDA_ERROR_INVALID_IMAGE;
    close(descriptor);
    free(data);
    return result;
}

/* A module, a kernel and a function are the code's address plus one, two and three. */
static struct code *code_of(const void *handle)
{
    return (struct code *)((uintptr_t)handle & ~(uintptr_t)3);
}

static CUresult fetch(void *found, const void *from, int kind, const char *name)
{
    struct code *code = code_of(from);
    *(char **)found = (char *)code + kind;
    if (getenv("FAKE_FETCH_RESULT"))
        return setting("FAKE_FETCH_RESULT", 0);
    return code->result == CUDA_SUCCESS && strcmp(name, "absent") == 0 ? CUDA_ERROR_NOT_FOUND
                                                                       : code->result;
}

/* The questions set errno, and abort where a real driver would have to start first. */
static CUresult answer(void *to, int value)
{
    if (!is_started)
        abort();
    errno = ENOTTY;
    *(int *)to = value;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    bool is_hidden = visible && (*visible < '0' || !gpu_at(strtol(visible, NULL, 10)));
    CUresult result = flags ? CUDA_ERROR_INVALID_VALUE
                            : setting("FAKE_INIT_RESULT", is_hidden ? CUDA_ERROR_NO_DEVICE : 0);
    is_started |= result == CUDA_SUCCESS;
    return result;
}

CUresult cuDriverGetVersion(int *version)
{
    errno = ENOTTY;
    *version = FAKE_CUDA;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    int ordinal = 0;
    while (gpu_at(ordinal))
        ordinal++;
    return answer(count, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, size, "Fake GPU %d", gpu_at(device));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    bool is_major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    return answer(value, is_major ? gpu_at(device) / 10 : gpu_at(device) % 10);
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    const char *asked = getenv("CUDA_MODULE_LOADING");
    return answer(mode, asked && *asked == 'E' ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream,
                        void **arguments, void **extra)
{
    return code_of(function)->must_compile ? compile(code_of(function)) : CUDA_SUCCESS;
}

// clang-format off
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return answer(device, ordinal); }
CUresult cuCtxGetDevice(CUdevice *device) { return answer(device, (int)setting("FAKE_DEVICE", 0)); }

CUresult cuModuleLoad(CUmodule *to, const char *path) { return load_file(to, path, false); }
CUresult cuModuleLoadData(CUmodule *to, const void *data) { return load(to, data, false); }
CUresult cuModuleLoadFatBinary(CUmodule *to, const void *data) { return load(to, data, false); }
CUresult cuModuleUnload(CUmodule module) { free(code_of(module)); return CUDA_SUCCESS; }
CUresult cuLibraryUnload(CUlibrary library) { free(code_of(library)); return CUDA_SUCCESS; }
/* Stands for the private tables. */
CUresult fake_private_load(CUmodule *to, const void *data) { return load(to, data, false); }

CUresult cuModuleLoadDataEx(CUmodule *to, const void *data, unsigned count, CUjit_option *keys,
                            void **values)
{ return load(to, data, false); }
CUresult cuLibraryLoadData(CUlibrary *to, const void *data, CUjit_option *jit, void **jit_values,
                           unsigned jit_count, CUlibraryOption *keys, void **values, unsigned count)
{ return count == 0 ? load(to, data, true) : CUDA_ERROR_INVALID_VALUE; }
CUresult cuLibraryLoadFromFile(CUlibrary *to, const char *path, CUjit_option *jit,
                               void **jit_values, unsigned jit_count, CUlibraryOption *keys,
                               void **values, unsigned count)
{ return load_file(to, path, true); }
CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t size,
                          const char *name, unsigned count, CUjit_option *keys, void **values)
{ return load(link, data, false); }

CUresult cuLibraryGetModule(CUmodule *to, CUlibrary from) { return fetch(to, from, 1, ""); }
CUresult cuKernelGetFunction(CUfunction *to, CUkernel from) { return fetch(to, from, 3, ""); }
CUresult cuLibraryGetKernel(CUkernel *to, CUlibrary from, const char *name)
{ return fetch(to, from, 2, name); }
CUresult cuModuleGetFunction(CUfunction *to, CUmodule from, const char *name)
{ return fetch(to, from, 3, name); }
CUresult cuLibraryGetGlobal(CUdeviceptr *to, size_t *size, CUlibrary from, const char *name)
{ return fetch(to, from, 3, name); }
/* Each library has one kernel. */
CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library) { return answer(count, 1); }
CUresult cuLibraryEnumerateKernels(CUkernel *to, unsigned room, CUlibrary from)
{ return room ? fetch(to, from, 2, "") : CUDA_SUCCESS; }

/* Forms that only a lookup gives. Each has a result of its own, to show who was called. */
static CUresult init_per_thread(unsigned flags) { cuInit(flags); return CUDA_ERROR_NOT_READY; }
static CUresult init_of_the_future(void) { return CUDA_ERROR_NOT_SUPPORTED; }
// clang-format on

CUresult cuGetProcAddress(const char *name, void **found, int version, cuuint64_t flags)
{
    // clang-format off
#define ENTRY(function) {#function, function}
    static const struct { const char *name; void *function; } entries[] = {
        ENTRY(cuInit), ENTRY(cuDriverGetVersion), ENTRY(cuLaunchKernel), ENTRY(cuGetProcAddress),
        ENTRY(cuModuleLoadData), ENTRY(cuModuleGetFunction), ENTRY(cuLibraryLoadData),
        ENTRY(cuLibraryGetModule), ENTRY(cuLibraryGetKernel), ENTRY(cuKernelGetFunction),
        ENTRY(cuLibraryGetGlobal),
    };
    // clang-format on
    *found = NULL;
    for (size_t index = 0; index < sizeof entries / sizeof *entries; index++)
        if (strcmp(name, entries[index].name) == 0)
            *found = entries[index].function;
    if (*found == cuGetProcAddress && version >= 12000)
        *found = cuGetProcAddress_v2;
    if (*found == cuInit && flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
        *found = init_per_thread;
    if (*found == cuInit && version >= 99000)
        *found = init_of_the_future;
    return *found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuGetProcAddress_v2(const char *name, void **found, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    CUresult result = cuGetProcAddress(name, found, version, flags);
    if (status)
        *status = result ? CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND : CU_GET_PROC_ADDRESS_SUCCESS;
    return CUDA_SUCCESS;
}

/* A runtime that reaches the driver as release FAKE_RUNTIME does: 11080, 12040 or 13000. The real
 * ones need the driver's private tables, so they cannot run on the fake. */
#include <cuda.h>

#include <dlfcn.h>
#include <stddef.h>

#ifndef FAKE_RUNTIME
#define FAKE_RUNTIME 12040
#endif

enum {
    INSUFFICIENT_DRIVER = 35
};

static void *driver;
static CUresult (*look_up)(const char *, void **, int, cuuint64_t, void *);

static void *entry(const char *name)
{
    void *found = NULL;
    look_up(name, &found, FAKE_RUNTIME, 0, NULL);
    return found;
}

#define CALL(name, ...) ((__typeof__(name) *)entry(#name))(__VA_ARGS__)

int fake_start(void)
{
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return INSUFFICIENT_DRIVER;
    look_up = dlsym(driver, FAKE_RUNTIME >= 12000 ? "cuGetProcAddress_v2" : "cuGetProcAddress");
    look_up = entry("cuGetProcAddress");
    int version = 0;
    CALL(cuDriverGetVersion, &version);
    return version / 1000 < FAKE_RUNTIME / 1000 ? INSUFFICIENT_DRIVER : (int)CALL(cuInit, 0);
}

void **__cudaRegisterFatBinary(void *wrapper)
{
    return wrapper;
}

static CUresult load_function(CUfunction *function, const void *wrapper, const char *name)
{
    CUmodule module;
    CUlibrary library;
    CUkernel kernel;
    CUresult result;
    if (FAKE_RUNTIME < 12000) {
        CUresult (*load)(CUmodule *, const void *) = dlsym(driver, "fake_private_load");
        result = load(&module, wrapper);
        return result ? result : CALL(cuModuleGetFunction, function, module, name);
    }
    result = CALL(cuLibraryLoadData, &library, wrapper, NULL, NULL, 0, NULL, NULL, 0);
    if (FAKE_RUNTIME < 13000) {
        result = result ? result : CALL(cuLibraryGetModule, &module, library);
        return result ? result : CALL(cuModuleGetFunction, function, module, name);
    }
    result = result ? result : CALL(cuLibraryGetKernel, &kernel, library, name);
    return result ? result : CALL(cuKernelGetFunction, function, kernel);
}

int fake_launch(const void *wrapper, const char *name)
{
    CUfunction function;
    CUresult result = load_function(&function, wrapper, name);
    return (int)(result ? result : CALL(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0));
}

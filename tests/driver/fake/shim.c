/* Stands for a preloaded library that wraps driver functions, as memory savers and GPU-sharing
 * layers do. With SHIM_DLSYM it also answers dlsym, which is how HAMi reaches a runtime. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

int cuInit(unsigned flags);
int cuModuleLoadData(void **module, const void *data);
int cuGetProcAddress_v2(const char *name, void **found, int version, long flags, int *status);

static void *look_up(void *handle, const char *name)
{
    void *(*next)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return next(handle, name);
}

static void *real(const char *name)
{
    void *next = look_up(RTLD_NEXT, name);
    return next ? next : look_up(dlopen("libcuda.so.1", RTLD_NOW), name);
}

static void *own(const char *name)
{
    if (strcmp(name, "cuInit") == 0)
        return cuInit;
    if (strcmp(name, "cuModuleLoadData") == 0)
        return cuModuleLoadData;
    return strcmp(name, "cuGetProcAddress_v2") == 0 ? cuGetProcAddress_v2 : NULL;
}

int cuInit(unsigned flags)
{
    dprintf(1, "shim: cuInit, in front: %d\n", look_up(RTLD_DEFAULT, "cuInit") == cuInit);
    return ((__typeof__(cuInit) *)real("cuInit"))(flags);
}

/* Outside its own code, nobody may have swapped the address that the shim knows itself by. */
int shim_owns(const char *name, void *function)
{
    return function == own(name);
}

int cuModuleLoadData(void **module, const void *data)
{
    dprintf(1, "shim: cuModuleLoadData\n");
    return ((__typeof__(cuModuleLoadData) *)real("cuModuleLoadData"))(module, data);
}

int cuGetProcAddress_v2(const char *name, void **found, int version, long flags, int *status)
{
    __typeof__(cuGetProcAddress_v2) *next = real("cuGetProcAddress_v2");
    int result = next(name, found, version, flags, status);
    if (own(name))
        *found = own(name);
    return result;
}

#ifdef SHIM_DLSYM
void *dlsym(void *handle, const char *name)
{
    return own(name) ? own(name) : look_up(handle, name);
}
#endif

/* The calls that load or link code, and those that fetch something from it. */
#include "preload/driver/modules.h"
#include "preload/driver/session.h"

#if CUDA_VERSION < 12040
CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module);
CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary library);
#endif

DRIVER_HOOK(cuModuleLoad, (CUmodule * module, const char *path), (module, path))
{
    struct module_call load = load_begin(call, (struct code){.path = path}, 0);
    return load_end(&load, real(module, path), module);
}

DRIVER_HOOK(cuModuleLoadData, (CUmodule * module, const void *data), (module, data))
{
    struct module_call load = load_begin(call, (struct code){.data = data}, 0);
    return load_end(&load, real(module, data), module);
}

DRIVER_HOOK(cuModuleLoadDataEx,
            (CUmodule * module, const void *data, unsigned count, CUjit_option *options,
             void **values),
            (module, data, count, options, values))
{
    struct module_call load = load_begin(call, (struct code){.data = data}, 0);
    return load_end(&load, real(module, data, count, options, values), module);
}

DRIVER_HOOK(cuModuleLoadFatBinary, (CUmodule * module, const void *data), (module, data))
{
    struct module_call load = load_begin(call, (struct code){.data = data}, 0);
    return load_end(&load, real(module, data), module);
}

DRIVER_HOOK(cuLibraryLoadData,
            (CUlibrary * library, const void *data, CUjit_option *jit_options, void **jit_values,
             unsigned jit_count, CUlibraryOption *options, void **values, unsigned count),
            (library, data, jit_options, jit_values, jit_count, options, values, count))
{
    struct module_call load = load_begin(call, (struct code){.data = data}, MODULE_DEFERRED);
    CUresult result =
        real(library, data, jit_options, jit_values, jit_count, options, values, count);
    return load_end(&load, result, library);
}

DRIVER_HOOK(cuLibraryLoadFromFile,
            (CUlibrary * library, const char *path, CUjit_option *jit_options, void **jit_values,
             unsigned jit_count, CUlibraryOption *options, void **values, unsigned count),
            (library, path, jit_options, jit_values, jit_count, options, values, count))
{
    struct module_call load = load_begin(call, (struct code){.path = path}, MODULE_DEFERRED);
    CUresult result =
        real(library, path, jit_options, jit_values, jit_count, options, values, count);
    return load_end(&load, result, library);
}

/* A link stands for its latest input, so that a failure to complete it has a module to go to. */
DRIVER_HOOK(cuLinkAddData_v2,
            (CUlinkState link, CUjitInputType type, void *data, size_t size, const char *name,
             unsigned count, CUjit_option *options, void **values),
            (link, type, data, size, name, count, options, values))
{
    struct module_call load =
        load_begin(call, (struct code){.data = data, .size = size}, MODULE_LINK_INPUT);
    return load_end(&load, real(link, type, data, size, name, count, options, values), &link);
}

DRIVER_HOOK(cuLinkAddFile_v2,
            (CUlinkState link, CUjitInputType type, const char *path, unsigned count,
             CUjit_option *options, void **values),
            (link, type, path, count, options, values))
{
    struct module_call load = load_begin(call, (struct code){.path = path}, MODULE_LINK_INPUT);
    return load_end(&load, real(link, type, path, count, options, values), &link);
}

DRIVER_HOOK(cuLinkComplete, (CUlinkState link, void **cubin, size_t *size), (link, cubin, size))
{
    struct module_call fetch = fetch_begin(call, link, NULL);
    return fetch_end(&fetch, real(link, cubin, size));
}

DRIVER_HOOK(cuModuleGetFunction, (CUfunction * function, CUmodule module, const char *name),
            (function, module, name))
{
    struct module_call fetch = fetch_begin(call, module, name);
    return fetch_end(&fetch, real(function, module, name));
}

DRIVER_HOOK(cuModuleGetGlobal_v2,
            (CUdeviceptr * address, size_t *size, CUmodule module, const char *name),
            (address, size, module, name))
{
    struct module_call fetch = fetch_begin(call, module, name);
    return fetch_end(&fetch, real(address, size, module, name));
}

DRIVER_HOOK(cuModuleEnumerateFunctions, (CUfunction * functions, unsigned count, CUmodule module),
            (functions, count, module))
{
    struct module_call fetch = fetch_begin(call, module, NULL);
    return fetch_end(&fetch, real(functions, count, module));
}

DRIVER_HOOK(cuLibraryGetModule, (CUmodule * module, CUlibrary library), (module, library))
{
    struct module_call fetch = fetch_begin(call, library, NULL);
    CUresult result = real(module, library);
    if (result == CUDA_SUCCESS && module)
        fetch_gave_module(&fetch, *module);
    return fetch_end(&fetch, result);
}

DRIVER_HOOK(cuLibraryGetKernel, (CUkernel * kernel, CUlibrary library, const char *name),
            (kernel, library, name))
{
    struct module_call fetch = fetch_begin(call, library, name);
    CUresult result = real(kernel, library, name);
    if (result == CUDA_SUCCESS && kernel)
        fetch_gave_kernel(&fetch, *kernel);
    return fetch_end(&fetch, result);
}

DRIVER_HOOK(cuLibraryEnumerateKernels, (CUkernel * kernels, unsigned count, CUlibrary library),
            (kernels, count, library))
{
    struct module_call fetch = fetch_begin(call, library, NULL);
    CUresult result = real(kernels, count, library);
    /* `count` is only the room that there is: what lies past the last kernel was not written. */
    unsigned total = result == CUDA_SUCCESS && kernels ? session_kernel_count(call, library) : 0;
    for (unsigned index = 0; index < count && index < total; index++)
        fetch_gave_kernel(&fetch, kernels[index]);
    return fetch_end(&fetch, result);
}

DRIVER_HOOK(cuLibraryGetGlobal,
            (CUdeviceptr * address, size_t *size, CUlibrary library, const char *name),
            (address, size, library, name))
{
    struct module_call fetch = fetch_begin(call, library, name);
    return fetch_end(&fetch, real(address, size, library, name));
}

DRIVER_HOOK(cuLibraryGetManaged,
            (CUdeviceptr * address, size_t *size, CUlibrary library, const char *name),
            (address, size, library, name))
{
    struct module_call fetch = fetch_begin(call, library, name);
    return fetch_end(&fetch, real(address, size, library, name));
}

DRIVER_HOOK(cuLibraryGetUnifiedFunction, (void **function, CUlibrary library, const char *name),
            (function, library, name))
{
    struct module_call fetch = fetch_begin(call, library, name);
    return fetch_end(&fetch, real(function, library, name));
}

DRIVER_HOOK(cuKernelGetFunction, (CUfunction * function, CUkernel kernel), (function, kernel))
{
    struct module_call fetch = fetch_begin(call, kernel, NULL);
    return fetch_end(&fetch, real(function, kernel));
}

#include "trace/gpu.h"

#include "base/text.h"
#include "base/version.h"

bool driver_has_switch(const struct driver *driver, const char *variable)
{
    const char *value = driver ? variables_get(&driver->settings, variable) : NULL;
    return version_part(value, 0) > 0;
}

bool gpu_host_has_gpu(const struct gpu_host *host)
{
    if (!host)
        return false;
    /* WSL has /dev/dxg for a GPU of any make, but a libcuda only for NVIDIA's. */
    if (host->wsl)
        return host->installed_copies.count > 0 && host->device_nodes.count > 0;
    list_each (node, &host->device_nodes)
        if (!text_matches_any(node, "/dev/nvidiactl /dev/nvidia-uvm")) /* these belong to no GPU */
            return true;
    return host->kernel_version || host->pci_gpus > 0;
}

// clang-format off
DEFINE_ENUM_NAMES(driver_kind,
    [DRIVER_REAL] = "real",
    [DRIVER_STUB] = "stub",
    [DRIVER_COMPAT] = "compat",
    [DRIVER_WSL] = "wsl");

DEFINE_SCHEMA(driver,
    FIELD(driver, path),
    FIELD(driver, process),
    ENUM_FIELD(driver, kind, driver_kind_names),
    FIELD(driver, version),
    FIELD(driver, cuda_version),
    FIELD(driver, kernel_version),
    FIELD(driver, compat_branches),
    FIELD(driver, init_result),
    FIELD(driver, init_caller),
    FIELD(driver, callers),
    LIST_FIELD(driver, settings, variable_schema),
    FIELD(driver, better_copy));

DEFINE_SCHEMA(gpu_host,
    FIELD(gpu_host, kernel_version),
    FIELD(gpu_host, device_nodes),
    FIELD(gpu_host, denied_nodes),
    FIELD(gpu_host, installed_copies),
    FIELD(gpu_host, pci_gpus),
    FIELD(gpu_host, wsl),
    FIELD(gpu_host, container));

DEFINE_SCHEMA(gpu,
    FIELD(gpu, name),
    FIELD(gpu, arch),
    FIELD(gpu, observed));

DEFINE_ENUM_NAMES(gpu_outcome,
    [OUTCOME_UNUSED] = "unused",
    [OUTCOME_SASS] = "sass",
    [OUTCOME_JIT] = "jit",
    [OUTCOME_JIT_CACHED] = "jit_cached",
    [OUTCOME_FAILED] = "failed");

DEFINE_SCHEMA(gpu_module,
    FIELD(gpu_module, process),
    FIELD(gpu_module, count),
    FIELD(gpu_module, time_ns),
    FIELD(gpu_module, duration_ns),
    FIELD(gpu_module, owner),
    FIELD(gpu_module, only_loaded_by_owner),
    FIELD(gpu_module, images),
    FIELD(gpu_module, gpu),
    FIELD(gpu_module, chosen),
    FIELD(gpu_module, ptx_isa),
    ENUM_FIELD(gpu_module, outcome, gpu_outcome_names),
    FIELD(gpu_module, observed),
    FIELD(gpu_module, result),
    FIELD(gpu_module, refused_zstd),
    FIELD(gpu_module, failed_call),
    FIELD(gpu_module, symbol),
    FIELD(gpu_module, made_at_run_time),
 FIELD(gpu_module, unsuited),
    FIELD(gpu_module, compiler));

DEFINE_ENUM_NAMES(compiler_kind,
    [COMPILER_NVRTC] = "nvrtc",
    [COMPILER_NVJITLINK] = "nvJitLink",
    [COMPILER_PTXAS] = "ptxas");

DEFINE_SCHEMA(gpu_compiler,
    ENUM_FIELD(gpu_compiler, kind, compiler_kind_names),
    FIELD(gpu_compiler, process),
    FIELD(gpu_compiler, count),
    FIELD(gpu_compiler, time_ns),
    FIELD(gpu_compiler, duration_ns),
    REQUIRED_FIELD(gpu_compiler, path),
    FIELD(gpu_compiler, version),
    FIELD(gpu_compiler, caller),
    FIELD(gpu_compiler, target),
    FIELD(gpu_compiler, result));

DEFINE_SCHEMA(jit_cache,
    FIELD(jit_cache, directory),
    FIELD(jit_cache, disabled),
    FIELD(jit_cache, writable),
    FIELD(jit_cache, size),
    FIELD(jit_cache, limit));
// clang-format on

#include "fix/releases.h"

#include "base/version.h"
#include "knowledge/drivers.h"

long releases_driver_cuda_major(const struct trace *trace)
{
    const struct driver *driver = trace->driver;
    if (driver && driver->kind != DRIVER_STUB && driver->cuda_version)
        return version_part(driver->cuda_version, 0);
    return trace->gpu_host ? driver_cuda_major(trace->gpu_host->kernel_version) : 0;
}

static struct torch_host host_of(const struct trace *trace)
{
    struct torch_host host = {.driver_cuda_major = releases_driver_cuda_major(trace),
                              .glibc = trace->run.glibc,
                              .machine = trace->run.machine};
    list_each (gpu, &trace->gpus)
        strings_push_unique(&host.archs, gpu->arch);
    list_each (python, &trace->pythons)
        strings_push_unique(&host.pythons, python->version);
    list_each (environment, &trace->environments)
        if (environment->used)
            strings_push_unique(&host.pythons, environment->python_version);
    return host;
}

const char *releases_pypi_cuda(const struct trace *trace, const char *version)
{
    return torch_pypi_cuda(version, trace->run.machine);
}

struct torch_build releases_suitable_build_of(const struct trace *trace, const char *version)
{
    struct torch_host host = host_of(trace);
    return torch_build_of(&host, version);
}

struct torch_build releases_suitable_torch(const struct trace *trace, const char *version)
{
    struct torch_host host = host_of(trace);
    return torch_build_near(&host, version);
}

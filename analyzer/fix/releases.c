#include "fix/releases.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/version.h"
#include "knowledge/release_tables.h"

enum {
    /* torch 1.N pairs with torchvision 0.(N+1), and 2.N with 0.(N+15). */
    TORCHVISION_OFFSET_IN_TORCH_1 = 1,
    TORCHVISION_OFFSET_IN_TORCH_2 = 15,
    /* PyPI is often the only index within reach, so its wheel is worth a few releases' distance. */
    COST_OF_ANOTHER_INDEX = 3,
    SMS_PER_GENERATION = 10,
};

/* The row of that series; the last one for a newer torch, and NULL for an older. */
static const struct torch_release *release_of(const char *version)
{
    const struct torch_release *found = NULL;
    for (const struct torch_release *release = torch_releases; release->version; release++)
        if (version_compare(version, version_truncate(release->version, 2)) >= 0)
            found = release;
    return found;
}

long releases_driver_cuda_major(const struct trace *trace)
{
    const struct driver *driver = trace->driver;
    if (driver && driver->kind != DRIVER_STUB && driver->cuda_version)
        return version_part(driver->cuda_version, 0);
    const char *kernel_version = trace->gpu_host ? trace->gpu_host->kernel_version : NULL;
    long major = 0;
    for (const struct driver_floor *floor = driver_floors; kernel_version && floor->driver; floor++)
        if (version_compare(kernel_version, floor->driver) >= 0)
            major = floor->cuda_major;
    return major;
}

const char *releases_pypi_cuda(const struct trace *trace, const char *version)
{
    const struct torch_release *release = release_of(version);
    bool is_arm = text_equal(trace->run.machine, "aarch64");
    if (!release || (is_arm && version_compare(version, FIRST_TORCH_WITH_ARM_CUDA_ON_PYPI) < 0))
        return NULL;
    return release->pypi_cuda;
}

static bool build_suits_gpus(const struct trace *trace, struct torch_build build)
{
    const struct wheel_gpus *range = wheel_gpus;
    for (const struct wheel_gpus *row = wheel_gpus; row->from_cuda; row++)
        if (version_compare(build.cuda, row->from_cuda) >= 0 &&
            version_compare(build.version, row->from_torch) >= 0)
            range = row;
    list_each (gpu, &trace->gpus) {
        long sm = version_part(text_after(gpu->arch, "sm_"), 0);
        if (sm >= 0 && (sm < range->oldest_sm ||
                        sm / SMS_PER_GENERATION > range->newest_sm / SMS_PER_GENERATION))
            return false;
    }
    return true;
}

static bool release_suits_system(const struct trace *trace, const struct torch_release *release)
{
    list_each (python, &trace->pythons) {
        const char *series = version_truncate(python->version, 2);
        if (series && (version_compare(series, release->oldest_python) < 0 ||
                       version_compare(series, release->newest_python) > 0))
            return false;
    }
    return !trace->run.glibc || version_compare(trace->run.glibc, release->oldest_glibc) >= 0;
}

struct torch_build releases_suitable_build_of(const struct trace *trace, const char *version)
{
    const struct torch_release *release = release_of(version);
    struct torch_build newest = {0};
    long driver_major = releases_driver_cuda_major(trace);
    string_list builds = text_words(release ? release->cuda_builds : NULL, " ");
    list_each (cuda, &builds) {
        struct torch_build build = {version_truncate(version, 3), cuda,
                                    text_equal(cuda, releases_pypi_cuda(trace, version))};
        if ((driver_major && version_part(cuda, 0) > driver_major) ||
            !build_suits_gpus(trace, build))
            continue;
        if (build.on_pypi)
            return build;
        newest = build;
    }
    return newest;
}

struct torch_build releases_suitable_torch(const struct trace *trace, const char *version)
{
    struct torch_build best = releases_suitable_build_of(trace, version);
    if (best.on_pypi)
        return best;
    const struct torch_release *own = release_of(version);
    long own_place = own ? own - torch_releases : -1;
    long best_cost = COST_OF_ANOTHER_INDEX;
    for (const struct torch_release *release = torch_releases; release->version; release++) {
        struct torch_build build = releases_suitable_build_of(trace, release->version);
        if (!build.version || !release_suits_system(trace, release))
            continue;
        long cost = labs(release - torch_releases - own_place) +
                    (build.on_pypi ? 0 : COST_OF_ANOTHER_INDEX);
        if (!best.version || cost < best_cost) {
            best = build;
            best_cost = cost;
        }
    }
    return best;
}

const char *releases_companion(const char *name, const char *torch_version)
{
    for (const struct companion_exception *row = companion_exceptions; row->name; row++)
        if (text_equal(name, row->name) && version_compare(torch_version, row->from_torch) >= 0 &&
            (!row->to_torch || version_compare(torch_version, row->to_torch) <= 0))
            return row->version;
    long major = version_part(torch_version, 0), minor = version_part(torch_version, 1);
    long patch = version_part(torch_version, 2);
    if (patch < 0 || major > 2)
        return NULL;
    if (text_equal(name, "torchaudio"))
        return text_format("%ld.%ld.%ld", major == 1 ? 0 : major, minor, patch);
    if (!text_equal(name, "torchvision"))
        return NULL;
    long offset = major == 1 ? TORCHVISION_OFFSET_IN_TORCH_1 : TORCHVISION_OFFSET_IN_TORCH_2;
    return text_format("0.%ld.%ld", minor + offset, patch);
}

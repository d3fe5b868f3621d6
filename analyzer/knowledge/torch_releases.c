#include "knowledge/torch_releases.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/version.h"
#include "knowledge/image.h"

// clang-format off

/* From the binary build matrix in pytorch/test-infra, pytorch issue 190385, and the wheels on PyPI;
 * December 2026. */
const struct torch_release torch_releases[] = {
    {"1.13.1", "11.6 11.7",      "11.7", "3.7",  "3.10", "2.17"},
    {"2.0.1",  "11.7 11.8",      "11.7", "3.8",  "3.11", "2.17"},
    {"2.1.2",  "11.8 12.1",      "12.1", "3.8",  "3.11", "2.17"},
    {"2.2.2",  "11.8 12.1",      "12.1", "3.8",  "3.12", "2.17"},
    {"2.3.1",  "11.8 12.1",      "12.1", "3.8",  "3.12", "2.17"},
    {"2.4.1",  "11.8 12.1 12.4", "12.1", "3.8",  "3.12", "2.17"},
    {"2.5.1",  "11.8 12.1 12.4", "12.4", "3.9",  "3.12", "2.17"},
    {"2.6.0",  "11.8 12.4 12.6", "12.4", "3.9",  "3.13", "2.17"},
    {"2.7.1",  "11.8 12.6 12.8", "12.6", "3.9",  "3.13", "2.28"},
    {"2.8.0",  "12.6 12.8 12.9", "12.8", "3.9",  "3.13", "2.28"},
    {"2.9.1",  "12.6 12.8 13.0", "12.8", "3.10", "3.14", "2.28"},
    {"2.10.0", "12.6 12.8 13.0", "12.8", "3.10", "3.14", "2.28"},
    {"2.11.0", "12.6 12.8 13.0", "13.0", "3.10", "3.14", "2.28"},
    {"2.12.1", "12.6 13.0 13.2", "13.0", "3.10", "3.14", "2.28"},
    {"2.13.0", "12.6 13.0 13.2", "13.0", "3.10", "3.14", "2.28"},
    {"2.14.1", "12.6 13.0 13.2", "13.0", "3.10", "3.14", "2.28"},
    {"2.15.0", "13.2",           "13.2", "3.11", "3.15", "2.28"},
    {"2.16.0", "13.2",           "13.2", "3.11", "3.15", "2.28"},
    {0},
};

/* The GPUs that a wheel has SASS for, from TORCH_CUDA_ARCH_LIST in pytorch's wheel build scripts;
 * December 2026. The last row that a build reaches in both versions counts. */
static const struct wheel_gpus {
    const char *from_cuda;
    const char *from_torch;
    unsigned oldest_sm, newest_sm;
} wheel_gpus[] = {
    {"11.0", "1.0",  37,  86},
    {"11.8", "1.0",  37,  90},
    {"12.0", "1.0",  50,  90},
    {"12.8", "1.0",  75, 120},
    {"12.8", "2.8",  70, 120},
    {"12.8", "2.11", 75, 120},
    {"13.0", "1.0",  75, 120},
};

/* Where a companion's version does not follow from torch's by the usual arithmetic, from the
 * compatibility tables of pytorch/vision, pytorch/audio and torchcodec; December 2026. */
static const struct {
    const char *name;
    const char *from_torch, *to_torch;
    const char *version;
} companion_exceptions[] = {
    {"torchvision", "1.10.0", "1.10.0", "0.11.1"},
    {"torchvision", "1.10.1", "1.10.1", "0.11.2"},
    {"torchvision", "1.10.2", "1.10.2", "0.11.3"},
    {"torchvision", "2.0.0",  "2.0.0",  "0.15.1"},
    {"torchvision", "2.0.1",  "2.0.1",  "0.15.2"},
    {"torchvision", "2.14.1", "2.16.9", "0.29.*"},
    {"torchaudio",  "2.0.0",  "2.0.0",  "2.0.1"},
    {"torchaudio",  "2.0.1",  "2.0.1",  "2.0.2"},
    {"torchaudio",  "2.12.0", "2.16.9", "2.11.*"},
    {"torchcodec",  "2.5.0",  "2.5.9",  "0.1.*"},
    {"torchcodec",  "2.6.0",  "2.6.9",  "0.2.*"},
    {"torchcodec",  "2.7.0",  "2.7.9",  "0.5.*"},
    {"torchcodec",  "2.8.0",  "2.8.9",  "0.7.*"},
    {"torchcodec",  "2.9.0",  "2.9.9",  "0.9.*"},
    {"torchcodec",  "2.10.0", "2.10.9", "0.10.*"},
    {"torchcodec",  "2.11.0", "2.11.9", "0.11.*"},
};
// clang-format on

/* PyPI's wheel for Arm is a CPU build before this. */
#define FIRST_TORCH_WITH_ARM_CUDA_ON_PYPI "2.11"
/* From this one to the end of the table, companions follow the arithmetic below. */
#define FIRST_TORCH_WITH_REGULAR_COMPANIONS "1.8"

enum {
    /* torch 1.N pairs with torchvision 0.(N+1), and 2.N with 0.(N+15). */
    TORCHVISION_OFFSET_IN_TORCH_1 = 1,
    TORCHVISION_OFFSET_IN_TORCH_2 = 15,
    /* PyPI is often the only index within reach, so its wheel is worth a few releases' distance. */
    COST_OF_ANOTHER_INDEX = 3,
    SMS_PER_GENERATION = 10,
};

const struct torch_release *torch_release_of(const char *version)
{
    for (const struct torch_release *release = torch_releases; release->version; release++)
        if (version_has_prefix(version, version_truncate(release->version, 2)))
            return release;
    return NULL;
}

const char *torch_pypi_cuda(const char *version, const char *machine)
{
    const struct torch_release *release = torch_release_of(version);
    bool is_arm = text_equal(machine, "aarch64");
    if (!release || (is_arm && version_compare(version, FIRST_TORCH_WITH_ARM_CUDA_ON_PYPI) < 0))
        return NULL;
    return release->pypi_cuda;
}

bool torch_is_companion(const char *package_name)
{
    return text_matches_any(package_name, TORCH_COMPANIONS);
}

const char *torch_companion(const char *package_name, const char *torch_version)
{
    long major = version_part(torch_version, 0), minor = version_part(torch_version, 1);
    long patch = version_part(torch_version, 2);
    bool is_known =
        torch_release_of(torch_version) ||
        (major == 1 && version_compare(torch_version, FIRST_TORCH_WITH_REGULAR_COMPANIONS) >= 0);
    if (!is_known || patch < 0)
        return NULL;
    array_each (row, companion_exceptions)
        if (text_equal(package_name, row->name) &&
            version_compare(torch_version, row->from_torch) >= 0 &&
            version_compare(torch_version, row->to_torch) <= 0)
            return row->version;
    if (!torch_is_companion(package_name))
        return NULL;
    if (text_equal(package_name, "torchaudio"))
        return text_format("%ld.%ld.%ld", major == 1 ? 0 : major, minor, patch);
    long offset = major == 1 ? TORCHVISION_OFFSET_IN_TORCH_1 : TORCHVISION_OFFSET_IN_TORCH_2;
    return text_format("0.%ld.%ld", minor + offset, patch);
}

static bool build_suits_gpus(const struct torch_host *host, struct torch_build build)
{
    const struct wheel_gpus *range = wheel_gpus;
    array_each (row, wheel_gpus)
        if (version_compare(build.cuda, row->from_cuda) >= 0 &&
            version_compare(build.version, row->from_torch) >= 0)
            range = row;
    list_each (arch, &host->archs) {
        unsigned sm = gpu_arch_parse(arch);
        if (sm && (sm < range->oldest_sm ||
                   sm / SMS_PER_GENERATION > range->newest_sm / SMS_PER_GENERATION))
            return false;
    }
    return true;
}

static bool release_suits_system(const struct torch_host *host, const struct torch_release *release)
{
    list_each (python, &host->pythons) {
        const char *series = version_truncate(python, 2);
        if (series && (version_compare(series, release->oldest_python) < 0 ||
                       version_compare(series, release->newest_python) > 0))
            return false;
    }
    return !host->glibc || version_compare(host->glibc, release->oldest_glibc) >= 0;
}

struct torch_build torch_build_of(const struct torch_host *host, const char *version)
{
    const struct torch_release *release = torch_release_of(version);
    struct torch_build newest = {0};
    string_list builds = text_words(release ? release->cuda_builds : NULL, " ");
    list_each (cuda, &builds) {
        struct torch_build build = {version_truncate(version, 3), cuda,
                                    text_equal(cuda, torch_pypi_cuda(version, host->machine))};
        if ((host->driver_cuda_major && version_part(cuda, 0) > host->driver_cuda_major) ||
            !build_suits_gpus(host, build))
            continue;
        if (build.on_pypi)
            return build;
        newest = build;
    }
    return newest;
}

/* How many of the table's series come before that version's. */
static long place_of(const char *version)
{
    long place = 0;
    for (const struct torch_release *release = torch_releases; release->version; release++)
        place += version_compare(version_truncate(version, 2), release->version) > 0;
    return place;
}

struct torch_build torch_build_near(const struct torch_host *host, const char *version)
{
    struct torch_build best = torch_build_of(host, version);
    if (best.on_pypi)
        return best;
    long best_cost = COST_OF_ANOTHER_INDEX;
    for (const struct torch_release *release = torch_releases; release->version; release++) {
        struct torch_build build = torch_build_of(host, release->version);
        if (!build.version || !release_suits_system(host, release))
            continue;
        long cost = labs(release - torch_releases - place_of(version)) +
                    (build.on_pypi ? 0 : COST_OF_ANOTHER_INDEX);
        if (!best.version || cost < best_cost) {
            best = build;
            best_cost = cost;
        }
    }
    return best;
}

/* The data behind fix/releases.h. Each table is in ascending order and ends with a zeroed row. */
#pragma once

struct torch_release {
    const char *version;     /* the last patch release of its series */
    const char *cuda_builds; /* on PyTorch's own index, with a space between each two */
    const char *pypi_cuda;
    const char *oldest_python;
    const char *newest_python;
    const char *oldest_glibc;
};
extern const struct torch_release torch_releases[];

/* The GPUs that a wheel has SASS for. The last row that a build reaches in both versions counts. */
struct wheel_gpus {
    const char *from_cuda;
    const char *from_torch;
    int oldest_sm;
    int newest_sm;
};
extern const struct wheel_gpus wheel_gpus[];

/* Where a companion's version does not follow from torch's by the usual arithmetic. */
struct companion_exception {
    const char *name;
    const char *from_torch;
    const char *to_torch; /* NULL for every later one */
    const char *version;
};
extern const struct companion_exception companion_exceptions[];

struct driver_floor {
    const char *driver;
    int cuda_major;
};
extern const struct driver_floor driver_floors[];

/* PyPI's wheel for Arm is a CPU build before this. */
#define FIRST_TORCH_WITH_ARM_CUDA_ON_PYPI "2.11"

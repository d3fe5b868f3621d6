#include "knowledge/targets.h"

#include "base/list.h"
#include "base/version.h"

/* From the target lists in NVIDIA's PTX ISA manual, and its driver and architecture matrix;
 * December 2026. */
// clang-format off
const struct gpu_architecture gpu_architectures[] = {
    {30,  "4.2",  "295", "11.0", "470"},
    {35,  "5.0",  "304", "12.0", "470"},
    {37,  "6.5",  "340", "12.0", "470"},
    {50,  "6.0",  "334", "13.0", "580"},
    {52,  "6.5",  "343", "13.0", "580"},
    {53,  "7.0",  NULL,  "13.0", NULL},
    {60,  "8.0",  "367", "13.0", "580"},
    {61,  "8.0",  "367", "13.0", "580"},
    {62,  "8.0",  NULL,  "13.0", NULL},
    {70,  "9.0",  "384", "13.0", "580"},
    {72,  "9.1",  NULL,  "13.0", NULL},
    {75,  "10.0", "410", NULL,   NULL},
    {80,  "11.0", "450", NULL,   NULL},
    {86,  "11.1", "455", NULL,   NULL},
    {87,  "11.4", NULL,  NULL,   NULL},
    {88,  "13.0", NULL,  NULL,   NULL},
    {89,  "11.8", "520", NULL,   NULL},
    {90,  "11.8", "520", NULL,   NULL},
    {100, "12.8", "570", NULL,   NULL},
    {101, "12.8", NULL,  NULL,   NULL},
    {103, "12.9", "580", NULL,   NULL},
    {107, "13.4", "615", NULL,   NULL},
    {110, "13.0", NULL,  NULL,   NULL},
    {120, "12.8", "570", NULL,   NULL},
    {121, "12.9", "580", NULL,   NULL},
    {0},
};
// clang-format on

enum {
    SM_OF_GB10 = 121
};

static const char *const first_cuda_by_variant[] = {
    [GPU_VARIANT_FAMILY] = "12.9",
    [GPU_VARIANT_EXACT] = "12.0",
};

const struct gpu_architecture *gpu_architecture_of(unsigned sm)
{
    for (const struct gpu_architecture *row = gpu_architectures; row->sm; row++)
        if (row->sm == sm)
            return row;
    return NULL;
}

bool gpu_architecture_is_for_arm(const struct gpu_architecture *architecture)
{
    return !architecture->oldest_driver || architecture->sm == SM_OF_GB10;
}

const char *target_first_cuda(struct gpu_image target)
{
    const struct gpu_architecture *row = gpu_architecture_of(target.sm);
    if (!row)
        return NULL;
    const char *for_variant = target.variant < ARRAY_COUNT(first_cuda_by_variant)
                                  ? first_cuda_by_variant[target.variant]
                                  : NULL;
    return version_compare(for_variant, row->first_cuda) > 0 ? for_variant : row->first_cuda;
}

const char *target_dropped_in(unsigned sm)
{
    const struct gpu_architecture *row = gpu_architecture_of(sm);
    return row ? row->dropped_in : NULL;
}

#include "knowledge/targets.h"

#include "base/list.h"
#include "base/version.h"

/* From the release notes and the target lists in NVIDIA's PTX ISA manual. A GPU past the last row
 * needs at least what that row does. */
static const struct {
    unsigned sm;
    const char *first_cuda;
} introductions[] = {
    {70, "9.0"},   {75, "10.0"},  {80, "11.0"},  {86, "11.1"},  {87, "11.4"},
    {88, "13.0"},  {89, "11.8"},  {90, "11.8"},  {100, "12.8"}, {103, "12.9"},
    {110, "13.0"}, {120, "12.8"}, {121, "12.9"},
};

static const char *const first_cuda_by_variant[] = {
    [GPU_VARIANT_FAMILY] = "12.9",
    [GPU_VARIANT_EXACT] = "12.0",
};

static const struct {
    unsigned below_sm;
    const char *cuda;
} removals[] = {{35, "11.0"}, {50, "12.0"}, {75, "13.0"}};

const char *target_first_cuda(struct gpu_image target)
{
    const char *first = NULL;
    array_each (row, introductions)
        if (row->sm <= target.sm)
            first = row->first_cuda;
    const char *for_variant = target.variant < ARRAY_COUNT(first_cuda_by_variant)
                                  ? first_cuda_by_variant[target.variant]
                                  : NULL;
    return for_variant && version_compare(for_variant, first) > 0 ? for_variant : first;
}

const char *target_dropped_in(unsigned sm)
{
    array_each (row, removals)
        if (sm > 0 && sm < row->below_sm)
            return row->cuda;
    return NULL;
}

#include "knowledge/drivers.h"

#include "base/list.h"
#include "base/version.h"

/* From the CUDA release notes and NVIDIA's driver and architecture matrix; December 2026. The last
 * two rows follow the numbering, and were not seen in a source. */
static const struct branch {
    const char *driver;
    const char *cuda;
} branches[] = {
    {"367", "8.0"},  {"384", "9.0"},  {"390", "9.1"},  {"396", "9.2"},  {"410", "10.0"},
    {"418", "10.1"}, {"440", "10.2"}, {"450", "11.0"}, {"455", "11.1"}, {"460", "11.2"},
    {"465", "11.3"}, {"470", "11.4"}, {"495", "11.5"}, {"510", "11.6"}, {"515", "11.7"},
    {"520", "11.8"}, {"525", "12.0"}, {"530", "12.1"}, {"535", "12.2"}, {"545", "12.3"},
    {"550", "12.4"}, {"555", "12.5"}, {"560", "12.6"}, {"565", "12.7"}, {"570", "12.8"},
    {"575", "12.9"}, {"580", "13.0"}, {"590", "13.1"}, {"595", "13.2"}, {"610", "13.3"},
    {"615", "13.4"}, {"620", "13.5"},
};

/* From NVIDIA's CUDA Compatibility guide; December 2026. */
static const struct {
    const char *driver;
    int cuda_major;
} floors[] = {
    {"410.48", 10},
    {"450.80.02", 11},
    {"525.60.13", 12},
    {"580", 13},
};

const char *driver_oldest_branch(void)
{
    return branches[0].driver;
}

const char *driver_newest_branch(void)
{
    return branches[ARRAY_COUNT(branches) - 1].driver;
}

bool driver_is_at_least(const char *driver, const char *floor)
{
    bool is_branch = version_part(driver, 1) < 0;
    return version_compare(driver, is_branch ? version_truncate(floor, 1) : floor) >= 0;
}

/* A branch that came with no CUDA release, such as 430, supports that of the one before. */
const char *driver_highest_cuda(const char *driver)
{
    if (version_part(driver, 0) > version_part(driver_newest_branch(), 0))
        return NULL;
    const char *cuda = NULL;
    array_each (branch, branches)
        if (driver_is_at_least(driver, branch->driver))
            cuda = branch->cuda;
    return cuda;
}

long driver_cuda_major(const char *driver)
{
    long major = 0;
    array_each (floor, floors)
        if (driver_is_at_least(driver, floor->driver))
            major = floor->cuda_major;
    return major;
}

const char *driver_branch_for_cuda(const char *cuda)
{
    array_each (branch, branches)
        if (version_compare(version_truncate(cuda, 2), branch->cuda) == 0)
            return branch->driver;
    return NULL;
}

const char *driver_floor_for_major(long cuda_major)
{
    array_each (floor, floors)
        if (floor->cuda_major == cuda_major)
            return floor->driver;
    return NULL;
}

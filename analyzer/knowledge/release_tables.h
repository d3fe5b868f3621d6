/* The oldest driver of each CUDA major, ended by a zeroed row. See knowledge/drivers.h. */
#pragma once

struct driver_floor {
    const char *driver;
    int cuda_major;
};
extern const struct driver_floor driver_floors[];

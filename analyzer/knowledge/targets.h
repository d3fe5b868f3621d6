/* Which releases of CUDA, and which drivers, support which GPUs. */
#pragma once

#include "preload/gpu_image.h"

/* From here on it has no code for the GPUs that CUDA 13 dropped (measured on its wheels). */
#define FIRST_CUDNN_WITHOUT_DROPPED_GPUS "9.11"

struct gpu_architecture {
    unsigned sm;
    const char *first_cuda;
    const char *oldest_driver; /* NULL for a Jetson, whose driver has no such number */
    const char *dropped_in;    /* the first CUDA that does not know it; NULL while supported */
    const char *last_driver;
};
/* In ascending order, ended by a zeroed row. */
extern const struct gpu_architecture gpu_architectures[];

/* NULL for a number that the table lacks. */
const struct gpu_architecture *gpu_architecture_of(unsigned sm);

/* It is found only in machines with an Arm CPU. */
bool gpu_architecture_is_for_arm(const struct gpu_architecture *architecture);

/* The first release that knows the target, suffix included; NULL when that is unknown. */
const char *target_first_cuda(struct gpu_image target);

/* The first release that no longer knows that GPU; NULL while it is supported. */
const char *target_dropped_in(unsigned sm);

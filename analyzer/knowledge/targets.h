/* Which releases of CUDA can compile for which GPUs. */
#pragma once

#include "preload/gpu_image.h"

/* The first release that knows the target, suffix included; NULL for one too old to matter. */
const char *target_first_cuda(struct gpu_image target);

/* The first release that no longer knows that GPU; NULL while it is supported. */
const char *target_dropped_in(unsigned sm);

/* The driver as a whole: its version, cuInit and the GPUs. */
#pragma once

#include "preload/driver/hook.h"

/* Records the driver's version, the first time. */
void session_meet_driver(const struct object *driver);

/* The GPU that this thread's code goes to; the first one when all have one architecture. */
int32_t session_device(const struct hook_call *call);

/* How many kernels a library has; 0 when the driver does not say. */
unsigned session_kernel_count(const struct hook_call *call, CUlibrary library);

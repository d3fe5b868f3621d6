/* Asks the machine, not the traced program, about its GPUs. */
#pragma once

#include "trace/gpu.h"

/* `kernel` is the release, as uname -r gives it. */
struct gpu_host *gpu_host_read(const char *kernel);

/* From nvidia-smi, which may take seconds; failing that, only the names, from /proc. */
gpu_list gpu_host_list_gpus(void);

/* A fatbin that was built only for other GPUs is normal, and matters only if the program wanted a
 * kernel from it. Where the trace does not show that, the way the run ended has to. */
#pragma once

#include "blame/ending.h"

/* The trace's modules, with those that the ending points at marked as failed. */
gpu_module_list modules_settle(const struct trace *trace, const struct ending *ending);

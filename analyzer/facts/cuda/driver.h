/* The drivers that a run loaded, and the machine under them. */
#pragma once

#include "trace/trace.h"

/* Completes the drivers, the GPUs, the run-time compilers and the JIT cache. The loaded files must
 * have been described, and given their rivals. */
void driver_gather(struct trace *trace);

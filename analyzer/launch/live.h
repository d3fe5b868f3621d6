/* What can be known of a process that is still running. */
#pragma once

#include "trace/trace.h"

/* Names a file in which cudatrace.report() describes its own interpreter, as a trace does. */
#define PYTHON_STATE_VARIABLE "CUDATRACE_PYTHON_STATE"

/* From its records so far if it is traced, else from /proc. */
struct trace *live_take(int pid);

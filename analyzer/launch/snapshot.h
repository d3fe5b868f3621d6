/* A trace of a running process, read from /proc without stopping it. */
#pragma once

#include "trace/trace.h"

/* Has the process and what it has mapped, and no facts yet. Dies when it cannot be read. */
struct trace *snapshot_take(int pid);

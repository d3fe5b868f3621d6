/* One process's share of a run's records. A traced Jupyter server has many kernels. */
#pragma once

#include "trace/trace.h"

/* Folds the records of `run.pid`, of its descendants, and of the processes whose libraries it
 * began with. The run starts at the first of them. */
void fold_family(struct trace *trace, const void *data, size_t size);

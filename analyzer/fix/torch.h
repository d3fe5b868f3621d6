/* Fixes that change torch, or a package that is built for one torch. See fix/fix.h. */
#pragma once

#include "rules/finding.h"

/* The conda packages that hold torch to a CPU build, as text_matches_any takes them. */
#define CONDA_CPU_PINS "cpuonly pytorch-cpu"

/* Replaces this torch, and its companions with it, by a CUDA build that suits the trace's driver
 * and GPUs. */
bool fix_replace_torch(const struct trace *trace, struct finding *finding,
                       const struct framework *torch);

/* Installs this torch again, with the libtorch that was built with it. */
bool fix_matching_libtorch(const struct trace *trace, struct finding *finding,
                           const struct package *torch);

/* Fixes that change torch. See fix/fix.h. */
#pragma once

#include "fix/fix.h"

/* The conda packages that hold torch to a CPU build, as text_matches_any takes them. */
#define CONDA_CPU_PINS "cpuonly pytorch-cpu"

/* Replaces this torch, and its companions with it, by a CUDA build that suits the trace's driver
 * and GPUs. False, with no step added, when no other release is known to. */
bool fix_replace_torch(const struct trace *trace, struct fix *fix, const struct framework *torch);

/* Moves it, and its companions, to the nearest release in a range that `sake` works with. It keeps
 * its flavor. Adds no step when no such release suits the machine. */
void fix_move_torch(const struct trace *trace, struct fix *fix, const struct framework *torch,
                    const char *range, const struct package *sake);

/* Installs this torch again, with the libtorch that was built with it. */
void fix_matching_libtorch(struct fix *fix, const struct package *torch);

/* "cu124" for CUDA 12.4, and "cpu" for NULL. */
const char *torch_flavor_name(const char *cuda);

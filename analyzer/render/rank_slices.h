/* One trace of a whole job, cut into what each rank did. */
#pragma once

#include "trace/trace.h"

typedef LIST(struct trace) rank_slice_list;

/* A trace for each rank that its processes have, with that as its run.rank. The slices share the
 * records of `trace`. Processes of no rank, such as the launcher, are in none. */
rank_slice_list rank_slices_of(const struct trace *trace);

/* One trace of a whole job, cut into what each rank did. */
#pragma once

#include "rules/finding.h"

typedef LIST(struct trace) rank_slice_list;

/* A trace for each rank that its processes have, with that as its run.rank. The slices share the
 * records of `trace`. Processes of no rank, such as the launcher, are in none. */
rank_slice_list rank_slices_of(const struct trace *trace);

/* Those of the whole trace's findings that explain a failed load which this rank had too. */
finding_list rank_slice_findings(const struct trace *slice, const finding_list *findings);

/* Which job a run was a rank of, by what torchrun, mpirun or srun told it. */
#pragma once

#include "trace/trace.h"

struct seat {
    const char *job; /* equal for the ranks of one launch; fit to follow "of" */
    int64_t rank;
    int64_t size; /* 0 when it was not told */
};

struct seat ranks_seat(const struct run *run);

/* Goes through the traces of a folder, where a job's ranks may be missing and an earlier job's may
 * be left over. Removes those from `paths`, and returns a clause for each thing amiss. */
string_list ranks_call_roll(string_list *paths);

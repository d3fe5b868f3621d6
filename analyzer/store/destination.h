/* Where a run's trace is written. */
#pragma once

#include "trace/trace.h"

/* The absolute path for -o's pattern, or a new one in the default folder when it is NULL. Dies
 * when the pattern cannot name a trace. NULL for /dev/null, and when there is no place at all. */
const char *destination_choose(const char *pattern, const struct run *run);

/* Moves `source` aside, and says so, if its file has come to hold what must not be replaced: the
 * trace of another rank or of a run at the same time, or no trace. Call before each save.
 * A default name is one run's own, and is not checked. */
void destination_give_way(struct trace *trace);

/* A new path in `directory`, named after the run's program and time. */
const char *destination_in(const char *directory, const struct run *run);

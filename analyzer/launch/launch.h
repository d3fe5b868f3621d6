/* Runs a program under the preload. */
#pragma once

#include "trace/trace.h"

struct launch_options {
    enum run_kind kind;
    const char *output; /* as -o gives it; NULL for the default place */
    bool no_audit;
    bool silent;                /* gives the program /dev/null for its input and output */
    const char *not_found_hint; /* follows "command not found" */
};

/* Returns when the program has ended, with only `run` and `source` filled in. Dies when the
 * program cannot be started. */
struct trace *launch_run(char **command, const struct launch_options *options);

/* Gathers the records and the facts, and saves the trace. If it cannot be saved at `source`, says
 * so and changes that to where it was saved instead, or to NULL. */
void launch_finish(struct trace *trace);

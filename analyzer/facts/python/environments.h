/* The Python environments of a run: those of its interpreters, and those that were activated. */
#pragma once

#include "graph/graph.h"

void environments_gather(struct trace *trace);

/* Before gathering: has the environment of that interpreter, or at that prefix, read as if the run
 * had used it. No Python is started. NULL when there is no site-packages. */
struct environment *environment_add_unstarted(struct trace *trace, const char *python_or_prefix);

/* That of the interpreter in a process, or in the one that it was forked from; or NULL. */
struct environment *environment_of_process(struct trace *trace, int process_id);

/* The environment: what a trace keeps of it, and what tracing adds to it. */
#pragma once

#include <stdbool.h>

#include "trace/run.h"

/* The allowed variables among NAME=value entries, without what a tracer added to them. */
variable_list environment_select(const string_list *entries);

/* The rank that torchrun, mpirun or srun gave a process with these variables. */
struct optional environment_rank(const variable_list *variables);

/* This process's environment, set up to record into `spool`. The user's own settings stay. */
char **environment_for_tracing(const char *preload, const char *spool, bool audit);
